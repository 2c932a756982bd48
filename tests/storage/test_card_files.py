"""A saved card keeps the promises of a saved model, in a small file."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import safetensors.numpy
from numpy.testing import assert_array_equal
from pandas.testing import assert_frame_equal

import potential_info as pi
from potential_info.cli.arguments import main
from potential_info.storage import envelope

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
SMALL = {"n_networks": 4, "validation": 0.5, "hidden": (4,), "steps": 3, "learning_rate": 0.03, "random_state": 0}

rng = np.random.default_rng(0)
X = pd.DataFrame(
    {
        "size": rng.normal(size=301),
        ("gaps", 2): np.where(rng.random(301) < 0.2, np.nan, rng.exponential(size=301)),
        "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 500, 301), "D"),
        "town": rng.choice(["Oslo", "Lima", "東京", None], 301),
        "email": [f"secret{n}@example.org" for n in range(301)],
    }
)
SIGNAL = X["size"] * (1 + (X["town"] == "Oslo")) + rng.normal(0, 0.3, 301)
CARDS = {
    "two classes": lambda: pi.PotentialClassifier(**SMALL).fit(X, SIGNAL > 0).compress(False, pairs=2),
    "three classes": lambda: pi.PotentialClassifier(**SMALL).fit(X, np.digitize(SIGNAL, [-1, 1])).compress(1, pairs=1),
    "bounded": lambda: pi.PotentialRegressor(**SMALL, monotone={"size": 1}).fit(X, SIGNAL.clip(0)).compress(),
    "counts": lambda: pi.PotentialRegressor(**SMALL, loss="poisson").fit(X, SIGNAL.abs().round()).compress(pairs=2),
    "no usable column": lambda: pi.PotentialRegressor(**SMALL).fit(X[["email"]], SIGNAL).compress(),
}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    CARDS["counts"]().save(path := tmp_path_factory.mktemp("cards") / "card.pinfo")
    return path


@pytest.mark.parametrize("make", CARDS.values(), ids=CARDS)
def test_a_card_and_its_edits_come_back_bit_for_bit(make, tmp_path):
    card, path = make(), tmp_path / "card.pinfo"
    rows = X[list(card.encoder.given_names)]
    for each in [card, card.with_curve("town", {"東京": 0.5})] if card.encoder.columns else [card]:
        each.save(path)
        again, before = pi.load(path), path.read_bytes()
        assert type(again) is type(each) and str(again) == str(each) and again.encoder.signs == each.encoder.signs
        assert (again.label, again.edits, again.fidelity) == (each.label, each.edits, each.fidelity)
        assert_array_equal(again.predict(rows), each.predict(rows), strict=True)
        assert_frame_equal(again.contributions(rows), each.contributions(rows), check_exact=True)
        if each.spread is not None:
            assert_frame_equal(again.predict_interval(rows), each.predict_interval(rows), check_exact=True)
        again.save(path)
        assert path.read_bytes() == before


def test_the_credit_files_are_small(tmp_path):
    table, y = pi.datasets.load("credit")
    model = pi.PotentialClassifier(random_state=0).fit(table, y)
    model.save(whole := tmp_path / "model.pinfo")
    model.compress().save(card := tmp_path / "card.pinfo")
    assert whole.stat().st_size <= 3_000_000 and card.stat().st_size < 200_000
    assert_array_equal(pi.load(whole).predict_proba(table), model.predict_proba(table))
    assert "<script" in pi.explore(pi.load(whole)).to_html()


def test_an_edited_card_remembers_how_its_file_was_read(tmp_path):
    table = pd.DataFrame({"size": X["size"], "y": SIGNAL})
    table.to_csv(path := tmp_path / "rows.csv", sep=";", decimal=",", index=False)
    assert main(["analyze", str(path), "--target", "y", "--save", str(tmp_path / "model.pinfo")]) == 0
    model = pi.load(tmp_path / "model.pinfo")
    model.compress().with_curve("size", 0).save(tmp_path / "card.pinfo")
    reading = pi.load(tmp_path / "card.pinfo").reading
    assert reading == model.fitted_.reading and reading["columns"]["size"]["habit"] == ","


def test_the_file_holds_no_rows(saved):
    data = saved.read_bytes()
    assert b"secret" not in data and all(301 not in array.shape for array in safetensors.numpy.load(data).values())
    assert sum(repr(value).encode() in data for value in X["size"]) < 30  # the knots


def test_a_failed_save_keeps_the_old_file(saved, tmp_path):
    (path := tmp_path / "old.pinfo").write_text("old")
    with pytest.raises(ValueError, match="cannot hold"):
        replace(pi.load(saved), label=frozenset()).save(path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_damaged_and_newer_files_are_refused(saved, tmp_path, monkeypatch):
    (path := tmp_path / "odd.pinfo").write_bytes(saved.read_bytes()[:-1])
    with pytest.raises(ValueError, match="is damaged"):
        pi.load(path)
    card = pi.load(saved)
    with monkeypatch.context() as later:
        later.setattr(envelope, "FORMAT", envelope.FORMAT + 1)
        card.save(path)
    with pytest.raises(ValueError, match="newer release"):
        pi.load(path)


def test_parts_that_do_not_fit_are_refused_despite_a_good_checksum(saved, tmp_path):
    _, document, arrays = envelope.unseal(saved)
    (first, second), *others = document["pairs"]
    entries = [{"kind": "model"}, {"kind": "os.system"}, {"label": "none"}, {"pairs": others}, {"reading": 3}]
    entries += [{"pairs": [pair, *others]} for pair in ([first], [first, [99, second[1]]], [first, [-1, second[1]]])]
    files = [(document | entry, arrays) for entry in entries]
    files += [(document, arrays | {name: array[1:]}) for name, array in arrays.items() if len(array)]
    for file in files:
        envelope.seal(tmp_path / "odd.pinfo", *file)
        with pytest.raises(ValueError, match="is damaged"):
            pi.load(tmp_path / "odd.pinfo")


def test_a_card_predicts_without_torch_or_numba(saved, tmp_path):
    X.to_pickle(rows := tmp_path / "rows.pickle")
    script = """
import sys, pandas, potential_info as pi
pi.load(sys.argv[1]).predict(pandas.read_pickle(sys.argv[2]))
assert not (heavy := {"torch", "numba"} & set(sys.modules)), heavy
"""
    subprocess.run([sys.executable, "-c", script, saved, rows], check=True)
