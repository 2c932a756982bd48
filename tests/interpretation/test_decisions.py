"""AUC, the Brier score, calibration and thresholds, against scikit-learn and SciPy."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from samples import classifier, regressor, table
from scipy import special, stats
from sklearn.metrics import brier_score_loss, precision_score, recall_score, roc_auc_score

import potential_info as pi
from potential_info.cli.analyze import describe
from potential_info.features.targets import Classes
from potential_info.interpretation.decisions import Ranking, wilson
from potential_info.model.scoring import HeldOut, measures
from potential_info.plots.report import report_html


@pytest.mark.parametrize("count", [2, 4])
def test_auc_and_brier_are_scikit_learns_with_weights_and_ties(count):
    rng, target = np.random.default_rng(0), Classes("y", np.arange(count))
    z, weight = rng.normal(size=(500, count)).round(1), rng.uniform(0.1, 3, 500)
    y = (z + rng.gumbel(size=z.shape)).argmax(1)
    logits = z[:, 1:] if count == 2 else z
    chances = target.family.probabilities(target.family.output(logits))
    scores = measures(target, HeldOut(logits), target.encode(y), weight)
    given = chances[:, 1] if count == 2 else chances
    assert scores["auc"] == pytest.approx(roc_auc_score(y, given, sample_weight=weight, multi_class="ovr"))
    assert scores["brier"] == pytest.approx(brier_score_loss(y, given, sample_weight=weight))


@pytest.mark.parametrize(("rows", "digits"), [(8, 9), (60, 1), (2000, 2), (2000, 9)])
def test_every_threshold_gives_what_the_rows_would_and_no_bin_is_a_row(rows, digits):
    rng = np.random.default_rng(rows)
    chance, weight = rng.beta(1, 2, rows).round(digits), rng.uniform(0.1, 3, rows)
    case = rng.random(rows) < chance
    found = Ranking.of(chance, case, weight).thresholds()
    assert np.diff([0, *((chance >= cut).sum() for cut in found["threshold"])]).min() >= 5
    for row in found.iloc[::7].itertuples():
        flags = chance >= row.threshold
        assert row.flagged == pytest.approx(np.average(flags, weights=weight))
        assert row.precision == pytest.approx(precision_score(case, flags, sample_weight=weight))
        assert row.recall == pytest.approx(recall_score(case, flags, sample_weight=weight))


def test_wilsons_interval_is_scipys():
    expected = stats.binomtest(3, 40).proportion_ci(method="wilson")
    assert wilson(np.array(3 / 40), np.array(40)) == pytest.approx(tuple(expected), abs=1e-4)


@pytest.mark.parametrize(("shift", "holds"), [(0, True), (1, False)])
def test_calibration_tells_true_chances_from_inflated_ones(shift, holds):
    rng = np.random.default_rng(0)
    z = rng.normal(-3, 1.5, 20_000)
    groups = Ranking.of(special.expit(z + shift), z + rng.logistic(size=len(z)) > 0, np.ones(len(z))).calibration()
    assert len(groups) == 10 and groups["predicted"].is_monotonic_increasing
    assert (groups["predicted"].between(groups["low"], groups["high"]).mean() >= 0.8) == holds


def events(rows, seed):
    X, z = table(rows, seed)
    return X, pd.Series(np.where(z > 5.3, "fraud", "sound"), name="claim")


@pytest.fixture(scope="module")
def rare():
    return classifier().fit(*events(4000, 0))


def test_what_is_said_of_held_out_rows_holds_for_new_ones(rare):
    X, y = events(40_000, 1)
    chance, case, why = rare.predict_proba(X)[:, 0], y == "fraud", rare.explain("fraud")
    assert rare.scores_["auc"]["networks"] == pytest.approx(roc_auc_score(case, chance), abs=0.02)
    assert rare.scores_["auc"]["constant"] == pytest.approx(0.5)
    found = (chance[case] > np.quantile(chance, 0.9)).mean()
    assert why.rankings["fraud"].found_in(0.1) == pytest.approx(found, abs=0.06)
    row = why.thresholds().query("threshold < 0.2").iloc[0]
    assert row["recall"] == pytest.approx(recall_score(case, chance >= row["threshold"]), abs=0.06)


def test_every_summary_says_how_well_a_rare_class_is_found(rare):
    report = report_html(rare)
    for text in (rare._repr_mimebundle_()["text/html"], "\n".join(describe(rare)), report):
        assert "claim = fraud is rare" in text and f"AUC {rare.scores_['auc']['networks']:.2f}" in text
    assert "It is right on" not in report and "Calibration for claim = fraud" in report


def test_even_classes_are_not_called_rare_and_a_third_rare_one_is():
    X, z = table(600)
    assert "is rare" not in repr(classifier(steps=4).fit(X, pd.qcut(z, 6, labels=False)).explain())
    uneven = pd.qcut(z, [0, 0.05, 0.5, 1], labels=False).rename("grade")
    assert "grade = 0 is rare (5% of rows)" in repr(classifier(steps=4).fit(X, uneven).explain())


def test_a_loaded_model_draws_the_same(rare, tmp_path):
    rare.save(tmp_path / "model.pinfo")
    again, why = pi.load(tmp_path / "model.pinfo"), rare.explain("fraud")
    assert again.explain().summary == rare.explain().summary
    points = pi.plots.calibration(again, label="fraud", ax=Figure()).lines[-1].get_xydata()
    assert np.array_equal(points, why.calibration()[["predicted", "observed"]])
    line = pi.plots.threshold(again, label="fraud", ax=Figure()).lines[0].get_xydata()
    assert np.array_equal(line, why.thresholds()[["threshold", "recall"]])


@pytest.mark.parametrize("draw", [pi.plots.calibration, pi.plots.threshold])
def test_a_model_without_a_ranking_says_why(draw):
    X, z = table()
    models = {
        "regression": regressor(steps=2).fit(X, z),
        "validation=0": classifier(steps=2, validation=0).fit(X, z > 0),
        "release 0.1.0": pi.load(Path(__file__).parents[1] / "format_1" / "model.pinfo"),
    }
    for cause, model in models.items():
        with pytest.raises(ValueError, match=cause):
            draw(model)
