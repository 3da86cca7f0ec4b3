"""A person against the AI."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from kibitz._core.files import StrPath
from kibitz._core.settings import resolve_seed
from kibitz.agents.players import MonteCarlo, Player, TreeSearch, Turn, as_player
from kibitz.agents.table import Table
from kibitz.engine import Game, Option, View
from kibitz.engine.internal import as_game
from kibitz.engine.objectives import Objective
from kibitz.playtest._sessions.narration import Move, Narrator
from kibitz.playtest._sessions.replay import Left, Replay, require_seat, told
from kibitz.rules.randomness import game_key

DEFAULT_OPPONENT = "mc+infer:200"
_ADVISER = MonteCarlo(500, infer=True)


@dataclass(frozen=True)
class Prompt:
    """A person's turn: what has happened since their last, what they see, and what they may do.

    ``hint()`` gives the AI's choice, and what it expects of each option: the score, as the rules count it, or the
    payoff under another ``objective``.
    """

    news: tuple[Move, ...]
    view: View
    options: tuple[Option, ...]
    hint: Callable[[], tuple[Option, list[float]]]
    objective: str = Objective.STUDY_RANK.value


def play(
    game: Game | StrPath,
    ask: Callable[[Prompt], Option | int | None],
    *,
    seat: int = 0,
    agent: Player | str = DEFAULT_OPPONENT,
    objective: str | None = None,
    seed: int | None = None,
) -> Replay:
    """Seat a person, for whom ``ask`` answers, with ``agent`` in every other seat. Answering None leaves the game.

    The agent and the hints play for the ``objective``, as in `playtest`.
    """
    game, seed, opponent = as_game(game), resolve_seed(seed), as_player(agent)
    require_seat(game, seat)
    narrator = Narrator(game, game_key(seed, 0), seat)

    class Person:
        name, infer = "you", True

        def choose(self, turn: Turn) -> Option | int:
            heard, options = len(narrator.moves), turn.options
            narrator.follow(table.moves_so_far())

            def hint() -> tuple[Option, list[float]]:
                best, worth = table.advise(opponent if isinstance(opponent, TreeSearch) else _ADVISER)
                sign = -1 if table.objective == Objective.SCORE and not table.game.highest_wins else 1
                return options[best], [sign * value for value in worth]

            answer = ask(Prompt(tuple(narrator.moves[heard:]), turn.view, options, hint, table.objective.value))
            if answer is None:
                raise Left
            return answer

    players = [Person() if chair == seat else opponent for chair in range(game.players)]
    table = Table(game, players, seed, objective=objective)
    return told(table, 0, narrator, seat)
