"""The kernel, the optimisers and the loop, against autograd, scikit-learn and SciPy."""

import itertools
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from numpy.ctypeslib import as_ctypes
from scipy.optimize import rosen, rosen_der
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier, MLPRegressor

from potential_info import history as history_module
from potential_info.assimilation import CostControl, ForcedSelectiveInformation, SupposedMutualInformation
from potential_info.engine import backprop, kernel
from potential_info.engine.families import FAMILIES, LOG_FAMILIES
from potential_info.engine.fused import FusedObjective
from potential_info.engine.objective import Objective, Rows, forward, initial_parameters
from potential_info.engine.optimizers import Adam, ScaledConjugateGradient
from potential_info.engine.training import Schedule, start, train
from potential_info.networks import ACTIVATIONS, Architecture

OUTPUTS = list(FAMILIES)
MLP_OUTPUTS = ["logistic", "softmax", "squared"]  # those that every supported scikit-learn has


def problem(sizes, rows, activation="tanh", output="logistic", networks=3, seed=0):
    rng = np.random.default_rng(seed)
    architecture = Architecture(sizes, activation, output)
    x = rng.normal(size=(rows, sizes[0]))
    z = x @ rng.normal(size=(sizes[0], sizes[-1])) + rng.normal(size=(rows, sizes[-1]))
    amounts = np.logaddexp(0, z / 4) * ((z > 0) | (output == "gamma"))
    y = {"logistic": z > 0, "softmax": z == z.max(1, keepdims=True), "squared": z}.get(output, amounts)
    lists = [rng.permutation(rows)[: max(1, rows - 2 * n)] for n in range(networks)]
    stack = initial_parameters(architecture, networks, rng, "glorot")
    return (
        architecture,
        stack,
        torch.tensor(x).float(),
        torch.tensor(y).float(),
        Rows.of(lists, rng.uniform(0.1, 3, rows)),
    )


def assert_matches_autograd(architecture, stack, x, y, rows, batch=slice(None)):
    gradient, exact = torch.empty_like(stack), torch.empty_like(stack).double()
    loss = FusedObjective(architecture, x, y)(stack, rows, batch, gradient)
    doubles = Rows(rows.index, rows.weight.double())
    expected = Objective(architecture, x.double(), y.double())(stack.double(), doubles, batch, exact)
    np.testing.assert_allclose(loss, expected, rtol=1e-4)
    assert ((gradient - exact).norm(dim=1) <= 1e-4 * exact.norm(dim=1)).all()


@pytest.mark.parametrize("scale", [1, 8], ids=["ordinary", "saturated"])
@pytest.mark.parametrize(("activation", "output"), list(itertools.product(ACTIVATIONS, OUTPUTS)))
def test_kernel_matches_autograd(activation, output, scale):
    if output in LOG_FAMILIES:  # an exponential turns float32's absolute error in z into a relative one
        scale = min(scale, 4)
    for sizes, rows in [
        ((1, 1), 9),
        ((7, 13, 5), 257),
        ((33, 10, 1, 9, 2), 515),
        ((17, 67, 31, 19), 77),
        ((531, 140, 3), 530),
    ]:
        sizes = (*sizes[:-1], max(sizes[-1], 2 if output == "softmax" else 1))
        architecture, stack, *table = problem(sizes, rows, activation, output)
        assert_matches_autograd(architecture, stack * scale, *table)


