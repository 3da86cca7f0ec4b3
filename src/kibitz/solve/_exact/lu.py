"""Sparse linear systems in exact rationals."""

from __future__ import annotations

import heapq
from collections.abc import Sequence
from typing import NamedTuple

from flint import fmpq_mat

from kibitz._core.jobs.context import checkpoint
from kibitz.solve._exact.rational import ZERO, Rational, Vector

_DENSE_FROM = 12  # Once even the shortest column is this long and a quarter full, FLINT's dense solver is faster.


class _Step(NamedTuple):
    row: int
    column: int
    pivot: Rational
    rest: Vector
    multiples: Vector


class Factors:
    """Gaussian elimination of a square matrix, shortest row or column first (after Markowitz) to keep it sparse.

    A singular matrix raises ZeroDivisionError, here or in a solve. ``work`` measures the arithmetic of one use.
    """

    def __init__(self, columns: Sequence[Vector]) -> None:
        self._size = len(columns)
        self._rows: dict[int, Vector] = {row: {} for row in range(self._size)}
        self._members = {index: set(column) for index, column in enumerate(columns)}
        for index, column in enumerate(columns):
            for row, entry in column.items():
                self._rows[row][index] = entry
        self._steps: list[_Step] = []
        self._lone_rows = [row for row, entries in self._rows.items() if len(entries) == 1]
        self._shortest = sorted((len(rows), column) for column, rows in self._members.items())
        self.work = sum(map(len, columns))
        while self._members and (pivot := self._next_pivot()) is not None:
            checkpoint()
            self._eliminate(*pivot)
        left = len(self._members)
        self._dense = fmpq_mat(left, left, [row.get(j, ZERO) for row in self._rows.values() for j in self._members])
        self.work += left**3 // 20

    def _next_pivot(self) -> tuple[int, int] | None:
        while self._lone_rows:
            row = self._lone_rows.pop()
            if len(self._rows.get(row, ())) == 1:
                return row, next(iter(self._rows[row]))
        while True:
            length, column = heapq.heappop(self._shortest)
            if column in self._members and len(self._members[column]) == length:
                break
        if length == 0:
            raise ZeroDivisionError("singular matrix")
        if length >= max(_DENSE_FROM, len(self._members) // 4):
            return None
        return min(self._members[column], key=lambda row: len(self._rows[row])), column

    def _eliminate(self, row: int, column: int) -> None:
        rest, members = self._rows.pop(row), self._members
        pivot, multiples = rest.pop(column), {}
        for other in members.pop(column) - {row}:
            entries = self._rows[other]
            multiple = multiples[other] = entries.pop(column) / pivot
            for index, entry in rest.items():
                if value := entries.get(index, ZERO) - multiple * entry:
                    entries[index] = value
                    members[index].add(other)
                else:
                    del entries[index]
                    members[index].discard(other)
            if len(entries) == 1:
                self._lone_rows.append(other)
        for index in rest:
            members[index].discard(row)
            heapq.heappush(self._shortest, (len(members[index]), index))
        self.work += len(rest) * len(multiples)
        self._steps.append(_Step(row, column, pivot, rest, multiples))

    def solve(self, right: Vector) -> list[Rational]:
        """The x with ``matrix @ x == right``."""
        known = [right.get(row, ZERO) for row in range(self._size)]
        for row, _, _, _, multiples in self._steps:
            if value := known[row]:
                for other, multiple in multiples.items():
                    known[other] -= multiple * value
        found = [ZERO] * self._size
        for column, value in zip(self._members, _solve(self._dense, [known[i] for i in self._rows]), strict=True):
            found[column] = value
        for row, column, pivot, rest, _ in reversed(self._steps):
            found[column] = (known[row] - dot(rest, found)) / pivot
        return found

    def solve_transposed(self, right: Vector) -> list[Rational]:
        """The y with ``y @ matrix == right``."""
        known = [right.get(column, ZERO) for column in range(self._size)]
        found = [ZERO] * self._size
        for row, column, pivot, rest, _ in self._steps:
            if known[column]:
                value = found[row] = known[column] / pivot
                for index, entry in rest.items():
                    known[index] -= entry * value
        left = [known[column] for column in self._members]
        for row, value in zip(self._rows, _solve(self._dense.transpose(), left), strict=True):
            found[row] = value
        for row, _, _, _, multiples in reversed(self._steps):
            if multiples:
                found[row] -= dot(multiples, found)
        return found


def dot(sparse: Vector, dense: Sequence[Rational]) -> Rational:
    total = ZERO
    for index, entry in sparse.items():
        if value := dense[index]:
            total += entry * value
    return total


def _solve(matrix: fmpq_mat, right: list[Rational]) -> list[Rational]:
    return list(matrix.solve(fmpq_mat(len(right), 1, right)).entries()) if right else []
