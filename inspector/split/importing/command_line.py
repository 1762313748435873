"""The commands that do what the dialog is set to do."""

import os
from itertools import groupby
from pathlib import Path

from inspector.base.quoting import change_folder, command_line
from inspector.split.importing.options import FILE_FLAGS, Flags, ImportRequest


def command_text(request: ImportRequest, output: Path) -> str:
    """For this system's shell, one command a line."""
    folder = request.cases.absolute().parent
    return "\n".join([change_folder(str(folder)), *map(command_line, commands(request, output, folder))])


def commands(request: ImportRequest, output: Path, folder: Path) -> list[list[str]]:
    """To be run in `folder`. Link options hold for a whole call, so files that differ take a call each."""
    calls: list[tuple[list[Path], Flags]] = [
        ([file.path for file in files], options.flags())
        for options, files in groupby(request.links, lambda file: file.options)
    ]
    case_flags = request.options.flags() | {"searched": list(request.searched)}
    if not calls or any(calls[0][1].get(name) != case_flags.get(name) for name in FILE_FLAGS):
        calls.insert(0, ([], {}))
    lines, cases = [], request.cases
    for number, (files, flags) in enumerate(calls, start=1):
        target = output if number == len(calls) else output.with_name(f"{output.stem}.step{number}.json")
        line = ["inspector", "import", _relative(cases, folder), "-o", _relative(target, folder)]
        line += _arguments(case_flags if number == 1 else {})
        line += _arguments({"links": [_relative(file, folder) for file in files]})
        lines.append(
            line + _arguments({name: value for name, value in flags.items() if f"--{name}" not in line})
        )
        cases = target
    return lines


def _arguments(flags: Flags) -> list[str]:
    words = []
    for name, value in flags.items():
        if value is True:
            words.append(f"--{name}")
        else:
            for item in value if isinstance(value, list) else [value]:
                words += [f"--{name}", item if isinstance(item, str) else repr(item).removesuffix(".0")]
    return words


def _relative(path: Path, folder: Path) -> str:
    path = path.absolute()
    text = str(path.relative_to(folder) if path.is_relative_to(folder) else path)
    return f".{os.sep}{text}" if text.startswith("-") else text
