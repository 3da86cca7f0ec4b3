"""A measured quantity with its 95% interval."""

from __future__ import annotations

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

CONFIDENCE = 0.95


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
