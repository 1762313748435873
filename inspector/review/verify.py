"""Checking an export folder with nothing but the folder."""

import io
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from inspector.base.errors import Fault, InputError, VerificationError, explained_os_errors, refusal
from inspector.base.files import file_digest, read_bytes
from inspector.base.progress import Progress, silent
from inspector.base.words import listed, quoted, sentence, shown
from inspector.base.written import TRAIL_FILE
from inspector.kinds import KINDS
from inspector.review import events, signatures
from inspector.review.datafiles import compare_csv
from inspector.review.events import Body, BrokenTrailError, NewerFormatError
from inspector.review.export import CHANGES_FILE, REPORT_FILE, changes_table, files_in
from inspector.review.kind import kind_named
from inspector.review.review import AnyReview, Review
from inspector.review.signatures import is_signature_file, signatures_in

MERGED_FOLDER = "merged"
_MERGED_TRAIL = re.compile(rf"{MERGED_FOLDER}/[0-9a-f]{{64}}\.jsonl")
_HINT = "Get the export again from whoever made it."


def read_export(folder: Path, progress: Progress = silent) -> AnyReview:
    """The export's review, once everything in the folder has been checked."""
    with explained_os_errors(folder, "read"):
        if not folder.is_dir():
            raise refusal(folder, "Is not a folder.", "Give the folder that holds audit.jsonl.")
    try:
        return _checked(folder, progress)
    except NewerFormatError as error:
        raise refusal(folder, f"A later release made this export. {error}", "Upgrade to open it.") from error
    except BrokenTrailError as error:
        failure = refusal(
            folder / TRAIL_FILE, error.cause, _HINT, f"line {error.seq + 1} (event {error.seq})"
        )
    except InputError as error:
        failure = error
    raise VerificationError(failure.file, failure.faults[:1])


@dataclass(frozen=True)
class Requirements:
    head: str | None = None
    valid: bool = False
    approval: bool = False
    signers: Path | None = None
    data: Path | None = None


def check_requirements(review: AnyReview, wanted: Requirements, progress: Progress = silent) -> list[str]:
    """Sentences on the names and the data. Raises VerificationError with all that is not as required."""
    unmet, said = [], [claimed_names(review)]
    found = review.trail.events[-1].hash
    if wanted.head is not None and wanted.head.strip().lower() != found:
        unmet.append(f"The head is {found}, not {quoted(wanted.head)}.")
    if wanted.valid and not (verdict := review.verdict).passes:
        unmet.append(
            " ".join([f"The corrected data does not pass. {sentence(verdict.text)}", *verdict.holes])
        )
    if wanted.approval and review.trail.approval is None:
        unmet.append(review.trail.why_not_approved())
    if wanted.signers is not None:
        unmet += _unproven(review, wanted.signers, wanted.approval)
        said = ["Names are proven: each event is signed with a key that is listed for its author."]
    if wanted.data is not None:
        unmet += review.kind.data_differences(review.outcome, wanted.data, progress)
        said.append("The data set is the one that was reviewed.")
    if unmet:
        raise VerificationError(review.path, [Fault("", cause) for cause in unmet])
    return said


def claimed_names(review: AnyReview) -> str:
    signers = list(dict.fromkeys(each.signer for each in signatures_in(review.attachments).values()))
    if not signers:
        return "Names are only claimed: the export is not signed."
    return f"Names are only claimed: it has signatures as {listed(signers)}, which `verify --signers` checks."


def _unproven(review: AnyReview, signers: Path, needs_approval: bool) -> list[str]:
    signatures.check_signers_file(signers)
    trail, found = review.trail, signatures_in(review.attachments).values()
    if cause := signatures.first_unproven(
        ((each.reviewer, each.hash) for each in trail.events), found, signers
    ):
        return [cause]
    if not needs_approval or trail.approval is None:
        return []
    for approval in (each for each in trail.approvals if not trail.has_edited(each.reviewer)):
        since = {event.hash for event in trail.events[approval.seq :]}
        for signature in (each for each in found if each.signer == approval.reviewer and each.event in since):
            refusals = {
                name: signature.why_not_by(name, signers)
                for name in (signature.signer, *trail.editor_names())
            }
            if [name for name, why in refusals.items() if why is None] == [signature.signer]:
                return []
    return [f"The key that signed the approval of {quoted(trail.approval.reviewer)} is also an editor's."]


