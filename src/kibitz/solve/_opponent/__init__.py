"""Estimating an opponent's strategy from hands in which some cards stay unseen."""
