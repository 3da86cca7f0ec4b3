"""Speed targets, each measured beside its peer in one run. ``python -m benchmarks [NAME...]`` runs them."""
