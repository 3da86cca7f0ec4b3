"""Kernels and compiled rules run again, in a new process, from what an earlier one left in the cache."""

import os
import subprocess
import sys

import pytest

RIVER = "--board Kd8c5h3s2c --pot 100 --stack 100 --oop-range AA,JTs --ip-range QQ --oop-river-bet a"


@pytest.mark.parametrize(
    "command",
    [
        "playtest hearts --games 3 --agent ismcts+infer:20 --seed 1",
        "poker equity AKs QQ+ --board Kh7h2d",
        f"poker postflop {RIVER}",
    ],
)
def test_a_new_process_compiles_nothing_and_gives_the_same_answer(kibitz, command):
    arguments = [*command.split(), "--json"]
    first = kibitz(*arguments)
    plain_locale = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    second = subprocess.run(
        [sys.executable, "-m", "kibitz", *arguments], capture_output=True, env=plain_locale, check=True
    )
    assert b"Compiling" not in second.stderr
    assert second.stdout.decode("ascii").splitlines() == first.out.splitlines()
