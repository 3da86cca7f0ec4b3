"""Which piles a location in the rules can turn out to be."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping

from kibitz.rules.analysis._sources import holder_of, resolved
from kibitz.rules.ir import expressions as e
from kibitz.rules.ir._program import Pile
from kibitz.rules.ir.expressions import Expr

Piles = frozenset[Pile]
Seats = Mapping[e.Variable, int]
"""The variables that are known to stand for one player."""


class Places:
    """``piles`` are all those of a game, and ``names`` gives every name that an expression can be."""

    def __init__(self, piles: Iterable[Pile], names: Callable[[Expr], frozenset[str]]) -> None:
        self.piles, self.names = frozenset(piles), names
        self._families: defaultdict[tuple[str, str, str], list[Pile]] = defaultdict(list)
        for pile in self.piles:
            self._families[pile.holder, pile.kind, pile.name].append(pile)
        self._found: dict[object, Piles] = {}

    def of(self, node: e.Located, seats: Seats, owner: int | None = None) -> Piles:
        """The piles that this can name: with an ``owner``, only that one's."""
        holder, names = holder_of(node.owner), self.names(node.name)
        owner = fixed_owner(node, seats) if owner is None else owner
        index = node.index.value if isinstance(node, e.Location) and isinstance(node.index, e.Const) else None
        if (key := (holder, node.kind, names, owner, index)) not in self._found:
            piles = (pile for name in names for pile in self._families.get((holder, node.kind, name), ()))
            self._found[key] = frozenset(x for x in piles if owner in (None, x.owner) and index in (None, x.number))
        return self._found[key]


def fixed_owner(node: e.Located, seats: Seats) -> int | None:
    match node.owner and resolved(node.owner):
        case e.Numbered(number=e.Const(value=int(number))):
            return number
        case e.Var(variable=variable):
            return seats.get(variable)
    return None
