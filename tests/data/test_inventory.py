"""Every file and column has a role, and each hole closes with the option that it names."""

import io
import shlex
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from inspector.data.files import glob_test
from inspector.data.inventory import patterns_for
from tests.data.tables.test_reading import workbook
from tests.support import run

TRAIN = "id,text\na,the quick brown fox jumps over the dog\nb,seven swans were swimming on a lake\n"
TEST = "id,text\nc,nothing here resembles any training row\n"
TIDY = {"train.csv": TRAIN, "test.csv": TEST}
NUMBERS = {"train.csv": "x,y,batch\n1.5,2,p\n3.5,4,q\n", "test.csv": "x,y,batch\n5.5,6,r\n"}


def picture(seed):
    stream = io.BytesIO()
    Image.fromarray(np.random.default_rng(seed).integers(0, 256, (24, 24), np.uint8)).save(stream, "PNG")
    return stream.getvalue()


def holes(report):
    return [hole["kind"] for hole in report["holes"]]


def stored_holes(desk):
    return desk.imports("out.json", output="again.json").assessment.holes


def answered(desk, kind, number=0):
    """The arguments of one answer to a hole of the last scan."""
    (hole,) = [hole for hole in stored_holes(desk) if hole.kind == kind]
    return [word for name, value in hole.answers[number].options for word in (f"--{name}", value)]


def test_what_lies_in_any_repository_leaves_a_pass(desk):
    clutter = {
        "README.md": "![](docs/banner.png)",
        "docs/banner.png": picture(0),
        **dict.fromkeys(["LICENSE-MIT", "load.py", "requirements.txt", "classes.txt", "best.pt"], "x"),
        **dict.fromkeys([".DS_Store", ".git/HEAD", "labels.cache", "sample_submission.csv", "a.pdf"], "x"),
        "_SUCCESS": "",
    }
    assert desk.scans(desk.data_set(TIDY | clutter))["verdict"] == "clean"


def test_own_split_export_and_link_file_in_the_folder_are_inert(desk):
    desk.data_set(TIDY | {"pairs.csv": "from,to\na,b\n"})
    desk.imports("set", "--links", "set/pairs.csv", "--searched", "all")
    assert run("repair", "out.json", "-o", "export", "--reviewer", "me").exit_code == 0
    for name in ("out.json", "export"):
        Path(name).rename(f"set/{name}")
    assert desk.imports("set", "--links", "set/pairs.csv", "--searched", "all").verdict == "No leak found"


@pytest.mark.parametrize(
    "name",
    ["extra.csv", "values.csv", "more/a.png", "heldout.npy", "data.zip", "test.pt", "notes", "a [1].txt"],
)
def test_file_that_could_hold_cases_is_a_hole_until_it_is_ignored(desk, name):
    desk.data_set(TIDY | {name: "x,y\n1,2\n"})
    assert desk.imports("set", "--searched", "all").verdict == "Inconclusive"
    imported = desk.imports("set", "--searched", "all", *answered(desk, "unexplained-files", -1))
    assert imported.verdict == "No leak found"
    assert imported.document["inspector"]["inventory"]["files"]["inert"]["count"] == 1


def test_unread_table_can_be_read_as_a_partition(desk):
    desk.data_set(TIDY | {"extra.csv": TEST.replace("c,", "d,")})
    assert holes(desk.scans("set")) == ["unexplained-files"]
    assert desk.scans("set", *answered(desk, "unexplained-files"))["leaked"]["test"] == 1


def test_picking_files_from_a_folder_leaves_its_other_files_to_explain(desk):
    desk.data_set({f"data/{name}": text for name, text in TIDY.items()} | {"extra.csv": TEST})
    picking = "--searched all --file train={0}data/train.csv --file test={0}data/test.csv"
    assert desk.imports("set", *picking.format("").split()).verdict == "Inconclusive"
    assert (
        desk.imports("set", *picking.format("").split(), "--ignore", "extra.csv").verdict == "No leak found"
    )
    assert desk.imports(*picking.format("set/").split()).verdict == "No leak found"


