"""Tables whose truth is known. Each function takes a generator and gives inputs, and the signal that they hold."""

import numpy as np
import pandas as pd


def outcome(task, signal, rng):
    if task == "classification":
        return (signal + rng.logistic(size=len(signal)) > 0).astype(int)
    return signal + 1.5 * rng.normal(size=len(signal))


def categories(rng, rows=1000, levels=(3, 3, 4, 6, 12)):
    """A column of labels that matters, and several that do not."""
    X = pd.DataFrame({f"noise{n}": rng.integers(count, size=rows) for n, count in enumerate(levels)})
    X["real"] = rng.integers(3, size=rows)
    return X.astype("category"), X["real"].to_numpy() - 1.0


def few_categories(rng, rows=300):
    return categories(rng, rows, levels=(2, 2, 3, 3))


def long_tails(rng, rows=1000):
    X = pd.DataFrame(rng.lognormal(0, 1.5, (rows, 6)), columns=["real", *(f"noise{n}" for n in range(5))])
    return X, np.log(X["real"].to_numpy()) / 2


def measurements(rng, rows=300):
    X = pd.DataFrame(rng.normal(size=(rows, 6)), columns=["real", *(f"noise{n}" for n in range(5))])
    return X, X["real"].to_numpy()


def orders(rng, rows=4000):
    """Independent rows, joined to a price list."""
    product = rng.integers(80, size=rows)
    X = pd.DataFrame({"real": product.astype(str), "price": rng.permutation(80)[product] + 5.5})
    X["noise0"] = rng.choice(["web", "shop"], rows)
    return X.astype({"real": "category"}), rng.normal(size=80)[product]


def rules(rng, rows=4000, columns=40):
    """Three rules, each of two or three thresholds, among many useless columns."""
    X, signal = pd.DataFrame(rng.random((rows, columns))).add_prefix("x"), np.zeros(rows)
    for size, effect in ((2, 5), (3, 4), (2, -4)):
        chosen = X.iloc[:, rng.permutation(columns)[:size]]
        signal += effect * (chosen > rng.uniform(0.3, 0.6, size)).all(axis=1).to_numpy()
    return X, signal - signal.mean()


def as_given(rows, rng):
    return np.arange(rows)


def oversampled(rows, rng):
    return rng.integers(rows, size=6 * rows)


def joined(rows, rng):
    """Each row as often as it has partners in another table."""
    return np.arange(rows).repeat(rng.integers(1, 8, rows))
