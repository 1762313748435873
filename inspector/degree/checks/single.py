"""Every check of one instance."""

from PIL import Image

from inspector.degree.checks.legibility import check_geometry
from inspector.degree.findings import Finding, Unusable
from inspector.degree.instance import read_instance
from inspector.degree.records import Row, Trace, decode


def check_instance(row_text: bytes, trace_text: bytes, picture: Image.Image | None) -> list[Finding]:
    try:
        instance = read_instance(decode(row_text, Row, "instance"), decode(trace_text, Trace, "trace record"))
    except Unusable as fault:
        return [fault.finding]
    return check_geometry(instance.graph)
