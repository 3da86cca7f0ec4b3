"""The reduced normal form of a tree, and Kuhn's theorem: mixed strategies as behaviour strategies and back."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Mapping
from fractions import Fraction

from kibitz._core.errors import KibitzError
from kibitz.solve._exact.exact_form import Choice, Decisions, sum_endings
from kibitz.solve._exact.lu import dot
from kibitz.solve._exact.rational import ONE, ZERO, fraction, rational
from kibitz.solve._games import ExtensiveForm, Game, NormalForm, as_tree, distinct, require_two_players
from kibitz.solve._numbers import Typed
from kibitz.solve._sources import Source, load_game
from kibitz.solve._strategies import Given, Strategy, behaviour_of, distribution, named, player_index

MAX_STRATEGIES = 20_000
MAX_CELLS = 250_000

Pure = frozenset[int]
"""A reduced pure strategy, as the sequences that it plays."""


def normal_form(game: Source) -> NormalForm:
    """The reduced normal form of a two-player tree with perfect recall.

    A strategy's name has an action for each information set in order, or only the initials where those suffice.
    A ``*`` stands where the strategy's own earlier actions never lead.
    """
    game = load_game(game)
    if isinstance(game, NormalForm):
        return game
    require_two_players(game)
    (players, first_sums), (_, second_sums) = sum_endings(game, 0), sum_endings(game, 1)
    height, width = map(count_strategies, players)
    if height * width > MAX_CELLS:
        size = " by ".join(f"{n:,}" if n < 10**9 else f"about 10^{math.log10(n):.0f}" for n in (height, width))
        raise KibitzError(f"the normal form has {size} strategies, and the limit is {MAX_CELLS:,} cells")
    rows, columns = map(pure_strategies, players)
    cells = []
    for column in columns.values():
        earnings = [[ZERO] * players[0].size for _ in players]
        for earned, sums in zip(earnings, (first_sums, second_sums), strict=True):
            for (first, second), amount in sums.items():
                if second in column:
                    earned[first] += amount
        for row in rows.values():
            cells.append(tuple(fraction(dot(dict.fromkeys(row, ONE), earned)) for earned in earnings))
    return NormalForm(game.title, game.players, (tuple(rows), tuple(columns)), tuple(cells), game.comment)


def count_strategies(decisions: Decisions) -> int:
    counts = [1] * decisions.size
    for choice in reversed(decisions.choices.values()):
        counts[choice.parent] *= sum(counts[sequence] for sequence in choice.sequences)
    return counts[0]


def pure_strategies(decisions: Decisions) -> dict[str, Pure]:
    if count_strategies(decisions) > MAX_STRATEGIES:
        raise KibitzError(f"{decisions.name} has more than {MAX_STRATEGIES:,} pure strategies, too many to list")
    strategies = [frozenset([0])]
    for choice in decisions:
        grown = ([pure | {s} for s in choice.sequences] if choice.parent in pure else [pure] for pure in strategies)
        strategies = [pure for group in grown for pure in group]
    return dict(zip(_names(decisions, strategies), strategies, strict=True))


def _names(decisions: Decisions, strategies: list[Pure]) -> tuple[str, ...]:
    def initials(choice: Choice) -> list[str]:
        return [action[0].upper() for action in choice.moves.actions]

    short = len(decisions.choices) > 1 and all(len(set(initials(c))) == len(c.sequences) for c in decisions)
    words = [dict(zip(c.sequences, initials(c) if short else c.moves.actions, strict=True)) for c in decisions]
    parts = ([next((word for s, word in each.items() if s in pure), "*") for each in words] for pure in strategies)
    return distinct(("" if short else "/").join(part) or "*" for part in parts)


def _decisions(game: Game, player: int | str) -> Decisions:
    tree: ExtensiveForm = as_tree(game)
    require_two_players(tree)
    return sum_endings(tree, 0)[0][player_index(tree, player)]


def to_behaviour(game: Source, player: int | str, mixed: Mapping[str, Typed]) -> Strategy:
    """The behaviour strategy that plays like a mixture of the normal form's strategies.

    ``player`` is 0, 1 or a name. Information sets that the mixture never reaches are played uniformly.
    """
    decisions = _decisions(load_game(game), player)
    strategies = pure_strategies(decisions)
    plan = [ZERO] * decisions.size
    for pure, weight in zip(strategies.values(), distribution(mixed, list(strategies), "the mixture"), strict=True):
        for sequence in pure:
            plan[sequence] += rational(weight)
    return named(decisions, decisions.behaviour(plan, decisions.uniform()))


def to_mixed(game: Source, player: int | str, behaviour: Given) -> dict[str, Fraction]:
    """A mixture of few of the normal form's strategies that plays like a behaviour strategy."""
    decisions = _decisions(load_game(game), player)
    left = decisions.plan(behaviour_of(decisions, behaviour))
    weights: defaultdict[Pure, Fraction] = defaultdict(Fraction)
    while left[0]:
        # Taking as much as possible of any pure strategy that is left uses up a sequence, and leaves a plan.
        pure = {0}
        for choice in decisions:
            if choice.parent in pure:
                pure.add(next(sequence for sequence in choice.sequences if left[sequence]))
        weight = min(left[sequence] for sequence in pure)
        for sequence in pure:
            left[sequence] -= weight
        weights[frozenset(pure)] += fraction(weight)
    return dict(zip(_names(decisions, list(weights)), weights.values(), strict=True))
