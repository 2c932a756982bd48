"""What every notebook's kernel starts with. See `kernels`."""

import gc
import importlib

from numba.core.registry import cpu_target

LIBRARIES = [
    *("ipykernel.kernelapp", "ipywidgets", "matplotlib.pyplot", "seaborn"),
    *("clevercsv", "pandas", "pyarrow.compute", "pyarrow.parquet"),
    *("scipy.stats", "sklearn.ensemble", "sklearn.linear_model", "torch"),
]

for name in LIBRARIES:
    importlib.import_module(name)
cpu_target.target_context.refresh()  # what Numba does before it first loads or compiles a function
gc.freeze()  # or each collection in a kernel would walk, and so copy, all of this
