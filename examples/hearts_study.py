"""Repeats the Hearts study of Mark Goadrich's *The Shape of Card Games*, and writes docs/hearts-study.md.

    python examples/hearts_study.py [FOLDER] [--scale 0.1] [--agent FILE.agent]

Every number and every verdict on the page comes from the run. ``--scale`` multiplies the numbers of games, and
``--agent`` saves training the player for points.
"""

import argparse
import csv
import io
import math
import statistics
import tempfile
import textwrap
from dataclasses import dataclass
from pathlib import Path

from kibitz import Estimate, Game, learn, playtest, reports
from kibitz.agents import Trained

SEED = 2019
VARIANTS = {
    "Hearts": "hearts",
    "3 players": "hearts:PLAYERS=3",
    "5 players": "hearts:PLAYERS=5",
    "6 players": "hearts:PLAYERS=6",
    "No moon": "hearts:MOON=0",
    "Black Maria": "hearts:BREAKING=0",
    "Jack of diamonds": "hearts:JACK=-10",
    "Queen 7": "hearts:QUEEN=7",
    "Knaves": "knaves",
    "Polignac": "polignac:ENDS=1",
    "Slobberhannes": "slobberhannes",
}
# The variants that the study puts above Hearts, and below it.
CLAIMS = {
    "spread": (["Queen 7", "Jack of diamonds", "Knaves"], ["No moon", "Black Maria", "Polignac", "Slobberhannes"]),
    "drama": (["Jack of diamonds"], ["No moon", "Polignac", "Slobberhannes"]),
    "order": (["5 players", "Knaves", "Slobberhannes"], ["Black Maria", "Jack of diamonds"]),
    "security": (["No moon", "Black Maria", "Jack of diamonds", "Queen 7", "Knaves", "Polignac", "Slobberhannes"], []),
}
PUBLISHED_AI = "mc:10"
STRONGER = ["mc:100", "mc+infer:100", "ismcts+infer:1000"]
MOON = -26
TRAINING_GAMES, TRAINED = 750_000, "trained"


@dataclass
class Findings:
    seats: dict[int, playtest.Simulation]
    variants: playtest.Comparison
    queens: playtest.Comparison
    tables: dict[str, playtest.Playtest]
    defences: dict[str, playtest.Match]
    training_games: int
    for_points: dict[tuple[str, str], playtest.Match]


def measure(scale: float, variants=VARIANTS, queens=range(13, 0, -1), stronger=STRONGER, agent=None) -> Findings:
    def games(count: int) -> int:
        return max(2, round(count * scale))

    tables = {n: Game.load("hearts", {"PLAYERS": n}) for n in (3, 4, 5, 6)}
    if agent is None:
        policy = learn.train("hearts", games=games(TRAINING_GAMES), objective="score", seed=SEED).policy
    else:
        policy = Trained.load(agent).policy
    seats = {TRAINED: Trained(policy), "defender": Trained(policy, name="defender")}
    pairs = [(TRAINED, "random"), (TRAINED, PUBLISHED_AI), (TRAINED, "defender"), (PUBLISHED_AI, "defender")]
    return Findings(
        {n: playtest.simulate(game, games(1_000_000), seed=SEED) for n, game in tables.items()},
        found := playtest.compare(variants, games(3000), seed=SEED),
        playtest.compare("hearts", games(1000), vary={"QUEEN": queens}, aim={"drama": "max"}, seed=SEED),
        {PUBLISHED_AI: found["Hearts"].playtest}
        | {agent: playtest.playtest("hearts", games(600), agent=agent, seed=SEED) for agent in stronger},
        {
            agent: playtest.match("hearts", [PUBLISHED_AI, *[agent] * 3], games(500), ladder=False, seed=SEED)
            for agent in ("random", stronger[-1])
        },
        policy.games,
        {
            (one, rest): playtest.match(
                "hearts", [seats.get(one, one), *[seats.get(rest, rest)] * 3], games(2500), ladder=False, seed=SEED
            )
            for one, rest in pairs
        },
    )


def table(header: list[str], rows: list[list[object]]) -> str:
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in [header, ["---"] * len(header), *rows])


