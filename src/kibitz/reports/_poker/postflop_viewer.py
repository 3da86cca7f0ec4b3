"""What the viewer's script reads: decisions as compact JSON, in the page or from the server."""

from __future__ import annotations

import base64
import json
import math
import zlib
from dataclasses import asdict
from itertools import groupby, islice
from typing import Any

import numpy as np

from kibitz.poker import HAND_NAMES
from kibitz.poker.internal import COMBO_HANDS, HAND_SIZES, card_name
from kibitz.poker.postflop import PostflopNode, PostflopSolution
from kibitz.poker.postflop.internal import Floats, Kind, betting_node, betting_tree, chips_text, leads_to, starting_pot
from kibitz.reports._poker import postflop_node as nodes
from kibitz.reports._render.document import Widget

PAGE_BUDGET = 3_500_000
"""The most hands, summed over decisions, that one file holds: about 25 MB."""
_DECISION_COST = 300  # A decision's fixed share of the time, in hands.


def viewer(solution: PostflopSolution, *, served: bool) -> Widget:
    """Without a server, the page holds as many whole streets as fit, each board compressed by itself."""
    spot = solution.spot
    boards = {} if served else _boards(solution)
    held = [np.flatnonzero(hands.weights).tolist() for hands in spot.ranges]
    settings = {
        "board": [card_name(card) for card in spot.board],
        "places": nodes.places(spot.pot),
        "held": held,
        "cells": COMBO_HANDS.tolist(),
        "names": HAND_NAMES,
        "rare": [nodes.RARE, nodes.RARE_WARNING],
        "served": served,
        "boards": boards,
    }
    return Widget("postflop.html", {"settings": settings})


def _boards(solution: PostflopSolution) -> dict[str, str]:
    spot = solution.spot
    cost = _DECISION_COST + max(int(np.count_nonzero(hands.weights)) for hands in spot.ranges)
    counts = [0, 0, 0]
    for node in betting_tree(solution).walk():
        dealt = node.state.street + 3 - len(spot.board)
        counts[dealt] += (node.state.kind is Kind.DECISION) * math.perm(52 - len(spot.board), dealt)
    cards = max((dealt for dealt in range(3) if cost * sum(counts[: dealt + 1]) <= PAGE_BUDGET), default=0)
    boards = {}
    for board, found in groupby(islice(solution.nodes(cards), PAGE_BUDGET // cost), lambda node: node.board):
        text = json.dumps({node.line: node_data(node) for node in found}, separators=(",", ":"))
        boards[board] = base64.b64encode(zlib.compress(text.encode(), 4)).decode()
    return boards


def _whole(values: Floats, scale: float) -> Any:
    """Whole numbers, which are short, with None for NaN."""
    scaled = np.rint(values * scale)
    missing = np.isnan(scaled)
    whole = np.where(missing, 0, scaled).astype(np.int64)
    return (np.where(missing, None, whole) if missing.any() else whole).tolist()  # type: ignore[call-overload]


def node_data(node: PostflopNode) -> dict[str, Any]:
    """Lists run over the held combinations that the board allows, from the highest down. Shares are thousandths."""
    play, pot = node.play(), starting_pot(node)
    top = float(node.weights.max()) or 1.0
    opponent = np.bincount(COMBO_HANDS, node.opponent.weights) / HAND_SIZES
    shown = zip(node.actions, nodes.labels(node), nodes.colours(node), betting_node(node).children, strict=True)
    return {
        "player": node.player.upper(),
        "pot": chips_text(node.pot),
        "stack": chips_text(node.stack),
        "reached": node.reached,
        "summary": nodes.headline(node, play),
        "actions": [
            {"name": name, "label": label, "colour": colour, "next": leads_to(child), "share": play.frequencies[name]}
            for name, label, colour, child in shown
        ],
        "top": top,
        "weights": _whole(node.weights, 1000 / top),
        "strategy": _whole(node.strategy.T, 1000),
        "evs": _whole(node.action_ev.T, 10 ** nodes.places(pot)),
        "equity": _whole(node.equity, 1000),
        "locked": np.flatnonzero(node.locked).tolist(),
        "opponent": _whole(opponent, 1000 / (float(opponent.max()) or 1.0)),
        "bet": node.river_bet and asdict(node.river_bet),
        "bluffs": None if node.bluffs_faced is None else _whole(node.bluffs_faced, 1000),
    }
