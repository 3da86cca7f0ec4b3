import tracemalloc
from pathlib import Path

import numpy as np
import pytest

from kibitz import KibitzError
from kibitz.poker.postflop import PostflopSolution, Spot, solve

STORED = Path(__file__).parents[2] / "stored" / "postflop-format-1.kibitz"
SPOT = Spot(board="Jc8c4c2c", pot=5.5, stack=20, oop="AA:0.123456789,76s", ip="QQ,AJs", bet="50%", rake="5%")


@pytest.mark.parametrize("bits", [16, 32])
def test_a_saved_solution_is_the_same_and_goes_on_the_same(bits, tmp_path):
    solution = solve(SPOT, target=0, iterations=12, bits=bits)
    solution.save(tmp_path / "s")
    loaded = PostflopSolution.load(tmp_path / "s")
    assert loaded.spot == SPOT
    assert loaded.to_json() == solution.to_json()
    assert loaded.node("b c 3h x").csv() == solution.node("b c 3h x").csv()
    assert solve(tmp_path / "s", target=0, iterations=30).ev == solve(SPOT, target=0, iterations=30, bits=bits).ev


def test_format_1_still_opens_whole():
    """Never write this file again: it stands for the solutions that users have saved."""
    solution = PostflopSolution.load(STORED)
    # Solving no further measures the tables afresh, which only agrees if every entry is where it was.
    measured = solve(solution, iterations=0)
    assert solution.exploitability_pct < 0.1
    assert measured.exploitability_pct == pytest.approx(solution.exploitability_pct, abs=1e-3)
    assert measured.ev == pytest.approx(solution.ev, abs=1e-3)
    nodes = list(solution.nodes())
    assert len(nodes) == 4 + 48 * 3 * 3
    assert all(np.allclose(node.strategy.sum(axis=1), 1) for node in nodes)
    assert solution.node("x b50").play("KK").frequencies["c"] == pytest.approx(0.75, abs=1e-3)


def test_saving_and_loading_need_little_extra_memory(tmp_path):
    solution = solve(Spot(board="Kh9h4h", pot=100, stack=300, oop="22+,A2s+", ip="22+,K2s+", bet="50%"), iterations=1)
    tracemalloc.start()
    try:
        solution.save(tmp_path / "s")
        saving = tracemalloc.get_traced_memory()[1]
        PostflopSolution.load(tmp_path / "s")
        loading = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert saving < 0.1 * solution.memory_bytes
    assert loading < 1.3 * solution.memory_bytes


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda data: b"", "not a solution"),
        (lambda data: b"\x80\x04pickle" + data, "not a solution"),
        (lambda data: data[:10], "cut short"),
        (lambda data: data[:100], "cut short"),
        (lambda data: data[:-1], "cut short"),
        (lambda data: data + b"\n", "bytes of"),
        (lambda data: data[:-50] + bytes([data[-50] ^ 1]) + data[-49:], "checksum"),
        (lambda data: data.replace(b'"iterations":', b'"iterationz":'), "checksum"),
        (lambda data: data.replace(b'"board"', b'"boars"'), "header"),
        (lambda data: data.replace(b"solution\n\x01", b"solution\n\x02"), "has format 2"),
    ],
)
def test_a_spoilt_file_is_refused_by_name(spoil, message, tmp_path):
    (tmp_path / "bad.kibitz").write_bytes(spoil(STORED.read_bytes()))
    with pytest.raises(KibitzError, match=rf"bad\.kibitz.*{message}"):
        solve(tmp_path / "bad.kibitz")
