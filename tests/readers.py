"""A pytest plugin that runs each notebook as a reader would who copies the code on its page.

The visible cells run first, in an empty folder, so nothing that the page hides can help them. Then come the Python
blocks in the prose, and last the hidden cells. Each of those gets the names and the folder as they were at its place.
"""

import tempfile
from collections import defaultdict
from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell
from nbval.plugin import IPyNbCell, IPyNbFile

from website.pages import python_blocks, shows_code

# What the kernel runs between cells. It binds no name, which a page might then use without defining it.
ENTER = "__import__('os').chdir({folder!r})"
KEEP = "get_ipython().meta[{place}] = dict(globals()), __import__('os').getcwd()"
FORGET = "[globals().pop(name) for name in globals().keys() - get_ipython().meta[{place}][0].keys()]"
RECALL = "globals().update(get_ipython().meta[{place}][0]); __import__('os').chdir(get_ipython().meta[{place}][1])"
BEFORE = pytest.StashKey[list[str]]()
OWN_FILE, OWN_TARGET = "clients.xlsx", "Churned"  # what the prose calls a reader's own table


def write_own_file(folder):
    from potential_info import datasets

    X, y = datasets.load("credit")
    X.assign(**{OWN_TARGET: y})[:300].to_excel(folder / OWN_FILE, index=False)


def block(page, number, source):
    cell, options = new_code_cell(source), defaultdict(bool)
    return IPyNbCell.from_parent(page, name=f"Block {number}", cell_num=number, cell=cell, options=options)


def sorted_code(page, items):
    """The visible cells; and the blocks and the hidden cells, each with its place: the visible cells above it."""
    items, visible, blocks, hidden = iter(items), [], [], []
    for cell in page.nb.cells:
        if cell.cell_type == "markdown":
            for source in python_blocks(cell.source):
                blocks.append((len(visible), block(page, len(blocks), source)))
        elif cell.cell_type == "code" and shows_code(cell):
            visible.append(next(items))
        elif cell.cell_type == "code":
            hidden.append((len(visible), next(items)))
    return visible, blocks, hidden


def in_readers_order(page, items):
    visible, blocks, hidden = sorted_code(page, items)
    if not visible and not blocks:
        return items  # a page of results, which reads them from the repository
    ordered = visible + [item for _, item in blocks + hidden]
    for item in ordered:
        item.stash[BEFORE] = []
    ordered[0].stash[BEFORE].append(ENTER)
    for place in {place for place, _ in blocks + hidden}:
        ordered[place].stash[BEFORE].append(KEEP.format(place=place))
    for later in filter(None, (blocks, hidden)):
        place, first = later[0]
        first.stash[BEFORE].append(FORGET.format(place=place))
        for place, item in dict(reversed(later)).items():  # the first at each place
            item.stash[BEFORE].append(RECALL.format(place=place))
    return ordered


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    report = yield
    if isinstance(collector, IPyNbFile) and report.passed:
        report.result = in_readers_order(collector, report.result)
    return report


def entered(page):
    """The code that moves a page's kernel to a new folder, which lasts as long as the page's tests."""
    scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
    page.addfinalizer(scratch.cleanup)
    if any(OWN_FILE in source for cell in page.nb.cells for source in python_blocks(cell.source)):
        write_own_file(Path(scratch.name))
    return ENTER.format(folder=scratch.name)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_call(item):
    for code in item.stash.get(BEFORE, []):
        code = entered(item.parent) if code == ENTER else code
        reply = item.parent.kernel.kc.execute(code, silent=True, reply=True, timeout=60)["content"]
        assert reply["status"] == "ok", reply
