"""The report of the bluffing chart."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

from kibitz._core.files import csv_text
from kibitz.poker import BluffChart
from kibitz.poker.internal import BetSize, Exploit
from kibitz.reports._render.charts import SERIES, data
from kibitz.reports._render.document import Code, Document, Figure, Paragraph, Section, Table
from kibitz.reports._render.terminal import Line

_TITLE = "Bluffing and calling on the river"
_MODEL = "The bettor has the nuts or a sure loser, and the caller a hand in between."
_PLOT_ROWS, _PLOT_COLUMNS = 16, 60
_COLUMNS = ("size", "value_share", "bluff_share", "defence", "pot_odds", "bluff_rate", "call_rate", "value")


def summary(chart: BluffChart) -> Iterator[Line]:
    yield _TITLE
    yield Paragraph(_MODEL + "\n")
    yield from _balance(chart)
    yield from _advice(chart)
    yield _plot(chart)


def document(chart: BluffChart) -> Document:
    frequencies = {"Value bets": "value_share", "Bluffs": "bluff_share", "Minimum defence": "defence"}
    results = {"Bettor's share of the pot": "value", "Losers that bluff": "bluff_rate"}
    figures = [
        Figure(
            "frequencies",
            "Balanced frequencies",
            "A larger bet carries more bluffs and needs fewer calls.",
            _curves(chart, frequencies),
        ),
        Figure(
            "value",
            "What the bet is worth",
            f"With the nuts in {_share(chart.nuts)} of hands.",
            _curves(chart, results),
        ),
    ]
    sections = [Section("Balanced play", [*figures, *_balance(chart)])]
    if advice := list(_advice(chart)):
        sections.append(Section("In this spot", advice))
    rows = ([float(getattr(row, name)) for name in _COLUMNS] for row in chart.rows)
    return Document(_TITLE, _MODEL, sections, {"chart.csv": csv_text(_COLUMNS, rows)})


def _share(share: Fraction) -> str:
    percent = f"{float(100 * share):.1f}".removesuffix(".0") + "%"
    return f"{percent} ({share})" if 1 < share.denominator < 1000 else percent


def _amount(chart: BluffChart, pots: Fraction) -> str:
    amount = pots * (chart.pot or 1)
    is_short = amount.denominator == 1 or (amount.denominator < 1000 and not chart.pot)
    return str(amount) if is_short else f"{float(amount):.5g}"


def _unit(chart: BluffChart) -> str:
    return "chips" if chart.pot else "pots"


def _balance(chart: BluffChart) -> Iterator[Paragraph | Table]:
    bet = f"Bet ({_unit(chart)})"
    shares = [
        [_amount(chart, r.size), *map(_share, (r.value_share, r.bluff_share, r.defence, r.pot_odds))]
        for r in chart.rows
    ]
    yield Table(
        [bet, "Value bets", "Bluffs", "Minimum defence", "Pot odds"],
        shares,
        "Shares of the bets, and of the calls",
        "lllll",
    )
    results = [
        [_amount(chart, r.size), _share(r.bluff_rate), _share(r.call_rate), _amount(chart, r.value)] for r in chart.rows
    ]
    header = [bet, "Losers that bluff", "Caller calls", f"Bettor's value ({_unit(chart)})"]
    yield Table(header, results, f"With the nuts in {_share(chart.nuts)} of hands", "llll")
    if any(row.call_rate != row.defence for row in chart.rows):
        yield Paragraph(
            "Where the caller never calls, the bettor has too few losers to bluff as often as the size allows."
        )


def _advice(chart: BluffChart) -> Iterator[Paragraph | Table]:
    if chart.fold_rate is not None:
        caption = f"Against a caller who folds {_share(chart.fold_rate)}"
        yield _exploits(chart, "Bluff", caption, [row.bluffing for row in chart.rows])
    if chart.bluff_rate is not None:
        caption = f"Against a bettor whose bets are {_share(chart.bluff_rate)} bluffs"
        yield _exploits(chart, "Call", caption, [row.calling for row in chart.rows])
    if (best := chart.best) and chart.stack:
        size = f"{_amount(chart, best.size)} {_unit(chart)}"
        why = "all of the stack" if best.size == chart.stack else "enough for every loser to bluff; more gains nothing"
        yield Paragraph(
            f"The best bet is {size}: {why}. Bluff with {_share(best.bluff_rate)} of losers. "
            f"The bettor then expects {_share(best.value)} of the pot."
        )


def _exploits(chart: BluffChart, action: str, caption: str, exploits: list[Exploit | None]) -> Table:
    rows = [
        [_amount(chart, row.size), each.advice, _amount(chart, each.profit), _amount(chart, each.gain)]
        for row, each in zip(chart.rows, exploits, strict=True)
        if each
    ]
    return Table(
        [f"Bet ({_unit(chart)})", action, f"Profit of a {action.lower()}", "Gain over balanced play"],
        rows,
        caption,
        "llrr",
    )


def _plot(chart: BluffChart) -> Code:
    """The curve in characters."""
    widest = chart.curve[-1].size
    grid = [[" "] * (_PLOT_COLUMNS + 1) for _ in range(_PLOT_ROWS + 1)]
    for column in range(1, _PLOT_COLUMNS + 1):
        row = min(chart.curve, key=lambda each: abs(float(each.size / widest) - column / _PLOT_COLUMNS))
        for mark, share in (("d", row.defence), ("b", row.bluff_share), ("v", row.value_share)):
            grid[round((1 - share) * _PLOT_ROWS)][column] = mark
    ticks = ["" if k % 4 else f"{1 - k / _PLOT_ROWS:.0%}" for k in range(_PLOT_ROWS + 1)]
    lines = [f"{tick:>5} |{''.join(line).rstrip()}" for tick, line in zip(ticks, grid, strict=True)]
    scale = f"{'':6}0{f'bet: {float(widest):g} pots':>{_PLOT_COLUMNS + 1}}"
    return Code(
        "\n".join(
            ["", "v: value bets   b: bluffs   d: minimum defence", *lines, f"{'':6}+{'-' * (_PLOT_COLUMNS + 1)}", scale]
        )
    )


def _curves(chart: BluffChart, fields: dict[str, str]) -> object:
    import altair as alt

    def layer(sizes: tuple[BetSize, ...]) -> alt.Chart:
        rows = [
            {"size": float(row.size), "share": float(getattr(row, field)), "name": name}
            for row in sizes
            for name, field in fields.items()
        ]
        return alt.Chart(data(rows)).encode(
            x=alt.X("size:Q", title="Bet, in pots", axis=alt.Axis(tickCount=8)),
            y=alt.Y("share:Q", title=None, axis=alt.Axis(format="%", tickCount=5), scale=alt.Scale(domain=[0, 1])),
            color=alt.Color(
                "name:N", title=None, scale=alt.Scale(domain=list(fields), range=list(SERIES[: len(fields)]))
            ),
        )

    tooltip = [alt.Tooltip("name:N"), alt.Tooltip("size:Q", format=".3~g"), alt.Tooltip("share:Q", format=".1%")]
    return alt.layer(
        layer(chart.curve).mark_line(), layer(chart.rows).mark_circle(size=55, opacity=1).encode(tooltip=tooltip)
    )
