"""A link format and a data-set layout from outside the package: one record and one registry line each."""

import polars as pl
import pytest

from inspector.data.layouts import LAYOUTS
from inspector.data.layouts.listing import DatasetLayout, Listing
from inspector.data.tables.text_table import TextTable, numbered_places
from inspector.evidence.link_files import LINK_FORMATS
from inspector.evidence.link_files.parsed import LinkFormat, Pairs, ParsedLinks
from inspector.split.building.opened_files import is_importable


def read_arrows(link):
    ends = [line.split("=>") for line in link.content.text.split()]
    rows = pl.DataFrame(ends, schema=["first", "second"], orient="row")
    return ParsedLinks(Pairs(rows.with_columns(place=numbered_places("line", len(rows)))), link.reading)


def read_roster(source):
    rows = [line.split("@") for line in source.file.text.split()]
    cells = pl.DataFrame(rows, schema=["id", "partition"], orient="row")
    table = TextTable(str(source.path), cells, numbered_places("line", len(rows)))
    return Listing(table, (source.file.origin,), source.path.parent, "id", "partition")


ARROWS = LinkFormat(
    "arrows", "a=>b", lambda link: link.file.endswith(".arrows"), read_arrows, suffixes=(".arrows",)
)
ROSTER = DatasetLayout("roster", lambda source: source.path.suffix == ".roster", read_roster, (".roster",))


@pytest.fixture
def registered():
    LINK_FORMATS.append(ARROWS)
    LAYOUTS.insert(0, ROSTER)
    yield
    LINK_FORMATS.remove(ARROWS)
    LAYOUTS.remove(ROSTER)


@pytest.fixture
def files(desk):
    return desk.save("set.roster", "a@train\nb@train\nc@test\n"), desk.save("l.arrows", "a=>c\n")


def test_neither_is_known_until_it_is_registered(desk, files):
    assert desk.imports(files[0]).document["partitions"] == ["all"]
    assert "arrows" in desk.refuses("cases.csv", "--links", files[1], "--links-format", "arrows")
    assert not any(is_importable(desk.folder / name) for name in files)


def test_both_are_detected_and_can_be_dropped(desk, files, registered):
    imported = desk.imports(files[0], "--links", files[1])
    assert imported.cases == [("a", "train"), ("b", "train"), ("c", "test")]
    assert (imported.joined, imported.verdict) == ([["a", "c"]], "Leaks")
    assert "l.arrows (arrows)" in imported.stdout
    assert all(is_importable(desk.folder / name) for name in files)


def test_the_format_is_a_choice_of_the_command(desk, registered):
    links = desk.save("l.txt", "b=>d\n")
    assert desk.imports("cases.csv", "--links", links, "--links-format", "arrows").joined == [["b", "d"]]
    assert "arrows" in desk.refuses("cases.csv", "--links", links, "--links-format", "other")
