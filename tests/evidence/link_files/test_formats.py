import json

import polars as pl
import pytest

from inspector.base import limits

M8 = "{}\t{}\t{}\t100\t0\t0\t1\t100\t1\t100\t3E-61\t198\n"
HITS = (
    M8.format("a", "a", 100) + M8.format("a", "c", 45.5) + M8.format("c", "a", 20) + M8.format("b", "d", 25)
)

AS_TOOLS_WRITE = {
    "fastdup": ("similarity.csv", "from,to,distance\na,c,0.97\nb,d,0.5\n", ["--min-score", "0.9"]),
    "splink": (
        "p.csv",
        "match_weight,match_probability,unique_id_l,unique_id_r,tags_l\n9,0.99,a,c,[x]\n-9,0.01,b,d,[y]\n",
        ["--min-score", "0.9"],
    ),
    "named columns": (
        "l.csv",
        "q,t,d,note\na,c,3,x\nb,d,4,y\n",
        ["--from", "q", "--to", "t", "--score", "d", "--max-score", "3"],
    ),
    "decimal commas": ("l.csv", "from;to;score\na;c;0,95\nb;d;0,5\n", ["--min-score", "0.9"]),
    "no header": ("l.csv", "a,c\n", []),
    "edge list": ("l.txt", "# made by hand\na c 0.9\nb  d 0.1\n", ["--min-score", "0.9"]),
    "unknown names over scores": ("l.csv", "x,y,score\na,c,0.9\nb,d,0.1\n", ["--min-score", "0.9"]),
    "json triples": (
        "l.json",
        [["a", "c", 0.9], ["b", "d", 0.1]],
        ["--links-format", "pairs", "--min-score", "0.9"],
    ),
    "imagededup": ("l.json", {"a": ["c"], "b": [], "c": ["a"]}, []),
    "imagededup scores": ("l.json", {"a": [["c", 0]], "b": [["d", 9]]}, ["--max-score", "0"]),
    "repeated key": ("l.json", '{"a": ["c"], "a": []}', []),
    "cleanvision": ("l.json", [["a", "c"], ["b"], []], []),
    "cleanlab": ("l.csv", ",is_issue,near_duplicate_sets\n2,True,[0]\n", ["--match", "row"]),
    "numpy scalars": ("l.csv", 'dups\n"[np.int64(2)]"\n[]\n[]\n[]\n', ["--to", "dups", "--match", "row"]),
    "lists of ids": ("l.csv", "id,dups\na,\"['c']\"\nb,[]\n", []),
    "mmseqs clusters": ("out.tsv", "a\ta\na\tc\nb\tb\n", []),
    "text-dedup": ("l.csv", "id,cluster\n0,0\n2,0\n1,1\n", ["--match", "row"]),
    "numbered clusters": ("l.csv", "cluster_id,member\n1,0\n1,2\n0,3\n", ["--match", "row"]),
    "blast": (
        "hits.tsv",
        "# BLASTP 2.15\n# Fields: query, subject\n" + HITS + "# done\n",
        ["--min-score", "30"],
    ),
    "m8 with header": ("hits.m8", "query\ttarget\tfident\na\tc\t0.5\nb\td\t0.1\n", ["--min-score", "0.3"]),
    "cd-hit": (
        "out.txt",
        (
            ">Cluster 0\r\n0\t9nt, >a... *\r\n1\t9nt, >c... "
            "at 1:9:1:9/+/97.50%\r\n>Cluster 1\r\n0\t9nt, >b... *\r\n"
        ),
        [],
    ),
    "joined cd-hit files": (
        "l.clstr",
        ">Cluster 0\n0\t9aa, >a... *\n1\t9aa, >c... at 90%\n>Cluster 0\n0\t9aa, >b... *\n",
        [],
    ),
}


@pytest.mark.parametrize("tool", AS_TOOLS_WRITE)
def test_link_file_is_recognised_and_read(desk, tool):
    name, content, options = AS_TOOLS_WRITE[tool]
    assert desk.imports("cases.csv", "--links", desk.save(name, content), *options).joined == [["a", "c"]]


@pytest.mark.slow
def test_row_lists_are_read_from_parquet(desk):
    pl.DataFrame({"near_duplicate_sets": [[2], [], [0], None]}).write_parquet("l.parquet")
    imported = desk.imports("cases.csv", "--links", "l.parquet", "--match", "row")
    assert imported.document["links"] == [["a", "c"]]


