"""`pi.explain` on models that were trained elsewhere."""

import copy
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
import torch
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from sklearn.compose import make_column_transformer
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier
from torch import nn

import potential_info as pi

ROWS = 600
RNG = np.random.default_rng(0)
X = RNG.normal(size=(ROWS, 4)) * [1, 2, 0.5, 1]
SLOPES = np.array([1.0, -0.5, 2.0, 0.0])
Y = np.where(X @ SLOPES + RNG.logistic(size=ROWS) > 0, "yes", "no")
NAMES = ["x0", "x1", "x2", "x3"]
TABLE = pd.DataFrame(
    {
        "home": pd.Categorical(RNG.choice(["rent", "own", "<b>boat"], ROWS), ["rent", "own", "<b>boat", "unused"]),
        "age": pd.array(np.where(RNG.random(ROWS) < 0.1, None, RNG.integers(20, 70, ROWS)), "Int16"),
        "job": RNG.choice(np.array(["clerk", "cook", None]), ROWS),
        "since": pd.Timestamp("2020-01-01", tz="Europe/Paris") + pd.to_timedelta(RNG.integers(0, 900, ROWS), "D"),
        "pay": RNG.normal(size=ROWS).astype("float32"),
        "country": "NZ",
    }
).set_axis(RNG.integers(0, 50, ROWS))


def formula(t):
    age = t["age"].astype(float).fillna(80) / 10
    return age + 2 * (t["home"] == "own") * t["pay"] + t["job"].isna() + 3 * (t["since"].dt.day_of_week > 4)


def test_a_function_gets_the_users_own_dtypes_and_leaves_the_table_alone():
    before, seen = TABLE.copy(), []

    def untidy(rows):
        seen.append(rows.dtypes)
        answers = formula(rows)
        rows.iloc[:, 4] = np.float32(0)
        return answers

    why = pi.explain(untidy, TABLE)
    assert len(seen) == 2 and all(dtypes.equals(TABLE.dtypes) for dtypes in seen)
    pd.testing.assert_frame_equal(TABLE, before)
    assert why.compress().pairs[0] == ("home", "pay") and why.left_out == {"country": "constant"}
    assert np.std(why.compress().predict(TABLE) - formula(TABLE)) < 0.1 * formula(TABLE).std()


@pytest.mark.parametrize("form", [np.array, np.ndarray.tolist, torch.tensor, pl.DataFrame])
def test_other_containers(form):
    given, seen = form(X), []
    why = pi.explain(
        lambda rows: seen.append(type(rows)) or np.array(rows.tolist() if form is torch.tensor else rows) @ SLOPES,
        given,
    )
    assert set(seen) == {np.ndarray if isinstance(given, list) else type(given)}
    assert_allclose(why.table["effect"].sort_index(), SLOPES * X.std(0), atol=0.02)


def test_a_pipeline_gives_its_own_coefficients_and_a_card_that_is_saved(tmp_path):
    y = pd.Series(np.where(TABLE["pay"] + (TABLE["home"] == "own") + X[:, 0] > 0, "good", "bad"), name="Status")
    columns = make_column_transformer(("passthrough", ["pay"]), (OneHotEncoder(), ["home", "job"]))
    model = make_pipeline(columns, LogisticRegression()).fit(TABLE, y)
    why = pi.explain(model, TABLE, y, "bad")
    assert why.unit == "log-odds of Status = bad" and why.fidelity > 0.999 and "collective" not in why.table
    assert_allclose(why.table["effect"]["pay"], -model[-1].coef_[0, 0] * TABLE["pay"].std(), rtol=0.02)
    why.compress().save(tmp_path / "card.pinfo")
    assert_allclose(pi.load(tmp_path / "card.pinfo").predict_proba(TABLE), model.predict_proba(TABLE), atol=0.02)


