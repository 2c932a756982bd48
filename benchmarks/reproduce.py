"""Run the full profile of settings.ini, and write the results that "Do the papers reproduce?" reads.

python benchmarks/reproduce.py                                 every experiment
python benchmarks/reproduce.py default-wholesale default-hr    only these
"""

import os
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from harness import RESULTS, hardware

from potential_info import experiments, studies, theory

SETTINGS = Path(__file__).parents[1] / "settings.ini"
FOLDER = RESULTS / "studies"
TUTORIALS_ONLY = ("own-rule", "elsewhere")
INSIDE_2018 = ("crabs", "wholesale", "hr", "matlab-crabs", "matlab-wholesale", "matlab-hr")
NOISE_ADDED = ("crabs", "wholesale")
LOOKED_INSIDE = (*INSIDE_2018, "bankruptcy", "reviews")
STEPS_KEPT = (1, 3, 20, 30, 100)
MEASURES = ("entropy", "conditional_entropy", "mutual_information", "selective_information", "cost", "ratio")


def write(table, name):
    table.to_csv(FOLDER / f"{name}.csv", index=False, float_format="%.5g", lineterminator="\n")


def measures(history):
    """The papers' measures at a few steps: means over the layers between hidden layers, unless the name says not."""
    layers = history.weights()
    hidden = np.stack(layers[1:-1], 2)
    strong = theory.relative_potentiality(hidden) > 0.1
    columns = {name: history.measures[name][..., 1:-1].mean(-1) for name in (*MEASURES, "strong_share")}
    columns["outer_mutual_information"] = history.measures["mutual_information"][..., [0, -1]].mean(-1)
    columns["positive_share"] = (strong & (hidden > 0)).sum((2, 3, 4)) / strong.sum((2, 3, 4))
    index = pd.MultiIndex.from_product([history.steps, range(hidden.shape[1])], names=["step", "run"])
    table = pd.DataFrame({name: values.ravel() for name, values in columns.items()}, index).reset_index()
    return table[table["step"].isin(STEPS_KEPT)]


def weights(trial):
    """Each run's weights, and how alike its two outputs' collective weights are."""
    table = trial.weights.droplevel("class").reset_index().assign(status=trial.table["status"])
    if trial.history is not None and trial.history.collective.shape[2] == 2:
        best = trial.history.collective[trial.history.best_frame, table["run"]]
        table["between_outputs"] = [np.corrcoef(both)[0, 1] for both in best]
    return table


def by_row(matrices, status, trial, row):
    """A matrix for each run, whose columns are the inputs. Its rows are numbered from 1, under the heading `row`."""
    runs, rows, _ = matrices.shape
    index = pd.MultiIndex.from_product([range(runs), range(1, rows + 1)], names=["run", row])
    table = pd.DataFrame(np.concatenate(matrices), index, trial.weights.columns).reset_index()
    return table.assign(status=np.repeat(np.asarray(status), rows))


def outputs(trial):
    """The collective weights into each output, at the step that is reported."""
    best = trial.history.collective[trial.history.best_frame, trial.table["run"]]
    return by_row(best, trial.table["status"], trial, "output")


def first_layer(trial):
    """The weights into each unit of the first hidden layer, after the last step."""
    return by_row(trial.history.weights()[0][-1], trial.history.status[-1], trial, "unit")


def with_noise(experiment):
    """Each method's trial on the table with one more input, which is surely not needed."""
    X, y = experiment.table()
    X = X.assign(noise=np.random.default_rng(experiment.seed).uniform(size=len(X)))
    study = {"protocol": experiment.protocol, "runs": experiment.runs, "random_state": experiment.seed}
    return {name: studies.trial(X, y, method, **study) for name, method in experiment.methods.items()}


def by_method(tables):
    return pd.concat(tables, names=["method"]).reset_index("method")


def reproduce(name):
    experiment = experiments.load(name, "full", SETTINGS)
    table = experiment.compare()
    write(studies.summarize(table) if name.startswith("sweep") else table, name)
    if name in LOOKED_INSIDE:
        trials = {method: experiment.trial(method) for method in [*experiment.methods, "logistic"]}
        write(by_method({method: weights(trial) for method, trial in trials.items()}), f"{name}.weights")
        write(by_method({m: measures(trials[m].history) for m in experiment.methods}), f"{name}.measures")
    if name in INSIDE_2018:
        write(by_method({m: outputs(trials[m]) for m in experiment.methods}), f"{name}.outputs")
        write(by_method({m: first_layer(trials[m]) for m in experiment.methods}), f"{name}.first")
    if name in NOISE_ADDED:
        write(by_method({m: first_layer(trial) for m, trial in with_noise(experiment).items()}), f"{name}.noise")


def record(name, seconds):
    path = FOLDER / "seconds.csv"
    table = pd.DataFrame({"experiment": [name], "cpu_seconds": round(seconds), "hardware": hardware()})
    write(
        pd.concat([pd.read_csv(path), table]).drop_duplicates("experiment", keep="last") if path.exists() else table,
        "seconds",
    )


if __name__ == "__main__":
    FOLDER.mkdir(parents=True, exist_ok=True)
    for name in sys.argv[1:] or [name for name in experiments.names(SETTINGS) if name not in TUTORIALS_ONLY]:
        start = time.process_time()
        reproduce(name)
        seconds = time.process_time() - start
        print(f"{name}: {seconds:.0f} s of CPU", flush=True)
        if not os.environ.get("POTENTIAL_INFO_CACHE"):  # with a cache, some of the work may have been done before
            record(name, seconds)
