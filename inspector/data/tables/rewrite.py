"""Write a table again in its own format, with some rows left out, edited, or added from other tables."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import msgspec
import polars as pl

from inspector.base.errors import refusal
from inspector.base.jsonfile import starts_with, unmasked
from inspector.base.words import quoted
from inspector.data.tables.frame import arrow_table
from inspector.data.tables.input_file import ARROW_FILE, InputFile
from inspector.data.tables.records import is_json_lines
from inspector.data.tables.text_table import Dialect, TextTable

CellEdits = Mapping[int, Mapping[str, str]]  # by row, the new text of some columns
Json = bytes | msgspec.Raw


@dataclass(frozen=True, eq=False)
class TakenRows:
    """Some rows of a table. Without a `file`, there is only the text of their cells."""

    table: TextTable
    file: InputFile | None
    rows: Sequence[int]
    edits: CellEdits = field(default_factory=dict)
    aliases: Mapping[str, str] = field(default_factory=dict)  # a column's name where the rows go

    def cells(self) -> Iterator[dict[str, str | None]]:
        for row, cells in zip(
            self.rows, self.table.cells[list(self.rows)].iter_rows(named=True), strict=True
        ):
            edited = cells | dict(self.edits.get(row, {}))
            yield {self.aliases.get(name, name): text for name, text in edited.items()}

    @property
    def record_numbers(self) -> list[int]:
        """For each row of the table, which line, record or item of the file it is."""
        return (self.table.places.str.extract(r"(\d+)$").cast(pl.Int64) - 1).to_list()


def rewritten(kept: TakenRows, added: Iterable[TakenRows] = ()) -> bytes:
    """The file of `kept` with only those rows, and then the added ones. Titles and comments stay."""
    file = kept.file
    assert file is not None
    if file.is_workbook:
        hint = "Take the export's split.csv, or save the sheet as CSV and import that."
        raise refusal(
            file.path, "The file is a workbook, which cannot be written with its formulas and styles.", hint
        )
    if kept.table.rewrite:
        return file.stored(kept.table.rewrite(kept, added))
    if not file.is_text:
        return file.stored(_typed_file(file, kept, added))
    return file.stored((_text_file if kept.table.dialect else _json_file)(file, kept, added))


def can_add_column(table: TextTable, file: InputFile) -> bool:
    """Whether the table names its columns in a way that `with_new_column` can add to."""
    is_spaced = table.dialect is not None and table.dialect.separator == " "
    is_list_of_rows = table.dialect is None and bool(table.positions)
    return table.has_header and not (is_spaced or is_list_of_rows or file.is_workbook)


def with_new_column(table: TextTable, file: InputFile, name: str, values: Sequence[str | None]) -> bytes:
    """The file with a last column of these values, and without the rows whose value is None."""
    edits = {row: {name: value} for row, value in enumerate(values) if value is not None}
    kept = TakenRows(table, file, list(edits), edits)
    if table.dialect is None:
        return rewritten(kept)
    records, separator = _text_records(file, table.dialect), table.dialect.separator
    numbers = kept.record_numbers
    header = max(at for at in range(numbers[0]) if records[at].strip(f"{separator} \r\n"))
    width = len(_fields(records[header].rstrip("\r\n"), table.dialect))

    def extended(record: str, text: str) -> str:
        line = record.rstrip("\r\n")
        assert table.dialect is not None
        gaps = 1 + max(0, width - len(_fields(line, table.dialect)))
        return line + separator * gaps + _field(text, table) + record[len(line) :]

    records[header] = extended(records[header], name)
    own = [extended(records[numbers[row]], cells[name]) for row, cells in edits.items()]
    return file.stored(_joined_lines(_in_place(records, kept, own, []), file.text))


def _fields(line: str, dialect: Dialect) -> list[str]:
    """With their quotes and spaces."""
    in_quotes, separator = r' *"(?:[^"]|"")*"|' if dialect.is_quoted else "", re.escape(dialect.separator)
    return re.findall(f"({in_quotes}[^{separator}]*){separator}", line + dialect.separator)


def _in_place(records: list[str], kept: TakenRows, own: list[str], added: list[str]) -> list[str]:
    numbers = kept.record_numbers
    slots: list[str | None] = list(records)
    for number in numbers:
        slots[number] = None
    for row, record in zip(kept.rows, own, strict=True):
        slots[numbers[row]] = record
    end = numbers[-1] + 1 if numbers else len(slots)
    return [record for record in (*slots[:end], *added, *slots[end:]) if record is not None]


def _joined_lines(records: list[str], text: str) -> str:
    ending = found[0] if (found := re.search(r"\r\n|\r|\n", text)) else "\n"
    return "".join(record if record.endswith(("\n", "\r")) else record + ending for record in records)


def _text_file(file: InputFile, kept: TakenRows, added: Iterable[TakenRows]) -> str:
    table = kept.table
    assert table.dialect is not None
    records, more = _text_records(file, table.dialect), []
    for taken in added:
        dialect = taken.table.dialect
        has_same_columns = taken.table.positions == table.positions or not (
            table.has_header or taken.table.has_header
        )
        if taken.file and dialect == table.dialect and has_same_columns:
            lines = _text_rows(_text_records(taken.file, table.dialect), taken)
            more += [line.rstrip("\r\n") for line in lines]
        else:
            more += [_new_line(cells, table) for cells in taken.cells()]
    return _joined_lines(_in_place(records, kept, _text_rows(records, kept), more), file.text)


def _text_records(file: InputFile, dialect: Dialect) -> list[str]:
    """The text of each row with its line end. A quoted cell can span lines."""
    lines = io.StringIO(file.text.removesuffix("\x1a"), newline="").readlines()
    if not dialect.is_quoted:
        return lines
    reader = csv.reader(lines, delimiter=dialect.separator, skipinitialspace=dialect.is_spaced)
    ends = [reader.line_num for _ in reader]
    return ["".join(lines[start:end]) for start, end in zip([0, *ends], ends, strict=False)]


def _text_rows(records: list[str], taken: TakenRows) -> list[str]:
    numbers = taken.record_numbers
    return [
        _edited_line(records[numbers[row]], row, taken) if row in taken.edits else records[numbers[row]]
        for row in taken.rows
    ]


def _edited_line(record: str, row: int, taken: TakenRows) -> str:
    """The other cells keep their quotes and spaces."""
    table, line = taken.table, record.rstrip("\r\n")
    assert table.dialect is not None
    separator = table.dialect.separator
    if separator == " ":  # any run of spaces parts two cells, and a path may hold one too
        fields, rest = [], line
        for cell in table.cells.row(row):
            before, found, rest = rest.partition(cell) if cell else ("", "", rest)
            fields += [before, found]
        for name, text in taken.edits[row].items():
            fields[2 * table.cells.columns.index(name) + 1] = text
        return "".join(fields) + rest + record[len(line) :]
    fields = _fields(line, table.dialect)
    for name, text in taken.edits[row].items():
        old = fields[table.positions[name]]
        space = " " * (table.dialect.is_spaced and old.startswith(" "))
        fields[table.positions[name]] = space + _field(text, table, old.lstrip().startswith('"'))
    return separator.join(fields) + record[len(line) :]


def _new_line(cells: Mapping[str, str | None], table: TextTable) -> str:
    assert table.dialect is not None
    fields = [""] * (max(table.positions.values(), default=0) + 1)
    for name, position in table.positions.items():
        fields[position] = _field(cells.get(name) or "", table)
    return table.dialect.separator.join(fields)


def _field(text: str, table: TextTable, was_quoted: bool = False) -> str:
    assert table.dialect is not None
    breaks_row = any(mark in text for mark in (table.dialect.separator, "\r", "\n"))
    if table.dialect.is_quoted and (breaks_row or was_quoted or '"' in text):
        return '"' + text.replace('"', '""') + '"'
    if breaks_row:
        cause = f"The file has no quoted cells, so it cannot hold {quoted(text)}."
        raise refusal(table.file, cause, "Save the tables as CSV or Parquet, and import them again.")
    return text


def _json_file(file: InputFile, kept: TakenRows, added: Iterable[TakenRows]) -> str:
    records, more = _json_records(file), []
    is_bare = not kept.table.has_header and not kept.table.positions  # a list of ids
    for taken in added:
        is_alike = (taken.table.positions, taken.table.has_header) == (
            kept.table.positions,
            kept.table.has_header,
        )
        if taken.file and taken.file.is_json and is_alike and not taken.aliases:
            more += [item.strip() for item in _json_rows(_json_records(taken.file), taken)]
        else:
            more += [_new_item(cells, kept.table, is_bare) for cells in taken.cells()]
    items = _in_place(records, kept, _json_rows(records, kept), more)
    text = _joined_lines(items, file.text) if is_json_lines(file) else "[\n" + ",\n".join(items) + "\n]\n"
    return unmasked(text.encode()).decode()


def _json_records(file: InputFile) -> list[str]:
    if is_json_lines(file):
        return [line.decode() for line in file.json.splitlines(keepends=True)]
    return [bytes(item).decode() for item in msgspec.json.decode(file.json, type=list[msgspec.Raw])]


def _json_rows(records: list[str], taken: TakenRows) -> list[str]:
    numbers, rows = taken.record_numbers, []
    for row in taken.rows:
        record = records[numbers[row]]
        if row in taken.edits:
            record = edited_item(record.encode(), taken.edits[row], taken.table.positions).decode()
        rows.append(record)
    return rows


def _new_item(cells: Mapping[str, str | None], table: TextTable, is_bare: bool) -> str:
    values = {
        name: None if (text := cells.get(name)) is None else json_value(text, name not in table.types)
        for name in table.cells.columns or cells
    }
    row = list(values.values())
    return msgspec.json.encode(row[0] if is_bare else row if table.positions else values).decode()


def edited_item(item: Json, edits: Mapping[str, str], positions: Mapping[str, int]) -> bytes:
    """A JSON object, or a list with its columns at `positions`. A number stays a number."""
    values: Any = msgspec.json.decode(item, type=dict[str, msgspec.Raw] | list[msgspec.Raw])
    for name, text in edits.items():
        key, old = (
            (name, values.get(name, b""))
            if isinstance(values, dict)
            else (positions[name], values[positions[name]])
        )
        values[key] = json_value(text, starts_with(old, b'"'))
    return msgspec.json.encode(values)


def json_value(text: str, is_string: bool) -> msgspec.Raw:
    if not is_string:
        with suppress(ValueError):
            return msgspec.json.decode(text.encode(), type=msgspec.Raw)
    return msgspec.Raw(msgspec.json.encode(text))


def _typed_file(file: InputFile, kept: TakenRows, added: Iterable[TakenRows]) -> bytes:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        own = _typed_rows(kept)
        table = pa.concat_tables([own, *(in_schema(_typed_rows(taken), own.schema) for taken in added)])
    except (pa.ArrowException, ValueError) as error:
        cause = f"A moved row or a new label does not fit the types of its columns: {error}."
        raise refusal(
            file.path, cause, "Give the partitions the same columns, and a label of their type."
        ) from error
    sink = pa.BufferOutputStream()
    if file.is_parquet:
        stored = pq.read_metadata(pa.BufferReader(file.data))
        group = stored.row_group(0) if stored.num_row_groups else None
        codec = group.column(0).compression.replace("UNCOMPRESSED", "NONE") if group else "SNAPPY"
        with pq.ParquetWriter(sink, table.schema, compression=codec) as writer:
            if table.num_rows:  # some readers fail on a row group with no rows
                writer.write_table(table, row_group_size=max(group.num_rows, 100) if group else None)
    else:
        with (pa.ipc.new_file if file.data.startswith(ARROW_FILE) else pa.ipc.new_stream)(
            sink, table.schema
        ) as writer:
            writer.write_table(table, max_chunksize=1000)
    return bytes(sink.getvalue())


def _typed_rows(taken: TakenRows) -> Any:
    import pyarrow as pa

    if taken.file is None or taken.file.is_text:
        return pa.Table.from_pylist(
            [{name: text or None for name, text in row.items()} for row in taken.cells()]
        )
    table = with_cells(arrow_table(taken.file), taken.edits)
    # Slices, since pyarrow cannot take rows from every type, or from a column of more than 2 GiB.
    rows = list(taken.rows)
    starts = [at for at, row in enumerate(rows) if not at or rows[at - 1] != row - 1]
    runs = (
        table.slice(rows[start], end - start)
        for start, end in zip(starts, [*starts[1:], len(rows)], strict=False)
    )
    table = pa.concat_tables([table.slice(0, 0), *runs]).combine_chunks()
    return (
        table.rename_columns([taken.aliases.get(name, name) for name in table.column_names])
        if taken.aliases
        else table
    )


def with_cells(table: Any, edits: CellEdits) -> Any:
    """A pyarrow table with some cells replaced by the value that a text stands for in their column."""
    import pyarrow as pa

    for name in {name for cells in edits.values() for name in cells}:
        if name not in table.column_names:
            texts = pl.Series(
                [edits.get(row, {}).get(name) for row in range(table.num_rows)], dtype=pl.String
            )
            is_whole = texts.drop_nulls().str.contains(r"^\d{1,9}$").all()
            table = table.append_column(
                name, pa.nulls(table.num_rows, pa.int64() if is_whole else pa.string())
            )
        column, values = table.schema.field(name), table[name].to_pylist()
        kind = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
        for row, cells in edits.items():
            if name in cells:
                values[row] = pa.scalar(cells[name] or None, pa.string()).cast(kind).as_py()
        table = table.set_column(table.column_names.index(name), column, pa.array(values, column.type))
    return table


def in_schema(table: Any, schema: Any) -> Any:
    """A pyarrow table with the columns of `schema`. One that it lacks is null."""
    import pyarrow as pa

    values = [
        table[column.name] if column.name in table.column_names else pa.nulls(table.num_rows, column.type)
        for column in schema
    ]
    return pa.table(values, names=schema.names).cast(schema)
