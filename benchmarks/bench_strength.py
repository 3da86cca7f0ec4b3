"""Whether inference and tree search pay, on duplicate deals. A row is the low end of the margin's 95% interval.

The margin is in scaled rank, where 1 is the distance from last place to first.
"""

from __future__ import annotations

from collections.abc import Iterator

from benchmarks.harness import Row
from kibitz.playtest import match

# Flat Monte Carlo's budget is for each option, and an unforced decision has about 4.4 in either game.
DUELS = (
    ("Inference against the forgetful player", "mc+infer:30", "mc:30", {"hearts": 36_000, "whist": 12_000}),
    ("Tree search against flat Monte Carlo", "ismcts:1500", "mc:350", {"hearts": 1000, "whist": 1000}),
)


def measure() -> Iterator[Row]:
    for name, stronger, weaker, sizes in DUELS:
        for game, deals in sizes.items():
            (duel,) = match(game, [stronger, weaker], deals, ladder=False, seed=1).head_to_head
            detail = f"{stronger} less {weaker}: {duel.rank:.3f} over {deals:,} deals"
            yield Row(f"{name}, {game}", 100 * duel.rank.low, "% rank", "at least", 0, detail)
