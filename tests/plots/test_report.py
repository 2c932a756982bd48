import base64
import json
import re
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from reports import ASK, NAMES, mixed, table, typed, unusual_rows, written

import potential_info as pi
from potential_info.interpretation.markup import readable
from potential_info.plots import report

CLIPPED = """() => [...document.querySelectorAll("figure text, figure bdi")].filter(text => {
    const inner = text.getBoundingClientRect(), outer = text.closest("figure").getBoundingClientRect();
    return inner.left < outer.left - 4 || inner.right > outer.right + 4;
}).map(text => text.textContent)"""
MATTERS = "[id^=matters-]:not(.away)"
QUICK = {"random_state": 0, "n_networks": 4, "steps": 4}
QUIET = pytest.mark.filterwarnings("ignore::UserWarning")  # of rows unlike the training ones, and of hasty fits


def visit(page, address):
    page.goto(address)
    page.wait_for_function("document.querySelector('.live') || !document.getElementById('payload')")


def open_report(page, model, tmp_path, notes=(), label=None):
    visit(page, written(model, tmp_path, notes, label))


def cells(page, selector):
    rows = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    return page.locator(f"{selector} tbody tr").evaluate_all(rows)


def unpacked(html):
    return zlib.decompress(base64.b64decode(re.search(r'id="payload"[^>]*>(.*?)<', html)[1])).decode()


def numbers(text):
    """The signed numbers in a readout."""
    return [float(n.replace("−", "-").replace(",", "")) for n in re.findall(r"(?<=: )[+−][\d.,]+", text)]


def choose(page, name):
    page.locator("#any-column select").select_option(label=name)
    return page.locator("#any-column .plot"), page.locator("#any-column .readout")


@pytest.fixture(scope="module")
def credit():
    return pi.PotentialClassifier(random_state=0).fit(*pi.datasets.load("credit"))


def test_the_credit_report_is_small_and_gives_the_models_numbers(page, credit, tmp_path):
    credit.report(path := tmp_path / "credit.html")
    assert path.stat().st_size < 2_000_000
    visit(page, path.as_uri())
    shown = [float(row[1].rstrip("%")) / 100 for row in cells(page, "#scores")]
    assert shown == pytest.approx(list(credit.scores_["accuracy"]), abs=6e-4)
    directions = {row[0]: row[1] for row in cells(page, MATTERS)}
    assert list(directions) == list(credit.explain().table.index)
    assert "raises" in directions["Seniority"] and "lowers" in directions["Amount"]
    figures = page.locator(":is(#matters, #scores, #any-column) figure:visible")
    assert figures.count() == figures.filter(has_text="Status = good", has=page.locator(".plot")).count() > 5
    assert credit.explain().describe("Seniority") in page.inner_text("#summary")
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
    assert {row[0] for row in cells(page, MATTERS)} == set(NAMES)
    for panel in ("#any-column option", "#what-if label"):
        assert set(NAMES) <= set(page.locator(panel).all_text_contents())
    assert all(name in page.inner_text("#reasons") for name in NAMES)
    assert page.locator("#class option").all_text_contents() == ["</title>", "<b>yes</b>"]
    assert not {"yes", "alert(1)"} & set(page.locator("b, script").all_text_contents())
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.evaluate(CLIPPED) == []


def test_no_row_is_in_the_report():
    x, y = table()
    x["email"] = [f"person{i}@example.org" for i in range(len(x))]
    x.index = [f"client-{i}" for i in range(len(x))]
    html = report.report_html(pi.PotentialRegressor(random_state=0).fit(x, y))
    html += unpacked(html)
    assert "example.org" not in html and "client-" not in html
    digits = x[NAMES].abs().map(lambda value: f"{value:.7f}"[:-1])
    assert digits.map(html.__contains__).sum(axis=1).max() < 3  # a column's quantiles may show, a row may not


@QUIET
def test_each_of_100_classes_can_be_reached(page, tmp_path):
    x, y = table(1000)
    labels = pd.qcut(y, 100, [f"grade {i:02}" for i in range(100)]).astype(str).rename("grade")
    model = pi.PotentialClassifier(**QUICK | {"steps": 20}).fit(x[NAMES[:2]], labels)
    open_report(page, model, tmp_path, label="grade 07")
    assert (tmp_path / "report.html").stat().st_size < 2_000_000
    assert page.locator("#class option").all_text_contents() == list(model.classes_)
    assert page.locator("[id^=matters-] h2:visible").all_inner_texts() == ["What matters for grade = grade 07"]
    for label in ("grade 00", "grade 99"):
        page.select_option("#class", label=label)
        assert page.locator("[id^=matters-] h2:visible").all_inner_texts() == [f"What matters for grade = {label}"]
        assert f"grade = {label}" in page.inner_text("#calibration")
        plot, readout = choose(page, "$a$")
        plot.press("End")
        last = model.explain(label).curve("$a$")["contribution"].iloc[-1]
        assert numbers(readout.inner_text())[0] == pytest.approx(last, abs=1e-3)


