"""The command lines that repeat an import, for the window to show."""

import os
from itertools import groupby
from pathlib import Path

from inspector.base.options import Recorded, as_arguments, recorded
from inspector.base.quoting import change_folder, command_line
from inspector.evidence.options import FILE_OPTIONS
from inspector.split.building.request import ImportRequest


def command_text(request: ImportRequest[Path], output: Path) -> str:
    """The commands that repeat an import, one a line, quoted for this system's shell."""
    folder = request.cases.absolute().parent
    return "\n".join([change_folder(str(folder)), *map(command_line, commands(request, output, folder))])


def commands(request: ImportRequest[Path], output: Path, folder: Path) -> list[list[str]]:
    """The commands to run in `folder`. Link files with different options need a command each."""
    calls: list[tuple[list[Path], Recorded]] = [
        ([file.path for file in files], options.recorded())
        for options, files in groupby(request.links, lambda file: file.options)
    ]
    case_flags = recorded(request.options) | {"searched": list(request.searched)}
    if not calls or any(calls[0][1].get(name) != case_flags.get(name) for name in FILE_OPTIONS):
        calls.insert(0, ([], {}))
    lines, cases = [], request.cases
    for number, (files, flags) in enumerate(calls, start=1):
        target = output if number == len(calls) else output.with_name(f"{output.stem}.step{number}.json")
        line = ["inspector", "import", _relative(cases, folder), "-o", _relative(target, folder)]
        line += as_arguments(case_flags if number == 1 else {})
        line += as_arguments({"links": [_relative(file, folder) for file in files]})
        lines.append(
            line + as_arguments({name: value for name, value in flags.items() if f"--{name}" not in line})
        )
        cases = target
    return lines


def _relative(path: Path, folder: Path) -> str:
    path = path.absolute()
    text = str(path.relative_to(folder) if path.is_relative_to(folder) else path)
    return f".{os.sep}{text}" if text.startswith("-") else text
