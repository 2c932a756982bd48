"""Repeated rows, wild values and long tails: each kind, over seeded tables."""

import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from samples import classifier, regressor, table
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import potential_info as pi
from potential_info.features.dtypes import tidy
from potential_info.features.leakage import giveaways
from potential_info.features.observations import DataWarning

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
SEEDS = range(4)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("key", ["label", "number", "label and a weekday"])
def test_independent_rows_are_all_learned_when_one_column_determines_another(key, seed):
    rng = np.random.default_rng(seed)
    cities = rng.integers(20, 70)
    city, rate = rng.integers(cities, size=4000), rng.choice([0, 0.4], cities)
    X = pd.DataFrame({"city": city if key == "number" else [f"c{k}" for k in city], "state": city // 5})
    if "weekday" in key:
        X["day"] = rng.choice(list("mtwrfsu"), 4000)
    y = rng.random(4000) < rate[city]
    model = classifier().fit(X, y)
    assert model.rows_ == {"used": 4000, "repeated": 0}
    assert model.scores_.loc["constant", "accuracy"] == pytest.approx(1 - y.mean())
    chance = model.predict_proba(X)[:, 1]
    assert chance[rate[city] > 0].mean() - chance[rate[city] == 0].mean() > (0.1 if key == "number" else 0.3)


def test_a_label_that_settles_the_target_is_learned():
    rng = np.random.default_rng(0)
    product, fragile = rng.integers(80, size=3000), rng.random(80) < 0.5
    X = pd.DataFrame({"product": [f"p{k}" for k in product], "price": rng.permutation(80)[product]})
    with pytest.warns(DataWarning, match="product may give"):
        assert classifier().fit(X, fragile[product]).score(X, fragile[product]) == 1


@pytest.mark.parametrize("make", [classifier, regressor])
@pytest.mark.parametrize("repeat", ["oversampled", "joined"])
@pytest.mark.parametrize("levels", [2, 3])
@pytest.mark.slow
def test_copied_categories_seldom_look_real(make, repeat, levels):
    alarms = []
    for seed in range(10):
        rng = np.random.default_rng(seed)
        X, y = pd.DataFrame(rng.integers(levels, size=(250, 5))).astype("category"), rng.normal(size=250) + 2
        y += 2 * (X[0] == 0)
        rows = (
            rng.integers(250, size=1500) if repeat == "oversampled" else np.arange(250).repeat(rng.integers(1, 9, 250))
        )
        found = make().fit(X.iloc[rows], (y > 3 if make is classifier else y)[rows]).explain().table["detected"]
        assert found[0]
        alarms += [*found.drop(0)]
    assert np.mean(alarms) <= 0.1


def test_an_oversampled_rare_class_inflates_no_score():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(1000, 6)), np.arange(1000) < 60
    rows = np.r_[np.arange(1000), rng.integers(60, size=900)]
    model = classifier().fit(X[rows], y[rows])
    assert model.rows_["repeated"] == 900 and model.scores_.loc["networks", "accuracy"] < 0.65


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("factor", [10, -100, 1e9])
def test_a_wild_target_is_scored_survived_and_named(factor, seed):
    X, z = table(600, seed)
    y, row = z + 50, 100 + seed
    y[row] *= factor
    with pytest.warns(DataWarning, match=f"in row {row} "):
        model = regressor().fit(X, y)
    assert model.scores_.loc["constant", "rmse"] == pytest.approx(y.std(ddof=0))
    assert model.explain().table.loc["x", "effect"] == pytest.approx(2, abs=0.35)
    assert f"in row {row} " in model.explain().summary[0]


def test_far_targets_that_a_column_accounts_for_are_believed():
    X, z = table(2000)
    X.loc[:11, "area"] = "penthouse"
    y = z + 500 * (X.area == "penthouse")
    with warnings.catch_warnings(action="error", category=DataWarning):
        assert regressor().fit(X, y).predict(X[:12]).min() > 300


def test_a_fold_whose_networks_all_failed_is_scored_too():
    X, z = table()
    wreck = lambda weights, layer, step: weights.new_tensor([0.0, np.inf] + [1.0] * 6)[:, None, None]  # noqa: E731
    scores = regressor(method=wreck, steps=6).fit(X, z).scores_
    assert scores.loc["constant", "rmse"] == pytest.approx(z.std(ddof=0)) and np.isfinite(scores).all().all()


@pytest.mark.filterwarnings("ignore:.*give the target away")
@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("tail", ["lognormal", "pareto", "both sides"])
def test_a_line_is_followed_along_a_long_tail(tail, seed):
    rng = np.random.default_rng(seed)
    draws = {
        "lognormal": rng.lognormal(0, 1.5, 2000),
        "pareto": rng.pareto(1.5, 2000),
        "both sides": rng.standard_t(2, 2000),
    }
    X = pd.DataFrame({"x": draws[tail], "noise": rng.lognormal(size=2000)})
    y = 3 * X.x + rng.normal(0, 0.3, 2000)
    assert pi.PotentialRegressor(random_state=0).fit(X, y).score(X, y) > 0.98


@pytest.mark.parametrize("wild", [9999, -1e30])
def test_a_wild_input_spoils_nothing(wild):
    X, z = table(600)
    clean = regressor().fit(X, z).scores_.loc["networks", "r2"]
    X.loc[3, "x"] = wild
    assert regressor().fit(X, z).scores_.loc["networks", "r2"] > clean - 0.03


@pytest.mark.parametrize("classes", [None, 2, 3])
def test_the_linear_baseline_is_scikit_learns(classes):
    X, z = table(3000)
    X["debt"] = np.random.default_rng(1).lognormal(0, 1.3, 3000)
    z += X.debt / 2
    X["w"] = X.w.mask(np.arange(3000) % 9 == 0)
    numbers = make_pipeline(SimpleImputer(add_indicator=True), StandardScaler())
    columns = make_column_transformer((OneHotEncoder(), ["area"]), remainder=numbers)
    if classes:
        y, make, theirs, measure = pd.qcut(z, classes, labels=False), classifier, LogisticRegression(), "neg_log_loss"
    else:
        y, make, theirs, measure = z, regressor, LinearRegression(), "neg_root_mean_squared_error"
    expected = -cross_val_score(make_pipeline(columns, theirs), X, y, cv=KFold(8), scoring=measure).mean()
    scores = make(steps=2).fit(X, y).scores_
    assert scores.filter(like="regression", axis=0).iloc[0]["log_loss" if classes else "rmse"] == pytest.approx(
        expected, rel=0.01
    )


def test_intervals_of_categories_hold_the_truth():
    covered = []
    for seed in range(10):
        rng = np.random.default_rng(seed)
        X = pd.DataFrame({count: rng.integers(count, size=1000) for count in (3, 4, 6, 12, 40)})
        effect = np.array([-0.5, 0, 0.5])[X[3]]
        found = regressor().fit(X.astype("category"), effect + rng.normal(size=1000)).explain().table
        truth = pd.Series({3: effect.std()}).reindex(found.index, fill_value=0)
        assert found["low"][3] > 0.2 and (found["high"] - found["low"]).max() < 0.3
        covered += [*truth.between(found["low"], found["high"])]
    assert np.mean(covered) >= 0.9


@pytest.mark.parametrize(("sign", "top"), [(1, None), (-1, None), (1, 3)])
def test_predictions_keep_to_the_targets_sign_and_ceiling(sign, top, tmp_path):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2000, 3))
    y = sign * rng.poisson(np.exp(X[:, 0] + X[:, 1] - 1)).clip(0, top)
    model = regressor().fit(X, y)
    model.save(tmp_path / "model")
    for predictor in (model, model.compress(), pi.load(tmp_path / "model")):
        predicted = sign * predictor.predict(3 * X)
        assert predicted.min() == 0 and (top is None or predicted.max() <= top)
    assert_allclose(model.contributions(3 * X).sum(axis=1), model.predict(3 * X), atol=1e-9)


