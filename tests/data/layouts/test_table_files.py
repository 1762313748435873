"""Which files are partitions, and Hugging Face repositories as `load_dataset` reads them."""

import io
import wave
from collections import Counter
from pathlib import Path

import polars as pl
import pytest

from tests.data.test_inventory import picture
from tests.split.applying.examples import applied
from tests.support import run


def tables(desk, names, card=None):
    files = {name: f"id,x\nr{at}a,{at}\nr{at}b,{at}\n" for at, name in enumerate(names.split())}
    return desk.data_set(files | ({"README.md": f"---\n{card}\n---\n# Card\n"} if card else {}))


def sizes(imported):
    return Counter(partition for _, partition in imported.cases)


def unexplained(imported):
    return imported.document["inspector"]["inventory"]["files"].get("unexplained", {}).get("patterns", [])


@pytest.fixture
def load(tmp_path):
    datasets = pytest.importorskip("datasets")
    datasets.disable_progress_bars()
    return lambda folder: datasets.load_dataset(str(Path(folder).absolute()), cache_dir=tmp_path / "cache")


@pytest.mark.parametrize(
    ("names", "expected", "unread"),
    [
        (
            "train.csv test.csv device.csv test_labels.csv",
            {"train": 2, "test": 2},
            ["device.csv", "test_labels.csv"],
        ),
        ("train_labels.csv test_labels.csv", {"train_labels": 2, "test_labels": 2}, []),
        ("KDDTrain+.csv KDDTest+.csv", {"KDDTrain+": 2, "KDDTest+": 2}, []),
        ("train_1.csv train_2.csv testa.csv testb.csv", {"train": 4, "testa": 2, "testb": 2}, []),
        ("train/x.csv train/y.csv test/z.csv other/w.csv", {"train": 4, "test": 2}, ["other"]),
        ("train_pos.csv train_neg.csv", {"all": 4}, []),
        ("part-0.csv part-1.csv", {"all": 4}, []),
        ("train.csv val.csv all.csv", {"train": 2, "val": 2}, ["all.csv"]),
    ],
)
def test_a_file_is_a_partition_only_by_a_usual_name(desk, names, expected, unread):
    imported = desk.imports(tables(desk, names))
    assert (sizes(imported), unexplained(imported)) == (expected, unread)


def test_naming_the_layout_makes_each_table_a_partition(desk):
    assert sizes(desk.imports(tables(desk, "a.csv b.csv"), "--layout", "tables")) == {"a": 2, "b": 2}


@pytest.mark.parametrize("union", ["train_val.txt", "all.txt"])
def test_union_is_one_by_its_content_and_is_rewritten(desk, union):
    desk.data_set({"train.txt": "a1\nb1\n", "val.txt": "c1\n", union: "c1\na1\nd1\n"})
    assert union in (unexplained(desk.imports("set")) if union == "all.txt" else desk.refuses("set"))
    desk.data_set({union: "c1\na1\nb1\n"})
    assert unexplained(desk.imports("set")) == []
    applied({"a1": None})
    assert Path("fixed", union).read_text() == "b1\nc1\n"


def test_columns_and_labels_in_other_letters_are_the_same_and_stay_as_written(desk):
    desk.data_set(
        {"train.csv": "id,batch,label\na,1,Cat\nb,2,Cat\n", "test.csv": "LABEL, Batch,ID\ncat ,1,c\n"}
    )
    imported = desk.imports("set", "--group", "batch")
    assert (imported.joined, {case["label"] for case in imported.document["cases"]}) == (
        [["a", "c"]],
        {"Cat"},
    )
    applied({"a": "test"})
    assert Path("fixed/test.csv").read_text() == "LABEL, Batch,ID\ncat ,1,c\nCat,1,a\n"


def test_tables_whose_columns_differ_in_letters_can_be_split_anew(desk):
    desk.data_set({"train.csv": "id,x\na,1\nb,2\n", "test.csv": "ID,X\nc,3\nd,4\n"})
    assert run("split", "set", "-o", "new", "--by", "exact", "--sizes", "train=50,test=50").exit_code == 0
    assert sorted(name for name, _ in desk.imports("new").cases) == list("abcd")


