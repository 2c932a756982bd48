"""Set what the 2022 paper leaves out (θ2, θ3, the width, the epochs of a step) by what its section 3.1.2 gives.

With θ1 = (1.5, 0.65) the cost "increased considerably and became close to 400", and the ratio rose to almost 5,000.
The peak falls as θ2 rises, so θ2 is solved for it at each point of a grid over the other three. The ratio then picks
the point. No accuracy, loss or Corr plays a part.
"""

import itertools
from dataclasses import replace

import numpy as np
import pandas as pd
from reproduce import SETTINGS, write
from scipy.optimize import brentq

from potential_info import ForcedSelectiveInformation, experiments, studies, theory

STRONG, MILD = (1.5, 0.65), (1.3, 0.95)  # θ1
PEAK_COST, PEAK_RATIO = 400, 5000
CONSIDERABLY = 2  # times the cost at the start
WIDTHS, EPOCHS, THETA3 = (10, 20, 30, 50), (5, 20, 50), (0.01, 0.1)
THETA2_RANGE = (0.02, 1.0)
RUNS = 3


def course(trial, measure):
    """A measure's mean over the hidden layers, shaped `(steps, runs)`."""
    return measure(np.stack(trial.history.weights()[1:-1], 2)).mean(-1)


def peak(values):
    return np.median(values.max(0))


def first_phase_cost(table, protocol, rule):
    shortened = replace(protocol, steps=round(rule.switch * protocol.steps))
    return course(studies.trial(*table, replace(rule, switch=1), shortened, runs=RUNS), theory.cost)


def solved(table, protocol, rule, cost):
    """The rule, with the θ2 at which its first phase peaks at `cost`."""

    def excess(log_theta2):
        return np.log(peak(first_phase_cost(table, protocol, replace(rule, theta2=np.exp(log_theta2)))) / cost)

    return replace(rule, theta2=round(float(np.exp(brentq(excess, *np.log(THETA2_RANGE), xtol=0.02))), 3))


def point(table, protocol, theta3):
    """The θ2 that gives the paper's peak cost, and what else it gives."""
    rule = solved(table, protocol, ForcedSelectiveInformation(theta1=STRONG, theta3=theta3), PEAK_COST)
    trial = studies.trial(*table, rule, protocol, runs=RUNS)
    cost = course(trial, theory.cost)
    return {
        "theta2": rule.theta2,
        "start_cost": np.median(cost[0]),
        "peak_cost": peak(cost),
        "peak_ratio": peak(course(trial, theory.ratio)),
        "mild_cost": np.median(first_phase_cost(table, protocol, replace(rule, theta1=MILD))[-1]),
        "runs": RUNS,
        "failed": (trial.table["status"] != "learned").sum(),
    }


def search(table, protocol):
    """A row for each point of the grid. The chosen one is, of those whose cost rises considerably, nearest in ratio."""
    grid = pd.DataFrame(
        {"width": width, "epochs": epochs, "theta3": theta3}
        | point(table, replace(protocol, width=width, epochs=epochs), theta3)
        for width, epochs, theta3 in itertools.product(WIDTHS, EPOCHS, THETA3)
    )
    rising = grid[grid["peak_cost"] >= CONSIDERABLY * grid["start_cost"]]
    return grid.assign(chosen=grid.index == np.log(rising["peak_ratio"] / PEAK_RATIO).abs().idxmin())


def mild_theta2(table, protocol, chosen):
    """With θ1 = (1.3, 0.95) the paper's cost rises too, but less. It gives no number, so aim halfway, in logarithms."""
    protocol = replace(protocol, width=chosen.width, epochs=chosen.epochs)
    rule = ForcedSelectiveInformation(theta1=MILD, theta3=chosen.theta3)
    return solved(table, protocol, rule, np.sqrt(chosen.start_cost * PEAK_COST)).theta2


def calibrate(experiment):
    table, protocol = experiment.table(), experiment.protocol
    grid = search(table, protocol)
    chosen = next(grid[grid["chosen"]].itertuples())
    grid.loc[chosen.Index, "mild_theta2"] = mild_theta2(table, protocol, chosen)
    return grid


if __name__ == "__main__":
    grid = calibrate(experiments.load("bankruptcy", "full", SETTINGS))
    write(grid, "calibration")
    print("Put these in settings.ini:", grid[grid["chosen"]].to_string(index=False), sep="\n")
