"""Test the 2022 paper's central claim, that compressed weights match the correlations, on the public binary tables.

Each table gives one sample of the paper's size, with all its columns. The settings are `[bankruptcy]`'s.
"""

import pandas as pd
from public_tables import SETS, tables
from reproduce import SETTINGS, write

from potential_info import experiments, studies

METHODS = ("forced (1.3, 0.95)", "conventional")
RUNS = 10


def study(table, experiment):
    y = table.y.groupby(table.y).sample(experiment.per_class, random_state=experiment.seed).sort_index()
    methods = {name: experiment.methods[name] for name in METHODS}
    settings = {"runs": RUNS, "random_state": experiment.seed, "baselines": ["logistic"], "verbose": False}
    runs = studies.compare(table.X.loc[y.index], y, methods, experiment.protocol, **settings)
    return runs.assign(columns=table.X.shape[1])


if __name__ == "__main__":
    experiment = experiments.load("bankruptcy", "full", SETTINGS)
    binary = [table for name in SETS for table in tables(name) if table.y.nunique() == 2]
    runs = pd.concat({table.name: study(table, experiment) for table in binary}, names=["table"])
    write(runs.reset_index("table"), "samples")
