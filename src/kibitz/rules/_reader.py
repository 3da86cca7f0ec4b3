"""Text to S-expressions with spans."""

from __future__ import annotations

import itertools
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from kibitz.rules import _limits as limits
from kibitz.rules._source import Mistake, Source, Span, rules_error

_TOKEN = re.compile(
    r"""(?P<skip>(?:[\s\u200b\u2060\ufeff]+|;;[^\n]*)+)
    |(?P<open>\()|(?P<close>\))
    |(?P<variable>['‘’`´′]\w+)
    |(?P<number>[-−–]?[0-9]+(?!\w))
    |(?P<word>\w+)
    |(?P<mark>\.\.|…|//|[<>=!]=|[-−–+*%^<>:,])
    |(?P<stray>;[^\n]*|["“”][^\n"“”]*["“”]?|.)""",
    re.VERBOSE,
)
_TYPOGRAPHY = str.maketrans({"−": "-", "–": "-", "…": ".."})
_STRAY_HINTS = {
    ";": "a comment starts with two semicolons: ;;",
    "#": "a comment starts with two semicolons: ;;",
    "/": "division is written //",
    "=": "equality is written ==",
    "!": "write != to compare, or (not ...)",
    ".": "numbers are whole, and a range is written 1 .. 5",
    **dict.fromkeys("[]{}", "only round brackets are used"),
    **dict.fromkeys('"“”', "names are written without quotation marks"),
    **dict.fromkeys("'‘’`´′", "a variable is a quote mark and then a name, with no space between: 'CARD"),
}
_MAX_DIGITS = 12


@dataclass(frozen=True, slots=True)
class Atom:
    """A word, a variable without its quote, a number or a mark."""

    kind: Literal["word", "variable", "number", "mark"]
    text: str
    span: Span


@dataclass(frozen=True, slots=True)
class Form:
    """Whatever stands between a pair of brackets."""

    items: tuple[Syntax, ...]
    span: Span


Syntax = Atom | Form


def keyword(syntax: Syntax) -> str:
    """A word or mark in lower case; otherwise the empty string."""
    return syntax.text.lower() if isinstance(syntax, Atom) and syntax.kind in ("word", "mark") else ""


def word_at(syntax: Syntax, position: int) -> str:
    """The keyword at a position of a form, if there is one."""
    return keyword(syntax.items[position]) if isinstance(syntax, Form) and position < len(syntax.items) else ""


def forms_in(syntax: Syntax) -> Iterator[Form]:
    """Every form, outer ones first."""
    pending = [syntax]
    while pending:
        if isinstance(item := pending.pop(), Form):
            yield item
            pending += reversed(item.items)


def read(source: Source) -> Syntax:
    """The one expression in ``source``. Spare closing brackets after it are ignored."""
    mistakes: list[Mistake] = []
    opened: list[tuple[int, list[Syntax]]] = [(0, [])]
    closed: list[Form] = []
    for token in _TOKEN.finditer(source.text):
        kind, span = token.lastgroup, Span(*token.span())
        if kind == "open":
            opened.append((span.start, []))
            if len(opened) > limits.NESTING + 1 or len(closed) >= limits.FORMS:
                raise rules_error(source, "syntax", [_over_limit(span, len(closed))])
        elif kind == "close" and len(opened) > 1:
            start, items = opened.pop()
            closed.append(Form(tuple(items), Span(start, span.end)))
            opened[-1][1].append(closed[-1])
        elif kind not in ("skip", "close"):
            try:
                opened[-1][1].append(_atom(token, span))
            except Mistake as mistake:
                mistakes.append(mistake)
                if len(mistakes) > 100:
                    break
    top = opened[0][1]
    if len(opened) > 1 and len(mistakes) <= 100:
        unclosed = [Form(tuple(items), Span(start, len(source.text))) for start, items in opened[1:]]
        mistakes.append(_unclosed(source.text, closed, unclosed))
    elif len(top) > 1 and not mistakes:
        mistakes.append(_left_over(source.text, top, closed))
    elif not top and not mistakes:
        mistakes.append(Mistake(Span(0, 0), "there are no rules here", "a rule file is one (game ...) form"))
    if mistakes:
        raise rules_error(source, "syntax", mistakes)
    return top[0]


def _over_limit(span: Span, forms: int) -> Mistake:
    if forms >= limits.FORMS:
        return Mistake(span, f"the rules are over the limit of {limits.FORMS:,} bracketed forms")
    return Mistake(span, f"brackets are nested deeper than the limit of {limits.NESTING}")


def _atom(token: re.Match[str], span: Span) -> Atom:
    text = token.group().translate(_TYPOGRAPHY)
    match token.lastgroup:
        case "variable":
            return Atom("variable", text[1:].upper(), span)
        case "word":
            return Atom("word", text, span)
        case "mark":
            return Atom("mark", text, span)
        case "number" if len(text) <= _MAX_DIGITS and limits.INT_MIN <= int(text) <= limits.INT_MAX:
            return Atom("number", text, span)
        case "number":
            raise Mistake(span, f"this number does not fit in 32 bits: the limit is {limits.INT_MAX:,}")
    name = text[0] if text[0].isascii() and text[0].isprintable() else unicodedata.name(text[0], ascii(text[0])).lower()
    raise Mistake(span, f"unexpected character: {name}", _STRAY_HINTS.get(text[0]))


def _column(text: str, offset: int) -> int | None:
    """The indentation of something that starts its line; None if it does not."""
    before = text[max(0, offset - 400) : offset].rpartition("\n")[2]
    return None if before.strip() else len(before.expandtabs(4))


def _unclosed(text: str, closed: list[Form], unclosed: list[Form]) -> Mistake:
    """Blame the first form that swallows a line indented no further than itself: its author thought it closed."""
    suspects = []
    for form in closed + unclosed:
        own = _column(text, form.span.start)
        if own is not None and form is not unclosed[0]:
            inner = [
                form.items,
                *(item.items for item in form.items if isinstance(item, Form) and not word_at(item, 0)),
            ]
            for item in (item for items in inner for item in items):
                column = _column(text, item.span.start)
                if column is not None and column <= own:
                    suspects.append((item.span.start, -form.span.start, form))
    missing = f"{len(unclosed)} closing bracket{'s are' if len(unclosed) > 1 else ' is'} missing"
    if suspects:
        follower, _, form = min(suspects, key=lambda suspect: suspect[:2])
        hint = f"{missing}; by the indentation, this form should end before line {text.count(chr(10), 0, follower) + 1}"
    else:
        form, hint = unclosed[-1], f"{missing} at the end of the file"
    return Mistake(Span(form.span.start, form.span.start + 1), "this bracket is never closed", hint)


def _left_over(text: str, top: list[Syntax], closed: list[Form]) -> Mistake:
    """Blame the first form that is followed by a line indented further than itself: it closed too soon."""
    if isinstance(top[0], Atom):
        return Mistake(top[0].span, "expected (game ...) here", "a comment starts with two semicolons: ;;")
    suspects = []
    for items in [tuple(top), *(form.items for form in closed)]:
        for form, follower in itertools.pairwise(items):
            own, column = _column(text, form.span.start), _column(text, follower.span.start)
            if isinstance(form, Form) and own is not None and column is not None and column > own + 1:
                suspects.append(form.span)
    end = min(suspects, key=lambda span: span.end).end if suspects else top[0].span.end
    line = text.count("\n", 0, top[1].span.start) + 1
    hint = f"the game ends too soon, and the text from line {line} on is left over; is this bracket one too many?"
    return Mistake(Span(end - 1, end), "there is text after the end of the game", hint)
