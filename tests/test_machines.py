"""What a machine lacks skips the tests that need it, and hides no fault."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output

ROOT = Path(__file__).parent.parent
DOWNLOAD = """import pooch
from potential_info import datasets
def retrieve(*_, **__): raise {}
pooch.retrieve = retrieve
X, y = datasets.load("wholesale")"""

CLAIM = "from potential_info.experiments import claim; claim('it rises', {})"
TUTORIAL = [  # a cell, its stored text, and its verdict
    (CLAIM.format(True), "Holds: it rises.\n", "PASSED"),
    (CLAIM.format(False), "Holds: it rises.\n", "FAILED"),
    (CLAIM.format(False), "Does not hold: it rises.\n", "FAILED"),
    ("print('200 crabs')", "199 crabs\n", "FAILED"),
    ("print('200 crabs')", None, "FAILED"),
    ("print('8 runs, quick profile'); 0.123", "30 runs, full profile\n", "PASSED"),
]


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    """What pytest says of three small notebooks, under the project's conftest.py."""
    folder = tmp_path_factory.mktemp("notebooks")
    shutil.copy(ROOT / "conftest.py", folder)
    for name, error in {"offline": "ConnectionError", "spoiled": "ValueError"}.items():
        cells = [new_code_cell(source) for source in ("1", DOWNLOAD.format(error), "X")]
        nbformat.write(new_notebook(cells=cells), folder / f"{name}.ipynb")
    cells = [
        new_code_cell(code, outputs=[new_output("stream", text=text)] if text else []) for code, text, _ in TUTORIAL
    ]
    (folder / "tutorials").mkdir()
    nbformat.write(new_notebook(cells=cells), folder / "tutorials" / "lesson.ipynb")
    command = [sys.executable, "-m", "pytest", "--nbval-lax", "--nbval-current-env", "-p", "kernels", "-v", "-rs"]
    environment = os.environ | {"FORBID_SKIPS": "", "PYTHONPATH": os.pathsep.join(map(str, (ROOT, ROOT / "tests")))}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True).stdout


def verdicts(out, notebook):
    return re.findall(rf"{notebook}\S*Cell \d (PASSED|FAILED|SKIPPED)", out)


def test_a_notebook_without_its_table_is_skipped_but_a_wrong_checksum_fails(out):
    assert verdicts(out, "offline") == ["PASSED", "SKIPPED", "SKIPPED"] and "needs a network: Could not download" in out
    assert verdicts(out, "spoiled") == ["PASSED", "FAILED", "FAILED"]


def test_a_tutorial_fails_on_other_words_and_on_a_failed_claim_but_not_on_another_profile(out):
    assert verdicts(out, "lesson") == [verdict for *_, verdict in TUTORIAL]
