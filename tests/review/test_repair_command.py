import json
import os
import shutil

import pytest

from inspector.review.opening import read_review
from tests.review import pets
from tests.review.forgery import events_of
from tests.review.pets import FIRST, SECOND
from tests.split.repair.test_real_data import real_file
from tests.support import ROOT, SAMPLES, export, real_data, run, write_json


@pytest.fixture
def path(tmp_path):
    """With a case in each partition that no repair touches, so that none is emptied."""
    document = pets.document()
    document["cases"] += [{"id": f"lone-{name}", "partition": name} for name in document["partitions"]]
    return write_json(tmp_path / "pets.json", document)


def repair(path, out, *options, reviewer=FIRST):
    result = run("repair", path, "-o", out, "--reviewer", reviewer, *options)
    assert result.exit_code == 0, result.output
    assert run("verify", out, "--head", result.stdout.split("Head: ")[1]).exit_code == 0
    return result


def placed(folder):
    return {
        case["id"]: case["partition"] for case in json.loads((folder / "split.json").read_bytes())["cases"]
    }


@pytest.mark.parametrize(
    ("options", "recorded", "expected"),
    [
        ("", {"strategy": "keep-test", "freeze": ["test"]}, {"cat-1": None, "cat-2": "test", "dog-4": None}),
        ("--strategy fewest-moves", {"strategy": "fewest-moves"}, {"dog-3": "train", "dog-4": "train"}),
        ("--strategy fewest-moves --protect test", {"protect": ["test"]}, {"cat-1": "test", "dog-1": "test"}),
        ("--freeze validation --time-limit 7.5", {"time_limit": "7.5"}, None),
        ("--strategy into --into test", {"into": "test"}, {"cat-3": "test", "=owl": "test"}),
        ("--strategy fewest-drops", {"strategy": "fewest-drops"}, {"dog-3": None, "dog-1": "train"}),
        ("--strategy keep-sizes --tolerance 2 --balance", {"tolerance": "2", "balance": "true"}, {}),
    ],
)
def test_each_option_reaches_the_plan_and_the_trail(path, tmp_path, home, options, recorded, expected):
    out = tmp_path / "out"
    if expected is None:  # moves cannot mend a component with a frozen partition in it
        options += " --strategy fewest-drops"
        expected = {"dog-4": "validation", "dog-1": None}
    repair(path, out, "--reason", "For release 2.", *options.split())
    opening, edit, _ = events_of(out)
    assert (opening["action"], edit["reviewer"], edit["reason"]) == ("open", FIRST, "For release 2.")
    assert recorded.items() <= edit["options"].items()
    assert {name: placed(out).get(name) for name in expected} == expected
    assert run("check", out / "split.json").exit_code == 0
    assert not any(home.iterdir())


@pytest.mark.slow
def test_a_file_always_starts_a_new_review(path, tmp_path):
    for name in "ab":
        repair(path, tmp_path / name)
    assert events_of(tmp_path / "a")[0]["id"] != events_of(tmp_path / "b")[0]["id"]
    assert placed(tmp_path / "a") == placed(tmp_path / "b")


