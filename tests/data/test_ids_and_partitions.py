"""Ids and partitions, however they are written."""

import json
import shlex

import polars as pl
import pytest
import xlsxwriter

SPLINK = "source_dataset_l,unique_id_l,source_dataset_r,unique_id_r\n"

ODD_IDS = ["00123", "123", "1.10", "1.1", "NA", "null", "9007199254740993", "9007199254740992", "1e5", "TRUE"]


def table_of(ids):
    return "id,split\n" + "".join(
        f"{name},{'test' if row % 2 else 'train'}\n" for row, name in enumerate(ids)
    )


def test_list_of_partitions_is_refused(desk):
    desk.save("t.jsonl", '{"id": "a", "split": ["train", "test"]}\n{"id": "b", "split": "test"}\n')
    assert "line 1: " in desk.refuses("t.jsonl")


def test_id_that_two_sources_share_is_a_link_unless_it_counts_rows(desk):
    desk.save("t.csv", "unique_id,split,source_dataset\np1,train,A\np2,train,A\np1,test,B\np3,train,B\n")
    desk.save("l.csv", SPLINK + "A,p2,B,p3\n")
    assert desk.imports("t.csv", "--links", "l.csv").joined == [["A/p1", "B/p1"], ["p2", "p3"]]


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


def test_record_holds_no_path_of_this_machine(desk):
    desk.save("set/t.csv", "id,split\n1.jpg,train\n2.jpg,test\n")
    root = desk.folder / "set"
    desk.save("l.csv", f"representative,member\n{root}/1.jpg,{root}/2.jpg\n{root}/1.jpg,{root}/gone.jpg\n")
    imported = desk.imports(root / "t.csv", "--links", desk.folder / "l.csv", "--drop-unknown")
    assert imported.joined == [["1.jpg", "2.jpg"]]
    assert "base" not in imported.document["inspector"]
    assert desk.folder.name not in json.dumps(imported.document)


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
    assert "spreadsheet" in desk.refuses(desk.save("t.csv", table_of(["9.0072E+15", "9.0072E+15"])))
    assert (
        "turned long ids into numbers"
        in desk.imports(desk.save("t.csv", table_of(["9.0072E+15", "7"]))).stderr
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
