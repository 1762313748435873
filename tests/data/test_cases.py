import hashlib
import json

import polars as pl
import pytest

from inspector import import_split
from inspector.base.errors import InputError
from inspector.split.building.opened_files import is_importable
from tests.support import run

LINKS = "from,to\na,c\n"


def test_chosen_columns_are_printed(desk):
    desk.save("t.csv", "Image ID,lesion_id,Fold\na,x,1\nb,y,2\n")
    assert desk.imports("t.csv").document["inspector"]["inventory"]["columns"]["Fold"] == "partition"


def test_other_columns_are_renamed_only_where_they_collide(desk):
    desk.save(
        "t.csv", "id,file,partition,split,label,dx,age\n1,a.png,old,train,x,nv,080\n2,b.png,old,test,y,,\n"
    )
    document = desk.imports(
        "t.csv", "--id", "file", "--partition", "split", "--label", "dx", "--path", "file"
    ).document
    assert document["cases"] == [
        {
            "id": "a.png",
            "partition": "train",
            "label": "nv",
            "path": "a.png",
            "original_id": "1",
            "original_partition": "old",
            "original_label": "x",
            "age": "080",
        },
        {
            "id": "b.png",
            "partition": "test",
            "path": "b.png",
            "original_id": "2",
            "original_partition": "old",
            "original_label": "y",
            "age": "",
        },
    ]
    assert [(column["name"], column["key"]) for column in document["inspector"]["columns"]] == [
        ("id", "original_id"),
        ("file", "id"),
        ("partition", "original_partition"),
        ("split", "partition"),
        ("label", "original_label"),
        ("dx", "label"),
        ("age", "age"),
    ]


def test_hostile_text_is_stored_as_it_is(desk):
    ids = ["<b>x</b>", "=1+1", "../x", "\u202eשלום", "x" * 10_000, 'q"\\\t\x00\x1b', "\U0001f600"]
    pl.DataFrame({"id": ids, "split": ["a", *"bbbbbb"], "*": ["g"] * 7}).write_csv("t.csv")
    imported = desk.imports("t.csv", "--group", "*", "--label", "*")
    assert [name for name, _ in imported.cases] == ids
    assert len(imported.joined[0]) == 7


def test_partitions_lose_outer_spaces_and_come_in_a_usual_order(desk):
    desk.save("t.csv", "id,split\na,test\nb,test\nc, test \nd,val\ne,Train\nf,test\n")
    assert desk.imports("t.csv").document["partitions"] == ["Train", "val", "test"]
    desk.save("t.csv", "id,fold\na,10\nb,2\n")
    assert desk.imports("t.csv").document["partitions"] == ["2", "10"]


def test_default_partitions_are_not_declared(desk):
    imported = desk.imports("cases.csv", "--map", "TRAIN=development", "--map", "test=reserved")
    assert "partitions" not in imported.document
    assert imported.cases[1:3] == [("b", "development"), ("c", "reserved")]


def test_merging_partitions_warns_and_merging_all_is_refused(desk):
    desk.save("t.csv", "id,split\na,train\nb,val\nc,test\n")
    imported = desk.imports("t.csv", "--map", "val=Train")
    assert imported.document["partitions"] == ["train", "test"]
    assert "merged" in imported.stderr
    assert "--map" in desk.refuses("cases.csv", "--map", "test=train")
    assert 'no partition "dev"' in desk.refuses("cases.csv", "--map", "dev=train")
    assert "OLD=NEW" in desk.refuses("cases.csv", "--map", "train")


def test_import_without_links_is_never_a_quiet_pass(desk):
    imported = desk.imports("cases.csv")
    assert imported.verdict == "Inconclusive"
    assert "Nothing was compared" in imported.stdout
    assert "gives no link" in desk.imports("cases.csv", "--group", "id").stderr


