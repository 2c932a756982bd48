"""The sentences and bars, against planted truths and real tables."""

import re

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from scipy.special import expit

import potential_info as pi
from potential_info.cli.arguments import main
from potential_info.features.numbers import fit_numbers
from potential_info.interpretation.courses import turns
from potential_info.interpretation.markup import readable
from potential_info.interpretation.wording import direction, shown

ROWS = 3000
rng = np.random.default_rng(0)
X = pd.DataFrame({name: rng.uniform(0, 100, ROWS).round() for name in ("u", "hump", "dip", "blank", "line", "noise")})
X["blank"] = X["blank"].mask(rng.random(ROWS) < 0.2)
X["sold"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 1000, ROWS), "D")
X["water"] = np.where(rng.random(ROWS) < 0.01, "Yes", "No")
X["past"] = rng.choice(["failure", "other", "success", "unknown"], ROWS, p=[0.11, 0.05, 0.02, 0.82])
PRICE = (
    40 * (X["u"] - 50) ** 2
    - 40 * (X["hump"] - 50) ** 2
    + 2000 * X["dip"]
    - 60_000 * X["dip"].between(45, 55)
    + 70_000 * X["blank"].isna()
    + 500 * X["line"]
    - 60 * (X["sold"] - X["sold"].min()).dt.days
    + 132_000 * (X["water"] == "Yes")
    + X["past"].map({"failure": -20_000, "other": 5000, "success": 90_000, "unknown": 0})
    + rng.normal(500_000, 10_000, ROWS)
).rename("price")


def numbers(text):
    return [float(each.replace(",", "")) for each in re.findall(r"\d[\d,]*(?:\.\d+)?", text)]


@pytest.fixture(scope="module")
def houses():
    return pi.PotentialRegressor(random_state=0).fit(X, PRICE).explain()


def test_a_u_and_a_hump_read_differently(houses):
    u, hump = direction(houses, "u"), direction(houses, "hump")
    assert re.fullmatch(r"falls to a low at \d+, then rises", u)
    assert re.fullmatch(r"rises to a peak at \d+, then falls", hump)
    assert_allclose(numbers(u) + numbers(hump), 50, atol=8)


def test_a_dip_is_told_though_the_shape_rises(houses):
    words = direction(houses, "dip")
    assert houses.table["shape"]["dip"] == "rises" and words.startswith("more raises it, except for a dip")
    start, end = numbers(words)
    assert 35 <= start <= 45 <= end <= 55


def test_a_column_that_matters_only_when_blank_says_so(houses):
    assert direction(houses, "blank") == "higher when blank, and its value matters little"
    assert_allclose(numbers(houses.describe("blank")), [70_000], rtol=0.05)


def test_a_date_goes_by_time(houses):
    assert re.match(r"sold: falls over time. From 2020-\d\d-\d\d to 2022-\d\d-\d\d, price f", houses.describe("sold"))


def test_a_line_is_told_from_a_low_value_to_a_high_one(houses):
    low, high, change = numbers(houses.describe("line"))
    assert direction(houses, "line") == "more raises it" and low < 15 and high > 85
    assert_allclose(change, 500 * (high - low), rtol=0.08)


def test_small_levels_are_named(houses):
    assert direction(houses, "past") == "higher for “success” than for “failure”"
    share, gap = numbers(houses.describe("water"))
    assert_allclose([share, gap], [100 * (X["water"] == "Yes").mean(), 132_000], rtol=0.1)


def test_noise_gets_no_direction_and_a_stranger_an_error(houses):
    assert houses.describe("noise") == "noise: may be noise."
    with pytest.raises(ValueError, match="no column 'nose'"):
        houses.describe("nose")


def test_the_terminal_and_the_notebook_show_the_same_sentence(houses):
    leading = houses.describe(houses.table.index[0])
    assert leading in repr(houses) and leading in houses._repr_html_()


def test_a_yes_or_no_bar_is_the_gap_between_them(houses):
    place = houses.table.index.get_loc("water")
    ax = pi.plots.effects(houses, ax=Figure())
    assert_allclose(ax.patches[place].get_width(), 132_000, rtol=0.1)
    low, high = ax.collections[0].get_segments()[place][:, 0]
    assert 110_000 < low < 132_000 < high < 155_000
    label = pi.plots.importance(houses, ax=Figure()).get_yticklabels()[place].get_text().replace("\n", " ")
    assert label.startswith("water: No to Yes (+1") and numbers(label) == numbers(houses.describe("water"))[1:]


