"""What people have reported of other tools."""

import json

import polars as pl
import pytest
import xlsxwriter

ODD_IDS = ["00123", "123", "1.10", "1.1", "NA", "null", "9007199254740993", "9007199254740992", "1e5", "TRUE"]


def table_of(ids):
    return "id,split\n" + "".join(
        f"{name},{'test' if row % 2 else 'train'}\n" for row, name in enumerate(ids)
    )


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


@pytest.mark.parametrize("mark", ["", "NA", "-1"])
def test_missing_cluster_joins_nothing(desk, mark):
    desk.save("l.csv", f"id,cluster\na,{mark}\nc,{mark}\nb,7\nd,7\n")
    assert desk.imports("cases.csv", "--links", "l.csv").joined == [["b", "d"]]


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "parquet", "jsonl", "json"])
def test_ids_are_never_parsed_as_numbers(desk, suffix):
    def save(name, columns):
        frame, path = pl.DataFrame(columns), f"{name}.{suffix}"
        if suffix == "xlsx":
            with xlsxwriter.Workbook(path) as book:
                frame.write_excel(book)
        elif suffix in ("csv", "tsv"):
            frame.write_csv(path, separator="," if suffix == "csv" else "\t")
        else:
            {"parquet": frame.write_parquet, "jsonl": frame.write_ndjson, "json": frame.write_json}[suffix](
                path
            )
        return path

    cases = save("t", {"id": ODD_IDS, "split": ["train", "test"] * 5})
    links = save("l", {"from": ["00123", "NA"], "to": ["1.10", "9007199254740993"]})
    imported = desk.imports(cases, "--links", links)
    assert [name for name, _ in imported.cases] == ODD_IDS
    assert imported.joined == [["00123", "1.10"], ["9007199254740993", "NA"]]


def test_bare_json_numbers_stay_as_written(desk):
    desk.save("t.json", '{"train": [1.10, 9007199254740993, 123456789012345678901234], "test": [1.1, 1e5]}')
    desk.save("l.json", '{"1.10": [1e5]}')
    imported = desk.imports("t.json", "--links", "l.json")
    assert [name for name, _ in imported.cases] == [
        "1.10",
        "9007199254740993",
        "123456789012345678901234",
        "1.1",
        "1e5",
    ]
    assert imported.joined == [["1.10", "1e5"]]


def test_ids_that_a_spreadsheet_has_already_rounded_are_pointed_out(desk):
    assert "turned long ids into numbers" in desk.refuses(
        desk.save("t.csv", table_of(["9.0072E+15", "9.0072E+15"]))
    )
    assert (
        "turned long ids into numbers"
        in desk.imports(desk.save("t.csv", table_of(["9.0072E+15", "7"]))).stderr
    )


@pytest.mark.parametrize(
    ("ids", "ends", "match"),
    [
        (["00376", "00377"], ["./00376.jpg", "./00377.jpg"], "stem"),
        (["1.10", "1.11"], [r"C:\data\1.10.png", r"C:\data\1.11.png"], "stem"),
        (["a.jpg", "b.jpg"], ["/data/train/a.jpg", "/data/test/b.jpg"], "name"),
        (["train/1.jpg", "test/1.jpg"], ["/one/train/1.jpg", "/other/test/1.jpg"], "name"),
        (["train/a.jpg", "test/b.jpg"], ["a.jpg", "b.jpg"], "name"),
        (["a.jpg", "b.jpg"], ["a", "b"], "stem"),
        (["first", "second"], ["0", "1"], "row"),
        (["first", "second"], ["0.0", "1.0"], "row"),
    ],
)
def test_refusal_names_the_match_that_then_fits(desk, ids, ends, match):
    arguments = desk.save("t.csv", table_of(ids)), "--links", desk.save("l.csv", "from,to\n" + ",".join(ends))
    assert f"--match {match}" in desk.refuses(*arguments)
    assert desk.imports(*arguments, "--match", match).joined == [sorted(ids)]


