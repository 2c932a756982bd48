"""Labels at fit and at predict: spellings, changes of type, the checks of new rows, and rare levels."""

import pickle
import unicodedata
import warnings

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
import pytest
import shap
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import cross_val_score

import potential_info as pi
from potential_info.cli.arguments import main
from potential_info.features.drift import NewRowsWarning
from potential_info.features.dtypes import tidy
from potential_info.features.encoding import fit_encoder
from potential_info.features.levels import Levels
from potential_info.features.observations import Encoded, Observations

pytestmark = pytest.mark.filterwarnings(
    "error::potential_info.features.drift.NewRowsWarning", "ignore::sklearn.exceptions.ConvergenceWarning"
)
SMALL = {"n_networks": 8, "steps": 3, "random_state": 0, "verbose": False}
K = np.arange(120) % 3
SIZE = np.random.default_rng(0).normal(size=120)
X = pd.DataFrame({"size": SIZE, "fruit": np.array(["fig", "pear", "plum"])[K], "ripe": np.arange(120) % 2 == 0})
Y = SIZE + K + X["ripe"]


@pytest.fixture(scope="module")
def model():
    return pi.PotentialRegressor(**SMALL).fit(X, Y)


def table(values, dtype=None):
    return pd.DataFrame({"size": SIZE, "kind": pd.Series(list(values) * (120 // len(values))).astype(dtype or object)})


def inputs(encoder, frame):
    return encoder.inputs(encoder.read(frame))


def levels_of(frame, y):
    return [getattr(c, "levels", None) for c in Encoded.of(Observations.of(frame, y, classify=True)).encoder.columns]


def said(call):
    with warnings.catch_warnings(record=True, action="always") as seen:
        call()
    return [warning for warning in seen if warning.category is NewRowsWarning]


ALIKE = {
    "booleans, integers": (table([True, False], bool), table([1, 0], int)),
    "booleans, floats with gaps": (table([True, False, None]), table([1, 0, None], float)),
    "booleans, text": (table([True, False], bool), table(["TRUE", "false"])),
    "booleans, yes and no": (table([True, False], bool), table(["Yes", "no"])),
    "yes and no, integers": (table(["Y", "N"]), table([1, 0], int)),
    "padded codes": (table(["01", "02", "10"]), table([1, 2, 10], int)),
    "padded categories": (table(["01", "02", "10"]), table([1.0, 2.0, 10.0], "category")),
    "bytes": (table(["fig", "café"]), table([b"fig", "café".encode()])),
    "float32": (table([0.1, 0.7], "category"), table([0.1, 0.7], "float32").astype({"kind": "category"})),
    "case and spacing": (table(["new york", "oslo"]), table([" New\u00a0 York", "ＯＳＬＯ"])),
    "accents": (table(["café", "thé"]), table([unicodedata.normalize("NFD", word) for word in ("café", "thé")])),
}


@pytest.mark.parametrize("case", ALIKE)
@pytest.mark.parametrize("way", [1, -1])
def test_another_type_or_spelling_gives_the_same_inputs(case, way):
    old, new = ALIKE[case][::way]
    encoder = fit_encoder(tidy(old))
    assert not encoder.left_out
    assert_array_equal(inputs(encoder, new), inputs(encoder, old))


def test_spellings_are_one_level_as_in_a_file(tmp_path):
    frame = table(["Yes", "yes", "Yes", "no", "NO ", "no"])
    frame.to_csv(tmp_path / "t.csv", index=False)
    with warnings.catch_warnings(action="ignore"):
        sources = frame, pi.read_table(tmp_path / "t.csv")
    assert [fit_encoder(tidy(source)).columns[1].levels for source in sources] == [("Yes", "no")] * 2


def test_an_exact_match_wins_among_the_levels_of_an_older_model():
    column = Levels("kind", ("01", "1", "Yes", "b'fig'", "yes"), np.array([0.1, 0.1, 0.4, 0.2, 0.2]))
    assert column.read(pd.Series(["yes", "Yes", "YES", 1, "01", b"fig", "fig"])).tolist() == [4, 2, 2, 1, 0, 3, 3]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (table(["fig", "pear", "plum"]), table([0, 1, 2], int)),
        (table(["fig", "pear", "plum"]), table([0, 1, 2], int).head(1)),
        (table(["fig", "pear", None]), table(["0", "1", None])),
        (table(["no", "yes", "maybe"]), table([0, 1], int)),
        (table(["no", "yes"]), table([1, 2], int)),
        (table(["F", "M"]), table([0, 1], int)),
        (table([0, 1, 2], "category"), table(["fig", "pear", "plum"])),
        (table([0, 1, 2], int), table(["fig", "pear", "plum"])),
    ],
)
def test_codes_for_labels_are_refused(old, new):
    with pytest.raises(ValueError, match="'kind'"):
        inputs(fit_encoder(tidy(old)), new)


@pytest.mark.parametrize(("levels", "new"), [(["fig", "pear"], "kiwi"), ([1, 2], 7), ([1, 2], "unknown")])
def test_a_new_level_is_neutral_and_silent(levels, new):
    assert not inputs(fit_encoder(tidy(table(levels, "category"))), table([new]).head(1))[0, -1]


@pytest.mark.parametrize(
    "change",
    [{"fruit": "kiwi"}, {"fruit": None}, {"size": np.nan}, {"size": SIZE * 1000}, {"size": np.nan, "fruit": "kiwi"}],
    ids=str,
)
def test_a_changed_column_gives_one_warning(model, change):
    for method in (model.predict, model.contributions, model.compress().predict):
        (warning,) = said(lambda method=method: method(X.assign(**change)))
        assert all(repr(name) in str(warning.message) for name in change) and warning.filename == __file__


def test_names_after_an_array_give_one_warning():
    model = pi.PotentialClassifier(**SMALL).fit(X.to_numpy(), Y > 1)
    for method in (model.predict_proba, model.contributions, model.compress().predict):
        (warning,) = said(lambda method=method: method(X))
        assert "names" in str(warning.message)
    assert_array_equal(model.predict_proba(pd.DataFrame(X.to_numpy())), model.predict_proba(X.to_numpy()))


@pytest.mark.parametrize("seed", range(20))
def test_ordinary_rows_are_silent(seed):
    rng = np.random.default_rng(seed)
    rows = int(rng.choice([60, 300, 2000]))
    count = rows + 1000
    frame = pd.DataFrame(
        {
            "tail": rng.lognormal(0, 2, count),
            "sparse": np.where(rng.random(count) < 0.9, np.nan, rng.normal(size=count)),
            "even": [f"town {k}" for k in rng.integers(rows // rng.integers(2, 12), size=count)],
            "skewed": [f"job {k}" for k in rng.zipf(1.5, count)],
            "remark": [f"remark {k}" if rng.random() < 0.2 else None for k in range(count)],
        }
    )
    encoder = fit_encoder(tidy(frame[:rows]))
    assert not [size for size in (1, 5, 50, 1000) if said(lambda size=size: inputs(encoder, frame[rows:][:size]))]


def test_cross_validation_is_silent():
    assert not said(lambda: cross_val_score(pi.PotentialRegressor(**SMALL), X, Y, cv=3, error_score="raise"))


def test_the_command_line_matches_and_refuses_as_python_does(tmp_path, capsys):
    old, new, saved = (str(tmp_path / name) for name in ("old.csv", "new.csv", "m.pinfo"))
    flag = np.arange(120) % 5 == 0
    X.assign(sold=flag * 1, y=Y + flag).to_csv(old, index=False)
    assert main(["analyze", old, "--target", "y", "--save", saved]) == 0
    X.assign(sold=flag, ripe=X["ripe"] * 1, fruit=X["fruit"].str.upper()).to_csv(new, index=False)
    assert main(["predict", saved, new, "--out", str(tmp_path / "out.csv")]) == 0
    expected = pi.load(saved).predict(X.assign(sold=flag * 1))
    assert_allclose(pd.read_csv(tmp_path / "out.csv")["predicted_y"], expected, atol=1e-6)
    X.assign(sold=flag, fruit=K).to_csv(new, index=False)
    assert main(["predict", saved, new]) == 1 and "'fruit' holds numbers" in capsys.readouterr().err


@pytest.mark.parametrize("copies", [1, 3, 40])
@pytest.mark.parametrize("others", [["size"], ["a", "b", "c", "d"]])
def test_text_of_one_or_two_records_is_no_level(copies, others):
    rng = np.random.default_rng(copies)
    frame = pd.DataFrame(rng.choice(list("pqr"), (300, 4)), columns=list("abcd")).assign(size=rng.normal(size=300))
    frame = frame[others].assign(note=["secret one", "secret two", "secret two", *["usual"] * 97, *[None] * 200])
    rows = np.r_[np.repeat([0, 1, 2], copies), 3:300]
    assert levels_of(frame.iloc[rows], rng.integers(2, size=300)[rows])[-1] == ("usual", "(missing)")


def test_levels_stay_where_different_rows_are_equal():
    rng = np.random.default_rng(0)
    product = rng.integers(40, size=800)
    frame = tidy(pd.DataFrame({"product": [f"P{k}" for k in product], "price": product + 5.0}))
    returned = rng.random(800) < 0.3 * (product % 2)
    assert len(levels_of(frame, returned)[0]) == 40


def test_levels_stay_where_two_categories_settle_the_target():
    frame = tidy(pd.DataFrame({"grade": list("abcde") * 12, "sex": list("fm") * 30}))
    assert len(levels_of(frame, np.arange(60) % 5)[0]) == 5


def test_remarks_are_used_and_stay_private(tmp_path):
    frame = pd.DataFrame({"size": SIZE, "note": [None if k else f"secret {i}" for i, k in enumerate(K)]})
    model = pi.PotentialRegressor(random_state=0, verbose=False).fit(frame, SIZE + 3 * (K == 0))
    blank, remark = model.predict(pd.DataFrame({"size": 0, "note": [None, "something new"]}))
    assert remark - blank == pytest.approx(3, abs=0.3)
    model.save(tmp_path / "m.pinfo")
    model.report(tmp_path / "r.html")
    assert_array_equal(pi.load(tmp_path / "m.pinfo").predict(frame), model.predict(frame))
    outputs = [pickle.dumps(model), repr(model.compress()).encode(), *(p.read_bytes() for p in tmp_path.iterdir())]
    assert not any(b"secret" in output for output in outputs)


def test_shap_explains_predict():
    frame = X.assign(fruit=K)
    model = pi.PotentialRegressor(**SMALL).fit(frame, Y)
    kernel = shap.KernelExplainer(model.predict, frame[:10])
    values = kernel.shap_values(frame[10:12], silent=True)
    assert_allclose(values.sum(1) + kernel.expected_value, model.predict(frame[10:12]), atol=1e-4)
    sampler = shap.SamplingExplainer(model.predict, frame[:10].astype(float))
    assert sampler.shap_values(frame[10:11].astype(float), nsamples=60, silent=True).shape == (1, 3)
    assert model.feature_names_in_.tolist() == list(frame)


def test_one_polars_row(model):
    rows = pl.from_pandas(X)
    for method in (model.predict, model.contributions, model.compress().predict):
        assert_array_equal(method(rows[4]), method(X[4:5]))
    expected = [bar.get_width() for bar in pi.plots.reasons(model, X[4:5]).patches]
    for row in (rows[4], rows.row(4), rows.row(4, named=True), X.iloc[4]):
        assert [bar.get_width() for bar in pi.plots.reasons(model, row).patches] == expected
    plt.close("all")
