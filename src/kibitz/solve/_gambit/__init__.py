"""Gambit's ``.efg`` and ``.nfg`` files."""
