"""A whole training run: learning, measuring and saving."""

from __future__ import annotations

import time
from pathlib import Path

from kibitz._core.errors import KibitzError
from kibitz._core.files import StrPath
from kibitz._core.jobs.cancelling import Cancelled, CancelToken
from kibitz._core.jobs.context import checkpoint, job
from kibitz._core.jobs.threads import Threads, deferred_interrupt
from kibitz._core.progress import Progress, silent
from kibitz._core.settings import resolve_jobs
from kibitz._core.text import counted
from kibitz.agents.policy import Policy
from kibitz.agents.policy.files import save_policy
from kibitz.engine import Game
from kibitz.engine.internal import as_game
from kibitz.learn._curve import DOUBLINGS, MARKS, SEARCHER, Earlier, Gauge
from kibitz.learn._duels import Arena, RuleFailed
from kibitz.learn._loop import Budget, has_no_choice, with_replay
from kibitz.learn._pool import Pool, open_pool
from kibitz.learn._run import Run
from kibitz.learn._starting import Request, start
from kibitz.learn._survey import Survey
from kibitz.learn._training import Training

_FIRST_CHECKPOINT_SECONDS, _CHECKPOINT_SECONDS = 5.0, 15.0


def train(
    game: Game | StrPath,
    *,
    minutes: float | None = None,
    games: int | None = None,
    save: StrPath | None = None,
    objective: str | None = None,
    start_from: Policy | StrPath | None = None,
    resume: bool = False,
    seed: int | None = None,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Training:
    """Learn a game by self-play, for ``minutes`` of learning (by default 1) or for exactly ``games`` games.

    With ``games`` and a seed, the result is the same for any ``jobs``. The file ``save`` is also the run's checkpoint,
    from which ``resume`` goes on. ``start_from`` is an agent file or a policy, for these rules or for others.

    After Ctrl-C the result is ``interrupted``, and has what was learnt so far.
    """
    game, jobs, file = as_game(game), resolve_jobs(jobs), None if save is None else Path(save)
    budget = None if games is None and minutes is None else Budget(games=games, minutes=minutes)
    run, found = start(Request(game, budget, file, objective, start_from, resume, seed))
    session = _Session(run, found, file, Threads(jobs, progress))
    try:
        interrupted = session.complete()
    except RuleFailed as error:
        failure, learnt = with_replay(error.failed, game, run.trainer.seed), counted(run.trainer.counts.games, "game")
        if session.save(finished=True):  # To resume would only meet the same failure.
            failure.hint = f"{failure.hint}\nwhat {learnt} taught is in {file}; once the rule is mended, use --from"
        raise failure from None
    counts = run.trainer.counts
    return Training(
        game=game,
        seed=run.trainer.seed,
        policy=run.policy(),
        games=counts.games,
        decisions=counts.decisions,
        cut=counts.cut,
        minutes=run.budget.minutes,
        objective_reason=run.reason,
        curve=tuple(run.curve),
        carried_over=run.carried_over(),
        file=file if counts.steps else None,
        interrupted=interrupted,
    )


class _Session:
    """The part of a run that this process does. It stops only between batches, where the run is whole."""

    def __init__(self, run: Run, found: Survey, file: Path | None, threads: Threads) -> None:
        self._run, self._file, self._threads, self._stop = run, file, threads, CancelToken()
        measuring = Threads(threads.jobs, lambda *_: self._report())
        self._gauge = Gauge(Arena(run.trainer.game, run.trainer.seed, measuring, self._stop), found, run.budget)
        self._next_save = time.monotonic() + _FIRST_CHECKPOINT_SECONDS

    def complete(self) -> bool:
        """Returns whether Ctrl-C cut it short. A job that is cancelled raises `Cancelled`. Both leave a checkpoint."""
        with deferred_interrupt(self._stop.cancel):
            try:
                with job(cancel=self._stop), open_pool(self._threads.jobs) as pool:
                    self._learn(pool)
            except (Cancelled, KeyboardInterrupt) as stop:
                self.save(finished=False)
                if isinstance(stop, Cancelled) and not self._stop.cancelled:
                    raise
                return True
            self.save(finished=True)
        return False

    def save(self, *, finished: bool) -> bool:
        """Unless nothing has been learnt, which is no reason to replace an older agent."""
        if self._file is None or not self._run.trainer.counts.steps:
            return False
        save_policy(self._file, self._run.policy(), None if finished else self._run.checkpoint())
        self._next_save = time.monotonic() + _CHECKPOINT_SECONDS
        return True

    def _learn(self, pool: Pool) -> None:
        run, trainer = self._run, self._run.trainer
        trainer.update()  # With no stages, this only compiles the call, off the clock.
        while run.marks < len(MARKS):
            self._report()
            if time.monotonic() >= self._next_save:
                self.save(finished=False)
            if run.spent >= MARKS[run.marks]:
                self._measure()
                continue
            began = time.perf_counter()
            if failed := trainer.batch(run.spent, run.budget.games_left(trainer.counts), pool.spread):
                raise RuleFailed(failed)
            run.seconds += time.perf_counter() - began
            if has_no_choice(trainer.counts) or (run.spent == 1 and not trainer.counts.steps):
                played = f"{counted(trainer.counts.games, 'game')} of {trainer.game.name}"
                raise KibitzError(f"there is nothing to learn: in {played}, no player ever had two different options")

    def _measure(self) -> None:
        """Once, however many marks the last batch passed."""
        run, counts = self._run, self._run.trainer.counts
        marks = sum(mark <= run.spent for mark in MARKS)
        if counts.steps or run.origin:
            policy, share = run.policy(), MARKS[marks - 1]
            point = self._gauge.measure(policy, counts, share, run.curve, run.earlier)
            if point.random or point.mc or point.earlier:
                run.curve.append(point)
            if share in DOUBLINGS:
                run.earlier = Earlier(policy, counts.games)
        run.marks = marks

    def _report(self) -> None:
        run, strength = self._run, ""
        for rival, name in (("mc", SEARCHER), ("random", "random")):
            if duel := next(filter(None, (getattr(point, rival) for point in reversed(run.curve))), None):
                strength = f" [edge over {name}: {duel.edge:+.2f}]"
                break
        self._threads.progress(f"Training on {run.trainer.game.name}{strength}", run.spent, 1)
        checkpoint()
