"""A table, or several shards, for each partition: how rows move among the files."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from inspector.base.errors import refusal
from inspector.base.words import listed
from inspector.data.layouts.listing import short_digest
from inspector.data.layouts.output import Correction, DatasetOutput
from inspector.data.layouts.table_files import TableFile
from inspector.data.names import union_parts
from inspector.data.tables.columns import respelled
from inspector.data.tables.input_file import InputFile
from inspector.data.tables.rewrite import TakenRows, rewritten
from inspector.data.tables.text_table import TextTable

TableOpener = Callable[[Path], tuple[InputFile, TextTable]]
_BOOKKEEPING = ("state.json", "dataset_info.json")


@dataclass(frozen=True, eq=False)
class PartitionTables:
    """`open` reads one file again, so that only a shard or two are in memory at a time."""

    files: Sequence[TableFile]
    unions: Sequence[TableFile]
    open: TableOpener

    def write(self, correction: Correction, output: DatasetOutput) -> None:
        last = {file.partition: file for file in self.files}
        for file in self.files:
            arriving = correction.arriving(file.partition) if file is last[file.partition] else []
            if arriving or correction.touches(file.rows):
                kept = self._taken(file, correction.staying(file.rows), correction, file)
                output.write(
                    file.path, rewritten(kept, self._added(arriving, correction, file, kept, output))
                )
        for union in self.unions if not correction.is_empty else ():
            parts = union_parts(union.partition, last)
            rows = [row for row, after in enumerate(correction.after) if after in parts]
            kept = self._taken(union, [], correction, union)
            output.write(union.path, rewritten(kept, self._added(rows, correction, union, kept, output)))
        if correction.leaving or correction.edits:
            _write_bookkeeping(self.files, correction, output)

    def _added(
        self,
        rows: Sequence[int],
        correction: Correction,
        target: TableFile,
        kept: TakenRows,
        output: DatasetOutput,
    ) -> Iterator[TakenRows]:
        for file in self.files:
            if own := [row for row in rows if row in file.rows]:
                taken = self._taken(file, own, correction, target)
                names = [taken.aliases.get(name, name) for name in taken.table.cells.columns]
                if lost := [
                    name for name in names if kept.table.cells.width and name not in kept.table.cells.columns
                ]:
                    text = f"Rows moved to {output.name_of(target.path)} lose {listed(lost)}, which it lacks."
                    output.notes.append(text)
                yield taken

    def _taken(
        self, file: TableFile, rows: Sequence[int], correction: Correction, target: TableFile
    ) -> TakenRows:
        opened, table = self.open(file.path)
        edits = correction.edits_within(file.rows)
        own = respelled(list({name for cells in edits.values() for name in cells}), table.cells.columns)
        edits = {row: {own.get(name, name): cells[name] for name in cells} for row, cells in edits.items()}
        taken = TakenRows(table, opened, [row - file.rows.start for row in rows], edits)
        for name in {name for cells in taken.edits.values() for name in cells}.difference(
            table.cells.columns
        ):
            raise refusal(
                file.path, f"Has no column {listed([name])} for a new label.", "Add it, and import again."
            )
        mirrors = [
            name
            for name in table.cells.columns
            if len(table.cells) and (table.column(name) == file.partition).all()
        ]
        if mirrors and target.partition != file.partition:  # a column such as `split` says where a row is
            edits = {
                row: {
                    **taken.edits.get(row, {}),
                    **dict.fromkeys(mirrors, str(correction.after[row + file.rows.start])),
                }
                for row in taken.rows
            }
            taken = replace(taken, edits=edits)
        aliases = respelled(table.cells.columns, target.columns)
        if file.id and target.id and file.id != target.id:
            aliases[file.id] = target.id
        return replace(taken, aliases=aliases)


def _write_bookkeeping(files: Sequence[TableFile], correction: Correction, output: DatasetOutput) -> None:
    """Hugging Face refuses a repository that states wrong sizes, and keys its caches by a fingerprint."""
    sizes = {name: (size, correction.after.count(name)) for name, size in Counter(correction.before).items()}
    folders = {folder for file in files for folder in file.path.parents if folder.is_relative_to(output.root)}
    for path in (
        folder / name for folder in folders for name in ("README.md", *_BOOKKEEPING, "dataset_infos.json")
    ):
        if output.copies(path):
            with suppress(ValueError):  # then it is not the file that its name suggests
                text = path.read_bytes().decode()
                if (
                    new := _resized_card(text, sizes)
                    if path.suffix == ".md"
                    else _resized_json(text, sizes, correction)
                ) != text:
                    output.write(path, new.encode())


def _resized_card(text: str, sizes: Mapping[str, tuple[int, int]]) -> str:
    for name, (old, new) in sizes.items():
        entry = (
            rf"(?m)(^ *- name: ['\"]?{re.escape(name)}['\"]?\s+(?:num_bytes: \S+\s+)?num_examples: ){old}\b"
        )
        text = re.sub(entry, rf"\g<1>{new}", text)
    return text


def _resized_json(text: str, sizes: Mapping[str, tuple[int, int]], correction: Correction) -> str:
    def corrected(members: dict[str, Any]) -> dict[str, Any]:
        old, new = sizes.get(str(members.get("name")), (-1, -1))
        if members.get("num_examples") == old:
            members["num_examples"] = new
        if "_fingerprint" in members:
            members["_fingerprint"] = short_digest(
                repr((members["_fingerprint"], correction.after, correction.edits)).encode()
            )
        return members

    values = json.loads(text, object_hook=corrected)
    return text if values == json.loads(text) else json.dumps(values, indent=2)
