"""How often 90% prediction intervals hold new outcomes: over all rows, and in the noisiest fifth."""

import numpy as np
import pandas as pd
from harness import SHARE, at_least, at_most, formatted, judged, publish
from public_tables import SETS, tables
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import cross_val_predict

import potential_info as pi

LEVEL, NEW_ROWS, SIZES, SEEDS = 0.9, 10_000, (300, 3000), range(3)


def outcomes(X, rng):
    """For each kind of noise: its loss, the outcomes, their true standard deviation, and the exposure."""
    signal, rows = (2 * X.x0 + np.sin(2 * X.x1) + X.x0 * X.x2).to_numpy(), len(X)
    growing, stepped = np.exp(0.5 * X.x3.to_numpy()), np.where(X.group == "a", 3.0, 1.0)
    rate, years = np.exp(signal / 4), rng.uniform(0.1, 2, rows)
    claims = rng.poisson(0.3 * rate * years)
    return {
        "even": ("squared", signal + rng.normal(size=rows), rng.random(rows), None),
        "slight": ("squared", signal + rng.normal(0, 0.1, rows), rng.random(rows), None),
        "grows with a column": ("squared", signal + rng.normal(0, growing), growing, None),
        "triple in one level": ("squared", signal + rng.normal(0, stepped), stepped, None),
        "heavy tails": ("squared", signal + growing * rng.standard_t(3, rows), growing, None),
        "skewed, in proportion": ("squared", rate * rng.lognormal(0, 0.6, rows), rate, None),
        "gamma": ("gamma", rng.gamma(2, rate), rate, None),
        "large counts": ("poisson", rng.poisson(10 * rate * years), rate * years, years),
        "small counts": ("poisson", claims, rate * years, years),
        "costs, mostly zero": ("tweedie", rng.gamma(2 * claims, 500), rate * years, years),
    }


def coverage(model, X, y, noise, **exposure):
    """Of the networks' intervals, overall and where `noise` is in its top fifth; and of the card's, overall."""
    ours, card = (each.predict_interval(X, LEVEL, **exposure) for each in (model, model.compress()))
    held, held_by_card = (((ends["low"] <= y) & (y <= ends["high"])).to_numpy() for ends in (ours, card))
    noisiest = np.argsort(noise)[-len(noise) // 5 :]
    return {"All rows": held.mean(), "Noisiest fifth": held[noisiest].mean(), "Card": held_by_card.mean()}


def simulated():
    for rows in SIZES:
        for seed in SEEDS:
            rng, old, new = np.random.default_rng(seed), slice(rows), slice(rows, None)
            X = pd.DataFrame(rng.normal(size=(rows + NEW_ROWS, 6))).add_prefix("x")
            X["group"] = rng.choice(list("abcde"), len(X))
            for name, (loss, y, noise, years) in outcomes(X, rng).items():
                seen, unseen = ({} if years is None else {"exposure": years[part]} for part in (old, new))
                model = pi.PotentialRegressor(loss=loss, random_state=seed, verbose=False).fit(X[old], y[old], **seen)
                yield {"Noise": name, "Rows": rows, **coverage(model, X[new], y[new], noise[new], **unseen)}


def judged_noise(table):
    """The test rows' noise as random forests see it from the training rows, so our own widths do not pick the fifth."""
    both = pd.concat([table.X, table.X_test])
    coded = both.apply(lambda column: column if column.dtype.kind in "iuf" else pd.factorize(column, sort=True)[0])
    X, X_test = coded.iloc[: len(table.X)], coded.iloc[len(table.X) :]
    forest = RandomForestRegressor(30, min_samples_leaf=5, max_features=0.5, max_samples=0.5, random_state=0)
    missed = abs(table.y - cross_val_predict(forest, X, table.y, cv=3))
    return forest.set_params(min_samples_leaf=10).fit(X, missed).predict(X_test)


def real():
    for table in (table for name in SETS for table in tables(name) if table.regression):
        found = coverage(table.ours().fit(table.X, table.y), table.X_test, table.y_test, judged_noise(table))
        yield {"Table": table.name, "Test rows": len(table.y_test), **found}


def targets(name, table):
    yield at_most(f"{name}: distance from {LEVEL:.0%}", (table["All rows"] - LEVEL).abs().max(), 0.02, SHARE)
    yield at_least(f"{name}: noisiest fifth", table["Noisiest fifth"].min(), 0.85, SHARE)


if __name__ == "__main__":
    made = pd.DataFrame(simulated()).groupby(["Noise", "Rows"], sort=False, as_index=False).mean()
    found = pd.DataFrame(real())
    means = found.select_dtypes(float).mean()
    sets = {f"{rows:,} simulated rows": lines for rows, lines in made.groupby("Rows")} | {"Real tables": found}
    publish(
        "intervals",
        judged(*(target for name, table in sets.items() for target in targets(name, table))),
        "Each figure is the worst line below.",
        f"The share of new outcomes inside their {LEVEL:.0%} interval. Each simulation is the mean of {len(SEEDS)} "
        f"fits, each tried on {NEW_ROWS:,} new rows; its noisiest fifth is known.",
        formatted(made.sort_values("Rows", kind="stable"), SHARE),
        "On the real tables, a random forest of the training rows' absolute residuals picks the noisiest fifth. "
        f"The means are {means['All rows']:.1%} for all rows and {means['Noisiest fifth']:.1%} for that fifth.",
        formatted(found, SHARE),
    )
