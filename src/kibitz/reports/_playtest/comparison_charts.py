"""The charts of a comparison: a small panel for each figure, or for each variant."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import altair as alt

from kibitz.playtest import Variant
from kibitz.reports._playtest import runs, verdicts
from kibitz.reports._render.charts import BLUE, GREY, HEIGHT, INK, MUTED, ORANGE, SERIES, WIDE, data, tooltips

_ROW_HEIGHT = 19
_NUMBER: dict[str, Any] = {"tickCount": 4, "format": "~g", "labelOverlap": True, "labelSeparation": 6}
_ENDS = tooltips("mean:Q", "low:Q", "high:Q", spec=".4f")
_PROGRESS = alt.X("progress:Q", title="Share of the game played", axis=alt.Axis(format="%", tickCount=4))


def _panels(chart: Any, field: str, order: Sequence[str], columns: int | None = None) -> Any:
    header = alt.Header(labelFontSize=12, labelFontWeight=600, labelColor=INK, labelAnchor="start", labelPadding=4)
    facet = alt.Facet(f"{field}:N", title=None, sort=list(order), header=header)
    return chart.facet(facet, columns=columns or _columns(len(order)), spacing=22)


def _columns(panels: int) -> int:
    return 3 if panels in (3, 5, 6, 9) else 4


def _whiskers(
    rows: list[dict[str, Any]], order: Sequence[str], names: Sequence[str], colour: Any, *, zero: bool
) -> Any:
    base = alt.Chart(data(rows))
    marks = base.encode(y=alt.Y("variant:N", title=None, scale=alt.Scale(domain=list(order))), color=colour)
    scale, axis = alt.Scale(zero=zero, padding=8, nice=False), alt.Axis(**_NUMBER)
    layers = [
        *([base.mark_rule(color=MUTED, strokeWidth=0.7).encode(x=alt.datum(0))] if zero else []),
        marks.mark_rule(strokeWidth=2).encode(x=alt.X("low:Q", title=None, scale=scale, axis=axis), x2="high:Q"),
        marks.mark_circle(size=55, opacity=1).encode(x=alt.X("mean:Q", title=None), tooltip=["variant:N", *_ENDS]),
    ]
    titles = [title for title in map(verdicts.title, names) if any(row["figure"] == title for row in rows)]
    size = {"width": (WIDE - 120) // _columns(len(titles)), "height": _ROW_HEIGHT * max(len(order), 2)}
    return _panels(alt.layer(*layers).properties(**size), "figure", titles).resolve_scale(x="independent")


def differences(variants: Sequence[Variant], names: Sequence[str]) -> Any:
    kinds = ["really higher", "really lower", "could be luck"]
    rows = [
        {
            "variant": variant.name,
            "figure": verdicts.title(name),
            "verdict": kinds[gap.mean < 0 if gap.real else 2],
            **runs.ends_of(gap),
        }
        for variant in variants
        for name, gap in verdicts.changes(variant).items()
    ]
    colour = alt.Color("verdict:N", title=None, scale=alt.Scale(domain=kinds, range=[BLUE, ORANGE, GREY]))
    return _whiskers(rows, [variant.name for variant in variants], names, colour, zero=True)


def _rows(variant: Variant, **fields: object) -> list[dict[str, Any]]:
    return [
        {"variant": variant.name, "figure": verdicts.title(name), **fields, **runs.ends_of(estimate)}
        for name, estimate in verdicts.figures(variant).items()
        if estimate is not None and estimate.n
    ]


def values(variants: Sequence[Variant], names: Sequence[str]) -> Any:
    """The first variant is the baseline."""
    rows = [row for n, variant in enumerate(variants) for row in _rows(variant, colour=BLUE if n else INK)]
    return _whiskers(rows, [variant.name for variant in variants], names, alt.Color("colour:N", scale=None), zero=False)


def line_of(variant: Variant, parameter: str, variants: Sequence[Variant]) -> str:
    """What stays the same along a variant's curve."""
    origin = [variant.origin] * any(other.origin != variant.origin for other in variants)
    return " ".join([*origin, *(f"{name}={x}" for name, x in variant.varied.items() if name != parameter)])


