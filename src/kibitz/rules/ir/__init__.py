"""The typed program: its nodes, its cards and seats, and the ways in which it can fail."""

from kibitz.rules.ir._arithmetic import FIBONACCI, wrap
from kibitz.rules.ir._faults import Fault, RuleFailure, failed_during
from kibitz.rules.ir._program import GAME, PLAYER, TEAM, Card, Cell, Lineup, Parameter, ParameterValue, Pile, Program

__all__ = [
    "FIBONACCI",
    "GAME",
    "PLAYER",
    "TEAM",
    "Card",
    "Cell",
    "Fault",
    "Lineup",
    "Parameter",
    "ParameterValue",
    "Pile",
    "Program",
    "RuleFailure",
    "failed_during",
    "wrap",
]
