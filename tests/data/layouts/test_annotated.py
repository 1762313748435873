"""COCO, YOLO, VOC, Kaldi and nnU-Net, as their own tools write them."""

import json
import random

import nibabel
import pytest
import yaml

from inspector.base.errors import InputError
from inspector.data.inventory import FileRole
from tests.data.datasets import BOX, Sample, draw, save, write
from tests.split.applying.correcting import corrected, names_in, read, refused

PARTS = draw(random.Random(0), {"train": 3, "test": 2})
TRAIN = PARTS["train"][0].token


def coco(*names, **more):
    return {"images": [{"id": at, "file_name": name} for at, name in enumerate(names)]} | more


@pytest.mark.parametrize(
    ("annotations", "pictures"),
    [
        ("{}.json", "{}"),
        ("annotations/my_{}_v2.json", "{}_images"),
        ("{}/labels.json", "{}/data"),
        ("{}/annotations/a.json", "{}/images"),
    ],
)
def test_coco_is_detected_by_content(tmp_path, annotations, pictures):
    for part in ("train", "test"):
        content = json.dumps(coco("a.jpg", annotations=[], categories=[])).encode(
            "utf-16" if part == "test" else "utf-8"
        )
        save(tmp_path / "set", {annotations.format(part): content, f"{pictures.format(part)}/a.jpg": part})
    cases = read(tmp_path / "set")
    assert (cases.listing.layout, cases.holes) == ("coco", ())
    assert set(cases.ids) == {f"{pictures.format(part)}/a.jpg" for part in ("train", "test")}


def test_panoptic_picture_follows_under_a_new_name_with_its_classes(tmp_path):
    for part, names in (("train", ["cat", "dog"]), ("val", ["dog", "cat"])):
        annotation = {"image_id": 0, "file_name": "a.png", "segments_info": [{"id": 7, "category_id": 0}]}
        categories = [{"id": at, "name": name} for at, name in enumerate(names)]
        files = {
            f"annotations/panoptic_{part}.json": coco(
                "a.jpg", annotations=[annotation], categories=categories
            )
        }
        save(tmp_path / "set", files | {f"{part}/a.jpg": "", f"annotations/panoptic_{part}/a.png": part})
    folder = corrected(tmp_path / "set", {"train/a.jpg": "val"})
    moved = json.loads((folder / "annotations/panoptic_val.json").read_text())["annotations"][1]
    assert moved == {"image_id": 1, "file_name": "a_2.png", "segments_info": [{"id": 7, "category_id": 1}]}
    assert (folder / "annotations/panoptic_val/a_2.png").read_text() == "train"


def test_coco_test_pictures_have_only_a_list(tmp_path):
    boxes = {
        "annotations": [{"id": 1, "image_id": 0, "category_id": 1}],
        "categories": [{"id": 1, "name": "cat"}],
    }
    files = {
        "instances_train2017": coco("a.jpg", "b.jpg", **boxes),
        "image_info_test2017": coco("c.jpg", "d.jpg"),
    }
    files["image_info_test-dev2017"] = coco("c.jpg")
    source = save(tmp_path / "set", {f"annotations/{name}.json": content for name, content in files.items()})
    save(
        source, dict.fromkeys(["train2017/a.jpg", "train2017/b.jpg", "test2017/c.jpg", "test2017/d.jpg"], "")
    )
    assert read(source).partitions.sizes == (2, 2)
    assert '"test2017/c.jpg"' in refused(source, {"test2017/c.jpg": "train2017"})[0]
    folder = corrected(source, {"train2017/a.jpg": "test2017", "test2017/c.jpg": None})
    listed = {
        path.stem: [each["file_name"] for each in json.loads(path.read_text())["images"]]
        for path in folder.glob("annotations/*")
    }
    assert listed == {
        "instances_train2017": ["b.jpg"],
        "instances_test2017": ["a.jpg"],
        "image_info_test2017": ["d.jpg", "a.jpg"],
        "image_info_test-dev2017": [],
    }


def test_yolo_path_is_read_where_it_is_and_copied_in(tmp_path):
    for folder in ("set/{}/train/a", "set/{}/val/namesake", "bench/{}/val/b", "bench/{}/val/c"):
        save(tmp_path, {folder.format("images") + ".jpg": folder, folder.format("labels") + ".txt": BOX})
    source = save(
        tmp_path / "set", {"data.yaml": "train: images/train\nval: ../bench/images/val\nnames: [cat]\n"}
    )
    cases = read(source)
    assert cases.ids.to_list() == [
        "images/train/a.jpg",
        "../bench/images/val/b.jpg",
        "../bench/images/val/c.jpg",
    ]
    assert cases.inventory.files[FileRole.UNEXPLAINED] == ["images/val/namesake.jpg"]
    before = names_in(tmp_path / "bench")
    folder = corrected(source, {"../bench/images/val/b.jpg": "train"})
    val = yaml.safe_load((folder / "data.yaml").read_text())["val"]
    assert names_in(folder) - names_in(source) == {
        *("images/train/b.jpg", "labels/train/b.txt"),
        *(f"{val}/c.jpg", f"{val.replace('images', 'labels')}/c.txt"),
    }
    assert names_in(tmp_path / "bench") == before


