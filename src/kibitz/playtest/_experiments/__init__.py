"""The experiments of a playtest, and random simulation."""
