"""Every call that a user waits for, whole processes included, and our reasons beside SHAP's."""

import io
import os
import subprocess
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import shap
from harness import CORES, SECONDS, TIMES, at_least, at_most, best_time, formatted, judged, on_cores, publish
from peers import EBM
from scaling import simulated

import potential_info as pi

COMMAND = str(Path(sys.executable).with_name("potential-info"))
EBM_SCRIPT = """
import sys, pandas as pd
from interpret.glassbox import ExplainableBoostingClassifier
X = pd.read_csv(sys.argv[1])
y = X.pop("Status")
ExplainableBoostingClassifier().fit(X, y).explain_global()
"""
HELP, WARM, WITH_EBM = "`potential-info --help`", "… warm", "A script that fits and explains EBM on credit"
STUDY, LARGE = "`studies.compare`, 2 methods × 10 runs", "20,000 × 50"


def process(*command, repeats=3, **environment):
    run = partial(subprocess.run, command, check=True, capture_output=True, env=os.environ | environment)
    return best_time(run, repeats)


def start_up(folder):
    """What costs the same on any table."""
    X, y = pi.datasets.load("credit")
    X.join(y).to_csv(table := folder / "credit.csv", index=False)
    analyze = COMMAND, "analyze", "--dataset", "credit", "--report", folder / "credit.html"
    return {
        "`import potential_info`": process(sys.executable, "-c", "import potential_info"),
        "… and its estimators": process(sys.executable, "-c", "from potential_info import PotentialClassifier"),
        HELP: process(COMMAND, "--help"),
        "`analyze --dataset credit --report`, cold": process(*analyze, repeats=1, NUMBA_CACHE_DIR=str(folder)),
        WARM: process(*analyze),
        WITH_EBM: process(sys.executable, "-c", EBM_SCRIPT, table, repeats=1),
    }


def commands(X, y, folder):
    X.assign(y=y).to_csv(table := folder / "table.csv", index=False)
    analyze, saved = ("analyze", table, "--target", "y"), folder / "model.pinfo"
    work = {
        "`analyze`": analyze,
        "`analyze --report --save`": (*analyze, "--report", folder / "report.html", "--save", saved),
        "`predict`": ("predict", saved, table, "--out", folder / "predictions.csv"),
        "`export`, as SQL": ("export", saved, "--table", "t", "--out", folder / "card.sql"),
    }
    return {name: process(COMMAND, *arguments, repeats=1) for name, arguments in work.items()}


def drawn(plot, *arguments):
    plot(*arguments)
    plt.savefig(io.BytesIO())
    plt.close("all")


def calls(X, y, folder):
    model, many = pi.PotentialClassifier(random_state=0, verbose=False), X.sample(10**6, replace=True, random_state=0)
    card, numbers = model.fit(X, y).compress(), model.decision_function(X)
    regressor = pi.PotentialRegressor(random_state=0, verbose=False).fit(X, numbers)
    once = {"`fit`": lambda: model.fit(X, y), "`predict`, a million rows": lambda: model.predict(many)}
    work = {
        "`predict`, one row": partial(model.predict, X[:1]),
        "`predict_interval`, of a regressor": lambda: regressor.predict_interval(X),
        "`explain`": model.explain,
        "`contributions`": lambda: model.contributions(X),
        "`compress`": model.compress,
        "The card's `predict`, a million rows": lambda: card.predict(many),
        "The card's `reasons`": lambda: card.reasons(X),
        "The card's `to_sql`": lambda: card.to_sql("t"),
        "`pi.explain`, of the card as a function": lambda: pi.explain(card.decision_function, X),
        "`plots.curves`, drawn": lambda: drawn(pi.plots.curves, model.explain()),
        "`explore`": lambda: pi.explore(model)._repr_mimebundle_(),
        "`Playground`": lambda: pi.Playground(X, y)._repr_mimebundle_(),
        "`report`": lambda: model.report(folder / "report.html"),
        "`save`": lambda: model.save(folder / "model.pinfo"),
        "`load`": lambda: pi.load(folder / "model.pinfo"),
    }
    methods = {"with": pi.SupposedMutualInformation(), "without": pi.Conventional()}
    study = partial(pi.studies.compare, X, y, methods, layers=[3], runs=10, verbose=False)
    return (
        {name: best_time(call, 1) for name, call in once.items()}
        | {name: best_time(call, 2) for name, call in work.items()}
        | {STUDY: best_time(study, 1), "… without baselines": best_time(partial(study, baselines=()), 1)}
    )


def large_files():
    X, rng = pi.datasets.load("credit")[0].sample(10**6, replace=True, random_state=0), np.random.default_rng(0)
    moments = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(10**8, size=len(X)), unit="s")
    yield "A million rows of credit", X
    yield "200,000 × 50 numbers", simulated(200_000, 50)[0]
    yield (
        "A million times, names and amounts",
        X[["Job", "Amount"]].assign(time=moments, shop=X.index.map("shop {}".format)),
    )


def reading(name, table, folder):
    table.to_csv(path := folder / "large.csv", index=False)
    ours, theirs = (best_time(partial(read, path), 2) for read in (pi.read_table, pd.read_csv))
    return {"File": name, "`read_table`, s": ours, "`pandas.read_csv`, s": theirs, "Ratio": ours / theirs}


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
        theirs / ours,
        f"{model.explain().fidelity:.2f}",
        f"{agreement:.3f}",
        f"{same_top:.0%}",
    )


def main():
    warnings.simplefilter("ignore")
    plt.switch_backend("agg")
    credit = pi.datasets.load("credit")
    tables = {"100 × 5": simulated(100, 5), "credit": credit, LARGE: simulated(20_000, 50)}
    with tempfile.TemporaryDirectory() as name:
        started = start_up(folder := Path(name))
        shell, warm = (
            pd.DataFrame({title: timed(X, y, folder) for title, (X, y) in tables.items()})
            for timed in (commands, calls)
        )
        files = pd.DataFrame([reading(*file, folder) for file in large_files()])
    reasons = pd.DataFrame(
        [beside_shap("credit", *credit), beside_shap("simulated, with an interaction", *simulated(5_000, 10))],
        columns=["Table", "Ours, s", "SHAP, s", "Lead", "Fidelity", "Correlation", "Same top reason"],
    )
    publish(
        "interfaces",
        judged(
            at_most(HELP, started[HELP], 0.3, SECONDS),
            at_most("Warm `analyze --report` on credit", started[WARM], 8, SECONDS),
            at_most(
                f"… over a script with EBM {on_cores(EBM.cores)}", started[WARM] / started[WITH_EBM], 0.5, "{:.2f}"
            ),
            at_most(f"`read_table` over pandas {on_cores(CORES)}, worst large file", files["Ratio"].max(), 3, TIMES),
            at_most(f"`studies.compare` on {LARGE}", warm[LARGE][STUDY], 45, SECONDS),
            at_least(f"Lead over permutation SHAP {on_cores(CORES)}", reasons["Lead"].min(), 100, "{:,.0f}×"),
        ),
        formatted(pd.DataFrame(started.items(), columns=["Process", "Seconds"]), "{:.2f}"),
        formatted(shell.reset_index(names="Command, in seconds"), "{:.2f}"),
        formatted(warm.reset_index(names="Call, warm, in seconds"), "{:.3f}"),
        formatted(files, "{:.2f}"),
        "`explain` and `contributions` on 200 rows, beside SHAP's permutation explainer on the same networks and rows, "
        "with 100 background rows:",
        formatted(reasons, "{:,.0f}×"),
    )


if __name__ == "__main__":
    main()
