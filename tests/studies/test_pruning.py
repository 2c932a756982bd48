"""Pruning and wiring, against torch's own pruning, scikit-learn's losses and values worked by hand."""

import itertools
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import log_loss, mean_squared_error, r2_score
from sklearn.neural_network import MLPRegressor
from torch.nn.utils.prune import L1Unstructured

import potential_info as pi
from potential_info.assimilation import Layer, Step
from potential_info.studies import PROTOCOLS, GradualPruning, pair_strengths, prune, sparsest, trial
from potential_info.studies.protocols import Problem, scaled, split

SHORT = replace(PROTOCOLS["2022"], validation=0.2, layers=2, steps=10, epochs=10, batch_size=50)
RNG = np.random.default_rng(0)
X = RNG.normal(size=(300, 4))
NUMBER = 50 + 10 * (X[:, 0] * X[:, 1] + X[:, 2] + 0.3 * RNG.normal(size=300))
TARGETS = {"number": NUMBER, "class": (NUMBER > 50).astype(int)}


@pytest.fixture(scope="module")
def cells():
    return {name: trial(X, y, pi.Conventional(), SHORT, runs=2, random_state=5) for name, y in TARGETS.items()}


def kept_by_torch(weights, level):
    weights = torch.as_tensor(weights)
    return L1Unstructured(int(level * weights.numel())).compute_mask(weights, torch.ones_like(weights)).numpy()


def forward(layers, x):
    for layer in layers[:-1]:
        x = np.maximum(x @ layer[:, :-1].T + layer[:, -1], 0)
    return (x @ layers[-1][:, :-1].T + layers[-1][:, -1])[:, 0]


def test_gradual_pruning_follows_the_cubic_in_each_network():
    rule, w = GradualPruning(0.8, begin=0.2, end=0.6), torch.tensor(np.random.default_rng(1).normal(size=(3, 5, 8)))
    for number, share in {1: 0, 2: 0, 4: 0.7, 6: 0.8, 10: 0.8}.items():
        assert_array_equal(rule(w, Layer(0, 2, w), Step(number, 10)), [kept_by_torch(one, share) for one in w])


@pytest.mark.parametrize("settings", [{"sparsity": 1}, {"sparsity": -0.1}, {"begin": 0.9}, {"end": 2}])
def test_an_impossible_schedule_is_refused(settings):
    with pytest.raises(ValueError, match="sparsity must be"):
        GradualPruning(**settings)


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(("scope", "removed"), [("layer", 75), ("network", 75), ("hidden", 50)])
def test_a_pruned_networks_losses_are_scikit_learns(cells, target, scope, removed):
    history, y, problem = cells[target].history, TARGETS[target], Problem.of(X, TARGETS[target])
    before, rows = history.parameters.copy(), split(problem, SHORT, 5, 1)
    found = prune(cells[target], X, y, [0.5]).set_index(["run", "scope", "level"]).loc[1, scope, 0.5]
    x, losses = scaled(problem, SHORT, rows), []
    for parameters in history.parameters[1:, 1].copy():
        weights = history.architecture.weights(parameters)
        if scope == "network":
            parameters[
                (abs(parameters) < np.median(abs(np.concatenate(weights, None)))) & (history.architecture.is_weight > 0)
            ] = 0
        for w in {"layer": weights, "hidden": weights[1:2], "network": []}[scope]:
            w *= kept_by_torch(w.copy(), 0.5)
        z, parts = forward(history.architecture.layers(parameters), x), (rows.validation, rows.test)
        if target == "class":
            losses.append([log_loss(y[part], 1 / (1 + np.exp(-z[part]))) for part in parts])
        else:
            standard = (y - y[rows.train].mean()) / y[rows.train].std()
            losses.append([mean_squared_error(standard[part], z[part]) / 2 for part in parts])
    best = np.argmin(losses, axis=0)[0]
    assert_allclose(found, [best + 1, removed / 150, *losses[best]], rtol=1e-4)
    assert_array_equal(history.parameters, before)


