from fractions import Fraction

import pytest
import sympy

from kibitz.poker._classroom.bluff import bluff_chart
from kibitz.poker._classroom.vnm import solve_vnm
from kibitz.poker._classroom.vnm_formulas import derive_vnm
from kibitz.solve import ExtensiveForm, InformationSet, best_response, solve
from tests.solve.solve_reference import PUBLISHED


@pytest.fixture(scope="module")
def formulas():
    return derive_vnm()


def span(ends):
    return ends[0] if ends[0] == ends[1] else ends


@pytest.mark.parametrize(("name", "published"), PUBLISHED["vnm"].items())
def test_every_published_vnm_figure(name, published):
    found = solve_vnm(*name.split(",")).to_json()
    assert published == {
        "value": found["value"],
        "ann_raise_range": list(map(span, found["raise_ranges"])),
        "beth_call_range": list(map(span, found["call_ranges"])),
        "ann_raise_sum": span(found["raise_total"]),
        "beth_call_sum": span(found["call_total"]),
    }


def test_the_smallest_decks():
    assert solve_vnm(1, 2, 1, 2).value == solve_vnm(2, 1, 1, 2).value == 0
    assert solve_vnm(2, 1, 1, 2).calls == (0, 1)


def test_the_formulas_are_prisners(formulas):
    published = PUBLISHED["formulas"]
    table = published["normal_form"]
    pairs = [
        (formulas.p, published["p_star"]),
        (formulas.q, published["q_star"]),
        (formulas.value, published["value_below_threshold"]),
        (formulas.threshold, published["threshold"]),
    ]
    for ours, theirs in zip(formulas.normal_form.entries, table["numerators"], strict=True):
        pairs += [(a, f"({b})/({table['denominator']})") for a, b in zip(ours, theirs, strict=True)]
    for ours, theirs in zip(formulas.reduced_form.entries, published["reduced_form"]["entries"], strict=True):
        pairs += zip(ours, theirs, strict=True)
    assert [sympy.cancel(ours - sympy.sympify(theirs)) for ours, theirs in pairs] == [0] * 24
    assert (formulas.pure_equilibrium, formulas.pure_value, formulas.mixed) == (("CR", "FC"), 0, None)


@pytest.mark.parametrize("numbers", [(2, 4, 5), (3, 5, 8), (7, 3, 4), (3, 3, 5), (5, 1, 2)])
def test_the_formulas_agree_with_the_solver(formulas, numbers):
    given, game = dict(zip(sympy.symbols("r m n"), numbers, strict=True)), solve_vnm(2, *numbers)
    if sympy.Rational(numbers[2], numbers[1]) < formulas.threshold.subs(given):
        found = [Fraction(str(each.subs(given))) for each in (formulas.value, formulas.p, formulas.q)]
        assert found == [game.value, 1 - game.raises[0], 1 - game.calls[0]]
    else:
        assert game.value == formulas.pure_value


def test_some_letters_and_some_numbers():
    assert derive_vnm(4, "a", "b").threshold == sympy.Rational(7, 4)
    assert derive_vnm("k", 1, 2).to_json()["value"] == "0"


def test_contour_lines_lie_at_their_levels():
    heights = (
        lambda r, x: (2 * r - 1 - r * x) / (r - 1),
        lambda r, x: r * (x - 1) / (r - 1),
        lambda r, x: r * (x - 1) * (2 * r - 1 - r * x) / ((4 * r - 2) * (r - 1)),
    )
    maps = derive_vnm().maps
    assert [contour.heights[0][-1] for contour in maps] == [1, 1, 0]  # Above the threshold: CR against FC.
    for contour, height in zip(maps, heights, strict=True):
        assert len(contour.lines) >= 4
        assert all(height(*point) == pytest.approx(level) for level, line in contour.lines for point in line)
        assert contour.heights[10][5] == pytest.approx(height(contour.copies[10], contour.ratios[5]))


def river(sizes, nuts):
    """The bettor may check, or bet any of the sizes. Payoffs are shares of a pot of 1."""
    answers = [InformationSet(1, str(size), ("fold", "call")) for size in sizes]
    nodes = [InformationSet(-1, "", ("nuts", "loser"), (nuts, 1 - nuts))]
    for hand, wins in (("nuts", 1), ("loser", 0)):
        nodes += [InformationSet(0, hand, ("check", *map(str, sizes))), wins]
        for size, answer in zip(sizes, answers, strict=True):
            nodes += [answer, 1, 1 + size if wins else -size]
    endings = (n if isinstance(n, InformationSet) else (Fraction(n), 1 - Fraction(n)) for n in nodes)
    return ExtensiveForm("river", ("Bettor", "Caller"), tuple(endings))


@pytest.mark.parametrize("nuts", ["1/5", "1/2", "9/10"])
def test_zolotows_chart_and_the_solvers(nuts):
    for row, published in zip(bluff_chart(nuts=nuts).rows, PUBLISHED["river"], strict=True):
        keys = ("bet_over_pot", "value_share", "bluff_share", "mdf", f"pot_share_nuts_{nuts}")
        assert list(map(str, (row.size, row.value_share, row.bluff_share, row.defence, row.value))) == [
            published[k] for k in keys
        ]
        assert str(row.bluff_share / row.value_share) == published["bluffs_per_value_bet"]
        solution, size = solve(river([row.size], Fraction(nuts))), str(row.size)
        found = solution.value, solution.strategy(0)["loser"][size], solution.strategy(1)[size]["call"]
        assert found == (row.value, row.bluff_rate, row.call_rate)


def test_pot_and_bet_in_chips():
    chart = bluff_chart([50, "50%"], pot=100)
    assert [row.value * chart.pot for row in chart.rows] == [Fraction(200, 3)] * 2
    assert chart.rows[0].pot_odds == Fraction(50, 200)


@pytest.mark.parametrize(("folds", "advice"), [("40%", "always"), ("20%", "indifferent"), ("10%", "never")])
def test_bluffing_against_a_fold_rate(folds, advice):
    chart = bluff_chart("1/4", fold_rate=folds)
    response = best_response(river([Fraction(1, 4)], Fraction(1, 2)), 1, {"1/4": {"fold": folds}})
    assert (chart.rows[0].bluffing.advice, chart.rows[0].bluffing.gain) == (
        advice,
        response.gain - response.passive_gain,
    )
    assert folds != "40%" or chart.rows[0].bluffing.profit == Fraction(1, 4)


def test_calling_against_a_bluff_rate():
    calling = [bluff_chart(1, bluff_rate=rate).rows[0].calling for rate in ("1/2", "1/3", 0)]
    assert [(each.advice, each.profit) for each in calling] == [
        ("always", Fraction(1, 2)),
        ("indifferent", 0),
        ("never", -1),
    ]
    assert [each.gain for each in calling] == [Fraction(1, 4), 0, Fraction(1, 2)]


@pytest.mark.parametrize(("nuts", "size"), [("1/4", "3"), ("1/2", "3"), ("11/20", "3"), ("7/10", "3/4")])
def test_the_best_size_earns_what_a_free_choice_of_sizes_does(nuts, size):
    best = bluff_chart(nuts=nuts, stack=3).best
    assert best.size == Fraction(size)
    assert best.value == solve(river([Fraction(k, 4) for k in range(1, 13)], Fraction(nuts))).value
