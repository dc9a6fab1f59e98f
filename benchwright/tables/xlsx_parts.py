"""The cells of a workbook, read from its XML.

No library gives all that is needed: calamine has no number formats, and openpyxl, when it streams, drops merged cells,
mistakes a formula without a value for a blank, and cannot tell the text `_x000D_` from a carriage return.
"""

import posixpath
import re
from bisect import bisect_right
from collections.abc import Iterator
from datetime import datetime
from functools import cache
from xml.etree.ElementTree import Element, iterparse, parse
from zipfile import ZipFile

from openpyxl.utils.cell import column_index_from_string, coordinate_to_tuple
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH

from benchwright.tables.cells import ErrorCell, UncomputedCell, iso_moment, unless_blank
from benchwright.tables.xlsx_display import FORMATS, displayer, text_displayer

Grid = dict[int, dict[int, str]]
"""The cells that hold something, by row and column, both counted from 1."""

_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")


class Workbook:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        main = next(part for kind, part in self._links("").values() if kind == "officeDocument")
        root = self._xml(main)
        self._ns = root.tag.removesuffix("workbook")  # Strict and transitional workbooks differ in it.
        links = self._links(main)
        parts = dict(links.values())

        self._parts: dict[str, str] = {}
        self.visible: list[str] = []
        for sheet in root.iterfind("{*}sheets/{*}sheet"):
            kind, part = links.get(next(link for name, link in sheet.items() if name.endswith("}id")), ("", ""))
            if kind == "worksheet":
                self._parts[name := _unescape(sheet.attrib["name"])] = part
                if sheet.get("state", "visible") == "visible":
                    self.visible.append(name)
        self.sheets = list(self._parts)

        mac = any(options.get("date1904") in ("1", "true") for options in root.iterfind("{*}workbookPr"))
        codes, epoch = self._format_codes(parts.get("styles")), MAC_EPOCH if mac else WINDOWS_EPOCH
        self._displayers = {style: displayer(code, epoch) for style, code in codes.items()}
        self._text_displayers = {style: show for style, code in codes.items() if (show := text_displayer(code))}
        shared = parts.get("sharedStrings")
        self._strings = [self._text(item) for item in self._elements(shared, "si")] if shared else []

    def grid(self, sheet: str) -> Grid:
        grid: Grid = {}
        merges = []
        number = 0
        for element in self._elements(self._parts[sheet], "row", "mergeCell"):
            if element.tag.endswith("mergeCell"):
                merges.append(element.attrib["ref"])
                continue
            number = int(element.get("r", number + 1))
            cells, column = {}, 0
            for cell in element:
                column = _column(name.rstrip("0123456789")) if (name := cell.get("r")) else column + 1
                if len(cell) and (value := unless_blank(self._value(cell))):
                    cells[column] = self._shown_text(cell, value) if self._text_displayers else value
            if cells:
                grid.setdefault(number, {}).update(cells)
        _fill_merges(grid, merges)
        return grid

    def table_ends(self, sheet: str) -> dict[int, int]:
        """The last row of cases in each range that is formatted as a table, by the row of its header."""
        ends: dict[int, int] = {}
        for kind, part in self._links(self._parts[sheet]).values():
            if kind == "table" and (table := self._xml(part)).get("headerRowCount") != "0":
                (top, _), (bottom, _) = _corners(table.attrib["ref"])
                ends[top] = max(ends.get(top, 0), bottom - int(table.get("totalsRowCount", 0)))
        return ends

    def _value(self, cell: Element) -> str:
        kind = cell.get("t", "n")
        if kind == "inlineStr":
            return "".join(map(self._text, cell.findall(self._ns + "is")))
        stored = cell.findtext(self._ns + "v")
        if not stored:
            formula = cell.findtext(self._ns + "f")
            return "" if formula is None or (kind, stored) == ("str", "") else UncomputedCell("=" + formula)
        match kind:
            case "s":
                return self._strings[int(stored)]
            case "n":
                return self._displayers.get(cell.get("s", "0"), self._displayers[""])(stored)
            case "b":
                return "TRUE" if stored in ("1", "true") else "FALSE"
            case "e":
                return ErrorCell(stored)
            case "d" if "-" in stored:
                return iso_moment(datetime.fromisoformat(stored).replace(tzinfo=None))
        return _unescape(stored)

    def _shown_text(self, cell: Element, value: str) -> str:
        is_text = cell.get("t") in ("s", "str", "inlineStr") and not isinstance(value, ErrorCell)
        return show(value) if is_text and (show := self._text_displayers.get(cell.get("s", "0"))) else value

    def _text(self, item: Element) -> str:
        """Joins the runs of a rich text, leaving out its phonetic guide."""
        runs = [item, *item.findall(self._ns + "r")]
        return _unescape("".join([run.findtext(self._ns + "t", "") for run in runs]))

    def _format_codes(self, part: str | None) -> dict[str, str]:
        root = self._xml(part) if part else Element("none")
        own = root.iterfind("{*}numFmts/{*}numFmt")
        codes = FORMATS | {int(code.attrib["numFmtId"]): code.get("formatCode", "") for code in own}
        styles = enumerate(root.iterfind("{*}cellXfs//{*}xf"))
        return {str(at): codes.get(int(style.get("numFmtId", 0)), "") for at, style in styles} | {"": ""}

    def _links(self, part: str) -> dict[str, tuple[str, str]]:
        """The kind and name of each part that this one refers to, by id."""
        folder, name = posixpath.split(part)
        if (listing := posixpath.join(folder, "_rels", name + ".rels")) not in self._archive.NameToInfo:
            return {}
        return {
            link.attrib["Id"]: (
                posixpath.basename(link.attrib["Type"]),
                posixpath.normpath(posixpath.join(folder, link.attrib["Target"])).lstrip("/"),
            )
            for link in self._xml(listing)
        }

    def _xml(self, part: str) -> Element:
        with self._archive.open(part) as file:
            return parse(file).getroot()

    def _elements(self, part: str, *names: str) -> Iterator[Element]:
        tags = {self._ns + name for name in names}
        with self._archive.open(part) as file:
            for _, element in iterparse(file):
                if element.tag in tags:
                    yield element
                    element.clear()


_column = cache(column_index_from_string)


def _unescape(text: str) -> str:
    if "_x" not in text:
        return text
    units = _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # An emoji is escaped as two halves.


def _corners(span: str) -> tuple[tuple[int, int], tuple[int, int]]:
    first, _, last = span.partition(":")
    return coordinate_to_tuple(first), coordinate_to_tuple(last or first)


def _fill_merges(grid: Grid, merges: list[str]) -> None:
    """A merged cell's value holds for every row that it spans, in its first column."""
    numbers = sorted(grid)
    for merge in merges:
        (top, left), (bottom, right) = _corners(merge)
        value = grid.get(top, {}).get(left)
        for number in numbers[bisect_right(numbers, top - 1) : bisect_right(numbers, bottom)]:
            # Some programs keep the values that a merge covers, which the author no longer sees.
            grid[number] = {column: text for column, text in grid[number].items() if not left <= column <= right}
            if value is not None:
                grid[number][left] = value
