"""Agent files: what they keep, what they refuse, and which rules they fit."""

import io
import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest

from kibitz import Game, KibitzError
from kibitz.agents.players import Trained
from kibitz.agents.policy import Policy, Style, Weights
from kibitz.agents.policy.files import Checkpoint, load_checkpoint, load_policy, require_fit, rules_of, save_policy
from kibitz.agents.policy.network import BLOCKS, DENSE_ROWS
from kibitz.agents.policy.vectors import WIDTH
from kibitz.agents.policy.vocabulary import MOST_ROWS
from kibitz.agents.table import Table

RULES = """(game (declare 3 'PRIZE) (declare (range 1 .. 4) 'BIDS) (declare (A, B) 'NAMES)
(setup (create players 2) (create deck (game iloc STOCK) (deck (RANK (A, B)))))
(choice ((any 'BIDS 'N (set ((current player) sto SCORE) (* 'N 'PRIZE)))))
(scoring max ((current player) sto SCORE)))"""


def policy_for(game):
    rows = np.random.default_rng(0).standard_normal
    shapes = (BLOCKS, 3, WIDTH), (2, WIDTH), (DENSE_ROWS, WIDTH)
    weights = Weights(np.array([5, -7, 9]), np.array([5, 6]), *(rows(shape, np.float32) for shape in shapes))
    return Policy(rules_of(game), Style("rank", False, 0.5, 0.4, 0.0, 2.0, 0.2, 10, 0.7), weights, 1234)


@pytest.fixture
def saved(tmp_path):
    save_policy(path := tmp_path / "bids.agent", policy_for(Game.from_text(RULES, {"PRIZE": 4})))
    return path


def replace_member(path, name, content, method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(path) as archive:
        members = {each: archive.read(each) for each in archive.namelist()} | {name: content}
    with zipfile.ZipFile(path, "w", method) as archive:
        for each, stored in members.items():
            if stored is not None:
                archive.writestr(each, stored)


def npy(array):
    np.save(stream := io.BytesIO(), array)
    return stream.getvalue()


def test_a_file_gives_back_the_policy_and_the_checkpoint(saved):
    policy = policy_for(Game.from_text(RULES, {"PRIZE": 4}))
    loaded = load_policy(saved)
    assert (loaded.rules, loaded.games, loaded.fingerprint) == (policy.rules, 1234, policy.fingerprint)
    assert load_checkpoint(saved) is None
    assert np.load(saved)["state_features"].tolist() == [5, -7, 9]

    save_policy(saved, policy, Checkpoint({"seed": 3}, {"moments": np.arange(4)}, policy))
    state, arrays, earlier = load_checkpoint(saved)
    assert (state, arrays["moments"].tolist(), earlier.fingerprint) == ({"seed": 3}, [0, 1, 2, 3], policy.fingerprint)


@pytest.mark.parametrize(
    ("name", "array", "words"),
    [
        ("state_features", np.array([5, 5, 9]), "state_features is repeated"),
        ("option_features", np.array([5, 0]), "option_features is zero"),
        ("option_features", np.array([[5, 6]]), r"shape \(1, 2\)"),
        ("option_features", np.array([5, 6], np.int32), "is int32"),
        ("state_features", np.arange(1, MOST_ROWS + 2), "over the limit of 16,384"),
        ("state_features", np.array([5, 6, 7, 8]), r"state_rows .* must be float32 of shape \(4, 4, 64\)"),
        ("dense", np.zeros((DENSE_ROWS - 1, WIDTH), np.float32), "dense is float32 of shape"),
        ("dense", np.zeros((DENSE_ROWS, WIDTH)), "dense holds float64"),
        *(("option_rows", np.full((2, WIDTH), x, np.float32), "not finite") for x in (np.nan, -np.inf, 1e30)),
        ("dense", None, "it has no dense"),
    ],
)
def test_weights_that_a_kernel_could_not_trust_are_refused(saved, name, array, words):
    replace_member(saved, f"{name}.npy", None if array is None else npy(array))
    with pytest.raises(KibitzError, match=f"bids.agent is damaged: .*{words}"):
        load_policy(saved)


@pytest.mark.parametrize(
    ("keys", "value", "words"),
    [
        ("format", 2, "newer agent format 2, and this version of Kibitz reads format 1"),
        ("kind", "other", "not an agent file"),
        ("network width", 128, "width = 128, and this version of Kibitz plays only 64"),
        ("games", -1, "games must be"),
        ("style objective", "fame", "'fame', is unknown"),
        ("style unit", 0, "unit must be"),
        ("style patience", 1.5, "patience must be a whole number"),
        ("rules seats_from", 2, "seats_from must be"),
        ("rules parameters", {"PRIZE": [4]}, "PRIZE is of the wrong type"),
        *((f"style {name}", x, f"its {name} ") for name in Style._fields for x in (None, float("nan"))),
    ],
)
def test_every_field_of_the_header_is_checked(saved, keys, value, words):
    record = header = json.loads(np.load(saved)["header.json"])
    *outer, last = keys.split()
    for key in outer:
        record = record[key]
    record[last] = value
    replace_member(saved, "header.json", json.dumps(header))
    with pytest.raises(KibitzError, match=words):
        load_policy(saved)


def test_a_spoilt_byte_or_a_lost_end_is_refused_or_harmless(saved):
    whole, fingerprint = saved.read_bytes(), load_policy(saved).fingerprint
    for at in [*range(0, len(whole), 1999), *range(60), *range(len(whole) - 400, len(whole), 3)]:
        saved.write_bytes(whole[:at])
        with pytest.raises(KibitzError, match=r"cut short|not an agent file"):
            load_policy(saved)
        saved.write_bytes(whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :])
        try:
            assert load_policy(saved).fingerprint == fingerprint
        except KibitzError as error:
            assert "bids.agent is" in error.message


