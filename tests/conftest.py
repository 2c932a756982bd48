"""A real browser and a history to show in it, for the tests of everything that is drawn on a page."""

import pickle
import shutil

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from playwright.sync_api import sync_playwright
from screen import NAMES, trained, watched_tab

import potential_info as pi


@pytest.fixture(scope="module")
def browser():
    """Chromium. Playwright holds an event loop while it is open, so it is closed after each module."""
    path = shutil.which("chromium")
    if path is None:
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def outside():
    """The addresses beyond this machine that `page` asked for. It reaches none of them."""
    return []


@pytest.fixture
def page(browser, outside):
    yield from watched_tab(browser, outside)


@pytest.fixture(scope="session")
def history():
    """Three small networks over six steps of the 2018 rule, with an input for each of `NAMES`."""
    return trained((len(NAMES), 6, 5, 1))


@pytest.fixture(scope="session")
def notebook(history, tmp_path_factory):
    """The path of a notebook that has been run, with its widgets' state saved, and that explores `history`."""
    folder = tmp_path_factory.mktemp("notebook")
    (folder / "history.pickle").write_bytes(pickle.dumps(history))
    source = f"""import pickle, pathlib
import potential_info as pi
explorer = pi.explore(pickle.loads(pathlib.Path("history.pickle").read_bytes()), names={NAMES!r})
explorer"""
    cells = [new_markdown_cell("# A trial page"), new_code_cell(source)]
    kernel = {"name": "python3", "display_name": "python3", "language": "python"}
    page = new_notebook(cells=cells, metadata={"kernelspec": kernel})
    nbformat.write(NotebookClient(page).execute(cwd=folder), folder / "trial.ipynb")
    return folder / "trial.ipynb"


@pytest.fixture(scope="session")
def blended():
    """A default fit that is made to keep every team, so also the additive one, which has no hidden layer."""
    x = np.random.default_rng(0).normal(size=(150, 4))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("potential_info.model.blending.FAR_BEHIND", np.inf)
        patch.setattr("potential_info.model.blending.mixtures", lambda teams: np.full((1, teams), 1 / teams))
        return pi.PotentialRegressor(random_state=0).fit(x[:, :3], x @ [1, -2, 3, 1])
