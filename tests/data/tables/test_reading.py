import pickle
import zipfile

import polars as pl
import pytest
import xlsxwriter

from inspector.base import limits
from inspector.data.tables import text_table as text_table
from tests.support import SAMPLES, run

CLEAN = "id,split,patient\né1,train,p\nb,train,q\nc,test,p\n"
EXPECTED = [("é1", "train"), ("b", "train"), ("c", "test")]

SAVED = {
    "mark": CLEAN.encode("utf-8-sig"),
    "unicode text": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "semicolons": CLEAN.replace(",", ";"),
    "bars": CLEAN.replace(",", "|"),
    "aligned": CLEAN.replace(",", "   "),
    "sep line": "sep=;\r\n" + CLEAN.replace(",", ";"),
    "spaced": CLEAN.replace(",", ", "),
    "quoted": '"' + CLEAN.strip().replace(",", '","').replace("\n", '"\n"') + '"',
    "title": "My split, second try\n\n" + CLEAN,
    "padded title": "My split,,\n,,\n" + CLEAN,
    "pasted from a chat": f"```csv\n{CLEAN}```\n",
    "powershell": "#TYPE System.Management.Automation.PSCustomObject\r\n" + CLEAN,
    "blank rows": CLEAN.replace("q\n", "q\n\n  \n,,\n") + ",,\n\n",
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "header spelling": CLEAN.replace("id,split,patient", " ID ,Split,Patient"),
    "joined files": CLEAN.replace("q\n", "q\n\ufeffid,split,patient\n"),
    "pandas index": ",id,split,patient\n0,é1,train,p\n1,b,train,q\n2,c,test,p\n",
    "stray spaces in a group": CLEAN.replace("test,p", "test,p\u00a0"),
}


@pytest.mark.parametrize("way", SAVED)
def test_table_reads_alike_however_it_was_saved(desk, way):
    imported = desk.imports(desk.save("t.csv", SAVED[way]), "--group", "patient")
    assert imported.cases == EXPECTED
    assert imported.joined == [["c", "é1"]]


def test_quoted_cells_keep_separators_quotes_and_line_breaks(desk):
    desk.save("t.csv", 'id,split,note\n"a,1",train,"say ""hi""\r\nthen go"\nb,test,5" nail\n')
    cases = desk.imports("t.csv").document["cases"]
    assert [(case["id"], case["note"]) for case in cases] == [
        ("a,1", 'say "hi"\r\nthen go'),
        ("b", '5" nail'),
    ]


def test_quotes_in_an_unquoted_tsv_are_text(desk):
    desk.save("t.tsv", 'id\tsplit\ttext\na\ttrain\t"Yes" she said\nb\ttest\t"No\n')
    assert [case["text"] for case in desk.imports("t.tsv").document["cases"]] == ['"Yes" she said', '"No']


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.csv", "", "empty"),
        ("t.csv", "id,split\n", "no case"),
        ("t.csv", "id,split\na,train\nb,test,x\n", "row 3: "),
        ("t.csv", "id,split,g\na,train,1\nb,te", "row 3: "),
        ("t.csv", 'id,split\na,train\n"b,test\nc,test\n', "row 3: "),
        ("t.csv", "id,split\na,train\n\u00a0,test\n", "row 3: "),
        ("t.csv", "id,split\na,train\nb,\n", "row 3: "),
        ("t.csv", "id,split,split\na,train,x\nb,test,y\n", '"split"'),
        ("t.csv", "id,split,fold\na,train,1\nb,test,2\n", "--partition"),
        ("t.csv", CLEAN.encode("cp1252"), "line 2, column 1: "),
        ("t.csv", b"\x1f\x8b\x08\x00", "compressed"),
        ("t.csv", pickle.dumps({"a": 1}), "pickle"),
        ("t.csv", "version https://git-lfs.github.com/spec/v1\noid sha256:4d\nsize 12\n", "git lfs pull"),
        ("t.pkl", "anything", "pickle"),
        ("t.parquet", "PAR1 cut short", "not a Parquet file"),
        ("t.xlsx", b"PK\x03\x04 cut short", "not a workbook"),
        ("t.jsonl", '{"id": "a", "split": "x"}\n\n{"id": "b",\n', "line 3"),
        ("t.jsonl", '{"id": "a", "split": "x"}\n[1]\n', "line 2: "),
        ("t.jsonl", '{"id": "\\ud83d", "split": "x"}\n{"id": "a", "split": "y"}', "half a character"),
        ("t.json", '{"train": ["a"], "seed": 4}', '"seed": '),
        ("t.json", '{"train": ["a", ["b"]], "test": ["c"]}', "item 2: "),
        ("t.json", '{"train": ' + "[" * 70 + "]" * 70 + "}", "nested deeper"),
    ],
)
def test_unusable_cases_are_refused_with_cause_and_place(desk, name, content, cause):
    assert cause in desk.refuses(desk.save(name, content))


