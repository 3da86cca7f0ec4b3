"""Puts the module together: the functions that ``_abi`` describes."""

from __future__ import annotations

from collections.abc import Callable

from kibitz.engine._codegen import actions, dealing, groups, picks, scalars, views
from kibitz.engine._codegen.choices import write_option_facts, write_option_keys
from kibitz.engine._codegen.code import Value
from kibitz.engine._codegen.flow import RunWriter, write_standings
from kibitz.engine._codegen.frame import Frame
from kibitz.engine._codegen.unit import Unit
from kibitz.engine.runtime._bounds import too_large
from kibitz.engine.runtime._layout import Layout

_RULES = {**scalars.RULES, **views.RULES, **groups.RULES, **actions.RULES, **picks.RULES}
_WRITERS: dict[str, Callable[[Frame, Value, Value, Value], None]] = {
    "reset": lambda f, key, _, __: dealing.write_reset(f, key),
    "run": lambda f, command, seats, limit: RunWriter(f, command.to(32), seats.to(32), limit.to(32)).write(),
    "option_keys": lambda f, *_: write_option_keys(f),
    "redeal": lambda f, seat, key, _: dealing.write_redeal(f, seat.to(32), key),
    "refill": lambda f, seat, key, _: dealing.write_refill(f, seat.to(32), key),
    "option_facts": lambda f, *_: write_option_facts(f) if f.unit.traced else None,
    "standings": lambda f, *_: write_standings(f) if f.unit.traced else None,
}


def generate(layout: Layout, *, traced: bool, has_pdep: bool) -> Unit:
    """The module of a game. A traced one also logs what each action changed, and marks the actions that ran."""
    unit = Unit(layout, _RULES, traced=traced, has_pdep=has_pdep)
    for name, write in _WRITERS.items():
        f = Frame(unit, f"kibitz_{name}", [64, 64, 64], exported=True)
        f.state.add_attribute("noalias")
        try:
            write(f, *(Value(f, parameter) for parameter in f.parameters))
        except RecursionError:  # Through variables, lists can be built on lists more deeply than brackets can nest.
            raise too_large(layout.program, "nesting in lists that are made from other lists") from None
        f.finish()
    return unit
