"""The claims and tables of Kamimura (2018), beside ours."""

from functools import partial

import numpy as np
import pandas as pd

from potential_info.summaries import paired, summarize

from .judging import DOES_NOT_HOLD, HOLDS, WITHIN_NOISE, claim, estimate, failed, with_interval
from .runs import change, gap, lead, learned, measure, published, read, scores, weights
from .wiring_2018 import about_first_layer, about_hr_outputs, about_noise

TABLES = ("crabs", "wholesale", "hr")
METHODS = ("with", "without")
LAYERS = {"crabs": 10, "wholesale": 6, "hr": 5}  # of the networks that are looked inside
PAPER_RUNS = 10
STATISTICS = {
    "mean": np.mean,
    "deviation": lambda a, axis: np.std(a, axis, ddof=1),
    "minimum": np.min,
    "maximum": np.max,
}


def weights_on(data):
    def rise(name, last=20):
        return change(data, "with", name, 1, last)

    def final(name):
        return measure(data, "with", name, 20)

    inner_lead = final("mutual_information") - final("outer_mutual_information")
    early = rise("mutual_information", 3) / rise("mutual_information")
    unlike = learned(data, "with")["between_outputs"] - learned(data, "without")["between_outputs"]
    measured = partial(claim, runs=[f"{data}.measures"])
    return [
        measured("Mutual information rises", data, "step 20 less step 1, nats", rise("mutual_information"), "above"),
        measured("Conditional entropy falls", data, "step 20 less step 1, nats", rise("conditional_entropy"), "below"),
        measured("Entropy stays high", data, "share of its maximum", final("entropy") / np.log(10), "above", 0.75),
        measured("Inner layers gain most", data, "inner less outer layers, nats", inner_lead, "above"),
        measured("Few weights stay strong", data, "share that is strong", final("strong_share"), "below", 0.25),
        measured("Those are mostly positive", data, "share that is positive", final("positive_share"), "above", 0.75),
        measured("Three steps come close to the end", data, "share of the rise", early, "above", 0.75),
        claim(
            "The two outputs mirror each other less",
            data,
            "correlation, with less without",
            unlike,
            "above",
            runs=[f"{data}.weights"],
        ),
    ]


def on_each(claims_on, tables=TABLES):
    """Each claim on every table, before the next claim."""
    return [row for rows in zip(*map(claims_on, tables), strict=True) for row in rows]


def about_weights():
    return pd.DataFrame(on_each(weights_on))


def about_disentanglement():
    return pd.DataFrame([*on_each(about_first_layer), about_noise("crabs"), about_noise("wholesale")])


def about_outputs():
    return pd.DataFrame(about_hr_outputs())


def about_inputs():
    crabs, shops, staff = (weights(data, "with") for data in TABLES)
    clearer = (shops - weights("wholesale", "without"))["Detergents_Paper"]
    projects = lead(-staff.drop(columns="satisfaction_level"), "number_project")
    ahead = "lead over the next input"
    table = pd.DataFrame(
        [
            claim("Rear width leads", "crabs", ahead, lead(crabs.abs(), "RW"), "above"),
            claim("Detergents_Paper leads", "wholesale", ahead, lead(shops.abs(), "Detergents_Paper"), "above"),
            claim(
                "It leads more clearly with assimilation",
                "wholesale",
                "its weight, with less without",
                clearer,
                "above",
            ),
            claim(
                "Time at the company points most to leaving", "hr", ahead, lead(staff, "time_spend_company"), "above"
            ),
            claim("Satisfaction points to staying", "hr", "its weight", staff["satisfaction_level"], "below"),
            claim("Projects do too, more than the rest", "hr", ahead, projects, "above"),
            *[
                claim(
                    "Weights resemble logistic regression's",
                    data,
                    "correlation",
                    w.corrwith(weights(data, "logistic"), axis=1),
                    "above",
                    0.7,
                )
                for data, w in zip(TABLES, (crabs, shops, staff), strict=True)
            ],
        ]
    )
    return table.assign(Runs=[(f"{data}.weights",) for data in table["Data"]])


def about_depth(crabs="crabs"):
    rise = {method: scores(crabs, method, layers=10) - scores(crabs, method, layers=1) for method in METHODS}
    return [
        claim("Without it, depth raises the error", crabs, "10 layers less 1", rise["without"], "above"),
        claim("With it, depth lowers the error", crabs, "10 layers less 1", rise["with"], "below"),
    ]


