"""``kibitz check``: each warning, its sound twin, and the commands."""

import json

import pytest

from kibitz import Game, KibitzError, reports
from kibitz.playtest import check
from kibitz.rules.library import builtin_games, find_source
from tests.rules.programs import blamed, rules

SETUP = "(create deck (game iloc STOCK) (deck (SUIT (RED, BLUE)) (RANK (ONE, TWO, THREE, FOUR, FIVE, SIX))))"
STOCK, HAND, R = "(game iloc STOCK)", "((current player) iloc HAND)", "(game sto R)"
DEAL = f"""(shuffle {STOCK}) (all player 'P (repeat 3 (move (top {STOCK}) (top ('P iloc HAND)))))
  (set (game points WORTH) (((SUIT : RED) 1)))"""
PLAY = f"(choice ((any {HAND} 'C (move 'C (top (game vloc PILE))))))"
WORTH = "using (game points WORTH)"
PEEK = "(remember (top ((next player) iloc HAND)) (top ((current player) mem SEEN)))"
JOKER = f"(create deck {HAND} (deck (RANK (JOKER))))"


def checked(steps, games=0, declare=""):
    return check(Game.from_text(rules(f"{DEAL}\n{steps}", declare=declare, setup=SETUP)), games=games)


def ladder(*amounts):
    awards = (
        f"((RANK : {rank}) {n})" for rank, n in zip(["ONE", "TWO", "THREE", "FOUR", "FIVE"], amounts, strict=True)
    )
    return f"(set (game points M) ({' '.join(awards)}))"


@pytest.mark.parametrize(
    ("steps", "code", "words", "advice"),
    [
        (f"(set (game sto CHIPS) 1) (set {R} (game sto CHPIS))", "never-written", "(game sto CHPIS)", "mean CHIPS?"),
        (f"(set (game sto BET) 1) (set {R} (game sto BID))", "never-written", "(game sto BID)", "are BET and R"),
        (f"(inc ((next player) sto X)) (set {R} (game sto X))", "never-written", "(game sto X)", "(PLAYER sto X)?"),
        (f"(set {R} (sum {STOCK} using (game points WROTH)))", "never-written", "(game points WROTH)", "mean WORTH?"),
        (f"(set {R} (sum {STOCK} using 'WROTH))", "never-written", "'WROTH", "gives every card 0 points"),
        ("(shuffle (game iloc STOKC))", "never-written", "(game iloc STOKC)", "did you mean STOCK?"),
        ("((== (game str X) RED) (turn pass))", "never-written", "(game str X)", "always empty"),
        ("(shuffle (game vloc STOCK))", "visibility", "(game vloc STOCK)", "the cards are in (game iloc STOCK)"),
        (f"(move (top {STOCK}) (top (game vloc STOCK)))", "visibility", "(game vloc STOCK)", "did you mean iloc?"),
        (f"(set (game str S) (cardatt SUITE (top {STOCK})))", "unknown-attribute", "SUITE", "did you mean SUIT?"),
        (f"((== BLEU (cardatt SUIT (top {STOCK}))) (turn pass))", "unknown-value", "BLEU", "did you mean BLUE?"),
        (f"((== (cardatt SUIT (top {STOCK})) SIX) (turn pass))", "unknown-value", "SIX", "a value of RANK"),
        ("(set (game points M) (((RANK : TRHEE) 1)))", "unknown-value", "TRHEE", "did you mean THREE?"),
        ("(all (RED, GREY) 'S (set (game points M) (((SUIT : 'S) 1))))", "unknown-value", "(RED, GREY)", "SUIT GREY"),
        (
            "(set (game points M) (((SUIT : RED) (SUIT : BLUE) 1)))",
            "unknown-value",
            "((SUIT : RED) (SUIT : BLUE) 1)",
            "together",
        ),
        ("(set (game str S) FOLD) ((!= (game str S) FLOD) (turn pass))", "never-equal", "FLOD", "always true"),
        (
            "(set (game str S) ONE) (set (game points M) (((SUIT : (game str S)) 1)))",
            "never-equal",
            "(game str S)",
            "never a value of SUIT",
        ),
        (f"(set {R} (size (union {STOCK} {HAND} {STOCK})))", "repeated", STOCK, "count twice"),
        (f"(inc {R}) ((< {R} {R}) (turn pass))", "repeated", f"(< {R} {R})", "with itself"),
        ("(set (game points M) (((RANK : ONE) 1) ((RANK : ONE) 2)))", "repeated", "((RANK : ONE) 2)", "add up"),
        (PEEK, "shown", PEEK, "shows everyone a card that may be hidden in (PLAYER iloc HAND)"),
        (f"(choice ((turn pass) {JOKER}))", "secret-deck", JOKER, "the AI knows which cards exist"),
        (f"((== (cardatt SUIT (top {HAND})) RED) {JOKER})", "secret-deck", JOKER, "in (PLAYER iloc HAND)"),
        (ladder(1, 2, 4, 4, 5), "tied-ranks", "((RANK : FOUR) 4)", "THREE and FOUR both get 4, and nothing gets 3"),
        (
            f"(set {R} (sum {HAND} {WORTH})) {PLAY}",
            "leak",
            f"(set {R} (sum {HAND} {WORTH}))",
            "stay hidden in (PLAYER iloc HAND)",
        ),
        (
            f"(choice ((do ((turn pass) ((all {HAND} 'C (!= (cardatt RANK 'C) SIX)) (set {R} 1)))))) {PLAY}",
            "leak",
            f"(set {R} 1)",
            "everyone sees (game sto R)",
        ),
    ],
)
def test_a_slip_gets_one_warning(steps, code, words, advice):
    result = checked(steps)
    (warning,) = result.diagnostics
    assert (result.ok, warning.severity, warning.code, blamed(warning)) == (True, "warning", code, words)
    assert advice in f"{warning.message} {warning.hint}"


