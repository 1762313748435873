"""NIfTI volumes, which nibabel reads. All voxels count for equality, and the middle slice is the picture."""

import gzip
import math
from typing import IO, Any

from inspector.data.media.medium import Medium, Picture, UndecodableError, check_pixel_count
from inspector.data.media.picture import stretched


def _version(head: bytes) -> int | None:
    return 1 if head[344:348] == b"n+1\0" else 2 if head[4:8] == b"n+2\0" else None


def _decode(stream: IO[bytes], side: int | None) -> Picture:
    import numpy as np
    from nibabel.nifti1 import Nifti1Image
    from nibabel.nifti2 import Nifti2Image

    is_packed = stream.read(2) == b"\x1f\x8b"
    stream.seek(0)
    unpacked: Any = gzip.GzipFile(fileobj=stream) if is_packed else stream
    if (version := _version(unpacked.read(348))) is None:
        raise UndecodableError("The file is not a NIfTI volume.")
    unpacked.seek(0)
    volume = (Nifti1Image if version == 1 else Nifti2Image).from_stream(unpacked)
    check_pixel_count(math.prod(volume.shape))
    values = np.asanyarray(volume.dataobj)
    if values.dtype.names:  # These are RGB voxels.
        values = np.stack([values[name] for name in values.dtype.names], axis=-1)
    width, height, depth = (*values.shape, 1, 1)[:3]
    slices = values.reshape(width, height, -1, order="F").T
    image = stretched(slices[depth // 2, ::-1])
    pixels = (piece for each in slices for piece in (repr(each.shape).encode(), each.astype("<f8").tobytes()))
    return Picture(image, image.size, pixels)


MEDIUM = Medium("NIfTI", (".nii", ".nii.gz"), lambda head: _version(head) is not None, _decode)
