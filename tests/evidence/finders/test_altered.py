"""Changed copies are linked, and pictures that only resemble each other are not."""

import random
from itertools import combinations

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageEnhance

from inspector.base.arrays import leads
from inspector.base.models import ModelError
from inspector.base.progress import silent
from inspector.evidence.finders.altered import proposals, search
from inspector.evidence.finders.altered.cached_work import CachedWork
from inspector.evidence.finders.altered.overlaying import aligned, aligning_turn
from inspector.evidence.finders.altered.view import View
from inspector.evidence.finders.fingerprint import fingerprint
from inspector.evidence.finders.links import as_links
from tests.evidence.finders.changes import (
    CHANGES,
    chart,
    encoded,
    form,
    page,
    scan,
    scene,
    stroke,
    tiles,
    watermarked,
    with_object,
)
from tests.evidence.finders.scanning import linked, scanned

pytestmark = pytest.mark.slow


def tinted(seed):
    """Photographs differ in colour and texture, where the plain scenes differ only in their layout."""
    rng, zoom = random.Random(seed), 1 + seed % 3 / 2
    picture = scene(seed).resize((240, 180), box=(0, 0, 240 / zoom, 180 / zoom))
    return Image.blend(picture, Image.new("RGB", picture.size, tuple(rng.randbytes(3))), 0.4)


def jpegs(pictures):
    return [encoded(each, "JPEG", quality=90) for each in pictures]


@pytest.mark.parametrize("change", CHANGES)
def test_a_changed_copy_is_linked_to_its_original_alone(change):
    originals = [scene(seed) for seed in (1, 2)]
    found = scanned(jpegs([*originals, *(CHANGES[change](each, random.Random(0)) for each in originals)]))
    assert (linked(found), found.suspects) == ({(0, 2), (1, 3)}, [])


def test_the_model_proposes_copies_among_many_pictures():
    rng, changes = random.Random(0), list(CHANGES.values())
    originals = [tinted(seed) for seed in range(len(changes))]
    found = scanned(
        jpegs([*originals, *(change(each, rng) for change, each in zip(changes, originals, strict=True))])
    )
    expected = {(case, case + len(changes)) for case in range(len(changes))}
    assert linked(found) <= expected
    assert len(expected - linked(found)) <= 1


def test_tiles_are_linked_if_they_overlap():
    wide = scene(0, (480, 180))
    cut = [wide.crop((left, 0, left + 240, 180)) for left in (0, 120, 240)]
    assert linked(scanned(jpegs([*cut, *tiles(scene(1), random.Random(0))]))) == {(0, 1), (1, 2), (3, 4)}


def test_tiny_pictures_are_linked_though_shifted_and_zoomed():
    boxes = (20, 0, 200, 180), (45, 15, 200, 170)
    files = jpegs(scene(seed).resize((32, 32), box=box) for seed in range(5) for box in boxes)
    assert linked(scanned(files)) == {(case, case + 1) for case in range(0, 10, 2)}


def test_a_cut_out_is_linked_whatever_its_background():
    figure, outline = scene(0), Image.new("L", (240, 180))
    ImageDraw.Draw(outline).polygon([(10, 10), (120, 50), (230, 10), (190, 170), (120, 130), (40, 170)], 255)
    grounds = (Image.new("RGB", figure.size, colour) for colour in ("white", "black", "green"))
    files = jpegs(Image.composite(figure, ground, outline) for ground in grounds)
    assert linked(scanned(files)) == {(0, 1), (0, 2), (1, 2)}


def test_the_index_of_a_large_set_finds_copies_too(monkeypatch):
    monkeypatch.setattr(proposals, "MAX_EXHAUSTIVE", 10)
    originals = [scene(seed) for seed in range(20)]
    copies = [each.rotate(90, expand=True) for each in originals]
    assert linked(scanned(jpegs(originals + copies))) == {(n, n + 20) for n in range(20)}


