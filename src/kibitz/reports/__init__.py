"""Any result as a terminal table, an HTML page, or a folder of files. Nothing is computed here."""

from kibitz.reports._output import show, to_html, write

__all__ = ["show", "to_html", "write"]
