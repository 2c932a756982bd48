"""The default model's test loss and time beside its peers', all at their defaults."""

import itertools
import time
import warnings

import numpy as np
import pandas as pd
from harness import publish
from interpret.glassbox import ExplainableBoostingClassifier, ExplainableBoostingRegressor
from lightgbm import LGBMClassifier, LGBMRegressor
from public_tables import geometric_mean, tables
from sklearn.compose import TransformedTargetRegressor, make_column_selector, make_column_transformer
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler


def peers(regression):
    """The peers that need numbers get imputed, standardised and one-hot columns."""
    mlp = TransformedTargetRegressor(MLPRegressor(random_state=0), transformer=StandardScaler())
    pairs = {
        "Linear": (LogisticRegression(), LinearRegression()),
        "Forest": (RandomForestClassifier(random_state=0), RandomForestRegressor(random_state=0)),
        "LightGBM": (LGBMClassifier(verbose=-1), LGBMRegressor(verbose=-1)),
        "MLP": (MLPClassifier(random_state=0), mlp),
    }
    for name, pair in pairs.items():
        numbers = make_pipeline(SimpleImputer(add_indicator=True), StandardScaler())
        columns = make_column_transformer(
            (numbers, make_column_selector(dtype_include="number")),
            remainder=OneHotEncoder(handle_unknown="ignore", sparse_output=False),
        )
        yield name, make_pipeline(columns, pair[regression])


def measure(table):
    ebm = (ExplainableBoostingRegressor if table.regression else ExplainableBoostingClassifier)()
    start = time.perf_counter()
    ebm.fit(table.X, table.y)
    middle = time.perf_counter()
    model = table.ours().fit(table.X, table.y)
    model.explain()
    seconds = {"Ours, s": time.perf_counter() - middle, "EBM, s": middle - start}

    models = {"Ours": model, "Compressed": model.compress()}
    models |= {name: peer.fit(table.X, table.y) for name, peer in peers(table.regression)}
    seeds = [model, *(table.ours(seed).fit(table.X, table.y) for seed in (1, 2))]
    agreement = min(
        np.corrcoef(*(m.explain().table["importance"].sort_index() for m in pair))[0, 1]
        for pair in itertools.combinations(seeds, 2)
    )
    line = {
        "Table": table.name,
        "tuning": table.tuning,
        "Rows": len(table.X) + len(table.X_test),
        "EBM's loss": table.loss(ebm),
    }
    line |= {name: table.loss(m) / line["EBM's loss"] for name, m in models.items()}
    line |= seconds | {"Lead": seconds["EBM, s"] / seconds["Ours, s"], "Seeds agree": agreement}
    print(line, flush=True)
    return line | {"Fidelity": model.explain().fidelity}


def main():
    warnings.simplefilter("ignore")
    first = next(tables())
    first.ours().fit(first.X[:200], first.y[:200])  # warm up
    results = pd.DataFrame(map(measure, tables())).sort_values("tuning", ascending=False, kind="stable")
    results["Table"] += np.where(results["tuning"], " (tuning)", "")
    losses = ["Ours", "Compressed", "Linear", "Forest", "LightGBM", "MLP"]
    halves = {"tuning half": results["tuning"], "other half": ~results["tuning"], "all": results["Rows"] > 0}
    averaged = [*losses, "Ours, s", "EBM, s", "Lead"]
    means = [
        {
            "Table": f"**Geometric mean, {name}**",
            **dict(zip(averaged, geometric_mean(results[rows][averaged]), strict=True)),
        }
        for name, rows in halves.items()
    ]
    formats = {"Rows": ",.0f", "EBM's loss": ".5g", "Ours, s": ".2f", "EBM, s": ".1f", "Lead": ".0f"}
    shown = pd.concat([results.drop(columns="tuning"), pd.DataFrame(means)], ignore_index=True)
    for name in shown.columns[1:]:
        shown[name] = ["" if pd.isna(value) else format(value, formats.get(name, ".3f")) for value in shown[name]]
    publish(
        "accuracy",
        shown[["Table", "EBM's loss", *losses]],
        shown[["Table", "Rows", "Ours, s", "EBM, s", "Lead", "Seeds agree", "Fidelity"]],
    )


if __name__ == "__main__":
    main()
