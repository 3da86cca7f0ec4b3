"""RECYCLE: text to a typed program, and the plain interpreter that defines what the program means.

Inside Kibitz, start at ``library.load`` for a `Program` and at ``interpreter.Interpreter`` to play it.
"""

from kibitz.rules._catalogue import Catalogue, CatalogueEntry, catalogue
from kibitz.rules.ir._faults import RuleFailure
from kibitz.rules.syntax._source import Diagnostic, RulesError

__all__ = ["Catalogue", "CatalogueEntry", "Diagnostic", "RuleFailure", "RulesError", "catalogue"]
