"""The default's race and blend, against truths that we made up."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from samples import classifier, regressor, table
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import log_loss, root_mean_squared_error

import potential_info as pi
from potential_info.model import recipe


def leader(model):
    return max(model.teams_.values(), key=lambda team: team.share).name


def test_rules_among_useless_columns_are_learned_as_well_as_by_boosting():
    rng = np.random.default_rng(3)
    X = rng.random((6000, 25))
    y = 5 * ((X[:, 3] > 0.55) & (X[:, 9] < 0.4)) - 4 * (X[:, 20] > 0.8) + rng.logistic(size=6000) > 1.5
    ours, theirs = (m.fit(X[:3000], y[:3000]) for m in (classifier(), HistGradientBoostingClassifier(random_state=0)))
    assert leader(ours) == "sparse"
    assert log_loss(y[3000:], ours.predict_proba(X[3000:])) < log_loss(y[3000:], theirs.predict_proba(X[3000:]))


def test_a_small_linear_table_gets_a_stiff_model_and_a_team_that_lost_stops(monkeypatch):
    rng, trained = np.random.default_rng(0), {}
    X = rng.normal(size=(300, 8))
    race = recipe.train_teams

    def watched(*arguments):
        trained.update({team.name: team for team in race(*arguments)})
        return list(trained.values())

    monkeypatch.setattr("potential_info.model.fitting.train_teams", watched)
    model = regressor().fit(X, X[:, 0] - X[:, 1] + rng.normal(size=300))
    assert leader(model) in ("additive", "smooth") and trained["rich"].history.steps[-1] < 6
    assert len(model.history_.architecture.sizes) > 2


def test_the_prediction_is_the_blend_of_the_teams_networks():
    X, z = table(800)
    model, total = regressor().fit(X, z + X.x * (X.w > 50)), 0
    for team in model.teams_.values():
        x = team.design.encoder.inputs(model.encoder_.read(X)).astype(float)
        for parameters in team.history.parameters[team.frames[team.kept], team.kept]:
            signal = x
            for depth, layer in enumerate(team.history.architecture.layers(parameters)):
                below_zero = np.expm1(signal.clip(max=0)) if team.history.architecture.activation == "elu" else 0
                signal = (signal.clip(0) + below_zero if depth else signal) @ layer[:, :-1].T + layer[:, -1]
            total += team.share * signal[:, 0] / team.kept.sum()
    assert len(model.teams_) > 1 and sum(team.share for team in model.teams_.values()) == pytest.approx(1)
    assert_allclose(model.predict(X), model.target_.in_units(total), atol=1e-3)


@pytest.mark.parametrize(
    "settings",
    [{"hidden": (16, 16)}, {"activation": "elu"}, {"n_networks": 24}, {"learning_rate": 5e-3}, {"penalty": 1}],
    ids=lambda settings: next(iter(settings)),
)
def test_any_setting_gives_one_team_with_the_usual_defaults(settings):
    X, z = table(200)
    model = pi.PotentialRegressor(random_state=0, **settings).fit(X, z)
    spelled_out = {"hidden": (16, 16), "activation": "elu", "n_networks": 24, "learning_rate": 5e-3, "penalty": 1}
    assert list(model.teams_) == ["as told"] and model.history_.parameters.shape[1] == 24
    assert (
        model.predict(X).tobytes()
        == pi.PotentialRegressor(random_state=0, **spelled_out).fit(X, z).predict(X).tobytes()
    )


def test_the_default_obeys_the_folds_and_gives_the_same_bits_on_any_threads():
    X, z = table()
    one, two = (pi.PotentialClassifier(validation=0.25, n_jobs=n, random_state=1).fit(X, z > 0) for n in (1, 2))
    assert {len(team.kept) for team in one.teams_.values()} == {4}
    assert one.predict_proba(X).tobytes() == two.predict_proba(X).tobytes()
    assert one.explain().table.equals(two.explain().table)


def test_the_default_trains_on_a_torch_device():
    X, z = table(60)
    assert pi.PotentialRegressor(device="cpu", validation=0.5, random_state=0).fit(X, z).score(X, z) > 0.5


def test_thousands_of_levels_are_learned_and_a_useless_one_is_not_detected():
    rng = np.random.default_rng(0)
    shop, till, effect = rng.integers(1500, size=15_000), rng.integers(900, size=15_000), rng.normal(size=1500)
    X = pd.DataFrame({"shop": shop, "till": till}).astype("category").assign(x=rng.normal(size=15_000))
    model = regressor().fit(X, effect[shop] + X.x + rng.normal(0, 0.5, 15_000))
    why = model.explain()
    assert why.table["detected"].to_dict() == {"shop": True, "x": True, "till": False}
    curve = why.curve("shop").iloc[:-1]
    assert len(curve) > 1400 and np.corrcoef(curve["contribution"], effect[curve["value"].astype(int)])[0, 1] > 0.95
    assert not model.contributions(X.head(1).assign(shop=-7))["shop"].any()


def test_scores_match_the_loss_on_fresh_rows():
    ratios = []
    for seed in range(4):
        rng = np.random.default_rng(seed)
        X = rng.uniform(-2, 2, (22_000, 6))
        y = np.sin(2 * X[:, 0]) * X[:, 1] + (X[:, 2] > 0.5) + rng.choice([-0.5, 0.5], 22_000)
        model = regressor().fit(X[:2000], y[:2000])
        fresh = [root_mean_squared_error(y[2000:], m.predict(X[2000:])) for m in (model, model.compress())]
        ratios.append(model.scores_["rmse"][["networks", "compressed"]] / fresh)
    assert_allclose(np.mean(ratios, 0), 1, atol=0.02)
