"""One instance in words: its question and answers, its findings, its prompts and its trace."""

from dataclasses import dataclass

from PySide6.QtCore import QMargins, QRect, QSize, Qt
from PySide6.QtGui import QFont, QPainter, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import (
    QFrame,
    QListWidget,
    QListWidgetItem,
    QPlainTextEdit,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTabWidget,
)

from inspector.base.words import shown
from inspector.drawing.palette import Ink
from inspector.gui.actions import Actions
from inspector.gui.canvas import Canvas
from inspector.gui.table import Index
from inspector.gui.theme import colour, font, icon
from inspector.gui.widgets import (
    GOOD,
    WARN,
    WRONG,
    Line,
    card,
    column,
    field,
    label,
    panel,
    row,
    set_look,
    tooltip,
)
from inspector.picture_tasks.contract import TASK
from inspector.picture_tasks.records.instance import Instance
from inspector.picture_tasks.records.summary import InstanceSummary
from inspector.picture_tasks.review.blind import BlindAnswer
from inspector.picture_tasks.review.scenes import SEVERITY_INKS, asked
from inspector.picture_tasks.review.state import Judgement
from inspector.picture_tasks.score import InstanceScore

GUESSES = range(7)  # more than the contract allows, since a faulty picture can show more than 4 edges
TEXT_MARGINS = QMargins(38, 6, 4, 6)  # around a finding's text, with room for its sign
_SIGNS = {"error": "alert-circle", "warning": "alert", "note": "information-outline"}
_JUDGEMENT_TONES = {"accepted": GOOD, "rejected": WRONG, "unreviewed": ""}
_MAX_LINES, _LONGEST_LINE = 6000, 1000
_MAX_PROMPTS, _LONGEST_PROMPT = 4, 8000
_MAX_FINDINGS = 100
_LONGEST_QUESTION, _LONGEST_ANSWER = 420, 80
_HIDDEN = "Hidden until you have given your answer."


@dataclass(frozen=True)
class ViewedInstance:
    """The instance in view. While `hidden`, nothing may give its answer away."""

    summary: InstanceSummary
    instance: Instance | None
    prompts: dict[str, str]
    hidden: bool
    guess: BlindAnswer | None
    mark: InstanceScore | None

    @property
    def takes_one_digit(self) -> bool:
        """Whether one key gives the whole answer. Any other answer is typed."""
        return self.summary.task == TASK


