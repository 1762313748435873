"""Small data sets in every layout, and a test of their wholeness that does not use the product's readers.

Every part of a sample carries the sample's token, in its name or in its content.
"""

import io
import json
import random
import re
import wave
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import nibabel
import numpy as np
import pydicom
from PIL import Image

BOX = "0 0.5 0.5 0.2 0.2\n"
_SYLLABLES = [first + second for first in "bdfgklmnprstv" for second in "aeiou"]


@dataclass(frozen=True)
class Sample:
    """Samples with one `content` are copies of each other."""

    token: str
    content: int
    label: str = "cat"

    @property
    def pixels(self):
        return np.random.default_rng(self.content).integers(0, 255, (16, 16), np.uint8)

    @property
    def text(self):
        rng = random.Random(self.content)
        return " ".join("".join(rng.choices(_SYLLABLES, k=3)) for _ in range(10))

    def picture(self, form="PNG", shift=0):
        stream = io.BytesIO()
        Image.fromarray(self.pixels + np.uint8(shift)).save(stream, form)
        return stream.getvalue()

    @property
    def sound(self):
        stream = io.BytesIO()
        with wave.open(stream, "wb") as file:
            file.setparams((1, 1, 8000, 0, "NONE", ""))
            file.writeframes(self.pixels.tobytes())
        return stream.getvalue()

    def volume(self, shift=0):
        return nibabel.Nifti1Image(
            np.dstack([self.pixels] * 3).astype(np.int16) + shift, np.eye(4)
        ).to_bytes()

    def dicom(self, **header):
        file = pydicom.Dataset()
        file.SOPClassUID, file.SOPInstanceUID = pydicom.uid.MRImageStorage, "1.2.3"
        file.update(header)
        file.set_pixel_data(self.pixels.astype(np.uint16), "MONOCHROME2", 16, generate_instance_uid=False)
        stream = io.BytesIO()
        file.save_as(stream, enforce_file_format=True)
        return stream.getvalue()


MASK = Sample("", 0).picture()


def draw(rng, sizes):
    """Distinct samples for each partition."""
    numbers = iter(rng.sample(range(10_000, 100_000), sum(sizes.values())))
    return {
        name: [Sample(f"q{(n := next(numbers))}z", n, ("cat", "dog")[at % 2]) for at in range(size)]
        for name, size in sizes.items()
    }


def save(folder, files):
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, np.ndarray):
            np.save(path, content)
        elif isinstance(content, bytes):
            path.write_bytes(content)
        else:
            path.write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())
    return folder


def _lines(samples, line):
    return "".join(f"{line(each)}\n" for each in samples)


def _each(files):
    """A layout in which each sample has files of its own. `p` is the partition's folder, with its slash."""
    return lambda name, samples: {
        path: content for each in samples for path, content in files(name and f"{name}/", each).items()
    }


def _coco(samples, panoptic=False):
    images = [{"id": at + 1, "file_name": f"{each.token}.png"} for at, each in enumerate(samples)]
    kind = [{"category_id": 1 + (each.label == "dog"), "id": at + 1} for at, each in enumerate(samples)]
    boxes = [
        {"image_id": image["id"], "file_name": image["file_name"], "segments_info": [own]}
        if panoptic
        else {"image_id": image["id"], "bbox": [1, 1, 4, 4], "note": each.token} | own
        for image, each, own in zip(images, samples, kind, strict=True)
    ]
    return {
        "images": images,
        "annotations": boxes,
        "categories": [{"id": 1, "name": "cat"}, {"id": 2, "name": "dog"}],
    }


def _panoptic(name, samples):
    end = name and f"_{name}"
    return {
        f"annotations/instances{end}.json": _coco(samples),
        f"annotations/panoptic{end}.json": _coco(samples, panoptic=True),
        **{f"annotations/panoptic{end}/{each.token}.png": MASK for each in samples},
        **{f"{name or 'images'}/{each.token}.png": each.picture() for each in samples},
    }


def _voc(name, samples):
    files = {f"JPEGImages/{each.token}.jpg": each.picture("JPEG") for each in samples}
    files |= {f"SegmentationClass/{each.token}.png": MASK for each in samples}
    files |= {
        f"Annotations/{each.token}.xml": f"<a><object><name>{each.label}</name></object></a>"
        for each in samples
    }
    lists = {"Main/": "", "Segmentation/": "", "Action/": "", "Action/jumping_": "  1 -1"} if name else {}
    return files | {
        f"ImageSets/{start}{name}.txt": "".join(f"{each.token}{end}\n" for each in samples)
        for start, end in lists.items()
    }


def _kaldi(name, samples):
    lines = {
        "text": lambda each: f"{each.token} {each.text}",
        "utt2spk": lambda each: f"{each.token} s{each.token}",
        "segments": lambda each: f"{each.token} r{each.token} 0.5 2.5",
        "wav.scp": lambda each: f"r{each.token} sox /corpus/{each.token}.sph -t wav - |",
        "stm": lambda each: f"r{each.token} 1 s{each.token} 0.5 2.5 {each.text}",
    }
    return {f"{name or '.'}/{file}": _lines(samples, line) for file, line in lines.items()}


def _nnunet(name, samples):
    end = {"train": "Tr", "test": "Ts", "val": "Val", "": "Tr"}[name]
    files = {f"images{end}/{each.token}_000{at}.nii": each.volume(at) for each in samples for at in (0, 1)}
    files |= {f"labels{end}/{each.token}.nii": Sample("", 0).volume() for each in samples}
    return files | ({"dataset.json": {"numTraining": len(samples)}} if end == "Tr" else {})


