"""The known optima of real splits."""

from functools import cache

import pytest

from inspector.split.format.read import read_split
from inspector.split.repair.options import RepairOptions
from inspector.split.repair.planner import plan_repair
from inspector.split.state import SplitState
from tests.support import real_data, run

NETGPI = "netgpi/netgpi_partition_cd_hit.csv --id AC --partition cluster --links netgpi/"
IMPORTS = {
    "ham10000": "ham10000/metadata.csv --id image_id --partition split --group lesion_id --label dx",
    "netgpi 0.3": NETGPI + "all_vs_all.m8 --min-score 0.3",
    "netgpi 0.5": NETGPI + "all_vs_all.m8 --min-score 0.5",
    "netgpi mmseqs": NETGPI + "mmseqs_cluster.tsv",
    "netgpi cd-hit": NETGPI + "cdhit.clstr",
}
MOVES, SIZES, DROPS = map(RepairOptions, ["fewest-moves", "keep-sizes", "fewest-drops"])
OPTIMA = [
    ("cifar10", MOVES, 279),
    ("cifar10", SIZES, 280),
    ("cifar10", DROPS, 279),
    ("pdbbind", MOVES, 87),
    ("pdbbind", SIZES, 94),
    ("pdbbind", DROPS, 87),
    ("pdbbind", RepairOptions("fewest-drops", protect=("reserved",)), 388),
    ("ham10000", MOVES, 1028),
    ("ham10000", SIZES, 1028),
    ("ham10000", RepairOptions("keep-sizes", balance=True), 1028),
    ("ham10000", DROPS, 1028),
    ("netgpi 0.3", MOVES, 724),
    ("netgpi 0.3", SIZES, 744),
    ("netgpi 0.3", DROPS, 591),
    ("netgpi 0.5", MOVES, 317),
    ("netgpi mmseqs", MOVES, 210),
    ("netgpi mmseqs", DROPS, 210),
    ("netgpi cd-hit", MOVES, 204),
    ("netgpi cd-hit", DROPS, 204),
]


@cache
def real_file(name, folder):
    if name in IMPORTS:
        path = folder / f"{name}.json"
        arguments = [real_data(word) if "/" in word else word for word in IMPORTS[name].split()]
        result = run("import", *arguments, "-o", path)
        assert path.exists(), result.stderr
    else:
        path = real_data(f"{name}/split.json")
    return path


@cache
def real_state(name, folder):
    path = real_file(name, folder)
    return SplitState.of(read_split(path.read_bytes(), path))


@pytest.mark.parametrize(("name", "options", "least"), OPTIMA)
def test_the_known_optimum_is_reached_and_proved(tmp_path_factory, name, options, least):
    state = real_state(name, tmp_path_factory.getbasetemp())
    plan = plan_repair(state, options)
    assert (plan.moved + plan.excluded, plan.optimal) == (least, True)
    assert state.after([plan.change]).valid


@pytest.mark.parametrize(("name", "options"), [OPTIMA[at][:2] for at in (6, 9, 10, 12)])
def test_an_exported_plan_is_valid_and_verifies(tmp_path_factory, tmp_path, name, options):
    path, export = real_file(name, tmp_path_factory.getbasetemp()), tmp_path / "export"
    assert run("repair", path, "-o", export, "--reviewer", "R", *options.flags()).exit_code == 0
    assert run("check", export / "split.json").exit_code == 0
    assert run("verify", export, "--require-valid").exit_code == 0


@pytest.mark.parametrize("options", [MOVES, DROPS])
def test_the_smallest_repair_of_pdbbind_shows_what_it_takes_from_the_test_set(options):
    plan = plan_repair(real_state("pdbbind", None), options)
    assert (plan.partitions[plan.hardest_hit], plan.lost(plan.hardest_hit)) == ("reserved", 53)
