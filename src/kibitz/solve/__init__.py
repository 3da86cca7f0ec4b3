"""Two-player constant-sum games solved exactly, from rule files and from Gambit's files.

Names are imported on first use, so that importing the package loads no solver.
"""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kibitz.solve._dominance import Elimination, Removal, eliminate_dominated, pure_equilibria
    from kibitz.solve._gambit.writer import write_gambit
    from kibitz.solve._games import ExtensiveForm, InformationSet, NormalForm
    from kibitz.solve._normal_form import normal_form, to_behaviour, to_mixed
    from kibitz.solve._opponent.observations import Hand
    from kibitz.solve._opponent.reading import OpponentReading, read_opponent
    from kibitz.solve._response import Response
    from kibitz.solve._solution import Action, Situation, Solution, Steps
    from kibitz.solve._solve import best_response, solve
    from kibitz.solve._sources import load_game

__all__ = [
    "Action",
    "Elimination",
    "ExtensiveForm",
    "Hand",
    "InformationSet",
    "NormalForm",
    "OpponentReading",
    "Removal",
    "Response",
    "Situation",
    "Solution",
    "Steps",
    "best_response",
    "eliminate_dominated",
    "load_game",
    "normal_form",
    "pure_equilibria",
    "read_opponent",
    "solve",
    "to_behaviour",
    "to_mixed",
    "write_gambit",
]

_MODULES = {
    "_dominance": ("Elimination", "Removal", "eliminate_dominated", "pure_equilibria"),
    "_gambit.writer": ("write_gambit",),
    "_games": ("ExtensiveForm", "InformationSet", "NormalForm"),
    "_normal_form": ("normal_form", "to_behaviour", "to_mixed"),
    "_opponent.observations": ("Hand",),
    "_opponent.reading": ("OpponentReading", "read_opponent"),
    "_response": ("Response",),
    "_solution": ("Action", "Situation", "Solution", "Steps"),
    "_solve": ("best_response", "solve"),
    "_sources": ("load_game",),
}


def __getattr__(name: str) -> object:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(importlib.import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
