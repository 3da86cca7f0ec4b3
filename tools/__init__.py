"""Checks of the source that the project runs on itself."""
