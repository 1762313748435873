"""Files are told by suffix or content, and decoded at their full depth."""

import io

import cv2
import numpy as np
import pytest
from PIL import Image

from inspector.data import media
from inspector.data.media.medium import Medium, Picture
from inspector.data.media.preview import small_picture
from inspector.evidence.finders.fingerprint import fingerprint
from tests.evidence.finders.changes import encoded, scene


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.JPG", b"<html>", "picture"),
        ("no suffix", encoded(scene(0), "BMP"), "picture"),
        ("a.py", b"BMI = weight / height ** 2\r\n", "text"),
        ("a.log", "é".encode("utf-16"), "text"),
        ("a.c", b"x" + "é".encode() * 5000, "text"),
        ("a.raw", b"a\0b\0", None),
        ("a.wav", b"RIFF\x24\x08\0\0WAVE", None),
    ],
    ids=range(7),
)
def test_a_file_is_told_by_its_suffix_or_else_by_its_content(name, content, expected):
    medium = media.medium_of(name, io.BytesIO(content))
    assert (medium and medium.name) == expected


@pytest.mark.parametrize(("suffix", "channels"), [(".png", 3), (".png", 4), (".tif", 3), (".ppm", 3)])
def test_the_low_byte_of_16_bit_colour_counts(suffix, channels):
    arrays = [np.array(scene(seed).convert("RGBA"), np.uint16)[:, :, :channels] for seed in (0, 1)]
    for array in arrays:
        array[:, :, 3:] = 65535
    files = [cv2.imencode(suffix, array[:, :, [2, 1, 0, 3][:channels]])[1].tobytes() for array in arrays]
    first, second = map(fingerprint, files)
    assert first.pixels != second.pixels
    assert first.thumbnail != second.thumbnail
    shown = np.asarray(small_picture(files[0], 240).convert("RGB"))
    assert np.corrcoef(shown.ravel(), np.ravel(scene(0)))[0, 1] > 0.999


def test_a_new_medium_is_one_line_in_the_registry(tmp_path, monkeypatch):
    def decode(stream, side):
        data = stream.read()[4:]
        return Picture(Image.frombytes("L", (4, 4), data), (4, 4), [data])

    raw = Medium("raw", (".raw4",), lambda head: head.startswith(b"RAW4"), decode)
    monkeypatch.setattr(media, "MEDIA", [raw, *media.MEDIA])
    (path := tmp_path / "unnamed").write_bytes(b"RAW4" + bytes(range(16)))
    (cut := tmp_path / "cut.raw4").write_bytes(b"RAW4")
    assert media.is_picture_name(cut.name)
    assert (fingerprint(str(path)).size, small_picture(path, 9).size) == ((4, 4), (4, 4))
    assert fingerprint(str(cut)).fault
