"""Tables with planted truths, and ways to work a report, for the tests in each browser."""

import numpy as np
import pandas as pd

NAMES = ["<script>alert(1)</script>", "$a$", "売上高", "_private", "net_income_" + "w" * 69]
ZONE = "Europe/Berlin"

# Types a row into the "what if" panel, and returns what the panel then says.
ASK = """(row) => {
    for (const label of document.querySelectorAll("#what-if label")) {
        label.control.value = row[label.querySelector("bdi").textContent];
        label.control.dispatchEvent(new Event("input", { bubbles: true }));
    }
    const bars = [...document.querySelectorAll("#reasons .bar")], prediction = document.getElementById("prediction");
    const reasons = bars.map((bar) => [bar.firstChild.textContent, bar.dataset.size]);
    return [prediction.dataset.value, prediction.textContent, reasons];
}"""


def table(rows=600):
    rng = np.random.default_rng(0)
    x = pd.DataFrame(rng.normal(size=(rows, 5)), columns=NAMES)
    return x, x @ [2, -2, 1, -1, 1] + rng.normal(size=rows)


def mixed(rows=1500):
    """Numbers with gaps, levels with gaps, and zoned times, with a signal that has a pair, a weekday and an hour."""
    rng = np.random.default_rng(0)
    size, kind = rng.normal(size=rows), rng.choice(["a", "<b>", "c", None], rows)
    when = pd.Timestamp("2021-01-01", tz=ZONE) + pd.to_timedelta(rng.integers(0, 400 * 24, rows), "h")
    gap = rng.random(rows) < 0.1
    signal = np.where(gap, 1, size * np.where(kind == "a", 1, -0.5)) + (when.day_of_week > 4) + when.hour / 12
    x = pd.DataFrame({"size": np.where(gap, np.nan, size), "kind": kind, "when": when})
    return x, pd.Series(signal + rng.normal(0, 0.2, rows), name="y")


def unusual_rows(x):
    """Some rows of `mixed`, then gaps, an unseen level, values beyond the range, and the day that the clocks change."""
    times = pd.to_datetime([None, "2030-06-01 00:30", "2021-03-28 03:00", "1999-12-31 23:00"]).tz_localize(ZONE)
    odd = pd.DataFrame({"size": [np.nan, 99, -99, 0.123], "kind": [None, "(other)", "a", "<b>"], "when": times})
    return pd.concat([x.head(4), odd], ignore_index=True)


def typed(row):
    """A row of `mixed`, as the panel's fields hold it."""
    return {
        "size": "" if pd.isna(row["size"]) else repr(float(row["size"])),
        "kind": "(missing)" if pd.isna(row["kind"]) else row["kind"],
        "when": "" if pd.isna(row["when"]) else f"{row['when']:%Y-%m-%dT%H:%M}",
    }


def written(source, folder, notes=(), label=None):
    """The address of a new report."""
    source.report(folder / "report.html", label, notes=notes)
    return (folder / "report.html").as_uri()
