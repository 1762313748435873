"""A key that spans partitions keeps a scan from passing until the user has answered for it."""

import json

import numpy as np
import polars as pl
import pytest
from PIL import Image

import inspector
from inspector.review.opening import read_review
from inspector.split.suspects import answer, questions
from tests.data.datasets import Sample, save
from tests.support import SAMPLES, export, real_data, run


def patients(count=30, each=6, seed=0):
    """Measurements that differ little within a patient, split by row. `age` follows from the patient."""
    random = np.random.default_rng(seed)
    unit = np.arange(count * each) % count
    values = random.normal(size=(count, 5))[unit] + random.normal(0, 0.1, (len(unit), 5))
    return pl.DataFrame(values, list("abcde")).with_columns(
        unit=unit + 100,
        age=random.integers(40, 60, count)[unit],
        label=unit % 2,
        split=np.where(random.random(len(unit)) < 0.25, "test", "train"),
    )


def frames(folder, name, clips=8, each=10):
    """Pictures that are alike within a clip, and no copies. `name` gives each one's path."""
    random = np.random.default_rng(0)
    for clip in range(clips):
        scene = random.normal(size=(8, 8))
        for frame in range(each):
            path = folder / ("test" if frame % 4 == 1 else "train") / name(clip, frame)
            path.parent.mkdir(parents=True, exist_ok=True)
            greys = np.clip(128 + 30 * (scene + random.normal(0, 0.8, (8, 8))), 0, 255).astype(np.uint8)
            Image.fromarray(greys).resize((32, 32)).save(path)
    return folder


def scan(*arguments):
    return json.loads(run("scan", *arguments, "--json", "--workers", 1).stdout)


def suspected(source, **options):
    return [each["name"] for each in inspector.scan(source, **options).report["suspects"]]


@pytest.fixture
def table(tmp_path):
    patients().write_csv(tmp_path / "table.csv")
    return tmp_path / "table.csv"


@pytest.mark.parametrize(
    "name",
    [
        lambda clip, frame: f"a/{clip + 50} ({frame}).png",
        lambda clip, frame: f"a/WIN_2023_17_{clip}_Pro_mp4-{frame}_jpg.rf.{clip * 977 + frame * 31:x}.png",
        lambda clip, frame: f"a/{frame}_{'abcdefgh'[clip]}x_0.png",
        lambda clip, frame: f"a/p{clip}s{frame}.png",
        lambda clip, frame: f"a/take {'abcdefgh'[clip]}/{frame}.png",
        lambda clip, frame: f"a/frame{clip * 10 + frame:05}.png",
    ],
)
def test_a_key_in_the_names_is_the_one_suspect_and_accepting_it_joins_each_clip(tmp_path, name):
    folder = frames(tmp_path / "set", name)
    (suspect,) = scan(folder, "--by", "exact")["suspects"]
    assert (suspect["values"], suspect["shared"]) == (8, {"train": 56, "test": 24})
    accepted = scan(folder, "--by", "exact", *suspect["accept"])
    assert (accepted["verdict"], accepted["leaked"], accepted["suspects"]) == ("leaks", suspect["shared"], [])


@pytest.mark.parametrize(
    "name",
    [
        lambda clip, frame: f"class{clip}/class{clip}_{frame}.png",
        lambda clip, frame: f"subject{clip}/subject{clip}_{frame}.png",
        lambda clip, frame: f"a/{frame // 2}_{(clip * 10 + frame) * 7919 % 1000}.png",
    ],
)
def test_neither_the_label_nor_a_key_that_the_pictures_ignore_is_suspected(tmp_path, name):
    assert (
        scan(frames(tmp_path / "set", name), "--by", "exact", "-o", tmp_path / "s.json")["verdict"] == "clean"
    )
    assert scan(tmp_path / "s.json", "--by", "exact")["verdict"] == "clean"


@pytest.mark.parametrize("name", ["clips-in-the-names", "unnamed-patients"])
def test_a_sample_does_not_pass_and_its_suspect_leaks_once_it_is_accepted(name):
    folder = SAMPLES / "finding-cases" / name / "set"
    report = scan(folder, "--by", "exact")
    assert report["verdict"] == "inconclusive"
    assert scan(folder, "--by", "exact", *report["suspects"][0]["accept"])["verdict"] == "leaks"


