"""What goes in comes out of an export as it was."""

import csv
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import polars as pl
import pytest

import inspector
from inspector.base import limits
from inspector.base.formulas import needs_apostrophe

NAN, PICTURE = float("nan"), bytes(range(256)) * 400
MOMENTS = [datetime(1900, 1, 1, tzinfo=UTC), datetime(2021, 10, 31, 0, 30, 0, 1, tzinfo=UTC), None]
TYPED = {
    "int8": pl.Series([-128, 127, None], dtype=pl.Int8),
    "int16": pl.Series([-1, 0, None], dtype=pl.Int16),
    "uint64": pl.Series([2**64 - 1, 0, None], dtype=pl.UInt64),
    "int128": pl.Series([2**100, -1, None], dtype=pl.Int128),
    "float16": pl.Series([0.1, NAN, None], dtype=pl.Float16),
    "float32": pl.Series([0.1, NAN, -float("inf")], dtype=pl.Float32),
    "float64": pl.Series([5e-324, -0.0, None]),
    "truth": pl.Series([True, False, None]),
    "date": pl.Series([date(1, 1, 1), date(2024, 2, 29), None]),
    "time": pl.Series([time(0), time(23, 59, 59, 999999), None]),
    "naive": pl.Series([-1, 1_700_000_000_123_456_789, None]).cast(pl.Datetime("ns")),
    "zoned": pl.Series(MOMENTS).dt.convert_time_zone("Europe/Amsterdam"),
    "duration": pl.Series([timedelta(days=-3), timedelta(milliseconds=1), None], dtype=pl.Duration("ms")),
    "decimal": pl.Series(
        [Decimal("1.10"), Decimal("-1234567890123456789.01"), None], dtype=pl.Decimal(30, 2)
    ),
    "categorical": pl.Series(["b", "", None], dtype=pl.Categorical),
    "enum": pl.Series(["z", "a", None], dtype=pl.Enum(["z", "unused", "a"])),
    "text": pl.Series(["1", "", None]),
    "nothing": pl.Series([None] * 3),
    "no number": pl.Series([None] * 3, dtype=pl.Int32),
    "binary": pl.Series([PICTURE, b"", None]),
    "image": pl.Series([{"bytes": PICTURE, "path": "a.png"}, {"bytes": None, "path": None}, None]),
    "list": pl.Series([[0.1, NAN, None, 1e30], [], None], dtype=pl.List(pl.Float32)),
    "empty lists": pl.Series([[], [], None], dtype=pl.List(pl.Date)),
    "array": pl.Series([[[1, 2]], [[3, None]], None], dtype=pl.Array(pl.UInt8, (1, 2))),
    "map": pl.Series([[{"key": "k", "value": 1}], [], None]).cast(pl.Map(pl.String, pl.Int64)),
    "^deep$": pl.Series([[{"^x$": [[b"\0"], []], "*": MOMENTS[0], "t": True, "s": '"\n'}, None], [None], []]),
}


def exported(desk, split="out.json", folder="export"):
    inspector.export(inspector.repair(split, strategy="fewest-moves"), folder, reviewer="me")
    inspector.verify(folder)
    return pl.read_parquet(desk.folder / folder / "split.parquet")


def assert_same(found, wanted):
    for name in wanted.columns:
        assert found[name].dtype == wanted[name].dtype, name
        assert repr(found[name].to_list()) == repr(wanted[name].to_list()), name
        assert found[name].alias("").equals(wanted[name].alias("")), name


@pytest.mark.slow
@pytest.mark.parametrize("source", ["frame", "file", "folder"])
def test_parquet_keeps_every_type_and_value(desk, source):
    frame = pl.DataFrame({"id": pl.Series([7, 8, 9], dtype=pl.UInt16), "label": [0, 1, None], **TYPED})
    if source == "folder":
        (desk.folder / "set").mkdir()
        frame[:1].write_parquet("set/train.parquet")
        frame[1:].write_parquet("set/val.parquet")
    else:
        frame = frame.hstack([pl.Series("fold", [0, 1, 1], dtype=pl.Int8)])
        frame.write_parquet("t.parquet")
    inspector.import_split(
        {"frame": frame, "file": "t.parquet", "folder": "set"}[source], "out.json", searched="all"
    )
    assert_same(exported(desk), frame)
    assert (desk.folder / "export/split.csv").stat().st_size < 3000