@pytest.mark.parametrize("classes", [2, 3])
def test_lightgbm_and_its_booster_agree(classes):
    lightgbm = pytest.importorskip("lightgbm")
    table, y = TABLE[["home", "age", "pay"]], pd.qcut(TABLE["pay"] + X[:, 0], classes, labels=False)
    model = lightgbm.LGBMClassifier(n_estimators=10, num_leaves=4, verbose=-1, n_jobs=1).fit(table, y)
    why, loaded = pi.explain(model, table), lightgbm.Booster(model_str=model.booster_.model_to_string())
    pd.testing.assert_frame_equal(why.table, pi.explain(loaded, table).table)
    assert abs(why.compress().predict_proba(table) - model.predict_proba(table)).mean() < 0.02


def test_certain_answers_stay_finite():
    tree = DecisionTreeClassifier().fit(X, X[:, 0] > 0)
    why = pi.explain(tree, X)
    assert_allclose(why.table["importance"]["x0"], np.log(100), rtol=0.15)
    assert (why.compress().predict(X) == tree.predict(X)).mean() > 0.98


def test_scores_are_not_passed_off_as_log_odds():
    model = RidgeClassifier().fit(X, Y)
    why = pi.explain(model, X, Y, "no")
    assert why.unit == "score for y = no" and why.table["detected"][NAMES].tolist() == [True, True, True, False]
    assert_allclose(why.compress().predict(X), -model.decision_function(X), atol=0.03)


def test_mixtures_without_an_answer_are_passed_over():
    ordered = np.sort(X[:, :2], 1)
    why = pi.explain(lambda t: np.where(t[:, 1] >= t[:, 0], t[:, 1] - t[:, 0], np.nan), ordered)
    assert why.fidelity > 0.999


def test_without_targets_nothing_is_said_of_noise(tmp_path):
    why = pi.explain(formula, TABLE, name="risk")
    assert list(why.table) == ["effect", "importance", "shape"] and "detected" not in why.interactions
    assert list(why.curve("age")) == ["value", "contribution", "share"]
    assert not pi.plots.effects(why, ax=Figure()).collections
    why.report(tmp_path / "risk.html")
    page = (tmp_path / "risk.html").read_text(encoding="utf-8")
    assert "What predicts risk" in page and "<b>boat" not in page
    for words in ("from noise", "may be noise", "interval", "networks", "uncertainty"):
        assert words not in page.partition("<body>")[2] + repr(why)


@pytest.mark.parametrize("classify", [True, False])
def test_a_model_that_memorised_noise_raises_few_false_alarms(classify):
    rng = np.random.default_rng(1)
    x = rng.normal(size=(1000, 22))
    y = x[:, 0] + 2 * x[:, 0] * x[:, 1] + rng.logistic(size=1000)
    y = y > 0 if classify else y
    model = (ExtraTreesClassifier if classify else ExtraTreesRegressor)(20, max_features=None, random_state=0).fit(x, y)
    why = pi.explain(model, x, y)
    detected, pairs = why.table["detected"], why.interactions.query("detected")
    assert model.score(x, y) > 0.999 and detected[["x0", "x1"]].all() and detected.sum() <= 2 + 2
    assert pairs[["first", "second"]].to_numpy().tolist() == [["x0", "x1"]]


def test_intervals_are_those_of_least_squares():
    y = X @ SLOPES + np.random.default_rng(1).normal(size=ROWS)
    table = pi.explain(LinearRegression().fit(X, y), X, y).table
    assert_allclose((table["high"] - table["low"])[NAMES[:3]] / 2, 1.96 / np.sqrt(ROWS), rtol=0.25)


class Stack(nn.Module):
    """Its layers are declared in another order than they are used."""

    def __init__(self, outputs=1, activation=lambda x: x):
        super().__init__()
        torch.manual_seed(0)
        self.last, self.norm, self.first, self.drop = (
            nn.Linear(4, outputs),
            nn.BatchNorm1d(4),
            nn.Linear(4, 4),
            nn.Dropout(),
        )
        self.register_buffer("scale", torch.tensor([1, 2, 3, 4.0]))
        self.activation = activation
        nn.init.normal_(self.norm.weight)
        nn.init.uniform_(self.norm.running_var, 0.5, 2)

    def forward(self, x):
        return self.last(self.drop(self.activation(self.norm(self.first((x.view(x.size(0), -1) - 1) / self.scale)))))


