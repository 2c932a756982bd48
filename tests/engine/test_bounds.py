"""Updates that are projected onto bounds, in the kernel and in torch."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import nnls

from potential_info.engine.fused import Bounds
from potential_info.engine.lookup import Basis, Cells
from potential_info.engine.objective import Rows, initial_parameters
from potential_info.engine.optimizers import Adam, ScaledConjugateGradient
from potential_info.engine.training import Schedule, train
from potential_info.networks import Architecture


@pytest.mark.parametrize("lookup", [False, True])
def test_the_kernel_and_torch_take_one_path_within_the_bounds(lookup):
    rng, architecture = np.random.default_rng(0), Architecture((6, 19, 5, 1), "tanh", "squared")
    cells = Cells(rng.uniform(0, 3, (90, 2)), Basis.of([np.eye(4, 3, -1)] * 2))
    y, stack = rng.normal(size=(90, 1)), initial_parameters(architecture, 3, rng)
    low, high = (rng.choice([0, 0.1, np.inf], stack.shape[1]).astype("f") * side for side in (-1, 1))
    schedule = Schedule(lambda *_: -1.5, Adam(0.02), steps=2, epochs=3, batch_size=30, bounds=Bounds(low, high))
    x, rows = cells if lookup else cells.dense(), Rows.of([range(90)] * 3)
    fused, plain = (train(architecture, stack, x, y, rows, schedule, rng=0, device=device) for device in (None, "cpu"))
    assert_allclose(fused.parameters, plain.parameters, atol=2e-4)
    for frames in (fused.parameters, fused.assimilated, plain.parameters):
        assert ((low <= frames) & (frames <= high)).all()


def test_a_linear_network_with_positive_weights_finds_non_negative_least_squares():
    rng, architecture = np.random.default_rng(1), Architecture((4, 1), output="squared")
    x = rng.normal(size=(200, 4)) + rng.normal(size=(200, 1))
    y = x @ [2, -1, 0.5, 1] + rng.normal(size=200)
    bounds = Bounds(np.zeros(5, "f"), np.array([np.inf] * 4 + [0], "f"))
    schedule = Schedule(optimizer=Adam(0.05, cosine=True), epochs=600, bounds=bounds)
    history = train(
        architecture, initial_parameters(architecture, 1, rng), x, y[:, None], Rows.of([range(200)]), schedule
    )
    assert_allclose(history.parameters[-1, 0, :4], nnls(x, y)[0], atol=1e-3)


def test_conjugate_gradient_refuses_bounds():
    with pytest.raises(ValueError, match="within bounds"):
        Schedule(optimizer=ScaledConjugateGradient(), bounds=Bounds(np.zeros(1), np.ones(1)))
