"""The estimators as scikit-learn citizens, and on tables as analysts really have them."""

import pickle
import random

import numpy as np
import pandas as pd
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from samples import classifier, regressor, table
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import potential_info as pi


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("make", [classifier, regressor])
def test_scikit_learn_checks(make):
    results = check_estimator(make(steps=6), on_skip=None, on_fail=None)
    assert len(results) > 50
    unpassed = {result["check_name"]: result["exception"] for result in results if result["status"] != "passed"}
    unpassed.pop("check_array_api_input", None)  # scikit-learn itself skips this unless SCIPY_ARRAY_API is set
    assert not unpassed


def test_pipeline_search_clone_and_pickle():
    X, z = table()
    X, grid = X[["x", "w"]], {"potentialclassifier__method": [pi.Conventional(), pi.CostControl()]}
    search = GridSearchCV(make_pipeline(StandardScaler(), classifier(steps=6)), grid, cv=2, error_score="raise").fit(
        X, z > 0
    )
    assert search.best_score_ > 0.75
    assert_array_equal(pickle.loads(pickle.dumps(search)).predict_proba(X), search.predict_proba(X))
    with pytest.raises(NotFittedError):
        clone(search.best_estimator_[-1]).explain()


@pytest.mark.parametrize(
    ("labels", "dtype"),
    [([2.0, 10.0], float), ([0.5, 1.5], float), ([False, True], bool), ([3, 7], "Int64"), ([False, True], "boolean"),
     (["a", "b"], "string"), (["a", "b"], "category"), ([3, 7], object)],
)  # fmt: skip
def test_labels_come_back_as_they_went_in(labels, dtype):
    X, z = table()
    y = pd.Series(np.where(z > 0, labels[1], labels[0]), dtype=dtype)
    predicted = classifier().fit(X, y).predict(X).tolist()
    assert {type(label) for label in predicted} == {type(labels[0])}
    assert np.mean(np.array(predicted) == np.array(y.tolist())) > 0.75


def test_every_kind_of_column():
    X, z = table(1000)
    rng = np.random.default_rng(1)
    X = X.assign(
        x=pd.Timestamp("2020-01-01", tz="Asia/Tokyo") + pd.to_timedelta(X.x * 100, "D"),
        w=X.w.round().astype("Int64").mask(rng.random(1000) < 0.1),
        flag=rng.random(1000) < 0.5,
        wait=pd.to_timedelta(rng.integers(100, size=1000), "h"),
        note=pd.Series(rng.choice(np.array(["a", pd.NA, None, np.nan, " "], object), 1000), dtype=object),
        same=1,
        nothing=np.nan,
        customer_id=np.argsort(np.argsort(z)),
        name=[f"person {i}" for i in range(1000)],
    )
    model = classifier().fit(X, z > 0)
    why = model.explain()
    assert set(why.table.index[:3]) == {"x", "w", "area"} and not why.table.isna().any().any()
    assert set(why.left_out) == {"same", "nothing", "customer_id", "name"}
    assert not why.table["importance"][list(why.left_out)].any()
    assert why.curve("note")["value"].tolist() == ["a", "(missing)"]
    assert why.curve("x")["value"].between("2018-06-01", "2021-06-01").all()
    assert np.isnan(why.curve("w")["value"].iloc[-1])
    assert_array_equal(model.predict_proba(X.assign(nothing=5.0, same="other")), model.predict_proba(X))


def test_text_that_holds_numbers_or_dates_is_read_as_such():
    X, z = table()
    X = X.assign(w=X.w.round(2), day=pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(400) % 90, "D"))
    typed = X.assign(w=X.w.astype(str), day=X.day.dt.strftime("%Y-%m-%d"))
    assert_allclose(classifier().fit(typed, z > 0).predict_proba(typed), classifier().fit(X, z > 0).predict_proba(X))
    typed.loc[5, "w"] = "twelve"
    with pytest.raises(ValueError, match=r"'w' holds numbers, but also 'twelve'"):
        classifier().fit(typed, z > 0)


