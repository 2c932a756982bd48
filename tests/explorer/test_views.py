"""The folded layer, the collective curves and the wiring diagram in Chromium, against values worked out in NumPy."""

import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from playwright.sync_api import expect
from screen import NAMES, drawn, layers_at, slide, trained

import potential_info as pi
from potential_info.explorer.page import explorer_html
from potential_info.explorer.payload import pack, recording_of

pytestmark = pytest.mark.filterwarnings("ignore:The networks collapsed", "ignore:x7 may give")  # barely trained

POSTCODES, ROWS = 2000, 12_000
COLUMNS = ["age", "postcode", "joined", NAMES[0], "member"]
SPILLING = """root => [...root.querySelectorAll("section, figure, .diagram, .hint")]
    .filter(e => e.scrollWidth > e.clientWidth + 4 || e.getBoundingClientRect().right > innerWidth)
    .map(e => e.outerHTML.slice(0, 80))"""


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    cells = [
        np.where(rng.random(ROWS) < 0.1, np.nan, rng.integers(18, 80, ROWS)),
        [f"P{row % POSTCODES}" for row in range(ROWS)],
        pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 900, ROWS), "D"),
        rng.choice(NAMES, ROWS),
        rng.choice(["no", "yes"], ROWS),
    ]
    X = pd.DataFrame(dict(zip(COLUMNS, cells, strict=True)))
    scores = np.c_[(X["age"].fillna(0) - 45) ** 2 / 300, np.arange(ROWS) % 4, 3.0 * (X["member"] == "yes")]
    return X, np.array(list("abc"))[(scores + rng.gumbel(size=scores.shape)).argmax(1)]


@pytest.fixture(scope="module")
def model(table, tmp_path_factory):
    """Three classes from every kind of column, with a first layer that is looked up; saved, and opened again."""
    path = tmp_path_factory.mktemp("views") / "model.pinfo"
    pi.PotentialClassifier(hidden=(6, 5), steps=4, epochs=1, n_networks=2, random_state=0).fit(*table).save(path)
    return pi.load(path)


def opened(page, *models, **arguments):
    explorer = pi.explore(*models, **arguments)
    page.set_content("<!doctype html>" + explorer.to_html())
    return page.locator(".explorer"), explorer.network


def encoder_of(model):
    return next(iter(model.teams_.values())).design.encoder


def at_points(encoder, weights):
    """For each column, `weights` times its inputs at each of its points: `(out, points)`."""
    parts = zip(encoder.columns, encoder.spans, strict=True)
    return [weights[:, span] @ column.grid[: len(column.shares)].T for column, span in parts]


def spreads(encoder, weights):
    sent = zip(encoder.columns, at_points(encoder, weights), strict=True)
    return np.transpose([np.sqrt(values**2 @ column.shares) for column, values in sent])


def strokes(paths):
    """The points of each stroke in some SVG paths."""
    text = "".join(paths.evaluate_all("paths => paths.map(path => path.getAttribute('d'))"))
    return [np.array(re.findall(r"([-\d.e]+),([-\d.e]+)", stroke), float) for stroke in text.split("M")[1:]]


def values(elements):
    return np.array([float(text.replace("−", "-")) for text in elements.all_text_contents()])


def assert_curve(explorer, card, kind, knots, curve):
    (points,), scale = strokes(card.locator(f"path.{kind}")), values(explorer.locator(".curves .keys b"))
    assert_allclose(points[:, 0], 100 * (knots - knots[0]) / np.ptp(knots), atol=1e-6)
    assert_allclose(-points[:, 1], curve / scale, rtol=0.006, atol=0.002)


def test_the_first_layer_has_a_row_of_spreads_for_each_column(page, model):
    (explorer, network), encoder = opened(page, model, step=3), encoder_of(model)
    assert encoder.is_sparse and encoder.width > POSTCODES
    first, second, third = layers_at(model.history_, 3, network)
    assert explorer.locator(".matrix .name").all_text_contents() == COLUMNS
    assert not any(name in explorer.inner_text() for name in encoder.columns[0].input_names[1:])
    for view, products in (("Weights", [first]), ("Compressed", [first, second @ first, third @ second @ first])):
        explorer.get_by_role("button", name=view).click()
        for picture, product in zip(drawn(explorer.locator(".layer canvas")), products, strict=False):
            assert_allclose(picture, spreads(encoder, product) / spreads(encoder, product).max(), atol=0.005)