@pytest.mark.slow
def test_an_export_is_continued_unbroken_under_both_names(path, tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    assert "does not pass" in repair(path, first, "--strategy", "none", "--reason", "As it came.").stderr
    trail = (first / "audit.jsonl").read_bytes()
    path.unlink()
    repair(first, second, reviewer=SECOND)
    assert (second / "audit.jsonl").read_bytes().startswith(trail)
    assert [(event["action"], event["reviewer"]) for event in events_of(second)] == [
        *[("open", FIRST), ("note", FIRST), ("export", FIRST)],
        *[("repair", SECOND), ("export", SECOND)],
    ]
    assert f'"{FIRST}", "{SECOND}"' in run("verify", second, "--require-valid").stdout
    assert run("verify", first).exit_code == 0


@pytest.mark.slow
def test_an_approval_stands_when_there_is_nothing_to_repair(tmp_path):
    repair(SAMPLES / "split-export", tmp_path / "out")
    assert run("verify", tmp_path / "out", "--require-approval").exit_code == 0


def test_a_changed_export_is_neither_continued_nor_carried(path, tmp_path):
    changed = shutil.copytree(SAMPLES / "split-export", tmp_path / "changed")
    (changed / "split.csv").write_text("id\n")
    for arguments in ([changed], [path, "--carry", changed]):
        result = run("repair", *arguments, "-o", tmp_path / "out", "--reviewer", FIRST)
        assert (result.exit_code, "split.csv: " in result.stderr) == (2, True)
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
def test_a_revoked_link_stays_revoked_in_a_larger_split_and_only_new_leaks_are_listed(path, tmp_path):
    review = pets.revoked(pets.revoked(read_review(path), "cat-3", "cat-4"), "=owl", "owl-é")
    head = export(review, tmp_path / "earlier", FIRST).head
    grown = pets.document()
    del grown["links"][-1], grown["link_evidence"][-1]
    grown["cases"] += [{"id": "fox-1", "partition": "train"}, {"id": "fox-2", "partition": "test"}]
    grown["links"] += [["fox-2", "fox-1"], ["cat-4", "cat-3"]]
    grown["link_evidence"] += [None, None]
    larger, out = write_json(tmp_path / "larger.json", grown), tmp_path / "out"
    said = repair(larger, out, "--carry", tmp_path / "earlier", "--strategy", "none").stdout
    stale, news = said.split("Not carried:")[1].split("New since then")
    assert '"=owl" – "owl-é"' in stale
    assert ("fox-1" in news, "cat-" in news, "dog-" in news) == (True, False, False)
    written = json.loads((out / "split.json").read_bytes())
    assert not [link for link in written["links"] if set(link) == {"cat-3", "cat-4"}]
    assert [members[0] for members in written["mixed"]] == ["cat-1", "dog-1", "fox-1"]
    assert events_of(out)[1]["options"] == {"earlier_head": head}

    repair(larger, tmp_path / "repaired", "--carry", out, "--strategy", "fewest-moves")
    assert [event["action"] for event in events_of(tmp_path / "repaired")] == [
        "open",
        "carry",
        "repair",
        "export",
    ]
    assert (placed(tmp_path / "repaired")["cat-3"], placed(tmp_path / "repaired")["cat-4"]) == (
        "train",
        "validation",
    )


@pytest.mark.slow
def test_a_carry_that_changes_nothing_still_records_the_earlier_head(path, tmp_path):
    head = export(read_review(path), tmp_path / "earlier", FIRST).head
    repair(path, tmp_path / "out", "--carry", tmp_path / "earlier", "--strategy", "none")
    assert events_of(tmp_path / "out")[1]["options"] == {"earlier_head": head}


@pytest.mark.parametrize(
    "content",
    [
        "dog-3\nowl-é\n".encode(),
        "dog-3\r\nowl-é".encode("utf-8-sig"),
        "dog-3\r\n\r\nowl-é\r\n".encode("utf-16"),
        " dog-3\t\rowl-é \rdog-3\r".encode(),
    ],
)
def test_a_lock_file_is_read_as_people_save_it(path, tmp_path, content):
    (tmp_path / "lock.txt").write_bytes(content)
    repair(path, tmp_path / "out", "--lock", tmp_path / "lock.txt", "--strategy", "fewest-moves")
    assert events_of(tmp_path / "out")[1]["options"]["locked"] == ["dog-3", "owl-é"]
    assert [placed(tmp_path / "out")[name] for name in ("dog-1", "=owl")] == ["test", "validation"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"dog-3\nDog-4\n", 'line 2: "Dog-4" is not the id'),
        ("dog-3\nowl-é".encode("cp1252"), "line 2, column 5"),
    ],
)
def test_a_fault_in_a_lock_file_is_located(path, tmp_path, content, message):
    (tmp_path / "lock.txt").write_bytes(content)
    result = run("repair", path, "--dry-run", "--lock", tmp_path / "lock.txt")
    assert (result.exit_code, message in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("options", "code", "words"),
    [
        ("--dry-run", 0, "keep-test excludes 6 cases"),
        (f"--dry-run --lock {os.devnull}", 0, os.devnull),
        ("--dry-run -o out --reviewer R", 0, "Nothing was written"),
        ("-o out", 2, "--reviewer NAME"),
        ("--reviewer R", 2, "-o DIR"),
        ("-o out --reviewer R --protect train --protect test", 1, "The nearest plan"),
        ("-o out --reviewer R --strategy reject-errors", 2, "--strategy"),
        ("-o out --reviewer R --lock absent.txt", 2, "absent.txt: "),
        ("-o out --reviewer R --carry chains", 2, "chains: "),
        ("-o pets.json --reviewer R", 2, "pets.json: "),
        ("-o link --reviewer R", 2, "link: "),
        ("-o chains --reviewer R", 2, "--force"),
        ("-o . --reviewer R --force", 2, "pets.json"),
        ("-o pets.json --reviewer R --force", 2, "pets.json: "),
        ("-o split --reviewer R --carry split --force", 2, "split: "),
        ("-o split/out --reviewer R --carry split", 2, "split/out: "),
    ],
)
def test_what_writes_nothing(path, tmp_path, monkeypatch, options, code, words):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "link").symlink_to(path)
    for kind in ("split", "chains"):
        shutil.copytree(SAMPLES / f"{kind}-export", tmp_path / kind)
    before = {each: each.stat().st_mtime_ns for each in tmp_path.rglob("*")}
    result = run("repair", path.name, *options.split())
    assert (result.exit_code, words in result.output) == (code, True), result.output
    assert {each: each.stat().st_mtime_ns for each in tmp_path.rglob("*")} == before


