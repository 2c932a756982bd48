"""Explanations against truths that we made up. `benchmarks/trust.py` measures the rates on many more data sets."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from samples import classifier, regressor, table
from scipy.special import logit
from sklearn.datasets import load_breast_cancer, load_wine

import potential_info as pi

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
COLUMNS = ["effect", "low", "high", "importance", "detected", "shape", "collective", "correlation", "relative"]


def test_the_other_class_turns_the_signs():
    X, z = table()
    y = pd.Series(np.where(z > 0, "stay", "leave"), name="choice")
    model = classifier().fit(X, y)
    stay, leave = model.explain(), model.explain("leave")
    assert "choice = stay" in repr(stay) and "choice = leave" in leave._repr_html_()
    assert leave.table.dtypes.equals(stay.table.dtypes)
    signed = ["effect", "collective", "correlation"]
    assert_allclose(leave.table.loc[["x", "w"], [*signed, "low"]], -stay.table.loc[["x", "w"], [*signed, "high"]])
    assert (stay.table["shape"]["x"], leave.table["shape"]["x"]) == ("rises", "falls")
    assert leave.table.loc["area"].equals(stay.table.loc["area"])  # three levels have no direction
    assert_allclose(leave.curve("area")[["contribution", "low"]], -stay.curve("area")[["contribution", "high"]])
    assert stay.table["correlation"]["w"] == pytest.approx(X.w.corr(z > 0))
    with pytest.raises(ValueError, match="label must be one of"):
        model.explain("go")


@pytest.mark.parametrize("classes", [2, 5])
def test_contributions_sum_to_the_log_odds_of_each_class(classes):
    X, z = table(600)
    X.index += 1000
    model = classifier().fit(X, pd.qcut(z, classes, labels=False))
    for label, p in zip(model.classes_, model.predict_proba(X).T, strict=True):
        reasons = model.contributions(X, label)
        pairs = [" × ".join(pair) for pair in model.compress().pairs]
        assert list(reasons) == [*X, *pairs, "baseline", "interactions"] and reasons.index.equals(X.index)
        assert_allclose(reasons.sum(axis=1), logit(p), atol=1e-8)
        assert list(model.explain(label).table) == COLUMNS
    assert model.explain(0).table["effect"]["x"] < -1 and model.explain().table["effect"]["x"] > 1
    assert (model.compress().predict(X) == model.predict(X)).mean() > 0.75


def test_table_curves_scorecard_and_contributions_tell_one_story_in_the_targets_units():
    X, z = table(2000)
    model = pi.PotentialRegressor(random_state=0).fit(X, 1000 * z + 5e4)
    why, reasons = model.explain(), model.contributions(X)
    assert_allclose(why.table["effect"][["x", "w"]], [2000, -1000], atol=150)
    assert_allclose(reasons.sum(axis=1), model.predict(X))
    assert_allclose(model.compress().predict(X), model.predict(X) - reasons["interactions"])
    assert_allclose(reasons[list(X)].std(ddof=0), why.table["importance"][list(X)], rtol=1e-4)
    assert why.fidelity == pytest.approx(1 - reasons["interactions"].var() / model.predict(X).var(), abs=0.005)
    curve, levels = why.curve("w"), why.curve("area").set_index("value")["contribution"]
    assert_allclose(np.interp(X.w, curve["value"], curve["contribution"]), reasons["w"], atol=0.01)
    assert_allclose(levels[X.area], reasons["area"], atol=0.01)
    assert ((curve["low"] <= curve["contribution"]) & (curve["contribution"] <= curve["high"])).all()
    assert f"n → +{levels['n']:,.0f}" in str(model.compress()) and "compressed" in str(model.compress())


def test_a_u_shape_is_not_no_effect():
    X, _ = table(1000)
    y = X.x**2 + np.random.default_rng(1).logistic(size=1000) > 1
    first = classifier().fit(X, y).explain().table.iloc[0]
    assert (first.name, first["shape"], first["detected"]) == ("x", "bends", True)


def test_xor_leads_with_low_fidelity_and_the_right_pair():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(2000, 8)), columns=list("abcdefgh"))
    y = (X.c > 0) ^ (X.f > 0)
    model = pi.PotentialClassifier(random_state=0).fit(X[:1000], y[:1000])
    why = model.explain()
    assert model.score(X[1000:], y[1000:]) > 0.9 and why.fidelity < 0.3
    assert why.interactions.iloc[0, :2].tolist() == ["c", "f"]
    assert "Fidelity is low" in why.summary[0] and "c with f" in why.summary[1] and "not causes" in why.summary[-1]


def test_intervals_cover_and_noise_is_seldom_detected():
    truth, covered, alarms = np.array([1, -0.5, 0.5, 0, 0, 0, 0, 0]), [], []
    for seed in range(25):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(400, 8))
        found = classifier().fit(X, X @ truth + rng.logistic(size=400) > 0).explain().table.sort_index()
        covered += [*((found["low"] <= truth) & (truth <= found["high"]))[:3]]
        alarms += [*found["detected"][3:]]
    assert np.mean(covered) >= 0.9 and np.mean(alarms) <= 0.05


@pytest.mark.parametrize("seed", range(3))
def test_intervals_on_a_linear_truth_are_those_of_least_squares(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(2000, 5)) + rng.normal(size=(2000, 1))
    y = X @ [1, -0.5, 0.2, 0, 0] + rng.normal(size=2000)
    design = np.c_[X / X.std(0), np.ones(2000)]
    slopes, (squares,), *_ = np.linalg.lstsq(design, y)
    reach = 1.96 * np.sqrt(np.linalg.inv(design.T @ design).diagonal() * squares / (2000 - 6))[:5]
    found = pi.PotentialRegressor(random_state=0).fit(X, y).explain().table.sort_index()
    assert_allclose(found["low"], slopes[:5] - reach, atol=reach.min() / 4)
    assert_allclose(found["high"], slopes[:5] + reach, atol=reach.min() / 4)


def test_noise_with_200_levels_ranks_below_real_causes():
    X, z = table(2000)
    X["shop"] = [f"shop {i}" for i in np.random.default_rng(1).integers(200, size=2000)]
    found = pi.PotentialClassifier(random_state=0).fit(X, z > 0).explain().table
    assert found.index[-1] == "shop" and not found["detected"]["shop"]


def test_a_column_given_twice_is_still_detected():
    X, z = table()
    assert classifier().fit(X.assign(again=2 * X.x), z > 0).explain().table["detected"][["x", "again"]].all()


@pytest.mark.parametrize("kind", ["numbers", "categories", "uneven copies with their own ids"])
def test_copied_records_do_not_make_noise_look_real(kind):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.choice(list("ab"), (200, 10)) if kind == "categories" else rng.normal(size=(200, 10)))
    copies = np.arange(200).repeat(rng.integers(1, 12, 200) if "uneven" in kind else 8)
    X, y = X.iloc[copies].assign(id=np.arange(len(copies))), rng.integers(2, size=200)[copies]
    model = classifier().fit(X, y)
    assert model.rows_["used"] - model.rows_["repeated"] == 200
    assert model.scores_["accuracy"]["networks"] < 0.6 and model.explain().table["detected"].sum() <= 1


@pytest.mark.parametrize("noisy", [True, False])
def test_a_table_of_a_few_categories_fits_well(noisy):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"a": rng.choice(list("pq"), 3000), "b": rng.choice(list("rst"), 3000)})
    p = np.where((X.a == "p") ^ (X.b == "r"), 0.85, 0.2) if noisy else (X.b == "r") * 1.0
    model = classifier().fit(X, rng.random(3000) < p)
    assert abs(model.predict_proba(X)[:, 1] - p).max() < 0.07 and model.explain().table["detected"].any()


def test_the_default_method_halves_the_strong_weights_at_no_loss():
    X, y = pi.datasets.load("credit")
    models = [
        pi.PotentialClassifier(method, n_networks=24, random_state=0).fit(X, y) for method in (None, pi.Conventional())
    ]
    ours, plain = (m.history_.measures["strong_share"][m.frames_[m.kept_], m.kept_, 1:-1].mean() for m in models)
    assert ours <= plain / 2
    assert models[0].scores_["log_loss"]["networks"] < 1.005 * models[1].scores_["log_loss"]["networks"]


def test_explaining_a_wide_table_takes_bounded_memory():
    X = np.random.default_rng(0).normal(size=(20_000, 350))
    model = regressor(steps=2).fit(X[:300], X[:300, 0])
    tracemalloc.start()
    reasons = model.contributions(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3 * reasons.to_numpy().nbytes


def test_names_stay_text():
    X, z = table()
    model = classifier().fit(X.set_axis(["<b>x</b>", "$a$", "売" * 80], axis=1), z > 0)
    for page in (model.explain()._repr_html_(), model.compress()._repr_html_()):
        assert "<b>" not in page and "$a$" not in page and "&lt;b&gt;x" in page and "売" * 80 in page


def test_a_noiseless_interaction_does_not_make_every_column_look_real():
    X = np.random.default_rng(0).normal(size=(600, 5))
    assert not regressor().fit(X, X[:, 1] * X[:, 2]).explain().table["detected"][["x0", "x3", "x4"]].any()


def test_a_fitted_model_shows_its_scores():
    X, z = table()
    assert "logistic regression" in classifier().fit(X, z > 0)._repr_mimebundle_()["text/html"]


@pytest.mark.parametrize("load", [load_wine, load_breast_cancer])
def test_something_is_detected_when_columns_stand_in_for_each_other(load):
    X, y = load(return_X_y=True, as_frame=True)
    found = classifier().fit(X.assign(noise=np.random.default_rng(0).normal(size=len(X))), y).explain().table
    assert found["detected"][:5].any() and not found["detected"]["noise"]


def test_bands_hold_bent_curves():
    truths, held = {"bowl": lambda x: 0.75 * x**2, "wave": lambda x: np.sin(2 * x)}, []
    for seed in range(12):
        rng = np.random.default_rng(seed)
        X = pd.DataFrame(rng.uniform(-2, 2, (500, 2)), columns=list(truths))
        y = sum(truth(X[name]) for name, truth in truths.items()) + rng.logistic(size=len(X)) > 1
        why = pi.PotentialClassifier(random_state=seed, verbose=False).fit(X, y).explain()
        for name, truth in truths.items():
            band = why.curve(name).iloc[1:-1]  # an outer knot also stands for the rows beyond it
            held += list((truth(band["value"]) - truth(X[name]).mean()).between(band["low"], band["high"]))
    assert np.mean(held) > 0.9
