"""Set-up that the tests and the notebooks share."""

import gc
import os
import re
from pathlib import Path

import pytest
from nbval.plugin import IPyNbCell, NbCellError

SHARED = Path(__file__).parent.parent / "shared" / "data"
OFFLINE = re.compile(r"Could not download \S+ \(\w+\)")  # from `datasets.load`; a wrong checksum does not match
PROFILE_LINE = r"(?m)^.* (quick|full) profile$"
FAILED_CLAIM = re.compile(r"^Does not hold: .*", re.MULTILINE)  # from `experiments.claim`
LACKS = pytest.StashKey[str]()


@pytest.fixture(scope="session")
def shared():
    """The folder of real tables that are not part of the repository."""
    if not SHARED.is_dir():
        pytest.skip("needs the real tables in ../shared/data")
    return SHARED


def pytest_collection_finish():
    gc.freeze()  # or each full collection would walk all the libraries' objects


def pytest_runtest_setup(item):
    if LACKS in item.parent.stash:
        pytest.skip(item.parent.stash[LACKS])


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """A notebook that cannot reach its table is skipped from that cell on. A failed claim fails its cell."""
    try:
        result = yield
    except NbCellError as error:
        if not (offline := OFFLINE.search(error.inner_traceback or "")):
            raise
        item.parent.stash[LACKS] = f"needs a network: {offline[0]}"
        pytest.skip(item.parent.stash[LACKS])
    for output in printed(getattr(item, "test_outputs", [])):
        if failed := FAILED_CLAIM.search(output.text):
            item.raise_cell_error(failed[0])
    return result


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """Where every tool and table is at hand, as in CI, a skip is a failure."""
    report = yield
    if report.skipped and os.environ.get("FORBID_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"Skipped in CI: {report.longrepr}"
    return report


def printed(outputs):
    return [output for output in outputs if output.get("name") == "stdout"]


def compare_printed_text(item):
    """Have nbval compare what a cell prints. Its tables and figures vary with the profile and the processor."""
    compare = item.compare_outputs
    item.compare_outputs = lambda new, stored: compare(printed(new), printed(stored))
    item.parent.sanitize_patterns[PROFILE_LINE] = "the profile"
    item.options["check"] = True


def pytest_collection_modifyitems(items):
    for item in items:
        if isinstance(item, IPyNbCell):
            item.cell["execution_count"] = 1  # clean notebooks have none, and nbval compares no cell without one
            if item.path.parent.name == "tutorials" and "NBVAL_" not in item.cell.source:
                compare_printed_text(item)