@pytest.mark.parametrize(("sharing", "values"), [(2, [12]), (12, [6, 12])])
def test_a_coarser_key_is_asked_about_only_if_it_differs_much_from_the_finer(sharing, values):
    """The first `sharing` of 12 units are alike in pairs, and each pair has one `batch`."""
    random = np.random.default_rng(0)
    unit = np.arange(360) % 12
    batch = np.where(unit < sharing, unit // 2, unit)
    points = random.normal(size=(12, 8))[batch] + random.normal(0, 0.1, (360, 8))
    points += random.normal(0, 0.08, (12, 8))[unit]
    split = np.where(random.random(360) < 0.25, "test", "train")
    frame = pl.DataFrame(points, list("abcdefgh")).with_columns(
        first=pl.format("b{}", pl.Series(batch)), second=pl.format("u{}", pl.Series(unit)), split=split
    )
    assert sorted(each["values"] for each in inspector.scan(frame).report["suspects"]) == values


def test_a_patient_in_the_dicom_headers_is_one_suspect(tmp_path):
    files = {
        f"{'test' if at % 3 else 'train'}/{at}.dcm": Sample("", at).dicom(
            PatientID=f"p{at // 3}", StudyInstanceUID=f"1.{at // 3}"
        )
        for at in range(9)
    }
    assert suspected(save(tmp_path / "set", files), by="exact") == ["PatientID"]


def test_a_dull_column_is_suspected_and_what_follows_from_it_is_not():
    assert suspected(patients()) == ["unit"]
    assert suspected(patients(), group="unit") == suspected(patients(), not_group="unit") == []


def test_a_key_within_a_column_that_could_be_the_ids_is_accepted_with_that_column(tmp_path):
    named = (
        patients().with_columns(tag=pl.format("m{}_{}", "unit", pl.int_range(pl.len()))).drop("unit", "age")
    )
    named.write_csv(tmp_path / "table.csv")
    (suspect,) = scan(tmp_path / "table.csv", "-o", tmp_path / "s.json")["suspects"]
    assert scan(tmp_path / "s.json")["suspects"] == [suspect]
    accepted = scan(tmp_path / "table.csv", *suspect["accept"])
    assert (suspect["values"], accepted["leaked"], accepted["suspects"]) == (30, suspect["shared"], [])


@pytest.mark.parametrize("seed", range(3))
def test_independent_rows_have_no_suspect(seed):
    shuffled = patients(seed=seed).with_columns(pl.col("unit", "age").shuffle(seed))
    assert suspected(shuffled.with_columns(twice=pl.col("unit") * 2)) == []


def test_a_column_named_as_a_source_needs_no_evidence_but_must_span_partitions():
    named = patients().with_columns(pl.col("unit").shuffle(1)).drop("age").rename({"unit": "Patient ID"})
    assert suspected(named) == ["Patient ID"]
    by_patient = pl.when(pl.col("Patient ID") < 108).then(pl.lit("test")).otherwise(pl.lit("train"))
    assert suspected(named.with_columns(split=by_patient)) == []


def test_three_are_asked_at_a_time_and_an_answer_brings_up_the_next():
    names = ["patient", "speaker", "video", "lesion"]
    frame = patients().drop("unit", "age")
    frame = frame.with_columns(**{name: pl.int_range(pl.len()) % (7 + at) for at, name in enumerate(names)})
    assert suspected(frame) == names[:3]
    assert suspected(frame, not_group="patient") == names[1:]


def test_texts_of_one_author_are_suspected():
    random = np.random.default_rng(0)
    words = [[f"w{author}x{word}" for word in range(30)] for author in range(20)]
    rows = [(" ".join(random.choice(words[at % 20], 10)), f"k{at % 20}", at % 7) for at in range(140)]
    frame = pl.DataFrame(rows, ["text", "by", "other"], orient="row")
    assert suspected({"train": frame[:100], "test": frame[100:]}, by="exact") == ["by"]


def test_time_is_a_suspect_only_where_the_partitions_interleave():
    random = np.random.default_rng(0)
    frame = pl.DataFrame(random.normal(size=(600, 6)).cumsum(axis=0), list("abcdef")).with_columns(
        taken=(pl.datetime(2024, 1, 1) + pl.duration(minutes=pl.int_range(600))).cast(pl.String)
    )
    mixed = frame.with_columns(split=np.where(random.random(600) < 0.2, "test", "train"))
    (suspect,) = inspector.scan(mixed).report["suspects"]
    assert suspect["accept"][:3] == ["--time", "taken", "--gap"]
    accepted = inspector.scan(mixed, time="taken", gap=suspect["accept"][3])
    assert (accepted.verdict, accepted.report["suspects"]) == ("Leaks", [])
    assert suspected({"train": frame[:480], "test": frame[480:]}) == []


def test_a_repair_cannot_pass_and_a_score_is_doubted_until_the_suspect_is_answered(tmp_path):
    folder, path = frames(tmp_path / "set", lambda clip, frame: f"a/{clip}_{frame}.png"), tmp_path / "s.json"
    (suspect,) = scan(folder, "--by", "exact", "-o", path)["suspects"]
    run("repair", path, "-o", tmp_path / "open", "--reviewer", "R")
    assert run("verify", tmp_path / "open", "--require-valid").exit_code != 0
    assert run("check", tmp_path / "open" / "split.json").exit_code == 3
    (tmp_path / "p.csv").write_text("prediction\n" + "a\n" * 24)
    assert suspect["name"] in run("score", path, tmp_path / "p.csv").stderr

    assert scan(path, "--by", "exact", *suspect["dismiss"], "-o", tmp_path / "t.json")["verdict"] == "clean"
    assert scan(tmp_path / "t.json", "--by", "exact")["verdict"] == "clean"
    run("repair", tmp_path / "t.json", "-o", tmp_path / "out", "--reviewer", "R")
    assert suspect["name"] in (tmp_path / "out" / "report.html").read_text("utf-8")


def test_accepting_in_a_review_gives_what_the_option_gives_and_undo_takes_it_back(table, tmp_path):
    run("scan", table, "-o", tmp_path / "open.json")
    run("scan", table, "-o", tmp_path / "grouped.json", "--group", "unit")
    review = read_review(tmp_path / "open.json")
    (question,) = questions(review.state)
    accepted = review.edited(answer(review.state, question.name, accept=True), "R")
    lead, sides = accepted.state.components.lead, review.state.partition[question.examples]
    assert np.array_equal(lead, read_review(tmp_path / "grouped.json").state.components.lead)
    assert len(question.examples) > 3
    assert (np.equal(*lead[question.examples].T) & np.not_equal(*sides.T)).all()
    assert (questions(accepted.state), accepted.verdict.holes) == ([], ())
    undone = accepted.undone("R")
    assert (undone.verdict, undone.state.valid) == (review.verdict, True)

    export(accepted, tmp_path / "first", "R")
    flags = "--reviewer", "R", "--strategy", "fewest-drops"
    run("repair", tmp_path / "first", "-o", tmp_path / "second", *flags)
    assert run("verify", tmp_path / "second", "--require-valid").exit_code == 0
    assert [run("check", tmp_path / name / "split.json").exit_code for name in ("first", "second")] == [1, 0]
    kept = pl.read_csv(tmp_path / "second" / "split.csv")
    assert kept.group_by("unit").agg(pl.col("split").n_unique())["split"].max() == 1


def test_answers_are_carried_and_merged_and_two_that_differ_conflict(table, tmp_path):
    run("scan", table, "-o", tmp_path / "s.json")
    review = read_review(tmp_path / "s.json")
    for name, accept in (("yes", True), ("also", True), ("no", False)):
        export(review.edited(answer(review.state, "unit", accept), name), tmp_path / name, name)
    flags = "--reviewer", "R", "--strategy", "none", "--carry", tmp_path / "yes"
    run("repair", tmp_path / "s.json", "-o", tmp_path / "carried", *flags)
    flags = "--reviewer", "R", "--reason", "Both looked."
    assert run("merge", tmp_path / "yes", tmp_path / "also", "-o", tmp_path / "m", *flags).exit_code == 0
    assert [read_review(tmp_path / name).state.valid for name in ("carried", "m")] == [False, False]
    assert run("merge", tmp_path / "yes", tmp_path / "no", "-o", tmp_path / "x", *flags).exit_code == 1


@pytest.mark.parametrize(
    ("name", "renamed", "expected"),
    [
        ("ham10000/metadata.csv", {}, ["lesion_id"]),
        ("parkinsons/parkinsons_updrs.tsv", {}, ["subject#"]),
        ("parkinsons/parkinsons_updrs.tsv", {"subject#": "k"}, ["k"]),
        ("banking77", {}, []),
    ],
)
def test_suspects_in_real_data(name, renamed, expected):
    path = real_data(name)
    source = pl.read_csv(path, separator="\t", infer_schema=False).rename(renamed) if renamed else path
    assert suspected(source, by="exact") == expected
