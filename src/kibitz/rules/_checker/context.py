"""What the checker knows so far, and how it takes forms apart."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from kibitz.rules._expressions import Expr, Variable
from kibitz.rules._program import Card, Lineup
from kibitz.rules._reader import Atom, Form, Syntax, keyword
from kibitz.rules._source import Mistake, Span


class Reported(Exception):
    """Something here depends on a mistake that has been collected already."""


@dataclass
class DeckSite:
    """A ``create deck`` action, and how often it can run: None if that has no bound."""

    cards: list[Card]
    runs: int | None
    span: Span


@dataclass
class Context:
    """``names`` maps a variable to its binder, a ``declare`` to its value, and one that had an error to None."""

    players: int = 0
    seats_from: int | None = None
    names: dict[str, Variable | Expr | None] = field(default_factory=dict)
    lineups: list[Lineup] = field(default_factory=list)
    deck_sites: list[DeckSite] = field(default_factory=list)
    mistakes: list[Mistake] = field(default_factory=list)
    in_choice: bool = False
    runs: int | None = 1

    @contextmanager
    def binding(self, variable: Variable) -> Iterator[None]:
        outer = self.names
        self.names = {**outer, variable.name: variable}
        try:
            yield
        finally:
            self.names = outer

    @contextmanager
    def repeated(self, times: int | None) -> Iterator[None]:
        """What is checked inside runs at most this many times for each time that we get here."""
        outer = self.runs
        self.runs = None if times is None or outer is None else outer * max(times, 0)
        try:
            yield
        finally:
            self.runs = outer

    @contextmanager
    def recovering(self) -> Iterator[None]:
        """Collect a mistake in the block, and go on after it."""
        try:
            yield
        except Mistake as mistake:
            self.mistakes.append(mistake)
        except Reported:
            pass

    def first_seat(self, span: Span) -> int:
        if self.seats_from is None:
            raise Mistake(
                span,
                "this file does not show whether seats and teams are numbered from 0 or from 1",
                "pass --seats-from 0 (CardStock to 2025) or --seats-from 1 (Valet), or write (create teams ...)",
            )
        return self.seats_from


def operands(form: Form, usage: str) -> list[Syntax]:
    """The items of a form that stand where ``usage`` has capitals. Its other words must be there as they are."""
    pattern = usage.strip("()").split()
    found = []
    for position, wanted in enumerate(pattern):
        if position == len(form.items):
            closing = Span(form.span.end - 1, form.span.end)
            raise Mistake(closing, f"expected {wanted} before this bracket", f"the form is {usage}")
        item = form.items[position]
        if wanted.isupper():
            found.append(item)
        elif keyword(item) not in wanted.split("|"):
            raise Mistake(item.span, f"expected {wanted.replace('|', ' or ')} here", f"the form is {usage}")
    if len(form.items) > len(pattern):
        hint = f"the form is {usage}; is a closing bracket missing before this?"
        if pattern[-1] == "STATEMENT":
            hint = f"the form is {usage}; to run several statements, wrap them in (do (...))"
        raise Mistake(form.items[len(pattern)].span, "expected a closing bracket here", hint)
    return found


def bracketed(syntax: Syntax, what: str) -> Form:
    if not isinstance(syntax, Form) or not syntax.items:
        raise Mistake(syntax.span, f"expected {what} here")
    return syntax


def variable_name(syntax: Syntax) -> str:
    if isinstance(syntax, Atom) and syntax.kind == "variable":
        return syntax.text
    example = syntax.text.upper() if isinstance(syntax, Atom) and syntax.kind == "word" else "X"
    raise Mistake(syntax.span, "expected a variable here", f"a variable starts with a quote mark: '{example}")


def comma_list(items: tuple[Syntax, ...], what: str) -> list[Atom]:
    """The words or numbers of ``A, B, C``."""
    for position, item in enumerate(items):
        if position % 2 and keyword(item) != ",":
            raise Mistake(item.span, "expected a comma before this")
        if position % 2 == 0 and not (isinstance(item, Atom) and item.kind in ("word", "number")):
            raise Mistake(item.span, f"expected {what} here")
    return [item for item in items[::2] if isinstance(item, Atom)]
