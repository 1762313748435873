"""Finding visible text that does not fit its widget, and that no tooltip gives in full."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLabel, QLineEdit, QTableView, QWidget

_SLACK = 2  # pixels


def cut_without_tooltip(top):
    """Each such text under `top`, after the class of its widget."""
    return [
        f"{type(widget).__name__}: {text}"
        for widget in top.findChildren(QWidget)
        if widget.isVisible() and widget.window() is top.window()
        for text, tip in _cut_texts(widget)
        if not _tells(tip, text)
    ]


def _tells(tip, text):
    """A text with an ellipsis of its own is a short form, for which any tooltip may be the long one."""
    plain = " ".join(QTextDocumentFragment.fromHtml(tip).toPlainText().split())
    wanted = " ".join(text.replace("\u200b", "").replace("&&", "&").split())[:300]
    return wanted in plain or ("…" in wanted and bool(plain))


def _cut_texts(widget):
    if isinstance(widget, QTableView):
        yield from _cut_cells(widget)
    elif text := _cut_text(widget):
        yield text, widget.toolTip()


def _cut_text(widget):
    width = widget.fontMetrics().horizontalAdvance
    if isinstance(widget, QLabel) and widget.wordWrap():
        longest = max(map(width, widget.text().replace("\u200b", " ").replace("/", "/ ").split()), default=0)
        is_cut = widget.heightForWidth(widget.width()) > widget.height() + _SLACK or longest > widget.width()
        return widget.text() * is_cut
    if isinstance(widget, QLabel | QAbstractButton):
        return widget.text() * (widget.sizeHint().width() > widget.width() + _SLACK)
    if isinstance(widget, QComboBox):
        return widget.currentText() * (width(widget.currentText()) > widget.width() - 34)
    if isinstance(widget, QLineEdit) and not widget.text():
        return widget.placeholderText() * (width(widget.placeholderText()) > widget.width() - 18)
    return ""


def _cut_cells(table):
    model, width = table.model(), table.fontMetrics().horizontalAdvance
    for row in range(min(model.rowCount(), 30)):
        for column in range(model.columnCount()):
            index = model.index(row, column)
            text = str(index.data() or "")
            if not table.isColumnHidden(column) and width(text) > table.visualRect(index).width() - 14:
                yield text, index.data(Qt.ItemDataRole.ToolTipRole) or ""
