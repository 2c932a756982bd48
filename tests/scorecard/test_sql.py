"""A card's query gives what `predict` gives, on real databases."""

import itertools
import sqlite3
import warnings
from dataclasses import replace

import duckdb
import numpy as np
import pandas as pd
import psycopg
import pytest
from databases import DIALECTS, Database, postgres_programs

import potential_info as pi
from potential_info.features.calendar import CYCLES, WEEKDAYS, Part
from potential_info.features.encoding import Encoder
from potential_info.features.levels import Levels
from potential_info.features.numbers import Numbers
from potential_info.features.targets import Classes, Quantity, Rate
from potential_info.interpretation.terms import AdditiveModel, Axis, Term, positions_of
from potential_info.scorecard import Scorecard

AWKWARD = [
    *(
        "it's",
        'say "hi"',
        "back\\slash",
        "end\\",
        "\\'; DROP TABLE loans; --",
        "100%",
        "%s",
        "%(x)s",
        "?",
        ":x",
        "$1",
        "$$",
    ),
    *(
        "two\nlines",
        "cr\r\nlf",
        "tab\tbed",
        "/* c */",
        "-- c",
        "a.b",
        "[x]",
        "`x`",
        "{x}",
        "*",
        "a;b",
        "select",
        "NULL",
    ),
    *("Größe", "école", "Москва", "東京", "🙂", "no\xa0break", "İz", "t", "_total1", "_step1", "x", "prediction"),
    *("é" * 40 + "tail", "long " * 20 + "one", "__SENTINEL__LB__"),
]
CODES = [("007", "12", "0", "-3"), ("0.1", "2.5", "10"), ("False", "True"), ("no", "yes"), ("0", "1"), ("01", "1", "2")]
SPELLED = [
    "7",
    "7.0",
    "+12",
    "012",
    "-3.00",
    "0.10",
    ".1",
    "2.50",
    "1",
    "0",
    "1.0",
    "TRUE",
    "f",
    "Y",
    "1e+01",
    "-",
    ".",
]
ZONES = "UTC", "America/New_York", "Australia/Lord_Howe", "+05:45"
TARGETS = [
    Classes("y", np.array(["bad", "good"])),
    Classes("y", np.array([1, 2, 3, 4])),
    Quantity("y"),
    Quantity("y", bounds=(-1.0, 2.0)),
    *(Rate("y", loss=loss) for loss in ("poisson", "gamma", "tweedie")),
]
ERRORS = sqlite3.Error, duckdb.Error, psycopg.Error
ROWS = 150


@pytest.fixture(scope="module", params=DIALECTS)
def database(request):
    if request.param == "postgres" and not postgres_programs():
        pytest.skip("needs PostgreSQL's initdb and pg_ctl")
    with Database.open(request.param) as database:
        yield database


def numbers(name, knots, dates=False):
    return Numbers(name, dates, np.array(knots, float), np.full(len(knots), 1 / len(knots)), 0.0, 1.0)


def levels(name, labels):
    return Levels(name, tuple(labels), np.arange(1.0, len(labels) + 1) / sum(range(len(labels) + 1)))


def card_on(columns, target=TARGETS[2], parts=(), pairs=(), scale=0.5, seed=0):
    """A card whose every value is random, so that any cell misread shows in the prediction."""
    rng, outputs = np.random.default_rng(seed), len(target.labels)
    axes = [*((column,) for column in columns), *(tuple(Axis.of(c, 4) for c in pair) for pair in pairs)]
    terms = tuple(Term(each, rng.normal(0, scale, (*map(positions_of, each), outputs))) for each in axes)
    encoder = Encoder(tuple(column.name for column in columns), tuple(columns), (), tuple(parts))
    return Scorecard(AdditiveModel(rng.normal(0, scale, outputs), terms), target, encoder, None, 1.0)


def agree(database, card, X, table="loans", types=None, exposure=None):
    database.store(table, X.assign(row=np.arange(len(X))), types)
    found = database.read(card.to_sql(table, database.dialect, keep=["row"], exposure=exposure)).sort_values("row")
    with warnings.catch_warnings(action="ignore"):  # of unknown levels and gaps
        if card.target.classes is None:
            expected = card.predict(X, exposure=exposure)
        else:
            expected = card.predict_proba(X)[:, card.target.classes.tolist().index(card.side.label)]
    np.testing.assert_allclose(found.prediction.to_numpy(float), expected, rtol=1e-12, atol=1e-6)


def with_gaps(rng, cells):
    return pd.Series(cells).mask(rng.random(len(cells)) < 0.1)


def some_numbers(rng, name):
    knots = np.unique(rng.normal(size=rng.integers(1, 30)).round(1)) * 10.0 ** rng.integers(-9, 10)
    cells = np.r_[knots, 0, 5e-324, -1e300, rng.normal(size=ROWS) * knots.std() + knots.mean()]
    return numbers(name, knots), with_gaps(rng, cells[:ROWS])


