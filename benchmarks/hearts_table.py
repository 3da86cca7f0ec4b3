"""Our Hearts figures beside an independent simulation's, as Markdown. ``python -m benchmarks.hearts_table``"""

from __future__ import annotations

import math
from typing import NamedTuple

from kibitz import Game
from kibitz.playtest import Playtest, playtest

FIGURES = ("order", "convergence", "spread", "drama", "security", "moon")


class Reference(NamedTuple):
    name: str
    parameters: dict[str, int]
    rollouts: int
    games: int
    figures: tuple[float, ...]


REFERENCE = (
    Reference("4 players", {}, 10, 10_000, (0.452, 0.538, 0.134, 0.480, 0.390, 0.103)),
    Reference("3 players", {"PLAYERS": 3}, 10, 3000, (0.468, 0.554, 0.156, 0.469, 0.543, 0.101)),
    Reference("5 players", {"PLAYERS": 5}, 10, 3000, (0.503, 0.530, 0.121, 0.479, 0.347, 0.089)),
    Reference("No moon bonus", {"MOON": 0}, 10, 3000, (0.456, 0.538, 0.130, 0.456, 0.418, 0.037)),
    Reference("Queen 7", {"QUEEN": 7}, 10, 3000, (0.421, 0.538, 0.142, 0.480, 0.399, 0.084)),
    Reference("No breaking rule", {"BREAKING": 0}, 10, 3000, (0.380, 0.549, 0.132, 0.473, 0.467, 0.082)),
    Reference("Jack of diamonds -10", {"JACK": -10}, 10, 3000, (0.300, 0.538, 0.135, 0.480, 0.467, 0.064)),
    Reference("4 players, 100 rollouts", {}, 100, 1500, (0.565, 0.538, 0.071, 0.470, 0.355, 0.172)),
)


def estimates(result: Playtest) -> dict:
    return {name: result.tracked["MOONSHOT"] if name == "moon" else result.heuristics[name] for name in FIGURES}


def departures(row: Reference, result: Playtest) -> dict[str, float]:
    """Ours less the reference, in standard errors of that difference. The reference is rounded to 0.001."""
    found = {}
    for (name, ours), theirs in zip(estimates(result).items(), row.figures, strict=True):
        error = (ours.high - ours.low) / (2 * 1.96)
        found[name] = (ours.mean - theirs) / math.sqrt(error**2 * (1 + ours.n / row.games) + 0.001**2 / 12)
    return found


def main() -> None:
    print("| Game | Order | Convergence | Spread | Drama | Security | Moon shots | Largest gap |")
    print("|---" * 8 + "|")
    for row in REFERENCE:
        result = playtest(Game.load("hearts", row.parameters), 2 * row.games, rollouts=row.rollouts, seed=1)
        pairs = zip(estimates(result).values(), row.figures, strict=True)
        cells = [f"{x.mean:.3f} ± {max((x.high - x.low) / 2, 0.001):.3f} ({theirs:.3f})" for x, theirs in pairs]
        print(
            f"| {row.name} | {' | '.join(cells)} | {max(map(abs, departures(row, result).values())):.1f} |", flush=True
        )


if __name__ == "__main__":
    main()
