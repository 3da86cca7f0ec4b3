"""What the lines and the indentation of a file say about how its author meant the brackets to match."""

from __future__ import annotations

import bisect
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from kibitz.rules.syntax._reader import Bracket, Token
from kibitz.rules.syntax._source import Span

_TAB = 4


@dataclass(slots=True)
class _Level:
    """An open form: the indentation of its line, its own column, and the columns of its items so far."""

    indent: int
    column: int
    items: set[int] = field(default_factory=set)
    has_lines: bool = False


class Layout:
    def __init__(self, text: str, tokens: Sequence[Token]) -> None:
        self._line_starts = [0, *(match.end() for match in re.finditer("\n", text))]
        self._columns: dict[Span, int] = {}
        self._first: set[Span] = set()
        self._line_ends: set[int] = set()
        previous, column = Span(0, 0), 0
        for token in tokens:
            start = self._line_starts[self.line(token.span.start) - 1]
            if previous.end <= start:
                self._first.add(token.span)
                self._line_ends.add(previous.end)
                column = 0
            gap = text[max(start, previous.start) : token.span.start]
            stop, past = divmod(column, _TAB)
            self._columns[token.span] = column = stop * _TAB + len((" " * past + gap).expandtabs(_TAB))
            previous = token.span
        self._line_ends.add(previous.end)

    def line(self, offset: int) -> int:
        return bisect.bisect_right(self._line_starts, offset)

    def ends_line(self, token: Token) -> bool:
        return token.span.end in self._line_ends

    def after(self, end: int) -> str:
        """In words, the place just after a token that ends at this offset."""
        line = self.line(end - 1)
        if end in self._line_ends:
            return f"at the end of line {line}"
        return f"on line {line}, after column {end - self._line_starts[line - 1]}"

    def cost(self, tokens: Sequence[Token]) -> int:
        """How badly these brackets fit the indentation."""
        return sum(weight for _, weight in self.misfits(tokens))

    def misfits(self, tokens: Sequence[Token]) -> list[tuple[int, int]]:
        """The tokens that start a line at a column that their brackets do not explain: each index, and how odd it is.

        An item should be indented beyond the line that opened its form, and level with an item before it. A closing
        bracket should be level with the bracket that it matches, or with that one's line.
        """
        found = []
        indent = -1
        levels = [_Level(-1, -1)]
        for index, token in enumerate(tokens):
            column, first, level = self._columns.get(token.span, -1), token.span in self._first, levels[-1]
            if isinstance(token, Bracket) and not token.opens:
                if first and column not in (level.indent, level.column):
                    found.append((index, 2))
                del levels[max(1, len(levels) - 1) :]
                continue
            if first:
                unaligned = 0 if column in level.items else 2 if level.has_lines else 1
                found.append((index, unaligned + 2 * (column <= level.indent)))
                indent, level.has_lines = column, True
            level.items.add(column)
            if isinstance(token, Bracket):
                levels.append(_Level(indent, column))
        return found
