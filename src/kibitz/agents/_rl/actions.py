"""A fixed numbering of a game's options, for learners that need one.

Choosing a card is that card's action, whichever rule offers it, unless two rules offer the same card at once. An option
with no picks has an action of its own. What else can be picked is found by random play.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

import numpy as np

from kibitz._core.errors import KibitzError
from kibitz.engine import Game, State
from kibitz.engine.internal import compiled
from kibitz.engine.runtime import Buffer, abi
from kibitz.rules import limits
from kibitz.rules.ir import statements as s
from kibitz.rules.ir.expressions import Type
from kibitz.rules.names import card_names
from kibitz.rules.randomness import GAMMA, MASK, game_key, random_option

Name = tuple[int, int, int]
"""An option: the number of its choice, its key, and how many options before it have that key."""
Rule = tuple[int, int]
"""The number of a choice, and of a statement in it."""

_SURVEY_GAMES, _SURVEY_DECISIONS, _SURVEY_OPTIONS = 2000, 2000, 200_000
_MOST_FOUND = 2048


class Actions:
    """``names`` describes each action. The last ``spare`` ones stand for options that have no action of their own."""

    def __init__(self, game: Game, spare: int | None) -> None:
        self._game, self._keys = game, np.zeros(limits.OPTIONS, np.uint64)
        plain, cards = _foreseen(game)
        seen: Counter[Name] = Counter()
        examples: dict[Name, tuple[Buffer, int]] = {}
        clashes: set[tuple[Rule, Rule]] = set()
        most = 1
        for state, names in self._survey():
            examples |= {name: (state.copy(), index) for index, name in enumerate(names) if name not in seen}
            seen.update(names)
            offers: dict[int, Rule] = {}
            for rule, card in (cards[name] for name in names if name in cards):
                if offers.setdefault(card, rule) != rule:
                    clashes |= {(offers[card], rule), (rule, offers[card])}
            most = max(most, len(names))

        blocks: dict[Rule, int] = {}
        for rule in dict.fromkeys(rule for rule, _ in cards.values()):
            taken = {block for other, block in blocks.items() if (rule, other) in clashes}
            blocks[rule] = min(set(range(len(taken) + 1)) - taken)
        deck = card_names(compiled(game).program.cards)
        labels = [card + f" (use {n + 1})" * (n > 0) for n in sorted(set(blocks.values())) for card in deck]
        self._numbers = {name: blocks[rule] * len(deck) + card for name, (rule, card) in cards.items()}
        found = [name for name, _ in seen.most_common() if name not in cards and name not in plain]
        options: dict[bytes, list[str]] = {}
        common = set(found[:_MOST_FOUND])
        for name in [*plain, *(name for name in seen if name in common)]:
            self._numbers[name] = len(labels)
            if name in examples:
                state, index = examples[name]
                if state.tobytes() not in options:
                    options[state.tobytes()] = [option.label for option in State(game, state, None).options]
                labels.append(options[state.tobytes()][index])
            else:
                labels.append(f"option {(name[1] >> 32) + 1} of choice {name[0] + 1}")
        self.spare = (2 * most if found else max(0, most - len(labels))) if spare is None else spare
        self.names = (*labels, *(f"spare {n + 1}" for n in range(self.spare)))

    def offered(self, state: Buffer, work: Buffer, count: int) -> dict[int, int]:
        """The index of the option for each legal action. ``work`` holds the listing of the state's options."""
        legal: dict[int, int] = {}
        strays = []
        for index, name in enumerate(self._names(state, work, count)):
            if name not in self._numbers or legal.setdefault(self._numbers[name], index) != index:
                strays.append((name, index))
        if strays:
            # No option may be lost, so when the spares run out, actions that are not legal now stand in.
            size = len(self.names)
            free = [n % size for n in range(size - self.spare, 2 * size - self.spare) if n % size not in legal]
            if len(free) < len(strays):
                message = f"{self._game.name} offers {count} options here, but there are only {size} actions"
                raise KibitzError(message, hint="give the environment more spare_actions")
            legal |= zip(free, (index for _, index in sorted(strays)), strict=False)
        return legal

    def _names(self, state: Buffer, work: Buffer, count: int) -> list[Name]:
        compiled(self._game).native.call(abi.OPTION_KEYS, self._keys.view(np.uint8), work)
        choice, names = int(state.view(np.int32)[abi.CHOICE]), []
        repeats: dict[int, int] = {}
        for key in self._keys[:count].tolist():
            repeats[key] = repeat = repeats.get(key, -1) + 1
            names.append((choice, key, repeat))
        return names

    def _survey(self) -> Iterator[tuple[Buffer, list[Name]]]:
        """The decisions of some random games, which are the same every time."""
        native, budget = compiled(self._game).native, _SURVEY_OPTIONS
        state, work = native.new_state(), native.new_work()
        for number in range(_SURVEY_GAMES):
            native.call(abi.RESET, state, work, key := game_key(0, number))
            command, decision = abi.START, 0
            while (count := native.call(abi.RUN, state, work, command, 0, _SURVEY_DECISIONS)) > 0:
                yield state, self._names(state, work, count)
                if (budget := budget - count - 4) < 0:
                    return
                command, decision = random_option(key, decision, count), decision + 1


def _foreseen(game: Game) -> tuple[dict[Name, None], dict[Name, tuple[Rule, int]]]:
    """The options that pick nothing, and those that pick one seen card, with the keys that the engine gives them."""
    deck = compiled(game).program.cards
    copies = [(deck.index(card), deck[:number].count(card)) for number, card in enumerate(deck)]
    plain: dict[Name, None] = {}
    cards = {}
    for choice, node in enumerate(compiled(game).program.choices):
        for number, statement in enumerate(node.alternatives):
            picks = [part.variable.type for part in statement.walk() if isinstance(part, s.Pick)]
            if not picks:
                plain[choice, number << 32, 0] = None
            for card, (face, repeat) in enumerate(copies if picks == [Type.CARD] else ()):
                mixed = ((number << 32) + face + 1) * GAMMA & MASK
                cards[choice, mixed ^ mixed >> 32, repeat] = (choice, number), card
    return plain, cards
