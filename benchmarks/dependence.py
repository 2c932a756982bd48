"""Panels and series with a known truth: false alarms, coverage, power, scores and time."""

import sys
import time
from functools import partial

import numpy as np
import pandas as pd
from harness import SHARE, TIMES, at_least, at_most, judged, publish
from scipy.signal import lfilter
from sklearn.metrics import r2_score

import potential_info as pi

REPEATS = int(sys.argv[1]) if sys.argv[1:] else 16
SUBJECTS, VISITS, NOISE_COLUMNS = 300, 5, 8
ROWS = SUBJECTS * VISITS
SLOPES = pd.Series({"slow": 0.6, "fast": 0.6, "faint": 0.1})  # only the first shares the rows' structure


def table(rng, rows, structured):
    """The noise columns, `slow` and most of the error are drawn by `structured`."""
    X = pd.DataFrame({f"noise {i}": structured() for i in range(NOISE_COLUMNS)})
    X = X.assign(slow=structured(), fast=rng.normal(size=rows), faint=rng.normal(size=rows))
    return X, X[SLOPES.index] @ SLOPES + 0.8 * structured() + rng.normal(0, 0.6, rows)


def panel(rng, subjects=SUBJECTS, shuffled=False):
    subject = np.arange(subjects * VISITS) // VISITS
    subject = rng.permutation(subject) if shuffled else subject
    return *table(rng, len(subject), lambda: rng.normal(size=subjects)[subject]), {"groups": subject}


def series(rng, memory):
    def drifting():
        values = lfilter([1], [1, -memory], rng.normal(size=2 * ROWS))[ROWS:]
        return (values - values.mean()) / values.std()

    return *table(rng, ROWS, drifting), {"time": np.arange(ROWS)}


def independent(rng, by=None):
    X, y = table(rng, ROWS, lambda: rng.normal(size=ROWS))
    order = np.arange(ROWS) if by is None else np.argsort(X.assign(y=y)[by].to_numpy())
    return X.iloc[order], y.iloc[order], {}


CASES = {
    "Panel, sorted": panel,
    "Panel, shuffled": partial(panel, shuffled=True),
    "Series, AR(0.95)": partial(series, memory=0.95),
    "Series, random walks": partial(series, memory=1),
    "Independent": independent,
    "Independent, sorted by a column": partial(independent, by="slow"),
    "Independent, sorted by the target": partial(independent, by="y"),
}


def timed_fit(X, y, **told):
    start = time.process_time()
    model = pi.PotentialRegressor(random_state=0, n_jobs=1, verbose=False).fit(X, y, **told)
    return model, time.process_time() - start


def trial(case, seed, given):
    rng = np.random.default_rng(seed)
    X, y, told = CASES[case](rng)
    model, seconds = timed_fit(X, y, **(told if given else {}))
    why, X_new, y_new = model.explain(), *panel(rng, subjects=4000)[:2]
    real, truth = why.table.loc[SLOPES.index], SLOPES * X[SLOPES.index].std()
    fresh = r2_score(y_new, model.predict(X_new)) if not case.startswith("Series") else np.nan
    return {
        "Dependence named": bool(why.dependence),
        "Noise detected": why.table["detected"].drop(SLOPES.index).mean(),
        "Covered": truth.between(real["low"], real["high"]).mean(),
        **{f"Power: {name}": found for name, found in real["detected"].items()},
        "R², said": model.scores_["r2"].get("networks, new subjects", model.scores_["r2"]["networks"]) + 0 * fresh,
        "R², new subjects": fresh,
        "Time": seconds,
    }


def main():
    timed_fit(*panel(np.random.default_rng(0))[:2])  # compiles the kernel
    results = {
        (case, "yes" if given else "no"): pd.DataFrame([trial(case, seed, given) for seed in range(REPEATS)]).mean()
        for case in CASES
        for given in ((False,) if case.startswith("Independent") else (True, False))
    }
    means = pd.DataFrame(results).T.rename_axis(["Rows", "Given"])
    means["Time"] /= means["Time"]["Independent", "no"]
    layouts = {name: "{:.3f}" if name.startswith("R²") else "{:.0%}" for name in means} | {"Time": "{:.1f}×"}
    shown = pd.DataFrame({name: means[name].map(layout.format, na_action="ignore") for name, layout in layouts.items()})
    alarms = means["Noise detected"].groupby("Given").max()
    publish(
        "dependence",
        judged(
            at_most("Noise `detected`, with `groups` or `time`", alarms["yes"], 0.05, SHARE),
            at_most("Noise `detected`, without", alarms["no"], 0.1, SHARE),
            at_least("Real effects covered", means["Covered"].min(), 0.9, SHARE),
            at_most("Error of the R² in `scores_`", (means["R², said"] - means["R², new subjects"]).abs().max(), 0.03),
            at_most("Time over that for independent rows", means["Time"].max(), 2, TIMES),
        ),
        "Each figure is the worst line below.",
        shown.fillna("").reset_index(),
        f"Means over {REPEATS} tables of {ROWS:,} rows; a panel has {SUBJECTS} subjects and no column of ids. The "
        f"{NOISE_COLUMNS} noise columns, the real column `slow` and 64% of the error's variance are constant within a "
        "subject, or drift. `fast` and `faint` are drawn afresh for each row. *Given* is `groups` or `time`. *Covered* "
        "is the share of the three real effects inside their 95% intervals. The R² of `scores_` stands beside that on "
        "4,000 new subjects. *Time* is processor time over that of the fit to independent rows.",
    )


if __name__ == "__main__":
    main()