@pytest.mark.parametrize("rows", [40, 400])
def test_an_outlier_does_not_flatten_its_column(rows):
    X, z = table(rows)
    clean = regressor().fit(X, z).explain().table["effect"]["x"]
    X.loc[0, "x"] = 1e12
    model = regressor().fit(X, z)
    assert model.explain().table["effect"]["x"] > 0.4 * clean
    with pytest.warns(UserWarning, match="'w'.*far outside"):
        assert abs(model.predict(X.assign(w=-1e300))).max() < 3 * abs(z).max()


def test_new_labels_and_new_gaps_are_neutral():
    X, z = table()
    with pytest.warns(UserWarning, match="'area'"):
        reasons = classifier().fit(X, z > 0).contributions(X.assign(area="moon", x=np.nan))
    assert not reasons[["area", "x"]].to_numpy().any()


def test_columns_are_matched_by_name():
    X, z = table()
    model = regressor().fit(X, z)
    assert_array_equal(model.predict(X[["area", "w", "x"]].assign(extra=1)), model.predict(X))
    assert_array_equal(model.predict(X[7:8]), model.predict(X)[7:8])
    assert model.predict(X[:0]).shape == (0,)
    with pytest.raises(ValueError, match="lacks columns that the model needs: 'w'"):
        model.predict(X.drop(columns="w"))


def test_names_need_not_be_text_and_may_be_ours():
    X, z = table()
    model = classifier().fit(X.set_axis([0, "baseline", ("a", 1)], axis=1), z > 0)
    assert set(model.explain(False).table.index) == {0, "baseline", ("a", 1)}
    assert list(model.contributions(X.to_numpy())) == [0, "baseline", ("a", 1), "baseline_", "interactions"]


def test_the_order_of_rows_and_the_units_of_columns_do_not_matter():
    X, z = table()
    order, expected = np.argsort(z.to_numpy()), classifier().fit(X, z > 0).predict_proba(X)
    assert_array_equal(classifier().fit(X.iloc[order], z.iloc[order] > 0).predict_proba(X), expected)
    scaled = X.assign(w=X.w * 1e9 + 1e12)
    assert_allclose(classifier().fit(scaled, z > 0).predict_proba(scaled), expected, atol=0.01)


def test_a_seed_gives_the_same_bits_and_leaves_global_state_alone():
    def state():
        return pickle.dumps((random.getstate(), np.random.get_state(), torch.get_rng_state().numpy()))  # noqa: NPY002

    (X, z), before = table(), state()
    one, two, other = (classifier(random_state=s, n_jobs=n).fit(X, z > 0) for s, n in [(1, 1), (1, 2), (None, 2)])
    assert state() == before
    assert one.predict_proba(X).tobytes() == two.predict_proba(X).tobytes() != other.predict_proba(X).tobytes()


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_nothing_to_learn():
    X, z = table()
    assert_array_equal(regressor().fit(X, np.full(400, 0.1)).predict(X), 0.1)
    model = classifier().fit(pd.DataFrame({"same": np.ones(400)}), z > 2)
    assert_allclose(model.predict_proba(pd.DataFrame({"same": [3.0]}))[0, 1], (z > 2).mean(), atol=0.03)
    assert model.explain().collapsed and model.explain().interactions.empty


def test_weights_move_the_model():
    X, z = table(1500)
    y = z > 3.5
    plain, balanced = (classifier(class_weight=w).fit(X, y).predict(X)[y].mean() for w in (None, "balanced"))
    assert balanced > plain + 0.2
    wrong = np.arange(1500) < 750
    model = regressor().fit(X, z.where(~wrong, -z), sample_weight=np.where(wrong, 0.01, 1))
    assert model.explain().table["effect"]["x"] == pytest.approx(2, abs=0.3)


def test_a_rare_class():
    X, z = table()
    y = np.where(np.arange(400) < 2, "rare", np.where(z > 0, "high", "low"))
    model = classifier().fit(X, y)
    assert model.score(X, y) > 0.75 and 0 < model.predict_proba(X)[:, 2].mean() < 0.05
    assert np.isfinite(model.explain("rare").table.select_dtypes("number")).all().all()