def test_partition_without_any_group_value_is_a_hole_or_else_a_warning(desk):
    desk.save("t.csv", "id,split,g\na,train,p\nb,train,p\nc,test,\n")
    alone, vouched = (desk.imports("t.csv", "--group", "g", *more) for more in ([], ["--searched", "test"]))
    assert (alone.verdict, alone.stderr, vouched.verdict) == ("Inconclusive", "", "No leak found")
    assert 'No case of "test" has a value' in vouched.stderr


def test_groups_that_differ_only_in_spelling_are_warned_of(desk):
    imported = desk.imports(desk.save("t.csv", "id,split,g\na,train,017\nb,test,17\n"), "--group", "g")
    assert imported.joined == []
    assert '"017" and "17"' in imported.stderr


def test_groups_of_two_sources_never_collide(desk):
    desk.save("t.csv", "id,split,g,h\na,x,1,2\nb,x,1,3\nc,y,2,1\nd,y,3,1\n")
    desk.save("one/sets.json", [["a", "b"]])
    desk.save("two/sets.json", [["c", "d"]])
    desk.imports(
        "t.csv", "--group", "g", "--group", "h", "--links", "one/sets.json", "--links", "two/sets.json"
    )
    imported = desk.imports("out.json", "--links", "two/sets.json", "--group", "g", output="again.json")
    groups = [item["group"] for item in imported.document["link_evidence"]]
    assert len(set(groups)) == len(groups) == 6
    assert imported.result["valid"]


def test_repeated_key_in_lists_of_ids_adds_to_its_list(desk):
    desk.save("t.json", '{"train": ["a"], "test": ["b"], "train": ["c"]}')
    assert desk.imports("t.json").cases == [("a", "train"), ("b", "test"), ("c", "train")]


def test_object_of_columns_is_a_table(desk):
    assert desk.imports(desk.save("t.json", {"id": ["a", "b"], "split": ["x", "y"]})).cases == [
        ("a", "x"),
        ("b", "y"),
    ]


def test_folder_of_subfolders_gives_paths_and_labels(desk):
    for name in (
        "train/cat/1.png",
        "train/dog/2.png",
        "test/cat/1.png",
        "test/.DS_Store",
        "test/cat/Thumbs.db",
    ):
        desk.save(f"pictures/{name}", b"")
    desk.save("l.csv", "from,to\n/mnt/pictures/train/cat/1.png,/mnt/pictures/test/cat/1.png\n")
    imported = desk.imports("pictures", "--links", "l.csv", "--match", "name", output="reviews/out.json")
    assert imported.document["cases"][0] == {
        "id": "test/cat/1.png",
        "partition": "test",
        "label": "cat",
        "path": "test/cat/1.png",
    }
    assert len(imported.cases) == 3
    assert imported.result["mixed"] == [["test/cat/1.png", "train/cat/1.png"]]
    assert imported.document["inspector"]["base"] == "../pictures"
    assert run("import", "pictures", "-o", "pictures/train/out.json").exit_code == 2


@pytest.mark.slow
def test_folder_of_tables_leaves_out_its_link_file_and_readme(desk):
    desk.save("data/train.csv", "image_id,dx\na,nv\nb,nv\n")
    desk.save("data/test.txt", "c\r\nd\r\n")
    desk.save("data/README.txt", "About this set")
    pl.DataFrame({"id": ["e"]}).write_parquet("data/val-00000-of-00001.parquet")
    desk.save("data/split.json", "{}")
    for links in ("data/dups.csv", "./data/../data/dups.csv"):
        imported = desk.imports("data", "--links", desk.save(links, LINKS))
        assert sorted(imported.cases) == [
            ("a", "train"),
            ("b", "train"),
            ("c", "test"),
            ("d", "test"),
            ("e", "val"),
        ]
        assert imported.result["mixed"] == [["a", "c"]]


def test_folder_that_is_no_split_is_refused(desk):
    assert "no data set" in desk.refuses(desk.save("set/t.png", "")[:3])


