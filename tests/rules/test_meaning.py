"""What every form means, on both engines.

Expected values follow CardStock's behaviour, or the mended one where docs/language.md lists a difference. Each table
is packed into one program, so that it is compiled once. In a case, ``@`` stands for the case's own number.
"""

import functools
import re
from collections import Counter

import pytest

from kibitz import Game
from kibitz.rules import RuleFailure
from kibitz.rules.ir._faults import Fault
from tests.rules.programs import on_both_engines, rules

SIX = "(deck (N (1, 2, 3)) (HUE (A, B)))"  # From the bottom: 1A 1B 2A 2B 3A 3B.
SHORT = {
    "D": "(game vloc D)",
    "RUN": "(game vloc RUN)",  # 1 2 3 4 5
    "NONE": "(game vloc NONE)",
    "OWN": "(game vloc OWN@)",  # Six cards that the case may move.
    "TO": "(game vloc TO@)",
    "MEM": "(game mem MEM@)",
    "X": "(game sto X@)",
    "R": "(game sto R@)",
    "V": "(game points V)",
    "M": "(game points M@)",
    "ZERO": "(game sto ZERO)",  # Keeps the checker from folding a sum.
    "AS": "(filter (game vloc D) 'F (== (cardatt HUE 'F) A))",
}
OPENING = """(set (game points V) (((N : 1) 1) ((N : 2) 2) ((N : 3) 3) ((N : 4) 4) ((N : 5) 5)))
  (set (game sto ZERO) (size (game vloc NONE)))"""

