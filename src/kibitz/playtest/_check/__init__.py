"""``kibitz check``: the errors in a rule file, and what is legal but probably not what its author meant."""

from kibitz.playtest._check.run import Check, check

__all__ = ["Check", "check"]
