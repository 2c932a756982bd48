"""Totals are found by their arithmetic, and real rows are not lost to a coincidence."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from potential_info.tables import blocks
from potential_info.tables.pieces import open_pieces
from potential_info.tables.reader import open_table
from potential_info.tables.totals import find_totals


def shops(seed, size=40):
    rng = np.random.default_rng(seed)
    names = [f"Shop {n}" for n in range(size)]
    columns = {"sales": rng.lognormal(6, 1, size), "returns": rng.poisson(9, size), "rate": rng.random(size)}
    return pd.DataFrame({"shop": names} | columns)


def total_of(frame, label):
    cells = {"sales": frame["sales"].sum(), "returns": frame["returns"].sum(), "rate": frame["rate"].mean()}
    return pd.DataFrame([{"shop": label} | cells])


def names_read(folder, parts, foot="", **style):
    (folder / "t.csv").write_text(pd.concat(parts).to_csv(index=False, **style) + foot, "utf-8")
    return list(open_table(folder / "t.csv").frame["shop"])


@pytest.mark.parametrize("label", ["Total", "All shops", "", "Yhteensä"])
@pytest.mark.parametrize("place", [0, 17, 40])
@pytest.mark.parametrize("digits", ["%.0f", "%.2f"])
def test_a_rounded_total_is_found_under_any_label_in_any_place(tmp_path, label, place, digits):
    for seed in range(3):
        frame = shops(seed)
        parts = frame[:place], total_of(frame, label), frame[place:]
        assert names_read(tmp_path, parts, float_format=digits) == list(frame["shop"])


@pytest.mark.parametrize("foot", ["", "Source: finance,,,\n", "From the finance office\n", "\nNotes\nA, and B\n"])
@pytest.mark.parametrize("size", [8, 3000])
def test_a_total_with_blanks_before_remarks(tmp_path, foot, size):
    frame = shops(0, size)
    parts = frame, total_of(frame, "Everything")[["shop", "sales"]]
    assert names_read(tmp_path, parts, foot, float_format="%.2f") == list(frame["shop"])


@pytest.mark.parametrize("grand", [False, True])
@pytest.mark.parametrize("step", [1, -1])
def test_subtotals_without_telling_labels(tmp_path, grand, step):
    frame = shops(1)
    groups = frame[:7], frame[7:8], frame[8:25], frame[25:]
    parts = [part for n, group in enumerate(groups) for part in (group, total_of(group, f"Region {n}"))]
    parts += [total_of(frame, "Country")] * grand
    found = names_read(tmp_path, parts[::step], float_format="%.1f", sep=";", decimal=",")
    assert sorted(found) == sorted(frame["shop"])


def test_a_total_above_an_average(tmp_path):
    frame = shops(2)
    parts = frame, total_of(frame, "All"), frame.mean(numeric_only=True).to_frame().T.assign(shop="Average")
    assert "All" not in names_read(tmp_path, parts, float_format="%.2f")


def totals(*columns):
    return find_totals(lambda: [pa.table({str(n): list(map(str, column)) for n, column in enumerate(columns)})])


def test_an_empty_label_helps_a_small_total():
    assert totals(["a", "b", "c", ""], [12, 30, 9, 51], [3, 4, 8, 15]) == [3]
    assert totals(["a", "b", ""], [1, 2, 3]) == []


def test_a_total_at_both_ends():
    assert totals([1897, 780, 609, 508, 1897], [127, 24, 62, 41, 127]) == [0, 4]


def test_series_that_add_up_by_nature_are_kept():
    assert totals([2**n for n in range(20)]) == []
    assert totals([500, 500, 1000], [250, 250, 500]) == []
    assert totals([973499590, 973499589, 1]) == []
    assert totals([0] * 30 + [48213, 48213]) == []


DRAWS = [
    lambda rng, size: rng.integers(2, size=size),
    lambda rng, size: rng.poisson(0.3, size),
    lambda rng, size: rng.poisson(3, size),
    lambda rng, size: rng.geometric(0.1, size) * rng.integers(2, size=size),
    lambda rng, size: rng.choice([50, 100, 150, 200, 500], size),
    lambda rng, size: rng.integers(-5, 6, size),
    lambda rng, size: rng.lognormal(2, 2, size).astype(int),
]


def coincidences(tables, seed):
    """How many random small tables lose a row, and how many have an end row that is some column's sum."""
    rng, lost, tempting = np.random.default_rng(seed), 0, 0
    for _ in range(tables):
        size = rng.choice([3, 4, 5, 8, 12, 30])
        columns = [DRAWS[kind](rng, size) for kind in rng.integers(len(DRAWS), size=rng.integers(1, 7))]
        if rng.random() < 0.5:  # sorting puts the largest cell at an end
            columns = [column[columns[0].argsort()] for column in columns]
        tempting += any(2 * column[end] == column.sum() != 0 for column in columns for end in (0, -1))
        lost += bool(totals(*columns))
    return lost, tempting


@pytest.mark.slow
def test_small_tables_of_counts_and_flags_lose_no_row():
    lost, tempting = coincidences(2000, seed=0)
    assert lost == 0 and tempting > 200


@pytest.mark.parametrize("label", ["Subtotal", "Region", None])
@pytest.mark.parametrize("step", [1, -1])
def test_a_long_file_in_pieces_loses_its_subtotals_and_nothing_else(tmp_path, monkeypatch, label, step):
    frame = shops(3, 9000)
    groups = frame[:2500], frame[2500:2600], frame[2600:]
    parts = [part for group in groups for part in ([group, total_of(group, label)] if label else [group])]
    whole = names_read(tmp_path, parts[::step], float_format="%.2f")
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 30_000)
    pieces = list(open_pieces(tmp_path / "t.csv", open_table(tmp_path / "t.csv").reading))
    assert len(pieces) > 4 and sorted(whole) == sorted(frame["shop"])
    assert [name for piece in pieces for name in piece.frame["shop"]] == whole


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("columns", [1, 3])
def test_small_counts_among_subtotals_lose_no_row(step, columns):
    recognised = 0
    for seed in range(40):
        rng = np.random.default_rng(seed)
        groups = [rng.poisson(3, (size, columns)) for size in (90, 60, 90)]
        rows = np.vstack([part for group in groups for part in (group, group.sum(0))])[::step]
        found, subtotals = set(totals(*rows.T)), set(np.flatnonzero(rows[:, 0] > 50))
        assert found <= subtotals
        recognised += found == subtotals
    assert recognised >= 20  # in the others, chance sums lead the search astray and nothing is left out