def test_legacy_encoding_is_read_only_when_it_is_named(desk):
    desk.save("t.csv", CLEAN.encode("cp1252"))
    assert "--encoding" in desk.refuses("t.csv")
    assert "rot13" in desk.refuses("t.csv", "--encoding", "rot13")
    assert desk.imports("t.csv", "--encoding", "cp1252").cases == EXPECTED
    desk.save("l.csv", "from,to\né1,c\n".encode("cp1252"))
    assert desk.imports("out.json", "--links", "l.csv", "--encoding", "cp1252", output="2.json").joined == [
        ["c", "é1"]
    ]


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number + 1, 1, row)
    return path


def test_workbook_table_is_found_behind_notes_and_a_title(desk):
    path = workbook(
        "t.xlsx",
        Notes=[["Read me"]],
        Data=[["Title"], [], ["id", "split"], [123, "train"], ["00123", "test"]],
    )
    imported = desk.imports(path)
    assert imported.cases == [("123", "train"), ("00123", "test")]
    assert '"Notes"' in imported.stderr


def test_workbook_with_two_tables_is_not_guessed(desk):
    path = workbook("l.xlsx", One=[["from", "to"], ["a", "b"]], Two=[["from", "to"], ["a", "c"]])
    assert 'sheets "One", "Two"' in desk.refuses("cases.csv", "--links", path)


def test_workbook_scores_keep_every_digit(desk):
    path = workbook(
        "l.xlsx", Links=[["from", "to", "score"], ["a", "c", 1.25e-12], ["b", "d", 0.99999999996]]
    )
    evidence = desk.imports("cases.csv", "--links", path).document["link_evidence"]
    assert [item["score"] for item in evidence] == [1.25e-12, 0.99999999996]


def test_only_long_numbers_in_a_workbook_are_warned_of_and_not_long_text(desk):
    for long_id, is_warned in ((9007199254740993, True), ("9007199254740993", False)):
        path = workbook("t.xlsx", Data=[["id", "split"], [long_id, "train"], ["b", "test"]])
        assert ("over 15 digits" in desk.imports(path).stderr) == is_warned


@pytest.mark.slow
def test_parquet_columns_become_text(desk):
    columns = {
        "id": [2**63 - 1, 1],
        "split": [0, 1],
        "box": [[1, 2], None],
        "image": [b"\xff", b"\x00"],
        "^.*$": ["x", "y"],
    }
    pl.DataFrame(columns).write_parquet("t.parquet")
    imported = desk.imports("t.parquet")
    assert imported.document["cases"] == [
        {"id": "9223372036854775807", "partition": "0", "box": "[1,2]", "image": "/w==", "^.*$": "x"},
        {"id": "1", "partition": "1", "image": "AA==", "^.*$": "y"},
    ]


def test_workbook_past_the_size_limit_once_unpacked_is_refused(desk, monkeypatch):
    with zipfile.ZipFile("t.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 100_000)
    monkeypatch.setattr(limits, "MAX_BYTES", 50_000)
    assert "limit of 2 GiB" in desk.refuses("t.xlsx")


@pytest.mark.parametrize("name", ["t.csv", "quoted.csv", "t.jsonl", "t.json", "t.parquet", "lists.json"])
def test_more_cases_than_the_limit_are_refused(desk, monkeypatch, name):
    frame = pl.DataFrame({"id": list("abcd"), "split": list("xxyy")})
    frame.write_csv("t.csv")
    frame.write_csv("quoted.csv", quote_style="always")
    frame.write_ndjson("t.jsonl")
    frame.write_json("t.json")
    frame.write_parquet("t.parquet")
    desk.save("lists.json", {"x": ["a", "b"], "y": ["c", "d"]})
    monkeypatch.setattr(limits, "MAX_CASES", 3)
    assert "limit of 3" in desk.refuses(name)


def test_rows_past_the_limit_are_counted_without_parsing_and_blank_or_quoted_lines_are_none(
    desk, monkeypatch
):
    monkeypatch.setattr(limits, "MAX_CASES", 100)
    monkeypatch.setattr(text_table, "_CHUNK", 7)
    assert "limit of 100" in desk.refuses(desk.save("t.csv", "id,split\n" + '"a"b,x\n' * 200))
    rows = "".join(f'{n},{n % 2},"x\ny\nz"\r\r\n' for n in range(100))
    assert len(desk.imports(desk.save("t.csv", "id,split,text\n" + rows)).cases) == 100
    lines = "".join(f'{{"id": {n}, "split": {n % 2}}}\n\n' for n in range(100))
    assert len(desk.imports(desk.save("t.jsonl", lines)).cases) == 100


@pytest.mark.slow
@pytest.mark.parametrize(("at", "byte"), [(675, 0), (772, 127)], ids=["panics", "aborts"])
def test_a_parquet_file_that_polars_does_not_survive_is_refused(tmp_path, capfd, at, byte):
    data = bytearray((SAMPLES / "split-export" / "split.parquet").read_bytes())
    data[at] = byte
    (tmp_path / "cases.parquet").write_bytes(data)
    result = run("import", tmp_path / "cases.parquet", "-o", tmp_path / "split.json")
    assert (result.exit_code, capfd.readouterr().err) == (2, "")
    assert "Parquet" in result.stderr
