"""Intervals for games that were shared among independently trained players.

The games of one player are not independent samples of what training gives: the players are. So each player's games
are a cluster, and the variance is the cluster-robust one, with one degree of freedom fewer than there are clusters
(Bester, Conley and Hansen, 2011). For equal clusters that is Student's interval on the players' means.
"""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from kibitz._core.estimate import Bounds, Estimate, Moments, from_moments
from kibitz.engine.runtime.calls import Floats, Ints


def influences(values: Floats, clusters: Ints) -> Floats:
    """From values by figure and game, with NaN where one does not count: each cluster's part in each mean's error.

    Their products, summed over the clusters, are the means' covariances. Unless every figure has games in two
    clusters, there are none.
    """
    counted = ~np.isnan(values)
    size = min(len(np.unique(clusters[row])) for row in counted)
    if size < 2:
        return np.zeros((len(values), 0))
    errors = np.nan_to_num(values - np.nanmean(values, axis=1, keepdims=True)) / counted.sum(axis=1, keepdims=True)
    sums = [errors[:, clusters == cluster].sum(axis=1) for cluster in np.unique(clusters[counted.any(axis=0)])]
    return np.asarray(np.array(sums).T * math.sqrt(size / (size - 1)))


def clustered_mean(samples: ArrayLike, clusters: Ints | None, bounds: Bounds | None = None) -> Estimate:
    """The mean of the samples that are not NaN. Its interval is never narrower than that of independent samples."""
    values = np.asarray(samples, np.float64)
    plain = Moments.of(values[~np.isnan(values)]).estimate(bounds)
    if clusters is None or not plain.n:
        return plain
    (parts,) = influences(values[None], clusters)
    between = from_moments(len(parts), plain.mean, len(parts) * float(parts @ parts))
    low, high = bounds or (-math.inf, math.inf)
    return replace(plain, low=min(plain.low, max(between.low, low)), high=max(plain.high, min(between.high, high)))
