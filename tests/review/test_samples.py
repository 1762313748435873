"""What each version of each format stored. Every release must read these; never make them again."""

import shutil

import pytest
import rfc8785

from inspector.base.verdict import Status
from inspector.review import store
from inspector.review.opening import open_path, open_stored
from inspector.review.verify import read_export
from tests.review import pets
from tests.review.forgery import event_hash, events_of
from tests.support import SAMPLES, export, run

HEADS = {
    "split": "f8153ce4fa7bab11abfdf26d2724bcf463c18f9d13842d205c54d1d87611dcec",
    "chains": "208cfc7877b7d7f08a98788c3b50c3dc3d53bb39ac4c49edec977c9e73446208",
    "split-2": "a3bd8ebefa6594baa927205690cb9a4f02108f9ded81350491451f15638e1712",
    "degree": "4672359fb6d0d0d7ff70390d25363f90270a3fd2b025e4c9dd31c281cbf7c318",
}


@pytest.mark.slow
@pytest.mark.parametrize("kind", HEADS)
def test_a_stored_export_verifies_and_can_be_continued(kind, tmp_path):
    folder = SAMPLES / ("split-export-2" if kind == "split-2" else f"{kind}-export")
    assert run("verify", folder, "--head", HEADS[kind], "--require-valid").exit_code == 0
    events = events_of(folder)
    assert (folder / "audit.jsonl").read_bytes() == b"".join(rfc8785.dumps(each) + b"\n" for each in events)
    assert all(event["hash"] == event_hash(event) for event in events)
    assert (
        run("repair", folder, "-o", tmp_path / "out", "--reviewer", "R", "--strategy", "none").exit_code == 0
    )
    assert len(read_export(tmp_path / "out").trail.events) == len(events) + 1


def assert_whole(review):
    state, split = review.state, review.state.split
    assert pets.partitions(review) == pets.REVIEWED
    assert split.ids_of(state.decisions.locked.nonzero()[0]) == ["dog-5"]
    assert {tuple(sorted(split.ids_of(ends))) for ends in state.links().ends} == {
        ("cat-1", "cat-2"),
        ("dog-1", "dog-2"),
        ("=owl", "owl-é"),
        ("dog-5", "owl-😀"),
    }
    assert (review.trail.undone, review.trail.approval.reviewer) == ((11,), pets.SECOND)
    assert review.trail.last.hash == HEADS["split"]


def test_the_stored_split_export_opens_whole():
    assert_whole(open_path(SAMPLES / "split-export", None).review)


def test_the_stored_store_opens_whole(home):
    shutil.copytree(SAMPLES / "store", home, dirs_exist_ok=True)
    (heading,) = store.recent_reviews()
    assert (heading.name, heading.events, heading.path.as_posix()) == (
        "pets.json",
        16,
        "/data/pets/pets.json",
    )
    opened = open_stored(heading.journal, None)
    assert not opened.warnings
    assert_whole(opened.review)
    assert_whole(open_path(SAMPLES / "split-export" / "original.json", None).review)


def test_the_stored_journal_with_packed_changes_opens_whole(home):
    shutil.copytree(SAMPLES / "store-2", home, dirs_exist_ok=True)
    opened = open_stored(store.recent_reviews()[0].journal, None)
    review = opened.review
    assert not opened.warnings
    assert [event.summary for event in review.trail.events[1:]] == [
        "Moved 3 cases to test",
        "Undid event 1",
        "Excluded 3 cases",
    ]
    assert set(pets.partitions(review)) == {f"case-{n}" for n in range(6)} | {"case-\uff21"}
    assert review.trail.last.hash == "b0f0433390ddc210b0657c5eaa9e91ba30015fc6389ab597c3f2fde7765c254d"


def test_a_journal_with_packed_changes_goes_on_and_exports_every_id(home, tmp_path):
    shutil.copytree(SAMPLES / "store-2", home, dirs_exist_ok=True)
    opened = open_stored(store.recent_reviews()[0].journal, None)
    journal_writer = store.JournalWriter(opened.review, opened.journal)
    journal_writer.commit(opened.review.undone("R"))
    journal_writer.close()
    assert not list(home.rglob("*.damaged-*"))
    again = open_stored(opened.journal, None).review
    assert [event.line for event in again.trail.events] == [
        event.line for event in journal_writer.review.trail.events
    ]
    export(again, tmp_path / "out", "R")
    assert not any("packed" in event for event in events_of(tmp_path / "out"))
    assert run("verify", tmp_path / "out").exit_code == 0


RELEASE_3 = SAMPLES / "release-0.3.0"


@pytest.mark.parametrize(
    ("name", "head", "status"),
    [
        ("answered", "6f97f7468e3b2becf3df58f1d88b790c55f9cdf2943d9def942ac941c5572445", Status.FINDINGS),
        ("corpus", "26764076e724de22ef2f3e1f80af250fd55542df78d43630b3c011212a3fc408", Status.INCONCLUSIVE),
        ("drawn", "03871499a487ec3ecc12bf39e89908ee1b689e84b7db207bc700255a7675c9e1", Status.CLEAN),
        ("tasks", "f56529ebb59eef54aa1e9326a8dcbcd0fdc14b113ba6decb0a7d715150de3818", Status.CLEAN),
    ],
)
def test_exports_with_records_and_manifests_of_version_3_keep_their_verdicts(name, head, status):
    review = read_export(RELEASE_3 / f"{name}-export")
    assert (review.trail.last.hash, review.verdict.status) == (head, status)


def test_a_record_of_version_3_opens_whole_and_its_corpus_is_written(tmp_path):
    record = read_export(RELEASE_3 / "corpus-export").state.split.metadata
    assert (record.version, record.damaged, record.benchmarks) == (3, (), ["quiz"])
    assert [(hole.kind, hole.name) for hole in record.holes] == [("broken-documents", "b.jsonl")]
    assert [len(finder.spans) for finder in record.scan.finders] == [0, 1]
    source = "--source", RELEASE_3 / "corpus", "--workers", "1"
    assert run("apply", RELEASE_3 / "corpus-export", "-o", tmp_path / "out", *source).exit_code == 0
    assert len((tmp_path / "out" / "a.jsonl").read_text().splitlines()) == 1
