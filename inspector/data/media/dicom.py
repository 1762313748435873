"""DICOM files, which pydicom reads. A file is compared by its pixels, whatever its header says."""

import hashlib
import warnings
from typing import IO

from inspector.data.media.medium import Medium, Picture, UndecodableError, check_pixel_count
from inspector.data.media.picture import stretched

HEADER_COLUMNS = ("PatientID", "StudyInstanceUID", "SeriesInstanceUID")


def _decode(stream: IO[bytes], side: int | None) -> Picture:
    import numpy as np
    import pydicom
    from PIL import ImageOps

    # Files from old scanners lack the preamble, and with it the name of their encoding.
    file = pydicom.dcmread(stream, force=True)
    if "Rows" not in file or not any(f"{kind}PixelData" in file for kind in ("", "Float", "DoubleFloat")):
        raise UndecodableError("The file is not a DICOM picture: it has no pixels.")
    file.file_meta.setdefault("TransferSyntaxUID", pydicom.uid.ImplicitVRLittleEndian)
    count = int(file.get("NumberOfFrames") or 1)
    check_pixel_count(file.Rows * file.Columns * count)
    try:
        values = file.pixel_array
    except (RuntimeError, NotImplementedError) as error:
        cause = f"Its pixels are stored as {file.file_meta.TransferSyntaxUID.name}, and cannot be decoded."
        raise UndecodableError(f"{cause} Decompress the file, such as with gdcmconv --raw.") from error
    frames = values if count > 1 else values[np.newaxis]
    image = stretched(frames[count // 2])
    if file.get("PhotometricInterpretation") == "MONOCHROME1":  # The lowest value is white.
        image = ImageOps.invert(image)
    pixels = (piece for each in frames for piece in (repr(each.shape).encode(), each.astype("<f8").tobytes()))
    return Picture(image, image.size, pixels)


def _columns(stream: IO[bytes]) -> dict[str, str]:
    """Only digests leave the file, so that a split can be shared without naming patients."""
    import pydicom

    try:
        with warnings.catch_warnings(action="ignore"):
            file = pydicom.dcmread(
                stream, stop_before_pixels=True, force=True, specific_tags=[*HEADER_COLUMNS]
            )
            values = {name: str(file.get(name) or "").strip() for name in HEADER_COLUMNS}
    except Exception:  # pydicom raises errors of many types. A scan names the file as unreadable.
        return {}
    digests = {
        name: hashlib.sha256(value.encode(errors="replace")) for name, value in values.items() if value
    }
    return {name: digest.hexdigest()[:16] for name, digest in digests.items()}


MEDIUM = Medium(
    "DICOM", (".dcm", ".dicom", ".ima"), lambda head: head[128:132] == b"DICM", _decode, columns=_columns
)