def test_a_small_file_cannot_claim_much_memory(saved):
    huge = npy(np.zeros(2, np.float32)).replace(b"(2,), }" + b" " * 11, b"(999999999999,), }")
    replace_member(saved, "dense.npy", huge)
    with pytest.raises(KibitzError, match="dense is not as long as its shape says"):
        load_policy(saved)
    replace_member(saved, "header.json", b" " * (17 << 20), zipfile.ZIP_DEFLATED)
    with pytest.raises(KibitzError, match="would unpack to 17,825,792 bytes"):
        load_policy(saved)


class Touch:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_a_pickle_is_never_run(saved, tmp_path):
    replace_member(saved, "dense.npy", npy(np.array([Touch(mark := tmp_path / "ran")])))
    with pytest.raises(KibitzError, match="dense holds object"):
        load_policy(saved)
    saved.write_bytes(pickle.dumps(Touch(mark)))
    with pytest.raises(KibitzError, match="not an agent file"):
        load_policy(saved)
    assert not mark.exists()


def test_an_agent_stored_in_format_1_still_plays_what_it_learnt():
    """Its game is to take 1, 2 or 3 points. If this fails, features or the network have changed their meaning."""
    policy = load_policy(Path(__file__).parents[1] / "stored" / "greed-format-1.agent")
    game = Game.from_text(policy.rules.text)
    require_fit(policy, game, "greed")
    (played,) = Table(game, [Trained(policy)], 1).play(range(200))
    assert (policy.games, played.scores.tolist()) == (200_000, [[3]] * 200)


def test_what_is_not_a_file_is_refused(tmp_path):
    for path, words in ((tmp_path, "not an ordinary file"), (tmp_path / "none.agent", "No such file")):
        with pytest.raises(KibitzError, match=words):
            load_policy(path)


@pytest.mark.parametrize(
    ("text", "parameters"),
    [
        (f";; A comment\n{RULES}".replace("\n", "  ;; more\r\n\t"), {"PRIZE": 4}),
        (RULES.upper(), {"prize": " 04"}),
        (RULES.replace("3 'PRIZE", "4 'PRIZE"), {}),
        (RULES, {"PRIZE": 4, "BIDS": "1..4", "NAMES": "a,b"}),
    ],
)
def test_rules_that_mean_the_same_fit(saved, text, parameters):
    assert require_fit(load_policy(saved), Game.from_text(text, parameters, name="renamed.rcy"), "bids.agent") is None


@pytest.mark.parametrize(
    ("text", "settings", "words"),
    [
        (RULES, {}, "PRIZE was 4, and is now 3"),
        (RULES, {"parameters": {"PRIZE": 4, "BIDS": "1..5"}}, "BIDS was .*1.*, and is now .*1"),
        (RULES, {"parameters": {"PRIZE": 4}, "seats_from": 1}, "seats were numbered from 0, and are now from 1"),
        ("\n" + RULES.replace("max", "min"), {"parameters": {"PRIZE": 4}}, r"line 5 differs; it was `\(scoring max"),
    ],
)
def test_other_rules_are_refused_with_the_difference_and_the_remedy(saved, text, settings, words):
    with pytest.raises(KibitzError, match=f"bids.agent was trained on other rules: {words}") as refusal:
        require_fit(load_policy(saved), Game.from_text(text, **settings), "bids.agent")
    assert "kibitz train rules " in refusal.value.hint and "--from bids.agent" in refusal.value.hint
