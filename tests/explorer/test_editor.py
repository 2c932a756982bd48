"""The editor's controls change the card as they say, and the scores follow."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import log_loss, roc_auc_score

import potential_info as pi

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
SMALL = {"n_networks": 4, "validation": 0.5, "hidden": (4,), "steps": 4, "learning_rate": 0.03, "random_state": 0}
TAG = "<img src=x>$a$"
rng = np.random.default_rng(0)
X = pd.DataFrame({"a": rng.normal(size=300), "b": rng.normal(size=300), TAG: rng.choice([TAG, "Oslo", "Lima"], 300)})
X["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 500, 300), "D")
SIGNAL = X["a"] ** 2 + X["b"]
X.loc[:20, "a"] = np.nan
y = np.where(SIGNAL > 1, "yes", "no")


@pytest.fixture(scope="module")
def card():
    return pi.PotentialClassifier(**SMALL, monotone={"b": 1}).fit(X, y).compress("no", pairs=0)


def press(editor, button, points=None, value=None):
    if points is not None:
        editor.points.index = tuple(points)
    if value is not None:
        editor.value.value = value
    editor.buttons[button].click()
    return editor.card.curve(editor.column.value).to_numpy()


def test_a_range_is_set_scored_undone_and_reset(card):
    editor, before = pi.edit(card, X, y), card.curve("a").to_numpy()
    assert_array_equal(press(editor, "Set", [1, 2], 3), np.r_[before[0], 3, 3, before[3:]])
    for moment, each in {"before": card, "after": (first := editor.card)}.items():
        chances = each.predict_proba(X)[:, 1]
        assert_allclose(editor.scores[moment], [log_loss(y, chances), roc_auc_score(y, chances), each.score(X, y)])
    assert editor.scores["change"]["log-loss"] > 0
    press(editor, "Flatten", [0, 1])
    assert len(editor.card.edits) == 2 and editor._repr_mimebundle_()["text/html"].count("<li>") == 2
    press(editor, "Undo")
    assert editor.card is first
    press(editor, "Make fall", range(5))
    press(editor, "Reset")
    assert editor.card is card and not editor.scores["change"].any() and editor.buttons["Undo"].disabled


@pytest.mark.parametrize(("button", "sign"), [("Make rise", 1), ("Make fall", -1), ("Flatten", 0)])
def test_reshaping_keeps_the_mean_and_leaves_the_gap(card, button, sign):
    before, after = card.curve("a").to_numpy(), press(pi.edit(card), button)
    assert set(np.sign(np.diff(after[:-1]))) <= {0, sign} and after[-1] == before[-1] and (after != before).any()
    assert_allclose(card.encoder.columns[0].shares @ (after - before), 0, atol=1e-12)


def test_a_refused_or_empty_edit_changes_nothing_and_says_why(card):
    editor = pi.edit(card, X, y)
    editor.column.value = "b"
    for request, saying in [
        (("Set", [0], -99), "monotone"),
        (("Make fall", range(4)), "already"),
        (("Set", []), "Choose"),
    ]:
        press(editor, *request)
        assert editor.card is card and saying in editor.message.value


def test_every_kind_of_column_is_edited_and_text_stays_text(card):
    editor = pi.edit(card, X, y)
    for name in (TAG, "day"):
        editor.column.value = name
        assert press(editor, "Set", [0], 0.25)[0] == 0.25 and editor.buttons["Make rise"].disabled == (name == TAG)
        assert "<img" not in editor._repr_mimebundle_()["text/html"]


def test_a_rate_is_edited_in_multipliers():
    counts, years = SIGNAL.abs().round(), rng.uniform(1, 2, 300)
    card = pi.PotentialRegressor(**SMALL, loss="poisson").fit(X, counts, exposure=years).compress()
    editor = pi.edit(card, X, counts, exposure=years)
    assert press(editor, "Set", [0], 2)[0] == np.log(2)
    assert editor.scores["after"]["D²"] == editor.card.score(X, counts, exposure=years)
    assert press(editor, "Set", [0], 0)[0] == np.log(2) and "above 0" in editor.message.value


def test_bad_requests_are_named(card):
    for arguments, saying in [((X,), "compress"), ((card, X), "both X and y"), ((card, X, y == "yes"), "classes are")]:
        with pytest.raises(ValueError, match=saying):
            pi.edit(*arguments)
