"""The explorer in Chromium: each control, then each place where it is shown. The site is in test_site.py."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from dataclasses import replace

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbconvert import HTMLExporter
from numpy.testing import assert_allclose
from playwright.sync_api import expect
from screen import NAMES, assert_shows, assert_steps, drawn, layers_at, slide, trained, watched_tab

import potential_info as pi

SLOW = 60_000  # milliseconds, for a kernel on a busy machine
OVERFLOWING = """root => [root, ...root.querySelectorAll("article, section, h3, h4, .name, .layer, .switcher button")]
    .filter(e => e.scrollWidth > e.clientWidth + 1 || e.getBoundingClientRect().right > innerWidth)
    .map(e => e.outerHTML.slice(0, 80))"""


def show(page, *models, budget=5_000_000, **arguments):
    page.set_content("<!doctype html>" + pi.explore(*models, **arguments).to_html(budget))
    expect(page.locator(".explorer")).to_be_visible()
    return page.locator(".explorer")


def press(explorer, name):
    explorer.get_by_role("button", name=name).click()


def numbers(elements):
    return [float(text.replace("−", "-")) for text in elements.all_text_contents()]


def test_the_three_moments_of_a_step(page, history):
    explorer = show(page, history, step=3)
    assert_shows(explorer, layers_at(history, 3))
    press(explorer, "Before assimilation")
    assert_shows(explorer, layers_at(history, 2))
    press(explorer, "After assimilation")
    assert_shows(explorer, layers_at(history, 3, assimilated=True))


def test_potentialities_and_compression(page, history):
    explorer, (first, second, third) = show(page, history, step=5), layers_at(history, 5)
    press(explorer, "Potentialities")
    assert_shows(explorer, [abs(first), abs(second), abs(third)])
    press(explorer, "Compressed")
    assert_shows(explorer, [first, second @ first, third @ second @ first])


def test_the_enlarged_layer_gives_names_and_values_under_the_pointer(page, history):
    explorer = show(page, history, names=NAMES, step=1, layer=2)
    press(explorer, "Layer 1")
    w = layers_at(history, 1)[0]
    assert_allclose(np.hstack(drawn(explorer.locator(".matrix canvas"))), w / abs(w).max(), atol=0.005)
    explorer.locator(".cells").first.hover(position={"x": 3, "y": 3})
    expect(explorer.locator(".tip")).to_contain_text(f"{NAMES[0]} → unit 1:")
    assert_allclose(numbers(explorer.locator(".tip b")), w[0, 0], rtol=0.006)
    slide(explorer, 2)
    assert_allclose(numbers(explorer.locator(".tip b")), layers_at(history, 2)[0][0, 0], rtol=0.006, atol=1e-4)


def test_losses_measures_and_collective_weights_follow_the_network_and_step(page):
    history = trained((4, 5, 5, 3))
    explorer = show(page, history, outputs="abc", layer=2)
    explorer.get_by_label("Network").select_option("2")
    explorer.get_by_label("Measure").select_option("cost")
    explorer.get_by_label("Output").select_option(label="b")
    plot = explorer.locator(".losses svg")
    plot.click(position={"x": plot.bounding_box()["width"] / 2, "y": 20})
    assert_shows(explorer, layers_at(history, 3, network=2))
    expect(plot.locator(".cursor")).to_have_attribute("d", "M3,0V100")
    losses = [history.train_loss[3, 2], history.validation_loss[3, 2], history.constant_loss[2]]
    assert_allclose(numbers(explorer.locator(".losses b")), losses, rtol=0.006)
    assert_allclose(numbers(explorer.locator(".measures b")), abs(layers_at(history, 3, 2)[1]).sum(), rtol=0.006)
    assert_allclose(
        numbers(explorer.locator(".number")), [-0.5, 1, -0.5] @ history.collective[3, 2], rtol=0.006, atol=1e-4
    )


def test_play_pause_and_the_end(page, history):
    page.clock.install(time=0)
    explorer = show(page, history, step=0)
    page.clock.pause_at(3600)
    press(explorer, "Play")
    page.clock.run_for(900)
    press(explorer, "Pause")
    page.clock.run_for(5000)
    assert_shows(explorer, layers_at(history, 3))
    press(explorer, "Play")
    page.clock.run_for(4000)
    assert_shows(explorer, layers_at(history, 6))
    expect(explorer.get_by_role("button", name="Play")).to_be_visible()


def test_the_first_press_of_play_starts_from_the_beginning(page, history):
    page.clock.install(time=0)
    explorer = show(page, history, step=4)
    page.clock.pause_at(3600)
    press(explorer, "Play")
    for step in range(7):
        expect(explorer.locator(".step")).to_have_text(f"Step {step} of 6")
        page.clock.run_for(400)


def test_each_control_and_measure_explains_itself(page, history):
    explorer, lines = show(page, history), []
    for setting in explorer.locator(".setting").all():
        for button in setting.get_by_role("button").all():
            button.dispatch_event("click")
            lines.append(setting.locator(".hint").inner_text())
            assert lines[-1].startswith(button.inner_text() + ": ")
    for measure in pi.theory.MEASURES:
        explorer.get_by_label("Measure").select_option(measure)
        lines.append(explorer.locator(".measures .hint").inner_text())
    lines += explorer.locator(":is(.player, header, .enlarged, .collective, .losses) .hint").all_inner_texts()
    assert len(set(lines)) == 6 + len(pi.theory.MEASURES) + 6 and all(30 < len(line) < 160 for line in lines)


def test_weights_are_read_by_keyboard(page, history):
    explorer, w = show(page, history, step=2, layer=2), layers_at(history, 2)[1]
    explorer.get_by_role("button", name="Layer 3").focus()
    walk = [("Tab", 0, 0), ("ArrowUp", 0, 0), ("ArrowDown", 1, 0), ("ArrowRight", 1, 1), ("ArrowDown", 2, 1)]
    for key, sender, receiver in walk:
        page.keyboard.press(key)
        expect(explorer.locator(".enlarged .tip")).to_contain_text(f"unit {sender + 1} → unit {receiver + 1}:")
        assert_allclose(numbers(explorer.locator(".enlarged .tip b")), w[receiver, sender], rtol=0.006, atol=1e-4)
    page.keyboard.press("Tab")
    expect(explorer.locator(".enlarged .tip")).to_be_hidden()


def test_a_vertical_swipe_on_a_chart_keeps_the_step_and_a_sideways_one_seeks(page, history):
    page.set_viewport_size({"width": 390, "height": 700})
    explorer, screen = show(page, history, step=6), page.context.new_cdp_session(page)
    screen.send("Emulation.setTouchEmulationEnabled", {"enabled": True})

    def swipe(right, down):
        explorer.locator(".losses svg").scroll_into_view_if_needed()
        box = explorer.locator(".losses svg").bounding_box()
        for share, kind in ((0, "touchStart"), (0.3, "touchMove"), (1, "touchMove")):
            x, y = box["x"] + (0.1 + share * right) * box["width"], box["y"] + 20 + share * down
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
        screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    swipe(0.4, 0)
    expect(explorer.locator(".step")).to_have_text("Step 3 of 6")
    swipe(0.02, 60)
    assert explorer.locator(".step").inner_text() == "Step 3 of 6"


def test_strongest_first_holds_for_each_network_and_searching_is_no_shortcut_of_the_page(page):
    history = trained((30, 4, 1), steps=2)
    explorer = show(page, history, names=[f"s{number}" for number in range(30)])
    for network, frame in enumerate(history.best_frame):
        explorer.get_by_label("Network").select_option(str(network))
        strongest = np.argsort(-abs(history.collective[frame, network, 0]))[:16]
        assert explorer.locator(".matrix .name").all_text_contents() == [f"s{number}" for number in strongest]
    page.evaluate("() => { heard = []; document.onkeydown = document.onkeyup = event => { heard.push(event.key) } }")
    explorer.get_by_label("Find an input").press_sequentially("s29")  # Quarto's search listens for an s like this
    assert explorer.locator(".matrix .name").all_text_contents() == ["s29"] and page.evaluate("heard") == []


def test_a_small_copy_holds_the_requested_step_and_the_first_and_keeps_its_panels_together(page):
    wide, narrow = (trained((16, width, width, 1), steps=40, networks=1, epochs=2) for width in (16, 10))
    explorer = show(page, wide, narrow, budget=200_000, step=13)
    expect(explorer.locator("footer")).to_contain_text(["of 41 steps"] * 2)
    for panel, history in zip(explorer.locator("article").all(), (wide, narrow), strict=True):
        assert_shows(panel, layers_at(history, 13))
    slider, steps = explorer.get_by_role("slider", name="Step"), []
    for position in range(int(slider.get_attribute("max")) + 1):
        slider.fill(str(position))
        (step,) = {int(re.findall(r"\d+", text)[0]) for text in explorer.locator(".step, .status").all_inner_texts()}
        steps.append(step)
    assert {0, 1, 13, 40, wide.best_frame[0], narrow.best_frame[0]} <= set(steps)


def test_a_step_repaints_the_same_canvases_and_moves_nothing(page, history):
    explorer = show(page, history, step=0)
    canvases, box = explorer.locator("canvas").element_handles(), explorer.bounding_box()
    for step in range(1, 7):
        slide(explorer, step)
        assert explorer.bounding_box() == box
    assert all(canvas.evaluate("canvas => canvas.isConnected") for canvas in canvases)


def test_two_models_of_different_shapes_share_the_slider(page, history):
    other = trained((1, 1, 1), steps=3, networks=1)
    explorer = show(page, history, other, titles=["<b>long</b>", "short"], layer=3)
    left, right = explorer.locator("article").all()
    assert explorer.locator("h3").all_text_contents() == ["<b>long</b>", "short"]
    assert left.bounding_box()["y"] == right.bounding_box()["y"]
    for step, its_own in ((2, 2), (5, 3)):
        slide(explorer, step)
        assert_shows(left, layers_at(history, step))
        assert_shows(right, layers_at(other, its_own))
        expect(right.locator(".status")).to_contain_text(f"Step {its_own}:")
    expect(right.locator(".status")).to_contain_text("(its last step)")


def test_collapse_and_divergence_are_shown(page, history):
    parameters, loss = history.parameters.copy(), history.train_loss.copy()
    parameters[1:, 1], loss[1:, 1] = 0, history.constant_loss[1]
    parameters[1:, 2], loss[1:, 2] = np.nan, np.inf
    explorer = show(page, replace(history, parameters=parameters, train_loss=loss), step=4, view="compressed")
    for network, status, number in (("1", "collapsed", "0"), ("2", "diverged", "not finite")):
        explorer.get_by_label("Network").select_option(label=f"Network {network}: {status}")
        expect(explorer.locator(".status")).to_have_text(f"Step 4: {status}")
        expect(explorer.locator(".number").first).to_have_text(number)


def test_left_out_steps_are_skipped_and_declared(page):
    history = trained((16, 16, 16, 1), steps=40, epochs=2)
    explorer = show(page, history, budget=85_000, moment="before")
    expect(explorer.locator("footer")).to_contain_text("of 41 steps")
    explorer.get_by_role("slider").fill("2")
    step = int(explorer.locator(".step").inner_text().split()[1])
    assert step > 2
    assert_shows(explorer, layers_at(history, step - 1))


@pytest.mark.parametrize("width", [340, 1200])
def test_300_columns_and_128_units_stay_legible(page, width):
    history, names = trained((300, 128, 128, 1), steps=2, networks=1, epochs=1), [*NAMES, *range(295)]
    page.set_viewport_size({"width": width, "height": 800})
    explorer = show(page, history, names=names, outputs=NAMES[3:4])
    strongest = np.argsort(-abs(history.collective[history.best_frame[0], 0, 0]))
    press(explorer, "Next inputs")
    assert explorer.locator(".matrix .name").all_text_contents() == [str(names[i]) for i in strongest[16:32]]
    for name in NAMES:
        explorer.get_by_label("Find an input").fill(name)
        assert explorer.locator(".name").all_text_contents() == [name, name]
        assert explorer.evaluate(OVERFLOWING) == []
    for layer in ("Layer 2", "Layer 3"):
        press(explorer, layer)
        assert explorer.evaluate(OVERFLOWING) == [] and explorer.locator(".matrix").bounding_box()["height"] < 600


def forgive_nbconvert(outside):
    """nbconvert's own template asks for these, and the explorer works without them."""
    outside[:] = [url for url in outside if not any(n in url for n in ("require.js", "mathjax", "jupyter-widgets"))]


