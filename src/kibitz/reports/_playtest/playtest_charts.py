"""The charts of a playtest."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import altair as alt

from kibitz._core.estimate import Estimate
from kibitz.playtest import Experiment, LeadHistory
from kibitz.reports._playtest import runs
from kibitz.reports._playtest.meanings import TITLES
from kibitz.reports._render.charts import BLUE, HEIGHT, INK, ORANGE, SERIES, WIDE, WIDTH, data, tooltips

_COMPANIONS = ("order_ties_split", "spread_denoised")


def heuristics(estimates: Mapping[str, Estimate | None]) -> Any:
    kinds = ["as published", "sounder companion"]
    rows: list[dict[str, Any]] = [
        {"name": title, "kind": kinds[name in _COMPANIONS], **runs.ends_of(estimate, -1, 2)}
        for name, title in TITLES.items()
        if (estimate := estimates[name]) is not None
    ]
    span = [min([0, *(row["low"] for row in rows)]), max([1, *(row["high"] for row in rows)])]
    base = alt.Chart(data(rows)).encode(y=alt.Y("name:N", sort=None, title=None, scale=alt.Scale(paddingInner=0.35)))
    bars = base.mark_bar(cornerRadiusEnd=3).encode(
        x=alt.X("mean:Q", title=None, scale=alt.Scale(domain=span), axis=alt.Axis(tickCount=10)),
        color=alt.Color("kind:N", title=None, scale=alt.Scale(domain=kinds, range=[BLUE, ORANGE])),
        tooltip=tooltips("name:N") + tooltips("mean:Q", "low:Q", "high:Q", spec=".3f"),
    )
    whiskers = base.mark_rule(color=INK, strokeWidth=1.5).encode(alt.X("low:Q"), alt.X2("high:Q"))
    labels = base.mark_text(align="left", dx=6, color=INK).encode(alt.X("high:Q"), alt.Text("mean:Q", format=".2f"))
    return alt.layer(bars, whiskers, labels).properties(width=WIDE, height=30 * max(len(rows), 1))


def options(experiment: Experiment) -> Any:
    curve, last = experiment.options_by_decision, len(experiment.options_by_decision)
    x = alt.X("decision:Q", title="Decision", scale=alt.Scale(nice=False), axis=alt.Axis(tickMinStep=1, format="d"))
    means = alt.Chart(data({"decision": n + 1, "options": mean} for n, mean in enumerate(curve)))
    ends = alt.Chart(
        data({"decision": n, "options": y} for n, y in zip((1, last), experiment.options_line, strict=False))
    )
    y = alt.Y("options:Q", title="Mean number of options")
    return alt.layer(
        means.mark_line(strokeWidth=1, opacity=0.5).encode(x=x, y=y),
        means.mark_circle(size=28 if last < 100 else 8, opacity=1).encode(
            x=x, y=y, tooltip=tooltips("decision:Q", "options:Q")
        ),
        ends.mark_line(color=ORANGE, strokeWidth=2.5).encode(x=x, y=y),
    ).properties(width=WIDTH, height=HEIGHT)


def _lead_axis(threshold: float | None) -> Any:
    if threshold is None:
        return alt.Y("lead:Q", title="Expected score", scale=alt.Scale(zero=False))
    return alt.Y(
        "lead:Q", title="Expected rank (1 first, 0 last)", scale=alt.Scale(domain=[0, 1]), axis=alt.Axis(tickCount=5)
    )


def _finished(layers: Sequence[Any], threshold: float | None) -> Any:
    line = runs.level(threshold, "safe lead") if threshold is not None else []
    return alt.layer(*layers, *line).properties(width=WIDTH, height=HEIGHT)


def leads(
    lines: Iterable[tuple[LeadHistory, int, str]], groups: Sequence[str], threshold: float | None, *, crowd: bool
) -> Any:
    """A line for each history, side and group. In a ``crowd``, lines are faint and each group's mean is bold."""
    rows = [
        {
            "line": f"{history.game}/{side}",
            "game": history.game,
            "group": group,
            "decision": history.decisions,
            "lead": history.leads[side],
        }
        for history, side, group in sorted(lines, key=lambda line: -groups.index(line[2]))
    ]
    colours = [BLUE, ORANGE] if crowd else [SERIES[n % len(SERIES)] for n in range(len(groups))]
    chart = (
        alt.Chart(data(rows))
        .transform_flatten(["decision", "lead"])
        .encode(
            x=alt.X(
                "decision:Q", title="Decision", scale=alt.Scale(nice=False), axis=alt.Axis(tickMinStep=1, format="d")
            ),
            y=_lead_axis(threshold),
            color=alt.Color(
                "group:N",
                title=None,
                scale=alt.Scale(domain=list(groups), range=colours),
                legend=alt.Legend(symbolOpacity=1, columns=4),
            ),
            detail=alt.Detail("line:N"),
            tooltip=tooltips("game:Q", "group:N", "decision:Q", "lead:Q"),
        )
    )
    if not crowd:
        return _finished([chart.mark_line(strokeWidth=2)], threshold)
    layers = [  # A line of at most one pixel is drawn into a PNG three times as fast.
        chart.transform_filter(alt.datum.group == group).mark_line(strokeWidth=0.5, strokeOpacity=opacity, aria=False)
        for group, opacity in zip(groups[::-1], (0.4, 0.5)[-len(groups) :], strict=True)
    ]
    means = chart.transform_bin("stretch", "decision", bin=alt.Bin(maxbins=16)).transform_aggregate(
        decision="mean(decision)", lead="mean(lead)", groupby=["group", "stretch"]
    )
    layers.append(means.mark_line(strokeWidth=3).encode(alt.Detail("group:N"), tooltip=tooltips("group:N", "lead:Q")))
    return _finished(layers, threshold)


def lead_by_place(experiment: Experiment, threshold: float | None) -> Any:
    rows = [
        {"place": "" if threshold is None else _ordinal(place), "progress": step / (len(curve) - 1), "lead": lead}
        for place, curve in experiment.lead_by_place.items()
        for step, lead in enumerate(curve)
    ]
    chart = (
        alt.Chart(data(rows))
        .mark_line(strokeWidth=2.5)
        .encode(
            x=alt.X("progress:Q", title="Share of the game played", axis=alt.Axis(format="%", tickCount=5)),
            y=_lead_axis(threshold),
            color=alt.Color(
                "place:N", title=None, sort=None, legend=None if threshold is None else alt.Legend(columns=8)
            ),
            tooltip=tooltips("lead:Q") if threshold is None else tooltips("place:N", "lead:Q"),
        )
    )
    return _finished([chart], threshold)


def _ordinal(place: int) -> str:
    return f"{place}{ {1: 'st', 2: 'nd', 3: 'rd'}.get(place, 'th') }"
