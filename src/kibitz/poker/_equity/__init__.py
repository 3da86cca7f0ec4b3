"""Shares of the pot at showdown."""
