"""Equity: a row for each player and, on a page, each hand's equity in a grid."""

from __future__ import annotations

from collections.abc import Iterator

from kibitz._core.estimate import margin
from kibitz._core.files import csv_text
from kibitz._core.text import counted
from kibitz.poker import HAND_NAMES, Equity
from kibitz.poker.internal import HAND_COMBO_NAMES
from kibitz.reports._poker.range import combos
from kibitz.reports._render.document import Block, Code, Document, Paragraph, Section, Table, Tile, Tiles
from kibitz.reports._render.grid import CALL, RAISES, Cell, Grid, percent, shade
from kibitz.reports._render.terminal import Line

_NAME_WIDTH = 28
_BEHIND, _EVEN, _AHEAD = RAISES[1], "#a8842c", CALL


def summary(result: Equity) -> Iterator[Line]:
    yield _table(result)
    yield Paragraph(_method(result))


def document(result: Equity) -> Document:
    tiles = [
        Tile(f"Player {player + 1}", percent(share, 2), _margin(result, player), _name(result, player))
        for player, share in enumerate(result.equity)
    ]
    sections = [Section("", [Tiles(tiles), _table(result)])]
    for player, hands in enumerate(result.ranges):
        blocks: list[Block] = [Code(hands.text())]
        if result.exact:
            blocks.append(_grid(result, player).widget())
        if len(hands.by_combo()) > 1:
            sections.append(Section(f"Player {player + 1}", blocks))
    columns = ([hands.text() for hands in result.ranges], result.combos, result.equity, result.win, result.tie)
    files = {"equity.csv": csv_text(("range", "combos", "equity", "win", "tie"), zip(*columns, strict=True))}
    if result.exact:
        rows = [(player, *entry) for player, shares in enumerate(result.by_combo, 1) for entry in shares.items()]
        files["combos.csv"] = csv_text(("player", "combo", "equity"), rows)
    return Document("Equity", _method(result), sections, files)


def _name(result: Equity, player: int) -> str:
    hands = result.ranges[player]
    text = "random" if hands.share == 1 else hands.text()
    return text if len(text) <= _NAME_WIDTH else text[: text.rfind(",", 0, _NAME_WIDTH - 3) + 1] + "..."


def _margin(result: Equity, player: int) -> str:
    return "" if result.exact else f"+/-{margin(result.estimates[player]):.2%}"


def _table(result: Equity) -> Table:
    rows = [
        (
            _name(result, player),
            combos(result.combos[player]),
            f"{percent(share, 2)} {_margin(result, player)}".strip(),
            percent(result.win[player], 2),
            percent(result.tie[player], 2),
        )
        for player, share in enumerate(result.equity)
    ]
    return Table(("Range", "Combos", "Equity", "Win", "Tie"), rows)


def _method(result: Equity) -> str:
    cards = (f"Board {result.board}" if result.board else "Before the flop") + f", dead {result.dead}" * bool(
        result.dead
    )
    if result.exact:
        return f"{cards}. Exact."
    return f"{cards}. Sampled: {counted(result.estimates[0].n, 'deal')}, seed {result.seed}, 95% intervals."


def _grid(result: Equity, player: int) -> Grid:
    shares, each, cells = result.by_hand[player], result.by_combo[player], []
    for hand in HAND_NAMES:
        if (share := shares.get(hand)) is None:
            cells.append(Cell(""))
            continue
        colour = shade(abs(2 * share - 1), _EVEN, _AHEAD if share > 0.5 else _BEHIND)
        rows = [(combo, percent(each[combo], 2)) for combo in HAND_COMBO_NAMES[hand] if combo in each]
        cells.append(Cell(hand, [(colour, 1.0)], percent(share), Table(("Combination", "Equity"), rows)))
    return Grid("Each hand's equity", cells, {"100%": _AHEAD, "50%": _EVEN, "0%": _BEHIND})
