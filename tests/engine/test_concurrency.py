"""A fit gives the usual result beside other fits, in other processes, and after an interrupted one."""

import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone
from threadpoolctl import threadpool_info, threadpool_limits

import potential_info as pi

X, y = pi.datasets.load("crabs")
MODELS = [pi.PotentialClassifier(n_networks=8, steps=6, random_state=seed) for seed in range(4)]


@pytest.fixture(scope="module")
def usual():
    """What each of `MODELS` predicts when it is fitted alone."""
    return [clone(model).fit(X, y).predict_proba(X) for model in MODELS]


def test_fits_in_several_threads(usual):
    together = threading.Barrier(len(MODELS))

    def fit(model):
        together.wait(60)
        return clone(model).fit(X, y).predict_proba(X)

    with ThreadPoolExecutor(len(MODELS)) as pool:
        assert_array_equal(list(pool.map(fit, MODELS)), usual)


def test_a_fit_holds_numpy_to_one_thread_and_lets_it_go():
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    def watch(weights, layer, step):
        seen.update(threads())
        return 1.0

    seen = set()
    with threadpool_limits(2, "blas"), ThreadPoolExecutor(3) as pool:
        pi.PotentialClassifier(watch, steps=2).fit(X, y)
        assert seen == {1}
        list(pool.map(lambda model: clone(model).fit(X, y), MODELS))
        assert threads() == {2}


def test_threads_share_a_model_and_a_file(usual, tmp_path):
    model = clone(MODELS[0]).fit(X, y)

    def use(_):
        model.save(tmp_path / "model.pinfo")
        return [model.predict_proba(X), pi.load(tmp_path / "model.pinfo").predict_proba(X)]

    with ThreadPoolExecutor(4) as pool:
        assert_array_equal(list(pool.map(use, range(12))), [[usual[0]] * 2] * 12)


@pytest.mark.slow
def test_fits_in_joblib_workers(usual):
    fitted = joblib.Parallel(2)(joblib.delayed(clone(model).fit)(X, y) for model in MODELS)
    assert_array_equal([model.predict_proba(X) for model in fitted], usual)


SESSION = """
import multiprocessing, signal, numpy, potential_info as pi

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
X, y = pi.datasets.load("crabs")
model = pi.PotentialClassifier(n_networks=8, steps=6, random_state=0)

def fit():
    return model.fit(X, y).predict_proba(X)

def announce(weights, layer, step):
    if (step.number, layer.index) == (1, 0):
        print("training", flush=True)
    return 1.0

results = [fit()]
with multiprocessing.get_context("fork").Pool(1) as pool:
    results.append(pool.apply_async(fit).get(60))
try:
    model.set_params(method=announce, epochs=10**9, validation=0).fit(X, y)
except KeyboardInterrupt:
    results.append(model.predict_proba(X))
model.set_params(method=None, epochs=None, validation=pi.PotentialClassifier().validation)
numpy.save("results.npy", [*results, fit()])
"""


def test_a_process_with_busy_threads_forks_and_survives_ctrl_c(usual, tmp_path):
    threads = os.environ | {"NUMBA_NUM_THREADS": "2", "OMP_NUM_THREADS": "2"}
    with subprocess.Popen(
        [sys.executable, "-c", SESSION], cwd=tmp_path, env=threads, stdout=subprocess.PIPE
    ) as session:
        try:
            assert session.stdout.readline() == b"training\n"
            with pytest.raises(subprocess.TimeoutExpired):
                session.wait(0.3)
            session.send_signal(signal.SIGINT)
            assert session.wait(60) == 0  # the fit would take days
        finally:
            session.kill()
    first, forked, interrupted, again = np.load(tmp_path / "results.npy")
    assert_array_equal([first, forked, interrupted, again], [usual[0]] * 4)
