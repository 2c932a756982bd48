"""`fit`, `explain` and `compress` together, beside a peer's `fit` alone, on the first split."""

import warnings

import pandas as pd
from harness import best_time, publish
from peers import EBM, CatBoost
from public_tables import geometric_mean, tables


def ours(table):
    model = table.ours().fit(table.X, table.y)
    return model.explain(), model.compress()


def measure(table, kind):
    peer = kind(table)
    X = peer.prepared(table.X)
    theirs, seconds = best_time(lambda: peer.model.fit(X, table.y), 1), best_time(lambda: ours(table), 1)
    print(table.name, f"{seconds:.2f} {theirs:.2f}", table.loss(peer.model, peer.prepared(table.X_test)), flush=True)
    return {"Table": table.name, "Ours, s": seconds, f"{kind.__name__}, s": theirs, "Lead": theirs / seconds}


def main():
    warnings.simplefilter("ignore")
    parts = []
    for name, kind in {"structured": CatBoost, "tables": EBM}.items():
        ours(next(tables(name)))  # warm up
        results = pd.DataFrame([measure(table, kind) for table in tables(name)]).set_index("Table")
        results.loc["**Geometric mean**"] = geometric_mean(results)
        parts.append(results.map("{:.3g}".format).reset_index())
    publish("speed", *parts)


if __name__ == "__main__":
    main()
