"""How far real ranges move a river from the bluffing chart, and what folding too much there costs.

Solves turn.toml, follows a bet and a call to a blank river, and looks at the big blind facing a second bet.
"""

from pathlib import Path

import numpy as np

from kibitz.poker.postflop import Spot, best_response, solve

LINE = "x b601 c 2c x b75%"

spot = Spot.load(Path(__file__).with_name("turn.toml"))
solution = solve(spot, target=0.2)
node = solution.node(LINE)
bet = node.river_bet
print(f"{node.board}, after {node.line}")
print(f"Bluffs:  {bet.bluff_share:.1%} of the bets; the chart says {bet.chart_bluff_share:.1%}")
print(f"Defence: {bet.defence:.1%}; the chart says {bet.chart_defence:.1%}")

# A bluff-catcher beats the bluffs and nothing else, so only the cards that it blocks set it apart from the others.
catchers = np.flatnonzero((np.abs(node.equity - node.bluffs_faced) < 0.01) & (node.weights > 0.2))
catchers = catchers[np.argsort(node.bluffs_faced[catchers])]
call = node.actions.index("c")
for title, row in (("Worst bluff-catcher", catchers[0]), ("Best bluff-catcher", catchers[-1])):
    print(
        f"{title}: {node.hands[row]} faces {node.bluffs_faced[row]:.1%} bluffs, "
        f"and a call is worth {node.action_ev[row, call]:+.0f} chips"
    )

timid = spot.locked("x b601 c * x b75%", "fold", hands="JJ-99,77-66,44,A8,K8,J8,T8,98,87,86")
exploit = best_response(timid, baseline=solution).exploit
print(f"If middle pairs always fold to that bet, the button gains {exploit.gain:.1f} chips a hand")
