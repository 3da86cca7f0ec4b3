"""Poker: cards, ranges, equity, preflop games, VNM Poker and bluffing. The postflop solver is in ``postflop``.

Names are imported on first use, so that a call which needs no kernel does not wait for Numba.
"""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kibitz.poker._cards import HAND_NAMES as HAND_NAMES
    from kibitz.poker._cards import parse_cards as parse_cards
    from kibitz.poker._equity import Equity as Equity
    from kibitz.poker._equity import equity as equity
    from kibitz.poker._jam_or_fold import JamOrFoldChart as JamOrFoldChart
    from kibitz.poker._jam_or_fold import jam_or_fold_chart as jam_or_fold_chart
    from kibitz.poker._matchups import PreflopTable as PreflopTable
    from kibitz.poker._matchups import preflop_table as preflop_table
    from kibitz.poker._preflop import PreflopSolution as PreflopSolution
    from kibitz.poker._preflop import solve_jam_or_fold as solve_jam_or_fold
    from kibitz.poker._preflop import solve_preflop as solve_preflop
    from kibitz.poker._range import Range as Range
    from kibitz.poker._strength import hand_category as hand_category
    from kibitz.poker._strength import hand_strength as hand_strength
    from kibitz.poker._strength import hand_strengths as hand_strengths

_HOMES = {
    "Equity": "_equity",
    "HAND_NAMES": "_cards",
    "JamOrFoldChart": "_jam_or_fold",
    "PreflopSolution": "_preflop",
    "PreflopTable": "_matchups",
    "Range": "_range",
    "equity": "_equity",
    "hand_category": "_strength",
    "hand_strength": "_strength",
    "hand_strengths": "_strength",
    "jam_or_fold_chart": "_jam_or_fold",
    "parse_cards": "_cards",
    "preflop_table": "_matchups",
    "solve_jam_or_fold": "_preflop",
    "solve_preflop": "_preflop",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
