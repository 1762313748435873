"""Link files mean what the tools that wrote them meant."""

import polars as pl
import pytest

AB = [["a", "b"]]

FASTDUP_INDEX = "index,filename\n0,/d/train/2.jpg\n1,/d/train/1.jpg\n3,/d/test/3.jpg\n"

LEAK = [["test/3.jpg", "train/2.jpg"]]

SPLINK = "source_dataset_l,unique_id_l,source_dataset_r,unique_id_r\n"


@pytest.fixture
def pictures(desk):
    for name in ("train/1.jpg", "train/2.jpg", "test/3.jpg"):
        desk.save(f"set/{name}", "")
    return "set", "--links"


def clstr(*names):
    return ">Cluster 0\n" + "".join(f"{row}\t90aa, >{name[:19]}... *\n" for row, name in enumerate(names))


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
    assert "row 2: " in desk.refuses(*pictures, "similarity.csv")
    desk.save(
        "x/l.csv", "from,to,distance,filename_from,filename_to\n0,1,0.99,/d/train/2.jpg,/d/test/3.jpg\n"
    )
    assert desk.imports(*pictures, "x/l.csv", "--min-score", "0.9").joined == LEAK


def test_file_that_may_be_fastdups_under_another_name_needs_its_meaning(desk):
    desk.save("l.csv", "from,to,distance\na,b,0.99\nc,d,0.9\n")
    assert "--score-means" in desk.refuses("cases.csv", "--links", "l.csv", "--max-score", "0.95")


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
    assert "row 4: " in desk.refuses("t.tsv")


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


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encoding_of_the_cases_does_not_garble_a_unicode_link_file(desk, encoding):
    desk.save("t.csv", "id,split\né,train\nb,test\n".encode("cp1252"))
    desk.save("l.csv", "from,to\né,b\n".encode(encoding))
    assert desk.imports("t.csv", "--links", "l.csv", "--encoding", "cp1252").joined == [["b", "é"]]


@pytest.mark.parametrize("mark", ["", "NA", "-1"])
def test_missing_cluster_joins_nothing(desk, mark):
    desk.save("l.csv", f"id,cluster\na,{mark}\nc,{mark}\nb,7\nd,7\n")
    assert desk.imports("cases.csv", "--links", "l.csv").joined == [["b", "d"]]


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
