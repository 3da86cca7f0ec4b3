"""The report on a training run."""

from __future__ import annotations

import shlex
from collections.abc import Iterator

from kibitz._core.files import csv_text
from kibitz._core.text import counted
from kibitz.agents.policy.files import game_arguments
from kibitz.learn import CurvePoint, Duel, Training
from kibitz.reports._playtest import runs
from kibitz.reports._playtest.training_charts import RIVALS, edge_title, figures
from kibitz.reports._render.document import Block, Code, Document, Paragraph, Section, Table, Tile, Tiles
from kibitz.reports._render.terminal import Line

_REASONS = {
    "asked": "as you asked",
    "rules": "as the rules' `;; play for:` says",
    "inherited": "as the agent that it started from did",
    "one side": "because the game has one side",
    "stakes": "because the scores always add up to nothing, so they are stakes whose size matters",
    "default": "because nothing says that the size of a score matters; --objective changes that",
}
_ESTIMATES = ("edge", "wins", "score", "rival_score")


def _heading(result: Training) -> str:
    time = [] if result.minutes is None or result.interrupted else [f"{result.minutes:g} min"]
    return runs.heading(result.game, result.seed, f"{counted(result.games, 'game')} of self-play", *time)


def _spec(result: Training) -> str:
    return "+.2f" if result.objective in ("score", "margin") else "+.3f"


def _duels(point: CurvePoint) -> Iterator[tuple[str, Duel]]:
    return ((rival, duel) for rival in RIVALS if (duel := getattr(point, rival)))


def _last(result: Training) -> CurvePoint | None:
    """The point of the finished player or, after Ctrl-C, the latest."""
    return result.curve[-1] if result.curve and (result.interrupted or result.curve[-1].share == 1) else None


def _warnings(result: Training) -> list[Paragraph]:
    notes, last = [], _last(result)
    if result.interrupted:
        kept = f"{result.file} has what was learnt, and --resume finishes the run." if result.file else ""
        notes.append(f"Interrupted. {kept}".strip())
    if result.cut:
        how = "scored as they stood" if result.objective in ("score", "margin") else "counted as ties"
        notes.append(
            f"{result.cut:,} of the {counted(result.games, 'training game')} went on so long that they were cut off, "
            f"and {how}. Can this game go on for ever?"
        )
    if cut := sum(duel.cut for point in result.curve for _, duel in _duels(point)):
        notes.append(f"The curve leaves out {counted(cut, 'deal')} that did not end.")
    if not result.interrupted and last is None:
        notes.append("Its strength was not measured: the games are too long, or do not end.")
    elif not result.interrupted and last and last.mc is None:
        notes.append("It was not measured against mc:10, whose games here are too slow, or do not end.")
    return [Paragraph(note, warning=True) for note in notes]


def _style(result: Training) -> Iterator[Paragraph]:
    text = f"It plays {runs.playing_for(result.objective)}, {_REASONS[result.objective_reason]}."
    if result.relative and result.objective_reason != "stakes":
        text += " The scores nearly always have one total, so it counts its own against the mean of the others'."
    yield Paragraph(text)
    yield Paragraph(
        "It mixes its moves, because a rival who knew its habits could read its secrets."
        if result.mixes
        else "It nearly always takes its favourite move: this game shows no need to mix them."
    )
    if result.carried_over is not None:
        yield Paragraph(
            f"It started from an agent of {counted(result.policy.games - result.games, 'game')}, "
            f"and met {result.carried_over:.0%} of that agent's features again."
        )


def _outlook(result: Training) -> Iterator[Paragraph]:
    last = _last(result)
    if result.interrupted or last is None:
        return
    gain = runs.with_interval(last.earlier.edge if last.earlier else None, _spec(result))
    match result.more_training:
        case _ if last.earlier and last.earlier.edge.high < 0:
            text = (
                f"It loses to its halfway self, by {gain}, so the curve cannot say whether more training would help. "
                "Self-play can go round in circles, or settle on a worse plan: try a longer run, or another seed."
            )
        case "possible" if result.mixes:
            text = (
                f"More training may help: both of the last two doublings gained, the last by {gain}. But where "
                "bluffing matters, beating an earlier self is a poor guide."
            )
        case "likely":
            text = f"More training is likely to help: both of the last two doublings gained, the last by {gain}."
        case "possible" if last.earlier and last.earlier.edge.low > 0:
            text = (
                f"More training may help a little. The second half gained {gain}, but the doubling before it showed "
                "no gain, and any run gains as its learning rate falls at the end."
            )
        case "possible":
            text = f"More training may help a little. It gained until halfway, but the second half shows only {gain}."
        case "unlikely":
            text = f"More training is unlikely to help much: its edge over its halfway self is {gain}."
        case _ if result.mixes:
            text = (
                "The curve cannot say whether more training would help: where bluffing matters, beating an earlier "
                "self is a poor guide. Longer runs are usually harder to exploit; for a small game of two players, "
                "`kibitz match` measures that."
            )
        case _ if last.random and last.random.edge.low <= 0:
            text = "It is not clearly better than random play. Either it needs far more training, or luck decides."
        case _:
            text = "This run was too short to say whether more training would help."
    yield Paragraph(text)


