"""What was seen of an opponent, as the sets of nodes at which each hand may have stood."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from kibitz._core.errors import KibitzError, Place, did_you_mean
from kibitz._core.estimate import proportion
from kibitz._core.files import StrPath
from kibitz.solve._exact.exact_form import ExactForm
from kibitz.solve._exact.highs import Floats
from kibitz.solve._formats.tables import decimal_point, read_rows, whole_label
from kibitz.solve._games import CHANCE, InformationSet
from kibitz.solve._numbers import Typed, exact, probability

MAX_HANDS = 10**9

_COLUMNS = {
    "mine": ("my card", "my cards", "hero"),
    "theirs": ("their card", "their cards", "opponent", "villain", "shown"),
    "board": ("public",),
    "actions": ("action", "betting", "moves"),
    "count": ("times", "hands"),
}
_UNSEEN = ("", "na", "n a", "none", "null", "nan", "unseen", "unknown")
_SCENE = re.compile(
    r"(?:(?P<mine>.*?)(?:(?:^| )vs?\.? (?P<theirs>.*?))?(?: on (?P<board>.*?))?:)?(?P<actions>.*)", re.I
)
_SURE = 0.9999

Evidence = list[tuple[Floats, float]]
"""For each kind of hand: chance's weight on each of the opponent's sequences that explains it, and its count."""


@dataclass(frozen=True)
class Hand:
    """A hand as the reader saw it: both players' ``actions`` in order, and the cards. Unseen is blank or ``?``."""

    actions: str
    mine: str = ""
    theirs: str = ""
    board: str = ""
    count: int = 1
    _place: Place | None = field(default=None, repr=False, compare=False)


class _Cards(NamedTuple):
    mine: str = ""
    theirs: str = ""
    board: str = ""


class _Spot(NamedTuple):
    """A node that is not chance's, with the way to it."""

    cards: _Cards
    actions: tuple[str, ...]
    own_sequence: int
    opposing_sequence: int
    chance: float
    last_mover: int
    opposing_moves: int


class _Frequency(NamedTuple):
    spots: frozenset[_Spot]
    share: Fraction
    place: Place


def read_log(path: StrPath) -> list[Hand]:
    """The hands of a CSV log. Equal rows are counted together."""
    counts: Counter[tuple[str, ...]] = Counter()
    places: dict[tuple[str, ...], Place] = {}
    for cells, place in read_rows(path, _COLUMNS, ("actions", "theirs")):
        count = exact(_ungrouped(cells["count"], place), "the count", place) if cells["count"] else 1
        if count.denominator != 1 or not 0 <= count <= MAX_HANDS:
            raise KibitzError(f"the count must be a whole number from 0 to {MAX_HANDS:,}, not {cells['count']}", place)
        key = tuple(whole_label(cells[name]) for name in ("actions", "mine", "theirs", "board"))
        counts[key] += int(count)
        places.setdefault(key, place)
    return [
        Hand(a, mine, theirs, board, n, places[a, mine, theirs, board])
        for (a, mine, theirs, board), n in counts.items()
    ]


def _ungrouped(cell: str, place: Place) -> str:
    if re.fullmatch(r"\d{1,3}\.000", cell):
        raise KibitzError(f"the count {cell} could be {cell[:-4]} or {cell[:-4]}000", place, "write it without a point")
    return re.sub(r"\D", "", cell) if re.fullmatch(r"[1-9]\d{0,2}([,. '’]\d{3})+", cell) else decimal_point(cell)


