"""What every benchmark shares: a timer, targets, and the tables that the docs include."""

import os
import platform
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import pandas as pd

RESULTS = Path(__file__).parent / "results"
CORES = os.cpu_count()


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

    return f"{CORES} cores ({get_host_cpu_name()}), {platform.system()}, Python {platform.python_version()}"


class Target(NamedTuple):
    """A figure beside the bound that it should keep."""

    measure: str
    figure: str
    target: str
    verdict: str


def _target(measure: str, figure: float, relation: str, bound: float, met: bool, layout: str) -> Target:
    shown = layout.format(figure), f"{relation}\N{NO-BREAK SPACE}{layout.format(bound)}"
    return Target(measure, *shown, "met" if met else "**missed**")


def at_most(measure: str, figure: float, bound: float, layout: str = "{:.3f}") -> Target:
    return _target(measure, figure, "≤", bound, figure <= bound, layout)


def at_least(measure: str, figure: float, bound: float, layout: str = "{:.3f}") -> Target:
    return _target(measure, figure, "≥", bound, figure >= bound, layout)


SHARE, TIMES, SECONDS, COUNT = "{:.1%}", "{:,.1f}×", "{:.2f}\N{NO-BREAK SPACE}s", "{:,.0f}"


def on_cores(cores: int) -> str:
    """What stands beside a peer's name."""
    return f"({cores} core{'s' * (cores > 1)})"


def judged(*targets: Target) -> pd.DataFrame:
    return pd.DataFrame(targets).rename(columns=str.capitalize)


def formatted(table: pd.DataFrame, layout: str) -> pd.DataFrame:
    """The table with its fractional numbers as text, and blanks for those that are missing."""
    fractions = table.select_dtypes(float).map(layout.format, na_action="ignore").astype(object).fillna("")
    return table.assign(**fractions)


def publish(name: str, *parts: pd.DataFrame | str) -> None:
    """Print tables and sentences, and write them to `results/<name>.md` with the command and the hardware."""
    blocks = [p if isinstance(p, str) else p.to_markdown(index=False, disable_numparse=True) for p in parts]
    text = "\n\n".join([*blocks, f"Measured by `make bench-{name}` on {hardware()}."]) + "\n"
    RESULTS.mkdir(exist_ok=True)
    (RESULTS / f"{name}.md").write_text(text, encoding="utf-8")
    print(text)
