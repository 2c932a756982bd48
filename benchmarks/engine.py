"""Thirty tanh networks trained by full-batch Adam: our public `fit` beside the other ways to do the same work.

Then one update with a first layer by lookup, beside the same update on the dense inputs."""

import itertools
import os
import subprocess
import sys
import tempfile
import time
import warnings
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import pandas as pd
import torch
from harness import CORES, SECONDS, at_least, at_most, best_time, formatted, judged, on_cores, publish
from joblib import Parallel, delayed
from sklearn.neural_network import MLPClassifier

import potential_info as pi
from potential_info.engine import training
from potential_info.engine.lookup import Basis, Cells
from potential_info.engine.objective import Rows, initial_parameters
from potential_info.networks import Architecture

NETWORKS = 30
# Rows, inputs, hidden widths and epochs. The 2022 paper's runs have 70 rows and 2,000 epochs.
CASES = [
    (70, 6, (10,) * 4, 2000),
    (70, 6, (10,) * 10, 2000),
    (256, 7, (10,) * 5, 2000),
    (7_500, 8, (10,) * 5, 200),
    (100_000, 8, (10,) * 5, 40),
    (70, 30, (32, 32), 2000),
    (256, 30, (32, 32), 2000),
    (7_500, 30, (32, 32), 200),
    (70, 30, (64, 64), 1000),
    (256, 30, (64, 64), 500),
    (7_500, 30, (64, 64), 60),
    (256, 30, (128, 128), 200),
    (20_000, 30, (128, 128), 20),
]
LEADS = {10: 5, 32: 4, 64: 2, 128: 1}  # the target for each width
LARGE = 1_000  # rows
LOOKUP_CASES = [(12, 17), (30, 17), (30, 33), (12, 65), (10, 101)]  # columns, and the inputs of each


def ours(x, y, hidden, epochs):
    settings = {"basis": "linear", "validation": 0, "batch_size": None, "steps": 1, "learning_rate": 1e-3}
    pi.PotentialClassifier(
        pi.Conventional(),
        hidden=hidden,
        activation="tanh",
        n_networks=NETWORKS,
        epochs=epochs,
        verbose=False,
        **settings,
    ).fit(x, y)


def our_training(x, y, hidden, epochs):
    """Only what the peers do: no encoding, explanation or card."""
    architecture = Architecture((x.shape[1], *hidden, 1), "tanh", "logistic")
    stack = initial_parameters(architecture, NETWORKS, np.random.default_rng(0))
    rows = Rows.of([np.arange(len(x))] * NETWORKS)
    training.train(architecture, stack, x, y[:, None], rows, training.Schedule(epochs=epochs))


def start(x, hidden):
    rng = np.random.default_rng(0)
    shapes = itertools.pairwise((x.shape[1], *hidden, 1))
    return [rng.normal(0, i**-0.5, (NETWORKS, rows, o)).astype("f") for i, o in shapes for rows in (i, 1)]


def batched_torch(x, y, hidden, epochs):
    parameters = [torch.tensor(p, requires_grad=True) for p in start(x, hidden)]
    x, y = torch.tensor(x).expand(NETWORKS, -1, -1), torch.tensor(y).float().expand(NETWORKS, -1)
    adam = torch.optim.Adam(parameters, fused=True)
    for _ in range(epochs):
        z = x
        for i in range(0, len(parameters), 2):
            z = torch.baddbmm(parameters[i + 1], z.tanh() if i else z, parameters[i])
        adam.zero_grad()
        (NETWORKS * torch.nn.functional.binary_cross_entropy_with_logits(z[..., 0], y)).backward()
        adam.step()


@partial(jax.jit, static_argnums=3)
def jax_stack(stack, x, y, epochs):
    def loss(parameters):
        z = x
        for i in range(0, len(parameters), 2):
            z = (jnp.tanh(z) if i else z) @ parameters[i] + parameters[i + 1]
        return jnp.mean(jnp.logaddexp(0, z[:, 0]) - y * z[:, 0])

    def update(state, t):
        p, m, v = state
        g = jax.grad(loss)(p)
        m = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, m, g)
        v = jax.tree.map(lambda v, g: 0.999 * v + 0.001 * g * g, v, g)
        rate = 1e-3 * jnp.sqrt(1 - 0.999**t) / (1 - 0.9**t)
        return (jax.tree.map(lambda p, m, v: p - rate * m / (jnp.sqrt(v) + 1e-8), p, m, v), m, v), None

    def one(p):
        zeros = jax.tree.map(jnp.zeros_like, p)
        return jax.lax.scan(update, (p, zeros, zeros), jnp.arange(1.0, epochs + 1))[0][0]

    return jax.vmap(one)(stack)


def with_jax(x, y, hidden, epochs):
    jax.block_until_ready(jax_stack(start(x, hidden), x, y.astype("f"), epochs))


def one_mlp(x, y, hidden, epochs):
    warnings.simplefilter("ignore")
    MLPClassifier(
        hidden, "tanh", alpha=0, batch_size=len(x), max_iter=epochs, shuffle=False, n_iter_no_change=epochs
    ).fit(x, y)


def scikit_learn(x, y, hidden, epochs):
    Parallel(-1)(delayed(one_mlp)(x, y, hidden, epochs) for _ in range(NETWORKS))


