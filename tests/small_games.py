"""Little rule files that several test modules share."""

from kibitz import Game


def rules(body, *, players=2, deck="(RANK (A, B, C, D, E, F))", scoring="max ((current player) sto SCORE)", setup=""):
    return f"""(game (setup (create players {players}) {setup} (create deck (game iloc STOCK) (deck {deck})))
{body}
(scoring {scoring}))"""


def game(body, **settings):
    return Game.from_text(rules(body, **settings))


DEAL_TWO = """(do ((shuffle (game iloc STOCK))
  (all player 'P (repeat 2 (move (top (game iloc STOCK)) (top ('P iloc HAND)))))))"""

# Six rounds of choices that change nothing, and then a random score.
POINTLESS = """(stage player (end (== (game sto TURNS) 6))
  (choice ((any (range 1 .. 3) 'N (turn pass))))
  (do ((inc (game sto TURNS) 1))))
(do ((all player 'P (set ('P sto SCORE) (random 1000000)))))"""

ENDLESS = "(stage player (end (== 1 2)) (choice ((turn pass) (inc (game sto N) 1))))"

# One game in six deals the first seat an A, and then moves from an empty pile.
SOMETIMES_BROKEN = """(do ((shuffle (game iloc STOCK)) (move (top (game iloc STOCK)) (top (game vloc UP)))))
(choice ((turn pass)))
(do (((== (cardatt RANK (top (game vloc UP))) A) (move (top (game vloc EMPTY)) (top (game vloc UP))))))"""
