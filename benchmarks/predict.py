"""`potential-info predict` beside a script that only reads the same file with pandas: whole processes."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from harness import publish

COMMAND = str(Path(sys.executable).with_name("potential-info"))
ONLY_READ = "import sys, pandas as pd; pd.read_csv(sys.argv[1])"
# In a process of its own, because a child's peak memory starts from its parent's.
PREPARE = """
import sys, potential_info as pi
X, y = pi.datasets.load("credit")
model = pi.PotentialClassifier(random_state=0, verbose=False).fit(X, y)
model.save(f"{sys.argv[1]}/model")
model.compress().save(f"{sys.argv[1]}/card")
X.to_csv(f"{sys.argv[1]}/credit.csv", index=False)
"""
COPIES_AND_RUNS = {1: 2, 225: 1, 675: 1}


def process(*command):
    """Seconds, and peak memory in MB."""
    start, child = time.perf_counter(), subprocess.Popen(command, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, command
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def compare(folder, copies, runs):
    names, rows = (folder / "credit.csv").read_bytes().split(b"\n", 1)
    with (table := folder / "long.csv").open("wb") as file:
        file.writelines([names, b"\n", *[rows] * copies])
    commands = {"pandas": (sys.executable, "-c", ONLY_READ, table)} | {
        saved: (COMMAND, "predict", folder / saved, table, "--out", folder / "out.csv") for saved in ("model", "card")
    }
    turns = [[process(*command) for command in commands.values()] for _ in range(runs)]
    best = dict(zip(commands, map(min, zip(*turns, strict=True)), strict=True))
    line = {"Rows": f"{len(rows.splitlines()) * copies:,}", "File, MB": f"{table.stat().st_size / 2**20:.1f}"}
    for name, (seconds, _) in best.items():
        line[f"{name}, s"] = f"{seconds:.2f}" + f" ({seconds / best['pandas'][0]:.1f}×)" * (name != "pandas")
    return line | {f"{name}, MB": f"{memory:,.0f}" for name, (_, memory) in best.items()}


def main():
    with tempfile.TemporaryDirectory() as name:
        subprocess.run([sys.executable, "-c", PREPARE, name], check=True)
        publish("predict", pd.DataFrame([compare(Path(name), *each) for each in COPIES_AND_RUNS.items()]))


if __name__ == "__main__":
    main()
