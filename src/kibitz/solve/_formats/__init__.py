"""Gambit's ``.efg`` and ``.nfg`` files, and tables from spreadsheets."""
