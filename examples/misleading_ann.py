"""Can Beth gain by sometimes folding a 2, to mislead an Ann who reads her?

This is the closing exercise of Prisner's chapter on VNM Poker, here for (2, 4, 2, 3). Ann raises with a 2 and watches.
She takes every fold for a 1, estimates how often Beth folds a 1, and plays the best response to her estimate.
"""

import random
from collections import Counter
from fractions import Fraction

from kibitz.solve import Hand, load_game, normal_form, read_opponent, solve

GAME = load_game("vnm")
TABLE = normal_form(GAME)
VALUE = solve(GAME).value
DECK = [1] * 4 + [2] * 4
ANTE, STAKE = 2, 3


def payoff(plan, fold_one, fold_two):
    """What Ann's plan, CR (honest) or RR (always raising), wins from a Beth who folds each card so often."""
    rows, columns = TABLE.strategies
    chances = [{"F": fold, "C": 1 - fold} for fold in (fold_one, fold_two)]
    return sum(
        chances[0][column[0]] * chances[1][column[1]] * TABLE.payoff(rows.index(plan), j)[0]
        for j, column in enumerate(columns)
    )


def misled_payoff(fold_one, fold_two):
    """What Ann wins once her estimate has settled. When she is indifferent, she does what suits Beth."""
    folds, ones_shown = 4 * fold_one + 3 * fold_two, 4 * (1 - fold_one)
    estimate = folds / (folds + ones_shown)
    expected = {plan: payoff(plan, estimate, 0) for plan in ("CR", "RR")}
    return min(payoff(plan, fold_one, fold_two) for plan in expected if expected[plan] == max(expected.values()))


def computation(steps=60):
    """For each rate of folding a 2: Beth's best rate of folding a 1, and what Ann then wins."""
    rates = [Fraction(k, steps) for k in range(steps + 1)]
    best = {two: min(rates, key=lambda one, two=two: misled_payoff(one, two)) for two in rates}
    return {two: (one, misled_payoff(one, two)) for two, one in best.items()}


def match(fold_one, fold_two, *, hands, seed):
    """Ann's mean winnings, when she reads Beth afresh after every tenth of the match."""
    generator, seen, won, bluff = random.Random(seed), Counter(), 0, 2 / 3
    for hand in range(1, hands + 1):
        ann, beth = generator.sample(DECK, 2)
        lead = (ann > beth) - (ann < beth)
        bluffs, folds = generator.random() < bluff, generator.random() < (fold_one, fold_two)[beth - 1]
        won += lead * ANTE if ann == 1 and not bluffs else ANTE if folds else lead * STAKE
        if ann == 2:
            seen["raise fold" if folds else "raise call", "?" if folds else str(beth)] += 1
        if hand % (hands // 10) == 0:
            # Ann takes every fold for a 1, so she writes it down as one.
            log = [Hand(actions, "2", card.replace("?", "1"), count=n) for (actions, card), n in seen.items()]
            bluff = read_opponent(GAME, 1, log=log).response.reply["1"]["raise"]
    return won / hands


def main():
    print(f"In equilibrium Ann wins {VALUE} = {float(VALUE):.4f} a hand.\n")
    print("Beth folds a 2   her best fold of a 1   Ann wins: computed   in 200,000 hands")
    table = computation()
    for two in (Fraction(0), Fraction(1, 20), Fraction(1, 10), Fraction(1, 5), Fraction(1, 2)):
        one, computed = table[two]
        played = match(one, two, hands=200_000, seed=1)
        print(f"{float(two):14.0%}   {float(one):20.0%}   {float(computed):18.4f}   {played:16.4f}")
    print("Her best rate is on the edge of what Ann notices, so in a match the noise often costs her more.")
    least = min(won for two, (_, won) in table.items() if two)
    verdict = "can" if least < VALUE else "cannot"
    print(f"\nWith any folding of a 2 on the grid, Ann wins at least {float(least):.4f}: Beth {verdict} gain.")


if __name__ == "__main__":
    main()
