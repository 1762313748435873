"""Names are proven by SSH signatures, which the real ssh-keygen accepts and no forger can make."""

import os
import shutil
import subprocess
from dataclasses import replace

import pytest

from inspector.chains import edits as chains_edits
from inspector.gui import settings
from inspector.review.kind import Edit
from inspector.review.merging import merge_with_export
from inspector.review.opening import read_review
from inspector.review.options import PlanOptions, RepairRequest
from inspector.review.repairing import plan_carry
from inspector.split.edits import actions
from tests.gui.conftest import user  # noqa: F401
from tests.review import pets
from tests.review.forgery import events_of, reseal
from tests.support import SAMPLES, export, run, write_json

pytestmark = pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="needs OpenSSH")
AUTHOR, LEAD = "Data Author", "lead@example.org"


def make_key(path, kind="ed25519", passphrase=""):
    subprocess.run(["ssh-keygen", "-q", "-t", kind, "-N", passphrase, "-f", path], check=True)
    return path


class Team:
    def __init__(self, folder):
        self.folder, self.split = folder, pets.write(folder)
        (folder / "pictures").mkdir()  # a decision is carried only if its case's file can be compared
        for number, case in enumerate(pets.document()["cases"]):
            (folder / case["path"]).write_text(str(number))
        self.keys = {
            name: make_key(folder / f"key{number}") for number, name in enumerate([AUTHOR, LEAD, "forger"])
        }

    def signers(self, options="", **changed):
        keys = {name: key.with_suffix(".pub").read_text() for name, key in (self.keys | changed).items()}
        (self.folder / "signers").write_text(
            "".join(f'"{name}" {options} {key}' for name, key in keys.items())
        )
        return self.folder / "signers"

    def export(self, command, source, name, reviewer, key=None, *more):
        sign = ["--sign", key or self.keys[reviewer]] if key is not False else []
        more = (*more, "--strategy", "fewest-moves") if command == "repair" else more
        result = run(
            command,
            source,
            *more,
            "-o",
            self.folder / name,
            "--reviewer",
            reviewer,
            "--reason",
            "Why.",
            *sign,
        )
        assert result.exit_code == 0, result.output
        return self.folder / name

    def verify(self, folder, *options, signers=None):
        result = run("verify", folder, "--signers", signers or self.signers(), *options)
        return result.exit_code, result.output


@pytest.fixture
def team(tmp_path, monkeypatch):
    monkeypatch.delenv("SSH_AUTH_SOCK", raising=False)
    return Team(tmp_path)


@pytest.fixture
def signed(team):
    return team.export("repair", team.split, "signed", AUTHOR)


@pytest.mark.slow
def test_ssh_keygen_alone_accepts_each_signature_after_an_approval(team, signed):
    approved = team.export("approve", signed, "approved", LEAD)
    heads = [event["hash"] for event in events_of(approved) if event["action"] == "export"]
    for number, (name, head) in enumerate(zip([AUTHOR, LEAD], heads, strict=True), 1):
        statement = approved / "signatures" / f"{number}.txt"
        options = "-f", team.signers(), "-I", name, "-n", "graph-inspector", "-s", f"{statement}.sig"
        subprocess.run(
            ["ssh-keygen", "-q", "-Y", "verify", *options], input=statement.read_bytes(), check=True
        )
        assert all(text in statement.read_text() for text in (name, head))
    code, said = team.verify(approved, "--require-approval", "--require-valid")
    assert (code, "Names are proven" in said) == (0, True)
    assert "--signers" in run("verify", approved).stdout
    secret = team.keys[AUTHOR].read_bytes().splitlines()[2]
    assert not any(
        secret in path.read_bytes() or b"key0" in path.read_bytes() for path in approved.rglob("*.*")
    )


@pytest.mark.slow
@pytest.mark.parametrize("key", [False, "forger"])
def test_a_consistent_trail_forged_under_anothers_name_is_rejected(team, key):
    forged = team.export("repair", team.split, "forged", AUTHOR, key and team.keys[key])
    assert run("verify", forged).exit_code == 0
    code, said = team.verify(forged)
    assert (code, f'Event 0 names "{AUTHOR}"' in said, "Names are proven" in said) == (1, True, False)


