"""Constraints hold to the last bit, in models and cards, on rows that training never saw."""

import itertools

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from samples import classifier, regressor, table
from sklearn.base import clone
from sklearn.isotonic import IsotonicRegression

import potential_info as pi
from potential_info.cli.arguments import main

pytestmark = pytest.mark.filterwarnings("ignore::potential_info.features.drift.NewRowsWarning")
DAYS = pd.date_range("2021-01-01", periods=900)
SWEEPS = {
    "a": np.r_[-1e30, np.linspace(-5, 5, 150), 1e30],
    "b": np.sort(np.r_[np.linspace(-1, 7, 97), 3 + np.arange(20) * 1e-4]),
    "flag": np.array(["no", "yes"]),
    "member": np.array(["no", "yes"]),
    "when": pd.date_range("2020-10-01", periods=160, freq="149h").to_numpy(),
}


def unruly(rng, rows=500):
    """A truth that goes up and down in every column, and in pairs of them."""
    X = pd.DataFrame(
        {
            "a": rng.normal(size=rows),
            "b": rng.integers(7, size=rows),
            "c": rng.normal(size=rows),
            "flag": rng.choice(["no", "yes"], rows),
            "member": rng.choice(["no", "yes", None], rows),
            "when": rng.choice(DAYS, rows),
            "area": rng.choice(list("nsew"), rows),
        }
    )
    z = X.a * (1 + 2 * X.c) + np.sin(3 * X.a) + X.b % 2 + X.a * (X.b - 3) / 2 + 2 * (X.when.dt.day_of_week == 5)
    z += (X.flag == "yes") * (1 + 2 * X.c) + (X.member == "yes") * 2 * X.a + (X.area == "n") * (X.b - 3)
    return X.assign(a=X.a.mask(rng.random(rows) < 0.1)), z + rng.normal(size=rows)


def strange_rows(rng, rows=30):
    X = unruly(rng, rows)[0]
    X = X.assign(c=3 * X.c, area=X.area.replace("w", "never seen"), flag=X.flag.mask(X.index == 0, "maybe"))
    return X.mask(rng.random(X.shape) < 0.15)


def breaches(model, rows, signs):
    count = 0
    for name, sign in signs.items():
        points = SWEEPS[name]
        swept = rows.iloc[np.repeat(range(len(rows)), len(points))].assign(**{name: np.tile(points, len(rows))})
        output = model.predict(swept) if getattr(model, "classes_", None) is None else model.predict_proba(swept)[:, 1]
        count += (sign * np.diff(output.reshape(len(rows), -1)) < 0).sum()
    return count


SETTINGS = [
    {},
    {},
    {},
    {"steps": 6},
    {"steps": 4, "hidden": (5, 1, 3), "activation": "tanh", "basis": "linear"},
    {"steps": 3, "hidden": ()},
    {"steps": 2, "device": "cpu", "activation": "relu"},
    {"steps": 3, "method": lambda weights, layer, step: -1.0, "validation": 0},
]


@pytest.mark.parametrize("seed", range(len(SETTINGS)))
def test_no_row_breaches_a_constraint(seed):
    rng = np.random.default_rng(seed)
    (X, z), rows = unruly(rng), strange_rows(rng)
    signs = {name: int(rng.choice([1, -1])) for name in SWEEPS if name == "a" or rng.random() < 0.7}
    model = (classifier if seed % 2 else regressor)(**SETTINGS[seed]).set_params(monotone=signs)
    model.fit(X, z > z.median() if seed % 2 else z)
    assert breaches(model, rows, signs) == 0

    why = model.explain()
    listed = list(zip(why.interactions["first"], why.interactions["second"], strict=True))
    for pairs in ("auto", 0, 100, *([pair for pair in listed if rng.random() < 0.4] for _ in range(3))):
        assert breaches(model.compress(pairs=pairs), rows, signs) == 0
    for name, sign in signs.items():
        curve = why.curve(name).dropna().query("value != '(missing)'" if name == "member" else "share >= 0")
        assert (sign * np.diff(curve["contribution"]) >= 0).all()


@pytest.mark.parametrize("loss", ["poisson", "gamma", "tweedie"])
def test_no_row_breaches_a_constraint_on_a_rate_of_subjects(loss):
    rng, signs = np.random.default_rng(0), {"a": 1, "b": -1, "flag": 1}
    (X, z), rows, years = unruly(rng), strange_rows(rng), rng.uniform(0.5, 2, 500)
    y = rng.poisson(years * np.exp(z.clip(-6, 6) / 4)) + (loss == "gamma")
    model = regressor().set_params(loss=loss, monotone=signs).fit(X, y, exposure=years, groups=np.arange(500) // 4)
    assert [breaches(each, rows, signs) for each in (model, model.compress(), model.compress(pairs=100))] == [0, 0, 0]


def test_without_constraints_the_same_sweep_finds_breaches():
    rng = np.random.default_rng(0)
    model, rows = regressor().fit(*unruly(rng)), strange_rows(rng)
    for each, name, sign in itertools.product((model, model.compress()), ("a", "b", "flag", "when"), (1, -1)):
        assert breaches(each, rows, {name: sign}) > 0


def test_a_false_constraint_gives_the_isotonic_regression():
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 3, 3000)
    y = x + np.sin(4 * x) + rng.normal(0, 0.3, 3000)
    model = regressor().set_params(monotone={0: 1}).fit(x[:, None], y)
    assert np.std(model.predict(x[:, None]) - IsotonicRegression().fit_transform(x, y)) < 0.1