def _name(point: CurvePoint, rival: str) -> str:
    return f"{'Halfway' if point.share == 1 else 'Earlier'} self" if rival == "earlier" else RIVALS[rival]


def _standing(result: Training) -> Iterator[Table]:
    if last := _last(result):
        has_wins = len(result.game.sides) > 1
        rows = [
            [
                _name(last, rival),
                runs.with_interval(duel.edge, _spec(result)),
                *([runs.value(duel.wins, ".0%")] if has_wins else []),
                f"{duel.score.mean:.2f} vs {duel.rival_score.mean:.2f}",
                f"{duel.edge.n:,}",
            ]
            for rival, duel in _duels(last)
        ]
        header = ["Against", edge_title(result), *["Wins"] * has_wins, "Scores", "Deals"]
        yield Table(header, rows, f"After {counted(last.games, 'game')}, with 95% intervals")


def _briefly(duel: Duel | None) -> str:
    return f"{duel.edge.mean:+.2f} ({runs.interval(duel.edge, '.2f')})" if duel else ""


def _curve(result: Training) -> Iterator[Table]:
    rows = [[f"{point.games:,}"] + [_briefly(getattr(point, rival)) for rival in RIVALS] for point in result.curve]
    if len(rows) > 1:
        yield Table(["Games", *RIVALS.values()], rows, f"{edge_title(result)} over each rival, as it learnt")


def _method(result: Training) -> Paragraph:
    if len(result.game.sides) == 1:
        return Paragraph("The edge is how much better it scores than the rival does on the same deals.")
    return Paragraph(
        "It takes each side of every deal in turn, and the rival takes the rest. The edge is its payoff less the mean "
        "of theirs, so equals have 0 and more is better."
    )


def _commands(result: Training) -> str:
    game, file = game_arguments(result.game), shlex.quote(str(result.file))
    return f"kibitz playtest {game} --agent {file}\nkibitz train {game} --save {file} --resume"


def summary(result: Training) -> Iterator[Line]:
    yield f"{result.game.name}: {_heading(result)}"
    yield from _warnings(result)
    yield from _style(result)
    yield from _curve(result)
    yield from _standing(result)
    yield from _outlook(result)
    if result.file:
        yield Code(f"Agent: {result.file}")


def _tiles(result: Training) -> Iterator[Tiles]:
    def tile(point: CurvePoint, rival: str, duel: Duel) -> Tile:
        scores = f"scores {duel.score.mean:.2f} against {duel.rival_score.mean:.2f}"
        wins = f"wins {duel.wins.mean:.0%}, where {1 / len(result.game.sides):.0%} is fair, and " if duel.wins else ""
        name = "its " * (rival == "earlier") + _name(point, rival).lower()
        spec, meaning = _spec(result), f"It {wins}{scores}, over {counted(duel.edge.n, 'deal')}."
        return Tile(f"Edge over {name}", runs.value(duel.edge, spec), runs.interval(duel.edge, spec), meaning)

    if last := _last(result):
        yield Tiles([tile(last, rival, duel) for rival, duel in _duels(last)])


def _csv(result: Training) -> str:
    header = ["games", "rival", "deals", *(name + end for name in _ESTIMATES for end in ("", "_low", "_high"))]
    rows = []
    for point in result.curve:
        for rival, duel in _duels(point):
            estimates = [duel.to_json()[name] or {} for name in _ESTIMATES]
            cells = [estimate.get(key) for estimate in estimates for key in ("mean", "low", "high")]
            rows.append([point.games, rival, duel.edge.n, *cells])
    return csv_text(header, rows)


def document(result: Training) -> Document:
    strength: list[Block] = [*_tiles(result), *([_method(result)] if result.curve else [])]
    use: list[Block] = [Paragraph("To playtest with it, or to train it further:"), Code(_commands(result))]
    sections = [
        Section("", _warnings(result)),
        Section("How strong is it?", strength),
        Section("Would more training help?", [*_outlook(result), *figures(result)]),
        Section("How it plays", [*_style(result), *(use if result.file else [])]),
        Section("The curve in figures", [*_curve(result), *_standing(result)], folded=True),
    ]
    facts = ("Games", f"{result.games:,}"), ("Decisions", f"{result.decisions:,}")
    kept = [section for section in sections if section.blocks] + runs.provenance(result.game, result.seed, *facts)
    return Document(f"Training a player of {result.game.name}", _heading(result), kept, {"curve.csv": _csv(result)})
