"""Data sets are read as they lie on disk."""

import gzip
import hashlib
import json
import os
from collections import Counter
from pathlib import Path

import polars as pl
import pytest
import zstandard

from inspector.data.layouts import list_folds
from inspector.data.options import CaseOptions
from inspector.data.tables import frame
from inspector.split.building.contents import contents_of
from inspector.split.building.opened_files import is_importable
from inspector.split.building.pipeline import Pipeline
from inspector.split.building.request import ImportRequest
from tests.split.applying.examples import EXPECTED, copy_example

BOX = "0 0.5 0.5 0.2 0.2\n"


def save(desk, files):
    for name, content in files.items():
        desk.save(f"set/{name}", content)
    return "set"


@pytest.mark.parametrize("name", EXPECTED)
def test_each_example_gives_its_listed_result(desk, name):
    arguments, expected = copy_example(desk, name), EXPECTED[name]
    assert is_importable(desk.folder / arguments[0])
    if expected["result"] == "refused":
        assert "0: train (4), val (2); 1: train (4), val (3)" in desk.refuses(*arguments)
        return
    imported = desk.imports(*arguments)
    assert imported.verdict.lower() == expected["result"]
    assert Counter(partition for _, partition in imported.cases) == expected["cases"]
    assert len(imported.result["mixed"]) == expected.get("mixed", 0)
    assert "Layout: " in imported.stdout


@pytest.mark.parametrize(
    ("example", "path", "content", "message"),
    [
        ("yolo-images-first", "labels/val/img_va0.txt", BOX + "cat 1 2\n", "labels/val/img_va0.txt, line 2"),
        ("yolo-images-first", "data.yaml", "train: [\nnames: a", "data.yaml: line 2"),
        ("yolo-images-first", "annotations/instances_train.json", "{}", "--layout yolo or --layout coco"),
        ("coco-beside-pictures", "val/img_va1.jpg", None, 'images[1]: The picture "val/img_va1.jpg"'),
        ("coco-beside-pictures", "val/_annotations.coco.json", '{"images": [', "stops before its end"),
        ("coco-beside-pictures", "val/_annotations.coco.json", {"images": [{"id": 1}]}, "images[0]"),
        (
            "coco-beside-pictures",
            "val/_annotations.coco.json",
            {"images": [], "annotations": [{"image_id": 4}]},
            "annotations[0]",
        ),
        ("voc-with-trainval", "JPEGImages/img_va1.jpg", None, "val.txt: line 2"),
        ("voc-with-trainval", "Annotations/img_va1.xml", "<a>", "img_va1.xml"),
        ("kaldi", "test/wav.scp", "spk0-img_te0 a.wav\n", '"spktest-img_te1"'),
        (
            "hub-shards",
            "data/test-00000-of-00002.jsonl.gz",
            gzip.compress(b"{}" * 99)[:-9],
            "cannot be unpacked",
        ),
        (
            "hub-shards",
            "data/val.jsonl.zst",
            zstandard.compress(b'{"a": 1}\n' * 99)[:-3],
            "cannot be unpacked",
        ),
    ],
    ids=range(12),
)
def test_bad_input_is_refused_by_file_and_place(desk, example, path, content, message):
    copy_example(desk, example)
    if content is None:
        Path("set", path).unlink()
    else:
        desk.save(f"set/{path}", content)
    assert message in desk.refuses("set")


def test_picture_without_label_and_label_without_picture_are_named(desk):
    copy_example(desk, "yolo-images-first")
    Path("set/labels/val/img_va0.txt").rename("set/labels/val/gone.txt")
    warnings = desk.imports("set").stderr
    assert '"images/val/img_va0.jpg"' in warnings
    assert '"labels/val/gone.txt"' in warnings


def test_yolo_folder_that_data_yaml_forgets_is_still_a_partition(desk):
    copy_example(desk, "yolo-partition-first")
    desk.save("set/data.yaml", "train: /content/set/train/images\nval: train/images\nnames: [cat]\n")
    imported = desk.imports("set/data.yaml")
    assert Counter(partition for _, partition in imported.cases) == {"train": 4, "val": 4, "test": 2}
    assert len(imported.result["mixed"]) == 4


def test_pictures_and_labels_are_never_taken_for_partitions(desk):
    assert desk.imports(save(desk, {"images/a.jpg": "", "labels/a.txt": BOX})).cases == [
        ("images/a.jpg", "all")
    ]


