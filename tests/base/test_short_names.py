from inspector.base.short_names import told_apart
from tests.split.oracle import document_of, state_of


def test_names_that_start_alike_keep_the_part_that_differs():
    start = "balance_not_updated_after_"
    names = [f"{start}bank_transfer", f"{start}cheque_or_cash_deposit", f"{start}cheque_or_card", "age_limit"]
    short = told_apart(names, 20)
    assert len(set(short)) == len(names)
    assert max(map(len, short)) <= 20
    assert (short[0][-8:], short[3]) == ("transfer", "age_limit")


def test_a_short_id_drops_the_start_that_all_names_share():
    ids = {name: f"{name}/images/WIN_20230117_17_{minute}_Pro.jpg" for name, minute in (("a", 26), ("b", 30))}
    split = state_of(document_of(ids)).split
    assert [split.short_id(case) for case in range(2)] == ["…26_Pro.jpg", "…30_Pro.jpg"]


def test_a_short_id_drops_the_folder_of_its_partition_and_most_of_a_hash():
    digest = "188460bf49df6b7a64271762631da9dd"
    train = f"train/images/cats/64.rf.{digest}.jpg train/images/dogs/7.rf.{digest}.jpg"
    split = state_of(document_of({"train": train, "test": "test/1193"})).split
    assert [split.short_id(case) for case in range(3)] == [
        "test/1193",
        "cats/64.rf.1884…jpg",
        "dogs/7.rf.1884…jpg",
    ]
