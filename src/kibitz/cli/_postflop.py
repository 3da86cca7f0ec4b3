"""Commands."""

from cyclopts import App


def register(poker: App) -> None:
    """Add these commands."""
