"""How quickly the explorer draws a step, and the playground retrains."""

import shutil
from collections.abc import Iterator

import numpy as np
import pandas as pd
from harness import SECONDS, at_most, best_time, formatted, judged, publish
from playwright.sync_api import Page, sync_playwright

import potential_info as pi
from potential_info.engine.objective import Rows, initial_parameters
from potential_info.engine.training import Schedule, train
from potential_info.explorer.widget import LIVE_BUDGET, Explorer
from potential_info.history import History
from potential_info.networks import Architecture
from potential_info.playground import METHODS, Playground

TEN_LAYERS = (10, *[10] * 10, 1)
CASES = {
    "Ten hidden layers of 10": (TEN_LAYERS, 1, {}),
    "The same, two models": (TEN_LAYERS, 2, {}),
    "300 inputs": ((300, 16, 16, 16, 1), 1, {}),
    "2,400 inputs (300 columns of 8 pieces)": ((2400, 16, 16, 16, 1), 1, {}),
    "Three layers of 128, one enlarged": ((30, 128, 128, 128, 1), 1, {"layer": 2}),
    "300 inputs and three layers of 128, compressed": ((300, 128, 128, 128, 1), 1, {"view": "compressed"}),
}

# Each move starts as a frame begins. A message posted in it arrives once that frame has been laid out and painted.
DRAG = """async slider => {
    const times = [];
    for (let move = 0; move < 60; move++) {
        await new Promise(requestAnimationFrame);
        const start = performance.now(), channel = new MessageChannel();
        slider.value = move % (Number(slider.max) + 1);
        slider.dispatchEvent(new Event("input"));
        await new Promise(done => { channel.port1.onmessage = done; channel.port2.postMessage(0); });
        times.push(performance.now() - start);
    }
    return times;
}"""


def history_of(sizes: tuple[int, ...]) -> History:
    rng = np.random.default_rng(0)
    x, architecture = rng.normal(size=(200, sizes[0])), Architecture(sizes)
    start, schedule = initial_parameters(architecture, 4, rng), Schedule(pi.CostControl(), steps=20, epochs=5)
    return train(architecture, start, x, x[:, :1] > 0, Rows.of([range(200)] * 4), schedule)


def explorers() -> Iterator[tuple[str, Explorer]]:
    for case, (sizes, models, settings) in CASES.items():
        yield case, pi.explore(*[history_of(sizes)] * models, **settings)
    credit = pi.PotentialClassifier(random_state=0).fit(*pi.datasets.load("credit"))
    yield "The default model of `credit`", pi.explore(credit)
    yield (
        "Its teams “sparse” and “smooth”, side by side",
        pi.explore(credit, credit, team="sparse", other_team="smooth"),
    )
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(30_000, 100))).add_prefix("x")
    X["postcode"] = [f"P{row % 5000}" for row in range(len(X))]
    wide = pi.PotentialRegressor(hidden=(32, 32), steps=10, epochs=0.2, n_networks=2, random_state=0)
    yield "100 columns of numbers and one of 5,000 levels", pi.explore(wide.fit(X, X["x0"] + rng.normal(size=len(X))))


def drawing(page: Page, case: str, explorer: Explorer) -> dict[str, object]:
    page.set_content("<!doctype html>" + explorer.to_html(LIVE_BUDGET))
    times = page.get_by_role("slider", name="Step").evaluate(DRAG)
    return {"Model": case, "Median step, ms": np.median(times), "Slowest of 60, ms": max(times)}


def retraining(playground: Playground, method: str) -> dict[str, object]:
    playground.method.value, row = method, {"Method": method}
    for depth in (4, 10):
        playground.depth.value = depth
        row[f"Depth {depth}, s"] = best_time(lambda: playground.retrain(0))
    return row


if __name__ == "__main__":
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1200, "height": 2400})  # tall enough to paint every view
        steps = pd.DataFrame([drawing(page, *case) for case in explorers()])
    playground = Playground(*pi.datasets.load("wholesale"))
    retrains = pd.DataFrame([retraining(playground, method) for method in METHODS])
    publish(
        "explorer",
        judged(
            at_most("The median step of the slowest model, ms", steps["Median step, ms"].max(), 50, "{:.0f}"),
            at_most("The slowest retrain", retrains.drop(columns="Method").max(axis=None), 1, SECONDS),
        ),
        "From a move of the explorer's slider to the end of its frame's layout and paint, in headless Chromium:",
        formatted(steps, "{:.1f}"),
        "A retrain of the playground on `wholesale`: four networks and logistic regression, scored and packed for the "
        "browser. Best of three.",
        formatted(retrains, "{:.2f}"),
    )
