"""Reads Trace's exports, in JSON Lines or Parquet, as the lines of a data set's folder.

An export has no trace records. They stay in the folder that it was made from, here called its home.
"""

import hashlib
import io
import os
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any

import msgspec

from inspector.base import limits
from inspector.base.errors import explained_os_errors, refusal
from inspector.base.files import file_digest
from inspector.base.folders import cache_folder
from inspector.base.words import shown
from inspector.picture_tasks.contract import IMAGES_FOLDER, ROWS_FILE, TRACES_FOLDER
from inspector.picture_tasks.records.cache import content_key, file_digests, open_cache
from inspector.picture_tasks.records.schema import ImageRef, TraceRef

if TYPE_CHECKING:
    import pyarrow as pa

_JSON_COLUMNS = ("answer_gt", "annotation_gt", "reward_contract", "trace_ref")
# Where Trace's commands leave a data set, seen from an export of it.
_NEARBY = ("*", "datasets/*", "*/datasets/*", "../datasets/*", "../*")
_ROWS_AT_ONCE, _PATHS_TO_TRY = 64, 10
_UNUSED_SECONDS = 30 * 24 * 3600
_encode = msgspec.json.Encoder(enc_hook=str).encode


class _Pointer(msgspec.Struct, frozen=True):
    """How a row leads to its trace record and its picture."""

    instance_id: str
    trace_ref: TraceRef
    images: tuple[ImageRef, ...] | None = None


def _pointers(lines: Iterable[bytes]) -> Iterator[_Pointer]:
    for line in lines:
        with suppress(ValueError, RecursionError):  # the checks report it
            yield msgspec.json.decode(line, type=_Pointer)


def find_home(export: Path, text: bytes) -> Path | None:
    """The data set that lists most of the export's rows: on the path of a picture, or near the export.

    A repaired copy of the data set may lie just as near, so one row in common is not enough to go by.
    """
    folder, rows = Path(os.path.realpath(export.parent)), list(_pointers(text.split(b"\n")))
    if (folder / TRACES_FOLDER).is_dir() and not (folder / ROWS_FILE).exists():  # as `apply` leaves it
        return folder
    wanted = {(row.instance_id, row.trace_ref) for row in rows}
    pictures = (image.path or "" for row in rows[:_PATHS_TO_TRY] for image in (row.images or ())[:1])
    on_the_way = (home for path in pictures for home in Path(os.path.normpath(folder / path)).parents)
    nearby = (path for pattern in _NEARBY for path in sorted(folder.glob(pattern)))
    best, most = None, 0
    for home in chain(dict.fromkeys(on_the_way), [folder, folder.parent], nearby):
        with suppress(OSError, ValueError):
            if (home / TRACES_FOLDER).is_dir() and (home / ROWS_FILE).is_file():
                with (home / ROWS_FILE).open("rb") as lines:
                    count = len(wanted & {(row.instance_id, row.trace_ref) for row in _pointers(lines)})
                if count > most:
                    best, most = Path(os.path.realpath(home)), count
        if most == len(wanted):
            break
    return best


def _home_of_table(export: Path, table: "pa.Table") -> Path | None:
    columns = [name for name in _Pointer.__struct_fields__ if name in table.column_names]
    return find_home(export, table_lines(table.select(columns)))


def _start_paths_at(home: Path, folder: str, images: object) -> bool:
    """Rewrites the paths that lead from `folder` into the home's pictures. Returns whether any did."""
    pictures, changed = f"{home / IMAGES_FOLDER}{os.sep}", False
    for image in images if isinstance(images, list) else ():
        if isinstance(image, dict) and isinstance(path := image.get("path"), str):
            whole = os.path.normpath(os.path.join(folder, path))  # noqa: PTH118 (a Path is slow to make)
            inside = f"{IMAGES_FOLDER}/{whole.removeprefix(pictures).replace(os.sep, '/')}"
            if whole.startswith(pictures) and inside != path:
                image["path"], changed = inside, True
    return changed


def lines_at_home(export: Path, home: Path, text: bytes) -> bytes:
    """JSON Lines with the pictures' paths starting from the home. Any other line is left as it is."""
    lines, folder = text.split(b"\n"), os.path.realpath(export.parent)
    for number, line in enumerate(lines):
        with suppress(ValueError, RecursionError):
            row = msgspec.json.decode(line, type=dict[str, msgspec.Raw])
            images = msgspec.json.decode(row.get("images", b"null"))
            if _start_paths_at(home, folder, images):
                lines[number] = _encode({**row, "images": images})
    return b"\n".join(lines)