def test_another_sheet_with_a_table_is_a_hole(desk):
    workbook("t.xlsx", Data=[["id", "split"], ["a", "train"], ["b", "test"]], More=[["c", 1], ["d", 2]])
    assert desk.imports("t.xlsx", "--searched", "all").verdict == "Inconclusive"
    ignoring = answered(desk, "unexplained-files")
    assert desk.imports("t.xlsx", "--searched", "all", *ignoring).verdict == "No leak found"


def test_holes_are_listed_beside_leaks(desk):
    report = desk.scans(desk.data_set({"train.csv": TRAIN, "test.csv": TRAIN, "extra.csv": TEST}))
    assert (report["verdict"], holes(report)) == ("leaks", ["unexplained-files"])


def test_script_among_a_partitions_tables_could_be_a_case(desk):
    files = {"train/a.csv": TRAIN, "test/b.csv": TEST, "test/README.md": "x", "test/c.py": "x", "d.py": "x"}
    files = desk.imports(desk.data_set(files)).document["inspector"]["inventory"]["files"]
    assert files["unexplained"]["patterns"] == ["test/c.py"]


def test_ignored_files_are_never_cases_and_patterns_start_at_the_folder(desk):
    files = {f"{part}/{name}.png": picture(0) for part in ("train", "test", "val") for name in "ab"}
    imported = desk.imports(desk.data_set(files), "--ignore", "val", "--ignore", "*/a.*", "--ignore", "b.png")
    assert imported.cases == [("test/b.png", "test"), ("train/b.png", "train")]


@pytest.mark.parametrize(
    ("pattern", "fitting"),
    [
        ("a", ["a/x.txt", "a/b/x.txt"]),
        ("./a/", ["a/x.txt", "a/b/x.txt"]),
        ("*.txt", ["x.txt"]),
        ("a\\*.txt", ["a/x.txt"]),
        ("**/x.txt", ["x.txt", "a/x.txt", "a/b/x.txt"]),
        ("?[b-c]", ["ab"]),
        ("[", []),
    ],
)
def test_patterns(pattern, fitting):
    assert list(filter(glob_test([pattern]), ["x.txt", "a/x.txt", "a/b/x.txt", "ab"])) == fitting


@pytest.mark.parametrize("seed", range(20))
def test_offered_patterns_fit_just_their_files(seed):
    generator = np.random.default_rng(seed)
    folders, stems = ["", "a/", "a/b/", "a/[c]/", "d*/"], ["x", "y?", "z z", "[w]", "v"]
    names = [folder + stem + end for folder in folders for stem in stems for end in (".txt", ".png", "_")]
    shares = dict(zip(folders, generator.choice([0, 0.5, 0.9, 1], len(folders)), strict=True))
    chosen = [name for name in names if generator.random() < shares[name[: name.rfind("/") + 1]]]
    patterns = patterns_for(chosen, [name for name in names if name not in chosen])
    assert list(filter(glob_test(patterns), names)) == chosen


def test_split_records_the_role_of_each_column(desk):
    header = ",id,label,batch,text,year\n"
    rows = {
        "train.csv": "0,a,x,p,the quick brown fox jumps,1\n",
        "test.csv": "0,b,y,q,seven swans were swimming,2\n",
    }
    desk.scans(desk.data_set({name: header + row for name, row in rows.items()}), "--group", "batch")
    assert desk.imports("out.json", output="again.json").document["inspector"]["inventory"]["columns"] == {
        "column_1": "not compared",
        "id": "id",
        "label": "label",
        "batch": "group",
        "text": "compared",
        "year": "not compared",
    }


