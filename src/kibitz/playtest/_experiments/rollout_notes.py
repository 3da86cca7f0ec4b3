"""What a reader must know when many of the searchers' rollouts gave no result."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from kibitz.agents.players import MonteCarlo, Player, TreeSearch
from kibitz.engine.objectives import Objective
from kibitz.playtest._experiments.records import FailedRule, Records
from kibitz.rules.ir import Fault

_NOTABLE_SHARE = 0.02


def rollout_notes(parts: Sequence[Records], players: Sequence[Player], objective: Objective, cap: int) -> Iterator[str]:
    """``cap`` is the limit on a rollout's decisions."""
    played, cut, failed = map(sum, zip(*(part.total_rollouts.tolist() for part in parts), strict=True))
    outcome = "gave no score" if objective == Objective.SCORE else "counted as ties"
    if cut > _NOTABLE_SHARE * played:
        yield f"{cut / played:.0%} of rollouts reached {cap:,} decisions and {outcome}."
    if failed > _NOTABLE_SHARE * played:
        cause, remedy = _commonest_cause(parts, failed)
        if any(isinstance(player, MonteCarlo | TreeSearch) and not player.infer for player in players):
            remedy += ", or use an agent such as mc+infer, whose deals fit what it has seen"
        yield (
            f"In {failed / played:.0%} of rollouts a rule failed, or the imagined deal did not offer the option; "
            f"they {outcome}. Most often {cause}. The AI deals the cards that it cannot see afresh, which can give a "
            f"position that play never reaches. To mend this, {remedy}."
        )


def _commonest_cause(parts: Sequence[Records], failed: int) -> tuple[str, str]:
    """What went wrong, and how the rules could avoid it."""
    rules: Counter[FailedRule] = Counter()
    for rule in (FailedRule(*row) for part in parts for row in part.failed_rules.tolist()):
        rules[rule._replace(rollouts=0)] += rule.rollouts
    if not rules or max(rules.values()) < failed - rules.total():
        return "the option was missing", "make a player's options depend only on cards that the player sees"
    rule = max(sorted(rules), key=rules.__getitem__)
    cause = f"the rule at line {rule.line}, column {rule.column} failed ({list(Fault)[rule.fault].value})"
    return cause, "guard that rule so that it works for any deal of the hidden cards"
