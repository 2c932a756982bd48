"""The plugin that runs each page's code as a reader would, on pages with planted faults."""

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

HIDE, NO_ECHO = "#| hide\n", "#| echo: false\n"


@pytest.fixture
def failures(pytester):
    def run(*sources):
        """The names of the cells that fail. A source that has a fence is prose."""
        cells = [new_markdown_cell(source) if "```" in source else new_code_cell(source) for source in sources]
        nbformat.write(new_notebook(cells=cells), pytester.path / "page.ipynb")
        passed, _, failed = pytester.inline_run("--nbval-lax", "--nbval-current-env", "-p", "readers").listoutcomes()
        assert len(passed) + len(failed) == len(sources)
        return {report.nodeid.partition("::")[2] for report in failed}

    return run


def test_visible_code_gets_no_name_file_or_change_from_hidden_cells(failures, pytester):
    pytester.makefile(".csv", beside="a")
    assert failures(
        "rows = []",
        f"{HIDE}import os\nrows.append(1)\nopen('written.csv', 'w').close()",
        f"{NO_ECHO}quiet = 1",
        "os",
        "rows[0]",
        "open('written.csv')",
        "quiet",
        "open('beside.csv')",
    ) == {f"Cell {number}" for number in range(3, 8)}


def test_blocks_in_the_prose_and_hidden_checks_run_with_the_names_at_their_place(failures):
    assert failures(
        "```python\nlater\n```",
        "import pandas as pd\nstep = 1",
        "```python\nX = pd.read_excel('clients.xlsx')\ny, step = X.pop('Churned'), None\n```",
        "- In a list:\n\n  ```python\n  assert len(y) == len(X)\n  ```",
        "```python\nX, y = pd.read_excel('clients.xlsx')\n```",
        f"{HIDE}assert step == 1 and 'X' not in dir()\nchecked = True",
        "later = step = step + 1",
        f"{HIDE}assert checked and step == 2",
        f"{HIDE}assert step == 1",
    ) == {"Block 0", "Block 3", "Cell 4"}
