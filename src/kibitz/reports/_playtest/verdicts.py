"""A comparison's findings in plain words."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from kibitz._core.estimate import Estimate
from kibitz._core.text import counted, listed
from kibitz.playtest import Comparison, Difference, Ranking, Variant
from kibitz.reports._playtest import runs
from kibitz.reports._playtest.meanings import TITLES

# What it means for a figure to be higher, and to be lower.
_WORDS = {
    "order": ("the AI comes first more often", "the AI comes first less often"),
    "order_ties_split": ("skill counts for more", "skill counts for less"),
    "fairness": ("the first seat is nearer its fair share", "the first seat is further from its fair share"),
    "convergence": ("options run out faster", "options run out more slowly"),
    "spread": ("options look further apart", "options look more alike"),
    "spread_denoised": ("choices matter more", "choices matter less"),
    "drama": ("winners come from further behind", "winners come from less far behind"),
    "security": ("winners look safe for longer", "games stay open for longer"),
}


def title(name: str) -> str:
    return TITLES.get(name, name)


def figures(variant: Variant) -> Mapping[str, Estimate | None]:
    return {**{name: variant.heuristics[name] for name in TITLES}, **variant.tracked}


def changes(variant: Variant) -> dict[str, Difference]:
    found = {**{name: variant.difference[name] for name in TITLES}, **variant.tracked_difference}
    return {name: gap for name, gap in found.items() if gap is not None}


def rivals(result: Comparison) -> list[Variant]:
    return [variant for variant in result.variants if variant.playtest and variant.name != result.baseline]


def headline(result: Comparison) -> str:
    if not result.tests:
        return f"There is nothing to set against {result.baseline}."
    real = sum(gap.real for variant in rivals(result) for gap in changes(variant).values())
    count = f"{real or 'None'} of the {counted(result.tests, 'difference')} from {result.baseline}"
    return (
        f"{count} {'are' if real > 1 else 'is'} real. Allowing for how many were tested, luck alone would get any "
        "called real in at most 1 run in 20."
    )


def verdict(variant: Variant) -> str:
    gaps = changes(variant)
    real = [
        f"{_WORDS.get(name, (f'{name} happens more often', f'{name} happens less often'))[gap.mean < 0]} "
        f"({title(name) + ' ' if name in TITLES else ''}{signed(gap.mean)})"
        for name, gap in gaps.items()
        if gap.real
    ]
    if not gaps:
        return "No figure can be compared."
    if not any(gap.mean for gap in gaps.values()):
        return "No difference: every figure is the same."
    hints = [title(name) for name, gap in gaps.items() if not gap.real and 0 not in gap]
    if real:
        text = listed(real)
        text = f"{text[0].upper()}{text[1:]}."
    elif min(gap.n for gap in gaps.values()) < 2:
        text = "There are too few games to tell."
    else:
        largest = max(max(-gap.low, gap.high) for gap in gaps.values())
        text = f"No real difference shows, though one as large as {largest:.2g} is possible."
    return text + (f" {listed(hints)} may differ; more games would tell." if hints else "")


def signed(value: float) -> str:
    """Three decimals, or as many as show that it is not 0."""
    return f"{value:+.3f}" if abs(value) >= 0.0005 else f"{value:+.1g}" if value else "0"


def goal_text(ranking: Ranking) -> str:
    extremes = {"max": "the highest", "min": "the lowest"}
    return listed(
        f"{extremes[goal]} {title(name)}" if isinstance(goal, str) else f"{title(name)} near {goal:g}"
        for name, goal in ranking.goals.items()
    )


def aim_verdict(ranking: Ranking) -> Iterator[str]:
    if not any(ranking.gains.values()):
        yield f"For {goal_text(ranking)}, {ranking.winner} ranks first. It has met no rival on fresh deals."
        return
    outcome = "Fresh deals confirm it." if ranking.confirmed else "Fresh deals do not confirm it."
    yield f"For {goal_text(ranking)}, {ranking.winner} ranks first. {outcome}"
    for rival, gains in ranking.gains.items():
        real = {gain.mean > 0 for gain in gains.values() if gain.real}
        outcome = "cannot be told from" if not real else "trades off against" if len(real) > 1 else "loses to"
        sizes = listed(f"{runs.with_interval(gain, '+.3f')} in {title(name)}" for name, gain in gains.items())
        yield f"There it {'beats' if ranking.beats(rival) else outcome} {rival}" + (
            f": it gains {sizes}." if sizes else "."
        )
