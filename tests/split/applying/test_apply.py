"""`inspector apply` writes the corrected data set in the layout of its source."""

import gzip
import json
import random
import shutil
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import yaml
import zstandard

import inspector
from inspector.split import applying
from inspector.split.model import Categories
from tests.split.applying.examples import EXPECTED, applied, copy_example, not_applied, reviewed, tree
from tests.support import real_data, run

READABLE = [name for name, expected in EXPECTED.items() if expected["result"] != "refused"]
BOX = "0 0.5 0.5 0.2 0.2\n"


def save(desk, files):
    for name, content in files.items():
        desk.save(f"set/{name}", content)


@pytest.fixture
def relabel(monkeypatch):
    """Gives cases any label, where a reviewer can choose only among those that the split has."""
    decide, labels = applying.row_decisions, {}

    def relabelled(cases, state):
        split = state.split
        old = [split.labels and split.labels.name(case) for case in range(len(split))]
        names = [labels.get(name, label) for name, label in zip(split.ids, old, strict=True)]
        new = Categories.of(pl.Series(names, dtype=pl.String))
        decisions = replace(state.decisions, label=new.codes)
        return decide(cases, replace(state, split=replace(split, labels=new), decisions=decisions))

    monkeypatch.setattr(applying, "row_decisions", relabelled)
    return labels.update


@pytest.mark.parametrize("name", READABLE)
def test_with_no_edits_every_file_is_the_sources(desk, name):
    desk.imports(*copy_example(desk, name))
    applied({})
    assert tree("fixed") == tree("set")
    assert run("verify", "export", "--data", "fixed").exit_code == 0


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("name", READABLE)
def test_result_imports_as_the_decisions_say(desk, name, seed):
    source, *options = copy_example(desk, name)
    before, files, rng = desk.imports(source, *options), tree("set"), random.Random(f"{name}{seed}")
    partitions, shared = before.document["partitions"], {case for cases in before.joined for case in cases}
    # The first case of each partition stays, and cases with one id are left to the tests below.
    firsts = {partition: case for case, partition in reversed(before.cases)}
    free = [case for case, _ in before.cases if case not in (*firsts.values(), *shared)]
    decisions = {case: rng.choice([None, *partitions]) for case in free}
    applied(decisions)
    assert tree("set") == files
    options = options[: options.index("--links")] if "--links" in options else options
    after = desk.imports(source.replace("set", "fixed", 1), *options, output="again.json")

    def contents(imported, decided):
        rows = Counter()
        for case in imported.document["cases"]:
            held = {
                key: value
                for key, value in case.items()
                if key not in ("id", "partition", "path", "unique_id")
            }
            name = case.get("unique_id") or ("" if held and "/" in case["id"] else Path(case["id"]).name)
            data = "path" in case and Path(imported.document["inspector"]["base"], case["path"]).read_bytes()
            if partition := decided.get(case["id"], case["partition"]):
                rows[partition, name if not held else "", json.dumps(held, sort_keys=True), data] += 1
        return rows

    assert contents(after, {}) == contents(before, decisions)


def test_moved_file_whose_name_is_taken_is_renamed_with_its_label(desk):
    files = {"train/images/a.jpg": "1", "train/labels/a.txt": BOX, "train/labels.cache": "x", "notes.md": "n"}
    save(desk, files | {"test/images/A.png": "2", "test/labels/A.txt": BOX * 2, "test/images/b.png": "3"})
    desk.save("set/train/labels/b.txt", BOX * 3)  # of no picture, and not to become that of b.png
    desk.imports("set")
    summary = applied({"test/images/A.png": "train", "test/images/b.png": "train"})
    assert "test/labels/A.txt -> train/labels/A_2.txt" in summary
    assert {name: data.decode() for name, data in tree("fixed").items()} == {
        "notes.md": "n",
        "train/images/a.jpg": "1",
        "train/labels/a.txt": BOX,
        "train/images/A_2.png": "2",
        "train/labels/A_2.txt": BOX * 2,
        "train/images/b_2.png": "3",
        "train/labels/b.txt": BOX * 3,
    }


