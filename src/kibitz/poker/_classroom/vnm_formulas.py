"""VNM Poker with two card values, derived in terms of r, m and n from the deal and the payoffs."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from itertools import permutations, product
from typing import Any, TypeAlias

import numpy as np
import sympy

from kibitz._core.errors import KibitzError
from kibitz._core.result import Result
from kibitz.poker._classroom.vnm import (
    MAX_COPIES,
    VnmSolution,
    amount,
    is_letter,
    second_card,
    solve_vnm,
    stakes,
    whole,
    winnings,
)
from kibitz.solve import Removal
from kibitz.solve.internal import Typed

Expression: TypeAlias = Any
"""A SymPy expression."""

_COPIES, _ANTE, _STAKE = _SYMBOLS = tuple(sympy.Dummy(name, positive=True) for name in "rmn")
_MAPPED_COPIES, _MAPPED_RATIOS = (2.0, 10.0), (1.0, 2.0)
_CELLS = 48


@dataclass(frozen=True)
class FormulaTable:
    """Ann's payoffs. A strategy's first letter is the action with a 1, and its second the action with a 2."""

    rows: tuple[str, ...]
    columns: tuple[str, ...]
    entries: tuple[tuple[Expression, ...], ...]

    def to_json(self) -> dict[str, Any]:
        payoffs = [[str(entry) for entry in row] for row in self.entries]
        return {"rows": list(self.rows), "columns": list(self.columns), "payoffs": payoffs}


@dataclass(frozen=True)
class ContourMap:
    """A quantity over r and n/m. ``heights[i][j]`` is at ``copies[i]`` and ``ratios[j]``; lines are (r, n/m) points."""

    name: str
    copies: tuple[float, ...]
    ratios: tuple[float, ...]
    heights: tuple[tuple[float, ...], ...]
    lines: tuple[tuple[float, tuple[tuple[float, float], ...]], ...]
    threshold: tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class VnmFormulas(Result):
    """The solution as SymPy expressions, for r of at least 2 and n above m.

    While n/m is below ``threshold``, Ann checks a 1 with probability ``p``, Beth folds a 1 with probability ``q``, and
    Ann wins ``value``. From there on the pair ``pure_equilibrium`` is optimal, and worth ``pure_value``.
    ``example`` is a game below the threshold, solved in numbers. ``maps`` do not depend on the arguments.
    """

    copies: Expression
    ante: Expression
    stake: Expression
    normal_form: FormulaTable
    removals: tuple[Removal, ...]
    reduced_form: FormulaTable
    threshold: Expression
    p: Expression
    q: Expression
    value: Expression
    pure_equilibrium: tuple[str, str]
    pure_value: Expression
    example: VnmSolution
    maps: tuple[ContourMap, ...]

    @property
    def mixed(self) -> bool | None:
        """Whether n/m is below the threshold, or None if that depends on the letters."""
        room = sympy.cancel(self.threshold - self.stake / self.ante)
        if room.is_number:
            return bool(room > 0)
        far = sympy.limit(room, self.copies, sympy.oo) if room.free_symbols == {self.copies} else 1
        return None if far > 0 else False

    def _fields(self) -> dict[str, Any]:
        names = ("threshold", "p", "q", "pure_value")
        return {
            "S": 2,
            **{name: str(each) for name, each in zip("rmn", (self.copies, self.ante, self.stake), strict=True)},
            "normal_form": self.normal_form.to_json(),
            "dominance": [{"player": s.player, "strategy": s.strategy, "by": next(iter(s.by))} for s in self.removals],
            "reduced_form": self.reduced_form.to_json(),
            **{name: str(getattr(self, name)) for name in names},
            "value": str(self.pure_value if self.mixed is False else self.value),
            "mixed": self.mixed,
            "pure_equilibrium": list(self.pure_equilibrium),
        }


def derive_vnm(copies: Typed = "r", ante: Typed = "m", stake: Typed = "n") -> VnmFormulas:
    """Derive the solution of VNM Poker(2, r, m, n). Each argument is a letter or a number."""
    given = _arguments(copies, ante, stake)
    table = _normal_form()
    removals, reduced = _eliminate(table)
    (top_left, top_right), (bottom_left, bottom_right) = reduced.entries
    p, q = sympy.symbols("p q")
    # Each player mixes so that the other's two strategies earn the same.
    (p_star,) = sympy.solve(p * (top_left - top_right) + (1 - p) * (bottom_left - bottom_right), p)
    (q_star,) = sympy.solve(q * (top_left - bottom_left) + (1 - q) * (top_right - bottom_right), q)
    value = q_star * top_left + (1 - q_star) * top_right
    (threshold,) = sympy.solve(p_star.subs(_ANTE, 1), _STAKE)
    row, column = _saddle(reduced, threshold)

    def written(expression: Expression) -> Expression:
        return sympy.factor(expression.subs(given))

    def written_table(each: FormulaTable) -> FormulaTable:
        return FormulaTable(each.rows, each.columns, tuple(tuple(map(written, line)) for line in each.entries))

    quantities = {
        "p*": (p_star, 1 - row),
        "q*": (q_star, 1 - column),
        "value per ante": (value / _ANTE, reduced.entries[row][column] / _ANTE),
    }
    return VnmFormulas(
        copies=given[_COPIES],
        ante=given[_ANTE],
        stake=given[_STAKE],
        normal_form=written_table(table),
        removals=removals,
        reduced_form=written_table(reduced),
        threshold=written(threshold),
        p=written(p_star),
        q=written(q_star),
        value=written(value),
        pure_equilibrium=(reduced.rows[row], reduced.columns[column]),
        pure_value=written(reduced.entries[row][column]),
        example=_example(given, threshold),
        maps=tuple(_contour_map(name, *sides, threshold) for name, sides in quantities.items()),
    )


def _arguments(copies: Typed, ante: Typed, stake: Typed) -> dict[Expression, Expression]:
    letters = [str(each).strip() for each in (copies, ante, stake) if is_letter(each)]
    if len(set(letters)) < len(letters):
        raise KibitzError("R, M and N need different letters")
    if not is_letter(copies) and whole(copies, "R, the number of copies,", MAX_COPIES) < 2:
        raise KibitzError("formulas need R of at least 2", hint="with one copy each player knows the other's card")
    if not is_letter(ante) and not is_letter(stake):
        stakes(ante, stake)
    return {
        symbol: sympy.Symbol(str(each).strip()) if is_letter(each) else sympy.Rational(amount(each, name))
        for symbol, each, name in zip(_SYMBOLS, (copies, ante, stake), "RMN", strict=True)
    }


def _normal_form() -> FormulaTable:
    rows, columns = (tuple(map("".join, product(letters, repeat=2))) for letters in ("CR", "FC"))

    def payoff(anns: str, beths: str) -> Expression:
        total = 0
        for ann, beth in product((0, 1), repeat=2):
            won = winnings(ann, beth, _ANTE, _STAKE)
            result = won.check if anns[ann] == "C" else won.fold if beths[beth] == "F" else won.call
            total += second_card(2, _COPIES, ann, beth) / 2 * result
        return sympy.cancel(total)

    return FormulaTable(rows, columns, tuple(tuple(payoff(row, column) for column in columns) for row in rows))


def _never_negative(expression: Expression, least_stake: Expression = _ANTE) -> bool:
    """A proof for every r >= 2 and n >= ``least_stake``: write each as its bound plus a non-negative term."""
    more_copies, more_stake = sympy.symbols("a b", nonnegative=True)
    shifted = expression.subs(_STAKE, least_stake + more_stake).subs(_COPIES, 2 + more_copies)
    return bool(sympy.factor(shifted).is_nonnegative)


def _eliminate(table: FormulaTable) -> tuple[tuple[Removal, ...], FormulaTable]:
    """Remove the strategies that are weakly dominated whatever r, m and n are."""
    removals, kept = [], []
    by_column = tuple(tuple(-entry for entry in column) for column in zip(*table.entries, strict=True))
    for player, (names, lines) in enumerate(((table.rows, table.entries), (table.columns, by_column))):
        beaten_by = {
            worse: better
            for worse, better in permutations(range(len(names)), 2)
            if all(_never_negative(a - b) for a, b in zip(lines[better], lines[worse], strict=True))
        }
        removals += [Removal(1, player, names[k], "weak", {names[by]: Fraction(1)}) for k, by in beaten_by.items()]
        kept.append([k for k in range(len(names)) if k not in beaten_by])
    entries = tuple(tuple(table.entries[i][j] for j in kept[1]) for i in kept[0])
    rows, columns = tuple(table.rows[i] for i in kept[0]), tuple(table.columns[j] for j in kept[1])
    return tuple(removals), FormulaTable(rows, columns, entries)


def _saddle(reduced: FormulaTable, threshold: Expression) -> tuple[int, int]:
    """The cell that is best for both players from the threshold on."""
    cells, least = reduced.entries, threshold * _ANTE
    return next(
        (i, j)
        for i, j in product((0, 1), repeat=2)
        if _never_negative(cells[i][j] - cells[1 - i][j], least)
        and _never_negative(cells[i][1 - j] - cells[i][j], least)
    )


def _example(given: dict[Expression, Expression], threshold: Expression) -> VnmSolution:
    """Prisner's (2, 4, 2, 3), moved only as far as the given numbers require."""
    copies, ante, stake = (Fraction(str(given[s])) if given[s].is_number else None for s in _SYMBOLS)
    copies = copies or Fraction(4)
    ratio = Fraction(3, 2) if threshold.subs(_COPIES, int(copies)) > sympy.Rational(3, 2) else Fraction(5, 4)
    ante = ante or (stake / ratio if stake else Fraction(ratio.denominator))
    return solve_vnm(2, int(copies), ante, stake or ante * ratio)


