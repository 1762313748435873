"""`check`, `render` and the window's command, as a script or a CI job meets them."""

import json
import os
import subprocess
import sys
import xml.etree.ElementTree as ElementTree

import pytest
from PIL import Image

import inspector
from inspector.base.folders import RESOURCES
from inspector.split.model import LIMITS_OF_THE_CHECK
from tests.split.oracle import document_of
from tests.support import real_data, run, write_json

EXAMPLES = RESOURCES / "examples"


def process(*arguments, python=(), **environment):
    unset = "DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"
    env = {name: value for name, value in os.environ.items() if name not in unset} | environment
    command = [sys.executable, *python, "-m", "inspector", *map(str, arguments)]
    return subprocess.run(
        command, capture_output=True, encoding="utf-8", errors="replace", env=env, check=False
    )


@pytest.mark.parametrize(
    ("content", "result", "code"),
    [
        (document_of({"x": "A", "y": "B"}), {"components": [["A"], ["B"]], "mixed": [], "valid": True}, 0),
        (
            document_of({"x": "A", "y": "B"}, ["A B"]),
            {"components": [["A", "B"]], "mixed": [["A", "B"]], "valid": False},
            1,
        ),
        ({"cases": 3, "links": []}, {"error": "split-input"}, 2),
        ([["E10", "E1"], ["E1", "TRUE"]], ["E1:true", "E10:true"], 0),
        ({"links": [["A", "B"], ["B", "A"]]}, ["INVALID"], 1),
        ([], ["INVALID"], 2),
    ],
)
def test_the_command_and_the_function_give_the_same_result(tmp_path, content, result, code):
    path = write_json(tmp_path / "input.json", content)
    printed = run("check", path, "--json")
    assert (json.loads(printed.stdout), printed.exit_code, run("check", path).exit_code) == (
        result,
        code,
        code,
    )
    assert bool(printed.stderr) == (code == 2)
    evaluate = inspector.evaluate_split if isinstance(result, dict) else inspector.evaluate_chains
    assert evaluate(content) == result


def test_the_kind_can_be_forced(tmp_path):
    result = run(
        "check", write_json(tmp_path / "a.json", {"links": [["A", "true"]]}), "--json", "--kind", "split"
    )
    assert (result.stdout, result.exit_code) == ('{"error":"split-input"}\n', 2)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("absent.json", None, "cannot be read"),
        ("empty.json", "", "The file is empty"),
        ("cases.csv", "id,split\na,train\n", "inspector import"),
        ("other.json", '{"train": ["a"]}', "inspector import"),
    ],
)
def test_what_is_no_graph_is_refused_with_what_to_do(tmp_path, name, text, message):
    if text is not None:
        (tmp_path / name).write_text(text)
    result = run("check", tmp_path / name)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


@pytest.mark.parametrize("links", [[], ["A B"], ["A A"]])
def test_every_verdict_states_the_limits_of_the_check(tmp_path, links):
    path = write_json(tmp_path / "split.json", document_of({"x": "A", "y": "B"}, links))
    assert LIMITS_OF_THE_CHECK in run("check", path).stdout


@pytest.mark.slow
def test_a_warning_at_import_stays_with_the_verdict(tmp_path):
    (tmp_path / "cases.csv").write_text("id,split\na,train\nb,train\nc,test\n")
    (tmp_path / "links.csv").write_text("from,to\na,b\na,x\n")
    run(
        "import",
        tmp_path / "cases.csv",
        "--drop-unknown",
        "--links",
        tmp_path / "links.csv",
        "-o",
        tmp_path / "split.json",
    )
    assert "Warning at import" in run("check", tmp_path / "split.json").stdout
    run("repair", tmp_path / "split.json", "-o", tmp_path / "export", "--reviewer", "me")
    assert "Warning at import" in (tmp_path / "export" / "report.html").read_text("utf-8")


@pytest.mark.slow
@pytest.mark.parametrize(("name", "components", "mixed"), [("cifar10", 59_680, 268), ("pdbbind", 18_961, 82)])
def test_real_splits_have_their_known_counts(name, components, mixed):
    result = json.loads(run("check", real_data(f"{name}/split.json"), "--json").stdout)
    assert (len(result["components"]), len(result["mixed"])) == (components, mixed)


@pytest.mark.slow
def test_checking_a_split_loads_neither_qt_nor_scipy():
    imports = process("check", EXAMPLES / "split" / "split.json", python=["-X", "importtime"]).stderr
    assert "polars" in imports
    assert "PySide6" not in imports
    assert "scipy" not in imports


@pytest.mark.slow
def test_ids_reach_a_console_that_cannot_show_them(tmp_path):
    path = write_json(tmp_path / "split.json", document_of({"x": "猫", "y": "B"}, ["猫 B"]))
    assert json.loads(process("check", path, "--json", PYTHONIOENCODING="cp1252").stdout)["mixed"] == [
        ["B", "猫"]
    ]
    done = process("check", path, PYTHONIOENCODING="cp1252")
    assert (done.returncode, "\\u732b" in done.stdout, "Traceback" in done.stderr) == (1, True, False)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize("environment", [{}, {"QT_QPA_PLATFORM": "no-such-platform"}])
def test_without_a_display_the_window_points_to_check(environment):
    result = process(**environment)
    assert result.returncode == 2
    assert "no display" in result.stderr
    assert "inspector check" in result.stderr


def test_a_mistyped_command_is_named():
    result = run("chekc", "split.json")
    assert result.exit_code == 2
    assert '"chekc" is neither a command nor a file' in result.stderr


@pytest.mark.parametrize(
    ("example", "options", "text"),
    [
        ("split/split.json", [], "crossing link"),
        ("split/split.json", ["--case", "photo-396"], "photo-511"),
        ("chains.json", [], "true"),
        ("degree-tasks", ["--index", "1"], "counted"),
    ],
)
def test_each_kind_renders_as_svg(tmp_path, example, options, text):
    assert run("render", EXAMPLES / example, "-o", tmp_path / "out.svg", *options).exit_code == 0
    assert text in " ".join(ElementTree.parse(tmp_path / "out.svg").getroot().itertext())


@pytest.mark.slow
def test_a_png_needs_no_display(tmp_path):
    assert process("render", EXAMPLES / "split" / "split.json", "-o", tmp_path / "out.png").returncode == 0
    with Image.open(tmp_path / "out.png") as picture:
        assert (0xCF, 0x20, 0x50) in {colour for _, colour in picture.convert("RGB").getcolors(1 << 20)}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "out.pdf"], "out.pdf: "),
        (["-o", "out.svg", "--case", "Photo-396"], 'Did you mean "photo-396"'),
        (["-o", "out.svg", "--index", "0"], "--index is for picture tasks"),
    ],
)
def test_a_refused_render_leaves_no_file(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    result = run("render", EXAMPLES / "split" / "split.json", *arguments)
    assert (result.exit_code, list(tmp_path.iterdir())) == (2, [])
    assert message in result.stderr