def test_voc_picture_on_a_list_of_another_task_is_a_case(tmp_path):
    lists = {
        "Main/train": "a\n",
        "Main/val": "b\n",
        "Segmentation/train": "a\nc\n",
        "Segmentation/trainval": "a\nc\nd\n",
    }
    lists |= {
        "Segmentation/val": "d\n",
        "Action/val": "e\n",
        "Action/run_val": "e  1  1\ne  2 -1\n",
        "Action/run_train": "",
    }
    lists |= {"Action/train": "", "Segmentation/trainaug": "/JPEGImages/a.jpg /x/a.png\nc\nf\n"}
    source = save(tmp_path / "set", {f"ImageSets/{name}.txt": text for name, text in lists.items()})
    cases = read(save(source, {f"JPEGImages/{name}.jpg": "" for name in "abcdef"}))
    assert dict(zip(cases.ids, cases.partitions.column, strict=True)) == {
        **{"a": "train", "c": "train", "f": "trainaug"},
        **dict.fromkeys("bde", "val"),
    }
    folder = corrected(source, {"c": None, "e": "train", "a": "val"}) / "ImageSets"
    assert (folder / "Action/run_train.txt").read_text() == lists["Action/run_val"]
    assert [(folder / f"Segmentation/{name}.txt").read_text() for name in ("trainval", "trainaug")] == [
        "a\nd\n",
        "f\n",
    ]
    assert (folder / "Main/train.txt").read_text() == ""


def test_kaldi_pipe_names_its_file_and_is_never_run(tmp_path):
    for part in ("train", "test"):
        command = f"touch {tmp_path}/ran; flac -c -d -s 'data/audio/{part} 1.flac' |"
        save(tmp_path / "data", {f"{part}/wav.scp": f"u{part} {command}\n", f"audio/{part} 1.flac": "x"})
    cases = read(tmp_path / "data")
    assert all((cases.listing.base / path).is_file() for path in cases.paths)
    assert (cases.holes, (tmp_path / "ran").exists()) == ((), False)


def test_stm_lines_follow_their_segments(tmp_path):
    for part, recording in (("train", "r1"), ("test", "r2")):
        files = {
            "wav.scp": f"{recording} /x/{recording}.wav\n",
            "segments": f"{recording}-a {recording} 0 9\n{recording}-b {recording} 10 12\n",
            "stm": (
                f";; {part}\n{recording} A s 0 9 one\n{recording} "
                f"A gap 9 10 ignore\n{recording} A s 10 12 two\n"
            ),
        }
        save(tmp_path / "set" / part, files)
    folder = corrected(tmp_path / "set", {"r1-b": "test", "r2-a": None, "r2-b": None})
    assert (folder / "train/stm").read_text() == ";; train\nr1 A s 0 9 one\nr1 A gap 9 10 ignore\n"
    assert (folder / "test/stm").read_text() == ";; test\nr1 A gap 9 10 ignore\nr1 A s 10 12 two\n"
    assert (folder / "test/wav.scp").read_text() == "r1 /x/r1.wav\n"


def test_nnunet_states_its_new_size_and_keeps_channels_together(tmp_path):
    source = write(tmp_path / "set", "nnunet", PARTS)
    folder = corrected(source, {f"imagesTr/{TRAIN}_0000.nii": "test"})
    assert json.loads((folder / "dataset.json").read_text()) == {"numTraining": 2}
    assert nibabel.load(folder / f"imagesTs/{TRAIN}_0001.nii").shape == (16, 16, 3)


def test_decathlon_lists_follow_and_numbers_are_no_channels(tmp_path):
    entries = [
        {"image": f"./imagesTr/la_000{n}.nii.gz", "label": f"./labelsTr/la_000{n}.nii.gz"} for n in range(3)
    ]
    files = {path: Sample("", 0).volume() for entry in entries for path in entry.values()}
    description = {"numTraining": 3, "numTest": 1, "training": entries, "test": ["./imagesTs/la_0007.nii.gz"]}
    source = save(tmp_path / "set", files | {"imagesTs/la_0007.nii.gz": "", "dataset.json": description})
    folder = corrected(source, {"imagesTr/la_0000.nii.gz": None, "imagesTr/la_0001.nii.gz": "test"})
    assert json.loads((folder / "dataset.json").read_text()) == {
        **{"numTraining": 1, "numTest": 2, "training": entries[2:]},
        "test": ["./imagesTs/la_0007.nii.gz", "./imagesTs/la_0001.nii.gz"],
    }


def test_damaged_coco_file_is_refused_by_name(tmp_path):
    source = save(write(tmp_path / "set", "coco", PARTS), {"train/boxes.json": "// cut short"})
    with pytest.raises(InputError, match=r"train.boxes\.json"):
        read(source)


@pytest.mark.parametrize(
    ("layout", "name"), [("voc", "ImageSets/Main/train.txt"), ("kaldi", "train/utt2spk")]
)
def test_id_that_meets_its_namesake_is_listed_once(tmp_path, layout, name):
    source = write(tmp_path / "set", layout, PARTS | {"test": [*PARTS["test"], PARTS["train"][0]]})
    lines = (corrected(source, {f"test/{TRAIN}": "train"}) / name).read_text().splitlines()
    assert sorted(lines) == sorted((source / name).read_text().splitlines())


def test_one_of_two_equal_voc_lines_can_be_excluded(tmp_path):
    source = save(tmp_path / "set", {f"JPEGImages/{name}.jpg": "" for name in "ab"})
    save(source, {"ImageSets/Main/train.txt": "a\na\n", "ImageSets/Main/val.txt": "b\n"})
    assert (corrected(source, {"a#2": None}) / "ImageSets/Main/train.txt").read_text() == "a\n"
