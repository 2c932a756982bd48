"""What does assimilation buy? Each paper's rule beside conventional training and gradual pruning, at equal cost.

Writes every run to results/assimilation/. nbs/guide/assimilation.ipynb gives the method, and reads them.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from harness import RESULTS
from joblib import Parallel, delayed
from public_tables import SETS, tables
from simulations import outcome
from sklearn.metrics import roc_auc_score
from tqdm import tqdm

import potential_info as pi
from potential_info.engine.optimizers import Adam, ScaledConjugateGradient
from potential_info.studies import PROTOCOLS, GradualPruning, pair_strengths, prune, sparsest, trial

MOST_ROWS, RUNS = 2000, 3
PLANTED_SETS, PLANTED_RUNS, PLANTED_COLUMNS = 10, 1, 10

# Every method makes 1,000 passes of the gradient over its training rows. An epoch of conjugate gradient is two.
SHARED = {"test": 0.25, "validation": 0.25, "layers": 4, "width": 10}
TANH = replace(PROTOCOLS["2018"], **SHARED, start="orthogonal", optimizer=ScaledConjugateGradient())
RELU = replace(PROTOCOLS["2022"], **SHARED, steps=100, epochs=10)
SHORT_STEPS = {"optimizer": Adam(), "batch_size": 200, "patience": None, "steps": 250, "epochs": 4}
FORCED = pi.ForcedSelectiveInformation(theta1=(1.3, 0.95), theta2=0.05, theta3=0.01)
METHODS = {
    2018: {
        "conventional": (pi.Conventional(), replace(TANH, steps=1, epochs=500, patience=500)),
        "rule": (pi.SupposedMutualInformation(), replace(TANH, steps=20, epochs=25, patience=25)),
        "gradual pruning": (GradualPruning(0.95), replace(TANH, **SHORT_STEPS)),
    },
    2022: {
        "conventional": (pi.Conventional(), RELU),
        "rule": (FORCED, RELU),
        "gradual pruning": (GradualPruning(0.95), replace(RELU, **SHORT_STEPS)),
    },
}

# What a planted pair adds to the signal, with unit variance. In the last, the two do not act together.
TRUTHS = {
    "products": lambda a, b: 3 * a * b,
    "thresholds": lambda a, b: (((a > 0) & (b > 0)) - 1 / 4) / np.sqrt(3 / 16),
    "additive": lambda a, b: np.sin(np.pi * a) + np.sin(np.pi * b),
}


def public():
    """Each public table, cut to a random `MOST_ROWS`."""
    for name in SETS:
        for table in tables(name):
            X, y = pd.concat([table.X, table.X_test]), pd.concat([table.y, table.y_test])
            rows = np.random.default_rng(0).permutation(len(y))[:MOST_ROWS]
            task = "regression" if table.regression else "classification"
            yield {"set": name, "table": table.name, "task": task}, X.iloc[rows], y.iloc[rows], None


def planted():
    """Every column is in one pair, so a score that knows only which columns matter cannot beat chance."""
    for place, (name, term) in enumerate(TRUTHS.items()):
        for number in range(PLANTED_SETS):
            rng, task = np.random.default_rng([place, number]), ("regression", "classification")[number % 2]
            X = rng.uniform(-1, 1, (MOST_ROWS, PLANTED_COLUMNS))
            pairs = rng.permutation(PLANTED_COLUMNS).reshape(-1, 2)
            y = outcome(task, 1.5 * sum(term(X[:, a], X[:, b]) for a, b in pairs), rng)
            yield {"set": name, "table": f"{name} {number}", "task": task}, X, y, pairs


def wiring(history, pairs):
    """For each run, how well `pair_strengths` ranks the planted pairs above the others."""
    truth, upper = np.zeros((PLANTED_COLUMNS, PLANTED_COLUMNS), bool), np.triu_indices(PLANTED_COLUMNS, 1)
    truth[pairs.min(1), pairs.max(1)] = True
    runs, weights = np.arange(len(history.best_frame)), history.architecture.weights
    stacks = {"auc": history.parameters[history.best_frame, runs], "auc_last": history.parameters[-1]}
    return {
        name: [roc_auc_score(truth[upper], strengths[upper]) for strengths in pair_strengths(weights(stack))]
        for name, stack in stacks.items()
    }


def scores(cell, pruned, reference):
    """A row for each run: the reported network, and its sparsest under each of two references."""
    whole = pruned.query("level == 0").groupby("run")["test_loss"].first()
    common, own = sparsest(pruned, reference=reference), sparsest(pruned)
    return cell.table[["run", "status", "step", "error"]].assign(
        test_loss=whole,
        met=common["met"],
        removed=common["removed"],
        pruned_ratio=common["test_ratio"],
        own_removed=own["removed"],
        own_ratio=own["test_ratio"],
    )


def curve(pruned, reference):
    """At each level, the geometric mean of the test loss over the reference's. Validation chooses the scope."""
    whole = reference.query("level == 0").groupby("run")["test_loss"].first()
    chosen = pruned.query("scope != 'hidden'").sort_values("validation_loss").drop_duplicates(["run", "level"])
    logs = np.log(chosen["test_loss"] / chosen["run"].map(whole))
    return np.exp(logs.groupby(chosen["level"]).mean()).rename(lambda level: f"{level:g}").to_dict()


def measure(label, X, y, pairs):
    """Each method's runs and its pruning curve, on one table."""
    runs, results = RUNS if pairs is None else PLANTED_RUNS, []
    for paper, methods in METHODS.items():
        cells = {name: trial(X, y, *method, runs=runs, task=label["task"]) for name, method in methods.items()}
        pruned = {name: prune(cell, X, y) for name, cell in cells.items()}
        for name, cell in cells.items():
            keys, reference = {**label, "paper": paper, "method": name}, pruned["conventional"]
            found = scores(cell, pruned[name], reference).assign(
                **({} if pairs is None else wiring(cell.history, pairs))
            )
            results.append((pd.DataFrame(keys, found.index).join(found), keys | curve(pruned[name], reference)))
    return results


def main():
    measured = Parallel(n_jobs=-1)(delayed(measure)(*case) for case in tqdm([*public(), *planted()]))
    runs, curves = zip(*(result for results in measured for result in results), strict=True)
    folder = RESULTS / "assimilation"
    folder.mkdir(exist_ok=True)
    pd.concat(runs).to_csv(folder / "runs.csv", index=False, float_format="%.5g")
    pd.DataFrame(curves).to_csv(folder / "curves.csv", index=False, float_format="%.4g")


if __name__ == "__main__":
    main()
