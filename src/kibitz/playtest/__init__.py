"""Is it a good game? Check its rules, play it many times, compare variants, and look at single games."""

from typing import TYPE_CHECKING

from kibitz._core.lazy import lazy_names

if TYPE_CHECKING:
    from kibitz.playtest._aims import Ranking
    from kibitz.playtest._check import Check, check
    from kibitz.playtest._compare import compare
    from kibitz.playtest._comparison import Comparison, Variant
    from kibitz.playtest._match import match
    from kibitz.playtest._narration import Move
    from kibitz.playtest._paired import Difference
    from kibitz.playtest._play import Prompt, play
    from kibitz.playtest._playtest import Playtest, playtest
    from kibitz.playtest._records import LeadHistory
    from kibitz.playtest._replay import Replay, replay
    from kibitz.playtest._simulate import Simulation, simulate
    from kibitz.playtest._standings import HeadToHead, Match, Rung, Standing
    from kibitz.playtest._summary import Experiment
else:
    __getattr__, __dir__ = lazy_names(
        __name__,
        _aims=["Ranking"],
        _check=["Check", "check"],
        _compare=["compare"],
        _comparison=["Comparison", "Variant"],
        _match=["match"],
        _narration=["Move"],
        _paired=["Difference"],
        _play=["Prompt", "play"],
        _playtest=["Playtest", "playtest"],
        _records=["LeadHistory"],
        _replay=["Replay", "replay"],
        _simulate=["Simulation", "simulate"],
        _standings=["HeadToHead", "Match", "Rung", "Standing"],
        _summary=["Experiment"],
    )

__all__ = [
    "Check",
    "Comparison",
    "Difference",
    "Experiment",
    "HeadToHead",
    "LeadHistory",
    "Match",
    "Move",
    "Playtest",
    "Prompt",
    "Ranking",
    "Replay",
    "Rung",
    "Simulation",
    "Standing",
    "Variant",
    "check",
    "compare",
    "match",
    "play",
    "playtest",
    "replay",
    "simulate",
]
