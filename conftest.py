"""Set-up that the tests and the notebooks share."""

import os
import re
from pathlib import Path

import pytest
from nbval.plugin import NbCellError

SHARED = Path(__file__).parent.parent / "shared" / "data"
OFFLINE = re.compile(r"Could not download \S+ \(\w+\)")  # from `datasets.load`; a wrong checksum does not match
LACKS = pytest.StashKey[str]()


@pytest.fixture(scope="session")
def shared():
    """The folder of real tables that are not part of the repository."""
    if not SHARED.is_dir():
        pytest.skip("needs the real tables in ../shared/data")
    return SHARED


def pytest_runtest_setup(item):
    if LACKS in item.parent.stash:
        pytest.skip(item.parent.stash[LACKS])


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """A notebook that cannot reach its table is skipped from that cell on."""
    try:
        return (yield)
    except NbCellError as error:
        if not (offline := OFFLINE.search(error.inner_traceback or "")):
            raise
        item.parent.stash[LACKS] = f"needs a network: {offline[0]}"
        pytest.skip(item.parent.stash[LACKS])


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """Where every tool and table is at hand, as in CI, a skip is a failure."""
    report = yield
    if report.skipped and os.environ.get("FORBID_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"Skipped in CI: {report.longrepr}"
    return report


def pytest_collection_modifyitems(items):
    """Clean notebooks have outputs but no execution counts, which nbval takes for cells that were never run."""
    for item in items:
        if hasattr(item, "cell") and item.cell.get("outputs"):
            item.cell["execution_count"] = 1