@pytest.mark.parametrize(
    "files", [NUMBERS, {f"{part}/{n}.wav": f"\0{part}{n}" for part in ("train", "test") for n in "ab"}]
)
def test_equality_alone_is_a_hole_until_the_user_says_that_it_is_enough(desk, files):
    assert holes(desk.scans(desk.data_set(files))) == ["equality-only"]
    assert desk.scans("set", *answered(desk, "equality-only"))["verdict"] == "clean"


def test_group_or_links_cover_what_was_only_tested_for_equality(desk):
    assert desk.scans(desk.data_set(NUMBERS), "--group", "batch")["verdict"] == "clean"
    desk.scans("set")
    links = desk.save("l.csv", "from,to\ntrain/0,train/1\n")
    assert (
        desk.imports("out.json", "--links", links, "--searched", "all", output="2.json").verdict
        == "No leak found"
    )


def test_one_file_of_an_unknown_kind_among_pictures_is_a_hole(desk):
    files = {f"{part}/{at}.png": picture(at) for at, part in enumerate(["train", "train", "test", "test"])}
    assert desk.scans(desk.data_set(files | {"test/x.raw": b"\0\1\2"}))["verdict"] == "inconclusive"


def test_partition_whose_texts_are_mostly_empty_had_nothing_to_compare(desk):
    train = "id,text\n" + "".join(
        f"t{at},{word} is one of the words here\n" for at, word in enumerate("abcdef")
    )
    report = desk.scans(desk.data_set({"train.csv": train, "test.csv": TEST + "d,\ne,\n"}))
    assert "nothing-to-compare" in holes(report)


@pytest.mark.parametrize("source", ["set/train.csv", "set"])
def test_table_with_no_partitions_is_read_and_never_passes(desk, source):
    desk.data_set({"train.csv": TRAIN})
    report = desk.scans(source)
    assert (report["cases"], holes(report), run("check", "out.json").exit_code) == (
        {"all": 2},
        ["one-partition"],
        3,
    )


@pytest.mark.parametrize(
    "files",
    [
        {"t.csv": "id,usage\na,Training\nb,PublicTest\n"},
        {"north.csv": "id\tx\na\t1\n", "south.csv": "id\tx\nb\t2\n"},
    ],
)
def test_unsplit_data_offers_the_reading_that_divides_it(desk, files):
    assert desk.imports(desk.data_set(files), "--searched", "all").verdict == "Inconclusive"
    imported = desk.imports("set", "--searched", "all", *answered(desk, "one-partition"))
    assert (imported.verdict, len(imported.document["partitions"])) == ("No leak found", 2)


def test_partitions_with_no_usual_name_may_be_classes(desk):
    desk.save("t.json", {"cat": ["a"], "dog": ["b"]})
    assert desk.imports("t.json", "--searched", "all").verdict == "Inconclusive"
    assert (
        desk.imports("t.json", "--searched", "all", *answered(desk, "may-be-classes")).verdict
        == "No leak found"
    )
    desk.save("t.csv", "id,split\na,A\nb,B\n")
    assert desk.imports("t.csv", "--searched", "all").verdict == "No leak found"


def test_two_data_sets_are_refused_with_the_way_to_pick_one(desk):
    desk.data_set({f"{region}_{name}": text for region in ("north", "south") for name, text in TIDY.items()})
    picking = shlex.split(desk.refuses("set").rpartition("give ")[2].strip().removesuffix("."))
    assert len(desk.imports("set", *picking).cases) == 3
    assert len(desk.imports("set", "--ignore", "south_*").cases) == 3


def test_encoding_reaches_text_files(desk):
    text = "Le café est très bon, même à l'école, où l'élève répète sa leçon."
    desk.data_set(
        {"train/a.txt": text.encode("cp1252"), "train/b.txt": "x", "test/c.txt": text, "test/d.txt": "y"}
    )
    assert desk.scans("set")["unreadable"] == ["train/a.txt"]
    assert desk.scans("set", "--encoding", "cp1252")["leaked"]["test"] == 1
