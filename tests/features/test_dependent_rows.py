"""Panels and series: `groups` and `time` as given, and as found."""

import numpy as np
import pandas as pd
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import lfilter
from sklearn.metrics import r2_score
from sklearn.model_selection import GroupKFold, cross_validate
from sklearn.pipeline import make_pipeline

import potential_info as pi
from potential_info.cli import main
from potential_info.features.observations import Encoded, observe
from potential_info.interpretation.jackknife import Clusters, jackknife
from potential_info.model.folds import Folds

NOISE = [f"noise {i}" for i in range(10)]
LIKE_THESE, NEW, LATER = (f"networks, {rows}" for rows in ("rows like these", "new subjects", "later rows"))


def regressor(**settings):
    return pi.PotentialRegressor(random_state=0, verbose=False, **settings)


def table(rng, structured):
    X = pd.DataFrame({name: structured() for name in [*NOISE, "slow"]})
    X["fast"] = rng.normal(size=len(X))
    return X, (X["slow"] + 0.7 * X["fast"] + structured() + rng.normal(0, 0.5, len(X))).rename("y")


def panel(subjects=250, seed=0):
    rng = np.random.default_rng(seed)
    subject = rng.permutation(5 * subjects) % subjects
    return *table(rng, lambda: rng.normal(size=subjects)[subject]), subject


def series(memory=0.97):
    rng = np.random.default_rng(0)
    return table(rng, lambda: (walk := lfilter([1], [1, -memory], rng.normal(size=1500))) / walk.std())


def false_alarms(model):
    detected = model.explain().table["detected"]
    assert detected["fast"]
    return detected[NOISE].sum()


@pytest.fixture(scope="module")
def grouped():
    X, y, subject = panel()
    return regressor().fit(X.assign(person=[f"p{each}" for each in subject]), y, groups="person")


def test_scores_on_new_subjects_hold_whether_groups_are_given_or_found(grouped):
    (X, y, _), (X_new, y_new, _) = panel(), panel(3000, seed=1)
    found = regressor().fit(X, y)
    for model in (grouped, found):
        r2 = model.scores_["r2"]
        assert r2[NEW] == pytest.approx(r2_score(y_new, model.predict(X_new)), abs=0.1)
        assert r2[LIKE_THESE] > r2[NEW] and false_alarms(model) <= 1
        assert "250 subjects" in model.explain().summary[0]
    assert grouped.scores_.loc["networks"].equals(grouped.scores_.loc[NEW])
    assert found.scores_["r2"]["networks"] == found.scores_["r2"][LIKE_THESE] > found.scores_["r2"][NEW] + 0.2


def test_a_named_column_of_groups_is_no_input_and_is_not_needed_again(grouped):
    X = panel()[0]
    assert grouped.explain().left_out == {"person": "it names the groups"}
    assert_array_equal(grouped.predict(X), grouped.predict(X.assign(person="p1")))
    assert_array_equal(grouped.compress().predict(X), grouped.compress().predict(X.assign(person="p1")))


def test_what_was_found_is_saved_and_reported_without_any_subject(grouped, tmp_path):
    grouped.save(tmp_path / "model")
    again = pi.load(tmp_path / "model")
    assert again.explain().summary == grouped.explain().summary and again.scores_.equals(grouped.scores_)
    again.report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "The rows repeat 250 subjects" in page and "The networks, on new subjects" in page
    assert b"p249" not in (tmp_path / "model").read_bytes()


@pytest.mark.parametrize("shown_by", ["labels", "numbers", "answers"])
def test_subjects_are_found_by_an_id_or_by_many_traits(shown_by):
    X, y, subject = panel()
    answers = pd.DataFrame(np.random.default_rng(0).integers(2, size=(250, 20))[subject]).add_prefix("q")
    ids = {"labels": pd.Series(subject).map("p{}".format), "numbers": pd.Series(subject * 13), "answers": answers}
    why = regressor().fit(X[["fast"]].join(pd.DataFrame(ids[shown_by])), y).explain()
    assert why.dependence[0].startswith("The rows repeat 250 subjects")
    assert why.table["detected"].filter(like="q").sum() <= 2


def test_classes_in_a_panel():
    X, y, _ = panel()
    model = pi.PotentialClassifier(random_state=0).fit(X, pd.qcut(y, 3, labels=False))
    assert false_alarms(model) <= 1 and model.scores_["log_loss"][NEW] > model.scores_["log_loss"][LIKE_THESE]


@pytest.mark.parametrize("told", ["as given", "by the order", "by a date"])
def test_drifting_noise_is_not_detected(told):
    X, y = series()
    if told == "by a date":
        X = X.assign(when=pd.date_range("2024-01-01", periods=len(X), freq="h")).sample(frac=1, random_state=0)
    model = regressor().fit(X, y[X.index], time=X.index if told == "as given" else None)
    assert false_alarms(model) <= 1 and model.scores_["rmse"][LATER] > model.scores_["rmse"][LIKE_THESE]
    words = {"as given": "follow in time", "by the order": "down the table", "by a date": "along when"}
    assert words[told] in model.explain().summary[0]


def test_what_is_found_changes_no_prediction():
    X, y = series()
    shuffled = X.sample(frac=1, random_state=0)
    in_order, at_random = regressor().fit(X, y), regressor().fit(shuffled, y[shuffled.index])
    assert in_order.explain().dependence and not at_random.explain().dependence
    assert_array_equal(in_order.predict(X), at_random.predict(X))


