"""The default's test loss over the peers' recorded ones: the networks' over CatBoost's, and the card's over EBM's."""

import itertools
import warnings

import numpy as np
import pandas as pd
from harness import COUNT, SHARE, at_most, judged, publish
from peers import recorded
from public_tables import SETS, SPLITS, geometric_mean, tables

RATIOS = ["Networks / CatBoost", "Card / EBM", "Networks' score / test", "Card's score / test"]
SEED_ROWS = 1000
MEAN_TARGETS = {"structured": (0.98, 0.98), "tables": (0.96, 1.0)}  # for the networks, and for the card


def agreement(table, model):
    """The lowest correlation between three seeds' importances."""
    seeds = [model, *(table.ours(seed).fit(table.X, table.y) for seed in (1, 2))]
    return min(np.corrcoef(*(m.feature_importances_ for m in pair))[0, 1] for pair in itertools.combinations(seeds, 2))


def measure(table, split, peers):
    model = table.ours().fit(table.X, table.y)
    card, scores = model.compress(), model.scores_["rmse" if table.regression else "log_loss"]
    losses = np.array([table.loss(model), table.loss(card)])
    theirs = [peers.get((peer, table.name, split), np.nan) for peer in ("CatBoost", "EBM")]
    ratios = [*(losses / theirs), *(scores[["networks", "compressed"]] / losses)]
    line = {"Table": table.name, "tuning": table.tuning, **dict(zip(RATIOS, ratios, strict=True))}
    seeds = agreement(table, model) if split == 0 and len(table.X) > SEED_ROWS else np.nan
    return line | {"Pairs": len(card.pairs), "Fidelity": card.fidelity, "Seeds agree": seeds}


def shown(results):
    halves = {"tuning half": results["tuning"] > 0, "other half": results["tuning"] == 0, "all": results["tuning"] >= 0}
    means = {
        f"**Geometric mean, {name}**": dict(zip(RATIOS, geometric_mean(results[rows][RATIOS]), strict=True))
        for name, rows in halves.items()
    }
    named = results.rename(index=lambda name: name + (" (tuning)" if results["tuning"][name] else ""))
    table = pd.concat([named.sort_values("tuning", ascending=False, kind="stable"), pd.DataFrame(means).T])
    table = table.drop(columns="tuning").map(lambda value: "" if pd.isna(value) else f"{value:.3f}")
    return table.assign(Pairs=table["Pairs"].map(lambda text: text and f"{float(text):.0f}")).reset_index(names="Table")


def main():
    warnings.simplefilter("ignore")
    peers, parts, targets, found, pairs = recorded(), [], [], {}, {}
    for name, title in SETS.items():
        runs = pd.DataFrame([measure(table, split, peers) for split in SPLITS for table in tables(name, split)])
        found[name], pairs[name] = runs.groupby("Table", sort=False).mean(), runs["Pairs"].median()
        parts += [f"{title}:", shown(found[name])]
        for ratio, bound in zip(RATIOS[:2], MEAN_TARGETS[name], strict=True):
            targets.append(at_most(f"{ratio}, {title.lower()}", geometric_mean(found[name][ratio]), bound, "{:.4f}"))
    everything = pd.concat(found.values())
    targets += [
        at_most(f"{RATIOS[0]}, worst table", everything[RATIOS[0]].max(), 1.1),
        at_most(f"{RATIOS[1]}, worst table", everything[RATIOS[1]].max(), 1.05),
        at_most("Pairs in the median card of a structured table", pairs["structured"], 20, COUNT),
        *(at_most(f"{ratio}, off by", abs(geometric_mean(everything[ratio]) - 1), 0.01, SHARE) for ratio in RATIOS[2:]),
    ]
    publish("accuracy", judged(*targets), *parts)


if __name__ == "__main__":
    main()
