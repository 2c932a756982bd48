"""Set-up that the tests and the notebooks share."""

import os
from pathlib import Path

import pytest

SHARED = Path(__file__).parent.parent / "shared" / "data"


@pytest.fixture(scope="session")
def shared():
    """The folder of real tables that are not part of the repository."""
    if not SHARED.is_dir():
        pytest.skip("needs the real tables in ../shared/data")
    return SHARED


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