@pytest.mark.parametrize(("outputs", "mix"), [(1, [1]), (2, [-1, 1]), (3, [-1 / 3, -1 / 3, 2 / 3])])
def test_collective_weights_are_autograds_without_activations(outputs, mix):
    jacobian = torch.autograd.functional.jacobian(Stack(outputs).eval(), torch.zeros(1, 4))[0, :, 0].numpy()
    module = Stack(outputs, torch.tanh)
    module.first.eval()
    state = copy.deepcopy(module.state_dict())
    assert_allclose(pi.explain(module, X).table["collective"][NAMES], mix @ jacobian * X.std(0), atol=1e-6)
    assert module.training and module.norm.training and not module.first.training
    assert all(torch.equal(state[name], value) for name, value in module.state_dict().items())


@pytest.mark.parametrize(
    "activation", [lambda h: h + h.relu(), lambda h: h * h, torch.sin, lambda h: h if h.sum() > 0 else h.relu()]
)
def test_other_modules_are_explained_without_collective_weights(activation):
    why = pi.explain(Stack(1, activation), X)
    assert "collective" not in why.table and why.table["importance"].max() > 0


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_a_linear_mlp_after_a_scaler_has_its_effects_as_collective_weights():
    mlp = MLPRegressor(hidden_layer_sizes=(3,), activation="identity", max_iter=5, random_state=0)
    model = make_pipeline(StandardScaler(), mlp).fit(X, X @ SLOPES)
    assert_allclose(pi.explain(model, X).table["collective"][NAMES], (mlp.coefs_[0] @ mlp.coefs_[1])[:, 0])


@pytest.mark.parametrize(
    ("model", "options", "error", "message"),
    [
        (LinearRegression(), {}, NotFittedError, "not fitted"),
        ("model.pkl", {}, TypeError, "fitted model"),
        (lambda t: t[:5, 0], {}, ValueError, "one answer for each row"),
        (lambda t: 0 * t[:, 0], {}, ValueError, "same answer"),
        (lambda t: np.where(t[:, 0] > 0, np.nan, 1), {}, ValueError, "NaN or infinity"),
        (lambda t: t[:, 0], {"output": "probability"}, ValueError, "no probabilities"),
        (lambda t: t[:, 0], {"output": "odds"}, ValueError, "output must be"),
        (lambda t: t, {"output": "number"}, ValueError, "label=0"),
        (lambda t: t[:, 0], {"y": Y[:5]}, ValueError, "inconsistent"),
        (LogisticRegression().fit(X, Y), {"y": Y == "yes"}, ValueError, "none of the model's classes"),
        (LogisticRegression().fit(X, Y), {"label": "maybe"}, ValueError, "label must be"),
    ],
)
def test_bad_input_is_named(model, options, error, message):
    with pytest.raises(error, match=message):
        pi.explain(model, X, **options)


def test_our_own_explanation_compresses_and_reports_after_another_fit(tmp_path):
    model = pi.PotentialClassifier(steps=3, n_networks=8, random_state=0).fit(X, Y)
    why, card = model.explain("no"), model.compress()
    model.fit(X[:, :2], Y)
    assert_allclose(why.compress().predict_proba(X), card.predict_proba(X))
    why.report(tmp_path / "own.html")
    page = (tmp_path / "own.html").read_text(encoding="utf-8")
    assert "y = no" in page and "How the networks learned" in page and "4 columns" in page


def test_only_a_module_needs_torch():
    script = (
        "import sys, numpy, potential_info as pi; x = numpy.random.default_rng(0).normal(size=(99, 2));"
        "pi.explain(lambda t: t[:, 0], x, x[:, 0]).compress(); sys.exit('torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_card_follows_a_classifier_that_is_nearly_always_sure():
    from sklearn.datasets import load_digits
    from sklearn.linear_model import LogisticRegression

    X, y = load_digits(return_X_y=True)
    X = X[:, 16:48]
    model = LogisticRegression(C=10, max_iter=300, solver="newton-cg").fit(X[:900], y[:900])
    card = pi.explain(model, X[:900]).compress()
    assert np.median(model.predict_proba(X[900:]).max(1)) > 0.99
    assert (card.predict(X[900:]) == model.predict(X[900:])).mean() > 0.85