def _listed(name, samples):
    line = lambda each: f"/old/{name}/{each.token}.jpg /old/{name}annot/{each.token}.png"  # noqa: E731
    files = {f"{name}/{each.token}.jpg": each.picture("JPEG") for each in samples}
    return (
        files
        | {f"{name}annot/{each.token}.png": MASK for each in samples}
        | {f"{name}.txt": _lines(samples, line)}
    )


# Each takes a partition's name, which is "" in a data set that has none, and its samples.
LAYOUTS = {
    "classes": _each(lambda p, s: {f"{p}{s.label}/{s.token}.png": s.picture()}),
    "masks": _each(
        lambda p, s: {f"{p}images/{s.token}.png": s.picture(), f"{p}masks/{s.token}_mask.png": MASK}
    ),
    "parts first": _each(lambda p, s: {f"img/{p}{s.token}.png": s.picture(), f"gt/{p}{s.token}.png": MASK}),
    "beside": _each(
        lambda p, s: {f"{p}{s.label}/{s.token}.png": s.picture(), f"{p}{s.label}/{s.token}_mask.png": MASK}
    ),
    "pairs": _each(
        lambda p, s: {
            f"{p}A/{s.token}.png": Sample("", int(s.token[1:-1]) + 10**6).picture(),
            f"{p}B/{s.token}.png": s.picture(),
            f"{p}label/{s.token}.png": MASK,
        }
    ),
    "own folders": _each(
        lambda p, s: {f"{p}{s.token}/image.png": s.picture(), f"{p}{s.token}/mask.png": MASK}
    ),
    "transcripts": _each(lambda p, s: {f"{p}{s.token}.wav": s.sound, f"{p}{s.token}.txt": s.text}),
    "dicom": _each(lambda p, s: {f"{p}{s.label}/{s.token}.dcm": s.dicom(PatientID=s.token[1:])}),
    "yolo": _each(lambda p, s: {f"images/{p}{s.token}.png": s.picture(), f"labels/{p}{s.token}.txt": BOX}),
    "listed": _listed,
    "metadata": lambda name, samples: (
        {f"{name or '.'}/{each.token}.png": each.picture() for each in samples}
        | {
            f"{name or '.'}/metadata.csv": "file_name,kind\n"
            + _lines(samples, lambda s: f"{s.token}.png,{s.label}")
        }
    ),
    "coco": lambda name, samples: (
        {f"{name or '.'}/{each.token}.png": each.picture() for each in samples}
        | {f"{name or '.'}/boxes.json": _coco(samples)}
    ),
    "panoptic": _panoptic,
    "voc": _voc,
    "kaldi": _kaldi,
    "nnunet": _nnunet,
    "parallel": lambda name, samples: {
        f"{name or 'corpus'}.en": _lines(samples, lambda s: s.text),
        f"{name or 'corpus'}.de": _lines(samples, lambda s: s.token),
    },
    "array": lambda name, samples: {
        f"X{name and f'_{name}'}.csv": "text,note\n" + _lines(samples, lambda s: f"{s.text},{s.token}"),
        f"y{name and f'_{name}'}.npy": np.array([each.token for each in samples]),
    },
    "tables": lambda name, samples: {
        f"{name or 'rows'}.csv": "id,text\n" + _lines(samples, lambda s: f"{s.token},{s.text}")
    },
    "fasta": lambda name, samples: {
        f"{name or 'rows'}.fasta": _lines(samples, lambda s: f">{s.token}\n{s.text.replace(' ', '').upper()}")
    },
}


def write(folder, layout, partitions):
    for name, samples in partitions.items():
        save(folder, LAYOUTS[layout](name, samples))
    return folder


def tokens_by_file(folder):
    """The tokens in each file's path, and then those in its content."""
    files = {path.relative_to(folder).as_posix(): path for path in Path(folder).rglob("*") if path.is_file()}
    # NumPy stores text with four bytes a character.
    texts = {
        name: name.encode() + b" " + path.read_bytes().replace(b"\0", b"") for name, path in files.items()
    }
    return {name: [each.decode() for each in re.findall(rb"q\d{5}z", text)] for name, text in texts.items()}


def token_counts(folder):
    return Counter(token for tokens in tokens_by_file(folder).values() for token in tokens)


def assert_in_place(folder, partitions):
    """Each part of a sample is in the sample's partition, and aligned files have their rows in one order."""
    places = {each.token: name for name, samples in partitions.items() for each in samples}
    for name, tokens in tokens_by_file(folder).items():
        spelled = re.sub(r"(images|labels)(Tr|Ts)", lambda end: {"Tr": "train", "Ts": "test"}[end[2]], name)
        if named := re.search(r"train|val|test|fold_\d", spelled.lower()):
            assert {places[token] for token in tokens} <= {named[0]}, name
    for name, samples in partitions.items():
        for path in Path(folder).rglob("*.de"):
            if name in path.relative_to(folder).as_posix():
                rows = zip(
                    *(each.read_text().splitlines() for each in (path, path.with_suffix(".en"))), strict=True
                )
                assert sorted(rows) == sorted((each.token, each.text) for each in samples)
        for path in Path(folder).rglob("y*.npy"):
            if name in path.relative_to(folder).as_posix():
                table = path.with_name(f"X{path.stem[1:]}.csv")
                assert re.findall(r"q\d{5}z", table.read_text()) == np.load(path).tolist()
