"""What every kind of warning shares."""

from __future__ import annotations

from dataclasses import dataclass

from kibitz.rules._expressions import Node
from kibitz.rules._program import Program
from kibitz.rules._source import Diagnostic


@dataclass(frozen=True, slots=True)
class Finding:
    """A warning about one node. ``code`` names its kind."""

    code: str
    node: Node
    message: str
    hint: str | None = None

    def diagnostic(self, program: Program) -> Diagnostic:
        return Diagnostic("warning", self.code, self.message, program.source.place(self.node.span), self.hint)


def line_of(program: Program, node: Node) -> int:
    return program.source.place(node.span).line


def is_parameter(program: Program, node: Node) -> bool:
    """Whether a constant was written in terms of declared values, so that another variant may differ."""
    return "'" in program.source.text[slice(*node.span)].translate(str.maketrans("‘’`´′", "'" * 5))
