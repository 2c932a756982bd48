"""The first layer by lookup, against autograd on the dense matrix that it stands for."""

import pickle

import numpy as np
import pytest
import torch
from numpy.ctypeslib import as_ctypes
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from potential_info.assimilation import CostControl
from potential_info.engine import backprop, kernel
from potential_info.engine.fused import FusedObjective
from potential_info.engine.lookup import Basis, Cells
from potential_info.engine.objective import Objective, Rows, forward, initial_parameters
from potential_info.engine.optimizers import Adam, ScaledConjugateGradient
from potential_info.engine.training import Schedule, train
from potential_info.networks import ACTIVATIONS, Architecture


def column(rng, rows):
    """A column's inputs at its points, and its cells' positions: centred ramps or levels, or anything at all."""
    points, kind = int(rng.choice([1, 2, 3, 9, 40])), rng.integers(3)
    inputs = [np.tri(points, points - 1, -1), np.eye(points), rng.normal(size=(points, rng.integers(4)))][kind]
    whole = rng.integers(points, size=rows)
    between = (kind != 1) & (rng.random(rows) < 0.7)
    return inputs - rng.random(inputs.shape[1]), np.where(between, rng.uniform(0, points - 1, rows), whole)


def cells_of(columns, rows):
    basis = Basis.of([sparse.csr_array(np.diff(inputs, axis=0, prepend=0)) for inputs, _ in columns])
    return Cells(np.reshape([positions for _, positions in columns], (len(columns), rows)).T, basis)


def problem(seed, rows=None, activations=ACTIVATIONS, networks=3):
    rng = np.random.default_rng(seed)
    rows = rows or int(rng.choice([1, 7, 16, 130, 513, 1100]))
    cells = cells_of([column(rng, rows) for _ in range([0, 1, 2, 3, 5, 9, 17, 35][seed % 8])], rows)
    widths = rng.choice([1, 2, 8, 15, 16, 17, 32, 33, 64, 100], 1 + seed % 3).tolist()
    output = rng.choice([name for name in ("logistic", "softmax", "squared") if name != "softmax" or widths[-1] > 1])
    architecture = Architecture((cells.shape[1], *widths), rng.choice(activations), output)
    y = torch.eye(widths[-1] + (output != "softmax"))[:, : widths[-1]]
    lists = [rng.permutation(rows)[: max(1, rows - n)] for n in range(networks)]
    stack = initial_parameters(architecture, networks, rng, "glorot")
    return architecture, stack, cells, y[rng.integers(len(y), size=rows)], Rows.of(lists, rng.uniform(0.1, 3, rows))


def test_dense_interpolates_each_input():
    rng = np.random.default_rng(0)
    columns = [column(rng, 50) for _ in range(20)]
    expected = [np.interp(at, range(len(line)), line) for inputs, at in columns for line in inputs.T]
    assert_allclose(cells_of(columns, 50).dense(), np.transpose(expected), atol=1e-5)
    assert cells_of([], 3).dense().tolist() == [[0]] * 3


@pytest.mark.parametrize("seed", range(48))
def test_lookup_matches_autograd(seed):
    architecture, stack, cells, y, rows = problem(seed)
    dense, exact = torch.tensor(cells.dense()).double(), torch.empty_like(stack).double()
    expected = Objective(architecture, dense, y.double())(stack.double(), rows, gradient=exact)
    for kind in (FusedObjective, Objective):
        objective, gradient = kind(architecture, cells, y), torch.full_like(stack, torch.nan)
        assert_allclose(objective(stack, rows, gradient=gradient), expected, rtol=1e-4)
        assert_allclose(objective(stack, rows), expected, rtol=1e-4)
        assert ((gradient - exact).norm(dim=1) <= 1e-4 * exact.norm(dim=1)).all()
    z = forward(architecture, stack.double(), dense.expand(len(stack), -1, -1))
    assert_allclose(kernel.outputs(architecture, stack.numpy(), cells), z, atol=2e-5, rtol=1e-5)


@pytest.mark.parametrize("seed", range(12))
def test_adam_by_lookup_matches_autograd(seed):
    architecture, stack, cells, y, rows = problem(seed, 600, ["tanh", "elu"])
    decay = torch.tensor(np.random.default_rng(seed).uniform(0, 0.1, stack.shape)).float()
    adam = Adam(0.01, warm_up=0.2, cosine=True, weight_decay=2)
    schedule = Schedule(CostControl(), adam, 3, 2.5, [None, 170][seed % 2], decay=lambda *_: decay)
    expected = train(architecture, stack, cells.dense(), y, rows, schedule, validation=rows, rng=0, device="cpu")
    for device in (None, "cpu"):
        history = train(architecture, stack, cells, y, rows, schedule, validation=rows, rng=0, device=device)
        miss, way = (
            np.linalg.norm(expected.parameters[-1] - other) for other in (history.parameters[-1], stack.numpy())
        )
        assert miss < 1e-3 * way
        assert_allclose(history.validation_loss, expected.validation_loss, rtol=1e-3)


