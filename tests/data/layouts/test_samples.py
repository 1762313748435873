"""Which files are one sample, and which only look alike."""

import os

import pytest

from inspector.data.inventory import FileRole
from tests.data.datasets import Sample, save
from tests.split.applying.correcting import corrected, names_in, read, refused
from tests.support import run

NUMBERS = {"train": "123", "test": "45"}


def made(tmp_path, *patterns, numbers=NUMBERS):
    names = (each.format(p=part, n=n) for each in patterns for part, own in numbers.items() for n in own)
    return save(tmp_path / "set", {name: name for name in names})


@pytest.mark.parametrize(
    ("case", "compared", "companions"),
    [
        ("{p}/image/{n}.jpg", [], ["{p}/mask/{n}.jpg"]),
        ("{p}/leaf/{n}.jpg", [], ["{p}/mask/{n}.png"]),
        ("{p}/A/t_{n}.png", ["{p}/B/t_{n}.png"], ["{p}/label/t_{n}.png"]),
        ("{p}/blur/{n}.png", ["{p}/sharp/{n}.png"], []),
        ("{p}/{n}.png", [], ["{p}annot/{n}.png"]),
        ("{p}/e_{n}.png", [], ["{p}_labels/e_{n}_L.png"]),
        ("{p}_images/{n}.png", [], ["{p}_masks/{n}_mask.gif"]),
        ("{p}/{n}_sat.jpg", [], ["{p}/{n}_mask.png"]),
        ("{p}/benign/b ({n}).png", [], ["{p}/benign/b ({n})_mask.png", "{p}/benign/b ({n})_mask_1.png"]),
        ("{p}/img/img_{n}.png", [], ["{p}/gt/mask_{n}.png"]),
        ("{p}/images/2{n}_{p}.tif", [], ["{p}/1st_manual/2{n}_manual1.gif"]),
        ("leftImg8bit/{p}/ulm/u_{n}_leftImg8bit.png", [], ["gtFine/{p}/ulm/u_{n}_gtFine_color.png"]),
        ("{p}/B_{n}/B_{n}_flair.nii.gz", ["{p}/B_{n}/B_{n}_t1.nii.gz"], ["{p}/B_{n}/B_{n}_seg.nii.gz"]),
        ("{p}/volume-{n}.nii", [], ["{p}/segmentation-{n}.nii"]),
        ("{p}/wav/{n}.wav", [], ["{p}/txt/{n}.txt"]),
        ("{p}/{n}.txt", [], ["{p}/{n}.ann"]),
        ("{p}/cat/images/{n}.png", [], ["{p}/cat/masks/{n}.png"]),
    ],
)
def test_files_of_one_sample_are_one_case_and_move_together(tmp_path, case, compared, companions):
    source = made(tmp_path, case, *compared, *companions)
    cases, first = read(source), case.format(p="train", n=1)
    row = cases.ids.to_list().index(first)
    assert (len(cases), cases.partitions.names, cases.holes) == (5, ("train", "test"), ())
    assert [cases.table.column(name)[row] for name in cases.listing.more_paths] == [
        each.format(p="train", n=1) for each in compared
    ]
    assert cases.listing.companions.get(row, []) == [each.format(p="train", n=1) for each in companions]
    gone = {each.format(p="train", n=1) for each in (case, *compared, *companions)}
    assert names_in(corrected(source, {first: None})) == names_in(source) - gone


@pytest.mark.parametrize(
    "patterns",
    [
        ["{p}/cat/{n}.jpg", "{p}/dog/{n}.jpg"],
        ["{p}/A/{n}.jpg", "{p}/B/{n}.jpg"],
        ["{p}/matte/{n}.jpg", "{p}/glossy/{n}.jpg"],
        ["{p}/mask/{n}.jpg", "{p}/face/{n}.jpg"],
        ["{p}/with_mask/mask_{n}.jpg", "{p}/without_mask/{n}.jpg"],
        ["{p}/mask/{n}.png", "{p}/nomask/{n}.jpg"],
        ["{p}/a/{n}.jpg", "{p}/a/{n}.png"],
        ["{p}/p{n}/front.jpg", "{p}/p{n}/side.jpg"],
        ["{p}/s/1.2.{n}", "{p}/s/1.3.{n}"],
    ],
)
def test_classes_with_the_same_names_stay_apart(tmp_path, patterns):
    cases = read(made(tmp_path, *patterns))
    assert (len(cases), cases.columns.label, cases.holes) == (10, "label", ())


def test_taken_name_gets_its_number_before_the_role_word(tmp_path):
    source = made(tmp_path, "{p}/{n}.png", "{p}/{n}_mask.png", numbers={"train": "ab", "test": "a"})
    folder = corrected(source, {"train/a.png": "test"})
    assert (folder / "test/a_2_mask.png").read_text() == "train/a_mask.png"


