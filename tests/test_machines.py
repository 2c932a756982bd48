"""What a machine lacks skips the tests that need it, and hides no fault."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_notebook, new_output

ROOT = Path(__file__).parent.parent
DOWNLOAD = """import pooch
from potential_info import datasets
def retrieve(*_, **__): raise {}
pooch.retrieve = retrieve
X, y = datasets.load("wholesale")"""


def nbval(folder, *options):
    shutil.copy(ROOT / "conftest.py", folder)
    command = [sys.executable, "-m", "pytest", "--nbval-lax", "--nbval-current-env", *options]
    done = subprocess.run(command, cwd=folder, env=os.environ | {"FORBID_SKIPS": ""}, capture_output=True, text=True)
    return done.stdout


def test_a_notebook_without_its_table_is_skipped_but_a_wrong_checksum_fails(tmp_path):
    for name, error in {"offline": "ConnectionError", "spoiled": "ValueError"}.items():
        cells = [new_code_cell(source) for source in ("1", DOWNLOAD.format(error), "X")]
        nbformat.write(new_notebook(cells=cells), tmp_path / f"{name}.ipynb")
    out = nbval(tmp_path, "-q", "-rs")
    assert "2 failed, 2 passed, 2 skipped" in out and "needs a network: Could not download" in out


def test_a_tutorial_fails_on_other_words_and_on_a_failed_claim_but_not_on_another_profile(tmp_path):
    claim = "from potential_info.experiments import claim; claim('it rises', {})".format
    cells = [  # the source, the stored text, and the verdict
        (claim(True), "Holds: it rises.\n", "PASSED"),
        (claim(False), "Holds: it rises.\n", "FAILED"),
        (claim(False), "Does not hold: it rises.\n", "FAILED"),
        ("print('200 crabs')", "199 crabs\n", "FAILED"),
        ("print('200 crabs')", None, "FAILED"),
        ("print('8 runs, quick profile'); 0.123", "30 runs, full profile\n", "PASSED"),
    ]
    stored = [new_code_cell(code, outputs=[new_output("stream", text=text)] if text else []) for code, text, _ in cells]
    (tmp_path / "tutorials").mkdir()
    nbformat.write(new_notebook(cells=stored), tmp_path / "tutorials" / "a.ipynb")
    assert re.findall(r"Cell \d (PASSED|FAILED)", nbval(tmp_path, "-v")) == [verdict for *_, verdict in cells]
