"""`predict` on cards and on files that come in pieces, and what it must not import."""

import csv
import io
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import potential_info as pi
from potential_info.cli.arguments import main
from potential_info.cli.outputs import csv_rows
from potential_info.tables import blocks

rng, ROWS = np.random.default_rng(0), 400
X = pd.DataFrame(
    {
        "shop": rng.choice(["North", "South", "West"], ROWS),
        "income": rng.uniform(10, 900, ROWS).round(2),
        "visits": rng.integers(0, 9, ROWS),
    }
)
SPENT = X["income"] / 300 + (X["shop"] == "West") + rng.normal(0, 0.5, ROWS)
TEXT = X.to_csv(index=False, lineterminator="\n")
QUICK = {"n_networks": 8, "steps": 4, "random_state": 0}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    pi.PotentialClassifier(method=pi.CostControl(), **QUICK).fit(X, SPENT > 2).save(folder / "classes")
    pi.PotentialRegressor(**QUICK).fit(X, SPENT.rename("spent")).save(folder / "numbers")
    pi.load(folder / "classes").compress(False).save(folder / "classes card")
    pi.load(folder / "numbers").compress().save(folder / "numbers card")
    return folder


@pytest.fixture
def predict(saved, tmp_path, monkeypatch, capsys):
    """The status, the output's bytes and the remarks, for a file that is read whole or in blocks of `size`."""
    monkeypatch.chdir(tmp_path)

    def predict(data, *options, size=2**23, model="classes"):
        monkeypatch.setattr(blocks, "BLOCK_BYTES", size)
        Path("new").write_bytes(data.encode() if isinstance(data, str) else data)
        status = main(["predict", str(saved / model), "new", "--out", "out.csv", *map(str, options)])
        return status, Path("out.csv").read_bytes() if status == 0 else None, capsys.readouterr().err

    return predict


def with_memo(memos):
    return X.assign(memo=np.resize(memos, ROWS)).to_csv(index=False, lineterminator="\n")


def total_of(rows, label):
    return f"{label},{rows['income'].sum():.2f},{rows['visits'].sum()}\n"