def test_label_files_caches_and_readmes_are_no_cases(desk):
    names = "train/a.jpg train/a.xml train/README.md train/labels.cache test/b.jpg test/LICENSE runs/c.png"
    imported = desk.imports(save(desk, dict.fromkeys(names.split(), "")))
    assert imported.cases == [("test/b.jpg", "test"), ("train/a.jpg", "train")]
    assert imported.verdict == "Inconclusive"


def test_two_configurations_need_a_choice_that_file_can_make(desk):
    save(
        desk,
        {
            f"{each}/{part}-00000-of-00001.csv": f"text,label\n{each} {part},1\n"
            for each in ("de", "en")
            for part in ("train", "test")
        },
    )
    assert '"de", "en"' in desk.refuses("set")
    imported = desk.imports("--file", f"a={desk.folder}/set/*/train-*", "--file", "b=set/en/test*")
    assert imported.cases == [("a/0", "a"), ("a/1", "a"), ("b/0", "b")]
    assert str(desk.folder) not in json.dumps(imported.document)
    assert "No file fits" in desk.refuses("--file", "a=set/x*", "--file", "b=set/en/test*")


@pytest.mark.parametrize(
    ("train", "test", "first"),
    [
        ("my cats/a 1.jpg 0\nb.jpg 1\n", "c.jpg 0\n", {"id": "my cats/a 1.jpg", "label": "0"}),
        ("a/x y.jpg 0\nb/z w.jpg 1\n", "c/u v.jpg 0\n", {"id": "a/x y.jpg", "label": "0"}),
        ("u1 hello there you\nu2 bye\n", "u3 see you\n", {"id": "u1", "2": "hello there you"}),
        ("how are you\nfine\n", "see you soon now\n", {"id": "train/0", "1": "how are you"}),
        (
            "how are you\tgreet\nbye now\tleave\n",
            "hi there\tgreet\n",
            {"id": "train/0", "1": "how are you", "label": "greet"},
        ),
        ("\ufeffa.jpg 0\r\n\r\nb.jpg 1", "c.jpg 0\r\n", {"id": "a.jpg", "label": "0"}),
    ],
)
def test_fields_of_a_list(desk, train, test, first):
    imported = desk.imports(save(desk, {"train.txt": train, "test.txt": test, "classes.txt": "cat\ndog\n"}))
    assert {"partition": "train", **first} in imported.document["cases"]
    assert len(imported.cases) == 3


def test_union_of_two_lists_is_no_partition(desk):
    imported = desk.imports(save(desk, {"train.txt": "a\n", "val.txt": "b\n", "trainval.txt": "a\nb\n"}))
    assert (imported.cases, imported.joined) == ([("a", "train"), ("b", "val")], [])


def test_ids_option_overrules_what_the_ids_look_like(desk):
    save(desk, {"train.csv": "id,x\n0,a\n1,b\n", "test.csv": "id,x\n0,c\n"})
    assert "only count rows" in desk.imports("set").stdout
    assert desk.imports("set", "--ids", "shared").joined == [["test/0", "train/0"]]
    assert "fits 2 cases" in desk.refuses("set", "--links", desk.save("l.csv", "from,to\n0,1\n"))
    save(desk, {"train.csv": "id,x\np,a\nq,b\n", "test.csv": "id,x\np,c\n"})
    assert desk.imports("set", "--ids", "per-partition").joined == []
    assert len(desk.imports("set", "--links", desk.save("l.csv", "from,to\np,q\n")).joined[0]) == 3


@pytest.mark.parametrize(
    ("links", "options"),
    [
        ("test_row,train_row\n0,1\n", "--match row"),
        ("TestID,TrainID,Distance\n0,1,0.1\n", "--match row --from TestID --to TrainID"),
        ("from,to\n0,1\n", "--match row --from-prefix test --to-prefix train"),
    ],
)
def test_rows_can_count_within_their_partitions(desk, links, options):
    save(desk, {"train.csv": "id\na\nb\n", "test.csv": "id\nc\nd\n"})
    assert desk.imports("set", "--links", desk.save("l.csv", links), *options.split()).joined == [["b", "c"]]


