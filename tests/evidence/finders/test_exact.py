"""Equal bytes, pixels and rows."""

import io

import numpy as np
import pytest
from PIL import ExifTags, Image

from inspector.evidence.finders.links import as_links
from tests.evidence.finders.changes import encoded, scene
from tests.evidence.finders.scanning import linked, scanned, written


def exactly(files):
    return linked(scanned(files, by=("exact",)))


@pytest.mark.slow
def test_equal_pixels_link_across_formats_and_metadata():
    jpeg = encoded(scene(0), "JPEG")
    decoded = Image.open(io.BytesIO(jpeg))
    touched = decoded.copy()
    touched.putpixel((5, 5), (1, 2, 3))
    assert exactly([jpeg, encoded(scene(0), "JPEG", comment="again"), encoded(touched)]) == {(0, 1)}
    assert exactly([jpeg, encoded(decoded), encoded(touched)]) == {(0, 1)}
    assert exactly([encoded(decoded, "BMP"), encoded(decoded.convert("RGBA"))]) == {(0, 1)}


@pytest.mark.slow
@pytest.mark.parametrize("form", ["JPEG", "PNG", "TIFF", "WEBP"])
def test_pixels_are_compared_upright(form):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    plain = Image.open(io.BytesIO(encoded(scene(0), form)))
    upright = encoded(plain.transpose(Image.Transpose.ROTATE_270))
    assert exactly([encoded(scene(0), form, exif=exif), upright]) == {(0, 1)}


def test_later_frames_and_low_bits_count():
    films = [encoded(scene(0), "GIF", save_all=True, append_images=[scene(seed)]) for seed in (1, 2)]
    deep = [encoded(Image.fromarray(np.full((9, 9), value, np.uint16))) for value in (1000, 1001)]
    assert exactly(films + deep) == set()


def test_other_files_link_by_their_bytes_and_empty_ones_never(tmp_path):
    found = scanned(written(tmp_path, [b"RIFF1", b"RIFF1", b"RIFF2", b"", b""], ".wav"))
    assert (linked(found), found.empty, found.unreadable) == ({(0, 1)}, 2, {})
    assert found.finders[0].matches.covered.tolist() == [True, True, True, False, False]


def test_equal_rows_link_and_blank_ones_do_not():
    columns = {"row": [1.5, 1.5, 1.5, None, None, 2, 2], "^.*$": ["a", "a", "b", "", None, None, None]}
    assert linked(scanned(columns=columns)) == {(0, 1), (5, 6)}


@pytest.mark.parametrize("part", ["files", "columns", "vectors"])
def test_a_thousand_identical_cases_cost_a_thousand_links(part):
    parts = {
        "files": [encoded(scene(0))] * 1000,
        "columns": {"question": ["Where is my new card?"] * 1000},
        "vectors": np.ones((1000, 4)),
    }
    links = as_links(scanned(**{part: parts[part]}))
    assert (len(links), links["group"].n_unique(), links["group"].null_count()) == (999, 1, 0)
