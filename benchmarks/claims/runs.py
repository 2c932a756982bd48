"""Read what `benchmarks/reproduce.py` stored."""

from pathlib import Path

import numpy as np
import pandas as pd

BENCHMARKS = Path(__file__).parents[1]
STUDIES = BENCHMARKS / "results" / "studies"


def read(name):
    return pd.read_csv(STUDIES / f"{name}.csv")


def published(year):
    return pd.read_csv(BENCHMARKS / f"published-{year}.csv")


def scores(data, method, column="error", layers=None):
    "A value for each run: at one depth, or averaged over all. A Corr counts only if its run learned."
    runs = read(data).query("method == @method")
    runs = runs if layers is None else runs[runs["layers"] == layers]
    runs = runs[runs["status"] == "learned"] if column == "correlation" else runs
    return runs.groupby("run")[column].mean()


def gap(data, method, other, column="error"):
    return scores(data, method, column) - scores(data, other, column)


def measure(data, method, name, step):
    return read(f"{data}.measures").set_index(["method", "step", "run"]).sort_index().loc[(method, step), name]


def change(data, method, name, first, last):
    return measure(data, method, name, last) - measure(data, method, name, first)


def learned(data, method):
    return read(f"{data}.weights").query("method == @method and status == 'learned'").set_index("run")


def weights(data, method):
    "Each run's weights, at unit length."
    w = learned(data, method).drop(columns=["method", "status", "between_outputs"])
    return w.div(np.linalg.norm(w, axis=1), axis=0)


def lead(sizes, name):
    "How far an input is ahead of the strongest of the others."
    return sizes[name] - sizes[sizes.drop(columns=name).mean().idxmax()]
