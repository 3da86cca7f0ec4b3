"""When rollouts fail on deals that play never reaches, the note says where, and what to do."""

import pytest

from kibitz.playtest import match, playtest
from tests.small_games import game

# The A is put in the box during play, and taken out at the end. An AI that has forgotten this imagines others there.
BOXED = """(choice ((turn pass)))
(do ((move (top (filter (game iloc STOCK) 'C (== (cardatt RANK 'C) A))) (top (game vloc UP)))
  (move (top (game vloc UP)) (top (game hloc BOX)))))
(choice ((turn pass) (inc (game sto N) 1)))
(do ({}))"""
TAKE = "(move (top (filter (game hloc BOX) 'C (== (cardatt RANK 'C) A))) (top (game vloc UP)))"


def test_the_note_names_the_line_and_the_remedies():
    boxed = game(BOXED.format(TAKE))
    for result in (playtest(boxed, 20, seed=1), match(boxed, ["ismcts:20"], 20, samples=0, seed=1)):
        (note,) = result.notes
        assert all(words in note for words in ("the rule at line 6,", "there is no card", "guard that rule", "+infer"))


@pytest.mark.parametrize(
    ("take", "agent"), [(TAKE, "mc+infer"), (f"((== (cardatt RANK (top (game hloc BOX))) A) {TAKE})", "mc")]
)
def test_each_remedy_works(take, agent):
    assert playtest(game(BOXED.format(take)), 20, agent=agent, seed=1).notes == ()


def test_a_resumed_run_has_the_same_note(tmp_path):
    boxed, journal = game(BOXED.format(TAKE)), tmp_path / "run.journal"
    first = playtest(boxed, 20, seed=1, objective="score", journal=journal)
    assert "gave no score" in first.notes[0]
    assert playtest(boxed, 20, objective="score", journal=journal, resume=True).notes == first.notes
