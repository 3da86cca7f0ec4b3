"""The look of every chart, and charts as Vega-Lite."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from kibitz.reports._render.document import Figure

INK, MUTED, GRID = "#1f2933", "#66727f", "#e7eaee"
BLUE, ORANGE, GREEN, RED, PURPLE, GOLD, GREY = (
    "#2a6fb0",
    "#e07b28",
    "#2f8f68",
    "#c4423f",
    "#7d5ba6",
    "#b99318",
    "#aab3bd",
)
SERIES = (BLUE, ORANGE, GREEN, RED, PURPLE, GOLD, "#3aa6b9", "#c2618f", "#6b7f2a", MUTED)
WIDTH, WIDE, HEIGHT = 420, 900, 250

_FONT = "Helvetica, Arial, Liberation Sans, sans-serif"
_LABELS = {"labelColor": MUTED, "titleColor": INK, "labelFontSize": 11, "titleFontSize": 12, "titleFontWeight": 400}
_CONFIG = {
    "font": _FONT,
    "background": "white",
    "view": {"stroke": None, "continuousWidth": WIDTH, "continuousHeight": HEIGHT},
    "axis": {**_LABELS, "gridColor": GRID, "domainColor": GREY, "tickColor": GREY, "labelLimit": 260},
    "legend": {**_LABELS, "orient": "top", "labelLimit": 260},
    "range": {"category": list(SERIES)},
    "mark": {"color": BLUE},
    "title": {"anchor": "start", "color": INK, "fontSize": 14, "offset": 12},
}


def data(rows: Iterable[Mapping[str, object]]) -> Any:
    """Rows for ``altair.Chart``. Altair would check every row of its own wrapper, and copy a list for every layer."""
    return {"values": tuple(rows)}


def tooltips(*fields: str, spec: str | None = None) -> list[Any]:
    """As objects: Altair takes milliseconds over each channel that is given as a bare string."""
    import altair as alt

    return [alt.Tooltip(field, format=spec or alt.Undefined) for field in fields]


def specification(figure: Figure) -> dict[str, Any]:
    """The figure as Vega-Lite, in the house style."""
    return {**figure.vega_lite, "config": _CONFIG}