def test_conjugate_gradient_by_lookup_reaches_least_squares():
    rng = np.random.default_rng(0)
    cells, y = cells_of([(np.tri(5, 4, -1), rng.uniform(0, 4, 200)) for _ in range(2)], 200), rng.normal(size=(200, 1))
    schedule = Schedule(optimizer=ScaledConjugateGradient(), epochs=200)
    history = train(
        Architecture((8, 1), output="squared"), torch.zeros(1, 9), cells, y, Rows.of([range(200)]), schedule
    )
    best = np.linalg.lstsq(np.column_stack([cells.dense(), np.ones(200)]), y[:, 0])[0]
    assert_allclose(history.parameters[-1, 0], best, atol=1e-2)


def test_thousands_of_levels_keep_their_precision():
    rng, levels = np.random.default_rng(0), 5000
    at = np.array([0, 1, 2500, levels - 1])
    cells = Cells(at[:, None], Basis.of([sparse.eye_array(levels) - sparse.eye_array(levels, k=-1)]))
    stack = rng.normal(size=(2, levels + 1)).astype(np.float32)
    z = kernel.outputs(Architecture((levels, 1)), stack, cells)
    assert_allclose(z[..., 0], stack[:, at] + stack[:, -1:], atol=5e-5)


def test_the_same_bits_on_any_threads_and_among_any_rows():
    architecture, stack, cells, y, rows = problem(5, 700, networks=5)
    schedule = Schedule(steps=2, epochs=2, batch_size=128)
    one, two = (train(architecture, stack, cells, y, rows, schedule, rng=0, n_jobs=n) for n in (1, 2))
    assert one.parameters.tobytes() == two.parameters.tobytes()
    whole = kernel.outputs(architecture, one.parameters[-1], cells)
    for part in ([699], slice(None, None, -3), slice(0)):
        copy = pickle.loads(pickle.dumps(cells[part]))
        copy.positions.flags.writeable = copy.basis.differences.data.flags.writeable = False
        assert_array_equal(kernel.outputs(architecture, one.parameters[-1], copy), whole[:, part])


@pytest.mark.parametrize("position", [-0.01, 2.01, np.nan, np.inf])
def test_a_position_outside_its_column_is_refused(position):
    with pytest.raises(ValueError, match="between"):
        Cells([[0, 0], [position, 4]], Basis.of([sparse.eye_array(3), sparse.eye_array(5)]))


def test_shapes_that_do_not_fit_are_refused():
    basis = Basis.of([sparse.eye_array(3)])
    for positions in ([0], [[0, 0]], [[]]):
        with pytest.raises(ValueError, match="1 columns"):
            Cells(positions, basis)
    with pytest.raises(ValueError, match="points"):
        Basis.of([sparse.csr_array((0, 2))])
    with pytest.raises(ValueError, match="takes 2 inputs"):
        kernel.outputs(Architecture((2, 1)), np.ones((1, 3)), Cells([[0]], basis))
    with pytest.raises(ValueError, match="takes 2 inputs"):
        Objective(Architecture((2, 1)), Cells([[0]], basis), torch.ones(1, 1))


@pytest.mark.parametrize("job", [backprop.Job.GRADIENT, backprop.Job.UPDATE])
@pytest.mark.parametrize("seed", range(24))
def test_the_lookup_stays_inside_its_arrays(seed, job):
    """Each array lies between NaNs, which must be neither overwritten nor let into a result."""
    architecture, stack, cells, y, _ = problem(seed, networks=1)
    fields, rows, edge = kernel.input_fields(architecture, cells), len(cells), 4096
    floats = {name: array for name, array in fields.items() if array.dtype == np.float32}
    floats |= {"scratch": np.full(fields["plan"].item(backprop.SCRATCH_SIZE), np.nan), "parameters": stack, "y": y}
    floats |= {"row_weights": np.ones(rows), "losses": [0], "step_sizes": [0.01], "shrinks": [0.01]}
    floats |= dict.fromkeys(["gradient", "mean", "square", "decay", "is_weight"], np.zeros(stack.shape[1]))
    padded = {k: np.pad(np.asarray(a, np.float32).ravel(), edge, constant_values=np.nan) for k, a in floats.items()}
    inner = {name: array[edge:-edge] for name, array in padded.items()}
    scratch = inner.pop("scratch")
    work = backprop.Work(
        task=np.array([job, 1], np.int64),
        row_numbers=np.arange(rows, dtype=np.int32),
        spans=np.array([0, rows], np.int64),
        **fields | inner,
    )
    addresses = np.array([array.ctypes.data for array in work], np.int64)
    kernel._link_network().ctypes(as_ctypes(addresses), as_ctypes(scratch))
    assert all(np.isnan(array[:edge]).all() and np.isnan(array[-edge:]).all() for array in padded.values())
    assert all(np.isfinite(array).all() for array in inner.values())
