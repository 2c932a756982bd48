"""`potential-info predict` beside a script that only reads the same file with pandas: whole processes."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from harness import CORES, TIMES, at_most, judged, on_cores, publish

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
COPIES_AND_RUNS = {1: 3, 225: 2, 675: 2}
SAVED = {"model": 3, "card": 0.2}  # the most MB that each file should take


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
        saved: (COMMAND, "predict", folder / saved, table, "--out", folder / "out.csv") for saved in SAVED
    }
    turns = [[process(*command) for command in commands.values()] for _ in range(runs)]
    best = dict(zip(commands, map(min, zip(*turns, strict=True)), strict=True))
    line = {"Rows": f"{len(rows.splitlines()) * copies:,}", "File, MB": f"{table.stat().st_size / 2**20:.1f}"}
    for name, (seconds, _) in best.items():
        line[f"{name}, s"] = f"{seconds:.2f}" + f" ({seconds / best['pandas'][0]:.1f}×)" * (name != "pandas")
    line |= {f"{name}, MB": f"{memory:,.0f}" for name, (_, memory) in best.items()}
    return line | {saved: best[saved][0] / best["pandas"][0] for saved in SAVED}


def main():
    with tempfile.TemporaryDirectory() as name:
        subprocess.run([sys.executable, "-c", PREPARE, name], check=True)
        found = pd.DataFrame([compare(Path(name), *each) for each in COPIES_AND_RUNS.items()])
        sizes = {saved: Path(name, saved).stat().st_size / 1e6 for saved in SAVED}
    times = [
        at_most(f"A {each}'s time over pandas' {on_cores(CORES)}, at worst", found[each].max(), 4, TIMES)
        for each in SAVED
    ]
    files = [at_most(f"The {each}'s file, MB", sizes[each], most) for each, most in SAVED.items()]
    publish("predict", judged(*times, *files), found.drop(columns=list(SAVED)))


if __name__ == "__main__":
    main()
