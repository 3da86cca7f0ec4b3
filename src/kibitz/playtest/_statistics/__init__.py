"""From the records of games to estimates."""
