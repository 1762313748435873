"""Every check of one instance."""

from pathlib import Path

from PIL import Image

from inspector.degree.checks.labels import label_findings
from inspector.degree.checks.legibility import legibility_findings
from inspector.degree.checks.pixels import pixel_findings
from inspector.degree.checks.prompts import prompt_findings
from inspector.degree.checks.structure import hash_findings, structure_findings
from inspector.degree.dataset import Records
from inspector.degree.findings import SEVERITIES, Finding, Unusable, error
from inspector.degree.geometry import GraphGeometry
from inspector.degree.hashes import bytes_hash
from inspector.degree.instance import Instance, read_instance
from inspector.degree.pictures import decode_picture, picture_bytes
from inspector.degree.records import Row, Trace, decode
from inspector.degree.summary import InstanceSummary, summarise


def check_instance(row_text: bytes, trace_text: bytes, picture: Image.Image | None) -> list[Finding]:
    """All that can be checked without the picture's file, worst first."""
    findings: list[Finding] = []
    try:
        instance = _check_records(decode(row_text, Row, "instance"), row_text, trace_text, findings)
        findings += _check_drawing(instance, picture)
    except Unusable as fault:
        findings.append(fault.finding)
    return _worst_first(findings)


def check_stored(pictures: Path, records: Records) -> InstanceSummary:
    """All checks of one instance of a data set. Whatever can still be checked after a fault, is."""
    findings: list[Finding] = []
    row, instance, picture, digest = None, None, None, ""
    try:
        row = decode(records.row, Row, "instance") if records.row else None
        if records.fault:
            findings.append(records.fault)
        elif row:
            instance = _check_records(row, records.row, records.trace, findings)
    except Unusable as fault:
        findings.append(fault.finding)
    try:
        if row and (row.images or row.trace_ref):
            if len(row.images) != 1:
                raise Unusable("picture-missing", f"The instance names {len(row.images)} pictures, not one.")
            data = picture_bytes(pictures, row.images[0].path)
            digest, stored = bytes_hash(data), row.images[0].image_hash
            if digest != stored and (stored or row.trace_ref):
                findings.append(error("hash-wrong", "image_hash is not the hash of the picture's file."))
            picture = decode_picture(data)
    except Unusable as fault:
        findings.append(fault.finding)
    if instance:
        findings += _check_drawing(instance, picture)
    return summarise(records, row, instance, digest, _worst_first(findings))


def _check_records(row: Row, row_text: bytes, trace_text: bytes, findings: list[Finding]) -> Instance:
    trace = decode(trace_text, Trace, "trace record")
    findings += hash_findings(row, trace, row_text, trace_text)
    instance = read_instance(row, trace)
    findings += label_findings(instance.graph, row, trace)
    findings += prompt_findings(instance.graph, row, trace)
    findings += structure_findings(instance, row, trace)
    return instance


def _check_drawing(instance: Instance, picture: Image.Image | None) -> list[Finding]:
    figure = GraphGeometry(instance.graph)
    seen = pixel_findings(picture, figure, instance.decorations) if picture else []
    return [*seen, *legibility_findings(figure)]


def _worst_first(findings: list[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: SEVERITIES.index(finding.severity))
