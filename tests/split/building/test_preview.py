import json
import pickle
from dataclasses import replace
from unittest.mock import Mock

import pytest

from inspector.base.errors import InputError
from inspector.data.options import CaseOptions
from inspector.evidence.options import FilterOptions, LinkOptions, MatchOptions
from inspector.split.building import import_preview, pipeline
from inspector.split.building.command_text import commands
from inspector.split.building.import_preview import preview_import, write_previewed
from inspector.split.building.opened_files import add_files
from inspector.split.building.pipeline import CachedPipeline
from inspector.split.building.request import ImportRequest, LinkFile
from tests.support import run

SCORED = "from,to,score\na,b,1\na,c,0.5\nc,d,0\n"


def at_least(desk, score):
    return ImportRequest(
        desk.folder / "cases.csv",
        links=(LinkFile(desk.folder / "l.csv", LinkOptions(filtering=FilterOptions(min_score=score))),),
    )


def write(cached, request, output):
    write_previewed(cached, request, preview_import(cached, request), output, output)
    return json.loads(output.read_bytes())


def test_new_threshold_reads_and_matches_nothing_again(desk, monkeypatch):
    desk.save("l.csv", SCORED)
    steps, calls = ("read_listing", "cases_of", "open_links", "read_links", "match_endpoints"), []
    for name in steps:
        step = Mock(wraps=getattr(pipeline, name))
        calls.append(step)
        for module in (pipeline, import_preview):
            monkeypatch.setattr(module, name, step, raising=False)
    cached = CachedPipeline()
    loose = pickle.loads(pickle.dumps(preview_import(cached, at_least(desk, 0))))
    strict = preview_import(cached, at_least(desk, 0.6))
    assert [step.call_count for step in calls] == [1] * len(steps)
    assert (loose.outcome.links, loose.outcome.mixed, loose.outcome.largest) == (3, 1, 4)
    assert (strict.outcome.links, strict.outcome.mixed, strict.outcome.largest) == (1, 0, 2)
    assert (sum(strict.files[0].histogram.links), sum(strict.files[0].histogram.crossing)) == (3, 1)


def test_file_that_was_saved_again_is_read_again(desk):
    desk.save("l.csv", SCORED + "a,gone,1\n")
    cached = CachedPipeline()
    with pytest.raises(InputError, match="gone"):
        write(cached, at_least(desk, 0), desk.folder / "out.json")
    desk.save("l.csv", SCORED)
    assert len(write(cached, at_least(desk, 0), desk.folder / "out.json")["links"]) == 3


def test_commands_give_what_the_dialog_writes(desk):
    desk.save("t.csv", "id,split,g\né,train,1\nb,val,1\nc,test,2\nd,test,3\n".encode("cp1252"))
    request = ImportRequest(
        desk.folder / "t.csv",
        CaseOptions(groups=("g",), renames=(("test", "held out"),), encoding="cp1252"),
        (
            LinkFile(
                desk.folder / desk.save("-l.csv", "from,to,score\né,c,-1\né,d,-9\n"),
                LinkOptions(filtering=FilterOptions(min_score=-2.0)),
            ),
            LinkFile(
                desk.folder / desk.save("rows.csv", "from,to\n2,3\n"),
                LinkOptions(matching=MatchOptions("row")),
            ),
        ),
    )
    write(CachedPipeline(), request, desk.folder / "dialog.json")
    for command in commands(request, desk.folder / "commands.json", desk.folder):
        assert run(*command[1:]).exit_code == 0
    by_dialog, by_commands = (
        json.loads((desk.folder / name).read_bytes()) | {"inspector": None}
        for name in ("dialog.json", "commands.json")
    )
    assert by_dialog == by_commands
    assert len(by_dialog["links"]) == 3
    assert (
        len(
            commands(
                replace(request, options=CaseOptions(), links=request.links[:1] * 2),
                desk.folder / "x.json",
                desk.folder,
            )
        )
        == 1
    )


def test_cases_are_told_from_link_files_in_any_order(desk):
    links = [
        desk.folder / desk.save("l.csv", SCORED),
        desk.folder / desk.save("l.json", {"a": ["b"], "c": ["d"]}),
    ]
    lists = desk.folder / desk.save("lists.json", {"train": ["a"], "test": ["b"]})
    unusual = desk.folder / desk.save("unusual.csv", "AC,cluster\na,1\n")
    for cases in (desk.folder / "cases.csv", lists, unusual):
        assert add_files(CachedPipeline(), None, [*links, cases]) == ImportRequest(
            cases, links=tuple(map(LinkFile, links))
        )


def test_tables_named_after_partitions_are_taken_as_their_folder(desk):
    paths = [desk.folder / desk.save(f"set/{name}.csv", f"id\n{name}\n") for name in ("train", "test")]
    assert add_files(CachedPipeline(), None, paths) == ImportRequest(desk.folder / "set")
