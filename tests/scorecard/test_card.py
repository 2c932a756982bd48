"""The card's contributions, tables, reasons and edits, for every family, and its life among scikit-learn's tools."""

import copy
import json
import pickle
from dataclasses import replace
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from samples import classifier, regressor, table
from scipy.special import logit
from sklearn import metrics
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.calibration import CalibratedClassifierCV, CalibrationDisplay
from sklearn.frozen import FrozenEstimator
from sklearn.inspection import PartialDependenceDisplay, partial_dependence, permutation_importance
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.utils import estimator_html_repr, get_tags
from sklearn.utils.validation import check_is_fitted

import potential_info as pi
from potential_info.features.encoding import Encoder
from potential_info.features.levels import Levels
from potential_info.features.numbers import Numbers
from potential_info.features.targets import Classes, Quantity, Rate
from potential_info.interpretation.terms import AdditiveModel, Axis, Term
from potential_info.scorecard import Scorecard

pytestmark = pytest.mark.filterwarnings("ignore::potential_info.features.observations.DataWarning")
FORMAT_1 = Path(__file__).parents[1] / "format_1"
KINDS = ["two", "three", "bounded", "poisson", "format 1"]


@pytest.fixture(scope="module")
def data():
    X, z = table(500)
    X["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(500) * 37 % 200, "D")
    z = z + 5 * (X.day.dt.day_of_week == 0) + 2 * X.x * (X.area == "s")
    X.loc[::9, "w"] = np.nan
    return X.assign(same=1).set_axis(X.index[::-1] + 100), z.to_numpy()


@pytest.fixture(scope="module")
def cards(data):
    """For each kind, a card and rows to try it on."""
    X, z = data
    models = {
        "two": classifier(steps=3).fit(X, np.where(z > 1, "yes", "no")),
        "three": classifier(steps=3).fit(X, np.digitize(z, [0, 2])),
        "bounded": regressor(steps=3).fit(X, z.clip(0)),
        "poisson": regressor(steps=3, loss="poisson").fit(X, np.random.default_rng(0).poisson(np.exp(z / 5))),
    }
    labels, rows = {"two": "no", "three": 1}, X.iloc[:120].copy()
    rows.iloc[0, :4] = [np.nan, 1e4, "mars", pd.NaT]
    found = {kind: (model.compress(labels.get(kind), pairs=2), rows) for kind, model in models.items()}
    rows = pd.DataFrame(json.loads((FORMAT_1 / "expected.json").read_bytes())["rows"])
    return found | {"format 1": (pi.load(FORMAT_1 / "model.pinfo").compress(), rows)}


def by_hand(target=None, signs=None, pair=None):
    """Age adds 1, 0, -1 at 20, 40, 60; a job adds -0.5 or 0.5."""
    age = Numbers("age", False, np.array([20.0, 40, 60]), np.array([0.25, 0.5, 0.25]), 40, 14)
    job = Levels("job", ("fixed", "none"), np.array([0.5, 0.5]))
    terms = [Term((age,), np.array([[1.0], [0], [-1], [0]])), Term((job,), np.array([[-0.5], [0.5], [0]]))]
    if pair is not None:
        terms.append(Term((Axis(job, np.arange(2)), Axis(age, np.array([0, 2]))), np.array(pair, float)[..., None]))
    encoder = Encoder(("age", "job"), (age, job), (), signs=signs or {})
    target = target or Classes("status", np.array(["paid", "unpaid"]))
    return Scorecard(AdditiveModel(np.array([-2.0]), tuple(terms)), target, encoder, None, 1.0)


def total(card, X):
    """What contributions must sum to, from the card's public predictions."""
    if card.classes_ is None:
        return np.log(card.predict(X)) if isinstance(card.target, Rate) else card.predict(X)
    place = card.classes_.tolist().index(card.label)
    return logit(card.predict_proba(X)[:, place]) if len(card.classes_) == 2 else card.decision_function(X)[:, place]


@pytest.mark.parametrize("kind", KINDS)
def test_contributions_sum_to_the_prediction(kind, cards):
    card, X = cards[kind]
    parts = card.contributions(X)
    assert parts.index.equals(X.index)
    assert_allclose(parts.sum(axis=1), total(card, X), atol=1e-9)
    assert card.contributions(X[:0]).shape == (0, parts.shape[1]) and card.reasons(X[:0]).shape == (0, 4)
    if kind == "bounded":
        assert (parts["bounds"] > 0).any() and not parts["same"].any()


def test_a_label_changes_the_telling_and_no_prediction(cards):
    card, X = cards["two"]
    other = replace(card, label="yes")
    assert_array_equal(card.predict_proba(X), other.predict_proba(X))
    assert_array_equal(card.contributions(X), -other.contributions(X))
    assert card.contributions(X, "yes").equals(other.contributions(X))
    assert str(card).startswith("log-odds of y = no") and str(other).startswith("log-odds of y = yes")
    with pytest.raises(ValueError, match="label must be one of"):
        card.reasons(X, label="maybe")


@pytest.mark.parametrize("kind", ["two", "three", "poisson"])
def test_the_frame_is_enough_to_work_out_contributions(kind, cards):
    card, X = cards[kind]
    frame, parts = card.to_frame(), card.contributions(X)
    if kind == "three":
        assert frame["label"].unique().tolist() == [0, 1, 2]
        frame = frame[frame["label"] == 1]
    assert frame["term"].unique().tolist() == ["baseline", *parts.columns.drop(["same", "baseline"])]
    w, area = (frame[frame["term"] == name] for name in ("w", "area"))
    curve = np.interp(X.w, w["value"][:-1].astype(float), w["contribution"][:-1])
    assert_allclose(parts["w"], np.where(X.w.isna(), w["contribution"].iloc[-1], curve), atol=1e-12)
    assert_allclose(parts["area"], X.area.replace("mars", "(other)").map(area.set_index("value")["contribution"]))
    assert frame["contribution"].iloc[0] == parts["baseline"].iloc[0] and w["share"].sum() == pytest.approx(1)
    assert ("multiplier" in frame) == (kind == "poisson")


def test_a_pair_in_the_frame():
    frame = by_hand(pair=[[1, 2, 3], [4, 5, 6], [7, 8, 9]]).to_frame()
    cell = frame.query("term == 'job × age' and value == 'none' and second_value == 60")
    assert cell[["column", "second_column", "contribution"]].to_numpy().tolist() == [["job", "age", 5]]


def test_points_follow_the_lenders_formula(cards):
    card, X = cards["two"]
    chance = card.predict_proba(X)[:, 0]
    assert_allclose(card.total_points(X, 500, 10, 40), 500 + 40 * np.log2((1 - chance) / chance / 10))
    card, row = by_hand(), pd.DataFrame({"age": [20], "job": ["fixed"]})
    points = card.points().query("term == 'baseline' or value in (20, 'fixed')")["points"]
    assert points.sum() == pytest.approx(card.total_points(row)[0]) == 600 + 20 * np.log2(np.exp(1.5) / 50)
    for wrong in ({"odds": 0}, {"double": -20}, {"base": np.nan}, {"base": "600"}):
        with pytest.raises(ValueError, match=f"{next(iter(wrong))} must be"):
            card.points(**wrong)
    with pytest.raises(ValueError, match="not a class"):
        cards["poisson"][0].points()


def test_reasons_against_never_include_what_speaks_for_the_row():
    X = pd.DataFrame({"age": [18.5, 60, 60], "job": ["NONE", "none", "fixed"]}, list("abc"))
    assert by_hand().reasons(X, 3).fillna("").to_numpy().tolist() == [
        [
            "age is 18.5, which raises the odds of status = unpaid by 172%",
            "job is NONE, which raises the odds of status = unpaid by 65%",
            "",
        ],
        ["job is none, which raises the odds of status = unpaid by 65%", "", ""],
        ["", "", ""],
    ]
    lowers = by_hand().reasons(X, 1, direction="down").loc["c"].item()
    assert lowers == "age is 60, which lowers the odds of status = unpaid by 63%"
    for wrong in ({"n": 0}, {"n": 1.5}, {"direction": "left"}):
        with pytest.raises(ValueError, match="must be"):
            by_hand().reasons(X, **wrong)


def test_reasons_for_numbers_rates_and_pairs():
    X = pd.DataFrame({"age": [60], "job": ["none"]})
    assert by_hand(Quantity("cost"), pair=[[0, 0, 0], [0, 3, 0], [0, 0, 0]]).reasons(X, 2).iloc[0].tolist() == [
        "job is none and age is 60, which raises cost by 3.000",
        "age is 60, which lowers cost by 1.000",
    ]
    rate = by_hand(Rate("claims", exposure="years")).reasons(X, 1).iloc[0, 0]
    assert rate == "age is 60, which lowers claims per unit of years by 63%"


def test_reasons_quote_dates_gaps_and_unknown_levels(cards):
    card, X = cards["two"]
    card = card.with_curve("area", {"(other)": 9}).with_curve("x", {None: 8})
    told = card.reasons(X, 9, direction="both").map(lambda text: text.split(",")[0], na_action="ignore")
    assert told.iloc[0, :2].tolist() == ["area is mars", "x is missing"] and "w is 10000" in told.iloc[0].tolist()
    assert {"day is 2024-02-07", "the weekday of day is Wednesday"} <= set(told.iloc[1])
    written = by_hand().with_curve("age", {np.nan: 3}).reasons(pd.DataFrame({"age": ["NA", "20"], "job": "none"}))
    assert written.iloc[0, 0].startswith("age is missing,")


@pytest.mark.parametrize("kind", KINDS)
def test_the_first_reason_is_the_greatest_contribution(kind, cards):
    card, X = cards[kind]
    parts = card.contributions(X).drop(columns=["baseline", "bounds"], errors="ignore")
    greatest = parts.abs().to_numpy().argmax(1)
    for text, place, row in zip(card.reasons(X, direction="both")["reason 1"], greatest, parts.to_numpy(), strict=True):
        assert all(f"{name.split(':')[0]} is " in text for name in parts.columns[place].split(" × "))
        assert ("raises" in text) == (row[place] > 0)


def test_raising_a_whole_curve_gives_nobody_a_reason():
    card, X = by_hand(), pd.DataFrame({"age": [30, 50], "job": ["fixed", "none"]})
    assert card.with_curve("age", card.curve("age") + 5).reasons(X).equals(card.reasons(X))


@pytest.mark.parametrize(
    "values",
    [
        [1, 0, -3],
        np.array([1, 0, -3, 0]),
        {60: -3},
        {"60": -3},
        {60.0003: -3},
        pd.Series([1, 0, -3]),
        pd.Series([-3, 1], [60, 20]),
        pd.DataFrame({"value": [60, np.nan], "contribution": [-3, 0]}),
        lambda age: 2 - age / 20 if age < 60 else -3,
    ],
)
def test_each_way_to_give_a_curve(values):
    card = by_hand()
    new = card.with_curve("age", values)
    assert new.curve("age").tolist() == [1, 0, -3, 0] and card.curve("age").tolist() == [1, 0, -1, 0]
    assert new.decision_function(pd.DataFrame({"age": [50], "job": ["none"]})).item() == -2 - 1.5 + 0.5
    assert new.edits == ("age, in log-odds of status = unpaid: at 60 from -1.000 to -3.000.",) and not card.edits


@pytest.mark.parametrize(
    ("name", "values", "message"),
    [
        ("height", 0, "not in the model"),
        ("age", [1, 2], "needs 3 values"),
        ("age", np.zeros((3, 3)), "needs 3 values"),
        ("age", {30: 1}, "no point at 30. Its points are 20, 40, 60"),
        ("age", {20: 1, "20": 2}, "twice"),
        ("age", [1, np.nan, 0], "finite number at 40"),
        ("age", None, "finite number"),
        ("age", ["a", "b", "c"], "one number at each point"),
        ("age", pd.DataFrame({"a": [1]}), "needs the columns"),
        ("age", pd.DataFrame({"value": [20], "contribution": [1], "multiplier": [2]}), "disagree"),
        ("job", {"boss": 1}, "no point at 'boss'"),
    ],
)
def test_a_wrong_curve_is_refused(name, values, message):
    with pytest.raises(ValueError, match=message):
        by_hand().with_curve(name, values)


@pytest.mark.parametrize("kind", KINDS)
def test_an_edit_moves_one_term_and_drops_what_no_longer_holds(kind, cards, tmp_path):
    card, X = cards[kind]
    for column in card.encoder.columns:
        assert card.with_curve(column.name, card.curve(column.name)).edits == ()
        new = card.with_curve(column.name, card.curve(column.name) + 1)
        moved = (new.contributions(X) - card.contributions(X)).drop(columns="bounds", errors="ignore")
        assert_allclose(moved, np.tile(moved.columns == column.name, (len(X), 1)), atol=1e-12)
    assert type(new) is type(card) and new.scores is new.fidelity is new.spread is None
    assert "Edited by hand" in str(new) and "On held-out rows" not in str(new)
    if card.classes_ is None:
        with pytest.raises(ValueError, match="since its edits"):
            new.predict_interval(X)
    new.save(tmp_path / "card.pinfo")
    assert pi.load(tmp_path / "card.pinfo").contributions(X).equals(new.contributions(X))


def test_a_rate_is_edited_by_its_multipliers():
    card, X = by_hand(Rate("claims")), pd.DataFrame({"age": [40], "job": ["none"]})
    new = card.with_curve("age", pd.DataFrame({"value": [40], "multiplier": [3]}))
    assert_allclose(new.predict(X), 3 * card.predict(X))


def test_an_edit_of_one_class_leaves_the_others(cards):
    card, X = cards["three"]
    moved = card.with_curve("x", 0, label=2).decision_function(X) != card.decision_function(X)
    assert moved.any(0).tolist() == [False, False, True]


def test_a_point_that_training_never_met_is_printed_once_edited():
    assert "(missing)" not in str(by_hand()) and "(missing) → +2.000" in str(by_hand().with_curve("age", {None: 2}))


def test_a_broken_direction_is_refused_or_given_up():
    card = replace(by_hand(signs={"age": -1}), label="paid")
    assert card.monotone == card.with_curve("age", [0, 0, 2, -9]).monotone == {"age": 1}
    with pytest.raises(ValueError, match="from 40 to 60 the new curve would go the other way by 1"):
        card.with_curve("age", {60: -1})
    free = card.with_curve("age", {60: -1}, keep_monotone=False)
    assert free.monotone == {} and "no longer monotone" in free.edits[0] and card.monotone
    with pytest.raises(ValueError, match="from fixed to none"):
        by_hand(signs={"job": 1}).with_curve("job", {"none": -1})


@pytest.mark.filterwarnings("ignore:In column")
def test_an_edit_is_accepted_exactly_if_predictions_keep_the_direction():
    rng, verdicts = np.random.default_rng(0), []
    X = pd.DataFrame({"age": np.tile(np.arange(10, 71), 3), "job": np.repeat(["fixed", "none", "else"], 61)})
    for _ in range(30):
        card = by_hand(signs={"age": -1}, pair=rng.normal(size=(3, 3)))
        new = card.with_curve("age", -rng.uniform(0, 2, 3).cumsum(), keep_monotone=False)
        verdicts.append(bool((np.diff(new.decision_function(X).reshape(3, -1)) <= 1e-12).all()))
        assert bool(new.monotone) == verdicts[-1]
    assert 5 < sum(verdicts) < 25


@pytest.fixture(scope="module")
def lending(cards, data):
    return cards["two"][0], data[0], np.where(data[1] > 1, "yes", "no")


def test_the_protocol(cards):
    for kind in ("two", "poisson"):
        card, X = cards[kind]
        check_is_fitted(card)
        assert (is_classifier(card), is_regressor(card)) == (kind == "two", kind == "poisson")
        assert get_tags(card).input_tags.allow_nan
        assert card.feature_names_in_.tolist() == list(X) and card.n_features_in_ == 5
        for twin in (clone(card), pickle.loads(pickle.dumps(card))):
            assert twin is not card and type(twin) is type(card)
            assert_array_equal(twin.predict(X), card.predict(X))
    twin = copy.deepcopy(card)
    twin.feature_names_in_ = None  # as SHAP does
    assert not hasattr(twin, "feature_names_in_") and hasattr(card, "feature_names_in_")
    with pytest.raises(ValueError, match="no parameters"):
        card.set_params(pairs=0)


def test_fit_learns_nothing_and_says_so(lending):
    card, X, y = lending
    before = card.predict_proba(X)
    with pytest.warns(UserWarning, match="learns nothing"):
        assert_array_equal(card.fit(X, y[::-1]).predict_proba(X), before)
    with pytest.raises(ValueError, match="the card's classes are"):
        card.fit(X, y == "yes")


@pytest.mark.filterwarnings("ignore:A card is fixed")
def test_thresholds_and_calibration(lending):
    card, X, y = lending
    chance = card.predict_proba(X)[:, 1]
    for tuner in (
        TunedThresholdClassifierCV(card, cv="prefit", refit=False),
        TunedThresholdClassifierCV(card),
        TunedThresholdClassifierCV(FrozenEstimator(card)),
    ):
        assert_array_equal(tuner.fit(X, y).predict(X) == "yes", chance >= tuner.best_threshold_)
        assert "TunedThreshold" in estimator_html_repr(tuner)
    fixed = FixedThresholdClassifier(card, threshold=0.2)
    assert_array_equal(fixed.predict(X) == "yes", chance >= 0.2)
    assert_array_equal(fixed.fit(X, y).predict(X) == "yes", chance >= 0.2)
    for inner in (card, FrozenEstimator(card)):
        assert np.corrcoef(CalibratedClassifierCV(inner).fit(X, y).predict_proba(X)[:, 1], chance)[0, 1] > 0.95


def test_displays_and_inspection(lending, cards):
    card, X, y = lending
    chance = card.predict_proba(X)[:, 1]
    assert metrics.RocCurveDisplay.from_estimator(card, X, y).roc_auc == pytest.approx(metrics.roc_auc_score(y, chance))
    precision = metrics.PrecisionRecallDisplay.from_estimator(card, X, y).average_precision
    assert precision == pytest.approx(metrics.average_precision_score(y == "yes", chance))
    assert_array_equal(CalibrationDisplay.from_estimator(card, X, y).y_prob, chance)
    importances = permutation_importance(card, X, y, n_repeats=1, sample_weight=np.ones(len(y))).importances_mean
    assert importances[0] > 0.05 and importances[-1] == 0
    assert PartialDependenceDisplay.from_estimator(cards["poisson"][0], X, ["x"], grid_resolution=3).lines_.size == 1
    plt.close("all")
    rows = pd.DataFrame({"age": [20.0, 40, 60], "job": "none"})
    assert_allclose(partial_dependence(by_hand(Quantity("cost")), rows, ["age"])["average"], [[-0.5, -1.5, -2.5]])


def test_arrays_and_names_that_are_not_text():
    X = np.random.default_rng(0).normal(size=(150, 2))
    for rows in (X, pd.DataFrame(X, columns=pd.Index([("a", 1), "baseline"], tupleize_cols=False))):
        card = regressor(steps=2).fit(rows, X @ [3, 1]).compress(pairs=1)
        assert not hasattr(card, "feature_names_in_")
        assert_allclose(card.contributions(rows).sum(axis=1), card.predict(rows))
        assert card.reasons(rows, 1).notna().all(axis=None) and card.to_frame()["column"].nunique() == 2
        assert not card.with_curve(card.encoder.names[0], 0).contributions(rows).iloc[:, 0].any()
