"""The 17 public tables, each split once into 70% for training and 30% for testing."""

import json
from dataclasses import dataclass

import numpy as np
import pandas as pd
from harness import SHARED
from sklearn.metrics import log_loss, root_mean_squared_error
from sklearn.model_selection import train_test_split

import potential_info as pi


@dataclass
class Table:
    name: str
    tuning: bool  # whether the default recipe was tuned on other splits of it
    regression: bool
    X: pd.DataFrame
    X_test: pd.DataFrame
    y: pd.Series
    y_test: pd.Series

    def ours(self, seed=0, **settings):
        model = pi.PotentialRegressor if self.regression else pi.PotentialClassifier
        return model(random_state=seed, verbose=False, **settings)

    def loss(self, model):
        if self.regression:
            return root_mean_squared_error(self.y_test, model.predict(self.X_test))
        return log_loss(self.y_test, model.predict_proba(self.X_test), labels=model.classes_)


def tables():
    """Sorted by task and name, every other table is in the tuning half."""
    index = json.loads((SHARED / "tables" / "index.json").read_text())
    for place, entry in enumerate(sorted(index, key=lambda entry: (entry["task"], entry["file"]))):
        X = pd.read_csv(SHARED / "tables" / entry["file"], keep_default_na=False, na_values=["", "NA"])
        X = X.drop(columns=entry["drop"]).dropna(subset=[entry["target"]])
        y, regression = X.pop(entry["target"]), entry["task"] == "regression"
        parts = train_test_split(X, y, test_size=0.3, random_state=0, stratify=None if regression else y)
        yield Table(entry["file"].removesuffix(".csv"), place % 2 == 0, regression, *parts)


def geometric_mean(values):
    return np.exp(np.mean(np.log(np.asarray(values, float)), axis=0))