def prose(text: str) -> str:
    return textwrap.fill(" ".join(text.split()), 120, break_on_hyphens=False)


def listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]])) or "none"


def change(new: Estimate, old: Estimate) -> str:
    """Intervals that do not even touch are a cautious test."""
    return "higher than" if new.low > old.high else "lower than" if new.high < old.low else "not clearly different from"


def first_seat(findings: Findings) -> list[str]:
    rows, edges = [], {}
    for players, run in findings.seats.items():
        edges[players] = run.wins[0].mean - 1 / players
        name = "Hearts" if players == 4 else f"{players} players"
        played = [x.playtest.experiments["random"] for x in findings.variants.variants if x.name == name]
        ties = f"{played[0].first_places[0]:.1%}" if played else ""
        rows.append([players, f"{1 / players:.2%}", f"{run.wins[0]:.2%}", f"{100 * edges[players]:+.2f}", ties])
    helped = [str(players) for players, run in findings.seats.items() if run.wins[0].low > 1 / players]
    hurt = [str(players) for players, run in findings.seats.items() if run.wins[0].high < 1 / players]
    verdict = "holds" if "6" in helped and edges[4] < edges[5] < edges[6] else "does not hold"
    return [
        "## Does the first seat's advantage grow with the table?",
        prose(
            f"""The study saw the first seat win too often with five players, and expected more of that with six.
            **The prediction {verdict}.** In {findings.seats[4].games:,} random hands at each size, leading first
            {f"helps with {listed(helped)} players" if helped else "never helps"}, and it
            {f"hurts with {listed(hurt)} players" if hurt else "never hurts"}. The last
            column shows how an advantage can seem to appear: it counts a tie for first as a win, and ties grow
            common as the table grows."""
        ),
        table(["Players", "Fair share", "First seat's wins, ties split", "Edge, points", "First or tied"], rows),
    ]


def side_by_side(result: playtest.Comparison, names: list[str]) -> str:
    rows = []
    for variant in result.variants:
        figures = {**variant.heuristics, **variant.tracked}
        gaps = {**variant.difference, **variant.tracked_difference}
        cells = [f"{figures[name].mean:.3f}" if name in figures else "" for name in names]
        real = [name in gaps and gaps[name].real for name in names]
        rows.append([variant.name, *(f"**{x}**" if bold else x for x, bold in zip(cells, real, strict=True))])
    return table(["Variant", *(name.capitalize().replace("_", " ") for name in names)], rows)


def survivors(result: playtest.Comparison, figure: str, companion: str) -> str:
    """What becomes of a figure's real differences when its sounder companion is used instead."""
    pairs = {x.name: (x.difference[figure], x.difference[companion]) for x in result.variants}
    agrees = {name: old.mean * new.mean > 0 for name, (old, new) in pairs.items() if old.real and new.real}
    kept, turned = (listed([name for name in agrees if agrees[name] == way]) for way in (True, False))
    return f"still differs in the same direction for {kept}, and **differs in the opposite direction for {turned}**."


def conclusions(result: playtest.Comparison) -> list[str]:
    rows, tally = [], {"holds": 0, "reversed": 0, "not shown": 0}
    for figure, (above, below) in CLAIMS.items():
        for variant in result.variants:
            if variant.name in above + below:
                gap, higher = variant.difference[figure], variant.name in above
                verdict = "not shown" if not gap.real else "holds" if (gap.mean > 0) == higher else "reversed"
                tally[verdict] += 1
                claim = f"{variant.name}: {'more' if higher else 'less'} {figure.capitalize()}"
                rows.append([claim, f"{gap:+.3f}", verdict if verdict == "holds" else f"**{verdict}**"])
    names = ["order", "order_ties_split", "spread", "spread_denoised", "drama", "security", "MOONSHOT"]
    return [
        "## Which conclusions about the variants hold?",
        prose(
            f"""Each variant played {result.games["all_ai"]:,} games in each experiment, with the study's AI. Bold
            figures really differ from Hearts, allowing for all {result.tests} differences that were tested. As in the
            study, Black Maria is Hearts without the rule that hearts must be broken, and Polignac also penalises the
            first and last tricks. Knaves, Polignac and Slobberhannes have other decks or tables, so pairing the deals
            gains little for them."""
        ),
        side_by_side(result, names),
        "![Each variant's differences from Hearts, with 95% intervals](images/hearts-variants.svg)",
        prose(
            f"""Of {len(rows)} claims that put a variant above or below Hearts, **{tally["holds"]} hold,
            {tally["reversed"]} come out reversed and {tally["not shown"]} are not shown** at this many games."""
        ),
        table(["Published claim", "Difference from Hearts", "Verdict"], rows),
        prose(
            f"""But a heuristic can move for the wrong reason. Order counts a tie for first as a win, and much of Spread
            is the AI's own sampling noise. With ties split, Order {survivors(result, "order", "order_ties_split")}
            With the noise taken out, Spread {survivors(result, "spread", "spread_denoised")}"""
        ),
    ]