@pytest.mark.parametrize("by", [["wave"], ["region", "wave"], ["y"], ["region", "y"]])
@pytest.mark.parametrize("classify", [False, True])
def test_independent_rows_stay_independent_however_they_are_sorted(by, classify):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"wave": rng.uniform(0, 12, 1500), "age": rng.integers(18, 80, 1500)})
    X["region"] = pd.Categorical(rng.integers(30, size=1500))
    y = np.sin(X["wave"]) + (X["age"] > 64) + rng.normal(size=30)[X["region"].cat.codes] + rng.normal(size=1500)
    rows = X.assign(y=y > 0 if classify else y).sort_values(by, kind="stable")
    model = (pi.PotentialClassifier if classify else pi.PotentialRegressor)(random_state=0).fit(rows[X.columns], rows.y)
    assert not model.explain().dependence and len(model.scores_) == 4


def test_folds_keep_subjects_whole_and_times_together():
    X, y, subject = panel()
    time, rng = np.arange(len(y)) // 7, np.random.default_rng(0)
    for told in ({"groups": subject}, {"time": time}, {"groups": subject, "time": time}):
        observed = observe(X, y, False, **told)
        folds = Folds.of(Encoded.of(observed), observed.records.group, 1 / 8, rng)
        by_unit = pd.Series(folds.of_row).groupby(told.get("groups", time)[observed.places])
        assert folds.count == 8 and (by_unit.nunique() == 1).all()
        assert by_unit.first().is_monotonic_increasing == ("groups" not in told)


def test_the_jackknife_equals_refitting_without_each_cluster():
    rng = np.random.default_rng(0)
    x, y, weight, cluster = rng.normal(size=(60, 3)), rng.normal(size=60), rng.random(60), np.arange(60) % 5
    found = jackknife(x.__getitem__, x.T * weight @ x, y, weight, Clusters(cluster, np.ones(3, bool)))
    for own in range(5):
        root = np.sqrt(weight * (cluster != own))
        slopes = np.linalg.lstsq(x * root[:, None], y * root)[0]
        assert_allclose(found.moves[own], (found.slopes - slopes) * 0.8**0.5)
        assert_allclose(found.unseen[cluster == own], (y - x @ slopes)[cluster == own])


def test_groups_and_time_are_routed():
    X, y, subject = panel(200)
    with sklearn.config_context(enable_metadata_routing=True):
        pipeline = make_pipeline(regressor().set_fit_request(groups=True, time=True))
        told = {"groups": subject, "time": np.arange(len(y))}
        fits = cross_validate(pipeline, X, y, cv=GroupKFold(2), params=told, return_estimator=True)["estimator"]
    assert all("100 subjects" in fit[-1].explain().summary[0] and LATER in fit[-1].scores_.index for fit in fits)


@pytest.mark.parametrize("settings", [{}, {"validation": 0}, {"n_networks": 3}, {"validation": 0.5, "steps": 2}])
@pytest.mark.parametrize("told", ["groups", "time"])
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_three_subjects_or_moments_are_enough_under_any_settings(told, settings):
    X, y, subject = panel(12)
    model = regressor(**settings).fit(X[["slow", "fast"]], y, **{told: subject % 3})
    assert np.isfinite(model.explain().table[["low", "high"]]).all(axis=None)
    assert model.scores_ is None if settings.get("validation") == 0 else np.isfinite(model.scores_).all(axis=None)


def test_a_constraint_in_a_panel():
    X, y, _ = panel(150)
    model = regressor(monotone={"slow": 1}).fit(X, y)
    assert false_alarms(model) <= 1 and 0 < model.scores_["r2"][NEW] < model.scores_["r2"][LIKE_THESE]


def test_a_count_with_groups():
    X, y, subject = panel(150)
    counts = np.random.default_rng(0).poisson(np.exp(y / 2))
    assert false_alarms(regressor(loss="poisson").fit(X, counts, groups=subject)) <= 1


@pytest.mark.parametrize(
    ("told", "message"),
    [
        ({"groups": "person"}, "groups='person' is not a column"),
        ({"groups": [1, 2]}, "one value for each of the 60 rows"),
        ({"groups": [None] + [1] * 59}, "groups is missing in 1 rows"),
        ({"groups": ["a"] * 60}, "same value in every row"),
        ({"time": ["early", "late"] * 30}, "have no order"),
        ({"time": [np.nan, *range(59)]}, "time is missing in 1 rows"),
    ],
)
def test_bad_groups_and_times_are_refused(told, message):
    with pytest.raises(ValueError, match=message):
        regressor().fit(*panel(12)[:2], **told)


def test_the_command_line(tmp_path, capsys):
    X, y, subject = panel(60)
    X = X[["slow", "fast"]].assign(day=pd.date_range("2024-01-01", periods=len(X)))
    rows, new, model = (str(tmp_path / name) for name in ("rows.csv", "new.csv", "model"))
    X.assign(y=y, person=subject).to_csv(rows, index=False)
    X.to_csv(new, index=False)
    assert main(["analyze", rows, "--target", "y", "--groups", "person", "--time", "day", "--save", model]) == 0
    printed = capsys.readouterr().out
    assert "60 subjects" in printed and NEW in printed and LATER in printed
    assert main(["predict", model, new]) == 0
    assert main(["analyze", rows, "--target", "y", "--time", "y"]) == 1
    assert "neither the target nor dropped" in capsys.readouterr().err
