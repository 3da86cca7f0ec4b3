"""Poker: cards, ranges, equity, preflop games, VNM Poker and bluffing. The postflop solver is in ``postflop``."""

from typing import TYPE_CHECKING

from kibitz._core.lazy import lazy_names

if TYPE_CHECKING:
    from kibitz.poker._bluff import BluffChart, bluff_chart
    from kibitz.poker._cards import HAND_NAMES, parse_cards
    from kibitz.poker._equity import Equity, equity
    from kibitz.poker._jam_or_fold import JamOrFoldChart, jam_or_fold_chart
    from kibitz.poker._matchups import PreflopTable, preflop_table
    from kibitz.poker._preflop import PreflopSolution, solve_jam_or_fold, solve_preflop
    from kibitz.poker._range import Range
    from kibitz.poker._strength import hand_category, hand_strength, hand_strengths
    from kibitz.poker._vnm import VnmSolution, solve_vnm
    from kibitz.poker._vnm_formulas import VnmFormulas, derive_vnm
else:
    __getattr__, __dir__ = lazy_names(
        __name__,
        _bluff=["BluffChart", "bluff_chart"],
        _cards=["HAND_NAMES", "parse_cards"],
        _equity=["Equity", "equity"],
        _jam_or_fold=["JamOrFoldChart", "jam_or_fold_chart"],
        _matchups=["PreflopTable", "preflop_table"],
        _preflop=["PreflopSolution", "solve_jam_or_fold", "solve_preflop"],
        _range=["Range"],
        _strength=["hand_category", "hand_strength", "hand_strengths"],
        _vnm=["VnmSolution", "solve_vnm"],
        _vnm_formulas=["VnmFormulas", "derive_vnm"],
    )

__all__ = [
    "HAND_NAMES",
    "BluffChart",
    "Equity",
    "JamOrFoldChart",
    "PreflopSolution",
    "PreflopTable",
    "Range",
    "VnmFormulas",
    "VnmSolution",
    "bluff_chart",
    "derive_vnm",
    "equity",
    "hand_category",
    "hand_strength",
    "hand_strengths",
    "jam_or_fold_chart",
    "parse_cards",
    "preflop_table",
    "solve_jam_or_fold",
    "solve_preflop",
    "solve_vnm",
]
