"""settings.ini, and the results that were computed from it."""

from pathlib import Path

import pandas as pd
import pytest

import potential_info as pi
from potential_info import experiments

ROOT = Path(__file__).parents[2]
SETTINGS = """
[quick]
runs = 2
[one]
data = "crabs"
protocol = "2022"
methods = {"a": CostControl(peak=3)}
steps = 50
[two]
like = "one"
optimizer = Adam(rate=0.1)
per_class = 20
[two.quick]
steps = 5
"""


@pytest.fixture
def settings(tmp_path, monkeypatch):
    (tmp_path / "below").mkdir()
    monkeypatch.chdir(tmp_path / "below")
    for name in ("POTENTIAL_INFO_PROFILE", "POTENTIAL_INFO_CACHE"):
        monkeypatch.delenv(name, raising=False)
    (tmp_path / "settings.ini").write_text(SETTINGS)
    return tmp_path / "settings.ini"


def test_profiles(settings, monkeypatch):
    quick = experiments.load("two")
    monkeypatch.setenv("POTENTIAL_INFO_PROFILE", "full")
    full = experiments.load("two")
    assert [(e.runs, e.protocol.steps, e.protocol.optimizer.rate) for e in (quick, full)] == [
        (2, 5, 0.1),
        (30, 50, 0.1),
    ]
    assert quick.methods == {"a": pi.CostControl(peak=3)}
    assert quick.table()[1].value_counts().tolist() == [20, 20]
    assert quick.compare(baselines=())["correlation"].tolist() == quick.trial("a").table["correlation"].tolist()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("stepz = 3", "stepz"),
        ("data = crabs", "in quotes"),
        ("runs = print(3)", "call only"),
        ("runs = [3", "Cannot read the setting runs"),
        ("optimizer = Adam(speed=1)", "speed"),
        ("steps = 6", "already exists"),
    ],
)
def test_a_wrong_line_is_named(settings, line, message):
    settings.write_text(SETTINGS + line)
    with pytest.raises(ValueError, match=message):
        experiments.load("two")


@pytest.mark.parametrize("profile", experiments.PROFILES)
def test_what_a_section_says_is_what_runs(settings, profile):
    shipped = (ROOT / "settings.ini").read_text(encoding="utf-8")
    settings.write_text(shipped.replace("[wholesale]\n", "[wholesale]\nruns = 11\ndepths = [2, 4]\n"), "utf-8-sig")
    experiment = experiments.load("wholesale", profile)
    assert (experiment.runs, experiment.depths) == (11, [2, 4])


def test_no_shipped_profile_has_a_line_without_effect():
    parser = experiments._read(ROOT / "settings.ini")
    for section in parser.sections():
        if (name := section.rpartition(".")[0]) in parser:
            assert not set(parser[section]) & set(parser[name]), section


def test_like_is_followed_to_its_end(settings):
    settings.write_text(SETTINGS + '[three]\nlike = "two"\nseed = 3\n[four]\nlike = "three"\nper_class = 9')
    quick, full = (experiments.load("four", profile) for profile in ("quick", "full"))
    assert (full.data, full.protocol.optimizer.rate, full.seed, full.per_class) == ("crabs", 0.1, 3, 9)
    assert (quick.protocol.steps, full.protocol.steps) == (5, 50)


@pytest.mark.parametrize(
    ("like", "message"), [("two", "circle.*two → one → two"), ("one", "one → one"), ("none", "no experiment 'none'")]
)
def test_a_like_that_leads_nowhere_is_named(settings, like, message):
    settings.write_text(SETTINGS.replace("[one]", f"[one]\nlike = {like!r}"))
    with pytest.raises(ValueError, match=message):
        experiments.load("two")


def test_unknown_names(settings):
    with pytest.raises(ValueError, match="Choose from one, two"):
        experiments.load("three")
    with pytest.raises(ValueError, match="'quick' or 'full'"):
        experiments.load("one", "slow")


@pytest.mark.parametrize("name", ["crabs", "wholesale", "hr", "bankruptcy", "reviews"])
def test_the_published_results_are_of_the_full_profile(name):
    experiment = experiments.load(name, "full", ROOT / "settings.ini")
    table = pd.read_csv(ROOT / "benchmarks" / "results" / "studies" / f"{name}.csv")
    assert set(table["method"]) == {*experiment.methods, "logistic", "forest"}
    assert set(table["layers"].dropna()) == set(experiment.depths or [experiment.protocol.layers])
    assert set(table.groupby(["method", "layers"], dropna=False).size()) == {experiment.runs} == {30}
