"""Keyed random numbers. A draw is a pure function of its key, so nothing depends on who drew before.

The generated code and the kernels compute the same functions; the mixer is SplitMix64 (Steele, Lea and Flood, 2014).
"""

from __future__ import annotations

import hashlib

MASK = 2**64 - 1
GAMMA = 0x9E3779B97F4A7C15
MULTIPLIERS = (0xBF58476D1CE4E5B9, 0x94D049BB133111EB)

# The streams of one game, besides one for each location's shuffles.
LUCK_STREAM, RANDOM_PLAYER_STREAM, AGENT_STREAM = 1, 2, 3


def derive(key: int, number: int) -> int:
    """The key of the numbered branch of ``key``."""
    z = (key + (number + 1) * GAMMA) & MASK
    z = ((z ^ (z >> 30)) * MULTIPLIERS[0]) & MASK
    z = ((z ^ (z >> 27)) * MULTIPLIERS[1]) & MASK
    return z ^ (z >> 31)


def below(key: int, count: int) -> int:
    """The number from 0 to ``count - 1`` that a key stands for."""
    return (key * count) >> 64


def game_key(seed: int, game: int) -> int:
    """The key of the numbered game of a run."""
    return derive(derive(seed, 0), game)


def named_stream(name: str) -> int:
    """A stream number that depends only on a name, so that variants of a game share it."""
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:7], "little")


def random_option(key: int, decision: int, count: int) -> int:
    """What a random player chooses at the numbered decision of the game with this key."""
    return below(derive(derive(key, RANDOM_PLAYER_STREAM), decision), count)
