"""The library's heuristics beside Goadrich's 100-game figures, as Markdown. ``python -m benchmarks.library_table``"""

from kibitz import Game
from kibitz.playtest import playtest

FIGURES = ("order", "fairness", "convergence", "spread", "drama", "security")
GAMES = 3000
PUBLISHED = (
    ("hearts", {}, (0.48, 0.86, 0.54, 0.14, 0.46, 0.34)),
    ("agram", {}, (0.28, 0.96, 0.56, 0.05, 0.27, 0.27)),
    ("pairs", {}, (0.56, 0.92, 0.50, 0.21, 0.41, 0.24)),
    ("ninety-eight", {}, (0.91, 0.68, 0.50, 0.37, 0.39, 0.60)),
    ("stealing-bundles", {}, (0.36, 0.88, 0.51, 0.14, 0.51, 0.19)),
    ("polignac", {}, (0.52, None, None, 0.12, 0.38, 0.54)),
    ("polignac", {"ENDS": 1}, (0.52, None, None, 0.12, 0.38, 0.54)),
    ("slobberhannes", {}, (0.71, None, None, 0.13, 0.32, 0.59)),
    ("knaves", {}, (0.66, None, None, 0.19, 0.44, 0.57)),
    ("whist", {}, (None,) * 6),
    ("crazy-eights", {}, (None,) * 6),
)


def main() -> None:
    print(f"| Game | {' | '.join(name.title() for name in FIGURES)} |")
    print("|---" * 7 + "|")
    for name, parameters, published in PUBLISHED:
        ours = playtest(Game.load(name, parameters), GAMES, seed=1).heuristics
        cells = [
            f"{ours[figure]:.2f}" + ("" if theirs is None else f"; *{theirs:.2f}*")
            for figure, theirs in zip(FIGURES, published, strict=True)
        ]
        title = " ".join([name, *(f"{key}={value}" for key, value in parameters.items())])
        print(f"| `{title}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
