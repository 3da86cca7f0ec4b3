"""Hold'em with one round of betting."""
