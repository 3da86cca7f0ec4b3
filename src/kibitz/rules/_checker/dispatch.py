"""Ties each form's check to the keywords that its node declares."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from kibitz.rules._checker.context import Context, operands
from kibitz.rules.ir.nodes import Node, forms
from kibitz.rules.syntax._reader import Form, Syntax

Check = TypeVar("Check")
Readers = Mapping[str, Callable[[Context, Syntax], Any]]
"""How to check an operand, by the capitals that stand for it in a spec."""


def by_keyword(base: type[Node], checks: Mapping[type[Node], Check]) -> dict[str, Check]:
    """The check for each word that starts a form. Forms that share a word share a check, which tells them apart."""
    table: dict[str, Check] = {}
    for kind in forms(base):
        for word in kind.spec.keywords:
            if kind not in checks:
                raise TypeError(f"{kind.__name__} has the keyword {word}, but no entry among the checks")
            if table.setdefault(word, checks[kind]) is not checks[kind]:
                raise TypeError(f"{kind.__name__} shares the keyword {word} with a form that has another check")
    return table


def written_operands(context: Context, form: Form, kind: type[Node], readers: Readers) -> list[Any]:
    """The checked operands of a form that is written just as its spec says."""
    capitals = [word for word in kind.spec.written.strip("()").split() if word.isupper()]
    items = operands(context, form, kind.spec.written)
    return [readers[word](context, item) for word, item in zip(capitals, items, strict=True)]
