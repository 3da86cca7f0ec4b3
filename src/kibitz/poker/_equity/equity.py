"""Each player's share of the pot when all are all in."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kibitz._core.errors import KibitzError, Place, require_range
from kibitz._core.estimate import Estimate, from_moments, proportion
from kibitz._core.jobs.threads import Threads
from kibitz._core.progress import Progress, silent
from kibitz._core.result import Result
from kibitz._core.settings import resolve_jobs, resolve_seed
from kibitz._core.text import listed
from kibitz.poker._cards.cards import (
    CARD_MASKS,
    COMBO_CARDS,
    COMBO_HANDS,
    COMBO_MASKS,
    COMBOS,
    HAND_NAMES,
    card_name,
    cards_text,
    combo_name,
    mask_of,
    parse_cards,
)
from kibitz.poker._cards.range import Range
from kibitz.poker._cards.suit_symmetry import symmetries, tally_alike_boards
from kibitz.poker._equity.matchups import wins_among
from kibitz.poker._equity.tallies import MET, POTS, TALLIES, TIED, WON

Floats = NDArray[np.float64]

MAX_PLAYERS = 9
DEFAULT_SAMPLES, MAX_SAMPLES = 2_000_000, 10**10

# Deals to list, and comparisons of one hand on one board: a second or two of work, and the most that `exact` may ask.
_QUICK = 6_000_000, 7 * 10**9
_MOST_EXACT = 30_000_000, 3 * 10**12
_LEAST_WEIGHT = 1e-9  # Beside a range's greatest. Sums of weights cannot resolve much less.


@dataclass(frozen=True, eq=False)
class Equity(Result):
    """The outcome of `equity`. Every tuple has an entry for each player, and shares run from 0 to 1."""

    ranges: tuple[Range, ...]
    board: str
    dead: str
    equity: tuple[float, ...]
    """The share of the pot. Those who tie split it evenly."""
    win: tuple[float, ...]
    """How often the player wins alone."""
    tie: tuple[float, ...]
    """How often the player splits the pot."""
    combos: tuple[float, ...]
    """The weighted combinations left by the board, the dead cards and the cards that others are sure to hold."""
    by_hand: tuple[Mapping[str, float], ...] = ()
    """The equity of each hand, such as ``AKs``, that the player can hold. Empty when sampled."""
    by_combo: tuple[Mapping[str, float], ...] = ()
    """The same for each combination, such as ``AsKs``."""
    estimates: tuple[Estimate, ...] = ()
    """Each equity with its 95% interval. Empty when exact."""
    seed: int | None = None

    @property
    def exact(self) -> bool:
        """Whether every deal and every board was counted."""
        return not self.estimates

    def _fields(self) -> dict[str, Any]:
        return {
            "ranges": [hands.text() for hands in self.ranges],
            "board": self.board,
            "dead": self.dead,
            "exact": self.exact,
            "equity": list(self.equity),
            "win": list(self.win),
            "tie": list(self.tie),
            "combos": list(self.combos),
            "estimates": [estimate.to_json() for estimate in self.estimates],
            "seed": self.seed,
            "by_hand": list(self.by_hand),
        }


def equity(
    *ranges: str | Range,
    board: str = "",
    dead: str = "",
    exact: bool = False,
    samples: int | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Equity:
    """The equity of two to nine hands or ranges, with up to five ``board`` cards and without the ``dead`` ones.

    A deal's chance is in proportion to the product of its hands' weights. The answer is exact for two players, and
    for more where that is quick; otherwise it is sampled. ``exact`` insists on counting, and ``samples`` on sampling.
    """
    if not 2 <= len(ranges) <= MAX_PLAYERS:
        hint = "for any two cards, write random" if len(ranges) < 2 else "quote a range that has spaces in it"
        raise KibitzError(f"equity needs 2 to {MAX_PLAYERS} hands or ranges, not {len(ranges)}", hint=hint)
    if samples is not None:
        require_range("samples", samples, 1, MAX_SAMPLES)
        if exact:
            raise KibitzError("an answer cannot be both exact and sampled", hint="leave out exact or samples")
    threads, seed = Threads(resolve_jobs(jobs), progress), resolve_seed(seed)
    players = tuple(Range(hands, source=f"range {number}") for number, hands in enumerate(ranges, 1))
    shown, gone = _table_cards(board, dead, len(players))
    live = np.array([_live_weights(hands, number, shown, gone) for number, hands in enumerate(players, 1)])
    weights = live / live.max(axis=1, keepdims=True)
    weights[(weights > 0) & (weights < _LEAST_WEIGHT)] = _LEAST_WEIGHT
    _remove_certain_cards(weights, players)

    estimates: tuple[Estimate, ...] = ()
    by_hand: tuple[Mapping[str, float], ...] = ()
    by_combo: tuple[Mapping[str, float], ...] = ()
    tallies = None if samples else _count(weights, players, mask_of(shown), mask_of(gone), exact, threads)
    if tallies is None:
        from kibitz.poker._equity.sampling import sample

        samples = int(samples or DEFAULT_SAMPLES)
        sums = sample(weights, mask_of(shown), mask_of(gone), samples, seed, threads)
        if not sums.any():
            _deals(weights, players, _QUICK[0])  # It names the ranges at fault, if they are narrow enough.
            message = "no deal was found that gives every player a hand: the ranges need the same cards"
            raise KibitzError(message, players[-1]._place, "widen a range")
        estimates = tuple(_estimate(row, samples) for row in sums.tolist())
    else:
        sums = tallies.sum(axis=2)
        by_hand = tuple(_shares(COMBO_HANDS, HAND_NAMES.__getitem__, tally) for tally in tallies)
        by_combo = tuple(_shares(np.arange(COMBOS), combo_name, tally) for tally in tallies)
    win, tie, pots = map(tuple, np.clip(sums[:, [WON, TIED, POTS]].T / sums[:, MET], 0, 1).tolist())
    return Equity(
        ranges=players,
        board=cards_text(shown),
        dead=cards_text(gone),
        equity=pots,
        win=win,
        tie=tie,
        combos=tuple((live * (weights > 0)).sum(axis=1).tolist()),
        by_hand=by_hand,
        by_combo=by_combo,
        estimates=estimates,
        seed=seed if estimates else None,
    )


def _table_cards(board: str, dead: str, players: int) -> tuple[Sequence[int], Sequence[int]]:
    shown = parse_cards(board, source="board")
    if len(shown) > 5:
        raise KibitzError(f"a board has at most five cards, not {len(shown)}", Place.at("board", board, 0, len(board)))
    gone = parse_cards(dead, source="dead cards", taken=shown)
    if len(gone) + 2 * players + 5 > 52:
        message = f"{len(gone)} dead cards leave too few for {players} hands and a board"
        raise KibitzError(message, Place.at("dead cards", dead, 0, len(dead)))
    return shown, gone


def _live_weights(hands: Range, number: int, shown: Sequence[int], gone: Sequence[int]) -> Floats:
    if not hands.combos:
        raise KibitzError(f"range {number} is empty", hands._place, "for any two cards, write random")
    weights = hands.without([*shown, *gone]).weights
    if not weights.any():
        needed = int(np.bitwise_or.reduce(COMBO_MASKS[hands.weights > 0]))
        causes = [
            f"{listed(names)} {'is' if len(names) == 1 else 'are'} {where}"
            for cards, where in ((shown, "on the board"), (gone, "dead"))
            if (names := [card_name(card) for card in cards if CARD_MASKS[card] & needed])
        ]
        raise KibitzError(f"range {number} has no hand left: {', and '.join(causes)}", hands._place)
    return weights


def _certain_cards(weights: Floats) -> int:
    """The cards that are in every hand of a range."""
    return int(np.bitwise_and.reduce(COMBO_MASKS[weights > 0]))


def _remove_certain_cards(weights: Floats, players: Sequence[Range]) -> None:
    for holder, own in enumerate(weights):
        certain = _certain_cards(own)
        for other in (player for player in range(len(weights)) if player != holder):
            clashes = COMBO_MASKS & certain != 0
            if not weights[other, ~clashes].any():
                shared = certain & int(np.bitwise_or.reduce(COMBO_MASKS[weights[other] > 0]))
                names = listed(card_name(card) for card in range(51, -1, -1) if CARD_MASKS[card] & shared)
                message = f"range {other + 1} has no hand left: range {holder + 1} holds {names}"
                raise KibitzError(message, players[other]._place)
            weights[other, clashes] = 0


def _deals(weights: Floats, players: Sequence[Range], limit: int) -> NDArray[np.int16] | None:
    """Every way to give each player a hand, unless listing them takes more than ``limit`` tries."""
    order = np.argsort(np.count_nonzero(weights, axis=1), kind="stable")
    deals, used = np.zeros((1, len(weights)), np.int16), np.zeros(1, np.int64)
    for done, player in enumerate(order.tolist()):
        combos = np.flatnonzero(weights[player])
        if len(deals) * len(combos) > limit:
            return None
        earlier, later = np.nonzero(used[:, None] & COMBO_MASKS[combos] == 0)
        if not len(earlier):
            others = listed(str(other + 1) for other in sorted(order[:done]))
            message = f"range {player + 1} has no hand left beside range{'s' * (done > 1)} {others}"
            raise KibitzError(f"{message}: they need the same cards", players[player]._place)
        deals, used = deals[earlier], used[earlier] | COMBO_MASKS[combos[later]]
        deals[:, player] = combos[later]
    return deals


def _count(
    weights: Floats, players: Sequence[Range], board: int, dead: int, insist: bool, threads: Threads
) -> Floats | None:
    """Exact tallies, or None where they would take too long."""
    if len(weights) == 2:
        _remove_unmet_hands(weights, players)
        if not board:
            return _before_the_flop(weights, dead, threads)
    certain = sum(map(_certain_cards, weights))
    deck, to_come = CARD_MASKS[CARD_MASKS & (board | dead | certain) == 0], 5 - board.bit_count()
    group, deals = symmetries([board, dead], [weights]), None
    if len(weights) > 2:
        most_deals, most_comparisons = _MOST_EXACT if insist else _QUICK
        deals = _deals(weights, players, most_deals)
        if deals is None or deals.size * math.comb(len(deck), to_come) > most_comparisons * len(group):
            if insist:
                hint = "narrow the ranges, add board cards, or let the answer be sampled"
                raise KibitzError("these ranges have too many deals to count exactly", hint=hint)
            return None
    from kibitz.poker._equity.showdowns import every_deal, runouts, two_ranges

    tally = two_ranges(weights, threads) if deals is None else every_deal(weights, deals, threads)
    return tally_alike_boards(tally, runouts(deck, to_come) | board, group)


def _remove_unmet_hands(weights: Floats, players: Sequence[Range]) -> None:
    """Of two players, drop each hand that shares a card with all of the other's: its tally would be rounding error."""
    held = weights > 0
    for player, other in ((1, 0), (0, 1)):
        holding = np.bincount(COMBO_CARDS[held[other]].ravel(), minlength=52)
        weights[player, holding[COMBO_CARDS].sum(axis=1) - held[other] == held[other].sum()] = 0
        if not weights[player].any():
            raise KibitzError("range 2 has no hand left beside range 1: they need the same cards", players[1]._place)


