"""How often a notebook draws a figure, in a real kernel."""

import nbformat
from nbclient import NotebookClient

SETUP = """
%matplotlib inline
import io
import matplotlib.pyplot as plt, numpy as np, pandas as pd
import potential_info as pi

x = np.random.default_rng(0).normal(size=(80, 1))
why = pi.explain(lambda X: np.asarray(X)[:, 0], x)
history = pi.studies.trial(x, x[:, 0] > 0, pi.Conventional(), layers=1, runs=1).history
results = pd.DataFrame({"method": "a", "layers": [1, 2], "error": 0.1, "step": 1})
"""
ONCE = [
    "pi.plots.curves(why)",
    "pi.plots.information(history)",
    "pi.plots.selectivity(history)",
    "pi.plots.weight_grid(history, steps=[1])",
    "pi.plots.depth(results)",
    "pi.plots.weights_beside(pd.DataFrame({'a': [1.0, 2.0]}), 'y')",
    "pi.plots.effects(why)",
    "pi.plots.curves(why);",
    "pi.plots.curves(why)\nplt.show()",
    "fig = pi.plots.curves(why)\nassert plt.gcf() is fig",
    "fig.savefig(file := io.BytesIO())\nassert len(file.getvalue()) > 5000\nfig",
]


def test_each_figure_is_drawn_once():
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in [SETUP, *ONCE]])
    cells = NotebookClient(notebook).execute().cells[1:]
    drawn = {cell.source: sum("image/png" in output.get("data", {}) for output in cell.outputs) for cell in cells}
    assert drawn == dict.fromkeys(ONCE, 1)