def test_a_true_constraint_keeps_the_race_the_interaction_and_a_faithful_card():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.random((4000, 4)), columns=list("abcd"))
    truth = 3 * X.a * (1 + np.sin(6 * X.b)) - 2 * X.c**2
    y = truth + rng.normal(0, 0.5, 4000)
    model = regressor().set_params(monotone={"a": 1, "c": -1}).fit(X[:2000], y[:2000])
    card = model.compress()
    assert "as told" not in model.teams_ and ("a", "b") in card.pairs
    assert max(np.std(each.predict(X[2000:]) - truth[2000:]) for each in (model, card)) < 0.15
    assert_allclose(card.fidelity, 1 - np.var(card.predict(X) - model.predict(X)) / model.predict(X).var(), atol=0.003)


def test_the_summary_names_the_constraints_and_one_that_the_rows_contradict(tmp_path):
    X, z = table(800)
    model = classifier().set_params(monotone={"x": 1, "w": 1}).fit(X, np.where(z > 0, "yes", "no"))
    said, other = (" ".join(model.explain(label).summary) for label in ("yes", "no"))
    assert "never falls with a rise in: x, w." in said and "never rises with a rise in: x, w." in other
    for text in (said, other):
        assert "against the constraint on w" in text and "against the constraint on x" not in text
    model.report(tmp_path / "report.html")
    assert "never falls with a rise in: x, w." in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_saved_model_keeps_its_constraints(tmp_path):
    rng, signs = np.random.default_rng(0), {"a": 1, "when": -1, "member": 1}
    model, rows = regressor(steps=3, monotone=signs).fit(*unruly(rng)), strange_rows(rng)
    model.save(tmp_path / "model.pinfo")
    again = pi.load(tmp_path / "model.pinfo")
    assert clone(again).monotone == again.explain().monotone == signs
    assert_array_equal(again.predict(rows), model.predict(rows))
    assert breaches(again.compress(pairs=100), rows, signs) == 0


def test_two_ordered_levels_keep_their_order_and_a_constant_column_is_no_obstacle():
    X, z = table()
    X = X.assign(x=pd.Categorical(np.where(X.x > 0, "high", "low"), ["low", "high"], ordered=True), same=1)
    model = regressor(steps=10, monotone={"x": 1, "same": -1}).fit(X, z)
    assert (model.predict(X.assign(x="high")) - model.predict(X.assign(x="low"))).mean() > 2


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"monotone": {"area": 1}}, "'area' has 3 level"),
        ({"monotone": {"X": 1}}, "names 'X'"),
        ({"monotone": {0: 1}}, "names 0"),
        ({"monotone": {"x": 2}}, "monotone must be a dict"),
        ({"monotone": {"x": "up"}}, "monotone must be a dict"),
        ({"monotone": [1, 0, 0]}, "monotone must be a dict"),
        ({"monotone": {"x": 1}, "optimizer": "scg"}, "needs optimizer='adam'"),
    ],
)
def test_a_constraint_that_cannot_hold_is_refused(settings, message):
    with pytest.raises(ValueError, match=message):
        regressor(**settings).fit(*table())


def test_several_classes_are_refused():
    X, _ = table()
    with pytest.raises(ValueError, match="has 3 classes"):
        classifier(monotone={"x": 1}).fit(X[["x", "w"]], X.area)


def test_the_command_line_takes_signs_and_refuses_unclear_ones(tmp_path, capsys):
    X, z = table()
    X.assign(z=z).to_csv(tmp_path / "table.csv", index=False)
    command = ["analyze", str(tmp_path / "table.csv"), "--target", "z", "--save", str(tmp_path / "model.pinfo")]
    assert main([*command, "--rising", "x", "--falling", "w"]) == 0
    assert "never rises with a rise in: w." in capsys.readouterr().out
    assert pi.load(tmp_path / "model.pinfo").explain().monotone == {"x": 1, "w": -1}
    for options, message in {"--rising X": "nearest is 'x'", "--rising x --falling x": "cannot be both"}.items():
        assert main([*command, *options.split()]) == 1 and message in capsys.readouterr().err