def test_a_sanitised_export_shows_a_still_picture_and_one_line(page, outside, notebook, tmp_path):
    clear = ["nbconvert.preprocessors.ClearMetadataPreprocessor"]  # JupyterLab saves no widget's state by default
    html, _ = HTMLExporter(preprocessors=clear, sanitize_html=True).from_filename(notebook)
    (tmp_path / "trial.html").write_text(html, encoding="utf-8")
    page.goto((tmp_path / "trial.html").as_uri())
    (line,) = page.locator(".jp-OutputArea").inner_text().strip().splitlines()
    assert "For the live explorer" in line and len(line) < 200
    assert page.locator(".jp-OutputArea img:visible").evaluate("image => image.naturalWidth") > 300
    forgive_nbconvert(outside)


@pytest.mark.parametrize("widget_state", ["saved", "cleared"])
def test_an_exported_notebook_steps_offline(page, outside, history, notebook, tmp_path, widget_state):
    clear = ["nbconvert.preprocessors.ClearMetadataPreprocessor"] if widget_state == "cleared" else []
    html, _ = HTMLExporter(preprocessors=clear).from_filename(notebook)
    (tmp_path / "trial.html").write_text(html, encoding="utf-8")
    page.goto((tmp_path / "trial.html").as_uri())
    assert_steps(page.locator(".explorer"), history)
    expect(page.locator(".jp-OutputArea img:visible")).to_have_count(0)
    forgive_nbconvert(outside)


