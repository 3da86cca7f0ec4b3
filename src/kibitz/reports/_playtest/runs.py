"""What the reports on played games share: how a run is described, and bars with intervals."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from kibitz._core.estimate import Estimate
from kibitz._core.text import counted
from kibitz._core.version import __version__
from kibitz.engine import Game
from kibitz.engine.internal import compiled
from kibitz.reports._render.charts import BLUE, HEIGHT, INK, MUTED, WIDTH, data, tooltips
from kibitz.reports._render.document import Block, Code, Paragraph, Section, Table

_OBJECTIVES = {"win": "to win", "study-rank": "for the study's rank", None: "for what each variant's rules name"}


def value(estimate: Estimate | None, spec: str = ".3f") -> str:
    return "n/a" if estimate is None or math.isnan(estimate.mean) else format(estimate.mean, spec)


def interval(estimate: Estimate | None, spec: str = ".3f") -> str:
    if estimate is None or not estimate.n:
        return ""
    return f"{estimate.low:{spec}} to {estimate.high:{spec}}" if math.isfinite(estimate.low) else "too few games"


def with_interval(estimate: Estimate | None, spec: str = ".3f") -> str:
    ends = interval(estimate, spec)
    return f"{value(estimate, spec)} ({ends})" if ends else value(estimate, spec)


def ends_of(estimate: Estimate, low: float = -math.inf, high: float = math.inf) -> dict[str, float]:
    """An estimate as chart data, with its interval kept within the axis. One with no interval is a point."""
    ends = max(estimate.low, low), min(estimate.high, high)
    bottom, top = ends if all(map(math.isfinite, ends)) else (estimate.mean, estimate.mean)
    return {"mean": round(estimate.mean, 4), "low": round(bottom, 4), "high": round(top, 4)}


def settings(game: Game) -> str:
    """``PLAYERS=4, QUEEN=13``."""
    return ", ".join(f"{name}={x}" for name, x in game.parameters.items() if not isinstance(x, tuple))


def heading(game: Game, seed: int, *details: str) -> str:
    return " · ".join([counted(game.players, "player"), *details, f"seed {seed}"])


def playing_for(objective: str | None) -> str:
    """What the AI played for, in words."""
    return _OBJECTIVES.get(objective, f"for {objective}")


def policies(fingerprints: Mapping[str, str]) -> list[tuple[str, str]]:
    return [(f"Policy of {name}", fingerprint) for name, fingerprint in fingerprints.items()]


def provenance(game: Game, seed: int, *facts: tuple[str, str]) -> list[Section]:
    """All that is needed to repeat a run."""
    rows = [
        ("Seed", str(seed)),
        *facts,
        ("Parameters", settings(game) or "none"),
        ("Rules, SHA-256", compiled(game).program.hash),
        *((f"{name}, SHA-256", digest) for name, digest in compiled(game).program.file_hashes.items()),
        ("Kibitz", __version__),
    ]
    return [
        Section("How this was run", [Table(["Setting", "Value"], rows, align="ll")], folded=True),
        Section("The rules", rule_files(game), folded=True),
    ]


def rule_files(game: Game) -> list[Block]:
    """The rule file, and then each import and table under its name."""
    blocks: list[Block] = [Code(game.rules)]
    for name, text in compiled(game).program.source.files:
        blocks += [Paragraph(name), Code(text)]
    return blocks


def bars(
    rows: Iterable[tuple[str, Estimate]],
    title: str,
    *,
    shares: bool = True,
    line: tuple[float, str] | None = None,
    colours: Sequence[str] = (BLUE,),
) -> Any:
    """A bar with a whisker for each estimate, and perhaps a labelled line to judge them by."""
    import altair as alt

    limits = (0.0, 1.0) if shares else (-math.inf, math.inf)
    values = [
        {"name": name, "colour": colours[min(n, len(colours) - 1)], **ends_of(estimate, *limits)}
        for n, (name, estimate) in enumerate(rows)
        if estimate.n
    ]
    spec = ".1%" if shares else ".2f"
    x = alt.X(
        "name:N",
        sort=None,
        title=None,
        axis=alt.Axis(labelAngle=0, labelOverlap=True),
        scale=alt.Scale(paddingInner=0.4, paddingOuter=0.3),
    )
    base = alt.Chart(data(values)).encode(x=x)
    layers = [
        base.mark_bar(cornerRadiusEnd=3).encode(
            y=alt.Y("mean:Q", title=title, axis=alt.Axis(format="%" if shares else "~g", tickCount=6)),
            color=alt.Color("colour:N", scale=None),
            tooltip=tooltips("name:N") + tooltips("mean:Q", "low:Q", "high:Q", spec=spec),
        ),
        base.mark_rule(color=INK, strokeWidth=1.5).encode(alt.Y("low:Q"), alt.Y2("high:Q")),
    ]
    return alt.layer(*layers, *(level(*line) if line else ())).properties(width=WIDTH, height=HEIGHT)


def level(height: float, label: str) -> list[Any]:
    """The layers of a dashed horizontal line, labelled to the right of the plot."""
    import altair as alt

    base = alt.Chart(data([{"level": height}])).encode(alt.Y("level:Q"))
    words = base.mark_text(align="left", dx=5, color=MUTED, fontSize=11, text=label.split()).encode(
        x=alt.value("width")
    )
    return [base.mark_rule(color=MUTED, strokeDash=[5, 4]), words]