def test_level_zero_is_the_network_that_the_trial_reports():
    y, protocol = TARGETS["class"], replace(PROTOCOLS["2018"], layers=1, steps=40, epochs=2)
    cell = trial(X, y, pi.Conventional(), protocol, runs=2)
    whole = prune(cell, X, y, []).query("scope == 'layer'")
    assert_allclose(whole["validation_loss"], cell.table["validation_loss"], rtol=1e-6)


def test_a_number_is_learned_as_well_as_by_scikit_learns_network():
    protocol, problem = replace(SHORT, validation=0, steps=1, epochs=150), Problem.of(X, NUMBER)
    theirs = []
    for run in range(4):
        rows = split(problem, protocol, 0, run)
        x, mean, deviation = scaled(problem, protocol, rows), NUMBER[rows.train].mean(), NUMBER[rows.train].std()
        y, model = (
            (NUMBER - mean) / deviation,
            MLPRegressor(hidden_layer_sizes=(10, 10), alpha=0, batch_size=50, random_state=run),
        )
        with pytest.warns(UserWarning, match="Maximum iterations"):
            model.set_params(max_iter=150, n_iter_no_change=150).fit(x[rows.train], y[rows.train])
        theirs.append(1 - r2_score(y[rows.test], model.predict(x[rows.test])))
    ours = trial(X, NUMBER, pi.Conventional(), protocol, runs=4).table["error"]
    assert ours.mean() == pytest.approx(np.mean(theirs), abs=0.06) and ours.mean() < 0.25


def test_validation_alone_chooses_the_level():
    losses = {"validation_loss": [1, 1.02, 1.009, 1.5], "test_loss": [2, 1, 3, 0.1]}
    pruned = pd.DataFrame({"run": 0, "level": [0, 0.3, 0.6, 0.9], "removed": [0, 0.3, 0.6, 0.9], **losses})
    columns, better = ["removed", "met", "test_ratio"], pruned.assign(validation_loss=0.5, test_loss=1)
    assert sparsest(pruned).loc[0, columns].tolist() == [0.6, True, 1.5]
    assert sparsest(pruned, 0).loc[0, columns].tolist() == [0, True, 1]
    assert sparsest(pruned, reference=better).loc[0, columns].tolist() == [0, False, 2]
    with pytest.raises(ValueError, match="lacks some runs"):
        sparsest(pruned, reference=better.assign(run=1))


def test_a_diverged_run_never_meets_the_loss():
    cell = trial(X, NUMBER, lambda *_: float("inf"), replace(SHORT, steps=2, activation="tanh"), runs=1)
    assert sparsest(prune(cell, X, NUMBER)).loc[0, ["removed", "met"]].tolist() == [0, False]


def test_what_cannot_be_pruned_is_refused(cells):
    with pytest.raises(ValueError, match="those that the trial was given"):
        prune(cells["number"], X[1:], NUMBER[1:])
    with pytest.raises(ValueError, match="those that the trial was given"):
        prune(cells["class"], X[::-1], TARGETS["class"][::-1])
    with pytest.raises(ValueError, match="below 1"):
        prune(cells["number"], X, NUMBER, [50])
    for method, protocol in ("linear", SHORT), (pi.Conventional(), replace(SHORT, validation=0, steps=1)):
        with pytest.raises(ValueError, match="a rule, under a protocol with validation rows"):
            prune(trial(X, NUMBER, method, protocol, runs=1), X, NUMBER)


def test_pair_strengths_sum_over_every_path():
    rng = np.random.default_rng(2)
    first, second, third = (rng.normal(size=(2, *shape)) for shape in [(3, 4), (2, 3), (2, 2)])
    expected = np.zeros((2, 4, 4))
    for n, i, j, u, v, out in itertools.product(*map(range, (2, 4, 4, 3, 2, 2))):
        expected[n, i, j] += min(abs(first[n, u, [i, j]])) * abs(second[n, v, u] * third[n, out, v])
    assert_allclose(pair_strengths([first, second, third]), expected)
