"""Runs every check on one instance."""

import hashlib
from pathlib import Path

from PIL import Image

from inspector.base import limits
from inspector.picture_tasks.checks.colours import colour_findings
from inspector.picture_tasks.checks.consequences import judged_flaws
from inspector.picture_tasks.checks.legibility import find_flaws
from inspector.picture_tasks.checks.prompts import prompt_findings
from inspector.picture_tasks.checks.stored_values import stored_value_findings
from inspector.picture_tasks.checks.structure import hash_findings, structure_findings
from inspector.picture_tasks.findings import SEVERITIES, Finding, UnusableError, error
from inspector.picture_tasks.geometry import GraphGeometry
from inspector.picture_tasks.questions import TASKS
from inspector.picture_tasks.records.dataset import Records
from inspector.picture_tasks.records.instance import Instance, read_instance
from inspector.picture_tasks.records.pictures import decode_picture, picture_bytes
from inspector.picture_tasks.records.schema import Row, Trace, bytes_hash, decode


def check_instance(row_text: bytes, trace_text: bytes, picture: Image.Image | None) -> list[Finding]:
    """Checks an instance that is in memory, and returns its findings, worst first."""
    findings: list[Finding] = []
    try:
        instance = _check_records(decode(row_text, Row, "instance"), row_text, trace_text, findings)
        findings += _check_drawing(instance, picture)
    except UnusableError as fault:
        findings.append(fault.finding)
    return _worst_first(findings)


def check_stored(pictures: Path, records: Records) -> tuple[list[Finding], str]:
    """One stored instance's findings, and the SHA-256 of the picture that was read.

    After a fault, it goes on with the checks that are still possible.
    """
    findings = [records.fault] if records.fault else []
    row, instance, picture, digest = None, None, None, ""
    if records.task not in TASKS:
        return findings, digest
    try:
        row = decode(records.row, Row, "instance")
        if not records.fault:
            instance = _check_records(row, records.row, records.trace, findings)
    except UnusableError as fault:
        findings.append(fault.finding)
    try:
        if row and (row.images or row.trace_ref):
            named = [image.path for image in row.images if image.path is not None]
            if len(named) != 1:
                raise UnusableError("picture-missing", f"The instance has {len(named)} pictures, not one.")
            data = picture_bytes(pictures, named[0])
            digest, stored = hashlib.sha256(data).hexdigest(), row.images[0].image_hash
            if (stored or (row.trace_ref and not row.is_exported)) and bytes_hash(data) != stored:
                findings.append(error("hash-wrong", "image_hash is not the hash of the picture's file."))
            picture = _at_recorded_size(decode_picture(data), row)
    except UnusableError as fault:
        findings.append(fault.finding)
    if instance:
        findings += _check_drawing(instance, picture)
    return _worst_first(findings), digest


def _at_recorded_size(picture: Image.Image, row: Row) -> Image.Image:
    """Undoes the shrinking that an export states."""
    for before, after in zip(row.image_sizes_original, row.image_sizes_exported, strict=False):
        is_shrunk = before != after and picture.size == (after.width, after.height)
        if is_shrunk and before.width * before.height <= limits.MAX_PIXELS:
            return picture.resize((round(before.width), round(before.height)), Image.Resampling.LANCZOS)
    return picture


def _check_records(row: Row, row_text: bytes, trace_text: bytes, findings: list[Finding]) -> Instance:
    trace = decode(trace_text, Trace, "trace record")
    findings += hash_findings(row, trace, row_text, trace_text)
    instance = read_instance(row, trace)
    findings += stored_value_findings(instance, row, trace)
    findings += prompt_findings(instance, row, trace)
    findings += structure_findings(instance, row, trace)
    return instance


def _check_drawing(instance: Instance, picture: Image.Image | None) -> list[Finding]:
    # This module is slow to import, and cached results do not need it.
    from inspector.picture_tasks.checks.pixels import pixel_findings

    figure = GraphGeometry(instance.graph)
    seen = pixel_findings(picture, figure, instance.decorations) if picture else []
    if picture and not any(finding.code == "picture-mismatch" for finding in seen):
        seen += colour_findings(picture, figure)
    return [*seen, *judged_flaws(instance, find_flaws(figure))]


def _worst_first(findings: list[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: SEVERITIES.index(finding.severity))
