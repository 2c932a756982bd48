"""A saved model comes back whole, in any process and any later release, or is refused in one line."""

import datetime as dt
import hashlib
import json
import signal
import subprocess
import sys
import zlib
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import safetensors
import safetensors.numpy
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal
from scipy.special import expit, softmax
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import potential_info as pi
from potential_info.cli.arguments import main
from potential_info.storage import envelope, values

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)
FORMAT_1 = Path(__file__).parents[1] / "format_1"
SMALL = {"n_networks": 4, "validation": 0.5, "hidden": (4, 3), "steps": 3, "learning_rate": 0.03, "random_state": 0}

rng = np.random.default_rng(0)
X = pd.DataFrame(
    {
        "size": rng.normal(size=150),
        "gaps": np.where(rng.random(150) < 0.2, np.nan, rng.exponential(size=150)),
        "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 500, 150), "D"),
        "town": rng.choice(["Oslo", "Lima", "東京", None], 150),
        "flag": rng.random(150) < 0.5,
        "email": [f"secret{n}@example.org" for n in range(150)],
        "same": 1.0,
    }
)
SIGNAL = X["size"] * (1 + X["flag"]) + rng.normal(0, 0.3, 150)
TWO, THREE = (SIGNAL > 0).to_numpy(int), np.digitize(SIGNAL, [-0.6, 0.6])


def fitted(y=THREE, table=X, **parameters):
    return pi.PotentialClassifier(**SMALL | parameters).fit(table, y)


@pytest.fixture(scope="module")
def model():
    return fitted()


