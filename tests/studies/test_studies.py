"""Studies: their splits, scores and summaries, against scikit-learn, SciPy and plain NumPy."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal
from scipy import stats
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import mean_squared_error
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import potential_info as pi
from potential_info.studies import compare, paired, summarize, trial
from potential_info.studies.protocols import PROTOCOLS, Problem, split
from potential_info.summaries import interval

SHORT = {
    "2018": replace(PROTOCOLS["2018"], layers=2, steps=3, patience=6, epochs=40),
    "2022": replace(PROTOCOLS["2022"], steps=10),
}
PLAIN = {"plain": pi.Conventional()}


@pytest.fixture(scope="module")
def data():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(120, 4)) * [1, 10, 100, 1] + 5, columns=list("abcd"))
    return X, pd.Series(np.where(X.a - X.b / 20 + 0.4 * rng.normal(size=120) > 4.75, "yes", "no"))


def splits(X, y, protocol, runs):
    return [split(Problem.of(X, y), protocol, 0, run) for run in range(runs)]


def test_a_row_for_each_run(data):
    methods = {"with": pi.SupposedMutualInformation(), **PLAIN}
    table = compare(*data, methods, SHORT["2018"], layers=range(1, 3), runs=2)
    assert list(table)[:5] == ["method", "layers", "run", "error", "step"]
    assert table.groupby("method").size().to_dict() == {"with": 4, "plain": 4, "logistic": 2, "forest": 2}
    assert table["layers"].isna().tolist() == [False] * 8 + [True] * 4
    assert (table.groupby("run")["constant"].nunique() == 1).all()  # the same test rows for all


@pytest.mark.parametrize("year", SHORT)
def test_scores_match_a_forward_pass_by_hand(data, year):
    X, y = data
    result = trial(X, y, pi.Conventional(), SHORT[year], runs=3)
    history, truth = result.history, (y == "yes").to_numpy()
    for run, rows in enumerate(splits(X, y, SHORT[year], 3)):
        seen = X.iloc[rows.train]
        if year == "2018":
            a, act = 2 * (X - seen.min()) / (seen.max() - seen.min()) - 1, np.tanh
            step = 1 + history.validation_loss[1:, run].argmin()
        else:
            a, act, step = (X - seen.mean()) / seen.std(ddof=0), lambda z: np.maximum(z, 0), 10
        a, flat = a.to_numpy(), history.parameters[step, run]
        for size in history.architecture.sizes[1:]:
            layer, flat = np.split(flat, [size * (a.shape[1] + 1)])
            z = np.c_[a, np.ones(len(a))] @ layer.reshape(size, -1).T
            a = act(z)
        said = z[:, 1] > z[:, 0] if year == "2018" else z[:, 0] > 0
        steps = [step] if year == "2018" else range(1, 11)
        products = [np.linalg.multi_dot([w[s, run] for w in history.weights()[::-1]]) for s in steps]
        collective = np.mean([p[1] - p[0] if year == "2018" else p[0] for p in products], 0)
        row = result.table.loc[run]
        assert (row["step"], row["error"]) == (step, (said != truth)[rows.test].mean())
        assert_allclose(row["correlation"], np.corrcoef(collective, X.corrwith(y == "yes"))[0, 1], atol=1e-4)
    pooled = np.corrcoef(result.weights.mean(), X.corrwith(y == "yes"))[0, 1]
    assert_allclose(summarize(result.table.assign(method="plain")[["method", *result.table]])["corr"], pooled)


def test_the_logistic_baseline_is_scikit_learns(data):
    X, y = data
    result = trial(X, y, "logistic", "2022", runs=3)
    for run, rows in enumerate(splits(X, y, PROTOCOLS["2022"], 3)):
        model = make_pipeline(StandardScaler(), LogisticRegression()).fit(X.iloc[rows.train], y[rows.train])
        assert_allclose(result.table["error"][run], 1 - model.score(X.iloc[rows.test], y[rows.test]))
        assert_allclose(result.weights.loc[run, "yes"], model[-1].coef_[0], atol=1e-6)


def test_test_rows_change_nothing_but_the_score(data):
    X, y = (part.copy() for part in data)
    before = trial(X, y, pi.SupposedMutualInformation(), SHORT["2018"], runs=1)
    test = splits(X, y, SHORT["2018"], 1)[0].test
    X.iloc[test], y[test] = X.iloc[test] * 1e6, "no"
    after = trial(X, y, pi.SupposedMutualInformation(), SHORT["2018"], runs=1)
    assert_array_equal(after.history.parameters, before.history.parameters)
    assert_frame_equal(after.table[["step", "status"]], before.table[["step", "status"]])
    assert after.table["error"][0] != before.table["error"][0]


def test_fewer_runs_are_the_first_of_more_and_the_seed_matters(data):
    def errors(runs, seed):
        return trial(*data, pi.Conventional(), SHORT["2022"], runs=runs, random_state=seed).table["error"].tolist()

    assert errors(3, 0) == errors(5, 0)[:3] != errors(3, 1)


def test_the_torch_path_agrees(data):
    fused, plain = (trial(*data, pi.CostControl(), SHORT["2022"], runs=2, device=device) for device in (None, "cpu"))
    assert_allclose(fused.history.train_loss, plain.history.train_loss, atol=0.01)


def test_an_ordinary_table_with_three_classes(data):
    X, _ = data
    y = pd.qcut(X.a, 3, labels=["low", "mid", "high"]).set_axis(X.index[::-1])
    X = X.assign(
        a=X.a.astype("Float64").mask(X.index % 17 == 0),
        town=pd.Series(["x", "y", None, "z"] * 30, dtype=object),
        flag=X.d > 5,
        empty=np.nan,
        same="same",
        size=pd.Categorical(["s", "m", None] * 40, ["s", "m"], ordered=True),
    )
    table = compare(X, y, PLAIN, layers=2, runs=3)
    assert (table["status"] == "learned").all() and table["correlation"].notna().all()
    assert (summarize(table)["mean"] < 0.5).all()
    assert trial(X, y, "logistic", runs=1).weights.loc[0, "a"].idxmax() == "high"


def test_estimators_get_the_table_as_given(data):
    X, y = data
    pipeline = make_pipeline(make_column_transformer((OneHotEncoder(), ["leak"])), LogisticRegression())
    table = compare(X.assign(leak=y), y, {"own": pipeline, "dummy": DummyClassifier()}, "2022", runs=3, baselines=())
    own, dummy = (table[table["method"] == name] for name in ("own", "dummy"))
    assert (own["error"] == 0).all() and not hasattr(pipeline[-1], "coef_")
    assert (dummy["status"] == "collapsed").all() and (dummy["error"] == dummy["constant"]).all()


def test_the_default_estimator_is_a_method(data):
    first, again = (compare(*data, {"default": pi.PotentialClassifier()}, runs=2, baselines=()) for _ in range(2))
    assert_frame_equal(first, again)
    assert first["error"].mean() < 0.25


def test_failed_runs_are_counted_and_have_no_corr(data):
    methods = {"dead": pi.ForcedSelectiveInformation((0.01, 0.01)), "wild": lambda *_: float("inf"), **PLAIN}
    table = compare(*data, methods, SHORT["2022"], runs=3, baselines=())
    summary = summarize(table).set_index("method")
    assert summary[["collapsed", "diverged"]].to_numpy().tolist() == [[3, 0], [0, 3], [0, 0]]
    assert summary["corr"].isna().tolist() == [True, True, False]
    assert summary["mean"].isna().tolist() == [False, True, False]
    assert paired(table, "dead", "plain")["failed"].tolist() == [3]


def test_a_network_that_only_names_the_majority_has_collapsed():
    "Its loss beats a constant's, so the engine alone would call it learned."
    rng = np.random.default_rng(0)
    X = np.c_[np.arange(600) % 2, rng.normal(size=600)]
    y = rng.random(600) < 0.02 + 0.25 * X[:, 0]
    result = trial(X, y, pi.Conventional(), replace(SHORT["2022"], layers=1), runs=3)
    assert set(result.history.status[-1]) == {"learned"} and set(result.table["status"]) == {"collapsed"}


def test_a_sweep_is_each_setting_run_alone(data):
    methods = {"forced": pi.ForcedSelectiveInformation(), "control": pi.CostControl()}
    sweep = {"theta1": [[1.1, 1.0], (1.2, 0.9)], "activation": ["relu", "tanh"]}
    table = compare(*data, methods, SHORT["2022"], runs=2, sweep=sweep, baselines=["logistic"])
    assert summarize(table)["method"].tolist() == ["forced"] * 4 + ["control"] * 2 + ["logistic"]
    alone = trial(*data, pi.ForcedSelectiveInformation((1.2, 0.9)), replace(SHORT["2022"], activation="tanh"), runs=2)
    assert table["correlation"][6:8].tolist() == alone.table["correlation"].tolist()
    differences = paired(table, "forced", "control", "correlation")
    assert differences["pairs"].tolist() == [2] * 4
    assert_allclose(differences["difference"][3], table["correlation"][6:8].mean() - table["correlation"][10:12].mean())
    assert len(paired(table, "logistic", "control")) == 2


def test_paired_intervals_are_the_t_tests_widened(data):
    table = compare(*data, PLAIN, SHORT["2022"], runs=10, baselines=["logistic"])
    test = stats.ttest_rel(table["error"][:10], table["error"][10:]).confidence_interval()
    result = paired(table.sample(frac=1, random_state=0), "plain", "logistic").iloc[0]
    assert_allclose(result["difference"], np.mean(test))
    assert_allclose(result["high"] - result["low"], np.ptp(test) * np.sqrt(1 + 10 * 36 / 84))
    with pytest.raises(ValueError, match="no method 'other'"):
        paired(table, "plain", "other")


def test_only_the_widened_interval_covers_the_truth():
    "Thirty test sets from one sample all share that sample's luck."
    rng = np.random.default_rng(0)
    samples = rng.normal(size=(200, 100))
    runs = [[rng.choice(sample, 25, replace=False).mean() for _ in range(30)] for sample in samples]
    plain, widened = (np.mean([np.prod(interval(values, share)) < 0 for values in runs]) for share in (0, 0.25))
    assert plain < 0.6 and 0.9 < widened < 0.99


def test_copies_of_a_record_stay_on_one_side_of_a_split():
    rng = np.random.default_rng(0)
    copies = np.arange(150).repeat(rng.integers(2, 7, 150))
    X, y = rng.normal(size=(150, 4))[copies], rng.integers(2, size=150)[copies]
    parted = replace(PROTOCOLS["2018"], copies_together=False)
    honest, leaky = (trial(X, y, "forest", protocol, runs=4).table["error"].mean() for protocol in ("2018", parted))
    assert honest > 0.4 and leaky < 0.15


@pytest.fixture(scope="module")
def price(data):
    X, _ = data
    return (1e6 + 3e4 * (X.a - X.b / 20 + 0.3 * np.random.default_rng(1).normal(size=120))).rename("price")


def test_the_linear_baseline_is_scikit_learns(data, price):
    X, _ = data
    table = trial(X, price, "linear", "2022", runs=3).table
    for run, rows in enumerate(splits(X, price, PROTOCOLS["2022"], 3)):
        models = (model.fit(X.iloc[rows.train], price[rows.train]) for model in (LinearRegression(), DummyRegressor()))
        own, constant = (mean_squared_error(price[rows.test], model.predict(X.iloc[rows.test])) for model in models)
        assert_allclose(table.loc[run, ["error", "rmse", "constant"]].tolist(), [own / constant, own**0.5, 1])


@pytest.mark.parametrize("year", SHORT)
def test_networks_learn_a_number_in_any_units_from_training_rows_alone(data, price, year):
    X, protocol = data[0], replace(SHORT[year], epochs=60)
    result = trial(X, price, pi.Conventional(), protocol, runs=1)
    assert result.table["error"][0] < 0.3 and result.table["correlation"][0] > 0.9
    assert result.mean_weights().loc["price"].idxmax() == "a"
    halved = trial(X, price / 1024, pi.Conventional(), protocol, runs=1).table
    assert_allclose(halved[["error", "rmse"]] * [1, 1024], result.table[["error", "rmse"]])
    moved = price.mask(price.index.isin(splits(X, price, protocol, 1)[0].test), 5e9)
    after = trial(X, moved, pi.Conventional(), protocol, runs=1)
    assert_array_equal(after.history.parameters, result.history.parameters)


def test_a_study_of_a_number_is_summarised_and_paired(data, price):
    methods = {"dead": lambda *_: 0.0, "wild": lambda *_: float("inf"), "own": pi.PotentialRegressor(steps=5), **PLAIN}
    table = compare(data[0], price, methods, SHORT["2018"], runs=2)
    summary = summarize(table).set_index("method")
    assert list(summary.index) == [*methods, "linear", "forest"] and "accuracy" not in summary
    assert summary["collapsed"]["dead"] == summary["diverged"]["wild"] == 2 and np.isnan(summary["rmse"]["wild"])
    assert (summary["r2"][["own", "plain", "linear", "forest"]] > 0.6).all()
    assert paired(table, "dead", "linear", "rmse")["difference"][0] > 1e4


def test_whole_numbers_are_classes_unless_many_or_told_otherwise(data):
    rating, count = np.arange(120) % 5, np.arange(120)
    cases = [(rating, None), (rating, "regression"), (count, None), (count % 2 / 2, None)]
    tasks = [Problem.of(data[0], y, task).task for y, task in cases]
    assert tasks == ["classification", "regression", "regression", "classification"]


def test_dates_names_and_many_levels_are_taken_as_the_estimators_take_them():
    when = pd.date_range("1970-01-11", periods=600)
    X = pd.DataFrame({"when": when, "text": when.strftime("%d/%m/%Y"), "zoned": when.tz_localize("UTC")})
    X = X.assign(client=[f"client {n}" for n in range(600)], town=[f"town {n % 60}" for n in range(600)])
    X.loc[5, "when"] = pd.NaT
    y = pd.DataFrame({"late": np.arange(600) > 300})
    with pytest.warns(UserWarning, match="'client' was left out"):
        inputs = Problem.of(pa.Table.from_pandas(X), y).inputs
        error = trial(X, y, "logistic", "2022", runs=1).table["error"][0]
    assert inputs.shape[1] == 3 + 50 and inputs.iloc[0, :3].tolist() == [10] * 3 and np.isnan(inputs["when"][5])
    assert error < 0.1
    with pytest.warns(UserWarning), pytest.raises(ValueError, match="No column"):
        Problem.of(X[["client"]], y)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda X, y: {"X": X.assign(a=np.inf)}, "'a' holds an infinity"),
        (lambda X, y: {"X": X[:5]}, "one y for each row"),
        (lambda X, y: {"y": X.a, "task": "classification"}, "120 classes"),
        (lambda X, y: {"y": np.zeros(120)}, "only one value"),
        (lambda X, y: {"y": X.a.mask(X.index == 3)}, "missing in 1 rows"),
        (lambda X, y: {"y": X.a.mask(X.index == 3, np.inf)}, "holds an infinity"),
        (lambda X, y: {"y": np.arange(120).clip(max=40)}, 'pass task="regression"'),
        (lambda X, y: {"task": "ranking"}, "task must be"),
        (lambda X, y: {"y": X.a, "methods": {"a": LogisticRegression()}}, "regressor"),
        (lambda X, y: {"y": X.a, "baselines": ["logistic"]}, "'linear', 'forest'"),
        (lambda X, y: {"y": y.mask(y.index == 3)}, "missing in 1 rows"),
        (lambda X, y: {"y": y.mask(y.index == 3, "rare")}, "'rare' has too few rows"),
        (lambda X, y: {"methods": [pi.Conventional()]}, "map names"),
        (lambda X, y: {"methods": {"a": pi.Conventional}}, "instance"),
        (lambda X, y: {"methods": {"a": LinearRegression()}}, "classifier"),
        (lambda X, y: {"methods": {"forest": pi.Conventional()}}, "name of a baseline"),
        (lambda X, y: {"protocol": "2020"}, "protocol must be"),
        (lambda X, y: {"layers": [0]}, "at least one"),
        (lambda X, y: {"layers": []}, "at least one"),
        (lambda X, y: {"runs": 0}, "runs must be"),
        (lambda X, y: {"random_state": -1}, "random_state must be"),
        (lambda X, y: {"sweep": {"theta2": [1]}}, "Cannot sweep 'theta2'"),
    ],
)
def test_what_a_study_cannot_take(data, change, message):
    X, y = data
    with pytest.raises(ValueError, match=message):
        compare(**{"X": X, "y": y, "methods": PLAIN, "protocol": SHORT["2018"]} | change(X, y))
