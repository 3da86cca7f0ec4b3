"""The plain interpreter. It is the definition of the language, and the oracle for the compiler."""

from kibitz.rules._interpreter.hooks import Chance, Observer
from kibitz.rules._interpreter.position import Position
from kibitz.rules._interpreter.turns import Interpreter, Option

__all__ = ["Chance", "Interpreter", "Observer", "Option", "Position"]
