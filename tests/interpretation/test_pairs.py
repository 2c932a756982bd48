"""Pairs as terms of the explanation and the card."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from samples import classifier, regressor
from scipy.special import logit

from potential_info.features.encoding import fit_encoder
from potential_info.interpretation.design import DENSE_FROM, Inputs


@pytest.fixture(scope="module")
def shifts():
    """Demand has two peaks on working days and one on others. Heat adds to it, and wind does nothing."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"hour": rng.integers(24, size=4000), "workday": rng.choice(["no", "yes"], 4000, p=[0.3, 0.7])})
    X = X.assign(heat=rng.normal(20, 5, 4000) + X.hour / 4, wind=rng.exponential(size=4000))
    peaks = np.where(X.workday == "yes", X.hour.isin([8, 17]) * 100, X.hour.between(11, 15) * 60)
    return X, regressor().fit(X, 200 + peaks + 3 * X.heat + rng.normal(0, 10, 4000))


def test_a_pair_is_found_named_and_summed(shifts):
    X, model = shifts
    why, card, parts = model.explain(), model.compress(), model.contributions(X)
    assert list(why.interactions) == ["first", "second", "strength", "detected"]
    assert why.interactions.query("detected")[["first", "second"]].to_numpy().tolist() == [["hour", "workday"]]
    assert card.pairs == [("hour", "workday")] and "hour with workday" in " ".join(why.summary)
    assert list(parts) == [*X, "hour × workday", "baseline", "interactions"]
    assert_allclose(parts.sum(axis=1), model.predict(X))
    assert_allclose(card.predict(X), parts.drop(columns="interactions").sum(axis=1))
    assert why.interactions["strength"][0] == pytest.approx(parts["hour × workday"].std(ddof=0))
    assert "hour, where workday is yes" in str(card)


def test_a_surface_is_pure_and_gives_the_contributions(shifts):
    X, model = shifts
    pair = model.explain().pair("workday", "hour")
    assert list(pair) == ["first", "second", "contribution", "share"] and pair["share"].sum() == pytest.approx(1)
    values = pair.set_index(["first", "second"])["contribution"]
    rows = model.contributions(X)["hour × workday"]
    assert_allclose(values.loc[list(zip(X.workday, X.hour, strict=True))], rows, atol=1e-9)
    for name in ("hour", "workday"):
        assert_allclose(rows.groupby(X[name]).mean(), 0, atol=1e-4)
    assert not model.contributions(X.head(1).assign(workday="strike"))["hour × workday"].any()


def test_a_curve_is_the_same_with_and_without_pairs(shifts):
    X, model = shifts
    parts, output, why = model.contributions(X), model.predict(X), model.explain()
    assert_allclose(model.compress(pairs=0).predict(X), parts[[*X, "baseline"]].sum(axis=1))
    assert_allclose(why.curve("hour").set_index("value")["contribution"][X.hour], parts["hour"], atol=1e-3)
    for pairs in (0, "auto", 3, [("wind", "heat")]):
        card = model.compress(pairs=pairs)
        assert card.fidelity == pytest.approx(1 - np.var(output - card.predict(X)) / output.var(), abs=1e-4)
        assert ("compressed" in card.scores.index) == (pairs == "auto")
    assert why.fidelity == model.compress(pairs=0).fidelity < 0.8 < 0.98 < model.compress().fidelity


@pytest.mark.parametrize("pairs", [-1, 1.5, "all", ("hour", "workday"), [("hour", "rain")], [("hour", "hour")]])
def test_bad_pairs_are_refused(shifts, pairs):
    with pytest.raises(ValueError, match="pair"):
        shifts[1].compress(pairs=pairs)


def test_the_card_gives_each_group_its_rate():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"sex": rng.choice(["f", "m"], 2000), "deck": rng.choice(["1", "2", "3"], 2000)})
    rates = {"f1": 0.95, "f2": 0.9, "f3": 0.45, "m1": 0.35, "m2": 0.15, "m3": 0.15}
    y = rng.random(2000) < (X.sex + X.deck).map(rates)
    model = classifier().fit(X, y)
    assert_allclose(model.compress().predict_proba(X)[:, 1], y.groupby(X.sex + X.deck).transform("mean"), atol=0.03)
    assert "sex with deck" in " ".join(model.explain().summary)
    assert_allclose(
        model.explain(False).pair("sex", "deck")["contribution"], -model.explain().pair("sex", "deck")["contribution"]
    )


@pytest.mark.parametrize("classes", [2, 3])
def test_columns_that_act_only_together_are_not_called_noise(classes):
    rng = np.random.default_rng(classes)
    X = pd.DataFrame(rng.normal(size=(2500, 30)))
    y = pd.qcut(2 * X[11] * X[23] + rng.logistic(size=2500), classes, labels=False)
    model = classifier().fit(X, y)
    why = model.explain()
    assert why.interactions.iloc[0][["first", "second", "detected"]].tolist() == [11, 23, True]
    assert why.table["detected"][[11, 23]].all() and why.table["detected"].sum() <= 4
    assert_allclose(model.contributions(X).sum(axis=1), logit(model.predict_proba(X)[:, -1]), atol=1e-6)
    assert model.compress().score(X, y) > model.score(X, y) - 0.03


@pytest.mark.parametrize("make", [classifier, regressor])
def test_additive_truths_get_few_pairs(make):
    detected, kept = [], []
    for seed in range(6):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(1000, 6)) + 0.7 * rng.normal(size=(1000, 1))
        z = X[:, 0] + np.sin(2 * X[:, 1]) - (X[:, 2] > 0) + rng.logistic(size=1000)
        model = make().fit(X, z > 0 if make is classifier else z)
        detected += [*model.explain().interactions["detected"]]
        kept.append(len(model.compress().pairs))
    assert len(detected) >= 60 and np.mean(detected) <= 0.05 and np.median(kept) == 0


def test_pairs_are_chosen_without_held_out_rows_too():
    X = np.random.default_rng(0).uniform(-1, 1, (1000, 4))
    card = regressor(validation=0, steps=60).fit(X, X[:, 0] + 2 * X[:, 1] * X[:, 3]).compress()
    assert card.pairs == [("x1", "x3")] and card.fidelity > 0.97


def test_a_pair_is_found_in_a_long_table():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(36_000, 8))
    model = regressor().fit(X, X[:, 5] * X[:, 7] + rng.normal(size=len(X)))
    assert model.compress().pairs[0] == ("x5", "x7") and model.compress().fidelity > 0.9


def test_the_gram_matrix_of_a_wide_table():
    rng = np.random.default_rng(0)
    table, weight = pd.DataFrame(rng.normal(size=(1500, DENSE_FROM))), rng.random(1500)
    encoder = fit_encoder(table, curves=False)
    dense = np.c_[np.ones(1500), encoder.inputs(encoder.read(table))]
    assert_allclose(Inputs(encoder.columns, encoder.read(table)).gram(weight), dense.T * weight @ dense, atol=1e-3)