def queens(result: playtest.Comparison) -> list[str]:
    figures, aim = ("order", "spread", "spread_denoised", "drama", "security"), result.aim
    rows = [
        [
            name.capitalize().replace("_", " "),
            *(
                listed([str(x.varied["QUEEN"]) for x in real if (x.difference[name].mean > 0) == up])
                for up in (True, False)
            ),
        ]
        for name in figures
        for real in [[x for x in result.variants if x.difference[name].real]]
    ]
    gains = "; ".join(f"{gains['drama']:+.3f} over {rival}" for rival, gains in aim.gains.items())
    return [
        "## What should the queen cost?",
        prose(
            f"""The study tried 7 and liked it. Here each value played {result.games["all_ai"]:,} games in each
            experiment. A moon scores minus all the penalties, so it shrinks with the queen."""
        ),
        "![The heuristics as the queen's penalty goes from 1 to 13](images/hearts-queen.svg)",
        table(["Figure", "Really higher than at 13", "Really lower"], rows),
        prose(
            f"""{aim.winner} has the most Drama, and fresh deals {"confirm" if aim.confirmed else "do not confirm"}
            that it beats both the runner-up and the usual 13. Its gains there are {gains}."""
        ),
    ]


def moons(result: playtest.Match, shooter: str) -> Estimate:
    """How often one agent shoots the moon. A deal is one sample."""
    by_deal: dict[str, list[bool]] = {}
    for row in csv.DictReader(io.StringIO(result.to_csv())):
        shots = [row[f"score_seat_{n}"] == str(MOON) for n in (1, 2, 3, 4) if row[f"agent_seat_{n}"] == shooter]
        by_deal.setdefault(row["game"], []).extend(shots)
    rates = [statistics.fmean(shots) for shots in by_deal.values()]
    mean, half = statistics.fmean(rates), 1.96 * statistics.stdev(rates) / math.sqrt(len(rates))
    return Estimate(mean, max(0.0, mean - half), mean + half, len(rates))


def moon_shots(findings: Findings) -> list[str]:
    rates = {agent: run.tracked["MOONSHOT"] for agent, run in findings.tables.items()}
    rows = [
        [f"`{agent}`", f"{run.games:,}", f"{run.experiments['one_ai'].wins[0]:.0%}", f"{rates[agent]:.1%}"]
        for agent, run in findings.tables.items()
    ]
    usual, strongest = rates[PUBLISHED_AI], list(rates)[-1]
    each = Estimate(usual.mean / 4, usual.low / 4, usual.high / 4, usual.n)
    against = {agent: moons(result, PUBLISHED_AI) for agent, result in findings.defences.items()}
    shots = {"random": against["random"], PUBLISHED_AI: each, strongest: against[strongest]}
    stopped = [agent for agent, rate in rates.items() if rate.high < usual.low]
    groups: dict[str, list[str]] = {}
    for agent in list(rates)[1:]:
        groups.setdefault(change(rates[agent], usual), []).append(f"`{agent}`")
    changes = "; ".join(f"with {listed(agents)} it is {words} that" for words, agents in groups.items())
    return [
        "## Do stronger players stop moon shots?",
        prose(
            f"""The study saw a moon shot in 9% of hands, and wondered whether better players would see them coming.
            **{f"Some cut them: {listed(stopped)}" if stopped else "These do not"}.** With the study's AI in every
            seat the rate is {usual.mean:.1%}; {changes}."""
        ),
        table(["All four players", "Hands", "Its wins alone against random players", "Hands with a moon shot"], rows),
        prose(
            f"""That strengthens the shooter along with the defenders. So keep the study's AI as the shooter, in each
            seat in turn, and change only the other three. Against `{strongest}` its rate is
            {change(shots[strongest], each)} its rate against its own kind."""
        ),
        table(
            ["The other three", f"Hands in which one `{PUBLISHED_AI}` shoots"],
            [[f"`{x}`", f"{y:.1%}"] for x, y in shots.items()],
        ),
        prose(
            """These players have little reason to defend. They play one hand for their rank in it, and a moon shot
            leaves the other three tied for second, which is worth 2/3 on a scale from 0 to 1. Taking a heart to stop
            it risks third or fourth place."""
        ),
        *for_points(findings, each),
    ]


