"""Training strong players by self-play."""
