"""A measured quantity with its 95% interval."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

CONFIDENCE = 0.95
_ROUNDING = 1e-12
_AMPLE, _AMPLE_DEVIATIONS = 50, 4


class Bounds(NamedTuple):
    """The least and the most that a figure can be."""

    low: float
    high: float


SHARE = Bounds(0.0, 1.0)


@dataclass(frozen=True, slots=True)
class Estimate:
    """A mean over ``n`` samples, and the 95% interval from ``low`` to ``high``.

    The ends are infinite when there are too few samples to bound the mean; JSON has null there.
    """

    mean: float
    low: float
    high: float
    n: int

    def __format__(self, spec: str) -> str:
        spec = spec or ".3f"
        return f"{self.mean:{spec}} ({self.low:{spec}} to {self.high:{spec}})"

    def __str__(self) -> str:
        return format(self)

    def __contains__(self, value: float) -> bool:
        return self.low <= value <= self.high

    def to_json(self) -> dict[str, float | int | None]:
        """``{"mean", "low", "high", "n"}``."""
        ends = {"mean": self.mean, "low": self.low, "high": self.high}
        return {**{key: float(x) if math.isfinite(x) else None for key, x in ends.items()}, "n": int(self.n)}


def margin(estimate: Estimate) -> float:
    """Half the width of the interval."""
    return (estimate.high - estimate.low) / 2


def from_moments(n: int, mean: float, variance: float, confidence: float = CONFIDENCE) -> Estimate:
    """Student's interval from a sample's size, mean and unbiased variance."""
    if n < 2:
        return Estimate(float(mean), -math.inf, math.inf, int(n))
    half = _student_quantile((1 + confidence) / 2, n - 1) * math.sqrt(max(variance, 0.0) / n)
    return Estimate(float(mean), float(mean - half), float(mean + half), int(n))


def mean_of(samples: ArrayLike, confidence: float = CONFIDENCE) -> Estimate:
    """Student's interval for the mean of independent samples."""
    import numpy as np

    values = np.asarray(samples, dtype=np.float64)
    n = values.size
    mean = float(values.mean()) if n else math.nan
    return from_moments(n, mean, float(values.var(ddof=1)) if n > 1 else 0.0, confidence)


class Moments(NamedTuple):
    """All that an interval needs of a sample: its size, mean, summed squared deviations and extremes."""

    n: int
    mean: float
    squares: float
    least: float
    most: float

    @classmethod
    def of(cls, samples: ArrayLike) -> Moments:
        import numpy as np

        values = np.asarray(samples, dtype=np.float64)
        if not values.size:
            return cls(0, 0.0, 0.0, math.inf, -math.inf)
        mean = float(values.mean())
        return cls(values.size, mean, float(np.square(values - mean).sum()), float(values.min()), float(values.max()))

    def merged(self, other: Moments) -> Moments:
        """Chan, Golub and LeVeque's update."""
        n, gap = self.n + other.n, other.mean - self.mean
        share = other.n / max(n, 1)
        squares = self.squares + other.squares + gap * gap * self.n * share
        return Moments(n, self.mean + gap * share, squares, min(self.least, other.least), max(self.most, other.most))

    def estimate(self, bounds: Bounds | None = None) -> Estimate:
        """Student's interval or, for samples that lie within ``bounds``, that of `bounded_mean`."""
        student = from_moments(self.n, self.mean if self.n else math.nan, self.squares / max(self.n - 1, 1))
        if bounds is None or (self._is_ample(bounds) and bounds.low <= student.low and student.high <= bounds.high):
            return student
        if not self.n:
            return Estimate(math.nan, bounds.low, bounds.high, 0)
        negated = Moments(self.n, -self.mean, self.squares, -self.most, -self.least)
        return Estimate(self.mean, 0.0 - _upper_end(negated, -bounds.low), _upper_end(self, bounds.high), self.n)

    def _is_ample(self, bounds: Bounds) -> bool:
        """Whether there are many samples, their variance is not owed to a few, and they are no mere yes or no."""
        farthest = max(self.most - self.mean, self.mean - self.least)
        spans_the_bounds = self.least <= bounds.low and self.most >= bounds.high
        return self.n >= _AMPLE and self.squares > _AMPLE_DEVIATIONS * farthest**2 > _ROUNDING and not spans_the_bounds


def bounded_mean(samples: ArrayLike, bounds: Bounds = SHARE) -> Estimate:
    """An interval that stays within the samples' bounds, and keeps its coverage when they are few or all alike.

    It is Gaffke's: each end is a quantile of a uniformly random weighted mean of the samples and of that bound. The
    quantile is read from the beta distribution with the same mean and variance. For samples of 0 and 1 this is exactly
    Clopper and Pearson's interval. An ample sample that keeps away from a bound gets Student's, which is narrower.
    """
    return Moments.of(samples).estimate(bounds)


def _upper_end(sample: Moments, bound: float) -> float:
    from scipy.special import betaincinv

    span = bound - sample.least
    if bound - sample.mean <= _ROUNDING:
        return max(bound, sample.mean)
    points = sample.merged(Moments(1, bound, 0.0, bound, bound))
    mean = (points.mean - sample.least) / span
    variance = points.squares / (points.n * (points.n + 1) * span * span)
    size = mean * (1 - mean) / variance - 1
    quantile = float(betaincinv(mean * size, (1 - mean) * size, (1 + CONFIDENCE) / 2))
    return min(max(sample.least + span * quantile, sample.mean), bound)


def at_least(estimate: Estimate, floor: float) -> Estimate:
    """For a figure that is bounded only below. An interval that has no ends keeps none."""
    return replace(estimate, low=max(estimate.low, floor)) if math.isfinite(estimate.low) else estimate


def proportion(successes: float, n: int, confidence: float = CONFIDENCE) -> Estimate:
    """Wilson's interval, which stays honest when the share is near 0 or 1."""
    if n == 0:
        return Estimate(math.nan, 0.0, 1.0, 0)
    z = NormalDist().inv_cdf((1 + confidence) / 2)
    share = float(successes / n)
    centre = (share + z * z / (2 * n)) / (1 + z * z / n)
    half = z * math.sqrt(share * (1 - share) / n + z * z / (4 * n * n)) / (1 + z * z / n)
    return Estimate(share, max(0.0, min(share, centre - half)), min(1.0, max(share, centre + half)), int(n))


def _student_quantile(probability: float, freedom: int) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(freedom, probability))
