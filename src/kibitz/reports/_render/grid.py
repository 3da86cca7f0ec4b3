"""The 13x13 grid of starting hands, for a terminal and for a page. A cell is split among colours, left to right."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from rich.console import Console, ConsoleOptions
from rich.text import Text

from kibitz._core.text import printable
from kibitz.poker import HAND_NAMES
from kibitz.poker.internal import RANKS
from kibitz.reports._render.document import Table, Widget

FOLD, CALL = "#3f74ad", "#34855d"
RAISES = ("#cf5b4a", "#a8322f", "#7a1d2a", "#531428", "#35101f")
"""From the smallest bet to the largest. White text is legible on every colour here."""

_EMPTY = "#3a4149"
_AXIS = RANKS[::-1]


@dataclass(frozen=True)
class Cell:
    """One starting hand."""

    text: str
    """What a terminal shows, in at most five characters. It should make sense without the colours."""
    parts: Sequence[tuple[str, float]] = ()
    """Colours (``#rrggbb``) and their shares of the cell. Whatever is short of 1 stays empty."""
    note: str = ""
    """What a page shows under the hand's name."""
    details: Table | None = None
    """What a page shows beside the grid while the cell is pointed at."""

    def bands(self) -> list[tuple[str, float, float]]:
        """Each colour with where it starts and ends, from 0 to 1."""
        ends = list(accumulate(share for _, share in self.parts))
        return [(colour, end - share, end) for (colour, share), end in zip(self.parts, ends, strict=True) if share > 0]


@dataclass(frozen=True)
class Grid:
    """169 cells in the order of `HAND_NAMES`. Yield it from a ``summary``; put `widget` in a ``document``."""

    title: str
    cells: Sequence[Cell]
    legend: Mapping[str, str] = field(default_factory=dict)
    """Labels and their colours."""

    def widget(self) -> Widget:
        return Widget("grid.html", {"grid": self, "names": HAND_NAMES})

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Text]:
        coloured = console.color_system is not None and not console.no_color
        width = 5 if options.max_width >= 79 else 4 if options.max_width >= 66 else 3
        if self.title:
            yield Text(printable(self.title), style="bold")
        yield Text("  " + " ".join(_fit(rank, width) for rank in _AXIS).rstrip(), style="dim", no_wrap=True)
        for row, rank in enumerate(_AXIS):
            drawn = (_draw(cell, width, coloured) for cell in self.cells[13 * row : 13 * row + 13])
            yield Text(" ", no_wrap=True).join([Text(rank, style="dim"), *drawn])
        line = Text()
        for label, colour in self.legend.items():
            key = Text.assemble("  ", ("  ", f"on {colour}") if coloured else "", " ", printable(label))
            if line and line.cell_len + key.cell_len > options.max_width:
                yield line
                line = Text()
            line += key
        if line:
            yield line


def _fit(text: str, width: int) -> str:
    return f"{text[:width]:^{width}}"


def _draw(cell: Cell, width: int, coloured: bool) -> Text:
    text = Text(_fit(printable(cell.text), width))
    bands = cell.bands()
    if not bands:
        text.stylize("dim")
    elif coloured:
        for column in range(width):
            middle = (column + 0.5) / width
            colour = next((colour for colour, start, end in bands if start <= middle < end), _EMPTY)
            text.stylize(f"#ffffff on {colour}", column, column + 1)
    return text


def shade(share: float, low: str, high: str) -> str:
    """The colour that is ``share`` of the way from ``low`` to ``high``."""
    ends = zip(bytes.fromhex(low[1:]), bytes.fromhex(high[1:]), strict=True)
    return "#" + bytes(round(start + share * (end - start)) for start, end in ends).hex()


def percent(share: float, digits: int = 1) -> str:
    """A percentage that reads 0% or 100% only when it is."""
    least = 10.0**-digits / 100
    if 1e-9 < share < least / 2:
        return f"<{least:.{digits}%}"
    return f">{1 - least:.{digits}%}" if 1e-9 < 1 - share < least / 2 else f"{share:.{digits}%}"
