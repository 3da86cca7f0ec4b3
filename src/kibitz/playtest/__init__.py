"""playtest."""
