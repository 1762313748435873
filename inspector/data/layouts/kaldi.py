"""Kaldi: a folder for each partition, whose files have a line for each utterance, recording or speaker."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

import polars as pl

from inspector.base.errors import refusal
from inspector.base.words import quoted
from inspector.data.files import relative_name, some_of, walk
from inspector.data.inventory import FileRoles
from inspector.data.layouts.listing import DatasetLayout, DatasetSource, Listing, file_listing
from inspector.data.layouts.output import UNLABELLED_HINT, Correction, DatasetOutput, folder_name
from inspector.data.layouts.samples import is_recording_or_picture
from inspector.data.names import UNSPLIT
from inspector.data.paths import any_file_in, path_under
from inspector.data.tables.input_file import InputFile, open_source

_KEYED = re.compile(r"(utt2|spk2|reco2).*|.*\.scp|text(\..*)?|segments")
_SPEAKERS, _REFERENCE = "spk2utt", "stm"
_SETTINGS = ("glm", "frame_shift", "feats_type", "audio_format")  # These are the same for every utterance.
_JOB_FOLDER = re.compile(r"split\d+(utt)?/")


@dataclass(frozen=True, eq=False)
class _DataFolder:
    """`lines` has each file's lines by their first field. `reference` is the stm file."""

    path: Path
    files: Mapping[str, InputFile]
    lines: Mapping[str, Mapping[str, str]]
    reference: InputFile | None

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

    def audio(self, utterance: str) -> str | None:
        """The recording's file. A piped command is never run: the file is taken from its words."""
        value = self.value("wav.scp", self.key("wav.scp", utterance))
        if value is None or not value.endswith("|"):
            return value
        words = ("".join(parts) for parts in re.findall(r""""([^"]*)"|'([^']*)'|([^\s|]+)""", value))
        return next(
            (word for word in words if is_recording_or_picture(word) or word.lower().endswith(".wv1")), value
        )

    @cached_property
    def reference_lines(self) -> list[tuple[str, list[str] | None]]:
        """Each line of the stm, with the utterances that it stays with. A comment stays with the file."""
        spans: dict[tuple[str, ...], list[tuple[float, float, str]]] = {}
        for utterance in self.utterances:
            recording = self.key("wav.scp", utterance)
            side = (self.value("reco2file_and_channel", recording) or recording).split()[:2]
            start, end = _times((self.value("segments", utterance) or "").split()[1:3])
            spans.setdefault(tuple(side), []).append((start, end, utterance))
        lines: list[tuple[str, list[str] | None]] = []
        for line in self.reference.unix_text.splitlines() if self.reference else ():
            fields = line.split()
            own = spans.get(tuple(fields[:2])) or spans.get(tuple(fields[:1]), [])
            middle = sum(_times(fields[3:5])) / 2
            # A stretch between utterances stays with its recording.
            inside = sorted(
                (abs(start + end - 2 * middle), name) for start, end, name in own if start <= middle <= end
            )
            lines.append((line, [name for _, name in inside[:1]] or [name for _, _, name in own] or None))
        return lines


def _times(fields: Sequence[str]) -> tuple[float, float]:
    """A start and an end in seconds. Without them, the whole recording is meant."""
    try:
        start, end = map(float, fields)
    except ValueError:
        return 0, float("inf")
    return start, end if end >= 0 else float("inf")


def _folders(source: DatasetSource) -> dict[str, Path]:
    """By partition."""

    def is_data_folder(path: Path) -> bool:
        return (path / "wav.scp").is_file() or (path / "utt2spk").is_file()

    for place in (source, source.at(source.path / "data")):
        if found := {path.name: path for path in place.subfolders if is_data_folder(path)}:
            return found
    return {UNSPLIT: source.path} if is_data_folder(source.path) else {}