def test_moved_case_has_its_new_partition_as_a_number(desk):
    frame = pl.DataFrame({"id": [1, 2, 3, 4], "fold": [0, 0, 1, 1], "g": [5, 5, 5, 6]})
    inspector.import_split(frame, "out.json", group="g")
    assert exported(desk)["fold"].to_list() == [0, 0, 0, 1]


@pytest.mark.parametrize("name", ["train", "00"])
def test_partition_renamed_to_what_its_type_cannot_hold_is_text(desk, name):
    inspector.import_split(
        pl.DataFrame({"id": [1, 2], "fold": [0, 1]}), "out.json", map={"0": name}, searched="all"
    )
    assert exported(desk).rows() == [(1, name, 0), (2, "1", 1)]


@pytest.mark.parametrize(
    "damage",
    [
        {"name": "later"},
        {"name": "list"},
        {"name": "null"},
        {"name": "binary"},
        {"name": "decimal", "precision": 99},
        {"name": "datetime", "unit": "us", "zone": "Nowhere"},
        {"name": "struct"},
        {"name": "enum", "categories": ["a", "a"]},
    ],
)
def test_type_that_does_not_fit_leaves_text(desk, damage):
    document = desk.imports("cases.csv", "--searched", "all").document
    document["inspector"]["columns"][0]["type"] = damage
    assert exported(desk, desk.save("edited.json", document))["id"].to_list() == list("abcd")


def test_json_numbers_and_truth_values_keep_their_type_where_that_changes_nothing(desk):
    desk.save("t.jsonl", '{"id": 1.10, "fold": 0, "w": 0.5, "ok": true}\n{"id": 1.1, "fold": 1, "w": 2}\n')
    desk.imports("t.jsonl", "--searched", "all")
    assert repr(exported(desk).rows()) == "[('1.10', 0, 0.5, True, 1), ('1.1', 1, 2.0, None, 0)]"


@pytest.mark.slow
def test_pictures_past_the_limit_are_refused(desk, monkeypatch):
    pl.DataFrame({"id": [1, 2], "fold": [0, 1], "image": [PICTURE] * 2}).write_parquet("t.parquet")
    monkeypatch.setattr(limits, "MAX_BYTES", 250_000)
    assert "larger than the limit of 2 GiB" in desk.refuses("t.parquet")


@pytest.mark.parametrize("last", ["component", "component_2"])
def test_exported_csv_gives_every_cell_back(desk, last):
    texts = ["-abc", "=1+1", "'=1+1", "''@x(1)", "'plain", "\t=x", " a", "#b", "id", 'q"\r\n,;', "-1", "+ 2"]
    rows = [
        ["id", "split", "=label", last],
        *([text, "ab"[n % 2], text, str(n)] for n, text in enumerate(texts)),
    ]
    with (desk.folder / "t.csv").open("w", newline="", encoding="utf-8") as stream:
        for row in rows:
            guards = needs_apostrophe(pl.Series(row))
            csv.writer(stream, lineterminator="\n").writerow(
                "'" * guard + cell for guard, cell in zip(guards, row, strict=True)
            )
    imported = desk.imports("t.csv", "--label", "=label")
    assert [(case["id"], case["label"]) for case in imported.document["cases"]] == [
        (text, text) for text in texts
    ]
    assert "read as an export's table" in imported.stdout


def test_apostrophe_in_any_other_table_stays(desk):
    imported = desk.imports(desk.save("t.csv", "id,split,component\n'=1+1,a,engine\nb,b,wheel\n"))
    assert imported.cases[0] == ("'=1+1", "a")
