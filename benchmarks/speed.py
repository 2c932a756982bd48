"""`fit`, `explain` and `compress` together, beside a peer's `fit` alone, on the first split."""

import warnings

import pandas as pd
from harness import TIMES, at_least, best_time, judged, on_cores, publish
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
    parts, targets = [], []
    for name, kind, bound in (("structured", CatBoost, 2), ("tables", EBM, 40)):
        ours(next(tables(name)))  # warm up
        results = pd.DataFrame([measure(table, kind) for table in tables(name)]).set_index("Table")
        lead = geometric_mean(results["Lead"])
        targets.append(at_least(f"Lead over {kind.__name__} {on_cores(kind.cores)}", lead, bound, TIMES))
        results = results.rename(columns={"Lead": f"Lead {on_cores(kind.cores)}"})
        parts.append(results.map("{:.3g}".format).reset_index())
    publish("speed", judged(*targets), *parts)


if __name__ == "__main__":
    main()
