"""What goes into the explorer: its budget, its settings and its errors. The drawing is in test_browser.py."""

import base64
import json
import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from screen import NAMES, trained

import potential_info as pi
from potential_info.explorer.page import PAGE_BUDGET, explorer_html
from potential_info.explorer.payload import pack, quantised, recording_of


@pytest.fixture(scope="module")
def wide():
    return trained((300, 16, 16, 1), steps=20, networks=4, epochs=2)


@settings(max_examples=50, derandomize=True, deadline=None)
@given(arrays(np.float32, (3, 4), elements=st.floats(width=32)))
def test_codes_give_the_weights_back(w):
    codes, largest = quantised(w)
    finite = np.isfinite(w)
    assert ((codes == -32768) == ~finite).all()
    assert (np.abs(codes[finite] / 32767 * float(largest) - w[finite]) <= 2e-5 * float(largest)).all()


@pytest.mark.parametrize("budget", [80_000, 150_000, 300_000, 700_000, 1_500_000, 4_000_000])
def test_a_page_keeps_to_its_budget(wide, budget):
    assert len(explorer_html(wide, budget).encode()) <= budget


def test_networks_go_first_then_steps_then_inputs(wide):
    def held(budget):
        packed = pack(recording_of(wide), 2, budget)
        assert 2 in [network["number"] for network in packed["networks"]]
        assert wide.best_frame[2] in packed["frames"]
        return len(packed["networks"]), len(packed["frames"]), len(packed["inputs"]), " ".join(packed["notes"])

    assert held(4_000_000)[:3] == (4, 21, 300) and "only" not in held(4_000_000)[3]
    assert held(1_300_000)[:3] == (2, 21, 300) and "only 2 of 4 networks." in held(1_300_000)[3]
    networks, frames, inputs, notes = held(400_000)
    assert (networks, inputs) == (1, 300) and 5 <= frames < 21 and f"{frames} of 21 steps" in notes
    networks, frames, inputs, notes = held(100_000)
    assert (networks, frames) == (1, 5) and inputs < 300 and f"{inputs} of 300 inputs" in notes


def test_the_inputs_that_stay_are_the_strongest_with_their_own_weights(wide):
    packed, frame = pack(recording_of(wide, names=range(300)), 0, 100_000), wide.best_frame[0]
    kept, network = list(map(int, packed["inputs"])), packed["networks"][0]
    assert kept == np.argsort(-np.abs(wide.collective[frame, 0, 0]))[: len(kept)].tolist()
    codes = np.frombuffer(base64.b64decode(network["codes"][0]), "<i2").reshape(-1, len(kept), 16)
    w = wide.weights()[0][frame, 0]
    snapshot = network["moments"][packed["frames"].index(frame)][2]
    np.testing.assert_allclose(codes[snapshot].T / 32767, w[:, kept] / np.abs(w).max(), atol=2e-5)


def test_failures_that_are_left_out_are_still_counted(wide):
    loss = wide.train_loss.copy()
    loss[:, :2], loss[:, 2], loss[:, 3] = 0.1, 5, np.nan
    packed = pack(recording_of(replace(wide, train_loss=loss)), 0, 700_000)
    assert len(packed["networks"]) == 1 and "2 learned, 1 collapsed, 1 diverged" in packed["notes"][0]
    json.dumps(pack(recording_of(replace(wide, train_loss=loss)), 3, 700_000), allow_nan=False)


def test_the_same_model_gives_the_same_page(history):
    assert explorer_html(history) == pi.explore(history).to_html()


def test_a_network_that_the_widget_lacks_is_fetched(wide, monkeypatch):
    monkeypatch.setattr("potential_info.explorer.widget.LIVE_BUDGET", 700_000)
    explorer = pi.explore(wide)
    explorer.network = 3
    assert [network["number"] for network in explorer.get_state()["_scene"]["models"][0]["networks"]] == [3]


def test_a_step_that_the_widget_lacks_is_fetched(wide, monkeypatch):
    monkeypatch.setattr("potential_info.explorer.widget.LIVE_BUDGET", 200_000)
    explorer = pi.explore(wide)
    explorer.step = min(set(range(21)) - set(explorer.get_state()["_scene"]["models"][0]["frames"]))
    assert explorer.step in explorer.get_state()["_scene"]["models"][0]["frames"]


def test_runaway_weights_have_diverged_even_where_they_beat_a_constant(history):
    parameters = history.parameters.copy()
    parameters[-1, 0] *= 6e8 / abs(parameters[-1, 0]).max()
    assert history.status[-1, 0] == "learned" and replace(history, parameters=parameters).status[-1, 0] == "diverged"


