import numpy as np
import pytest

from kibitz import KibitzError
from kibitz.poker.postflop import PostflopSolution, Spot, best_response, solve

SHOVE = Spot(board="Kd8c5h3s2c", pot=100, stack=100, oop={"range": "AA,JTs", "bet": "a"}, ip="QQ")
TURN = Spot(board="Jc8c4c2c", pot=100, stack=200, oop="AA,KQs,76s", ip="QQ,AJs,T9s", bet="50%")


@pytest.mark.parametrize("bits", [16, 32])
def test_nobody_bluffs_a_player_who_always_calls(bits):
    solution = solve(SHOVE.locked("b100", "call"), target=0.01, bits=bits)
    assert solution.ev[0] == pytest.approx(120, abs=0.02)
    assert solution.node().play("AA").frequencies["b100"] == pytest.approx(1, abs=1e-3)
    assert solution.node().play("JTs").frequencies["b100"] == pytest.approx(0, abs=1e-3)
    assert solution.node("a").locked.all()


def test_best_response_and_its_gain(tmp_path):
    # Against 70% folds, a bluff earns 70 - 30 and aces 100 + 30. The equilibrium bluffs three of its four JTs.
    solution = best_response(SHOVE.locked("a", {"f": "70%", "c": 0.3}), target=0.001)
    exploit = solution.exploit
    assert exploit.player == "oop"
    assert (exploit.ev, exploit.equilibrium_ev, exploit.gain) == pytest.approx((94, 90, 4), abs=0.01)
    assert exploit.unadjusted_ev == pytest.approx(0.6 * 130 + 0.3 * 40, abs=0.01)
    assert solution.node().frequencies["b100"] == 1
    solution.save(tmp_path / "s")
    assert PostflopSolution.load(tmp_path / "s").exploit == exploit


def test_hands_that_are_not_locked_adapt():
    # With a third of the queens always calling, a quarter of the rest make up the half that must.
    node = solve(SHOVE.locked("a", "c", hands="QsQh,QsQd"), target=0.001).node("a")
    assert node.play("QsQh").frequencies["c"] == 1
    assert node.frequencies["c"] == pytest.approx(0.5, abs=0.005)
    assert node.locked.sum() == 2


def test_a_later_lock_overrides_an_earlier_one():
    node = solve(SHOVE.locked("a", "f").locked("a", "c", hands="QhQd")).node("a")
    assert node.strategy[:, 1].tolist() == [0, 0, 0, 1, 0, 0]


def test_a_lock_on_one_card_leaves_its_twins_alone():
    solution = solve(TURN.locked("x x 3h", "b50"), target=0.05)
    assert solution.node("x x 3h").frequencies["b50"] == pytest.approx(1)
    assert solution.node("x x 3d").frequencies == pytest.approx(solution.node("x x 3s").frequencies)
    assert solution.node("x x 3d").frequencies["b50"] < 0.99
    assert not solution.node("x x 3d").locked.any()


def test_a_lock_on_every_card_holds_after_saving(tmp_path):
    solve(TURN.locked("x x * b50", "f=25% c=75%"), iterations=5).save(tmp_path / "s.kibitz")
    solution = solve(tmp_path / "s.kibitz", target=0.05)
    for card in ("3h", "Ac", "Qs"):
        assert np.allclose(solution.node(f"x x {card} b50").strategy, [0.25, 0.75])


def test_a_baseline_carries_over_when_a_lock_splits_the_suits():
    baseline = solve(TURN, target=0.05)
    answer = best_response(TURN.locked("x x 3h b50", "f", hands="QsQh"), baseline=baseline)
    for line in ("x", "b50", "x x 3d b50", "b50 c As x"):
        np.testing.assert_array_equal(answer.node(line).strategy, baseline.node(line).strategy)
    assert answer.exploit.ev >= baseline.best_response_ev[0] - 0.05
    assert answer.ev[0] == pytest.approx(answer.best_response_ev[0])


@pytest.mark.parametrize(
    ("lock", "message"),
    [
        (("b50", "c"), "choose x or b100"),
        (("a", "x"), "choose f or c"),
        (("a", {"f": 0.5}), "add up to 100%, not 50%"),
        (("a", {"f": 60, "c": 40}), 'write "60%"'),
        (("a c", "c"), "nobody is left to act"),
        (("a", "c", "KK"), "holds none of the locked hands"),
        (("a", "c", "QQ:0.5"), "take no weights"),
    ],
)
def test_bad_locks(lock, message):
    with pytest.raises(KibitzError, match=message):
        solve(SHOVE.locked(*lock))


def test_a_best_response_needs_one_locked_player_and_its_own_baseline():
    with pytest.raises(KibitzError, match="locks neither"):
        best_response(SHOVE)
    with pytest.raises(KibitzError, match="locks both"):
        best_response(SHOVE.locked("", "a").locked("a", "c"))
    with pytest.raises(KibitzError, match="same spot"):
        best_response(SHOVE.locked("a", "c"), baseline=solve(TURN, iterations=1))