@pytest.fixture(scope="module")
def saved(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "model.pinfo"
    model.save(path)
    return path


@pytest.fixture
def reloaded(tmp_path):
    def round_trip(model):
        model.save(tmp_path / "again.pinfo")
        return pi.load(tmp_path / "again.pinfo")

    return round_trip


def assert_same(first, second, table=X):
    assert type(first) is type(second)
    assert_array_equal(first.predict(table), second.predict(table), strict=True)
    for label in getattr(first, "classes_", [None]):
        ours, theirs = first.explain(label), second.explain(label)
        assert repr(ours) == repr(theirs) and ours.left_out == theirs.left_out and ours.rows == theirs.rows
        assert_frame_equal(ours.table, theirs.table, check_exact=True)
        assert_frame_equal(ours.interactions, theirs.interactions, check_exact=True)
        assert_frame_equal(first.contributions(table, label), second.contributions(table, label), check_exact=True)
        for name in ours.table.index.drop(list(ours.left_out)):
            assert_frame_equal(ours.curve(name), theirs.curve(name), check_exact=True)
        for pair in ours.interactions[["first", "second"]].to_numpy(object):
            assert_frame_equal(ours.pair(*pair), theirs.pair(*pair), check_exact=True)
    assert_frame_equal(first.history_.to_frame(), second.history_.to_frame(), check_exact=True)
    assert str(first.compress()) == str(second.compress())


MODELS = {
    "three classes": fitted,
    "two classes": lambda: fitted(TWO),
    "regression": lambda: pi.PotentialRegressor(**SMALL).fit(X, 1e9 + 1e5 * SIGNAL),
    "constant target": lambda: pi.PotentialRegressor(**SMALL).fit(X, np.full(150, 2.5)),
    "no validation": lambda: fitted(validation=0),
    "the papers' basis": lambda: fitted(basis="linear", activation="tanh", optimizer="scg", epochs=3),
    "no hidden layer": lambda: fitted(hidden=()),
    "one column": lambda: fitted(table=X[["size"]]),
    "no usable column": lambda: fitted(table=X[["same", "email"]]),
}


@pytest.mark.parametrize("make", MODELS.values(), ids=MODELS)
def test_everything_comes_back_bit_for_bit(make, reloaded):
    model = make()
    assert_same(model, reloaded(model))


def shop_rows(rows, seed):
    """A table with a strong pair, a weekday, gaps and 700 levels; and a signal in it."""
    rng = np.random.default_rng(seed)
    a, b, branch = rng.normal(size=rows), rng.normal(size=rows), rng.permutation(rows) % 700
    when = pd.Timestamp("2024-01-01", tz="America/Lima") + pd.to_timedelta(rng.integers(0, 9000, rows), "h")
    floor, open_ = rng.integers(0, 6, rows), rng.random(rows) < 0.5
    signal = a * b + np.sin(branch) + 1.5 * (when.day_of_week == 5) + floor % 2 + rng.normal(0, 0.7, rows)
    table = {"a": a, "b": np.where(rng.random(rows) < 0.05, np.nan, b), "branch": [f"no. {n}" for n in branch]}
    return pd.DataFrame(table | {"when": when, "floor": floor, "open": open_, "same": 1}), signal


@pytest.fixture(scope="module", params=["regression", "two classes", "three classes"])
def default(request, tmp_path_factory):
    """A default model, and its file."""
    table, signal = shop_rows(4200, 0)
    y = {"regression": signal.clip(0), "two classes": signal > 0.7, "three classes": np.digitize(signal, [0, 1.5])}
    kind = pi.PotentialRegressor if request.param == "regression" else pi.PotentialClassifier
    model = kind(random_state=0).fit(table, y[request.param])
    model.save(path := tmp_path_factory.mktemp("models") / "default.pinfo")
    return model, path


def test_teams_pairs_and_many_levels_come_back_bit_for_bit(default, tmp_path):
    (model, path), rows = default, shop_rows(300, 1)[0]
    assert len(model.fitted_.teams) > 1 and ("a", "b") in model.compress().pairs
    assert len(model.encoder_.columns[2].levels) == 700 and model.encoder_.parts
    assert_same(model, again := pi.load(path), rows)
    for pairs in (0, "auto", 99):
        ours, theirs = model.compress(pairs=pairs), again.compress(pairs=pairs)
        assert_array_equal(ours.decision_function(rows), theirs.decision_function(rows))
        assert ours.fidelity == theirs.fidelity
    again.save(tmp_path / "again.pinfo")
    assert (tmp_path / "again.pinfo").read_bytes() == path.read_bytes()


def test_a_long_history_is_rounded_unless_it_is_wanted_whole(default, tmp_path):
    model, path = default
    model.save(whole := tmp_path / "whole.pinfo", exact_history=True)
    assert path.stat().st_size < whole.stat().st_size / 2
    for team, rounded, exact in zip(*(m.fitted_.teams for m in (model, pi.load(path), pi.load(whole))), strict=True):
        assert_array_equal(rounded.history.steps, team.history.steps)
        assert_array_equal(rounded.history.status, team.history.status)
        for name in ("assimilated", "parameters"):
            assert_array_equal(getattr(exact.history, name), getattr(team.history, name), strict=True)
        for moment in (True, False):
            for ours, theirs in zip(team.history.weights(moment), rounded.history.weights(moment), strict=True):
                assert (abs(ours - theirs) <= abs(ours).max((2, 3), keepdims=True) / 1000).all()


@pytest.mark.parametrize("default", ["regression"], indirect=True)
def test_rounded_weights_that_do_not_fit_are_refused(default, tmp_path):
    _, document, arrays = envelope.unseal(default[1])
    codes = arrays[name := next(name for name in sorted(arrays) if name.endswith("history.codes"))]
    plain = zlib.decompress(codes)
    for stream in (b"", codes[:-1].tobytes(), b"no zlib", zlib.compress(plain[:-2]), zlib.compress(plain + b"00")):
        envelope.seal(tmp_path / "odd.pinfo", document, arrays | {name: np.frombuffer(stream, np.uint8)})
        assert_refused(tmp_path / "odd.pinfo")


def test_a_model_of_an_array_still_takes_arrays(reloaded):
    table = X[["size", "gaps"]].to_numpy()
    model = fitted(table=table)
    assert_same(model, reloaded(model), table)
    assert not hasattr(reloaded(model), "feature_names_in_")


def test_no_fitted_attribute_is_forgotten(model, saved):
    assert set(vars(model)) <= set(vars(pi.load(saved)))


def test_saving_again_gives_the_same_bytes(saved, tmp_path):
    pi.load(saved).save(tmp_path / "again.pinfo")
    assert (tmp_path / "again.pinfo").read_bytes() == saved.read_bytes()


@pytest.mark.parametrize(
    "y",
    [
        np.array([2.0, 10.0], np.float32)[TWO],
        TWO.astype(bool),
        THREE.astype(np.uint8),
        pd.Series(TWO + 2**62, dtype="Int64"),
        np.array(["stay", "leave"])[TWO],
        pd.Series(np.array(["1", "2", "東"], object)[THREE], dtype=object),
        pd.Series(pd.Categorical.from_codes(THREE, ["low", "mid", "high"])),
    ],
    ids=lambda y: str(y.dtype),
)
def test_labels_keep_their_type(y, reloaded):
    model = fitted(y)
    again = reloaded(model)
    assert_array_equal(again.classes_, model.classes_, strict=True)
    assert list(map(type, again.predict(X))) == list(map(type, model.predict(X)))


@pytest.mark.parametrize(
    "names",
    [
        pd.RangeIndex(7),
        pd.Index([1, "1", 2.5, ("a", 2), dt.date(2024, 1, 31), b"raw", Decimal("0.1")], tupleize_cols=False),
        pd.date_range("2024-01-01", periods=7, tz="Europe/Oslo"),
        pd.period_range("2024Q1", periods=7, freq="Q"),
        pd.interval_range(0, 7),
        pd.MultiIndex.from_product([["a"], range(7)]),
    ],
    ids=lambda names: type(names).__name__,
)
def test_columns_keep_their_names(names, reloaded):
    table = X.set_axis(names, axis=1)
    model = fitted(table=table)
    again = reloaded(model)
    assert again.encoder_.names == tuple(names)
    assert_array_equal(again.predict_proba(table.iloc[:, ::-1]), model.predict_proba(table))


plain = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text() | st.binary()
timely = st.dates() | st.datetimes() | st.times()


@seeded
@given(st.recursive(plain | timely, lambda inner: st.lists(inner, max_size=3) | st.tuples(inner, inner), max_leaves=5))
def test_values_survive_strict_json(value):
    again = values.from_json(json.loads(json.dumps(values.to_json(value), allow_nan=False)))
    assert again == value and type(again) is type(value)


@pytest.mark.parametrize(
    "method",
    [
        None,
        pi.Conventional(),
        pi.SupposedMutualInformation(0.25, hidden_only=True),
        pi.ForcedSelectiveInformation(theta1=(1.2, 0.9), cost_only=True),
        pi.CostControl(peak=3.0, switch=0.5),
    ],
    ids=repr,
)
def test_parameters_come_back_and_refit_alike(method, reloaded):
    model = fitted(
        method=method, class_weight={0: 1, np.int64(1): 2.5, 2: 1}, hidden=[4, 3], batch_size=None, n_jobs=-1
    )
    again = reloaded(model)
    assert again.get_params() == model.get_params()
    assert_array_equal(clone(again).fit(X, THREE).predict_proba(X), model.predict_proba(X))


def test_a_generator_and_a_device_come_back(reloaded):
    model = fitted(random_state=np.random.RandomState(3), device=torch.device("cpu"))
    again = reloaded(model)
    assert again.device == "cpu" and again.random_state.rand() == model.random_state.rand()


class Impatient(pi.SupposedMutualInformation):
    def __call__(self, weights, layer, step):
        return 0.9


@pytest.mark.parametrize(("rule", "name"), [(lambda *_: 0.9, "<lambda>"), (Impatient(), "Impatient")])
def test_a_users_rule_is_neither_saved_nor_replaced(rule, name, reloaded):
    model = fitted(method=rule)
    again = reloaded(reloaded(model))
    for refit in (again, clone(again)):
        with pytest.raises(ValueError, match=f"trained with the rule '{name}'.*set_params"):
            refit.fit(X, THREE)
    assert_same(model, again)
    assert_same(model, again.set_params(method=rule).fit(X, THREE))


def test_a_subclass_opens_as_its_base(reloaded):
    class Tagged(pi.PotentialClassifier):
        def __init__(self, tag="mine"):
            super().__init__(**SMALL)
            self.tag = tag

    assert_same(fitted(), reloaded(Tagged().fit(X, THREE)))


def test_the_file_holds_no_rows(saved):
    data = saved.read_bytes()
    assert b"secret" not in data
    assert all(150 not in array.shape and 75 not in array.shape for array in safetensors.numpy.load(data).values())
    assert sum(repr(value).encode() in data for value in X["size"]) < 15  # the knots


def test_a_failed_save_keeps_the_old_file(tmp_path):
    (path := tmp_path / "old.pinfo").write_text("old")
    with pytest.raises(NotFittedError):
        pi.PotentialClassifier().save(path)
    with pytest.raises(ValueError, match=r"cannot hold .* a frozenset"):
        fitted(table=X.rename(columns={"same": frozenset("a")})).save(path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


NEW_PROCESS = """
import resource, signal, numpy, pandas, potential_info as pi
model, table = pi.load("model.pinfo"), pandas.read_parquet("rows.parquet")
numpy.save("chances.npy", model.predict_proba(table))
print(repr(model.explain()) + pi.explore(model).to_html(), flush=True)

# The system kills this process when the file that it is writing reaches 4,000 bytes.
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))
model.set_params(steps=99).save("model.pinfo")
"""


def test_a_new_process_uses_the_model_and_is_killed_while_saving_it(model, tmp_path):
    model.save(path := tmp_path / "model.pinfo")
    before = path.read_bytes()
    X.to_parquet(tmp_path / "rows.parquet")
    command = [sys.executable, "-X", "utf8", "-c", NEW_PROCESS]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert done.returncode == -signal.SIGXFSZ, done.stderr
    assert_array_equal(np.load(tmp_path / "chances.npy"), model.predict_proba(X))
    assert done.stdout.startswith(repr(model.explain())) and '"gaps"' in done.stdout.partition("<script")[2]
    assert [draft.stat().st_size for draft in tmp_path.glob(".*.part")] == [4000]
    assert path.read_bytes() == before


def assert_refused(path, saying="is damaged"):
    with pytest.raises(ValueError, match=saying) as caught:
        pi.load(path)
    assert path.name in str(caught.value) and "\n" not in str(caught.value)


@seeded
@given(st.data())
def test_any_damage_is_refused(saved, data):
    whole = saved.read_bytes()
    header = 8 + int.from_bytes(whole[:8], "little")
    at = data.draw(st.integers(0, header) | st.integers(header, len(whole) - 1))
    flipped = whole[:at] + bytes([whole[at] ^ 1 << data.draw(st.integers(0, 7))]) + whole[at + 1 :]
    damaged = data.draw(st.sampled_from([flipped, whole[:at], whole[:at] + whole[at + 1 :], whole + b"\0"]))
    (path := saved.with_name("damaged.pinfo")).write_bytes(damaged)
    assert_refused(path, "is damaged|newer release")


def test_other_files_are_refused_and_a_pickle_is_not_run(tmp_path):
    trap = f"cos\nmkdir\n(V{tmp_path / 'ran'}\ntR.".encode()
    for content in (b"", b"a,b\n1,2\n" * 9, trap, safetensors.numpy.save({"weights": np.ones(2)})):
        (path := tmp_path / "other.pinfo").write_bytes(content)
        assert_refused(path, "not a potential_info model")
    assert not (tmp_path / "ran").exists()
    with pytest.raises(FileNotFoundError, match="no model file"):
        pi.load(tmp_path)


def test_a_newer_file_asks_for_an_upgrade(model, tmp_path, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(envelope, "FORMAT", envelope.FORMAT + 1)
        model.save(tmp_path / "new.pinfo")
    assert_refused(tmp_path / "new.pinfo", "newer release.*Upgrade")


def test_arrays_that_do_not_fit_are_refused_despite_a_good_checksum(saved, tmp_path):
    _, document, arrays = envelope.unseal(saved)
    changes = [{"team.0.networks.frame": arrays["team.0.networks.frame"] + by} for by in (-99, 99)]
    changes += [{"team.0.networks.kept": np.zeros(4, bool)}, {"interactions.pairs": arrays["interactions.pairs"] + 99}]
    for name, array in arrays.items():
        changes += [{name: array.astype(np.int16)}, {name: array[None]}]
        changes += [{name: np.delete(array, 0, axis)} for axis in range(array.ndim)]
    for change in changes:
        envelope.seal(tmp_path / "odd.pinfo", document, arrays | change)
        assert_refused(tmp_path / "odd.pinfo")


EDITS = {
    "wider": lambda d: d["teams"][0].update(hidden=[4, 30]),
    "fractional width": lambda d: d["teams"][0].update(hidden=[4.0, 3]),
    "another activation": lambda d: d["teams"][0].update(activation="exec"),
    "a column less": lambda d: d["columns"].pop(0),
    "a name twice": lambda d: d["columns"][0].update(name="gaps"),
    "a knot more": lambda d: d["columns"][0]["knots"].append(1e9),
    "falling knots": lambda d: d["columns"][0]["knots"].reverse(),
    "a level twice": lambda d: d["columns"][4].update(levels=["a", "a"]),
    "a class less": lambda d: d["target"]["classes"]["array"][1].pop(),
    "a rule from elsewhere": lambda d: d.update(method={"rule": "os.system", "settings": {}}),
    "a value from elsewhere": lambda d: d["parameters"].update(steps={"eval": "1"}),
    "a broken reading": lambda d: d.update(reading={"columns": 3}),
    "no target": lambda d: d.pop("target"),
}


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
def test_a_document_that_does_not_fit_is_refused(edit, saved, tmp_path):
    _, document, arrays = envelope.unseal(saved)
    edit(document)
    envelope.seal(tmp_path / "odd.pinfo", document, arrays)
    assert_refused(tmp_path / "odd.pinfo")


TEAM_EDITS = {
    "a team less": lambda d: d["teams"].pop(0),
    "a team more": lambda d: d["teams"].append(d["teams"][0] | {"share": 0.0}),
    "no team": lambda d: d.update(teams=[]),
    "shares over 1": lambda d: [team.update(share=0.9) for team in d["teams"]],
    "a team's column less": lambda d: d["teams"][1]["numbers"].pop(),
    "a team's levels for numbers": lambda d: d["teams"][1]["numbers"].__setitem__(0, d["columns"][2]),
    "a team's other inputs": lambda d: d["teams"][1]["numbers"][0].update(bumps=True),
    "a level less": lambda d: [d["columns"][2][key].pop() for key in ("levels", "shares")],
    "a pair less": lambda d: d["pairs"]["axes"].pop(),
    "no surfaces": lambda d: d["pairs"].update(axes=[], kept=0),
    "too many kept": lambda d: d["pairs"].update(kept=999),
    "a point beyond the knots": lambda d: d["pairs"]["axes"][0][0].__setitem__(-1, 9999),
    "falling points": lambda d: d["pairs"]["axes"][0][0].reverse(),
    "bounds that cross": lambda d: d["target"]["bounds"]["tuple"].reverse(),
    "a part of a number": lambda d: d["columns"][-1]["part"].update(source="a"),
    "an unknown part": lambda d: d["columns"][-1]["part"].update(cycle="tz"),
    "a part of the wrong kind": lambda d: d["columns"][7]["part"].update(cycle="hour"),
    "a part among the columns": lambda d: d["columns"].append(d["columns"].pop(6)),
    "an unknown zone": lambda d: d["columns"][-1]["part"].update(zone="Mars/Olympus"),
    "a path for a zone": lambda d: d["columns"][-1]["part"].update(zone="dateutil/UTC"),
}


@pytest.mark.parametrize("default", ["regression"], indirect=True)
@pytest.mark.parametrize("edit", TEAM_EDITS.values(), ids=TEAM_EDITS)
def test_teams_pairs_and_parts_that_do_not_fit_are_refused(edit, default, tmp_path):
    _, document, arrays = envelope.unseal(default[1])
    edit(document)
    envelope.seal(tmp_path / "odd.pinfo", document, arrays)
    assert_refused(tmp_path / "odd.pinfo")


# The files in format_1/ stand for the models that users hold. They are never to be written again: a release that cannot
# pass these tests cannot open those models either.


@pytest.fixture(scope="module")
def expected():
    return json.loads((FORMAT_1 / "expected.json").read_text(encoding="utf-8"))


def test_format_1_still_predicts_and_explains(expected, tmp_path):
    rows = pd.DataFrame(expected["rows"])
    model = pi.load(FORMAT_1 / "model.pinfo")
    assert model.predict(rows).tolist() == expected["predictions"]
    assert_allclose(model.predict_proba(rows), expected["probabilities"], atol=1e-5)
    assert_allclose(model.contributions(rows), expected["contributions"], atol=1e-4)
    assert model.explain().table["effect"].to_dict() == expected["effects"]
    assert model.method == pi.CostControl(peak=2.0, end=0.4)
    model.report(tmp_path / "report.html")
    assert "<script" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_format_1_still_reads_files_as_it_was_taught(expected, tmp_path):
    assert (
        main(["predict", str(FORMAT_1 / "model.pinfo"), str(FORMAT_1 / "rows.csv"), "--out", str(tmp_path / "o")]) == 0
    )
    chances = pd.read_csv(tmp_path / "o", sep=";", decimal=",").filter(like="probability_")
    assert_allclose(chances, expected["probabilities"], atol=1e-5)


def documented_inputs(column, cells):
    """One column's inputs, worked out from the guide to model files alone."""
    shares = np.array(column["shares"])
    if column["kind"] == "levels":
        levels, texts = column["levels"], ["(missing)" if pd.isna(cell) else str(cell) for cell in cells]
        hot, shares = np.equal.outer(texts, levels), shares[: len(levels)]
        inputs = (hot - shares / shares.sum()) * hot.any(1, keepdims=True)
        return inputs[:, 1:] * 2**0.5 if len(levels) == 2 else inputs
    knots, x = np.array(column["knots"]), documented_numbers(column, cells)
    inputs, p = [(x.clip(knots[0], knots[-1]) - column["mean"]) / column["deviation"]], shares[: len(knots)]
    for k in range(len(knots) - 1) if len(knots) > 2 else ():
        ramp = ((x - knots[k]) / (knots[k + 1] - knots[k])).clip(0, 1)
        inputs.append(column.get("height", 1) * (ramp - p[k + 1 :].sum() / p.sum()))
    for k in range(len(knots)) if column.get("bumps") else ():
        inputs.append(np.interp(x, knots, np.arange(len(knots)) == k) - p[k] / p.sum())
    return np.nan_to_num(np.transpose(inputs + [np.isnan(x) - shares[-1]] * (len(shares) > len(knots))))


def documented_numbers(column, cells):
    if column["kind"] == "date":
        cells = (pd.to_datetime(cells, utc=True) - pd.Timestamp("1970-01-01", tz="UTC")) / pd.Timedelta(days=1)
    return cells.to_numpy(float)


def documented_logits(inputs, team, arrays, outputs):
    """The mean last layer of a team's kept networks."""
    activation = {"elu": lambda z: np.where(z > 0, z, np.expm1(z)), "relu": lambda z: z.clip(0), "tanh": np.tanh}
    stack, frame, kept = map(arrays, ["history.trained", "networks.frame", "networks.kept"])
    logits = []
    for rest in arrays("networks.chosen")[kept] if stack is None else stack[frame[kept], kept]:
        z = inputs
        for depth, units in enumerate([*team["hidden"], outputs]):
            layer, rest = np.split(rest, [units * (z.shape[1] + 1)])
            z = np.c_[activation[team["activation"]](z) if depth else z, np.ones(len(z))] @ layer.reshape(units, -1).T
        logits.append(z)
    return np.mean(logits, 0)


def documented_file(path, version):
    """The document and the arrays, once the checksum holds."""
    with safetensors.safe_open(path, "numpy") as file:
        stamp = json.loads(file.metadata()["potential_info"])
    blanked = path.read_bytes().replace(stamp["sha256"].encode(), b"0" * 64, 1)
    assert stamp["format"] == version and hashlib.sha256(blanked).hexdigest() == stamp["sha256"]
    return stamp["model"], safetensors.numpy.load_file(path)


def test_the_guide_is_enough_to_read_format_1_without_this_package(expected):
    (document, arrays), rows = documented_file(FORMAT_1 / "model.pinfo", 1), pd.DataFrame(expected["rows"])
    inputs = np.hstack([documented_inputs(c, rows[c["name"]]) for c in document["columns"] if c["kind"] != "unused"])
    assert_allclose(
        softmax(documented_logits(inputs, document, arrays.get, 3), 1), expected["probabilities"], atol=1e-5
    )


def documented_cells(document, rows):
    """The columns in use, and each one's cells."""
    used = [column for column in document["columns"] if column["kind"] != "unused"]
    for column in used:
        if part := column.get("part"):
            clock = rows[part["source"]].dt.tz_convert(part["zone"]).dt
            values = {"weekday": clock.day_name(), "day of year": clock.day_of_year, "hour": clock.hour}
            rows = rows.assign(**{column["name"]: values[part["cycle"]]})
    return used, [rows[column["name"]] for column in used]


def unusual_rows():
    rows = shop_rows(200, 1)[0]
    rows.loc[:2, "branch"], rows.loc[3:5, "a"], rows.loc[6:8, "when"], rows.loc[9, "b"] = "new", np.nan, pd.NaT, 99
    return rows


def test_the_guide_is_enough_to_read_format_2_without_this_package(default):
    (model, path), rows = default, unusual_rows()
    document, arrays = documented_file(path, 2)
    (used, cells), target, z = documented_cells(document, rows), document["target"], 0
    for number, team in enumerate(document["teams"]):
        own = iter(team["numbers"])
        inputs = np.hstack([*map(documented_inputs, [c if c["kind"] == "levels" else next(own) for c in used], cells)])
        named = {name.removeprefix(f"team.{number}."): array for name, array in arrays.items()}
        z = z + team["share"] * documented_logits(inputs, team, named.get, len(arrays["terms.baseline"]))
    if target["classes"] is None:
        bounds = [float(bound["float"]) if isinstance(bound, dict) else bound for bound in target["bounds"]["tuple"]]
        assert_allclose((target["centre"] + target["scale"] * z[:, 0]).clip(*bounds), model.predict(rows), atol=1e-4)
    else:
        chances = softmax(z, 1) if z.shape[1] > 1 else expit(z * [-1, 1])
        assert_allclose(chances, model.predict_proba(rows), atol=1e-5)


@pytest.mark.parametrize("default", ["regression"], indirect=True)
def test_the_guide_is_enough_to_read_a_rounded_history(default):
    model, path = default
    arrays, history = documented_file(path, 2)[1], model.history_
    exponents = arrays["team.0.history.exponents"].astype(int)
    low, high = np.frombuffer(zlib.decompress(arrays["team.0.history.codes"]), np.uint8).reshape(2, -1).astype(int)
    numbers = (low + 256 * high).reshape(*exponents.shape[:2], -1)
    codes = np.where(numbers % 2, -(numbers + 1) // 2, numbers // 2).cumsum(0)
    shapes = enumerate(history.architecture.shapes)
    block = np.concatenate([np.tile([2 * layer] * (n - 1) + [2 * layer + 1], units) for layer, (units, n) in shapes])
    unit = 2.0 ** (exponents[..., block] - 10)
    assert (
        abs(codes * unit - np.stack([history.assimilated, history.parameters], 1).reshape(unit.shape)) <= unit
    ).all()


def documented_weights(column, cells, places=slice(None)):
    """Each row's weight on each position of a term along this column."""
    if column["kind"] == "levels":
        texts = ["(missing)" if pd.isna(cell) else str(cell) for cell in cells]
        weights = np.equal.outer(texts, np.array(column["levels"])[places])
    else:
        knots, x = np.array(column["knots"])[places], documented_numbers(column, cells)
        weights = np.nan_to_num(np.transpose([np.interp(x, knots, each) for each in np.eye(len(knots))]))
    return np.c_[weights, 1 - weights.sum(1)]


def test_the_guide_is_enough_to_add_up_the_card(default):
    (model, path), rows = default, unusual_rows()
    document, arrays = documented_file(path, 2)
    used, cells = documented_cells(document, rows)
    total = arrays["terms.baseline"] + np.hstack([*map(documented_weights, used, cells)]) @ arrays["terms.curves"]
    rest = arrays["terms.surfaces"]
    for pair, axes in zip(
        arrays["interactions.pairs"][: document["pairs"]["kept"]], document["pairs"]["axes"], strict=False
    ):
        first, second = (documented_weights(used[c], cells[c], own) for c, own in zip(pair, axes, strict=True))
        surface, rest = np.split(rest, [first.shape[1] * second.shape[1]])
        total += (first[:, :, None] * second[:, None]).reshape(len(rows), -1) @ surface
    assert_allclose(total.squeeze().clip(*model.target_.bounds), model.compress().decision_function(rows), atol=1e-9)
