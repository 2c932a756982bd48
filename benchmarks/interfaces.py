"""Every call that a user waits for, whole processes included, and our reasons beside SHAP's."""

import os
import subprocess
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import shap
from harness import best_time, publish
from scaling import simulated

import potential_info as pi

COMMAND = str(Path(sys.executable).with_name("potential-info"))
EBM = """
import sys, pandas as pd
from interpret.glassbox import ExplainableBoostingClassifier
X = pd.read_csv(sys.argv[1])
y = X.pop("Status")
ExplainableBoostingClassifier().fit(X, y).explain_global()
"""


def process(*command, repeats=3, **environment):
    run = partial(subprocess.run, command, check=True, capture_output=True, env=os.environ | environment)
    return best_time(run, repeats)


def processes(folder):
    X, y = pi.datasets.load("credit")
    X.join(y).to_csv(table := folder / "credit.csv", index=False)
    analyze = COMMAND, "analyze", "--dataset", "credit", "--report", folder / "credit.html"
    warm, ebm = process(*analyze), process(sys.executable, "-c", EBM, table, repeats=1)
    process(COMMAND, "analyze", table, "--target", "Status", "--save", folder / "credit.pinfo", repeats=1)
    lines = [
        ("`import potential_info`", process(sys.executable, "-c", "import potential_info"), ""),
        ("… and its estimators", process(sys.executable, "-c", "from potential_info import PotentialClassifier"), ""),
        ("`potential-info --help`", process(COMMAND, "--help"), "0.3"),
        ("`analyze --dataset credit --report`, cold", process(*analyze, repeats=1, NUMBA_CACHE_DIR=str(folder)), ""),
        ("… warm", warm, f"8, and half of EBM's ({warm / ebm:.0%})"),
        ("A script that fits and explains EBM on credit", ebm, ""),
        (
            "`predict` on credit",
            process(COMMAND, "predict", folder / "credit.pinfo", table, "--out", folder / "p.csv"),
            "",
        ),
    ]
    return pd.DataFrame(
        [(name, f"{s:.2f}", target) for name, s, target in lines], columns=["Process", "Seconds", "Target"]
    )


def calls(X, y, folder):
    X.to_csv(folder / "table.csv", index=False)
    model, many = pi.PotentialClassifier(random_state=0, verbose=False), X.sample(10**6, replace=True, random_state=0)
    methods = {"with": pi.SupposedMutualInformation(), "without": pi.Conventional()}
    work = {
        "`read_table`": lambda: pi.read_table(folder / "table.csv"),
        "`pandas.read_csv`, for scale": lambda: pd.read_csv(folder / "table.csv"),
        "`fit`": lambda: model.fit(X, y),
        "`predict`, one row": partial(model.predict, X[:1]),
        "`predict`, a million rows": lambda: model.predict(many),
        "`explain`": model.explain,
        "`contributions`": lambda: model.contributions(X),
        "`explore`": lambda: pi.explore(model)._repr_mimebundle_(),
        "`report`": lambda: model.report(folder / "report.html"),
        "`save`": lambda: model.save(folder / "model.pinfo"),
        "`load`": lambda: pi.load(folder / "model.pinfo"),
        "`studies.compare`, 2 methods × 10 runs": lambda: pi.studies.compare(
            X, y, methods=methods, protocol="2018", layers=[3], runs=10, random_state=0, verbose=False
        ),
    }
    slow = ("`predict`, a million rows", "`studies.compare`, 2 methods × 10 runs")
    return {name: f"{best_time(call, 1 if name in slow else 2):.3g}" for name, call in work.items()}


def beside_shap(name, X, y, rows=200):
    model = pi.PotentialClassifier(random_state=0).fit(X, y)
    # SHAP masks a matrix of numbers, so each cell goes through it as the number of the row that it came from.
    codes = np.repeat(np.arange(len(X), dtype=float)[:, None], X.shape[1], 1)
    codes = np.random.default_rng(0).permutation(codes)

    def output(masked):
        return model.decision_function(
            pd.DataFrame({c: X[c].array[i.astype(int)] for c, i in zip(X, masked.T, strict=True)})
        )

    explainer, found = shap.PermutationExplainer(output, codes[-100:], seed=0), []
    explainer(codes[:2], silent=True)  # warm up
    theirs = best_time(lambda: found.append(explainer(codes[:rows], silent=True).values), 1)
    chosen, background = X.iloc[codes[:rows, 0].astype(int)], X.iloc[codes[-100:, 0].astype(int)]
    ours = best_time(lambda: (model.explain(), model.contributions(chosen)))
    reasons = (model.contributions(chosen) - model.contributions(background).mean())[X.columns].to_numpy()
    same_top = (abs(reasons).argmax(1) == abs(found[0]).argmax(1)).mean()
    agreement = np.corrcoef(reasons.ravel(), found[0].ravel())[0, 1]
    return (
        name,
        f"{ours:.3f}",
        f"{theirs:.1f}",
        f"{theirs / ours:,.0f}×",
        f"{model.explain().fidelity:.2f}",
        f"{agreement:.3f}",
        f"{same_top:.0%}",
    )


def main():
    warnings.simplefilter("ignore")
    credit = pi.datasets.load("credit")
    tables = {"100 × 5": simulated(100, 5), "credit": credit, "20,000 × 50": simulated(20_000, 50)}
    with tempfile.TemporaryDirectory() as name:
        whole = processes(Path(name))
        warm = pd.DataFrame({f"{title}, s": calls(X, y, Path(name)) for title, (X, y) in tables.items()})
    reasons = [beside_shap("credit", *credit), beside_shap("simulated, with an interaction", *simulated(5_000, 10))]
    names = ["Table", "Ours, s", "SHAP, s", "Lead", "Fidelity", "Correlation", "Same top reason"]
    publish(
        "interfaces",
        whole,
        warm.reset_index(names="Call, warm"),
        "`explain` and `contributions` on 200 rows, beside SHAP's permutation explainer on the same networks and rows, "
        "with 100 background rows (target: 100×):",
        pd.DataFrame(reasons, columns=names),
    )


if __name__ == "__main__":
    main()
