"""What a machine lacks skips the tests that need it, and hides no fault."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_notebook

ROOT = Path(__file__).parent.parent
DOWNLOAD = """import pooch
from potential_info import datasets
def retrieve(*_, **__): raise {}
pooch.retrieve = retrieve
X, y = datasets.load("wholesale")"""


def test_a_notebook_without_its_table_is_skipped_but_a_wrong_checksum_fails(tmp_path):
    shutil.copy(ROOT / "conftest.py", tmp_path)
    for name, error in {"offline": "ConnectionError", "spoiled": "ValueError"}.items():
        cells = [new_code_cell(source) for source in ("1", DOWNLOAD.format(error), "X")]
        nbformat.write(new_notebook(cells=cells), tmp_path / f"{name}.ipynb")
    command = [sys.executable, "-m", "pytest", "--nbval-lax", "--nbval-current-env", "-q", "-rs"]
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | {"FORBID_SKIPS": ""}, capture_output=True, text=True)
    assert "2 failed, 2 passed, 2 skipped" in done.stdout and "needs a network: Could not download" in done.stdout
