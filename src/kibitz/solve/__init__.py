"""Two-player constant-sum games solved exactly, from rule files and from Gambit's files."""

from typing import TYPE_CHECKING

from kibitz._core.lazy import lazy_names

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
else:
    __getattr__, __dir__ = lazy_names(
        __name__,
        {
            "_gambit.writer": ["write_gambit"],
            "_opponent.observations": ["Hand"],
            "_opponent.reading": ["OpponentReading", "read_opponent"],
        },
        _dominance=["Elimination", "Removal", "eliminate_dominated", "pure_equilibria"],
        _games=["ExtensiveForm", "InformationSet", "NormalForm"],
        _normal_form=["normal_form", "to_behaviour", "to_mixed"],
        _response=["Response"],
        _solution=["Action", "Situation", "Solution", "Steps"],
        _solve=["best_response", "solve"],
        _sources=["load_game"],
    )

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