def test_the_curves_follow_the_step_and_the_class(page, model):
    (explorer, network), encoder = opened(page, model), encoder_of(model)
    age, postcode, joined, label, _ = explorer.locator(".cards figure").all()
    explorer.get_by_label("Output").select_option(label="y = b")
    lead = np.array([[-0.5, 1, -0.5]]) @ model.history_.collective[:, network]
    chosen = at_points(encoder, lead[model.frames_[network]])
    for step in (0, 2):
        slide(explorer, step)
        curves = [curve[0] for curve in at_points(encoder, lead[step])]
        assert_curve(explorer, age, "now", encoder.columns[0].knots, curves[0][:-1])
        assert_curve(explorer, age, "goal", encoder.columns[0].knots, chosen[0][0, :-1])
        assert_curve(explorer, joined, "now", encoder.columns[2].knots, curves[2])
        for card, column, curve in ((postcode, encoder.columns[1], curves[1]), (label, encoder.columns[3], curves[3])):
            places = [column.levels.index(level) for level in card.locator(".level").all_text_contents()]
            assert_allclose(values(card.locator(".value")), curve[places], rtol=0.05, atol=0.001 * abs(curve).max())
    assert joined.locator(".ends span").first.inner_text() == "2020-01-01"
    assert sorted(label.locator(".level").all_text_contents()) == sorted(NAMES)
    expect(postcode.locator(".level")).to_have_count(12)
    expect(postcode).to_contain_text("and 1,988 lesser levels")


def test_a_curve_is_read_by_pointing_and_by_keyboard(page, model):
    (explorer, network), encoder = opened(page, model, step=4), encoder_of(model)
    curve = at_points(encoder, np.array([[-0.5, -0.5, 1]]) @ model.history_.collective[4, network])[0][0]
    plot, reading = explorer.locator(".cards svg").first, explorer.locator(".reading").first
    plot.press("ArrowRight")
    expect(reading).to_contain_text("18: ")
    assert_allclose(values(reading.locator("b")), curve[0], rtol=0.006, atol=1e-3)
    plot.hover(position={"x": plot.bounding_box()["width"] - 2, "y": 20})
    expect(reading).to_contain_text("blank: ")
    assert_allclose(values(reading.locator("b")), curve[-1], rtol=0.006, atol=1e-3)


def test_without_hidden_layers_the_curve_is_what_the_network_adds(page, blended):
    (explorer, network), team = opened(page, blended, team="additive"), blended.teams_["additive"]
    encoder, weights = team.design.encoder, team.history.parameters[team.frames[network], network]
    knots = encoder.columns[1].knots
    rows = encoder.read(pd.DataFrame({"x0": 0.0, "x1": knots, "x2": 0.0}), check=False)
    outputs = team.design.outputs(weights[None], rows, None, in_order=False)[0, :, 0]
    assert_curve(
        explorer, explorer.locator("figure").nth(1), "now", knots, outputs - encoder.columns[1].shares @ outputs
    )
    expect(explorer.locator(".curves .hint")).to_contain_text("exactly")


def test_a_straight_line_has_the_spread_of_its_rows(page, table):
    X = table[0][["age", "member"]].assign(age=lambda X: np.exp(X["age"] / 30))[:500]
    model = pi.PotentialClassifier(basis="linear", hidden=(4,), steps=2, epochs=1, n_networks=2, random_state=0)
    (explorer, network), encoder = opened(page, model.fit(X, table[1][:500]), step=2), encoder_of(model)
    inputs, first = encoder.inputs(encoder.read(X)), layers_at(model.history_, 2, network)[0]
    wanted = np.transpose([(inputs[:, span] @ first[:, span].T).std(0) for span in encoder.spans])
    assert_allclose(drawn(explorer.locator(".layer canvas"))[0], wanted / wanted.max(), atol=0.04)


def test_a_history_without_an_encoder_has_straight_curves(page, history):
    explorer, _ = opened(page, history, names=NAMES, step=5)
    assert explorer.locator("figcaption").all_text_contents() == NAMES
    ends = np.array([-1, 1])
    for card, weight in zip(explorer.locator("figure").all(), history.collective[5, 0, 0], strict=True):
        assert_curve(explorer, card, "now", ends, weight * ends)
    expect(explorer.locator(".curves .hint")).to_contain_text("read shapes, not sizes")


def places(points, sizes):
    """The level and the unit of each point in a wiring diagram."""
    return tuple((int(level), int(height * sizes[int(level)])) for level, height in points)


