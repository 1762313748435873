"""Changed copies are linked, and pictures that only resemble each other are not."""

import random
from itertools import combinations

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageEnhance

from inspector.evidence.finders import pictures
from inspector.evidence.finders.pictures import aligning_turn
from tests.evidence.finders.changes import CHANGES, encoded, page, scan, scene, stroke
from tests.evidence.finders.scanning import linked, scanned

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("change", CHANGES)
def test_a_changed_copy_is_linked_to_its_original_alone(change):
    rng, originals = random.Random(0), [scene(seed) for seed in range(8)]
    copies = [CHANGES[change](picture, rng) for picture in originals]
    found = scanned([encoded(each, "JPEG", quality=90) for each in originals + copies])
    assert linked(found) == {(case, case + 8) for case in range(8)}


def test_the_index_of_a_large_set_finds_copies_too(monkeypatch):
    monkeypatch.setattr(pictures, "MAX_EXHAUSTIVE", 10)
    originals = [scene(seed) for seed in range(60)]
    copies = [each.rotate(90, expand=True) for each in originals]
    assert linked(scanned([encoded(each, "JPEG") for each in originals + copies])) == {
        (n, n + 60) for n in range(60)
    }


@pytest.mark.parametrize(("make", "count"), [(page, 12), (scan, 60)])
def test_pictures_of_one_domain_do_not_chain(make, count):
    files = [encoded(make(seed), "JPEG") for seed in range(count)]
    files.append(encoded(make(0).transpose(Image.Transpose.FLIP_LEFT_RIGHT), "JPEG", quality=50))
    assert linked(scanned(files)) == {(0, count)}


def with_object(backdrop, seed):
    picture, rng = backdrop.copy(), random.Random(seed)
    x, y = 20 + seed % 6 * 35, 20 + seed // 6 * 30
    ImageDraw.Draw(picture).ellipse((x, y, x + 16, y + 16), rng.choice(["black", "white"]), "red", 2)
    return picture


def test_scenes_before_one_backdrop_do_not_chain_and_their_copies_are_found():
    scenes = [with_object(scene(0), seed) for seed in range(30)]
    copies = [CHANGES[change](scenes[0], random.Random(0)) for change in ("mirrored", "JPEG at quality 30")]
    found = linked(scanned([encoded(each, "JPEG", quality=90) for each in scenes + copies]))
    assert found == {(0, 30), (0, 31), (30, 31)}


def test_a_few_copies_with_overlays_are_linked():
    files = [encoded(each, "JPEG") for each in (scene(0), with_object(scene(0), 1), with_object(scene(0), 8))]
    assert linked(scanned(files)) == {(0, 1), (0, 2), (1, 2)}


def test_a_cropped_page_is_found():
    copy = CHANGES["5% off every side"](page(0), None)
    assert linked(scanned([encoded(each, "JPEG", quality=90) for each in (page(0), page(1), copy)])) == {
        (0, 2)
    }


def test_simple_figures_must_agree_more_closely():
    files = [encoded(stroke(seed)) for seed in range(60)]
    pairs = linked(scanned([*files, encoded(stroke(0).rotate(90))]))
    assert (0, 60) in pairs
    assert len(pairs) <= 3  # by correlation alone there are a hundred


def test_many_copies_of_one_picture_are_all_linked_to_each_other():
    """If only the nearest were, a repair would leave some for the next scan to find."""
    picture = ImageEnhance.Brightness(scene(0))
    files = [encoded(picture.enhance(0.7 + step / 150), "JPEG") for step in range(60)]
    assert linked(scanned(files)) == set(combinations(range(60), 2))


def test_flat_pictures_link_only_when_exact():
    ramp = Image.linear_gradient("L")
    grain = Image.fromarray(np.random.default_rng(0).integers(126, 130, (90, 90), np.uint8))
    white = Image.new("RGB", (90, 90), "white")
    files = [encoded(white), encoded(white, "BMP"), encoded(white.resize((80, 80)))]
    files += [encoded(each, form) for each in (ramp, grain) for form in ("PNG", "JPEG")]
    assert linked(scanned(files)) <= {(0, 1), (3, 4)}
    assert linked(scanned(files, by=("exact",))) >= {(0, 1)}
    assert not scanned(files, by=("pictures",)).finders[0].matches.pairs.size


def test_every_format_and_mode_is_read():
    picture = scene(0)
    deep = np.asarray(picture.convert("L")).astype(np.uint16)
    files = [encoded(picture, form) for form in ("JPEG", "PNG", "WEBP", "BMP", "GIF", "TIFF")]
    files += [encoded(picture.convert(mode)) for mode in ("L", "LA", "P", "RGBA")]
    files += [encoded(picture.convert("CMYK"), "JPEG"), encoded(picture, "JPEG", progressive=True)]
    files += [encoded(Image.fromarray(deep * 257)), encoded(Image.fromarray(deep * 16), "TIFF")]
    files += [encoded(Image.fromarray(deep.astype(each)), "TIFF") for each in (np.float32, ">u2", np.int32)]
    found = scanned(files)
    assert (found.unreadable, linked(found)) == ({}, set(combinations(range(len(files)), 2)))


def test_a_drawing_that_is_all_in_the_alpha_channel_is_seen():
    drawing = Image.new("RGBA", (240, 180), "black")
    drawing.putalpha(scene(0).convert("L"))
    on_white = Image.alpha_composite(Image.new("RGBA", drawing.size, "white"), drawing).convert("RGB")
    assert linked(scanned([encoded(drawing), encoded(on_white, "JPEG")])) == {(0, 1)}


@pytest.mark.parametrize("turn", [None, *Image.Transpose])
def test_the_aligning_turn_undoes_the_change(turn):
    picture = scene(3)
    copy = picture if turn is None else picture.transpose(turn)
    back = aligning_turn(encoded(picture), encoded(copy, "JPEG"))
    assert (copy if back is None else copy.transpose(back)).tobytes() == picture.tobytes()


def test_the_order_of_the_cases_changes_no_score():
    rng = random.Random(0)
    files = [encoded(change(scene(0), rng), "JPEG") for change in CHANGES.values()]
    forward, backward = (scanned(each).finders[1].matches.scores for each in (files, files[::-1]))
    assert sorted(forward) == sorted(backward) != []
