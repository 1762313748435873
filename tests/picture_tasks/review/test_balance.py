import numpy as np

from inspector.picture_tasks.contract import TASK_PREFIX
from inspector.picture_tasks.records.summary import InstanceSummary
from inspector.picture_tasks.review.balance import kept_lines, skew_warnings
from inspector.picture_tasks.review.catalogue import Catalogue


def after(*groups):
    """The catalogue and the kept flags for groups of a task, an answer, a number kept and a total."""
    rows = [(task, answer, n < kept) for task, answer, kept, total in groups for n in range(total)]
    instances = [
        InstanceSummary(index, "", TASK_PREFIX + task, "", "", "", answer, None, (0, 0), None)
        for index, (task, answer, _) in enumerate(rows)
    ]
    return Catalogue.of(instances), np.array([row[2] for row in rows], bool)


def test_the_tables_give_what_each_task_and_answer_keeps():
    lines = kept_lines(*after(("bridge_count", 1, 2, 8), ("mst_weight", 1, 8, 8), ("mst_weight", 9, 4, 4)))
    assert [" ".join(line.split()) for line in lines if line.startswith(" ")] == [
        "bridge_count 2 of 8 (25%)",
        "every other task 12 of 12 (100%)",
        "1 10 of 16 (62%)",
        "every other answer 4 of 4 (100%)",
    ]


def test_a_task_that_loses_far_more_than_the_others_is_warned_of():
    (warning,) = skew_warnings(*after(("bridge_count", 1, 2, 8), ("mst_weight", 1, 8, 8)))
    assert "bridge_count keeps 2 of 8" in warning


def test_an_answer_is_warned_of_even_if_other_tasks_make_up_for_it():
    groups = ("bridge_count", 1, 30, 30), ("bridge_count", 4, 1, 5), ("mst_weight", 4, 50, 50)
    (warning,) = skew_warnings(*after(*groups))
    assert "answer 4 in bridge_count keeps 1 of 5" in warning


def test_even_losses_and_small_ones_are_no_skew():
    assert skew_warnings(*after(("bridge_count", 1, 10, 20), ("mst_weight", 2, 11, 20))) == []
    assert skew_warnings(*after(("bridge_count", 1, 1, 3), ("mst_weight", 2, 20, 20))) == []
    assert skew_warnings(*after(("bridge_count", 1, 0, 9))) == []
