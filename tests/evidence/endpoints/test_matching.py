"""Which case an endpoint of a link means, and what is said when it means none."""

from unicodedata import normalize

import pytest

AB = [["a", "b"]]


def table_of(ids):
    return "id,split\n" + "".join(
        f"{name},{'test' if row % 2 else 'train'}\n" for row, name in enumerate(ids)
    )


def clstr(*names):
    return ">Cluster 0\n" + "".join(f"{row}\t90aa, >{name[:19]}... *\n" for row, name in enumerate(names))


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


def test_absolute_paths_of_a_finder_name_the_cases_files(desk):
    desk.save("t.csv", "id,split,path\na,train,./img/1.jpg\nb,test,img/2.jpg\n")
    for root in (desk.folder, "C:\\work"):
        desk.save("l.csv", f"from,to\n{root}/img/1.jpg,{root}/img/2.jpg\n")
        assert desk.imports("t.csv", "--links", "l.csv").joined == AB
    desk.save("l.csv", f"from,to\n{desk.folder}/img/1.jpg,/other/img/2.jpg\n")
    assert '"/other/img/2.jpg" is not a case' in desk.refuses("t.csv", "--links", "l.csv")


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
