"""Writes ``run``: the whole game as one function that can be entered at its start or at any choice."""

from __future__ import annotations

from llvmlite import ir

from kibitz.engine._codegen.choices import ChoiceWriter
from kibitz.engine._codegen.claims import write_claims
from kibitz.engine._codegen.code import Value
from kibitz.engine._codegen.frame import Frame
from kibitz.engine.runtime import abi
from kibitz.rules import limits
from kibitz.rules.analysis import steps_of
from kibitz.rules.ir import expressions as e
from kibitz.rules.ir import statements as s
from kibitz.rules.ir.expressions import Type
from kibitz.rules.randomness import RANDOM_PLAYER_STREAM


def _score(f: Frame) -> None:
    with f.loop(f.program.players) as seat:
        f.field(f.layout.current)[0] = seat
        f.header(abi.SCORES)[seat] = f.value(f.program.scoring)


def write_standings(f: Frame) -> None:
    f.register(abi.FUEL)[0] = limits.STEPS
    _score(f)


class RunWriter:
    def __init__(self, f: Frame, command: Value, random_seats: Value, limit: Value) -> None:
        self._f, self._random_seats, self._limit = f, random_seats, limit
        self._option, self._listed = f.local(command), f.local(f.register(abi.LISTED)[0])
        self._stream = f.derive(f.header(abi.KEY, 64)[0], RANDOM_PLAYER_STREAM)
        self._listings = [f.block() for _ in f.program.choices]
        self._applications = [f.block() for _ in f.program.choices]

    def write(self) -> None:
        f, command = self._f, self._option.get()
        start, over, apply = f.block(), f.block(), f.block()
        f.register(abi.FUEL)[0], f.register(abi.TRACE_LENGTH)[0] = limits.STEPS, 0
        choice, listed = f.header(abi.CHOICE)[0], self._listed.get()
        f.register(abi.LISTED)[0] = 0
        f.jump_if(command.eq(abi.START), start)
        f.jump_if(command.ne(abi.LIST), apply)
        f.switch(choice, self._listings, over)
        f.enter(apply)
        f.leave_if(command.outside(listed) | choice.ne(f.register(abi.LISTED_CHOICE)[0]), abi.MISUSED)
        f.switch(choice, self._applications, over)
        f.enter(start)
        self._steps(f.program.steps)
        _score(f)
        f.header(abi.CHOICE)[0] = -1
        f.enter(over)
        f.leave(abi.OVER)

    def _steps(self, steps: tuple[s.Step, ...]) -> None:
        for step in steps:
            if isinstance(step, s.Stage):
                self._stage(step)
            elif isinstance(step, s.Choice):
                self._choice(step)
            else:
                self._f.lower(step)

    def _stage(self, stage: s.Stage) -> None:
        f, is_player = self._f, stage.turns is Type.PLAYER
        current = f.field(f.layout.current if is_player else f.layout.current_team)
        f.player_depth, f.team_depth = f.player_depth + is_player, f.team_depth + (not is_player)
        depth = f.player_depth if is_player else f.team_depth

        def give_turn(to: Value) -> None:
            current[depth] = to
            if is_player:
                f.field(f.layout.queued)[depth] = 0

        body, done = f.block(), f.block()
        give_turn(current[depth - 1])
        f.jump_if(f.value(stage.end), done)
        f.enter(body)
        self._steps(stage.steps)
        f.spend(steps_of(stage), stage)
        f.jump_if(f.value(stage.end), done)
        give_turn(f.value(e.Turn(stage.span, stage.turns, "next")))
        f.jump(body)
        f.enter(done)
        f.player_depth, f.team_depth = f.player_depth - is_player, f.team_depth - (not is_player)

    def _choice(self, choice: s.Choice) -> None:
        f, number = self._f, self._f.program.choices.index(choice)
        writer, decisions = ChoiceWriter(f, choice), f.header(abi.DECISIONS)
        f.enter(self._listings[number])
        count, mover, made = writer.list_options(), f.current_player(), decisions[0]
        stop = Value(f, f.builder.load_atomic(f.register(abi.STOP).address, "monotonic", 4, typ=ir.IntType(32))).ne(0)
        with f.when(~self._random_seats.has(mover) | (made >= self._limit) | stop, rarely=True):
            f.header(abi.CHOICE)[0] = f.register(abi.LISTED_CHOICE)[0] = number
            f.header(abi.MOVER)[0], f.register(abi.LISTED)[0] = mover, count
            f.leave(stop.select(abi.STOPPED, (made >= self._limit).select(abi.UNFINISHED, count)))
        self._option.set(f.below(f.derive(self._stream, made), count))
        self._listed.set(count)
        f.enter(self._applications[number])
        f.header(abi.OPTIONS_SEEN, 64)[0] += self._listed.get().to(64)
        f.register(abi.FUEL)[0] = limits.STEPS
        if f.unit.traced:
            write_claims(f, choice)
        writer.apply(self._option.get())
        decisions[0] += 1
