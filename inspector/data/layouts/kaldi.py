"""Kaldi: a folder for each partition, whose files have a line for each utterance, recording or speaker."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import polars as pl

from inspector.base.errors import refusal
from inspector.base.words import quoted
from inspector.data.files import some_of, walk
from inspector.data.layouts.listing import DatasetLayout, DatasetSource, Listing, file_listing, unread_note
from inspector.data.layouts.output import Correction, DatasetOutput
from inspector.data.paths import any_file_in
from inspector.data.tables.input_file import InputFile, open_source

_KEYED = re.compile(r"(utt2|spk2|reco2).*|.*\.scp|text(\..*)?|segments")
_SPEAKERS = "spk2utt"


@dataclass(frozen=True, eq=False)
class _DataFolder:
    """`lines` has each file's lines by their first field."""

    path: Path
    files: Mapping[str, InputFile]
    lines: Mapping[str, Mapping[str, str]]

    @property
    def utterances(self) -> list[str]:
        return list(
            next(self.lines[name] for name in ("utt2spk", "segments", "wav.scp") if name in self.lines)
        )

    def value(self, file: str, key: str) -> str | None:
        line = self.lines.get(file, {}).get(key)
        return None if line is None else line.strip().removeprefix(key).strip()

    def key(self, file: str, utterance: str) -> str:
        """The first field of the line that `file` has for the utterance."""
        if file.startswith("spk2") or file == "cmvn.scp":
            return self.value("utt2spk", utterance) or utterance
        if file.startswith("reco2") or file == "wav.scp":
            return (self.value("segments", utterance) or utterance).split()[0]
        return utterance


def _folders(source: DatasetSource) -> list[Path]:
    for place in (source, source.at(source.path / "data")):
        if found := [
            path for path in place.subfolders if (path / "wav.scp").is_file() or (path / "utt2spk").is_file()
        ]:
            return found
    return []


def _data_folder(source: DatasetSource, folder: Path) -> _DataFolder:
    paths = [path for path in source.at(folder).entries if _KEYED.fullmatch(path.name) and path.is_file()]
    files = {path.name: open_source(path, source.options.encoding) for path in paths}
    data = _DataFolder(folder, files, {name: _keyed_lines(file) for name, file in files.items()})
    for name in ("wav.scp", "segments"):
        for utterance in data.utterances if name in files else ():
            if (key := data.key(name, utterance)) not in data.lines[name]:
                raise refusal(
                    folder / name,
                    f"Has no line for {quoted(key)}.",
                    "Add it, or run Kaldi's fix_data_dir.sh.",
                )
    return data


def _keyed_lines(file: InputFile) -> dict[str, str]:
    lines: dict[str, str] = {}
    for number, line in enumerate(file.unix_text.split("\n"), 1):
        if line.strip() and lines.setdefault(key := line.split()[0], line) != line:
            raise refusal(file.path, f"{quoted(key)} has two different lines.", "Keep one.", f"line {number}")
    return lines


def _read(source: DatasetSource) -> Listing:
    root, folders = source.path, {path.name: _data_folder(source, path) for path in _folders(source)}
    rows = []
    for partition, data in folders.items():
        for utterance in data.utterances:
            recording = data.key("wav.scp", utterance)
            speaker, text = data.value("utt2spk", utterance), data.value("text", utterance)
            rows.append((utterance, partition, speaker, text, recording, data.value("wav.scp", recording)))
    schema = dict.fromkeys(("id", "partition", "speaker", "text", "recording", "audio"), pl.String)
    cells = pl.DataFrame(rows, schema, orient="row")
    origins = [source.origin_of(file) for data in folders.values() for file in data.files.values()]
    # A segment is only a part of its file, so two of them are not the same file.
    is_whole = not any("segments" in data.files for data in folders.values())
    if is_whole:
        cells = cells.drop("recording")
    path = "audio" if is_whole and any_file_in(root, cells["audio"].drop_nulls()[:5]) else None
    notes = unread_note(
        "folders with wav.scp or utt2spk",
        [each for each in source.subfolders if each.name not in (*folders, "data")],
    )
    write = partial(_write, folders, cells["id"].to_list())
    return replace(file_listing(root, cells, origins, notes), path=path, write=write, has_row_order=True)


def _write(
    folders: Mapping[str, _DataFolder], ids: Sequence[str], correction: Correction, output: DatasetOutput
) -> None:
    touched = {name for row in correction.leaving for name in (correction.before[row], correction.after[row])}
    for partition, data in folders.items():
        if partition not in touched:
            continue
        rows = correction.staying(row for row, before in enumerate(correction.before) if before == partition)
        members = [
            (ids[row], folders[correction.before[row]]) for row in (*rows, *correction.arriving(partition))
        ]
        if len({("segments" in origin.files) for origin in (data, *(origin for _, origin in members))}) > 1:
            cause = "Only some partitions have segments, so an utterance cannot move between them."
            raise refusal(data.path, cause, "Repair by excluding cases.")
        for name, file in data.files.items():
            lines = _speaker_lines(members) if name == _SPEAKERS else _lines(file, members, output)
            # Kaldi sorts by bytes.
            output.write(
                file.path, file.stored("".join(f"{lines[key]}\n" for key in sorted(lines, key=str.encode)))
            )
        if stale := [name for name in walk(data.path) if re.match(r"split\d+(utt)?/", name)]:
            output.drop(data.path / name for name in stale)
            output.notes.append(
                f"Not copied, since Kaldi makes them again: the split folders of {partition}."
            )


def _lines(
    file: InputFile, members: Sequence[tuple[str, _DataFolder]], output: DatasetOutput
) -> dict[str, str]:
    name, lacking = file.path.name, []
    lines: dict[str, str] = {}
    for utterance, origin in members:
        key = origin.key(name, utterance)
        if (line := origin.lines.get(name, {}).get(key)) is None:
            lacking.append(utterance)
        elif lines.setdefault(key, line) != line and name != "cmvn.scp":  # that is computed for each folder
            cause = f"{quoted(key)} would have two different lines, from two partitions."
            raise refusal(file.path, cause, "Exclude one of the cases in place of moving it.")
    if lacking:
        output.notes.append(f"{output.name_of(file.path)} has no line for {some_of(lacking, 'utterance')}.")
    return lines


def _speaker_lines(members: Sequence[tuple[str, _DataFolder]]) -> dict[str, str]:
    utterances: dict[str, set[str]] = {}
    for utterance, origin in members:
        utterances.setdefault(origin.key(_SPEAKERS, utterance), set()).add(utterance)
    return {
        speaker: " ".join([speaker, *sorted(names, key=str.encode)]) for speaker, names in utterances.items()
    }


LAYOUT = DatasetLayout("kaldi", lambda source: bool(_folders(source)), _read, is_marked=True)
