"""The kinds of file that can be cases. A medium is one module and one line in `MEDIA`."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from inspector.data.media import dicom, nifti, picture, text
from inspector.data.media.medium import HEAD_BYTES, Medium, Picture, UndecodableError

# Text comes last, because other formats may begin with plain text too.
MEDIA: list[Medium] = [
    dicom.MEDIUM,  # Its preamble may be the start of a TIFF.
    nifti.MEDIUM,
    picture.MEDIUM,
    text.MEDIUM,
]


def medium_by_name(name: str) -> Medium | None:
    """The medium that the suffix of a file's name or path stands for."""
    name = name.lower()
    return next((medium for medium in MEDIA if name.endswith(medium.suffixes)), None)


def is_picture_name(name: str) -> bool:
    """Whether the suffix is that of a medium which is shown as a picture."""
    medium = medium_by_name(name)
    return medium is not None and medium.gives_picture


def medium_of(name: str, stream: IO[bytes]) -> Medium | None:
    """The medium of a file by its suffix or, if that is unknown, by its content."""
    if medium := medium_by_name(name):
        return medium
    stream.seek(0)
    head = stream.read(HEAD_BYTES)
    return next((medium for medium in MEDIA if medium.recognises(head)), None)


@contextmanager
def decoded(medium: Medium, stream: IO[bytes], side: int | None = None) -> Iterator[Picture | str]:
    """The file's picture or text. With `side`, a picture may be reduced to that squared in area.

    Decoders work lazily, so any failure inside the block is raised as an UndecodableError.
    """
    try:
        with warnings.catch_warnings(action="ignore"):
            stream.seek(0)
            yield medium.decode(stream, side)
    except UndecodableError:
        raise
    except Exception as error:  # Decoders raise errors of many types on a damaged file.
        cause = str(error).rstrip(".") or type(error).__name__
        raise UndecodableError(f"The file cannot be decoded: {cause}.") from error
