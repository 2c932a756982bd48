import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import potential_info as pi
from potential_info.plots import report

NAMES = ["<script>alert(1)</script>", "$a$", "売上高", "_private", "net_income_" + "w" * 69]
CLIPPED = """() => [...document.querySelectorAll("figure text")].filter(text => {
    const inner = text.getBoundingClientRect(), outer = text.closest("figure").getBoundingClientRect();
    return inner.left < outer.left - 4 || inner.right > outer.right + 4;
}).map(text => text.textContent)"""


def table(rows=600):
    rng = np.random.default_rng(0)
    x = pd.DataFrame(rng.normal(size=(rows, 5)), columns=NAMES)
    return x, x @ [2, -2, 1, -1, 1] + rng.normal(size=rows)


def open_report(page, model, tmp_path, notes=()):
    report.write_report(model, tmp_path / "report.html", notes)
    page.goto((tmp_path / "report.html").as_uri())


def cells(page, selector):
    return [row.split("\t") for row in page.locator(f"{selector} tbody tr").all_inner_texts()]


@pytest.fixture(scope="module")
def credit():
    return pi.PotentialClassifier(random_state=0).fit(*pi.datasets.load("credit"))


def test_the_credit_report_is_small_and_gives_the_models_numbers(page, credit, tmp_path):
    credit.report(path := tmp_path / "credit.html")
    assert path.stat().st_size < 2_000_000
    page.goto(path.as_uri())
    shown = [float(row[1].rstrip("%")) / 100 for row in cells(page, "#scores")]
    assert shown == pytest.approx(list(credit.scores_["accuracy"]), abs=6e-4)
    directions = {row[0]: row[1] for row in cells(page, "#matters-1")}
    assert list(directions) == list(credit.explain().table.index)
    assert "raises" in directions["Seniority"] and "lowers" in directions["Amount"]
    assert (
        page.locator("figure").count() == page.locator("figure", has_text=re.compile(r"Status\s*=\s*good")).count() > 5
    )
    assert page.evaluate("[...document.links].every(link => document.querySelector(link.hash))")


def test_users_text_stays_text_and_fits_a_phone(page, tmp_path):
    x, y = table()
    x["<i>same</i>"] = 1
    labels = pd.Series(np.where(y > 0, "<b>yes</b>", "</title>"), name="<img src=x onerror=alert(1)>")
    page.set_viewport_size({"width": 360, "height": 740})
    open_report(page, pi.PotentialClassifier(random_state=0).fit(x, labels), tmp_path, ["<u>3 rows</u> had no target."])
    assert page.locator("main").locator("img, u").count() == 0
    assert page.title() == f"What predicts {labels.name}"
    assert "<u>3 rows</u> had no target." in page.inner_text("#notes")
    assert "<i>same</i> (constant)" in page.inner_text("#left-out")
    assert {row[0] for row in cells(page, "#matters-1")} == set(NAMES)
    chart = "".join(page.locator("#matters-1 figure").first.locator("text").all_text_contents())
    assert all(name in chart for name in NAMES)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.evaluate(CLIPPED) == []


def test_no_row_is_in_the_report():
    x, y = table()
    x["email"] = [f"person{i}@example.org" for i in range(len(x))]
    x.index = [f"client-{i}" for i in range(len(x))]
    html = report.report_html(pi.PotentialRegressor(random_state=0).fit(x, y))
    assert "example.org" not in html and "client-" not in html
    numbers = x[NAMES].abs().map(lambda value: f"{value:.7f}"[:-1])
    assert numbers.map(html.__contains__).sum(axis=1).max() < 3  # a column's quantiles may show, a row may not


@pytest.mark.parametrize("count", [3, 20])
def test_every_class_is_named_and_figures_are_bounded(page, tmp_path, count):
    x, y = table()
    labels = pd.qcut(y, count, [f"grade {i}" for i in range(count)]).rename("grade")
    open_report(page, pi.PotentialClassifier(random_state=0, n_networks=4, steps=4).fit(x, labels), tmp_path)
    headings = page.locator("[id^=matters] h2").all_inner_texts()
    assert sorted(headings) == sorted(f"What matters for grade = grade {i}" for i in range(count))
    assert page.locator("[id^=matters] figure").count() <= 20 and page.locator("#scores figure").count() == 2