def about_error():
    comparisons = [
        ("Assimilation lowers the error", "without", "error", "below"),
        ("It beats logistic regression", "logistic", "error", "below"),
        ("Its best step comes later", "without", "step", "above"),
    ]
    return pd.DataFrame(
        [
            *[
                claim(text, data, f"{column}, with less {other}", gap(data, "with", other, column), side)
                for text, other, column, side in comparisons
                for data in TABLES
            ],
            *about_depth(),
        ]
    )


def claims():
    """Every claim that the paper's page shows. The summary counts these."""
    parts = [about_weights(), about_disentanglement(), about_inputs(), about_outputs(), about_error()]
    return pd.concat(parts, ignore_index=True)


def judged(value, runs, statistic):
    "Our estimate of a statistic of `PAPER_RUNS` runs, its interval, and the verdict on the paper's `value`."
    rng, n, draws = np.random.default_rng(0), len(runs), 10_000
    deviation = runs.std() * np.sqrt((n - 1) / rng.chisquare(n - 1, draws))
    mean = runs.mean() + deviation * rng.normal(size=draws) / np.sqrt(n)
    standard = STATISTICS[statistic](rng.normal(size=(draws, PAPER_RUNS)), 1)
    centre = 0 if statistic == "deviation" else mean
    expected, single = centre + deviation * standard.mean(), centre + deviation * standard
    (low, middle, high), (least, most) = np.percentile(expected, [2.5, 50, 97.5]), np.percentile(single, [2.5, 97.5])
    verdict = HOLDS if low <= value <= high else WITHIN_NOISE if least <= value <= most else DOES_NOT_HOLD
    return (middle, low, high), verdict


def regenerated(data):
    "The paper's table beside ours, and a row for every value in it."
    keys, table, rows, values = ["method", "layers"], read(data), [], []
    ours, runs_of = summarize(table).fillna({"layers": 0}).set_index(keys), table.fillna({"layers": 0}).groupby(keys)
    for key, paper in published(2018).query("data == @data").fillna({"layers": 0}).set_index(keys).iterrows():
        runs, labels = runs_of.get_group(key), {"Method": key[0], "Layers": int(key[1]) or ""}
        cells, verdicts = {}, {}
        for name in paper.drop("data").dropna().index:
            column, statistic, digits = ("step", "mean", 1) if name == "steps" else ("error", name, 4)
            bounds, verdicts[name] = judged(paper[name], runs[column], statistic)
            theirs = f"{paper[name]:.{digits}f}"
            own = estimate(runs["error"]) if name == "mean" else f"{ours.loc[key, name]:.{digits}f}"
            cells[name.title()] = f"{theirs}\u00a0/ {own}"
            values.append(
                labels
                | {
                    "Value": name,
                    "Paper": theirs,
                    "Ours, for ten runs": with_interval(*bounds, digits),
                    "Verdict": verdicts[name],
                }
            )
        rows.append(labels | {"Failed": failed(runs), "Steps": ""} | cells | {"Verdict": verdicts["mean"]})
    return pd.DataFrame(rows), pd.DataFrame(values)


def tally(values):
    return "Every value: " + ", ".join(
        f"{verdict} {count}" for verdict, count in values["Verdict"].value_counts().items()
    )


def best_errors(data):
    paper = published(2018).query("data == @data").nsmallest(1, "mean").iloc[0]
    table = pd.concat([read(data), read(f"default-{data}")])
    table = table[table["layers"].isna() | (table["layers"] == paper["layers"])]
    labels = {
        "with": f"2018 method, {paper['layers']:.0f} layers",
        "default": "PotentialClassifier()",
        "logistic": "logistic regression",
        "forest": "random forest",
    }
    for method, label in labels.items():
        runs = table[table["method"] == method]
        versus = None if method == "with" else paired(table, method, "with").iloc[0]
        yield {
            "Data": data,
            "Method": label,
            "Failed": failed(runs),
            "Error": estimate(runs["error"]),
            "Paper's best": paper["mean"],
            "Less the paper's best": round(runs["error"].mean() - paper["mean"], 4),
            "Less the 2018 method": "" if versus is None else with_interval(*versus[["difference", "low", "high"]], 4),
        }


def repeated_rows():
    samples = {
        "hr": "balanced",
        "hr-distinct": "balanced, no copies",
        "hr-whole": "whole file",
        "hr-whole-distinct": "whole file, no copies",
    }
    rows = []
    for name, label in samples.items():
        runs = read(name).query("layers == 5 or layers.isna()")
        each = {
            method.title(): estimate(own["error"])
            + ("" if (own["status"] == "learned").all() else f", {failed(own)} collapsed")
            for method, own in runs.groupby("method", sort=False)
        }
        rows.append(
            {"Sample": label, "Runs": runs["run"].nunique(), **each, "Constant": round(runs["constant"].mean(), 3)}
        )
    return rows