@pytest.mark.parametrize("seed", range(25))
def test_kernel_matches_autograd_on_random_shapes_and_batches(seed):
    rng = np.random.default_rng(seed)
    sizes, rows = tuple(rng.integers(2, 40, rng.integers(2, 6)).tolist()), int(rng.integers(12, 700))
    table = problem(sizes, rows, rng.choice(list(ACTIVATIONS)), rng.choice(OUTPUTS), seed=seed)
    assert_matches_autograd(*table, slice(int(rng.integers(rows // 2)), int(rng.integers(rows // 2 + 1, rows))))


@pytest.mark.parametrize("lanes", [8, 16])
@pytest.mark.slow
def test_kernel_compiled_for_a_plain_processor(lanes, tmp_path):
    """No AVX at all; with 16 lanes, LLVM splits the vectors that AVX-512 would hold whole."""
    script = f"""
import llvmlite.binding as llvm, numba.core.codegen, pytest, sys
from numba.core import config
config.CPU_FEATURES = "+avx512f" * ({lanes} == 16)
from potential_info.engine import simd
config.CPU_FEATURES = ""
assert simd.LANES == {lanes}
sys.exit(pytest.main(["-q", "-p", "no:cacheprovider", "-k", "matches_autograd", {str(Path(__file__).parent)!r}]))
"""
    plain = {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path), "NUMBA_NUM_THREADS": "1"}
    done = subprocess.run([sys.executable, "-c", script], env=os.environ | plain, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_sizes_may_be_a_list():
    assert_matches_autograd(*problem([3, 4, 1], 20))


def test_kernel_refuses_shapes_that_do_not_fit():
    architecture, stack, x, y, rows = problem((3, 4, 1), 20)
    with pytest.raises(ValueError, match="columns"):
        kernel.outputs(architecture, stack[:, 1:], x.numpy())
    with pytest.raises(ValueError, match="in the table"):
        train(architecture, stack, x[:10], y[:10], rows, Schedule())


@pytest.mark.parametrize("seed", range(40))
def test_the_network_stays_inside_its_arrays(seed):
    """Each array lies between NaNs, which must be neither overwritten nor let into a result."""
    rng, edge = np.random.default_rng(seed), 4096
    sizes = tuple(rng.choice([1, 2, 7, 8, 9, 16, 33, 130, 530], rng.integers(2, 5)).tolist())
    rows = int(rng.choice([1, 8, 39, 70, 513]))
    architecture, stack, x, y, _ = problem(sizes, rows, rng.choice(list(ACTIVATIONS)), rng.choice(OUTPUTS), 1, seed)
    plan, zeros = backprop.plan_of(architecture), np.zeros(stack.shape[1])
    floats = {"scratch": np.full(plan.item(backprop.SCRATCH_SIZE), np.nan), "parameters": stack, "x": x, "y": y}
    floats |= {"row_weights": np.ones(rows), "losses": [0, 0], "step_sizes": [0.01, 0.01], "shrinks": [0, 0]}
    floats |= dict.fromkeys(["gradient", "mean", "square", "decay", "is_weight"], zeros)
    padded = {k: np.pad(np.asarray(a, np.float32).ravel(), edge, constant_values=np.nan) for k, a in floats.items()}
    inner = {name: array[edge:-edge] for name, array in padded.items()}
    scratch = inner.pop("scratch")
    work = backprop.Work(
        task=np.array([backprop.Job.UPDATE, 2], np.int64),
        plan=plan,
        row_numbers=np.arange(rows, dtype=np.int32),
        spans=np.array([0, rows, 0, rows], np.int64),
        **inner,
    )
    addresses = np.array([array.ctypes.data for array in work], np.int64)
    kernel._link_network().ctypes(as_ctypes(addresses), as_ctypes(scratch))
    assert all(np.isnan(array[:edge]).all() and np.isnan(array[-edge:]).all() for array in padded.values())
    assert all(np.isfinite(array).all() for array in inner.values())


@pytest.mark.parametrize("spoil", [torch.Tensor.double, lambda gradient: gradient.T.contiguous().T])
def test_kernel_refuses_an_array_that_it_would_misread(spoil):
    architecture, stack, x, y, rows = problem((3, 4, 1), 20)
    with pytest.raises(TypeError, match="No matching definition"):
        FusedObjective(architecture, x, y)(stack, rows, gradient=spoil(torch.empty_like(stack)))


def test_outputs_of_read_only_strided_and_empty_tables():
    architecture, stack, x, *_ = problem((3, 4, 2), 1100)
    expected = forward(architecture, stack, x.expand(3, -1, -1)).numpy()
    stack, x = stack.numpy(), x.numpy()
    stack.flags.writeable = x.flags.writeable = False
    for part in (slice(None), slice(None, None, -3), slice(0)):
        np.testing.assert_allclose(kernel.outputs(architecture, stack, x[part]), expected[:, part], atol=1e-5)


def test_training_step_by_step_gives_the_same_history():
    architecture, stack, x, y, rows = problem((4, 6, 6, 1), 80)
    schedule = Schedule(CostControl(), steps=3, epochs=1.5, batch_size=20)
    whole = train(architecture, stack, x, y, rows, schedule, rng=0)
    training = start(architecture, stack, x, y, rows, schedule, rng=0)
    for frames in (2, 3, 4):
        assert not training.finished
        training.step()
        np.testing.assert_array_equal(training.history().parameters, whole.parameters[:frames])
        np.testing.assert_array_equal(training.validation_losses, whole.train_loss[:frames])
    with pytest.raises(ValueError, match="finished"):
        training.step()


def test_recording_fewer_steps_changes_no_weight():
    table = problem((4, 6, 1), 30)
    whole, thin = (train(*table, Schedule(steps=7, epochs=1, record_every=k)) for k in (1, 3))
    assert thin.steps.tolist() == [0, 3, 6, 7]
    np.testing.assert_array_equal(thin.parameters, whole.parameters[thin.steps])


@pytest.mark.parametrize("device", [None, "cpu"])
def test_warm_up_cosine_and_weight_decay_match_torchs_adamw(device):
    architecture, stack, x, y, rows = problem((5, 9, 7, 2), 60)
    schedule = Schedule(optimizer=Adam(0.05, warm_up=0.25, cosine=True, weight_decay=0.7), steps=4, epochs=5)
    history = train(architecture, stack, x, y, rows, schedule, device=device)

    w, gradient = stack.double(), torch.zeros_like(stack).double()
    weights, biases = ([layer[..., part] for layer in architecture.layers(w)] for part in (slice(-1), -1))
    adam = torch.optim.AdamW([{"params": weights}, {"params": biases, "weight_decay": 0}], weight_decay=0.7)
    for t, rate in enumerate([*np.arange(1, 6) / 5, *np.cos(np.arange(1, 16) / 15 * np.pi / 2) ** 2], 1):
        Objective(architecture, x.double(), y.double())(w, rows, gradient=gradient)
        for weight, bias, slopes in zip(weights, biases, architecture.layers(gradient), strict=True):
            weight.grad, bias.grad = slopes[..., :-1], slopes[..., -1]
        for group in adam.param_groups:
            group.update(lr=0.05 * rate, eps=1e-8 / (1 - 0.999**t) ** 0.5)
        adam.step()
    np.testing.assert_allclose(history.parameters[-1], w, atol=1e-4)


def test_predicting_needs_no_torch():
    script = """
import sys, numpy as np
from potential_info.engine import families, kernel
from potential_info.history import History
from potential_info.networks import Architecture
architecture, stack, losses = Architecture((1, 1, 1), "relu"), np.ones((2, 1, 4), "f"), np.ones((2, 1))
history = History(architecture, np.arange(2), stack, stack, losses, losses, losses, np.ones(1))
assert history.best_frame == 1 and history.status[1, 0] == "collapsed" and history.weights()[0].shape == (2, 1, 1, 1)
assert kernel.outputs(architecture, stack[1], np.array([[2.0], [-5.0]])).ravel().tolist() == [4, 1]
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("kind", [np.array, torch.tensor])
def test_weights_are_views_of_a_strided_stack(kind):
    stack = kind(np.ones((4, 3, 9)))
    for weights in Architecture((2, 2, 1)).weights(stack[::2, 1]):
        weights[:] = 0
    assert stack[2, 1].tolist() == [0, 0, 1, 0, 0, 1, 0, 0, 1] and stack.sum() == 4 * 3 * 9 - 2 * 6
    with pytest.raises(ValueError, match="9 parameters, not 8"):
        Architecture((2, 2, 1)).layers(stack[..., 1:])


@pytest.mark.slow
def test_a_change_to_the_generated_code_is_not_served_from_the_cache(tmp_path):
    shutil.copytree(Path(kernel.__file__).parents[1], tmp_path / "potential_info")
    script = """
import numpy
from potential_info import networks
from potential_info.engine import kernel
print(kernel.outputs(networks.Architecture((1, 1, 1), "relu"), numpy.ones((1, 4)), numpy.ones((1, 1)), 1).item())
"""
    source, outputs = tmp_path / "potential_info" / "engine" / "tiles.py", []
    for _ in range(2):
        outputs.append(float(subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path)))
        with source.open("a", encoding="utf-8") as file:
            file.write('ACTIVATIONS["relu"] = ACTIVATIONS["relu"]._replace(apply=lambda z: 10 * z)\n')
    assert outputs == [3, 21]


@pytest.mark.parametrize("seed", range(8))
def test_adam_in_the_kernel_matches_torchs_own(seed, monkeypatch):
    """Odd sizes, batches, weight decay, and runs cut short; torch's epsilon is rescaled to scikit-learn's form."""
    rng = np.random.default_rng(seed)
    sizes, batches = tuple(rng.integers(2, 30, 4).tolist()), int(rng.choice([1, 2, 4]))
    architecture, stack, x, y, rows = problem(sizes, 200, rng.choice(["tanh", "elu"]), rng.choice(OUTPUTS), seed=seed)
    decay = torch.tensor(rng.uniform(0, 0.1, stack.shape)).float()
    monkeypatch.setattr("potential_info.engine.updaters.EFFORT", 10**6 * (seed % 2))
    schedule = Schedule(optimizer=Adam(0.01), steps=2, epochs=3, batch_size=200 // batches, decay=lambda *_: decay)
    history = train(architecture, stack, x, y, rows, schedule, rng=0)

    w, shuffles, losses = stack.double(), np.random.default_rng(0), []
    w.grad, adam = torch.zeros_like(w), torch.optim.Adam([w], 0.01)
    objective = Objective(architecture, x.double(), y.double())
    for _ in range(6):
        for batch in np.split(shuffles.permutation(200) if batches > 1 else np.arange(200), batches):
            losses.append(objective(w, Rows(rows.index[:, batch], rows.weight[:, batch]), gradient=w.grad))
            w.grad += decay * w
            adam.param_groups[0]["eps"] = 1e-8 / (1 - 0.999 ** len(losses)) ** 0.5
            adam.step()
    assert np.linalg.norm(history.parameters[-1] - w.numpy()) < 1e-3 * (w - stack).norm()
    last = objective(w, rows) if batches == 1 else torch.stack(losses[-batches:]).mean(0)
    np.testing.assert_allclose(history.train_loss[-1], last, rtol=1e-4)


@pytest.mark.parametrize(
    ("output", "y", "expected"),
    [
        ("logistic", [[1], [0]], -0.75 * np.log(0.75) - 0.25 * np.log(0.25)),
        ("softmax", [[1, 0, 0], [0, 0, 1]], -0.75 * np.log(0.75) - 0.25 * np.log(0.25)),
        ("squared", [[4], [0]], (0.75 * 1**2 + 0.25 * 3**2) / 2),
    ],
)
def test_the_constants_loss_by_hand(output, y, expected):
    objective = Objective(Architecture((1, len(y[0])), output=output), torch.zeros(2, 1), torch.tensor(y).float())
    assert objective.constant_loss(Rows.of([[0, 1]], np.array([3, 1]))).item() == pytest.approx(expected, rel=1e-5)


def test_the_starting_loss_of_a_long_sorted_table_is_fair():
    architecture, stack, x, y, _ = problem((4, 6, 1), 20_000)
    rows = Rows.of([y[:, 0].argsort()] * 3)
    history = train(architecture, stack, x, y, rows, Schedule(epochs=0.1, batch_size=500))
    np.testing.assert_allclose(history.train_loss[0], Objective(architecture, x, y)(stack, rows), rtol=0.03)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("device", [None, "cpu"])
@pytest.mark.parametrize(("activation", "output"), list(itertools.product(["tanh", "relu"], MLP_OUTPUTS)))
def test_adam_follows_scikit_learn(activation, output, device):
    architecture, stack, x, y, _ = problem((5, 10, 7, 3 if output == "softmax" else 1), 90, activation, output, 1)
    labels = y.argmax(1) if output == "softmax" else y[:, 0]
    mlp = (MLPRegressor if output == "squared" else MLPClassifier)(
        hidden_layer_sizes=(10, 7), activation=activation, alpha=0, batch_size=90, max_iter=1, warm_start=True,
        n_iter_no_change=1000,
    ).fit(x.double().numpy(), labels.numpy())  # fmt: skip
    layers = [layer[0].double().numpy() for layer in architecture.layers(stack)]
    mlp.coefs_, mlp.intercepts_ = [w[:, :-1].T.copy() for w in layers], [w[:, -1].copy() for w in layers]
    mlp.set_params(max_iter=60).fit(x.double().numpy(), labels.numpy())

    history = train(architecture, stack, x, y, Rows.of([range(90)]), Schedule(steps=3, epochs=20), device=device)
    for ours, theirs, first in zip(history.weights(), mlp.coefs_, layers, strict=True):
        assert np.linalg.norm(ours[-1, 0] - theirs.T) < 0.02 * np.linalg.norm(theirs.T - first[:, :-1])


def test_scg_finds_rosenbrocks_minimum_from_several_starts():
    def evaluate(w, gradient):
        gradient.copy_(torch.tensor(rosen_der(w.numpy().T).T))
        return torch.tensor(rosen(w.numpy().T))

    w = torch.tensor([[-1.2, 1.0], [2.0, -1.0], [0.0, 0.0], [1.0, 1.0]]).double()
    losses = torch.stack(list(itertools.islice(ScaledConjugateGradient().updates(w, evaluate), 300)))
    np.testing.assert_allclose(w, 1, atol=1e-4)
    assert (losses.diff(dim=0) <= 0).all()


def test_scg_reaches_logistic_regression_with_row_weights():
    architecture, stack, x, y, rows = problem((4, 1), 300, networks=1)
    history = train(architecture, stack, x, y, rows, Schedule(optimizer=ScaledConjugateGradient(), epochs=100))
    used = rows.index[0]
    best = LogisticRegression(C=np.inf, tol=1e-10).fit(x[used].double(), y[used, 0], rows.weight[0])
    np.testing.assert_allclose(history.parameters[-1, 0], np.r_[best.coef_[0], best.intercept_], atol=5e-3)


SCHEDULES = {
    "2018": Schedule(SupposedMutualInformation(), ScaledConjugateGradient(), steps=3, epochs=200, patience=6),
    "2022": Schedule(ForcedSelectiveInformation(), Adam(), steps=4, epochs=3, batch_size=37),
}


@pytest.mark.parametrize("schedule", SCHEDULES.values(), ids=SCHEDULES)
def test_one_seed_gives_the_same_bits_on_one_thread_or_two(schedule):
    architecture, stack, x, y, rows = problem((6, 10, 10, 10, 1), 300, networks=5)
    held = Rows.of([range(50)] * 5)
    one, two = (train(architecture, stack, x, y, rows, schedule, validation=held, rng=0, n_jobs=n) for n in (1, 2))
    assert one.parameters.tobytes() == two.parameters.tobytes()


def test_each_network_stops_by_itself_at_its_best_weights():
    architecture, stack, x, y, _ = problem((6, 10, 10, 1), 120, networks=4)
    orders = [np.random.default_rng(seed).permutation(120) for seed in range(4)]
    rows, held = Rows.of([order[:60] for order in orders]), Rows.of([order[60:] for order in orders])
    stopped = train(
        architecture, stack, x, y, rows, Schedule(optimizer=Adam(0.02), epochs=300, patience=5), validation=held
    )
    watched = train(
        architecture, stack, x, y, rows, Schedule(optimizer=Adam(0.02), steps=300, epochs=1), validation=held
    )
    assert len(set(stopped.epochs[1])) > 1 and stopped.epochs.max() < 300
    for network, epochs in enumerate(stopped.epochs[1].astype(int)):
        assert watched.validation_loss[: epochs + 1, network].argmin() == epochs - 5
        np.testing.assert_allclose(stopped.parameters[1, network], watched.parameters[epochs - 5, network], atol=1e-5)


@pytest.mark.parametrize("schedule", SCHEDULES.values(), ids=SCHEDULES)
def test_the_torch_path_runs_the_same_loop(schedule):
    architecture, stack, x, y, rows = problem((6, 10, 10, 1), 200)
    short = Schedule(schedule.method, schedule.optimizer, 2, 2, schedule.batch_size, schedule.patience)
    fused, plain = (
        train(architecture, stack, x, y, rows, short, validation=rows, rng=0, device=d) for d in (None, "cpu")
    )
    np.testing.assert_allclose(fused.validation_loss, plain.validation_loss, rtol=0.02)


@pytest.mark.parametrize("optimizer", [Adam(), ScaledConjugateGradient()], ids=["adam", "scg"])
def test_updates_never_read_a_value_back_from_the_device(optimizer):
    """On a GPU, each of these operations would make the host wait."""
    architecture, stack, x, y, rows = problem((6, 10, 10, 10, 1), 100)

    def reads(epochs):
        with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
            train(architecture, stack, x, y, rows, Schedule(CostControl(), optimizer, 2, epochs), device="cpu")
        return sum(event.name in ("aten::item", "aten::nonzero") for event in profile.events())

    assert reads(12) == reads(2) > 0


def test_the_history_shows_each_assimilation_and_leaves_biases_alone():
    architecture, stack, x, y, rows = problem((4, 6, 6, 2), 80, output="softmax")
    history = train(architecture, stack, x, y, rows, Schedule(SupposedMutualInformation(), steps=3, epochs=5))
    np.testing.assert_array_equal(history.parameters[0], stack)
    np.testing.assert_array_equal(history.assimilated[1], stack)
    ends, starts = (architecture.layers(torch.tensor(p)) for p in (history.parameters[1:-1], history.assimilated[2:]))
    for end, begun in zip(ends, starts, strict=True):
        winners = end == end.amax(-2, keepdim=True)
        winners[..., -1] = True
        torch.testing.assert_close(begun, end * winners)
    last = Objective(architecture, x, y)(torch.tensor(history.parameters[-1]), rows)
    np.testing.assert_allclose(history.train_loss[-1], last, rtol=1e-4)
    frame = history.to_frame().set_index(["step", "network", "layer"])
    assert len(frame) == 4 * 3 * 3
    assert frame["cost"][2, 1, 3] == pytest.approx(abs(history.weights()[2][2, 1]).sum())


@pytest.mark.parametrize("optimizer", [Adam(0.02), ScaledConjugateGradient()], ids=["adam", "scg"])
def test_failed_networks_are_named_and_do_not_harm_the_others(optimizer):
    architecture, stack, x, y, rows = problem((4, 6, 6, 1), 200, activation="relu")
    stack[1] = 0  # without biases too, so that no ReLU can wake

    def wreck(weights, layer, step):
        return torch.tensor([1, 0, float("inf")])[:, None, None]

    history = train(architecture, stack, x, y, rows, Schedule(wreck, optimizer, steps=2, epochs=40))
    assert history.status[-1].tolist() == ["learned", "collapsed", "diverged"]
    assert all(np.isfinite(values[:, :2]).all() for values in (history.train_loss, *history.measures.values()))


def test_a_long_history_is_thinned(monkeypatch):
    architecture, stack, x, y, rows = problem((4, 6, 1), 30)
    whole = train(architecture, stack, x, y, rows, Schedule(steps=40, epochs=1))
    monkeypatch.setattr(history_module, "MEMORY", 10 * stack.nbytes)
    thin = train(architecture, stack, x, y, rows, Schedule(steps=40, epochs=1))
    assert thin.steps.tolist() == [0, 10, 20, 30, 40]
    np.testing.assert_array_equal(thin.parameters, whole.parameters[::10])


def test_training_leaves_torch_as_it_found_it():
    threads = torch.get_num_threads()
    train(*problem((4, 6, 1), 30), Schedule(epochs=2))
    assert torch.get_num_threads() == threads
    assert np.float32(1e-30) * np.float32(1e-10) > 0


def test_long_runs_show_progress(monkeypatch, capsys):
    clock = itertools.count()
    monkeypatch.setattr("tqdm.std.time", lambda: next(clock))
    monkeypatch.setattr("potential_info.engine.updaters.EFFORT", 0)  # as on a large table, each update is a run
    train(*problem((4, 6, 1), 30), Schedule(epochs=19), verbose=True)
    assert "Training:  50%" in capsys.readouterr().err
