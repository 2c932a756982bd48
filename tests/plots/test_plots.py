import subprocess
import sys

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from matplotlib.text import Text
from numpy.testing import assert_allclose

import potential_info as pi
from potential_info import plots
from potential_info.history import History
from potential_info.networks import Architecture
from potential_info.palette import NEGATIVE, NEUTRAL, POSITIVE
from potential_info.plots.style import wrap

# A missing glyph and a layout that does not fit are both warnings.
pytestmark = pytest.mark.filterwarnings("error::UserWarning")
NAMES = ["<script>", "$a$", "売上高", "_private", "net_income_" + "w" * 69]


@pytest.fixture(autouse=True)
def untouched_style():
    plt.switch_backend("agg")
    before = dict(plt.rcParams)
    yield
    plt.close("all")
    assert dict(plt.rcParams) == before


def random_history(sizes=(5, 4, 4, 2), seed=0):
    rng, shape = np.random.default_rng(seed), Architecture(sizes)
    before, after = rng.normal(size=(2, 4, 3, sum(shape.counts))).astype(np.float32)
    losses = rng.uniform(size=(4, 3))
    return History(shape, np.array([0, 2, 4, 6]), before, after, np.ones((4, 3)), losses, None, np.ones(3))


def study(methods=("with", "without")):
    rows = [(m, n, 0.1 * n + i + run, n + run) for i, m in enumerate(methods) for n in (2, 6) for run in (0, 1)]
    rows += [("logistic", np.nan, error, np.nan) for error in (0.2, 0.4)]
    return pd.DataFrame(rows, columns=["method", "layers", "error", "step"])


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    x = pd.DataFrame(rng.normal(size=(900, 5)), columns=NAMES)
    x[7], x["constant"] = rng.choice(NAMES, 900), 1
    x["joined"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 900, 900), "D")
    odds = x[NAMES] @ [2, -2, 1, -1, 1] + 2 * x["$a$"] * x["売上高"] + 2 * (x[7] == "$a$") + rng.logistic(size=900)
    x.loc[:59, ["<script>", "joined"]] = None
    return x, pd.Series(np.where(odds > 0, "$yes$", "$no$"), name="売上")


@pytest.fixture(scope="module")
def model(table):
    return pi.PotentialClassifier(random_state=0).fit(*table)


def drawn_text(drawing):
    """All the text of a figure, without its spaces, after checking that none is clipped or overlaps."""
    figure, boxes, draw = drawing.figure, {}, Text.draw

    def record(text, renderer):
        draw(text, renderer)
        if text.get_visible() and text.get_text():
            boxes[text] = text.get_window_extent(renderer)
            assert "$" not in text.get_text() or not text.get_parse_math()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Text, "draw", record)
        figure.canvas.draw()
    for text, box in boxes.items():
        assert all(figure.bbox.padded(1).contains(*corner) for corner in box.corners()), f"{text} is clipped"
        assert box.padded(-1).count_overlaps(list(boxes.values())) == 1, f"{text} overlaps"
    return "".join("|".join(text.get_text() for text in boxes).split())


NAMED = {
    "hinton": lambda: plots.hinton(np.eye(5), NAMES, NAMES),
    "map": lambda: plots.potentiality_map(np.eye(5), NAMES),
    "network": lambda: plots.strongest_connections([np.ones((3, 5)), np.ones((5, 3))], NAMES, NAMES),
    "beside": lambda: plots.weights_beside(pd.DataFrame({"a": 1.0, "$b$": -1.0}, index=NAMES), NAMES[-1]),
    "information": lambda: plots.information(dict.fromkeys(NAMES, random_history())),
    "selectivity": lambda: plots.selectivity(dict.fromkeys(NAMES, random_history())),
    "measure": lambda: plots.measure(dict.fromkeys(NAMES, random_history()), "cost"),
    "depth": lambda: plots.depth(study(NAMES)),
}