@pytest.mark.slow
def test_a_signed_export_cannot_get_another_report(team, signed):
    (signed / "report.html").write_text("All is well.")
    shutil.move(signed / "signatures", team.folder / "aside")
    reseal(signed)
    shutil.move(team.folder / "aside", signed / "signatures")
    result = run("verify", signed)
    assert (result.exit_code, "signatures/1.txt: " in result.stderr) == (1, True)


@pytest.mark.slow
def test_signing_does_not_vouch_for_anothers_events(team):
    unsigned = team.export("repair", team.split, "unsigned", AUTHOR, False)
    assert team.verify(team.export("approve", unsigned, "approved", LEAD))[0] == 1


@pytest.mark.slow
def test_events_after_an_authors_last_signature_are_not_covered(team, signed):
    assert "Event 3 names" in team.verify(team.export("repair", signed, "later", AUTHOR, False))[1]


@pytest.mark.slow
@pytest.mark.parametrize("files", [["1.txt"], ["1.txt.sig"], ["1.txt", "1.txt.sig"]])
@pytest.mark.parametrize("fate", ["stripped", "copied"])
def test_a_stripped_or_copied_signature_fails_even_without_signers(team, signed, files, fate):
    other = team.export("repair", team.split, "other", AUTHOR)
    for name in files:
        (signed / "signatures" / name).unlink()
        if fate == "copied":
            shutil.copy(other / "signatures" / name, signed / "signatures")
    result = run("verify", signed)
    assert (result.exit_code, "signatures/1.txt" in result.stderr, team.verify(signed)[0]) == (1, True, 1)


@pytest.mark.slow
def test_an_expired_or_unlisted_key_fails_with_its_cause(team, signed):
    code, said = team.verify(signed, signers=team.signers('valid-before="20200101"'))
    assert (code, "expired" in said) == (1, True)
    assert team.verify(signed, signers=team.signers(**{AUTHOR: team.keys[LEAD]}))[0] == 1
    assert team.verify(signed, signers=team.folder / "absent")[0] == 2


@pytest.mark.slow
def test_an_approval_needs_another_name_and_another_key(team, signed):
    own = run("approve", signed, "-o", team.folder / "own", "--reviewer", AUTHOR.upper(), "--reason", "Fine.")
    assert (own.exit_code, (team.folder / "own").exists()) == (2, False)
    approved = team.export("approve", signed, "approved", LEAD, team.keys[AUTHOR])
    shared = team.signers(**{LEAD: team.keys[AUTHOR]})
    assert team.verify(approved, signers=shared)[0] == 0
    code, said = team.verify(approved, "--require-approval", signers=shared)
    assert (code, LEAD in said.split("failed")[1]) == (1, True)


@pytest.mark.slow
@pytest.mark.parametrize("key", ["locked", "absent", "pets.json", "lone.pub", "ssh-ed25519 AAAA", "pasted"])
def test_a_key_that_cannot_sign_is_a_message_and_no_export(team, key, monkeypatch):
    monkeypatch.chdir(team.folder)
    make_key(team.folder / "locked", passphrase="a secret phrase")
    shutil.copy(team.keys[LEAD].with_suffix(".pub"), "lone.pub")
    private = team.keys[LEAD].read_text()
    options = (
        "-o",
        "out",
        "--reviewer",
        AUTHOR,
        "--strategy",
        "none",
        "--sign",
        private if key == "pasted" else key,
    )
    result = run("repair", team.split, *options)
    assert (result.exit_code, private.splitlines()[1] in result.output) == (2, False)
    assert "key" in result.stderr
    assert not [path for path in team.folder.iterdir() if path.is_dir() and path.name != "pictures"]


