"""Works out whether a file numbers its seats from 0 or from 1: the one point on which the dialects clash."""

from __future__ import annotations

from kibitz.rules.ir._program import LOCATION_KINDS
from kibitz.rules.syntax._reader import Atom, Form, forms_in, word_at


def first_seat(game: Form, players: int) -> int | None:
    """0 or 1, by the strongest evidence that points one way only. None if there is none."""
    forms = list(forms_in(game))
    lists = [form for form in forms if (word_at(form, 0), word_at(form, 1)) == ("create", "teams")]
    listed = {number for teams in lists for team in forms_in(teams) for number in _numbers(team)}
    literal = {number for form in forms if word_at(form, 1) == "player" for number in _numbers(form)}
    literal |= {0 for form in forms if word_at(form, 1) == "team" and 0 in _numbers(form)}
    evidence = (
        (0 in listed, players in listed and 0 not in listed),
        (0 in literal, players in literal),
        (False, any(word_at(form, 0) in ("pid", "tid") for form in forms)),
        (any(map(_only_before_valet, forms)), any(map(_only_in_valet, forms))),
    )
    return next((int(one) for zero, one in evidence if zero != one), None)


def _numbers(form: Form) -> list[int]:
    return [int(item.text) for item in form.items if isinstance(item, Atom) and item.kind == "number"]


def _only_before_valet(form: Form) -> bool:
    word = word_at(form, 0)
    return (
        len(form.items) > 1
        and word_at(form, 1) != ","
        and (word in ("put", "tuples", "actual") or (word == "cycle" and bool(word_at(form, 2))))
    )


def _only_in_valet(form: Form) -> bool:
    word, length = word_at(form, 0), len(form.items)
    if length < 2 or word_at(form, 1) == ",":
        return False
    return (
        word in ("swap", "scoremax", "scoremin", "indexed")
        or (word in ("inc", "dec") and length == 2)
        or (word in ("+", "*") and length > 3)
        or (word == "cycle" and word_at(form.items[-1], 1) == "player")
        or (word_at(form, 1) in LOCATION_KINDS and length == 4)
    )
