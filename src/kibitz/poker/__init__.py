"""poker."""