def test_chains_are_exported_only_as_they_stand(tmp_path):
    chains = ROOT / "resources" / "examples" / "chains.json"
    for options in ([], ["--strategy", "none", "--protect", "test"]):
        assert run("repair", chains, "--dry-run", *options).exit_code == 2
    repair(chains, tmp_path / "out", "--strategy", "none")
    assert json.loads((tmp_path / "out" / "chains.json").read_bytes()) == json.loads(chains.read_bytes())


@pytest.mark.slow
def test_degree_strategies_reject_what_the_checks_find(tmp_path):
    data = shutil.copytree(SAMPLES / "degree-tasks-1", tmp_path / "data")
    next(data.rglob("000001.png")).unlink()
    for name, options in (("warnings", []), ("errors", ["--strategy", "reject-errors"])):
        assert "Rejects 1 of 2" in repair(data, tmp_path / name, *options).stdout
        assert events_of(tmp_path / name)[1]["options"] == {"strategy": f"reject-{name}"}
        assert run("check", tmp_path / name / "dataset").exit_code == 0
    assert run("repair", data, "--dry-run", "--strategy", "fewest-moves").exit_code == 2


@pytest.mark.parametrize("name", ["cifar10", "pdbbind", "ham10000", "netgpi 0.3"])
def test_on_real_data_every_strategy_gives_a_valid_export_and_leaves_the_original(
    tmp_path_factory, tmp_path, name
):
    path = real_file(name, tmp_path_factory.getbasetemp())
    before = path.read_bytes(), path.stat().st_mtime_ns, sorted(path.parent.glob("*.json"))
    into = read_review(path).state.split.partitions[0]
    for strategy in (["fewest-moves"], ["keep-sizes"], ["fewest-drops"], ["into", "--into", into]):
        out = tmp_path / strategy[0]
        repair(path, out, "--strategy", *strategy)
        assert run("check", out / "split.json").exit_code == 0
        assert (out / "original.json").read_bytes() == before[0]
    assert (path.read_bytes(), path.stat().st_mtime_ns, sorted(path.parent.glob("*.json"))) == before


@pytest.mark.slow
def test_on_real_degree_tasks_no_warning_is_left(tmp_path):
    repair(real_data("trace"), tmp_path / "out")
    assert run("check", tmp_path / "out" / "dataset").exit_code == 0
