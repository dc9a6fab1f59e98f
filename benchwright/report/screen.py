"""Writing to a terminal, where users' text is never markup or an escape sequence."""

import re
from collections.abc import Iterable

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from benchwright.report.rows import Row
from benchwright.text import harmless

_FIGURE = re.compile(r"-|[-+<$]?[\d.,]{1,12}( to [-+]?[\d.]+)?")
_NAMES = ("Run", "Version")
_COLOURS = {
    "green": ("completed", "holds", "improved"),
    "red": ("failed", "fails", "incomplete", "regressed"),
    "yellow": ("mixed", "needs review", "undecided"),
}
STYLES = {word: colour for colour, words in _COLOURS.items() for word in words}


class Screen:
    def __init__(self, *, stderr: bool = False) -> None:
        self._console = Console(stderr=stderr, highlight=False, markup=False, emoji=False)
        if not self._console.is_terminal:
            self._console.width = 120

    def line(self, text: str = "", style: str = "") -> None:
        """Left unwrapped, so that a command or an address in it can be copied."""
        self._console.print(Text(harmless(text), style), soft_wrap=True)

    def table(self, rows: list[Row], *, ruled: bool = False) -> None:
        if not rows:
            return
        table = Table(
            box=box.HORIZONTALS if ruled else box.SIMPLE_HEAD,
            show_lines=ruled,
            show_edge=False,
            pad_edge=False,
            collapse_padding=True,
            header_style="dim",
        )
        for name in rows[0]:
            figures = name not in _NAMES and all(_FIGURE.fullmatch(row[name]) for row in rows)
            table.add_column(
                name, justify="right" if figures else "left", overflow="fold", no_wrap=figures or name in _NAMES
            )
        for row in rows:
            table.add_row(*(Text(harmless(cell), STYLES.get(cell, "")) for cell in row.values()))
        self._indented(table, 2)

    def labelled(self, lines: Iterable[tuple[str, str]], indent: int = 4) -> None:
        grid = Table.grid(padding=(0, 2))
        grid.add_column(style="dim", no_wrap=True)
        grid.add_column(overflow="fold")
        for label, text in lines:
            grid.add_row(Text(harmless(label)), Text(harmless(text)))
        if grid.row_count:
            self._indented(grid, indent)

    def _indented(self, table: Table, indent: int) -> None:
        """Without the spaces that rich pads each line with, which would wrap when a window is made narrower."""
        options = self._console.options.update(width=self._console.width - indent)
        for segments in self._console.render_lines(table, options, pad=False):
            line = Text.assemble(" " * indent, *((segment.text, segment.style or "") for segment in segments))
            line.rstrip()
            self._console.print(line, soft_wrap=True)
