import itertools

import pytest

from inspector.picture_tasks.check import check_dataset
from inspector.picture_tasks.records.dataset import open_dataset
from tests.picture_tasks.corruptions import OF_PICTURES, OF_RECORDS, trials
from tests.picture_tasks.tasks import read_tasks
from tests.support import real_data


def test_trace_has_no_error_and_its_misleading_pictures_are_warned_of():
    audit = check_dataset(open_dataset(real_data("trace")), workers=1)
    warned = {instance.index for instance in audit.instances if instance.flagged}
    assert audit.valid
    assert {13, 20, 27, 48, 60, 73} <= warned
    assert 11 not in warned
    assert len(warned) <= 120 / 10
    assert ("note", "layout-fallback", 82) in audit.tally()
    assert ("note", "arrowhead-hidden") in {(f.severity, f.code) for f in audit.instances[2].findings}


@pytest.fixture(scope="module")
def tasks():
    return list(itertools.islice(read_tasks(real_data("trace")), 0, 16, 2))


@pytest.mark.parametrize(("spoil", "codes"), (OF_RECORDS | OF_PICTURES).items())
def test_a_corruption_is_an_error_though_the_hashes_are_right(tasks, spoil, codes):
    assert {caught for _, caught in trials(tasks, spoil, codes, seed=1)} == {True}
