"""Nguyen-Widrow starting weights, against their definition."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from potential_info.engine.objective import initial_parameters
from potential_info.networks import Architecture


def nguyen_widrow(sizes, networks=3):
    architecture = Architecture(sizes)
    stack = initial_parameters(architecture, networks, np.random.default_rng(0), "nguyen-widrow")
    return architecture.layers(stack.numpy())


@pytest.mark.parametrize(
    ("inputs", "units", "length", "offsets"),
    [(1, 5, 7.0, [-1, -0.5, 0, 0.5, 1]), (2, 4, 2.8, [-1, -1 / 3, 1 / 3, 1]), (3, 1, 1.4, [0])],
)
def test_hand_worked_lengths_and_biases_in_a_later_layer(inputs, units, length, offsets):
    for layer in nguyen_widrow((6, inputs, units, 1))[1]:
        assert_allclose(np.linalg.norm(layer[:, :-1], axis=1), length, rtol=1e-6)
        assert_allclose(layer[:, -1] * np.sign(layer[:, 0]), length * np.array(offsets), atol=1e-6)


def test_the_units_of_one_input_turn_at_even_intervals():
    for layer in nguyen_widrow((1, 5, 1))[0]:
        assert_allclose(-layer[:, 1] / layer[:, 0], [1, 0.5, 0, -0.5, -1], atol=1e-6)


def test_directions_and_the_last_layer_are_uniform():
    first, last = nguyen_widrow((2, 10, 2), networks=200)
    angles = np.arctan2(first[..., 0], first[..., 1]).ravel()
    assert stats.kstest(angles, stats.uniform(-np.pi, 2 * np.pi).cdf).pvalue > 0.01
    assert stats.kstest(last.ravel(), stats.uniform(-1, 2).cdf).pvalue > 0.01


def test_an_unknown_scheme_is_told_the_choices():
    with pytest.raises(ValueError, match="nguyen-widrow"):
        initial_parameters(Architecture((2, 2, 1)), 1, np.random.default_rng(0), "widrow")
