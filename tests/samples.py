"""A small table with a known truth, and quick estimators to fit to it."""

import numpy as np
import pandas as pd

import potential_info as pi


def table(rows=400, seed=0):
    """Three columns, and log-odds that rise with x, fall with w, and are higher in the north."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {"x": rng.normal(size=rows), "w": rng.normal(50, 10, rows), "area": rng.choice(["n", "s", "e"], rows)}
    )
    return X, 2 * X.x - (X.w - 50) / 10 + 1.5 * (X.area == "n") + rng.logistic(size=rows)


def _quick(settings):
    """Without settings, the default. With any, one team of eight networks."""
    return {"random_state": 0} | ({"n_networks": 8} | settings if settings else {})


def classifier(**settings):
    return pi.PotentialClassifier(**_quick(settings))


def regressor(**settings):
    return pi.PotentialRegressor(**_quick(settings))
