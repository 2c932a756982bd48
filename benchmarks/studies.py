"""The 2018 paper's wholesale table, in full: on the fused kernel, and on the torch definition."""

import time
from pathlib import Path

import pandas as pd
from harness import SECONDS, at_most, judged, publish

from potential_info import experiments

PATHS = {
    "Fused kernel (the default)": {},
    "Fused kernel, `n_jobs=-1`": {"n_jobs": -1},
    'Torch, `device="cpu"`': {"device": "cpu"},
}


def main(profile="full"):
    experiment = experiments.load("wholesale", profile, Path(__file__).parents[1] / "settings.ini")
    experiment.compare(layers=[1], runs=2, cache=None)  # compiles the kernel
    seconds, errors = {}, {}
    for name, options in PATHS.items():
        start = time.perf_counter()
        table = experiment.compare(cache=None, **options)
        seconds[name] = time.perf_counter() - start
        errors[name] = table.loc[table["method"] == "with", "error"].mean()
    slowest = list(seconds.values())[-1]
    rows = [(name, f"{took:.1f}", f"{slowest / took:.1f}×", f"{errors[name]:.4f}") for name, took in seconds.items()]
    return (
        judged(at_most("The whole table, by default", next(iter(seconds.values())), 60, SECONDS)),
        f"The wholesale table of the 2018 paper: {len(experiment.depths)} depths, with and without assimilation, "
        f"{experiment.runs} runs of {experiment.protocol.steps} steps, and both baselines. Each time is of one run, "
        "and includes starting any worker processes. Every path has all the cores.",
        pd.DataFrame(rows, columns=["Path", "Seconds", "Speed against torch", "Mean error with assimilation"]),
    )


if __name__ == "__main__":
    publish("studies", *main())
