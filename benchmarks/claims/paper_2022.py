"""The claims and tables of Kamimura and Kitajima (2022), beside ours."""

import numpy as np
import pandas as pd

from .judging import NOT_PUBLIC, claim, estimate, failed, unjudged
from .runs import change, gap, measure, published, read

STAND_INS = ("bankruptcy", "reviews")


def claims_on(data, forced="forced (1.3, 0.95)"):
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


def on_stand_ins():
    strong, mild = "forced (1.5, 0.65)", "forced (1.3, 0.95)"
    peak = np.log10(measure("bankruptcy", strong, "cost", 30) / measure("bankruptcy", mild, "cost", 30))
    return pd.DataFrame(
        [
            *(row for rows in zip(*map(claims_on, STAND_INS), strict=True) for row in rows),
            claim(
                "θ1 = (1.5, 0.65) costs more at the peak",
                "bankruptcy",
                "log10 of the ratio",
                peak,
                "above",
                runs=["bankruptcy.measures"],
            ),
            unjudged(
                "And is more accurate still",
                "bankruptcy",
                "our settings miss the paper's peak cost of 400 and ratio of 5,000, and every run collapses",
                runs=["bankruptcy", "bankruptcy.measures"],
            ),
        ]
    )


def about_inputs():
    texts = {
        "bankruptcy": "Bankruptcy: input 6 has a high relative weight, and input 4 matters for accuracy",
        "reviews": "Mission statements: input 1 has the largest weight, and input 2 the largest relative weight",
    }
    return pd.DataFrame(unjudged(text, data, "needs the paper's inputs", NOT_PUBLIC) for data, text in texts.items())


def claims():
    """Every claim that the paper's page shows. The summary counts these."""
    return pd.concat([on_stand_ins(), about_inputs()], ignore_index=True)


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
