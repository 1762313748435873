"""`inspector split`, `make_split` and `component_ids`, from the source to what is written."""

import json

import numpy as np
import polars as pl
import pytest
from sklearn.model_selection import GroupKFold, GroupShuffleSplit, StratifiedGroupKFold

import inspector
from inspector.review.export import ExportRequest
from inspector.review.opening import read_review
from inspector.split.dealing.draw import plan_draw
from inspector.split.dealing.options import DrawOptions
from inspector.split.dealing.source import cases_behind
from inspector.split.dealing.writing import DrawOutput, write_draw
from inspector.split.suspects import answer
from tests.split.test_suspects import frames, patients
from tests.support import real_data, run


@pytest.fixture
def table(tmp_path):
    patients().drop("split").write_csv(tmp_path / "table.csv")
    return tmp_path / "table.csv"


def written(source, folder, *flags):
    result = run("split", source, "-o", folder, *flags)
    assert result.exit_code == 0, result.stderr
    return pl.read_csv(folder / source.name)


def sides(frame, key, column="split"):
    return frame.group_by(key).agg(pl.col(column).n_unique())[column].max()


def counts(frame, *columns):
    return {row[:-1]: row[-1] for row in frame.group_by(*columns).len().rows()}


def test_an_open_suspect_stops_the_draw(table, tmp_path):
    result = run("split", table, "-o", tmp_path / "out")
    assert (result.exit_code, "--group unit" in result.stdout, (tmp_path / "out").exists()) == (
        3,
        True,
        False,
    )
    with pytest.raises(inspector.InputError, match="group='unit'"):
        inspector.make_split(table)
    assert sides(written(table, tmp_path / "out", "--not-group", "unit"), "unit") == 2


def test_a_key_that_the_old_partitions_kept_together_is_still_asked_about():
    frame = patients().drop("age", "label").with_columns(split=pl.col("unit") % 2, video=pl.col("unit") % 2)
    with pytest.raises(inspector.InputError, match="group='video'"):
        inspector.make_split(frame)


def test_a_table_gets_a_column_with_whole_groups_and_even_labels(table, tmp_path):
    frame = written(table, tmp_path / "out", "--group", "unit", "--sizes", "train=60,val=20,test=20")
    assert frame.drop("split").equals(pl.read_csv(table))
    assert sides(frame, "unit") == 1
    sizes = {"train": 54, "val": 18, "test": 18}
    assert counts(frame, "split", "label") == {
        (name, label): sizes[name] for name in sizes for label in (0, 1)
    }


def test_the_seed_decides_and_python_draws_the_same(table, tmp_path):
    first, other = (written(table, tmp_path / seed, "--group", "unit", "--seed", seed) for seed in "07")
    drawn = inspector.make_split(pl.read_csv(table), group="unit", sizes={"train": 0.8, "test": 0.2})
    assert drawn.cases["partition"].to_list() == first["split"].to_list() != other["split"].to_list()


def test_folds_are_a_new_column_even_beside_an_old_split(tmp_path):
    patients().write_csv(tmp_path / "table.csv")
    frame = written(tmp_path / "table.csv", tmp_path / "out", "--group", "unit", "--folds", 5)
    assert (counts(frame, "fold"), sides(frame, "unit", "fold")) == ({(fold,): 36 for fold in range(5)}, 1)


@pytest.mark.parametrize(
    ("flags", "names"), [((), {"train", "test"}), (("--folds", 2), {"fold_0", "fold_1"})]
)
def test_class_folders_become_partitions_of_class_folders(tmp_path, flags, names):
    source = (
        frames(tmp_path / "set", lambda clip, frame: f"{'ab'[clip % 2]}/clip{clip}_{frame}.png", 10) / "train"
    )
    result = run(
        "split", source, "-o", tmp_path / "out", "--by", "exact", "--group-from", r"(clip\d)", *flags
    )
    files = [path.relative_to(tmp_path / "out").parts for path in (tmp_path / "out").rglob("*.png")]
    assert (result.exit_code, {parts[0] for parts in files}) == (0, names)
    assert sorted(parts[1:] for parts in files) == sorted(path.parts[-2:] for path in source.rglob("*.png"))
    assert len({(parts[0], parts[2][:5]) for parts in files}) == 10


@pytest.mark.parametrize("has_partitions", [False, True])
def test_earlier_cases_train_and_the_gap_is_left_out(tmp_path, has_partitions):
    frame = pl.DataFrame({"t": np.random.default_rng(0).permutation(1018), "x": 1})
    if has_partitions:
        frame = frame.with_columns(split=np.where(np.arange(1018) % 5, "train", "test"))
    frame.write_csv(tmp_path / "table.csv")
    flags = "--time", "t", "--gap", 10, "--sizes", "test=10,val=10,train=80", "--export", tmp_path / "export"
    kept = written(tmp_path / "table.csv", tmp_path / "out", *flags)
    spans = kept.group_by("split").agg(first=pl.min("t"), last=pl.max("t")).sort("first").rows()
    assert spans == [("train", 0, 799), ("val", 809, 908), ("test", 918, 1017)]
    assert run("verify", tmp_path / "export", "--require-valid").exit_code == 0


