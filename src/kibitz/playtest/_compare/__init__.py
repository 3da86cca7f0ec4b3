"""Variants of a game on the same deals."""
