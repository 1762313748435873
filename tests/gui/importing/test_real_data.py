import json

import pytest

from tests.support import real_data


def test_cifar10_takes_other_prefixes_for_each_file(importer, monkeypatch):
    names = "duplicates_cifar10.csv", "cases.csv", "duplicates_cifar10_test.csv"
    dialog = importer.open(*(real_data(f"cifar10/{name}") for name in names))
    for row, prefix in ((1, "train-"), (2, "test-")):
        importer.user.click_row(dialog.sources, row)
        importer.choose(dialog.links.columns["from"], "TestID")
        importer.choose(dialog.links.columns["to"], "TrainID")
        assert not dialog.links.use_match.isVisible()  # as rows they would fit, but wrongly
        importer.choose(dialog.links.prefixes["from"], "test-")
        importer.choose(dialog.links.prefixes["to"], prefix)
    counts, by_dialog, by_command = importer.finish_both_ways(monkeypatch)
    assert counts == (60_000, 59_680, 268)
    assert json.loads(by_dialog) | {"inspector": None} == json.loads(by_command) | {"inspector": None}


def test_pdbbind_is_refused_for_five_endpoints_and_passes_without_them(importer):
    names = "train_test_similarities_casf2016.json", "partitions.json"
    dialog = importer.open(*(real_data(f"pdbbind/{name}") for name in names))
    assert not dialog.confirm.isEnabled()
    assert {fault.split('"')[1] for fault in importer.faults} == {"1loq", "3b3s", "3b3w", "3nq3", "3cyx"}
    importer.user.click("Drop their links")
    assert "5 unknown endpoints" in importer.said("warn")
    assert importer.finish() == (19_355, 18_961, 82)


def test_ham10000_needs_only_its_group_column(importer):
    dialog = importer.open(real_data("ham10000/metadata.csv"))
    assert [choice.value for choice in dialog.cases.columns.values()] == ["image_id", "split", "dx", None]
    importer.choose(dialog.cases.groups[0], "lesion_id")
    assert importer.finish() == (10_015, 7_470, 972)


@pytest.mark.parametrize(
    ("file", "score", "components", "mixed"),
    [
        ("all_vs_all.m8", "0.3", 1_353, 182),
        ("all_vs_all.m8", "0.5", 1_799, 94),
        ("mmseqs_cluster.tsv", None, 1_789, 90),
        ("cdhit.clstr", None, 1_838, 90),
    ],
)
def test_netgpi_imports_from_each_tool(importer, monkeypatch, file, score, components, mixed):
    dialog = importer.open(real_data(f"netgpi/{file}"), real_data("netgpi/netgpi_partition_cd_hit.csv"))
    importer.choose(dialog.cases.columns["partition"], "cluster")
    if score:
        importer.user.click_row(dialog.sources, 1)
        importer.keep("At least", score)
    assert importer.figures[1] == mixed
    counts, by_dialog, by_command = importer.finish_both_ways(monkeypatch)
    assert counts == (3_618, components, mixed)
    assert by_dialog == by_command
