"""`apply` refuses to copy a file that its correction makes wrong, and copies any other as it is."""

import gzip
import io
import json
import os
import pickle
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from inspector.base.errors import InputError
from inspector.data.layouts.output import DatasetOutput
from tests.data.datasets import save
from tests.split.applying.correcting import corrected, names_in, refused

PICTURES = {
    f"{part}/{kind}/{n:03}.jpg": f"{part}{kind}{n}"
    for part, size in (("train", 6), ("test", 2))
    for kind in ("cat", "dog")
    for n in range(size)
}
EXCLUDE = {"train/cat/005.jpg": None}
ROWS = {
    "train.csv": "id,text\n" + "".join(f"{n},this is the sentence number {n} here\n" for n in range(10, 19)),
    "test.csv": "id,text\n30,a\n31,b\n32,c\n",
}


def parquet(**columns):
    stream = io.BytesIO()
    pl.DataFrame(columns).write_parquet(stream)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("hard.json", {"worst": ["C:\\data\\train\\cat\\005.jpg"]}),
        ("README.md", "For example, see train/cat/005.jpg."),
        ("notes.txt", "good\n005.jpg is blurred\n".encode("utf-16")),
        ("notes.txt.gz", gzip.compress(b"good\n005.jpg is blurred\n")),
        ("runs/order.pkl", pickle.dumps(["train/cat/005.jpg"])),
        ("runs/names.npy", np.array(["x", "cat/005.jpg"])),
        ("runs/t.parquet", parquet(note=["x", "see cat/005.jpg"])),
        ("runs/cat/005_edges.png", "x"),
        ("runs/features.npy", np.zeros((12, 3))),
        ("runs/weights.csv", "w\n" + "0.5\n" * 12),
        ("runs/all.json", [0.5] * 16),
        ("runs/train.h5", b"\x89HDF\0\0"),
    ],
    ids=lambda value: value if isinstance(value, str) and "." in value[-9:-1] else "",
)
def test_stale_file_is_named_and_can_be_ignored(tmp_path, name, content):
    source = save(tmp_path / "set", PICTURES | {name: content})
    assert refused(source, EXCLUDE) == [name]
    assert (corrected(source, EXCLUDE, ignore=[name]) / name).read_bytes() == (source / name).read_bytes()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("hard.json", {"worst": ["train/dog/005.jpg"]}),
        ("README.md", "There are 12 pictures, of 005 kinds.\n" * 12),
        ("runs/test_features.npy", np.zeros((12, 3))),
        ("runs/dog/005_edges.png", "x"),
        ("runs/best.pt", b"PK\3\4\0" + bytes(range(256))),
        ("runs/stats.json", {"mean": 0.005, "count": 5}),
    ],
    ids=range(6),
)
def test_file_that_is_still_right_is_copied(tmp_path, name, content):
    assert name in names_in(corrected(save(tmp_path / "set", PICTURES | {name: content}), EXCLUDE))


def test_with_no_change_nothing_is_stale(tmp_path):
    source = save(tmp_path / "set", PICTURES | {"runs/features.npy": np.zeros(12), "x.md": "cat/005.jpg"})
    assert names_in(corrected(source, {})) == names_in(source)


def test_moved_case_makes_a_file_stale_too(tmp_path):
    source = save(tmp_path / "set", PICTURES | {"runs/test_features.npy": np.zeros(4)})
    assert refused(source, {"train/cat/005.jpg": "test"}) == ["runs/test_features.npy"]


@pytest.mark.parametrize(
    ("content", "is_stale"),
    [
        ("11\n12\n", True),
        ("One said: this is the sentence number 12 here", True),
        ("It took 12 of our long days", False),
    ],
)
def test_row_is_known_by_its_text_or_in_a_list_by_its_id(tmp_path, content, is_stale):
    source = save(tmp_path / "set", ROWS | {"sample.dat": content})
    assert refused(source, {"12": None}) == ["sample.dat"] * is_stale


def test_part_that_was_read_as_a_case_is_not_left_behind(tmp_path):
    files = {
        f"{part}/x{n}{end}.png": n + end
        for part, ns in (("train", "123"), ("test", "45"))
        for n in ns
        for end in ("", "_odd")
    }
    assert refused(save(tmp_path / "set", files), {"train/x2.png": None}) == ["train/x2_odd.png"]


@pytest.mark.parametrize(
    "fault",
    [
        lambda correction, output: None,
        lambda correction, output: output.write(output.root / "train.csv", ROWS["test.csv"].encode()),
        lambda correction, output: output.write(output.root / "train.csv", b'id,text\n"'),
        lambda correction, output: output.write(
            output.root / "train.csv",
            ROWS["train.csv"]
            .replace("12,this is the sentence number 12 here\n", "")
            .replace("13 here", "13")
            .encode(),
        ),
    ],
    ids=["nothing changed", "other rows", "unreadable", "one cell"],
)
def test_output_of_a_faulty_writer_is_refused(tmp_path, fault):
    with pytest.raises(InputError):
        corrected(save(tmp_path / "set", ROWS), {"12": None}, writer=fault)


