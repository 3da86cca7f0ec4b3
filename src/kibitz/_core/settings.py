"""The settings that many calls share."""

from __future__ import annotations

import os
import secrets

from kibitz._core.errors import require_range

MAX_JOBS = 1024
MAX_SEED = 2**63 - 1


def resolve_jobs(jobs: int | None) -> int:
    """The number of threads to use: by default, every core that this process may run on."""
    if jobs is None:
        affinity = getattr(os, "sched_getaffinity", None)
        return len(affinity(0)) if affinity else os.cpu_count() or 1
    require_range("jobs", jobs, 1, MAX_JOBS)
    return jobs


def resolve_seed(seed: int | None) -> int:
    """The given seed, or a fresh one that is short enough to type again."""
    if seed is None:
        return secrets.randbelow(10**9)
    require_range("seed", seed, 0, MAX_SEED)
    return seed
