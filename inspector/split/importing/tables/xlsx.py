"""What the reader of an XLSX sheet's values leaves out: merged cells, and formulas without a value."""

import posixpath
import re
from dataclasses import dataclass
from xml.etree import ElementTree
from zipfile import ZipFile

WORKBOOK = "xl/workbook.xml"
_RELATIONS = "xl/_rels/workbook.xml.rels"
_OF_INTEREST = re.compile(rb"[<:](?:mergeCell|f)[\s/>]")


@dataclass(frozen=True)
class Merge:
    """Counted from 0. The value is in the first row and column."""

    rows: range
    columns: range


@dataclass(frozen=True)
class Markup:
    merges: tuple[Merge, ...] = ()
    uncomputed: tuple[str, ...] = ()  # cells such as C2


def read_markup(archive: ZipFile, sheet: str) -> Markup:
    book = ElementTree.fromstring(archive.read(WORKBOOK))
    part = _part(archive, book, sheet)
    if not _OF_INTEREST.search(archive.read(part)):
        return Markup()
    merges = []
    results: list[tuple[str, str | None]] = []
    with archive.open(part) as stream:
        for _, element in ElementTree.iterparse(stream):
            tag = element.tag.rpartition("}")[2]
            if tag == "mergeCell":
                merges.append(_merge(element.attrib["ref"]))
            elif tag == "row":
                results += [
                    (cell.get("r", ""), _result(cell)) for cell in element if cell.find("{*}f") is not None
                ]
                element.clear()
    # XlsxWriter stores 0 for every formula, and asks the spreadsheet to compute them on opening.
    is_deferred = any(each.get("fullCalcOnLoad") in ("1", "true") for each in book.iterfind("{*}calcPr"))
    are_stand_ins = is_deferred and all(result in ("0", "", None) for _, result in results)
    return Markup(tuple(merges), tuple(cell for cell, result in results if result is None or are_stand_ins))


def _part(archive: ZipFile, book: ElementTree.Element, sheet: str) -> str:
    targets = {
        each.get("Id"): each.attrib["Target"] for each in ElementTree.fromstring(archive.read(_RELATIONS))
    }
    relations = {
        each.get("name"): value
        for each in book.iterfind("{*}sheets/{*}sheet")
        for key, value in each.items()
        if key.endswith("}id")
    }
    return posixpath.normpath(posixpath.join("/xl", targets[relations[sheet]])).lstrip("/")


def _result(cell: ElementTree.Element) -> str | None:
    """Only a formula that gives text can give an empty value."""
    value = cell.findtext("{*}v")
    return value if value or cell.get("t") == "str" else cell.findtext("{*}is/{*}t")


def _merge(reference: str) -> Merge:
    corners = [_position(*corner) for corner in re.findall(r"([A-Z]+)\$?([0-9]+)", reference)]
    rows, columns = zip(*corners, strict=True)
    return Merge(range(min(rows), max(rows) + 1), range(min(columns), max(columns) + 1))


def _position(letters: str, digits: str) -> tuple[int, int]:
    column = sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
    return int(digits) - 1, column - 1