def test_a_report_steps_through_the_fitted_model(page, tmp_path):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(200, len(NAMES))), columns=NAMES)
    model = pi.PotentialClassifier(basis="linear", steps=6, random_state=0).fit(X, X[NAMES[0]] > 0)
    model.report(tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    assert_steps(page.locator(".explorer"), model.history_, network=model.kept_.argmax())


def test_each_team_is_shown_with_its_share_even_without_a_hidden_layer(page, blended):
    explorer = show(page, blended, blended, other_team="additive", step=3)
    teams = next(iter(blended.teams_.values())), blended.teams_["additive"]
    for panel, team in zip(explorer.locator("article").all(), teams, strict=True):
        expect(panel.locator(".team")).to_have_text(f"Team “{team.name}”: {team.share:.0%} of the prediction")
        expect(panel.locator(".layer")).to_have_count(len(team.history.architecture.sizes) - 1)
        loss = team.history.train_loss[3, team.kept.argmax()]
        assert_allclose(numbers(panel.locator(".losses b"))[0], loss, rtol=0.006)


@pytest.fixture(scope="module")
def lab(browser, notebook, tmp_path_factory):
    """The address of the notebook, saved without its widgets' state as is usual, in a JupyterLab of its own."""
    home = tmp_path_factory.mktemp("lab")
    shutil.copytree(notebook.parent, home / "files")
    saved = nbformat.read(notebook, as_version=4)
    del saved.metadata["widgets"]
    nbformat.write(saved, home / "files" / notebook.name)
    folders = {f"JUPYTER_{name}_DIR": str(home / name) for name in ("CONFIG", "DATA", "RUNTIME")}
    jupyter, environment = [sys.executable, "-m", "jupyter"], os.environ | folders
    subprocess.run([*jupyter, "trust", home / "files" / notebook.name], env=environment, check=True)
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", "--expose-app-in-browser"]
    offline = ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
    offline += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    with subprocess.Popen([*jupyter, "lab", *options, *offline], cwd=home / "files", env=environment) as server:
        try:
            while not list((home / "RUNTIME").glob("jpserver-*-open.html")):
                assert server.poll() is None, "JupyterLab did not start"
                time.sleep(0.1)
            info = json.loads(next((home / "RUNTIME").glob("jpserver-*.json")).read_text())
            yield f"{info['url']}lab/tree/{notebook.name}?token={info['token']}"
        finally:
            server.terminate()


def open_lab(page, lab):
    page.set_viewport_size({"width": 1200, "height": 3000})
    page.set_default_timeout(SLOW)
    page.goto(lab)
    page.wait_for_function("window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'")


@pytest.fixture(scope="module")
def tab(browser, lab):
    """JupyterLab's page, which is slow to load and so is shared. Its tests run in the order that they are written."""
    for page in watched_tab(browser, outside=[]):
        open_lab(page, lab)
        yield page


def run_cell(page, source):
    """Run a new last cell of the notebook that is open in JupyterLab, and wait for it."""
    script = """async source => {
        const { content } = jupyterapp.shell.currentWidget;
        content.model.sharedModel.addCell({ cell_type: "code", source });
        content.activeCellIndex = content.widgets.length - 1;
        await jupyterapp.commands.execute("notebook:run-cell");
    }"""
    page.evaluate(script, source)
    return page.locator(".jp-CodeCell").last.locator(".jp-OutputArea")


def test_jupyterlab_steps_before_the_notebook_runs_and_then_keeps_in_step_with_python(tab, history):
    assert_steps(tab.locator(".explorer:visible"), history)

    tab.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    explorer = tab.locator("[data-explorer=live] .explorer")
    assert_steps(explorer, history)
    expect(tab.locator(".explorer:visible")).to_have_count(1)
    press(explorer, "After assimilation")
    expect(run_cell(tab, "print(explorer.step, explorer.moment)")).to_have_text("4 assimilated")
    explorer.get_by_role("slider", name="Step").focus()
    with tab.expect_request(lambda request: request.method == "PUT" and "/api/contents/" in request.url):
        tab.keyboard.press("Control+s")
    run_cell(tab, "explorer.step, explorer.network = 5, 1")
    expect(explorer.get_by_label("Network")).to_have_value("1")
    assert_shows(explorer, layers_at(history, 5, network=1, assimilated=True))


def test_the_reader_switches_teams_in_jupyterlab(tab, blended, tmp_path):
    blended.save(path := tmp_path / "model.pinfo")
    output = run_cell(tab, f"import potential_info as pi\n(teams := pi.explore(pi.load({str(path)!r})))")
    explorer = output.locator("[data-explorer=live] .explorer")
    explorer.get_by_label("Team").select_option("additive")
    expect(explorer.locator(".layer")).to_have_count(1, timeout=SLOW)
    expect(run_cell(tab, "print(teams.team)")).to_have_text("additive")


def test_a_curve_is_edited_in_jupyterlab(tab, blended, tmp_path):
    blended.compress().save(path := tmp_path / "card.pinfo")
    output = run_cell(tab, f"import potential_info as pi\n(editor := pi.edit(pi.load({str(path)!r})))")
    output.locator("select[multiple]").select_option(index=[0, 1])
    expect(output.locator(".curve-sketch .chosen")).to_have_count(2)
    output.get_by_role("spinbutton").fill("0.12345")
    output.get_by_role("button", name="Set", exact=True).click()
    expect(output.locator("li")).to_have_count(1)
    values = run_cell(tab, "print(editor.card.curve(editor.column.value).tolist()[:2])")
    expect(values).to_have_text("[0.12345, 0.12345]")


def test_the_playground_retrains_in_jupyterlab(tab, lab):
    output = run_cell(tab, "import potential_info as pi\n(playground := pi.Playground())")
    explorer = output.locator("[data-explorer=live] .explorer")
    expect(explorer.locator(".layer")).to_have_count(5, timeout=SLOW)
    expect(output.get_by_text("How many hidden layers a network has.")).to_be_visible()
    press(explorer, "Layer 3")
    output.get_by_role("combobox", name="Method").select_option(label="Cost control (2022)")
    expect(explorer.locator("h3").first).to_contain_text("Cost control", timeout=SLOW)
    expect(output.locator("tbody tr:visible")).to_have_count(2)
    slide(explorer, 40)
    source = "[w[40, 0].tolist() for w in playground.explorer.recordings[0].history.weights()]"
    layers = json.loads(run_cell(tab, f"print({source})").locator("pre").inner_text())
    assert_shows(
        tab.locator("[data-explorer=live] .explorer").last.locator("article").first, list(map(np.array, layers))
    )
    expect(run_cell(tab, "print(playground.explorer.layer)")).to_have_text("3")

    tab.evaluate("""async () => {
        const { context, sessionContext } = jupyterapp.shell.currentWidget;
        await context.save();
        await sessionContext.shutdown();
    }""")
    open_lab(tab, lab)
    saved = tab.locator("[data-twin]", has_text="Retraining needs a running notebook")
    expect(saved.locator("tbody th:visible")).to_contain_text(["Cost control", "Supposed"], timeout=SLOW)
    expect(saved.locator("h3").first).to_contain_text("Cost control")
