"""Right answers: the peer's figures, the bluffing chart, the linear program, and faults that other solvers had."""

import hashlib
import pickle
import signal
from fractions import Fraction

import numpy as np
import pytest

from kibitz import KibitzError
from kibitz._core.errors import KibitzWarning
from kibitz.poker.postflop import Spot, solve
from kibitz.poker.postflop._tree import Kind
from kibitz.solve import ExtensiveForm, InformationSet
from kibitz.solve import solve as solve_exactly
from kibitz.solve._games import CHANCE
from tests.poker.postflop.reference import SPOTS, Reference

SHOVE = {"board": "Kd8c5h3s2c", "pot": 100, "stack": 100, "oop": {"range": "AA,JTs", "bet": "a"}, "ip": "QQ"}


def decisions(node, history=()):
    if node.state.kind is Kind.DECISION:
        yield node.state.street, f"{' '.join(history)}|{' '.join(node.actions)}"
    for action, child in zip(node.actions, node.children, strict=True):
        yield from decisions(child, (*history, action) if action else history)


@pytest.mark.parametrize("name", SPOTS)
def test_reference_spots(name):
    known = SPOTS[name]
    spot = Spot(**known["spot"])
    solution = solve(spot, target=0.5 if spot.street == "flop" else 0.05)
    streets, lines = zip(*decisions(solution._game.root), strict=True)
    kinds = [node.state.kind for node in solution._game.root.walk()]
    assert known["tree"] == {
        "decision_nodes": solution.decision_nodes,
        "decision_nodes_by_street": np.bincount(streets).tolist(),
        "action_edges": sum(len(line.split("|")[1].split()) for line in lines),
        "fold_terminals": kinds.count(Kind.FOLD),
        "showdown_terminals": kinds.count(Kind.SHOWDOWN),
        "sha256": hashlib.sha256("\n".join(lines).encode()).hexdigest(),
    }
    assert solution.equity == pytest.approx(known["equity"], abs=1e-6)
    low, high = known["oop_value_bounds"]
    assert spot.pot - solution.best_response_ev[1] <= high
    assert solution.best_response_ev[0] >= low
    assert solution.exploitability_pct == pytest.approx(50 * (sum(solution.best_response_ev) / spot.pot - 1))
    assert 0 < solution.exploitability_pct <= 0.5
    assert solution.memory_bytes <= known["memory_bytes"]
    assert solution.memory_bytes / 2 <= known["memory_bytes_16bit"]


@pytest.mark.parametrize(
    ("size", "bluffs", "defence", "share"),
    [
        ("1/4", 1 / 6, 4 / 5, 3 / 5),
        ("1/3", 1 / 5, 3 / 4, 5 / 8),
        ("1/2", 1 / 4, 2 / 3, 2 / 3),
        ("2/3", 2 / 7, 3 / 5, 7 / 10),
        ("1", 1 / 3, 1 / 2, 3 / 4),
        ("3/2", 3 / 8, 2 / 5, 4 / 5),
        ("2", 2 / 5, 1 / 3, 5 / 6),
    ],
)
def test_nuts_or_air_gives_zolotows_chart(size, bluffs, defence, share):
    bet = 120 * Fraction(size)
    spot = Spot(board="KdTc8h7s2c", pot=120, stack=500, oop={"range": "AA,33", "bet": f"{bet}c"}, ip="QQ")
    solution = solve(spot, target=0.001)
    river = solution.node(f"b{bet}").river_bet
    assert (river.bluff_share, river.defence) == pytest.approx((bluffs, defence), abs=1e-3)
    assert (river.chart_bluff_share, river.chart_defence) == pytest.approx((bluffs, defence))
    assert solution.ev[0] / 120 == pytest.approx(share, abs=1e-4)


