"""Writes the functions that set up a game and that deal its hidden cards again."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from kibitz.engine._codegen.code import Array, Value
from kibitz.engine._codegen.frame import Frame
from kibitz.engine._codegen.lists import pile_cards
from kibitz.engine.runtime import abi
from kibitz.engine.runtime._layout import bit_set
from kibitz.engine.runtime._positions import initial_state
from kibitz.rules.randomness import LUCK_STREAM


def write_reset(f: Frame, key: Value) -> None:
    Array(f, f.state, 8).copy_from(f.table(initial_state(f.layout).tolist(), 8), f.layout.size)
    _rekey(f, key)


def _rekey(f: Frame, key: Value) -> None:
    f.header(abi.KEY, 64)[0], f.header(abi.LUCK, 64)[0] = key, f.derive(key, LUCK_STREAM)


@contextmanager
def _each_hidden_pile(f: Frame, seat: Value) -> Iterator[Value]:
    piles = f.layout.real.piles
    private = [number for number, pile in enumerate(piles) if pile.kind != "vloc"]
    viewers = f.table(f.layout.viewers, name="viewers").at(f.lineup() * len(piles))
    with f.loop(len(private)) as index:
        pile = f.table(private)[index]
        with f.when(~viewers[pile].has(seat)):
            yield pile


def _backs(f: Frame) -> tuple[list[str], Callable[[Value], Value]]:
    """The backs, and how to get a card's."""
    backs = list(dict.fromkeys(card.back for card in f.program.cards))
    table = f.table((backs.index(card.back) for card in f.program.cards), 8)
    return backs, table.__getitem__ if len(backs) > 1 else lambda card: f.const(0)


def _replace_hidden(f: Frame, seat: Value, successor: Callable[[Value], Value]) -> None:
    """Put ``successor(back)`` in place of each hidden card."""
    bank, masks, (backs, back_of) = f.layout.real, f.field(f.layout.masks), _backs(f)
    with _each_hidden_pile(f, seat) as pile:
        old, new, ordered = f.local(masks[pile]), f.local(f.mask()), pile < bank.ordered
        former = f.local()
        with f.loop(old.get().count()) as index:
            if len(backs) > 1:
                former.set(old.get().lowest())
                old.set(old.get() & (old.get() - 1))
                with f.when(ordered):
                    former.set(pile_cards(f, bank, pile)[index])
            card = successor(back_of(former.get()))
            new.set(new.get() | f.bit(card))
            f.field(f.layout.home)[card] = pile
            with f.when(ordered):
                pile_cards(f, bank, pile)[index] = card
        masks[pile] = new.get()


def write_redeal(f: Frame, seat: Value, key: Value) -> None:
    """The pool is in card-number order, so the result does not depend on where the cards really were."""
    hidden, (backs, _) = f.local(f.mask()), _backs(f)
    with _each_hidden_pile(f, seat) as pile:
        hidden.set(hidden.get() | f.field(f.layout.masks)[pile])
    pool, size, dealt = f.scratch(8, f.layout.card_count), f.local(), f.local()
    starts, ends = f.scratch(32, len(backs)), f.scratch(32, len(backs))
    by_back = [bit_set(n for n, card in enumerate(f.program.cards) if card.back == back) for back in backs]
    with f.loop(len(backs)) as back:
        starts[back] = size.get()
        with f.each_bit(hidden.get() & f.table(by_back, f.layout.mask_bits)[back]) as card:
            pool[size.add(1)] = card
        ends[back] = size.get()
    stream = f.derive(key, 0)

    def draw(back: Value) -> Value:
        start = starts[back]
        chosen = start + f.below(f.derive(stream, dealt.add(1)), ends[back] - start)
        card = pool[chosen]
        pool[chosen], starts[back] = pool[start], start + 1
        return card

    _replace_hidden(f, seat, draw)
    _rekey(f, key)


def write_refill(f: Frame, seat: Value, key: Value) -> None:
    """The given cards must be the hidden ones. Each position takes the next of them that has its back."""
    given, taken, (_, back_of) = Array(f, f.work, 8), f.local(), _backs(f)

    def following(back: Value) -> Value:
        first = taken.add(1)
        match = f.local(first)
        with f.repeat_while(lambda: back_of(given[match.get()]).ne(back)):
            match.add(1)
        card = given[match.get()]
        given[match.get()], given[first] = given[first], card
        return card

    _replace_hidden(f, seat, following)
    _rekey(f, key)
