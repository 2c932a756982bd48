"""Small histories to explore, and ways to read back what the explorer drew."""

from urllib.parse import urlsplit

import numpy as np
from numpy.testing import assert_allclose
from playwright.sync_api import expect

from potential_info.assimilation import SupposedMutualInformation
from potential_info.engine.objective import Rows, initial_parameters
from potential_info.engine.training import Schedule, train
from potential_info.networks import Architecture

NAMES = ["</script><script>alert(1)</script>", "$a$ <!-- {{ b }}", "売上高", "W" * 80, "<img src=x onerror=alert(2)>"]
RULE = SupposedMutualInformation()

PIXELS = """canvases => canvases.map(canvas => [canvas.height, canvas.width,
    Array.from(canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data)])"""


def watched_tab(browser, outside):
    """A tab that fails its test if a script throws, a dialog opens, or anything is asked of another machine."""
    errors = []

    def refuse(route):
        outside.append(route.request.url)
        route.abort()

    context = browser.new_context(viewport={"width": 1200, "height": 900})
    context.route(lambda url: urlsplit(url).hostname not in (None, "127.0.0.1"), refuse)
    tab = context.new_page()
    tab.on("pageerror", lambda error: errors.append(error.stack or error.message))
    tab.on("dialog", lambda dialog: (errors.append(f"{dialog.type}: {dialog.message}"), dialog.dismiss()))
    yield tab
    context.close()
    assert not errors, f"Script errors: {errors}"
    assert not outside, f"Outside requests: {outside}"


def trained(sizes, steps=6, networks=3, method=RULE, epochs=15):
    rng = np.random.default_rng(0)
    x, architecture = (
        rng.normal(size=(120, sizes[0])),
        Architecture(sizes, output="logistic" if sizes[-1] == 1 else "softmax"),
    )
    y = x[:, -1:] > 0 if sizes[-1] == 1 else np.eye(sizes[-1])[x[:, : sizes[-1]].argmax(1)]
    start = initial_parameters(architecture, networks, rng)
    rows, validation = (Rows.of([range(first, 120, 2)] * networks) for first in (0, 1))
    schedule = Schedule(method, steps=steps, epochs=epochs)
    return train(architecture, start, x, y, rows, schedule, validation=validation)


def layers_at(history, frame, network=0, assimilated=False):
    return [w[frame, network] for w in history.weights(assimilated)]


def drawn(canvases):
    """Each canvas as an `(out, in)` matrix in [-1, 1]: opacity is the size, and orange is negative."""
    images = [np.reshape(data, (height, width, 4)) for height, width, data in canvases.evaluate_all(PIXELS)]
    return [(np.where(rgba[..., 0] > rgba[..., 2], -1, 1) * rgba[..., 3] / 255).T for rgba in images]


def assert_shows(panel, layers, inputs=slice(None)):
    """The pixels of every layer in `panel` are those of `layers`. `inputs` is the order that they are listed in."""
    pictures = drawn(panel.locator(".layer canvas"))
    wanted = [w / np.abs(w).max() for w in layers]
    for picture, w in zip(pictures, [wanted[0][:, inputs], *wanted[1:]], strict=True):
        assert_allclose(picture, w, atol=0.005)


def slide(explorer, step):
    explorer.get_by_role("slider", name="Step").fill(str(step))
    expect(explorer.locator(".step")).to_contain_text(f"Step {step} of")


def assert_steps(explorer, history, network=0):
    """Moving the slider draws the history's weights, and the inputs are named as text."""
    for step in (1, 4):
        slide(explorer, step)
        assert_shows(explorer, layers_at(history, step, network))
    assert explorer.locator(".bars .name").all_text_contents() == NAMES
