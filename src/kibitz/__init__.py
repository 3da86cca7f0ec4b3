"""Kibitz: a laboratory for card games."""

from kibitz._core.errors import KibitzError
from kibitz._core.estimate import Estimate
from kibitz._core.version import __version__

__all__ = ["Estimate", "KibitzError", "__version__"]
