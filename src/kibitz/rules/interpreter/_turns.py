"""The course of a game: stages, choices and their options, and scoring."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from kibitz.rules import limits
from kibitz.rules.analysis import Plan, plan, steps_of
from kibitz.rules.interpreter._execute import Executor, SeenEnough
from kibitz.rules.interpreter._hooks import Chance, Observer
from kibitz.rules.interpreter._position import Frame, Position
from kibitz.rules.ir import statements as s
from kibitz.rules.ir._faults import Fault, RuleFailure
from kibitz.rules.ir._program import Program
from kibitz.rules.ir.expressions import Type
from kibitz.rules.randomness import LUCK_STREAM, derive


class Option(NamedTuple):
    """A statement of the current choice, and the index of the item taken at each ``any`` on the way through it."""

    statement: int
    picks: tuple[int, ...]


class Interpreter:
    """Plays one program. Positions are separate from it, and `apply` changes the one it is given."""

    def __init__(self, program: Program, chance: Chance | None = None, observer: Observer | None = None) -> None:
        self.program = program
        self.chance = chance or Chance()
        self.observer = observer
        self._plans = [[plan(statement) for statement in choice.alternatives] for choice in program.choices]
        self._routes = dict(_routes(program.steps, ()))

    def setup(self, key: int) -> Position:
        """The cards as setup leaves them, before any step."""
        position = Position(key, luck=derive(key, LUCK_STREAM))
        for pile, cards in self.program.deal:
            position.piles[pile] = list(cards)
            position.home |= dict.fromkeys(cards, pile)
            position.used.add(pile)
        return position

    def start(self, key: int) -> Position:
        """The game with this key (see ``game_key``), at its first decision."""
        position = self.setup(key)
        self._advance(Executor(self.program, position, self.chance, self.observer), ())
        return position

    def options(self, position: Position) -> list[Option]:
        """The options of the current choice, in written order. The position is left as it was."""
        if position.scores is not None:
            return []
        choice = self.program.choices[position.choice]
        looker = Executor(self.program, position, self.chance)
        options: list[Option] = []
        for number, how in enumerate(self._plans[position.choice]):
            looker.stop_at = how.closing
            for option in self._expand(looker, how, Option(number, ()), 0):
                options.append(option)
                if len(options) > limits.OPTIONS:
                    looker.fail(Fault.OPTION_LIMIT, choice)
        return options or looker.fail(Fault.NO_OPTION, choice)

    def apply(self, position: Position, option: Option) -> None:
        """Take an option, and play on to the next decision or the end."""
        executor = Executor(self.program, position, self.chance, self.observer)
        self.perform(executor, option)
        position.decisions += 1
        self._advance(executor, self._routes[self.program.choices[position.choice]])

    def perform(self, executor: Executor, option: Option) -> None:
        """Run an option's own statement and nothing after it."""
        position = executor.position
        executor.picks, executor.keyed = option.picks, self._plans[position.choice][option.statement].draws
        if executor.keyed:
            position.luck = derive(derive(derive(position.key, LUCK_STREAM), position.decisions), option.statement)
        executor.run(self.program.choices[position.choice].alternatives[option.statement])

    def _expand(self, looker: Executor, how: Plan, path: Option, depth: int) -> Iterator[Option]:
        match how.head[depth] if depth < len(how.head) else None:
            case s.Guard() as guard:
                if looker.value(guard.condition):
                    yield from self._expand(looker, how, path, depth + 1)
            case s.Let() as let:
                looker.bind(let)
                yield from self._expand(looker, how, path, depth + 1)
            case s.Pick() as pick:
                for index, item in enumerate(looker.offered(pick)):
                    looker.spend(steps_of(pick.body) - 1, pick.items)
                    looker.bound[pick.variable] = item
                    yield from self._expand(looker, how, Option(path.statement, (*path.picks, index)), depth + 1)
            case None if how.trial:
                yield from self._trials(looker, path)
            case None:
                try:
                    looker.run(how.tail)
                except SeenEnough:
                    yield path

    def _trials(self, looker: Executor, path: Option) -> Iterator[Option]:
        """Count through the picks after ``path`` like an odometer, running each combination on a copy.

        A failure after the first action belongs to the option: it counts only if that is chosen.
        """
        picks = list(path.picks)
        cost = steps_of(self.program.choices[looker.position.choice].alternatives[path.statement])
        while True:
            trial = Executor(self.program, looker.position.copy(), self.chance)
            trial.stop_at = looker.stop_at
            try:
                self.perform(trial, Option(path.statement, tuple(picks)))
            except SeenEnough:
                pass
            except RuleFailure as failure:
                if not trial.acted or failure.fault is Fault.STEP_LIMIT:
                    raise
            looker.spend(cost + trial.steps, self.program.choices[looker.position.choice])
            picks += [0] * (len(trial.widths) - len(picks))
            if trial.acted:
                yield Option(path.statement, tuple(picks))
            while len(picks) > len(path.picks) and picks[-1] + 1 == trial.widths[len(picks) - 1]:
                picks.pop()
            if len(picks) == len(path.picks):
                return
            picks[-1] += 1

    def _advance(self, executor: Executor, route: tuple[int, ...]) -> None:
        """Play on from just after the choice that ``route`` leads to, or from the start."""
        if not self._run_steps(executor, self.program.steps, route):
            position, scores = executor.position, []
            for seat in range(self.program.players):
                position.player_frames[0].current = seat
                scores.append(executor.value(self.program.scoring))
            position.scores, position.choice = tuple(scores), -1

    def _run_steps(self, executor: Executor, steps: tuple[s.Step, ...], route: tuple[int, ...]) -> bool:
        """Whether a choice was reached."""
        if len(route) > 1:
            stage = steps[route[0]]
            assert isinstance(stage, s.Stage)
            if self._run_stage(executor, stage, route[1:]):
                return True
        for step in steps[route[0] + 1 if route else 0 :]:
            if isinstance(step, s.Choice):
                executor.position.choice = self.program.choices.index(step)
                return True
            if not isinstance(step, s.Stage):
                executor.run(step)
            elif self._run_stage(executor, step, ()):
                return True
        return False

    def _run_stage(self, executor: Executor, stage: s.Stage, route: tuple[int, ...]) -> bool:
        is_player = stage.turns is Type.PLAYER
        frames = executor.position.player_frames if is_player else executor.position.team_frames
        if not route:
            frames.append(Frame(frames[-1].current))
        if route or not executor.value(stage.end):
            while not self._run_steps(executor, stage.steps, route):
                executor.spend(steps_of(stage), stage)
                if executor.value(stage.end):
                    break
                frame, route = frames[-1], ()
                following = (frame.current + 1) % (self.program.players if is_player else len(executor.teams))
                frames[-1] = Frame(following if frame.queued is None else frame.queued)
            else:
                return True
        frames.pop()
        return False


def _routes(steps: tuple[s.Step, ...], route: tuple[int, ...]) -> Iterator[tuple[s.Choice, tuple[int, ...]]]:
    """Each choice, with its index in each enclosing list of steps."""
    for index, step in enumerate(steps):
        if isinstance(step, s.Choice):
            yield step, (*route, index)
        elif isinstance(step, s.Stage):
            yield from _routes(step.steps, (*route, index))
