"""Linear programs in exact rationals.

HiGHS finds a basis in floats, and the basis is solved again exactly. Nearly always that proves it optimal. Where
rounding hid something, exact simplex pivots finish the job.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from kibitz._core.jobs.context import checkpoint
from kibitz.solve._exact import highs
from kibitz.solve._exact.lu import Factors, dot
from kibitz.solve._exact.rational import ONE, ZERO, Rational, Vector

_MAX_WORK = 5_000_000  # Rational operations spent on pivots: some seconds.
_MIN_PIVOTS = 5


class TooSlowError(ArithmeticError):
    """The floats led so far from the optimum that exact pivots would take too long."""


@dataclass(frozen=True)
class Program:
    """Maximise ``cost @ x`` where ``matrix @ x <= right``. The program must be feasible and bounded.

    The rows from ``inequalities`` on hold with equality. The columns before ``signed`` are at least 0, the rest free.
    """

    columns: Sequence[Vector]
    rows: int
    inequalities: int
    signed: int
    right: Vector
    cost: Vector


@dataclass(frozen=True)
class Optimum:
    value: Rational
    primal: list[Rational]
    dual: list[Rational]


def maximise(program: Program) -> Optimum:
    """An optimal vertex and its dual solution."""
    if (basis := _float_basis(program)) is not None:
        with suppress(ZeroDivisionError):  # Only rounding made the basis invertible.
            return pivot_to_optimum(program, basis)
    return pivot_to_optimum(program, [len(program.columns) + row for row in range(program.rows)])


def _float_basis(program: Program) -> list[int] | None:
    width, columns = len(program.columns), program.columns
    entries = [float(entry) for column in columns for entry in column.values()]
    rows, starts = [row for column in columns for row in column], np.cumsum([0, *map(len, columns)])
    cost, upper = np.zeros(width), np.zeros(program.rows)
    for dense, vector in ((cost, program.cost), (upper, program.right)):
        dense[list(vector)] = [float(entry) for entry in vector.values()]
    solver = highs.load(
        cost / (np.abs(cost).max() or 1.0),
        sparse.csc_array((entries, rows, starts), shape=(program.rows, width)),
        (np.where(np.arange(program.rows) < program.inequalities, -np.inf, upper), upper),
        (np.where(np.arange(width) < program.signed, 0.0, -np.inf), np.full(width, np.inf)),
        "dual",
    )
    highs.run(solver)
    basis = highs.basic_variables(solver)
    return basis if basis is not None and len(basis) == program.rows else None


def pivot_to_optimum(program: Program, basis: list[int]) -> Optimum:
    """Pivot from any basis, by Bland's rule, which cannot cycle. A row's slack is numbered after the columns."""
    tableau, cost = _Tableau(program, basis), program.cost
    if tableau.infeasible() is not None:
        # With costs shifted so that no column improves, the dual simplex method leads to a feasible basis.
        reduced = tableau.reduced_costs(cost, tableau.dual(cost))
        shifted = cost | {j: cost.get(j, ZERO) - gain for j, gain in reduced.items() if tableau.improves(j, gain)}
        while (position := tableau.infeasible()) is not None:
            tableau.exchange(position, tableau.dual_ratio_test(position, shifted))
    while True:
        dual = tableau.dual(cost)
        gains = tableau.reduced_costs(cost, dual)
        entering = next((j for j, gain in gains.items() if tableau.improves(j, gain)), None)
        if entering is None:
            values = dict(zip(tableau.basis, tableau.values, strict=True))
            primal = [values.get(j, ZERO) for j in range(len(program.columns))]
            return Optimum(dot(cost, primal), primal, dual)
        tableau.exchange(tableau.ratio_test(entering, rising=gains[entering] > 0), entering)


class _Tableau:
    """A basis and its solution. Every other variable is 0. An equation's slack is *fixed* at 0."""

    def __init__(self, program: Program, basis: list[int]) -> None:
        width = len(program.columns)
        self._columns = [*program.columns, *({row: ONE} for row in range(program.rows))]
        self._free = range(program.signed, width)
        self._first_fixed = width + program.inequalities
        self._right = program.right
        self._work = self._pivots = 0
        self.basis = list(basis)
        self._factorise()

    def _factorise(self) -> None:
        checkpoint()
        self._factors = Factors([self._columns[j] for j in self.basis])
        self.values = self._factors.solve(self._right)

    def exchange(self, position: int, entering: int) -> None:
        self._work += self._factors.work + sum(map(len, self._columns))
        self._pivots += 1
        if self._work > _MAX_WORK and self._pivots > _MIN_PIVOTS:
            raise TooSlowError
        self.basis[position] = entering
        self._factorise()

    def dual(self, cost: Vector) -> list[Rational]:
        return self._factors.solve_transposed({k: cost[j] for k, j in enumerate(self.basis) if j in cost})

    def reduced_costs(self, cost: Vector, dual: list[Rational]) -> Vector:
        """The gain from a unit of each variable that may enter, in order."""
        basic = set(self.basis)
        return {j: cost.get(j, ZERO) - dot(self._columns[j], dual) for j in range(self._first_fixed) if j not in basic}

    def improves(self, variable: int, gain: Rational) -> bool:
        return bool(gain) and (gain > 0 or variable in self._free)

    def infeasible(self) -> int | None:
        """The position of the first basic variable that is out of bounds."""
        wrong = (
            (j, position)
            for position, (j, value) in enumerate(zip(self.basis, self.values, strict=True))
            if value and (j >= self._first_fixed or (value < 0 and j not in self._free))
        )
        return min(wrong, default=(0, None))[1]

    def dual_ratio_test(self, position: int, cost: Vector) -> int:
        row = self._factors.solve_transposed({position: ONE if self.values[position] > 0 else -ONE})
        gains = self.reduced_costs(cost, self.dual(cost))
        rates = ((j, dot(self._columns[j], row)) for j in gains)
        return min((abs(gains[j] / rate), j) for j, rate in rates if self.improves(j, rate))[1]

    def ratio_test(self, entering: int, *, rising: bool) -> int:
        rates = self._factors.solve(self._columns[entering])
        *_, leaving = min(
            (value / abs(rate), j, position)
            for position, (j, value, rate) in enumerate(zip(self.basis, self.values, rates, strict=True))
            if rate and j not in self._free and (j >= self._first_fixed or (rate > 0) == rising)
        )
        return leaving