@pytest.mark.parametrize("kind", NAMED)
def test_awkward_names_show_whole_in_the_papers_figures(kind):
    text = drawn_text(NAMED[kind]())
    assert all(name in text for name in NAMES)


@pytest.mark.parametrize("kind", ["effects", "importance", "curves", "interactions", "reasons"])
def test_explanations_show_names_whole_and_name_their_class(model, table, kind):
    arguments = {
        "reasons": (model, table[0].iloc[0], "$no$"),
        "curves": (model.explain("$no$"), table[0].columns.drop("constant")),
    }
    if kind == "reasons":  # room for every column beside the pairs
        arguments[kind] += (20,)
    text = drawn_text(getattr(plots, kind)(*arguments.get(kind, [model.explain("$no$")])))
    assert all(name in text for name in (NAMES[1:3] if kind == "interactions" else NAMES))
    assert "売上=$no$" in text and "$yes$" not in text


def test_curves_of_extreme_columns_are_legible():
    z = np.random.default_rng(0).normal(size=(400, 4))
    x = pd.DataFrame(
        {"tiny": z[:, 0] * 1e-9, "skewed": np.exp(3 * z[:, 1]) * 1e9, "flag": np.where(z[:, 2] > 0, 1, np.nan)}
    )
    x["when"] = pd.Timestamp("2024-12-01", tz="Asia/Tokyo") - pd.to_timedelta(np.exp(2 * z[:, 3]), "D")
    why = pi.PotentialRegressor(random_state=0, n_networks=4, steps=3).fit(x, z.sum(1) * 1e6).explain()
    text = drawn_text(plots.curves(why))
    assert "fullrange:2023-" in text and "(missing)" in text
    assert plots.curve(why, "skewed").get_xlim()[1] < why.curve("skewed")["value"].max()


def test_wrapping_loses_no_character():
    rng = np.random.default_rng(0)
    for _ in range(200):
        name = "".join(rng.choice(list("abcdefg_ 売$"), rng.integers(90)))
        lines = wrap(name, 12).split("\n")
        assert "".join(lines).replace(" ", "") == name.replace(" ", "")
        assert max(len(line) + line.count("売") for line in lines) <= 12


def test_wide_layers_stay_legible_and_name_their_strongest_input():
    w, names = np.random.default_rng(0).normal(size=(128, 300)), [f"column {i}" for i in range(300)]
    w[5, 123] = 9
    for drawing in (
        plots.hinton(w, names),
        plots.potentiality_map(w, names),
        plots.strongest_connections([w, w[:, :128]], names),
        plots.weights_beside(pd.DataFrame({"collective": w[5]}, index=names), "y"),
    ):
        assert "column123" in drawn_text(drawing)
        assert drawing.figure.get_size_inches().max() < 13


def test_hinton_boxes_have_the_weights_places_areas_and_signs():
    _, ax = plt.subplots()
    assert plots.hinton([[4, 0, 0], [0, 0, -1]], ax=ax) is ax
    big, small = (path.get_extents() for path in ax.collections[0].get_paths())
    assert_allclose([big.corners().mean(0), small.corners().mean(0)], [[0, 0], [1, 2]], atol=1e-12)
    assert_allclose(big.size.prod() / small.size.prod(), 4)
    assert [to_hex(colour).upper() for colour in ax.collections[0].get_facecolors()] == [POSITIVE, NEGATIVE]


def test_each_unit_keeps_its_strongest_connection():
    links = plots.strongest_connections([[[1, 0.5], [-2, 0.1]]]).collections[0]
    assert_allclose(links.get_segments(), [[[0, 0.25], [1, 0.75]], [[0, 0.75], [1, 0.25]]])
    assert_allclose(links.get_linewidths()[0] / links.get_linewidths()[1], 4)


def test_the_grid_shows_the_chosen_step_layer_and_network():
    history = random_history()
    figure = plots.weight_grid(history, steps=4, layers=1, network=2, potentiality=True, assimilated=True)
    sizes = abs(history.assimilated[2, 2, :24].reshape(4, 6)[:, :5])
    assert_allclose(figure.axes[0].images[0].get_array(), sizes.T / sizes.max(), rtol=1e-6)
    assert "step4" in drawn_text(figure)


