"""Files of records are read record by record, and written back so that their own tools load them."""

import gzip
import json
from pathlib import Path

import conllu
import pytest
from Bio import SeqIO
from scipy.io import arff

from tests.split.applying.examples import applied, not_applied, reviewed


def treebank(name, *words):
    lines = [f"{at}\t{word}\t_\tX\t_\t_\t0\troot\t_\t_\n" for at, word in enumerate(words, 1)]
    return f"# sent_id = {name}\n# text = ignored\n{''.join(lines)}\n"


def squad(*passages):
    paragraphs = [
        {
            "context": context,
            "qas": [{"id": name, "question": f"Why {name}?", "answers": []} for name in names],
        }
        for context, names in passages
    ]
    return json.dumps({"version": 1.10, "data": [{"title": "t", "paragraphs": paragraphs}]}, indent=1)


HEADER = "% A toy\n@RELATION toy\n\n@attribute 'x 1' numeric\n@attribute class {no, 'yes, sir'}\n@DATA\n"
CONTRACTION = "1-2\tdu\t_\t_\t_\t_\t_\t_\t_\t_\n"
# The suffix, the two files, the column to look at, and its values with test first.
FORMATS = {
    "conllu": (
        "conllu",
        "# newdoc id = d\n"
        + treebank("a", "de", "le").replace("1\tde", CONTRACTION + "1\tde")
        + treebank("b", "#", "é"),
        treebank("c", "New York"),
        "text",
        ["New York", "de le", "# é"],
    ),
    "conll": (
        "txt",
        "-DOCSTART- -X- O\n\n#monday NN O\nis VB O\n\n# NN O\n1 NN O\n\n\nwe NN O\ngo VB O",
        "é NN O\n",
        "text",
        ["é", "#monday is", "# 1", "we go"],
    ),
    "tags first": ("bio", "O\tsee\nB-X\tRome\n\nO\tgo\n", "O\tstay\n", "text", ["stay", "see Rome", "go"]),
    "fasta": ("fa", ">a one\nACgt\nAC*\n\n>b\nTT-T", ">c é\nGG\n", "sequence", ["GG", "ACGTAC", "TTT"]),
    "arff": (
        "arff",
        HEADER + "1,'yes, sir'\n% é\n{0 2}\n",
        HEADER + "?, no,{2}",
        "label",
        ["no", "yes, sir", "no"],
    ),
    "wrapped": (
        "json",
        json.dumps({"tags": ["t"], "data": [{"id": "a", "x": "é"}, {"id": "b", "x": 2}]}, indent=2),
        json.dumps({"data": [{"id": "c", "x": "q"}]}),
        "x",
        ["q", "é", "2"],
    ),
    "squad": ("json", squad(("é", "ab")), squad(("q", "c")), "context", ["q", "é", "é"]),
}
SAVED = {
    "plain": str.encode,
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "unicode": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "old mac": lambda text: text.replace("\n", "\r").encode(),
    "packed": lambda text: gzip.compress(text.encode()),
}


def save(desk, name, way="plain"):
    suffix, train, test, *_ = FORMATS[name]
    return desk.data_set({f"train.{suffix}": SAVED[way](train), f"test.{suffix}": SAVED[way](test)})


def column(imported, name, partition=None):
    return [case[name] for case in imported.document["cases"] if partition in (None, case["partition"])]


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize("name", FORMATS)
def test_records_read_alike_however_the_file_was_saved(desk, name, way):
    assert column(desk.imports(save(desk, name, way)), FORMATS[name][3]) == FORMATS[name][4]


@pytest.mark.parametrize("way", ["plain", "unicode"])
@pytest.mark.parametrize("name", FORMATS)
def test_records_move_and_leave_whole(desk, name, way):
    *_, key, (own, moved, _, *rest) = FORMATS[name]
    ids = column(desk.imports(save(desk, name, way)), "id")
    applied({ids[1]: "test", ids[2]: None})
    after = desk.imports("fixed", "--layout", "records")
    assert (column(after, key, "test"), column(after, key, "train")) == ([own, moved], rest)


def test_conllu_loads_with_its_document_still_marked(desk):
    desk.imports(save(desk, "conllu"))
    applied({"a": "test"})
    train, test = (conllu.parse(Path(f"fixed/{part}.conllu").read_text()) for part in ("train", "test"))
    assert [each.metadata["sent_id"] for each in test] == ["c", "a"]
    assert [token["form"] for token in test[1]] == ["du", "de", "le"]
    assert [each.metadata["newdoc id"] for each in train] == ["d"]


def test_fasta_loads_with_its_own_letters(desk):
    desk.imports(save(desk, "fasta"))
    applied({"a": "test"})
    with Path("fixed/test.fa").open(encoding="utf-8") as stream:
        records = [(each.description, str(each.seq)) for each in SeqIO.parse(stream, "fasta")]
    assert records == [("c é", "GG"), ("a one", "ACgtAC*")]


def test_arff_loads(desk):
    header = "@relation t\n@attribute x numeric\n@attribute class {no,yes}\n@data\n"
    desk.imports(desk.data_set({"train.arff": header + "1,yes\n2,no\n", "test.arff": header + "3,no"}))
    applied({"train/0": "test"})
    assert arff.loadarff("fixed/test.arff")[0].tolist() == [(3, b"no"), (1, b"yes")]


