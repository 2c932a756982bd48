"""A tutorial whose table can be neither found nor downloaded is skipped, with the reason."""

import functools

import pytest

from potential_info import datasets

DOWNLOADS = {"wholesale": "wholesale", "human_resources": "hr", "bankruptcy": "bankruptcy", "text": "reviews"}


@functools.cache
def obstacle(name):
    try:
        datasets.load(name)
    except OSError as error:
        return f"needs the {name} table. {error}"
    return None


def pytest_runtest_setup(item):
    if item.path.stem in DOWNLOADS and (reason := obstacle(DOWNLOADS[item.path.stem])):
        pytest.skip(reason)
