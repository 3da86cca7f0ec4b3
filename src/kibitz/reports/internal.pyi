from ._playtest.replay import moves_text, outcome
from ._poker import postflop
from ._render import terminal
from ._render.output import check_destination

__all__ = ["check_destination", "moves_text", "outcome", "postflop", "terminal"]
