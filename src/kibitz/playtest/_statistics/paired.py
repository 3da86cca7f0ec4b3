"""Differences between two figures that were measured on the same deals, and which of many are real."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
from scipy.special import stdtr, stdtrit

from kibitz._core.estimate import CONFIDENCE, Bounds, Estimate
from kibitz.engine.runtime.calls import Floats, Ints
from kibitz.playtest._statistics.clusters import influences

Key = TypeVar("Key", bound=Hashable)

_ANGLES = np.linspace(0, 2 * np.pi, 1440, endpoint=False)
_CIRCLE = np.array([np.cos(_ANGLES), np.sin(_ANGLES)])
_WIDEST_RADIUS, _HALVINGS = 40.0, 24
_WIDEST_AMONG_FEW = 10_000.0  # With few degrees of freedom, only a wide radius gives a small p-value.
_ROUNDING = 1e-9
_ENOUGH_VARIED = 30


@dataclass(frozen=True)
class Difference(Estimate):
    """A paired difference with its own 95% interval.

    ``p_value`` allows for every other difference that was tested with it, so an interval can miss 0 although the
    difference is not ``real``.
    """

    p_value: float = 1.0

    @property
    def real(self) -> bool:
        """Chance alone makes this true of any difference in at most 5% of runs."""
        return self.p_value < 1 - CONFIDENCE

    def to_json(self) -> dict[str, Any]:
        """An estimate's keys, with ``p_value`` and ``real``."""
        return {**super().to_json(), "p_value": self.p_value, "real": self.real}


def _unchanged(mean: Floats) -> Floats:
    return mean


@dataclass(frozen=True)
class Figure:
    """``shape`` of the mean of ``by_deal``, which has NaN for a deal that does not count and lies in ``bounds``."""

    by_deal: Floats
    shape: Callable[[Floats], Floats] = _unchanged
    bounds: Bounds | None = None


def difference(figure: Figure, base: Figure, clusters: Ints | None = None) -> Difference | None:
    """``figure`` less ``base``, or None if either has no deals. The p-value is for this test alone.

    The interval is the range of the difference over the two means' joint confidence ellipse, drawn with Student's
    radius for one dimension. For straight shapes that is the paired t interval. Where a shape has a corner, as
    Fairness has at the fair share, it follows the corner, which a tangent would not.

    Each mean is over all of its own deals, so the result is the difference of the figures as they are reported.

    Where few deals vary, a sample may well have missed the ones that differ most. For bounded figures each pair of
    bounds is then added in turn as one more deal, and the range is over those four ellipses. No mean leaves its bounds.

    With ``clusters``, which say who played each deal, the same is done with the players as the samples. The interval
    then covers both ranges, and the p-value is the larger.
    """
    values = np.array([figure.by_deal, base.by_deal])
    counts = (~np.isnan(values)).sum(axis=1)
    if not counts.all():
        return None
    means, n = np.nanmean(values, axis=1, keepdims=True), int(counts.min())

    def gap(points: Floats) -> Floats:
        return figure.shape(points[0]) - base.shape(points[1])

    mean = _snapped(gap(means)[0])
    samples, freedom = [values], n - 1
    by_player = None if clusters is None else influences(values, clusters)
    if figure.bounds and base.bounds and _varied(values[0] - values[1]) < _ENOUGH_VARIED:
        samples = [np.column_stack([values, deal]) for deal in itertools.product(figure.bounds, base.bounds)]
        freedom = n
    if not freedom or (by_player is not None and not by_player.size):
        return Difference(mean, -math.inf, math.inf, n)
    lows, highs = np.array([each.bounds or (-math.inf, math.inf) for each in (figure, base)]).T[:, :, None]

    def tested(centres: Floats, ellipses: Floats, freedom: int, widest: float) -> Difference:
        def ends(radius: float) -> tuple[float, float]:
            gaps = gap(np.clip(centres + radius * ellipses, lows, highs))
            return min(mean, _snapped(gaps.min())), max(mean, _snapped(gaps.max()))

        inner, outer = 0.0, widest
        for _ in range(_HALVINGS):
            low, high = ends(middle := (inner + outer) / 2)
            inner, outer = (inner, middle) if low <= 0 <= high else (middle, outer)
        low, high = ends(float(stdtrit(freedom, (1 + CONFIDENCE) / 2)))
        return Difference(mean, low, high, n, 2 * float(stdtr(freedom, -inner)))

    centres, ellipses = (np.hstack(parts) for parts in zip(*map(_ellipse, samples), strict=True))
    tests = [tested(centres, ellipses, freedom, _WIDEST_RADIUS)]
    if by_player is not None:
        tests.append(tested(means, _offsets(by_player), by_player.shape[1] - 1, _WIDEST_AMONG_FEW))
    # However alike they are, k differing deals are no stronger evidence than k tosses of a coin that all agree.
    differing = int((~(np.abs(values[0] - values[1]) + np.abs(gap(values)) < _ROUNDING)).sum())
    p_value = min(1.0, max(math.ldexp(2, -differing), *(test.p_value for test in tests)))
    return Difference(mean, min(test.low for test in tests), max(test.high for test in tests), n, p_value)


def _varied(gaps: Floats) -> int:
    """How many deals have a difference other than the commonest."""
    _, counts = np.unique(gaps[~np.isnan(gaps)].round(9), return_counts=True)
    return int(counts.sum() - counts.max(initial=0))


def _ellipse(values: Floats) -> tuple[Floats, Floats]:
    """For each point on the two means' ellipse of one standard error: the means, and its offset from them."""
    counts, means = (~np.isnan(values)).sum(axis=1), np.nanmean(values, axis=1, keepdims=True)
    offsets = _offsets(np.nan_to_num(values - means) / np.sqrt(counts * (counts - 1.0))[:, None])
    return np.broadcast_to(means, offsets.shape), offsets


def _offsets(influence: Floats) -> Floats:
    variances, axes = np.linalg.eigh(influence @ influence.T)
    return np.asarray(axes * np.sqrt(np.where(variances > 1e-13 * variances.max(), variances, 0)) @ _CIRCLE)


def _snapped(value: float) -> float:
    return 0.0 if abs(value) < _ROUNDING else float(value)


def holm(differences: Mapping[Key, Difference]) -> dict[Key, Difference]:
    """The same differences with Holm's (1979) p-values, which hold whatever the correlations between the tests."""
    adjusted, highest = {}, 0.0
    for rank, key in enumerate(sorted(differences, key=lambda key: differences[key].p_value)):
        highest = max(highest, min(1.0, (len(differences) - rank) * differences[key].p_value))
        adjusted[key] = replace(differences[key], p_value=highest)
    return {key: adjusted[key] for key in differences}
