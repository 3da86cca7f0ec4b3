"""A solved spot."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, fields
from functools import cached_property
from typing import Any

from kibitz._core.files import StrPath
from kibitz._core.result import Result
from kibitz.poker.postflop import _locks
from kibitz.poker.postflop._cfr.engine import Tables
from kibitz.poker.postflop._explorer import Explorer
from kibitz.poker.postflop._game import PostflopGame
from kibitz.poker.postflop._lines import read_line
from kibitz.poker.postflop._node import PostflopNode
from kibitz.poker.postflop._spot import PLAYERS, Spot
from kibitz.poker.postflop._storage import damaged, read_solution, write_solution


@dataclass(frozen=True)
class Exploit:
    """What a best response wins. EVs are those of ``player``, ``oop`` or ``ip``, in chips."""

    player: str
    ev: float
    equilibrium_ev: float
    """With no locks."""
    unadjusted_ev: float
    """Against the locks, playing the equilibrium all the same."""

    @property
    def gain(self) -> float:
        """What the best response wins beyond the equilibrium EV."""
        return self.ev - self.equilibrium_ev


@dataclass(frozen=True, eq=False)
class PostflopSolution(Result):
    """Strategies for both players at every decision of a spot. Pairs are (OOP, IP)."""

    spot: Spot
    ev: tuple[float, float]
    """Chips collected less chips put in from the start of the spot. Without rake, they add up to the pot."""
    best_response_ev: tuple[float, float]
    """The most that each player could get against the other's strategy, within any locks."""
    exploitability_pct: float
    """The mean of the two gains from ``ev`` to ``best_response_ev``, in percent of the pot."""
    iterations: int
    interrupted: bool
    exploit: Exploit | None
    """Set by `best_response`."""
    _game: PostflopGame = field(repr=False)
    _tables: Tables = field(repr=False)

    @cached_property
    def equity(self) -> tuple[float, float]:
        """Each player's share of the pot if there were no betting."""
        return self._game.equity()

    @property
    def decision_nodes(self) -> int:
        """The betting sequences at which a player acts, whatever cards come."""
        return self._game.decisions

    @property
    def bits(self) -> int:
        """The size of a stored number: 32 or 16."""
        return self._game.bits

    @property
    def memory_bytes(self) -> int:
        """The size of the regrets and the strategy."""
        return self._tables.regrets.nbytes + self._tables.averages.nbytes

    def node(self, line: str = "") -> PostflopNode:
        """The decision that a line such as ``x b601 c 7h`` leads to. The empty line is the first decision."""
        return self._explorer.node(read_line(self.spot, self._game.root, line))

    def nodes(self, cards: int = 2) -> Iterator[PostflopNode]:
        """Every decision that comes with at most that many more ``cards`` on the board, board by board."""
        return map(self._explorer.node, self._explorer.lines(cards))

    def save(self, path: StrPath) -> None:
        """Write everything, so that the solution can be viewed or solved further. The usual suffix is ``.kibitz``."""
        figures = {name: getattr(self, name) for name in (*_PAIRS, "exploitability_pct", "iterations")}
        write_solution(path, self._game, self._tables, figures | {"exploit": self.exploit and asdict(self.exploit)})

    @classmethod
    def load(cls, path: StrPath, *, memory: float | None = None) -> PostflopSolution:
        """A saved solution, unless it needs more than ``memory`` gigabytes, by default what is free."""
        game, tables, figures = read_solution(path, memory)
        try:
            ev, best = ((_finite(first), _finite(second)) for first, second in map(figures.__getitem__, _PAIRS))
            exploit = figures["exploit"] and Exploit(
                PLAYERS[PLAYERS.index(figures["exploit"]["player"])],
                *(_finite(figures["exploit"][key]) for key in ("ev", "equilibrium_ev", "unadjusted_ev")),
            )
            exploitability, iterations = _finite(figures["exploitability_pct"]), abs(int(figures["iterations"]))
        except (KeyError, TypeError, ValueError, OverflowError):
            raise damaged(path, "its header cannot be read") from None
        return cls(
            spot=game.spot,
            ev=ev,
            best_response_ev=best,
            exploitability_pct=exploitability,
            iterations=iterations,
            interrupted=False,
            exploit=exploit,
            _game=game,
            _tables=tables,
        )

    def __reduce__(self) -> tuple[Any, ...]:
        # A plain copy of the arrays would lose the alignment that the kernels rely on.
        figures = {each.name: getattr(self, each.name) for each in fields(self) if not each.name.startswith("_")}
        return _rebuild, (figures, self.bits, self._tables.regrets, self._tables.averages)

    @cached_property
    def _explorer(self) -> Explorer:
        return Explorer(self._game, self._tables)

    def _fields(self) -> dict[str, Any]:
        first = self.node() if self.decision_nodes else None
        return {
            **{name: list(getattr(self, name)) for name in (*_PAIRS, "equity")},
            "exploitability_pct": self.exploitability_pct,
            "iterations": self.iterations,
            "decision_nodes": self.decision_nodes,
            "interrupted": self.interrupted,
            "bits": self.bits,
            "memory_bytes": self.memory_bytes,
            "root_frequencies": dict(first.frequencies) if first else {},
            "exploit": self.exploit and {**asdict(self.exploit), "gain": self.exploit.gain},
            "spot": self.spot.to_dict(),
        }


_PAIRS = ("ev", "best_response_ev")


def _rebuild(figures: dict[str, Any], bits: int, regrets: Any, averages: Any) -> PostflopSolution:
    game = PostflopGame(figures["spot"], bits, 1, None)
    tables = game.new_tables()
    tables.regrets[:], tables.averages[:] = regrets, averages
    _locks.apply(game.locks, game.engine, None)
    return PostflopSolution(**figures, _game=game, _tables=tables)


def _finite(value: float) -> float:
    if not math.isfinite(value):
        raise ValueError(value)
    return float(value)
