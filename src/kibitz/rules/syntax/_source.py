"""A rule file's text, stretches of it, and what can be said about them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from kibitz._core.errors import KibitzError, Place, describe

ERRORS_SHOWN = 20


class Span(NamedTuple):
    """Offsets into the text, the end excluded."""

    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Source:
    """Rule text, and the name that messages call it by."""

    name: str
    text: str

    def place(self, span: Span) -> Place:
        return Place.at(self.name, self.text, *span)


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """An error or a warning about a rule file. ``code`` names its kind."""

    severity: Literal["error", "warning"]
    code: str
    message: str
    place: Place | None
    hint: str | None = None

    def __str__(self) -> str:
        return f"{self.severity}: {describe(self.message, self.place, self.hint)}"

    def to_json(self) -> dict[str, str | int | None]:
        """Its fields, with ``line``, ``column`` and ``length`` for the place."""
        where = {key: getattr(self.place, key, None) for key in ("line", "column", "length")}
        return {"severity": self.severity, "code": self.code, "message": self.message, **where, "hint": self.hint}


class Mistake(Exception):
    """One error, on its way to the place that collects them."""

    code = "type"

    def __init__(self, span: Span, message: str, hint: str | None = None) -> None:
        self.span, self.message, self.hint = span, message, hint


class BadSyntax(Mistake):
    """A stray character, or a bracket too many or too few."""

    code = "syntax"


class Misspelling(Mistake):
    """An unknown word that is near a known one. No bracket is to blame for it."""

    code = "spelling"


class RulesError(KibitzError):
    """A rule file that cannot be read or is ill-typed. ``diagnostics`` has every error that was found."""

    def __init__(self, diagnostics: Sequence[Diagnostic]) -> None:
        super().__init__(diagnostics[0].message, diagnostics[0].place, diagnostics[0].hint)
        self.diagnostics = tuple(diagnostics)

    def __str__(self) -> str:
        return "\n\n".join([super().__str__(), *map(str, self.diagnostics[1:])])


def rules_error(source: Source, mistakes: Sequence[Mistake]) -> RulesError:
    """The first mistakes of a file, in the order of its text. Of those at one place, the one found first stands."""
    distinct = {mistake.span.start: mistake for mistake in reversed(mistakes)}
    first = [distinct[start] for start in sorted(distinct)[:ERRORS_SHOWN]]
    return RulesError([Diagnostic("error", m.code, m.message, source.place(m.span), m.hint) for m in first])
