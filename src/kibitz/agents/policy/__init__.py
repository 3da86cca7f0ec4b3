"""Trained players: features, the network, and search on top of it. This face loads no kernels."""

from kibitz.agents.policy._policy import Policy, Rules, Style, Weights

__all__ = ["Policy", "Rules", "Style", "Weights"]
