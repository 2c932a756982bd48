"""`pi.explain` on LightGBM models beside SHAP, and its false alarms on models that learned their rows by heart."""

import time

import lightgbm
import numpy as np
import pandas as pd
import shap
from harness import at_least, judged, on_cores, publish
from public_tables import tables
from scipy import special
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor
from threadpoolctl import threadpool_limits

import potential_info as pi

ROWS, TARGET = 10_000, 100
PERMUTED_ROWS, TREE_ROWS, BACKGROUND = 3, 1_000, 100
SAMPLES, SAMPLE_ROWS, NOISE_COLUMNS = 8, 1_000, 17


def timed(work):
    start = time.process_time()
    result = work()
    return result, time.process_time() - start


def with_categories(table):
    """The training rows, then the test rows, with all that is no number as a category."""
    both = pd.concat([table.X, table.X_test], ignore_index=True)
    both = both.apply(lambda column: column if column.dtype.kind in "iuf" else column.astype("category"))
    both.columns = [f"c{place}" for place in range(both.shape[1])]  # LightGBM refuses some names
    return both.iloc[: len(table.X)], both.iloc[len(table.X) :]


def as_codes(X):
    """The matrix that LightGBM itself makes of a table, so that SHAP pays for no DataFrames."""
    return X.apply(lambda c: c.cat.codes.where(c.notna()) if c.dtype == "category" else c).to_numpy(float)


def output_of(raw):
    """The number, or the last class's log-odds, from a booster's raw scores."""
    return raw if raw.ndim == 1 else raw[:, -1] - special.logsumexp(raw[:, :-1], axis=1)


def by_column(card, X):
    """The card's contributions, with each pair's split evenly between its columns, as Shapley values split it."""
    parts = card.contributions(X)
    columns = parts[X.columns].copy()
    for pair in card.pairs:
        columns[list(pair)] += parts[[" × ".join(pair)]].to_numpy() / 2
    return columns.to_numpy()


def correlation(first, second):
    return np.corrcoef((first - first.mean(0)).ravel(), (second - second.mean(0)).ravel())[0, 1]


def measure(table):
    X, X_test = with_categories(table)
    kind = lightgbm.LGBMRegressor if table.regression else lightgbm.LGBMClassifier
    model = kind(random_state=0, verbose=-1, n_jobs=1).fit(X, table.y)
    booster, rows = model.booster_, X_test.sample(ROWS, replace=True, random_state=0)

    def ours():
        why = pi.explain(model, X)
        why.compress().contributions(rows)
        return why

    why, seconds = timed(ours)
    card, codes = why.compress(), as_codes(rows)
    permutation = shap.PermutationExplainer(
        lambda x: output_of(booster.predict(x, raw_score=True)), as_codes(X.sample(BACKGROUND, random_state=0)), seed=0
    )
    permutation(codes[:1], silent=True)  # compiles
    permuting = timed(lambda: permutation(codes[:PERMUTED_ROWS], silent=True))[1] * ROWS / PERMUTED_ROWS
    values, tree = timed(lambda: shap.TreeExplainer(booster).shap_values(codes[:TREE_ROWS]))
    truth, said = output_of(booster.predict(X_test, raw_score=True)), card.contributions(X_test).sum(axis=1)
    return {
        "table": table.name,
        "ours, s": seconds,
        "permutation, s": permuting,
        "times as fast": permuting / seconds,
        "TreeSHAP, s": tree * ROWS / TREE_ROWS,
        "curves' fidelity": why.fidelity,
        "card's fidelity": card.fidelity,
        "on test rows": 1 - np.mean((truth - said) ** 2) / truth.var(),
        "agreement": correlation(
            by_column(card, rows.head(TREE_ROWS)), values if values.ndim == 2 else values[..., -1]
        ),
    }


def alarms(classify, seed):
    """Three real columns, two of them in a pair, among columns of noise."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(SAMPLE_ROWS, 3 + NOISE_COLUMNS))
    y = 0.5 * x[:, 0] + x[:, 1] + x[:, 1] * x[:, 2] + rng.logistic(size=SAMPLE_ROWS)
    y, forest = (y > 0, ExtraTreesClassifier) if classify else (y, ExtraTreesRegressor)
    why = pi.explain(forest(30, max_features=None, random_state=seed).fit(x, y), x, y)
    real = why.table.index.isin(["x0", "x1", "x2"])
    pairs, noise = why.interactions.query("detected"), why.table[~real]
    true_pair = (pairs["first"] == "x1") & (pairs["second"] == "x2")
    return {
        "target": "two classes" if classify else "a number",
        "real columns found": why.table["detected"][real].mean(),
        "real pair found": true_pair.any(),
        "noise columns detected": noise["detected"].mean(),
        "their intervals hold 0": ((noise["low"] <= 0) & (noise["high"] >= 0)).mean(),
        "samples with a false pair": (~true_pair).any(),
    }


@threadpool_limits.wrap(1)
def main():
    raised = pd.DataFrame([alarms(classify, seed) for classify in (False, True) for seed in range(SAMPLES)])
    found = pd.DataFrame(map(measure, tables("structured"))).set_index("table")
    ratios, shown = found["times as fast"], found.map("{:.2f}".format)
    shown[["permutation, s", "times as fast"]] = found[["permutation, s", "times as fast"]].map("{:,.0f}".format)
    publish(
        "any_model",
        judged(at_least(f"Lead over permutation SHAP {on_cores(1)}, worst table", ratios.min(), TARGET, "{:,.0f}×")),
        shown.reset_index(),
        "The models are LightGBM's defaults, and all times, ours too, are one "
        f"core's. Ours is `pi.explain` on the training rows, plus the card's contributions for {ROWS:,} rows drawn "
        "from the test rows. **SHAP's times are scaled** to as many: the permutation explainer's (its defaults, with "
        f"{BACKGROUND} background rows) from {PERMUTED_ROWS} rows, and TreeSHAP's from {TREE_ROWS:,}. Fidelity is the "
        "share of the variance of the model's output that is explained, for the last class. Agreement is the "
        "correlation of the card's contributions, each pair's halved between its columns, with TreeSHAP's values; "
        "with several classes, those explain the class's raw score and not its log-odds.",
        raised.groupby("target").mean().map("{:.1%}".format).reset_index(),
        f"Extra trees that fit every one of {SAMPLE_ROWS:,} rows exactly, explained on those rows with `y`: "
        f"{SAMPLES} samples of 3 real columns and {NOISE_COLUMNS} of noise.",
    )


if __name__ == "__main__":
    main()
