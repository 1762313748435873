"""Writes a data set's instances in the forms in which Trace exports them."""

import io
import json
import os

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image

from inspector.picture_tasks.contract import ROWS_FILE

KEPT_KEYS = (
    "instance_id",
    "domain",
    "task",
    "query_id",
    "answer_gt",
    "annotation_gt",
    "reward_contract",
    "trace_ref",
)
JSON_COLUMNS = KEPT_KEYS[4:]
PICTURES = pa.list_(pa.struct([("bytes", pa.binary()), ("path", pa.string())]))


def export_rows(folder, target, pictures="relative", shrink=1):
    """`pictures` is "relative", "absolute", "dataset_relative" or "embedded"."""
    for row in map(json.loads, (folder / ROWS_FILE).read_bytes().splitlines()):
        path = folder / row["images"][0]["path"]
        paths = {"relative": os.path.relpath(path, target.parent), "absolute": str(path)}
        short, full = (f"<image>{text}" for text in row["prompt_variants"].values())
        exported = {key: row[key] for key in KEPT_KEYS} | {
            "prompt_mode": "active",
            **dict.fromkeys(("prompt", "prompt_active", "prompt_answer_and_annotation"), full),
            **dict.fromkeys(("prompt_answer", "prompt_answer_only"), short),
            "images": [{"path": paths.get(pictures, row["images"][0]["path"])}],
            "difficulty_bin": 0,
        }
        yield exported | (_embedded(path, row["annotation_gt"], shrink) if pictures == "embedded" else {})


def _embedded(path, annotation, shrink):
    with Image.open(path) as picture:
        before, after = picture.size, tuple(round(side * shrink) for side in picture.size)
        picture.resize(after, Image.Resampling.LANCZOS).save(png := io.BytesIO(), "PNG", compress_level=1)
    return {
        "images": [{"bytes": png.getvalue(), "path": None}],
        "image_sizes_original": [{"width": before[0], "height": before[1]}],
        "image_sizes_exported": [{"width": after[0], "height": after[1]}],
        "annotation_gt": {**annotation, "value": (np.array(annotation["value"]) * shrink).tolist()},
    }


def write_rows(target, rows):
    rows = list(rows)
    target.parent.mkdir(parents=True, exist_ok=True)
    if target.suffix != ".parquet":
        target.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
        return target
    table = pa.Table.from_pylist([row | {key: json.dumps(row[key]) for key in JSON_COLUMNS} for row in rows])
    if "image_sizes_original" in rows[0]:
        table = table.set_column(table.column_names.index("images"), "images", table["images"].cast(PICTURES))
    pq.write_table(table.replace_schema_metadata({"made": "by a test"}), target)
    return target


def write_export(folder, target, pictures="relative", shrink=1):
    return write_rows(target, export_rows(folder, target, pictures, shrink))


def read_rows(path):
    if path.suffix == ".parquet":
        return pq.read_table(path).to_pylist()
    return list(map(json.loads, path.read_bytes().splitlines()))
