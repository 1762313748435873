"""Everything that a user can read in a widget."""

import html
import re

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLabel, QLineEdit, QWidget

from inspector.gui.table import Table

# A flag, a command, or a mention that was not spelled, also in its escaped form.
COMMAND_LINE = re.compile(r"(?<![\w-])--[a-z]|\binspector [a-z]+\b|\u2063|\\u2063")
HASH_NAME = re.compile(r"-[0-9a-f]{12}\b")


def readable(top):
    texts = [top.windowTitle(), *(each.text() for each in top.findChildren(QAction))]
    for widget in filter(QWidget.isVisible, top.findChildren(QWidget)):
        texts.append(html.unescape(widget.toolTip()))
        if isinstance(widget, QLabel | QAbstractButton):
            texts.append(widget.text())
        elif isinstance(widget, QLineEdit):
            texts += widget.text(), widget.placeholderText()
        elif isinstance(widget, QComboBox):
            texts += map(widget.itemText, range(widget.count()))
        elif isinstance(widget, Table):
            model, roles = widget.model(), (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole)
            cells = [
                model.index(r, c) for r in range(min(widget.count, 30)) for c in range(model.columnCount())
            ]
            texts += [model.headerData(c, Qt.Orientation.Horizontal) for c in range(model.columnCount())]
            texts += [str(cell.data(role)) for cell in cells for role in roles]
    return list(filter(None, texts))


def matching(pattern, top):
    return [text for text in readable(top) if pattern.search(text)]
