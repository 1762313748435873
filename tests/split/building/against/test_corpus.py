"""A corpus that streams past its benchmarks, and is written without the documents that hold them."""

import gzip
import json
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import zstandard

from inspector.base import cache
from inspector.base.progress import byte_count
from inspector.data.corpus import shards
from inspector.review.applying import apply_export
from inspector.review.opening import read_review
from inspector.review.options import ApplyOptions
from inspector.split.building.request import scan_request
from inspector.split.building.scan import run_scan, scan_to
from inspector.split.gallery.decisions import exclude_copies
from inspector.split.judging.viewing import CaseReader
from inspector.split.summary import summarise
from tests.split.building.against.texts import apply, benchmark, lines, page, question, repair, save, scan
from tests.support import ROOT, run

PLANTED = {1: 0, 4: 1}  # the question in each row of a shard, counted from the shard's first


def documents(shard):
    planted = {row: [question(2 * shard % 10 + number)] for row, number in PLANTED.items()}
    return [
        {"id": row, "text": page((shard, row), *planted.get(row, ())), "meta": {"lang": "xx"}}
        for row in range(6)
    ]


def kept(shard):
    return [each for each in documents(shard) if each["id"] not in PLANTED]


def corpus(count=2):
    benchmark()
    for shard in range(count):
        save(f"corpus/part-{shard}.jsonl", lines(documents(shard)))


def table_bytes(rows, write):
    table, sink = (
        pa.Table.from_pylist(rows).replace_schema_metadata({"note": "kept"}),
        pa.BufferOutputStream(),
    )
    with write(sink, table.schema) as writer:
        writer.write_table(table)
    return sink.getvalue().to_pybytes()


FORMATS = {
    "jsonl": (lambda rows: lines(rows).encode(), bytes),
    "jsonl.gz": (
        lambda rows: gzip.compress(lines(rows[:2]).encode()) + gzip.compress(lines(rows[2:]).encode()),
        gzip.decompress,
    ),
    "jsonl.zst": (
        lambda rows: zstandard.compress(lines(rows).encode()),
        lambda data: zstandard.ZstdDecompressor().stream_reader(data, read_across_frames=True).read(),
    ),
    "parquet": (
        lambda rows: table_bytes(rows, pq.ParquetWriter),
        lambda data: pq.read_table(pa.BufferReader(data)),
    ),
    "arrow": (
        lambda rows: table_bytes(rows, pa.ipc.new_stream),
        lambda data: pa.ipc.open_stream(data).read_all(),
    ),
    "feather": (
        lambda rows: table_bytes(rows, pa.ipc.new_file),
        lambda data: pa.ipc.open_file(data).read_all(),
    ),
}


@pytest.mark.parametrize("suffix", FORMATS)
def test_hits_go_and_all_else_stays_in_its_format(suffix):
    encode, decode = FORMATS[suffix]
    benchmark()
    save(f"corpus/a/0.{suffix}", encode(documents(0)))
    save(f"corpus/b/1.{suffix}", encode(kept(1)))
    save("corpus/README.md", "About")
    code, report = scan("corpus")
    assert (code, report["cases"], report["leaked"]) == (1, {"train": 2, "quiz": 10}, {"train": 2, "quiz": 2})
    assert [finder["name"] for finder in report["finders"]] == ["exact", "contained"]
    apply("--workers", "1")
    written, wanted = decode(Path(f"clean/a/0.{suffix}").read_bytes()), decode(encode(kept(0)))
    assert written == wanted
    assert isinstance(written, bytes) or written.schema.metadata == {b"note": b"kept"}
    assert Path(f"clean/b/1.{suffix}").read_bytes() == Path(f"corpus/b/1.{suffix}").read_bytes()
    assert Path("clean/README.md").read_text() == "About"
    assert run("verify", "export", "--require-valid", "--data", "corpus").exit_code == 0
    assert scan("clean")[0] == 0


def test_the_verdict_gives_each_benchmarks_share():
    corpus()
    benchmark("other.jsonl", [0, 50, 51, 52])
    result = run(
        "scan", "corpus", "--against", "quiz/test.jsonl", "--against", "other.jsonl", "--workers", "1"
    )
    assert (
        "4 of 10 quiz items (40%) are in 4 documents; 1 of 4 other items (25%) is in 1 document"
        in result.stdout
    )


def test_a_reviewer_sees_all_documents_counted_and_can_exclude_every_hit():
    corpus()
    scan("corpus")
    state = read_review(Path("split.json")).state
    assert (summarise(state).sizes, summarise(state).affected) == ((12, 10), (4, 4))
    items = state.split.cases_of([f"quiz/{number}" for number in range(4)])
    after = state.after([exclude_copies(state, items).change])
    assert (summarise(after).sizes, summarise(after).verdict.passes) == ((8, 10), True)