def test_without_the_model_the_scan_has_a_hole_unless_it_is_tiny(tmp_path, monkeypatch):
    monkeypatch.setenv("INSPECTOR_MODELS", str(tmp_path))
    files = jpegs(scene(seed, (48, 36)) for seed in range(search.MAX_WITHOUT_MODEL + 1))
    found = scanned([*files, files[0]])
    assert ([hole.kind for hole in found.holes], linked(found)) == (["model"], {(0, len(files))})
    assert scanned(files, by=("exact",)).holes == scanned(files[:5]).holes == ()
    with pytest.raises(ModelError):
        scanned(files, by=("altered",))


@pytest.mark.parametrize(("make", "count"), [(page, 24), (scan, 40)])
def test_pictures_of_one_domain_do_not_chain(make, count):
    files = [encoded(make(seed), "JPEG") for seed in range(count)]
    files.append(encoded(make(0).transpose(Image.Transpose.FLIP_LEFT_RIGHT), "JPEG", quality=50))
    assert linked(scanned(files)) == {(0, count)}


@pytest.mark.parametrize("count", [3, 30])
def test_scenes_before_one_backdrop_are_suspected_and_only_their_copies_are_linked(count):
    scenes = [with_object(scene(0), seed) for seed in range(count)]
    copies = [CHANGES[change](scenes[2], random.Random(0)) for change in ("mirrored", "JPEG at quality 30")]
    found = scanned(jpegs([*scenes, *copies, scene(1)]))
    assert linked(found) == {(2, count), (2, count + 1), (count, count + 1)}
    (suspect,) = found.suspects
    assert sorted(np.concatenate(suspect.groups)) == [*range(count + 2)]


@pytest.mark.parametrize("make", [form, chart])
def test_pictures_with_one_template_are_suspected_and_not_linked(make):
    found = scanned(jpegs(map(make, range(4))))
    assert (linked(found), [len(group) for each in found.suspects for group in each.groups]) == (set(), [4])


@pytest.mark.parametrize("count", [2, 13, 40])
def test_any_number_of_watermarked_copies_are_all_linked_to_each_other(count):
    """If only the nearest were, a repair would leave some for the next scan to find."""
    rng = random.Random(0)
    found = scanned(jpegs([scene(0), *(watermarked(scene(0), rng) for _ in range(count)), scene(1)]))
    assert linked(found) == set(combinations(range(count + 1), 2))


def test_a_page_is_trimmed_alike_in_every_copy():
    """If it were not, the copy's layout would differ, and the pair would not be proposed."""
    pages = [page(seed) for seed in range(8)]
    shapes = {View(fingerprint(each).thumbnail).grey.shape for each in jpegs(pages)}
    assert np.ptp(list(shapes), axis=0).max() <= 1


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


def test_the_links_of_very_many_versions_grow_with_their_number_and_not_its_square():
    pictures = [ImageEnhance.Brightness(scene(seed, (60, 45))) for seed in (0, 1)]
    found = scanned(jpegs(each.enhance(0.7 + step / 200) for each in pictures for step in range(60)))
    links = as_links(found).select("first", "second").to_numpy()
    assert leads(120, links).tolist() == [0] * 60 + [60] * 60
    assert len(linked(found)) == 60 * 59
    assert len(links) < 120 * 10


def test_flat_pictures_link_only_when_exact():
    ramp = Image.linear_gradient("L")
    grain = Image.fromarray(np.random.default_rng(0).integers(126, 130, (90, 90), np.uint8))
    white = Image.new("RGB", (90, 90), "white")
    files = [encoded(white), encoded(white, "BMP"), encoded(white.resize((80, 80)))]
    files += [encoded(each, form) for each in (ramp, grain) for form in ("PNG", "JPEG")]
    assert linked(scanned(files)) <= {(0, 1), (3, 4)}
    assert linked(scanned(files, by=("exact",))) >= {(0, 1)}
    assert not scanned(files, by=("altered",)).finders[0].matches.pairs.size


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
    back = aligning_turn(picture, copy)
    assert (copy if back is None else copy.transpose(back)).tobytes() == picture.tobytes()