def _before_the_flop(weights: Floats, dead: int, threads: Threads) -> Floats:
    combos = np.flatnonzero(weights.any(axis=0))
    wins, apart = wins_among(combos, dead, threads)
    own = weights[:, combos]
    met = math.comb(48 - dead.bit_count(), 5) * np.einsum("ab,pb->pa", apart, own[::-1])
    won, lost = np.einsum("ab,pb->pa", wins, own[::-1]), np.einsum("ba,pb->pa", wins, own[::-1])
    tallies = np.zeros((2, TALLIES, COMBOS))
    tallies[:, :, combos] = np.stack([met, won, met - won - lost, (met + won - lost) / 2], axis=1) * own[:, None]
    return tallies


def _shares(groups: NDArray[np.int64], name: Callable[[int], str], tally: Floats) -> Mapping[str, float]:
    met, pots = np.bincount(groups, tally[MET]), np.bincount(groups, tally[POTS])
    held = np.flatnonzero(met > 0)
    return dict(zip(map(name, held.tolist()), np.clip(pots[held] / met[held], 0, 1).tolist(), strict=True))


def _estimate(sums: Sequence[float], samples: int) -> Estimate:
    """The interval of a ratio of sums, by the delta method."""
    weight, _, _, pots, squares, square_pots, square_pots_squared = sums
    mean = min(1.0, pots / weight)
    error = (square_pots_squared - 2 * mean * square_pots + mean * mean * squares) / weight**2
    if mean in (0.0, 1.0):  # The samples show no spread, but a rare outcome may have been missed.
        effective = max(1, round(weight**2 / squares))
        found = proportion(mean * effective, effective)
    else:
        found = from_moments(samples, mean, error * samples * samples / max(1, samples - 1))
    return Estimate(mean, max(0.0, found.low), min(1.0, found.high), samples)