def choices():
    table = pd.concat({data: read(f"choices-{data}") for data in TABLES}, names=["data"])
    return pd.DataFrame(
        {
            "Data": data,
            "Layers": layers,
            "Initial weights": start,
            "Patience": patience,
            "Failed, with": failed(runs.query("method == 'with'")),
            "Validation loss, with": round(runs.query("method == 'with'")["validation_loss"].mean(), 4),
            "Test error, with": estimate(runs.query("method == 'with'")["error"]),
            "Failed, without": failed(runs.query("method == 'without'")),
            "Test error, without": estimate(runs.query("method == 'without'")["error"]),
        }
        for (data, layers, start, patience), runs in table.groupby(["data", "layers", "start", "patience"], sort=False)
    )


def first_step_share(runs):
    """The share of the runs with assimilation that report step 1, which comes before any."""
    return (runs.query("method == 'with'")["step"] == 1).mean()


def best_steps(data):
    """The mean best step at each depth, in the paper and here, and the verdict on the paper's."""
    ours, rows = read(data).groupby(["method", "layers"])["step"], []
    for paper in published(2018).query("data == @data and steps.notna()").itertuples():
        steps = ours.get_group((paper.method, paper.layers))
        verdict = judged(paper.steps, steps, "mean")[1]
        rows.append({"method": paper.method, "paper": paper.steps, "ours": steps.mean(), "verdict": verdict})
    return pd.DataFrame(rows)


def steps_in_words():
    shares = ", ".join(f"{first_step_share(read(data)):.0%} on {data.replace('hr', 'HR')}" for data in TABLES)
    yield f"**Many runs with assimilation report step 1, before any has happened:** {shares}, over the ten depths."
    for method, rows in best_steps("hr").groupby("method", sort=False):
        yield (
            f"**On HR, {method} assimilation,** the paper's mean best step is {rows['paper'].min():.1f} to "
            f"{rows['paper'].max():.1f}, and ours is {rows['ours'].min():.1f} to {rows['ours'].max():.1f}. They differ "
            f"by more than noise at {(rows['verdict'] == DOES_NOT_HOLD).sum()} of the {len(rows)} depths."
        )


def errors_under_both():
    """The errors at the depth that is looked inside, under the paper's settings and ours, on the same splits."""
    theirs = published(2018).set_index(["data", "method", "layers"])
    for data, layers in LAYERS.items():
        splits = read(f"matlab-{data}")["run"]
        for settings, name in {"the paper's": f"matlab-{data}", "ours": data}.items():
            runs = read(name).query("layers == @layers")
            runs = runs[runs["run"].isin(splits)]
            each, gain = dict(list(runs.groupby("method"))), paired(runs, *METHODS).iloc[0]
            yield {
                "Data": data,
                "Settings": settings,
                "Failed": failed(runs),
                **{f"Error, {method}": estimate(each[method]["error"], 3) for method in METHODS},
                "With less without": with_interval(*gain[["difference", "low", "high"]], 3),
                "Best step": ", ".join(f"{each[method]['step'].mean():.1f}" for method in METHODS),
                "Step 1": f"{first_step_share(runs):.0%}",
            }
        if data in theirs.index:
            rows = {method: theirs.loc[(data, method, layers)] for method in METHODS}
            yield {
                "Data": data,
                "Settings": "as published",
                **{f"Error, {method}": f"{row['mean']:.3f}" for method, row in rows.items()},
                "Best step": ", ".join(f"{row['steps']:.1f}" for row in rows.values()),
            }


def claims_under_both():
    """The claims about weights, first layers and depth, judged under our settings and under the paper's."""

    def judge(prefix):
        tables = [prefix + data for data in TABLES]
        rows = [*on_each(weights_on, tables), *on_each(about_first_layer, tables), *about_depth(tables[0])]
        return pd.DataFrame(rows)

    ours, theirs = judge(""), judge("matlab-")
    sides = {"Our settings": ours, "The paper's settings": theirs}
    table = ours[["Claim", "Data"]].assign(**{k: side["Verdict"] + ": " + side["Ours"] for k, side in sides.items()})
    return table, ours["Verdict"] != theirs["Verdict"]
