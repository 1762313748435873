"""A column whose cells name files is compared by those files."""

import json
from pathlib import Path

import pytest

from tests.data.test_inventory import picture
from tests.split.applying.examples import applied, tree

SEEDS = {"a1": 1, "b2": 2, "c3": 1, "d4": 4}  # c3 is a copy of a1
PARTS = {"train": ["a1", "b2"], "test": ["c3", "d4"]}


def data_set(desk, cell, place):
    files = {
        place.format(name=name, part=part): picture(SEEDS[name]) for part in PARTS for name in PARTS[part]
    }
    for part, names in PARTS.items():
        rows = ({"photo": json.loads(json.dumps(cell).replace("NAME", name)), "weight": 3} for name in names)
        files[f"{part}.jsonl"] = "".join(json.dumps(row) + "\n" for row in rows)
    return desk.data_set(files)


def leaked(desk, *options):
    report = desk.scans("set", "--by", "exact", *options)
    assert report["holes"] == []
    return report["leaked"]["test"]


@pytest.mark.parametrize(
    ("cell", "place"),
    [
        ("img/NAME.png", "img/{name}.png"),
        ("img\\NAME.png", "img/{name}.png"),
        ("NAME.png", "{part}_images/{name}.png"),
        ("NAME", "images/{part}/{name}.png"),
        ("/content/drive/img/NAME.png", "img/{name}.png"),
        (["NAME.png"], "img/{name}.png"),
        ({"bytes": None, "path": "img/NAME.png"}, "img/{name}.png"),
    ],
)
def test_cells_find_their_files_and_an_excluded_row_takes_its_file_along(desk, cell, place):
    data_set(desk, cell, place)
    assert leaked(desk) == 1
    applied({"train/0": None})
    assert set(tree("set")) - set(tree("fixed")) == {place.format(name="a1", part="train")}


def test_column_can_be_named_though_its_cells_are_no_paths(desk):
    data_set(desk, "NAME", "img/{name}.png")
    assert leaked(desk, "--path", "photo") == 1


def test_file_moves_with_its_row_to_the_partitions_folder(desk):
    data_set(desk, "NAME.png", "{part}_images/{name}.png")
    desk.data_set({f"{part}_images/masks/{name}.png": picture(0) for part in PARTS for name in PARTS[part]})
    assert leaked(desk) == 1
    applied({"train/0": "test"})
    assert set(tree("fixed")) - set(tree("set")) == {"test_images/a1.png", "test_images/masks/a1.png"}
    assert not Path("fixed/train_images/a1.png").exists()


def test_label_files_that_are_named_as_the_picture_follow_it(desk):
    data_set(desk, "img/NAME.png", "img/{name}.png")
    desk.data_set({f"annotations/{name}.xml": "<a/>" for name in SEEDS})
    assert leaked(desk) == 1
    applied({"train/0": None})
    assert set(tree("set")) - set(tree("fixed")) == {"img/a1.png", "annotations/a1.xml"}


def test_name_that_each_partition_has_means_its_own_file(desk):
    files = {f"{part}/{at}.png": picture(at + 5 * len(part)) for part in PARTS for at in range(3)}
    desk.data_set(files | {f"{part}.csv": "id,label\n0,1\n1,0\n2,0\n" for part in PARTS})
    assert leaked(desk) == 0


def test_file_of_another_folder_is_never_read_in_place_of_a_missing_one(desk):
    data_set(desk, "cats/NAME.png", "dogs/{name}.png")
    assert desk.scans("set")["verdict"] == "inconclusive"


def test_every_column_of_files_is_compared_but_masks(desk):
    files = {
        f"{name}.png": picture(seed)
        for name, seed in {"a": 1, "b": 2, "c": 3, "d": 4, "m": 0, "n": 0}.items()
    }
    header = "mask,left,right\n"
    desk.data_set(
        files | {"train.csv": header + "m.png,a.png,b.png\n", "test.csv": header + "n.png,c.png,d.png\n"}
    )
    assert leaked(desk) == 0
    desk.data_set({"d.png": picture(1)})
    assert leaked(desk) == 1
    assert desk.scans(Path("out.json").rename("first.json"), "--by", "exact")["leaked"]["test"] == 1
