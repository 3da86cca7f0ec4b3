"""Commands."""

from cyclopts import App


def register(app: App, poker: App) -> None:
    """Add these commands."""
