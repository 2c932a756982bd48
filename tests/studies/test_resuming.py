"""A study gives the same numbers from a cache, after a kill, and on a cluster."""

import os
import runpy
import shutil
import signal
import subprocess
import sys
import threading
from dataclasses import replace
from pathlib import Path

import joblib
import pandas as pd
import pytest
import sklearn
from distributed import Client, LocalCluster
from pandas.testing import assert_frame_equal
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import potential_info as pi
from potential_info.studies import PROTOCOLS, compare
from potential_info.studies.cache import fingerprint, run_all

SHORT = replace(PROTOCOLS["2018"], layers=2, steps=2, epochs=10)

SCRIPT = """
import os, signal, sys
from dataclasses import replace
import potential_info as pi

def fade(weights, layer, step):
    if layer.index == 0 and step.number == 1:
        print("training", layer.count - 1, flush=True)
    if os.environ.get("DIE") and layer.count == 4 and step.number == 2:
        os.kill(os.getpid(), signal.SIGKILL)
    return 0.9

def study(cache):
    protocol = replace(pi.studies.PROTOCOLS["2018"], steps=3, epochs=10)
    X, y = pi.datasets.load("crabs")
    return pi.studies.compare(X, y, {"fade": fade}, protocol, [1, 2, 3, 4], runs=3, cache=cache)

if __name__ == "__main__":
    study(sys.argv[1]).to_pickle(sys.argv[2])
"""


@pytest.mark.slow
def test_a_killed_study_resumes(tmp_path):
    script, result = tmp_path / "study.py", tmp_path / "result.pickle"
    script.write_text(SCRIPT)
    command = [sys.executable, script, tmp_path / "cache", result]
    killed = subprocess.run(command, env=os.environ | {"DIE": "1"}, capture_output=True, text=True)
    assert killed.returncode == -signal.SIGKILL and not result.exists()
    resumed = subprocess.run(command, capture_output=True, text=True, check=True)
    assert resumed.stdout.splitlines() == ["training 3", "training 4"]
    assert_frame_equal(pd.read_pickle(result), runpy.run_path(script)["study"](None), check_exact=True)


@pytest.mark.slow
def test_two_dask_workers_give_the_same_numbers(tmp_path):
    def signed(weights, layer, step):
        (tmp_path / str(os.getpid())).touch()
        return 0.9

    def study(cache=None):
        methods = {"with": pi.SupposedMutualInformation(), "signed": signed}
        return compare(*pi.datasets.load("crabs"), methods, SHORT, range(1, 5), runs=3, cache=cache)

    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as client,
        joblib.parallel_config(backend="dask"),
    ):
        spread, workers = study(tmp_path / "cache"), set(client.run(os.getpid).values())
    trained_in = {int(file.name) for file in tmp_path.glob("[0-9]*")}
    assert len(workers - {os.getpid()}) == 2 and trained_in and trained_in <= workers
    assert len(list((tmp_path / "cache").iterdir())) == 10
    assert_frame_equal(spread, study(), check_exact=True)


@pytest.mark.parametrize("backend", ["sequential", "threading", "loky", "multiprocessing"])
@pytest.mark.slow
def test_every_backend_gives_the_same_numbers_under_pandas_output(backend, tmp_path):
    X, y = pi.datasets.load("crabs")
    methods = {"rule": lambda weights, layer, step: 0.9, "ours": pi.PotentialClassifier()}
    by_name = make_column_transformer(("passthrough", ["FL", "RW"]))
    plain = {"named": make_pipeline(by_name, StandardScaler(), LogisticRegression())}
    by_new_name = make_column_transformer(("passthrough", ["passthrough__FL", "passthrough__RW"]))
    needs_pandas = {"named": make_pipeline(by_name, StandardScaler(), by_new_name, LogisticRegression())}
    expected = compare(X, y, methods | plain, SHORT, runs=1)
    with sklearn.config_context(transform_output="pandas"), joblib.parallel_config(backend, n_jobs=2):
        table = compare(X, y, methods | needs_pandas, SHORT, runs=1, cache=tmp_path)
    assert_frame_equal(table, expected, check_exact=True)
    assert len(list(tmp_path.iterdir())) == 5


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: b"not a pickle",
        lambda content: content[:-40],
        lambda content: content[:50] + bytes([content[50] ^ 1]) + content[51:],  # it loads, with a wrong result
    ],
)
def test_only_a_damaged_entry_is_computed_again(damage, tmp_path):
    jobs = [100, 101]
    first = run_all(os.urandom, jobs, tmp_path)
    entry = next(file for file in tmp_path.iterdir() if first[0] in file.read_bytes())
    entry.write_bytes(damage(entry.read_bytes()))
    again = run_all(os.urandom, jobs, tmp_path)
    assert again[0][:20] != first[0][:20] and again[1] == first[1]
    assert run_all(os.urandom, jobs, tmp_path) == again


