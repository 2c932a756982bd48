"""The 2018 paper's first layers (figures 6, 11, 15) and its collective weights for each output (figures 8, 12, 16)."""

from functools import partial

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from potential_info import plots, theory
from potential_info.summaries import interval

from .judging import DOES_NOT_HOLD, HOLDS, WITHIN_NOISE, claim, estimate, failed
from .runs import BENCHMARKS, lead, learned, read, weights

CLASSES = {"crabs": ("female", "male"), "wholesale": ("hotel or café", "shop"), "hr": ("stays", "leaves")}


def matrices(name, method, row):
    """The matrix of each run that learned, with a column for each input."""
    table = read(name).query("method == @method and status == 'learned'")
    return table.drop(columns=["method", "status"]).set_index(["run", row])


def of_first_layers(measure, name, method):
    return matrices(name, method, "unit").groupby("run").apply(lambda w: float(measure(w.to_numpy())))


def dropped(w):
    return (~theory.connected(w)).sum()


def beyond_luck(w):
    """Separation, less what as many connected inputs would get by picking their partners at random."""
    units, inputs = len(w), theory.connected(w).sum()
    return theory.separation(w) - units / inputs * (1 - (1 - 1 / units) ** inputs)


def noise_dropped(w):
    return ~theory.connected(w)[-1]


def gain(measure, name):
    return of_first_layers(measure, name, "with") - of_first_layers(measure, name, "without")


def about_first_layer(data):
    name = f"{data}.first"
    judge, own = partial(claim, side="above", runs=[name]), partial(of_first_layers, name=name, method="with")
    untangled = gain(theory.disentanglement, name)
    return [
        judge("Assimilation disentangles the inputs", data, "disentanglement, with less without", untangled),
        judge("Most inputs reach different units", data, "separation", own(theory.separation), threshold=0.5),
        judge("They do so more often than by luck", data, "separation less that of random partners", own(beyond_luck)),
        judge("Inputs drop out", data, "inputs dropped, with less without", gain(dropped, name)),
    ]


def about_noise(data):
    name, measured = f"{data}.noise", "share of runs that drop an added column of noise, with less without"
    return claim("An unneeded input drops out", data, measured, gain(noise_dropped, name), "above", runs=[name])


def first_layer_means(data):
    measures = {"Disentanglement": theory.disentanglement, "Separation": theory.separation, "Inputs dropped": dropped}
    for method in ("with", "without"):
        means = {text: of_first_layers(measure, f"{data}.first", method).mean() for text, measure in measures.items()}
        runs = read(f"{data}.first").query("method == @method and unit == 1")
        labels = {"Data": data, "Method": method, "Collapsed by step 20": failed(runs)}
        yield labels | {text: f"{mean:.2f}" for text, mean in means.items()}


def dropped_shares(name):
    """For each input, the share of the runs with assimilation in which it has dropped out."""
    layers = matrices(name, "with", "unit")
    return pd.Series(np.mean([~theory.connected(w) for _, w in layers.groupby("run")], 0), layers.columns)


def draw_first_layer(data):
    """The first run that learned, beside how often each input drops out over all of them."""
    layers = matrices(f"{data}.first", "with", "unit")
    w, names = layers.loc[layers.index[0][0]].to_numpy(), list(layers.columns)
    _, (left, middle, right) = plt.subplots(1, 3, figsize=(10, 3), width_ratios=[3, 2, 2], layout="constrained")
    plots.hinton(w, names, ax=left)
    plots.strongest_connections([w], ax=middle)
    right.barh(range(1, len(names) + 1), dropped_shares(f"{data}.first"), color="grey")
    right.set(xlim=(0, 1), ylim=(len(names) + 0.5, 0.5), yticks=range(1, len(names) + 1))
    right.set(xlabel="share of runs that drop the input")
    right.spines[["top", "right"]].set_visible(False)
    plt.show()


def outputs(data, method):
    """The collective weights into each output. A run's two outputs are scaled, together, to unit length."""
    w = matrices(f"{data}.outputs", method, "output")
    length = (w**2).sum(axis=1).groupby("run").sum() ** 0.5
    return w.div(length, axis=0, level="run")


def mean_outputs(data, method):
    return outputs(data, method).groupby("output").mean()


def about_hr_outputs():
    stays, leaves = (outputs("hr", "with").xs(output, level="output").abs() for output in (1, 2))
    judge = partial(claim, data="hr", measured="lead over the next input", side="above", runs=["hr.outputs"])
    satisfaction = lead(stays.drop(columns="number_project"), "satisfaction_level")
    return [
        judge("Time at the company leads the output for leaving", values=lead(leaves, "time_spend_company")),
        judge("Projects lead the output for staying", values=lead(stays, "number_project")),
        judge("Satisfaction comes next in that output", values=satisfaction),
    ]


def between_outputs():
    """The paper's six correlations between the two outputs' collective weights, beside ours."""
    for data, method, theirs in pd.read_csv(BENCHMARKS / "published-2018-outputs.csv").itertuples(index=False):
        ours = learned(data, method)["between_outputs"]
        (low, high), reached = interval(ours), ours.min() <= theirs <= ours.max()
        yield {
            "Data": data,
            "Method": method,
            "Paper": f"{theirs:g}".replace("-", "−"),
            "Ours": estimate(ours, 3),
            "Our lowest and highest": f"{ours.min():.3f}, {ours.max():.3f}".replace("-", "−"),
            "Under the paper's settings": estimate(learned(f"matlab-{data}", method)["between_outputs"], 2),
            "Verdict": HOLDS if low <= theirs <= high else WITHIN_NOISE if reached else DOES_NOT_HOLD,
        }


def draw_outputs(data):
    panels = {
        f"{method}: {label}": row
        for method in ("with", "without")
        for label, (_, row) in zip(CLASSES[data], mean_outputs(data, method).iterrows(), strict=True)
    }
    panels[f"logistic: {CLASSES[data][1]}"] = weights(data, "logistic").mean()
    plots.weights_beside(pd.DataFrame(panels), "the class above the panel")
    plt.show()