class InstanceDetails(QFrame):
    def __init__(self, commands: Actions, magnifier: Canvas) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.title, self.judgement = Line(role="heading"), label(role="chip")
        self.question, self.reason = label(wrap=True), Line(role="small")
        self.stored, self.recomputed, self.guess, self.model = (label(role="chip") for _ in range(4))
        self._answers = panel(
            column(row(self.stored, self.recomputed, None, spacing=4), row(self.guess, None), spacing=4)
        )
        guesses = [commands.button(f"guess-{n}", text=str(n)) for n in GUESSES]
        for guess in guesses:
            guess.setStyleSheet("padding: 2px 0")
            guess.setMinimumWidth(22)
        self._digits = panel(row(*((each, 1) for each in guesses), spacing=4))
        self.typed = field("Your answer", "Press Enter, type, Enter")
        self.typed.setMaxLength(_LONGEST_ANSWER)
        self._asking = panel(
            row(label("Your answer", "strong"), (self._digits, 1), (self.typed, 1), spacing=4)
        )
        self.findings = QListWidget()
        self.findings.setAccessibleName("Findings")
        self.findings.setItemDelegate(_WholeSentences(self.findings))
        self.findings.setVerticalScrollBarPolicy(
            Qt.ScrollBarPolicy.ScrollBarAlwaysOn
        )  # keeps the width fixed
        self.findings.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.findings.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.findings.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.prompts, self.trace = _reader("Prompts"), _reader("Trace record")
        self.trace.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.tabs = QTabWidget()
        self.tabs.setAccessibleName("About the instance")
        for part, name in (self.findings, "Findings"), (self.prompts, "Prompts"), (self.trace, "Trace"):
            self.tabs.addTab(part, name)
        accept = commands.button("accept", text="Accept (A)")
        reject = commands.button("reject", text="Reject… (R)")
        heading = row((self.title, 1), self.model, self.judgement, spacing=4)
        parts = heading, self.question, self._answers, self._asking, (card(magnifier, margin=3), 2)
        self.setLayout(
            column(*parts, row((accept, 1), (reject, 1)), self.reason, (self.tabs, 3), margin=10, spacing=7)
        )

    def show_instance(self, viewed: ViewedInstance | None) -> None:
        self.findings.clear()
        self.trace.setPlainText(_HIDDEN if viewed and viewed.hidden else "")
        prompts = viewed.prompts if viewed else {}
        self.title.setText(f"Instance {viewed.summary.index}" if viewed else "No instance")
        self.title.setToolTip(tooltip(viewed.summary.id if viewed else ""))
        self.question.setText(
            shown(asked(prompts), _LONGEST_QUESTION) or ("It has no prompt." if viewed else "")
        )
        self._show_prompts(prompts)
        self._digits.setVisible(viewed is not None and viewed.takes_one_digit)
        self.typed.setVisible(viewed is not None and not viewed.takes_one_digit)
        self.typed.clear()
        self._asking.setVisible(viewed is not None and viewed.hidden)
        self._answers.setVisible(
            viewed is not None and viewed.summary.answer is not None and not viewed.hidden
        )
        self.model.setVisible(viewed is not None and viewed.mark is not None and not viewed.hidden)
        if viewed and not viewed.hidden:
            self._show_answers(viewed)
            for finding in viewed.summary.findings[:_MAX_FINDINGS]:
                sign = icon(_SIGNS[finding.severity], SEVERITY_INKS[finding.severity])
                item = QListWidgetItem(sign, finding.message, self.findings)
                item.setToolTip(tooltip(f"{finding.message}\n{finding.severity}: {finding.code}"))
        if viewed and not self.findings.count():
            text = _HIDDEN if viewed.hidden else "The checks found nothing."
            QListWidgetItem(text, self.findings).setFlags(Qt.ItemFlag.NoItemFlags)

    def show_judgement(self, judgement: Judgement | None, reason: str) -> None:
        self.judgement.setVisible(judgement is not None)
        self.judgement.setText((judgement or "").capitalize())
        set_look(self.judgement, tone=_JUDGEMENT_TONES[judgement or "unreviewed"])
        self.reason.setText(reason)
        self.reason.setVisible(bool(reason))

    def show_trace(self, text: str) -> None:
        self.trace.setPlainText(_bounded(text))

    def _show_prompts(self, prompts: dict[str, str]) -> None:
        self.prompts.clear()
        cursor, heading, plain = QTextCursor(self.prompts.document()), QTextCharFormat(), QTextCharFormat()
        heading.setFontWeight(QFont.Weight.Bold)
        for mode, text in list(prompts.items())[:_MAX_PROMPTS]:
            cursor.insertText(shown(mode.replace("_", " ").capitalize()) + "\n", heading)
            cursor.insertText(_bounded(text[:_LONGEST_PROMPT]) + "\n\n", plain)
        self.prompts.moveCursor(QTextCursor.MoveOperation.Start)

    def _show_answers(self, viewed: ViewedInstance) -> None:
        self.stored.setText(f"Stored {_short(viewed.summary.answer)}")
        self.recomputed.setVisible(viewed.instance is not None)
        if instance := viewed.instance:
            self.recomputed.setText(f"Recomputed {_short(instance.witness.answer)}")
            set_look(self.recomputed, tone=GOOD if instance.answer == instance.witness.answer else WRONG)
        self.guess.setVisible(viewed.guess is not None)
        if guess := viewed.guess:
            self.guess.setText(f"Yours {_short(guess.text)}")
            set_look(self.guess, tone=GOOD if guess.agrees else WARN)
        if mark := viewed.mark:
            self.model.setText(f"Model {_short(mark.answer)}")
            self.model.setToolTip(tooltip(f"Its annotation scores {mark.annotation_score:.1%}."))
            set_look(self.model, tone=GOOD if mark.correct else WRONG)


class _WholeSentences(QStyledItemDelegate):
    """Wraps each row's text. Qt's own delegate measures it without the padding, and then cuts its end."""

    def __init__(self, view: QListWidget) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        width = self._view.viewport().width()
        room = QRect(0, 0, width, 0).marginsRemoved(TEXT_MARGINS)
        text = option.fontMetrics.boundingRect(room, Qt.TextFlag.TextWordWrap, index.data())
        return QSize(width, text.marginsAdded(TEXT_MARGINS).height())

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        bare = QStyleOptionViewItem(option)
        self.initStyleOption(bare, index)
        bare.text = ""
        self._view.style().drawControl(QStyle.ControlElement.CE_ItemViewItem, bare, painter, self._view)
        painter.setPen(colour(Ink.TEXT if index.flags() & Qt.ItemFlag.ItemIsEnabled else Ink.MUTED))
        painter.drawText(option.rect.marginsRemoved(TEXT_MARGINS), Qt.TextFlag.TextWordWrap, index.data())


def _short(answer: float | str | None) -> str:
    return "–" if answer is None else shown(answer, 8) if isinstance(answer, str) else f"{answer:g}"


def _reader(name: str) -> QPlainTextEdit:
    reader = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
    reader.setAccessibleName(name)
    reader.setFont(font(12))
    reader.setStyleSheet("border: none; padding: 2px 0")
    return reader


def _bounded(text: str) -> str:
    """Cuts very long text, because laying it out would stall the window."""
    lines = text.split("\n", _MAX_LINES)
    cut = [line if len(line) <= _LONGEST_LINE else line[:_LONGEST_LINE] + "…" for line in lines[:_MAX_LINES]]
    return "\n".join(cut + ["…"] * (len(lines) > _MAX_LINES))