@pytest.mark.parametrize(
    "steps",
    [
        f"(all (A, B) 'N (inc (game sto 'N))) (set {R} (game sto B))",
        f"(move (top {STOCK}) (top (game vloc STOCK))) (set {R} (size (game vloc STOCK)))",
        f"(let (game vloc X) 'L (move (top {STOCK}) (top 'L))) (shuffle (game vloc X))",
        f"(set (game str S) NONE) ((== (game str S) NONE) (set (game str S) (cardatt SUIT (top {STOCK}))))",
        f"((== 1 0) {PEEK})",
        f"{PLAY} (remember (top (game vloc PILE)) (top (game mem SEEN)))",
        f"(choice ((any {HAND} 'C (do ((remember 'C (top (game mem SEEN))) (move 'C (top (game vloc PILE))))))))",
        f"{PLAY} {JOKER}",
        "(choice ((turn pass) (create deck (game vloc PILE) (deck (RANK (JOKER))))))",
        ladder(1, 2, 3, 10, 10),
        ladder(1, 2, 3, 4, 4),
        f"{PLAY} (set {R} (sum {HAND} {WORTH}))",
        f"(set {R} (size {HAND})) {PLAY}",
        f"(choice ((any {HAND} 'C (do ((inc {R} (score 'C {WORTH})) (move 'C (top (game vloc PILE)))))))) {PLAY}",
        f"(choice (((any {HAND} 'C (== (cardatt SUIT 'C) RED)) (inc {R})) (turn pass))) {PLAY}",
    ],
)
def test_sound_rules_get_none(steps):
    assert checked(steps).diagnostics == ()


def test_rules_that_never_fire_but_not_those_that_a_parameter_turns_off():
    steps = f"""{PLAY}
      ((> (size {HAND}) 3) (do ((inc {R}) (inc {R}))))
      ((and (== 'BONUS 1) (> (size {HAND}) 0)) (inc {R}))
      (repeat 'BONUS (inc {R}))
      (stage player (end (> (size {HAND}) 0)) {PLAY})
      ((== (cardatt SUIT (top {HAND})) BLEU) (inc {R}))"""
    result = checked(steps, games=500, declare="(declare 0 'BONUS)")
    assert [(x.place.line, x.message) for x in result.diagnostics] == [
        (6, "this rule never fired in 500 random games"),
        (9, "this stage never ran in 500 random games"),
        (10, "no card has SUIT BLEU"),
    ]


