"""S-expressions of any dialect to a typed program. A form is known by its keyword and its operands' types."""

from kibitz.rules._checker.game import check

__all__ = ["check"]
