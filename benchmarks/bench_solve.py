"""Small games: whole commands, and the solver beside pygambit and OpenSpiel on the same trees.

The peers run in the interpreter named by ``KIBITZ_PEER_PYTHON``. pygambit gets ``KIBITZ_PEER_SECONDS`` for Leduc, by
default 120; if it has not finished, the speed-up that is reported is a lower bound.
"""

from __future__ import annotations

import json
import os
import tempfile
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

from benchmarks.harness import Row, best_of, peer_seconds, run_kibitz
from kibitz.solve import load_game, solve, write_gambit

_PYGAMBIT = """
import sys, time, pygambit
game = pygambit.read_efg(sys.argv[1])
print("read", flush=True)
start = time.perf_counter()
pygambit.nash.lp_solve(game, rational=True)
print(time.perf_counter() - start)
"""
_OPEN_SPIEL = """
import time, pyspiel
from open_spiel.python.algorithms import sequence_form_lp
game, times = pyspiel.load_game("leduc_poker", {"suit_isomorphism": %s}), []
print("read", flush=True)
for _ in range(3):
    start = time.perf_counter()
    sequence_form_lp.solve_zero_sum_game(game)
    times.append(time.perf_counter() - start)
print(min(times))
"""


def liars_dice(sides: int = 6) -> str:
    """One die each, the highest face wild, bids rising by quantity and then face: an ``.efg`` file."""
    lines, sets, bids = ['EFG 2 R "Liar\'s Dice" { "Player 1" "Player 2" }', '""'], {}, 2 * sides
    faces = " ".join(f'"{face}" 1/{sides}' for face in range(1, sides + 1))

    def play(dice: tuple[int, int], made: tuple[int, ...]) -> None:
        mover, higher = len(made) % 2, range(made[-1] + 1 if made else 0, bids)
        number = sets.setdefault((mover, dice[mover], made), len(sets) + 1)
        actions = [f'"{bid // sides + 1}-{bid % sides + 1}"' for bid in higher] + ['"liar"'] * bool(made)
        lines.append(f'p "" {mover + 1} {number} "" {{ {" ".join(actions)} }} 0')
        for bid in higher:
            play(dice, (*made, bid))
        if made:
            quantity, face = divmod(made[-1], sides)
            true = sum(die in (face, sides - 1) for die in dice) > quantity
            lines.append('t "" 1 "" { 1, -1 }' if true == bool(mover) else 't "" 2 "" { -1, 1 }')

    lines.append(f'c "" 1 "" {{ {faces} }} 0')
    for first in range(sides):
        lines.append(f'c "" {first + 2} "" {{ {faces} }} 0')
        for second in range(sides):
            play((first, second), ())
    return "\n".join(lines) + "\n"


def beside(name: str, ours: float, peer: tuple[float | None, bool], target: float) -> Row:
    seconds, finished = peer
    if seconds is None:
        return Row(name, None, "x", "at least", target, f"ours {ours * 1000:.0f} ms; the peer is not installed")
    theirs = f"{seconds:.2f} s" if finished else f"stopped unfinished after {seconds:.0f} s"
    return Row(name, seconds / ours, "x", "at least", target, f"ours {ours * 1000:.0f} ms, theirs {theirs}")


def measure() -> Iterator[Row]:
    runs = [run_kibitz("solve", "leduc", "--json") for _ in range(3)]
    answer = json.loads(runs[0].out)
    assert answer["exact"] and round(float(Fraction(answer["value"])), 9) == -0.085606424
    yield Row("Leduc, rule file to certified fraction, whole process", min(r.seconds for r in runs), "s", "at most", 5)
    yield Row("Hearts refused, whole process", run_kibitz("solve", "hearts", status=2).seconds, "s", "at most", 5)

    with tempfile.TemporaryDirectory() as folder:
        path, leduc = Path(folder) / "game.efg", load_game("leduc")
        patience = float(os.environ.get("KIBITZ_PEER_SECONDS", 120))
        for name, tree, target in (("VNM(13,4,2,3)", load_game("vnm", {"S": 13}), 10), ("Leduc", leduc, 100)):
            write_gambit(tree, path)
            ours = best_of(5, lambda tree=tree: solve(tree, exact=True))
            theirs = peer_seconds(_PYGAMBIT, path, patience=patience)
            yield beside(f"{name}, exact, from a tree, against pygambit", ours, theirs, target)
        ours = best_of(5, lambda: solve(leduc, exact=False))
        yield beside(
            "Leduc, floats, against OpenSpiel's LP (suits merged in both)", ours, peer_seconds(_OPEN_SPIEL % True), 1
        )

        path.write_text(liars_dice())
        run = run_kibitz("solve", path, "--float", "--json")
        answer = json.loads(run.out)
        assert abs(answer["value"] + 7 / 258) < 1e-9
        detail = f"{answer['nodes']:,} nodes, exploitability {answer['exploitability']:.0e}"
        yield Row("Liar's Dice, .efg to floats, whole process", run.seconds, "s", "at most", 30, detail)
        yield Row("Liar's Dice, peak memory", run.megabytes, "MB", "at most", 1000)
        run = run_kibitz("solve", path, "--exact", "--json")
        assert json.loads(run.out)["value"] == "-7/258"
        yield Row("Liar's Dice, .efg to the certified -7/258, whole process", run.seconds, "s")
