"""Checks the whole ``(game ...)`` form: declarations, setup, steps and scoring."""

from __future__ import annotations

import itertools
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePath
from typing import cast

from kibitz._core.errors import KibitzError, did_you_mean
from kibitz._core.text import listed
from kibitz.rules._checker import creation
from kibitz.rules._checker.advice import OUTLINE, wrong_word
from kibitz.rules._checker.brackets import blame_brackets
from kibitz.rules._checker.context import Context, Reported, TooManyMistakes, closing_bracket, operands
from kibitz.rules._checker.declarations import declare
from kibitz.rules._checker.expressions import expect
from kibitz.rules._checker.setup import check_setup
from kibitz.rules._checker.statements import step
from kibitz.rules.ir._program import OBJECTIVES, Pile, PlayFor, Program
from kibitz.rules.ir.expressions import Type
from kibitz.rules.syntax._reader import Atom, Form, Syntax, nest, scan, word_at
from kibitz.rules.syntax._source import BadSyntax, Mistake, Source, Span, rules_error

_TRACK = re.compile(r"(?<!;);;+[^\S\n]*track:[^\S\n]*(\w+(?:[^\S\n]*,[^\S\n]*\w+)*)[^\S\n]*$", re.I | re.M)
_PLAY_FOR = re.compile(r"(?<!;);;+[^\S\n]*play[^\S\n]+for:[^\S\n]*([\w-]*)", re.I)


def check(source: Source, overrides: Mapping[str, str], seats_from: int | None) -> Program:
    """The program in ``source``, or a `RulesError` with every mistake that can be found in one pass."""

    def attempt(top: Sequence[Syntax], overrides: Mapping[str, str]) -> Program | list[Mistake]:
        context = Context(seats_from=seats_from)
        with suppress(TooManyMistakes), context.recovering():
            program = _game(context, source, top[0], overrides)
            if not context.mistakes:
                return program
        return context.causes()

    def mistakes_in(top: Sequence[Syntax]) -> list[Mistake]:
        try:
            outcome = attempt(top, overrides)
        except KibitzError:  # With other brackets, a parameter may not be declared.
            outcome = attempt(top, {})
        return [] if isinstance(outcome, Program) else outcome

    tokens = scan(source)
    top, unclosed = nest(tokens)
    if not top:
        raise rules_error(source, [BadSyntax(Span(0, 0), "there are no rules here", OUTLINE)])
    if isinstance(top[0], Atom) and top[0].text.lower() != "game":
        hint = "a comment starts with two semicolons: ;;"
        raise rules_error(source, [BadSyntax(top[0].span, "expected (game ...) here", hint)])
    if len(top) == 1 and not unclosed and isinstance(outcome := attempt(top, overrides), Program):
        return replace(outcome, play_for=_play_for(source))
    raise rules_error(source, blame_brackets(source.text, tokens, mistakes_in))


def _play_for(source: Source) -> PlayFor | None:
    named = [PlayFor(found[1].lower(), Span(*found.span(1))) for found in _PLAY_FOR.finditer(source.text)]
    for word, span in named:
        if word not in OBJECTIVES:
            message = f"the objective must be {listed(OBJECTIVES, 'or')}, not {word!r}"
            raise rules_error(source, [Mistake(span, message, did_you_mean(word, OBJECTIVES))])
        if word != named[0].objective:
            message = f"the game is already played for {named[0].objective}"
            raise rules_error(source, [Mistake(span, message, "keep one ;; play for: comment")])
    return named[0] if named else None


def _is_section(syntax: Syntax, word: str) -> bool:
    """Whether a form starts with this word, or with a misspelling of it, which its own check will report."""
    head = word_at(syntax, 0)
    return head == word or (head not in ("set", "score") and did_you_mean(head, [word]) is not None)


def _game(context: Context, source: Source, game: Syntax, overrides: Mapping[str, str]) -> Program:
    if not isinstance(game, Form) or not game.items:
        raise Mistake(game.span, "expected (game ...) here", OUTLINE)
    if word_at(game, 0) != "game":
        raise wrong_word(game.items[0], "expected (game ...) here", ["game"], OUTLINE)
    declarations = list(itertools.takewhile(lambda item: _is_section(item, "declare"), game.items[1:]))
    parameters, opening = declare(context, source, cast("list[Form]", declarations), overrides)
    setup, *body = game.items[1 + len(declarations) :] or [Form((), closing_bracket(game))]
    if not isinstance(setup, Form) or not _is_section(setup, "setup"):
        raise Mistake(setup.span, "expected (setup ...) here", OUTLINE)
    placed = check_setup(context, game, setup)
    scoring = body.pop() if body and _is_section(body[-1], "scoring") else None
    steps = (*opening, *(step(context, item) for item in body))
    if scoring is None and any(word_at(item, 0) == "scoring" for item in body):
        raise Reported
    if not isinstance(scoring, Form):
        message = "expected (scoring max ...) or (scoring min ...) before this bracket"
        raise Mistake(closing_bracket(game), message, OUTLINE)
    score = expect(context, operands(context, scoring, "(scoring max|min NUMBER)")[0], Type.INT)

    cards, numbers, reserves = creation.number_cards(context, [card for _, card in placed])
    deal: dict[Pile, list[int]] = {}
    for (pile, _), number in zip(placed, numbers, strict=True):
        deal.setdefault(pile, []).append(number)
    comments = re.findall(r"^[^\S\n]*;;+[^\S\n]*([^\s;].*)", source.text[: game.span.start], re.MULTILINE)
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
