"""What each part of the default recipe contributes: take one away, on all 17 tables."""

import warnings

import numpy as np
import pandas as pd
from harness import publish
from public_tables import geometric_mean, tables

import potential_info as pi

VARIANTS = {
    "The default": {},
    "No assimilation": {"method": pi.Conventional()},
    "The 2018 rule as published": {"method": pi.SupposedMutualInformation()},
    "Cost control": {"method": pi.CostControl()},
    "No curves": {"basis": "linear", "penalty": 1},
    "No penalty": {"penalty": 0},
    "One strength of penalty (8 networks)": {"n_networks": 8},
    "One network": {"n_networks": 1},
    "tanh": {"activation": "tanh"},
    "ReLU": {"activation": "relu"},
}


def measure(table, settings):
    model = table.ours(**settings).fit(table.X, table.y)
    strong = model.history_.measures["strong_share"][model.frames_[model.kept_], model.kept_, 1:-1].mean()
    return table.loss(model), strong


def main():
    warnings.simplefilter("ignore")
    everything = list(tables())
    results = {name: np.array([measure(t, settings) for t in everything]).T for name, settings in VARIANTS.items()}
    lines = []
    for name, (losses, strong) in results.items():
        ratios = losses / results["The default"][0]
        lines.append([name, f"{geometric_mean(ratios):.3f}", f"{ratios.max():.3f}", f"{strong.mean():.2f}"])
    kept = results["The default"][1] / results["No assimilation"][1]
    above = ", ".join(f"`{table.name}`" for table, share in zip(everything, kept, strict=True) if share > 0.5)
    publish(
        "ablation",
        pd.DataFrame(lines, columns=["Recipe", "Test loss over the default's", "Worst table", "Strong hidden weights"]),
        f"By table, the default keeps from {kept.min():.0%} to {kept.max():.0%} as many strong hidden weights "
        f"as training without assimilation. Above the target of 50%: {above or 'none'}.",
    )


if __name__ == "__main__":
    main()
