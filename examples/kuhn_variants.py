"""Change the size of the bet in Kuhn poker, and see how often the second player bluffs with a jack, and why."""

from kibitz.solve import solve

print("ante  bet    value  bluffs  worth of a check  worth of a bluff")
for ante, bet in [(4, 1), (2, 1), (1, 1), (2, 3), (1, 2)]:
    solution = solve("kuhn", parameters={"ANTE": ante, "BET": bet})
    check, bluff = next(each for each in solution.situations[1] if each.label == "J: check").actions
    print(
        f"{ante:4}  {bet:3}  {solution.value!s:>7}  {bluff.probability!s:>6}  {check.value!s:>16}  {bluff.value!s:>16}"
    )
