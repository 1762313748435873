import json
import random

import pytest

from inspector import InputError, evaluate_split
from inspector.base import jsonfile
from inspector.split.format.read import read_split
from tests.split.oracle import document_of, random_document
from tests.support import run

ERROR = {"error": "split-input"}
A, B = ({"id": name, "partition": "development"} for name in "AB")


def faults_of(document):
    assert evaluate_split(document) == ERROR
    with pytest.raises(InputError) as caught:
        read_split(json.dumps(document).encode(), "split.json")
    return [str(fault) for fault in caught.value.faults]


@pytest.mark.parametrize(
    ("document", "fault"),
    [
        ({"links": []}, "cases: The key is missing."),
        ({"cases": [A], "links": {}}, "links: The value is not an array."),
        ({"cases": [A, ["B"]], "links": []}, "cases[1]: The case is an array, not an object."),
        (
            {"cases": [{"ID": "A", "partition": "reserved"}], "links": []},
            'cases[0]: The case has no "id". Rename "ID".',
        ),
        (
            {"cases": [A | {"id": 1}], "links": []},
            'cases[0].id: The value is a number, not a string. Write "1" in quotes.',
        ),
        ({"cases": [A, B, A], "links": []}, 'cases[2].id: "A" is already the id of cases[0].'),
        ({"cases": [A | {"id": "\ud83d"}], "links": []}, "cases[0].id: The id holds a lone surrogate"),
        ({"cases": [A | {"partition": "test"}], "links": []}, 'cases[0].partition: "test" is not one of'),
        ({"cases": [A], "links": [], "partitions": ["x", "y"]}, 'cases[0].partition: "development" is not'),
        ({"cases": [A, B], "links": [["A", "B", "A"]]}, "links[0]: The link has 3 endpoints"),
        ({"cases": [A, B], "links": [["A"]]}, "links[0]: The link has 1 endpoint,"),
        ({"cases": [A, B], "links": ["AB"]}, "links[0]: The link is a string, not an array of two ids."),
        ({"cases": [A, B], "links": [{"first": "A", "second": "B"}]}, "links[0]: The link is an object"),
        ({"cases": [A, B], "links": [["A", "B"], ["B", None]]}, "links[1][1]: The value is null"),
        ({"cases": [A, B], "links": [["A", "B"], ["C", "B"]]}, 'links[1][0]: "C" is not the id of a case.'),
        ({"cases": [], "links": [], "partitions": ["x"]}, "partitions: It has 1 name."),
        ({"cases": [], "links": [], "partitions": ["x", "x"]}, 'partitions: It repeats "x".'),
        ({"cases": [], "links": [], "partitions": None}, "partitions: It is not an array"),
        (
            {"cases": [A], "links": [["A", "A"]], "link_evidence": []},
            "link_evidence: It has 0 entries for 1 link.",
        ),
        (
            {"cases": [A], "links": [["A", "A"]], "link_evidence": [{"score": "1"}]},
            "link_evidence[0]: Expected",
        ),
    ],
)
def test_each_fault_is_named_with_its_place(document, fault):
    (found,) = faults_of(document)
    assert found.startswith(fault)


@pytest.mark.parametrize("name", ["", " ", "\t\n\v\f\r", "\ufeff", "\u2028\u2029", "\u00a0\u3000\u1680"])
def test_what_javascript_trims_is_blank(name):
    assert faults_of({"cases": [A | {"id": name}], "links": []})[0].startswith(
        "cases[0].id: The id is blank."
    )


@pytest.mark.parametrize("name", ["\x1c", "\x1f", "\x85", "\u200b", "\u180e", "\x00"])
def test_what_only_python_strips_is_not_blank(name):
    assert evaluate_split({"cases": [A | {"id": name}], "links": []})["components"] == [[name]]


def test_ids_are_compared_exactly():
    ids = ["a", "A", "a ", "\u00e9", "e\u0301"]
    assert len(evaluate_split({"cases": [A | {"id": name} for name in ids], "links": []})["components"]) == 5


@pytest.mark.parametrize(
    ("end", "difference"), [("a", "letter case"), ("A ", "a space"), ("A.jpg", "extension")]
)
def test_a_near_miss_gets_a_hint(end, difference):
    (fault,) = faults_of({"cases": [A, B], "links": [["B", end]]})
    assert 'Did you mean "A"?' in fault
    assert difference in fault


def test_the_same_id_in_two_partitions_is_called_a_leak():
    assert "itself a leak" in faults_of({"cases": [A, A | {"partition": "reserved"}], "links": []})[0]


def test_all_faults_come_at_once_and_very_many_are_counted():
    assert len(faults_of({"cases": [A, A, 3], "links": [["A"], ["A", "Z"]]})) == 4
    with pytest.raises(InputError) as caught:
        read_split(json.dumps({"cases": [A], "links": [["A", "Z"]] * 900}).encode(), "split.json")
    assert (len(caught.value.faults), caught.value.total) == (200, 900)


