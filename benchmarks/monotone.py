"""Monotone constraints: whether they hold, and what a true one costs in loss and in time."""

import time
from dataclasses import replace

import numpy as np
import pandas as pd
from harness import COUNT, TIMES, at_most, judged, publish
from public_tables import Table, geometric_mean
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.metrics import mean_squared_error
from sklearn.model_selection import train_test_split
from table_sources import MANIFEST, load

SEEDS = (0, 1, 2)
TRAINING_ROWS, TEST_ROWS = 3_000, 20_000
RATIOS = {"loss": "loss", "card": "card's loss", "boosting": "boosting's loss", "time": "time"}
SWEPT_ROWS, SWEEP_POINTS = 40, 50

# Each truth, of ten uniform columns, with the signs that it really has.
TRUTHS = {
    "curves": (
        lambda X: 3 * X.a**3 - 2 * np.sqrt(X.b) + 1.5 * (X.c > 0.6) + np.sin(6 * X.d),
        {"a": 1, "b": -1, "c": 1},
    ),
    "products": (lambda X: 6 * X.a * X.b - 4 * X.c * X.d**2 + 8 * (X.e - 0.5) * (X.f - 0.5), {"a": 1, "b": 1, "c": -1}),
    "rules": (lambda X: 4 * ((X.a > 0.5) & (X.b < 0.6)) + 2 * ((X.c > 0.3) & (X.d > 0.5)), {"a": 1, "b": -1}),
    "wavy slope": (lambda X: 3 * X.a * (1 + np.sin(7 * X.b)) + 4 * np.minimum(X.c, X.d), {"a": 1, "c": 1, "d": 1}),
}
# Signs that anyone in the field would give beforehand. The credit table's second class is "good".
KNOWN = {
    "ames": {"Gr_Liv_Area": 1, "Lot_Area": 1, "Year_Built": 1, "Total_Bsmt_SF": 1, "Garage_Cars": 1},
    "saratoga_houses": {"livingArea": 1, "landValue": 1, "bathrooms": 1, "waterfront": 1},
    "credit_scoring": {"Income": 1, "Assets": 1, "Seniority": 1, "Amount": -1, "Records": -1},
    "mortgage_denial": {"pirat": 1, "lvrat": 1, "phist": 1},
    "computers": {"speed": 1, "hd": 1, "ram": 1, "screen": 1},
}
CONTRADICTED = "computers"  # its rows go against these signs, for boosting as for us


def problems(seed):
    """Each table, with its true signs."""
    for name, (truth, signs) in TRUTHS.items():
        for regression in (True, False):
            rng = np.random.default_rng(seed)
            X = pd.DataFrame(rng.random((TRAINING_ROWS + TEST_ROWS, 10)), columns=list("abcdefghij"))
            z = truth(X) - truth(X).mean()
            y = z + rng.normal(size=len(z)) if regression else z + rng.logistic(size=len(z)) > 0
            parts = train_test_split(X, y, train_size=TRAINING_ROWS, shuffle=False)
            yield Table(f"{name}, {'a number' if regression else 'two classes'}", False, regression, *parts), signs
    for name, signs in KNOWN.items():
        entry = MANIFEST[name]
        X = load(name, entry).drop(columns=entry["drop"]).dropna(subset=[entry["target"]])
        y = X.pop(entry["target"])
        parts = train_test_split(X, y, test_size=0.3, random_state=seed)
        yield Table(name, False, entry["task"] == "regression", *parts), signs


def breaches(model, table, signs):
    """How many steps go the wrong way, by any amount, as test rows are swept along each constrained column."""
    count, rows = 0, table.X_test.head(SWEPT_ROWS)
    for name, sign in signs.items():
        points = np.sort(table.X[name].dropna().unique())
        points = points[np.linspace(0, len(points) - 1, SWEEP_POINTS).astype(int)]
        swept = rows.iloc[np.repeat(range(len(rows)), len(points))].assign(**{name: np.tile(points, len(rows))})
        output = model.predict(swept) if table.regression else model.decision_function(swept)
        count += (sign * np.diff(output.reshape(len(rows), -1)) < 0).sum()
    return count


def loss(model, table):
    return mean_squared_error(table.y_test, model.predict(table.X_test)) if table.regression else table.loss(model)


def boosted_loss(table, signs):
    """That of scikit-learn's boosting, which is given levels as their places in sorted order."""
    coded = pd.concat([table.X, table.X_test]).apply(lambda c: c if c.dtype.kind in "iuf" else c.rank(method="dense"))
    rows, kind = len(table.X), HistGradientBoostingRegressor if table.regression else HistGradientBoostingClassifier
    model = kind(monotonic_cst=signs, early_stopping=True, random_state=0).fit(coded.iloc[:rows], table.y)
    return loss(model, replace(table, X_test=coded.iloc[rows:]))


def measure(table, signs, seed, monotone):
    start = time.process_time()
    model = table.ours(seed, monotone=monotone, n_jobs=1).fit(table.X, table.y)
    seconds, cards = time.process_time() - start, [model.compress(pairs=pairs) for pairs in ("auto", 0, 100)]
    return {
        "loss": loss(model, table),
        "card": loss(cards[0], table),
        "boosting": boosted_loss(table, monotone),
        "time": seconds,
        "breaches": sum(breaches(each, table, signs) for each in (model, *cards)),
    }


def compare(seeds=SEEDS):
    found = []
    for seed in seeds:
        for table, signs in problems(seed):
            if not found:
                measure(table, signs, seed, signs)  # loads the kernel
            free, held = (measure(table, signs, seed, monotone) for monotone in (None, signs))
            ratios = {name: held[name] / free[name] for name in RATIOS}
            found.append({"table": table.name, "without": free["breaches"], "with": held["breaches"], **ratios})
    return pd.DataFrame(found)


def main():
    found = compare()
    true = found[found["table"] != CONTRADICTED].assign(table=f"all but {CONTRADICTED}")
    both = pd.concat([found, true]).groupby("table", sort=False)
    counts = both[["without", "with"]].sum().map("{:,}".format).add_prefix("breaches ")
    ratios = both[list(RATIOS)].agg(geometric_mean)
    publish(
        "monotone",
        judged(
            at_most("Breaches", found["with"].sum(), 0, COUNT),
            at_most("Loss under true constraints, mean", geometric_mean(true["loss"]), 1.01),
            at_most("Loss under true constraints, worst table", ratios["loss"].drop(CONTRADICTED).max(), 1.01),
            at_most("Time, worst table", ratios["time"].max(), 2, TIMES),
        ),
        counts.join(ratios.map("{:.3f}".format).rename(columns=RATIOS)).reset_index(),
        f"Default fits with constraints, over the same fits without: geometric means of {len(SEEDS)} samples or "
        "splits. The loss is squared error or log loss on test rows, and the time is one core's. A breach is a step "
        f"the wrong way, of any size, as {SWEPT_ROWS} test rows are swept along each constrained column: in the model, "
        "and in its cards with the kept pairs, with none and with all. Boosting is scikit-learn's, with the same "
        f"signs and without. The rows of {CONTRADICTED} go against its signs, so it shows what a false constraint "
        "costs.",
    )


if __name__ == "__main__":
    main()
