"""What `apply` writes loads in tools that we did not write."""

import io
import json
import os
import random
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

import inspector
from tests.data.datasets import draw, write
from tests.split.applying.examples import applied, copy_example, reviewed, tree
from tests.support import run

pytestmark = pytest.mark.slow


@pytest.fixture
def datasets(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HOME", str(tmp_path_factory.mktemp("hub")))
    import datasets

    return datasets


def printed_by(script):
    """In a process of its own, since supervision loads OpenCV if that is there, whose Qt is not ours."""
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, env=os.environ, check=False
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def png(shade):
    stream = io.BytesIO()
    Image.new("L", (4, 4), shade).save(stream, "PNG")
    return stream.getvalue()


def test_pycocotools_finds_a_moved_picture_with_its_own_class(desk):
    from pycocotools.coco import COCO

    desk.imports(*copy_example(desk, "coco-beside-pictures"))
    applied({"val/img_va0.jpg": "train", "train/img_tr1.jpg": None})
    coco = COCO("fixed/train/_annotations.coco.json")
    classes = {
        image["file_name"]: [coco.cats[each["category_id"]]["name"] for each in coco.imgToAnns[number]]
        for number, image in coco.imgs.items()
    }
    assert classes == {
        "img_tr0.jpg": ["cat"],
        "img_tr2.jpg": ["cat"],
        "img_tr3.jpg": ["cat"],
        "img_va0.jpg": ["dog"],
    }
    assert len(coco.anns) == 4
    assert all(Path("fixed/train", name).is_file() for name in classes)


def test_supervision_loads_a_yolo_folder(desk):
    copy_example(desk, "yolo-partition-first")
    desk.save("set/val/labels/img_va0.txt", "0 0.5 0.5 0.5 0.5\n0 0.25 0.25 0.25 0.25\n")
    desk.imports("set")
    applied({"val/images/img_va0.jpg": "test", "test/images/img_te0.jpg": None})
    assert printed_by(
        "import json, os, supervision as sv\n"
        "data = sv.DetectionDataset.from_yolo('fixed/test/images', 'fixed/test/labels', 'fixed/data.yaml')\n"
        "print(json.dumps({os.path.basename(path): len(boxes) for path, boxes in data.annotations.items()}))"
    ) == {"img_te1.jpg": 1, "img_va0.jpg": 2}


def first_split(layout):
    write(Path("set"), layout, draw(random.Random(0), {"": 8}))
    outcome = run("split", "set", "-o", "new", "--sizes", "train=75,val=25", "--by", "exact", "--workers", 1)
    assert outcome.exit_code == 0, outcome.output


def test_pycocotools_loads_a_first_split(desk):
    from pycocotools.coco import COCO

    first_split("panoptic")
    for name, size in (("train", 6), ("val", 2)):
        coco = COCO(f"new/annotations/instances_{name}.json")
        assert {each["note"] + ".png" for each in coco.anns.values()} == set(tree(f"new/images/{name}"))
        assert len(coco.imgs) == len(tree(f"new/annotations/panoptic_{name}")) == size


def test_supervision_loads_a_first_split(desk):
    first_split("yolo")
    assert printed_by(
        "import json, supervision as sv\n"
        "data = sv.DetectionDataset.from_yolo('new/images/val', 'new/labels/val', 'new/data.yaml')\n"
        "print(json.dumps([len(boxes) for boxes in data.annotations.values()]))"
    ) == [1, 1]


def test_datasets_loads_a_repository_with_new_partitions(desk, datasets):
    info = "dataset_info:\n  splits:\n  - name: train\n    num_bytes: 9\n    num_examples: 8\n"
    configs = "configs:\n- config_name: default\n  data_files:\n  - split: train\n    path: data/train-*\n"
    desk.save("set/README.md", f"---\n{info}{configs}---\n")
    for at in range(2):
        rows = datasets.Dataset.from_dict(
            {"id": [f"r{at}{n}" for n in range(4)], "x": [at * 4 + n for n in range(4)]}
        )
        rows.to_parquet(f"set/data/train-0000{at}-of-00002.parquet")
    outcome = run("split", "set", "-o", "new", "--sizes", "train=75,val=25", "--by", "exact")
    assert outcome.exit_code == 0, outcome.output
    assert datasets.load_dataset("new", cache_dir="cache").num_rows == {"train": 6, "val": 2}


def pictures(datasets):
    features = datasets.Features(
        {"image": datasets.Image(), "label": datasets.ClassLabel(names=["cat", "dog"])}
    )
    shades = {"train": [10, 20, 30], "test": [40, 50]}
    return datasets.DatasetDict(
        {
            name: datasets.Dataset.from_dict(
                {
                    "image": [{"bytes": png(each), "path": None} for each in own],
                    "label": [each % 20 // 10 for each in own],
                },
                features,
            )
            for name, own in shades.items()
        }
    )


@pytest.mark.parametrize("form", ["repository", "saved", "memory"])
def test_datasets_loads_the_same_features(desk, datasets, form):
    data, decisions = pictures(datasets), {"train/0": None, "train/2": "test"}
    if form == "memory":
        inspector.import_split(data, "out.json")
        result = inspector.apply(reviewed(decisions), data)
    elif form == "saved":
        data.save_to_disk("set", num_shards={"train": 3, "test": 1})
        desk.imports("set")
        applied(decisions)
        result = datasets.load_from_disk("fixed")
    else:
        sizes = "".join(
            f"  - name: {name}\n    num_bytes: 9\n    num_examples: {len(part)}\n"
            for name, part in data.items()
        )
        desk.save("set/README.md", f"---\ndataset_info:\n  splits:\n{sizes}---\n")
        for name, part in data.items():
            for at in range(len(part)):
                part.select([at]).to_parquet(f"set/data/{name}-{at:05}-of-{len(part):05}.parquet")
        desk.imports("set")
        applied(decisions)
        result = datasets.load_dataset("fixed", cache_dir="cache")
    assert isinstance(result, datasets.DatasetDict)
    assert {
        name: [(row["image"].getpixel((0, 0)), row["label"]) for row in part] for name, part in result.items()
    } == {
        "train": [(20, 0)],
        "test": [(40, 0), (50, 1), (30, 1)],
    }
    assert result["test"].features == data["test"].features


def test_datasets_loads_an_image_folder_whose_metadata_followed(desk, datasets):
    for part, shade in (("train", 10), ("test", 20)):
        desk.save(f"set/{part}/a.png", png(shade))
        desk.save(f"set/{part}/b.png", png(shade + 1))
        desk.save(f"set/{part}/metadata.csv", f"file_name,shade\na.png,{shade}\nb.png,{shade + 1}\n")
    desk.imports("set")
    applied({"train/a.png": "test", "test/b.png": None})
    result = datasets.load_dataset("imagefolder", data_dir="fixed", cache_dir="cache")
    assert [(row["image"].getpixel((0, 0)), row["shade"]) for row in result["test"]] == [(20, 20), (10, 10)]


def test_pandas_keeps_its_types_through_parquet_and_in_memory(desk):
    import pandas as pd

    frame = pd.DataFrame(
        {
            "id": ["007", "b", "c"],
            "split": pd.Categorical(["train", "train", "test"]),
            "n": pd.array([1, None, 3], "Int16"),
            "at": pd.to_datetime(["2020-01-01"] * 3).tz_localize("Asia/Tokyo"),
        }
    ).set_index("id")
    expected = frame.iloc[[0, 2]].assign(split=pd.Categorical(["test", "test"], ["test", "train"]))
    inspector.import_split(frame, "memory.json")
    decisions, before = {"007": "test", "b": None}, frame.copy()
    pd.testing.assert_frame_equal(
        inspector.apply(reviewed(decisions, "memory.json", "first"), frame), expected
    )
    pd.testing.assert_frame_equal(frame, before)
    frame.to_parquet("t.parquet")
    desk.imports("t.parquet")
    applied(decisions)
    assert list(tree("fixed")) == ["t.parquet"]
    pd.testing.assert_frame_equal(pd.read_parquet("fixed/t.parquet"), expected, check_categorical=False)


def test_pandas_frames_by_partition(desk):
    import pandas as pd

    frames = {
        "train": pd.DataFrame({"text": ["a b", "c d"], "odd": [1, "x"]}),
        "test": pd.DataFrame({"text": ["e f"], "odd": [None]}),
    }
    inspector.import_split(frames, "out.json", links=pd.DataFrame({"from": ["train/1"], "to": ["test/0"]}))
    plan = inspector.repair("out.json", strategy="fewest-moves")
    result = inspector.apply(inspector.export(plan, "export", reviewer="me"), frames)
    assert {name: frame["text"].to_dict() for name, frame in result.items()} == {
        "train": {0: "a b"},
        "test": {0: "e f", 1: "c d"},
    }
