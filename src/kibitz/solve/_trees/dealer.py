"""Chance that decides nothing until it must.

A shuffle replaces a pile's cards by fresh tokens. Which card a token is gets decided when it is first read: the dealer
raises `Undecided` with the possible outcomes, and the step is played again with each of them.
"""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from kibitz.rules.analysis import Faces
from kibitz.rules.interpreter import Chance, Position
from kibitz.rules.ir import Pile

Decided = Mapping[Hashable, int]
"""What chance has done on the way to a node. A token's entry is the token, from before its shuffle, that it is."""


class Outcome(NamedTuple):
    name: str
    weight: int
    value: int


class Undecided(Exception):
    """Chance must decide ``key``. ``outcomes`` is a count if they are the equally likely numbers from 0."""

    def __init__(self, key: Hashable, outcomes: Sequence[Outcome] | int) -> None:
        self.key, self.outcomes = key, outcomes


@dataclass(frozen=True, eq=False)
class _Pool:
    """The cards of one back in one shuffle: ``tokens`` are the ``sources`` in an unknown order."""

    back: str
    sources: tuple[int, ...]
    tokens: range


class LazyDealer(Chance):
    """One dealer serves a whole tree. Set ``decided`` to move it to a node; it adds what has only one outcome.

    ``sighted`` are tokens that someone has seen but that may be unread. ``retired`` are those shuffled away.
    """

    def __init__(self, faces: Faces) -> None:
        self._faces, self._cards = faces, len(faces.kinds)
        self._pools: dict[Hashable, _Pool] = {}
        self._pool_of: list[_Pool] = []
        self.one_back = len({card.back for card in faces.program.cards}) == 1
        self.decided: dict[Hashable, int] = {}
        self.sighted: dict[int, tuple[int, ...]] = {}
        self.retired: set[int] = set()

    def back(self, token: int) -> str:
        return self._faces.program.cards[token].back if token < self._cards else self._pool_of[token - self._cards].back

    def shuffle(self, position: Position, pile: Pile, tokens: list[int]) -> list[int]:
        if len(tokens) < 2:
            return tokens
        for token in tokens:
            if token in self.sighted:  # Unread tokens of one pool are taken to be interchangeable, and this is not.
                self.read(token)
        occasion = pile, position.shuffles.get(pile, 0), tuple(sorted(tokens))
        backs = self._backs(occasion, tokens)
        fresh = {back: iter(self._pool(occasion, back, tokens).tokens) for back in dict.fromkeys(backs)}
        order = [next(fresh[back]) for back in backs]
        for token in tokens:
            del position.home[token]
        self.retired.update(tokens)
        position.home |= dict.fromkeys(order, pile)
        return order

    def _backs(self, occasion: Hashable, tokens: list[int]) -> list[str]:
        """Everyone sees the backs, so their order is decided at once."""
        left = Counter(map(self.back, tokens))
        names, order = sorted(left), []
        for place in range(len(tokens) if len(names) > 1 else 0):
            outcomes = [Outcome(f"back {name}", left[name], k) for k, name in enumerate(names) if left[name]]
            order.append(names[self._decide((occasion, place), outcomes)])
            left[order[-1]] -= 1
        return order or names * len(tokens)

    def _pool(self, occasion: Hashable, back: str, tokens: list[int]) -> _Pool:
        pool = self._pools.get((occasion, back))
        if pool is None:
            sources = tuple(sorted(token for token in tokens if self.back(token) == back))
            first = self._cards + len(self._pool_of)
            pool = self._pools[occasion, back] = _Pool(back, sources, range(first, first + len(sources)))
            self._pool_of += [pool] * len(sources)
        return pool

    def draw(self, key: int, count: int) -> int:
        if count > 1 and (key, count) not in self.decided:
            raise Undecided((key, count), count)
        return self.decided.get((key, count), 0)

    def read(self, token: int) -> int:
        while token >= self._cards:
            source = self.decided.get(token)
            token = self._decide(token, self._candidates(token)) if source is None else source
        return token

    def _decide(self, key: Hashable, outcomes: list[Outcome]) -> int:
        if key not in self.decided and len(outcomes) > 1:
            raise Undecided(key, outcomes)
        return self.decided.setdefault(key, outcomes[0].value)

    def _candidates(self, token: int) -> list[Outcome]:
        """One outcome for each kind of card that is left, and one for the unread cards of each earlier shuffle."""
        groups: dict[int, list[int]] = {}
        for source in self._undealt(self._pool_of[token - self._cards], self.decided):
            known = source
            while known in self.decided:
                known = self.decided[known]
            kind = self._faces.kinds[known] if known < self._cards else self._pool_of[known - self._cards].tokens.start
            groups.setdefault(kind, []).append(source)
        return [
            Outcome(self._faces.names[kind] if kind < self._cards else "?", len(sources), sources[0])
            for kind, sources in sorted(groups.items())
        ]

    @staticmethod
    def _undealt(pool: _Pool, decided: Decided) -> list[int]:
        dealt = {decided.get(token) for token in pool.tokens}
        return [source for source in pool.sources if source not in dealt]

    def completed(self, decided: Decided, generator: random.Random | None = None) -> Deal:
        """A whole deal that agrees with what was decided: a random one, given a generator."""
        return Deal(self, dict(decided), generator)

    def settle(self, token: int, decided: dict[Hashable, int], generator: random.Random | None) -> int:
        """The card that a token is, deciding the whole of any pool that is in the way."""
        while token >= self._cards:
            if token not in decided:
                pool = self._pool_of[token - self._cards]
                sources = self._undealt(pool, decided)
                if generator:
                    generator.shuffle(sources)
                decided.update(zip([each for each in pool.tokens if each not in decided], sources, strict=True))
            token = decided[token]
        return token


class Deal(Chance):
    """Real cards for the tokens. As a `Chance`, it repeats the ``shuffles`` and draws of one line of play."""

    def __init__(self, dealer: LazyDealer, decided: dict[Hashable, int], generator: random.Random | None) -> None:
        self._dealer, self._decided, self._generator = dealer, decided, generator
        self.shuffles: Mapping[tuple[Pile, int], Sequence[int]] = {}

    def card(self, token: int) -> int:
        return self._dealer.settle(token, self._decided, self._generator)

    def position(self, lazy: Position) -> Position:
        real = lazy.copy()
        real.piles = {pile: list(map(self.card, tokens)) for pile, tokens in real.piles.items()}
        real.home = {self.card(token): pile for token, pile in real.home.items()}
        return real

    def shuffle(self, position: Position, pile: Pile, tokens: list[int]) -> list[int]:
        order = list(map(self.card, self.shuffles.get((pile, position.shuffles.get(pile, 0)), ())))
        return order if sorted(order) == sorted(tokens) else super().shuffle(position, pile, tokens)

    def draw(self, key: int, count: int) -> int:
        return self._decided.get((key, count), super().draw(key, count))