def read_parquet(export: Path) -> tuple["pa.Table", Path | None, Path | None]:
    """The table with a path for each picture, its home, and the folder of any unpacked pictures."""
    import pyarrow.parquet as pq  # slow to import, and only this form needs it

    with parquet_errors(export), pq.ParquetFile(export) as file:
        limits.check_count(export, file.metadata.num_rows, limits.MAX_ROWS, "rows")
        if missing := {"instance_id", "images", "answer_gt"} - set(file.schema_arrow.names):
            raise refusal(export, f'Has no column "{min(missing)}".', "Give an export that Trace made.")
        if not file.metadata.num_rows:
            raise refusal(export, "The file holds no record.", "Check that it was saved or copied whole.")
        if holds_pictures(file.schema_arrow):
            table, pictures = _unpacked(export, file)
            return table, _home_of_table(export, table), pictures
        table = file.read()
        if home := _home_of_table(export, table):
            images, folder = table["images"].to_pylist(), os.path.realpath(export.parent)
            for each in images:
                _start_paths_at(home, folder, each)
            table = with_images(table, images)
        return table, home, None


def holds_pictures(schema: "pa.Schema") -> bool:
    entry = getattr(schema.field("images").type, "value_type", None)
    return entry is not None and {"bytes", "path"} <= {entry.field(n).name for n in range(entry.num_fields)}


def with_images(table: "pa.Table", images: list[Any]) -> "pa.Table":
    import pyarrow as pa

    field = table.schema.field("images")
    return table.set_column(table.schema.get_field_index("images"), field, pa.array(images, field.type))


def table_lines(table: "pa.Table") -> bytes:
    """The rows as JSON Lines. Parquet holds some of the objects as JSON text."""
    lines = []
    for row in table.to_pylist():
        for key in _JSON_COLUMNS:
            if isinstance(text := row.get(key), str):
                with suppress(ValueError, RecursionError):  # the checks report it
                    row[key] = msgspec.Raw(msgspec.json.format(text.encode(), indent=-1))
        lines.append(_encode(row) + b"\n")
    return b"".join(lines)


def table_bytes(table: "pa.Table") -> bytes:
    import pyarrow.parquet as pq

    pq.write_table(table, stream := io.BytesIO(), compression="zstd")
    return stream.getvalue()


def bytes_table(data: bytes) -> "pa.Table":
    import pyarrow as pa
    import pyarrow.parquet as pq

    return pq.ParquetFile(pa.BufferReader(data)).read()


@contextmanager
def parquet_errors(path: Path) -> Iterator[None]:
    import pyarrow as pa

    try:
        yield
    except (pa.ArrowException, OSError, ValueError, KeyError, OverflowError) as error:
        cause = f"The file cannot be read as Parquet: {shown(str(error), 200)}"
        raise refusal(path, cause, "Check that it was saved or copied whole.") from error


def _unpacked(export: Path, file: Any) -> tuple["pa.Table", Path]:
    """Each picture is written to the cache under its own hash, unless all are there already."""
    import pyarrow as pa

    real = Path(os.path.realpath(export))
    digest = file_digests(real.parent, [real.name]).get(real.name) or file_digest(real)
    folder, key = cache_folder() / "pictures" / digest, content_key("table", digest)
    with explained_os_errors(folder, "written", "Free some room there, or check its permissions."):
        (folder / IMAGES_FOLDER).mkdir(parents=True, exist_ok=True)
        folder.touch()
        for other in folder.parent.iterdir():
            if time.time() - other.stat().st_mtime > _UNUSED_SECONDS:
                shutil.rmtree(other, ignore_errors=True)
    with open_cache() as cache:
        if (kept := cache.get(key)) is not None:
            table = bytes_table(kept)
            paths = (
                image.get("path") for each in table["images"].to_pylist() for image in each or () if image
            )
            wanted = {path: PurePosixPath(path).stem for path in paths if path}
            if file_digests(folder, wanted) == wanted:
                return table, folder
        parts, size = [], 0
        for batch in file.iter_batches(_ROWS_AT_ONCE):
            limits.check_size(export, (size := size + batch.nbytes) // 2)  # a file can expand without end
            images = batch["images"].to_pylist()
            for image in (image for each in images for image in each or () if image):
                image["path"], image["bytes"] = _stored(folder, image["bytes"]), None
            parts.append(with_images(pa.Table.from_batches([batch]), images))
        table = pa.concat_tables(parts).replace_schema_metadata(file.schema_arrow.metadata)
        cache.put([(key, table_bytes(table))])
    return table, folder


def _stored(folder: Path, picture: object) -> str | None:
    if not isinstance(picture, bytes):
        return None
    suffix = "jpg" if picture.startswith(b"\xff\xd8") else "png"
    name = f"{IMAGES_FOLDER}/{hashlib.sha256(picture).hexdigest()}.{suffix}"
    with explained_os_errors(folder, "written", "Free some room there, or check its permissions."):
        (folder / name).write_bytes(picture)
    return name
