import pytest

from inspector import import_split
from inspector.base.errors import InputError
from tests.support import run


def test_existing_output_is_refused_before_reading_and_replaced_only_by_force(desk):
    output = desk.folder / desk.save("out.json", "mine")
    outcome = run("import", "absent.csv", "-o", output)
    assert (outcome.exit_code, "--force" in outcome.stderr) == (2, True)
    with pytest.raises(InputError, match="force"):
        import_split("cases.csv", output)
    assert output.read_text() == "mine"
    assert import_split("cases.csv", output, force=True, searched="all").verdict == "No leak found"
    assert '"cases"' in output.read_text()


@pytest.mark.parametrize(
    ("cases", "output"),
    [
        ("out.json", "out.json"),
        ("set", "set/new.json"),
        ("set", "set/test/b"),
        ("t.csv", "set/train/a"),
        ("t.csv", "gone.json"),
        ("out.json", "set/train/a"),
    ],
)
def test_input_is_never_written_to_even_by_force(desk, cases, output):
    desk.save("set/train/a", "a")
    desk.save("set/test/b", "b")
    desk.imports(desk.save("t.csv", "id,split,path\na,train,./set/train/a\nb,test,gone.json\n"))

    def files():
        return {path: path.read_bytes() for path in desk.folder.rglob("*") if path.is_file()}

    before, outcome = files(), run("import", cases, "-o", output, "--force")
    assert (outcome.exit_code, files()) == (2, before)
