"""A date gives its weekday, season and hour where they were planted, and nowhere else."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal

import potential_info as pi
from potential_info.cli.arguments import main
from potential_info.features.observations import Encoded, Observations
from potential_info.storage.schema import read_columns, write_columns


def times(rng, rows=1000, days=1100):
    return pd.Timestamp("2021-01-01") + pd.to_timedelta(rng.integers(0, days * 86400, rows), "s")


def encoded(table, y, classify=False, curves=True):
    return Encoded.of(Observations.of(pd.DataFrame(table), np.asarray(y), classify), curves)


def cycles(*args, **options):
    return [part.cycle for part in encoded(*args, **options).encoder.parts]


PLANTED = {
    "weekday": lambda when: np.asarray(when.day_of_week == 5) * 1.5,
    "day of year": lambda when: np.cos(2 * np.pi * np.asarray(when.day_of_year) / 365),
    "hour": lambda when: np.isin(when.hour, [7, 8, 17, 18]) * 1.5,
}


@pytest.mark.parametrize("cycle", PLANTED)
def test_only_the_planted_part_is_added(cycle):
    when = times(rng := np.random.default_rng(0))
    y = PLANTED[cycle](when) + np.asarray((when - when.min()).days) / 700 + rng.normal(size=1000)
    assert cycles({"when": when}, y) == [cycle]
    assert cycles({"when": when}, np.digitize(y, [0.5, 1.5]), classify=True) == [cycle]
    assert cycles({"when": when}, y, curves=False) == []


NOISE = {
    "plain": lambda rng, day: rng.normal(size=len(day)),
    "a rare class": lambda rng, day: rng.random(len(day)) < 0.05,
    "a trend": lambda rng, day: (day / 500) ** 2 + rng.normal(size=len(day)),
    "each day's luck": lambda rng, day: rng.normal(size=1100)[day] + rng.normal(size=len(day)),
    "a wander": lambda rng, day: rng.normal(0, 0.2, 1100).cumsum()[day] + rng.normal(0, 0.3, len(day)),
}


def test_noise_seldom_earns_a_part():
    rng, earned = np.random.default_rng(0), []
    for noise in [*NOISE.values()] * 60:
        when = times(rng, rng.choice([100, 500]))
        earned.append(bool(cycles({"when": when}, noise(rng, np.asarray((when - when.min()).days)) * 1.0)))
    assert np.mean(earned) < 0.01


def test_a_season_must_come_round_again():
    when = times(rng := np.random.default_rng(0), days=360)
    assert cycles({"when": when}, PLANTED["day of year"](when) + rng.normal(0, 0.1, 1000)) == []


def test_a_part_that_the_table_holds_is_not_added_again():
    when = times(rng := np.random.default_rng(0))
    y = sum(plant(when) for plant in PLANTED.values()) + rng.normal(size=1000)
    assert cycles({"when": when, "day": when.day_name(), "month": when.month}, y) == ["hour"]
    assert cycles({"when": when, "saturday": when.day_of_week == 5, "n": when.day_of_year, "h": when.hour}, y) == []


@pytest.mark.parametrize("zone", ["America/New_York", "dateutil/Asia/Tokyo", "+05:30"])
def test_parts_follow_the_training_columns_clock(zone):
    when = times(rng := np.random.default_rng(0), 400).tz_localize("UTC").tz_convert(zone)
    encoder = encoded({"when": when}, PLANTED["hour"](when) + rng.normal(0, 0.3, 400)).encoder
    for each in (encoder, read_columns(write_columns(encoder))):
        for shown in (when, when.tz_convert("Europe/Oslo")):
            assert_array_equal(each.read(pd.DataFrame({"when": shown}))["when: hour"], when.hour)


@pytest.fixture(scope="module")
def shop():
    when = times(rng := np.random.default_rng(0))
    y = sum(plant(when) for plant in PLANTED.values()) + rng.normal(0, 0.3, 1000)
    X = pd.DataFrame({"when": when.where(rng.random(1000) > 0.03), "when: hour": rng.normal(size=1000)})
    return X, y, pi.PotentialRegressor(n_networks=8, random_state=0).fit(X, y)


def test_parts_have_curves_and_carry_on_into_the_future(shop):
    _, _, model = shop
    why = model.explain()
    assert set(why.table.index[why.table["detected"]]) >= {"when: weekday", "when: day of year", "when: hour_"}
    weekdays = model.encoder_.columns[2].levels
    assert weekdays == (*pd.date_range("2024-01-01", periods=7).day_name(), "(missing)")
    later = times(np.random.default_rng(1), 500, 365) + pd.Timedelta(days=1461)
    truth, rows = sum(plant(later) for plant in PLANTED.values()), pd.DataFrame({"when": later, "when: hour": 0.0})
    assert model.score(rows, truth) > 0.85 and model.compress().score(rows, truth) > 0.85


def test_the_users_own_columns_are_the_features(shop):
    X, _, model = shop
    assert model.n_features_in_ == 2 and model.feature_names_in_.tolist() == ["when", "when: hour"]
    importance = model.explain().table["importance"]
    assert_allclose(model.feature_importances_, [importance.drop("when: hour").sum(), importance["when: hour"]])
    assert_array_equal(model.predict(X.to_numpy(object)), model.predict(X))
    assert_allclose(model.contributions(X).sum(axis=1), model.predict(X))


def test_reasons_name_the_part_and_its_value(shop):
    ax = pi.plots.reasons(shop[2], {"when": "2023-07-01 08:30", "when: hour": 0.0})
    labels = {" ".join(label.get_text().split()) for label in ax.get_yticklabels()}
    assert {"when: weekday = Saturday", "when: hour_ = 8", "when: day of year = 182"} <= labels


def test_parts_come_back_from_a_file(shop, tmp_path):
    X, _, model = shop
    model.save(tmp_path / "shop.pinfo")
    assert_frame_equal(pi.load(tmp_path / "shop.pinfo").contributions(X), model.contributions(X), check_exact=True)


def test_the_command_line_needs_only_the_date(shop, tmp_path):
    X, y, _ = shop
    table, saved, out = (str(tmp_path / name) for name in ("shop.csv", "shop.pinfo", "out.csv"))
    X.assign(sales=y).to_csv(table, index=False)
    assert main(["analyze", table, "--target", "sales", "--save", saved, "--report", str(tmp_path / "shop.html")]) == 0
    assert main(["predict", saved, table, "--reasons", "1", "--out", out]) == 0
    found = pd.read_csv(out)
    assert_allclose(found["predicted_sales"], pi.load(saved).predict(X), atol=1e-4)
    assert (found["reason_1"][X["when"].dt.day_of_week == 5] == "when: weekday").mean() > 0.7


def test_a_closure_on_the_last_day_does_not_set_every_forecast():
    rng, day = np.random.default_rng(0), np.arange(240).repeat(20)
    X = pd.DataFrame({"date": pd.Timestamp("2024-01-01") + pd.to_timedelta(day, "D"), "warmth": rng.random(len(day))})
    sales, past = 100 + 20 * X["warmth"] + rng.normal(0, 5, len(day)), day < 210
    model = pi.PotentialRegressor(random_state=0, verbose=False).fit(X[past], sales.where(day != 209, 0)[past])
    assert model.predict(X[~past]).mean() > 0.7 * sales[~past].mean()