NUMBERS = [
    ("(+ 1 23 $ZERO)", 24),
    ("(- $ZERO 3)", -3),
    ("(* -2 3 (+ $ZERO 4))", -24),
    ("(+ 2147483647 1 $ZERO)", -2147483648),
    ("(* 65536 (+ $ZERO 65536))", 0),
    ("(// (- $ZERO 7) 2)", -3),
    ("(% (- $ZERO 7) 2)", -1),
    ("(// -7 2)", -3),
    ("(% 7 -2)", 1),
    ("(// (+ $ZERO -2147483648) (- $ZERO 1))", -2147483648),
    ("(% (+ $ZERO -2147483648) (- $ZERO 1))", 0),
    ("(^ (+ $ZERO 2) 10)", 1024),
    ("(^ $ZERO 0)", 1),
    ("(^ (+ $ZERO 3) -1)", 0),
    ("(fib $ZERO)", 0),
    ("(fib (+ $ZERO 10))", 55),
    ("(tri (+ $ZERO 4))", 10),
    ("(random $ZERO)", 0),
    ("(random 7 .. (+ $ZERO 7))", 7),
    ("(game sto UNSET)", 0),
    ("(size $D)", 6),
    ("(size (range 2..5))", 4),
    ("(size (range 1 .. $ZERO))", 0),
    ("(size (TAN, JET))", 2),
    ("(size player)", 4),
    ("(size (other player))", 3),
    ("(size team)", 2),
    ("(size (other team))", 1),
    ("(size (team (current player)))", 2),
    ("(size (filter (range 1 .. 10) 'N (== (% 'N 3) 0)))", 3),
    ("(size (filter player 'P (== (team 'P) (1 team))))", 2),
    ("(size (subsets $D))", 64),
    ("(size (filter (subsets $AS) 'G (< (size 'G) 2)))", 3),
    ("(distinct N $D)", 3),
    ("(distinct HUE (union $AS $AS))", 1),
    ("(distinct HUE (union $D $RUN))", 3),
    ("(distinct N $NONE)", 0),
    ("(all (N, HUE) 'K (distinct 'K $D))", 5),
    ("(+ (size (DISTINCT)) (size (DISTINCT, REVERSE)) (game sto DISTINCT) (size (game vloc REVERSE)))", 3),
    ("(sum $D using $V)", 12),
    ("(sum $NONE using $V)", 0),
    ("(sum $D using (game points UNSET))", 0),
    ("(sum (union $D $D) using $V)", 24),
    ("(score (top $D) using $V)", 3),
    ("(score (2 $D) using $V)", 2),
    ("(score (max $RUN using $V) using $V)", 5),
    ("(score (min $RUN using $V) using $V)", 1),
    ("(scoremax $D using $V)", 3),
    ("(scoremin $D using $V)", 1),
    ("(scoremax $NONE using $V)", -1),
    ("(scoremin $NONE using $V)", 2147483647),
    ("(pid (next player))", 1),
    ("(pid (previous player))", 3),
    ("(pid (2 player))", 2),
    ("(tid (team (3 player)))", 1),
    ("(tid (next team))", 1),
    ("(all (range 1 .. 4) 'N (* 'N 'N))", 30),
    ("(all (1 team) 'P (pid 'P))", 4),
]
CONDITIONS = [
    ("(and (< $ZERO 1) (<= $ZERO 0) (>= $ZERO 0) (> 1 $ZERO))", True),
    ("(and (> (size $NONE) 0) (== (score (top $NONE) using $V) 1))", False),
    ("(or (== $ZERO 0) (== (// 1 $ZERO) 1))", True),
    ("(not (== $ZERO 0))", False),
    ("(any $NONE 'C (== 1 1))", False),
    ("(all $NONE 'C (== 1 2))", True),
    ("(any $D 'C (== (cardatt HUE 'C) B))", True),
    ("(all $D 'C (== (cardatt HUE 'C) B))", False),
    ("(== AB AB)", True),
    ("(any (TAN, JET) 'S (any (JET, RED) 'T (== 'S 'T)))", True),
    ("(== (cardatt HUE (top $NONE)) (game str UNSET))", True),
    ("(== (cardatt HUE (top $RUN)) (game str UNSET))", True),
    ("(== (top $D) (5 $D))", True),
    ("(== (bottom $D) (bottom $RUN))", False),
    ("(== (top $NONE) (top $NONE))", False),
    ("(!= (top $NONE) (top $D))", True),
    ("(== (current player) (0 player))", True),
    ("(== (team (1 player)) (team (3 player)))", True),
]
LISTS = [
    ("$D", "1A 1B 2A 2B 3A 3B"),
    ("$AS", "1A 2A 3A"),
    ("(filter $AS 'G (> (score 'G using $V) 1))", "2A 3A"),
    ("(union $AS (bottom 2 $D))", "1A 2A 3A 1A 1B"),
    ("(union (all (B, A) 'H (filter $D 'C (== (cardatt HUE 'C) 'H))))", "1B 2B 3B 1A 2A 3A"),
    ("(intersect (top 4 $D) $AS)", "3A 2A"),
    ("(intersect (all (range 3 .. 4) 'N (bottom 'N $D)))", "1A 1B 2A"),
    ("(disjunction (bottom 2 $D) $AS)", "1B 2A 3A"),
    ("(top 2 $D)", "3B 3A"),
    ("(sort $D using $V)", "3A 3B 2A 2B 1A 1B"),
    ("(run top 2 (union $D (top 2 $RUN)) using $V)", "3B 4 5"),
    ("(run bottom 3 (top 4 $RUN) using $V)", "2 3 4 5"),
    ("(run top 2 $D using $V)", ""),
    ("(top (partition HUE $D))", "1A 2A 3A"),
    ("(bottom (partition HUE $D))", "1B 2B 3B"),
    ("(5 (subsets $AS))", "1A 3A"),
]
GROUPS = [
    ("(subsets (bottom 2 $D))", "| 1A | 1B | 1A 1B |"),
    ("(partition N (top 3 $D) (bottom 1 $D))", "3B 3A | 2B | 1A |"),
    ("(tuples 2 (union (top 2 $D) (bottom 2 $D) (bottom 1 $RUN)) using $V)", "1A 1B | 1A 1 | 1B 1 | 3B 3A |"),
    ("(runs largest 2 (union (bottom 3 $D) (top 2 $RUN)) using $V)", "1A 2A | 1B 2A | 4 5 |"),
    ("(runs all 3 $RUN using $V)", "1 2 3 | 1 2 3 4 | 2 3 4 | 1 2 3 4 5 | 2 3 4 5 | 3 4 5 |"),
    ("(all (range 0 .. 1) 'N (top 'N $D))", "| 3B |"),
]
# Statements, and the number in $R or the cards of a list afterwards.
COUNTS = [
    ("(inc $R) (inc $R 5) (dec $R) (dec $R 2)", 3),
    ("((== $R 0) (set $R 1)) ((!= $R 0) (inc $R 10))", 11),
    ("(repeat 3 (inc $R 1))", 3),
    ("(set $R 2) (repeat $R (inc $R 1))", 4),
    ("(repeat -1 (inc $R 1)) (repeat 2 (repeat 3 (inc $R 1)))", 6),
    ("(any (range 1 .. 3) 'N (set $R (+ (* $R 10) 'N)))", 123),
    ("(let (+ $X 1) 'N (do ((set $X 5) (set $R 'N))))", 1),
    ("(let 1 'N (do ((let 2 'N (inc $R 'N)) (inc $R (* 10 'N)))))", 12),
    ("(let $OWN 'L (do ((move (top $OWN) (top $TO)) (set $R (size 'L)))))", 5),
    ("(let (union $OWN) 'L (do ((move (top $OWN) (top $TO)) (set $R (size 'L)))))", 6),
    ("(set $M (((HUE : A) 2) ((HUE : A) (N : 1) 5))) (set $R (sum (bottom 3 $D) using $M))", 9),
    ("(set $M (((HUE : A) 2) ((HUE : A) 2))) (set $R (score (bottom $D) using $M))", 4),
    ("(set $M (((HUE : A) 2))) (set $M (((HUE : B) 1))) (set $R (sum $D using $M))", 3),
    ("(set $X 2) (set $M (((HUE : A) $X))) (set $X 9) (set $R (sum $D using $M))", 6),
    ("(set (game str S@) A) (set $M (((HUE : (game str S@)) 1))) (set (game str S@) B) (inc $R (sum $AS using $M))", 3),
    ("(set $M (((HUE : (game str UNSET)) 1))) (set $R (sum (union $D $RUN) using $M))", 5),
    ("(set $M (((N : 1) -5) ((N : 2) -3) ((N : 3) -9))) (set $R (score (max $AS using $M) using $V))", 2),
    ("(put points 'OLD@ (((HUE (A)) 2) ((N (cardatt N (top $D))) 10))) (set $R (sum $D using 'OLD@))", 26),
    ("(set ((1 player) points P@) (((HUE : A) 1))) (all player 'P (inc $R (sum $D using ('P points P@))))", 3),
    ("(set ((1 player) sto S@) 4) (set ((1 team) sto S@) 5) (set $R (all player 'P ('P sto S@)))", 4),
    ("(all (P@, Q@) 'S (inc (game sto 'S) 2)) (set $R (game sto Q@))", 2),
    ("(move (top $OWN) (top (game iloc TO@))) (set $R (size $TO))", 0),
    ("(move (top $OWN) (top ((2 player) iloc H@))) (set $R (pid (owner (top ((2 player) iloc H@)))))", 2),
    ("(move (top $OWN) (top ((team (3 player)) vloc W@))) (set $R (size ((team (1 player)) vloc W@)))", 1),
    (
        "(remember (top $OWN) (top $MEM)) (move (top $OWN) (top ((3 player) vloc H@)))"
        "(set $R (pid (owner (top $MEM))))",
        3,
    ),
    ("(all (2, 0) 'I (move (top $OWN) (top (game vloc ROW@ 'I)))) (set $R (size (indexed game vloc ROW@)))", 2),
]
MOVES = [
    ("(move (top $OWN) (bottom $OWN))", "$OWN", "3B 1A 1B 2A 2B 3A"),
    ("(move (bottom $OWN) (2 $OWN))", "$OWN", "1B 2A 1A 2B 3A 3B"),
    ("(repeat all (move (top $OWN) (top $TO)))", "$TO", "3B 3A 2B 2A 1B 1A"),
    ("(repeat all (move (top (filter $OWN 'C (== (cardatt HUE 'C) A))) (top $TO)))", "$TO", "3A 2A 1A"),
    ("(let (bottom 2 $OWN) 'L (repeat all (move (top 'L) (top $TO))))", "$TO", "1B 1A"),
    ("(all (partition HUE $OWN) 'G (repeat all (move (bottom 'G) (top $TO))))", "$TO", "1A 2A 3A 1B 2B 3B"),
    ("(repeat all (move (top $NONE) (top $TO)))", "$TO", ""),
    ("(all (bottom 1 $OWN) 'C (move (top $OWN) 'C))", "$OWN", "3B 1A 1B 2A 2B 3A"),
    ("(repeat 2 (remember (top $D) (top $MEM))) (remember (bottom $D) (bottom $MEM))", "$MEM", "1A 3B 3B"),
    ("(all $AS 'C (remember 'C (top $MEM))) (forget (bottom $MEM))", "$MEM", "2A 3A"),
    ("(all $AS 'C (remember 'C (top $MEM))) (repeat all (forget (top $MEM)))", "$MEM", ""),
    (
        "(remember (bottom $OWN) (top $MEM)) (move (actual (top $MEM)) (top $TO))",
        "(union $TO $OWN)",
        "1A 1B 2A 2B 3A 3B",
    ),
    ("(swap (top $OWN) (1 $OWN))", "$OWN", "1A 3B 2A 2B 3A 1B"),
    ("(move (top $OWN) (top $TO)) (swap $OWN $TO)", "(union $OWN $TO)", "3B 1A 1B 2A 2B 3A"),
    ("(reverse $OWN)", "$OWN", "3B 3A 2B 2A 1B 1A"),
    ("(reverse $TO) (reverse $OWN) (move (top $OWN) (top $TO))", "$TO", "1A"),
    ("(sort $OWN using $V)", "$OWN", "3A 3B 2A 2B 1A 1B"),
    ("(repeat 2 (move (top $OWN) (top $TO))) (shuffle faro $OWN $TO)", "$OWN", "1A 3B 1B 3A 2A 2B"),
    ("(shuffle (union $OWN))", "$OWN", "1A 1B 2A 2B 3A 3B"),
    ("(repeat 2 (create deck $TO (deck (N (4, 5)))))", "$TO", "4 5 4 5"),
    ("(create deck $TO (deck (N (1 (HUE (A, B))) (2 (HUE (A)) (HUE (B))))))", "$TO", "1A 1B 2A 2B"),
    (
        "(move (top $OWN) (top (game vloc ROW@ 3))) (move (top $OWN) (top (game vloc ROW@)))",
        "(union (indexed game vloc ROW@))",
        "3A 3B",
    ),
]
# Steps. $NOTE appends the current seat, counted from 1, to the digits of $R.
SHORT["NOTE"] = "(set $R (+ (* $R 10) (pid (current player)) 1))"
TURNS = [
    ("(stage player (end (> $R 10000)) (do ($NOTE)))", 12341),
    ("(stage player (end (== (current player) (2 player))) (do ($NOTE)))", 123),
    ("(stage player (end (== 1 1)) (do ($NOTE)))", 0),
    ("(stage player (end (> $R 100)) (do ($NOTE (cycle next previous))))", 143),
    ("(stage player (end (> $R 100)) (do ($NOTE (cycle next current))))", 111),
    ("(stage player (end (> $R 100)) (do ($NOTE (cycle next (2 player)) (cycle next next))))", 133),
    ("(stage player (end (> $R 100)) (do ($NOTE (cycle current next))))", 131),
    ("(stage player (end (> $R 100)) (do ((cycle next (3 player)) (cycle current (1 player)) $NOTE)))", 222),
    ("(stage player (end (> $R 10)) (do ($NOTE (cycle next (3 player)) (cycle current (1 player)))))", 14),
    ("(stage player (end (> $R 0)) (do ((cycle next (2 player)) (set $R (pid (next player))))))", 2),
    ("(stage player (end (> $R 1000)) (set $X 0) (stage player (end (== $X 2)) (do ($NOTE (inc $X)))))", 1223),
    ("(stage player (end (> $R 10)) (do ($NOTE (cycle next (3 player)))) (stage player (end (== 1 1)) (inc $X)))", 14),
    ("(stage team (end (> $R 100)) (set $R (+ (* $R 10) (tid (current team)) 1)))", 121),
    ("(stage team (end (> $R 100)) (do ($NOTE)))", 111),
    ("(let 7 'N (set $R 'N))", 7),
    ("(do ((cycle current (2 player)))) (stage player (end (> $R 10)) (do ($NOTE))) (cycle current (0 player))", 34),
    ("(create teams (0) (1, 2) (3)) (set $R (size team)) (create teams (0, 2) (1, 3))", 3),
]
# The statements of a choice, and $R after each of its options.
SHORT["ADD"] = "(set $R (+ (* $R 10) 'N))"
OPTIONS = [
    ("(set $R 1) ((== 1 2) (set $R 2)) (set $R 1) (turn pass)", [1, 1, 0]),
    ("(any (range 1 .. 3) 'N $ADD)", [1, 2, 3]),
    ("(do ((any (1, 2) 'N $ADD) (let 8 'N $ADD) (let 9 'N $ADD)))", [189, 289]),
    ("(any (1, 2) 'N (do ($ADD (any (3, 4) 'N $ADD))))", [13, 14, 23, 24]),
    ("(all (1, 2) 'K (any (range 1 .. 'K) 'N $ADD))", [11, 12]),
    ("(all (range 1 .. 3) 'N $ADD)", [123]),
    ("(do ((set $R 1) (any $NONE 'C (turn pass)))) (any $NONE 'C (turn pass))", [1]),
    ("(do (((== 1 2) (set $R 5)) (inc $R 1))) (do (((== 1 2) (set $R 5))))", [1]),
    ("(do ((set $X 2) (any (range 1 .. $X) 'N $ADD)))", [1, 2]),
    ("(do ((move (top $OWN) (top $TO)) (any (top 2 $OWN) 'C (set $R (score 'C using $V)))))", [3, 2]),
    ("(any (subsets (top 2 $RUN)) 'G (set $R (sum 'G using $V)))", [0, 5, 4, 9]),
    ("(any (other player) 'P (set $R (pid 'P)))", [1, 2, 3]),
    ("(do ((move (top $OWN) (top ((0 player) iloc H@))) (shuffle ((0 player) iloc H@)) (inc $R)))", [1]),
]
FAULTS = [
    ("(move (top $NONE) (top $TO))", Fault.EMPTY_SOURCE),
    ("(remember (top $NONE) (top $MEM))", Fault.NO_CARD),
    ("(forget (top $MEM))", Fault.NO_CARD),
    ("(set $R (score (top $NONE) using $V))", Fault.NO_CARD),
    ("(move (max $NONE using $V) (top $TO))", Fault.NO_CARD),
    ("(swap $D $NONE)", Fault.NO_CARD),
    ("(set (game str S) (cardatt N (6 $D)))", Fault.BAD_POSITION),
    ("(move (top $D) (6 $D))", Fault.BAD_POSITION),
    ("(set $R (size (top 7 $D)))", Fault.TOO_FEW_CARDS),
    ("(set $R (size (top (partition N $NONE))))", Fault.NO_GROUP),
    ("(cycle next (owner (top $D)))", Fault.NO_OWNER),
    ("(cycle next ((+ $ZERO 4) player))", Fault.BAD_SEAT),
    ("(inc (((+ $ZERO 2) team) sto S))", Fault.BAD_TEAM),
    ("(set $R (// 1 $ZERO))", Fault.ZERO_DIVISOR),
    ("(set $R (% 1 0))", Fault.ZERO_DIVISOR),
    ("(set $R (^ (+ $ZERO 2) 31))", Fault.OVERFLOW),
    ("(set $R (fib (+ $ZERO 47)))", Fault.OVERFLOW),
    ("(set $R (fib (- $ZERO 1)))", Fault.NEGATIVE),
    ("(set $R (random 1 .. $ZERO))", Fault.EMPTY_RANGE),
    ("(move (top $D) (top (game vloc ROW (+ $ZERO 128))))", Fault.INDEX_LIMIT),
    ("(repeat 257 (remember (top $D) (top $MEM)))", Fault.MEMORY_LIMIT),
    ("(set $R (size (union (all (range 1 .. 171) 'N $D))))", Fault.LIST_LIMIT),
    ("(set $R (size (subsets (union $D $D $D))))", Fault.SUBSET_LIMIT),
    ("(set $R (size (tuples 12 (union (all (range 1 .. 12) 'N $D)) using $V)))", Fault.GROUP_LIMIT),
    ("(do ((turn pass) (repeat 2000000000 (inc $R))))", Fault.STEP_LIMIT),
    ("(do ((turn pass) (all (range 0 .. 2000000000) 'N (inc $R))))", Fault.STEP_LIMIT),
]

