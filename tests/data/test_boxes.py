"""Boxes are read from each layout that has them."""

import json

import pytest

from inspector.data.layouts.boxes import BoxReader

BOX = pytest.approx((0.1, 0.2, 0.5, 0.8))
CORNERS = "<xmin>20</xmin><ymin>20</ymin><xmax>100</xmax><ymax>80</ymax>"
VOC = f"<a><size><width>200</width><height>100</height></size><object><bndbox>{CORNERS}</bndbox></object></a>"


def coco(*boxes):
    image = {"id": 1, "file_name": "a.jpg", "width": 200, "height": 100}
    return json.dumps({"images": [image], "annotations": [{"image_id": 1, "bbox": box} for box in boxes]})


@pytest.mark.parametrize(
    ("layout", "picture", "files"),
    [
        ("yolo", "test/images/a.jpg", {"test/labels/a.txt": "0 0.3 0.5 0.4 0.6\n\n"}),
        ("yolo", "images/test/a.b.jpg", {"labels/test/a.b.txt": "3 0.1 0.2 0.5 0.3 0.4 0.8"}),
        ("voc", "JPEGImages/a.jpg", {"Annotations/a.xml": VOC}),
        ("coco", "val2017/a.jpg", {"annotations/instances_val2017.json": coco([20, 20, 80, 60])}),
        (
            "coco",
            "test/a.jpg",
            {"train/_annotations.coco.json": coco(), "test/_annotations.coco.json": coco([20, 20, 80, 60])},
        ),
    ],
)
def test_a_box_is_read_as_shares_of_its_picture_and_a_damaged_file_gives_none(
    tmp_path, layout, picture, files
):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert BoxReader(tmp_path, layout).boxes(picture) == [BOX]
    for name in files:
        (tmp_path / name).write_bytes(b"0 \xff{")
    assert BoxReader(tmp_path, layout).boxes(picture) == []
