"""The claims and tables of Kamimura and Kitajima (2022), beside ours."""

import pandas as pd

from .judging import NOT_PUBLIC, claim, estimate, failed, unjudged
from .runs import change, gap, measure, published, read

STAND_INS = ("bankruptcy", "reviews")
FORCED, STRONG = "forced (1.3, 0.95)", "forced (1.5, 0.65)"


def claims_on(data, forced=FORCED):
    information = "selective_information"
    for text, name, first, last, side in [
        ("Selective information first falls", information, 1, 30, "below"),
        ("Then it rises", information, 30, 100, "above"),
        ("The cost first rises", "cost", 1, 30, "above"),
        ("Then it falls", "cost", 30, 100, "below"),
        ("Their ratio rises late", "ratio", 30, 100, "above"),
        ("Fewer weights are strong in the end", "strong_share", 30, 100, "below"),
    ]:
        yield claim(
            text,
            data,
            f"step {last} less step {first}",
            change(data, forced, name, first, last),
            side,
            runs=[f"{data}.measures"],
        )
    drift = change(data, "conventional", information, 1, 100).abs() / measure(data, "conventional", information, 1)
    yield claim(
        "Conventional training hardly changes the information",
        data,
        "relative change",
        drift,
        "below",
        0.1,
        runs=[f"{data}.measures"],
    )
    for other in ("conventional", "logistic", "forest"):
        yield claim(
            f"Forced is more accurate than {other}", data, "difference in error", gap(data, forced, other), "below"
        )
    yield claim(
        "Its Corr is above conventional",
        data,
        "difference in Corr",
        gap(data, forced, "conventional", "correlation"),
        "above",
    )
    yield claim(
        "Its Corr is close to logistic or above",
        data,
        "difference in Corr",
        gap(data, forced, "logistic", "correlation"),
        "above",
        -0.05,
    )


def calibration():
    """The search's grid, and its chosen row."""
    grid = read("calibration")
    return grid, next(grid[grid["chosen"]].itertuples())


def searched():
    """The grid, as the page shows it."""
    for row in calibration()[0].itertuples():
        yield {
            "Width": row.width,
            "Epochs": row.epochs,
            "θ3": row.theta3,
            "θ2": row.theta2,
            "Cost at the start": round(row.start_cost),
            "Highest cost": round(row.peak_cost),
            "Highest ratio": f"{row.peak_ratio:.3g}",
            "Failed": f"{row.failed}\u00a0of\u00a0{row.runs}",
            "Cost at step 30 with θ1 = 1.3": round(row.mild_cost),
            "": "chosen" if row.chosen else "",
        }


def about_strong_setting():
    """The claims about θ1 = (1.5, 0.65). They are about a regime that no setting of the search reached."""
    _, chosen = calibration()
    more_accurate = claim("", "bankruptcy", "", gap("bankruptcy", STRONG, FORCED), "below")
    return [
        unjudged(
            "With θ1 = (1.5, 0.65) the cost nears 400 and the ratio 5,000",
            "bankruptcy",
            "the search aims at these",
            ours=f"{chosen.peak_cost:.0f} and {chosen.peak_ratio:.0f}",
            runs=["calibration"],
        ),
        unjudged(
            "And is more accurate than (1.3, 0.95)",
            "bankruptcy",
            "no setting reaches that ratio; difference in error at the nearest",
            ours=more_accurate["Ours"],
            runs=["calibration", "bankruptcy"],
        ),
    ]


def on_stand_ins():
    paired_rows = (row for rows in zip(*map(claims_on, STAND_INS), strict=True) for row in rows)
    return pd.DataFrame([*paired_rows, *about_strong_setting()])


def by_table(runs):
    """Corr, accuracy and failed runs: a row for each table, and under each a column for each method."""
    groups = runs.assign(failed=runs["status"] != "learned", accuracy=1 - runs["error"]).groupby(["table", "method"])
    return groups.agg(
        Corr=("pooled_correlation", "first"), Accuracy=("accuracy", "mean"), Failed=("failed", "sum")
    ).unstack()


def side_by_side():
    """The stand-ins, the samples and the samples' mean. A cell has Corr, then accuracy."""
    samples = by_table(read("samples"))
    stand_ins = by_table(pd.concat(read(data).assign(table=f"{data} (stand-in)") for data in STAND_INS))
    mean = samples.mean().to_frame(f"Mean of the {len(samples)} samples").T
    mean["Failed"] = samples["Failed"].sum().to_frame(mean.index[0]).T
    for name, row in pd.concat([stand_ins, samples, mean]).iterrows():
        cells = {"Table": name}
        for method in (FORCED, "conventional", "logistic"):
            lost = f", {row['Failed', method]:.0f} failed" if row["Failed", method] else ""
            cells[method.capitalize()] = f"{row['Corr', method]:.2f} ({row['Accuracy', method]:.2f}{lost})"
        yield cells


def on_samples():
    """The central claim. Each table gives one value, and the tables are independent."""
    samples = by_table(read("samples"))
    corr, accuracy = samples["Corr"], samples["Accuracy"]
    claims = [
        ("Compressed weights match the correlations", "Corr", corr[FORCED], 0.9),
        ("Closer than conventional training's", "difference in Corr", corr[FORCED] - corr["conventional"], 0),
        ("About as closely as logistic regression's", "difference in Corr", corr[FORCED] - corr["logistic"], -0.05),
        *(
            (f"Forced is more accurate than {other}", "difference in accuracy", accuracy[FORCED] - accuracy[other], 0)
            for other in ("conventional", "logistic")
        ),
    ]
    return pd.DataFrame(
        claim(text, "samples", measured, values, "above", threshold, test_share=0)
        for text, measured, values, threshold in claims
    )


def about_inputs():
    texts = {
        "bankruptcy": "Bankruptcy: input 6 has a high relative weight, and input 4 matters for accuracy",
        "reviews": "Mission statements: input 1 has the largest weight, and input 2 the largest relative weight",
    }
    return pd.DataFrame(unjudged(text, data, "needs the paper's inputs", NOT_PUBLIC) for data, text in texts.items())


def claims():
    """Every claim that the paper's page shows. The summary counts these."""
    return pd.concat([on_samples(), on_stand_ins(), about_inputs()], ignore_index=True)


def regenerated(data, *more):
    table = pd.concat(map(read, (data, *more)))
    paper = published(2022).query("data == @data").set_index("method")
    for method in dict.fromkeys([*paper.index, *table["method"]]):
        runs, theirs = table[table["method"] == method], paper.loc[method] if method in paper.index else None
        yield {
            "Method": method,
            "Paper's accuracy, Corr": "" if theirs is None else f"{theirs['accuracy']:.3f}, {theirs['corr']:.3f}",
            "Failed": failed(runs),
            "Accuracy": estimate(1 - runs["error"], 3),
            "Corr": round(runs["pooled_correlation"].iloc[0], 3),
            "Corr by run": estimate(runs.query("status == 'learned'")["correlation"], 2),
            "Verdict": "not in the paper" if theirs is None else NOT_PUBLIC,
        }
