"""Reports on rule files and played games."""