def test_yolo_lists_and_a_data_yaml_that_led_to_the_old_folder(desk):
    save(
        desk,
        {
            f"{kind}/{name}.{end}": BOX
            for name in "abc"
            for kind, end in (("images", "jpg"), ("labels", "txt"))
        },
    )
    save(
        desk, {"tr.txt": "./images/a.jpg\n./images/b.jpg\n", "va.txt": "/old/set/images/c.jpg\nimages/a.jpg"}
    )
    desk.save("set/data.yaml", f"path: {desk.folder}/set\ntrain: tr.txt\nval: va.txt\nnames: [cat]\n")
    assert desk.imports("set").result["mixed"] == [["train/images/a.jpg", "val/images/a.jpg"]]
    applied({"train/images/a.jpg": None, "images/b.jpg": None, "images/c.jpg": "train"})
    files = tree("fixed")
    assert (files["tr.txt"], files["va.txt"]) == (b"./images/c.jpg\n", b"images/a.jpg\n")
    assert [name in files for name in ("images/a.jpg", "labels/a.txt", "labels/b.txt")] == [True, True, False]
    assert yaml.safe_load(files["data.yaml"]) == {"train": "tr.txt", "val": "va.txt", "names": ["cat"]}


def test_coco_captions_follow_their_picture_to_its_new_id(desk):
    for part in ("train2017", "val2017"):
        images = [{"id": 1, "file_name": "a.jpg"}]
        boxes = {
            "annotations": [{"id": 1, "image_id": 1, "category_id": 1}],
            "categories": [{"id": 1, "name": part}],
        }
        captions = {"annotations": [{"id": 1, "image_id": 1, "caption": part}]}
        save(
            desk,
            {f"images/{part}/a.jpg": part, f"annotations/instances_{part}.json": {"images": images} | boxes},
        )
        desk.save(f"set/annotations/captions_{part}.json", {"images": images} | captions)
    desk.imports("set")
    applied({"images/val2017/a.jpg": "train2017"})
    files = tree("fixed")
    boxes, captions = (
        json.loads(files[f"annotations/{kind}_train2017.json"]) for kind in ("instances", "captions")
    )
    assert boxes["images"][1] == captions["images"][1] == {"id": 2, "file_name": "a_2.jpg"}
    assert captions["annotations"][1] == {"id": 2, "image_id": 2, "caption": "val2017"}
    assert (boxes["annotations"][1]["category_id"], boxes["categories"][1]) == (
        2,
        {"id": 2, "name": "val2017"},
    )
    assert files["images/train2017/a_2.jpg"] == b"val2017"


def test_voc_folders_are_known_in_any_case(desk):
    copy_example(desk, "voc-with-trainval")
    expected = desk.imports("set").document["cases"]
    Path("set/Annotations").rename("set/annotations")
    assert desk.imports("set", "--force").document["cases"] == expected


@pytest.mark.slow
def test_voc_unions_and_class_lists_follow(desk):
    copy_example(desk, "voc-with-trainval")
    lists = {"cat_train": "img_tr0  1\nimg_tr1 -1\nimg_tr2  1\n", "cat_test": "img_tr0  1\nimg_te1 -1\n"}
    save(desk, {f"ImageSets/Main/{name}.txt": text for name, text in lists.items()})
    desk.imports("set")
    applied({"train/img_tr0": None, "img_tr1": "test", "img_tr2": None, "img_va0": "train"})
    files = tree("fixed")
    assert files["ImageSets/Main/trainval.txt"].split() == [b"img_tr3", b"img_va0", b"img_va1"]
    assert files["ImageSets/Main/cat_test.txt"] == b"img_tr0  1\nimg_te1 -1\nimg_tr1 -1\n"
    assert files["ImageSets/Main/cat_train.txt"] == b""
    assert ["JPEGImages/img_tr0.jpg" in files, "Annotations/img_tr2.xml" in files] == [True, False]


