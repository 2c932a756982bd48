"""Do intervals, detection, curves and interactions agree with truths that we made up?"""

import itertools
import warnings

import numpy as np
import pandas as pd
import simulations
from harness import COUNT, SHARE, at_least, at_most, formatted, judged, publish
from joblib import Parallel, delayed
from simulations import as_given, joined, outcome, oversampled

import potential_info as pi

EFFECTS = np.array([1.0, -0.75, 0.5, 0.25, 0, 0, 0, 0, 0, 0])
REAL = EFFECTS != 0
DATASETS = 50


def fitted(task, X, y, seed):
    warnings.simplefilter("ignore")
    model = pi.PotentialClassifier if task == "classification" else pi.PotentialRegressor
    return model(random_state=seed, n_jobs=1, verbose=False).fit(X, y)


def linear_truth(task, rows, correlation, seed):
    rng = np.random.default_rng([seed, rows])
    X = correlation**0.5 * rng.normal(size=(rows, 1)) + (1 - correlation) ** 0.5 * rng.normal(size=(rows, 10))
    table = fitted(task, X, outcome(task, X @ EFFECTS, rng), seed).explain().table.sort_index()
    covered = (table["low"] <= EFFECTS) & (table["high"] >= EFFECTS)
    width = table["high"] - table["low"]
    return covered[REAL].mean(), table["detected"][~REAL].mean(), table["detected"].iloc[2], width[REAL].mean()


def intervals(datasets=DATASETS, sizes=(200, 1000, 5000)):
    lines = []
    for task, rows, correlation in itertools.product(("classification", "regression"), sizes, (0.0, 0.6)):
        runs = Parallel(-1)(delayed(linear_truth)(task, rows, correlation, seed) for seed in range(datasets))
        covered, false, power, width = np.mean(runs, 0)
        lines.append([task, rows, f"{correlation}", covered, false, power, f"{width:.2f}"])
        print(*lines[-1], flush=True)
    names = ["Task", "Rows", "Correlation", "Real effects covered", "Noise detected", "Effect of 0.5 detected", "Width"]
    return pd.DataFrame(lines, columns=names)


KINDS = {
    "Categories of 3 to 12 levels": (simulations.categories, as_given),
    "Long tails": (simulations.long_tails, as_given),
    "Orders joined to a price list": (simulations.orders, as_given),
    "Five categories, oversampled": (simulations.few_categories, oversampled),
    "Five categories, repeated by a join": (simulations.few_categories, joined),
    "Measurements, repeated by a join": (simulations.measurements, joined),
}


def one_real_column(task, kind, seed):
    rng, (make, repeat) = np.random.default_rng(seed), KINDS[kind]
    X, signal = make(rng)
    y, rows = outcome(task, signal, rng), repeat(len(X), rng)
    table = fitted(task, X.iloc[rows], y[rows], seed).explain().table
    noise = table.filter(like="noise", axis=0)
    return noise["detected"].mean(), ((noise["low"] <= 0) & (noise["high"] >= 0)).mean(), table["detected"]["real"]


def kinds_of_table(datasets=DATASETS):
    lines = []
    for kind, task in itertools.product(KINDS, ("classification", "regression")):
        runs = Parallel(-1)(delayed(one_real_column)(task, kind, seed) for seed in range(datasets))
        lines.append([kind, task, *np.mean(runs, 0)])
        print(*lines[-1], flush=True)
    return pd.DataFrame(
        lines, columns=["Table", "Task", "Noise detected", "Noise intervals with zero", "Real detected"]
    )


CURVES = [lambda x: 0.6 * x, lambda x: 0.5 * x**2, lambda x: np.sin(2 * x), lambda x: 1.0 * (x > 0.5), lambda x: 0 * x]


def additive_truth(task, rows, seed):
    from interpret.glassbox import ExplainableBoostingClassifier, ExplainableBoostingRegressor

    rng = np.random.default_rng([seed, rows])
    X, new = rng.uniform(-2, 2, (2, rows, len(CURVES)))
    truth, new_truth = (np.transpose([curve(x) for curve, x in zip(CURVES, part.T, strict=True)]) for part in (X, new))
    y = outcome(task, truth.sum(1) - 1, rng)
    ebm = (ExplainableBoostingClassifier if task == "classification" else ExplainableBoostingRegressor)().fit(X, y)
    found = fitted(task, X, y, seed).contributions(new).to_numpy(), ebm.eval_terms(new)
    return [np.sqrt((curves[:, : len(CURVES)] - new_truth).var(0).mean()) for curves in found]


def curves():
    lines = []
    for task, rows in itertools.product(("classification", "regression"), (500, 3000)):
        errors = np.mean(Parallel(-1)(delayed(additive_truth)(task, rows, seed) for seed in range(4)), 0)
        lines.append([task, rows, *errors])
    return pd.DataFrame(lines, columns=["Task", "Rows", "Our curves' error", "EBM's"])


