from ._check import Check, check
from ._compare.aims import Ranking
from ._compare.compare import compare
from ._compare.comparison import Comparison, Variant
from ._experiments.playtest import Playtest, playtest
from ._experiments.records import LeadHistory
from ._experiments.simulate import Simulation, simulate
from ._match.match import match
from ._match.standings import HeadToHead, Match, Rung, Standing
from ._sessions.narration import Move
from ._sessions.play import Prompt, play
from ._sessions.replay import Replay, replay
from ._statistics.paired import Difference
from ._statistics.summary import Experiment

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
