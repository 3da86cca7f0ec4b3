"""One game, move by move."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from kibitz._core.text import counted, listed
from kibitz.playtest import Move, Replay
from kibitz.reports._playtest import runs
from kibitz.reports._render.document import Code, Document, Paragraph, Section
from kibitz.reports._render.terminal import Line
from kibitz.rules.names import seat_name


def moves_text(moves: Iterable[Move]) -> str:
    lines = []
    for move in moves:
        if move.seat is None:
            lines.append("The deal")
        elif move.chosen is None or move.options is None:
            lines.append(f"{move.decision}. {seat_name(move.seat)}")
        else:
            among = "forced" if move.options == 1 else counted(move.options, "option")
            lines.append(f"{move.decision}. {seat_name(move.seat)}: {move.chosen} ({among})")
        lines += [f"      {event}" for event in move.events]
    return "\n".join(lines)


def outcome(result: Replay) -> Paragraph:
    if result.scores is None:
        cause = "failed" if result.failure else "did not finish"
        return Paragraph(f"The game {cause} after {counted(len(result.moves) - 1, 'decision')}.", warning=True)
    scores = ", ".join(f"{seat_name(seat)}: {score}" for seat, score in enumerate(result.scores))
    winners = f" Won by {listed(map(seat_name, result.winners))}." if len(result.game.sides) > 1 else ""
    return Paragraph(f"Scores: {scores}.{winners}")


def _heading(result: Replay) -> str:
    view = [] if result.seat is None else [f"as {seat_name(result.seat)} saw it"]
    agents = " ".join(result.agents)
    if set(result.agents) == {"given"}:
        agents = "the moves that were given"
    elif set(result.agents) != {"random"}:
        agents += f", playing {runs.playing_for(result.objective)}"
    return runs.heading(result.game, result.seed, agents, *view, f"game {result.number}")


def summary(result: Replay) -> Iterator[Line]:
    yield f"{result.game.name}: {_heading(result)}"
    yield Code(moves_text(result.moves))
    yield outcome(result)


def document(result: Replay) -> Document:
    text = moves_text(result.moves)
    sections = [
        Section("", [outcome(result), Code(text)]),
        *runs.provenance(result.game, result.seed, *runs.policies(result.policies)),
    ]
    return Document(f"A game of {result.game.name}", _heading(result), sections, {"moves.txt": text + "\n"})
