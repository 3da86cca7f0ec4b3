"""Any result as a terminal table, an HTML page, or a folder of files. Nothing is computed here."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
