"""Checks the whole ``(game ...)`` form: declarations, setup, steps and scoring."""

from __future__ import annotations

import itertools
import re
from collections.abc import Mapping
from pathlib import PurePath
from typing import cast

from kibitz._core.errors import KibitzError, did_you_mean
from kibitz._core.text import listed
from kibitz.rules import _expressions as e
from kibitz.rules import _limits as limits
from kibitz.rules import _statements as s
from kibitz.rules._analysis import holder_of
from kibitz.rules._checker import creation, seats
from kibitz.rules._checker.context import Context, bracketed, operands, variable_name
from kibitz.rules._checker.expressions import constant, expect, infer
from kibitz.rules._checker.statements import step
from kibitz.rules._expressions import Expr, Type
from kibitz.rules._program import Card, Parameter, Pile, Program
from kibitz.rules._reader import Atom, Form, Syntax, forms_in, read, word_at
from kibitz.rules._source import Mistake, RulesError, Source, Span, rules_error

_OUTLINE = "a rule file is (game (declare ...)... (setup ...) STEP... (scoring ...))"
_TRACK = re.compile(r";;+[ \t]*track:[ \t]*(\w+(?:[ \t]*,[ \t]*\w+)*)[ \t]*$", re.IGNORECASE | re.MULTILINE)


def check(source: Source, overrides: Mapping[str, str], seats_from: int | None) -> Program:
    """The program in ``source``, or a `RulesError` with every mistake that can be found in one pass."""
    context = Context(seats_from=seats_from)
    syntax = read(source)
    with context.recovering():
        program = _game(context, source, syntax, overrides)
        if not context.mistakes:
            return program
    raise rules_error(source, "type", context.mistakes)


def _game(context: Context, source: Source, game: Syntax, overrides: Mapping[str, str]) -> Program:
    if not isinstance(game, Form) or word_at(game, 0) != "game":
        raise Mistake(game.span, "expected (game ...) here", _OUTLINE)
    declarations = list(itertools.takewhile(lambda item: word_at(item, 0) == "declare", game.items[1:]))
    closing = Span(game.span.end - 1, game.span.end)
    setup, *body = game.items[1 + len(declarations) :] or [Form((), closing)]
    if not isinstance(setup, Form) or word_at(setup, 0) != "setup":
        raise Mistake(
            setup.span, "expected (setup ...) here", did_you_mean(word_at(setup, 0), ["setup", "declare"]) or _OUTLINE
        )

    parameters, opening = _declare(context, source, cast("list[Form]", declarations), overrides)
    placed = _setup(context, game, setup)
    scoring = body.pop() if body and word_at(body[-1], 0) == "scoring" else None
    steps = (*opening, *(step(context, item) for item in body))
    if not isinstance(scoring, Form):
        raise Mistake(closing, "expected (scoring max ...) or (scoring min ...) before this bracket", _OUTLINE)
    score = expect(context, operands(scoring, "(scoring max|min NUMBER)")[0], Type.INT)

    cards, numbers, reserves = creation.number_cards(context, [card for _, card in placed])
    deal: dict[Pile, list[int]] = {}
    for (pile, _), number in zip(placed, numbers, strict=True):
        deal.setdefault(pile, []).append(number)
    comments = re.findall(r"^[ \t]*;;+[ \t]*(\S.*)", source.text[: game.span.start], re.MULTILINE)
    return Program(
        source=source,
        title=PurePath(source.name).stem,
        description=comments[0].strip() if comments else "",
        parameters=parameters,
        overrides=overrides,
        seats_from=context.seats_from or 0,
        tracked=tuple(name for line in _TRACK.findall(source.text) for name in re.findall(r"\w+", line.upper())),
        players=context.players,
        lineups=tuple(context.lineups),
        cards=cards,
        deal=tuple((pile, tuple(held)) for pile, held in deal.items()),
        reserves=tuple(tuple(map(tuple, batches)) for batches in reserves),
        steps=steps,
        highest_wins=word_at(scoring, 1) == "max",
        scoring=score,
        setup_span=setup.span,
    )


