"""The public tables, each split into 70% for training and 30% for testing."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.metrics import log_loss, root_mean_squared_error
from sklearn.model_selection import train_test_split
from table_sources import MANIFEST, load

import potential_info as pi

SETS = {"structured": "The twelve structured tables", "tables": "The 17 noisy tables"}
SPLITS = (0, 1, 2)


@dataclass
class Table:
    name: str
    tuning: bool  # whether the default recipe was tuned on it
    regression: bool
    X: pd.DataFrame
    X_test: pd.DataFrame
    y: pd.Series
    y_test: pd.Series

    def ours(self, seed=0, **settings):
        model = pi.PotentialRegressor if self.regression else pi.PotentialClassifier
        return model(random_state=seed, verbose=False, **settings)

    def loss(self, model, X=None):
        X = self.X_test if X is None else X
        if self.regression:
            return root_mean_squared_error(self.y_test, model.predict(X))
        return log_loss(self.y_test, model.predict_proba(X), labels=model.classes_)


def tables(set="tables", split=0):
    """One set: "tables", which are noisy and nearly additive, or "structured". `split` seeds the choice of test rows.

    Sorted by task and name, every other table of a set is in the tuning half.
    """
    names = sorted((entry["task"], name) for name, entry in MANIFEST.items() if entry["set"] == set)
    if not names:
        raise ValueError(f"tables.toml has no set {set!r}.")
    for place, (task, name) in enumerate(names):
        entry = MANIFEST[name]
        X = load(name, entry).drop(columns=entry["drop"]).dropna(subset=[entry["target"]])
        y, regression = X.pop(entry["target"]), task == "regression"
        parts = train_test_split(X, y, test_size=0.3, random_state=split, stratify=None if regression else y)
        yield Table(name, place % 2 == 0, regression, *parts)


def geometric_mean(values):
    return np.exp(np.mean(np.log(np.asarray(values, float)), axis=0))