def test_a_measure_is_the_mean_over_the_networks_that_are_finite():
    history = random_history()
    history.parameters[:, 0] = np.nan
    hidden = history.parameters[:, 1:, 24:44].reshape(4, 2, 4, 5)[..., :4]
    line = plots.measure(history, "cost").lines[0]
    assert_allclose(line.get_xydata(), np.c_[history.steps, abs(hidden).sum((2, 3)).mean(1)], rtol=1e-5)
    assert "diverged" in drawn_text(plots.weight_grid(history))


def test_depth_draws_mean_errors_and_a_level_baseline():
    ax = plots.against_depth(study(["with"]))
    assert_allclose(ax.lines[0].get_xydata(), [[2, 0.7], [6, 1.1]])
    assert_allclose(ax.lines[-1].get_ydata(), 0.3)


def test_colours_follow_the_class_and_noise_is_grey(model):
    for label, expected in [("$yes$", [POSITIVE, NEGATIVE, NEUTRAL]), ("$no$", [NEGATIVE, POSITIVE, NEUTRAL])]:
        why = model.explain(label)
        bars = dict(zip(why.table.index, plots.effects(why).patches, strict=True))
        assert [to_hex(bars[name].get_facecolor()).upper() for name in ("<script>", "_private", "constant")] == expected


def test_reasons_find_a_rows_values_by_name(model, table):
    row = table[0].iloc[[100], ::-1].assign(_private=1.25)
    assert "_private=1.25|" in drawn_text(plots.reasons(model, row))


def test_reasons_add_up_to_the_log_odds_of_the_chosen_class(model, table):
    row = table[0].iloc[[3]]
    total = sum(bar.get_width() for bar in plots.reasons(model, row, "$no$", top=2).patches)
    no, yes = model.predict_proba(row)[0]
    assert_allclose(total + model.explain("$no$").baseline, np.log(no / yes), atol=1e-3)


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: plots.hinton(np.ones((2, 2, 2))), "one .* matrix"),
        (lambda: plots.hinton(np.eye(2), ["a"]), "1 names for 2 units"),
        (lambda: plots.weight_grid(random_history(), steps=[1]), r"steps from \[0, 2, 4, 6\]"),
        (lambda: plots.information(random_history(), layers=[0]), r"layers from \[1, 2, 3\]"),
        (lambda: plots.measure(random_history(), "validation_loss"), "has no 'validation_loss'"),
        (lambda: plots.selectivity(pi.PotentialClassifier()), "fitted model"),
        (lambda: plots.against_depth(study(), "loss"), "no column"),
        (lambda: plots.reasons(None, np.eye(2)), "one row"),
    ],
)
def test_bad_input_says_what_to_do(draw, message):
    with pytest.raises(ValueError, match=message):
        draw()


def test_the_report_loads_neither_seaborn_nor_pyplot():
    heavy = {"seaborn", "matplotlib.pyplot", "ipywidgets", "anywidget"}
    code = f"import sys, potential_info.plots.report; assert not {heavy} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.fixture(scope="module")
