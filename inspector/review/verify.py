"""Checking an export folder with nothing but the folder."""

import io
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from inspector.base.errors import Fault, InputError, VerificationError, explained_os_errors, refusal
from inspector.base.files import file_digest, read_bytes
from inspector.base.progress import Progress, silent
from inspector.base.spelling import option
from inspector.base.words import listed, quoted, sentence, shown
from inspector.base.written import TRAIL_FILE
from inspector.kinds import KINDS
from inspector.review import events, signatures
from inspector.review.datafiles import compare_csv
from inspector.review.earlier import is_earlier_trail
from inspector.review.events import Body, BrokenTrailError, NewerFormatError
from inspector.review.export import CHANGES_FILE, REPORT_FILE, changes_table, files_in
from inspector.review.kind import kind_named
from inspector.review.proofs import why_unproven
from inspector.review.review import AnyReview, Review
from inspector.review.signatures import is_signature_file, signatures_in
from inspector.review.source import plain_name

_HINT = "Get the export again from whoever made it."


def read_export(folder: Path, progress: Progress = silent) -> AnyReview:
    """The export's review, once everything in the folder has been checked."""
    with explained_os_errors(folder, "read"):
        if not folder.is_dir():
            raise refusal(folder, "This is not a folder.", "Give the folder that holds audit.jsonl.")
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
    """Returns sentences on the names and the data. Raises VerificationError with each unmet requirement."""
    unmet, said = [], [claimed_names(review)]
    if signatures_in(review.attachments):
        said.append(f"Add {option('signers', 'FILE')} to check them.")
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
        unmet += filter(None, [why_unproven(review, wanted.signers, wanted.approval)])
        said = [
            "Names are proven: each event and decision is signed with a key that is listed for its author."
        ]
    if wanted.data is not None:
        unmet += review.kind.data_differences(review.outcome, wanted.data, progress)
        said.append("The data set is the one that was reviewed.")
    if unmet:
        raise VerificationError(review.path, [Fault("", cause) for cause in unmet])
    return said


def claimed_names(review: AnyReview) -> str:
    """A sentence that says who claims to have signed the review."""
    signers = list(dict.fromkeys(each.signer for each in signatures_in(review.attachments).values()))
    if not signers:
        return "Names are only claimed: the export is not signed."
    return f"Names are only claimed: it is signed as {listed(signers)}, but the keys were not checked."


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
    review = Review(kind, plain_name(first.name), folder.absolute(), outcome).replayed(
        (line for line, _ in chain), is_checked=True
    )
    progress("Comparing the files", 0.6)
    attached = [
        name
        for name in (*last.files, *own_signature)
        if is_signature_file(name) or is_earlier_trail(name) or _folder_of(name) in kind.attachment_folders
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
        raise refusal(path, "The file is missing.", _HINT)
    chain: list[tuple[bytes, Body]] = []
    for seq, line in enumerate(io.BytesIO(read_bytes(path))):
        if not line.endswith(b"\n"):
            raise BrokenTrailError(seq, "It is cut off, or was added: the line has no end.")
        chain.append((line[:-1], events.read_line(line[:-1], seq, chain[-1][1].hash if chain else None)))
    return chain


def _check_signatures(folder: Path, review: AnyReview, last: Body) -> None:
    """Each signature must be intact, and be about an event of its signer. proofs.py checks the keys."""
    authors = {event.hash: event.reviewer for event in review.trail.events}
    for name in filter(is_earlier_trail, review.attachments):
        try:
            authors |= {body.hash: body.reviewer for _, body in _chain(folder / name)}
        except BrokenTrailError as error:
            raise refusal(folder / name, str(error), _HINT) from error
    found = signatures_in(review.attachments)
    if last.signature and (last.signature not in found or found[last.signature].event != last.hash):
        raise refusal(folder / shown(last.signature), "This is not the signature of this export.", _HINT)
    for name, signature in found.items():
        if authors.get(signature.event) != signature.signer:
            raise refusal(folder / name, "The signer made no such event in this review.", _HINT)
        if signatures.can_check() and not signature.is_intact():
            raise refusal(folder / f"{name}.sig", "The signature does not match its statement.", _HINT)


def _refuse_unknown_files(folder: Path, names: Iterable[str], data_files: list[str]) -> None:
    """An unknown file is refused even if the trail lists it, since nothing checks its content."""
    known = {*data_files, CHANGES_FILE, REPORT_FILE}
    for name in names:
        if name not in known and name[: name.find("/") + 1] not in known:
            raise refusal(
                folder / shown(name, 200), "The trail lists this file, but no export has such a file.", _HINT
            )


def _check_digests(folder: Path, digests: dict[str, str], own_signature: list[str]) -> None:
    """The trail can hold no digest of the signature on its own last event."""
    present = set(files_in(folder))
    for name in sorted({*present, *digests, *own_signature, CHANGES_FILE, REPORT_FILE}):
        path, named = folder / name, folder / shown(name, 200)
        if name not in present:
            raise refusal(named, "The file is missing.", _HINT)
        if name in own_signature and path.is_file():
            continue
        if name not in digests:
            raise refusal(named, "The file was added after the export.", "Move it out of the folder.")
        with explained_os_errors(named, "read"):
            if not path.is_file() or file_digest(path) != digests[name]:
                raise refusal(named, "The file was changed: its SHA-256 is not the one in the trail.", _HINT)
