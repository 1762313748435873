import pytest

from tests.support import real_data

NETGPI = "netgpi/netgpi_partition_cd_hit.csv", "--id", "AC", "--partition", "cluster"


def counts(imported):
    return len(imported.cases), len(imported.result["components"]), len(imported.result["mixed"])


def test_cifar10_imports_in_two_calls(desk):
    columns = "--from", "TestID", "--to", "TrainID", "--from-prefix", "test-"
    desk.imports(
        real_data("cifar10/cases.csv"),
        "--links",
        real_data("cifar10/duplicates_cifar10.csv"),
        *columns,
        "--to-prefix",
        "train-",
    )
    imported = desk.imports(
        "out.json",
        "--links",
        real_data("cifar10/duplicates_cifar10_test.csv"),
        *columns,
        "--to-prefix",
        "test-",
        output="b.json",
    )
    assert counts(imported) == (60_000, 59_680, 268)


def test_pdbbind_is_refused_for_five_endpoints_and_passes_without_them(desk):
    arguments = (
        real_data("pdbbind/partitions.json"),
        "--links",
        real_data("pdbbind/train_test_similarities_casf2016.json"),
    )
    message = desk.refuses(*arguments)
    assert all(f'"{name}" is not a case' in message for name in ("1loq", "3b3s", "3b3w", "3nq3", "3cyx"))
    assert counts(desk.imports(*arguments, "--drop-unknown")) == (19_355, 18_961, 82)


def test_ham10000_is_grouped_by_lesion(desk):
    imported = desk.imports(real_data("ham10000/metadata.csv"), "--group", "lesion_id", "--label", "dx")
    assert counts(imported) == (10_015, 7_470, 972)


@pytest.mark.parametrize(
    ("file", "options", "components", "mixed"),
    [
        ("all_vs_all.m8", ["--min-score", "0.3"], 1_353, 182),
        ("all_vs_all.m8", ["--min-score", "0.5"], 1_799, 94),
        ("mmseqs_cluster.tsv", [], 1_789, 90),
        ("cdhit.clstr", [], 1_838, 90),
    ],
)
def test_netgpi_imports_from_each_tool(desk, file, options, components, mixed):
    imported = desk.imports(
        real_data(NETGPI[0]), *NETGPI[1:], "--links", real_data(f"netgpi/{file}"), *options
    )
    assert counts(imported) == (3_618, components, mixed)