def _data_folder(source: DatasetSource, folder: Path) -> _DataFolder:
    paths = [path for path in source.at(folder).entries if path.is_file()]
    files = {
        path.name: open_source(path, source.options.encoding)
        for path in paths
        if _KEYED.fullmatch(path.name) or path.name == _REFERENCE
    }
    reference = files.pop(_REFERENCE, None)
    data = _DataFolder(folder, files, {name: _keyed_lines(file) for name, file in files.items()}, reference)
    for name in ("wav.scp", "segments"):
        for utterance in data.utterances if name in files else ():
            if (key := data.key(name, utterance)) not in data.lines[name]:
                cause = f"The file has no line for {quoted(key)}."
                raise refusal(folder / name, cause, "Add it, or run Kaldi's fix_data_dir.sh.")
    return data


def _keyed_lines(file: InputFile) -> dict[str, str]:
    lines: dict[str, str] = {}
    for number, line in enumerate(file.unix_text.removesuffix("\x1a").split("\n"), 1):
        if line.strip() and lines.setdefault(key := line.split()[0], line) != line:
            raise refusal(file.path, f"{quoted(key)} has two different lines.", "Keep one.", f"line {number}")
    return lines


def _read(source: DatasetSource) -> Listing:
    root, folders = source.path, {name: _data_folder(source, path) for name, path in _folders(source).items()}
    rows = []
    for partition, data in folders.items():
        for utterance in data.utterances:
            speaker, text = data.value("utt2spk", utterance), data.value("text", utterance)
            rows.append(
                (utterance, partition, speaker, text, data.key("wav.scp", utterance), data.audio(utterance))
            )
    schema = dict.fromkeys(("id", "partition", "speaker", "text", "recording", "audio"), pl.String)
    cells = pl.DataFrame(rows, schema, orient="row")
    origins = [source.origin_of(file) for data in folders.values() for file in data.files.values()]
    # Paths start from the recipe's folder, which is the one above if the user gave its `data`.
    starts = root, Path(os.path.abspath(root)).parent  # noqa: PTH100 (it also resolves "..")
    base = next((start for start in starts if any_file_in(start, cells["audio"].drop_nulls()[:5])), None)
    # A segment is only a part of its file, so two segments of one file are not the same.
    is_whole = not any("segments" in data.files for data in folders.values())
    recordings = [None if is_whole else path_under(base or root, name or "//") for name in cells["audio"]]
    homes = [relative_name(data.path, root) for data in folders.values()]
    kept_up = re.compile(
        rf"({'|'.join(map(re.escape, homes))})/({_REFERENCE}$|{'$|'.join(_SETTINGS)}$|{_JOB_FOLDER.pattern})"
    )
    roles = FileRoles(
        companions=[relative_name(path, root) for path in set(recordings) if path],
        index=[name for name in source.files if kept_up.match(name) or kept_up.match(f"./{name}")],
        homes=homes,
    )
    return replace(
        file_listing(root, cells.drop("recording") if is_whole else cells, origins, []),
        base=base or root,
        path="audio" if is_whole and base else None,
        write=partial(_write, folders, cells["id"].to_list(), recordings),
        has_row_order=True,
        compared=("text",) if base and is_whole else None,
        roles=roles,
    )


_Members = Sequence[tuple[str, _DataFolder]]  # Each utterance comes with the folder that it was in.


def _write(
    folders: Mapping[str, _DataFolder],
    ids: Sequence[str],
    recordings: Sequence[Path | None],
    correction: Correction,
    output: DatasetOutput,
) -> None:
    used = {path for path, after in zip(recordings, correction.after, strict=True) if after}
    output.drop(path for path in set(recordings) - used if path)
    output.merge_repeats(ids, correction)
    partitions = correction.partitions(folders)
    for name in correction.touched.intersection(folders):
        data = folders[name]
        if jobs := [path for path in walk(data.path) if _JOB_FOLDER.match(path)]:
            output.drop(data.path / path for path in jobs)
            output.notes.append(
                f"The split folders of {quoted(name)} are not copied. Kaldi makes them again."
            )
        if name not in partitions:
            output.drop(data.path / file for file in (*data.files, _REFERENCE, *_SETTINGS))
    for name in (name for name in partitions if name in correction.touched):
        members = [(ids[row], folders[correction.before[row]]) for row in correction.members(name)]
        if name in folders:
            _write_folder(folders[name], folders[name].path, members, output)
            continue
        model = members[0][1]
        above = output.root if UNSPLIT in folders and model.path == output.root else model.path.parent
        folder = above / folder_name(name, "partition", output.root)
        _write_folder(model, folder, members, output)
        for file in (file for file in _SETTINGS if (model.path / file).is_file()):
            output.place({model.path / file: folder / file})


