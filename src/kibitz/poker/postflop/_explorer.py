"""Reading a decision out of the tables. Values are not stored: they are computed from the strategy when asked for."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import permutations

import numpy as np
from numpy.typing import NDArray

from kibitz._core.errors import KibitzError
from kibitz.poker._cards.cards import CARD_MASKS, COMBO_MASKS, COMBOS, cards_text, mask_of
from kibitz.poker._classroom.bluff import bluff_chart
from kibitz.poker.postflop._boards import Integers
from kibitz.poker.postflop._cfr.engine import Floats, Runner, Tables
from kibitz.poker.postflop._cfr.kernels import FOLLOW
from kibitz.poker.postflop._cfr.simd import unpacked
from kibitz.poker.postflop._game import PostflopGame, unblocked
from kibitz.poker.postflop._lines import ANY_CARD, Line
from kibitz.poker.postflop._node import PostflopNode, RiverBet, rounded_range
from kibitz.poker.postflop._spot import PLAYERS, RIVER
from kibitz.poker.postflop._tree import Kind, Node

Cards = tuple[int, ...]
Steps = tuple[tuple[Node, int], ...]


@dataclass(frozen=True)
class _Board:
    """A real board, and the stored one that stands for it."""

    stored: int
    combos: tuple[Integers, ...]
    """By player, the real combinations that can be held, from the highest down."""
    positions: tuple[Integers, ...]
    """Where each of those is stored."""
    names: Integers
    betting: tuple[Runner, ...]
    showdown: Runner
    evaluated: dict[int, tuple[Steps, float]] = field(default_factory=dict)
    """By player, the earlier streets of the line whose values the runner holds, and their unit."""


class Explorer:
    """Arrays by combination use the real suits. Safe to use from several threads."""

    def __init__(self, game: PostflopGame, tables: Tables) -> None:
        self._game, self._tables, self._lock = game, tables, threading.Lock()
        # Neighbouring decisions share nearly all of this work.
        self._board = lru_cache(3)(self._find_board)
        self._reach = lru_cache(256)(self._find_reach)

    def lines(self, most_cards: int) -> Iterator[Line]:
        """Every line to a decision with at most that many later cards."""
        spot = self._game.spot
        paths: list[list[tuple[Steps, Node]]] = [[], [], []]
        pending: list[tuple[Steps, Node]] = [((), self._game.root)]
        while pending:
            steps, node = pending.pop()
            if node.state.kind is Kind.DECISION:
                paths[node.state.street + 3 - len(spot.board)].append((steps, node))
            pending += reversed([((*steps, (node, i)), child) for i, child in enumerate(node.children)])
        for depth, found in enumerate(paths[: most_cards + 1]):
            for cards in permutations(sorted(set(range(52)) - set(spot.board)), depth) if found else ():
                if not self._possible(cards):
                    continue
                for steps, node in found:
                    dealt = iter(cards)
                    yield Line(tuple((at, next(dealt) if at.state.kind is Kind.DEAL else i) for at, i in steps), node)

    def node(self, line: Line) -> PostflopNode:
        if not self._possible(tuple(line.cards)):
            raise KibitzError(f"{cards_text(line.cards, ' ')} cannot come: a player's every hand holds such a card")
        with self._lock:
            return self._node(line)

    def _possible(self, cards: Cards) -> bool:
        return bool((self._game.engine.boards.held & (COMBO_MASKS & mask_of(cards) == 0)).any(axis=1).all())

    def _node(self, line: Line) -> PostflopNode:
        spot, node, cards = self._game.spot, line.node, tuple(line.cards)
        state, board = node.state, self._board(cards)
        player, combos = state.player, board.combos[state.player]
        reach, strategy = self._reach(line.steps), self._strategy(cards, node)
        facing = unblocked(reach[1 - player])[combos]
        starting = np.where(COMBO_MASKS & mask_of(cards), 0.0, self._reach(()))
        deals = starting[0] @ unblocked(starting[1])
        locked = np.zeros(COMBOS, np.bool_)
        for lock in self._game.locks:
            if lock.node is node and all(
                mine in (ANY_CARD, card) for mine, card in zip(lock.cards, cards, strict=True)
            ):
                locked |= lock.hands
        river_bet, bluffs_faced = self._river_bet(line, board, reach, strategy)
        return PostflopNode(
            line=str(line),
            board=cards_text((*spot.board, *cards)),
            player=PLAYERS[player],
            pot=spot.pot + 2 * state.before + state.own + state.facing,
            to_call=state.facing - state.own,
            stack=spot.stack - state.put_in(player),
            reached=min(1.0, float(reach[player, combos] @ facing / deals)) if deals else 0.0,
            actions=tuple(node.actions),
            weights=reach[player, combos],
            strategy=strategy,
            action_ev=spot.pot * _ratio(self._action_values(line, board), facing[:, None]) + 0.0,
            equity=self._equity(board, player, reach),
            locked=locked[combos],
            opponent=rounded_range(reach[1 - player]),
            river_bet=river_bet,
            bluffs_faced=bluffs_faced,
            _combos=combos,
            _unblocked=facing,
            _spot=spot,
            _node=node,
        )

    def _find_board(self, cards: Cards) -> _Board:
        engine = self._game.engine
        stored, names = engine.boards.deal(cards)
        live = COMBO_MASKS & mask_of(cards) == 0
        combos = tuple(np.flatnonzero(held & live)[::-1] for held in engine.boards.held)
        positions = np.zeros((2, COMBOS), np.int64)
        for player in (0, 1):
            positions[player, engine.combos(stored, player)] = np.arange(engine.boards.hands[stored, player])
        return _Board(
            stored,
            combos,
            tuple(positions[player, names[combos[player]]] for player in (0, 1)),
            names,
            tuple(Runner(engine, self._tables, stored, keep=True) for _ in PLAYERS),
            Runner(*self._game.showdowns, stored),
        )

    def _strategy(self, cards: Cards, node: Node) -> Floats:
        board, player, count = self._board(cards), node.state.player, len(node.children)
        if count == 1:
            return np.ones((len(board.combos[player]), 1))
        entries = unpacked(self._game.engine.entries(self._tables.averages, board.stored, node))
        rows = entries.transpose(0, 2, 1).reshape(-1, count)[board.positions[player]].astype(np.float64)
        return _ratio(rows, rows.sum(axis=1, keepdims=True), 1 / count)

    def _find_reach(self, steps: Steps) -> Floats:
        """By player and combination."""
        if not steps:
            return np.array([hands.weights for hands in self._game.spot.ranges])
        reach, (node, choice) = self._reach(steps[:-1]).copy(), steps[-1]
        if node.state.kind is Kind.DEAL:
            reach[:, COMBO_MASKS & CARD_MASKS[choice] != 0] = 0
        else:
            cards, player = tuple(Line(steps, node).cards), node.state.player
            reach[player, self._board(cards).combos[player]] *= self._strategy(cards, node)[:, choice]
        return reach

    def _run(self, runner: Runner, board: _Board, player: int, reach: Floats, root: int = 0) -> tuple[Floats, float]:
        """The player's values, and the unit that they are in: reach is scaled to stay well inside float32."""
        unit, combos = float(reach[1 - player].max()) or 1.0, board.combos[1 - player]
        stored = np.zeros(COMBOS)
        stored[board.names[combos]] = reach[1 - player, combos] / unit
        runner.arrive(1 - player, stored, root)
        return runner.values(player, FOLLOW, root), unit

    def _action_values(self, line: Line, board: _Board) -> Floats:
        engine, node, player = self._game.engine, line.node, line.node.state.player
        start = max((i + 1 for i, (at, _) in enumerate(line.steps) if at.state.kind is Kind.DEAL), default=0)
        earlier, runner = line.steps[:start], board.betting[player]
        if player not in board.evaluated or board.evaluated[player][0] != earlier:
            board.evaluated.pop(player, None)
            root = engine.roots[len(line.cards)].index(line.steps[start][0] if start < len(line.steps) else node)
            board.evaluated[player] = earlier, self._run(runner, board, player, self._reach(earlier), root)[1]
        return board.evaluated[player][1] * runner.action_values(node).T[board.positions[player]]

    def _equity(self, board: _Board, player: int, reach: Floats) -> Floats:
        values, unit = self._run(board.showdown, board, player, reach)
        facing = unblocked(reach[1 - player])[board.combos[player]]
        return _ratio(unit * values[board.positions[player]], facing).clip(0, 1)

    def _river_bet(
        self, line: Line, board: _Board, reach: Floats, strategy: Floats
    ) -> tuple[RiverBet | None, Floats | None]:
        state = line.node.state
        if state.street != RIVER or state.bets != 1:
            return None, None
        caller, bettor = state.player, 1 - state.player
        combos, bluffs = board.combos[caller], np.zeros(COMBOS)
        behind = board.combos[bettor][self._equity(board, bettor, reach) < 0.5 - 1e-5]
        bluffs[behind] = reach[bettor, behind]
        weights, bets, bluffs = reach[caller, combos], unblocked(reach[bettor])[combos], unblocked(bluffs)[combos]
        if not (total := weights @ bets):
            return None, None
        size = state.facing / (self._game.spot.pot + 2 * state.before)
        solved = float(weights @ bluffs / total), float(1 - (weights * bets) @ strategy[:, 0] / total)
        chart = _chart(size)
        return RiverBet(size, solved[0], chart[0], solved[1], chart[1]), _ratio(bluffs, bets)


@lru_cache(1024)
def _chart(size: float) -> tuple[float, float]:
    """The bluff share and the defence frequency."""
    (row,) = bluff_chart(max(size, 1e-9)).rows
    return float(row.bluff_share), float(row.defence)


def _ratio(top: Floats, bottom: NDArray[np.float64], otherwise: float = np.nan) -> Floats:
    ratio = np.full(top.shape, otherwise)
    np.divide(top, bottom, out=ratio, where=bottom > 0)
    return ratio
