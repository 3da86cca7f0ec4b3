"""What a computed name or index can turn out to be, so that a state has room for it and for little else."""

from __future__ import annotations

import functools

from kibitz.rules import _expressions as e
from kibitz.rules import _limits as limits
from kibitz.rules import _statements as s
from kibitz.rules._expressions import Expr, Type
from kibitz.rules._program import Program

_ANY_NUMBER = (limits.INT_MIN, limits.INT_MAX)


class Bounds:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._intervals: dict[Expr, tuple[int, int]] = {}

    def names(self, expr: Expr) -> frozenset[str]:
        """Every name that a name, or a list of names, can be."""
        match expr:
            case e.Const(value=value):
                return frozenset(map(str, value if isinstance(value, tuple) else [value]))
            case e.Var(variable=variable):
                return self.names(variable.source)
            case e.Filter(items=items):
                return self.names(items)
            case e.Attribute(key=e.Const(value=key)):
                return frozenset(["", *(card.get(str(key)) for card in self._program.cards)])
            case e.Attribute():
                return frozenset(["", *(value for card in self._program.cards for _, value in card.attributes)])
        return self._stored_names

    @functools.cached_property
    def _stored_names(self) -> frozenset[str]:
        """Whatever any ``str`` slot can hold."""
        self._stored_names = frozenset()  # A slot that is copied to another adds nothing new.
        stores = [x.value for x in self._program.walk() if isinstance(x, s.Store) and x.value.type is Type.STR]
        return frozenset([""]).union(*map(self.names, stores))

    def interval(self, expr: Expr) -> tuple[int, int]:
        """The least and the greatest that a number, or a list of numbers, can be."""
        if expr not in self._intervals:
            low, high = self._interval(expr)
            self._intervals[expr] = (low, high) if low >= limits.INT_MIN and high <= limits.INT_MAX else _ANY_NUMBER
        return self._intervals[expr]

    def _interval(self, expr: Expr) -> tuple[int, int]:
        match expr:
            case e.Const(value=value):
                numbers = [int(x) for x in (value if isinstance(value, tuple) else [value])]
                return min(numbers), max(numbers)
            case e.Var(variable=variable):
                return self.interval(variable.source)
            case e.Filter(items=items):
                return self.interval(items)
            case e.Range(low=low, high=high) | e.Random(low=low, high=high):
                return self.interval(low)[0], self.interval(high)[1]
            case e.NumberOf():
                return 0, self._program.players - 1
            case e.Arithmetic(operator="+", operands=terms):
                lows, highs = zip(*map(self.interval, terms), strict=True)
                return sum(lows), sum(highs)
            case e.Arithmetic(operator="-", operands=(left, right)):
                return self.interval(left)[0] - self.interval(right)[1], self.interval(left)[1] - self.interval(right)[
                    0
                ]
        return _ANY_NUMBER
