"""Files aligned by row are one table."""

import numpy as np
import pytest

from inspector.base.errors import InputError
from tests.data.datasets import save
from tests.split.applying.correcting import corrected, read, refused

PARALLEL = {
    "train.en": "a b\n\nc d\n",
    "train.de": "e f\ng\nh\u2028i\n",
    "test.en": "j\nk\n",
    "test.de": "l\nm\n",
}


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_each_file_is_a_column_and_keeps_its_form(tmp_path, encoding, ending):
    source = save(
        tmp_path / "set",
        {name: text.replace("\n", ending).encode(encoding) for name, text in PARALLEL.items()},
    )
    cells = read(source).table.cells.filter(partition="train")
    assert cells.select("en", "de").rows() == [("a b", "e f"), ("", "g"), ("c d", "h\u2028i")]
    folder = corrected(source, {"train/0": None, "train/2": "test"})
    assert (folder / "test.de").read_bytes() == "l\nm\nh\u2028i\n".replace("\n", ending).encode(encoding)
    assert (folder / "train.en").read_bytes() == ending.encode(encoding)


def test_file_with_a_row_too_few_is_refused_by_name(tmp_path):
    with pytest.raises(InputError, match=r"test\.(de|en).*test\.(de|en)"):
        read(save(tmp_path / "set", PARALLEL | {"test.de": "l\n"}))


def test_other_files_show_whether_the_labels_have_a_header(tmp_path):
    files = {"X_train.csv": "a,b\n1,2\n3,4\n", "y_train.csv": "0\n1\n0\n", "X_test.csv": "a,b\n5,6\n7,8\n"}
    source = save(tmp_path / "set", files | {"y_test.csv": "0\n1\n1\n"})
    cases = read(source)
    assert (cases.columns.label, cases.table.cells.filter(partition="train")["label"].to_list()) == (
        "label",
        ["1", "0"],
    )
    assert (corrected(source, {"train/0": None}, {"train/1": "7"}) / "y_train.csv").read_text() == "0\n7\n"


def test_arrays_keep_their_type_and_shape(tmp_path):
    pictures = np.arange(60, dtype=np.uint8).reshape(5, 3, 4)
    files = {
        "X_train.npy": pictures[:3],
        "X_test.npy": pictures[3:],
        "y_train.npy": np.array(["a", "b", "long"]),
    }
    folder = corrected(
        save(tmp_path / "set", files | {"y_test.npy": np.array(["d", "e"])}), {"train/2": "test"}
    )
    assert np.load(folder / "X_test.npy").dtype == np.uint8
    assert np.array_equal(np.load(folder / "X_test.npy"), pictures[[3, 4, 2]])
    assert np.load(folder / "y_test.npy").tolist() == ["d", "e", "long"]


def test_row_whose_label_is_withheld_does_not_move_among_labelled_ones(tmp_path):
    source = save(
        tmp_path / "set", {"train/seq.in": "a\nb\n", "train/label": "x\ny\n", "test/seq.in": "c\nd\n"}
    )
    assert '"label"' in refused(source, {"test/0": "train"})[0]


@pytest.mark.parametrize(
    "names", [("{}/pos.txt", "{}/neg.txt"), ("north_{}.txt", "south_{}.txt"), ("{}_1.csv", "{}_2.csv")]
)
def test_equal_length_alone_does_not_align_files(tmp_path, names):
    files = {
        name.format(part): f"text\n{name} one\n{part} two\n" for name in names for part in ("train", "test")
    }
    try:
        layout = read(save(tmp_path / "set", files)).listing.layout
    except InputError:
        layout = None
    assert layout != "aligned"
    assert read(tmp_path / "set", layout="aligned").listing.layout == "aligned"


def test_column_in_capitals_is_the_same_column(tmp_path):
    files = {"X_train.csv": "text,n\na,1\nb,2\n", "X_test.csv": "TEXT,N\nc,3\n", "y_train.txt": "0\n1\n"}
    folder = corrected(save(tmp_path / "set", files | {"y_test.txt": "0\n"}), {"train/0": "test"})
    assert (folder / "X_test.csv").read_text() == "TEXT,N\nc,3\na,1\n"


def test_file_in_another_encoding_is_refused_and_then_read(tmp_path):
    source = save(tmp_path / "set", PARALLEL | {"test.de": "ä\nö\n".encode("cp1252")})
    with pytest.raises(InputError, match=r"test\.de: line 1"):
        read(source)
    assert read(source, encoding="cp1252").table.column("de")[0] == "ä"


def test_tables_with_the_same_ids_in_another_order_are_not_aligned(tmp_path):
    files = {"features.csv": "id,n\na1,5\nb2,6\nc3,7\n", "labels.tsv": "b2\tx\nc3\ty\na1\tx\n"}
    with pytest.raises(InputError):
        read(save(tmp_path / "set", files), layout="aligned")
