"""Which names an expression can stand for. Names are never built, so each comes from the text or from a card."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection

from kibitz.rules.analysis._structure import holder_of
from kibitz.rules.ir import expressions as e
from kibitz.rules.ir import statements as s
from kibitz.rules.ir._program import Program
from kibitz.rules.ir.expressions import Expr, Type

NOTHING = frozenset({""})
_MOST_WORK = 1_000_000


class TooTangled(Exception):
    """Following the names of this file would take too long."""


class Names:
    """``values`` has the values of each attribute key, in the order of the cards."""

    def __init__(self, program: Program) -> None:
        self.values: dict[str, dict[str, None]] = {}
        for card in program.cards:
            for key, value in card.attributes:
                self.values.setdefault(key, {})[value] = None
        self._work = 0
        self._stored: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
        stores = [node for node in program.walk() if isinstance(node, s.Store) and node.slot.type is Type.STR]
        while sum(map(self._store, stores)):
            pass

    def _store(self, store: s.Store) -> bool:
        """Pass names on to the slots that a ``set`` may write. True if one is new there."""
        values, changed = self.of(store.value), False
        for name in self.of(store.slot.name):
            held = self._stored[holder_of(store.slot.owner), name]
            changed |= not values <= held
            held |= values
            self._spend(len(values))
        return changed

    def _spend(self, work: int) -> None:
        self._work += work + 1
        if self._work > _MOST_WORK:
            raise TooTangled

    def of(self, expr: Expr) -> frozenset[str]:
        """Every name that a name, or a list of names, can be or hold. The empty name stands for unset or no card."""
        sources: list[Collection[str]]
        match expr:
            case e.Const(value=value):
                sources = [list(map(str, value if isinstance(value, tuple) else [value]))]
            case e.Var(variable=e.Variable(source=inner)) | e.Filter(items=inner):
                return self.of(inner)
            case e.Attribute(key=key):
                sources = [NOTHING, *(self.values.get(name, ()) for name in self.of(key))]
            case e.Slot(owner=owner, name=slot):
                sources = [NOTHING, *(self._stored.get((holder_of(owner), name), ()) for name in self.of(slot))]
            case _:
                raise AssertionError(f"{type(expr).__name__} is not a name")
        self._spend(sum(map(len, sources)))
        return frozenset().union(*sources)