@pytest.mark.slow
@pytest.mark.parametrize("form", ["file", "literal"])
def test_a_public_key_signs_through_the_agent(team, monkeypatch, form, tmp_path_factory):
    monkeypatch.chdir(tmp_path_factory.mktemp("agent"))  # a socket's path must be short
    with subprocess.Popen(["ssh-agent", "-D", "-a", "socket"], stdout=subprocess.PIPE) as agent:
        try:
            agent.stdout.readline()
            monkeypatch.setenv("SSH_AUTH_SOCK", "socket")
            subprocess.run(["ssh-add", "-q", team.keys[AUTHOR]], check=True, env=os.environ)
            team.keys[AUTHOR].unlink()
            public = team.keys[AUTHOR].with_suffix(".pub")
            key = public if form == "file" else f"key::{public.read_text().strip()}"
            assert team.verify(team.export("repair", team.split, "out", AUTHOR, key))[0] == 0
        finally:
            agent.terminate()


@pytest.mark.slow
def test_a_merge_keeps_both_signatures_and_needs_the_mergers_too(team, signed):
    other = team.export("repair", team.split, "other", LEAD)
    merged = team.export("merge", signed, "merged", "forger", None, other)
    assert [path.read_bytes() for path in sorted(merged.glob("signatures/[12].txt.sig"))] == [
        (each / "signatures" / "1.txt.sig").read_bytes() for each in (signed, other)
    ]
    assert (merged / "merged" / f"{events_of(other)[-1]['hash']}.jsonl").read_bytes() == (
        other / "audit.jsonl"
    ).read_bytes()
    assert team.verify(merged)[0] == 0
    assert team.verify(team.export("merge", signed, "unsigned", "forger", False, other))[0] == 1


def brought_in(team, how, source, reviewer=LEAD):
    """A new export by `reviewer`, signed, that has the decisions of `source`."""
    name = f"{how}-{source.name}"
    if how == "carry":
        return team.export("repair", team.split, name, reviewer, None, "--carry", source)
    other = team.export("repair", team.split, f"other-{name}", reviewer)
    return team.export("merge", source, name, reviewer, None, other)


@pytest.mark.slow
@pytest.mark.parametrize("how", ["merge", "carry"])
@pytest.mark.parametrize("key", [False, "forger"])
def test_a_merge_or_a_carry_proves_no_name_that_was_not_proven_before(team, how, key):
    forged = team.export("repair", team.split, "forged", AUTHOR, key and team.keys[key])
    once = brought_in(team, how, forged)
    for folder in once, brought_in(team, "carry", once):
        code, said = team.verify(folder)
        assert (code, f'"{AUTHOR}"' in said, run("verify", folder).exit_code) == (1, True, 0)


@pytest.mark.slow
def test_a_merger_does_not_sign_for_an_export_that_was_forged_under_their_own_name(team):
    forged = team.export("repair", team.split, "forged", LEAD, team.keys["forger"])
    assert team.verify(brought_in(team, "merge", forged))[0] == 1


@pytest.mark.slow
def test_a_signature_travels_with_its_decisions_through_carries_and_merges(team, signed):
    folder = signed
    for how in "carry", "merge", "carry":
        folder = brought_in(team, how, folder)
        assert team.verify(folder)[0] == 0
    assert AUTHOR in (folder / "changes.csv").read_text()
    assert team.verify(folder, signers=team.signers(**{AUTHOR: team.keys["forger"]}))[0] == 1


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["none", "another decision", "no trail"])
def test_a_listed_signer_cannot_put_a_decision_under_another_name(team, fault):
    fresh = read_review(team.split)
    export(pets.assigned(fresh, "cat-1", "test", AUTHOR), team.folder / "own", AUTHOR, key=team.keys[AUTHOR])
    edit = plan_carry(fresh, team.folder / "own", RepairRequest(PlanOptions("none"))).edit
    if fault == "another decision":
        edit = replace(edit, change=pets.assigned(fresh, "cat-1", "validation").change_of(1))
    elif fault == "no trail":  # as release 0.2.0 carried
        edit = replace(edit, earlier_files={})
    export(fresh.edited(edit, LEAD), team.folder / "out", LEAD, key=team.keys[LEAD])
    code, said = team.verify(team.folder / "out")
    assert (code, f'"{AUTHOR}"' in said) == ((0, False) if fault == "none" else (1, True))


