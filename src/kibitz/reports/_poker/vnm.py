"""The report of a game of VNM Poker."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Any

from kibitz.poker import VnmSolution
from kibitz.reports._render.charts import BLUE, INK, ORANGE, data
from kibitz.reports._render.document import Document, Figure, Paragraph, Section, Table
from kibitz.reports._render.terminal import Line
from kibitz.reports._solve import classroom
from kibitz.reports._solve import solution as solution_report
from kibitz.solve import Action, NormalForm
from kibitz.solve.internal import shown

_MAX_ROWS = 60


def summary(game: VnmSolution) -> Iterator[Line]:
    solution = game.solution
    yield solution.game.title
    yield from solution_report.verdict(solution)
    rows = [
        [ann.label, _play(ann.actions[1]), _edge(*ann.actions), _play(beth.actions[1]), _edge(*beth.actions)]
        for ann, beth in zip(*solution.situations, strict=True)
    ]
    header = ["Card", "Ann raises", "Raise less check", "Beth calls", "Call less fold"]
    yield from classroom.shortened(Table(header, rows, align="rlrlr"), _MAX_ROWS)
    yield from _totals(game)
    if game.values == 2 and solution.steps:
        yield Paragraph("")
        yield from classroom.normal_form_blocks(solution, solution.steps, 4)
        yield from classroom.dominance_blocks(solution.steps, 4, _MAX_ROWS)
        yield from classroom.equilibrium_blocks(solution.steps)


def _play(action: Action) -> str:
    low, high = action.range or (Fraction(0), Fraction(0))
    return shown(action.probability) + (f"  [{shown(low)}, {shown(high)}]" if low != high else "")


def _edge(passive: Action, active: Action) -> str:
    return "-" if passive.value is None or active.value is None else shown(active.value - passive.value)


def _totals(game: VnmSolution) -> Iterator[Paragraph]:
    for name, total, situations in zip(
        ("Ann", "Beth"), (game.raise_total, game.call_total), game.solution.situations, strict=True
    ):
        loose = sum(span[0] != span[1] for each in situations if (span := each.actions[1].range))
        if total and loose:
            low, high = map(shown, total)
            amount = low if low == high else f"between {low} and {high}"
            caution = f" The ranges cannot be combined freely: her probabilities sum to {amount}."
            yield Paragraph(f"{name} has many optimal strategies.{caution if loose > 1 else ''}")


def document(game: VnmSolution) -> Document:
    extra = [Section("Other equilibria", totals)] if (totals := list(_totals(game))) else []
    if figures := best_response_lines(game):
        extra.append(Section("Best responses", figures))
    subtitle = (
        f"Cards 1 to {game.values}, {game.copies} of each. The ante is {game.ante}, and Ann may raise to {game.stake}."
    )
    return replace(solution_report.document(game.solution, extra), subtitle=subtitle)


def best_response_lines(game: VnmSolution) -> list[Figure]:
    """With two card values, only the play with a 1 is in doubt, so each pure strategy's payoff is a straight line."""
    if game.values != 2 or game.copies < 2 or game.solution.steps is None:
        return []
    table, value = game.solution.steps.normal_form, float(game.value)
    ann = {row: (_entry(table, row, "CC"), _entry(table, row, "FC")) for row in ("CR", "RR")}
    beth = {column: (_entry(table, "RR", column), _entry(table, "CR", column)) for column in ("FC", "CC")}
    title = game.solution.game.title
    return [
        Figure(
            "best-response-ann",
            "Ann's best response",
            f"In {title}, Ann takes the higher line. Beth picks the q at which that is lowest.",
            _lines(ann, "q: how often Beth folds a 1", float(1 - game.calls[0]), value),
        ),
        Figure(
            "best-response-beth",
            "Beth's best response",
            f"In {title}, Beth takes the lower line. Ann picks the p at which that is highest.",
            _lines(beth, "p: how often Ann checks a 1", float(1 - game.raises[0]), value),
        ),
    ]


def _entry(table: NormalForm, row: str, column: str) -> float:
    return float(table.payoff(table.strategies[0].index(row), table.strategies[1].index(column))[0])


def _lines(ends: dict[str, tuple[float, float]], axis: str, optimum: float, value: float) -> object:
    import altair as alt

    place: dict[str, Any] = {
        "x": alt.X("x:Q", title=axis, axis=alt.Axis(tickCount=5)),
        "y": alt.Y("y:Q", title="Ann's payoff", axis=alt.Axis(tickCount=6)),
    }
    rows = [{"strategy": name, "x": x, "y": y} for name, pair in ends.items() for x, y in enumerate(pair)]
    colour = alt.Color("strategy:N", title=None, scale=alt.Scale(domain=list(ends), range=[BLUE, ORANGE]))
    point = alt.Chart(data([{"x": optimum, "y": value, "text": f"{axis[0]}* = {optimum:.3g}"}])).encode(**place)
    return alt.layer(
        alt.Chart(data(rows)).mark_line(strokeWidth=2.5).encode(**place, color=colour),
        point.mark_circle(size=90, color=INK, opacity=1),
        point.mark_text(dy=-32, color=INK, fontSize=12, align="right" if optimum > 0.9 else "center").encode(
            text="text:N"
        ),
    )
