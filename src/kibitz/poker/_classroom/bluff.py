"""How often to bluff and to call on the river, after Steve Zolotow's "Thoughts on Game Theory: Part 6".

The bettor has the nuts or a sure loser, and may check or bet. The opponent has a hand in between, and may call or
fold. Sizes and results are in pots.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, is_dataclass
from fractions import Fraction
from typing import Any, Literal

from kibitz._core.errors import KibitzError
from kibitz._core.result import Result
from kibitz.solve.internal import Typed, exact, probability

CHART_SIZES = ("1/4", "1/3", "1/2", "2/3", "1", "3/2", "2")
MAX_SIZES = 1000
MAX_AMOUNT = 10**12

_CURVE_POINTS = 80
_ONE = Fraction(1)


@dataclass(frozen=True)
class Exploit:
    """The answer to an opponent who is off balance.

    ``profit`` is what one bluff, or one call, earns over giving up. ``gain`` is what the ``advice`` earns over balanced
    play against this opponent: per hand for bluffs, and per bet faced for calls.
    """

    advice: Literal["always", "never", "indifferent"]
    profit: Fraction
    gain: Fraction


@dataclass(frozen=True)
class BetSize:
    """Balanced play with a bet of ``size`` pots.

    ``value_share`` and ``bluff_share`` are shares of the bets. ``defence`` is the minimum defence frequency, and
    ``pot_odds`` the share of the time that a call must win. The rest depend on how often the bettor has the nuts:
    ``bluff_rate`` is the share of losing hands that bet, ``call_rate`` is the defence frequency, or 0 if there are too
    few losers to bluff with, and ``value`` is the bettor's expected share of the pot.
    """

    size: Fraction
    value_share: Fraction
    bluff_share: Fraction
    defence: Fraction
    pot_odds: Fraction
    bluff_rate: Fraction
    call_rate: Fraction
    value: Fraction
    bluffing: Exploit | None = None
    calling: Exploit | None = None


@dataclass(frozen=True)
class BluffChart(Result):
    """A row for each size. ``best`` is the smallest bet that earns the most with ``stack`` pots behind.

    ``curve`` has the same figures at many sizes, for drawing. ``pot`` is in chips, if it was given.
    """

    rows: tuple[BetSize, ...]
    nuts: Fraction
    pot: Fraction | None
    fold_rate: Fraction | None
    bluff_rate: Fraction | None
    stack: Fraction | None
    best: BetSize | None
    curve: tuple[BetSize, ...] = field(repr=False)

    def _fields(self) -> dict[str, Any]:
        return {each.name: _plain(getattr(self, each.name)) for each in fields(self) if each.name != "curve"}


def bluff_chart(
    sizes: Sequence[Typed] | Typed = (),
    *,
    pot: Typed | None = None,
    nuts: Typed = "1/2",
    fold_rate: Typed | None = None,
    bluff_rate: Typed | None = None,
    stack: Typed | None = None,
) -> BluffChart:
    """Balanced frequencies for each bet size; by default, for the seven sizes of Zolotow's chart.

    Sizes and the ``stack`` are in pots, or in chips when a ``pot`` is given; a percentage is always of the pot.
    ``nuts`` is the share of the bettor's hands that cannot lose. A ``fold_rate``, or a ``bluff_rate`` as a share of the
    opponent's bets, adds the exploit. A ``stack`` adds the best size.
    """
    given = [sizes] if isinstance(sizes, str | int | float | Fraction) else list(sizes)
    if len(given) > MAX_SIZES:
        raise KibitzError(f"a chart takes at most {MAX_SIZES:,} sizes")
    chips = None if pot is None else _in_pots(pot, "the pot", None)
    share = probability(nuts, "the share of nut hands")
    folds = None if fold_rate is None else probability(fold_rate, "the fold rate")
    bluffs = None if bluff_rate is None else probability(bluff_rate, "the bluff rate")
    behind = None if stack is None else _in_pots(stack, "the stack", chips)
    bets = [_in_pots(size, "a bet", chips) for size in given]
    if behind is not None and bets and max(bets) > behind:
        raise KibitzError(f"a bet of {given[bets.index(max(bets))]} is more than the stack of {stack}")
    bets = bets or [size for size in map(Fraction, CHART_SIZES) if behind is None or size <= behind] or [behind or _ONE]
    widest = max(*bets, behind or Fraction(2))
    return BluffChart(
        rows=tuple(_row(size, share, folds, bluffs) for size in bets),
        nuts=share,
        pot=chips,
        fold_rate=folds,
        bluff_rate=bluffs,
        stack=behind,
        best=None if behind is None else _row(_best_size(share, behind), share, folds, bluffs),
        curve=tuple(
            _row(widest * Fraction(k, _CURVE_POINTS) ** 2, share, None, None) for k in range(1, _CURVE_POINTS + 1)
        ),
    )


def _in_pots(value: Typed, name: str, pot: Fraction | None) -> Fraction:
    number = exact(value, name)
    if not Fraction(1, MAX_AMOUNT) <= number <= MAX_AMOUNT:
        raise KibitzError(f"{name} must be above 0 and at most {MAX_AMOUNT:,}, not {value}")
    return number if pot is None or str(value).strip().endswith("%") else number / pot


def _row(size: Fraction, nuts: Fraction, folds: Fraction | None, bluffs: Fraction | None) -> BetSize:
    odds, defence = size / (1 + 2 * size), 1 / (1 + size)
    # This many bluffs, as a share of all hands, leave a caller indifferent.
    balanced = nuts * size / (1 + size)
    bluffed = min(balanced, 1 - nuts)
    call_rate = defence if balanced <= 1 - nuts else Fraction(0)
    bluff_rate = bluffed / (1 - nuts) if nuts < 1 else _ONE
    bluffing = None if folds is None else _exploit(folds - (1 - folds) * size, bluff_rate, 1 - nuts)
    calling = None if bluffs is None else _exploit(bluffs * (1 + size) - (1 - bluffs) * size, call_rate, _ONE)
    return BetSize(
        size=size,
        value_share=1 - odds,
        bluff_share=odds,
        defence=defence,
        pot_odds=odds,
        bluff_rate=bluff_rate,
        call_rate=call_rate,
        value=nuts + bluffed,
        bluffing=bluffing,
        calling=calling,
    )


def _exploit(profit: Fraction, balanced_rate: Fraction, occasions: Fraction) -> Exploit:
    gain = occasions * (max(profit, Fraction(0)) - balanced_rate * profit)
    return Exploit("always" if profit > 0 else "never" if profit < 0 else "indifferent", profit, gain)


def _best_size(nuts: Fraction, stack: Fraction) -> Fraction:
    """A larger bet carries more bluffs, until every loser bluffs and the bettor has the whole pot."""
    return min(stack, (1 - nuts) / (2 * nuts - 1)) if Fraction(1, 2) < nuts < 1 else stack


def _plain(value: object) -> Any:
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    if is_dataclass(value):
        return {each.name: _plain(getattr(value, each.name)) for each in fields(value)}
    return None if value is None else str(value)
