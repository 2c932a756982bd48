"""Time and peak memory on shapes that nothing was tuned to. Each shape runs in a process of its own."""

import resource
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
from harness import SECONDS, TIMES, at_most, best_time, judged, publish

# Rows, columns, classes, and the levels of one more column.
SHAPES = [
    *[(rows, 30, 2, 0) for rows in (100, 1_000, 10_000, 100_000, 1_000_000)],
    *[(5_000, columns, 2, 0) for columns in (5, 10, 100, 1_000)],
    (10_000, 30, 20, 0),
    (50_000, 10, 2, 5_000),
]
RELEASE, COMPARED = "7d5715e", [(100_000, 30, 2, 0), (50_000, 10, 2, 5_000)]


def simulated(rows, columns, classes=2, levels=0):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(rows, columns))).add_prefix("x")
    z = X.x0 - X.x1**2 / 2 + X.x2 * X.x3 / 2 + rng.logistic(size=rows)
    if levels:
        X["shop"] = pd.Series(rng.integers(levels, size=rows)).map("shop {}".format)
    return X, pd.qcut(z, classes, labels=False)


def measure(shape):
    import potential_info as pi

    pi.PotentialClassifier(verbose=False).fit(*simulated(500, 5))  # warm up
    X, y = simulated(*shape)
    model = pi.PotentialClassifier(random_state=0, verbose=False)
    fit = best_time(lambda: model.fit(X, y).explain(), 1)
    seconds = fit, best_time(lambda: model.predict(X)), best_time(lambda: model.contributions(X))
    return *seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def of_the_release(shapes):
    """The same measurements, with the last release's package from this repository's history."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(__file__).parents[1]
        archive = subprocess.run(
            ["git", "archive", RELEASE, "potential_info"], cwd=root, capture_output=True, check=True
        )
        subprocess.run(["tar", "x", "-C", folder], input=archive.stdout, check=True)
        with ProcessPoolExecutor(1, get_context("spawn"), _prefer, (folder,)) as pool:
            return list(pool.map(measure, shapes))


def _prefer(folder):
    sys.path.insert(0, folder)


def main():
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        results = dict(zip(SHAPES, np.array(list(pool.map(measure, SHAPES))), strict=True))
    names = ["Rows", "Columns", "Classes", "Levels", "fit + explain, s", "predict, s", "contributions, s", "Peak, GB"]
    lines = [[*(f"{n:,}" for n in shape), *(f"{v:.3g}" for v in values)] for shape, values in results.items()]
    tenfold = {
        name: np.max(
            [
                results[larger] / values
                for shape, values in results.items()
                if (larger := (*shape[:axis], 10 * shape[axis], *shape[axis + 1 :])) in results
            ],
            axis=0,
        )
        for axis, name in enumerate(("rows", "columns"))
    }
    shares = [results[shape][0] / old[0] for shape, old in zip(COMPARED, of_the_release(COMPARED), strict=True)]
    million = results[1_000_000, 30, 2, 0]
    targets = [
        at_most(f"Ten times the {axis}: {name}", ratio, 12, TIMES)
        for axis, worst in tenfold.items()
        for name, ratio in zip(("`fit`", "`predict`", "`contributions`", "memory"), worst, strict=True)
    ]
    publish(
        "scaling",
        judged(
            *targets,
            at_most("A million rows: `fit`", million[0], 120, SECONDS),
            at_most("A million rows: GB", million[-1], 2, "{:.2f}"),
            at_most("100,000 rows: `fit` over release 0.1.0's", shares[0], 0.5, "{:.2f}"),
            at_most("5,000 levels: `fit` over release 0.1.0's", shares[1], 0.5, "{:.2f}"),
        ),
        "Each tenfold figure is the worst step below. A fit is timed once, and the rest are the best of three.",
        pd.DataFrame(lines, columns=names),
    )


if __name__ == "__main__":
    main()
