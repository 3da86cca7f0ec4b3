"""Single games, played by a person or replayed."""
