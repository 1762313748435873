"""Keep the sizes that a Hugging Face data set states of itself true. `load_dataset` refuses wrong ones."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from inspector.data.layouts.card import CARD
from inspector.data.layouts.listing import short_digest
from inspector.data.layouts.output import Correction, DatasetOutput
from inspector.data.names import Rank, rank_of
from inspector.data.tables.input_file import InputFile

_JSON_FILES = ("state.json", "dataset_info.json", "dataset_infos.json")
_FRONT_MATTER = re.compile(r"(?s)\s*---[ \t]*\r?\n(.*?\n)---")
_Sizes = Mapping[str, tuple[int, int]]  # each partition's size before and after


def write_stated_sizes(read: Iterable[Path], correction: Correction, output: DatasetOutput) -> None:
    """Correct the cards and state files in the data set's folder, and in those that hold the `read` files."""
    if correction.is_empty:
        return
    after = Counter(correction.after)
    sizes = {name: (size, after[name]) for name, size in Counter(correction.before).items()}
    change = correction.after, correction.edits
    restate_sizes(read, sizes, change, output, correction.is_new_split)


def restate_sizes(
    read: Iterable[Path], sizes: _Sizes, change: object, output: DatasetOutput, is_new_split: bool = False
) -> None:
    """The same, from the sizes alone. `change` is any value that differs between two corrections."""
    folders = {
        output.root,
        *(each for path in read for each in path.parents if each.is_relative_to(output.root)),
    }
    for path in (folder / name for folder in folders for name in (CARD, *_JSON_FILES)):
        if output.copies(path) and path.is_file():
            # A file that cannot be parsed is not what its name says, and is looked through like any other.
            with suppress(ValueError, RecursionError, yaml.YAMLError):
                file = InputFile(path, path.read_bytes())
                text = file.data.decode(json.detect_encoding(file.data))
                if path.name != CARD:
                    new = _resized_json(text, sizes, change)
                elif is_new_split:
                    new = _card_of_new_split(text, output.split_files)
                else:
                    new = _resized_card(text, sizes)
                if new != text:
                    output.write(path, file.stored(new))


def _new_size(name: object, stated: object, sizes: _Sizes) -> int | None:
    """A card may say `validation` of the files named `dev`, and `test` of those named `eval`."""

    def ranks(partition: str) -> set[Rank]:
        return {rank_of(partition), *([Rank.TEST] if "eval" in partition.lower() else [])}

    names = [str(name)] if name in sizes else [each for each in sizes if rank_of(str(name)) in ranks(each)]
    choices = [*([each] for each in names), names]  # `load_dataset` may join several of ours
    fitting = (each for each in choices if each and str(sum(sizes[one][0] for one in each)) == str(stated))
    return next((sum(sizes[one][1] for one in each) for each in fitting), None)


def _members(node: Any) -> dict[str, Any]:
    return {str(key.value): value for key, value in node.value} if isinstance(node, yaml.MappingNode) else {}


def _items(node: Any) -> list[Any]:
    return list(node.value) if isinstance(node, yaml.SequenceNode) else [node]


def _stated_splits(front_matter: str) -> Iterator[dict[str, Any]]:
    """Those of the default configuration, since that is the one that was read."""
    card = _members(yaml.compose(front_matter, yaml.SafeLoader))
    configs, infos = (list(map(_members, _items(card.get(key)))) for key in ("configs", "dataset_info"))
    defaults = (
        each for each in configs if "default" in each and str(each["default"].value).lower() == "true"
    )
    name = next((each["config_name"].value for each in defaults if "config_name" in each), "default")
    for info in infos:
        if len(infos) == 1 or ("config_name" in info and info["config_name"].value == name):
            yield from map(_members, _items(info.get("splits")))


def _resized_card(text: str, sizes: _Sizes) -> str:
    """Only the numbers change, so that comments and spacing stay."""
    found = _FRONT_MATTER.match(text)
    splits = (
        [each for each in _stated_splits(found[1]) if {"name", "num_examples"} <= each.keys()]
        if found
        else []
    )
    for split in reversed(splits):
        node = split["num_examples"]
        if found and (size := _new_size(str(split["name"].value), node.value, sizes)) is not None:
            start, end = (found.start(1) + mark.index for mark in (node.start_mark, node.end_mark))
            text = f"{text[:start]}{size}{text[end:]}"
    return text


def _card_of_new_split(text: str, files: Mapping[str, Sequence[str]]) -> str:
    found = _FRONT_MATTER.match(text)
    card = yaml.safe_load(found[1]) if found else None
    if not found or not isinstance(card, dict) or card.keys().isdisjoint(("configs", "dataset_info")):
        return text
    info = card.pop("dataset_info", None)
    if isinstance(info, dict) and "features" in info:  # These give the meaning of class numbers.
        card["dataset_info"] = {"features": info["features"]}
    card.pop("configs", None)
    if files:
        entries = [{"split": name, "path": list(paths)} for name, paths in files.items()]
        card["configs"] = [{"config_name": "default", "data_files": entries}]
    return (
        text[: found.start(1)]
        + yaml.safe_dump(card, sort_keys=False, allow_unicode=True)
        + text[found.end(1) :]
    )


def _resized_json(text: str, sizes: _Sizes, change: object) -> str:
    def corrected(members: dict[str, Any]) -> dict[str, Any]:
        if (size := _new_size(str(members.get("name")), members.get("num_examples"), sizes)) is not None:
            members["num_examples"] = size
        if "_fingerprint" in members:  # The library keys its caches by this.
            members["_fingerprint"] = short_digest(repr((members["_fingerprint"], change)).encode())
        return members

    values = json.loads(text, object_hook=corrected)
    return text if values == json.loads(text) else json.dumps(values, indent=2)