def test_arff_takes_no_instance_of_other_attributes(desk):
    desk.imports(
        desk.data_set({"train.arff": HEADER + "1,no\n2,no\n", "test.arff": HEADER.replace("no", "n") + "3,n"})
    )
    reviewed({"train/0": "test"})
    assert "test.arff" in not_applied()


def test_squad_question_takes_its_passage_along_and_leaves_none_empty(desk):
    desk.imports(
        desk.data_set({"train.json": squad(("p", "ab"), ("q", "c")), "test.json": squad(("r", "d"))})
    )
    applied({"a": "test", "c": None})
    assert json.loads(Path("fixed/train.json").read_text()) == json.loads(squad(("p", "b")))
    assert json.loads(Path("fixed/test.json").read_text()) == json.loads(squad(("r", "d"), ("p", "a")))


def test_headers_that_different_sequences_share_are_no_ids(desk):
    desk.data_set(
        {"train.fasta": ">s1 a kinase of man\nAA\n>s2 other\nCC\n", "test.fasta": ">s1\nGG\n>s2 x\nAA\n"}
    )
    assert desk.imports("set").joined == []
    assert desk.scans("set")["leaked"] == {"train": 1, "test": 1}
    assert desk.scans(Path("out.json").rename("first.json"))["leaked"] == {"train": 1, "test": 1}


def test_single_file_of_records_is_an_unsplit_data_set(desk):
    assert desk.imports(desk.save("all.fasta", ">a\nAA\n>b\nCC\n")).cases == [("a", "all"), ("b", "all")]


@pytest.mark.parametrize(
    ("name", "content", "place"),
    [
        ("a.fasta", "ACGT\n>a\nAA\n", "line 1: "),
        ("a.fasta", "", "no case"),
        ("a.arff", HEADER + "1,no\n1,no,3\n", "line 8: "),
        ("a.arff", HEADER + "{5 1}\n", "line 7: "),
        ("a.arff", "@relation t\n@attribute x numeric\n", "@data"),
        ("a.json", squad(("p", "a")).replace('"question"', '"q"'), "data[0].paragraphs[0].qas[0]: "),
    ],
    ids=range(6),
)
def test_broken_record_is_refused_with_its_place(desk, name, content, place):
    assert place in desk.refuses(desk.save(name, content))


BLOCKS = "one two three\nfour five\n\nsix seven\neight nine ten eleven\n\nup down\nleft right and back\n"


@pytest.mark.parametrize(
    "names", [("train.txt", "test.txt"), ("train.igt", "test.igt"), ("train/x", "test/x")]
)
def test_text_that_could_divide_either_way_needs_the_option(desk, names):
    assert "--records" in desk.refuses(desk.data_set(dict.fromkeys(names, BLOCKS)))
    assert [len(desk.imports("set", "--records", way).cases) for way in ("lines", "blocks")] == [12, 6]
    applied({"train/0": None})
    assert Path("fixed", names[0]).read_text() == BLOCKS.partition("\n\n")[2]


def test_a_few_long_files_in_each_partition_are_not_taken_for_cases(desk):
    lines = {"train/pos": 30, "train/neg": 25, "test/pos": 22, "test/neg": 21}
    desk.data_set({f"{name}.txt": f"a line of {name}\n" * count for name, count in lines.items()})
    assert "--records" in desk.refuses("set")
    assert len(desk.imports("set", "--records", "lines").cases) == 98
    assert len(desk.imports("set", "--layout", "folders").cases) == 4


@pytest.mark.parametrize("suffix", ["txt", "csv"])
def test_fields_between_bars_keep_their_commas_and_quotes(desk, suffix):
    train = 'a1.wav|p1|"Yes, he said\nb2.wav|p2|no\nb3.wav|p2|go on, go on, then\n'
    desk.data_set({f"train.{suffix}": train, f"test.{suffix}": "c3.wav|p1|well, then\nc4.wav|p3|so\n"})
    imported = desk.imports("set", "--group", "2")
    assert imported.joined == [["a1.wav", "c3.wav"], ["b2.wav", "b3.wav"]]
    applied({"a1.wav": "test"})
    assert Path(f"fixed/test.{suffix}").read_text().endswith('so\na1.wav|p1|"Yes, he said\n')


@pytest.mark.parametrize(
    "text",
    [
        "a1.wav | so it is\n|\nb2.wav | go on\n",
        '"a1.wav"|"so it is"\n"b2.wav"|"go on"\n',
        "sep=|\na1.wav|so it is\nb2.wav|go on\n",
        "a1.wav;so it is\nb2.wav;go on\n",
    ],
)
def test_list_reads_alike_as_a_spreadsheet_saves_it(desk, text):
    cases = desk.imports(desk.save("all.txt", text)).document["cases"]
    assert [list(case.values()) for case in cases] == [
        ["a1.wav", "all", "so it is"],
        ["b2.wav", "all", "go on"],
    ]


def test_ragged_lines_and_lines_with_a_hash_are_cases(desk):
    train = "".join(f"u{at}\tx\ty\n" for at in range(9)) + "# u9\tx\nu10\n"
    assert len(desk.imports(desk.data_set({"train.txt": train, "test.txt": "v1\tx\ty\tz\n"})).cases) == 12