@pytest.mark.parametrize(
    "text",
    [
        "3 bytes each:\nset/train/a b.png\nset/test/c.png\n\n",
        "set/train/a b.png\r\nset/test/c.png",
        f"{'a' * 64} *set/train/a b.png\n{'b' * 64}  set/train/d.png\n{'A' * 64}  set/test/c.png\n",
        f"MD5 (./set/train/a b.png) = {'a' * 32}\nMD5 (./set/test/c.png) = {'a' * 32}\n",
    ],
)
def test_lists_of_identical_files(desk, text):
    save(desk, dict.fromkeys(["train/a b.png", "train/d.png", "test/c.png"], ""))
    assert desk.imports("set", "--links", desk.save("l.txt", text)).joined == [
        ["test/c.png", "train/a b.png"]
    ]


@pytest.mark.parametrize(
    ("pattern", "message"), [("v", "captures nothing"), ("(v", "cannot be used"), ("(zz)", "fits no id")]
)
def test_pattern_that_finds_no_group_is_refused(desk, pattern, message):
    assert message in desk.refuses("cases.csv", "--group-from", pattern)


def test_partition_that_the_pattern_misses_is_a_hole(desk):
    desk.save("t.csv", "id,split\nv1_a,train\nv1_b,train\nother,test\n")
    imported = desk.imports("t.csv", "--group-from", r"(v\d)_")
    assert (imported.verdict, imported.joined) == ("Inconclusive", [["v1_a", "v1_b"]])
    assert 'does not fit 1 case, such as "other"' in imported.stderr


def test_a_file_for_each_fold(desk):
    save(desk, {f"splits_{fold}.csv": f",train,val\n0,a1,b{fold}\n1,b10,\n" for fold in (2, 10)})
    assert list_folds(Path("set"), CaseOptions()) == ["splits_2.csv", "splits_10.csv"]
    assert [desk.imports("set", "--fold", fold).verdict for fold in "01"] == ["Inconclusive", "Leaks"]
    assert "from 0 to 1" in desk.refuses("set", "--fold", "2")
    assert list_folds(Path("cases.csv"), CaseOptions()) == []
    assert "has no folds" in desk.refuses("cases.csv", "--fold", "0")


@pytest.mark.slow
def test_large_pictures_stay_out_of_the_split_and_can_be_read_again(desk, monkeypatch):
    monkeypatch.setattr(frame, "MAX_CARRIED_BYTES", 1000)
    pictures = [os.urandom(9000), os.urandom(9000)]
    Path("set").mkdir()
    for part, data in zip(("test", "train"), pictures, strict=True):
        row = {"image": [{"bytes": data, "path": None}], "caption": ["a small cat"], "intent": [3]}
        pl.DataFrame(row).write_parquet(f"set/{part}.parquet")
    case = desk.imports("set").document["cases"][0]
    assert (case["image"], case["label"]) == (f"sha256:{hashlib.sha256(pictures[0]).hexdigest()}", "3")
    cases = Pipeline().run(ImportRequest(Path("set"))).cases
    assert list(contents_of(cases, (), None).files) == pictures


def test_header_of_a_list_is_no_case(desk):
    imported = desk.imports(
        save(desk, {"train.txt": "image_id label\na 0\n", "test.txt": "image_id label\nb 1\n"})
    )
    assert sorted(imported.cases) == [("a", "train"), ("b", "test")]


def test_folder_above_a_data_set_points_to_it(desk):
    copy_example(desk, "voc-with-trainval")
    Path("above").mkdir()
    Path("set").rename("above/VOC2007")
    assert 'Its subfolder "VOC2007" is a data set in the layout voc' in desk.refuses("above")


def test_table_with_partitions_outranks_folders_that_are_not_named_so(desk):
    save(desk, {"meta.csv": "id,split\na,train\nb,test\n", "part_1/a.jpg": "", "part_2/b.jpg": ""})
    assert desk.imports("set").cases == [("a", "train"), ("b", "test")]


@pytest.mark.parametrize("ending", ["\r", "\r\n", " \n"])
@pytest.mark.parametrize(
    "name", ["kaldi", "yolo-images-first", "voc-with-trainval", "fdupes-blocks", "md5sum-list"]
)
def test_line_ends_change_nothing(desk, name, ending):
    def outcome():
        imported = desk.imports(*arguments, "--force")
        return imported.cases, imported.document["links"]

    arguments = copy_example(desk, name)
    expected = outcome()
    for path in desk.folder.rglob("*"):
        if path.suffix in ("", ".txt", ".yaml", ".scp", ".md5") and path.is_file():
            path.write_bytes(path.read_bytes().replace(b"\n", ending.encode()))
    assert outcome() == expected