def test_without_held_out_rows_no_score_is_claimed(page, tmp_path):
    open_report(page, pi.PotentialRegressor(validation=0, random_state=0).fit(*table()), tmp_path)
    assert "No rows were held out" in page.inner_text("#scores")
    assert cells(page, "#scores") == []


@pytest.mark.filterwarnings("ignore:The networks collapsed")
def test_a_collapsed_model_ranks_nothing(page, tmp_path):
    x, _ = table()
    open_report(page, pi.PotentialRegressor(random_state=0).fit(x, np.full(len(x), 3.0)), tmp_path)
    assert "learned nothing" in page.inner_text(".warning")
    assert page.locator("figure, table.columns").count() == 0


def test_low_fidelity_comes_with_a_warning_and_the_pair(page, tmp_path):
    x, _ = table()
    open_report(page, pi.PotentialRegressor(random_state=0).fit(x, x["$a$"] * x["売上高"]), tmp_path)
    assert "only part of the story" in page.inner_text("#matters-1 .warning")
    assert re.search(r"\$a\$ with 売上高|売上高 with \$a\$", page.inner_text("#matters-1"))
    assert "better than linear regression" in page.inner_text("#scores")


def test_a_failure_keeps_the_old_report(tmp_path):
    (path := tmp_path / "report.html").write_text("old")
    with pytest.raises(ValueError, match="not fitted"):
        report.write_report(pi.PotentialClassifier(), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(("sign", "at_no", "at_yes"), [(1, "raises", "lowers"), (-1, "lowers", "raises")])
def test_xor_and_its_opposite_read_differently_and_neither_column_is_noise(page, tmp_path, sign, at_no, at_yes):
    rng = np.random.default_rng(0)
    x = pd.DataFrame(rng.choice(["no", "yes"], (800, 2)), columns=["a", "b"])
    model = pi.PotentialRegressor(random_state=0).fit(x, sign * 4 * (x.a != x.b) + rng.normal(0, 0.5, 800))
    open_report(page, model, tmp_path)
    pattern = rf"from “no” to “yes” {at_no} it by (\S+) where . is “no”, but {at_yes} it by (\S+) where . is “yes”"
    sizes = re.search(pattern, page.inner_text("figcaption")).groups()
    assert list(map(float, sizes)) == pytest.approx([4, 4], abs=0.3)
    directions = {row[0]: row[1] for row in cells(page, "#matters-1")}
    assert directions == {"a": "acts together with b", "b": "acts together with a"}
    assert "curves and pairs" in page.inner_text("#scores")


def test_a_pair_is_drawn_whatever_the_fidelity_and_the_teams_are_described(page, tmp_path):
    x, y = table(1500)
    model = pi.PotentialRegressor(random_state=0).fit(
        x, 3 * y - 2 * (y - x @ [2, -2, 1, -1, 1]) + x["$a$"] * x[NAMES[-1]]
    )
    assert model.explain().fidelity > 0.95
    page.set_viewport_size({"width": 360, "height": 740})
    open_report(page, model, tmp_path)
    assert all(name in page.inner_text(".pairs figcaption") for name in ("$a$", NAMES[-1]))
    assert "act together" in page.inner_text("#summary")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360 and page.evaluate(CLIPPED) == []
    teams = [team for team in model.teams_.values() if team.share]
    for team, line in zip(teams, page.locator("#teams li").all_inner_texts(), strict=True):
        assert f"“{team.name}” team gives {team.share:.0%}" in line and f"averages {team.kept.sum()} of" in line


def test_a_model_of_format_1_gets_a_report_without_surfaces(page, tmp_path):
    open_report(page, pi.load(Path(__file__).parents[1] / "format_1" / "model.pinfo"), tmp_path)
    assert page.locator("figure").count() > 0 == page.locator(".pairs").count()
    assert "curves alone" in page.inner_text("#scores")