def displayed(explorer, monkeypatch):
    outputs = []
    monkeypatch.setattr("potential_info.explorer.widget.display", lambda data, **more: outputs.append((data, more)))
    explorer._ipython_display_()
    return outputs


def test_colab_is_told_which_widget_manager_to_load(history, monkeypatch):
    colab = SimpleNamespace(enable_custom_widget_manager=lambda: None, _widgets=SimpleNamespace(_installed_url="a.js"))
    monkeypatch.setitem(sys.modules, "google.colab.output", colab)
    explorer, view = pi.explore(history), "application/vnd.jupyter.widget-view+json"
    data, more = displayed(explorer, monkeypatch)[-1]
    assert data[view]["model_id"] == explorer.model_id
    assert more["metadata"] == {view: {"colab": {"custom_widget_manager": {"url": "a.js"}}}}


def test_all_that_is_displayed_keeps_to_the_budget(wide, monkeypatch):
    outputs = displayed(pi.explore(wide, wide), monkeypatch)
    assert sum(len(str(value).encode()) for data, _ in outputs for value in data.values()) <= PAGE_BUDGET


def test_numpy_numbers_and_one_off_iterators_are_accepted(history):
    explorer = pi.explore(history, history, names=iter(NAMES), step=np.int64(2), other_network=np.int64(1))
    assert '"other_network": 1' in explorer.to_html() and explorer.step == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"names": ["a"]}, "5 inputs, but 1 names"),
        ({"outputs": ["a", "b"]}, "1 outputs, but 2 names"),
        ({"titles": ["a", "b"]}, "one title for each model"),
        ({"step": 7}, "step must be from 0 to 6"),
        ({"layer": 0}, "layer must be from 1 to 3"),
        ({"network": -1}, "network must be from 0 to 2"),
        ({"view": "biases"}, "view must be one of"),
        ({"other_network": 0}, "no setting called 'other_network'"),
        ({"team": "rich"}, "Only a fitted model has teams"),
        ({"other_team": "rich"}, "needs a second model"),
        ({"other": [1, 2]}, "Cannot explore this list"),
    ],
)
def test_bad_arguments_say_what_is_allowed(history, arguments, message):
    with pytest.raises(ValueError, match=message):
        pi.explore(history, **arguments)


def test_a_bad_trait_is_refused_and_changes_nothing(history):
    explorer = pi.explore(history, step=2)
    with pytest.raises(ValueError, match="step must be from 0 to 6"):
        explorer.step = 99
    assert explorer.step == 2


def test_a_page_needs_no_widget_library():
    code = "import sys, potential_info.explorer.page; sys.exit(bool({'ipywidgets', 'matplotlib'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("estimator", ["PotentialClassifier", "PotentialRegressor"])
def test_a_saved_estimator_opens_where_it_predicts_from(estimator, tmp_path):
    X, model = pi.datasets.load("crabs")[0], getattr(pi, estimator)(n_networks=8, steps=4, random_state=0)
    with pytest.raises(ValueError, match="after `fit`"):
        pi.explore(model)
    model.fit(X.drop(columns="CW"), X["CW"] // 20).save(tmp_path / "model.pinfo")
    explorer = pi.explore(pi.load(tmp_path / "model.pinfo"))
    assert model.kept_[explorer.network] and explorer.step == model.history_.steps[model.frames_[explorer.network]]
    assert explorer.to_html() == explorer_html(model)


def test_the_public_names_load_on_first_use():
    assert pi.explorer.explore is pi.explore and set(pi.explorer.__all__) <= set(dir(pi.explorer))
    assert all(hasattr(pi.explorer, name) for name in pi.explorer.__all__) and not hasattr(pi.explorer, "explor")


def test_the_browser_or_python_can_switch_teams(blended):
    explorer, leader = pi.explore(blended, view="compressed", layer=3), next(iter(blended.teams_))
    assert explorer.team == leader
    explorer.set_state({"team": "additive"})  # as the widget's menu does
    team, (packed,) = blended.teams_["additive"], explorer.get_state()["_scene"]["models"]
    assert packed["team"] == "additive" and packed["inputs"] == list(team.design.encoder.names)
    assert explorer.to_html() == pi.explore(blended, team="additive", view="compressed").to_html()
    with pytest.raises(ValueError, match=f"no team called 'best'.*{leader}"):
        explorer.team = "best"
    assert explorer.team == "additive"
    explorer.team = leader
    assert explorer.recordings[0].history is blended.history_
