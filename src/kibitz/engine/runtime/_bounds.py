"""What a computed name or index can turn out to be, so that a state has room for it and for little else."""

from __future__ import annotations

import functools
import itertools

from kibitz._core.errors import KibitzError
from kibitz.rules import limits
from kibitz.rules.analysis import name_stores, returned_key, sources, ultimate_sources
from kibitz.rules.ir import Program
from kibitz.rules.ir import expressions as e
from kibitz.rules.ir.effects import Binds
from kibitz.rules.ir.expressions import Expr, Type

MAX_NODES = 200_000
MAX_COMPUTED_NAMES = 100_000

_ANY_NUMBER = (limits.INT_MIN, limits.INT_MAX)
_NUMBERS = (Type.INT, Type.INTS)


def too_large(program: Program, limit: str) -> KibitzError:
    place = program.source.place(program.setup_span)
    return KibitzError(f"the rules are too large to compile: they are over the limit of {limit}", place)


class Bounds:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._intervals: dict[Expr, tuple[int, int]] = {}
        self._names: dict[Expr, frozenset[str]] = {}
        if next(itertools.islice(program.walk(), MAX_NODES, None), None):  # A let around a choice multiplies nodes.
            raise too_large(program, f"{MAX_NODES:,} expressions and statements")
        computed = 0
        for node in program.walk():
            if isinstance(node, e.Slot | e.Located) and not isinstance(node.name, e.Const):
                computed += len(self.names(node.name))
                if computed > MAX_COMPUTED_NAMES:
                    raise too_large(program, f"{MAX_COMPUTED_NAMES:,} names that computed names can be, in all")
            # Outer variables come first, so a chain of them is never followed by recursion.
            for binding in node.effects(Binds):
                if (source := node.operand(binding.source)).type in _NUMBERS:
                    self.interval(source)

    def names(self, expr: Expr) -> frozenset[str]:
        """Every name that a name, or a list of names, can be."""
        first, *others = map(self._made_by, ultimate_sources(expr))
        return first.union(*others) if others else first

    def _made_by(self, expr: Expr) -> frozenset[str]:
        if isinstance(expr, e.Slot):
            return self._stored_names
        if expr not in self._names:
            self._names[expr] = self._written_names(expr)
        return self._names[expr]

    def _written_names(self, expr: Expr) -> frozenset[str]:
        if isinstance(expr, e.Const):
            return frozenset(map(str, expr.value if isinstance(expr.value, tuple) else [expr.value]))
        if isinstance(key := returned_key(expr), e.Const):
            return frozenset(["", *(card.get(str(key.value)) for card in self._program.cards)])
        return frozenset(["", *(value for card in self._program.cards for _, value in card.attributes)])

    @functools.cached_property
    def _stored_names(self) -> frozenset[str]:
        """Whatever any ``str`` slot can hold."""
        self._stored_names = frozenset()  # A slot that is copied to another adds nothing new.
        return frozenset([""]).union(*{self.names(value) for _, value in name_stores(self._program)})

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
            case _ if passed_on := sources(expr):
                lows, highs = zip(*map(self.interval, passed_on), strict=True)
                return min(lows), max(highs)
            case e.Range(low=low, high=high) | e.Random(low=low, high=high):
                return self.interval(low)[0], self.interval(high)[1]
            case e.NumberOf():
                return 0, self._program.players - 1
            case e.Arithmetic(operator="+", operands=terms):
                lows, highs = zip(*map(self.interval, terms), strict=True)
                return sum(lows), sum(highs)
            case e.Arithmetic(operator="-", operands=(left, right)):
                (least, greatest), (least_taken, most_taken) = self.interval(left), self.interval(right)
                return least - most_taken, greatest - least_taken
        return _ANY_NUMBER
