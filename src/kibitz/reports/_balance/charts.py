"""The charts of a balance report."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import altair as alt

from kibitz._core.estimate import Estimate
from kibitz.playtest import CardFigures, OptionFigures
from kibitz.reports._balance.words import standing
from kibitz.reports._playtest import runs
from kibitz.reports._render.charts import BLUE, GOLD, GREY, HEIGHT, INK, MUTED, ORANGE, RED, WIDE, WIDTH, data, tooltips

_COLOURS = {"too strong": RED, "weak": ORANGE, "the goal": GOLD, "starting card": GREY, "in line": BLUE}
_ROW_HEIGHT, _MOST_LABELS = 20, 24
_ENDS = tooltips("mean:Q", "low:Q", "high:Q", spec=".1f")

Effect = Callable[[CardFigures], Estimate | None]


def histogram(bins: Sequence[tuple[float, float, int]], title: str) -> Any:
    total = sum(count for *_, count in bins)
    rows = ({"low": low, "high": high, "share": count / total} for low, high, count in bins)
    whole: dict[str, Any] = {"tickMinStep": 1} if bins[0][1] - bins[0][0] >= 1 else {}
    return (
        alt.Chart(data(rows))
        .mark_bar(binSpacing=1)
        .encode(
            x=alt.X("low:Q", bin="binned", title=title, axis=alt.Axis(format=",~r", tickCount=8, **whole)),
            x2="high:Q",
            y=alt.Y("share:Q", title=None, axis=alt.Axis(format="~%", tickCount=5)),
            tooltip=[alt.Tooltip("share:Q", format=".1%")],
        )
        .properties(width=WIDTH, height=HEIGHT * 3 // 4)
    )


def _rows(cards: Sequence[CardFigures], effect: Effect, scale: float) -> list[dict[str, Any]]:
    rows = [
        {"name": card.name, "cost": card.cost, "standing": standing(card) or "in line"}
        | {key: scale * value for key, value in runs.ends_of(estimate).items()}
        for card in cards
        if (estimate := effect(card))
    ]
    return sorted(rows, key=lambda row: -row["mean"])


def _colour(rows: Sequence[dict[str, Any]]) -> Any:
    used = {name: colour for name, colour in _COLOURS.items() if any(row["standing"] == name for row in rows)}
    legend = alt.Legend() if len(used) > 1 else None
    return alt.Color("standing:N", title=None, scale=alt.Scale(domain=[*used], range=[*used.values()]), legend=legend)


def effects(cards: Sequence[CardFigures], effect: Effect, title: str, scale: float) -> Any:
    rows = _rows(cards, effect, scale)
    base = alt.Chart(data(rows))
    marks = base.encode(y=alt.Y("name:N", title=None, sort=None), color=_colour(rows))
    return alt.layer(
        base.mark_rule(color=MUTED, strokeWidth=0.7).encode(x=alt.datum(0)),
        marks.mark_rule(strokeWidth=2).encode(x=alt.X("low:Q", title=title, axis=alt.Axis(tickCount=7)), x2="high:Q"),
        marks.mark_circle(size=60, opacity=1).encode(x=alt.X("mean:Q", title=title), tooltip=["name:N", *_ENDS]),
    ).properties(width=WIDTH - 40, height=_ROW_HEIGHT * max(len(rows), 3))


def against_cost(cards: Sequence[CardFigures], title: str, scale: float) -> Any:
    """Cards of one cost stand side by side. Among many, only those with a verdict or a role are named."""
    rows = _rows([card for card in cards if card.cost is not None], lambda card: card.ban_cost, scale)
    for cost in {row["cost"] for row in rows}:
        alike = [row for row in rows if row["cost"] == cost]
        for place, row in enumerate(alike):
            row["at"] = cost + (place - (len(alike) - 1) / 2) * min(0.3, 0.9 / len(alike))
            row["label"] = row["name"] if len(rows) <= _MOST_LABELS or row["standing"] != "in line" else ""
    axis, span = alt.Axis(tickMinStep=1, format="d"), alt.Scale(zero=False, nice=False, padding=40)
    base = alt.Chart(data(rows))
    marks = base.encode(x=alt.X("at:Q", title="Cost", axis=axis, scale=span), color=_colour(rows))
    return alt.layer(
        base.mark_rule(color=MUTED, strokeWidth=0.7).encode(y=alt.datum(0)),
        marks.mark_rule(strokeWidth=2).encode(y=alt.Y("low:Q", title=title, scale=alt.Scale(padding=30)), y2="high:Q"),
        marks.mark_circle(size=90, opacity=1).encode(
            y=alt.Y("mean:Q", title=title), tooltip=["name:N", "cost:Q", *_ENDS]
        ),
        marks.mark_text(angle=315, align="left", dx=5, dy=-2, fontSize=11).encode(
            y=alt.Y("high:Q", title=title), text="label:N", color=alt.value(INK)
        ),
    ).properties(width=WIDE, height=HEIGHT + 70)


def timing(figures: Sequence[CardFigures | OptionFigures]) -> Any:
    rows = [
        {"name": each.name, "from": n / len(each.timing), "to": (n + 1) / len(each.timing), "share": share}
        for each in sorted(figures, key=lambda each: sum(n * share for n, share in enumerate(each.timing)))
        for n, share in enumerate(each.timing)
    ]
    return (
        alt.Chart(data(rows))
        .mark_rect(stroke="white")
        .encode(
            x=alt.X("from:Q", title="Share of the game played", axis=alt.Axis(format="%", tickCount=5, grid=False)),
            x2="to:Q",
            y=alt.Y("name:N", title=None, sort=None),
            color=alt.Color("share:Q", scale=alt.Scale(range=["#f3f6fa", BLUE], zero=True), legend=None),
            tooltip=["name:N", alt.Tooltip("share:Q", format=".0%")],
        )
        .properties(width=WIDTH - 40, height=_ROW_HEIGHT * max(len(figures), 3))
    )