def test_writer_that_forgets_a_mask_is_refused(tmp_path):
    def without_mask(correction, output: DatasetOutput):
        output.drop(output.root / name for name in ("train/a.png", "train/a_mask.png"))
        output.place({output.root / "train/a.png": output.root / "test/a.png"})

    files = {
        f"{stem}{end}.png": stem + end for stem in ("train/a", "train/b", "test/c") for end in ("", "_mask")
    }
    with pytest.raises(InputError) as caught:
        corrected(save(tmp_path / "set", files), {"train/a.png": "test"}, writer=without_mask)
    assert caught.value.faults[1].place == '"train/a.png"'


def test_empty_class_folders_and_executable_bits_are_kept(tmp_path):
    files = {"train/cat/a.png": "1", "train/dog/b.png": "2", "test/cat/c.png": "3", "get.sh": "true\n"}
    source = save(tmp_path / "set", files)
    (source / "test/dog").mkdir()
    (source / "get.sh").chmod(0o555)
    folder = corrected(source, {"train/dog/b.png": None})
    assert [(folder / name).is_dir() for name in ("train/dog", "test/dog")] == [True, True]
    assert os.access(folder / "get.sh", os.X_OK | os.W_OK)
    assert os.name == "nt" or not (folder / "test/cat/c.png").stat().st_mode & 0o111


@pytest.mark.parametrize("link", [False, True])
def test_absolute_paths_lead_into_the_new_folder(tmp_path, link):
    source = tmp_path / "set"
    lists = {
        "train.txt": f"{source}/img/a.png 0\n{source}/img/b.png 1\n",
        "test.txt": f"{source}/img/c.png 0\n",
    }
    save(source, lists | {f"img/{name}.png": name for name in "abc"})
    folder = corrected(source, {f"{source}/img/b.png": None}, link=link)
    assert names_in(folder) == {"train.txt", "test.txt", "img/a.png", "img/c.png"}
    assert Path((folder / "test.txt").read_text().rsplit(" ", 1)[0]) == folder / "img/c.png"
    assert (source / "test.txt").read_text() == lists["test.txt"]


def test_card_has_the_new_sizes_under_any_alias(tmp_path):
    def card(train, dev):
        splits = (
            f"  splits:\n  - num_examples: {train}  # ours\n    name: "
            f"train\n  - name: validation\n    num_examples: {dev}\n"
        )
        return (
            f"---\ndataset_info:\n- config_name: default\n{splits}- config_name: "
            "other\n  splits:\n  - name: train\n    num_examples: 9\n---\nText\n"
        )

    source = save(
        tmp_path / "set",
        {"train.csv": ROWS["train.csv"], "dev.csv": ROWS["test.csv"], "README.md": card(9, 3)},
    )
    assert (corrected(source, {"12": "dev"}) / "README.md").read_text() == card(8, 4)


def test_class_number_keeps_its_meaning_in_a_file_that_numbers_otherwise(tmp_path):
    import pyarrow as pa
    import pyarrow.parquet as pq

    (source := tmp_path / "set").mkdir()
    for part, names in (("train", ["neg", "pos", "odd"]), ("test", ["pos", "neg"])):
        info = {"info": {"features": {"label": {"_type": "ClassLabel", "names": names}}}}
        table = pa.table({"id": [f"{part}-{name}" for name in names], "label": range(len(names))})
        pq.write_table(
            table.replace_schema_metadata({"huggingface": json.dumps(info)}), source / f"{part}.parquet"
        )
    assert pl.read_parquet(corrected(source, {"train-neg": "test"}) / "test.parquet").row(-1) == (
        "train-neg",
        1,
    )
    with pytest.raises(InputError, match='"odd"'):
        corrected(source, {"train-odd": "test"})


def test_moved_row_goes_to_the_shard_of_its_class(tmp_path):
    files = {
        f"{part}/{kind}.fasta": f">{part}-{kind}\nACGT\n>{part}-{kind}2\nAC\n"
        for part in ("train", "test")
        for kind in ("neg", "pos")
    }
    folder = corrected(save(tmp_path / "set", files), {"train-neg": "test"})
    assert ">train-neg\n" in (folder / "test/neg.fasta").read_text()


@pytest.mark.parametrize(("after", "stale"), [("test", []), (None, ["fold_1.csv"])])
def test_other_folds_are_stale_only_if_they_lose_a_file(tmp_path, after, stale):
    table = "path,split\nimg/a1.png,train\nimg/a2.png,train\nimg/a3.png,test\n"
    files = {"fold_0.csv": table, "fold_1.csv": table} | {f"img/a{n}.png": n for n in "123"}
    assert refused(save(tmp_path / "set", files), {"img/a1.png": after}, fold=0) == stale


def test_new_first_row_that_looks_like_a_header_is_no_difference(tmp_path):
    files = {"train.csv": "a1.jpg,0\na2.jpg,1\n", "test.csv": "a1.jpg,0\nimg_te1.jpg,1\n"}
    folder = corrected(save(tmp_path / "set", files), {"test/a1.jpg": "train"})
    assert (folder / "test.csv").read_text() == "img_te1.jpg,1\n"