def test_class_weights_leave_the_constant_alone():
    X, z = table(1000)
    scores = classifier(class_weight={True: 9, False: 1}).fit(X, z > 2).scores_
    assert scores.loc["constant", "accuracy"] == pytest.approx((z <= 2).mean())


def test_a_giveaway_is_named_in_python_in_the_report_and_after_loading(tmp_path):
    X, z = table()
    with pytest.warns(DataWarning, match="tax may give the target away") as caught:
        model = regressor().fit(X.assign(tax=np.exp(z), same=1), z)
    assert caught[0].filename == __file__
    model.save(tmp_path / "model")
    model.report(tmp_path / "report.html")
    summary = " ".join(pi.load(tmp_path / "model").explain().summary)
    assert "tax may give" in summary and "left out: same (constant)" in summary
    assert "tax may give" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_giveaways_are_told_from_strong_predictors():
    def found(columns, y):
        return giveaways(tidy(pd.DataFrame(columns)), y.to_numpy(), classify=y.dtype != float)

    rng = np.random.default_rng(1)
    amount, noise = pd.Series(np.sort(rng.lognormal(size=1000))), rng.normal(size=(3, 1000))
    fair = {"strong": np.log(amount) + noise[0] / 2, "noise": noise[1], "coin": noise[2] > 0, "same": 1}
    unfair = {"log": np.log(amount), "inverse": 1 / amount, "near": amount * (1 + noise[0] / 20), "line": range(1000)}
    assert found(fair | unfair, amount) == list(unfair)
    for big in (amount > 1, amount > 8):
        unfair = {"recoded": big.map({True: "a", False: "b"}), "filled": fair["strong"].where(big), "amount": amount}
        assert found(fair | unfair, big) == list(unfair)
    assert found(fair | {"near": (amount > 1) ^ (noise[0] > 2)}, amount > 1) == ["near"]
    assert found(rng.normal(size=(12, 2000)), pd.Series([0, 1] * 6)) == []
