"""RECYCLE: text to a typed program, and the plain interpreter that defines what the program means.

Inside Kibitz, start at ``_library.load`` for a `Program` and at ``_interpreter.Interpreter`` to play it.
"""

from kibitz.rules._catalogue import Catalogue, CatalogueEntry, catalogue
from kibitz.rules._faults import RuleFailure
from kibitz.rules._source import Diagnostic, RulesError

__all__ = ["Catalogue", "CatalogueEntry", "Diagnostic", "RuleFailure", "RulesError", "catalogue"]
