"""DICOM and NIfTI files are compared by their pixels, and no patient is named in a split."""

import gzip
import json

import nibabel
import numpy as np
import pytest

from inspector.data.media.preview import small_picture
from inspector.evidence.finders.fingerprint import fingerprint
from tests.data.datasets import Sample, save
from tests.support import run

FIRST, SECOND = Sample("", 1), Sample("", 2)


def pixels(tmp_path, name, content):
    found = fingerprint(str(save(tmp_path, {name: content}) / name))
    assert not found.fault
    return found.pixels


def test_dicom_is_equal_under_another_header_and_with_no_suffix(tmp_path):
    own = pixels(tmp_path, "a.dcm", FIRST.dicom(PatientID="a"))
    assert (
        own
        == pixels(tmp_path, "IM0001", FIRST.dicom(PatientID="b"))
        != pixels(tmp_path, "c.dcm", SECOND.dicom())
    )
    assert small_picture(tmp_path / "IM0001", 8).size == (8, 8)


def test_volume_is_equal_in_any_type_and_differs_by_one_voxel(tmp_path):
    def stored(values, kind=nibabel.Nifti1Image):
        return kind(values, np.eye(4)).to_bytes()

    values = np.arange(120, dtype=np.int16).reshape(4, 5, 6)
    own = pixels(tmp_path, "a.nii", stored(values))
    assert own == pixels(
        tmp_path, "b.nii.gz", gzip.compress(stored(values.astype(np.float32), nibabel.Nifti2Image))
    )
    values[0, 0, 0] = 1
    assert own != pixels(tmp_path, "c.nii", stored(values))


@pytest.mark.parametrize("name", ["a.dcm", "a.nii"])
@pytest.mark.parametrize("length", [3, 200, -50])
def test_file_that_was_cut_short_is_unreadable(tmp_path, name, length):
    content = (FIRST.dicom() if name == "a.dcm" else FIRST.volume())[:length]
    assert fingerprint(str(save(tmp_path, {name: content}) / name)).fault


def test_header_gives_columns_that_hold_only_digests(tmp_path):
    header = {"PatientID": "Jane-Doe", "PatientName": "Doe^Jane", "StudyInstanceUID": "1.2.8407"}
    files = {
        "train/s/1.2.1": FIRST.dicom(**header),
        "train/s/1.2.2": FIRST.dicom(),
        "test/s/b.dcm": SECOND.dicom(**header),
    }
    source = save(tmp_path / "set", files | {"test/s/c.dcm": "broken"})
    outcome = run("import", source, "--group", "PatientID", "-o", tmp_path / "split.json")
    text = (tmp_path / "split.json").read_text()
    assert run("check", tmp_path / "split.json").exit_code == 1
    assert not any(word in text + outcome.output for word in ("Doe", "8407"))
    assert len({case.get("StudyInstanceUID") or None for case in json.loads(text)["cases"]}) == 2