def test_kaldi_files_are_sorted_and_speakers_follow(desk):
    copy_example(desk, "kaldi")
    save(desk, {"train/spk2gender": "spk0 f\nspktrain m\n", "test/spk2gender": "spk0 f\nspktest m\n"})
    desk.imports("set")
    applied({"spk0-img_te0": "train"})
    files = tree("fixed")
    assert files["train/spk2utt"].startswith(b"spk0 spk0-img_te0 spk0-img_tr0\nspktrain ")
    assert files["train/text"].startswith(b"spk0-img_te0 words of spk0-img_te0\nspk0-img_tr0")
    assert files["test/spk2gender"] == b"spktest m\n"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_kept_rows_keep_their_text_and_moved_rows_go_last(desk, relabel, encoding):
    train = 'id;text;class\r\n007;"two\r\nlines";x\r\nb;"é";"y"\r\nc;1.10;x'
    save(desk, {"train.csv": train.encode(encoding), "test.csv": 'class,id,text\nz,d,"a;b"\nz,e,\n'})
    desk.imports("set", "--encoding", "cp1252")
    relabel({"b": "new", "d": "w"})
    applied({"d": "train", "c": None})
    expected = 'id;text;class\r\n007;"two\r\nlines";x\r\nb;"é";"new"\r\nd;"a;b";w\r\n'
    assert tree("fixed") == {"train.csv": expected.encode(encoding), "test.csv": b"class,id,text\nz,e,\n"}


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        (
            "t.csv",
            "Title\nid,split,label\na,train,1\nb,train,1\nc,test,1\n",
            "Title\nid,split,label\na,test,2\nc,test,1\n",
        ),
        (
            "t.jsonl",
            '{"id": "a", "split": "train", "label": 1}\n{"id": "b", "split": "train"}\n'
            '{"id": "c",  "split": "test"}',
            '{"id":"a","split":"test","label":2}\n{"id": "c",  "split": "test"}\n',
        ),
        (
            "t.json",
            '{"v": 1.10, "train": [["a", 1], ["b", 1]], "test": [["c", 1]]}',
            '{"v": 1.10, "train": [], "test": [["c", 1], ["a", 2]]}\n',
        ),
        (
            "t.json",
            '{"id": ["a", "b", "c"], "split": ["train", "train", "test"], "label": [1, 1, 1]}',
            '{"id": ["a", "c"], "split": ["test", "test"], "label": [2, 1]}\n',
        ),
    ],
    ids=["csv", "jsonl", "rows", "columns"],
)
def test_one_file_keeps_its_name_and_shape(desk, relabel, name, before, after):
    desk.imports(desk.save(name, before))
    relabel({"a": "2"})
    applied({"a": "test", "b": None})
    assert tree("fixed") == {name: after.encode()}


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("zst", zstandard)])
def test_compressed_tables_stay_compressed_and_a_split_column_follows(desk, suffix, module):
    save(
        desk,
        {
            f"{part}.csv.{suffix}": module.compress(f"id,split\n{part}1,{part}\n".encode())
            for part in ("train", "test")
        },
    )
    desk.imports("set")
    applied({"test1": "train"})
    assert module.decompress(tree("fixed")[f"train.csv.{suffix}"]) == b"id,split\ntrain1,train\ntest1,train\n"


@pytest.mark.slow
def test_new_label_is_a_class_folder_or_a_field_and_never_a_box(desk, relabel):
    save(desk, {"train/cat/a.png": "1", "train/dog/a.png": "2", "test/cat/b.png": "3"})
    desk.imports("set")
    relabel({"train/cat/a.png": "dog"})
    applied({})
    assert tree("fixed") == {"train/dog/a_2.png": b"1", "train/dog/a.png": b"2", "test/cat/b.png": b"3"}
    shutil.rmtree("fixed")
    relabel({"train/cat/a.png": "../../../x"})
    assert '"../../../x"' in not_applied()
    for folder in ("set", "export"):
        shutil.rmtree(folder)
    desk.imports(*copy_example(desk, "yolo-images-first"))
    relabel({"images/val/img_va0.jpg": "dog"})
    reviewed({})
    assert '"images/val/img_va0.jpg"' in not_applied()


def test_merged_and_renamed_partitions_keep_the_sources_names(desk):
    save(desk, {"train.txt": "a 0\nb 0\n", "dev.txt": "c 0\n", "test.txt": "d 0\ne  1\n"})
    desk.imports("set", "--map", "dev=train", output="first.json")
    desk.imports("first.json", "--map", "train=development")
    applied({"e": "development"})
    assert tree("fixed") == {"train.txt": b"a 0\nb 0\ne  1\n", "dev.txt": b"c 0\n", "test.txt": b"d 0\n"}