@pytest.mark.parametrize(
    ("ids", "ends", "cause"),
    [
        (
            ["first_protein_with_a_long_name", "other_protein_with_a_long_name"],
            ["first_protein_with_", "other_protein_with_"],
            "cut the ids short, to 19 characters",
        ),
        (["sp|P12345|A_HUMAN", "tr|Q99999|B_MOUSE"], ["P12345", "Q99999"], "stripped the ids"),
        (["P12345", "Q99999"], ["sp|P12345|A_HUMAN", "tr|Q99999|B_MOUSE"], "carry more than the id"),
        (["P1 kinase", "P2 ligase"], ["P1", "P2"], "first space"),
        (["00123", "00456"], ["123", "456"], "read the ids as numbers"),
        (
            ["9007199254740993", "9007199254740997"],
            ["9007199254740992", "9.007199254740996e15"],
            "read the ids as numbers",
        ),
        (["1abc", "2xyz"], ["1ABC", "2XYZ"], "letter case"),
        (["train-7", "test-9"], ["7", "9"], "--from-prefix"),
    ],
)
def test_refusal_names_what_a_tool_did_to_the_ids(desk, ids, ends, cause):
    assert cause in desk.refuses(
        desk.save("t.csv", table_of(ids)), "--links", desk.save("l.csv", "from,to\n" + ",".join(ends))
    )


def clstr(*names):
    return ">Cluster 0\n" + "".join(f"{row}\t90aa, >{name[:19]}... *\n" for row, name in enumerate(names))


def test_names_cut_by_cd_hit_are_explained_with_its_option(desk):
    ids = ["a_protein_with_a_long_name_1", "a_protein_with_a_long_name_2"]
    message = desk.refuses(desk.save("t.csv", table_of(ids)), "--links", desk.save("l.clstr", clstr(*ids)))
    assert "19 characters" in message
    assert "-d 0" in message


def test_cut_name_that_happens_to_be_another_id_is_not_trusted(desk):
    ids = ["nineteen_characters", "nineteen_characters_and_more", "short"]
    assert "fits 2 cases" in desk.refuses(
        desk.save("t.csv", table_of(ids)), "--links", desk.save("l.clstr", clstr(*ids[1:]))
    )


def test_endpoints_from_another_column_name_that_column(desk):
    desk.save("t.csv", "id,split,hash\na,train,ff01\nb,test,ff02\n")
    assert 'values of the column "hash"' in desk.refuses(
        "t.csv", "--links", desk.save("l.csv", "from,to\nff01,ff02")
    )


def test_rows_counted_from_one_are_refused(desk):
    assert "from 0 to 3" in desk.refuses(
        "cases.csv", "--links", desk.save("l.csv", "from,to\n1,4"), "--match", "row"
    )


@pytest.mark.parametrize(
    "files",
    [
        {"t.csv": "id,split\nx,train\ny,train\nx,test\ny,test\nz,test\n"},
        {"t.json": json.dumps({"train": ["x", "y"], "test": ["x", "y", "z"]})},
        {"t/train.txt": "x\ny\n", "t/test.txt": "x\ny\nz\n"},
    ],
)
def test_same_id_in_two_partitions_is_called_a_leak(desk, files):
    names = [desk.save(name, content) for name, content in files.items()]
    imported = desk.imports(names[0].split("/")[0])
    assert imported.result["mixed"] == [["test/x", "train/x"], ["test/y", "train/y"]]
    assert {link["source"] for link in imported.document["link_evidence"]} == {"same id"}


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("l.json", [["a", "b"], ["c", "d"], ["b", "c"]], []),
        ("l.csv", "near_duplicate_sets\n[1]\n[0 2]\n[3]\n[]\n", ["--match", "row"]),
        ("l_cluster.tsv", "a\ta\na\tb\nc\tc\nc\td\nc\tb\n", []),
    ],
)
def test_overlapping_sets_merge_transitively(desk, name, content, options):
    assert desk.imports("cases.csv", "--links", desk.save(name, content), *options).joined == [list("abcd")]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("hits.tsv", "gone\tgone\ngone\ta\ngone\tc\n"),
        ("l.clstr", clstr("gone", "a", "c")),
        ("l.json", [["gone", "a", "c"]]),
    ],
)
def test_cluster_without_its_representative_still_joins_the_rest(desk, name, content):
    arguments = "cases.csv", "--links", desk.save(name, content)
    assert '"gone" is not a case' in desk.refuses(*arguments)
    imported = desk.imports(*arguments, "--drop-unknown")
    assert imported.result["mixed"] == [["a", "c"]]
    assert imported.document["inspector"]["imports"][0]["links_left_out"] == 1


def test_representative_that_is_not_listed_as_a_member_joins_if_it_is_a_case(desk):
    desk.save("l.csv", "representative,member\na,c\ngone,b\ngone,d\n")
    assert desk.imports("cases.csv", "--links", "l.csv").joined == [["a", "c"], ["b", "d"]]