@pytest.mark.slow
def test_the_key_survives_a_restart_and_sees_the_source_in_subfolders(tmp_path):
    shutil.copytree(Path(pi.__file__).parent, tmp_path / "potential_info", ignore=shutil.ignore_patterns("__pycache__"))
    source = f"""import dataclasses, torch
from {fingerprint.__module__} import fingerprint
@dataclasses.dataclass
class Rule:
    k: torch.Tensor
    def __call__(self, name): return self.k * (name in {{"a", "b", "c", "d", "e"}})
print(fingerprint(Rule(torch.ones(2))))"""

    def key(hash_seed):
        environment = os.environ | {"PYTHONHASHSEED": hash_seed}
        return subprocess.check_output([sys.executable, "-c", source], cwd=tmp_path, env=environment)

    before = key("1")
    assert key("2") == before
    (tmp_path / "potential_info" / "web" / "added.py").write_text("k = 1")
    assert key("1") != before


def test_the_key_covers_the_data_and_every_setting(tmp_path):
    X, y = pi.datasets.load("crabs")
    same = {"X": X, "y": y, "methods": {"a": pi.CostControl()}, "protocol": SHORT, "runs": 2, "baselines": ()}
    first = compare(**same, cache=tmp_path)
    assert_frame_equal(compare(**same | {"X": X.copy()}, cache=tmp_path, n_jobs=1), first)
    changes = [
        {"X": X.assign(FL=X.FL.mask(X.index == 7, 1.0))},
        {"y": y[::-1]},
        {"methods": {"a": pi.CostControl(theta2=0.06)}},
        {"protocol": replace(SHORT, patience=7)},
        {"layers": [3]},
        {"runs": 3},
        {"random_state": 1},
        {"device": "cpu"},
    ]
    for count, change in enumerate(changes, 2):
        compare(**same | change, cache=tmp_path)
        assert len(list(tmp_path.iterdir())) == count, change


def defined(source):
    space = {"__name__": "__main__"}
    exec("import dataclasses, functools, torch\n" + source, space)
    return space["rule"]


@pytest.mark.parametrize(
    "source",
    [
        "def rule(w, layer, step): return VALUE",
        "rule = lambda w, layer, step, k=VALUE: k",
        "K = {'k': torch.tensor(VALUE)}\ndef rule(w, layer, step): return [K[name] for name in 'k'][0]",
        "def inner(n): return inner(n - 1) if n else VALUE\ndef rule(w, layer, step): return inner(2)",
        "rule = (lambda k: lambda w, layer, step: k)(VALUE)",
        "rule = functools.partial(lambda k, w, layer, step: k, VALUE)",
        "@torch.no_grad()\ndef rule(w, layer, step): return VALUE",
        "@functools.cache\ndef k(): return VALUE\ndef rule(w, layer, step): return k()",
        "@dataclasses.dataclass(frozen=True)\nclass R:\n  k: int\n  def __call__(*_): return VALUE\nrule = R(1)",
        "class A:\n  @property\n  def k(self): return VALUE\nclass B(A):\n  def f(s): return super().k\nrule = B().f",
        "class A:\n  @torch.no_grad()\n  def f(s): return s.k\na = A()\na.k = VALUE\nrule = a.f",
        "class A:\n  @functools.cached_property\n  def k(s): return VALUE\nrule = A()",
        "import numpy\nK = numpy.array([VALUE, 'k'], object)\ndef rule(w, layer, step): return K[0]",
        "class A:\n  __slots__ = ('x',)\n  @staticmethod\n  def __call__(*_): return VALUE\nrule = A()",
    ],
)
def test_the_key_follows_the_users_code_but_not_its_place(source):
    half, moved, other = source.replace("VALUE", "0.5"), "\n\n", source.replace("VALUE", "0.9")
    assert fingerprint(defined(half)) == fingerprint(defined(moved + half)) != fingerprint(defined(other))


@pytest.mark.parametrize(
    "source", ["import my_rules\ndef rule(*_): return my_rules.k()", "from my_rules import k as rule"]
)
def test_the_key_follows_an_imported_module(source, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    keys = set()
    for value in ("0.5", "0.75"):
        (tmp_path / "my_rules.py").write_text(f"def k(): return {value}")
        keys.add(fingerprint(defined(source)))
        del sys.modules["my_rules"]
    assert len(keys) == 2


def test_what_cannot_be_cached_says_so():
    lock = threading.Lock()
    with pytest.raises(ValueError, match="cache=None"):
        fingerprint(lambda: lock)
