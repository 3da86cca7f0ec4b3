"""A frame for rules that are only a few steps long."""

RANKS = "TWO, THREE, FOUR, FIVE, SIX, SEVEN, EIGHT, NINE, TEN, JACK, QUEEN, KING, ACE"


def rules(steps, score="(game sto A)", players=2):
    """The steps start on line 2, with 52 cards in ``(game iloc STOCK)``."""
    deck = f"(create deck (game iloc STOCK) (deck (SUIT (CLUBS, DIAMONDS, HEARTS, SPADES)) (RANK ({RANKS}))))"
    return f"(game (setup (create players {players}) {deck})\n{steps}\n(scoring max {score}))"
