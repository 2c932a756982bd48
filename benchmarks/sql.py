"""The size of a card's query, and its time on 100,000 rows beside that of `predict`."""

import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from harness import at_most, best_time, formatted, judged, publish

import potential_info as pi

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from databases import DIALECTS, Database

ROWS = 100_000


def cards():
    rng, (X, y) = np.random.default_rng(0), pi.datasets.load("credit")
    yield "credit, 3 pairs", pi.PotentialClassifier(random_state=0).fit(X, y).compress(pairs=3), X
    shop = rng.integers(2000, size=20_000)
    X, y = pd.DataFrame({"shop": [f"Shop {each}" for each in shop]}), np.sin(shop) + rng.normal(size=len(shop))
    yield "2,000 levels", pi.PotentialRegressor(steps=50, random_state=0).fit(X, y).compress(), X
    X = pd.DataFrame(rng.normal(size=(3000, 40))).add_prefix("c")
    yield (
        "40 columns",
        pi.PotentialRegressor(steps=50, random_state=0).fit(X, X.abs().sum(axis=1)).compress(pairs=0),
        X,
    )


def main() -> None:
    rows = []
    for name, card, X in cards():
        X = X.sample(ROWS, replace=True, random_state=0)
        predict = card.predict if card.classes_ is None else card.predict_proba
        expected, in_python = predict(X).reshape(ROWS, -1)[:, -1], best_time(partial(predict, X))
        for dialect in DIALECTS:
            with Database.open(dialect) as database:
                database.store("t", X.assign(row=np.arange(ROWS)))
                query = card.to_sql("t", dialect, keep=["row"])
                start = time.perf_counter()
                found = database.read(query)
                seconds = time.perf_counter() - start
            error = abs(found.prediction - expected[found.row]).max()  # rows may come back in any order
            figures = f"{len(query) / 1e3:.0f}", f"{seconds:.2f}", f"{seconds / in_python:.0f}", error
            rows.append((name, dialect, *figures))
    columns = ["Card", "Database", "Query (KB)", "Seconds", "Times `predict`", "Largest difference"]
    found = pd.DataFrame(rows, columns=columns)
    publish(
        "sql",
        judged(at_most("Largest difference from `predict`", found["Largest difference"].max(), 1e-6, "{:.0e}")),
        f"{ROWS:,} rows, planned, run and fetched with default settings.",
        formatted(found, "{:.0e}"),
    )


if __name__ == "__main__":
    main()
