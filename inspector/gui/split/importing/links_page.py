"""One link file of an import: how it is read, matched and thresholded."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from inspector.evidence.link_files import LINK_FORMATS, link_format
from inspector.evidence.options import LinkOptions, ReadOptions
from inspector.gui.split.importing.fields import Choice, SourcePage
from inspector.gui.split.importing.threshold import ThresholdField
from inspector.gui.widgets import WARN, WRONG, button, column, label, panel, row, set_look, tooltip
from inspector.split.building.import_preview import FilePreview
from inspector.split.building.request import LinkFile
from inspector.split.building.summary import counts_text

_MATCHES: dict[str | None, str] = {
    "exact": "exact: the id itself",
    "name": "name: a path's file name",
    "stem": "stem: without extension",
    "row": "row: counted from 0",
}
_COLUMNS = {
    "from": "The column of first endpoints, or of clusters.",
    "to": "The column of second endpoints, or of members.",
    "score": "The column of scores.",
}


class LinksPage(SourcePage):
    edited = Signal(object)  # LinkOptions
    removal_wanted, swap_wanted = Signal(), Signal()

    def __init__(self) -> None:
        super().__init__()
        self._options, self._preview = LinkOptions(), FilePreview()
        self.format = Choice({each.name: f"{each.name}: {each.description}" for each in LINK_FORMATS})
        self.match = Choice(_MATCHES)
        self.columns = {role: Choice() for role in _COLUMNS}
        self.prefixes = {end: QComboBox() for end in ("from", "to")}
        self.drop_unknown = QCheckBox("Drop unknown endpoints")
        self.allow_no_links = QCheckBox("Allow no links")
        self.threshold, self.unmatched = ThresholdField(), label(wrap=True)
        self.use_match = button("", lambda: self._edit("matching", "match", self._preview.fitting_match))
        self.leave_out = button("Drop their links", lambda: self._edit("filtering", "drop_unknown", True))
        strip = row((self.unmatched, 1), self.use_match, self.leave_out)
        strip.setContentsMargins(10, 6, 6, 6)
        self._strip = panel(strip, "notice")
        self._fill_form()
        self.threshold.edited.connect(
            lambda filtering: self.edited.emit(replace(self._options, filtering=filtering))
        )
        actions = {"Use as the cases": self.swap_wanted.emit, "Remove": self.removal_wanted.emit}
        view = column(self.threshold, self._strip, (self.contents, 1))
        self._arrange(actions, (view, 1), self.drop_unknown, self.allow_no_links)

    @property
    def next_step(self) -> QWidget:
        """The field that the user most likely has to fill in next."""
        ends = (c for c in self.columns.values() if c.count() and c.currentIndex() < 0)
        unknown = self._preview.unknown
        prefixes = self.prefixes.values() if unknown and unknown.prefixes else ()
        return next(
            w for w in (self.use_match, *ends, *prefixes, self.leave_out, self.format) if not w.isHidden()
        )

    def show_file(self, file: LinkFile[Path], preview: FilePreview) -> None:
        options = self._options = file.options
        self._preview = preview
        self.name.setText(file.path.name)
        self.counts.setText(counts_text(preview.counts) if preview.counts else "A file of links")
        self.format.value = options.reading.format or (preview.reading or ReadOptions()).format
        self.match.value, self.encoding.value = options.matching.match, options.reading.encoding
        self.header.show_header(options.reading.header)
        self.drop_unknown.setChecked(options.filtering.drop_unknown)
        self.allow_no_links.setChecked(options.filtering.allow_no_links)
        self.threshold.show_threshold(options.filtering, preview.histogram)
        self._show_columns()
        self._show_prefixes()
        self._show_unmatched()

    def _fill_form(self) -> None:
        form = self._form
        form.add("links-format", self.format, "The shape of the file.")
        for role, choice in self.columns.items():
            form.add(role, choice, _COLUMNS[role])
            choice.chosen.connect(partial(self._edit, "reading", f"{role}_column"))
        form.add("match", self.match, "How an endpoint names a case.")
        for end, box in self.prefixes.items():
            box.setEditable(True)
            box.setCompleter(None)  # type: ignore[arg-type]
            box.setInsertPolicy(box.InsertPolicy.NoInsert)
            box.setSizeAdjustPolicy(box.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            form.add(f"{end}-prefix", box, "Text to put before each endpoint.")
            box.editTextChanged.connect(partial(self._edit, "matching", f"{end}_prefix"))
        self._add_reading_fields(self._read_as)
        self.format.chosen.connect(partial(self._read_as, "format"))
        self.match.chosen.connect(partial(self._edit, "matching", "match"))
        self.drop_unknown.setToolTip(tooltip("Leave out links with an end that is no case."))
        self.allow_no_links.setToolTip(tooltip("Accept this file even if it gives no link."))
        self.drop_unknown.clicked.connect(partial(self._edit, "filtering", "drop_unknown"))
        self.allow_no_links.clicked.connect(partial(self._edit, "filtering", "allow_no_links"))

    def _show_columns(self) -> None:
        sample, found = self._preview.sample, self._preview.reading or ReadOptions()
        # A first row that was taken for data may be names after all; choosing one says so.
        may_be_names = not sample.has_header and (self._preview.unknown or not self._preview.reading)
        first_row = tuple(filter(None, sample.rows[0])) if sample.rows and may_be_names else ()
        is_table = self._preview.is_table or bool(self._options.reading.columns)
        roles: dict[str, str] = {}
        for role, choice in self.columns.items():
            name = getattr(self._options.reading, f"{role}_column") or getattr(found, f"{role}_column")
            choice.show_columns((*sample.columns, *first_row), name, optional=role == "score")
            is_used = role != "score" or not self.format.value or link_format(self.format.value).has_scores
            self._form.setRowVisible(choice, is_table and is_used)
            roles |= {name: role} if name else {}
        self.contents.show_sample(sample, roles)

    def _show_prefixes(self) -> None:
        unknown = self._preview.unknown
        for end, box in self.prefixes.items():
            prefix = getattr(self._options.matching, f"{end}_prefix")
            offered = ["", *unknown.prefixes] if unknown and unknown.prefixes else None
            box.blockSignals(True)
            if offered and offered != [box.itemText(at) for at in range(box.count())]:
                box.clear()
                box.addItems(offered)
            if box.currentText() != prefix:
                box.setCurrentIndex(box.findText(prefix))
                box.setEditText(prefix)
            box.blockSignals(False)

    def _show_unmatched(self) -> None:
        unknown, match, error = self._preview.unknown, self._preview.fitting_match, self._preview.error
        is_dropping = self._options.filtering.drop_unknown
        self._strip.setVisible(bool(unknown or match))
        set_look(self._strip, tone=WARN if is_dropping else WRONG)
        self.unmatched.setText(unknown.headline if unknown else "The endpoints are row numbers.")
        self.use_match.setText(f"Match by {match}")
        self.use_match.setVisible(match is not None)
        # Dropping is not put forward where an option would make the endpoints fit.
        self.leave_out.setVisible(bool(unknown and not (is_dropping or match or unknown.prefixes)))
        if unknown:
            self.contents.show_faults("Unmatched", unknown.faults, unknown.count)
        else:
            self._show_error(error)

    def _read_as(self, option: str, value: Any) -> None:
        """Reading the file another way gives other columns, so forget the chosen ones."""
        reading = replace(self._options.reading, from_column=None, to_column=None, score_column=None)
        self.edited.emit(replace(self._options, reading=replace(reading, **{option: value})))

    def _edit(self, part: str, option: str, value: Any) -> None:
        changed: Any = replace(getattr(self._options, part), **{option: value})
        self.edited.emit(replace(self._options, **{part: changed}))