def _contour_map(name: str, quantity: Expression, beyond: Expression, threshold: Expression) -> ContourMap:
    """``quantity`` holds below the threshold, and the number ``beyond`` from there on."""
    height = sympy.factor(quantity.subs(_ANTE, 1))
    at, limit = sympy.lambdify((_COPIES, _STAKE), height), sympy.lambdify(_COPIES, threshold)
    middles = (np.arange(_CELLS) + 0.5) / _CELLS
    copies, ratios = (low + (high - low) * middles for low, high in (_MAPPED_COPIES, _MAPPED_RATIOS))
    heights = np.where(ratios < limit(copies)[:, None], at(copies[:, None], ratios), float(beyond))
    step = 0.2 if heights.max() > 0.5 else 0.01
    level = sympy.Dummy("level", real=True)
    along = np.linspace(*_MAPPED_COPIES, 16 * _CELLS)
    lines = []
    for root in sympy.solve(height - level, _STAKE, check=False):
        ratio_at = sympy.lambdify((_COPIES, level), root)
        for each in np.arange(1, np.ceil(heights.max() / step - 0.01)) * step:
            with np.errstate(invalid="ignore"):
                points = [(float(r), float(n)) for r, n in zip(along, ratio_at(along, each), strict=True) if n >= 1]
            if points:
                lines.append((round(float(each), 2), (*points[:24], *points[24:-1:12], points[-1])))
    edge = tuple((float(r), float(limit(r))) for r in np.linspace(*_MAPPED_COPIES, _CELLS))
    grid = tuple(map(tuple, heights.tolist()))
    return ContourMap(name, tuple(copies.tolist()), tuple(ratios.tolist()), grid, tuple(lines), edge)
