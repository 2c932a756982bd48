"""Record the peers' test losses, which take most of an hour and change only with their versions."""

import warnings
from importlib.metadata import version

import pandas as pd
from harness import CORES, RESULTS
from public_tables import SETS, SPLITS, tables

RECORD = RESULTS / "peers.csv"


class CatBoost:
    """At its defaults, and told which columns are labels. It takes no gaps in those."""

    package, splits, cores = "catboost", SPLITS, CORES

    def __init__(self, table):
        import catboost

        self.labels = [name for name, dtype in table.X.dtypes.items() if dtype.kind not in "fiub"]
        kind = catboost.CatBoostRegressor if table.regression else catboost.CatBoostClassifier
        self.model = kind(verbose=0, allow_writing_files=False, cat_features=self.labels)

    def prepared(self, X):
        return X.fillna(dict.fromkeys(self.labels, "(missing)"))


class EBM:
    """At its defaults, which leave one core free."""

    package, splits, cores = "interpret-core", SPLITS[:1], max(CORES - 1, 1)

    def __init__(self, table):
        from interpret.glassbox import ExplainableBoostingClassifier, ExplainableBoostingRegressor

        self.model = (ExplainableBoostingRegressor if table.regression else ExplainableBoostingClassifier)()

    def prepared(self, X):
        return X


def fitted_loss(peer, table):
    peer.model.fit(peer.prepared(table.X), table.y)
    return table.loss(peer.model, peer.prepared(table.X_test))


def recorded():
    return pd.read_csv(RECORD).set_index(["peer", "table", "split"])["loss"]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    lines = [
        [kind.__name__, version(kind.package), table.name, split, fitted_loss(kind(table), table)]
        for kind in (CatBoost, EBM)
        for split in kind.splits
        for name in SETS
        for table in tables(name, split)
    ]
    pd.DataFrame(lines, columns=["peer", "version", "table", "split", "loss"]).to_csv(RECORD, index=False)
