"""A plain sentence on what each heuristic means for the game that was tested."""

from __future__ import annotations

import math

from kibitz._core.estimate import Estimate, margin
from kibitz.playtest import Playtest

TITLES = {
    "order": "Order",
    "order_ties_split": "Order, ties split",
    "fairness": "Fairness",
    "convergence": "Convergence",
    "spread": "Spread",
    "spread_denoised": "Spread, denoised",
    "drama": "Drama",
    "security": "Security",
}
_FIRST, _SECOND = 0.2, 0.55
_SLIGHT_GAP = 0.02
_MANY_WINNERS = 1.5  # Sides that come first in a game, on average.


def meaning(result: Playtest, name: str) -> str:
    estimate = result.heuristics[name]
    if estimate is None:
        if len(result.side_names) < 2 and name != "convergence":
            return "With one side there are no ranks to measure."
        return "No game gave this figure."
    if name in ("order", "order_ties_split"):
        return _order(result, estimate, split=name != "order")
    if name == "fairness":
        return _fairness(result)
    if name == "convergence":
        if 0.5 in estimate or abs(estimate.mean - 0.5) < 0.0005:
            return "Players have about as many options late in the game as early."
        trend = "narrows towards its end: players lose" if estimate.mean > 0.5 else "opens up as it goes: players gain"
        return f"The game {trend} {abs(1 - 2 * estimate.mean):.2g} options with each decision."
    if name == "spread":
        return (
            f"To the AI, the best option looks {estimate.mean:.0%} of the way from last place to first better than "
            "the worst. Much of that can be its own sampling noise."
        )
    if name == "spread_denoised":
        if estimate.low <= 0 and estimate.mean >= _SLIGHT_GAP:
            return f"Measured again on fresh rollouts, the gap is {estimate.mean:.1%}; more games would tell it from 0."
        if estimate.low <= 0:
            return (
                "Measured again on fresh rollouts, the gap cannot be told from 0: the AI finds no choice that matters."
            )
        verdict = "Choices matter a little" if estimate.mean < _SLIGHT_GAP else "Choices matter"
        return f"{verdict}: measured again on fresh rollouts, the gap is still {estimate.mean:.1%}."
    winners = sum(share.mean for share in result.experiments["all_ai"].first_places)
    if winners >= _MANY_WINNERS:
        shared = f"On average {winners:.1f} of the {len(result.side_names)} sides share first place"
        if name == "drama":
            return f"{shared}, so this says little about comebacks."
        return f"A winner looks safe for {estimate.mean:.0%} of a game. {shared}, which raises this."
    if name == "drama":
        return _graded(
            estimate.mean,
            "Winners are seldom far behind, so there are few comebacks.",
            "Winners have often looked like losing on the way, so comebacks happen.",
            "Winners usually come from far behind: the early standings say little.",
        )
    verdict = _graded(
        estimate.mean, "Games stay open to the end.", "Games stay open for a good while.", "Games are settled early."
    )
    return f"{verdict} The winner looks safe for {estimate.mean:.0%} of a game."


def _fairness(result: Playtest) -> str:
    wins, fair = result.experiments["random"].wins, 1 / len(result.side_names)
    shares = f"Under random play the first seat takes {wins[0].mean:.1%} of the wins; a fair share is {fair:.1%}."
    if fair not in wins[0]:
        return f"Going first {'helps' if wins[0].mean > fair else 'hurts'}. {shares}"
    name, furthest = max(zip(result.side_names, wins, strict=True), key=lambda side: abs(side[1].mean - fair))
    if abs(furthest.mean - fair) > 1.5 * margin(furthest):  # Three standard errors, as the furthest of several.
        return f"The first seat has no edge, but {name} takes {furthest.mean:.1%} of the wins. {shares}"
    return f"No edge shows. {shares}"


def _order(result: Playtest, estimate: Estimate, *, split: bool) -> str:
    alone, random = result.experiments["one_ai"], result.experiments["random"]
    ai, chance = (alone.wins[0], random.wins[0]) if split else (alone.first_places[0], random.first_places[0])
    # Newcombe's bound for a difference of shares. Order itself is measured from 1/P, whatever the seat and the ties.
    if ai.mean - chance.mean > math.hypot(ai.mean - ai.low, chance.high - chance.mean):
        gain = (ai.mean - chance.mean) / (1 - chance.mean)
        verdict = _graded(gain, "Skill helps a little.", "Skill pays.", "Skill decides most games.")
    elif 0 in estimate:
        verdict = "No gain from skill shows."
    else:
        verdict = f"No gain from skill shows: {'the seat' if split else 'ties or the seat'} may explain this figure."
    verb = f"takes {ai.mean:.0%} of the wins" if split else f"comes first or ties for it in {ai.mean:.0%} of games"
    return f"{verdict} Against random players the AI {verb}; a random player in its seat has {chance.mean:.0%}."


def _graded(value: float, low: str, middle: str, high: str) -> str:
    return low if value < _FIRST else middle if value < _SECOND else high
