"""A new user's usual slips get a message that names the cause."""

import warnings

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeRegressor

import potential_info as pi
from potential_info.features.observations import DataWarning
from potential_info.studies.protocols import Problem

X, y = pi.datasets.load("crabs")
QUICK = {"n_networks": 2, "steps": 2, "random_state": 0}


@pytest.fixture(scope="module")
def model():
    return pi.PotentialClassifier(random_state=0).fit(X, y)


def test_a_table_that_was_sorted_without_its_target_is_noticed():
    with pytest.warns(
        DataWarning, match=r"X and y have the same index in different orders.*y\.loc\[X\.index\]"
    ) as said:
        pi.PotentialClassifier(**QUICK).fit(X.sort_values("FL"), y)
    assert said[0].filename == __file__


def test_rows_in_step_are_not_suspected():
    mixed = X.sample(frac=1, random_state=0)
    target = y[mixed.index]
    numbers = mixed.select_dtypes("number").to_numpy()
    for table, given in ((mixed, target), (numbers, target), (mixed, target.to_numpy()), (mixed[:99], y[:99])):
        with warnings.catch_warnings(record=True, action="always") as said:
            pi.PotentialClassifier(**QUICK).fit(table, given)
        assert not any("different orders" in str(each.message) for each in said)


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        (lambda model: pi.PotentialClassifier().fit(X.join(y), "sex"), r"not its name.*X\.pop\('sex'\)"),
        (lambda model: pi.PotentialRegressor().fit(X, y), "'sex' holds text, such as 'M'.*PotentialClassifier"),
        (lambda model: model.predict("crabs.csv"), "not a file's name.*read_table"),
        (lambda model: model.explain(X), r"label must be one of \['F', 'M'\], not a DataFrame"),
        (
            lambda model: model.explain().pair("FL", "fl"),
            r"no pair \('FL', 'fl'\). Only its \d+ strongest.*such as \('",
        ),
    ],
)
def test_a_slip_is_named(model, slip, message):
    with pytest.raises(ValueError, match=message):
        slip(model)


def test_no_file_gets_a_format_other_than_its_name_says(model, tmp_path):
    (workbook := tmp_path / "crabs.XLSX").write_bytes(b"the user's table")
    for write in (model.report, model.save, model.compress().save):
        for path in (workbook, tmp_path / "crabs.pdf"):
            with pytest.raises(ValueError, match=f"does not write {path.suffix} files"):
                write(path)
    assert list(tmp_path.iterdir()) == [workbook] and workbook.read_bytes() == b"the user's table"


def test_a_curve_that_is_handed_back_unchanged_is_no_edit(model):
    card, why = model.compress(), model.explain()
    for name in X:
        same = card.with_curve(name, why.curve(name))
        assert not same.edits and same.fidelity == card.fidelity


def test_an_edit_to_zero_is_recorded_without_a_sign(model):
    assert "to -0," not in model.compress().with_curve("FL", lambda _: -0.0).edits[0]


def test_a_study_says_when_it_takes_many_whole_numbers_for_classes():
    counts = pd.Series(np.arange(len(X)) % 11)
    with pytest.warns(UserWarning, match='11 whole numbers were taken for classes. Pass task="regression"'):
        assert Problem.of(X, counts).task == "classification"
    with warnings.catch_warnings(action="error"):
        Problem.of(X, counts, "classification"), Problem.of(X, counts % 10)


def test_a_column_that_a_pipeline_never_saw_takes_no_credit():
    inputs = X[["FL", "RW"]]
    trees = make_pipeline(make_column_transformer(("passthrough", ["FL", "RW"])), DecisionTreeRegressor(random_state=0))
    trees.fit(inputs, X["CL"])
    pd.testing.assert_frame_equal(pi.explain(trees, X).table, pi.explain(trees, inputs).table)
    with pytest.warns(DataWarning, match="different orders"):
        pi.explain(trees, X.sort_values("FL"), X["CL"])


def test_a_plot_keeps_the_class_of_the_explanation_that_it_is_given(model):
    for plot in (pi.plots.calibration, pi.plots.threshold):
        assert plot(model.explain("F")).get_title().endswith("sex = F")
        assert plot(model.explain("F"), "M").get_title().endswith("sex = M")
    plt.close("all")


def test_a_plot_takes_a_model_or_one_name_and_refuses_a_card(model):
    assert [ax.get_title() for ax in pi.plots.curves(model, "RW").axes] == ["RW"]
    assert pi.plots.effects(model).get_title() == "Effects on sex = M"
    with pytest.raises(ValueError, match=r"a fitted model or its explain\(\), not a Card"):
        pi.plots.importance(model.compress())
    plt.close("all")
