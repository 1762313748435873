"""A model's score with and without the leaks, as a chart."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QPainter

from inspector.base.errors import InputError
from inspector.base.words import counted, shown
from inspector.drawing.palette import Ink
from inspector.gui.dialogs import Dialog, ask_files, resize_within_screen
from inspector.gui.session import Session
from inspector.gui.spelling import in_window
from inspector.gui.table import Cell, Column, Table
from inspector.gui.theme import colour
from inspector.gui.widgets import WARN, WRONG, Line, button, card, combo, label, row, set_look
from inspector.gui.worker import Job, Worker
from inspector.review.options import ScoreOptions
from inspector.split.edits.change import SplitChange
from inspector.split.repair.problem import evaluation_partitions
from inspector.split.scoring.predictions import attached_predictions, prediction_table, read_predictions
from inspector.split.scoring.score import CAVEAT, SCORE_INKS, LeakScore, Mean, leak_score
from inspector.split.state import SplitState

_ROW, _FIGURE = 36, 116  # pixels: the height of a row, and the room for a figure before its bar
_INVITATION = "Choose a table with each case's id, and a predicted label or a number to average."


class ScoreDialog(Dialog):
    """It opens with the predictions that the review has, if any."""

    def __init__(self, session: Session[SplitState, SplitChange]) -> None:
        super().__init__(session.page, "The score, with and without the leaks", "Add to the review", "Close")
        self._session, self._worker, split = session, Worker(self), session.state.split
        self._path: Path | None = None
        self._columns: list[str] = []
        self.score: LeakScore | None = None
        self.id, self.column, self.measure, self.partition = (combo("") for _ in range(4))
        self.measure.addItems(["A predicted label", "A number to average"])
        self.partition.addItems([shown(name, 30) for name in split.partitions])
        self.partition.setCurrentIndex(
            split.partitions.index((*evaluation_partitions(split), split.partitions[-1])[0])
        )
        self.title, self.conclusion = Line(_INVITATION, "muted"), label(role="strong", wrap=True)
        self.remarks = label(role="small", wrap=True)
        self.chart = Table("Scores", [Column("Cases", 220), Column("Score")])
        self.by_label = Table("Scores by label", [Column("Label", 340), *map(Column, SCORE_INKS)])
        self._lay_out()
        self.finished.connect(self._worker.close)
        review = session.review

        def stored(job: Job) -> LeakScore | None:
            predictions = attached_predictions(split, review.attachments)
            return None if predictions is None else leak_score(review.state, predictions)

        self._worker.run(stored, self._show, topic="score", failed=self._show_failure)

    def accept(self) -> None:
        if self.score is not None:
            predictions = self.score.predictions
            self._session.record(
                lambda review, name: review.with_attachments(predictions.attachment()).noted(
                    name, predictions.remark
                )
            )
            super().accept()

    def _lay_out(self) -> None:
        choose = button(
            "Predictions…",
            lambda: ask_files(self, "A model's predictions", lambda paths: self._open(paths[0])),
            icon_name="folder-open-outline",
        )
        choices = row(choose)
        for name, choice in (
            ("Ids", self.id),
            ("Column", self.column),
            ("Holds", self.measure),
            ("Partition", self.partition),
        ):
            choice.setAccessibleName(name)
            choice.setEnabled(False)
            choice.activated.connect(self._score)
            choices.addWidget(label(name, "muted"))
            choices.addWidget(choice, 1)
        for table in (self.chart, self.by_label):
            table.setSelectionMode(Table.SelectionMode.NoSelection)
            table.verticalHeader().setDefaultSectionSize(_ROW)
        self.chart.horizontalHeader().hide()
        self.chart.setFixedHeight(3 * _ROW + 4)
        summary = card(self.title, self.chart, self.conclusion, self.remarks, spacing=4)
        footer = label("Added predictions go into the export and its report.", "small")
        self.set_body(choices, summary, (card(self.by_label, margin=6), 1), footer=(footer, 1))
        self.confirm.setEnabled(False)
        resize_within_screen(self, QSize(1100, 660))
        choose.setFocus()

    def _open(self, path: Path) -> None:
        def offer(columns: list[str]) -> None:
            self._path, self._columns = path, columns
            for choice in (self.id, self.column):
                choice.clear()
                choice.addItems(["By its name", *(shown(name, 30) for name in columns)])
            for choice in (self.id, self.column, self.measure, self.partition):
                choice.setEnabled(True)
            self._score()

        self._worker.run(
            lambda job: prediction_table(path, ScoreOptions())[0].cells.columns,
            offer,
            topic="score",
            failed=self._show_failure,
        )

    def _score(self) -> None:
        if (path := self._path) is None:
            return
        state, is_metric = self._session.state, self.measure.currentIndex() == 1
        ids, values = ([None, *self._columns][choice.currentIndex()] for choice in (self.id, self.column))
        options = ScoreOptions(
            id=ids,
            prediction=None if is_metric else values,
            metric=(values or self._columns[-1]) if is_metric else None,
            partition=state.split.partitions[self.partition.currentIndex()],
        )
        self.confirm.setEnabled(False)
        self._worker.run(
            lambda job: leak_score(state, read_predictions(state.split, path, options)),
            self._show,
            topic="score",
            failed=self._show_failure,
        )

    def _show_failure(self, error: InputError) -> None:
        self._show(None)
        self.remarks.setText(shown(" ".join(in_window(error.message).splitlines()), 600))
        set_look(self.remarks, tone=WRONG)

    def _show(self, score: LeakScore | None) -> None:
        self.score = score
        self.confirm.setEnabled(score is not None and self._path is not None)
        self.title.setText(score.title if score else _INVITATION)
        self.conclusion.setText(score.conclusion if score else "")
        if score is None:
            for table in (self.chart, self.by_label):
                table.set_rows(0, lambda number: [])
            return
        self.remarks.setText(shown(" ".join([*score.warnings, CAVEAT, *score.predictions.notes]), 900))
        set_look(self.remarks, tone=WARN if score.warnings else "")

        def bar(name: str, mean: Mean, text: str) -> Cell:
            return Cell(text, plot=partial(_bar, score.share(mean), SCORE_INKS[name]))

        totals = [
            [Cell(f"{name}: {counted(mean.cases, 'case')}"), bar(name, mean, score.figure(mean))]
            for name, mean in score.means.named()
        ]
        self.chart.set_rows(len(totals), totals.__getitem__)
        labels = list(score.by_label.items())
        self.by_label.set_rows(
            len(labels),
            lambda number: [
                labels[number][0],
                *(
                    bar(name, mean, f"{score.figure(mean)} of {mean.cases:,}")
                    for name, mean in labels[number][1].named()
                ),
            ],
        )


def _bar(share: float, ink: Ink, painter: QPainter, cell: QRectF) -> None:
    track = cell.adjusted(_FIGURE, 11, -18, -11)
    for length, fill in ((1.0, Ink.RAISED), (share, ink)):
        painter.setBrush(colour(fill))
        painter.drawRoundedRect(
            QRectF(track.left(), track.top(), track.width() * length, track.height()), 4, 4
        )
