"""The tree of commands, and how errors become messages and exit statuses."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Parameter

from kibitz._core.errors import KibitzError
from kibitz._core.text import printable
from kibitz._core.version import __version__
from kibitz.cli import _authoring, _holdem, _playing, _playtesting, _postflop, _solving
from kibitz.cli._console import BAD_INPUT, INTERRUPTED, notices


def build_app() -> App:
    app = App(
        name="kibitz",
        help="A laboratory for card games: playtest rule files, solve small games exactly, and solve hold'em.",
        version=__version__,
        default_parameter=Parameter(negative=()),
        result_action="return_value",
        suppress_keyboard_interrupt=False,
    )
    poker = App(name="poker", help="Bluffing, VNM Poker and hold'em: equity, preflop charts and a postflop solver.")
    app.command(poker)
    _playtesting.register(app)
    _authoring.register(app)
    _playing.register(app)
    _solving.register(app, poker)
    _holdem.register(poker)
    _postflop.register(poker)
    return app


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status: 0 done, 2 bad input, 130 interrupted."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # The terminal may lack suit symbols.
    try:
        with notices():
            status = build_app()(arguments, exit_on_error=False, print_error=False)
        sys.stdout.flush()
    except KibitzError as error:
        print(f"error: {error}", file=sys.stderr)
        return BAD_INPUT
    except CycloptsError as error:
        print(f"error: {printable(str(error))}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:
        # The reader has seen enough, as with `| head`. Python flushes once more at exit, so give it somewhere to.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    return status if isinstance(status, int) else 0
