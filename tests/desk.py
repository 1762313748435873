"""A folder to run commands in, and what an import or a scan gave."""

import json
from dataclasses import dataclass

from inspector.base.spelling import AS_FLAGS
from inspector.split.audit import audit
from inspector.split.format.read import read_split
from inspector.split.verdict.assessment import Assessment, assess
from tests.support import run

CASES = "id,split\na,train\nb,train\nc,test\nd,test\n"


@dataclass
class Imported:
    document: dict
    result: dict
    stdout: str
    stderr: str
    assessment: Assessment

    @property
    def cases(self):
        return [(case["id"], case["partition"]) for case in self.document["cases"]]

    @property
    def verdict(self):
        """As the summary gives it, which must be what the written file gives."""
        holes = list(map(AS_FLAGS, self.assessment.hole_texts))
        verdict = "Leaks" if self.result["mixed"] else "Inconclusive" if holes else "No leak found"
        assert sum(line.startswith(verdict) for line in self.stdout.splitlines()) == 1
        assert self.assessment.basis in self.stdout
        assert all(hole in self.stdout for hole in holes)
        return verdict

    @property
    def joined(self):
        """The components of more than one case."""
        return [members for members in self.result["components"] if len(members) > 1]


class Desk:
    """A folder to work in, which starts with cases.csv."""

    def __init__(self, folder):
        self.folder = folder
        self.save("cases.csv", CASES)

    def save(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, str | bytes):
            content = json.dumps(content)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def imports(self, *arguments, output="out.json"):
        outcome = run("import", *arguments, "-o", output, "--force")
        assert outcome.exit_code == 0, outcome.stderr
        data = (self.folder / output).read_bytes()
        split = read_split(data, output)
        result = json.loads(audit(split).to_json())
        return Imported(json.loads(data), result, outcome.stdout, outcome.stderr, assess(split))

    def refuses(self, *arguments):
        outcome = run("import", *arguments, "-o", "refused.json")
        assert outcome.exit_code == 2, outcome.stdout
        assert not (self.folder / "refused.json").exists()
        return outcome.stderr

    def data_set(self, files):
        """Save files by their path within the folder `set`."""
        for name, content in files.items():
            self.save(f"set/{name}", content)
        return "set"

    def scans(self, *arguments):
        """The report of a scan that saves out.json."""
        outcome = run("scan", *arguments, "-o", "out.json", "--force", "--json", "--workers", 1)
        assert outcome.exit_code != 2, outcome.stderr
        return json.loads(outcome.stdout)
