"""What every benchmark shares: a timer, and the table that the docs include."""

import os
import platform
import time
from collections.abc import Callable
from pathlib import Path

import pandas as pd

RESULTS = Path(__file__).parent / "results"


def best_time(work: Callable[[], object], repeats: int = 3) -> float:
    """The shortest of several runs, in seconds. Warm the code up first."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def hardware() -> str:
    from llvmlite.binding import get_host_cpu_name

    return f"{os.cpu_count()} cores ({get_host_cpu_name()}), {platform.system()}, Python {platform.python_version()}"


def publish(name: str, *parts: pd.DataFrame | str) -> None:
    """Print tables and sentences, and write them to `results/<name>.md` with the command and the hardware."""
    blocks = [p if isinstance(p, str) else p.to_markdown(index=False, disable_numparse=True) for p in parts]
    text = "\n\n".join([*blocks, f"Measured by `make bench-{name}` on {hardware()}."]) + "\n"
    RESULTS.mkdir(exist_ok=True)
    (RESULTS / f"{name}.md").write_text(text, encoding="utf-8")
    print(text)