def paired():
    """Pairs of every kind: a long tail, dates and labels, with gaps in each."""
    rng, tail = np.random.default_rng(0), NAMES[-1]
    z, days = rng.normal(size=(2, 2000)), rng.integers(0, 900, 2000)
    x = pd.DataFrame({tail: np.exp(2 * z[0]) * 1e5, "$a$": pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D")})
    x["売上高"], x[7] = rng.choice(NAMES, 2000), rng.choice([*NAMES, None], 2000)
    y = (np.tanh(z[0]) + (x["売上高"] == "$a$")) * (days - 450) / 80 + 6 * x["売上高"].isin(NAMES[:2]) * x[7].isin(
        NAMES[2:]
    )
    x.loc[:150, tail], x.loc[100:300, "$a$"] = np.nan, None
    return pi.PotentialRegressor(random_state=0).fit(x, (y + z[1]).rename("$y$"))


@pytest.mark.parametrize("turn", [1, -1])
@pytest.mark.parametrize(
    ("names", "words"),
    [
        ((NAMES[-1], "$a$"), ["missing", "2021", "fullrange", "grey:norows"]),
        (("$a$", "売上高"), [*NAMES, "missing", "2021"]),
        (("売上高", 7), [*NAMES, "(missing)"]),
    ],
)
def test_every_kind_of_pair_is_legible(paired, names, words, turn):
    text = drawn_text(plots.pair(paired.explain(), *names[::turn]))
    assert all(str(word) in text for word in [*names, *words, "$y$"])


def test_a_pairs_lines_and_cells_hold_its_numbers(paired):
    why = paired.explain()
    points = why.pair("売上高", "$a$").dropna(subset="second")
    dotted = [line.get_ydata() for line in plots.pair(why, "売上高", "$a$").lines if line.get_linestyle() == ":"]
    assert_allclose(np.ravel(dotted), points["contribution"])
    cells = plots.pair(why, 7, "売上高").collections[0]
    assert_allclose(cells.get_array().ravel(), why.pair(7, "売上高")["contribution"])
    assert cells.norm(0) == 0.5


@pytest.mark.parametrize(("label", "sign"), [("high", 1), ("low", -1)])
def test_a_map_is_blue_where_the_pair_adds_to_the_class_and_faded_where_no_rows_lie(three_classes, label, sign):
    ax = plots.pair(three_classes.explain(label), "a", "b")
    image, (left, right, bottom, top) = ax.images[0].get_array(), ax.images[0].get_extent()

    def pixel(a, b):
        return image[int((b - bottom) / (top - bottom) * len(image)), int((a - left) / (right - left) * image.shape[1])]

    for a, b in (-0.8, -0.8), (-0.8, 0.8), (0.8, -0.8):
        red, _, blue, opacity = pixel(a, b)
        assert np.sign(blue - red) == sign * np.sign(a * b) and opacity > 0.9
    assert pixel(0.95, 0.95)[3] < 0.5 and f"={label}" in drawn_text(ax)


@pytest.fixture(scope="module")
def three_classes():
    rng = np.random.default_rng(0)
    x = pd.DataFrame(rng.uniform(-1, 1, (2000, 2)), columns=["a", "b"]).query("a < 0.6 or b < 0.6")
    y = pd.qcut(x.a * x.b + rng.normal(0, 0.15, len(x)), 3, ["low", "middle", "high"])
    return pi.PotentialClassifier(random_state=0).fit(x, y)


def test_the_map_of_interactions_marks_just_the_detected_pairs(model):
    why = model.explain()
    ax = plots.interactions(why)
    labels = ["".join(label.get_text().split()).rsplit("(")[0] for label in ax.get_yticklabels()]
    rows = dict(zip(ax.get_yticks(), labels, strict=True))
    marked = {frozenset([labels[int(x)], rows[y]]) for x, y in ax.collections[1].get_offsets()}
    found = why.interactions.query("detected")[["first", "second"]].to_numpy()
    assert marked == {frozenset(map(str, pair)) for pair in found} and 0 < len(found) < len(why.interactions)


def test_reasons_name_a_pair_with_the_rows_values(model, table):
    text = drawn_text(plots.reasons(model, table[0].iloc[[100]].assign(**{"$a$": 2.0, "売上高": 1.5})))
    assert "$a$=2×売上高=1.5|" in text


def test_the_plots_of_histories_take_any_team(blended):
    for team in blended.teams_.values():
        assert_allclose(plots.measure(team, "train_loss").lines[0].get_ydata(), team.history.train_loss.mean(1), 1e-5)
        assert "step" in drawn_text(plots.weight_grid(team))
    assert all(name in drawn_text(plots.information(blended.teams_)) for name in blended.teams_)
