"""The learning curves."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from kibitz.learn import Training
from kibitz.reports._playtest import runs
from kibitz.reports._render.charts import BLUE, GREEN, HEIGHT, ORANGE, WIDE, data
from kibitz.reports._render.document import Figure

RIVALS = {"random": "Random play", "mc": "mc:10", "earlier": "Itself, half trained"}

_COLOURS = {"random": BLUE, "mc": ORANGE, "earlier": GREEN}
_UNITS = {"win": "share of wins", "study-rank": "rank"}


def edge_title(result: Training) -> str:
    return f"Edge in {_UNITS.get(result.objective, result.objective)}"


def figures(result: Training) -> Iterator[Figure]:
    if chart := _chart(result, ["random", "mc"], HEIGHT + 30):
        caption = "Its edge over two fixed rivals, on deals that it never trained on. Bands are 95% intervals."
        yield Figure("learning-curve", "The learning curve", caption, chart, wide=True)
    if chart := _chart(result, ["earlier"], HEIGHT - 70):
        caption = (
            "Its edge over itself after half as much training. While this stays above 0, it is still learning. "
            "The last point also has the gain of settling, as the learning rate falls to nothing."
        )
        yield Figure("doublings", "What each doubling gained", caption, chart, wide=True)


def _chart(result: Training, rivals: Sequence[str], height: int) -> Any:
    import altair as alt

    rows = [
        {"games": point.games, "rival": RIVALS[rival], "deals": duel.edge.n, **runs.ends_of(duel.edge)}
        for point in result.curve
        for rival in rivals
        if (duel := getattr(point, rival))
    ]
    if not rows:
        return None
    shown = [rival for rival in rivals if any(row["rival"] == RIVALS[rival] for row in rows)]
    colours = alt.Scale(domain=[RIVALS[rival] for rival in shown], range=[_COLOURS[rival] for rival in shown])
    legend = alt.Legend(symbolOpacity=1) if len(rivals) > 1 else None
    scale = alt.Scale(domain=[0, max(result.games, 1)], nice=False)
    base = alt.Chart(data(rows)).encode(
        x=alt.X("games:Q", title="Games of self-play", scale=scale, axis=alt.Axis(format=",d", tickCount=8)),
        color=alt.Color("rival:N", title=None, scale=colours, legend=legend),
    )
    y = alt.Y("mean:Q", title=edge_title(result), axis=alt.Axis(format="~g", tickCount=6))
    tooltip = ["rival:N", alt.Tooltip("games:Q", format=","), "mean:Q", "low:Q", "high:Q", "deals:Q"]
    return alt.layer(
        base.mark_line(strokeWidth=2).encode(y=y),
        base.mark_area(opacity=0.15).encode(y="low:Q", y2="high:Q"),
        base.mark_rule(strokeWidth=1.2).encode(y="low:Q", y2="high:Q"),
        base.mark_circle(size=50, opacity=1).encode(y=y, tooltip=tooltip),
        *runs.level(0, "equal"),
    ).properties(width=WIDE, height=height)
