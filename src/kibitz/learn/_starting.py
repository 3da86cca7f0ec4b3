"""Where a run starts: afresh, from another agent, or from its own checkpoint. Bad input is refused before any work."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple

from kibitz._core.errors import KibitzError
from kibitz._core.files import StrPath, require_writable
from kibitz._core.progress import announce
from kibitz._core.settings import resolve_seed
from kibitz.agents.policy import Policy
from kibitz.agents.policy.files import Checkpoint, checking, load_checkpoint, load_policy, require_fit
from kibitz.engine import Game
from kibitz.engine.internal import compiled
from kibitz.engine.objectives import Objective, as_objective
from kibitz.learn._loop import Budget
from kibitz.learn._run import Origin, Run, plan_of, restored
from kibitz.learn._survey import Survey, survey
from kibitz.learn._trainer import Trainer

_SUFFIX = ".agent"
_DEFAULT_BUDGET = Budget(minutes=1.0)


class Request(NamedTuple):
    """The arguments of `train`, with None for what was left to it."""

    game: Game
    budget: Budget | None
    save: Path | None
    objective: str | None
    start_from: Policy | StrPath | None
    resume: bool
    seed: int | None


def start(request: Request) -> tuple[Run, Survey]:
    game, save, source = request.game, request.save, request.start_from
    seed = resolve_seed(request.seed)
    if request.budget is not None:
        request.budget.check()
    if not compiled(game).program.choices:
        raise KibitzError(f"there is nothing to learn: {game.name} has no choice in it")
    if request.resume and save is None:
        raise KibitzError("there is nothing to resume without a file", hint="give the run's file as `save`")
    saved, checkpoint = _saved(save) if save else (None, None)
    if request.resume and saved and (checkpoint or source is None):
        require_fit(saved, game, str(save))
        if checkpoint:
            return _resumed(request, saved, checkpoint)
        source = saved
    old = source if source is None or isinstance(source, Policy) else load_policy(source)
    if save and checkpoint and not (old and saved and old.fingerprint == saved.fingerprint):
        message = f"{save} holds a training run that is not finished"
        raise KibitzError(message, hint="add --resume to go on with it; to start again, delete it or --save elsewhere")
    if request.resume and not saved:
        announce(f"There is no {save} to resume, so training starts from the beginning.")
    return _new_run(request, old, seed)


def _saved(path: Path) -> tuple[Policy | None, Checkpoint | None]:
    """What is in the file that the run will replace."""
    require_writable(path, folder=False)
    if os.path.exists(path):  # noqa: PTH110 - Path raises on odd names.
        try:
            return load_policy(path), load_checkpoint(path)
        except KibitzError as error:
            raise KibitzError(error.message, hint="it is left as it is: --save elsewhere, or delete it") from None
    if path.suffix.lower() != _SUFFIX:
        raise KibitzError(f"the name of an agent file must end in {_SUFFIX}, and {path} does not")
    return None, None


def _resumed(request: Request, policy: Policy, checkpoint: Checkpoint) -> tuple[Run, Survey]:
    assert request.save is not None
    with checking(request.save):
        seed, budget = plan_of(checkpoint)
        settings = {
            "budget": (_flag(budget), request.budget and _flag(request.budget)),
            "seed": (seed, request.seed),
            "objective": (
                policy.style.objective,
                None if request.objective is None else as_objective(request.objective),
            ),
        }
        for name, (was, now) in settings.items():
            if now is not None and now != was:
                message = f"the run in {request.save} has the {name} {was}, not {now}"
                raise KibitzError(message, hint="leave that out to finish the run, or start a new one with --from")
        return restored(request.game, policy, checkpoint), survey(request.game, policy.style.objective)


def _flag(budget: Budget) -> str:
    return f"--games {budget.games}" if budget.minutes is None else f"--minutes {budget.minutes:g}"


def _new_run(request: Request, old: Policy | None, seed: int) -> tuple[Run, Survey]:
    objective, reason = _given_objective(request, old)
    found = survey(request.game, objective)
    if reason is None:
        for_score = "one side" if len(request.game.sides) == 1 else "stakes"
        reason = for_score if found.style.objective == Objective.SCORE else "default"
    trainer = Trainer(request.game, found.style, seed, old.weights if old else None)
    origin = Origin(old.games, len(old.weights.state_features), len(old.weights.option_features)) if old else None
    return Run(trainer, request.budget or _DEFAULT_BUDGET, reason, origin, marks=0 if old else 1), found


def _given_objective(request: Request, old: Policy | None) -> tuple[str | None, str | None]:
    """The objective and the reason for it, unless the survey is to choose."""
    game, named = request.game, compiled(request.game).program.play_for
    if request.objective is not None:
        return request.objective, "asked"
    if old and len(game.sides) > 1 and (named is None or old.rules.text == game.rules):
        return old.style.objective, "inherited"
    return None, named and "rules"
