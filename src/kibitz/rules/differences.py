"""How two versions of some rules differ, leaving aside comments, spacing, letter case and names of files."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from kibitz._core.errors import Place
from kibitz.rules.ir import Program
from kibitz.rules.syntax._reader import Atom, Form, Syntax, nest, scan, word_at
from kibitz.rules.syntax._source import Source, Span

_LINE_WIDTH = 100


class Difference(NamedTuple):
    """``place`` is in the newer rules."""

    text: str
    place: Place | None = None


class _Word(NamedTuple):
    text: str
    span: Span


def first_difference(old: Program, new: Program) -> Difference | None:
    """A parameter counts by its value, whether that was declared or set."""
    (old_values, old_words), (new_values, new_words) = _read(old), _read(new)
    for before, after in zip_longest(old_words, new_words):
        if before.text != after.text:
            was, now = old.source.place(before.span), new.source.place(after.span)
            line = was.text[max(was.column - _LINE_WIDTH // 2, 0) :].strip()[:_LINE_WIDTH]
            return Difference(f"line {now.line} differs; it was `{line}`", now)
    for name, value in old_values.items():
        if value != new_values[name]:
            return Difference(f"{name} was {value}, and is now {new_values[name]}")
    if old.seats_from != new.seats_from:
        return Difference(f"seats were numbered from {old.seats_from}, and are now from {new.seats_from}")
    return None


def _read(program: Program) -> tuple[dict[str, str], list[_Word]]:
    """The declared values, and all the other words and brackets."""
    (game,) = nest(scan(program.source)).top
    assert isinstance(game, Form)
    values, items = {}, []
    for item in game.items:
        if isinstance(item, Form) and word_at(item, 0) == "declare" and isinstance(name := item.items[2], Atom):
            values[name.text] = _value(program, name.text, item.items[1])
            item = Form((item.items[0], name), item.span)
        items.append(item)
    return values, list(_words(Form(tuple(items), game.span)))


def _value(program: Program, name: str, declared: Syntax) -> str:
    if name in program.parameters:
        value = program.parameters[name].value
        return f"({', '.join(map(str, value))})" if isinstance(value, tuple) else str(value)
    if name in program.overrides:  # A range, which may be set without its brackets.
        text = program.overrides[name].strip()
        (declared,) = nest(scan(Source(name, text if text.startswith("(") else f"(range {text})"))).top
    return " ".join(word.text for word in _words(declared)).replace("( ", "(").replace(" )", ")")


def _words(syntax: Syntax) -> Iterator[_Word]:
    if isinstance(syntax, Atom):
        text = str(int(syntax.text)) if syntax.kind == "number" else syntax.text.upper()
        yield _Word("'" * (syntax.kind == "variable") + text, syntax.span)
        return
    yield _Word("(", Span(syntax.span.start, syntax.span.start + 1))
    for item in syntax.items:
        yield from _words(item)
    yield _Word(")", Span(syntax.span.end - 1, syntax.span.end))
