"""Text is typed alike in a file and in a DataFrame, at fit and at predict; identifiers are told by their values."""

import datetime as dt
import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import potential_info as pi
from potential_info.cli.arguments import main
from potential_info.features.dtypes import as_dates, as_numbers, parse_text
from potential_info.features.identifiers import is_identifier
from potential_info.tables.errors import TableError, TableNote
from potential_info.tables.parsing import Locale
from potential_info.tables.reader import open_table

pytestmark = pytest.mark.filterwarnings("ignore::potential_info.tables.errors.TableNote")
SMALL = {"n_networks": 8, "steps": 4, "random_state": 0, "verbose": False}


def european(text):
    return text.translate(str.maketrans(",.", ".,"))


def clock(minutes):
    return dt.time(*divmod(int(minutes), 60))


def parsed(cells):
    return parse_text(pd.DataFrame({"x": cells}))[0]["x"]


@pytest.fixture
def file(tmp_path):
    def write(content):
        text = content if isinstance(content, str) else pd.DataFrame({"x": content}).to_csv(index_label="n")
        (tmp_path / "table.csv").write_text(text, encoding="utf-8")
        return tmp_path / "table.csv"

    return write


# For a whole number below 1,440: its spelling, and the quantity that is meant.
NUMBERS = {
    "thousands": (lambda n: f"{n * 1001:,}", lambda n: n * 1001),
    "dollars": (lambda n: f"${n * 7.25:,.2f}", lambda n: n * 7.25),
    "euros": (lambda n: european(f"{n * 7.25:,.2f} €"), lambda n: n * 7.25),
    "debts": (lambda n: f"(£{n})", lambda n: -n),
    "percent": (lambda n: f"{n / 10}%", lambda n: n / 1000),
    "24 hours": (lambda n: f"{clock(n):%H:%M}", lambda n: n / 1440),
    "12 hours": (lambda n: f"{clock(n):%I:%M %p}".lstrip("0"), lambda n: n / 1440),
    "time objects": (clock, lambda n: n / 1440),
    "long hours": (lambda n: f"{n}:30:00", lambda n: (n + 0.5) / 24),
    "laps": (lambda n: f"{n // 60}:{n % 60:02}.5", lambda n: (n + 0.5) / 86400),
    "pandas durations": (lambda n: str(pd.Timedelta(hours=n)), lambda n: n / 24),
    "python durations": (lambda n: str(dt.timedelta(hours=int(n))), lambda n: n / 24),
    "hours and minutes": (lambda n: f"{n // 60}h {n % 60}m", lambda n: n / 1440),
}


@pytest.mark.parametrize("form", NUMBERS)
def test_numbers_are_the_same_in_a_file_a_frame_and_one_row(form, file):
    (spell, meant), counts = NUMBERS[form], np.r_[0, 30, 720, 750, np.random.default_rng(0).integers(1440, size=60)]
    cells = [*map(spell, counts), None]
    frame, locales = parse_text(pd.DataFrame({"x": cells}))
    assert_allclose(frame["x"], [*meant(counts), np.nan])
    assert_array_equal(pi.read_table(file(cells))["x"], frame["x"])
    assert_array_equal([as_numbers(pd.Series([cell]), locales["x"])[0] for cell in cells], frame["x"])


@pytest.mark.parametrize(
    "form",
    ["%m/%d/%Y", "%d/%m/%Y", "%d.%m.%y", "%d-%b-%y", "%d%b%Y", "%A, %B %d, %Y", "%m/%d/%y %I:%M %p", "%Y/%m/%d %H:%M"],
)
@pytest.mark.parametrize("start", ["1931", "1985", "2015"])  # 2020-2060 is spelled as 1920-1960 is
def test_dates_are_the_same_in_a_file_a_frame_and_one_row(form, start, file):
    dates = pd.Timestamp(start) + pd.to_timedelta(np.random.default_rng(0).integers(15_000 * 24, size=40), "h")
    dates = (dates if "%M" in form else dates.normalize()).as_unit("us")
    frame, locales = parse_text(pd.DataFrame({"x": dates.strftime(form)}))
    assert_array_equal(frame["x"], dates)
    assert_array_equal(pi.read_table(file(dates.strftime(form)))["x"], dates)
    assert_array_equal([as_dates(pd.Series([cell]), locales["x"])[0] for cell in dates.strftime(form)], dates)


def test_zones_months_and_cells_of_mixed_types():
    zoned = pd.Series(["31 Jan 2024 12:00 -05:30", "2024-01-31T17:30:00Z", "Jan 31, 2024 7:30 pm +02"])
    assert_array_equal(as_dates(zoned), [np.datetime64("2024-01-31T17:30")] * 3)
    assert parsed(["2024-01", "2024-02"]).tolist() == [pd.Timestamp("2024-01-01"), pd.Timestamp("2024-02-01")]
    assert as_dates(pd.Series([20240131]))[0] == np.datetime64("2024-01-31")
    assert_array_equal(as_numbers(pd.Series([1.234, "7", None, " "]), Locale(",")), [1.234, 7, np.nan, np.nan])


