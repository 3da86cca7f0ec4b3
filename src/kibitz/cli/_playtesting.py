"""Commands."""

from cyclopts import App


def register(app: App) -> None:
    """Add these commands."""
