"""Group columns, however their values are written."""

import os
import zipfile
from unicodedata import normalize

import polars as pl
import pytest

AB = [["a", "b"]]


def grouped(desk, first, second, *options):
    pl.DataFrame({"id": ["a", "b"], "split": ["train", "test"], "g": [first, second]}).write_csv("t.csv")
    return desk.imports("t.csv", "--group", "g", *options)


@pytest.mark.parametrize(
    "other", ["17.0", " 17", "17.00 ", "[3, 17.0]", "[ 3 17]", "['x', '17']", "('17', 'x')", "['x' '17']"]
)
def test_one_group_however_it_is_written(desk, other):
    assert grouped(desk, "17", other).joined == AB


@pytest.mark.parametrize(
    ("first", "second"),
    [("1.10", "1.1"), ("[Ann Lee]", "[Bo Lee]"), ("[]", "[]"), ('["unknown"]', "[null]"), ("x;y", "y")],
)
def test_different_groups_stay_apart(desk, first, second):
    assert grouped(desk, first, second).joined == []


@pytest.mark.parametrize("mark", ["Unknown", "N/A", "NONE", "null", "-", "?", "-1", "-1.0"])
def test_placeholder_is_no_group_unless_the_list_is_replaced(desk, mark):
    imported = grouped(desk, mark, mark)
    assert (imported.joined, imported.verdict) == ([], "Inconclusive")
    assert "2 blank or missing values" in imported.stdout
    assert grouped(desk, mark, mark, "--missing", "anon").joined == AB
    assert grouped(desk, "ANON", "anon", "--missing", "anon", "--missing", mark).joined == []


@pytest.mark.slow
def test_case_joins_each_group_of_its_list(desk):
    lists = [["x", "é", "x"], ["é"], ["x"], None]
    pl.DataFrame({"id": list("abcd"), "split": list("pqpq"), "g": lists}).write_parquet("t.parquet")
    imported = desk.imports("t.parquet", "--group", "g")
    assert imported.document["links"] == [["a", "b"], ["a", "c"]]


def test_blank_group_is_refused_where_the_workbook_does_not_tell_of_merges(desk):
    cell = '<table:table-cell office:value-type="string" office:string-value="{}"/>'
    rows = [
        "".join(map(cell.format, row)) for row in (["id", "split", "g"], ["a", "train", "p"], ["b", "test"])
    ]
    rows[2] += "<table:covered-table-cell/>"
    sheet = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile("t.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="S">{sheet}</table:table>')
    assert desk.imports("t.ods").cases == [("a", "train"), ("b", "test")]
    assert 'row 3: The cell of "g" is blank or merged' in desk.refuses("t.ods", "--group", "g")


@pytest.mark.parametrize(("first", "second"), [("x", "x "), ("\u00a0x", "x"), ("é", normalize("NFD", "é"))])
def test_ids_that_differ_only_invisibly_are_linked(desk, first, second):
    imported = desk.imports(desk.save("t.json", {"train": [first], "test": [second]}))
    assert imported.cases == [(first, "train"), (second, "test")]
    assert [item["source"] for item in imported.document["link_evidence"]] == ["same id"]
    assert imported.verdict == "Leaks"


def test_cases_with_one_file_are_linked_once(desk):
    desk.save("img/1.jpg", "x")
    desk.save("img/2.jpg", "x")
    os.link("img/1.jpg", "img/hard.jpg")
    paths = [
        "img/1.jpg",
        "img\\hard.jpg",
        "img/2.jpg",
        "gone/3.jpg",
        "gone/./3.jpg",
        "NA",
        "NA",
        "img",
        "img",
    ]
    pl.DataFrame({"id": list("abcdefghi"), "split": list("xyxyxyxyx"), "path": paths}).write_csv("t.csv")
    assert desk.imports("t.csv").joined == [["a", "b"], ["d", "e"]]
    assert len(desk.imports("out.json", output="again.json").document["links"]) == 2


@pytest.mark.parametrize(
    "mark", ["", "  ", "NA", "N/A", "n/a", "nan", "NaN", "null", "NULL", " NA ", "#N/A", "<NA>", "None"]
)
def test_missing_group_value_joins_nothing_and_is_counted(desk, mark):
    desk.save("t.csv", f"id,split,patient\na,train,{mark}\nb,test,{mark}\nc,train,p\nd,train,p\n")
    imported = desk.imports("t.csv", "--group", "patient")
    assert imported.joined == [["c", "d"]]
    assert "2 blank or missing values joined nothing" in imported.stdout


@pytest.mark.slow
def test_null_and_nan_in_typed_columns_join_nothing(desk):
    frame = {
        "id": list("abcdef"),
        "split": ["train", "test"] * 3,
        "patient": [None, None, float("nan"), float("nan"), 7.0, 7.0],
    }
    pl.DataFrame(frame).write_parquet("t.parquet")
    assert desk.imports("t.parquet", "--group", "patient").joined == [["e", "f"]]


def test_other_placeholder_that_swallows_the_table_is_warned_of(desk):
    desk.save("t.csv", "id,split,patient\n" + "".join(f"{n},{n % 2},anon\n" for n in range(30)))
    assert '30 cases share the value "anon"' in desk.imports("t.csv", "--group", "patient").stderr
