"""The report of what was read from an opponent's play."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from kibitz._core.files import csv_text
from kibitz._core.text import counted
from kibitz.reports._render.charts import BLUE, ORANGE, WIDE, data
from kibitz.reports._render.document import Document, Figure, Paragraph, Section, Table, Tile, Tiles
from kibitz.reports._render.terminal import Line
from kibitz.reports._solve.classroom import Text, response_blocks, shortened
from kibitz.reports._solve.solution import PAGE_ROWS, TERMINAL_ROWS
from kibitz.solve import OpponentReading
from kibitz.solve.internal import shown

_MAX_DRAWN = 40
_CAUTION = "The gain supposes that the estimate is right. It is too high on average, since it also exploits luck."


def summary(reading: OpponentReading) -> Iterator[Line]:
    yield f"{_title(reading)}, from {counted(reading.hands, 'hand')} of {reading.game.title}"
    yield from map(Paragraph, (*reading.notes, ""))
    yield from _estimates(reading, TERMINAL_ROWS)
    yield from response_blocks(reading.response, reading.game.players, TERMINAL_ROWS)
    yield Paragraph(_CAUTION)


def document(reading: OpponentReading) -> Document:
    response, players = reading.response, reading.game.players
    tiles = [
        Tile(
            "Best response earns",
            f"{float(response.value):.4g}",
            "a game",
            f"The equilibrium guarantees {shown(reading.value)}.",
        ),
        Tile("Gain", f"{float(response.gain):.4g}", "a game", "Over the game's value, if the estimate is right."),
        Tile("Risk", f"{float(response.risk):.4g}", "a game", "Below the game's value, if the opponent adapts."),
    ]
    sections = [
        Section("", [Tiles(tiles), *map(Paragraph, reading.notes)]),
        Section("The estimate", [_chart(reading), *_estimates(reading, PAGE_ROWS)]),
        Section("The answer", [*response_blocks(response, players, PAGE_ROWS), Paragraph(_CAUTION)]),
    ]
    estimates = (
        [players[reading.opponent], label, action, response.strategy[label][action], each.low, each.high, each.n]
        for label, mix in reading.estimates.items()
        for action, each in mix.items()
    )
    replies = (
        [players[1 - reading.opponent], label, *play] for label, mix in response.reply.items() for play in mix.items()
    )
    header = ["player", "situation", "action", "probability"]
    files = {
        "estimate.csv": csv_text([*header, "low", "high", "hands"], estimates),
        "response.csv": csv_text(header, replies),
    }
    return Document(_title(reading), f"{counted(reading.hands, 'hand')} of {reading.game.title}", sections, files)


def _title(reading: OpponentReading) -> str:
    return f"Reading {reading.game.players[reading.opponent]}"


def _actions(reading: OpponentReading, most: int) -> list[tuple[str, str]]:
    """Situation and action, with the most seen first if not all will fit."""
    pairs = [(label, action) for label, mix in reading.estimates.items() for action in mix]
    return pairs if len(pairs) <= most else sorted(pairs, key=lambda pair: -reading.estimates[pair[0]][pair[1]].n)


def _estimates(reading: OpponentReading, most_rows: int) -> list[Text]:
    rows = []
    for label, action in _actions(reading, most_rows):
        each, optimal = reading.estimates[label][action], reading.equilibrium[reading.opponent][label][action]
        estimate = reading.response.strategy[label][action]
        nearly = f" ({estimate})" if 1 < estimate.denominator < 1000 else ""
        rows.append(
            [
                label,
                action,
                f"{each.mean:.1%}{nearly}",
                f"{each.low:.1%} to {each.high:.1%}" if each.low < each.high else "assumed",
                f"{each.n:,}",
                f"{float(optimal):.1%}",
            ]
        )
    header = ["Situation", "Action", "Estimate", "95% interval", "Hands", "An equilibrium"]
    return shortened(Table(header, rows, f"How {reading.game.players[reading.opponent]} plays", "lllrrr"), most_rows)


def _chart(reading: OpponentReading) -> Figure:
    import altair as alt

    optimal, spans, points = reading.equilibrium[reading.opponent], [], []
    for label, action in _actions(reading, _MAX_DRAWN)[:_MAX_DRAWN]:
        each, name = reading.estimates[label][action], f"{label} → {action}"
        spans.append({"action": name, "share": each.low, "high": each.high})
        points.append({"action": name, "share": float(optimal[label][action]), "kind": "An equilibrium", "size": 220})
        points.append({"action": name, "share": each.mean, "kind": "Estimate", "size": 80})
    place: dict[str, Any] = {
        "x": alt.X(
            "share:Q",
            title="Probability",
            axis=alt.Axis(format="%", tickCount=10),
            scale=alt.Scale(domain=[0, 1], padding=12),
        ),
        "y": alt.Y("action:N", sort=None, title=None),
    }
    kinds = ["Estimate", "An equilibrium"]
    chart = alt.layer(
        alt.Chart(data(spans)).mark_rule(color=BLUE, strokeWidth=6, opacity=0.35).encode(**place, x2="high:Q"),
        alt.Chart(data(points))
        .mark_point(filled=True, opacity=1)
        .encode(
            **place,
            color=alt.Color("kind:N", scale=alt.Scale(domain=kinds, range=[BLUE, ORANGE]), title=None),
            size=alt.Size("size:Q", scale=None),
        ),
    ).properties(width=WIDE - 100, height=alt.Step(28))
    return Figure(
        "estimate",
        "Estimates and their 95% intervals",
        "A wide interval means few hands, or hands that were not shown.",
        chart,
        wide=True,
    )