def for_points(findings: Findings, usual: Estimate) -> list[str]:
    """``usual`` is how often one of the study's AIs shoots among its own kind."""
    shots = {pair: moons(result, pair[0]) for pair, result in findings.for_points.items()}
    naive, expert = shots[PUBLISHED_AI, "defender"], shots[TRAINED, "defender"]
    defended = naive.high < usual.low, expert.high < shots[TRAINED, PUBLISHED_AI].low
    verdict = {
        (True, True): "Yes, many of them",
        (True, False): "They stop many by a weak player, but not those by a trained one",
        (False, True): "They stop many by a trained player, but not those by a weak one",
        (False, False): "No",
    }[defended]
    names = {"defender": "trained", TRAINED: "trained"}
    return [
        "### And players who play for points?",
        prose(
            f"""These learnt from {findings.training_games:,} hands of `kibitz train hearts --objective score`. They
            count their points against the others', so a moon shot costs them too. Do they stop moon shots?
            **{verdict}.** Against three of them, the study's AI shoots at a rate that is {change(naive, usual)} its
            {usual.mean:.1%} among its own kind. A trained player's own rate among them is
            {change(expert, shots[TRAINED, PUBLISHED_AI])} its rate against the study's AI. At a table of four trained
            players, {4 * expert.mean:.1%} of hands have a moon shot."""
        ),
        table(
            ["The shooter", "The other three", "Hands in which it shoots"],
            [[*(names.get(x, f"`{x}`") for x in pair), f"{rate:.1%}"] for pair, rate in shots.items()],
        ),
    ]


def write(findings: Findings, folder: Path) -> None:
    parts = [
        "# A worked study: Hearts",
        prose(
            """Mark Goadrich's *The Shape of Card Games* (2018-19) measured Hearts and its relatives on 100 games of
            each. This page asks the same questions with enough games to answer them. Hearts here is one hand with no
            passing. Ranges are 95% intervals. One command plays the games and writes this page and its charts:"""
        ),
        "```sh\npython examples/hearts_study.py\n```",
        *first_seat(findings),
        *conclusions(findings.variants),
        *queens(findings.queens),
        *moon_shots(findings),
    ]
    (folder / "images").mkdir(parents=True, exist_ok=True)
    charts = {"variants": (findings.variants, "differences"), "queen": (findings.queens, "curves-1")}
    for name, (result, chart) in charts.items():
        with tempfile.TemporaryDirectory() as report:
            reports.write(result, report)
            (folder / "images" / f"hearts-{name}.svg").write_bytes(Path(report, "charts", f"{chart}.svg").read_bytes())
    (folder / "hearts-study.md").write_text("\n\n".join(parts) + "\n", encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", nargs="?", type=Path, default=Path(__file__).parent.parent / "docs")
    parser.add_argument("--scale", type=float, default=1.0)
    parser.add_argument("--agent", type=Path)
    arguments = parser.parse_args()
    write(measure(arguments.scale, agent=arguments.agent), arguments.folder)
