"""What a report is made of, whatever it is rendered to. Every string is plain text, never markup."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any


@dataclass(frozen=True)
class Paragraph:
    """Running text. A warning stands out."""

    text: str
    warning: bool = False


@dataclass(frozen=True)
class Code:
    """Text in a fixed-width face, such as rules or a range."""

    text: str


@dataclass(frozen=True)
class Table:
    """Rows of text. ``align`` has an ``l`` or an ``r`` for each column; by default all but the first are right."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    caption: str = ""
    align: str = ""
    sortable: bool = False

    def alignment(self) -> str:
        return self.align or "l" + "r" * (len(self.header) - 1)


@dataclass(frozen=True)
class Tile:
    """One headline figure and what it means."""

    label: str
    value: str
    detail: str = ""
    meaning: str = ""


@dataclass(frozen=True)
class Tiles:
    """Headline figures side by side."""

    tiles: Sequence[Tile]


@dataclass(frozen=True)
class Figure:
    """An Altair chart. ``name`` is the stem of its SVG and PNG files; a wide figure has a row to itself.

    On a narrow page a chart is made narrower, unless it ``scrolls``.
    """

    name: str
    title: str
    caption: str
    chart: Any
    wide: bool = False
    scrolls: bool = False

    @cached_property
    def vega_lite(self) -> Mapping[str, Any]:
        return dict(self.chart.to_dict(validate=False))


@dataclass(frozen=True)
class Widget:
    """A piece of page with a template of its own, in ``templates/``."""

    template: str
    context: Mapping[str, Any]


Block = Paragraph | Code | Table | Tiles | Figure | Widget


@dataclass(frozen=True)
class Section:
    """Blocks under a heading. A folded section opens on a click."""

    title: str
    blocks: Sequence[Block]
    folded: bool = False


@dataclass(frozen=True)
class Document:
    """A whole report. ``files`` are written beside the page: CSV tables, range text and the like."""

    title: str
    subtitle: str
    sections: Sequence[Section]
    files: Mapping[str, str] = field(default_factory=dict)

    def has_sortable_table(self) -> bool:
        return any(isinstance(x, Table) and x.sortable for section in self.sections for x in section.blocks)

    def figures(self) -> list[Figure]:
        return [block for section in self.sections for block in section.blocks if isinstance(block, Figure)]