COINS = pd.DataFrame(rng.integers(0, 2, (400, 3)), columns=["a", "b", "c"])


def test_a_class_is_told_in_chances_for_either_label():
    why = pi.explain(lambda X: expit(2.0 * X["a"] - 2), COINS, output="probability", name="paid")
    assert why.describe("a").endswith("From 0 to 1, an average row's chance of paid = 1 rises from 12% to 50%.")
    assert why.explain(0).describe("a").endswith("chance of paid = 0 falls from 88% to 50%.")
    assert why.describe("c") in ("c: barely used.", "c: not used.")
    assert_allclose(pi.plots.effects(why, ax=Figure()).patches[0].get_width(), 50 - 100 * expit(-2), atol=0.3)


@pytest.mark.parametrize("sign", [1, -1])
def test_xor_and_its_opposite_read_differently(sign):
    why = pi.explain(lambda X: 10.0 * sign * (X["a"] != X["b"]), COINS, name="pay")
    words = why.describe("a", "b")
    told = {int(b): (verb, float(size)) for verb, size, b in re.findall(r"(\w+) by ([\d.]+) where b is (\d)", words)}
    assert "a reverses with b. As a goes from 0 to 1" in words and why.describe("a") == "a: acts together with b."
    assert [told[0][0], told[1][0]] == ["rises", "falls"][::sign]
    assert_allclose([told[0][1], told[1][1]], 10, rtol=0.05)


def test_a_pair_of_numbers_is_told_with_their_own_curves():
    why = pi.explain(lambda X: X["u"] * X["line"] + 50 * X["u"], X[["u", "line"]], name="pay")
    words = why.describe("u", "line")
    _, old, new, most, here, least, there = numbers(words)
    assert "u is stronger where line is" in words and here > there
    assert_allclose([most, least], (new - old) * (50 + np.array([here, there])), rtol=0.05)


def test_a_weaker_pair_says_that_it_leaves_the_stronger_out():
    why = pi.explain(lambda X: X["a"] * (9.0 * X["b"] + 4 * X["c"]), COINS)
    assert why.describe("a", "c").endswith("leave out how a acts with b.") and "leave" not in why.describe("a", "b")


def test_each_of_several_classes_has_its_own_words():
    def chances(X):
        odds = np.exp(np.c_[2.0 * X["a"], 0 * X["a"], -2.0 * X["a"]])
        return odds / odds.sum(1, keepdims=True)

    why = pi.explain(chances, COINS, output="probability")
    assert why.explain(0).describe("a").endswith("rises from 33% to 87%.")
    assert why.explain(2).describe("a").endswith("falls from 33% to 1.6%.")


def test_a_rate_is_told_as_a_factor():
    table = pd.concat([COINS] * 5, ignore_index=True).assign(c=np.arange(2000) * 37 % 101)
    claims = pd.Series(np.random.default_rng(1).poisson(4 * 3.0 ** table["a"]), name="claims")
    words = pi.PotentialRegressor(loss="poisson", random_state=0).fit(table, claims).explain().describe("a")
    assert "From 0 to 1, claims is multiplied by" in words
    assert_allclose(numbers(words)[-1], 3, rtol=0.07)


@pytest.mark.parametrize(
    ("detected", "low", "words"),
    [
        (True, 1, "more raises it"),
        (True, -1, "more raises it in the model, but its own effect is unsure"),
        (False, 1, "weak evidence: more raises it"),
        (False, -1, "may be noise"),
    ],
)
def test_the_verdict_takes_in_the_interval(houses, detected, low, words):
    why = houses.explain()
    why.table.loc["line", "low"], why.notable = low, why.notable.mask(why.table.index == "line", detected)
    assert direction(why, "line") == words


def test_turns_alternate_and_keep_the_deep_ones():
    for seed in range(300):
        draw = np.random.default_rng(seed)
        values = draw.integers(-5, 6, draw.integers(2, 25)).cumsum().astype(float)
        places = turns(values, draw.uniform(0, 4, len(values)), fewest=1 + seed % 2)
        signs = np.sign(np.diff(values[places]))
        assert 2 <= len(places) <= 6 and (np.diff(places) > 0).all() and (signs[1:] == -signs[:-1]).all()
        assert np.ptp(values[turns(values, 0 * values)]) == np.ptp(values)


