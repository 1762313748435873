"""The split means what the user meant, or the import is refused with the flag that settles it."""

import json
import os
import shlex
import zipfile
from unicodedata import normalize

import polars as pl
import pytest
import xlsxwriter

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


def test_list_of_partitions_is_refused(desk):
    desk.save("t.jsonl", '{"id": "a", "split": ["train", "test"]}\n{"id": "b", "split": "test"}\n')
    assert "line 1: The partition is a list" in desk.refuses("t.jsonl")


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


def with_formulas(*values):
    with xlsxwriter.Workbook("t.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([["id", "split", "g"], ["a", "train"], ["b", "test"]]):
            sheet.write_row(number, 0, row)
        for number, value in enumerate(values, start=1):
            sheet.write_formula(number, 2, "=LEFT(A1)", None, value)
    return "t.xlsx"


def test_formula_is_read_by_its_stored_value_and_refused_without_one(desk):
    assert desk.imports(with_formulas("p", "p"), "--group", "g").joined == AB
    assert "cell C2: Is a formula with no stored value" in desk.refuses(with_formulas(0, 0))
    with zipfile.ZipFile(with_formulas(7, 8)) as whole, zipfile.ZipFile("u.xlsx", "w") as emptied:
        for name in whole.namelist():
            emptied.writestr(name, whole.read(name).replace(b"<v>8</v>", b"<v/>"))
    message = desk.refuses("u.xlsx")
    assert ("cell C3" in message, "cell C2" in message) == (True, False)


@pytest.mark.parametrize(("first", "second"), [("x", "x "), ("\u00a0x", "x"), ("é", normalize("NFD", "é"))])
def test_ids_that_differ_only_invisibly_are_linked(desk, first, second):
    imported = desk.imports(desk.save("t.json", {"train": [first], "test": [second]}))
    assert imported.cases == [(first, "train"), (second, "test")]
    assert [item["source"] for item in imported.document["link_evidence"]] == ["same id"]
    assert imported.verdict == "Leaks"


@pytest.mark.parametrize(("ours", "theirs"), [("NFC", "NFD"), ("NFD", "NFC")])
@pytest.mark.parametrize(
    ("root", "match"), [("", "exact"), ("/mnt/", "exact"), ("x/", "name"), ("x/", "stem")]
)
def test_accents_match_however_they_are_stored(desk, ours, theirs, root, match):
    for name in ("train/é/1.png", "train/e/2.png" if match == "stem" else "train/e/1.png", "test/e/ü.png"):
        desk.save(normalize(ours, f"set/{name}"), "")
    desk.save("l.csv", normalize(theirs, f"from,to\n{root}train/é/1.png,{root}test/e/ü.png\n"))
    (joined,) = desk.imports("set", "--links", "l.csv", "--match", match).joined
    assert [normalize("NFC", name) for name in joined] == ["test/e/ü.png", "train/é/1.png"]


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


def test_absolute_paths_of_a_finder_name_the_cases_files(desk):
    desk.save("t.csv", "id,split,path\na,train,./img/1.jpg\nb,test,img/2.jpg\n")
    for root in (desk.folder, "C:\\work"):
        desk.save("l.csv", f"from,to\n{root}/img/1.jpg,{root}/img/2.jpg\n")
        assert desk.imports("t.csv", "--links", "l.csv").joined == AB
    desk.save("l.csv", f"from,to\n{desk.folder}/img/1.jpg,/other/img/2.jpg\n")
    assert '"/other/img/2.jpg" is not a case' in desk.refuses("t.csv", "--links", "l.csv")


@pytest.mark.parametrize(
    ("column", "wrong", "right", "meaning"),
    [
        ("hamming", "--min-score", "--max-score", "similarity"),
        ("E-value", "--min-score", "--max-score", "similarity"),
        ("cosineDistance", "--min-score", "--max-score", "similarity"),
        ("hamming_similarity", "--max-score", "--min-score", "distance"),
        ("pident", "--max-score", "--min-score", "distance"),
    ],
)
def test_threshold_on_the_wrong_side_is_refused_unless_confirmed(desk, column, wrong, right, meaning):
    arguments = (
        "cases.csv",
        "--links",
        desk.save("l.csv", f"from,to,{column}\na,b,1\nc,d,9\n"),
        "--score",
        column,
    )
    assert f"--score-means {meaning}" in desk.refuses(*arguments, wrong, "5")
    confirmed = desk.imports(*arguments, wrong, "5", "--score-means", meaning).joined
    assert confirmed == (AB if wrong == "--max-score" else [["c", "d"]])
    assert desk.imports(*arguments, right, "5").joined == ([["c", "d"]] if wrong == "--max-score" else AB)
    assert "most alike" in desk.refuses(*arguments, right, "5", "--score-means", meaning)


def test_blast_columns_are_known_by_place_or_by_its_line_of_fields(desk):
    desk.save("h.m8", "a\tb\t95\t100\t0\t0\t1\t100\t1\t100\t3E-61\t198\n")
    assert "is a similarity" in desk.refuses("cases.csv", "--links", "h.m8", "--max-score", "99")
    assert "is a distance" in desk.refuses(
        "cases.csv", "--links", "h.m8", "--score", "column_11", "--min-score", "0"
    )
    nothing = "# BLASTP 2.14.0+\n# Query: x, partial\n# 0 hits found\n" * 8000
    desk.save(
        "h.txt",
        nothing
        + "# Fields: query acc.ver, subject acc.ver, bit score, % identity\na\tb\t50\t95\nc\td\t200\t20\n",
    )
    assert desk.imports("cases.csv", "--links", "h.txt", "--min-score", "90").joined == AB


@pytest.fixture
def pictures(desk):
    for name in ("train/1.jpg", "train/2.jpg", "test/3.jpg"):
        desk.save(f"set/{name}", "")
    return "set", "--links"


FASTDUP_INDEX = "index,filename\n0,/d/train/2.jpg\n1,/d/train/1.jpg\n3,/d/test/3.jpg\n"
LEAK = [["test/3.jpg", "train/2.jpg"]]


@pytest.mark.parametrize("match", ["exact", "row", "name"])
def test_numbers_of_fastdup_are_looked_up_in_its_index(desk, pictures, match):
    desk.save("work/atrain_features.dat.csv", FASTDUP_INDEX)
    desk.save("work/similarity.csv", "from,to,distance\n0,3,0.99\n0,1,0.91\n")
    desk.save("work/connected_components.csv", "__id,component_id,min_distance\n0,1,0.9\n1,0,0\n3,1,0.9\n")
    assert (
        desk.imports(*pictures, "work/similarity.csv", "--min-score", "0.95", "--match", match).joined == LEAK
    )
    assert desk.imports(*pictures, "work/connected_components.csv", "--match", match).joined == LEAK
    assert "is a similarity" in desk.refuses(*pictures, "work/similarity.csv", "--max-score", "0.95")


def test_numbers_of_fastdup_are_never_taken_for_rows(desk, pictures):
    desk.save("similarity.csv", "from,to,distance\n0,2,0.99\n")
    assert "atrain_features.dat.csv" in desk.refuses(
        "cases.csv", "--links", "similarity.csv", "--match", "row"
    )
    desk.save("atrain_features.dat.csv", FASTDUP_INDEX)
    assert "row 2: The number is not in" in desk.refuses(*pictures, "similarity.csv")
    desk.save(
        "x/l.csv", "from,to,distance,filename_from,filename_to\n0,1,0.99,/d/train/2.jpg,/d/test/3.jpg\n"
    )
    assert desk.imports(*pictures, "x/l.csv", "--min-score", "0.9").joined == LEAK


def test_file_that_may_be_fastdups_under_another_name_needs_its_meaning(desk):
    desk.save("l.csv", "from,to,distance\na,b,0.99\nc,d,0.9\n")
    assert "--score-means" in desk.refuses("cases.csv", "--links", "l.csv", "--max-score", "0.95")


@pytest.mark.parametrize(
    "files",
    [
        {"t/train.txt": "a\nb\n", "t/test.txt": "c\n"},
        {"t/train/a": "", "t/test/b": ""},
        {"t.json": '{"train": ["a"], "test": ["b"]}'},
        {"t.csv": "id,split\na,train\nid,split\nb,test\n"},
    ],
)
def test_rows_are_matched_only_in_one_whole_table(desk, files):
    names = [desk.save(name, content) for name, content in files.items()]
    cases = names[0].split("/")[0]
    desk.save("l.csv", "from,to\n0,1\n")
    desk.imports(cases)
    for source in (cases, "out.json"):
        assert "not one whole table" in desk.refuses(source, "--links", "l.csv", "--match", "row")
        assert "--match row" not in desk.refuses(source, "--links", "l.csv")


def test_rows_of_a_split_count_until_it_loses_a_case(desk):
    document = desk.imports("cases.csv").document
    rows = "--links", desk.save("l.csv", "from,to\n0,1\n"), "--match", "row"
    assert desk.imports("out.json", *rows, output="2.json").joined == AB
    del document["cases"][0]
    assert "not one whole table" in desk.refuses(desk.save("less.json", document), *rows)


def test_rows_counted_from_one_are_refused_even_when_dropping(desk):
    desk.save("l.csv", "from,to\n1,2\n3,4\n")
    assert "count from 1" in desk.refuses("cases.csv", "--links", "l.csv", "--match", "row", "--drop-unknown")


SPLINK = "source_dataset_l,unique_id_l,source_dataset_r,unique_id_r\n"


def test_ids_of_splink_count_within_their_source(desk):
    desk.save("t.csv", "unique_id,split\n0,train\n1,train\n2,train\n0,test\n1,test\n")
    desk.save("l.csv", SPLINK + "test,0,train,2\n")
    assert desk.imports("t.csv", "--links", "l.csv").joined == [["2", "test/0"]]
    desk.save("c.csv", "cluster_id,source_dataset,unique_id\nx,train,0\nx,test,1\ny,train,1\n")
    assert desk.imports("out.json", "--links", "c.csv", output="2.json").joined == [
        ["2", "test/0"],
        ["test/1", "train/0"],
    ]
    assert '"test/2" is not a case' in desk.refuses(
        "t.csv", "--links", desk.save("l.csv", SPLINK + "test,2,train,0\n")
    )
    desk.save("l.csv", SPLINK + "table_0,1,table_1,0\n")
    assert "--map" in desk.refuses("t.csv", "--links", "l.csv")
    renames = "--map", "train=table_0", "--map", "test=table_1"
    assert desk.imports("t.csv", "--links", "l.csv", *renames).joined == [["test/0", "train/1"]]


def test_id_that_two_sources_share_is_a_link_unless_it_counts_rows(desk):
    desk.save("t.csv", "unique_id,split,source_dataset\np1,train,A\np2,train,A\np1,test,B\np3,train,B\n")
    desk.save("l.csv", SPLINK + "A,p2,B,p3\n")
    assert desk.imports("t.csv", "--links", "l.csv").joined == [["A/p1", "B/p1"], ["p2", "p3"]]


@pytest.mark.slow
def test_table_of_text_dedup_is_read_by_id_or_by_its_index(desk):
    desk.save("t.csv", "id,split\n1,train\n0,train\n2,test\n")
    output = pl.DataFrame(
        {
            "id": [1, 0, 2],
            "source": ["s"] * 3,
            "target": ["t"] * 3,
            "__INDEX__": [0, 1, 2],
            "__CLUSTER__": [0, 1, 0],
        }
    )
    output.write_parquet("l.parquet")
    assert desk.imports("t.csv", "--links", "l.parquet").joined == [["1", "2"]]
    output.drop("id").write_parquet("l.parquet")
    assert "--match row" in desk.refuses("t.csv", "--links", "l.parquet")
    assert desk.imports("t.csv", "--links", "l.parquet", "--match", "row").joined == [["1", "2"]]
    output.head(2).write_parquet("l.parquet")
    assert "skip_filtering = true" in desk.refuses("t.csv", "--links", "l.parquet")


def test_exact_and_near_sets_of_cleanvision_are_read_by_their_paths(desk, pictures):
    exact, near = [["/d/train/2.jpg", "/d/test/3.jpg"]], [["/d/train/1.jpg", "/d/train/2.jpg"]]
    assert desk.imports(*pictures, desk.save("sets.json", exact + near)).joined == [
        ["test/3.jpg", "train/1.jpg", "train/2.jpg"]
    ]


def test_stray_quotes_swallow_no_link_and_true_quotes_are_still_read(desk):
    desk.save("l.tsv", 'from\tto\tnote\na\tb\t"Come in\nc\td\tshe said"\n')
    assert desk.imports("cases.csv", "--links", "l.tsv").joined == [["a", "b"], ["c", "d"]]
    desk.save("t.tsv", '"id"\t"split"\t"text"\n"a"\t"train"\t"one\ntwo"\n"b"\t"test"\t"x\t""y"""\n')
    assert [case["text"] for case in desk.imports("t.tsv").document["cases"]] == ["one\ntwo", 'x\t"y"']
    desk.save("t.tsv", 'id\tsplit\ttext\na\ttrain\t"one\nb\ttest\tx\nc\nd\ttest\ttwo"\n')
    assert "row 4: Has 1 cell" in desk.refuses("t.tsv")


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


def test_header_flags_cost_no_link(desk):
    desk.save("t.csv", "id,split\nleft,train\nright,test\nx,test\n")
    arguments = "t.csv", "--links", desk.save("l.csv", "left,right\nright,x\n")
    assert [
        len(desk.imports(*arguments, flag).document["links"]) for flag in ("--header", "--no-header")
    ] == [1, 2]
    assert "without --header" in desk.refuses(
        "cases.csv", "--links", desk.save("l.csv", "a,c\nb,d\n"), "--header"
    )
    assert (
        desk.imports("cases.csv", "--links", desk.save("l.csv", "one,other\na,b\n"), "--header").joined == AB
    )
    assert (
        desk.imports("cases.csv", "--links", desk.save("l.csv", "from,to\na,b\n"), "--no-header").joined == AB
    )


@pytest.mark.parametrize(
    ("first", "second"),
    [("val", "valid"), ("Validation 2", "val_2"), ("1", "1.0"), ("test", "ｔｅｓｔ.")],
)
def test_two_spellings_of_a_partition_are_refused_with_the_map_that_joins_them(desk, first, second):
    desk.save("t.csv", f"id,split\na,train\nb,{first}\nc,{first}\nd,{second}\n")
    advice = desk.refuses("t.csv").partition("Join them with ")[2].partition(", or")[0]
    imported = desk.imports("t.csv", *shlex.split(advice))
    assert ([partition for _, partition in imported.cases], imported.stderr) == (["train", *[first] * 3], "")
    assert (
        len(desk.imports("t.csv", "--map", f"{first}=one", "--map", f"{second}=two").document["partitions"])
        == 3
    )


def test_id_that_repeats_within_and_across_partitions_gives_linked_cases(desk):
    imported = desk.imports(desk.save("t.csv", "id,split\nx,train\nx,train\ny,train\nx,test\n"))
    assert imported.result["mixed"] == [["test/x", "train/x", "train/x#2"]]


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


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encoding_of_the_cases_does_not_garble_a_unicode_link_file(desk, encoding):
    desk.save("t.csv", "id,split\né,train\nb,test\n".encode("cp1252"))
    desk.save("l.csv", "from,to\né,b\n".encode(encoding))
    assert desk.imports("t.csv", "--links", "l.csv", "--encoding", "cp1252").joined == [["b", "é"]]


def test_record_holds_no_path_of_this_machine(desk):
    desk.save("set/t.csv", "id,split\n1.jpg,train\n2.jpg,test\n")
    root = desk.folder / "set"
    desk.save("l.csv", f"representative,member\n{root}/1.jpg,{root}/2.jpg\n{root}/1.jpg,{root}/gone.jpg\n")
    imported = desk.imports(root / "t.csv", "--links", desk.folder / "l.csv", "--drop-unknown")
    assert imported.joined == [["1.jpg", "2.jpg"]]
    assert "base" not in imported.document["inspector"]
    assert desk.folder.name not in json.dumps(imported.document)