def game_tree(spot):
    """A river as the exact solver takes it: a deal of both hands, then the betting, in fractions."""
    plain = Reference(spot, 0)
    first, second = ([Fraction(str(weight)) for weight in weights] for weights in plain.weights)
    deals = {(i, j): first[i] * second[j] for i, j in np.argwhere(plain.apart).tolist()}
    chances = tuple(weight / sum(deals.values()) for weight in deals.values())
    nodes, sets = [InformationSet(CHANCE, "deal", tuple(map(str, deals)), chances)], {}
    for deal in deals:
        for node in plain.root.walk():
            state = node.state
            if state.kind is Kind.DECISION:
                fresh = InformationSet(state.player, str(len(sets)), tuple(node.actions))
                nodes.append(sets.setdefault((node, deal[state.player]), fresh))
            else:
                won = float(state.player == 0) if state.kind is Kind.FOLD else plain.share[deal]
                chips = Fraction(won * (spot.pot + state.put_in(0) + state.put_in(1)) - state.put_in(0))
                nodes.append((chips, Fraction(spot.pot) - chips))
    return ExtensiveForm("river", ("oop", "ip"), tuple(nodes))


@pytest.mark.parametrize(
    ("board", "oop", "ip"),
    [
        ("Ah9h4c6sTh", "99:0.4,AJs,KhJh,8s7s:0.6,Kh9s,T9s", "AA:0.6,A9s,KhQs:0.7,QhJh,7c5c,AQs"),
        ("JdJc7s4h7d", "QQ,AKs,T9s:0.7,KJs", "TT,AQs,87s,65s:0.5"),
    ],
)
def test_small_rivers_agree_with_the_exact_solver(board, oop, ip):
    spot = Spot(board=board, pot=100, stack=300, oop=oop, ip=ip, bet="50%,a", raise_="a")
    exact, solution = solve_exactly(game_tree(spot), exact=True), solve(spot, target=0.002)
    assert (type(exact.value), exact.exploitability) == (Fraction, 0)
    value = float(exact.value)
    assert 100 - solution.best_response_ev[1] - 1e-4 <= value <= solution.best_response_ev[0] + 1e-4
    assert solution.ev[0] == pytest.approx(value, abs=0.004)


def test_suits_that_nothing_tells_apart_play_alike():
    node = solve(Spot(board="Qs7s2s", pot=100, stack=200, oop="AQs,88", ip="KK,JTs", bet="50%")).node("")
    assert node.play("AcQc") == node.play("AdQd") == node.play("AhQh")


def test_mirrored_run_outs_mirror_each_other():
    solution = solve(Spot(board="Ks9h4h", pot=100, stack=200, oop="AK,99", ip="KQ,JTs", bet="50%"))
    first, second = solution.node("x x 6d x x 2c"), solution.node("x x 6c x x 2d")
    for hand in first.hands:
        assert first.play(hand) == second.play(hand.translate(str.maketrans("cd", "dc")))
    assert first.play().ev > 50


@pytest.mark.parametrize("board", ["Qd8d3s5c", "Qd8d3s"])
def test_any_number_of_threads_gives_the_same_bits(board, tmp_path):
    spot = Spot(board=board, pot=100, stack=300, oop="AQs,88", ip="KQs,JJ", bet="50%,100%")
    saved = set()
    for jobs in (1, 2, 5):
        solve(spot, iterations=30, jobs=jobs).save(tmp_path / "s")
        saved.add((tmp_path / "s").read_bytes())
    assert len(saved) == 1


@pytest.mark.parametrize("scale", [0.01, 1, 1e6])
def test_a_shove_is_worth_ninety_at_any_scale(scale):
    solution = solve(Spot(**SHOVE | {"pot": 100 * scale, "stack": 100 * scale}), target=0.01)
    assert solution.ev == pytest.approx((90 * scale, 10 * scale), rel=2e-3)
    assert solution.exploitability_pct == solve(Spot(**SHOVE), target=0.01).exploitability_pct >= 0
    assert solution.node("").play("JTs").action_ev == pytest.approx({"x": 0, solution.node().actions[1]: 0}, abs=scale)


def test_suits_are_merged_only_where_the_ranges_allow():
    def rivers(oop):
        return len(solve(Spot(board="Jc8c4c2c", pot=9, stack=9, oop=oop, ip="TT"))._game.engine.boards.card) - 1

    assert [rivers(oop) for oop in ("AKs,QQ", "AhKh,QsQd:0.5", "AhKh,QsQh:0.5")] == [9 + 13, 9 + 26, 48]