def test_a_hit_can_be_judged_without_the_corpus():
    benchmark()
    chat = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "x\r\n" + page(0, question(1), question(2))},
    ]
    save("corpus/a.jsonl", "\n" + lines([{"messages": chat, "title": page(1, question(3))}]))
    save("corpus/b.jsonl", lines(kept(0)))
    scan("corpus")
    Path("corpus").rename("gone")
    review = read_review(Path("split.json"))
    reader, split = CaseReader(review.outcome), review.state.split
    for number in (1, 2, 3):
        span = reader.span(*split.cases_of([f"quiz/{number}", "a.jsonl/1"]).tolist())
        assert span.long[span.start : span.end] == question(number)[:-1]
        assert span.has_surroundings


def test_lines_as_windows_and_python_write_them_are_searched_and_kept_as_they_are():
    benchmark()
    odd = b'{"text": "half \\ud83d a character", "score": NaN}\r\n'
    hit = json.dumps({"text": "\ud83d" + page(0, question(0).upper().replace(" ", "\n "))}).encode() + b"\r\n"
    save("corpus/a.jsonl", b"\xef\xbb\xbf" + odd + hit + b"\r\n" + b'"a bare text"')
    save("corpus/b.jsonl", b"\xef\xbb\xbf" + hit)
    code, report = scan("corpus")
    assert (code, report["holes"], report["leaked"]["train"]) == (1, [], 2)
    apply("--workers", "1", "--link")
    assert Path("clean/a.jsonl").read_bytes() == b"\xef\xbb\xbf" + odd + b"\r\n" + b'"a bare text"'
    assert Path("clean/b.jsonl").read_bytes() == b""


def test_short_items_are_found_as_whole_fields_and_that_is_a_hole():
    save(
        "quiz/test.jsonl",
        lines({"question": f"Where is parcel number {number} now?"} for number in ("one", "two")),
    )
    save("corpus/a.jsonl", lines([{"text": "where is parcel number ONE now"}, {"text": page(0)}]))
    save("corpus/b.jsonl", lines(kept(0)))
    assert scan("corpus")[1]["leaked"] == {"train": 1, "quiz": 1}
    save("corpus/a.jsonl", lines(kept(1)))
    code, report = scan("corpus")
    assert (code, [hole["kind"] for hole in report["holes"]]) == (3, ["too-short"])
    assert scan("corpus", *report["holes"][0]["answers"][0]["arguments"])[0] == 0


BROKEN = {
    "line": ("b.jsonl", lambda: lines(kept(1)).encode() + b'{"text": "cut\n', "line 5"),
    "bytes": ("b.jsonl", lambda: b'{"text": "caf\xe9"}\n' + lines(kept(1)).encode(), "line 1"),
    "long line": (
        "b.jsonl",
        lambda: lines([kept(1)[0], {"text": "long " * 9000}, kept(1)[1]]).encode(),
        "line 2",
    ),
    "long row": ("b.parquet", lambda: FORMATS["parquet"][0]([kept(1)[0], {"text": "long " * 9000}]), "row 2"),
    "no text": ("b.jsonl", lambda: b'{"tokens": [1, 2]}\n', ""),
    **{
        suffix: (f"b.{suffix}", lambda suffix=suffix: FORMATS[suffix][0](kept(1))[:-30], "")
        for suffix in list(FORMATS)[1:]
    },
}


@pytest.mark.parametrize("fault", BROKEN)
def test_what_cannot_be_searched_is_a_named_hole_and_the_rest_is_searched(fault, monkeypatch):
    monkeypatch.setattr(shards, "MAX_DOCUMENT_BYTES", 20_000)
    name, content, place = BROKEN[fault]
    benchmark()
    save("corpus/c.jsonl", lines(documents(0)))
    data = content()
    save(f"corpus/{name}", data)
    code, report = scan("corpus")
    (hole,) = report["holes"]
    assert (code, report["leaked"]["quiz"], hole["name"], place in hole["text"].lower()) == (1, 2, name, True)
    apply("--workers", "1")
    assert Path("clean", name).read_bytes() == data
    assert run("verify", "export", "--require-valid").exit_code == 1
    assert scan("clean")[0] == 3
    assert scan("clean", *hole["answers"][0]["arguments"])[0] == 0


def test_one_small_file_with_a_broken_line_streams_and_keeps_that_line(monkeypatch):
    monkeypatch.setattr(shards, "MAX_DOCUMENT_BYTES", 20_000)
    benchmark()
    rest = '{"text": "cut\n' + lines([{"text": "long " * 9000}])
    save("train.jsonl", rest + lines(documents(0)))
    code, report = scan("train.jsonl")
    assert (code, report["leaked"]["quiz"], len(report["holes"])) == (1, 2, 1)
    apply()
    assert Path("clean/train.jsonl").read_text() == rest + lines(kept(0))