def bands_held(task, rows, seed):
    """The shares of the inner knots, and of the outer ones, at which a band holds the true curve."""
    rng, smooth = np.random.default_rng([seed, rows, 3]), [CURVES[place] for place in (0, 1, 2, 4)]
    X = rng.normal(size=(rows, len(smooth))) if seed % 2 else rng.uniform(-2, 2, (rows, len(smooth)))
    signal = sum(curve(x) for curve, x in zip(smooth, X.T, strict=True))
    why, held = fitted(task, X, outcome(task, signal - signal.mean(), rng), seed).explain(), []
    for place, curve in enumerate(smooth):
        band = why.curve(f"x{place}")
        inside = (curve(band["value"]) - curve(X[:, place]).mean()).between(band["low"], band["high"])
        held.append([inside.iloc[1:-1].mean(), inside.iloc[[0, -1]].mean()])
    return np.mean(held, 0)


def bands(datasets=DATASETS):
    lines = []
    for task, rows in itertools.product(("classification", "regression"), (500, 3000)):
        held = Parallel(-1)(delayed(bands_held)(task, rows, seed) for seed in range(datasets))
        lines.append([task, rows, *np.mean(held, 0)])
    return pd.DataFrame(lines, columns=["Task", "Rows", "Inner knots", "Outer knots"])


def planted_pair(task, truth, seed):
    """The share of the other listed pairs that are detected, and whether the planted one is."""
    rng = np.random.default_rng([seed, 2])
    X = (0.3**0.5 * rng.normal(size=(1500, 1)) + 0.7**0.5 * rng.normal(size=(1500, 10))).clip(-3, 3)
    curves = sum(curve(x) for curve, x in zip(CURVES, X.T, strict=False)) - 1
    pair = {"None": 0, "Of two real columns": X[:, 0] * X[:, 2], "Without main effects": X[:, 7] * X[:, 8]}[truth]
    listed = fitted(task, X, outcome(task, curves + 0.5 * pair, rng), seed).explain().interactions
    names = {"None": "", "Of two real columns": "x0x2", "Without main effects": "x7x8"}[truth]
    planted = listed["first"] + listed["second"] == names
    return listed["detected"][~planted].mean(), listed["detected"][planted].any()


def pairs(datasets=DATASETS):
    lines = []
    for truth, task in itertools.product(
        ("None", "Of two real columns", "Without main effects"), ("classification", "regression")
    ):
        false, found = np.mean(Parallel(-1)(delayed(planted_pair)(task, truth, seed) for seed in range(datasets)), 0)
        lines.append([truth, task, false, np.nan if truth == "None" else found])
        print(*lines[-1], flush=True)
    return pd.DataFrame(lines, columns=["Planted pair", "Task", "Other listed pairs detected", "Planted pair detected"])


def xor(seed):
    X = np.random.default_rng(seed).normal(size=(4000, 10))
    y = (X[:, 3] > 0) ^ (X[:, 7] > 0)
    model = fitted("classification", X[:1000], y[:1000], seed)
    why = model.explain()
    return model.score(X[1000:], y[1000:]), why.fidelity, tuple(why.interactions.iloc[0, :2]) == ("x3", "x7")


def main():
    linear, kinds, planted, additive, banded = intervals(), kinds_of_table(), pairs(), curves(), bands()
    accuracy, fidelity, pair = np.transpose(Parallel(-1)(delayed(xor)(seed) for seed in range(20)))
    alarms = max(linear["Noise detected"].max(), kinds["Noise detected"].max())
    power = linear.query("Rows == 1000")["Effect of 0.5 detected"].min()
    publish(
        "trust",
        judged(
            at_least("Real effects inside their 95% intervals", linear["Real effects covered"].min(), 0.9, SHARE),
            at_least("True curves inside their bands, at inner knots", banded["Inner knots"].min(), 0.9, SHARE),
            at_least("… and at the two outer knots", banded["Outer knots"].min(), 0.9, SHARE),
            at_most("Noise columns `detected`", alarms, 0.05, SHARE),
            at_least("An effect of 0.5 `detected`, at 1,000 rows", power, 0.9, SHARE),
            at_most("Useless pairs `detected`", planted["Other listed pairs detected"].max(), 0.05, SHARE),
            at_least("A planted pair `detected`", planted["Planted pair detected"].min(), 0.9, SHARE),
            at_most("Curves' error over EBM's", (additive["Our curves' error"] / additive["EBM's"]).max(), 1),
            at_least("XOR: accuracy", accuracy.min(), 0.9),
            at_most("XOR: the curves' fidelity", fidelity.max(), 0.3, "{:.2f}"),
            at_least("XOR: data sets in which the right pair leads", pair.sum(), len(pair), COUNT),
        ),
        f"Each figure is the worst line below. XOR is of two columns among eight of noise: the worst of {len(pair)} "
        "data sets of 1,000 rows.",
        f"Ten normal columns, four with effects of 1, -0.75, 0.5 and 0.25; {DATASETS} data sets a line, as below.",
        formatted(linear, SHARE),
        "Other kinds of table, each with one real column beside noise.",
        formatted(kinds, SHARE),
        "Ten correlated columns and 1,500 rows: four curves, and perhaps half the product of two columns.",
        formatted(planted, SHARE),
        "An additive truth (a line, a parabola, a sine, a step and a useless column): root mean square error of the "
        "curves on new rows, over 4 data sets a line.",
        formatted(additive, "{:.3f}"),
        "How often a 95% band holds those curves, the step aside. Columns are uniform in half of the data sets, and "
        "normal in the others.",
        formatted(banded, SHARE),
    )


if __name__ == "__main__":
    main()
