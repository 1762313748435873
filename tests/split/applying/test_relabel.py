"""A reviewer's new label reaches the data set through `apply`, or is refused when it is given."""

import json
from pathlib import Path

import polars as pl
import pytest

from inspector import InputError
from inspector.review.opening import read_review
from tests.split.judging.questions import relabelled
from tests.support import export, run

SETS = {
    "folders": ({"train/cat/a.png": "1", "train/dog/b.png": "2", "test/cat/c.png": "3"}, "set", []),
    "table": ({"all.csv": "id,split,label\na,train,cat\nb,train,dog\nc,test,cat\n"}, "set/all.csv", []),
    "tables": (
        {
            "train.jsonl": '{"id":"a","label":0}\n{"id":"b","label":1}\n',
            "test.jsonl": '{"id":"c","label":0}\n',
        },
        "set",
        [],
    ),
    "parquet": (
        {
            "train.parquet": pl.DataFrame({"id": ["a", "b"], "label": [False, True]}),
            "test.parquet": pl.DataFrame({"id": ["c"], "label": [False]}),
        },
        "set",
        [],
    ),
    "lists": ({"train.txt": "a.jpg 0\nb.jpg 1\n", "test.txt": "c.jpg 0\n"}, "set", ["--label", "2"]),
    "json": (
        {"all.json": '{"train":[{"id":"a","label":0},{"id":"b","label":1}],"test":[{"id":"c","label":0}]}'},
        "set/all.json",
        [],
    ),
    "folds": (
        {"all.json": '[{"train":[{"id":"a","label":0},{"id":"b","label":1}],"val":[{"id":"c","label":0}]}]'},
        "set/all.json",
        ["--fold", "0"],
    ),
}


@pytest.mark.parametrize("layout", SETS)
def test_a_new_label_reaches_the_cell_or_the_class_folder(desk, layout):
    files, source, options = SETS[layout]
    for name, content in files.items():
        if isinstance(content, str):
            desk.save(f"set/{name}", content)
        else:
            Path("set").mkdir(exist_ok=True)
            content.write_parquet(f"set/{name}")
    before = desk.imports(source, *options).document["cases"]
    first, second, third = (case["label"] for case in sorted(before, key=lambda case: Path(case["id"]).name))
    review = read_review(Path("out.json"))
    (name,) = [name for name in review.state.split.ids if Path(name).stem == "a"]
    export(relabelled(review, name, review.state.labels.names[1]), Path("export"), "me")
    assert "1 relabelled" in run("apply", "export", "-o", "fixed").stdout
    after = desk.imports(source.replace("set", "fixed"), *options, output="again.json").document["cases"]
    assert first != second
    assert {Path(case["id"]).stem: case["label"] for case in after} == {"a": second, "b": second, "c": third}


COCO = {
    "images": [{"id": 1, "file_name": "a.jpg"}],
    "annotations": [{"image_id": 1, "category_id": 1}],
    "categories": [{"id": 1, "name": "cat"}],
}
ANNOTATED = {
    "yolo": {"{0}/images/a.jpg": "1", "{0}/labels/a.txt": "0 0.5 0.5 0.2 0.2\n"},
    "coco": {"{0}/a.jpg": "1", "{0}/_annotations.coco.json": json.dumps(COCO)},
    "voc": {
        "ImageSets/Main/{0}.txt": "{0}\n",
        "JPEGImages/{0}.jpg": "1",
        "Annotations/{0}.xml": "<annotation><object><name>cat</name></object></annotation>",
    },
    "kaldi": {"{0}/utt2spk": "{0} speaker\n", "{0}/text": "{0} some words\n"},
}


@pytest.mark.parametrize("layout", ANNOTATED)
def test_boxes_and_transcripts_are_not_relabelled(desk, layout):
    for partition in ("train", "test"):
        for name, content in ANNOTATED[layout].items():
            desk.save(f"set/{name.format(partition)}", content.replace("{0}", partition))
    desk.imports("set", "--label", "text" if layout == "kaldi" else "classes")
    review = read_review(Path("out.json"))
    with pytest.raises(InputError, match="not plain classes"):
        relabelled(review, review.state.split.id(0), review.state.labels.names[0])
