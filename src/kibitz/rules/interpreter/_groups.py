"""Runs, tuples and the other ways of grouping cards. ``points`` gives a card's value."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator

Points = Callable[[int], int]


def subsets(cards: list[int]) -> Iterator[list[int]]:
    """Group j has card i when bit i of j is set."""
    for number in range(2 ** len(cards)):
        yield [card for bit, card in enumerate(cards) if number >> bit & 1]


def partition(cards: list[int], value: Callable[[int], object]) -> dict[object, list[int]]:
    """The cards of each value, in first-seen order."""
    groups: dict[object, list[int]] = {}
    for card in cards:
        groups.setdefault(value(card), []).append(card)
    return groups


def _levels(cards: list[int], points: Points) -> list[list[int]]:
    return list(partition(sorted(cards, key=points), points).values())


def tuples(cards: list[int], size: int, points: Points) -> Iterator[list[int]]:
    """Every combination of ``size`` cards with equal points: by rising points, then by position."""
    if 0 < size <= len(cards):
        for level in _levels(cards, points):
            yield from map(list, itertools.combinations(level, size))


def runs(cards: list[int], least: int, points: Points, *, largest: bool) -> Iterator[list[int]]:
    """One card of each value of a stretch of consecutive values: by highest value, then longest first."""
    levels = _levels(cards, points)
    values = [points(level[0]) for level in levels]
    start = 0
    for last, value in enumerate(values):
        if last and value != values[last - 1] + 1:
            start = last
        continues = last + 1 < len(values) and values[last + 1] == value + 1
        for first in range(start, last + 1):
            if last - first + 1 >= least and not (largest and (continues or first > start)):
                yield from map(list, itertools.product(*levels[first : last + 1]))


def end_run(cards: list[int], least: int, points: Points, *, top: bool) -> list[int]:
    """The longest end of the list, of at least ``least`` cards, whose points are consecutive; sorted by them."""
    for length in range(len(cards), max(least, 1) - 1, -1):
        segment = sorted(cards[-length:] if top else cards[:length], key=points)
        if all(points(high) == points(low) + 1 for low, high in itertools.pairwise(segment)):
            return segment
    return []