def with_subtotals(size, label, above=False):
    parts = [
        (rows.to_csv(index=False, header=False, lineterminator="\n"), total_of(rows, label))[:: -1 if above else 1]
        for _, rows in X.groupby(X.index // size)
    ]
    return "shop,income,visits\n" + "".join(map("".join, parts))


FILES = {
    "plain": TEXT,
    "title and remark": "Our shops\n\n" + TEXT + "\nSource: the tills\n",
    "grand total": TEXT + total_of(X, "Total"),
    "total at the top": with_subtotals(ROWS, "All shops", above=True),
    "subtotals": with_subtotals(7, "Region"),
    "subtotals above long groups": with_subtotals(150, "Subtotal", above=True),
    "subtotals, total and remark": with_subtotals(90, "Subtotal") + total_of(X, "Total") + "From the tills\n",
    "European": X.to_csv(index=False, sep=";", decimal=",", lineterminator="\r\n"),
    "lone returns": TEXT.replace("\n", "\r"),
    "spaces": TEXT.replace(",", " "),
    "cells of several lines": with_memo(['a\n"b"\nc', "=1+1", "d,\ne"]),
    "inches": with_memo(["disk", "a\nb"]).replace("disk", '5" disk'),
    "a late accent": with_memo(["tea"] * (ROWS - 1) + ["café crème"]),
    "a late accent in cp1252": with_memo(["tea"] * (ROWS - 1) + ["café crème"]).encode("cp1252"),
    "UTF-16": TEXT.encode("utf-16"),
    "byte-order mark": TEXT.encode("utf-8-sig"),
    "blank stretch": TEXT[:3000] + TEXT[3000:].replace("\n", "\n" * 2000, 1),
    "other spelling": TEXT.replace("North", "north"),
    "other units": X.assign(income=X["income"] * 1000).to_csv(index=False),
    "sorted gaps": X.assign(income=X["income"].mask(X.index < 150)).to_csv(index=False),
    "Parquet": X.to_parquet(row_group_size=150),
}


@pytest.mark.parametrize("name", FILES)
def test_pieces_give_the_bytes_and_the_remarks_of_the_whole(name, predict):
    whole = predict(FILES[name], "--reasons", 2)
    assert whole[0] == 0 and len(pd.read_csv("out.csv", sep=None, engine="python")) == ROWS
    assert predict(FILES[name], "--reasons", 2, size=700) == whole
    assert len(list(blocks.read_grids(Path("new"), None, None, None))) > 4


@pytest.mark.parametrize("row", ["North,lots,1", "North,1,2,3", 'North,"1,2'])
def test_a_late_error_names_its_row_and_leaves_the_old_output(row, predict):
    lines = TEXT.splitlines()
    data = "\n".join([*lines[:300], row, *lines[300:]]) + "\n"
    Path("out.csv").write_text("old")
    status, _, message = predict(data, size=700)
    assert status == 1 and " 301" in message and message == predict(data)[2]
    assert Path("out.csv").read_text() == "old" and {path.name for path in Path().iterdir()} == {"new", "out.csv"}
    if '"' not in row:
        assert predict(data, "--skip-rows", 301, size=700) == predict(TEXT)


def test_a_late_decimal_comma_is_an_error_until_it_is_given(predict):
    data = "shop;income;visits\n" + "West;1.250;1\n" * 300 + "West;2.250,5;1\n"
    status, _, message = predict(data, size=700)
    assert status == 1 and "'income'" in message and "--decimal ," in message
    assert predict(data, "--decimal", ",", size=700)[:2] == predict(data)[:2]


def test_a_card_gives_its_own_numbers_and_reasons(saved, predict):
    predict(TEXT, "--reasons", 1, model="classes card")
    out, card = pd.read_csv("out.csv"), pi.load(saved / "classes card")
    assert_allclose(out[["probability_False", "probability_True"]], card.predict_proba(X), atol=1e-12)
    parts = card.contributions(X).drop(columns="baseline")
    assert out["reason_1"].tolist() == parts.abs().idxmax(axis=1).tolist()
    assert_allclose(out["reason_1_contribution"], [parts[name][row] for row, name in out["reason_1"].items()])


@pytest.mark.parametrize("model", ["numbers", "numbers card"])
def test_intervals_in_pieces_are_those_of_python(model, saved, predict):
    predict(TEXT, "--interval", 0.8, size=700, model=model)
    loaded = pi.load(saved / model)
    assert_allclose(pd.read_csv("out.csv").iloc[:, 3:], np.c_[loaded.predict(X), loaded.predict_interval(X, 0.8)])


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(st.lists(st.tuples(st.text('a,;"é\n'), st.floats(allow_nan=False)), min_size=1), st.sampled_from(",;\t"))
def test_the_csv_module_reads_back_what_was_written(rows, delimiter):
    texts, numbers = zip(*rows, strict=True)
    written = csv_rows(pa.table({"a": texts, "b": numbers}), delimiter, ",").decode()
    read = csv.reader(io.StringIO(written, newline=""), delimiter=delimiter)
    assert [(text, float(number.replace(",", "."))) for text, number in read] == rows


USES = """
import sys
from pathlib import Path
import pandas as pd
import potential_info as pi
from potential_info.cli import main

folder, old = map(Path, sys.argv[1:])
table = folder / "new.csv"
for name in ("classes", "numbers", "classes card", "numbers card"):
    options = ["--interval", "0.9"] * name.startswith("numbers")
    assert main(["predict", str(folder / name), str(table), "--reasons", "2", *options]) == 0
assert not {"torch", "sklearn", "scipy.stats", "matplotlib"} & set(sys.modules)

for path in (folder / "classes", folder / "numbers", *old.glob("*.pinfo")):
    model = pi.load(path)
    X = pd.read_csv(table) if path.parent == folder else pd.DataFrame(None, [0], model.encoder_.given_names, float)
    model.predict(X), model.contributions(X), str(model.explain()), model.compress().predict(X)
pi.load(folder / "numbers").predict_interval(pd.read_csv(table))
assert path.parent == old and "torch" not in sys.modules
"""


def test_using_a_saved_model_imports_no_torch_and_the_command_no_scikit_learn(saved):
    (saved / "new.csv").write_text(TEXT)
    old = Path(__file__).parents[1] / "format_1"
    done = subprocess.run([sys.executable, "-c", USES, saved, old], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
