"""The ``kibitz`` command: arguments to one library call. Heavy libraries are imported inside the commands."""

from kibitz.cli._app import main

__all__ = ["main"]