SHOW = "(all {} 'SHOWN (remember 'SHOWN (top (game mem OUT@))))"
SHOW_GROUP = SHOW.format("'GROUP") + " (remember (top (game vloc BAR)) (top (game mem OUT@)))"
TABLES = {
    "numbers": [(f"(set $R {form})", value) for form, value in NUMBERS]
    + [(f"({form} (set $R 1))", int(truth)) for form, truth in CONDITIONS],
    "lists": [(SHOW.format(form), cards) for form, cards in LISTS]
    + [(f"(all {form} 'GROUP (do ({SHOW_GROUP})))", cards) for form, cards in GROUPS],
    "counts": COUNTS + TURNS,
    "moves": [(f"{statements} {SHOW.format(form)}", cards) for statements, form, cards in MOVES],
}


def spelt_out(text, number):
    while "$" in text:
        text = re.sub(r"\$([A-Z]+)", lambda match: SHORT[match[1]], text)
    return text.replace("@", str(number))


@functools.cache
def packed(cases, frame="{}"):
    """One game of four players in two teams that has each case in turn, all inside ``frame``."""
    steps = [spelt_out(case, number) for number, case in enumerate(cases)]
    own = [f"(create deck (game vloc OWN{number}) {SIX})" for number, case in enumerate(cases) if "$OWN" in case]
    setup = f"""(create teams (0, 2) (1, 3)) (create deck (game vloc D) {SIX}) {" ".join(own)}
      (create deck (game vloc RUN) (deck (N (1, 2, 3, 4, 5)))) (create deck (game vloc BAR) (deck (N (0))))"""
    return Game.from_text(rules(OPENING + frame.format("\n".join(steps)), players=4, setup=setup))


