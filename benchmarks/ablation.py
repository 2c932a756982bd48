"""What each part of the default recipe contributes: take one away, and what the 2022 rule buys at equal cost."""

import warnings
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pandas as pd
import simulations
from harness import publish
from joblib import Parallel, delayed
from public_tables import SETS, Table, geometric_mean, tables
from sklearn.model_selection import train_test_split

import potential_info as pi
from potential_info.model import recipe

NO_RULE = [replace(plan, theta2=0) for plan in recipe.PLANS]
VARIANTS = {
    "The default": recipe.PLANS,
    **{f"No {team.name} team": [plan for plan in recipe.PLANS if plan is not team] for team in recipe.PLANS},
    "No 2022 rule": NO_RULE,
    "No relevance penalty": [replace(plan, relevance=False) for plan in recipe.PLANS],
}


def loss(table, plans):
    warnings.simplefilter("ignore")
    with patch.object(recipe, "PLANS", plans):
        return table.loss(table.ours(n_jobs=1).fit(table.X, table.y))


def losses(some, plans):
    return np.array(Parallel(-1)(delayed(loss)(table, plans) for table in some))


def parts():
    columns = {}
    for name, title in SETS.items():
        found = {variant: losses(list(tables(name)), plans) for variant, plans in VARIANTS.items()}
        ratios = {variant: each / found["The default"] for variant, each in list(found.items())[1:]}
        columns[title] = {variant: f"{geometric_mean(r):.3f} (worst {r.max():.2f})" for variant, r in ratios.items()}
    return pd.DataFrame(columns).reset_index(names="Test loss over the default's")


def rule_like(name, seed):
    if name == "`hr`, distinct rows":
        X, y = pi.datasets.load("hr")
        X, y = X[distinct := ~X.join(y).duplicated()], y[distinct]
    else:
        rng, task = np.random.default_rng([seed, 1]), name.rpartition(" ")[2]
        X, signal = simulations.rules(rng)
        y = simulations.outcome(task, signal, rng)
    return Table(name, False, name.endswith("regression"), *train_test_split(X, y, test_size=0.3, random_state=seed))


def the_rule(splits=8):
    lines = []
    for name in ("`hr`, distinct rows", "Simulated rules, classification", "Simulated rules, regression"):
        some, line = [rule_like(name, seed) for seed in range(splits)], [name]
        for teams in (slice(None), slice(-1, None)):
            logs = np.log(losses(some, recipe.PLANS[teams]) / losses(some, NO_RULE[teams]))
            line.append(f"{np.exp(logs.mean()):.3f} ± {logs.std(ddof=1) / splits**0.5:.3f}")
        lines.append(line)
    return pd.DataFrame(lines, columns=["Loss with the rule, over without", "The default", "The rich team alone"])


if __name__ == "__main__":
    publish("ablation", parts(), "Eight splits or data sets a line, with standard errors.", the_rule())
