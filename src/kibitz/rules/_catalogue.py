"""The built-in games, described."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from kibitz._core.errors import KibitzError
from kibitz._core.result import Result
from kibitz.rules.ir._program import Parameter
from kibitz.rules.library import builtin_games, find_source, parse


@dataclass(frozen=True)
class CatalogueEntry:
    """One built-in game. ``players`` is the number that its parameters give by default."""

    name: str
    description: str
    players: int
    parameters: tuple[Parameter, ...]
    rules: str


@dataclass(frozen=True)
class Catalogue(Result):
    """Built-in games, by name."""

    games: tuple[CatalogueEntry, ...]

    def _fields(self) -> dict[str, Any]:
        return {"games": [_entry_fields(entry) for entry in self.games]}


def catalogue(name: str | None = None) -> Catalogue:
    """Every built-in game, or only the named one, with its parameters and its rules."""
    sources = [find_source(each) for each in (builtin_games() if name is None else [name])]
    if sources[0].name not in builtin_games():
        raise KibitzError(f"{name} is a file, not a built-in game", hint="`kibitz games` lists the built-in games")
    programs = map(parse, sources)
    return Catalogue(
        tuple(
            CatalogueEntry(x.title, x.description, x.players, tuple(x.parameters.values()), x.source.text)
            for x in programs
        )
    )


def _entry_fields(entry: CatalogueEntry) -> dict[str, Any]:
    parameters = {
        x.name: {"value": list(x.value) if isinstance(x.value, tuple) else x.value, "comment": x.comment}
        for x in entry.parameters
    }
    return {**vars(entry), "parameters": parameters}
