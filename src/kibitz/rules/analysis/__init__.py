"""Facts that can be read off a typed program without running it."""

from kibitz.rules.analysis._faces import Faces
from kibitz.rules.analysis._order import order_matters
from kibitz.rules.analysis._structure import (
    STORES,
    Plan,
    draws,
    holder_of,
    is_movers,
    live,
    mentions,
    plan,
    resolved,
    steps_of,
    surely_acts,
)

__all__ = [
    "STORES",
    "Faces",
    "Plan",
    "draws",
    "holder_of",
    "is_movers",
    "live",
    "mentions",
    "order_matters",
    "plan",
    "resolved",
    "steps_of",
    "surely_acts",
]