def test_the_label_opens_the_report_and_the_other_class_mirrors_it(page, credit, tmp_path):
    credit.report(path := tmp_path / "credit.html", label="bad")
    visit(page, path.as_uri())
    for label in ("bad", "good"):
        assert page.input_value("#class") == label and f"Status = {label}" in page.inner_text(".answer")
        assert credit.explain(label).describe("Seniority") in page.inner_text("#summary")
        plot, readout = choose(page, "Seniority")
        plot.press("Home")
        first = credit.explain(label).curve("Seniority").iloc[0]
        assert numbers(readout.inner_text()) == pytest.approx([first.contribution, first.low], abs=2e-3)
        page.select_option("#class", "good")
    with pytest.raises(ValueError, match="label must be one of"):
        credit.report(path, label="ugly")


def test_values_are_read_by_mouse_touch_and_keyboard(browser, credit, tmp_path):
    with browser.new_context(has_touch=True, viewport={"width": 390, "height": 800}) as context:
        open_report(page := context.new_page(), credit, tmp_path)
        for name, marks in (("Seniority", ".dot"), ("Job", ".bar")):
            (plot, readout), curve = choose(page, name), credit.explain().curve(name)["contribution"]
            expected = list(curve if name == "Seniority" else curve.sort_values(ascending=False))
            plot.locator(marks).nth(1).hover(force=True)
            read = numbers(readout.inner_text())[:1]
            plot.locator(marks).nth(3).tap(force=True)
            read += numbers(readout.inner_text())[:1]
            plot.press("ArrowLeft")
            read += numbers(readout.inner_text())[:1]
            assert read == pytest.approx([expected[1], expected[3], expected[2]], abs=1e-3)


def test_the_findings_are_there_without_scripts_and_on_paper(browser, page, tmp_path):
    x, y = table()
    model = pi.PotentialClassifier(**QUICK | {"steps": 30}).fit(x, pd.qcut(y, 3, ["a", "b", "c"]).astype(str))
    sentences = [model.explain(label).describe("$a$") for label in "ac"]
    open_report(page, model, tmp_path, label="a")
    assert sentences[0] in page.inner_text("main") and sentences[1] not in page.inner_text("main")
    page.emulate_media(media="print")
    assert page.locator(".plot:visible").count() > 2 and page.locator("select:visible, form:visible").count() == 0
    with browser.new_context(java_script_enabled=False) as context:
        (plain := context.new_page()).goto(page.url)
        assert plain.locator("select:visible").count() == 0
        for each in (plain, page):
            assert sentences[0] in each.inner_text("#summary") and sentences[1] in each.inner_text("#matters")


FAMILIES = {
    "bounded": lambda y: (pi.PotentialRegressor(), y.clip(lower=1)),
    "poisson": lambda y: (pi.PotentialRegressor(loss="poisson"), np.exp(y / 2).round()),
    "gamma": lambda y: (pi.PotentialRegressor(loss="gamma"), np.exp(y / 2)),
    "tweedie": lambda y: (pi.PotentialRegressor(loss="tweedie"), np.exp(y / 2) * (y > 0)),
    "two classes": lambda y: (pi.PotentialClassifier(), (y > 1.3).map({True: "yes", False: "no"})),
    "three classes": lambda y: (pi.PotentialClassifier(), pd.qcut(y, 3, ["no", "some", "yes"]).astype(str)),
}


