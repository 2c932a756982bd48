"""Imports run one way, and the package loads lazily."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
CHAPTERS = [path.stem[4:] for path in sorted(ROOT.glob("nbs/[0-9]*.ipynb"))]


@pytest.mark.parametrize("module", CHAPTERS)
def test_a_chapter_imports_only_earlier_ones(module):
    tree = ast.parse((ROOT / "potential_info" / f"{module}.py").read_text(encoding="utf-8"))
    relative = [node for node in tree.body if isinstance(node, ast.ImportFrom) and node.level]
    imported = {node.module or alias.name for node in relative for alias in node.names} - {"__version__"}
    assert imported <= set(CHAPTERS[: CHAPTERS.index(module)])


def test_fitting_loads_no_plotting_library():
    script = """
import sys, potential_info as pi
assert "torch" not in sys.modules
pi.PotentialClassifier(steps=2).fit(*pi.datasets.load("crabs")).explain()
assert not {"matplotlib", "seaborn", "ipywidgets"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