@pytest.fixture(scope="module")
def sales():
    rng = np.random.default_rng(0)
    pay, day, minute = rng.integers(900, 9000, 200), rng.integers(900, size=200), rng.integers(1440, size=200)
    true = pd.DataFrame({"pay": pay + 0.5 * (day % 2), "joined": pd.Timestamp("1960") + pd.to_timedelta(day, "D")})
    true["at"] = pd.to_timedelta(minute, "min")
    text = pd.DataFrame(
        {"pay": [european(f"{v:,g}") for v in true["pay"]], "at": [f"{clock(m):%H:%M}" for m in minute]}
    )
    text.insert(1, "joined", true["joined"].dt.strftime("%d/%m/%y"))
    return true, text, pay / 3000 + day / 300 + minute / 500 + rng.normal(0, 0.2, 200)


def test_a_saved_model_reads_each_row_as_its_column_was_read(sales, tmp_path):
    true, text, y = sales
    pi.PotentialRegressor(**SMALL).fit(text, y).save(tmp_path / "m")
    model, expected = pi.load(tmp_path / "m"), pi.PotentialRegressor(**SMALL).fit(true, y).predict(true)
    assert not model.explain().left_out and text["pay"].dtype.kind == "O"
    assert_allclose(model.predict(true), expected, rtol=1e-5)
    assert_allclose([model.predict(text[n : n + 1])[0] for n in range(40)], expected[:40], rtol=1e-5)

    (tmp_path / "new.csv").write_text("pay;joined;at\n1.400;01/02/61;6:00 AM\n")
    assert main(["predict", *(str(tmp_path / name) for name in ("m", "new.csv")), "--out", str(tmp_path / "o")]) == 0
    row = pd.DataFrame({"pay": [1400], "joined": [dt.date(1961, 2, 1)], "at": [dt.time(6)]})
    written = pd.read_csv(io.StringIO((tmp_path / "o").read_text("utf-8-sig")), sep=None, engine="python")
    assert_allclose(as_numbers(written.iloc[:, -1]), model.predict(row), rtol=1e-4)


def test_a_model_of_a_file_reads_text_in_a_frame_alike(sales, tmp_path):
    true, text, y = sales
    text.assign(y=y).to_csv(tmp_path / "t.csv", sep=";", decimal=",", index=False)
    assert main(["analyze", str(tmp_path / "t.csv"), "--target", "y", "--save", str(tmp_path / "m")]) == 0
    model = pi.load(tmp_path / "m")
    assert_allclose([model.predict(text[n : n + 1])[0] for n in range(40)], model.predict(true)[:40], rtol=1e-5)


MONTHLY = [f"01/{month:02}/{year}" for month in range(1, 13) for year in (2023, 2024)]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (MONTHLY, r"'x' can be read in two ways.*pandas.to_datetime\(column, dayfirst=True\)"),
        ([f"${n}" for n in range(1, 30)] + ["€5"], "'x' mixes units.*dtype 'category'"),
        ([f"{n}:15" for n in range(30, 60)] + ["1:02:10"], "'x' mixes units"),
        ([f"{n}%" for n in range(30)] + ["soon"], "'x' holds numbers, but also 'soon'.*pandas.to_numeric"),
    ],
)
def test_a_question_about_a_frame_is_answered_in_python(cells, message):
    with pytest.raises(ValueError, match=message) as caught:
        parsed(cells)
    assert " Use " not in str(caught.value)
    assert parsed(pd.Categorical(cells)).tolist() == cells


def test_another_column_settles_the_locale_and_a_point_is_the_default():
    frame = parse_text(pd.DataFrame({"a": MONTHLY, "b": "31/01/2024", "c": "1,250 €", "d": "0,5"}))[0]
    assert frame["a"].dt.day.eq(1).all() and frame["c"].eq(1.25).all()
    with pytest.warns(TableNote, match="'x' can be read in two ways: '45,000'"):
        assert parsed(["45,000", "950"]).tolist() == [45000, 950]


@pytest.mark.parametrize(
    "levels",
    [
        ["1", "2", "3"], ["1", "2", "3+"], ["01", "02", "03"], ["1", "1,2", "2,3"], ["$5", "€5"], ["5%", "none"],
        ["01/02/2024", "01/03/2024"], ["18-24", "25-34"], ["1.2.10", "2.0.1"], ["NA", "EU"], ["1", "x", "2"],
        [f"{n:02}" for n in range(40)], [*(f"{n:02}" for n in range(40)), "XX"], [*map(str, range(11)), "12+", "no"],
    ],
)  # fmt: skip
def test_labels_stay_labels(levels):
    assert parsed(levels * 30).tolist() == levels * 30


