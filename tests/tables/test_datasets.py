"""The example tables: their contents, the cache, and downloads from a server on loopback."""

import dataclasses
import functools
import hashlib
import subprocess
import sys
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest

from potential_info import datasets

SERVED = b"Channel,Fresh\n1,10\n2,20\n"


@pytest.fixture
def filled_cache(shared, monkeypatch):
    monkeypatch.setenv("POTENTIAL_INFO_DATA", str(shared / "papers"))
    return shared / "papers"


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The file that a local server offers as `wholesale`; the cache starts empty."""
    file = tmp_path / "served.csv"
    file.write_bytes(SERVED)
    server = HTTPServer(("127.0.0.1", 0), functools.partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    source = dataclasses.replace(
        datasets._SOURCES["wholesale"], address=file.name, sha256=hashlib.sha256(SERVED).hexdigest()
    )
    monkeypatch.setitem(datasets._SOURCES, "wholesale", source)
    monkeypatch.setattr(datasets, "_HOST", f"http://127.0.0.1:{server.server_port}/")
    monkeypatch.setenv("POTENTIAL_INFO_DATA", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield file
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize(
    ("name", "shape", "target"),
    [
        ("crabs", (200, 6), "sex"),
        ("credit", (4454, 13), "Status"),
        ("wholesale", (440, 7), "Channel"),
        ("hr", (14999, 8), "left"),
        ("bankruptcy", (5910, 6), "bankrupt"),
        ("reviews", (1000, 1), "positive"),
    ],
)
def test_shape_and_target(filled_cache, name, shape, target):
    X, y = datasets.load(name)
    assert (X.shape, y.name, y.nunique()) == (shape, target, 2)
    assert X.index.equals(y.index) and y.notna().all()


def test_salary_is_ordered(filled_cache):
    salary = datasets.load("hr")[0]["salary"]
    assert list(salary.cat.categories) == ["low", "medium", "high"]
    assert salary.cat.ordered and salary.notna().all()


def test_bankruptcy_holds_the_named_ratios(filled_cache):
    X, y = datasets.load("bankruptcy")
    every = np.genfromtxt(filled_cache / "bankruptcy.csv", delimiter=",")
    np.testing.assert_allclose(X, every[:, np.array([2, 3, 6, 7, 8, 9]) - 1])
    np.testing.assert_array_equal(y, every[:, -1])
    assert X.isna().any(axis=None)


def test_reviews_keep_their_quotes(filled_cache):
    lines = (filled_cache / "reviews.tsv").read_text("utf-8").splitlines()
    assert list(datasets.load("reviews")[0]["review"]) == [line.split("\t")[0] for line in lines]


def test_unknown_name_lists_the_choices():
    with pytest.raises(ValueError, match=r"'crab'.*crabs, credit"):
        datasets.load("crab")


def test_downloads_once_then_reads_a_read_only_cache(served):
    assert list(datasets.load("wholesale")[1]) == [1, 2]
    served.unlink()
    (served.parent / "cache").chmod(0o555)
    assert list(datasets.load("wholesale")[0]["Fresh"]) == [10, 20]


def test_a_damaged_copy_is_downloaded_again(served):
    datasets.load("wholesale")
    (served.parent / "cache" / "wholesale.csv").write_bytes(SERVED[:-5])
    assert len(datasets.load("wholesale")[1]) == 2


@pytest.mark.parametrize(("content", "cause"), [(None, "HTTPError"), (b"other", "checksum")])
def test_failed_download_is_one_line_and_leaves_nothing(served, content, cause):
    served.write_bytes(content) if content else served.unlink()
    with pytest.raises(OSError, match=f"Could not download .*{cause}.*POTENTIAL_INFO_DATA") as caught:
        datasets.load("wholesale")
    assert "\n" not in str(caught.value)
    assert not list((served.parent / "cache").iterdir())


def test_loading_needs_neither_torch_nor_scikit_learn():
    code = "import sys, potential_info.datasets; assert not {'torch', 'sklearn'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
