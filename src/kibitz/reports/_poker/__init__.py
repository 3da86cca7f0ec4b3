"""Reports on poker."""