def test_a_cut_in_time_parts_neither_a_group_nor_a_moment():
    frame = pl.DataFrame({"t": np.arange(200) // 3, "k": np.arange(200) // 7, "x": np.arange(200)})
    frame = frame.with_columns(
        inspector.make_split(frame, time="t", group="k").cases["partition"]
    ).drop_nulls()
    assert sides(frame, "k", "partition") == sides(frame, "t", "partition") == 1
    assert frame["partition"].is_sorted(descending=True)
    assert len(frame) > 195


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        (("--sizes", "train=80,test=30"), "110"),
        (("--sizes", "train=100"), "--sizes"),
        (("--sizes", "train=80,Train=20"), '"Train"'),
        (("--sizes", "train=120,test=-20"), '"test"'),
        (("--sizes", "train=80,../test=20"), '"../test"'),
        (("--sizes", "80,20"), '"80"'),
        (("--folds", 1), "--folds"),
        (("--folds", 3, "--sizes", "a=50,b=50"), "--folds"),
        (("--folds", 31), "30 components"),
        (("--time", "a", "--gap", 1000), '"a"'),
        (("--group", "label", "--folds", 3), "2 components"),
    ],
)
def test_what_cannot_be_met_is_refused_with_its_cause(table, tmp_path, flags, named):
    result = run("split", table, "-o", tmp_path / "out", "--group", "unit", *flags)
    assert (result.exit_code, named in result.stderr, (tmp_path / "out").exists()) == (2, True, False)


def test_a_component_that_leaves_a_partition_under_half_its_share_is_named():
    frame = pl.DataFrame({"id": [f"c{at:02}" for at in range(100)], "k": [0] * 95 + [1, 2, 3, 4, 5]})
    with pytest.raises(inspector.InputError, match=r'"c00" has 95 of the 100 .* "k"'):
        inspector.make_split(frame, group="k")


def test_sizes_that_are_missed_are_warned_of_with_the_component_in_the_way(table):
    drawn = inspector.make_split(table, group=["unit", "label"], sizes={"train": 60, "test": 40})
    assert (drawn.sizes, "90 of the 180" in drawn.warnings[0]) == ({"train": 90, "test": 90}, True)


def test_the_export_holds_the_draw_and_gives_the_same_data_set(table, tmp_path):
    frame = written(table, tmp_path / "out", "--group", "unit", "--folds", 3, "--export", tmp_path / "export")
    trail = [json.loads(line) for line in (tmp_path / "export" / "audit.jsonl").read_text().splitlines()]
    assert [event["action"] for event in trail] == ["open", "draw", "export"]
    assert run("verify", tmp_path / "export", "--require-valid").exit_code == 0
    assert run("check", tmp_path / "export" / "split.json").exit_code == 0
    assert run("apply", tmp_path / "export", "-o", tmp_path / "again").exit_code == 0
    assert pl.read_csv(tmp_path / "again" / table.name).equals(frame)
    assert not read_review(tmp_path / "export").undone("R").verdict.passes


def test_an_open_review_is_drawn_from_with_its_answers(table, tmp_path):
    run("scan", table, "-o", tmp_path / "s.json")
    review = read_review(tmp_path / "s.json")
    review = review.edited(answer(review.state, "unit", accept=True), "R")
    draw = plan_draw(review.state, cases_behind(review), DrawOptions())
    write_draw(draw, DrawOutput(tmp_path / "out", ExportRequest(tmp_path / "export", "R")), review)
    assert sides(pl.read_csv(tmp_path / "out" / table.name), "unit") == 1
    assert run("verify", tmp_path / "export", "--require-valid").exit_code == 0


@pytest.mark.parametrize(
    "splitter", [GroupKFold(4), StratifiedGroupKFold(4), GroupShuffleSplit(4, random_state=0)]
)
def test_component_ids_keep_copies_and_groups_together_in_scikit_learn(splitter):
    frame = patients().drop("split").with_columns(text=pl.format("text {}", pl.int_range(pl.len())))
    frame[1, "text"] = frame[0, "text"]
    ids = inspector.component_ids(frame.to_pandas(), group="unit", text="text", by="exact")
    assert ids.tolist() == [max(row % 30 - 1, 0) for row in range(180)]
    for train, test in splitter.split(frame, frame["label"], groups=ids):
        assert all(set(frame[name][train]).isdisjoint(frame[name][test]) for name in ("unit", "text"))


def test_component_ids_warn_of_an_open_suspect():
    with pytest.warns(UserWarning, match="group='unit'"):
        assert len(set(inspector.component_ids(patients().drop("split"), by="exact"))) == 180


def test_real_data_in_folds_has_each_diagnosis_within_a_case_of_its_share(tmp_path):
    frame = written(
        real_data("ham10000/metadata.csv"), tmp_path / "out", "--folds", 5, "--group", "lesion_id"
    )
    spread = frame.group_by("dx", "fold").len().group_by("dx").agg(pl.max("len") - pl.min("len"))["len"]
    assert (spread.max(), sides(frame, "lesion_id", "fold")) == (1, 1)


def test_the_sizes_come_first_where_spreading_the_labels_would_starve_a_partition(tmp_path):
    clips = [("w", "c", 20), ("x", "b", 4), ("y", "b", 14), ("z", "a", 16)]
    rows = [(f"{clip}{frame}", clip, label) for clip, label, size in clips for frame in range(size)]
    pl.DataFrame(rows, ["id", "clip", "label"], orient="row").write_csv(tmp_path / "table.csv")
    frame = written(tmp_path / "table.csv", tmp_path / "out", "--group", "clip")
    assert counts(frame, "split") == {("train",): 40, ("test",): 14}


def test_a_class_is_not_missed_where_it_is_boxed_beside_another(tmp_path):
    rows = [(f"p{number}", "cone, cube" if number else "cube") for number in range(10)]
    pl.DataFrame(rows, ["id", "classes"], orient="row").write_csv(tmp_path / "table.csv")
    result = run("split", tmp_path / "table.csv", "-o", tmp_path / "out", "--group", "id")
    assert (result.exit_code, "cube" in result.stderr) == (0, False)
