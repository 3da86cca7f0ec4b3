"""Any result as a terminal table, an HTML page, or a folder of files. Nothing is computed here."""

from typing import TYPE_CHECKING

from kibitz._core.lazy import lazy_names

if TYPE_CHECKING:
    from kibitz.reports._output import show, to_html, write
    from kibitz.reports._postflop_server import serve
else:
    __getattr__, __dir__ = lazy_names(__name__, _output=["show", "to_html", "write"], _postflop_server=["serve"])

__all__ = ["serve", "show", "to_html", "write"]
