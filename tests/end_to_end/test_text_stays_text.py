"""Ids, labels, reasons and names that look like markup, formulas or paths."""

import csv
import json
import xml.etree.ElementTree as ElementTree
from html.parser import HTMLParser

import polars as pl
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtWidgets import QLabel, QWidget

from inspector.gui import settings
from inspector.gui.table import Table
from tests.gui.conftest import user  # noqa: F401
from tests.support import run, write_json

pytestmark = pytest.mark.slow

AWKWARD = ["<b>x</b>", "=1+1", "../x", "שלום \u202eabc", "long " * 2000, "a&b\x01\n]]>"]


def split_with(text):
    other = f"{text}2"
    return {
        "partitions": [text, other],
        "cases": [
            {"id": text, "partition": text, "label": text, "path": text, text: text},
            {"id": other, "partition": other},
            {"id": "C", "partition": other},
            {"id": "D", "partition": text},
        ],
        "links": [[text, other], [text, "C"]],
        "link_evidence": [{"source": text, "score": 1}, {"group": text}],
    }


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize("text", AWKWARD, ids=range(len(AWKWARD)))
def test_in_the_export_and_in_svg(tmp_path, text):
    path, folder = write_json(tmp_path / "split.json", split_with(text)), tmp_path / "out" / "export"
    assert run("repair", path, "-o", folder, "--reviewer", text, "--reason", text).exit_code == 0
    assert run("verify", folder).exit_code == 0
    assert [each.name for each in folder.parent.iterdir()] == ["export"]
    assert json.loads((folder / "split.json").read_bytes())["cases"][0][text] == text
    assert pl.read_parquet(folder / "split.parquet").get_column(text)[0] == text
    for name in ("split.csv", "changes.csv"):
        with (folder / name).open(encoding="utf-8", newline="") as stream:
            cells = [cell for row in csv.reader(stream) for cell in row]
        assert (f"'{text}" if text[0] == "=" else text) in cells
        assert not any(cell.startswith("=") for cell in cells)
    report = Page((folder / "report.html").read_text("utf-8"))
    assert "b" not in report.tags
    assert text[:3] in report.text

    assert run("render", path, "-o", tmp_path / "a.svg", f"--case={text}").exit_code == 0
    drawing = ElementTree.parse(tmp_path / "a.svg").getroot()
    assert not [element for element in drawing.iter() if element.tag.endswith("}b")]
    assert text[:3] in "".join(drawing.itertext())


@pytest.mark.parametrize("text", AWKWARD, ids=range(len(AWKWARD)))
def test_in_the_window(user, tmp_path, text):  # noqa: F811
    settings.remember("reviewer", text)
    page = user.drop(write_json(tmp_path / "a&b [*].json", split_with(text)))
    page.details.reason.setText(text)
    tips = []
    for keys in (["H"], ["J", "C", "L"], ["E"], ["W"], ["G"], ["B"], ["O", "A"], ["Esc", "Ctrl+R"]):
        user.press(*keys)
        assert user.window.size().toTuple() == (1280, 720), keys
        assert all(
            label.textFormat() == Qt.TextFormat.PlainText
            for label in user.window.findChildren(QLabel)
            if text[:3] in label.text()
        )
        tips += [widget.toolTip() for widget in user.window.findChildren(QWidget)]
        for table in user.window.findChildren(Table):
            model = table.model()
            cells = [model.index(row, at) for row in range(table.count) for at in range(model.columnCount())]
            tips += [cell.data(Qt.ItemDataRole.ToolTipRole) for cell in cells]
    assert user.dialog.width() <= 1280
    assert not any("<b>" in tip for tip in tips)
    assert any(text[:4].strip("\x01") in QTextDocumentFragment.fromHtml(tip).toPlainText() for tip in tips)
    assert page.history.table.text(0, 2).startswith(text[:3])