def test_only_the_test_table_may_have_ids(desk):
    desk.data_set({"train.csv": "x,y\n1,5\n2,6\n", "test.csv": "id,x\nk,3\n"})
    assert desk.imports("set").cases == [("k", "test"), ("train/0", "train"), ("train/1", "train")]
    applied({"train/0": None})
    assert Path("fixed/train.csv").read_text() == "x,y\n2,6\n"


def test_word_above_the_only_column_of_every_table_is_its_name(desk):
    imported = desk.imports(
        desk.data_set({"train.csv": "text\none two\nthree\n", "test.csv": "Text\nfour five\n"})
    )
    assert [case["text"] for case in imported.document["cases"]] == ["four five", "one two", "three"]


CONFIGS = """configs:
- config_name: small
  data_files: a.csv
- config_name: whole
  default: true
  data_files:
  - {split: train, path: [a.csv, "more/*.csv"]}
  - {split: gold, path: b.csv}"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("names", "card"),
    [
        ("a.csv b.csv more/c.csv more/d.csv", CONFIGS),
        ("my_train_a.csv my_train_b.csv my_test_a.csv", "license: mit"),
        ("data/train/first.csv data/train/second.csv data/test/x.csv", None),
    ],
    ids=range(3),
)
def test_repository_reads_and_writes_as_load_dataset_reads_it(desk, load, names, card):
    def loaded(folder):
        return sorted((name, split) for split, rows in load(folder).items() for name in rows["id"])

    imported = desk.imports(tables(desk, names, card))
    assert sorted(imported.cases) == loaded("set")
    other = next(split for _, split in imported.cases if split != "train")
    applied({"r0a": other, "r1a": None})
    assert loaded("fixed") == sorted(
        [("r0a", other), *(case for case in imported.cases if case[0] not in ("r0a", "r1a"))]
    )


def test_card_with_no_default_is_refused_and_a_missing_path_is_a_hole(desk):
    tables(desk, "a.csv b.csv", CONFIGS.replace("  default: true\n", ""))
    assert "--file train=a.csv" in desk.refuses("set")
    tables(desk, "a.csv b.csv", CONFIGS)
    assert [hole.kind for hole in desk.imports("set", "--searched", "all").assessment.holes] == [
        "missing-path"
    ]
    assert desk.imports("set", "--searched", "all", "--ignore", "more/*.csv").verdict == "No leak found"


def sound(seed):
    with wave.open(stream := io.BytesIO(), "wb") as writer:
        writer.setparams((1, 1, 8000, 0, "NONE", ""))
        writer.writeframes(bytes([seed, 0, 1] * 50))
    return stream.getvalue()


def cell(data=None, path=None):
    return {"bytes": data, "path": path}


@pytest.mark.parametrize(
    ("train", "test"),
    [
        ([[cell(picture(1)), cell(picture(2))], [cell(picture(3))]], [[cell(picture(4)), cell(picture(2))]]),
        ([cell(sound(1), "a.wav"), cell(sound(2), "b.wav")], [cell(sound(2), "c.wav")]),
        ([cell(path="a.png"), cell(picture(2))], [cell(picture(1), "x.png")]),
    ],
    ids=["list of pictures", "sound", "path"],
)
def test_files_in_cells_are_compared(desk, train, test):
    desk.data_set({"a.png": picture(1)})
    kind = pl.Struct({"bytes": pl.Binary, "path": pl.String})
    for name, cells in {"train": train, "test": test}.items():
        media = pl.Series(cells, dtype=pl.List(kind) if isinstance(cells[0], list) else kind)
        pl.DataFrame({"media": media, "mask": [picture(9)] * len(cells)}).write_parquet(f"set/{name}.parquet")
    report = desk.scans("set", "--by", "exact")
    assert (report["leaked"], report["unreadable"]) == ({"train": 1, "test": 1}, [])