@pytest.mark.slow
def test_every_sort_of_decision_is_proven_when_the_window_merges_its_own_review(team):
    team.keys |= {pets.FIRST: team.keys[AUTHOR], pets.SECOND: team.keys["forger"]}
    review = pets.reviewed(team.split)
    pair = review.state.split.cases_of(["dog-5", "owl-😀"])[None]
    review = review.edited(Edit("confirm", actions.confirm(review.state, pair)), pets.FIRST)
    export(review, team.folder / "first", pets.FIRST, key=team.keys[pets.FIRST])
    theirs = team.export("approve", team.folder / "first", "theirs", pets.SECOND)
    ours = pets.assigned(read_review(team.split), "dog-2", "test", LEAD)
    export(
        merge_with_export(ours, theirs).review([], LEAD, "Both."),
        team.folder / "out",
        LEAD,
        key=team.keys[LEAD],
    )
    assert team.verify(team.folder / "out")[0] == 0


@pytest.mark.slow
def test_decisions_on_chains_are_proven_when_a_carry_gives_their_rows_other_numbers(team):
    review = read_review(write_json(team.folder / "old.json", [["A", "X"]]))
    review = review.edited(Edit("add", chains_edits.add(review.state, "X", "true")), AUTHOR)
    export(review, team.folder / "old", AUTHOR, key=team.keys[AUTHOR])
    new = read_review(write_json(team.folder / "new.json", [["B", "A"], ["A", "X"]]))
    new = new.edited(plan_carry(new, team.folder / "old", RepairRequest()).edit, LEAD)
    export(new, team.folder / "new", LEAD, key=team.keys[LEAD])
    assert team.verify(team.folder / "new", "--require-valid")[0] == 0


@pytest.mark.slow
@pytest.mark.parametrize("name", ["Doe, Jane", "Doe,Jane", "Doe, Jane, Jr."])
def test_a_name_with_a_comma_verifies(team, name):
    team.keys[name] = make_key(team.folder / "jane")
    assert team.verify(team.export("repair", team.split, "out", name))[0] == 0
    assert team.verify(team.export("repair", team.split, "forged", name, team.keys[LEAD]))[0] == 1


@pytest.mark.slow
def test_a_list_of_names_shares_a_key_but_a_name_with_a_comma_is_no_list(team):
    folder = team.export("repair", team.split, "out", "Doe", team.keys[LEAD])
    codes = [
        team.verify(folder, signers=team.signers(**{names: team.keys[LEAD]}))[0]
        for names in ("Doe,Roe", "Doe, Jane")
    ]
    assert codes == [0, 1]


def test_an_export_of_an_earlier_release_verifies_as_unsigned(team):
    result = run("verify", SAMPLES / "split-export")
    assert (result.exit_code, "the export is not signed" in result.stdout) == (0, True)
    assert team.verify(SAMPLES / "split-export")[0] == 1


@pytest.mark.slow
def test_the_window_signs_and_keeps_the_signatures_over_a_restart(team, signed, user):  # noqa: F811
    settings.remember("reviewer", LEAD)
    user.drop(signed)
    user.menu("Review", "Approve…")
    user.answer("Checked.")
    user.restart()
    user.drop(team.split)
    user.press("Ctrl+E")
    user.aim_export(team.folder / "approved")
    user.click("More options")
    user.click(user.dialog.key)
    user.answer(team.keys[LEAD])
    user.click("Done")
    assert user.notice.startswith(f"Exported to {team.folder / 'approved'}, and signed.")
    assert team.verify(team.folder / "approved", "--require-approval")[0] == 0
    user.restart()
    user.drop(team.split)
    again = user.export(team.folder / "again")
    assert (team.verify(again, "--require-approval")[0], len(list(again.glob("signatures/*.sig")))) == (0, 3)
