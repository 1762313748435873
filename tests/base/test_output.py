import os

import pytest

from inspector.base.errors import InputError
from inspector.base.output import staged_file, staged_folder
from tests.end_to_end.hardship import bound_by_permissions, read_only


@pytest.fixture
def source(tmp_path):
    (tmp_path / "data").mkdir()
    path = tmp_path / "data" / "input.json"
    path.write_text("input")
    return path


def tree(folder):
    return {path: path.read_bytes() if path.is_file() else None for path in folder.rglob("*")}


def write(stage, target, inputs=(), meanwhile=lambda: None, force=False):
    with stage(target, inputs, force=force) as staging:
        (staging / "file" if stage is staged_folder else staging).write_text("output")
        meanwhile()


def test_output_appears_only_when_it_is_whole(tmp_path):
    file, folder = tmp_path / "new" / "file", tmp_path / "newer" / "folder"
    for stage, target in ((staged_file, file), (staged_folder, folder)):
        with stage(target) as staging:
            (staging / "file" if staging.is_dir() else staging).write_text("output")
            assert [path.name[:12] for path in target.parent.iterdir()] == [".unfinished-"]
        assert list(target.parent.iterdir()) == [target]
    assert file.read_text() == (folder / "file").read_text() == "output"


@pytest.mark.parametrize("stage", [staged_file, staged_folder])
def test_an_interruption_leaves_all_as_it_was(tmp_path, stage):
    def interrupt():
        raise KeyboardInterrupt

    target = tmp_path / "target.json"
    target.mkdir() if stage is staged_folder else target.write_text("earlier")
    before = tree(tmp_path)
    with pytest.raises(KeyboardInterrupt):
        write(stage, target, meanwhile=interrupt, force=True)
    assert tree(tmp_path) == before


@pytest.mark.parametrize("stage", [staged_file, staged_folder])
def test_an_input_is_never_replaced_under_any_spelling_or_link(tmp_path, source, stage, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "soft").symlink_to(source)
    (tmp_path / "hard").hardlink_to(source)
    (tmp_path / "through").symlink_to(source.parent)
    before = tree(tmp_path)
    for spelling in (
        "data/input.json",
        "data/../data/input.json",
        "absent/../data/input.json",
        "soft",
        "hard",
    ):
        for given in (source, tmp_path / "through" / source.name):
            with pytest.raises(InputError):
                write(stage, type(source)(spelling), [given], force=True)
    assert tree(tmp_path) == before


@pytest.mark.parametrize(("stage", "name"), [(staged_file, "input.json"), (staged_folder, "deep/new")])
def test_a_folder_that_is_the_input_gets_no_folder_and_loses_no_file(tmp_path, source, stage, name):
    (tmp_path / "through").symlink_to(source.parent)
    with pytest.raises(InputError):
        write(stage, tmp_path / "through" / name, [source.parent])
    assert list(source.parent.iterdir()) == [source]


def test_a_folder_with_something_in_it_is_kept_even_if_that_came_meanwhile(tmp_path, source):
    for target in (source.parent, source, tmp_path / "absent" / ".." / "data"):
        with pytest.raises(InputError):
            write(staged_folder, target)
    target = tmp_path / "target"
    target.mkdir()
    with pytest.raises(InputError):
        write(staged_folder, target, meanwhile=(target / "theirs").touch)
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["data", "input.json", "target", "theirs"]


def test_force_keeps_a_folder_that_got_a_file_while_its_replacement_was_written(tmp_path):
    target = tmp_path / "target"
    write(staged_folder, target)
    with pytest.raises(InputError):
        write(staged_folder, target, meanwhile=(target / "theirs").touch, force=True)
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["file", "target", "theirs"]


def test_a_link_to_an_empty_folder_is_followed(tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "link").symlink_to("empty")
    write(staged_folder, tmp_path / "link")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "empty" / "file").read_text() == "output"


def test_the_current_folder_is_not_taken_from_under_the_shell(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError):
        write(staged_folder, tmp_path)


@pytest.mark.parametrize("stage", [staged_file, staged_folder])
def test_a_place_that_cannot_be_written_gets_a_message(tmp_path, source, stage):
    (tmp_path / "loop").symlink_to("loop")
    os.mkfifo(tmp_path / "pipe")
    for target in (
        source / "under-a-file",
        tmp_path / ("x" * 300),
        tmp_path / "loop" / "x",
        tmp_path / "pipe",
    ):
        with pytest.raises(InputError):
            write(stage, target)
    with (
        read_only(source.parent),
        bound_by_permissions(),
        pytest.raises(InputError, match="Permission denied"),
    ):
        write(stage, source.parent / "new")
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["data", "input.json", "loop", "pipe"]