def test_the_wiring_leaves_out_units_that_nothing_reaches_or_listens_to(page):
    history = trained((3, 4, 3, 1), steps=2, networks=1, epochs=1)
    parameters, sizes = history.parameters.copy(), history.architecture.sizes
    first, second, third = history.architecture.weights(parameters[2, 0])
    first[:] = [[1, 0, 0], [0, -2, 0], [0, 0, 0], [0, 0, 9]]  # nothing reaches the third; the fourth is never heard
    second[:] = [[1, 0, 5, 0], [0, 1, 0, 0], [0, 0, 7, 0]]
    third[:] = [[-1, 1, 3]]
    explorer, _ = opened(page, replace(history, parameters=parameters), step=2)
    wiring = explorer.locator(".wiring")
    links = {
        sign: {places(s, sizes) for s in strokes(wiring.locator(f".link.{sign}"))} for sign in ("positive", "negative")
    }
    assert links["positive"] == {((0, 0), (1, 0)), ((1, 0), (2, 0)), ((1, 1), (2, 1)), ((2, 1), (3, 0))}
    assert links["negative"] == {((0, 1), (1, 1)), ((2, 0), (3, 0))}
    assert wiring.locator(".tallies span").all_text_contents() == ["2/4", "2/3"]
    assert wiring.locator(".dead").all_text_contents() == ["input 3"]
    slide(explorer, 0)
    assert wiring.locator(".tallies span").all_text_contents() == ["4/4", "3/3"]


def test_the_wiring_of_a_fitted_model_shows_what_assimilation_left(page, blended):
    (explorer, network), team = opened(page, blended, team="smooth"), blended.teams_["smooth"]
    first, second, third = layers_at(team.history, team.frames[network], network)
    paths = np.einsum("ac,ba,ob->cabo", spreads(team.design.encoder, first), abs(second), abs(third))
    flows = [paths.sum(tuple({0, 1, 2, 3} - {level})) for level in range(4)]
    alive = {
        (level, int(unit)) for level, flow in enumerate(flows) for unit in np.flatnonzero(flow >= flow.max() / 100)
    }
    sizes = [len(flow) for flow in flows]
    assert {places(dot, sizes)[0] for dot in strokes(explorer.locator(".wiring .unit"))} == alive
    assert {end for link in strokes(explorer.locator(".link")) for end in places(link, sizes)} == alive
    assert len(alive) < sum(sizes)


def test_a_network_that_diverged_draws_nothing_false(page, model):
    recording = recording_of(model)
    broken = replace(recording.history, parameters=recording.history.parameters * np.float32("nan"))
    page.set_content(pi.explorer.Explorer([replace(recording, history=broken)]).to_html())
    expect(page.locator(".value").first).to_have_text("not finite")
    assert strokes(page.locator(".cards .now, .link, .unit")) == []


@pytest.mark.parametrize("width", [340, 1200])
def test_the_views_fit_the_screen_and_stay_still(page, model, width):
    page.set_viewport_size({"width": width, "height": 800})
    explorer, _ = opened(page, model)
    box = explorer.bounding_box()
    for step in range(5):
        slide(explorer, step)
        assert explorer.evaluate(SPILLING) == [] and explorer.bounding_box() == box


def test_thousands_of_levels_leave_room_for_every_step(model):
    packed = pack(recording_of(model), 0, 60_000)
    assert len(json.dumps(packed)) <= 60_000 and packed["inputs"] == COLUMNS and packed["frames"] == [*range(5)]
    assert len(explorer_html(model).encode()) <= 300_000


def test_the_columns_that_stay_are_those_with_the_widest_curves():
    x = np.random.default_rng(0).normal(size=(200, 60))
    model = pi.PotentialRegressor(hidden=(8,), steps=6, epochs=2, n_networks=2, random_state=0).fit(x, x[:, 7] ** 2)
    widest = np.argsort(-spreads(encoder_of(model), model.history_.collective[model.frames_[0], 0])[0])
    for budget in (30_000, 100_000, 400_000):
        packed = pack(recording_of(model), 0, budget)
        assert packed["inputs"] == [f"x{place}" for place in widest[: len(packed["inputs"])]]
        assert len(json.dumps(packed)) <= budget
        assert (len(packed["inputs"]) < 60) == ("of 60 columns" in packed["notes"][-1]) == (budget < 400_000)
