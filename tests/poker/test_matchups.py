import os
import subprocess
import sys

import numpy as np
import pytest

from kibitz.poker import HAND_NAMES, preflop_table
from kibitz.poker._equity import matchups as _matchups
from tests.poker.holdem_reference import PUBLISHED

TOTAL_WINS = 1_334_125_369_292


def test_the_table_has_the_published_counts():
    table = preflop_table()
    assert (table.deals.sum(), table.wins.sum(), table.ties.sum()) == (1_624_350, TOTAL_WINS, 113_130_263_816)
    for hands, counts in PUBLISHED["classes"].items():
        cell = tuple(map(HAND_NAMES.index, hands.split(" v ")))
        assert [table.deals[cell], table.wins[cell], table.ties[cell], table.wins.T[cell]] == counts
    assert table.equity + table.equity.T == pytest.approx(np.ones((169, 169)))


def test_a_damaged_cache_is_rebuilt_with_progress_and_then_read(tmp_path, monkeypatch):
    monkeypatch.setenv("KIBITZ_CACHE", str(tmp_path))
    path = tmp_path / _matchups._CACHE_NAME
    path.parent.mkdir()
    path.write_bytes(b"damaged" * 1000)
    steps = []
    assert preflop_table(progress=lambda *step: steps.append(step)).wins.sum() == TOTAL_WINS
    assert steps[-1][1] == steps[-1][2] > 1
    monkeypatch.setattr(_matchups, "_loaded", {})
    assert preflop_table(progress=lambda *step: pytest.fail("computed again")).wins.sum() == TOTAL_WINS


def test_two_processes_fill_the_cache_at_once(tmp_path):
    command = [sys.executable, "-c", "from kibitz import poker; print(poker.preflop_table().wins.sum())"]
    environment = {**os.environ, "KIBITZ_CACHE": str(tmp_path)}
    processes = [subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) for _ in range(2)]
    assert [int(process.communicate()[0]) for process in processes] == [TOTAL_WINS] * 2
    assert [path.name for path in (tmp_path / "poker").iterdir()] == ["matchups-1"]
