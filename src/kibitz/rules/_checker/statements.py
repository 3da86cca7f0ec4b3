"""Checks statements and steps."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, cast

from kibitz._core.errors import did_you_mean
from kibitz.rules import _expressions as e
from kibitz.rules import _statements as s
from kibitz.rules._analysis import is_memory, is_open, live
from kibitz.rules._checker import creation
from kibitz.rules._checker.context import Context, DeckSite, Reported, bracketed, operands, variable_name
from kibitz.rules._checker.expressions import (
    EXPRESSION_WORDS,
    any_list,
    converted,
    each_of,
    expect,
    infer,
    point_map,
)
from kibitz.rules._expressions import Expr, Type
from kibitz.rules._reader import Atom, Form, Syntax, keyword, word_at
from kibitz.rules._source import Mistake


def step(context: Context, syntax: Syntax) -> s.Step:
    """A stage, a choice or a statement. One with a mistake is collected, and stands as an empty ``do``."""
    with context.recovering():
        form = bracketed(syntax, "a stage, a choice or a do")
        if word_at(form, 0) == "stage":
            return _stage(context, form)
        if word_at(form, 0) == "choice":
            return _choice(context, form)
        if word_at(form, 0) == "let" and word_at(form.items[-1], 0) == "choice":
            return _choice_under_let(context, form)
        return statement(context, form)
    return s.Do(syntax.span, ())


def _stage(context: Context, form: Form) -> s.Stage:
    end, *body = operands(form, f"(stage player|team END{' STEP' * max(1, len(form.items) - 3)})")
    with context.repeated(None):
        steps = tuple(step(context, item) for item in body)
    (condition,) = operands(bracketed(end, "(end CONDITION)"), "(end CONDITION)")
    turns: Any = Type.PLAYER if word_at(form, 1) == "player" else Type.TEAM
    return s.Stage(form.span, turns, expect(context, condition, Type.BOOL), steps)


def _choice(context: Context, form: Form) -> s.Choice:
    context.in_choice = True
    try:
        return s.Choice(form.span, _statement_list(context, form))
    finally:
        context.in_choice = False


def _choice_under_let(context: Context, form: Form) -> s.Choice:
    """No variable outlives a decision, so each statement of the choice binds it for itself."""
    value, name, choice = operands(form, "(let VALUE 'VARIABLE STATEMENT)")
    variable = _bound(context, value, name)
    with context.binding(variable):
        inner = _choice(context, cast("Form", choice))
    return s.Choice(inner.span, tuple(s.Let(x.span, variable.source, variable, x) for x in inner.alternatives))


def _statement_list(context: Context, form: Form) -> tuple[s.Statement, ...]:
    word = word_at(form, 0)
    hint = f"the statements go inside a pair of brackets of their own: ({word} ((...) (...)))"
    if len(form.items) > 1 and word_at(form.items[1], 0):
        raise Mistake(form.items[1].span, "expected a list of statements here", hint)
    (body,) = operands(form, f"({word} STATEMENTS)")
    return tuple(statement(context, item) for item in bracketed(body, "a list of statements").items)


def statement(context: Context, syntax: Syntax) -> s.Statement:
    """A statement. One with a mistake is collected, and stands as an empty ``do``."""
    with context.recovering():
        form = bracketed(syntax, "a statement")
        word = word_at(form, 0)
        if word in _BY_FIRST_WORD:
            return _BY_FIRST_WORD[word](context, form)
        if word:
            raise _unknown(form, word)
        return _guard(context, form)
    return s.Do(syntax.span, ())


def _unknown(form: Form, word: str) -> Mistake:
    if word in ("choice", "stage"):
        hint = f"a {word} is a step of the game or of a stage; it cannot be inside a do, a guard or a choice"
        return Mistake(form.items[0].span, f"a {word} cannot stand here", hint)
    if word in ("scoring", "setup", "declare", "end"):
        hint = "the order is (game (declare ...)... (setup ...) STEP... (scoring ...)); are the brackets balanced?"
        return Mistake(form.items[0].span, f"{word} cannot stand here", hint)
    if word in EXPRESSION_WORDS or word == "game":
        return Mistake(
            form.span, "expected a statement here, but this is an expression", "a guard is (CONDITION STATEMENT)"
        )
    return Mistake(form.items[0].span, f"unknown word {word}", did_you_mean(word, [*_BY_FIRST_WORD, "stage", "choice"]))


def _guard(context: Context, form: Form) -> s.Statement:
    if len(form.items) == 1 and isinstance(form.items[0], Form):
        raise Mistake(form.span, "expected a statement here", "are these brackets one pair too many?")
    condition, inner = operands(form, "(CONDITION STATEMENT)")
    body = statement(context, inner)
    return s.Guard(form.span, expect(context, condition, Type.BOOL), body)


def _do(context: Context, form: Form) -> s.Statement:
    return s.Do(form.span, _statement_list(context, form))


def _bound(context: Context, value: Syntax, name: Syntax) -> e.Variable:
    expr = infer(context, value)
    if expr.type is Type.MAP:
        raise Mistake(value.span, "a point map cannot be bound to a variable")
    return e.Variable(variable_name(name), expr.type, expr, each=False)


def _let(context: Context, form: Form) -> s.Statement:
    value, name, body = operands(form, "(let VALUE 'VARIABLE STATEMENT)")
    variable = _bound(context, value, name)
    with context.binding(variable):
        return s.Let(form.span, variable.source, variable, statement(context, body))


def _each(context: Context, form: Form) -> s.Statement:
    word = word_at(form, 0)
    source, name, inner = operands(form, f"({word} LIST 'VARIABLE STATEMENT)")
    items = any_list(context, source)
    variable = each_of(items, name)
    with context.binding(variable), context.repeated(context.players if isinstance(items, e.Everyone) else None):
        body = statement(context, inner)
    if word == "any" and context.in_choice:
        return s.Pick(form.span, items, variable, body, open=is_open(items))
    return s.ForEach(form.span, items, variable, body)


def _repeat(context: Context, form: Form) -> s.Statement:
    times, inner = operands(form, "(repeat NUMBER STATEMENT)")
    if keyword(times) != "all":
        count = expect(context, times, Type.INT)
        with context.repeated(cast("int", count.value) if isinstance(count, e.Const) else None):
            return s.Repeat(form.span, count, statement(context, inner))
    if word_at(inner, 0) not in ("move", "forget"):
        raise Mistake(inner.span, "expected a move or a forget after repeat all")
    body = _BY_FIRST_WORD[word_at(inner, 0)](context, cast("Form", inner))
    place = body.children[0]
    place = place.card if isinstance(place, e.Actual) else place
    if not isinstance(place, e.CardAt):
        raise Mistake(place.span, "repeat all needs a place in a list here, such as (top ...)")
    return s.Repeat(form.span, e.Size(place.span, Type.INT, place.cards), body)


def _real_card(context: Context, syntax: Syntax) -> Expr:
    card = expect(context, syntax, Type.CARD)
    if is_memory(card):
        raise Mistake(card.span, "a mem location holds no real cards", "use remember and forget, or (actual ...)")
    return card


def _real_location(cards: Expr) -> Expr:
    if live(cards) is None:
        raise Mistake(cards.span, "expected a location here, but this is a computed list of cards")
    if is_memory(cards):
        raise Mistake(cards.span, "a mem location holds no real cards", "use remember and forget")
    return cards


def _memory_place(context: Context, syntax: Syntax) -> Expr:
    place = expect(context, syntax, Type.CARD)
    if not is_memory(place):
        raise Mistake(place.span, "expected a place in a mem location here", "for example (top (game mem LEAD))")
    return place


def _move(context: Context, form: Form) -> s.Statement:
    first, second = operands(form, "(move CARD PLACE)")
    source, target = _real_card(context, first), expect(context, second, Type.CARD)
    if isinstance(target, e.CardAt):
        _real_location(target.cards)
    elif not isinstance(target, e.Var):
        raise Mistake(target.span, "a card cannot be put here", "name a place in a location, such as (top ...)")
    return s.Move(form.span, source, target)


def _remember(context: Context, form: Form) -> s.Statement:
    card, place = operands(form, "(remember CARD PLACE)")
    return s.Remember(form.span, expect(context, card, Type.CARD), _memory_place(context, place))


def _forget(context: Context, form: Form) -> s.Statement:
    return s.Forget(form.span, _memory_place(context, *operands(form, "(forget PLACE)")))


def _swap(context: Context, form: Form) -> s.Statement:
    first, second = operands(form, "(swap FIRST SECOND)")
    one = expect(context, first, Type.CARD, Type.CARDS)
    if one.type is Type.CARD:
        return s.SwapCards(form.span, _real_card(context, first), _real_card(context, second))
    return s.SwapPiles(form.span, _real_location(one), _real_location(expect(context, second, Type.CARDS)))


def _shuffle(context: Context, form: Form) -> s.Statement:
    if word_at(form, 1) == "faro":
        halves = operands(form, "(shuffle faro LOCATION LOCATION)")
        return s.Faro(form.span, *(_real_location(expect(context, half, Type.CARDS)) for half in halves))
    cards = expect(context, operands(form, "(shuffle LOCATION)")[0], Type.CARDS)
    return s.Shuffle(form.span, cards) if live(cards) else s.Pass(form.span)


def _sort(context: Context, form: Form) -> s.Statement:
    cards, using = operands(form, "(sort LOCATION using MAP)")
    return s.Sort(form.span, _real_location(expect(context, cards, Type.CARDS)), point_map(context, using))


def _store(context: Context, form: Form) -> s.Statement:
    word = word_at(form, 0)
    target, *given = operands(form, f"({word} SLOT{' VALUE' * (word == 'set' or len(form.items) > 2)})")
    slot = infer(context, target)
    if not isinstance(slot, e.Slot) or not isinstance(target, Form):
        hint = "variables cannot change; keep the value in a slot such as (game sto NAME)"
        raise Mistake(target.span, f"expected a slot here, but this is {slot.type.value}", hint)
    if word != "set":
        converted(context, slot, Type.INT)
    if slot.type is Type.MAP:
        return s.StoreMap(form.span, slot, _awards(context, given[0]))
    value = expect(context, given[0], slot.type) if given else e.Const(form.span, Type.INT, 1)
    return s.Store(form.span, cast("Any", word), slot, value)


def _put(context: Context, form: Form) -> s.Statement:
    name, awards = operands(form, "(put points 'MAP AWARDS)")
    variable_name(name)
    return s.StoreMap(form.span, point_map(context, name), _awards(context, awards))


def _awards(context: Context, syntax: Syntax) -> tuple[s.Award, ...]:
    example = "an award, such as ((SUIT : HEARTS) 1)"
    items = bracketed(syntax, "a list of awards, such as (((SUIT : HEARTS) 1))").items
    awards = []
    for item in items:
        with context.recovering():
            *pairs, amount = bracketed(item, example).items
            if not pairs or not isinstance(pairs[0], Form):
                raise Mistake(item.span, f"expected {example} here", "a list of awards is (((KEY : VALUE) POINTS)...)")
            checked = tuple(_pair(context, bracketed(pair, "(KEY : VALUE)")) for pair in pairs)
            awards.append(s.Award(item.span, checked, expect(context, amount, Type.INT)))
    if len(awards) < len(items):
        raise Reported
    return tuple(awards)


def _pair(context: Context, form: Form) -> tuple[Expr, Expr]:
    if len(form.items) == 2 and isinstance(form.items[1], Form):  # The 2019 dialect: (KEY (VALUE)).
        key, inner = form.items[0], form.items[1]
        value = inner.items[0] if len(inner.items) == 1 else inner
    else:
        key, value = operands(form, "(KEY : VALUE)")
    return expect(context, key, Type.STR), expect(context, value, Type.STR)


def _cycle(context: Context, form: Form) -> s.Statement:
    (who,) = operands(form, "(cycle next|current PLAYER)")
    bare = isinstance(who, Atom) and keyword(who) in ("current", "next", "previous")
    player = e.Turn(who.span, Type.PLAYER, cast("Any", keyword(who))) if bare else expect(context, who, Type.PLAYER)
    return s.Cycle(form.span, cast("Any", word_at(form, 1)), player)


def _pass(context: Context, form: Form) -> s.Statement:
    operands(form, "(turn pass)")
    return s.Pass(form.span)


def _create(context: Context, form: Form) -> s.Statement:
    if word_at(form, 1) == "teams":
        context.lineups.append(creation.teams(context, form))
        return s.CreateTeams(form.span, len(context.lineups) - 1)
    location, cards = creation.deck(context, form)
    context.deck_sites.append(DeckSite(cards, context.runs, form.span))
    return s.CreateDeck(form.span, _real_location(location), len(context.deck_sites) - 1)


_BY_FIRST_WORD: dict[str, Callable[[Context, Form], s.Statement]] = {
    **dict.fromkeys(("any", "all"), _each),
    **dict.fromkeys(("set", "inc", "dec"), _store),
    "do": _do,
    "let": _let,
    "repeat": _repeat,
    "move": _move,
    "remember": _remember,
    "forget": _forget,
    "swap": _swap,
    "shuffle": _shuffle,
    "sort": _sort,
    "put": _put,
    "cycle": _cycle,
    "turn": _pass,
    "create": _create,
}
