"""On every screen at 1280x720, text is either whole or has a tooltip that gives it whole."""

import pytest
from PySide6.QtWidgets import QLabel

from inspector.base.folders import RESOURCES
from tests.gui.cut_text import cut_without_tooltip
from tests.split.judging.questions import document
from tests.support import write_json

pytestmark = pytest.mark.slow


def with_long_names():
    made, start = document(), "a_rather_long_name_that_only_differs_at_its_end"
    made["partitions"] = [f"{name}_{start}" for name in made["partitions"]]
    made["links"] = [[f"{start}/{end}" for end in link] for link in made["links"]]
    made["cases"].append({"id": "clean", "partition": "train", "label": 1})
    made["inspector"]["columns"] = [{"name": "text", "key": "text"}]
    for case in made["cases"]:
        case["partition"] += f"_{start}"
        case |= {"id": f"{start}/{case['id']}", "label": f"{start}_{case['label']}"}
    return made


def cut_on_the_way(user, *steps):
    """Each step is some keys. Gives all that is cut after any."""
    found = set()
    for keys in ("", *steps):
        user.press(*keys.split())
        found.update(cut_without_tooltip(user.dialog or user.window))
    return sorted(found)


def test_a_label_that_is_too_narrow_is_noticed(user):
    label = QLabel("More words than there is room for", user.window)
    label.resize(40, 20)
    label.show()
    assert cut_without_tooltip(user.window) == [f"QLabel: {label.text()}"]


def test_the_screens_of_a_split(user, tmp_path):
    user.drop(write_json(tmp_path / f"{'long name ' * 12}.json", with_long_names()))
    gallery = "Right", "Return", "Esc X H", "H A", "Esc Esc"
    graph = "V", "C", "E", "W", "G", "B", "O"
    dialogs = "Q", "Esc T", "Esc S", "Esc D", "Esc Ctrl+R", "Esc Ctrl+E"
    assert cut_on_the_way(user, *gallery, *graph, *dialogs) == []


@pytest.mark.parametrize("example", ["split/split.json", "chains.json", "degree-tasks"])
def test_the_screens_of_the_examples(user, example):
    user.drop(RESOURCES / "examples" / example)
    assert cut_on_the_way(user, "J", "H", "?") == []


def test_every_large_dialog_leaves_room_for_its_title_bar(user, tmp_path):
    user.drop(write_json(tmp_path / "split.json", with_long_names()))
    screen = user.window.screen().availableSize()
    user.window.resize(screen.expandedTo(user.window.size()))  # as if it were maximised
    for keys in "Q", "T", "S", "Ctrl+R", "Ctrl+I", "F1":
        user.press(keys)
        assert user.dialog.height() <= user.window.height() - 30, keys
        user.press("Esc")
