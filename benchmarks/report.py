"""The size of the HTML report, and the time to write it."""

from functools import partial

import numpy as np
import pandas as pd
from harness import best_time, publish

import potential_info as pi
from potential_info.plots.report import report_html


def main() -> None:
    x = np.random.default_rng(0).normal(size=(2000, 1000))
    tables = {
        "credit (target: under 2 MB)": pi.datasets.load("credit"),
        "1,000 columns": (x, x[:, :10].sum(1) > 0),
        "20 classes": (x[:, :10], pd.qcut(x[:, :5].sum(1), 20, labels=False)),
    }
    rows = []
    for name, (X, y) in tables.items():
        write = partial(report_html, pi.PotentialClassifier(random_state=0).fit(X, y))
        rows.append((name, f"{len(write().encode()) / 1e6:.2f}", f"{best_time(write):.2f}"))
    publish("report", pd.DataFrame(rows, columns=["Table", "Report (MB)", "Seconds, after fitting and imports"]))


if __name__ == "__main__":
    main()
