"""Published figures, and plain implementations that share nothing with the solver but the tree's classes."""

import itertools
import json
import math
from fractions import Fraction
from pathlib import Path

import numpy as np
from scipy.optimize import linprog

from kibitz.rules.interpreter import Chance, Interpreter, Observer
from kibitz.solve import ExtensiveForm, InformationSet

PUBLISHED = json.loads((Path(__file__).parent / "published.json").read_text(encoding="utf-8"))


def expected(tree, strategies):
    """The first player's payoff, by walking the tree."""
    nodes = iter(tree.nodes)

    def walk():
        node = next(nodes)
        if isinstance(node, tuple):
            return node[0]
        mix = node.probabilities if node.player < 0 else [strategies[node.player][node.label][a] for a in node.actions]
        return sum(share * walk() for share in mix)

    return walk()


def pure_strategies(tree, player):
    sets = tree.information_sets(player)
    return [
        {moves.label: {a: int(a == pick) for a in moves.actions} for moves, pick in zip(sets, picks, strict=True)}
        for picks in itertools.product(*(moves.actions for moves in sets))
    ]


def matrix_value(matrix):
    matrix = np.array(matrix, dtype=float)
    rows, columns = matrix.shape
    found = linprog(
        [0] * rows + [-1],
        np.hstack([-matrix.T, np.ones((columns, 1))]),
        np.zeros(columns),
        [[1] * rows + [0]],
        [1],
        [(0, None)] * rows + [(None, None)],
    )
    return -found.fun


def random_tree(generator, depth=4):
    """A game with perfect recall in which each move is seen by the opponent or not, at random."""
    sets, nodes = {}, []

    def grow(level, memories):
        if level == depth or (level > 1 and generator.random() < 0.15):
            amount = Fraction(generator.randint(-6, 6), generator.randint(1, 3))
            nodes.append((amount, 1 - amount))
            return
        player = generator.choice([-1, 0, 1])
        if player < 0:
            chance = Fraction(generator.randint(0, 4), 4)
            nodes.append(InformationSet(-1, "", ("a", "b"), (chance, 1 - chance)))
        else:
            fresh = InformationSet(player, f"set {len(sets)}", ("a", "b"))
            nodes.append(sets.setdefault((player, memories[player]), fresh))
        sees = [seat == player or generator.random() < 0.3 for seat in (0, 1)]
        for action in "ab":
            grow(
                level + 1,
                [(*memories[seat], (seat == player, action)) if sees[seat] else memories[seat] for seat in (0, 1)],
            )

    grow(0, [(), ()])
    return ExtensiveForm("random", ("A", "B"), tuple(nodes))


class _NeedsOutcome(Exception):
    pass


class _Scripted(Chance, Observer):
    """Takes whole shuffles and draws from a script, and photographs the table after every action."""

    def __init__(self, program, script):
        self.program, self.script, self.outcomes, self.views = program, list(script), {}, ([], [])

    def _next(self, key, count):
        if key not in self.outcomes:
            if not self.script:
                raise _NeedsOutcome(count)
            self.outcomes[key] = self.script.pop(0)
        return self.outcomes[key]

    def shuffle(self, position, pile, tokens):
        index = self._next((pile, position.shuffles.get(pile, 0)), math.factorial(len(tokens)))
        return list(next(itertools.islice(itertools.permutations(tokens), index, None)))

    def draw(self, key, count):
        return self._next(key, count)

    def acted(self, position, action):
        cards, teams = self.program.cards, self.program.lineups[0]
        for seat, views in enumerate(self.views):
            piles = frozenset(
                (pile, tuple(cards[c] if pile.seen_by(seat, teams) else cards[c].back for c in held))
                for pile, held in position.piles.items()
                if held
            )
            view = piles, frozenset(item for item in position.cells.items() if item[1])
            if view not in views[-1:]:
                views.append(view)


def eager_tree(program):
    """The tree with every order of every shuffle in it, each node found by playing from the start."""
    sets, nodes = {}, []

    def grow(script, moves):
        table = _Scripted(program, script)
        interpreter = Interpreter(program, table, table)
        try:
            position = interpreter.start(0)
            for option in moves:
                table.views[position.mover].append(option)
                table.views[1 - position.mover].append("their turn")
                interpreter.apply(position, option)
            options = interpreter.options(position)
        except _NeedsOutcome as wanted:
            (count,) = wanted.args
            nodes.append(InformationSet(-1, "", tuple(map(str, range(count))), (Fraction(1, count),) * count))
            for outcome in range(count):
                grow([*script, outcome], moves)
            return
        if not options:
            nodes.append(tuple(map(Fraction, position.scores)))
            return
        fresh = InformationSet(position.mover, str(len(sets)), tuple(map(str, options)))
        nodes.append(sets.setdefault((position.mover, *table.views[position.mover]), fresh))
        for option in options:
            grow(script, [*moves, option])

    grow([], [])
    return ExtensiveForm("eager", ("A", "B"), tuple(nodes), _from_rules=True)
