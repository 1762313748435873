"""What the cells and the first row of a table mean."""

import zipfile

import polars as pl
import pytest
import xlsxwriter

AB = [["a", "b"]]


def with_formulas(*values):
    with xlsxwriter.Workbook("t.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([["id", "split", "g"], ["a", "train"], ["b", "test"]]):
            sheet.write_row(number, 0, row)
        for number, value in enumerate(values, start=1):
            sheet.write_formula(number, 2, "=LEFT(A1)", None, value)
    return "t.xlsx"


def test_merged_cells_hold_their_value_in_every_row_and_any_column(desk):
    with xlsxwriter.Workbook("t.xlsx") as book:
        book.add_worksheet("Empty")
        sheet = book.add_worksheet("Data")
        sheet.merge_range("C2:F2", "Study")
        sheet.write_row("C4", ["id", "split", "patient", "site"])
        sheet.write_column("C5", list("abcd"))
        sheet.merge_range("D5:D6", "train")
        sheet.merge_range("D7:D8", "test")
        sheet.merge_range("E6:F7", 17)
    imported = desk.imports("t.xlsx", "--group", "patient")
    assert imported.cases == [("a", "train"), ("b", "train"), ("c", "test"), ("d", "test")]
    assert imported.joined == [["b", "c"]]
    assert [case["site"] for case in imported.document["cases"]] == ["", "17", "17", ""]


def test_formula_is_read_by_its_stored_value_and_refused_without_one(desk):
    assert desk.imports(with_formulas("p", "p"), "--group", "g").joined == AB
    assert "cell C2: " in desk.refuses(with_formulas(0, 0))
    with zipfile.ZipFile(with_formulas(7, 8)) as whole, zipfile.ZipFile("u.xlsx", "w") as emptied:
        for name in whole.namelist():
            emptied.writestr(name, whole.read(name).replace(b"<v>8</v>", b"<v/>"))
    message = desk.refuses("u.xlsx")
    assert ("cell C3" in message, "cell C2" in message) == (True, False)


def test_first_row_that_looks_like_the_rest_is_a_case(desk):
    desk.save("set/train.csv", "a1.jpg,cat\na2.jpg,dog\n")
    desk.save("set/test.csv", "b1.jpg,cat\nb2.jpg,cat\n")
    assert sorted(name for name, _ in desk.imports("set").cases) == ["a1.jpg", "a2.jpg", "b1.jpg", "b2.jpg"]
    desk.save("t.csv", "a,train\nb,train\nc,test\n")
    assert len(desk.imports("t.csv", "--id", "column_1", "--partition", "column_2").cases) == 3
    assert "--no-header" in desk.refuses("t.csv", "--id", "a", "--partition", "train")


@pytest.mark.parametrize(
    ("train", "test"), [("image\ncat\n", "dog\nbird\n"), ("scan\ns1\ns2\n", "photo\np1\np2\n")]
)
def test_unclear_first_row_is_refused_until_a_flag_settles_it(desk, train, test):
    desk.save("set/train.txt", train)
    desk.save("set/test.txt", test)
    lines = (train + test).count("\n")
    assert "--header or --no-header" in desk.refuses("set")
    assert [len(desk.imports("set", flag).cases) for flag in ("--header", "--no-header")] == [
        lines - 2,
        lines,
    ]


@pytest.mark.parametrize("suffix", ["csv", "parquet", "jsonl"])
def test_column_name_is_never_a_pattern(desk, suffix):
    def save(name, columns):
        frame = pl.DataFrame(columns)
        {"csv": frame.write_csv, "parquet": frame.write_parquet, "jsonl": frame.write_ndjson}[suffix](
            f"{name}.{suffix}"
        )
        return f"{name}.{suffix}"

    cases = save(
        "t",
        {"^i$": list("abc"), "^.*$": list("xyy"), "*": list("ppq"), "^l$": list("uvw"), "^p$": list("123")},
    )
    links = save("l", {"^f$": ["b"], "*": ["c"], "^s$": ["1"], "^o$": ["x"]})
    options = "--id ^i$ --partition ^.*$ --group * --label ^l$ --path ^p$ --from ^f$ --to *"
    options += " --score ^s$ --min-score 1"
    assert desk.imports(cases, "--links", links, *options.split()).joined == [list("abc")]
    assert "is not a case" in desk.refuses(
        cases, "--links", save("l", {"^f$": ["no"], "*": ["c"]}), *options.split()[:14]
    )
    sets = save("l", {"^f$": ["b"], "^t$": ['["c"]']})
    assert desk.imports(cases, "--links", sets, *options.split()[:4], "--from", "^f$").joined == [["b", "c"]]


def test_first_row_of_sentences_is_a_case(desk):
    rows = "the cat sat on the mat\tle chat est sur le tapis\nwe all went home after that\ton est parti\n"
    assert len(desk.imports(desk.save("t.tsv", rows)).cases) == 2