def curves(variants: Sequence[Variant], names: Sequence[str], parameter: str) -> Any:
    rows = [
        row
        for variant in variants
        for row in _rows(variant, value=variant.varied[parameter], line=line_of(variant, parameter, variants))
    ]
    lines = list(dict.fromkeys(row["line"] for row in rows))
    legend = alt.Legend(columns=5, symbolOpacity=1) if len(lines) > 1 else None
    axis, scale = alt.Axis(tickMinStep=1, format="d", tickCount=7), alt.Scale(zero=False, nice=False, padding=8)
    base = alt.Chart(data(rows)).encode(
        x=alt.X("value:Q", title=parameter, scale=scale, axis=axis),
        color=alt.Color("line:N", title=None, scale=alt.Scale(domain=lines), legend=legend),
    )
    y = alt.Y("low:Q", title=None, scale=alt.Scale(zero=False), axis=alt.Axis(minExtent=44, **_NUMBER))
    layers = alt.layer(
        base.mark_area(opacity=0.16).encode(y=y, y2="high:Q"),
        base.mark_line(strokeWidth=2).encode(y=alt.Y("mean:Q", title=None)),
        base.mark_circle(size=30, opacity=1).encode(y=alt.Y("mean:Q", title=None), tooltip=["variant:N", *_ENDS]),
    ).properties(width=WIDE // _columns(len(names)) - 45, height=130)
    return _panels(layers, "figure", list(map(verdicts.title, names))).resolve_scale(x="independent", y="independent")


def _lead_rows(variants: Sequence[Variant]) -> list[dict[str, Any]]:
    def by_place(variant: Variant) -> Mapping[int, Sequence[float]]:
        return variant.playtest.experiments["all_ai"].lead_by_place if variant.playtest else {}

    return [
        {
            "variant": x.name,
            "place": place,
            "lead": curve,
            "progress": [n / (len(curve) - 1) for n in range(len(curve))],
        }
        for x in variants
        for place, curve in by_place(x).items()
    ]


def winners(variants: Sequence[Variant]) -> Any:
    """Too many variants to tell by hue get a ramp of colours, in their order."""
    order = [variant.name for variant in variants]
    scale = alt.Scale(domain=order) if len(order) <= len(SERIES) else alt.Scale(domain=order, scheme="viridis")
    return (
        alt.Chart(data(row for row in _lead_rows(variants) if row["place"] == 1))
        .transform_flatten(["lead", "progress"])
        .mark_line(strokeWidth=2)
        .encode(
            x=_PROGRESS,
            y=alt.Y("lead:Q", title="Expected rank (1 first, 0 last)", scale=alt.Scale(zero=False)),
            color=alt.Color("variant:N", title=None, scale=scale, legend=alt.Legend(columns=6)),
            tooltip=["variant:N", "lead:Q"],
        )
        .properties(width=WIDE, height=HEIGHT)
    )


def leads(variants: Sequence[Variant]) -> Any:
    columns = min(len(variants), 5 if len(variants) > 12 else _columns(len(variants)))
    chart = (
        alt.Chart(data(_lead_rows(variants)))
        .mark_line(strokeWidth=2)
        .transform_flatten(["lead", "progress"])
        .encode(
            x=_PROGRESS,
            y=alt.Y("lead:Q", title="Expected rank", scale=alt.Scale(domain=[0, 1]), axis=alt.Axis(tickCount=3)),
            color=alt.Color("place:N", title="Finishing place", legend=alt.Legend(columns=8)),
            tooltip=["variant:N", "place:N", "lead:Q"],
        )
        .properties(width=WIDE // max(columns, 2) - 20, height=150)
    )
    return _panels(chart, "variant", [variant.name for variant in variants], columns)