def _write_folder(model: _DataFolder, folder: Path, members: _Members, output: DatasetOutput) -> None:
    """The folder gets the files that `model` has."""
    origins = list({origin.path: origin for origin in (model, *(origin for _, origin in members))}.values())
    if len({("segments" in origin.files) for origin in origins}) > 1:
        cause = "Only some partitions have segments, so an utterance cannot move between them."
        raise refusal(folder, cause, "Repair by excluding cases.")
    for name, file in model.files.items():
        lines = _speaker_lines(members) if name == _SPEAKERS else _lines(file, members, output)
        # Kaldi sorts by bytes.
        output.write(
            folder / name, file.stored("".join(f"{lines[key]}\n" for key in sorted(lines, key=str.encode)))
        )
    if lost := sorted({name for origin in origins for name in origin.files} - model.files.keys()):
        output.notes.append(
            f"Utterances that move to {quoted(folder.name)} lose "
            f"their lines in {some_of(lost, 'file')} that it lacks."
        )
    if model.reference:
        output.write(folder / _REFERENCE, model.reference.stored(_reference_text(model, origins, members)))


def _lines(file: InputFile, members: _Members, output: DatasetOutput) -> dict[str, str]:
    name, lacking = file.path.name, []
    lines: dict[str, str] = {}
    for utterance, origin in members:
        key = origin.key(name, utterance)
        if name == "text" and name not in origin.files:
            cause = f"{quoted(utterance)} has no transcript, so it cannot move here."
            raise refusal(file.path, cause, UNLABELLED_HINT)
        if (line := origin.lines.get(name, {}).get(key)) is None:
            lacking.append(utterance)
        elif lines.setdefault(key, line) != line and name != "cmvn.scp":  # That is computed for each folder.
            cause = f"{quoted(key)} would have two different lines, from two partitions."
            raise refusal(file.path, cause, "Exclude one of the cases in place of moving it.")
    if lacking:
        output.notes.append(
            f"{quoted(output.name_of(file.path))} has no line for {some_of(lacking, 'utterance')}."
        )
    return lines


def _speaker_lines(members: _Members) -> dict[str, str]:
    utterances: dict[str, set[str]] = {}
    for utterance, origin in members:
        utterances.setdefault(origin.key(_SPEAKERS, utterance), set()).add(utterance)
    return {
        speaker: " ".join([speaker, *sorted(names, key=str.encode)]) for speaker, names in utterances.items()
    }


def _reference_text(model: _DataFolder, origins: Sequence[_DataFolder], members: _Members) -> str:
    """sclite wants the lines sorted by file, channel and start."""
    lines = []
    for origin in origins:
        present = {utterance for utterance, own in members if own is origin}
        if origin.reference is None and present:
            cause = f"{quoted(min(present))} has no line in an stm file, so it could not be scored here."
            raise refusal(model.path / _REFERENCE, cause, UNLABELLED_HINT)
        lines += [line for line, names in origin.reference_lines if names and not present.isdisjoint(names)]
    lines = sorted(dict.fromkeys(lines), key=lambda line: (line.split()[:2], _times(line.split()[3:5])))
    return "".join(
        f"{line}\n" for line in (*(line for line, names in model.reference_lines if not names), *lines)
    )


LAYOUT = DatasetLayout("kaldi", lambda source: bool(_folders(source)), _read, is_marked=True)