def test_numbers_keep_their_digits_and_lose_their_exponents():
    assert [readable(each) for each in (0.00456, -0.0012, 11_500.0)] == ["0.00456", "-0.00120", "11,500"]
    assert [shown(each) for each in (11_500.0, 2024.0, 1.1e-5, 2.5e6)] == ["11,500", "2024", "0.000011", "2,500,000"]
    names = fit_numbers(pd.Series(np.linspace(11_500, 91_500, 81), name="pay"), pieces=2).input_names
    assert re.fullmatch(r"pay: 11,500 to 5\d,500", names[1])


@pytest.fixture
def reported(monkeypatch):
    "The explanations that reports are written from."
    sources = []
    monkeypatch.setattr("potential_info.plots.report.write_report", lambda why, *_: sources.append(why))
    return sources


@pytest.mark.parametrize("order", [["low", "mid", "high", "absent"], ["low", "high"]])
def test_a_report_opens_on_its_label_or_on_the_highest_class(order, reported, tmp_path):
    grades = pd.cut(X["line"][:200], len(order[:3]), labels=order[:3]).cat.set_categories(order)
    pi.PotentialClassifier(steps=20).fit(X[["line"]][:200], grades).save(tmp_path / "model")
    model = pi.load(tmp_path / "model")
    model.report(tmp_path / "page.html")
    model.report(tmp_path / "page.html", label="low")
    assert [why.label for why in reported] == ["high", "low"]
    assert list(model.classes_) == sorted(order[:3]) and model.explain().label == model.classes_[-1]


def test_analyze_hands_the_report_its_label_and_the_rows_left_out(reported, tmp_path, capsys):
    table = pd.DataFrame({"line": np.random.default_rng(2).normal(size=60)})
    table["paid"] = np.where(table["line"] > 0, "yes", "no")
    table.assign(paid=table["paid"].mask(table.index > 56)).to_csv(tmp_path / "t.csv", index=False)
    options = ["--label", "no", "--skip-rows", "5", "9", "--report", tmp_path / "r.html", "--save", tmp_path / "m"]
    main([str(each) for each in ("analyze", tmp_path / "t.csv", "--target", "paid", *options)])
    (why,) = reported
    assert why.label == "no" and why.describe("line") in capsys.readouterr().out
    assert [why.rows[kind] for kind in ("used", "skipped on request", "without a target")] == [55, 2, 3]
    assert pi.load(tmp_path / "m").rows_ == why.rows


def test_rows_without_weight_are_not_called_used(tmp_path):
    model = pi.PotentialRegressor(steps=20).fit(X[["line"]][:99], PRICE[:99], sample_weight=np.arange(99) > 6)
    model.report(tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "7 rows (with no weight or exposure)" in page and "used every row" not in page


@pytest.fixture
def explained(shared):
    def explain(file, target, drop=(), kind=pi.PotentialClassifier):
        table = pi.read_table(shared / "tables" / file)
        return kind(random_state=0).fit(table.drop(columns=[target, *drop]), table[target]).explain()

    return explain


def test_a_past_success_is_named_in_bank_marketing(explained):
    assert "higher for “success”" in explained("bank_marketing.csv", "deposit", ["duration"]).describe("poutcome")


def test_the_waterfront_has_its_price_in_saratoga(explained):
    words = explained("saratoga_houses.csv", "price", kind=pi.PotentialRegressor).describe("waterfront")
    assert "From “No” to “Yes” (0.87% of rows), price rises by" in words and 70_000 < numbers(words)[-1] < 170_000


@pytest.mark.parametrize("case", [("orange_juice.csv", "Purchase"), ("telco_churn.csv", "Churn", ["customerID"])])
def test_no_verdict_contradicts_its_interval(explained, case):
    why = explained(*case)
    for name, row in why.table.iterrows():
        words, holds_zero = direction(why, name), row["low"] <= 0 <= row["high"]
        assert holds_zero or words != "may be noise"
        assert not holds_zero or words not in ("more raises it", "more lowers it")
