"""Counts and costs: their losses, exposure, totals and multipliers, from the kernel to the command line."""

import numpy as np
import pandas as pd
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import TweedieRegressor
from sklearn.metrics import d2_tweedie_score, mean_tweedie_deviance

import potential_info as pi
from potential_info.cli import main
from potential_info.engine.families import LOG_FAMILIES
from potential_info.engine.fused import FusedObjective
from potential_info.engine.objective import Objective, Rows
from potential_info.features.observations import Encoded, Observations
from potential_info.model.baseline import linear_logits, plain_encoder
from potential_info.model.folds import Folds
from potential_info.networks import Architecture

LOSSES = list(LOG_FAMILIES)


def policies(loss="poisson", rows=2000, seed=0, twist=0.8):
    """A table with its `years`, the claims, and their true yearly rate."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(rows, 3)), columns=["power", "bonus", "shoe"])
    X = X.assign(zone=rng.choice(["town", "hills"], rows), years=rng.uniform(0.1, 2, rows).round(3))
    town = X.zone == "town"
    rate = np.exp(0.4 * X.power + town * np.log(2) + twist * X.bonus * (town - 0.5))
    counts = rng.poisson(rate * X.years)
    costs = {"tweedie": rng.gamma(2 * counts, 50), "gamma": rng.gamma(4 * X.years, 25 * rate)}
    return X, pd.Series(costs.get(loss, counts), name="claims"), rate * (100 if loss in costs else 1)


def fit(X, y, loss="poisson", **more):
    return pi.PotentialRegressor(loss=loss, random_state=0, verbose=False).fit(X, y, **more)


@pytest.fixture(scope="module", params=LOSSES)
def case(request):
    X, y, _ = policies(request.param)
    return fit(X, y, request.param, exposure="years"), X, y


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("z", [-500, -20.5, -3, 0, 3, 20.5, 500])
def test_the_kernel_follows_torch_and_stays_finite_however_far_a_network_strays(loss, z):
    architecture, rows = Architecture((1, 1), output=loss), Rows.of([range(4)])
    x, y = torch.zeros(4, 1), torch.tensor([[1e-6 if loss == "gamma" else 0.0], [0.3], [1.0], [4000.0]])
    stack, ours, theirs = torch.tensor([[0.0, z]]), torch.empty(1, 2), torch.empty(1, 2)
    fused = FusedObjective(architecture, x, y)(stack, rows, gradient=ours)
    assert_allclose(fused, Objective(architecture, x, y)(stack, rows, gradient=theirs), rtol=1e-5)
    assert_allclose(ours, theirs, rtol=1e-5)
    assert ours.square().isfinite().all() and (ours[0, 1] > 0) == (z > np.log(1000))


@pytest.mark.parametrize("loss", LOSSES)
def test_the_baseline_is_scikit_learns_glm(loss):
    X, y, _ = policies(loss, rows=600)
    data = Encoded.of(Observations.of(X, y, classify=False, loss=loss, exposure="years"))
    x = plain_encoder(data).inputs(data.values).astype(float)
    theirs = TweedieRegressor(power=LOG_FAMILIES[loss].power, alpha=1 / 300, tol=1e-8)
    theirs.fit(x[1::2], data.y[1::2, 0], sample_weight=data.weight[1::2])
    ours = linear_logits(data, Folds(np.arange(600) % 2, 2), np.arange(600))[::2, 0]
    assert_allclose(ours, np.log(theirs.predict(x[::2])), atol=0.02)


def test_the_true_rate_and_its_multipliers_are_found(case):
    model, _, _ = case
    new, _, rate = policies(model.loss, seed=1)
    for each in (model, model.compress()):
        assert np.median(abs(each.predict(new) / rate - 1)) < 0.12
    why = model.explain()
    zones = why.curve("zone").set_index("value")["multiplier"]
    assert_allclose([why.table["multiplier"]["power"], zones["town"] / zones["hills"]], [np.exp(0.4), 2], rtol=0.12)
    assert why.table["detected"][["power", "zone"]].all() and "years" not in why.table.index
    assert_allclose(why.pair("bonus", "zone")["multiplier"], np.exp(why.pair("bonus", "zone")["contribution"]))


def test_predicted_totals_are_the_observed_ones(case):
    model, X, y = case
    assert model.compress().pairs
    for each in (model, *(model.compress(pairs=pairs) for pairs in ("auto", 0, 3))):
        assert_allclose(each.predict(X, exposure="years").sum(), y.sum(), rtol=1e-6)


def test_totals_follow_the_rows_weights():
    X, y, _ = policies("gamma", rows=300)
    weight = np.arange(300) % 3
    model = fit(X, y, "gamma", exposure="years", sample_weight=weight)
    assert_allclose(weight @ model.predict(X, exposure="years"), weight @ y, rtol=1e-6)


def test_exposure_is_a_name_an_array_or_a_number(case):
    model, X, _ = case
    for each in (model, model.compress()):
        unit = each.predict(X.drop(columns="years"))
        assert_array_equal(each.predict(X), unit)
        for exposure in ("years", X.years, X.years.tolist()):
            assert_allclose(each.predict(X, exposure=exposure), unit * X.years)
        assert_allclose(each.predict(X, exposure=0.5), unit / 2)
    assert_allclose(np.exp(model.contributions(X).sum(axis=1)), model.predict(X))


def test_scores_are_deviances_like_those_of_new_rows(case):
    model, X, y = case
    family, scores = LOG_FAMILIES[model.loss], model.scores_
    constant = np.full(len(y), y.sum() / X.years.sum())
    expected = mean_tweedie_deviance(y / X.years, constant, sample_weight=X.years, power=family.power)
    assert_allclose(scores["deviance"]["constant"], expected)
    assert scores["deviance"]["networks"] < scores["deviance"][family.linear_model] < expected
    new, claims, _ = policies(model.loss, rows=20_000, seed=1)
    d2 = d2_tweedie_score(claims / new.years, model.predict(new), sample_weight=new.years, power=family.power)
    assert_allclose(model.score(new, claims), d2)
    assert_allclose([scores["d2"]["networks"], model.compress().score(new, claims)], d2, atol=0.05)


def test_the_units_of_cost_and_exposure_change_nothing():
    X, y, _ = policies("tweedie", rows=500)
    euros = fit(X, y, "tweedie", exposure="years").predict(X, exposure="years")
    X = X.assign(years=X.years * 2**8)
    assert_allclose(
        fit(X, y * 2**40, "tweedie", exposure="years").predict(X, exposure="years") / 2**40, euros, rtol=1e-3
    )


def test_a_linear_truth_is_learned_as_well_as_by_a_glm():
    X, y, rate = policies(rows=3000, twist=0)
    inputs = pd.get_dummies(X.drop(columns="years"), drop_first=True, dtype=float)
    glm = TweedieRegressor(power=1, alpha=0).fit(inputs, y / X.years, sample_weight=X.years)
    ours, theirs = (
        np.median(abs(each / rate - 1)) for each in (fit(X, y, exposure="years").predict(X), glm.predict(inputs))
    )
    assert ours < 1.1 * theirs


@pytest.mark.parametrize("loss", LOSSES)
def test_the_card_survives_an_interaction_of_many_orders_of_magnitude(loss):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.uniform(-1, 1, (1500, 2)), columns=["a", "b"])
    mean = np.exp(8 * X.a * X.b)
    card = fit(X, rng.gamma(20, mean / 20), loss).compress()
    assert card.pairs == [("a", "b")] and np.median(abs(np.log(card.predict(X) / mean))[mean > 1]) < 0.2


def test_rows_that_differ_only_in_exposure_are_no_copies():
    X, _, _ = policies(rows=100)
    X = pd.concat([X.assign(years=years) for years in (0.5, 1, 2)])
    y = np.tile(np.arange(100) % 4 == 0, 3) * X.years  # each policy at one rate
    assert len(Observations.of(X, y, classify=False, loss="poisson", exposure="years").given) == 300
    assert len(Observations.of(X.assign(years=1), y > 0, classify=False, loss="poisson", exposure="years").given) == 100


@pytest.mark.filterwarnings("ignore:The networks collapsed")
def test_a_large_claim_is_no_slip():
    X, y, _ = policies("tweedie", rows=400)
    y[7] = 50 * y.max()
    model = fit(X, y, "tweedie", exposure="years")
    assert not model.explain().cautions
    assert_allclose(model.predict(X, exposure="years").sum(), y.sum(), rtol=1e-6)


def test_rows_without_exposure_or_claims_are_left_out():
    X, y, _ = policies(rows=200)
    X.loc[:9, "years"], y[:10] = 0, 0
    model = fit(X, y, exposure="years")
    assert model.rows_["used"] == 190 and not model.predict(X, exposure="years")[:10].any()


@pytest.mark.parametrize(
    ("loss", "first_claim", "exposure", "message"),
    [
        ("poisson", -1, None, "'claims' is negative in 1 rows"),
        ("gamma", 0, None, "Use the tweedie loss"),
        ("poisson", 1, [0] + [1] * 19, "zero in 1 rows where 'claims' is not"),
        ("poisson", 1, 0, "zero in every row"),
        ("poisson", 1, [-1] + [1] * 19, "negative in 1 rows"),
        ("poisson", 1, [np.nan] + [1] * 19, "missing in 1 rows"),
        ("poisson", 1, [np.inf] + [1] * 19, "(?i)infinit"),
        ("poisson", 1, [1, 2], "each of the 20 rows"),
        ("poisson", 1, "yeras", "no column 'yeras'"),
        ("poisson", 1, "zone", "zone"),
        ("poisson", 1, pd.date_range("2024", periods=20), "holds dates"),
        ("squared", 1, "years", "needs a model of counts or costs"),
        ("Poison", 1, None, "loss must be"),
    ],
)
def test_impossible_targets_and_exposures_are_refused(loss, first_claim, exposure, message):
    X, y, _ = policies("gamma", rows=20)
    y[0] = first_claim
    with pytest.raises(ValueError, match=message):
        fit(X, y, loss, exposure=exposure)


def test_other_models_refuse_what_is_for_counts():
    X, y, _ = policies(rows=40)
    with pytest.raises(ValueError, match="zero in every row"):
        fit(X, 0 * y)
    with pytest.raises(ValueError, match="use PotentialRegressor"):
        pi.PotentialClassifier(loss="poisson").fit(X, y > 0)
    with pytest.raises(ValueError, match="needs a model of counts"):
        fit(X, y, "squared").predict(X, exposure="years")


@pytest.mark.filterwarnings("ignore:The networks collapsed")
@pytest.mark.parametrize("loss", LOSSES)
def test_a_constant_rate_is_predicted(loss):
    X, _, _ = policies(rows=60)
    assert_allclose(fit(X, 3 * X.years, loss, exposure="years").predict(X), 3, rtol=0.01)


@pytest.mark.parametrize("settings", [{"device": "cpu"}, {"validation": 0}, {"optimizer": "scg"}], ids=str)
def test_one_team_as_told_learns_counts(settings):
    X, y, rate = policies(rows=600, twist=0)
    model = pi.PotentialRegressor(loss="poisson", n_networks=2, steps=8, random_state=0, **settings)
    assert np.corrcoef(model.fit(X, y, exposure="years").predict(X), rate)[0, 1] > 0.85


def test_a_saved_model_is_the_same(case, tmp_path):
    model, X, _ = case
    model.save(tmp_path / "claims.pinfo")
    again = pi.load(tmp_path / "claims.pinfo")
    assert again.loss == model.loss and repr(again.explain()) == repr(model.explain())
    assert_array_equal(again.predict(X, exposure="years"), model.predict(X, exposure="years"))
    assert_array_equal(again.compress(pairs=0).predict(X), model.compress(pairs=0).predict(X))


def test_the_printed_card_can_be_multiplied_out_by_hand():
    X, y, _ = policies(rows=300)
    card = fit(X[["zone", "years"]], y, exposure="years").compress()
    heading, zones = repr(card).splitlines()[:2]
    assert heading.startswith("claims per unit of years  =") and heading.endswith("×  each column's multiplier")
    by_hand = float(heading.split()[6]) * float(zones.split("town → ×")[1])
    assert_allclose(card.predict(pd.DataFrame({"zone": ["town"]})), by_hand, rtol=1e-3)


def test_figures_and_the_report_show_multipliers(case, tmp_path):
    model, X, _ = case
    why = model.explain()
    for axis in (
        pi.plots.effects(why).xaxis,
        pi.plots.curve(why, "power").yaxis,
        pi.plots.pair(why, "bonus", "zone").yaxis,
        pi.plots.reasons(model, X.head(1)).xaxis,
    ):
        shown = [float(label.get_text().removeprefix("×")) for label in axis.get_ticklabels()]
        assert_allclose(shown, np.exp(axis.get_ticklocs()), rtol=1e-3)
    model.report(tmp_path / "claims.html")
    page = (tmp_path / "claims.html").read_text(encoding="utf-8")
    assert f"×{why.table['multiplier']['power']:.3f}" in page and "Deviance explained" in page
    assert LOG_FAMILIES[model.loss].linear_model in page and "is multiplied by" in page


def test_the_command_line_learns_and_uses_the_exposure(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    X, y, _ = policies(rows=300)
    X.assign(claims=y.clip(0, 5)).to_csv("old.csv", sep=";", decimal=",", index=False)
    X.head(2).assign(years=["1,250", "2,000"]).to_csv("new.csv", sep=";", decimal=",", index=False)
    X.head(2).drop(columns="years").to_csv("quotes.csv", index=False, sep=";", decimal=",")
    analyze = ["analyze", "old.csv", "--target", "claims"]
    assert main([*analyze, "--loss", "poisson", "--exposure", "years", "--save", "m.pinfo"]) == 0
    assert "Poisson regression" in capsys.readouterr().out
    rates = pi.load("m.pinfo").predict(X.head(2))
    for file, column, years in [
        ("new.csv", "predicted_claims", [1.25, 2]),
        ("quotes.csv", "predicted_claims_per_years", 1),
    ]:
        assert main(["predict", "m.pinfo", file, "--out", "out.csv", "--reasons", "1"]) == 0
        assert_allclose(pd.read_csv("out.csv", sep=";", decimal=",")[column], rates * years, rtol=1e-4)
    assert "for one unit of exposure" in capsys.readouterr().err
    assert main([*analyze, "--loss", "poisson", "--exposure", "yaers"]) == 1
    assert "The nearest is 'years'" in capsys.readouterr().err
    with pytest.raises(SystemExit, match="2"):
        main([*analyze, "--exposure", "years"])
