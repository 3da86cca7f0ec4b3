"""What the rules alone tell every seat about hidden cards, so that a redeal need not contradict it.

After the opening, piles that can exchange cards form a class, and a card never leaves its class while it can still be
hidden. A pile that no later rule touches stays as the opening left it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from kibitz.engine.runtime._layout import Layout
from kibitz.rules.analysis import Flow, Part, Places, card_flow, divide
from kibitz.rules.interpreter import Interpreter, Position
from kibitz.rules.ir import Pile, Program, RuleFailure

Graph = Mapping[Hashable, Iterable[Hashable]]


@dataclass(frozen=True)
class Pools:
    """``piles`` has the class of each pile that is dealt again when hidden, and ``cards`` of each card it can hold.

    ``trails`` has, for each ``mem`` location, the piles in which a card can lie while it is remembered there.
    """

    piles: Mapping[Pile, int]
    cards: Mapping[int, int]
    trails: Mapping[Pile, frozenset[Pile]]


def find_pools(layout: Layout) -> Pools:
    program = layout.program
    places = Places((*layout.real.piles, *layout.memory.piles), layout.bounds.names)
    start, rest = _after_opening(program, places)
    flows, reordered = card_flow(program, rest, places)
    classes = _classes(flows, reordered)
    cards = {card: classes[pile] for card, pile in start.home.items() if pile in classes}
    for site, batches in enumerate(program.reserves):
        if site in classes:
            cards |= {card: classes[site] for batch in batches[start.created.get(site, 0) :] for card in batch}
    piles = {pile: classes[pile] for pile in layout.real.piles if pile in classes}
    return Pools(piles, cards, _trails(flows, frozenset(layout.real.piles)))


def _after_opening(program: Program, places: Places) -> tuple[Position, Sequence[Part]]:
    opening, rest = divide(program, places)
    try:
        return Interpreter(opening).start(0), rest
    except RuleFailure:  # Play will report it.
        return Interpreter(program).setup(0), [Part(step, {}) for step in program.steps]


def _is_face_up(pile: Pile) -> bool:
    return pile.kind in ("vloc", "mem")


def _reached(graph: Graph, starts: Iterable[Hashable]) -> set[Hashable]:
    pending = list(starts)
    found = set(pending)
    while pending:
        for following in graph.get(pending.pop(), ()):
            if following not in found:
                found.add(following)
                pending.append(following)
    return found


def _classes(flows: Sequence[Flow], reordered: frozenset[Pile]) -> dict[Hashable, int]:
    """The class of each pile and reserve from which a card can come to be hidden.

    A face-up pile from which no card is ever hidden again joins nothing, so two decks may share a discard pile.
    """
    touched = reordered.union(*{ends for flow in flows for ends in (flow.sources, flow.targets)})
    feeders: defaultdict[Hashable, list[Hashable]] = defaultdict(list)
    for flow in flows:
        feeders[flow] = [*flow.sources, *([] if flow.site is None else [flow.site])]
        for target in flow.targets:
            feeders[target].append(flow)
    # Where a card is put beside another, that one may have gone anywhere, so every pile counts.
    indirect = any(flow.indirect for flow in flows)
    members = _reached(feeders, (pile for pile in touched if indirect or not _is_face_up(pile)))
    neighbours: defaultdict[Hashable, list[Hashable]] = defaultdict(list)
    for member in members:
        for feeder in feeders.get(member, ()):
            neighbours[member].append(feeder)
            neighbours[feeder].append(member)
    classes: dict[Hashable, int] = {}
    for number, pile in enumerate(sorted(touched & members)):
        if pile not in classes:
            classes |= dict.fromkeys(_reached(neighbours, [pile]), number)
    return classes


def _trails(flows: Sequence[Flow], real: frozenset[Pile]) -> dict[Pile, frozenset[Pile]]:
    def whereabouts(found_in: frozenset[Pile], flow: Flow) -> frozenset[Pile]:
        return (found_in | flow.strays) & real if found_in <= real else real

    notes: defaultdict[Pile, list[Flow]] = defaultdict(list)
    for flow in flows:
        for memory in () if flow.indirect else flow.targets - real:
            notes[memory].append(flow)
    graphs: dict[int, Graph] = {}
    trails = {}
    for memory, noting in notes.items():
        if (first := min(flow.part for flow in noting)) not in graphs:
            graph: defaultdict[Hashable, list[Hashable]] = defaultdict(list)
            for flow in (flow for flow in flows if flow.part >= first):
                graph[flow] += whereabouts(flow.targets, flow) if flow.indirect else flow.targets & real
                for source in whereabouts(flow.sources, flow):
                    graph[source].append(flow)
            graphs[first] = graph
        trails[memory] = real & _reached(graphs[first], {x for flow in noting for x in whereabouts(flow.sources, flow)})
    return trails


def can_place(program: Program, seat: int, trail: frozenset[Pile]) -> bool:
    """Whether a seat can tell where a remembered card lies that it does not see: only one pile of the trail hides."""
    return sum(not all(pile.seen_by(seat, teams) for teams in program.lineups) for pile in trail) == 1