def test_new_label_takes_the_mask_to_its_class_folder(tmp_path):
    source = made(tmp_path, "{p}/images/cat/{n}.png", "{p}/masks/cat/{n}.png", "{p}/images/dog/x{n}.png")
    folder = corrected(source, {}, {"train/images/cat/1.png": "dog"})
    assert names_in(folder) - names_in(source) == {"train/images/dog/1.png", "train/masks/dog/1.png"}


def test_case_without_a_mask_does_not_join_those_that_all_have_one(tmp_path):
    source = save(made(tmp_path, "{p}/images/{n}.png"), {f"train/masks/{n}.png": "" for n in "123"})
    assert '"test/images/4.png"' in refused(source, {"test/images/4.png": "train"})[0]


def test_mask_or_table_that_belongs_to_no_case_is_unexplained(tmp_path):
    strays = {"train/masks/9.png": "x", "train/notes.csv": "a,b\n1,2\n"}
    cases = read(save(made(tmp_path, "{p}/images/{n}.png", "{p}/masks/{n}.png"), strays))
    assert (len(cases), set(cases.inventory.files[FileRole.UNEXPLAINED])) == (5, set(strays))


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        (
            "w.txt",
            "train/cat/1.jpg: 2\r\ntrain/cat/2.jpg: 3\r\n./test/cat/4.jpg: 4\r\n",
            "test/cat/2.jpg: 3\r\n./test/cat/4.jpg: 4\r\n",
        ),
        ("w.csv", "file,split,n\ncat/1.jpg,train,1\ncat/2.jpg,train,2\ncat/4.jpg,test,3\n", None),
    ],
)
def test_list_of_the_files_follows_them(tmp_path, name, before, after):
    source = save(made(tmp_path, "{p}/cat/{n}.jpg"), {name: before})
    if after is None:  # A table with a partition column must agree with the folders.
        after = "file,split,n\ncat/2.jpg,test,2\ncat/4.jpg,test,3\n"
    folder = corrected(source, {"train/cat/1.jpg": None, "train/cat/2.jpg": "test"})
    assert (folder / name).read_bytes() == after.encode()


def test_list_that_puts_a_file_in_another_partition_is_unexplained(tmp_path):
    lists = {"train.txt": "train/1.jpg\ntrain/2.jpg\n", "test.txt": "test/4.jpg\ntrain/1.jpg\n"}
    cases = read(save(made(tmp_path, "{p}/{n}.jpg"), lists))
    assert cases.inventory.files[FileRole.UNEXPLAINED] == ["test.txt"]


def test_classes_can_have_the_name_of_a_partition(tmp_path):
    source = save(
        tmp_path / "set", {f"{name}/1.jpg": name for name in ("bus", "car", "train", "van", "ship")}
    )
    assert (read(source).has_partitions, len(read(source, layout="folders").partitions.names)) == (False, 5)


@pytest.mark.skipif(os.name == "nt", reason="Windows allows no backslash in a name.")
def test_backslash_in_a_name_is_part_of_it(tmp_path):
    pictures = {"train/a\\b.png": 1, "train/c.png": 2, "test/d\\e.png": 1, "test/f.png": 3}
    source = save(tmp_path / "set", {name: Sample("", n).picture() for name, n in pictures.items()})
    assert run("scan", source, "-o", tmp_path / "s.json", "--by", "exact", "--workers", 1).exit_code == 1
    run("repair", tmp_path / "s.json", "-o", tmp_path / "export", "--reviewer", "me")
    assert run("apply", tmp_path / "export", "-o", tmp_path / "new").exit_code == 0
    assert names_in(tmp_path / "new") == set(pictures) - {"train/a\\b.png"}


def test_columns_of_an_index_are_those_of_its_cases(tmp_path):
    rows = {"train": "1.jpg,ann\n2.jpg,bo\n3.jpg,bo\n", "test": "5.jpg,cy\n4.jpg,ann\n"}
    tables = {f"{part}/metadata.csv": f"file_name,patient\n{text}" for part, text in rows.items()}
    source = save(made(tmp_path, "{p}/{n}.jpg"), tables)
    assert read(source).table.column("patient").to_list() == ["ann", "cy", "ann", "bo", "bo"]
    moved = read(corrected(source, {"train/1.jpg": "test"})).table.cells.filter(partition="test")
    assert moved["patient"].to_list() == ["ann", "ann", "cy"]


def test_a_few_data_files_side_by_side_are_not_one_case_each(tmp_path):
    source = save(tmp_path / "set", {"a.json": {"k": 0}, "b.json": {"k": 1}, "c.json": {"k": 2}})
    assert run("import", source, "-o", tmp_path / "split.json").exit_code == 2
