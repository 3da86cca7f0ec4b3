"""What all nodes share. Nodes are immutable and compare by identity."""

from __future__ import annotations

import dataclasses
import functools
import inspect
import re
from collections.abc import Iterator
from typing import Any, ClassVar, TypeVar, dataclass_transform

from kibitz.rules.ir.effects import Draws, Effect, Spec, holds
from kibitz.rules.syntax._source import Span

Kind = TypeVar("Kind", bound=Effect)


@dataclass_transform(frozen_default=True, eq_default=False)
class Record:
    """Makes each subclass a frozen dataclass."""

    def __init_subclass__(cls) -> None:
        dataclasses.dataclass(frozen=True, eq=False)(cls)


class Node(Record):
    """A subclass must have a ``spec`` that accounts for each of its operands, unless it is ``abstract``."""

    span: Span
    spec: ClassVar[Spec]

    def __init_subclass__(cls, *, abstract: bool = False) -> None:
        super().__init_subclass__()
        if not abstract:
            _check_spec(cls)

    @functools.cached_property
    def children(self) -> tuple[Node, ...]:
        """The nodes directly inside this one, in the order of its fields."""
        return tuple(_nodes(tuple(getattr(self, field.name) for field in dataclasses.fields(self)[1:])))

    def walk(self) -> Iterator[Node]:
        """This node and all the nodes inside it, outer ones first."""
        pending: list[Node] = [self]
        while pending:
            yield (current := pending.pop())
            pending += reversed(current.children)

    def effects(self, kind: type[Kind]) -> list[Kind]:
        """This node's own effects of one kind."""
        return [effect for effect in self.spec.effects if isinstance(effect, kind) and holds(effect.when, self)]

    def operand(self, name: str) -> Any:
        """The field that an effect names. A dotted name looks inside one."""
        return functools.reduce(getattr, name.split("."), self)

    def nodes_in(self, name: str) -> list[Any]:
        """The nodes in a field that may hold several."""
        return list(_nodes(self.operand(name)))

    @property
    def may_fail(self) -> bool:
        return holds(self.spec.fails, self)


def _nodes(value: object) -> Iterator[Node]:
    if isinstance(value, Node):
        yield value
    elif isinstance(value, tuple):
        for item in value:
            yield from _nodes(item)


def _check_spec(kind: type[Node]) -> None:
    if not isinstance(vars(kind).get("spec"), Spec):
        raise TypeError(f"{kind.__name__} does not declare its effects: give it a spec")
    types = {field.name: str(field.type) for field in dataclasses.fields(kind)}
    named = {name.partition(".")[0] for effect in kind.spec.effects for name in effect.operands}
    if unknown := named - types.keys():
        raise TypeError(f"the spec of {kind.__name__} names {min(unknown)}, which is not one of its fields")
    if left_out := {name for name in types if re.search(r"\b(Expr|Slot)\b", types[name])} - named:
        raise TypeError(f"the spec of {kind.__name__} does not say what it does with {min(left_out)}")


def forms(base: type[Node] = Node) -> list[type[Node]]:
    """The kinds of node that a program can have, in the order of their definition."""
    found = [kind for child in base.__subclasses__() for kind in forms(child)]
    module = inspect.getmodule(base)
    # A class whose definition was refused lingers among the subclasses, but has no name in its module.
    return [base, *found] if "spec" in vars(base) and getattr(module, base.__name__, None) is base else found


def keywords(base: type[Node]) -> tuple[str, ...]:
    """The words that start the forms of one sort."""
    return tuple(dict.fromkeys(word for kind in forms(base) for word in kind.spec.keywords))


def draws(node: Node) -> bool:
    """Whether running this can draw a random number. Shuffles have streams of their own and do not count."""
    return any(inner.effects(Draws) for inner in node.walk())