@on_both_engines
def start(request):
    return request.param


@functools.cache
def outcome(start, table):
    return start(packed(tuple(case for case, _ in TABLES[table])), 1).view()


@pytest.mark.parametrize(("table", "number"), [(name, n) for name, cases in TABLES.items() for n in range(len(cases))])
def test_form(start, table, number):
    case, expected = TABLES[table][number]
    view = outcome(start, table)
    if isinstance(expected, int):
        assert view.values.get(f"R{number}", 0) == expected, case
    else:
        cards = [card for pile in view.piles if pile.name == f"OUT{number}" for card in pile.cards]
        assert " ".join(cards).replace("-", "").replace("0", "|") == expected, case


def test_options(start):
    state = start(packed(tuple(f"(choice ({statements}))" for statements, _ in OPTIONS)), 1)
    for number, (statements, expected) in enumerate(OPTIONS):
        before, after = state.view(), []
        for index in range(state.option_count):
            (chosen := state.clone()).apply(index)
            after.append(chosen.view().values.get(f"R{number}", 0))
        assert after == expected, statements
        assert state.view() == before, "listing options changes nothing"
        state.apply(0)
    assert state.scores is not None


@pytest.mark.parametrize("number", range(len(FAULTS)))
def test_a_fault_counts_when_its_option_is_chosen(start, number):
    state = start(packed(tuple(statement for statement, _ in FAULTS), "(choice (\n{}))"), 1)
    assert state.option_count == len(FAULTS)
    with pytest.raises(RuleFailure) as caught:
        state.apply(number)
    assert caught.value.fault is FAULTS[number][1]
    assert caught.value.place.text.startswith(spelt_out(FAULTS[number][0], number))


