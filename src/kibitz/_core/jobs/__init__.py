"""How long work runs: batches in order, their workers and journal, and cancelling."""