def _checked(folder: Path, progress: Progress) -> AnyReview:
    progress("Checking the trail", 0.02)
    chain = _chain(folder / TRAIL_FILE)
    if not chain or chain[-1][1].action != events.EXPORT:
        raise BrokenTrailError(len(chain), "The trail is cut off: it does not end with its export event.")
    first, last = chain[0][1], chain[-1][1]
    progress("Checking the digests", 0.08)
    own_signature = [last.signature, f"{last.signature}.sig"] if is_signature_file(last.signature) else []
    _check_digests(folder, last.files, own_signature)
    if first.kind not in KINDS:
        raise BrokenTrailError(0, f"Its kind {quoted(first.kind)} is not known.")
    kind = kind_named(first.kind)
    outcome = kind.read_copy(folder, None, progress)
    progress("Replaying the trail", 0.5)
    review = Review(kind, first.name, folder.absolute(), outcome).replayed(
        (line for line, _ in chain), is_checked=True
    )
    progress("Comparing the files", 0.6)
    attached = [
        name
        for name in (*last.files, *own_signature)
        if is_signature_file(name)
        or _MERGED_TRAIL.fullmatch(name)
        or _folder_of(name) in kind.attachment_folders
    ]
    review = review.with_attachments({name: read_bytes(folder / name) for name in attached})
    _check_signatures(folder, review, last)
    _refuse_unknown_files(
        folder, last.files, [*attached, *outcome.original.files, *kind.exported_files(last.format)]
    )
    kind.compare_files(review.outcome, folder, last.format, progress)
    compare_csv(changes_table(review, last.format), folder / CHANGES_FILE, last.format)
    return review


def _folder_of(name: str) -> str:
    return name[: name.rfind("/") + 1]


def _chain(path: Path) -> list[tuple[bytes, Body]]:
    if not path.is_file():
        raise refusal(path, "Is missing.", _HINT)
    chain: list[tuple[bytes, Body]] = []
    for seq, line in enumerate(io.BytesIO(read_bytes(path))):
        if not line.endswith(b"\n"):
            raise BrokenTrailError(seq, "It is cut off, or was added: the line has no end.")
        chain.append((line[:-1], events.read_line(line[:-1], seq, chain[-1][1].hash if chain else None)))
    return chain


def _check_signatures(folder: Path, review: AnyReview, last: Body) -> None:
    """Each is intact, and is about an event of its signer. Whose key made it is for `--signers` to show."""
    authors = {event.hash: event.reviewer for event in review.trail.events}
    for name in filter(_MERGED_TRAIL.fullmatch, review.attachments):
        try:
            authors |= {body.hash: body.reviewer for _, body in _chain(folder / name)}
        except BrokenTrailError as error:
            raise refusal(folder / name, str(error), _HINT) from error
    found = signatures_in(review.attachments)
    if last.signature and (last.signature not in found or found[last.signature].event != last.hash):
        raise refusal(folder / shown(last.signature), "Is not the signature of this export.", _HINT)
    for name, signature in found.items():
        if authors.get(signature.event) != signature.signer:
            raise refusal(folder / name, "Is about no event that its signer made in this review.", _HINT)
        if signatures.can_check() and not signature.is_intact():
            raise refusal(folder / f"{name}.sig", "Is not a signature of its statement.", _HINT)


def _refuse_unknown_files(folder: Path, names: Iterable[str], data_files: list[str]) -> None:
    """An unknown file is refused even if the trail lists it, since nothing checks its content."""
    known = {*data_files, CHANGES_FILE, REPORT_FILE}
    for name in names:
        if name not in known and name[: name.find("/") + 1] not in known:
            raise refusal(
                folder / shown(name, 200), "Is no part of an export, though the trail lists it.", _HINT
            )


def _check_digests(folder: Path, digests: dict[str, str], own_signature: list[str]) -> None:
    """The trail can hold no digest of the signature on its own last event."""
    present = set(files_in(folder))
    for name in sorted({*present, *digests, *own_signature, CHANGES_FILE, REPORT_FILE}):
        path, named = folder / name, folder / shown(name, 200)
        if name not in present:
            raise refusal(named, "Is missing.", _HINT)
        if name in own_signature and path.is_file():
            continue
        if name not in digests:
            raise refusal(named, "Was added after the export.", "Move it out of the folder.")
        with explained_os_errors(named, "read"):
            if not path.is_file() or file_digest(path) != digests[name]:
                raise refusal(named, "Was changed: its SHA-256 is not the one in the trail.", _HINT)
