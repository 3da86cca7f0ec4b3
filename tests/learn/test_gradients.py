"""The kernels' network and gradients, against a plain one in NumPy and its finite differences."""

import numpy as np
import pytest

from kibitz import Game
from kibitz.agents.policy import network as net
from kibitz.agents.policy.vocabulary import MOST_ROWS
from kibitz.learn._survey import survey
from kibitz.learn._trainer import Trainer
from kibitz.learn._update import ADD_UP, PARTS


def in_turn(work, numbers):
    for number in numbers:
        work(number)


def steps_of_one_game(episodes):
    """Each step with all its rows, which the kernels keep only as changes."""
    held = {}
    for step in episodes.steps[0, : episodes.totals["steps"][0]]:
        rows = held.setdefault(step["seat"], [])
        for row in episodes.changes[0, step["first_change"] : step["end_change"]]:
            rows.append(row) if row >= 0 else rows.remove(~row)
        offers = episodes.offers[0, step["first_offer"] : step["end_offer"]]
        yield step, list(rows), [episodes.option_rows[0, offer["first_row"] : offer["end_row"]] for offer in offers]


def forward(weights, step, rows, offers, players):
    states, options, dense = weights
    hidden = np.maximum(states[:, rows].sum(axis=1).ravel(), 0)
    summary = np.maximum(hidden @ dense[: net.BIAS] + dense[net.BIAS], 0)[:-1]
    summary = np.append(summary * net.LENGTH / np.sqrt(summary @ summary + 1), net.CONSTANT)
    logits = np.array([summary @ options[offer].sum(axis=0) for offer in offers])
    value = summary @ (dense[net.VALUE] + step["lead"] * dense[net.LEAD_WEIGHT])
    return logits - np.logaddexp.reduce(logits), value, dense[net.FIRST_LEAD :][:players] @ summary


@pytest.fixture(scope="module")
def played():
    game = Game.load("agram")
    trainer = Trainer(game, survey(game, "rank").style, seed=3)
    for _ in range(40):
        trainer.batch(0.2, 10**6, in_turn)
    optimiser = trainer.optimiser
    optimiser.episodes.totals[:] = 0
    trainer.settings["shaping"] = 0
    trainer.streams[0](0, 1, 10**6)
    in_turn(lambda part: trainer.update(part, ADD_UP), range(PARTS))
    weights = [array.astype(float) for array in trainer.policy().weights[2:]]
    slopes = optimiser.state.slopes.reshape(net.BLOCKS, MOST_ROWS, -1), optimiser.option.slopes, optimiser.dense.slopes
    state = game.start(3, 0)
    for index in optimiser.episodes.moves[0, : optimiser.episodes.totals["moves"][0]]:
        state.apply(index)
    return trainer, weights, slopes, list(steps_of_one_game(optimiser.episodes)), np.array(state.scores)


def test_the_kernels_compute_the_network_that_is_described(played):
    trainer, weights, _, steps, scores = played
    assert len(steps) > 5
    for step, rows, offers in steps:
        logs, value, _ = forward(weights, step, rows, offers, len(scores))
        chances = trainer.optimiser.episodes.chances[0, step["first_offer"] : step["end_offer"]]
        np.testing.assert_allclose([*chances, step["value"]], [*np.exp(logs), value], atol=1e-4)


def test_gradients_agree_with_finite_differences(played):
    trainer, weights, slopes, steps, scores = played
    settings, style, others = trainer.settings[0], trainer.style, len(scores) - 1
    beaten, tied = (scores[:, None] > scores).sum(axis=1), (scores[:, None] == scores).sum(axis=1) - 1
    returns, standings = ((beaten + tied / 2) / others - style.mean) / style.unit, (beaten + tied) / others - 0.5
    targets = []
    for step, _, _ in reversed(steps):
        targets.insert(0, target := returns[step["seat"]])
        blend = settings["trace_decay"] * target + (1 - settings["trace_decay"]) * step["value"]
        returns[step["seat"]] = settings["discount"] * blend

    def objective():
        total = 0.0
        for (step, rows, offers), target in zip(steps, targets, strict=True):
            logs, value, leads = forward(weights, step, rows, offers, len(scores))
            total += (target - step["value"]) * logs[step["chosen"]]
            total += settings["entropy_bonus"] * (settings["barrier"] * logs.mean() - np.exp(logs) @ logs)
            total -= settings["value_weight"] / 2 * (target - value) ** 2
            total -= settings["lead_weight"] / 2 * ((np.roll(standings, -step["seat"]) - leads) ** 2).sum()
        return total

    rng = np.random.default_rng(0)
    for table, found in zip(weights, slopes, strict=True):
        found = found[..., : table.shape[-2], :]
        places = [*rng.permutation(np.argwhere(found))[:40], *rng.permutation(np.argwhere(found == 0))[:10]]
        places += [(row, 5) for row in range(net.BIAS, net.FIRST_LEAD + 2)] * (table is weights[2])
        for place in map(tuple, places):
            table[place] += 1e-6
            above = objective()
            table[place] -= 2e-6
            below = objective()
            table[place] += 1e-6
            assert found[place] == pytest.approx((above - below) / 2e-6, rel=2e-3, abs=2e-5)
