import random
from fractions import Fraction

import pytest

from kibitz import KibitzError
from kibitz.poker._classroom.vnm import solve_vnm
from kibitz.solve import (
    best_response,
    eliminate_dominated,
    load_game,
    normal_form,
    pure_equilibria,
    solve,
    to_behaviour,
    to_mixed,
)
from kibitz.solve._formats.gambit_reader import parse_gambit
from tests.solve.solve_reference import PUBLISHED, expected, matrix_value, pure_strategies, random_tree


@pytest.fixture(scope="module")
def vnm():
    return solve_vnm(2, 4, 2, 3).solution.game


def table(rows, columns, payoffs):
    return parse_gambit(f'NFG 1 R "t" {{ "A" "B" }} {{ {rows} {columns} }} {payoffs}', "table")


def test_prisners_normal_form_and_its_reduction(vnm):
    found, published = normal_form(vnm), PUBLISHED["formulas"]["normal_form"]
    assert [list(names) for names in found.strategies] == [published["rows"], published["columns"]]
    assert [[str(found.payoff(i, j)[0]) for j in range(4)] for i in range(4)] == published["at_2_4_2_3"]
    assert eliminate_dominated(vnm).remaining.strategies == (("CR", "RR"), ("FC", "CC"))
    assert {step.kind for step in eliminate_dominated(vnm, weak=False).steps} == {"strict"}
    assert pure_equilibria(vnm) == []


def test_a_pure_equilibrium_from_the_threshold_on():
    assert ("CR", "FC") in pure_equilibria(solve_vnm(2, 4, 4, 7).solution.game)


def test_kuhn_reduces_as_in_his_paper():
    assert tuple(map(len, normal_form(load_game("kuhn")).strategies)) == (27, 64)
    assert tuple(map(len, eliminate_dominated(load_game("kuhn")).remaining.strategies)) == (8, 4)


def test_dominance_round_by_round_in_a_game_that_is_not_constant_sum():
    game = table(2, 3, "1 0 0 3 1 2 0 1 0 1 2 0")
    steps = [(s.round, s.player, s.strategy, s.kind, *s.by) for s in eliminate_dominated(game).steps]
    assert steps == [(1, 1, "3", "strict", "2"), (2, 0, "2", "strict", "1"), (3, 1, "1", "strict", "2")]
    assert pure_equilibria(game) == [("1", "2")]


def test_dominance_by_a_mixture_and_equal_strategies():
    (step,) = eliminate_dominated(table(3, 2, "3 -3 0 0 1 -1 0 0 3 -3 1 -1")).steps
    assert (step.strategy, step.kind, step.by) == ("3", "strict", {"1": Fraction(1, 2), "2": Fraction(1, 2)})
    assert [(s.strategy, s.kind) for s in eliminate_dominated(table(2, 1, "1 0 1 0")).steps] == [("2", "equal")]


@pytest.mark.parametrize("seed", range(25))
def test_the_normal_form_and_mixtures_of_a_random_tree(seed):
    generator = random.Random(seed)
    tree = random_tree(generator)
    found, value = normal_form(tree), solve(tree).value
    rows, columns = found.strategies
    assert matrix_value(
        [[found.payoff(i, j)[0] for j in range(len(columns))] for i in range(len(rows))]
    ) == pytest.approx(value)
    assert solve(eliminate_dominated(found).remaining).value == value
    behaviours = [
        {
            moves.label: {"a": (share := Fraction(generator.randint(0, 5), 5)), "b": 1 - share}
            for moves in tree.information_sets(player)
        }
        for player in (0, 1)
    ]
    mixed = [to_mixed(tree, player, behaviours[player]) for player in (0, 1)]
    in_table = sum(
        p * q * found.payoff(rows.index(row), columns.index(column))[0]
        for row, p in mixed[0].items()
        for column, q in mixed[1].items()
    )
    assert in_table == expected(tree, behaviours) == expected(tree, [to_behaviour(tree, p, mixed[p]) for p in (0, 1)])
    response = best_response(tree, 0, behaviours[0])
    least = min(expected(tree, (behaviours[0], pure)) for pure in pure_strategies(tree, 1))
    assert (response.value, response.gain) == (1 - least, value - least)
    assert expected(tree, (behaviours[0], response.reply)) == least
    assert response.risk == max(expected(tree, (pure, response.reply)) for pure in pure_strategies(tree, 0)) - value


def test_prisners_mixture_as_a_behaviour(vnm):
    behaviour = to_behaviour(vnm, "ann", {"CR": "60%", "rr": 0.4})
    assert behaviour == {"1": {"check": Fraction(3, 5), "raise": Fraction(2, 5)}, "2": {"check": 0, "raise": 1}}
    assert to_mixed(vnm, 0, behaviour) == {"CR": Fraction(3, 5), "RR": Fraction(2, 5)}


def test_what_never_bluffing_loses(vnm):
    response = best_response(vnm, "Ann", {"1": {"check": 1}})
    assert (response.value, response.gain, response.passive_gain) == (0, Fraction(2, 21), 0)
    assert response.reply["1: raise"]["fold"] == 1


@pytest.mark.parametrize(
    ("strategy", "message"),
    [
        ({"1": {"check": "1/2", "raise": "1/3"}}, "sum to 5/6, not 1"),
        ({"1": {"chek": 1}}, "did you mean check"),
        ({"7": {"check": 1}}, "unknown situation '7'"),
        ({"1": {"check": 30}}, "write 30%"),
        ({"1": {"check": float("nan")}}, "must be a number"),
        ({"1": {"check": 1}}, "does not say what Ann does at '2'"),
    ],
)
def test_a_bad_strategy(vnm, strategy, message):
    with pytest.raises(KibitzError, match=message):
        to_mixed(vnm, 0, strategy)
