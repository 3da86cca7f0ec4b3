"""What a seat sees of a game."""
