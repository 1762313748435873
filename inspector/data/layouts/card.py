"""The card of a Hugging Face repository: a README.md whose front matter says which files each split has."""

import posixpath
import re
from dataclasses import dataclass
from typing import Any

import yaml

from inspector.base.errors import refusal
from inspector.base.spelling import option
from inspector.base.words import listed, quoted
from inspector.data.files import glob_test
from inspector.data.inventory import MissingPath
from inspector.data.layouts.listing import DatasetSource
from inspector.data.tables.input_file import open_source

CARD = "README.md"
_FRONT_MATTER = re.compile(r"(?s)\s*---[ \t]*\n(.*?\n)---")
_HINT = "Correct the front matter there."


@dataclass(frozen=True)
class Card:
    files: dict[str, list[str]]  # by split; none where the card leaves it to the files' names
    missing: list[MissingPath]


def read_card(source: DatasetSource) -> Card | None:
    """The configuration that `load_dataset` reads when it is given none. None if there is no card."""
    if (values := _front_matter(source)) is None:
        return None
    configs = values.get("configs")
    if not isinstance(configs, list) or not configs or not all(isinstance(each, dict) for each in configs):
        return Card({}, [])
    card = Card({}, [])
    for split, pattern in _patterns(source, _default_config(source, configs)):
        fits = glob_test([pattern])
        if names := list(filter(fits, source.files)):
            card.files[split] = list(dict.fromkeys([*card.files.get(split, ()), *names]))
        elif not any(map(fits, source.all_files)):
            card.missing.append(MissingPath(CARD, pattern))
    return card


def _front_matter(source: DatasetSource) -> dict[str, Any] | None:
    path = source.path / CARD
    if not source.is_folder or not path.is_file() or source.is_ignored(CARD):
        return None
    with path.open("rb") as stream:  # most READMEs are no cards, and may be in any encoding
        if b"---" not in stream.read(20).replace(b"\0", b""):
            return None
    if not (found := _FRONT_MATTER.match(open_source(path, source.options.encoding).unix_text)):
        return None
    try:
        values = yaml.safe_load(found[1])
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        place = f"line {mark.line + 2}" if (mark := getattr(error, "problem_mark", None)) else ""
        raise refusal(path, "The card's front matter is not valid YAML.", _HINT, place) from error
    return values if isinstance(values, dict) else None


def _default_config(source: DatasetSource, configs: list[dict[str, Any]]) -> dict[str, Any]:
    defaults = [each for each in configs if each.get("default") or each.get("config_name") == "default"]
    if len(configs) == 1 or defaults:
        return (defaults or configs)[0]
    names = [str(each.get("config_name")) for each in configs]
    picking = " ".join(
        option("file", f"{split}={pattern}") for split, pattern in _patterns(source, configs[0])
    )
    raise refusal(
        source.path / CARD,
        f"The card describes several data sets, {listed(names)}, and none is the default.",
        f"Pick one by its files. For {quoted(names[0])}, give {picking or option('file', 'PARTITION=GLOB')}.",
    )


def _patterns(source: DatasetSource, config: dict[str, Any]) -> list[tuple[str, str]]:
    """Each split with each of its patterns. Files that are given with no split are `train`."""
    stated, patterns = config.get("data_files") or [], []
    if isinstance(stated, dict):
        stated = [{"split": split, "path": paths} for split, paths in stated.items()]
    for entry in stated if isinstance(stated, list) else [stated]:
        split, paths = (
            (entry.get("split"), entry.get("path")) if isinstance(entry, dict) else ("train", entry)
        )
        for path in paths if isinstance(paths, list) else [paths]:
            if split is None or not isinstance(path, str):
                raise refusal(
                    source.path / CARD, "An entry of data_files lacks its split or its path.", _HINT
                )
            patterns.append((str(split), posixpath.join(str(config.get("data_dir") or ""), path)))
    return patterns