@pytest.mark.parametrize("seed", range(8))
def test_any_marks_for_gaps(seed, file):
    rng = np.random.default_rng(seed)
    marks = rng.choice([".", "-", "x", "...", "n.a.", "–", "..", "/", "*", "k.A.", "(X)", "--", "…", "n.d."], 6)
    cells = [*(f"{n / 4}" for n in range(30)), *marks.tolist()]
    expected = [*np.arange(30) / 4, *[np.nan] * 6]
    with pytest.warns(TableNote, match="'x'.*no value"):
        assert_array_equal(pi.read_table(file(cells))["x"], expected)
    assert_array_equal(parsed(cells), expected)
    assert pi.read_table(file(["2024-01-31"] * 9 + cells[30:]))["x"].isna().sum() == 6


@pytest.mark.parametrize("choices", [("1,2", "3", "2,4"), ("3,1", "12", "4,2")])
def test_a_list_of_choices_does_not_settle_the_decimal_mark(choices, file):
    path = file(pd.DataFrame({"options": choices, "kg": ["3.125", "2.950", "3.400"]}).to_csv(index=False))
    with pytest.raises(TableError, match=r"'kg'.*decimal='\.'"):
        pi.read_table(path)
    with pytest.warns(TableNote, match=r"text=\['options'\]"):
        assert pi.read_table(path, decimal=".")["kg"][0] == 3.125
    assert pi.read_table(path, text=["options"]).iloc[0].tolist() == [choices[0], 3.125]


def test_a_later_file_keeps_the_century(file):
    first = open_table(file(["3/15/55", "7/2/61", "1/30/82"]))
    assert first.frame["x"].dt.year.tolist() == [1955, 1961, 1982] and "'x'" in str(first.notes[0])
    assert open_table(file(["1/2/33"]), like=first.reading).frame["x"][0] == pd.Timestamp("1933-01-02")


@pytest.mark.parametrize("versions", [["1.2.10", "2.13.11", "3.1.12"], ["1.2.10", "10.4.11"], ["1.0.3", "1.2.10"]])
def test_versions_are_not_dates(versions, file):
    assert pi.read_table(file(versions))["x"].tolist() == versions


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("rows", [30, 100, 1000])
@pytest.mark.parametrize("classes", [0, 2, 3])
def test_a_row_number_of_a_sorted_table_is_an_identifier(seed, rows, classes):
    rng = np.random.default_rng(seed)
    y = np.eye(classes)[np.sort(rng.permutation(rows) % classes)] if classes else np.sort(rng.normal(size=(rows, 1)), 0)
    number, kept = rng.choice([0, 1, 70_001]) + np.arange(rows) * 1.0, rng.permutation(rows)[: rows * 3 // 4]
    assert is_identifier(pd.Series(number[kept], name="anything"), y[kept])
    assert is_identifier(pd.Series(number[::-1][kept], name="anything"), y[kept])


@pytest.mark.parametrize("name", ["Price index", "Body mass index", "Order no", "id"])
@pytest.mark.parametrize("seed", range(5))
def test_measurements_and_short_series_are_not_identifiers(name, seed):
    rng = np.random.default_rng(seed)
    for values in (rng.permutation(2000)[:300], rng.permutation(10**6)[:500], np.arange(60)):
        assert not is_identifier(pd.Series(values * 1.0, name=name), rng.normal(values, values.std() / 5)[:, None])
    years = np.arange(1850.0, 2020)
    assert not is_identifier(pd.Series(years, name=name), years[:, None] ** 2)


def test_a_long_counter_is_an_identifier_unless_it_counts_time():
    rng = np.random.default_rng(0)
    counter, y = rng.permutation(500) * 1.0, rng.normal(size=(500, 1))
    assert is_identifier(pd.Series(counter, name="paid"), y) and not is_identifier(pd.Series(counter, name="Day"), y)


@pytest.mark.filterwarnings("ignore:The networks collapsed")
def test_ids_teach_a_model_nothing():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"line": range(300), "customer": rng.permutation(10**6)[:300], "x": rng.normal(size=300)})
    model = pi.PotentialRegressor(random_state=0, verbose=False).fit(X, np.sort(rng.normal(size=300)))
    assert list(model.explain().left_out) == ["line"] and not model.explain().table["detected"].any()
    assert model.scores_.loc["networks", "r2"] < 0.05


def test_a_target_held_as_text_has_no_hidden_gaps():
    with pytest.raises(ValueError, match="missing"):
        pi.PotentialRegressor(**SMALL).fit(np.arange(20.0)[:, None], ["-", *(f"${n}" for n in range(19))])


def test_typing_does_not_need_torch():
    code = "import sys, potential_info.features.dtypes; assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
