"""Small rule files for tests, and one face for the two engines."""

import pytest

from kibitz import Game
from kibitz.engine.internal import compiled
from kibitz.engine.observation._view import view_of
from kibitz.rules import RulesError
from kibitz.rules.interpreter import Interpreter
from kibitz.rules.library import parse
from kibitz.rules.randomness import game_key
from kibitz.rules.syntax._source import Source

DECK = "(create deck (game iloc STOCK) (deck (RANK (A, B, C))))"


def rules(steps="", *, declare="", players=2, setup=DECK, scoring="(scoring max 0)"):
    return f"(game {declare}\n  (setup (create players {players}) {setup})\n  {steps}\n  {scoring})\n"


def program(text, parameters=None, seats_from=None):
    return parse(Source("test", text), parameters, seats_from)


def errors(text, seats_from=None):
    with pytest.raises(RulesError) as caught:
        program(text, seats_from=seats_from)
    return caught.value.diagnostics


def blamed(diagnostic):
    """The text that the carets stand under."""
    place = diagnostic.place
    return place.text[place.column - 1 :][: place.length]


class Interpreted:
    """The part of `State` that these tests use, on the interpreter."""

    def __init__(self, game, position):
        self._game, self._position = game, position
        self._interpreter = Interpreter(compiled(game).program)

    @classmethod
    def start(cls, game, seed, number=0):
        return cls(game, Interpreter(compiled(game).program).start(game_key(seed, number)))

    scores = property(lambda self: self._position.scores)
    mover = property(lambda self: None if self.scores else self._position.mover)
    option_count = property(lambda self: len(self._interpreter.options(self._position)))

    def apply(self, index):
        self._interpreter.apply(self._position, self._interpreter.options(self._position)[index])

    def clone(self):
        return Interpreted(self._game, self._position.copy())

    def view(self):
        return view_of(self._game._program, self._position, None)


ENGINES = {"interpreter": Interpreted.start, "native": Game.start}
on_both_engines = pytest.fixture(scope="module", params=ENGINES.values(), ids=ENGINES.keys())
