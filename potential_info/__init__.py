"""Neural networks for tables, compressed into signed effects and curves."""

__version__ = "0.1.0"

# This file is the one part of the package that no notebook exports. Names load on first use, so that importing the
# package, or asking the command for help, costs neither torch nor a plotting library.
import importlib
import importlib.util
from typing import Any

_HOMES = {
    "Conventional": "assimilation",
    "CostControl": "assimilation",
    "ForcedSelectiveInformation": "assimilation",
    "SupposedMutualInformation": "assimilation",
    "Explanation": "interpretation.explanation",
    "PotentialClassifier": "estimators",
    "PotentialRegressor": "estimators",
    "explore": "explorer.widget",
    "load": "storage.model_file",
    "read_table": "tables.reader",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
    if name.isidentifier() and importlib.util.find_spec(f"{__name__}.{name}"):
        return importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