@QUIET
@pytest.mark.parametrize("family", FAMILIES)
def test_what_if_is_the_cards_prediction_and_contributions(page, tmp_path, family):
    x, y = mixed()
    model, y = FAMILIES[family](y)
    model.set_params(random_state=0).fit(x, y)
    label, rows = "no" if "classes" in family else None, unusual_rows(x)
    card = model.compress(label)
    assert card.pairs and {"when: weekday", "when: hour"} <= set(model.explain().table.index)
    predicted = card.predict_proba(rows)[:, 0] if label else card.predict(rows)
    open_report(page, model, tmp_path, label=label)
    for (_, row), prediction, (_, parts) in zip(
        rows.iterrows(), predicted, card.contributions(rows).iterrows(), strict=True
    ):
        value, shown, bars = page.evaluate(ASK, typed(row))
        assert float(value) == pytest.approx(prediction, abs=2e-5, rel=2e-5)
        assert shown == readable(float(value)) or shown.endswith("%")
        sizes = {re.sub(r" = .*?(?= × |$)", "", name): float(size) for name, size in bars}
        expected = parts.rename({"baseline": "Baseline", "bounds": "Kept within the target's range"})
        assert sizes.pop("Total") == pytest.approx(parts.sum(), abs=2e-5)
        for name in [name for name in sizes if name.startswith("The other")]:
            expected[name] = expected.drop(list(sizes), errors="ignore").sum()
        assert len(sizes) > 6 and sizes == pytest.approx(expected[list(sizes)].to_dict(), abs=2e-5)


def test_what_if_follows_typing_and_says_where_the_card_knows_nothing(page, credit, tmp_path):
    open_report(page, credit, tmp_path)
    start, field = page.inner_text("#prediction"), page.locator(".field", has=page.get_by_label("Seniority"))
    field.get_by_label("Seniority").fill("500")
    expect(field).to_contain_text("Beyond the curve")
    assert float(page.inner_text("#prediction").rstrip("%")) > float(start.rstrip("%"))
    field.locator("[type=range]").fill("0")
    assert "Seniority = 0" in page.inner_text("#reasons")
    field.get_by_label("Seniority").fill("")
    expect(field).to_contain_text("No training row")
    page.get_by_text("Start again").click()
    assert page.inner_text("#prediction") == start


@pytest.fixture(scope="module")
def shops():
    """A column of 2,000 levels, and 60 of numbers."""
    rng = np.random.default_rng(0)
    shop, x = np.arange(12_000) % 2000, pd.DataFrame(rng.normal(size=(12_000, 60))).add_prefix("x")
    y = rng.normal(size=2000)[shop] + x["x0"]
    return pi.PotentialRegressor(**QUICK).fit(x.assign(shop=[f"shop {i}" for i in shop]), y).explain()


def test_any_of_many_columns_and_thousands_of_levels_can_be_reached(page, shops, tmp_path):
    open_report(page, shops, tmp_path)
    assert (tmp_path / "report.html").stat().st_size < 2_000_000 and page.locator("#omissions").count() == 0
    assert page.locator("#any-column optgroup").first.locator("option").all_text_contents() == list(shops.table.index)
    assert len(cells(page, MATTERS)) < len(shops.table) and choose(page, shops.table.index[-1])[0].is_visible()
    plot, readout = choose(page, "shop")
    page.fill("#any-column input", "shop 1999")
    plot.press("Home")
    own = shops.curve("shop").set_index("value")["contribution"]["shop 1999"]
    assert numbers(readout.inner_text())[0] == pytest.approx(own, abs=1e-3)


@pytest.mark.parametrize(
    ("share", "said", "asks"),
    [(0.99, "rounded", True), (0.6, "bands", True), (0.2, "commonest levels", False), (0.05, "most important", False)],
)
def test_what_gives_way_to_the_size_limit_is_said(page, shops, tmp_path, monkeypatch, share, said, asks):
    sections = report.sections_of(shops)
    text = report._template().render(
        report._text_of(shops, sections, ()), direction=report.direction, payload=None, explorer=None, omissions=[]
    )
    room = share * len(report.payload_of(sections, report.MOST_BYTES).text)
    monkeypatch.setattr(report, "MOST_BYTES", int(report._SPARE_BYTES + len(text.encode()) + room))
    open_report(page, shops, tmp_path)
    assert (tmp_path / "report.html").stat().st_size <= report.MOST_BYTES
    assert said in page.inner_text("#omissions") and "explorer" in page.inner_text("#omissions")
    assert page.locator("#what-if").count() == asks and ("what if" in page.inner_text("#omissions")) != asks
    assert choose(page, "shop")[0].is_visible()