def test_chance_is_uniform(start):
    game = packed(
        (
            "(set $R (random 2))",
            "(set $R (random 4 .. 6))",
            "(set $R (score (max $AS using $M) using $V))",  # A tie of three.
            "(shuffle $OWN) (set $R (score (top $OWN) using $V))",
        )
    )
    values = [start(game, 1, number).view().values for number in range(600)]
    for number, outcomes in enumerate([(0, 1, 2), (4, 5, 6), (1, 2, 3), (1, 2, 3)]):
        counts = Counter(each.get(f"R{number}", 0) for each in values)
        assert set(counts) == set(outcomes)
        assert all(abs(count - 200) < 46 for count in counts.values())  # Four standard deviations.


def test_scoring_moves_the_player_and_not_the_team(start):
    scoring = (
        "(scoring min (+ (* 100 (pid (current player))) (* 10 (tid (current team))) (tid (team (current player)))))"
    )
    setup = f"(create teams (1, 3) (2)) (create deck (game vloc D) {SIX})"
    game = Game.from_text(rules(players=3, setup=setup, scoring=scoring))
    assert start(game, 1).scores == (111, 212, 311)
    assert not game.highest_wins
    assert game.sides == ((0, 2), (1,))


@pytest.mark.parametrize(
    ("steps", "fault"),
    [
        ("(choice (((== 1 2) (turn pass))))", Fault.NO_OPTION),
        ("(choice ((any (range 0 .. 999) 'N (any (range 0 .. 999) 'M (turn pass)))))", Fault.OPTION_LIMIT),
        ("(choice ((do ((repeat 65 (any (A) 'N (set (game sto X) (size (game iloc STOCK)))))))))", Fault.PICK_LIMIT),
        ("(stage player (end (== 1 2)) (repeat 1000 (do (((== 1 2) (turn pass))))))", Fault.STEP_LIMIT),
        ("(stage player (end (== 1 2)) (create deck (game vloc X) (deck (N (1, 2)))))", Fault.CARD_LIMIT),
    ],
)
def test_a_game_that_cannot_go_on(start, steps, fault):
    with pytest.raises(RuleFailure) as caught:
        start(Game.from_text(rules(steps)), 1).apply(0)
    assert caught.value.fault is fault
