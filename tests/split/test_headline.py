import pytest

from inspector.base.folders import RESOURCES
from inspector.review.opening import read_review
from inspector.split.summary import summarise
from inspector.split.verdict.headline import LeakedShare
from tests.support import run


@pytest.mark.parametrize(
    ("partitions", "headline"),
    [
        ({"train": (9, 5), "valid": (4, 4), "test": (118, 117)}, "117 of 118 test pictures leak (99%)"),
        ({"train": (9, 5), "valid": (4, 1), "test": (118, 0)}, "1 of 4 valid pictures leaks (25%)"),
        (
            {"train": (9, 5), "testA": (500, 500), "testB": (500, 499)},
            "999 of 1,000 test pictures leak (over 99%)",
        ),
        ({"fold 1": (500, 1), "fold 2": (500, 1), "test": (0, 0)}, "2 of 1,000 pictures leak (under 1%)"),
    ],
)
def test_the_headline_is_about_the_highest_partitions_that_leak(partitions, headline):
    sizes, leaked = zip(*partitions.values(), strict=True)
    assert str(LeakedShare.of(list(partitions), sizes, leaked, "picture")) == headline


def test_the_terminal_ends_on_the_headline_and_a_scan_fits_on_a_screen(tmp_path):
    path = tmp_path / "split.json"
    scan, check = run("scan", RESOURCES / "examples" / "questions", "-o", path), run("check", path)
    headline = str(summarise(read_review(path).state).share)
    for result in scan, check:
        assert headline in result.stdout.splitlines()[-1]
        assert f"repair {path}" in result.stderr.splitlines()[-1]
    assert len(scan.output.splitlines()) <= 24