@pytest.mark.parametrize("document", [None, 3, "text", [], {"cases": {A["id"]}, "links": []}])
def test_a_value_that_is_no_document_gives_the_error_result(document):
    assert evaluate_split(document) == ERROR


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_a_file_as_windows_saves_it_gives_the_same_result(tmp_path, encoding):
    document = document_of({"x": "é \U0001f600", "y": "C"}, ["é C"])
    text = json.dumps(document, ensure_ascii=False, indent=2).replace("\n", "\r\n")
    (tmp_path / "split.json").write_bytes(text.encode(encoding))
    assert json.loads(run("check", tmp_path / "split.json", "--json").stdout) == evaluate_split(document)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b'{"cases": [],\n "links": [[],]}', "line 2, column 15: "),
        (b'{"cases": [{"id": "A", "par', "The JSON stops before its end"),
        (b'{"cases": [{"id": "\xe9"}], "links": []}', "line 1, column 20: Byte 0xE9 is not UTF-8"),
        (b'{"cases": [], "links": [], "x": NaN}', "JSON has no NaN"),
        (b'{"cases": [], "links": [], "links": []}', 'The key "links" is given twice'),
        (b'{"cases": [], "links": [], "x": ' + b"[" * 64 + b"]" * 64 + b"}", "limit of 64"),
    ],
)
def test_broken_json_is_refused_with_its_cause(tmp_path, text, message):
    (tmp_path / "split.json").write_bytes(text)
    result = run("check", tmp_path / "split.json", "--json")
    assert (result.exit_code, json.loads(result.stdout)) == (2, ERROR)
    assert message in result.stderr
    assert "split.json" in result.stderr


@pytest.mark.parametrize("seed", range(8))
def test_damaged_files_are_refused_or_read_as_json_reads_them(tmp_path, seed):
    rng, path = random.Random(seed), tmp_path / "split.json"
    pieces = [
        b"null",
        b"[",
        b"]",
        b"{}",
        b'"',
        b"\\",
        b",",
        b"1e999",
        b"9" * 5000,
        b"\\ud800",
        b"\xff",
        b"\0",
        b"true",
    ]
    for _ in range(60):
        data = bytearray(json.dumps(random_document(rng)).encode())
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(data))
            data[at : at + rng.choice([0, 1, 3, 12])] = rng.choice(pieces)
        path.write_bytes(data)
        result = run("check", path, "--json", "--kind", "split")
        if result.exit_code == 2:
            assert json.loads(result.stdout) == ERROR
            assert str(path) in result.stderr
        else:
            assert json.loads(result.stdout) == evaluate_split(json.loads(data, parse_int=float))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
def test_any_value_in_any_place_is_refused_or_exported(tmp_path, seed):
    rng = random.Random(seed)
    values = [
        None,
        True,
        1,
        -1.5,
        10**30,
        "",
        "x",
        "\ud800",
        [],
        [[]],
        ["p0", 1],
        {},
        {"id": {}},
        {"version": "x"},
    ]
    for number in range(10):
        document = random_document(rng) | {
            "inspector": {"version": 1, "base": ".", "columns": [], "imports": []}
        }
        document["cases"][0]["path"] = "a.png"
        holder = rng.choice(
            [document, document["inspector"], *document["cases"][:2], document["link_evidence"]]
        )
        if len(holder):
            holder[rng.choice(list(holder)) if isinstance(holder, dict) else 0] = rng.choice(values)
        (tmp_path / "split.json").write_text(json.dumps(document))
        result = run(
            "repair",
            tmp_path / "split.json",
            "-o",
            tmp_path / str(number),
            "--reviewer",
            "me",
            "--strategy",
            "none",
        )
        assert result.exit_code == (2 if evaluate_split(document) == ERROR else 0)
        if result.exit_code == 0:
            assert run("verify", tmp_path / str(number)).exit_code == 0


@pytest.mark.slow
@pytest.mark.parametrize("indent", [None, 2])
def test_a_long_file_reads_the_same_wherever_it_is_cut_into_batches(monkeypatch, indent):
    ids = [f'{number}}},{{"id":"x"}}],["\\' if number % 3 else str(number) for number in range(60)]
    cases = [A | {"id": name, "more": [{"a": [1]}, {"b": "]["}], "label": len(name)} for name in ids]
    cases[-1]["path"] = "last.png"
    document = {"cases": cases, "links": [[ids[number // 2], name] for number, name in enumerate(ids[:40])]}
    for size in (1, 7, 50, 333):
        monkeypatch.setattr(jsonfile, "_CHUNK", size)
        split = read_split(json.dumps(document, indent=indent).encode(), "split.json")
        assert split.ids_of(split.rows.argsort()) == ids
        assert [split.ids_of(ends) for ends in split.links] == document["links"]
        assert split.paths.drop_nulls().to_list() == ["last.png"]
        (fault,) = faults_of(document | {"cases": [*cases[:30], {"id": "late"}, *cases[30:]]})
        assert fault.startswith("cases[30]: ")
        assert evaluate_split(document | {"deep": json.loads("[" * 63 + '"\\"]]"' + "]" * 63)})["valid"]
        assert evaluate_split(document | {"deep": ['"]]', json.loads("[" * 63 + "]" * 63)]}) == ERROR
