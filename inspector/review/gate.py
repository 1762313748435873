"""A check's result in the forms that CI services show: a Markdown summary, and JUnit XML."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from inspector.base.errors import explained_os_errors, refusal
from inspector.base.output import check_place, staged_file
from inspector.base.spelling import AS_FLAGS
from inspector.base.verdict import Status
from inspector.base.words import shown
from inspector.base.written import JUNIT_SUITE, SUMMARY_HEADING, is_markdown

_OUTCOMES = {Status.CLEAN: "passed", Status.FINDINGS: "failed", Status.INCONCLUSIVE: "inconclusive"}


@dataclass(frozen=True)
class GateReports:
    summary: Path | None = None
    junit: Path | None = None

    def __bool__(self) -> bool:
        return bool(self.summary or self.junit)

    def check_places(self, inputs: Sequence[Path]) -> None:
        """Raise InputError if a report would change data. `inputs` include the command's other outputs."""
        taken = set(map(os.path.realpath, inputs))
        for path in filter(None, (self.summary, self.junit)):
            with explained_os_errors(path, "written"):
                check_place(path, inputs)
                if os.path.realpath(path) in taken:
                    raise refusal(path, "The command already writes this file.", "Choose another name.")
                taken.add(os.path.realpath(path))
                if path == self.summary and not is_markdown(path):
                    cause = "This file is not Markdown, so no summary is added to it."
                    raise refusal(path, cause, "Name a new file, or one that ends in .md.")
                if path == self.junit and path.is_file() and not _is_ours(path):
                    raise refusal(
                        path, "This file is not a JUnit report of this program.", "Choose another name."
                    )

    def write(self, name: str, status: Status, lines: Sequence[str]) -> None:
        """The summary is added to its file, which a CI job shares among its steps."""
        lines = [shown(AS_FLAGS(line), 2000) for line in lines]
        if self.summary is not None:
            with explained_os_errors(self.summary, "written"):
                self.summary.parent.mkdir(parents=True, exist_ok=True)
                with self.summary.open("a", encoding="utf-8") as stream:
                    stream.write(_markdown(shown(name), status, lines))
        if self.junit is not None:
            with staged_file(self.junit, force=True) as staging:
                staging.write_bytes(_junit(shown(name), status, lines))


def _is_ours(junit: Path) -> bool:
    with junit.open("rb") as stream:
        start = stream.read(300)
    return not start or f'<testsuite name="{JUNIT_SUITE}"'.encode() in start


def _markdown(name: str, status: Status, lines: Sequence[str]) -> str:
    """Users' text stands in a code block, behind a longer fence than any that it holds."""
    text = "\n".join([name, *lines])
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"\n{SUMMARY_HEADING} {_OUTCOMES[status]}\n\n{fence}text\n{text}\n{fence}\n"


def _junit(name: str, status: Status, lines: Sequence[str]) -> bytes:
    """An inconclusive result is a failure, since most services count a skipped test as a pass."""
    failures = str(int(status is not Status.CLEAN))
    suites = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(
        suites, "testsuite", name=JUNIT_SUITE, tests="1", failures=failures, errors="0"
    )
    case = ElementTree.SubElement(suite, "testcase", classname=JUNIT_SUITE, name=name)
    if status is Status.CLEAN:
        details = ElementTree.SubElement(case, "system-out")
    else:
        details = ElementTree.SubElement(case, "failure", type=_OUTCOMES[status], message=lines[0])
    details.text = "\n".join(lines)
    text: bytes = ElementTree.tostring(suites, "utf-8", xml_declaration=True)
    return text + b"\n"