@pytest.mark.parametrize(
    "settings",
    [
        {"hidden": (1,)}, {"hidden": (8,)}, {"hidden": ()}, {"n_networks": 1}, {"n_networks": 11}, {"validation": 0},
        {"validation": 0.5}, {"device": "cpu", "steps": 4}, {"batch_size": None}, {"method": pi.CostControl()},
        {"method": pi.SupposedMutualInformation(), "optimizer": "scg", "basis": "linear", "activation": "tanh",
         "steps": 4},
        {"method": lambda weights, layer, step: 0.0 if step.number == 2 and layer.index == 0 else 1.0, "steps": 8},
    ],
    ids=lambda settings: "-".join(settings),
)  # fmt: skip
def test_unusual_settings_with_one_input(settings):
    X, z = table()
    model = classifier(**settings).fit(X[["x"]], z > 0)
    assert model.score(X[["x"]], z > 0) > 0.7 and model.explain().table["effect"]["x"] > 0.3
    assert np.isfinite(model.history_.to_frame().select_dtypes("number")).all().all()


def test_failed_networks_are_left_out_and_counted():
    X, z = table()

    def wreck_two(weights, layer, step):
        return torch.tensor([np.inf] * 2 + [1.0] * 6)[:, None, None]

    model = classifier(method=wreck_two, steps=6).fit(X, z > 0)
    assert model.kept_.tolist() == [False] * 2 + [True] * 6 and model.score(X, z > 0) > 0.75
    assert any("2 of the networks diverged" in sentence for sentence in model.explain().summary)
    with pytest.raises(ValueError, match="Every network diverged"):
        classifier(method=lambda *_: np.inf, steps=2).fit(X, z > 0)


def test_a_collapsed_model_is_not_explained_as_if_it_had_learned():
    X, z = table()
    fragile = pi.ForcedSelectiveInformation((1.0, 0.1), theta2=1)
    settings = {"hidden": (10,) * 4, "activation": "relu", "basis": "linear", "validation": 0, "steps": 30, "epochs": 1}
    with pytest.warns(ConvergenceWarning, match="collapsed"):
        why = classifier(method=fragile, **settings).fit(X, z > 0).explain()
    assert "collapsed" in why.summary[0] and not why.table[["detected", "collective", "relative"]].to_numpy().any()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda X, y: (X[:5], y[:5]), "Too few rows"),
        (lambda X, y: (X[:0], y[:0]), "empty"),
        (lambda X, y: (X, y * 0), "only one class"),
        (lambda X, y: (X, y.where(X.x > -1)), "missing"),
        (lambda X, y: (X, np.arange(400)), "400 classes"),
        (lambda X, y: (X.assign(w=np.inf), y), "'w' holds an infinity"),
        (lambda X, y: (X.set_axis(["a", "a", "b"], axis=1), y), "'a' is used twice"),
        (lambda X, y: (np.broadcast_to(0.0, (400, 6000)), y), "limits are"),
    ],
)
def test_bad_tables_are_refused_and_the_model_survives(change, message):
    X, z = table()
    model = classifier(steps=3).fit(X, z > 0)
    before = model.predict_proba(X)
    with pytest.raises(ValueError, match=message):
        model.fit(*change(X, (z > 0) * 1))
    assert_array_equal(model.predict_proba(X), before)


@pytest.mark.parametrize(
    "settings",
    [{"hidden": (0,)}, {"hidden": 5}, {"activation": "step"}, {"validation": 0.9}, {"steps": 0}, {"device": "cuda:99"},
     {"method": "forced"}, {"method": pi.Conventional}, {"batch_size": 32, "optimizer": "scg"}],
)  # fmt: skip
def test_bad_parameters_are_named(settings):
    X, z = table()
    with pytest.raises(ValueError, match=next(iter(settings))):
        classifier(**settings).fit(X, z > 0)
