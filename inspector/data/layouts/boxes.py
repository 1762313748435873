"""The boxes that a YOLO, COCO or Pascal VOC data set draws on its pictures, read for showing them."""

import posixpath
from collections import defaultdict
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from xml.etree import ElementTree

import msgspec

# Left, top, right and bottom, each as a share of the picture's width or height.
Box = tuple[float, float, float, float]
_MAX_BOXES = 200  # of one picture
_MAX_COCO_BYTES = 50 << 20  # decoding a larger file would make the window stand still


class _Image(msgspec.Struct):
    id: int | str
    file_name: str
    width: float = 0
    height: float = 0


class _Annotation(msgspec.Struct):
    image_id: int | str
    bbox: list[float] = []


class _Coco(msgspec.Struct):
    images: list[_Image]
    annotations: list[_Annotation] = []


class BoxReader:
    """Boxes only illustrate a picture, so annotations that cannot be read give none, and no error."""

    def __init__(self, root: Path, layout: str) -> None:
        self._root = root
        self._read = {"yolo": self._yolo, "voc": self._voc, "coco": self._coco}.get(layout)

    def boxes(self, picture: str) -> list[Box]:
        """`picture` is the path of a picture from the data set's folder."""
        with suppress(OSError, ValueError, LookupError, ZeroDivisionError, ElementTree.ParseError):
            return self._read(picture)[:_MAX_BOXES] if self._read else []
        return []

    def _yolo(self, picture: str) -> list[Box]:
        stem = "/labels/".join(f"/{posixpath.splitext(picture)[0]}".rsplit("/images/", 1))
        boxes = []
        for line in (self._root / f".{stem}.txt").read_text("utf-8-sig").splitlines():
            numbers = [float(word) for word in line.split()[1:]]
            if len(numbers) >= 6 and len(numbers) % 2 == 0 and max(numbers) <= 1.01:  # an outline
                xs, ys = numbers[::2], numbers[1::2]
                boxes.append((min(xs), min(ys), max(xs), max(ys)))
            elif numbers:
                x, y, width, height = numbers[:4]
                boxes.append((x - width / 2, y - height / 2, x + width / 2, y + height / 2))
        return boxes

    def _voc(self, picture: str) -> list[Box]:
        stem = posixpath.splitext(picture.partition("/")[2])[0]
        tree = ElementTree.fromstring((self._root / "Annotations" / f"{stem}.xml").read_bytes())
        width, height = (float(tree.findtext(f"size/{side}", "")) for side in ("width", "height"))
        corners = (
            [float(box.findtext(name, "")) for name in ("xmin", "ymin", "xmax", "ymax")]
            for box in tree.iterfind("object/bndbox")
        )
        return [(x0 / width, y0 / height, x1 / width, y1 / height) for x0, y0, x1, y1 in corners]

    def _coco(self, picture: str) -> list[Box]:
        folder, name = posixpath.split(picture)
        found = self._coco_boxes.get(name, {})
        if len(found) == 1:
            return next(iter(found.values()))
        # Pictures of several partitions have this name, and each partition has a folder named for it.
        return next((boxes for partition, boxes in found.items() if partition in folder.split("/")), [])

    @cached_property
    def _coco_boxes(self) -> dict[str, dict[str, list[Box]]]:
        """By the name of the picture's file, and then by partition."""
        files = {path.parent.name: path for path in self._root.glob("*/_annotations.coco.json")}
        for path in self._root.glob("annotations/instances_*.json"):
            files[path.stem.removeprefix("instances_")] = path
        found: dict[str, dict[str, list[Box]]] = defaultdict(dict)
        for partition, path in files.items():
            with suppress(OSError, ValueError, KeyError, ZeroDivisionError, msgspec.DecodeError):
                if path.stat().st_size > _MAX_COCO_BYTES:
                    continue
                coco = msgspec.json.decode(path.read_bytes(), type=_Coco)
                images = {image.id: image for image in coco.images}
                for image in coco.images:
                    found[posixpath.basename(image.file_name)][partition] = []
                for each in (each for each in coco.annotations if each.bbox):
                    image = images[each.image_id]
                    found[posixpath.basename(image.file_name)][partition].append(_in_shares(each.bbox, image))
        return found


def _in_shares(bbox: list[float], image: _Image) -> Box:
    x, y, width, height = bbox
    return x / image.width, y / image.height, (x + width) / image.width, (y + height) / image.height
