"""The import that the dialog is setting up: what is asked for, and what came of it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from inspector.base.errors import InputError
from inspector.base.output import staged_file
from inspector.data.options import CaseOptions
from inspector.evidence.options import LinkOptions
from inspector.gui.worker import Job, Worker
from inspector.split.building.import_preview import CasesPreview, FilePreview, ImportPreview, write_previewed
from inspector.split.building.opened_files import AddedFiles, is_long, preview_after
from inspector.split.building.pipeline import CachedPipeline
from inspector.split.building.request import ImportRequest, LinkFile


class ImportSetup(QObject):
    """One preview runs at a time, and then the newest request.

    Cancelling an overtaken one would kill the child process, and with it the files that it has read.
    """

    changed = Signal()
    arranged = Signal()  # files were taken in, and their preview is there
    written = Signal(object)  # the Path
    failed = Signal(object)  # an InputError

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.worker, self._pipeline = Worker(self), CachedPipeline()
        self.request: ImportRequest[Path] | None = None
        self.preview: ImportPreview | None = None  # of an earlier request, unless `is_current`
        self.is_current = self.is_writing = False
        self._files: dict[Path, FilePreview] = {}
        self._changes: list[AddedFiles] = []
        self._edits = 0

    @property
    def is_busy(self) -> bool:
        return not self.worker.is_idle

    @property
    def cases(self) -> CasesPreview:
        return self.preview.cases if self.preview else CasesPreview()

    def file(self, path: Path) -> FilePreview:
        return self._files.get(path, FilePreview())

    def add(self, paths: Sequence[Path]) -> None:
        if paths:
            self._change(AddedFiles(more=tuple(path.absolute() for path in paths)))

    def use_cases(self, path: Path) -> None:
        self._change(AddedFiles(cases=path.absolute()))

    def swap_cases(self, link_file: Path) -> None:
        assert self.request
        self._change(AddedFiles(cases=link_file, more=(self.request.cases,)))

    def set_case_options(self, options: CaseOptions) -> None:
        assert self.request
        before, searched = self.request.options, self.request.searched
        if (options.partition, options.renames, options.fold) != (
            before.partition,
            before.renames,
            before.fold,
        ):
            searched = ()  # the statement was about other partitions
        self.request = replace(self.request, options=options, searched=searched)
        self.refresh()

    def set_searched(self, partitions: tuple[str, ...]) -> None:
        assert self.request
        self.request = replace(self.request, searched=partitions)
        self.refresh()

    def set_link_options(self, path: Path, options: LinkOptions | None) -> None:
        """None removes the file."""
        assert self.request
        links = (LinkFile(path, options) if options and f.path == path else f for f in self.request.links)
        self.request = replace(self.request, links=tuple(f for f in links if options or f.path != path))
        self.refresh()

    def refresh(self) -> None:
        self._edits += 1
        self.is_current = False
        if not self.is_busy:
            self._start_preview()
        self.changed.emit()

    def write(self, output: Path) -> None:
        request, seen = self.request, self.preview
        assert request is not None
        assert seen is not None

        def work(job: Job) -> None:
            # Staged here, since Cancel kills the child process before it could tidy up.
            with staged_file(output, request.paths) as staging:
                job.call(
                    write_previewed, self._pipeline, request, seen, output, staging, long=is_long(request)
                )
                job.check()

        self.is_writing = True
        self.worker.run(work, lambda _: self.written.emit(output), topic="write", failed=self._not_written)
        self.changed.emit()

    def stop_writing(self) -> None:
        self.worker.cancel_all()
        self.is_writing = False
        self.changed.emit()

    def _change(self, change: AddedFiles) -> None:
        self._changes.append(change)
        self.refresh()

    def _start_preview(self) -> None:
        request, changes, edits = self.request, tuple(self._changes), self._edits

        def work(job: Job) -> tuple[ImportRequest[Path], ImportPreview]:
            return job.call(preview_after, self._pipeline, request, changes, long=is_long(request, changes))

        self.worker.run(work, partial(self._take, edits), topic="preview", failed=self._fail)

    def _take(self, edits: int, result: tuple[ImportRequest[Path], ImportPreview]) -> None:
        if edits != self._edits:
            self._start_preview()
            return
        (self.request, self.preview), self.is_current = result, True
        self._files = dict(zip((file.path for file in self.request.links), self.preview.files, strict=True))
        changes, self._changes = self._changes, []
        self.changed.emit()
        if changes:
            self.arranged.emit()

    def _fail(self, error: InputError) -> None:
        self._changes = []
        self.changed.emit()
        self.failed.emit(error)

    def _not_written(self, error: InputError) -> None:
        self.is_writing = False
        self.refresh()
        self.failed.emit(error)
