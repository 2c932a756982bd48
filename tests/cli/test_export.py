"""`potential-info export`, from a saved model or card."""

import numpy as np
import pandas as pd
import pytest
from databases import Database

import potential_info as pi
from potential_info.cli import main


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    rng, path = np.random.default_rng(0), tmp_path_factory.mktemp("export") / "model.pinfo"
    X = pd.DataFrame({"Größe\r\ncm": rng.normal(size=200), "kind": rng.choice(["=1+1", "it's"], 200)})
    y = pd.Series(np.where(X.iloc[:, 0] + (X.kind == "it's") > rng.normal(size=200), "good", "bad"), name="status")
    model = pi.PotentialClassifier(steps=50, random_state=0).fit(X, y)
    model.save(path)
    return str(path), model, X


def predictions(query, X, dialect="sqlite"):
    with Database.open(dialect) as database:
        database.store("my loans", X)
        return database.read(query)


def test_the_query_goes_to_standard_output(saved, capsysbinary):
    path, model, X = saved
    assert main(["export", path, "--table", "my loans", "--label", "bad", "--pairs", "0"]) == 0
    out, err = capsysbinary.readouterr()
    assert np.allclose(predictions(out.decode(), X).prediction, model.compress(pairs=0).predict_proba(X)[:, 0])
    assert b"status = bad" in err


def test_a_card_file_and_its_query(saved, tmp_path, capsys):
    (path, model, X), card, out = saved, str(tmp_path / "card.pinfo"), tmp_path / "card.sql"
    assert main(["export", path, "--label", "bad", "--out", card]) == 0
    options = ["--table", "my loans", "--dialect", "duckdb", "--rename", "kind", "sort", "--keep", "sort"]
    assert main(["export", card, *options, "--out", str(out)]) == 0
    found = predictions(out.read_bytes().decode(), X.rename(columns={"kind": "sort"}), "duckdb")
    assert list(found) == ["prediction", "sort"]
    assert np.allclose(found.prediction, model.compress().predict_proba(X)[:, 0])
    assert main(["export", card, "--table", "t", "--pairs", "1"]) == 1 and "pairs are fixed" in capsys.readouterr().err


def test_the_table_is_safe_to_open(saved, tmp_path):
    path, model, _ = saved
    assert main(["export", path, "--out", str(tmp_path / "card.csv")]) == 0
    table = pd.read_csv(tmp_path / "card.csv")
    assert np.allclose(table.contribution, model.compress().to_frame().contribution)
    assert "'=1+1" in table.value.tolist()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "needs --table"),
        (["--table", "t", "--out", "card.csv"], "--table is for a query"),
        (["--table", "t", "--label", "god"], "The nearest is 'good'"),
        (["--table", "t", "--exposure", "years"], "needs a model of counts"),
        (["--out", "model.pinfo"], "would overwrite the model"),
    ],
)
def test_mistakes_are_named(saved, capsys, monkeypatch, options, message):
    monkeypatch.chdir(saved[0].removesuffix("model.pinfo"))
    assert main(["export", saved[0], *options]) == 1
    assert message in capsys.readouterr().err
