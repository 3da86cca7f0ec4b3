"""The kernels and records that training shares with play."""

from kibitz.agents.policy._evaluating import draw
from kibitz.agents.policy._option_features import MOST_NAMES, lead_of, list_offers, option_of, running_lead
from kibitz.agents.policy._state_features import MOST_FEATURES

__all__ = ["MOST_FEATURES", "MOST_NAMES", "draw", "lead_of", "list_offers", "option_of", "running_lead"]
