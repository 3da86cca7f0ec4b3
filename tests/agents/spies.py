"""Ways to look over an agent's shoulder."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching

from kibitz.agents.table._table import Limits, Table
from kibitz.engine.internal import compiled


class Spy:
    """Calls back at each of its turns, and then moves at random."""

    def __init__(self, look, infer=False):
        self.look, self.infer = look, infer

    def choose(self, turn):
        self.look(turn)
        return int(turn.rng.integers(turn.option_count))


def watch(game, look, games, infer=True):
    """Call ``look(table, turn)`` at every decision, and return how many there were."""
    spy = Spy(lambda turn: look(table, turn), infer)
    table = Table(game, [spy] * game.players, seed=11, limits=Limits(game=60))
    return sum(int(played.lengths.sum()) for played in table.play(range(games)))


def truth_is_possible(table, seat):
    """Whether the true cards of every hidden pile fit the sets that this seat has for it."""
    position, layout, known = table.state()._position(), compiled(table.game).layout, table.searchers.known
    for number, pile in enumerate(layout.real.piles):
        cards = [] if pile.seen_by(seat, layout.program.lineups[position.lineup]) else position.piles.get(pile, [])
        if known.slots.sizes[seat, number] != len(cards):
            return False
        loose = known.slots.loose[seat, number] if number < layout.real.ordered else len(cards)
        fits = [
            [sets[card >> 6] >> (card & 63) & 1 and (i == j or max(i, j) < loose) for j, card in enumerate(cards)]
            for i, sets in enumerate(known.slots.sets[seat, number, : len(cards)].tolist())
        ]
        if cards and (maximum_bipartite_matching(csr_array(np.array(fits, int))) < 0).any():
            return False
    return True