def test_counts_say_what_became_of_every_link(desk):
    imported = desk.imports("cases.csv", "--links", desk.save("h.m8", HITS), "--min-score", "30")
    assert (
        "4 links read, 1 kept, 3 left out (2 outside the threshold, 1 from a case to itself), 1 crossing"
        in imported.stdout
    )
    assert imported.document["link_evidence"] == [{"score": 45.5, "source": "h.m8"}]


def test_prefixes_go_before_each_end_and_after_a_stem_is_taken(desk):
    desk.save("t.csv", "id,split\ntrain-0,train\ntest-0,test\n")
    prefixes = "--from-prefix", "test-", "--to-prefix", "train-"
    assert desk.imports("t.csv", "--links", desk.save("l.csv", "from,to\n0,0"), *prefixes).document[
        "links"
    ] == [["test-0", "train-0"]]
    desk.save("l.csv", "from,to\n./0.png,./0.png")
    assert desk.imports("t.csv", "--links", "l.csv", *prefixes, "--match", "stem").document["links"] == [
        ["test-0", "train-0"]
    ]


@pytest.mark.parametrize(
    ("name", "content", "options", "cause"),
    [
        ("l.csv", "from,to,score\na,c,0.4\nb,d,0.98\n", ["--min-score", "30"], "scores run from 0.4 to 0.98"),
        ("l.csv", "from,to\n", [], "it lists none"),
        ("l.m8", "", ["--min-score", "1"], "it lists none"),
        ("l.m8", M8.format("a", "a", 1), [], "1 from a case to itself"),
        ("l.csv", "from,to\nx,y\n", ["--drop-unknown"], "1 with an unknown endpoint"),
        ("l_cluster.tsv", "a\ta\nc\tc\n", [], "it lists none"),
    ],
)
def test_file_without_a_link_is_refused_unless_that_is_allowed(desk, name, content, options, cause):
    arguments = "cases.csv", "--links", desk.save(name, content), *options
    assert cause in desk.refuses(*arguments)
    assert desk.imports(*arguments, "--allow-no-links").verdict == "Inconclusive"


@pytest.mark.parametrize(
    ("name", "content", "options", "cause"),
    [
        ("l.csv", "from,to\na,c\n", ["--min-score", "1"], "no score to compare"),
        ("l.json", [["a", "c"]], ["--min-score", "1"], "no scores to compare"),
        (
            "l.csv",
            "from,to,score\na,b,1\na,c,\n",
            ["--min-score", "1"],
            'row 3: The score "" is not a number',
        ),
        ("l.csv", 'from,to,score\na,c,"1,234"\n', ["--min-score", "1"], '"1,234"'),
        ("l.csv", "from,to,score\na,c,1\n", ["--min-score", "nan"], "finite"),
        ("l.csv", "from,to,score\na,c,1\n", ["--min-score", "2", "--max-score", "1"], "above --max-score"),
        ("l.csv", "from,to\na,c\n", ["--from", "form"], 'Did you mean "from"?'),
        ("l.csv", "from,to\na,c\n", ["--from", "to", "--to", "to"], "Both ends"),
        ("l.csv", "from,to\na,c\nb,\n", [], "row 3: An endpoint is blank"),
        ("l.csv", "0,1,2\n", ["--match", "row"], "--from"),
        ("l.csv", "a,b,c\n", [], "--from"),
        ("l.csv", "one,other\na,c\n", [], "--header"),
        ("l.csv", "from,to\nA,c\n", [], '"a"?'),
        ("l.m8", "a\tc\t1\n", [], "m8 format has 12"),
        ("l.m8", HITS + "a\tc\t9", [], "row 5: "),
        ("l.clstr", ">Cluster 0\n0\t9aa, >a... *\n1\t9aa, >c", [], "line 3: "),
        ("l.json", {"a": [["b", "c"]]}, [], 'key "a": '),
        ("l.json", {"a": [["b", 1, "c"]]}, [], 'key "a": '),
        ("l.json", {"a": "c"}, [], 'key "a": '),
        ("l.json", ["a", "c"], [], "set 1: "),
        ("l.csv", "near_duplicate_sets\n[2]\n[]\n[0]\n[]\n", [], "--match row"),
        ("l.csv", "near_duplicate_sets\n[2]\n[0]\n", ["--match", "row"], "2 rows for 4 cases"),
        ("l.csv", "near_duplicate_sets\n[1 ... 3]\n[]\n[]\n[]\n", ["--match", "row"], "cut short"),
        ("l.csv", "from,to\n0,1\n", ["--match", "row", "--from-prefix", "1"], "takes no prefix"),
        ("l.pickle", "", [], "never opened"),
    ],
)
def test_doubtful_link_file_is_refused_with_its_cause(desk, name, content, options, cause):
    assert cause in desk.refuses("cases.csv", "--links", desk.save(name, content), *options)


