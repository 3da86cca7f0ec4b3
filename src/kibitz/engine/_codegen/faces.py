"""What is on a card: its attributes, and its points in a map."""

from __future__ import annotations

import functools
from collections.abc import Iterator

from kibitz.engine._codegen.code import Value
from kibitz.engine._codegen.frame import Frame
from kibitz.engine._layout import Layout, bit_set, computed_awards
from kibitz.rules import _expressions as e
from kibitz.rules import _statements as s
from kibitz.rules._analysis import holder_of

_MOST_PLANES = 6


def _keys(layout: Layout) -> list[str | None]:
    """The rows of the attribute tables. The first is for a key that no card has."""
    return [None, *dict.fromkeys(key for card in layout.program.cards for key, _ in card.attributes)]


def _row(f: Frame, key: Value) -> Value:
    def rows() -> Iterator[int]:
        numbers = {key: row for row, key in enumerate(_keys(f.layout))}
        yield from (numbers.get(name, 0) for name in f.layout.strings)

    return f.table(rows(), name="key rows")[key]


def attribute(f: Frame, key: Value, card: Value) -> Value:
    """The value of a key. No card at all has the empty name."""

    def values() -> Iterator[int]:
        for name in _keys(f.layout):
            yield from (*(f.layout.strings[card.get(name or "")] for card in f.program.cards), 0)

    return f.table(values(), name="attributes")[_row(f, key) * (f.layout.card_count + 1) + card]


def cards_with(f: Frame, key: Value, value: Value) -> Value:
    """The mask of the cards whose key has this value."""

    def masks() -> Iterator[int]:
        for name in _keys(f.layout):
            row = dict.fromkeys(f.layout.strings, 0)
            for number, card in enumerate(f.program.cards):
                row[card.get(name or "")] |= 1 << number
            yield from row.values()

    return f.table(masks(), f.layout.mask_bits, name="attribute masks")[_row(f, key) * len(f.layout.strings) + value]


def slot_number(f: Frame, slot: e.Slot) -> Value:
    """A slot's place among the values or among the maps."""
    owner = f.const(0) if slot.owner is None else f.value(slot.owner)
    first = {family[2]: f.layout.slots[family] for family in f.layout.families(slot)}
    return by_name(f, f.value(slot.name), first) + owner


def by_name(f: Frame, name: Value, numbers: dict[str, int]) -> Value:
    """The number that goes with a name, which is one of these."""
    if len(set(numbers.values())) == 1:
        return f.const(next(iter(numbers.values())))
    return f.table(numbers.get(string, 0) for string in f.layout.strings)[name]


def _writers(f: Frame, slot: e.Slot) -> list[s.StoreMap]:
    """The ``set`` actions that can define this map."""
    names = f.layout.bounds.names(slot.name)
    return [
        site
        for site in f.layout.map_sites
        if holder_of(site.slot.owner) == holder_of(slot.owner) and names & f.layout.bounds.names(site.slot.name)
    ]


def _most_awards(f: Frame, slot: e.Slot) -> int:
    return max((len(computed_awards(site)) for site in _writers(f, slot)), default=0)


class PointMap:
    """A map as it is now."""

    def __init__(self, f: Frame, slot: e.Slot) -> None:
        self._f, self._slot = f, slot
        layout, number = f.layout, slot_number(f, slot)
        self._site = f.field(layout.map_site)[number]
        places = [number * layout.awards_per_map + n for n in range(_most_awards(f, slot))]
        self._awards = [(f.field(layout.award_masks)[at], f.field(layout.award_amounts)[at]) for at in places]

    def of(self, card: Value) -> Value:
        f = self._f
        rows = (points for site in (None, *f.layout.map_sites) for points in _constant_points(f.layout, site))
        points = f.table(rows, name="points")[self._site * f.layout.card_count + card]
        for mask, amount in self._awards:
            points += mask.has(card).select(amount, 0)
        return points

    def total(self, cards: Value) -> Value:
        """The points of a mask. Where points are small, that is one population count for each of their bits."""
        f, layout = self._f, self._f.layout
        rows = {site: _constant_points(layout, site) for site in (None, *_writers(f, self._slot))}
        least = min(map(min, rows.values()))
        planes = (max(map(max, rows.values())) - least).bit_length()
        if planes > _MOST_PLANES:
            total = f.local()
            with f.each_bit(cards) as card:
                total.add(self.of(card))
            return total.get()
        masks = f.table(
            (
                bit_set(card for card, points in enumerate(rows.get(site, ())) if (points - least) >> plane & 1)
                for site in (None, *layout.map_sites)
                for plane in range(planes)
            ),
            layout.mask_bits,
        )
        points = cards.count() * least
        for plane in range(planes):
            points += (cards & masks[self._site * planes + plane]).count() << plane
        for mask, amount in self._awards:
            points += (cards & mask).count() * amount
        return points


@functools.lru_cache(maxsize=512)
def _constant_points(layout: Layout, site: s.StoreMap | None) -> list[int]:
    return [0] * layout.card_count if site is None else layout.site_points(site)


def store_map(f: Frame, node: s.StoreMap) -> None:
    layout, number = f.layout, slot_number(f, node.slot)
    awards = []
    for award in computed_awards(node):
        mask = f.whole_deck()
        for key, value in award.pairs:
            mask &= cards_with(f, f.value(key), f.value(value))
        awards.append((mask, f.value(award.amount)))
    awards += [(f.mask(), f.const(0))] * (_most_awards(f, node.slot) - len(awards))
    f.field(layout.map_site)[number] = layout.map_sites.index(node) + 1
    for position, (mask, amount) in enumerate(awards):
        f.field(layout.award_masks)[number * layout.awards_per_map + position] = mask
        f.field(layout.award_amounts)[number * layout.awards_per_map + position] = amount
