"""Disentanglement, against hand-worked values and the odds of random partners."""

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

from potential_info.theory import connected, disentanglement, separation

# Inputs 0 and 1 share unit 0, input 2 has unit 2, and input 3 has dropped out.
WORKED = np.array([[5, -3, 0, 0], [1, 0, 0, 0.25], [0, 0.75, -2, 0]])


def test_hand_worked_layer():
    assert connected(WORKED).tolist() == [True, True, True, False]
    assert_allclose([separation(WORKED), disentanglement(WORKED)], [2 / 3, 7 / 12])


def test_ties_count_once_and_a_dead_layer_scores_nothing():
    assert_allclose([separation(np.ones((4, 4))), disentanglement(np.ones((4, 4)))], [1 / 4, 1 / 16])
    dead = np.zeros((3, 3))
    assert separation(dead) == disentanglement(dead) == connected(dead).sum() == 0


def test_random_layers_are_separated_as_often_as_luck_says():
    layers = np.random.default_rng(0).uniform(0.5, 1, (4000, 10, 6))
    assert_allclose(separation(layers).mean(), 10 / 6 * (1 - 0.9**6), atol=0.01)
    assert disentanglement(layers).max() < 0.2


@pytest.mark.parametrize("measure", [separation, disentanglement])
def test_order_sign_scale_and_batch_do_not_matter(measure):
    rng = np.random.default_rng(1)
    layers = rng.normal(size=(3, 5, 7, 4)) ** 5
    moved = -3 * layers[..., rng.permutation(7), :][..., rng.permutation(4)]
    assert_allclose(measure(torch.from_numpy(moved)), [[measure(w) for w in row] for row in layers])
