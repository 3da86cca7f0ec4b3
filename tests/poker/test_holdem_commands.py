import csv
import io
from pathlib import Path

import pytest
from rich.console import Console

from kibitz.poker import Range
from kibitz.reports._render.grid import Cell, Grid


def test_range(kibitz):
    run = kibitz("poker", "range", "AA", "KK,AQs:0.5", "--dead", "Ks")
    assert "11 combinations, 0.8% of all hands\nAA,KhKd,KhKc,KdKc,AQs:0.5\n" in run.out
    assert run.out.splitlines()[1].split()[:5] == ["A", "AA", ".", "AQs*", "."]
    assert kibitz("poker", "range", "KK+:0.5", "--style", "brackets").out == "[50]KK+[/50]\n"
    assert kibitz("poker", "range", "KK+", "--json", "--out", "saved.txt").json["combos"] == 12
    assert kibitz("poker", "range", "saved.txt", "--style", "plain").out == "AA,KK\n"


def test_equity(kibitz):
    Path("villain.txt").write_text("AA,\nQQ:0.01\n")
    found = kibitz("poker", "equity", "KsKh", "vs", "villain.txt", "--board", "2c 7d 9h 3s 4d", "--json").json
    assert found["equity"] == pytest.approx([1 / 101, 100 / 101])
    assert "82.64%" in kibitz("poker", "equity", "AsAh", "KsKh").out
    sampled = kibitz("poker", "equity", "AA", "KK", "random", "--samples", 1000, "--seed", 3, "--out", "sampled")
    assert "1,000 deals, seed 3" in sampled.out
    assert kibitz("poker", "equity", "AA", "KK", "--samples", 1, "--json").json["estimates"][0]["n"] == 1


def test_preflop(kibitz):
    found = kibitz("poker", "preflop", "--blinds", 1, 2, "--raise-size", 2, "--cap", 6, "--json").json
    assert found["value"] == pytest.approx(-0.044647, abs=1e-6)
    assert found["charts"]["small_blind"]["KK"] == pytest.approx({"CR2": 0.399417, "R3": 0.600583}, abs=1e-6)
    assert not list(Path().iterdir())
    assert "+0.137025 chips" in kibitz("poker", "preflop", "--call-closes").out
    assert "-0.045371 big blinds" in kibitz("poker", "preflop", "--jam-or-fold", "10bb").out
    assert kibitz("poker", "preflop", "--jam-or-fold", "5-7", "--step", 1, "--json").json["stacks"] == [5, 6, 7]


def test_selbys_page_and_exports(kibitz, open_page):
    out = kibitz("poker", "preflop", "--out", "selby").out
    assert "K R2 R3* CR1 CR1 CR1 R1" in " ".join(out.split())
    assert "* KK   CR2 39.94%, R3 60.06%" in out
    assert Range.load("selby/ranges/small_blind_fold.txt") == Range("83o,73o,63o,43o,82o,72o,62o,52o,42o,32o")
    assert Range.load("selby/plans/small_blind_CR2.txt") == Range("KK:0.399417")
    with Path("selby/strategy.csv").open() as file:
        row = next(row for row in csv.DictReader(file) if (row["hand"], row["plan"]) == ("86o", "R1"))
    assert (float(row["frequency"]), float(row["value"])) == pytest.approx((0, -0.699363), abs=1e-6)
    page = open_page(Path("selby/report.html"))
    assert page.locator(".cell").count() == 507
    page.locator("[data-hand='86o']").first.hover()
    assert "C 100.00% -0.6400" in " ".join(page.locator("aside").first.inner_text().split())


@pytest.mark.parametrize(
    ("arguments", "hand", "shown"),
    [
        (["range", "AhKh:0.5"], "AKs", "AhKh 50.0%"),
        (["equity", "KsKh", "AA,QQ", "--board", "2c7d9h3s4d"], "AA", "AsAh 100.00%"),
        (["preflop", "--jam-or-fold", 10], "43s", "jam 71.07%"),
        (["preflop", "--jam-or-fold", "2..10", "--step", 1], "53s", "53s jams From To 2 2"),
    ],
)
def test_pages(kibitz, open_page, arguments, hand, shown):
    assert kibitz("poker", *arguments, "--out", "page.html").status == 0
    page = open_page(Path("page.html"))
    page.locator(f"[data-hand='{hand}']").first.focus()
    assert shown in " ".join(page.locator("aside").first.inner_text().split())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["range"], "give a range"),
        (["range", "missing.txt"], "cannot read missing.txt"),
        (["range", "AA,\x1b[31m"], "\\x1b"),
        (["equity", "AA", "KK,QX9"], "range 2:1:4"),
        (["equity", "AA", "KK", "--board", "AsAsKd"], "As appears twice"),
        (["preflop", "--jam-or-fold", "deep"], "'deep' is not a stack"),
        (["preflop", "--jam-or-fold", 10, "--cap", 0], "--cap is for limit games"),
        (["preflop", "--step", 1], "--step is for a span"),
    ],
)
def test_bad_input(kibitz, arguments, message):
    run = kibitz("poker", *arguments)
    assert (run.status, run.out) == (2, "")
    assert message in run.err


@pytest.mark.parametrize("width", [60, 70, 80])
def test_a_cell_is_split_among_its_colours_in_any_terminal(width):
    console = Console(file=io.StringIO(), force_terminal=True, color_system="truecolor", width=width, no_color=False)
    grid = Grid("", [Cell("AA", [("#ff0000", 0.4), ("#0000ff", 0.6)])] * 169)
    rows = console.render_lines(grid, pad=False)[1:]
    colours = [part.style.bgcolor.name for part in rows[0] if part.style and part.style.bgcolor for _ in part.text]
    assert len(rows) == 13
    assert "".join(part.text for part in rows[-1]).count("AA") == 13
    assert colours.count("#ff0000") == 13 * round(0.4 * len(colours) / 13)
