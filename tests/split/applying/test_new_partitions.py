"""Every layout can be written with partitions that its source lacks."""

import random
from pathlib import Path

import polars as pl
import pytest
import yaml

from inspector.base.progress import silent
from inspector.split.applying.decisions import RowDecisions
from inspector.split.applying.writing import WriteRequest, write_dataset
from tests.data.datasets import LAYOUTS, assert_in_place, draw, save, token_counts, write
from tests.split.applying.correcting import read


def divided(source, partition_of):
    """`partition_of` gets the text of a case's cells."""
    cases, folder = read(source), source.parent / "new"
    after = pl.Series([partition_of(" ".join(map(str, row))) for row in cases.table.cells.rows()], dtype=str)
    folder.mkdir()
    write_dataset(
        RowDecisions.of_new_split(cases, after),
        WriteRequest(source, folder.with_name("final")),
        folder,
        silent,
    )
    return folder


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ([""], ["train", "val", "test"]),
        (["train", "test"], ["fold_0", "fold_1"]),
    ],
    ids=["unsplit", "folds"],
)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_samples_go_whole_into_their_new_partitions(tmp_path, layout, old, new):
    if layout == "listed" and old == [""]:
        pytest.skip("The folders of this layout are named after partitions.")
    parts = draw(random.Random(layout), dict.fromkeys(old, 7))
    gone, *kept = (each for samples in parts.values() for each in samples)
    planned = {name: kept[at :: len(new)] for at, name in enumerate(new)}
    source = write(tmp_path / "set", layout, parts)
    folder = divided(
        source, lambda row: next((name for name in new for s in planned[name] if s.token in row), None)
    )

    before, after, cases = token_counts(source), token_counts(folder), read(folder)
    has_new_list = layout == "voc" and old == [""]
    assert after == {token: count + has_new_list for token, count in before.items() if token != gone.token}
    assert_in_place(folder, planned)
    assert dict(zip(cases.partitions.names, cases.partitions.sizes, strict=True)) == {
        name: len(samples) for name, samples in planned.items()
    }
    assert "unexplained-files" not in {hole.kind for hole in cases.holes} or layout == "yolo"


def test_every_partition_gets_every_class_folder(tmp_path):
    source = save(tmp_path / "set", {"cat/a.png": "1", "cat/b.png": "2", "dog/c.png": "3"})
    folder = divided(source, lambda row: "test" if "a.png" in row else "train")
    found = {path.relative_to(folder).as_posix() for path in folder.glob("*/*")}
    assert found == {"train/cat", "train/dog", "test/cat", "test/dog"}


def test_yolo_gets_a_data_yaml_with_its_classes(tmp_path):
    source = write(tmp_path / "set", "yolo", parts := draw(random.Random(0), {"": 3}))
    folder = divided(
        save(source, {"classes.txt": "cat\n"}), lambda row: "test" if parts[""][0].token in row else "train"
    )
    expected = {"names": ["cat"], "train": "images/train", "val": None, "test": "images/test"}
    assert yaml.safe_load((folder / "data.yaml").read_text()) == expected


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        (
            "t.csv",
            'Title\nid;text;n\r\na;"x;y";1\r\nb;z;\r\nc;w;3',
            'Title\nid;text;n;split\r\na;"x;y";1;test\r\nb;z;;train\r\n',
        ),
        (
            "t.jsonl",
            '{"id":"a"}\n{"id":"b"}\n{"id":"c"}\n',
            '{"id":"a","split":"test"}\n{"id":"b","split":"train"}\n',
        ),
        ("t.csv", "id,set\na,x\nb,x\nc,x\n", "id,set\na,test\nb,train\n"),
    ],
    ids=["csv", "jsonl", "own column"],
)
def test_one_table_gets_a_column(tmp_path, name, before, after):
    folder = divided(
        Path(save(tmp_path, {name: before}), name), lambda row: {"a": "test", "b": "train"}.get(row[0])
    )
    assert (folder / name).read_bytes() == after.encode()


def test_parquet_gets_whole_numbers_as_folds(tmp_path):
    pl.DataFrame({"id": ["a", "b"], "x": [1.5, 2.5]}).write_parquet(tmp_path / "t.parquet")
    folder = divided(tmp_path / "t.parquet", lambda row: "0" if row[0] == "a" else "1")
    assert pl.read_parquet(folder / "t.parquet").rows() == [("a", 1.5, 0), ("b", 2.5, 1)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("s.json", {"train": ["a1", "b1"], "test": ["c1"], "about": "x"}),
        ("s.csv", "train,test\na1,c1\nb1,\n"),
    ],
    ids=["json", "columns"],
)
def test_lists_of_ids_in_one_file_get_the_new_names(tmp_path, name, content):
    folder = divided(
        Path(save(tmp_path, {name: content}), name), lambda row: "val" if "a1" in row else "train"
    )
    cases = read(folder / name)
    assert dict(zip(cases.ids, cases.partitions.column, strict=True)) == {
        "a1": "val",
        "b1": "train",
        "c1": "train",
    }
