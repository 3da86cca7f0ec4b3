"""What reports and commands need from the postflop solver, beyond its public names."""

from kibitz.poker.postflop._engine import Floats
from kibitz.poker.postflop._game import check_line
from kibitz.poker.postflop._lines import leads_to
from kibitz.poker.postflop._memory import bytes_text
from kibitz.poker.postflop._spot import KEYS, PLAYERS, STREETS, with_locks
from kibitz.poker.postflop._storage import is_solution_file, read_spot
from kibitz.poker.postflop._tree import Kind, chips_text

__all__ = [
    "KEYS",
    "PLAYERS",
    "STREETS",
    "Floats",
    "Kind",
    "bytes_text",
    "check_line",
    "chips_text",
    "is_solution_file",
    "leads_to",
    "read_spot",
    "with_locks",
]