@pytest.mark.parametrize("change", ["a hit", "no hit", "added", "missing"])
def test_a_corpus_that_changed_after_the_scan_is_refused(change):
    corpus()
    save("corpus/part-2.jsonl", lines(kept(2)))
    scan("corpus")
    repair()
    path = Path("corpus", {"a hit": "part-0.jsonl", "added": "part-3.jsonl"}.get(change, "part-2.jsonl"))
    if change == "missing":
        path.unlink()
    else:
        path.write_text(path.read_text().replace('"xx"', '"yy"') if path.exists() else lines(kept(3)))
    for result, code in (
        (run("apply", "export", "-o", "clean", "--workers", "1"), 2),
        (run("verify", "export", "--data", "corpus"), 1),
    ):
        assert (result.exit_code, path.name in result.stderr) == (code, True)
    assert not Path("clean").exists()


def test_a_stray_file_is_a_hole_and_is_not_copied_unasked():
    corpus()
    save("corpus/counts.csv", "shard,rows\n0,6\n")
    assert [hole["kind"] for hole in scan("corpus")[1]["holes"]] == ["unexplained-files"]
    repair()
    assert run("apply", "export", "-o", "clean").exit_code == 2
    assert run("apply", "export", "-o", "clean", "--ignore", "*.csv", "--workers", "1").exit_code == 0


def test_a_card_states_the_new_size():
    corpus()
    card = "---\ndataset_info:\n  splits:\n  - name: train\n    num_examples: {}\n---\n"
    save("corpus/README.md", card.format(12))
    scan("corpus")
    apply("--workers", "1")
    assert Path("clean/README.md").read_text() == card.format(8)


def test_a_stopped_run_reads_only_the_shards_that_it_did_not_finish(monkeypatch):
    monkeypatch.setattr(cache, "SETTLING_SECONDS", 0)
    corpus(4)
    sizes = [path.stat().st_size for path in sorted(Path("corpus").iterdir())]
    request, totals = scan_request("corpus", {"against": "quiz/test.jsonl", "workers": 1}), []

    def stop_in_the_third(stage, fraction=None):
        if stage.startswith("Searching the corpus") and fraction > 0.6:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_scan(request, Path(), stop_in_the_third)
    found = run_scan(request, Path(), lambda stage, fraction=None: totals.append(stage))
    assert found.report()["leaked"] == {"train": 8, "quiz": 8}
    assert any(f"of {byte_count(sum(sizes[2:]))}," in stage and "left" in stage for stage in totals)
    save("corpus/part-0.jsonl", lines(kept(0)))
    assert run_scan(request, Path()).report()["leaked"] == {"train": 6, "quiz": 6}


@pytest.mark.slow
def test_two_processes_give_what_one_gives():
    corpus(3)
    scan("corpus")
    alone = Path("split.json").read_bytes()
    Path("corpus").rename("first")
    corpus(3)  # These are new files, so no result is kept for them.
    scan("corpus", "--workers", "2")
    assert Path("split.json").read_bytes() == alone
    apply("--workers", "2")
    assert [Path(f"clean/part-{shard}.jsonl").read_text() for shard in range(3)] == [
        lines(kept(shard)) for shard in range(3)
    ]


@pytest.fixture
def cluster():
    """The address of a real `dask scheduler`, and its three `dask worker` processes."""
    distributed = pytest.importorskip("distributed")
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    address = f"tcp://127.0.0.1:{port}"
    with ExitStack() as cleanup:

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            process = cleanup.enter_context(
                subprocess.Popen([*command, "--dashboard-address", "127.0.0.1:0"], cwd=ROOT, **quiet)
            )
            cleanup.callback(process.kill)
            return process

        start("scheduler", "--port", str(port))
        workers = {
            name: start("worker", address, "--nthreads", "1", "--no-nanny", "--name", name) for name in "abc"
        }
        client = cleanup.enter_context(distributed.Client(address, timeout=120, set_as_default=False))
        client.wait_for_workers(3, timeout=120)
        yield address, client, workers


@pytest.mark.slow
def test_a_cluster_that_loses_a_worker_scans_and_writes_the_same(cluster):
    address, client, workers = cluster
    corpus(40)
    killed = []

    def kill_once(stage_start):
        def progress(stage, fraction=None):
            if stage.startswith(stage_start) and "left" in stage and stage_start not in killed:
                names = {at: each["name"] for at, each in client.scheduler_info()["workers"].items()}
                busiest = max(client.processing().items(), key=lambda item: len(item[1]))[0]
                workers[names[busiest]].kill()
                killed.append(stage_start)
                time.sleep(0.2)

        return progress

    request = scan_request("corpus", {"against": "quiz/test.jsonl", "scheduler": address})
    found = scan_to(request, Path("split.json"), kill_once("Searching"), force=False)
    assert found.report()["leaked"] == {"train": 80, "quiz": 10}
    repair()
    apply_export(
        Path("export"), Path("clean"), ApplyOptions(scheduler=address), kill_once("Writing the corpus")
    )
    assert killed == ["Searching", "Writing the corpus"]
    assert {path.name: path.read_text() for path in Path("clean").iterdir()} == {
        f"part-{shard}.jsonl": lines(kept(shard)) for shard in range(40)
    }