def _declare(
    context: Context, source: Source, declarations: list[Form], overrides: Mapping[str, str]
) -> tuple[dict[str, Parameter], list[s.Statement]]:
    """The parameters, and the statements that evaluate those declared values that are not constant."""
    parameters: dict[str, Parameter] = {}
    opening: list[s.Statement] = []
    declared = []
    for form in declarations:
        with context.recovering():
            given, variable = operands(form, "(declare VALUE 'NAME)")
            declared.append(name := variable_name(variable))
            try:
                value = infer(context, given)
            finally:
                context.names[name] = None
            if name in overrides:
                value = _override(context, name, overrides[name], value)
            if isinstance(value, e.Const):
                rest = source.text[form.span.end : form.span.end + 300].partition("\n")[0]
                parameters[name] = Parameter(name, value.value, rest.partition(";;")[2].strip("; \t"))
            elif value.type in (Type.INT, Type.STR):
                slot = e.Slot(form.span, value.type, None, e.Const(form.span, Type.STR, f"'{name}"))
                opening.append(s.Store(form.span, "set", slot, value))
                value = slot
            elif not isinstance(value, e.Location | e.Range | e.Everyone) or not all(
                isinstance(x, e.Const) for x in value.children
            ):
                raise Mistake(given.span, "a declared value must be known before play", "use let for this")
            context.names[name] = value
    for name in overrides:
        if name not in declared and not context.mistakes:
            known = f"its parameters are {listed(declared)}" if declared else "it declares nothing"
            raise KibitzError(f"{source.name} has no parameter {name}; {known}", hint=did_you_mean(name, declared))
    return parameters, opening


def _override(context: Context, name: str, text: str, original: Expr) -> Expr:
    is_list = original.type in e.ITEM_TYPES and not text.lstrip().startswith("(")
    try:
        syntax = read(Source(name, f"({'range ' * ('..' in text)}{text})" if is_list else text))
        if any(
            isinstance(x, Atom) and x.kind == "variable"
            for f in forms_in(Form((syntax,), syntax.span))
            for x in f.items
        ):
            raise Mistake(syntax.span, "a variable")
        value = expect(Context(), syntax, original.type)
    except (Mistake, RulesError):
        value = None
    if isinstance(value, e.Const):
        return e.Const(original.span, value.type, value.value)
    if isinstance(value, e.Range) and isinstance(value.low, e.Const) and isinstance(value.high, e.Const):
        low, high = (e.Const(original.span, Type.INT, end.value) for end in (value.low, value.high))
        return e.Range(original.span, Type.INTS, low, high)
    wanted = "a whole number of 32 bits" if original.type is Type.INT else original.type.value
    raise KibitzError(f"the parameter {name} must be {wanted}, not {text[:60]!r}")


def _setup(context: Context, game: Form, setup: Form) -> list[tuple[Pile, Card]]:
    first, *rest = operands(setup, f"(setup PLAYERS{' CREATE' * max(1, len(setup.items) - 2)})")
    (count,) = operands(bracketed(first, "(create players NUMBER)"), "(create players NUMBER)")
    context.players = constant(context, count, Type.INT, "the number of players")
    if not 1 <= context.players <= limits.PLAYERS:
        raise Mistake(count.span, f"a game has from 1 player to the limit of {limits.PLAYERS}, not {context.players}")
    if context.seats_from is None:
        context.seats_from = seats.first_seat(game, context.players)

    context.lineups.append(tuple((seat,) for seat in range(context.players)))
    placed: list[tuple[Pile, Card]] = []
    for item in sorted(rest, key=lambda item: (word_at(item, 1) != "teams", word_at(item, 0) == "repeat")):
        with context.recovering():
            form = bracketed(item, "(create deck ...)")
            if word_at(form, 1) == "teams":
                context.first_seat(form.span)
                context.lineups[0] = creation.teams(context, form)
            else:
                placed += _decks(context, form, limits.CARDS - len(placed))
    if not placed and not context.mistakes:
        raise Mistake(setup.span, "the setup creates no cards", "add (create deck LOCATION (deck ...))")
    return placed


def _decks(context: Context, form: Form, room: int) -> list[tuple[Pile, Card]]:
    if word_at(form, 0) == "repeat":
        count, inner = operands(form, "(repeat NUMBER CREATE)")
        times = max(0, constant(context, count, Type.INT, "the number of decks"))
        once = _decks(context, bracketed(inner, "(create deck ...)"), limits.CARDS)
    else:
        location, cards = creation.deck(context, form)
        pile = _fixed_pile(context, location)
        times, once = 1, [(pile, card) for card in cards]
    if times * len(once) > room:
        raise creation.too_many_cards(form.span)
    return once * times


def _fixed_pile(context: Context, location: Expr) -> Pile:
    if isinstance(location, e.Location) and location.kind != "mem":
        owner, name, index = location.owner, location.name, location.index
        count = len(context.lineups[0]) if owner and owner.type is Type.TEAM else context.players
        seat: object = 0 if owner is None else None
        if isinstance(owner, e.Turn):
            seat = {"current": 0, "next": 1, "previous": -1}[owner.which] % count
        elif isinstance(owner, e.Numbered) and isinstance(owner.number, e.Const):
            seat = owner.number.value
        if isinstance(seat, int) and 0 <= seat < count and isinstance(name, e.Const) and isinstance(index, e.Const):
            return Pile(holder_of(owner), seat, location.kind, str(name.value), cast("int", index.value))
    raise Mistake(
        location.span, "setup puts a deck in a fixed location that is not mem", "for example (game iloc STOCK)"
    )