def test_an_aligned_copy_lies_over_its_original():
    picture = scene(3)
    copy = picture.crop((30, 20, 220, 170)).transpose(Image.Transpose.FLIP_LEFT_RIGHT).rotate(17, expand=True)
    laid = np.asarray(aligned(picture, copy.resize((300, 260))), int)
    assert np.median(np.abs(laid[40:150, 50:200, :3] - np.asarray(picture)[40:150, 50:200])) < 3
    assert (laid[0, 0, 3], aligned(picture, scene(4))) == (0, None)


def test_the_order_of_the_cases_changes_no_score(tmp_path, monkeypatch):
    rng = random.Random(0)
    files = jpegs(change(scene(at // 2), rng) for at, change in enumerate(CHANGES.values()))
    forward = scanned(files).finders[1].matches.scores
    monkeypatch.setenv("INSPECTOR_HOME", str(tmp_path))
    backward = scanned(files[::-1]).finders[1].matches.scores
    assert sorted(forward) == sorted(backward) != []


@pytest.mark.parametrize("many", [False, True])
def test_pictures_of_any_shape_are_compared_without_an_error(many):
    rng = np.random.default_rng(0)
    shapes = [(1, 1), (2, 2), (1, 3000), (3000, 1), (3, 400), (9, 9), (4000, 14), (20, 200)]
    files = [encoded(Image.fromarray(rng.integers(256, size=shape, dtype=np.uint8))) for shape in shapes]
    files += [encoded(Image.new("L", (30 + at, 30), at)) for at in range(16 if many else 2)]
    strip = scene(0, (900, 30))
    found = scanned([*files, encoded(strip), encoded(strip, "JPEG")])
    assert (found.unreadable, linked(found)) == ({}, {(len(files), len(files) + 1)})


def test_a_set_of_blank_pictures_has_no_links():
    assert linked(scanned([encoded(Image.new("L", (30 + at, 30))) for at in range(25)])) == set()


def test_a_second_scan_takes_features_and_scores_from_the_cache(monkeypatch):
    files = jpegs(scene(seed // 2, (60, 45)).rotate(seed % 2 * 180) for seed in range(22))
    first = as_links(scanned(files)).rows()
    monkeypatch.setattr(search, "compare", None)
    monkeypatch.setattr(proposals.ResNet, "features", None)
    assert (as_links(scanned(files)).rows(), len(first)) == (first, 11)


def test_the_progress_counts_the_pairs_of_all_rounds():
    thumbnails = [encoded(scene(seed).resize((64, 48)), "JPEG") for seed in range(4)]
    comparing, stages = search.Search(thumbnails, 0.8, CachedWork(thumbnails, 0, 1)), []
    for pairs in ([[0, 1], [0, 2]], [[0, 3]], [[1, 2]]):
        comparing._compare(np.array(pairs), lambda stage, fraction: stages.append(stage))
    assert [int(stage.split()[-2]) for stage in stages] == [0, 2, 3]


def test_a_large_set_proposes_about_one_doubtful_pair_a_picture_and_keeps_those_that_stand_out():
    rng, count = np.random.default_rng(0), 4000
    vectors = rng.normal(size=(count, 256))
    vectors[:2000, :64] += 0.7  # These are alike by nature, so their chance neighbours are close.
    vectors[3000:3100] = vectors[2000:2100] + 2.2 * rng.normal(size=(100, 256))  # These are faint copies.
    vectors = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)
    pairs = proposals._Index(vectors, 0.1, 1).nearest(np.arange(count), 4, silent)
    proposed = {tuple(sorted(pair)) for pair in pairs.tolist()}
    assert len(proposed) <= count
    assert proposed >= {(case, case + 1000) for case in range(2000, 2100)}
