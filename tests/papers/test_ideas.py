"""The papers' equations, on values worked by hand and on random weights."""

from math import log

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.neural_network import MLPRegressor
from torch import nn

import potential_info as pi
from potential_info import compression, theory
from potential_info.assimilation import Layer, Step

W = np.array([[1.0, -4.0], [-1.0, 0.0], [2.0, 4.0]])  # three units receive from two
H = -(3 / 8 * log(3 / 8) + 1 / 8 * log(1 / 8) + 1 / 2 * log(1 / 2))
BY_HAND = {
    "potentiality": [[1, 4], [1, 0], [2, 4]],
    "conditional_probability": [[1 / 4, 1 / 2], [1 / 4, 0], [1 / 2, 1 / 2]],
    "marginal_probability": [3 / 8, 1 / 8, 1 / 2],
    "entropy": H,
    "conditional_entropy": 1.25 * log(2),
    "mutual_information": H - 1.25 * log(2),
    "supposed_mutual_information": log(3) - 1.25 * log(2),
    "relative_potentiality": [[1 / 4, 1], [1 / 4, 0], [1 / 2, 1]],
    "selective_potentiality": 3,
    "complementary_potentiality": [[3 / 4, 0], [3 / 4, 1], [1 / 2, 0]],
    "selective_information": 3,
    "cost": 12,
    "ratio": 1 / 4,
    "strong_share": 5 / 6,
}


@pytest.mark.parametrize("name", BY_HAND)
def test_measures(name):
    measure = getattr(theory, name)
    assert_allclose(measure(W), BY_HAND[name])
    batch = measure(torch.tensor(np.array([[0 * W, W]] * 3)).float())
    assert isinstance(batch, torch.Tensor) and batch.isfinite().all()
    assert_allclose(batch[2, 1], BY_HAND[name], rtol=1e-5)


@pytest.mark.parametrize("seed", range(20))
def test_mutual_information_is_the_divergence_from_independence(seed):
    rng = np.random.default_rng(seed)
    w = rng.normal(size=rng.integers(1, 9, 2)) * 10.0 ** rng.integers(-20, 20)
    joint = abs(w) / abs(w).sum(0) / w.shape[1]
    expected = stats.entropy(joint.ravel(), np.outer(joint.sum(1), joint.sum(0)).ravel())
    assert_allclose(theory.mutual_information(w), expected, atol=1e-12)
    assert theory.supposed_mutual_information(w) >= expected - 1e-12


def multiplier(rule, step, index=1, w=W):
    w = torch.tensor(w)
    return rule(w, Layer(index, 3, w), Step(step, 100))


def test_the_2018_rule():
    eps = np.finfo(float).eps
    for index in range(3):
        assert_allclose(multiplier(pi.SupposedMutualInformation(), 2, index, -W), [[eps, 1], [1, eps], [eps, eps]])
    assert multiplier(pi.SupposedMutualInformation(), 1) == 1
    soft = pi.SupposedMutualInformation(0.7, hidden_only=True)
    assert_allclose(multiplier(soft, 2), [[0.7, 0.7], [0.7, 0.7], [1, 1]])
    assert multiplier(soft, 2, index=0) == multiplier(soft, 2, index=2) == 1


def test_the_2022_rule():
    rule = pi.ForcedSelectiveInformation((1.5, 0.5), theta2=2, theta3=0.25)
    assert_allclose(multiplier(rule, 30), 1.5 * np.array([[1, 1 / 16], [1, 25 / 16], [9 / 16, 1 / 16]]))
    assert_allclose(multiplier(rule, 31), 0.5 * np.array([[1 / 16, 1], [1 / 16, 0], [1 / 4, 1]]))
    assert_allclose(multiplier(pi.ForcedSelectiveInformation((1.3, 0.85), cost_only=True), 31), 0.85)
    assert multiplier(rule, 1, index=0) == multiplier(rule, 1, index=2) == 1


@pytest.mark.parametrize("theta2", [0, 0.05, 1])
def test_cost_control_follows_its_path_in_each_network(theta2):
    start = torch.tensor(np.random.default_rng(0).normal(size=(3, 10, 10)) * np.array([1, 0.01, 0])[:, None, None])
    w, rule, costs = start, pi.CostControl(peak=8, end=0.5, theta2=theta2, switch=3 / 7), []
    for number in range(1, 8):
        w = w * rule(w, Layer(1, 3, start), Step(number, 7))
        costs.append(theory.cost(w))
    assert_allclose(torch.stack(costs), np.outer([2, 4, 8, 4, 2, 1, 0.5], theory.cost(start)))


@pytest.mark.parametrize(
    "make",
    [
        lambda: pi.SupposedMutualInformation(2),
        lambda: pi.ForcedSelectiveInformation(1.3),
        lambda: pi.ForcedSelectiveInformation(theta2=-1),
        lambda: pi.CostControl(peak=0),
        lambda: theory.cost([1, 2]),
    ],
)
def test_bad_values_are_refused(make):
    with pytest.raises(ValueError, match="must"):
        make()


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_collective_weights_are_the_jacobian_of_a_linear_network():
    x = np.random.default_rng(0).normal(size=(30, 4))
    mlp = MLPRegressor(hidden_layer_sizes=(5, 3), activation="identity", max_iter=3, random_state=0).fit(x, x[:, :2])
    assert_allclose(compression.collective_weights(mlp), (mlp.predict(np.eye(4)) - mlp.predict(np.zeros((1, 4)))).T)

    first, second, third = (nn.Linear(*shape).double() for shape in [(4, 5), (5, 3), (3, 2)])
    network = nn.Sequential(nn.Sequential(first, nn.ReLU()), nn.Dropout(), second, nn.Tanh(), third, nn.Softmax(-1))
    for upto, product in enumerate(compression.partial_products(network), 1):
        linear = nn.Sequential(*[first, second, third][:upto])
        assert_allclose(product, torch.autograd.functional.jacobian(linear, torch.zeros(4).double()))


class Residual(nn.Sequential):
    def forward(self, x):
        return x + super().forward(x)


@pytest.mark.parametrize(
    ("network", "message"),
    [
        (nn.Sequential(nn.Linear(2, 2), nn.LayerNorm(2)), "LayerNorm"),
        (nn.Sequential(nn.Conv1d(1, 1, 1)), "Conv1d"),
        (nn.Sequential(nn.Linear(2, 2), nn.Softmax(-1), nn.Linear(2, 2)), "Softmax"),
        (Residual(nn.Linear(2, 2)), "Residual"),
        (MLPRegressor(), "fitted"),
        ([W, W], "3 outputs but layer 2 has 2 inputs"),
        ([], "no weights"),
    ],
)
def test_what_cannot_be_compressed_is_refused(network, message):
    with pytest.raises(ValueError, match=message):
        compression.collective_weights(network)
