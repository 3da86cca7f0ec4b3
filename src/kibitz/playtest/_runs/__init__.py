"""Runs of numbered games, in batches."""
