"""`replay --moves`, by which a failure in training or in measuring is shown."""

import pytest

from kibitz import Game
from kibitz._core.jobs.cancelling import CancelToken
from kibitz._core.jobs.threads import Threads
from kibitz._core.progress import silent
from kibitz.agents import RandomPlayer
from kibitz.learn._duels import Arena, RuleFailed
from kibitz.learn._survey import survey
from kibitz.learn._trainer import Trainer
from kibitz.playtest import replay
from tests.small_games import game

# After a forced move, it fails only for one deal in six, and then only for one option in five.
RARELY_BROKEN = """(do ((shuffle (game iloc STOCK)) (move (top (game iloc STOCK)) (top (game vloc UP)))))
(choice ((turn pass)))
(choice ((any (range 1 .. 5) 'N (set (game sto N) 'N))))
(do (((and (== (game sto N) 4) (== (cardatt RANK (top (game vloc UP))) A))
  (move (top (game vloc EMPTY)) (top (game vloc UP))))))"""


def test_moves_are_played_in_the_numbered_game():
    kuhn = Game.load("kuhn")
    for number in range(6):
        state = kuhn.start(3, number)
        for move in (0, 1, 1):
            state.apply(move)
        assert state.over and replay(kuhn, 3, number, moves=[0, 1, 1]).scores == state.scores
    assert replay(kuhn, 3, moves=[0]).scores is None


def test_failures_in_training_and_in_measuring_are_reproduced():
    broken = game(RARELY_BROKEN)
    trainer = Trainer(broken, survey(broken, None).style, 1)
    with pytest.raises(RuleFailed) as measuring:
        Arena(broken, 1, Threads(2, silent), CancelToken()).duel(trainer.policy(), RandomPlayer(), 500)
    for failure, number, moves in (measuring.value.failed, trainer.batch(0, 10**6, lambda f, xs: list(map(f, xs)))):
        assert moves == (0, 3) and replay(broken, 1, number, moves=moves).failure.place == failure.place


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("0,7", "move 2 is 7, but the options there run from 0 to 1"),
        ("0,0,0", "the game ends after 2 moves, not 3"),
        ("0,x", "not 'x'"),
        ("0 --agents mc mc", "either the moves or who played"),
    ],
)
def test_moves_that_do_not_fit_are_refused(kibitz, arguments, words):
    run = kibitz("replay", "kuhn", "--seed", 1, "--moves", *arguments.split())
    assert run.status == 2 and words in run.err
