"""Which module presents which result.

Each module has ``summary(result)``, the lines for a terminal, and ``document(result)``, the report. They are
imported on demand, so that one command never loads another's kernels.
"""

from __future__ import annotations

import importlib
from collections.abc import Iterable
from typing import Protocol, cast

from kibitz._core.result import Result
from kibitz.reports._document import Document
from kibitz.reports._terminal import Line

_MODULES = {
    "Catalogue": "_catalogue",
    "Check": "_check",
    "Replay": "_replay",
    "Simulation": "_simulation",
    "Playtest": "_playtest",
    "Comparison": "_comparison",
    "Match": "_match",
    "Solution": "_solution",
    "OpponentReading": "_reading",
    "VnmSolution": "_vnm",
    "VnmFormulas": "_vnm_formulas",
    "BluffChart": "_bluff",
    "Range": "_range",
    "Equity": "_equity",
    "PreflopSolution": "_preflop",
    "JamOrFoldChart": "_jam_or_fold",
    "PostflopSolution": "_postflop",
    "PostflopNode": "_postflop_node",
}


class View(Protocol):
    def summary(self, result: Result) -> Iterable[Line]: ...
    def document(self, result: Result) -> Document: ...


def view_of(result: Result) -> View:
    module = _MODULES.get(type(result).__name__)
    if module is None:
        raise TypeError(f"{type(result).__name__} is not a result of Kibitz")
    return cast("View", importlib.import_module(f"kibitz.reports.{module}"))