def compile_seconds():
    script = (
        "import time, numpy as np, potential_info as pi\n"
        "model = pi.PotentialRegressor(steps=1, verbose=False); x = np.eye(20)\n"
        "start = time.perf_counter(); model.fit(x, x[0]); print(time.perf_counter() - start)"
    )
    with tempfile.TemporaryDirectory() as cache:
        run = partial(subprocess.check_output, [sys.executable, "-W", "ignore", "-c", script])
        return [float(run(env=os.environ | {"NUMBA_CACHE_DIR": cache})) for _ in range(2)]


def update_seconds(x):
    """One update of one 32×32 ReLU network on 256 rows, on one core, the training loop's own time included."""
    rng, networks, batches, epochs = np.random.default_rng(0), 8, len(x) // 256, 4
    architecture = Architecture((x.shape[1], 32, 32, 1), "relu", "squared")
    stack, y = initial_parameters(architecture, networks, rng), rng.normal(size=(len(x), 1))
    schedule = training.Schedule(steps=5, epochs=epochs, batch_size=256)
    run = training.start(architecture, stack, x, y, Rows.of([range(len(x))] * networks), schedule, rng=0, n_jobs=1)
    return best_time(run.step, schedule.steps) / (networks * batches * epochs)


def lookup_line(columns, inputs):
    ramps = np.tri(inputs + 1, inputs, -1)
    basis = Basis.of([np.diff(ramps - ramps.mean(0), axis=0, prepend=0)] * columns)
    cells = Cells(np.random.default_rng(0).uniform(0, inputs, (4096, columns)), basis)
    dense, lookup = update_seconds(cells.dense()), update_seconds(cells)
    return {
        "Columns × inputs each": f"{columns} × {inputs}",
        "Dense": f"{dense * 1e6:.0f}",
        "Lookup": f"{lookup * 1e6:.0f}",
        "Gain": f"{dense / lookup:.1f}×",
    }


OURS = {"Our `fit`": ours, "Our training": our_training}
PEERS = {"torch": batched_torch, "JAX": with_jax, "scikit-learn": scikit_learn}


def epoch_seconds(fit, x, y, hidden, epochs):
    if fit is with_jax:
        jax_stack.lower(start(x, hidden), x, y.astype("f"), epochs).compile()
    else:
        fit(x, y, hidden, 1)  # warm up
    time.sleep(0.2)  # let the last library's threads fall asleep
    work = partial(fit, x, y, hidden, epochs)
    first = best_time(work, 1)
    return min(first, best_time(work, 2) if first < 4 else first) / epochs


def measure(rows, inputs, hidden, epochs, sgemm):
    x = np.random.default_rng(0).normal(size=(rows, inputs)).astype("f")
    y = (x[:, 0] + x[:, 1] * x[:, 2] > 0).astype(int)
    times = {name: epoch_seconds(fit, x, y, hidden, epochs) for name, fit in (OURS | PEERS).items()}
    sizes, fastest = (inputs, *hidden, 1), min(times[name] for name in PEERS)
    flops = 2 * NETWORKS * rows * (3 * np.dot(sizes[:-1], sizes[1:]) - inputs * hidden[0])
    print(rows, hidden, times, flush=True)
    return (
        {"Rows": rows, "Layers": f"{inputs}, {len(hidden)}×{hidden[0]}, 1", "Epochs": epochs, "width": hidden[0]}
        | {name: f"{time * 1e3:,.{3 if time < 1e-3 else 2}f}" for name, time in times.items()}
        | {"Lead of `fit`": fastest / times["Our `fit`"], "Of training": fastest / times["Our training"]}
        | {"sgemm": flops / times["Our training"] / sgemm}
    )


def targets(found):
    for width, lines in found.groupby("width"):
        for name, column in {"`fit`": "Lead of `fit`", "training alone": "Of training"}.items():
            measure = f"Width {width}, {name}: lead over the fastest peer {on_cores(CORES)}"
            yield at_least(measure, lines[column].min(), LEADS[width], "{:.2f}×")
    for width, shares in found[found["Rows"] > LARGE].groupby("width")["sgemm"]:
        yield at_least(f"Width {width}: share of sgemm's rate, on large tables", shares.min(), 0.7, "{:.0%}")


def main():
    warnings.simplefilter("ignore")
    square = np.ones((2048, 2048), "f")
    sgemm = 2 * 2048**3 / best_time(lambda: square @ square, 10)
    found = pd.DataFrame([measure(*case, sgemm) for case in CASES])
    cold, cached = compile_seconds()
    publish(
        "engine",
        judged(*targets(found), at_most("The first fit on a machine, compiling included", cold, 10, SECONDS)),
        "Each figure is the worst line below, where times are milliseconds an epoch. "
        f"NumPy's sgemm ran at {sgemm / 1e9:.0f} GFLOP/s. The first fit in a later process took {cached:.1f} s.",
        formatted(found.drop(columns=["width", "sgemm"]), "{:.2f}×"),
        "Microseconds for one update of a 32×32 ReLU network on 256 rows, on one core, with dense ramps and by lookup:",
        pd.DataFrame([lookup_line(*case) for case in LOOKUP_CASES]),
    )


if __name__ == "__main__":
    main()