def some_labels(rng, name):
    known = [*rng.choice(AWKWARD, rng.integers(2, 25), replace=False).tolist(), "Twin", "twin", "TWIN"]
    known += ["(missing)"] * rng.integers(2)
    ways = str, str, str.upper, str.lower, " {}\t".format, lambda label: label.replace(" ", " \xa0 ")
    cells = [
        ways[rng.integers(len(ways))](str(label)) for label in rng.choice([*known, *AWKWARD[:9], "", "tWin"], ROWS)
    ]
    return levels(name, known), with_gaps(rng, cells)


def some_codes(rng, name):
    known = CODES[rng.integers(len(CODES))]
    return levels(name, known), with_gaps(rng, rng.choice([*known, *SPELLED], ROWS).tolist())


def some_dates(rng, name, zone):
    seconds = rng.integers(-(10**9), 3 * 10**9, ROWS) // 900 * 900 - rng.integers(2, size=ROWS)
    cells = with_gaps(rng, pd.to_datetime(seconds, unit="s"))
    cells = cells if zone == "UTC" else cells.dt.tz_localize("UTC").dt.tz_convert(zone)
    return numbers(name, np.sort(rng.uniform(-5000, 30000, 9)), dates=True), cells


@pytest.mark.parametrize("seed", range(14))
def test_any_card_agrees_with_predict(database, seed):
    rng, target, zone = np.random.default_rng(seed), TARGETS[seed % len(TARGETS)], ZONES[seed % len(ZONES)]
    table, date, *names = np.roll(AWKWARD, 3 * seed)[:8].tolist()
    makers = itertools.cycle([some_numbers, some_labels, some_codes])
    drawn = [*(next(makers)(rng, name) for name in names), some_dates(rng, date, zone)]
    calendar = [levels("weekday", WEEKDAYS[1:]), numbers("day of year", [1, 60, 200, 366]), numbers("hour", range(24))]
    columns = [*(column for column, _ in drawn), *calendar]
    pairs = [[columns[i] for i in rng.choice(len(columns), 2, replace=False)] for _ in range(4)]
    card = card_on(columns, target, [Part(cycle, date, cycle, zone) for cycle in CYCLES], pairs, seed=seed)
    card = card if target.classes is None else replace(card, label=target.classes.tolist()[seed // len(TARGETS)])
    X = pd.DataFrame({column.name: cells for column, cells in drawn}).assign(years=rng.integers(0, 9, ROWS) / 4)
    agree(database, card, X, table, exposure="years" if isinstance(target, Rate) and seed % 2 else None)


def test_a_fitted_card_agrees_and_keeps_the_table(database, fitted):
    card, X = fitted
    assert card.pairs and card.encoder.parts
    agree(database, card, X)
    found = database.read(card.to_sql("loans", database.dialect))
    assert list(found) == ["prediction", *X, "row"] and found.row.is_monotonic_increasing


@pytest.fixture(scope="module")
def fitted():
    rng = np.random.default_rng(0)
    when = pd.Timestamp("2023-01-01") + pd.to_timedelta(rng.integers(0, 9000, 400), unit="h")
    X = pd.DataFrame({"a": rng.normal(size=400), "kind": rng.choice(AWKWARD[:4], 400), "when": when})
    y = X.a * (X.kind == "it's") + 2 * (when.day_of_week > 4) + rng.normal(0, 0.1, 400)
    X = X.assign(a=with_gaps(rng, X.a), flag=rng.random(400) < 0.5)
    return pi.PotentialRegressor(steps=100, random_state=0).fit(X, y).compress(pairs=2), X


def test_a_value_worked_by_hand(database):
    card = card_on([numbers("age", [20, 40])])
    model = AdditiveModel(np.array([10.0]), (Term(card.encoder.columns, np.array([[1.0], [3.0], [-5.0]])),))
    database.store("loans", pd.DataFrame({"age": [0, 25, 99, np.nan]}))
    found = database.read(replace(card, model=model).to_sql("loans", database.dialect))
    assert found.prediction.tolist() == [11, 11.5, 13, 5]


def test_columns_of_other_types_than_in_training(database):
    X = pd.DataFrame({"flag": [True, False] * 2, "word": ["Yes", " n", None, "1"], "truth": [True, False] * 2})
    X = X.assign(code=[7, 12, 5, 0], real=[7.0, 0.1, np.nan, 2.5], whole=[1, 2, 3, 4], money=[1.25, 2.5, 3.0, 9.0])
    X = X.assign(day=pd.to_datetime(["2024-02-29", "1969-12-31", None, "2001-01-01"]), case=["a", "A", "b", "B"])
    columns = [
        numbers("flag", [0, 1]),
        numbers("word", [0, 1]),
        levels("truth", ["no", "yes"]),
        levels("code", CODES[0]),
    ]
    columns += [levels("real", ["0.1", "007"]), numbers("whole", [0, 3, 7]), numbers("money", [0, 7])]
    columns += [numbers("day", [-9, 20000], dates=True), levels("case", ["A", "B", "a", "b"])]
    collation = '"en-x-icu"' if database.dialect == "postgres" else "NOCASE"
    types = {"real": "REAL", "money": "DECIMAL(9, 2)", "day": "DATE", "case": f"TEXT COLLATE {collation}"}
    agree(database, card_on(columns), X, types=types)


def test_clocks_change_at_the_right_second(database):
    changes = pd.to_datetime(["2024-03-10 07:00", "2024-11-03 06:00"], utc=True)
    X = pd.DataFrame({"when": changes.append(changes - pd.Timedelta("1s"))})
    columns = [numbers("when", [0], dates=True), numbers("hour", range(24))]
    agree(database, card_on(columns, parts=[Part("hour", "when", "hour", "America/New_York")]), X)


@pytest.mark.parametrize("target", TARGETS[:2])
def test_huge_totals_neither_overflow_nor_underflow(database, target):
    agree(database, card_on([numbers("a", range(60))], target, scale=3000), pd.DataFrame({"a": np.arange(120) / 2}))


def test_a_vanishing_rate(database):
    card = card_on([numbers("a", [0, 2])], TARGETS[4])
    card = replace(card, model=replace(card.model, baseline=np.array([-5000.0])))
    agree(database, card, pd.DataFrame({"a": [1.0], "years": [1e-9]}), exposure="years")


def test_more_terms_than_sqlite_can_nest(database):
    column, rng = numbers("a", [0, 2]), np.random.default_rng(0)
    terms = tuple(Term((column,), np.full((3, 1), rng.normal())) for _ in range(1100))
    agree(database, replace(card_on([column]), model=AdditiveModel(np.zeros(1), terms)), pd.DataFrame({"a": [0.5, 3]}))


def test_many_levels_and_no_columns(database):
    names = [f"{AWKWARD[i % len(AWKWARD)]} {i}" for i in range(300)]
    codes = card_on([levels("zip", [f"{i:05}" for i in range(100)] + ["0.5"])])
    agree(database, codes, pd.DataFrame({"zip": [*np.arange(220) / 2, -0.0, np.nan]}))
    agree(database, card_on([levels("shop", names)]), pd.DataFrame({"shop": [*names, "new"]}))
    card = card_on([])
    assert np.allclose(database.read(card.to_sql("loans", database.dialect)).prediction, card.model.baseline)


def test_a_column_called_prediction_is_an_input_only(database):
    card, X = (
        card_on([numbers("prediction", [0, 5]), numbers("b", [0, 5])]),
        pd.DataFrame({"prediction": [1], "b": [2]}),
    )
    database.store("loans", X)
    found = database.read(card.to_sql("loans", database.dialect))
    assert list(found) == ["prediction", "b"] and np.allclose(found.prediction, card.predict(X))


def test_names_that_the_database_confuses_must_be_renamed(database):
    first, second = ("é" * 31 + "éa", "é" * 31 + "üb") if database.dialect == "postgres" else ("Age", "age")
    card, X = card_on([numbers(first, [0, 5]), numbers(second, [0, 5])]), pd.DataFrame({first: [1.0], second: [4.0]})
    with pytest.raises(ValueError, match="would have one name"):
        card.to_sql("loans", database.dialect)
    database.store("loans", X.rename(columns={second: "other"}))
    schema = "public" if database.dialect == "postgres" else "main"
    found = database.read(card.to_sql("loans", database.dialect, columns={second: "other"}, schema=schema))
    assert np.allclose(found.prediction, card.predict(X))
    twins = ("Age", "age") if database.dialect == "postgres" else ("Ä", "ä")
    agree(database, card_on([numbers(name, [0, 5]) for name in twins]), X.set_axis(twins, axis=1))


@pytest.mark.parametrize(
    ("name", "cell", "dates"), [("a", "12 kg", False), ("a", "31/01/2024", True), ("b", "1", False)]
)
def test_an_unreadable_cell_or_an_absent_column_stops_the_query(database, name, cell, dates):
    database.store("loans", pd.DataFrame({name: [cell]}))
    query = card_on([numbers("a", [0, 5], dates)]).to_sql("loans", database.dialect)
    with pytest.raises(ERRORS):
        database.read(query)


def test_gaps_as_the_database_spells_them(database):
    cells = ["", "NA", " 2.5 "] if database.dialect == "sqlite" else ["NaN", None, " 2.5 "]
    agree(database, card_on([numbers("a", [0, 5])]), pd.DataFrame({"a": cells}))


def test_a_missing_or_negative_exposure_has_no_prediction(database):
    database.store("loans", pd.DataFrame({"years": [np.nan, -1, 0]}))
    found = database.read(card_on([], TARGETS[4]).to_sql("loans", database.dialect, exposure="years"))
    assert found.prediction.isna().tolist() == [True, True, False]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dialect": "oracle"}, "dialect must be"),
        ({"exposure": "years"}, "needs a model of counts"),
        ({"columns": {"b": "c"}}, "no column 'b'"),
        ({"columns": {"a": ""}}, "cannot be a name"),
        ({"keep": "Prediction"}, "its own column"),
    ],
)
def test_bad_requests_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        card_on([numbers("a", [0, 5])]).to_sql("loans", **options)
