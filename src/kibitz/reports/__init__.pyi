from ._poker.postflop_server import serve
from ._render.output import show, to_html, write

__all__ = ["serve", "show", "to_html", "write"]
