"""The Gram matrix and the two products, against NumPy's on the dense design."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from potential_info.engine import sparse_rows
from potential_info.engine.sparse_rows import gram, times, transposed_times


@pytest.mark.parametrize("seed", range(30))
def test_products_match_the_dense_design(seed, monkeypatch):
    """Repeated points, zeros, no rows, no terms, and several chunks and threads."""
    monkeypatch.setattr(sparse_rows, "CHUNK", 500)
    monkeypatch.setattr(sparse_rows, "WORTH_A_THREAD", 1)
    rng = np.random.default_rng(seed)
    rows, width, size = rng.choice([0, 1, 40, 300]), rng.choice([0, 1, 2, 6, 21]), rng.choice([1, 5, 32, 75])
    index, value = rng.integers(size, size=(rows, width)), rng.integers(-2, 3, (rows, width)) / np.float32(3)
    weight, targets, coefficients = rng.random(rows), rng.normal(size=(rows, 3)), rng.normal(size=(size, 3))
    design = np.zeros((rows, size))
    np.add.at(design, (np.arange(rows)[:, None], index), value)
    one, two = (gram(index, value, weight, size, n_jobs) for n_jobs in (1, 2))
    assert one.tobytes() == two.tobytes() == one.T.tobytes()
    assert_allclose(one, design.T * weight @ design, atol=1e-10)
    assert_allclose(transposed_times(index, value, targets, size), design.T @ targets, atol=1e-10)
    assert_allclose(times(index, value, coefficients), design @ coefficients, atol=1e-10)


@pytest.mark.parametrize(
    ("index", "weight", "message"),
    [([[0, 3]], [1], "below 3"), ([[-1, 0]], [1], "at least 0"), ([[0]], [1], "shape"), ([[0, 1]], [1, 1], "weight")],
)
def test_arrays_that_do_not_fit_are_refused(index, weight, message):
    with pytest.raises(ValueError, match=message):
        gram(index, [[1, 1]], weight, 3)
