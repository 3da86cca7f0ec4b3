"""Compare random play in Kibitz with random play in CardStock, for each rule file of a folder.

    python benchmarks/conformance.py FOLDER [--games N] [--seed N]

A file that cardstock_random_play.json does not know, by name and by hash, is only compiled and played. The exit status
is 1 if a file differs or fails and docs/conformance.md has no cause for it.
"""

from __future__ import annotations

import argparse
import hashlib
import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from scipy.special import stdtrit

from kibitz import Game, KibitzError
from kibitz._core.estimate import CONFIDENCE, margin
from kibitz.playtest import Simulation, simulate

TOLERANCE = 4.5
"""In standard errors of the difference between two means."""

REFERENCE = json.loads(Path(__file__).with_name("cardstock_random_play.json").read_text(encoding="utf-8"))["games"]
_ROUNDING = 0.00005  # The reference has four decimals.

_BACKWARDS = "CardStock runs the statements after an any backwards"
_ONE_CARD = "CardStock's repeat all moves one card of a let list"
CAUSES = {
    "ContinuousPairs4.rcy": "ill-typed; most of its games crash in CardStock",
    "Coup4.rcy": _BACKWARDS,
    "GoFish2.rcy": _ONE_CARD,
    "GoFish4.rcy": _ONE_CARD,
    "Poker5.rcy": _BACKWARDS,
    "Spades4.rcy": _BACKWARDS,
    "CrazyEights.gdl": "a draft with errors",
    "GoFish.gdl": "a draft with errors",
    "StealingBundles5.gdl": "deals more cards than it has",
}


class Gap(NamedTuple):
    figure: str
    ours: float
    theirs: float
    standard_errors: float


def rule_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.suffix in (".rcy", ".gdl"))


def reference_for(path: Path) -> dict[str, Any] | None:
    """Games of one name differ between collections, so the text must match too."""
    known = REFERENCE.get(path.name)
    return known if known and hashlib.sha256(path.read_bytes()).hexdigest().startswith(known["sha256"]) else None


def gaps(run: Simulation, reference: dict[str, Any]) -> Iterator[Gap]:
    """Each figure's distance from the reference.

    If the engines agree, both samples have one variance. Pooling it keeps an outcome that is too rare for the smaller
    sample from counting as a difference.
    """
    figures = ["decisions", "options", *(f"score {seat + 1}" for seat in range(len(run.scores)))]
    theirs, n = [reference["decisions"], reference["options"], *reference["scores"]], reference["n"]
    for figure, ours, (mean, sd) in zip(figures, [run.decisions, run.options, *run.scores], theirs, strict=True):
        variance = ours.n * (margin(ours) / stdtrit(ours.n - 1, (1 + CONFIDENCE) / 2)) ** 2
        pooled = ((ours.n - 1) * variance + (n - 1) * sd**2) / (ours.n + n - 2)
        error = math.sqrt(pooled * (1 / ours.n + 1 / n))
        yield Gap(figure, ours.mean, mean, abs(ours.mean - mean) / max(error, _ROUNDING))


def judge(path: Path, games: int, seed: int) -> tuple[str, str]:
    """A verdict, and the figures behind it."""
    try:
        run = simulate(Game.load(path), games, seed=seed, jobs=1)
    except KibitzError as error:
        return "fails", error.message
    figures = f"{run.decisions.mean:9.2f} {run.options.mean:7.2f} {run.unfinished / run.games:10.1%}"
    if (reference := reference_for(path)) is None:
        return "plays", figures
    worst = max(gaps(run, reference), key=lambda gap: gap.standard_errors)
    figures += f" {worst.standard_errors:7.1f}  {worst.figure}: {worst.ours:.3f} against {worst.theirs:.3f}"
    return "matches" if worst.standard_errors <= TOLERANCE else "differs", figures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--games", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    if not arguments.folder.is_dir() or not rule_files(arguments.folder):
        parser.error(f"{arguments.folder} is not a folder of .rcy or .gdl files")
    print(f"{'file':<32} {'verdict':<8} decisions options unfinished  widest gap, in standard errors")
    verdicts, unexplained = [], []
    for path in rule_files(arguments.folder):
        verdict, figures = judge(path, arguments.games, arguments.seed)
        cause = CAUSES.get(path.name) if verdict in ("differs", "fails") else ""
        print(f"{path.name:<32} {verdict:<8} {figures}{f'  [{cause}]' if cause else ''}", flush=True)
        verdicts.append(verdict)
        unexplained += [path.name] if cause is None else []
    print(", ".join(f"{verdict}: {verdicts.count(verdict)}" for verdict in sorted(set(verdicts))))
    print(f"without a known cause: {', '.join(unexplained) or 'none'}")
    return 1 if unexplained else 0


if __name__ == "__main__":
    raise SystemExit(main())
