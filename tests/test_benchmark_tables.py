"""The benchmarks' tables are rebuilt by their manifest's steps, and refused if their content differs."""

import hashlib
import importlib
from pathlib import Path

import pytest

ENTRY = {"set": "small", "sha256": hashlib.sha256(b"x,y\n1,a\n2.5,\n").hexdigest()}


@pytest.fixture
def sources(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "benchmarks")
    monkeypatch.setenv("POTENTIAL_INFO_DATA", str(tmp_path / "cache"))
    return importlib.import_module("table_sources")


def test_a_table_is_derived_once_and_a_changed_source_is_not_cached(sources, tmp_path, monkeypatch):
    source = tmp_path / "source.csv"
    monkeypatch.setattr(sources.pooch, "retrieve", lambda url, known_hash: url)
    steps = {"read_csv": {"names": ["id", "x", "y"]}, "omit": ["id"], "replace": {"a.": "a"}, "distinct": True}
    entry = ENTRY | steps | {"url": str(source)}

    source.write_text("1,1,a.\n2,2.6,\n")
    with pytest.raises(ValueError, match="its public source does not have the content"):
        sources.load("t", entry)
    source.write_text('1,1.00,"a."\n2,1,a\n3,2.5,\n')
    assert sources.load("t", entry)["x"].tolist() == [1, 2.5]
    source.unlink()
    assert sources.load("t", entry)["x"].tolist() == [1, 2.5]


def test_a_changed_file_in_the_cache_is_refused(sources, tmp_path):
    (tmp_path / "cache" / "small").mkdir(parents=True)
    (tmp_path / "cache" / "small" / "t.csv").write_text("x,y\n2.5,\n1,a\n")
    with pytest.raises(ValueError, match=r"t\.csv does not have the content"):
        sources.load("t", ENTRY)


def test_the_manifest_describes_the_real_tables(sources, shared):
    assert len(sources.MANIFEST) == 29
    for name, entry in sources.MANIFEST.items():
        table = sources.read(shared / entry["set"] / f"{name}.csv")
        assert (len(table), sources.checksum(table)) == (entry["rows"], entry["sha256"]), name
        assert {entry["target"], *entry["drop"]} <= set(table)