def test_small_weights_count():
    solution = solve(Spot(board="2c7d9h3s4d", pot=100, stack=0, oop="KsKh", ip="AA,QQ:0.01"))
    assert solution.equity[0] == pytest.approx(1 / 101)
    assert (solution.decision_nodes, solution.exploitability_pct) == (0, pytest.approx(0, abs=1e-4))


def test_a_range_that_some_rivers_empty():
    solution = solve(Spot(board="Jc8c4d2s", pot=100, stack=100, oop="AhKh", ip="QsQd", bet="a"), target=0.01)
    assert solution.equity[0] == pytest.approx(6 / 44)
    assert len(list(solution.nodes())) == 4 + 44 * 4
    with pytest.raises(KibitzError, match="Ah cannot come"):
        solution.node("x x Ah")


def test_rake_comes_out_of_the_matched_pot_up_to_its_cap():
    nuts = SHOVE | {"oop": {"range": "AA", "bet": "a"}, "rake": "5%"}
    assert solve(Spot(**nuts), target=0.001).ev == pytest.approx((95, 0), abs=0.01)
    called = Spot(**nuts, rake_cap=8).locked("a", "c")
    assert solve(called, target=0.001).ev == pytest.approx((192, -100), abs=0.01)


def test_solving_further_is_the_same_as_not_stopping():
    spot = Spot(**SPOTS["river_paired_3bet_short"]["spot"])
    early = solve(spot, target=0, iterations=15)
    before = early.node("").strategy
    assert solve(early, target=0, iterations=50).ev == solve(spot, target=0, iterations=50).ev
    assert np.array_equal(pickle.loads(pickle.dumps(early)).node("").strategy, before)


def test_an_interrupt_keeps_the_strategy_so_far(ctrl_c):
    def interrupt(task, done, total):
        signal.raise_signal(signal.SIGINT)

    spot = Spot(**SPOTS["river_srp_dry"]["spot"])
    stopped = solve(spot, target=0.01, progress=interrupt)
    same = solve(spot, target=0, iterations=stopped.iterations)
    assert (stopped.interrupted, same.interrupted) == (True, False)
    assert stopped.exploitability_pct == same.exploitability_pct > 0.01
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_progress_only_rises():
    seen = []
    solve(
        Spot(**SPOTS["river_srp_dry"]["spot"]), target=0.05, progress=lambda _, done, total: seen.append(done / total)
    )
    assert len(seen) > 3
    assert seen == sorted(seen)
    assert seen[-1] == 1


def test_a_target_beyond_the_arithmetic_ends_with_a_warning():
    with pytest.warns(KibitzWarning, match="stopped falling"):
        solve(Spot(**SPOTS["river_flush_weighted_combos"]["spot"]), target=1e-9, bits=16)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"target": -1}, "target must be"),
        ({"target": float("nan")}, "target must be"),
        ({"target": 0}, "never reached"),
        ({"bits": 8}, "16 or 32"),
        ({"jobs": 0}, "jobs must be"),
        ({"iterations": -1}, "iterations must be"),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(KibitzError, match=message):
        solve(Spot(**SHOVE), **settings)


def test_a_huge_tree_is_refused_with_what_to_cut():
    sizes = {"bet": "25%,50%,75%,100%,150%", "raise": "50%,100%,3x"}
    with pytest.raises(KibitzError, match=r"needs about [\d.]+ TB") as caught:
        solve(Spot(board="Ks9h4d", pot=20, stack=2000, oop="random", ip="random", **sizes), memory=16)
    assert "one raise size, raise_cap = 1, one bet size on the river" in caught.value.hint


def test_sixteen_bits_are_offered_where_they_would_fit():
    with pytest.raises(KibitzError, match="--bits 16"):
        solve(Spot(**SPOTS["flop_3bet_two_tone"]["spot"]), memory=0.08)
