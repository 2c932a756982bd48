"""The playground's controls, driven from Python. test_browser.py drives them in JupyterLab."""

import warnings

import numpy as np
import pandas as pd
import pytest

import potential_info as pi
from potential_info.playground import Playground


@pytest.fixture(scope="module")
def playground():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"size": rng.normal(size=90), "<b>": rng.choice(["p", "q"], 90)})
    playground = Playground(X, np.select([X["size"] < -0.5, X["size"] < 0.5], ["low", "middle"], "high"))
    playground.depth.value = 2
    return playground


def test_a_table_of_ones_own_keeps_its_names(playground):
    recording = playground.explorer.recordings[0]
    assert recording.inputs == ["size", "<b> = q"] and recording.outputs == ["class high", "class low", "class middle"]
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


@pytest.mark.parametrize(("y", "message"), [(None, "one y for each row"), (np.linspace(0, 1, 20), "classes")])
def test_a_bad_target_is_refused(y, message):
    with pytest.raises(ValueError, match=message):
        Playground(np.eye(20), y)
