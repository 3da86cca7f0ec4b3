"""Seats searching players at one true game."""

from __future__ import annotations

import functools

import numpy as np

from kibitz.agents._belief.knowledge import bind_observe, new_knowledge
from kibitz.agents._belief.sampling import bind_prepare
from kibitz.agents._search.deciding import FIRST_LEAD, Searcher, bind_decide
from kibitz.agents._search.records import Settings, new_workspace
from kibitz.agents._search.rollouts import determinize
from kibitz.agents._search.tree_search import bind_search, new_tree
from kibitz.agents.players import MonteCarlo, TreeSearch
from kibitz.engine.internal import CompiledGame
from kibitz.engine.objectives import Objective
from kibitz.engine.runtime.abi import MOVER
from kibitz.engine.runtime.calls import Words
from kibitz.engine.runtime.closures import NO_CLOSURE, Closure


class Searchers:
    """One thread's searching players, who share a workspace. ``state`` and ``work`` are the true game's.

    If any seat is ``inferring``, the game must be played by the traced module, with ``observe`` called after each run.
    """

    def __init__(self, game: CompiledGame, inferring: list[bool], state: Words, work: Words, cap: int) -> None:
        self._layout, self._inferring, self._state = game.layout, inferring, state
        self.space = new_workspace(game.native, cap)
        self.found = np.zeros(FIRST_LEAD + len(game.program.sides))
        self.known = new_knowledge(game.layout, inferring, state, work) if any(inferring) else None
        self.observe = self.known and Closure(bind_observe, self.known)
        self._choosers: dict[object, tuple[Closure, Closure | None]] = {}

    @functools.cached_property
    def prepare(self) -> Closure:
        assert self.known is not None
        return Closure(bind_prepare, (self.space.sampler, self.known))

    def chooser(self, player: MonteCarlo | TreeSearch, objective: Objective, seat: int) -> Closure:
        """``chooser(key, measure)`` gives the mover's option. It infers if the seat does."""
        name = player, objective, self._inferring[seat]
        if name not in self._choosers:
            budget = player.rollouts if isinstance(player, MonteCarlo) else player.simulations
            settings, search = Settings(budget, objective.code), None
            if isinstance(player, TreeSearch):
                search = Closure(bind_search, (self.space, new_tree(self._layout, budget), settings, self._state))
            prepare = self.prepare.handle if self._inferring[seat] else NO_CLOSURE
            searcher = Searcher(
                self.space, settings, self._state, self.found, prepare, search.handle if search else NO_CLOSURE
            )
            self._choosers[name] = Closure(bind_decide, searcher), search
        return self._choosers[name][0]

    def determinized(self, key: int) -> Words:
        """A new state that the mover cannot tell from the true one."""
        seat = int(self._state[MOVER])
        determinize(self.space, self._state, seat, self._inferring[seat] and bool(self.prepare(seat, key)), key)
        return self.space.state.copy()
