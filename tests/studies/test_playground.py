"""The playground's controls, driven from Python. test_browser.py drives them in JupyterLab."""

import warnings

import numpy as np
import pandas as pd
import pytest

import potential_info as pi
from potential_info import Playground
from potential_info.playground import METHODS


@pytest.fixture(scope="module")
def playground():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"size": rng.normal(size=90), "<b>": rng.choice(["p", "q"], 90)})
    playground = Playground(X, pd.cut(X["size"], [-9, -0.5, 0.5, 9], labels=["low", "middle", "high"]))
    playground.depth.value = 2
    return playground


def test_a_table_of_ones_own_keeps_its_names(playground):
    recording = playground.explorer.recordings[0]
    assert recording.inputs == ["size", "<b> = q"] and recording.outputs == ["class low", "class middle", "class high"]
    assert recording.history.collective[1, :, :, 0].mean(0).argmax() == 2  # size raises the output called "high"
    assert playground.tries["held-out accuracy"].iloc[0] > 0.85


def test_the_controls_give_the_study_that_they_describe(playground):
    playground.method.value, playground.data.value = "Forced reduction (2022)", "crabs"
    playground.explorer.view = "compressed"
    playground.knobs["θ2"].value = 0.1
    playground.again.click()
    study = pi.studies.trial(*pi.datasets.load("crabs"), pi.ForcedSelectiveInformation(theta2=0.1), "2022", 2, 4, 1)
    now, before = playground.explorer.recordings
    np.testing.assert_array_equal(now.history.parameters, study.history.parameters)
    assert playground.tries["held-out accuracy"].iloc[0] == 1 - study.table["error"].mean()
    assert before.title.endswith("seed 0") and now.outputs == ["class M"] and playground.explorer.view == "compressed"


def test_a_table_that_cannot_be_loaded_is_reported_as_text(playground, monkeypatch):
    def offline(name):
        raise OSError(f"Could not download <{name}>")

    monkeypatch.setattr(pi.datasets, "load", offline)
    tries = playground.tries
    playground.data.value = "hr"
    assert "Could not download &lt;hr&gt;" in playground.message.value and playground.tries is tries


def test_a_warning_is_shown_once_and_as_text(monkeypatch):
    def warning_trial(*arguments, **options):
        warnings.warn("<b> is odd.", stacklevel=1)
        return pi.studies.trial(*arguments, **options)

    monkeypatch.setattr("potential_info.playground.trial", warning_trial)
    x = np.arange(60)[:, None]
    assert Playground(x, x[:, 0] > 30).message.value == "Trained and tested on 60 of 60 rows. &lt;b&gt; is odd."


@pytest.mark.parametrize(("y", "message"), [(None, "one y for each row"), (np.ones(20), "only one value")])
def test_a_bad_target_is_refused(y, message):
    with pytest.raises(ValueError, match=message):
        Playground(np.eye(20), y)


def test_a_retrain_keeps_the_layer_and_opens_where_the_methods_differ():
    x = np.arange(60.0)[:, None]
    playground = Playground(x, np.random.default_rng(0).random(60) < 0.5)  # noise, so the best step is early
    explorer = playground.explorer
    explorer.layer, explorer.network = 4, int(explorer.recordings[0].chosen.argmin())
    network = explorer.network
    playground.method.value = "Conventional (2018)"
    now, before = (recording.history.parameters[:, network] for recording in explorer.recordings)
    assert explorer.recordings[0].chosen[network] == 1 and np.array_equal(now[1], before[1])
    assert not np.allclose(now[explorer.step], before[explorer.step])
    assert (explorer.layer, explorer.network, explorer.other_network) == (4, network, network)
    playground.depth.value = 2
    assert explorer.layer == 3


def test_a_number_is_learned_from_dates():
    sold = pd.Series(pd.date_range("2020-01-01", periods=80))
    price = (1000 + 5.0 * sold.index + np.random.default_rng(0).normal(0, 10, 80)).to_series(name="price")
    playground = Playground(sold.to_frame("sold"), price)
    recording = playground.explorer.recordings[0]
    assert (recording.inputs, recording.outputs) == (["sold"], ["price"])
    assert (playground.tries[["held-out R²", "linear regression"]] > 0.9).all(axis=None)
    playground.data.value = "crabs"
    assert len(playground.tries) == 1 and "held-out R²" not in playground.tries


def test_a_rare_class_is_learned():
    rng = np.random.default_rng(0)
    failed = rng.random(6000) < 0.07
    playground = Playground((failed + rng.normal(size=6000))[:, None], failed)
    scores = playground.tries.iloc[0]
    assert scores["collapsed or failed"] == "0 of 4 runs" and "evenly" in playground.message.value
    assert scores["held-out accuracy"] > scores["commonest class"] + 0.05


def test_each_control_explains_itself(playground):
    playground.data.value, lines = "your table", {}
    for name, method in METHODS.items():
        playground.method.value = name
        boxes = {box.children[0].description: box.children[1].value for box in playground.children[0].children}
        assert list(boxes) == ["Data", "Method", "Depth", *method.knobs, "Retrain"]
        lines |= boxes | {name: boxes["Method"]}
    del lines["Method"]
    assert len(set(lines.values())) == len(lines)