def test_adding_links_to_a_split_keeps_every_other_key_and_no_stale_verdict(desk):
    desk.save(
        "s.json",
        '{"mine": [1.10, 1e999, "\\ud83d"], "valid": true, "links": [["b", "b"]], "cases": ['
        '{"id": "b", "partition": "development", "n": 9007199254740993.0}, '
        '{"id": "a", "partition": "development"},'
        '{"id": "c", "partition": "reserved"}]}',
    )
    imported = desk.imports(
        "s.json", "--links", desk.save("l.csv", LINKS), "--map", "reserved=test", output="sub/out.json"
    )
    text = (desk.folder / "sub/out.json").read_text(encoding="utf-8")
    assert '[1.10, 1e999, "\\ud83d"]' in text
    assert "9007199254740993.0" in text
    assert "valid" not in imported.document
    assert imported.cases == [("b", "development"), ("a", "development"), ("c", "test")]
    assert imported.document["links"] == [["b", "b"], ["a", "c"]]
    assert imported.document["link_evidence"] == [None, {"source": "l.csv"}]
    assert "base" not in imported.document["inspector"]
    assert "Leaks: " in imported.stdout


def test_split_records_each_call_with_digests_and_options(desk):
    desk.save("l.csv", "from,to,score\na,c,0.9\na,gone,0.9\nb,d,0.1\n")
    desk.imports("cases.csv", "--links", "l.csv", "--min-score", "0.5", "--drop-unknown")
    first, second = desk.imports("out.json", "--links", desk.save("m.csv", LINKS), output="2.json").document[
        "inspector"
    ]["imports"]
    assert [(source["name"], source["sha256"]) for source in first["sources"]] == [
        (name, hashlib.sha256((desk.folder / name).read_bytes()).hexdigest())
        for name in ("cases.csv", "l.csv")
    ]
    assert first["options"] == {"id": "id", "partition": "split", "min-score": 0.5, "drop-unknown": True}
    assert (first["links_left_out"], first["sources"][1]["left_out"]) == (1, [["a", "gone"]])
    assert [source["name"] for source in second["sources"]] == ["out.json", "m.csv"]


@pytest.mark.parametrize("output", ["cases.csv", "./sub/../l.csv"])
def test_output_never_replaces_an_input(desk, output):
    desk.save("sub/other.txt", "")
    outcome = run("import", "cases.csv", "--links", desk.save("l.csv", LINKS), "-o", output, "--force")
    assert (outcome.exit_code, (desk.folder / "l.csv").read_text()) == (2, LINKS)


def test_data_frames_import_as_their_files_do(desk):
    cases = pl.DataFrame({"id": [1, 2, 3], "split": ["train", "test", "test"], "patient": ["p", None, None]})
    links = pl.DataFrame({"from": [1, 1], "to": [2, 3], "score": [0.9, 0.1]})
    summary = import_split(cases, "frames.json", links=links, min_score=0.5, group="patient")
    assert "3 cases: train (1), test (2)" in str(summary)
    assert "Leaks: " in str(summary)
    assert "gives no link" in summary.warnings[0]
    assert json.loads((desk.folder / "frames.json").read_text())["links"] == [["1", "2"]]
    with pytest.raises(InputError, match="`match` cannot be"):
        import_split("cases.csv", "x.json", links="cases.csv", match="fuzzy")


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("t.CSV", "", True),
        ("hits.m8", "", True),
        ("t.jsonl", '{"id": "a"}', True),
        ("t.json", '{"train": ["a"]}'.encode("utf-16"), True),
        ("rows.json", '[["a", "b"]]', False),
        ("s.json", '{"partitions": ["a", "b"], "cases": []}', False),
        ("chains.json", '[{"id": "a"}]', False),
        ("tasks.jsonl", '{"answer_gt": {}}', False),
        ("picture.png", "", False),
    ],
)
def test_only_raw_material_is_importable(desk, name, content, expected):
    assert is_importable(desk.folder / desk.save(name, content)) == expected


def test_export_folder_is_not_importable(desk):
    assert is_importable(desk.folder)
    desk.save("audit.jsonl", "")
    assert not is_importable(desk.folder)
