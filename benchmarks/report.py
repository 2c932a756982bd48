"""The size of the HTML report, the time to write it, and whether anything gave way to its limit of 2 MB."""

from functools import partial

import numpy as np
import pandas as pd
from harness import at_most, best_time, formatted, judged, publish

import potential_info as pi
from potential_info.plots.report import report_html


def tables() -> dict[str, tuple]:
    x, shop = np.random.default_rng(0).normal(size=(2000, 1000)), np.arange(30_000) % 5000
    shops = pd.DataFrame({"shop": [f"shop {i}" for i in shop], "size": x.ravel()[: len(shop)]})
    return {
        "credit": pi.datasets.load("credit"),
        "1,000 columns": (x, x[:, :10].sum(1) > 0),
        "5,000 levels": (shops, x.ravel()[-5000:][shop] + shops["size"] > 0),
        "20 classes": (x[:, :10], pd.qcut(x[:, :5].sum(1), 20, labels=False)),
        "100 classes": (x[:, :5], pd.qcut(x[:, :5].sum(1), 100, labels=False)),
    }


def main() -> None:
    rows = []
    for name, (X, y) in tables().items():
        page = (write := partial(report_html, pi.PotentialClassifier(random_state=0).fit(X, y)))()
        whole = "no" if 'id="omissions"' in page else "yes"
        rows.append((name, len(page.encode()) / 1e6, whole, best_time(write, 2)))
    headings = ["Table", "Report (MB)", "Nothing left out", "Seconds, after fitting and imports"]
    found = pd.DataFrame(rows, columns=headings)
    largest = at_most("The largest report, MB", found["Report (MB)"].max(), 2, "{:.2f}")
    publish("report", judged(largest), formatted(found, "{:.2f}"))


if __name__ == "__main__":
    main()