@pytest.mark.parametrize(
    ("example", "path", "content", "difference"),
    [
        (
            "yolo-images-first",
            "images/train/img_tr3.jpg",
            "other",
            '"images/train/img_tr3.jpg"',
        ),
        (
            "yolo-images-first",
            "labels/val/img_va0.txt",
            BOX,
            '"images/val/img_va0.jpg"',
        ),
        ("yolo-images-first", "images/val/new.jpg", "", '"images/val/new.jpg"'),
        (
            "yolo-images-first",
            "images/val/img_va1.jpg",
            None,
            '"images/val/img_va1.jpg"',
        ),
        ("yolo-images-first", "data.yaml", "train: images/train\nnames: [cat]", '"data.yaml"'),
        ("no-header", "test.csv", "img_tr0.jpg,0\nimg_te1.jpg,7\n", '"7"'),
    ],
)
def test_source_that_changed_is_refused_with_the_difference(desk, example, path, content, difference):
    imported = desk.imports(*copy_example(desk, example))
    reviewed({next(case for case, partition in imported.cases if partition == "train"): None})
    if content is None:
        Path("set", path).unlink()
    else:
        desk.save(f"set/{path}", content)
    assert difference in not_applied()


@pytest.mark.slow
def test_source_is_found_from_afar_and_asked_for_once_it_has_moved(desk, tmp_path_factory):
    copy_example(desk, "no-header")
    far = tmp_path_factory.mktemp("far")
    desk.imports(shutil.move("set", far))
    applied({})
    assert not any(str(far.name).encode() in data for data in tree("export").values())
    shutil.rmtree("fixed")
    (far / "set").rename(far / "moved")
    assert "--source" in not_applied()
    assert run("apply", "export", "-o", far / "moved/x", "--source", far / "moved").exit_code == 2
    assert not (far / "moved/x").exists()
    assert run("apply", "export", "-o", "fixed", "--source", far / "moved", "--link").exit_code == 0
    assert Path("fixed/train.csv").samefile(far / "moved/train.csv")


def test_export_that_was_tampered_with_is_not_applied(desk):
    desk.imports("cases.csv")
    path = Path(reviewed({}), "split.json")
    path.write_text(path.read_text().replace('"a"', '"z"'))
    assert "SHA-256" in not_applied()


def test_nothing_is_written_through_a_link_or_a_path_that_leads_out(desk):
    save(desk, {"train.csv": "id,path\na,../outside/a.png\nb,\n", "test.csv": "id,path\nc,\n"})
    desk.save("outside/a.png", "1")
    Path("set/linked").symlink_to("../outside")
    desk.imports("set")
    applied({"a": None}, "--ignore", "linked")
    assert tree("outside") == tree("fixed/linked") == {"a.png": b"1"}
    assert not any(path.is_symlink() for path in Path("fixed").rglob("*"))


def test_files_picked_by_hand_are_written_alone(desk):
    desk.save("a.csv", "id\nx\ny\n")
    desk.save("b.csv", "id\nz\n")
    desk.imports("--file", "train=a.csv", "--file", "test=b.csv")
    applied({"y": "test"})
    assert tree("fixed") == {"a.csv": b"id\nx\n", "b.csv": b"id\nz\ny\n"}


def test_polars_frames_come_back_as_they_were_given(desk, relabel):
    train = pl.DataFrame({"x": [1.5, np.nan], "label": [1, 2]}, schema_overrides={"label": pl.Int8})
    frames = {"train": train, "test": train[:1]}
    inspector.import_split(frames, "out.json")
    relabel({"train/0": "5"})
    result = inspector.apply(reviewed({"train/1": "test"}), frames)
    assert result["train"].rows() == [(1.5, 5)]
    assert result["test"].equals(train, null_equal=True)
    assert result["train"].schema == train.schema
    with pytest.raises(inspector.InputError, match="test/1"):
        inspector.apply("export", frames | {"test": train})
    assert "in memory" in not_applied()


@pytest.mark.parametrize("name", ["pakcoy", "banking77"])
def test_real_data_keeps_its_test_partition(desk, name):
    source = real_data(name)
    cases = desk.imports(source).cases
    first = {partition: case for case, partition in reversed(cases)}
    desk.imports(source, "--links", desk.save("l.json", [[first["train"], first["test"]]]))
    result = inspector.apply(
        inspector.export(inspector.repair("out.json"), "export", reviewer="me"), output="fixed"
    )
    assert (result.excluded, sum(result.partitions.values()) + 1) == (
        1,
        {"pakcoy": 2633, "banking77": 13083}[name],
    )
    before, after = tree(source), tree("fixed")
    changed = [path for path in before if before[path] != after.get(path)]
    assert changed
    assert all(path.startswith("train") for path in changed)
