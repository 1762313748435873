"""No message in the window names a flag or a command."""

import ast
import json
from pathlib import Path

import pytest
from PySide6.QtWidgets import QWidget

import inspector
from inspector.base.options import all_options
from inspector.base.progress import silent
from inspector.base.spelling import command, mentions_in, option
from inspector.evidence.options import FindOptions
from inspector.gui.spelling import COMMANDS, CONTROLS, in_window
from inspector.review.options import REPAIR_OPTIONS, ApplyOptions
from inspector.split.building.request import SCAN_OPTIONS, ImportRequest, ScanRequest
from inspector.split.check_step.scanning import Refused, Scanner
from inspector.split.dealing.options import DrawOptions
from tests.gui.words import COMMAND_LINE, matching, readable
from tests.support import SAMPLES

# What only the command line does. The window leaves out advice that mentions it.
TERMINAL_ONLY = {
    "json",
    "force",
    "case",
    "index",
    "data",
    "signers",
    "prefer",
    "workers",
    "scheduler",
    "models",
}
PACKAGE = Path(inspector.__file__).parent


def mentioned_in_the_core():
    for path in PACKAGE.rglob("*.py"):
        if path.relative_to(PACKAGE).parts[0] not in ("cli", "api"):
            for call in (
                each for each in ast.walk(ast.parse(path.read_bytes())) if isinstance(each, ast.Call)
            ):
                if getattr(call.func, "id", "") in ("option", "command") and isinstance(
                    call.args[0], ast.Constant
                ):
                    yield call.func.id, call.args[0].value


def test_every_option_and_command_that_the_core_can_mention_has_a_control_or_is_known_to_have_none():
    declared = [*SCAN_OPTIONS, *REPAIR_OPTIONS, *all_options(ApplyOptions, DrawOptions)]
    mentioned = {*mentioned_in_the_core(), *(("option", each.name) for each in declared)}
    assert ("option", "group") in mentioned
    lacking = {name for sort, name in mentioned if name not in (CONTROLS if sort == "option" else COMMANDS)}
    assert lacking <= TERMINAL_ONLY


@pytest.mark.slow
def test_every_name_that_a_message_gives_is_written_on_a_control(user, tmp_path):
    seen = []

    def look():
        seen.extend(readable(user.window))
        assert not matching(COMMAND_LINE, user.window)

    (tmp_path / "set").mkdir()
    rows = [
        f"c{n},{('train', 'test')[n % 2]},l{n % 3},Where is parcel {n // 2} that I ordered" for n in range(12)
    ]
    (tmp_path / "set" / "cases.csv").write_text("\n".join(["id,split,label,text", *rows]))
    (tmp_path / "links.csv").write_text("from,to,score\nc0,c1,0.9\nc2,c3,0.8\n")
    user.drop(tmp_path / "set")
    user.click("More options")
    user.click("Draw a new split…")
    look()
    user.click("step-review")
    for keys in ("Ctrl+R", "S", "Ctrl+E"):
        user.press(keys)
        if keys == "Ctrl+E":
            user.click("More options")
        look()
        seen += [each.accessibleName() for each in user.dialog.findChildren(QWidget)]
        user.press("Esc")
    user.drop(tmp_path / "set" / "cases.csv", tmp_path / "links.csv")
    user.click("At least")
    look()
    seen.append(user.dialog.links.threshold.means.accessibleName())
    user.click_row(user.dialog.sources, 0)
    look()
    text = "\n".join(seen)
    titles = {part for title in (*CONTROLS.values(), *COMMANDS.values()) for part in title.split(": ")}
    assert {title for title in titles if title not in text} == set()


@pytest.mark.parametrize(
    ("message", "spelled"),
    [
        (f"Give {option('group', 'patient')}.", "Give “Group by: patient”."),
        (f"Use {option('file', 'PARTITION=GLOB')}.", "Use “Pick files”."),
        (f"Use {command('import')}.", "Use “Import tables”."),
        (
            f"It exists. Choose another name, or replace it with {option('force')}.",
            "It exists. Choose another name.",
        ),
        (f"and 3 more; {option('json')} lists them all.", "and 3 more."),
        (f"It is signed. Add {option('signers', 'a.b')} to check. Go on.", "It is signed. Go on."),
        (f"Add {option('not-yet-known')}. Then give {option('id')}.", "Then give “Id column”."),
        ("A file named --force stays text.", "A file named --force stays text."),
    ],
)
def test_a_mention_names_the_control_and_advice_with_no_control_is_left_out(message, spelled):
    assert in_window(message) == spelled


@pytest.mark.slow
def test_no_fault_hole_or_note_of_the_reading_cases_is_left_with_a_flag():
    messages = []
    for path in sorted((SAMPLES / "reading-cases").glob("*/expected.json")):
        first = path.parent / json.loads(path.read_bytes())["scan"][0]
        source = first if first.exists() else path.parent  # some pick their files by an option
        request = ScanRequest(ImportRequest(source), FindOptions(by=("exact",), workers=1))
        if isinstance(result := Scanner().check(request, False, silent), Refused):
            messages.append(result.error.message)
        else:
            state = result.outcome.state
            messages += *state.assessment.hole_texts, *state.split.metadata.warnings, *result.notes
    assert sum(map(bool, map(mentions_in, messages))) > 5
    assert [text for text in map(in_window, messages) if COMMAND_LINE.search(text)] == []
