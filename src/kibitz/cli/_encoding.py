"""Output that stays readable where the terminal's encoding lacks a character."""

from __future__ import annotations

import codecs
import io
import sys
import unicodedata

_HANDLER = "kibitz.spell"
# One letter for one symbol where possible, since tables are laid out before they are encoded.
_SPELLINGS = {
    **dict(zip("♠♥♦♣♤♡♢♧", "shdcshdc", strict=True)),
    **dict.fromkeys("“”", '"'),
    **dict.fromkeys("‘’′´", "'"),
    **dict.fromkeys("−–—·", "-"),
    **dict(zip("×²→≤≥≠±", ["x", "^2", "->", "<=", ">=", "!=", "+/-"], strict=True)),
}


def spell_what_cannot_be_encoded() -> None:
    """From now on, standard output and error write ``Qs`` where they cannot write ``Q♠``."""
    codecs.register_error(_HANDLER, _spell)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=_HANDLER)


def _spell(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    return "".join(map(_in_ascii, error.object[error.start : error.end])), error.end


def _in_ascii(character: str) -> str:
    unaccented = unicodedata.normalize("NFKD", character).encode("ascii", "ignore").decode()
    return _SPELLINGS.get(character) or unaccented or ascii(character)[1:-1]