@pytest.mark.parametrize("tested", [True, False])
def test_a_model_from_elsewhere_is_drawn_and_answers(page, tmp_path, tested):
    def formula(rows):
        return rows["size"].fillna(1) * np.where(rows["kind"] == "a", 2, -1)

    x, y = mixed(600)
    why = pi.explain(formula, x, formula(x) + y / 10 if tested else None)
    open_report(page, why, tmp_path)
    assert page.locator(".pairs .plot").count() > 0 and page.locator("#scores, #learning").count() == 0
    plot, readout = choose(page, "size")
    plot.press("End")
    assert readout.inner_text().startswith("(missing)") and ("95%" in readout.inner_text()) == tested
    assert float(page.evaluate(ASK, typed(x.iloc[0]))[0]) == pytest.approx(why.compress().predict(x)[0], abs=2e-5)


def test_without_held_out_rows_no_score_is_claimed(page, tmp_path):
    open_report(page, pi.PotentialRegressor(validation=0, random_state=0).fit(*table()), tmp_path)
    assert "No rows were held out" in page.inner_text("#scores")
    assert cells(page, "#scores") == []


@pytest.mark.filterwarnings("ignore:The networks collapsed")
def test_a_collapsed_model_ranks_nothing(page, tmp_path):
    x, _ = table()
    open_report(page, pi.PotentialRegressor(random_state=0).fit(x, np.full(len(x), 3.0)), tmp_path)
    assert "learned nothing" in page.inner_text(".warning")
    assert page.locator(":is(#matters, #scores, #any-column) figure, table.columns").count() == 0


def test_low_fidelity_comes_with_a_warning_and_the_pair(page, tmp_path):
    x, _ = table()
    open_report(page, pi.PotentialRegressor(random_state=0).fit(x, x["$a$"] * x["売上高"]), tmp_path)
    assert "only part of the story" in page.inner_text(f"{MATTERS} .warning")
    assert re.search(r"\$a\$ with 売上高|売上高 with \$a\$", page.inner_text(MATTERS))
    assert "better than linear regression" in page.inner_text("#scores")


def test_a_failure_keeps_the_old_report(tmp_path):
    (path := tmp_path / "report.html").write_text("old")
    with pytest.raises(ValueError, match="not fitted"):
        report.write_report(pi.PotentialClassifier(), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("sign", [1, -1])
def test_xor_and_its_opposite_read_differently_and_neither_column_is_noise(page, tmp_path, sign):
    rng = np.random.default_rng(0)
    x = pd.DataFrame(rng.choice(["no", "yes"], (800, 2)), columns=["a", "b"])
    model = pi.PotentialRegressor(random_state=0).fit(x, sign * 4 * (x.a != x.b) + rng.normal(0, 0.5, 800))
    open_report(page, model, tmp_path)
    assert model.explain().describe("a", "b") == page.inner_text(".pairs figcaption") in page.inner_text("#summary")
    drawn = [float(cell.replace("−", "-")) for cell in page.locator(".pairs .cell").all_inner_texts()]
    assert drawn == pytest.approx(sign * np.array([-2, 2, 2, -2]), abs=0.3)
    for key in ("Home", "ArrowDown"):
        page.locator(".pairs .plot").press(key)
    assert page.inner_text(".pairs .readout").startswith("a yes, b no: " + ("+" if sign > 0 else "−"))
    directions = {row[0]: row[1] for row in cells(page, MATTERS)}
    assert directions == {"a": "acts together with b", "b": "acts together with a"}
    assert "curves and pairs" in page.inner_text("#scores")


def test_a_pair_is_read_with_its_curves_or_alone(page, tmp_path):
    x, _ = mixed(600)
    why = pi.explain(lambda rows: rows["size"] * np.where(rows["kind"] == "a", 3, 1), x[["size", "kind"]].dropna())
    open_report(page, why, tmp_path)
    pair, figure = why.pair("size", "kind"), page.locator(".pairs figure")
    last = pair[pair["first"] == pair["first"].max()]
    own = why.curve("size")["contribution"].iloc[-1] + why.curve("kind")["contribution"].to_numpy()
    for expected in (last["contribution"] + own, last["contribution"]):
        figure.locator(".plot").press("End")
        assert numbers(figure.locator(".readout").inner_text()) == pytest.approx(list(expected), abs=1e-3)
        figure.get_by_role("checkbox").uncheck()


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
    model = pi.load(Path(__file__).parents[1] / "format_1" / "model.pinfo")
    open_report(page, model, tmp_path)
    assert page.locator(".plot").count() > 0 == page.locator(".pairs").count()
    assert "curves alone" in page.inner_text("#scores")
    assert len(json.loads(unpacked(page.content()))["columns"]) == page.locator("#what-if .field").count()
    assert np.isfinite(float(page.get_attribute("#prediction", "data-value")))