class Spots:
    """The game's nodes, found by what a reader would write down."""

    def __init__(self, game: ExactForm, opponent: int) -> None:
        self._game, self._opponent = game, opponent
        self._decisions = game.players[opponent]
        self._by_actions: defaultdict[tuple[str, ...], list[_Spot]] = defaultdict(list)
        pending = [
            _Spot(
                cards=_Cards(),
                actions=(),
                own_sequence=0,
                opposing_sequence=0,
                chance=1.0,
                last_mover=CHANCE,
                opposing_moves=0,
            )
        ]
        for node in game.tree.nodes:
            spot = pending.pop()
            if isinstance(node, tuple) or node.player != CHANCE:
                self._by_actions[spot.actions].append(spot)
            if not isinstance(node, tuple):
                pending += [self._after(spot, node, k) for k in reversed(range(len(node.actions)))]
        self._spellings: defaultdict[str, list[tuple[str, ...]]] = defaultdict(list)
        for actions in self._by_actions:
            initials = [action[0] for action in actions]
            for spelling in {_words(" ".join(actions)), _words(" ".join(initials)), _words("".join(initials))}:
                self._spellings[spelling].append(actions)

    def _after(self, spot: _Spot, moves: InformationSet, action: int) -> _Spot:
        name = moves.actions[action]
        if moves.player == CHANCE:
            pile = "board" if moves.receiver is None else "theirs" if moves.receiver == self._opponent else "mine"
            cards = spot.cards._replace(**{pile: _cards(f"{getattr(spot.cards, pile)} {name}")})
            chance = spot.chance * float(moves.probabilities[action])
            return spot._replace(cards=cards, chance=chance)
        sequence = self._game.players[moves.player].choices[moves].sequences[action]
        spot = spot._replace(actions=(*spot.actions, name), last_mover=moves.player)
        if moves.player == self._opponent:
            return spot._replace(opposing_sequence=sequence, opposing_moves=spot.opposing_moves + 1)
        return spot._replace(own_sequence=sequence)

    def of_hands(self, hands: Iterable[Hand]) -> Evidence:
        evidence = []
        for hand in hands:
            if not 0 <= hand.count <= MAX_HANDS:
                raise KibitzError(f"the count must be from 0 to {MAX_HANDS:,}, not {hand.count}", hand._place)
            evidence.append((self._weights(self._matching(hand)), float(hand.count)))
        return [(weights, count) for weights, count in evidence if count]

    def of_frequencies(self, frequencies: Mapping[str, Typed], hands: int) -> Evidence:
        """Each share is of the hands that came to that decision with those cards of the reader's."""
        groups: defaultdict[frozenset[_Spot], list[_Frequency]] = defaultdict(list)
        for scene, share in frequencies.items():
            text = f"{scene} = {share}"
            place = Place("frequencies", 1, 1, len(text), text)
            parts = _SCENE.fullmatch(" ".join(scene[:500].split()))
            assert parts is not None
            hand = Hand(parts["actions"], parts["mine"] or "", parts["theirs"] or "", parts["board"] or "", 1, place)
            spots = self._matching(hand)
            groups[self._alternatives(hand, spots[0])].append(
                _Frequency(frozenset(spots), probability(share, "a frequency", place), place)
            )
        return [each for context, shares in groups.items() for each in self._split(context, shares, hands)]

    def _alternatives(self, hand: Hand, spot: _Spot) -> frozenset[_Spot]:
        if spot.last_mover != self._opponent or spot.opposing_moves != 1:
            raise KibitzError(
                f"a frequency must end with the first move of {self._decisions.name}, the opponent",
                hand._place,
                "for later moves, use a log with a count column",
            )
        siblings = (actions for actions in self._by_actions if actions and actions[:-1] == spot.actions[:-1])
        known = _cards(hand.mine), "", _cards(hand.board)
        return frozenset(each for actions in siblings for each in self._by_actions[actions] if _fits(known, each))

    def _split(self, context: frozenset[_Spot], shares: list[_Frequency], hands: int) -> Evidence:
        """Turn nested shares, and the rest of the hands, into parts that do not overlap."""
        uniform = np.array([float(weight) for weight in self._decisions.plan(self._decisions.uniform())])
        mass = self._weights(context) @ uniform
        parts: list[tuple[frozenset[_Spot], Fraction]] = []
        for spots, share, place in [
            *sorted(shares, key=lambda each: len(each.spots)),
            (context, Fraction(1), shares[-1].place),
        ]:
            inside = [(part, amount) for part, amount in parts if part <= spots]
            left, share = spots.difference(*(part for part, _ in inside)), share - sum(amount for _, amount in inside)
            if share < 0 or (share and not left):
                whole = "100%" if spots is context else "this frequency"
                raise KibitzError(f"these frequencies are impossible: the parts of {whole} do not add up to it", place)
            most = self._decisions.sequences.best_response(self._weights(left))[1][0] / mass
            if proportion(float(share) * hands, hands, _SURE).low > most + 1e-9:
                what = "the rest of the hands" if spots is context else "such hands"
                raise KibitzError(
                    f"these frequencies are impossible: {what} would be {float(share):.1%}, "
                    f"but the deal allows at most {most:.1%}",
                    place,
                )
            parts.append((left, share))
        return [(self._weights(spots), float(share) * hands) for spots, share in parts if share]

    def _matching(self, hand: Hand) -> list[_Spot]:
        meant = self._spellings.get(_words(hand.actions), []) if hand.actions.strip() else []
        if len(meant) != 1:
            known = [" ".join(actions) for actions in self._by_actions if actions]
            problem = "could mean several lines of play" if meant else "is not a line of play in this game"
            hint = did_you_mean(hand.actions, known) or f"give both players' actions in order, like {known[-1]!r}"
            raise KibitzError(f"{hand.actions[:80]!r} {problem}", hand._place, hint)
        spots, cards = self._by_actions[meant[0]], (_cards(hand.mine), _cards(hand.theirs), _cards(hand.board))
        for pile, (name, card) in enumerate(zip(("mine", "theirs", "board"), cards, strict=True)):
            if card and card not in (possible := sorted({spot.cards[pile] for spot in spots} - {""})):
                hint = f"it can be {', '.join(possible[:15]).upper()}" if possible else "leave it blank"
                raise KibitzError(f"{name} cannot be {getattr(hand, name)[:40]!r} in this hand", hand._place, hint)
        spots = [spot for spot in spots if _fits(cards, spot) and spot.chance]
        if not spots:
            raise KibitzError("these cards cannot be dealt together", hand._place)
        if len({spot.own_sequence for spot in spots}) > 1:
            raise KibitzError(
                "your own cards and the board are needed, since your own play depended on them", hand._place
            )
        return spots

    def _weights(self, spots: Iterable[_Spot]) -> Floats:
        weights = np.zeros(self._decisions.size)
        for spot in sorted(spots):  # A fixed order of addition gives the same bits in every run.
            weights[spot.opposing_sequence] += spot.chance
        return weights


def _fits(cards: tuple[str, str, str], spot: _Spot) -> bool:
    return all(not seen or seen == dealt for seen, dealt in zip(cards, spot.cards, strict=True))


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


def _cards(text: str) -> str:
    """Cards in a form that ignores their order. Empty if they were not seen."""
    words = _words(text)
    return "" if words in _UNSEEN else " ".join(sorted(words.split()))
