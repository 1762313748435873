"""A part of a file that could hold cases is never passed over in silence."""

import json

import pytest

from tests.support import run

ROWS = "a,train,1\nb,train,2\nc,test,3\n"
LISTS = {"train": ["a1", "b2"], "test": ["c3"]}


def holes(path, *options):
    path.with_name("split.json").unlink(missing_ok=True)
    assert (
        run("import", path, "-o", path.with_name("split.json"), "--searched", "all", *options).exit_code == 0
    )
    stored = json.loads(path.with_name("split.json").read_text())["inspector"].get("holes", [])
    assert run("check", path.with_name("split.json")).exit_code == (3 if stored else 0)
    return stored


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("cases.csv", "z,test,9\nid,split,size\n" + ROWS),
        ("cases.csv", "id,split,size\nz,test,9\n#7,test\n" + ROWS),
        ("cases.json", json.dumps(LISTS | {"extra": [{"id": "a1"}]})),
        ("cases.json", json.dumps(LISTS | {"test_b": {"cats": ["a1"]}})),
    ],
)
def test_it_is_a_hole_until_the_user_says_that_it_holds_no_case(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    (hole,) = holes(tmp_path / name)
    assert hole["kind"] == "unread-part"
    assert holes(tmp_path / name, "--ignore", hole["name"]) == []


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("cases.csv", "My cases\nid,split,size\n# made today\n" + ROWS + "# the end\n"),
        (
            "cases.json",
            json.dumps(LISTS | {"seed": 1, "labels": [0, 1], "info": {"by": "us"}, "train_size": [2]}),
        ),
    ],
)
def test_titles_comments_and_settings_are_no_hole(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    assert holes(tmp_path / name) == []
