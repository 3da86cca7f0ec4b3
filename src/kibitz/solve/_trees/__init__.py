"""Game trees from rule files: the interpreter plays every line, and cards are dealt only as they come to matter."""