def test_link_option_without_a_link_file_is_refused(desk):
    assert "--links" in desk.refuses("cases.csv", "--min-score", "0")


def test_first_row_that_could_be_a_link_is_not_taken_for_a_header(desk):
    desk.save("t.csv", "id,split\nleft,train\nright,test\nx,test\n")
    assert "column names or a link" in desk.refuses(
        "t.csv", "--links", desk.save("l.csv", "left,right\nright,x\n")
    )


@pytest.mark.parametrize(
    ("ids", "end", "match"),
    [
        (["a/x.png", "b/x.png"], "x.png", "name"),
        (["x.png", "x.jpg"], "./x.gif", "stem"),
        (["1", "1.10"], "1.10", "stem"),
    ],
)
def test_endpoint_that_fits_two_cases_is_refused_even_when_dropping(desk, ids, end, match):
    desk.save("t.json", {"train": ids, "test": ["y"]})
    desk.save("l.csv", f"from,to\n{end},y\n")
    assert "fits 2 cases" in desk.refuses("t.json", "--links", "l.csv", "--match", match, "--drop-unknown")


@pytest.mark.parametrize(
    ("content", "options", "doubt"),
    [
        ("from,to,score\na,c,0.4\n", ["--min-score", "30", "--allow-no-links"], "leaves out every link"),
        ("from,to,score\na,c,45\nb,d,99\n", ["--min-score", "0.3"], "the threshold leaves nothing out"),
        ("unique_id_l,unique_id_r,match_probability\na,c,0.01\n", [], "non-matches"),
        ("from,to,score\na,c,high\n", [], "could not be read"),
        ("from,to\na,c\nx/b.png,y/b.png\n", ["--match", "stem"], "Different endpoints fit one case"),
        ("from,to\na,c\n./b.png,./d.png\n", ["--drop-unknown"], "--match stem"),
        ("cluster,member\n0,2\n0,3\n", ["--match", "row"], "If they are representatives"),
    ],
)
def test_reason_to_doubt_the_verdict_is_a_warning(desk, content, options, doubt):
    assert doubt in desk.imports("cases.csv", "--links", desk.save("l.csv", content), *options).stderr


def test_unknown_endpoint_outside_the_threshold_is_no_fault(desk):
    desk.save("l.csv", "from,to,score\na,c,1\na,gone,0\n")
    assert desk.imports("cases.csv", "--links", "l.csv", "--min-score", "1").joined == [["a", "c"]]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("l.csv", "from,to\na,b\na,c\na,d\n"),
        ("l.json", json.dumps({"a": ["b", "c"], "b": ["d"]})),
        ("l.json", json.dumps([list("abcd")])),
    ],
)
def test_more_links_than_the_limit_are_refused(desk, monkeypatch, name, content):
    monkeypatch.setattr(limits, "MAX_LINKS", 2)
    assert "limit of 2" in desk.refuses("cases.csv", "--links", desk.save(name, content))


@pytest.mark.parametrize("title", ["Duplicates\n", "Duplicates\t\t\nof March\t\t\n\t\t\n"])
def test_title_above_links_without_column_names_is_left_out(desk, title):
    links = desk.save("l.tsv", title + "a\tc\t0.9\nb\td\t0.1\nb\tc\t0.2\n")
    imported = desk.imports("cases.csv", "--links", links, "--min-score", "0.5")
    assert imported.joined == [["a", "c"]]
    assert "as a title" in imported.stdout


def test_one_bad_score_among_bare_rows_is_named(desk):
    links = desk.save("l.tsv", "a\tc\t0.9\nb\td\t#DIV/0!\nb\tc\t0.2\n")
    assert 'row 2: The score "#DIV/0!"' in desk.refuses("cases.csv", "--links", links, "--min-score", "0.5")


def test_next_column_never_stands_in_for_a_blank_identity(desk):
    assert "Column 3 is blank" in desk.refuses(
        "cases.csv", "--links", desk.save("l.m8", "a\tc\t" + "\t1" * 10)
    )
