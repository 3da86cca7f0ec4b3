"""The sums of weight that counting and sampling keep for each player."""

# Showdowns taken part in, won alone and tied, and pots collected.
MET, WON, TIED, POTS, TALLIES = range(5)
# Sampling adds the sums of w², w² x and w² x², for a deal's weight w and a share x of the pot.
SQUARES, SQUARE_POTS, SQUARE_POTS_SQUARED, SAMPLED_TALLIES = range(TALLIES, TALLIES + 4)
