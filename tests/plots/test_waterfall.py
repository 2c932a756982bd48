"""A waterfall starts at the baseline, leaves no gap, and ends at the card's own answer."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit

import potential_info as pi

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
SMALL = {"n_networks": 4, "validation": 0.5, "hidden": (4,), "steps": 4, "learning_rate": 0.03, "random_state": 0}
rng = np.random.default_rng(0)
X = pd.DataFrame(rng.normal(size=(300, 3)).round(2), columns=["a", "b", "$c_$"])
X["town"] = rng.choice(["Oslo", "東京", None], 300)
SIGNAL, ROW = 2 * X["a"] - X["b"] + (X["town"] == "Oslo"), X.iloc[[3]]


@pytest.fixture(autouse=True)
def closed():
    yield
    plt.close("all")


def ends_of(ax):
    """Where the first bar starts and each bar ends, once they are seen to join up."""
    ax.figure.canvas.draw()
    starts, widths = np.array([(bar.get_x(), bar.get_width()) for bar in ax.patches]).T
    assert_allclose(starts[1:], (starts + widths)[:-1], atol=1e-12)
    return np.r_[starts[0], starts + widths]


def texts(labels):
    return [label.get_text() for label in labels]


@pytest.fixture(scope="module")
def card():
    return pi.PotentialClassifier(**SMALL).fit(X, np.where(SIGNAL > 0, "yes", "no")).compress("no", pairs=1)


def test_two_classes_follow_the_cards_label_on_both_scales(card):
    parts, chance = card.contributions(ROW).iloc[0], card.predict_proba(ROW)[0, 0]
    largest = parts.drop("baseline").sort_values(key=abs, ascending=False)
    totals = ends_of(ax := pi.plots.waterfall(card, ROW, top=2))
    assert_allclose(totals, np.cumsum([parts["baseline"], *largest[:2], largest[2:].sum()]))
    assert_allclose(ends_of(pi.plots.waterfall(card, ROW, top=2, scale="probability")), expit(totals))
    assert_allclose(ends_of(pi.plots.waterfall(card, ROW.iloc[0], "yes", top=2)), -totals)
    assert texts(ax.get_yticklabels())[-2:] == ["the other 3", "prediction"]
    beside, above = ax.child_axes
    assert texts(beside.get_yticklabels())[-1] == f"{chance:.1%}"
    marks = [float(text[:-1]) / 100 for text in texts(above.get_xticklabels())]
    assert len(marks) > 1
    assert_allclose(expit(above.get_xticks()), marks)


def test_bars_are_named_in_the_rows_own_values(card):
    names = texts(pi.plots.waterfall(card, {"a": 99.5, "b": None, "$c_$": 1, "town": "Lima"}).get_yticklabels())
    assert {"a = 99.5", "town = Lima", "$c_$ = 1"} <= set(names)


def test_each_of_three_classes_ends_at_its_probability():
    card = pi.PotentialClassifier(**SMALL).fit(X, np.digitize(SIGNAL, [-1, 1])).compress()
    ends = [ends_of(pi.plots.waterfall(card, ROW, label, scale="probability"))[-1] for label in range(3)]
    assert_allclose(ends, card.predict_proba(ROW)[0])


def test_a_rate_goes_by_multipliers():
    card = pi.PotentialRegressor(**SMALL, loss="poisson").fit(X, SIGNAL.abs().round()).compress()
    assert_allclose(np.exp(ends_of(ax := pi.plots.waterfall(card, ROW))[-1]), card.predict(ROW))
    assert all(note.startswith("×") for note in texts(ax.child_axes[0].get_yticklabels())[1:-1])
    with pytest.raises(ValueError, match="scale must be 'card', not 'probability'"):
        pi.plots.waterfall(card, ROW, scale="probability")


def test_a_sum_beyond_the_bounds_steps_back():
    card = pi.PotentialRegressor(**SMALL).fit(X, SIGNAL.clip(0)).compress().with_curve("a", -50)
    ends = ends_of(ax := pi.plots.waterfall(card, ROW))
    assert ends[-2] < -40 and abs(ends[-1]) < 1e-12 and "kept within bounds" in texts(ax.get_yticklabels())


def test_bad_requests_are_named(card):
    for arguments, saying in [((card, X), "exactly one row"), ((card, ROW, "x"), "label"), ((X, ROW), "compress")]:
        with pytest.raises(ValueError, match=saying):
            pi.plots.waterfall(*arguments)
    with pytest.raises(ValueError, match="top must be"):
        pi.plots.waterfall(card, ROW, top=-1)
