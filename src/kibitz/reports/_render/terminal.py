"""A document's blocks in the terminal."""

from __future__ import annotations

from collections.abc import Iterable

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table as RichTable
from rich.text import Text

from kibitz._core.text import printable
from kibitz.reports._render.document import Code, Paragraph, Table

Line = Paragraph | Code | Table | RenderableType


def plain(text: str, style: str = "") -> Text:
    """Text that Rich shows as it is."""
    return Text(printable(text), style=style)


def show(lines: Iterable[Line], console: Console) -> None:
    """Print blocks, or anything that Rich can print. A bare string is a heading."""
    for line in lines:
        if isinstance(line, str):
            console.print(plain(line, "bold"))
        elif isinstance(line, Paragraph):
            console.print(plain(line.text, "yellow" if line.warning else ""))
        elif isinstance(line, Code):
            console.print(plain(line.text), soft_wrap=True)
        else:
            if isinstance(line, Table) and line.caption:
                console.print(plain(line.caption, "bold"))  # Rich would wrap it to the width of a narrow table.
            console.print(_table(line) if isinstance(line, Table) else line)


def _table(table: Table) -> RichTable:
    drawn = RichTable(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for name, side in zip(table.header, table.alignment(), strict=True):
        drawn.add_column(plain(name), justify="left" if side == "l" else "right", overflow="fold")
    for row in table.rows:
        drawn.add_row(*map(plain, row))
    return drawn
