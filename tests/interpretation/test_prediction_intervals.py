"""Prediction intervals, against the known noise of simulated tables."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from samples import classifier, regressor, table
from scipy import special, stats

import potential_info as pi
from potential_info.cli import main
from potential_info.features.encoding import fit_encoder
from potential_info.interpretation.noise import Candidates, fit_noise
from potential_info.interpretation.prediction_intervals import LOG_ODDS, quantiles_of, tails
from potential_info.plots.report import report_html
from potential_info.scorecard import card_of

OLD, NEW = slice(3000), slice(3000, None)


def inputs():
    rng = np.random.default_rng(0)
    return pd.DataFrame(rng.normal(size=(13_000, 4)), columns=["a", "b", "loud", "idle"]), rng


def held(ends, y):
    return ((ends["low"] <= y) & (y <= ends["high"])).to_numpy()


@pytest.fixture(scope="module")
def skewed():
    """A model, new rows and their outcomes. The noise grows with `loud`, which has no part in the mean."""
    X, rng = inputs()
    y = 2 * X.a + 2 * X.a * X.b + np.exp(X.loud / 2) * (rng.gamma(3, size=len(X)) - 3) / 2
    return regressor().fit(X[OLD], y[OLD]), X[NEW], y[NEW]


@pytest.mark.parametrize(("level", "within"), [(0.5, 0.03), (0.9, 0.02), (0.99, 0.007)])
def test_intervals_hold_their_share_of_new_outcomes(skewed, level, within):
    model, X, y = skewed
    for each in (model, model.compress(), model.compress(pairs=0)):
        assert held(each.predict_interval(X, level), y).mean() == pytest.approx(level, abs=within)


def test_they_follow_the_size_and_the_skew_of_the_noise(skewed):
    model, X, y = skewed
    ends, middle = model.predict_interval(X), model.predict(X)
    assert list(ends) == ["low", "high"] and ends.index.equals(X.index)
    assert held(ends, y)[X.loud > X.loud.quantile(0.8)].mean() > 0.85
    truth = np.exp(X.loud / 2) * np.diff(stats.gamma.ppf([0.05, 0.95], 3)) / 2
    assert np.median(abs(np.log((ends["high"] - ends["low"]) / truth))) < 0.15
    assert (ends["high"] - middle).mean() > 1.25 * (middle - ends["low"]).mean()


@pytest.mark.parametrize(("loss", "mean"), [("poisson", 0.3), ("poisson", 20), ("gamma", 5), ("tweedie", 0.3)])
def test_counts_and_costs_are_held_over_short_and_long_exposures(loss, mean):
    X, rng = inputs()
    X["years"] = rng.uniform(0.2, 3, len(X))
    rate = mean * np.exp(X.a / 2)
    counts = rng.poisson(rate * X.years)
    y = {"poisson": counts, "gamma": rng.gamma(2 * X.years, rate), "tweedie": rng.gamma(2 * counts, 100)}[loss]
    model = pi.PotentialRegressor(loss=loss, random_state=0).fit(X[OLD], y[OLD], exposure="years")
    X, y, expected = X[NEW], y[NEW], (rate * X.years)[NEW]
    for each in (model, model.compress()):
        ends = each.predict_interval(X, exposure="years")
        inside = held(ends, y)
        assert 0.88 < inside.mean() < 0.92 and ends["low"].min() >= 0
        assert min(inside[rows].mean() for rows in (X.years < 0.7, X.years > 2.5)) > 0.85
        assert inside[expected > expected.quantile(0.8)].mean() > 0.85
    assert model.predict_interval(X).equals(model.predict_interval(X, exposure=np.ones(len(X))))
    assert not model.predict_interval(X, exposure=np.zeros(len(X))).any(axis=None)


def test_intervals_keep_to_the_bounds_and_grow_with_the_level():
    X, z = table(1500)
    model = regressor().fit(X, z.clip(0, 4))
    levels = [1e-9, *np.linspace(0.02, 0.98, 25), 0.9999, 1 - 1e-15]
    ends = np.array([model.predict_interval(X[:200], level) for level in levels])
    assert ends.min() == 0 and ends.max() == 4 and (ends[..., 0] <= ends[..., 1]).all()
    assert (np.diff(ends, axis=0) * [-1, 1] >= -1e-12).all()


def test_the_tails_never_leave_out_more_than_was_asked():
    piles = np.random.default_rng(0).dirichlet([0.2, 0.2, 1], 500)[:, :2]
    for level in (0.3, 0.8, 0.95):
        left_out = tails(piles, level)
        assert left_out.min() >= 0 and left_out.sum(1).max() <= 1 - level + 1e-12


def test_quantiles_are_numpys_and_follow_the_weights():
    ratios, middle = np.random.default_rng(0).normal(size=4000), abs(LOG_ODDS) < 4
    shares, weight = special.expit(LOG_ODDS[middle]), 1 + 4.0 * (ratios > 0)
    plain = np.quantile(ratios, shares, method="weibull")
    assert quantiles_of(ratios, np.ones(4000))[middle] == pytest.approx(plain, abs=1e-3)
    weighted = np.quantile(ratios, shares, weights=weight, method="inverted_cdf")
    assert quantiles_of(ratios, weight)[middle] == pytest.approx(weighted, abs=0.02)


def test_even_noise_seldom_gets_a_column_and_a_wild_row_changes_little():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(200, 20)))
    encoder, drivers = fit_encoder(X), [rng.normal(size=200)]
    candidates = Candidates(encoder.columns, values := encoder.read(X))
    assert np.mean([bool(fit_noise(candidates, drivers, r)[0].columns.terms) for r in rng.normal(size=(60, 200))]) < 0.2
    residuals = rng.normal(size=200)
    clean, wild = (
        fit_noise(candidates, drivers, r)[0](values, drivers) for r in (residuals, np.r_[1e9, residuals[1:]])
    )
    assert np.median(wild / clean) == pytest.approx(1, abs=0.1)


@pytest.mark.filterwarnings("ignore:The networks collapsed")
@pytest.mark.parametrize(("rows", "settings"), [(8, {}), (400, {"n_networks": 2})])
def test_a_tiny_table_a_few_folds_and_a_constant_give_finite_intervals(rows, settings):
    X, z = table(rows)
    assert np.isfinite(regressor(**settings).fit(X, z).predict_interval(X, 0.999)).all(axis=None)
    assert regressor(**settings).fit(X, 0 * z + 3).predict_interval(X).to_numpy() == pytest.approx(3)


def test_a_saved_model_gives_the_same_intervals_and_reports_their_width(skewed, tmp_path):
    model, X, _ = skewed
    model.save(tmp_path / "model.pinfo")
    again = pi.load(tmp_path / "model.pinfo")
    assert again.predict_interval(X, 0.8).equals(ends := model.predict_interval(X, 0.8)) and ends.notna().all(axis=None)
    assert again.compress(pairs=0).predict_interval(X).equals(model.compress(pairs=0).predict_interval(X))
    line = report_html(again).partition('id="intervals"')[2].partition("</p>")[0]
    width = float(line.partition("typically <strong>")[2].partition("<")[0])
    assert width == pytest.approx(np.median(np.diff(model.predict_interval(X))), rel=0.05) and "loud" in line


def test_what_has_no_interval_says_why(skewed):
    X, z = table()
    for cause, model in {
        "Only a number": classifier(steps=2).fit(X, z > 0),
        "validation=0": regressor(steps=2, validation=0).fit(X, z),
    }.items():
        for each in (model, model.compress()):
            with pytest.raises(ValueError, match=cause):
                each.predict_interval(X)
    model, X, _ = skewed
    for level in (0, 1, 90, "0.9", np.nan, None):
        with pytest.raises(ValueError, match="between 0 and 1"):
            model.predict_interval(X, level)
    with pytest.raises(ValueError, match="counts or costs"):
        model.predict_interval(X, exposure=np.ones(len(X)))
    older = replace(model.fitted_, findings=replace(model.fitted_.findings, spreads={}))  # as format 1 is migrated
    with pytest.raises(ValueError, match=r"release 0\.1\.0"):
        card_of(older).predict_interval(X)


def test_the_command_line_adds_the_ends_over_each_rows_exposure(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    X, rng = inputs()
    X = X[:400].assign(years=rng.uniform(0.5, 3, 400))
    claims = pd.Series(rng.poisson(5 * X.years * np.exp(X.a / 2)), name="claims")
    model = regressor(loss="poisson", steps=4).fit(X, claims, exposure="years")
    model.save("model.pinfo")
    X.to_csv("new.csv", index=False)
    assert main(["predict", "model.pinfo", "new.csv", "--interval", "0.8", "--out", "out.csv"]) == 0
    written = pd.read_csv("out.csv")[["predicted_claims_low", "predicted_claims_high"]]
    assert written.to_numpy() == pytest.approx(model.predict_interval(X, 0.8, exposure="years").to_numpy(), rel=1e-4)
    classifier(steps=2).fit(X, claims > 8).save("model.pinfo")
    assert main(["predict", "model.pinfo", "new.csv", "--interval", "0.8"]) == 1
    assert "Only a number" in capsys.readouterr().err
    with pytest.raises(SystemExit):
        main(["predict", "model.pinfo", "new.csv", "--interval", "90"])
    assert "between 0 and 1" in capsys.readouterr().err