def test_a_game_that_never_ends():
    result = checked(f"(stage player (end (== (size {STOCK}) 0)) (choice ((turn pass))))", games=200)
    (warning,) = result.diagnostics
    assert (warning.code, blamed(warning)) == ("endless", f"(== (size {STOCK}) 0)")
    assert f"{result.games} of {result.games} random games had not ended after 20,000 decisions" in warning.message


@pytest.mark.parametrize(
    ("steps", "cards"),
    [
        (PLAY, 12),
        (f"(all player 'P (repeat 2 {JOKER})) {PLAY}", 16),
        (f"(stage player (end (== {R} 3)) {PLAY} (inc {R}) {JOKER})", 15),
        (f"((== 1 0) {JOKER})", 12),
    ],
)
def test_the_count_of_cards_includes_those_that_the_rules_create(steps, cards):
    assert checked(steps).cards == cards


def test_a_game_with_no_decision():
    assert [warning.code for warning in checked("", games=10).diagnostics] == ["no-choice"]


def test_a_rule_that_fails_is_an_error_that_names_its_game(kibitz):
    run = kibitz("check", "agram", "--set", "PLAYERS=6", "--seed", 5)
    assert run.status == 2
    assert "more cards were taken than it had (seed 5, game 0)" in run.out
    assert "kibitz replay agram --set PLAYERS=6 --seed 5 --game 0" in run.out


def test_exit_status_and_json(kibitz, tmp_path):
    (tmp_path / "slip.rcy").write_text(rules("(shuffle (game iloc STOKC))"), encoding="utf-8")
    (tmp_path / "wrong.rcy").write_text(rules("(mvoe)\n(shufle)"), encoding="utf-8")
    slip = kibitz("check", "slip.rcy", "--games", 0, "--json").json
    assert (slip["ok"], slip["errors"], slip["players"], slip["cards"]) == (True, [], 2, 3)
    assert [(x["code"], x["line"], x["column"]) for x in slip["warnings"]] == [("never-written", 3, 12)]
    wrong = kibitz("check", "wrong.rcy", "--json")
    assert wrong.status == 2
    assert [x["hint"] for x in json.loads(wrong.out)["errors"]] == ["did you mean move?", "did you mean shuffle?"]
    assert kibitz("check", "wrong.rcy", "--out", "found").out.count("error: ") == 2
    assert "did you mean move?" in (tmp_path / "found" / "diagnostics.csv").read_text(encoding="utf-8")


def test_bad_arguments_are_not_diagnostics():
    for arguments in ({"game": "missing.rcy"}, {"game": "hearts", "parameters": {"QUEN": 1}}):
        with pytest.raises(KibitzError):
            check(**arguments)


def test_the_authors_text_stays_text():
    result = check(Game.from_text(rules("(shuffle (game iloc X)) ;; <script>\x1b[2J")), games=0)
    assert "<script>\x1b" not in reports.to_html(result)
    assert "\x1b" not in str(result.diagnostics[0])


def test_games_lists_the_library_and_prints_rules(kibitz):
    listing = kibitz("games").out
    assert all(f"{name}\n" in listing for name in builtin_games())
    assert "QUEEN=13    points for the queen of spades" in listing
    assert kibitz("games", "Crazy Eights").out == find_source("crazy-eights").text
    (hearts,) = kibitz("games", "hearts", "--json").json["games"]
    assert (hearts["players"], hearts["parameters"]["QUEEN"]["value"]) == (4, 13)
    missing = kibitz("games", "wist")
    assert (missing.status, missing.out) == (2, "")
    assert "did you mean whist?" in missing.err


@pytest.mark.parametrize(("kind", "codes"), [("iloc", ["never-shuffled"]), ("vloc", [])])
def test_a_face_down_deck_that_is_never_shuffled(kind, codes):
    text = rules(f"{DEAL}\n{PLAY}", setup=SETUP).replace(f"(shuffle {STOCK})", "")
    found = check(Game.from_text(text.replace(STOCK, f"(game {kind} STOCK)")), games=0).warnings
    assert [warning.code for warning in found] == codes


def test_a_hyphen_in_a_name_is_explained():
    with pytest.raises(KibitzError, match="a name cannot have a hyphen"):
        checked("(shuffle (game vloc DRAW-PILE))")
