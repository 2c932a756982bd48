"""Tables as other programs lay them out, and advice that comes to an end."""

import datetime

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from pandas.testing import assert_frame_equal

from potential_info.tables.errors import TableError
from potential_info.tables.reader import open_table

CLEAN = pd.DataFrame(
    {"city": ["Oslo", "New York", "Oslo", "Pune"], "age": [31, 4, 58, 27], "kg": [70.5, 16.25, 81, 64]}
)
BODY = CLEAN.to_csv(index=False, header=False, lineterminator="\n")
TEXT = "city,age,kg\n" + BODY


@pytest.fixture
def read(tmp_path):
    def read(text, /, **options):
        (tmp_path / "t.txt").write_bytes(text.encode())
        return open_table(tmp_path / "t.txt", **options).frame

    return read


LAYOUTS = {
    "spaces": CLEAN.to_csv(index=False, sep=" "),
    "spaces and decimal commas": "Weights\n\n" + CLEAN.to_csv(index=False, sep=" ", decimal=","),
    "aligned": "city      age     kg\n" + "".join(f"{c:<9} {a:>3}  {k:>5}\n" for c, a, k in CLEAN.to_numpy()),
    "indented": '  city age kg\r\n  Oslo  31 70.5\r\n"New York" 4 16.25 \r\n Oslo 58 81\r\n Pune 27 64\r\n',
    "units": "city,age,kg\n,years,kg\n" + BODY,
    "units in brackets": "city,age,kg\nname,(years),[kg]\n" + BODY,
    "units beside a dash": "city,age,kg\n-,years,kg\n" + BODY,
    "questions": "city,age,kg\nHome,How old?,How heavy?\n" + BODY,
    "a title as wide as the table": "Weights,final,2024\n" + TEXT,
    "Qualtrics": "city,age,kg\nWhere?,Age?,Weight?\n" + ",".join(['"{""ImportId"":""QID1""}"'] * 3) + "\n" + BODY,
    "notes above": "Weights,,\nMade by,Ann,Bo\nYear,2024,\n,,\n" + TEXT,
    "many notes above": "# a remark, of no length\n" * 30 + TEXT,
    "notes below": TEXT + ",,\nSources:,,\nYearbook,,\n,,\nFootnotes:,,\nWithout islands.,,\n",
    "notes straight below": TEXT + "Source: a survey, 2024\nAll rights reserved\n",
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_clean_frame(read, layout):
    assert_frame_equal(read(LAYOUTS[layout]), CLEAN)


@pytest.mark.parametrize("delimiter", "\t ,")
@pytest.mark.parametrize("rows", [1, 4])
def test_the_row_names_of_r(read, delimiter, rows):
    lines = [['"city"', '"age"', '"kg"']]
    lines += [[f'"{n + 1}"', f'"{city}"', str(age), str(kg)] for n, city, age, kg in CLEAN[:rows].itertuples()]
    table = read("\n".join(map(delimiter.join, lines)), delimiter=delimiter if rows == 1 else None)
    assert_frame_equal(table.drop(columns="Unnamed: 0"), CLEAN[:rows])


def test_a_short_header_above_repeated_labels_is_refused(read):
    with pytest.raises(TableError, match="Row 2 looks like data"):
        read("price,kind\n1,5,a\n1,7,b\n2,5,a\n")


def test_one_column_with_spaces_stays_whole(read):
    assert list(read("city\nNew York\nSan Jose\nLa Paz\n")["city"]) == ["New York", "San Jose", "La Paz"]


def test_notes_round_two_columns(read):
    table = read("Station,Oslo\nOwner,Ann\n\nname,kg\na,2\nb,4\nc,7\n,\nFigures are provisional.,\n")
    assert table.to_dict("list") == {"name": ["a", "b", "c"], "kg": [2, 4, 7]}


def test_surveymonkey(read):
    table = read("Respondent ID,Age?,Pets?,,\n,Open-Ended Response,Cat,Dog,Fish\n11,31,Cat,,\n12,45,,Dog,Fish\n")
    assert list(table) == ["Respondent ID", "Age?", "Pets?: Cat", "Pets?: Dog", "Pets?: Fish"]
    assert list(table["Age?"]) == [31, 45]


def test_repeated_names_are_numbered(read):
    assert read("a,a,a.1,a\n1,2,3,4\n").to_dict("list") == {"a": [1], "a.2": [2], "a.1": [3], "a.3": [4]}


def test_cases_with_little_in_them_are_not_taken_for_notes(read):
    assert list(read(TEXT + "Bern,,\n")["city"])[-1] == "Bern"
    assert len(read("city,age,kg\nBern,lost,refused\n" + BODY, missing=["lost", "refused"])) == 5


@pytest.mark.parametrize("rows", ['",B,2\n",C,3\n', '"Big,B,2\nOslo,C,3\nSmall",D,4\n', '",B,2\n'])
def test_stray_quotes_name_their_line(read, rows):
    with pytest.raises(TableError, match="quote in line 3"):
        read("city,shop,sales\nRome,A,1\n" + rows + "Bern,G,7\n")


def test_an_address_may_span_lines(read):
    assert len(read('id,address,kg\n1,"2 High St, flat 3\nLeeds, UK",5\n2,Oslo,6\n')) == 2


DAYS = [datetime.date(2024, 1, 31), datetime.date(1955, 3, 2), datetime.date(2001, 7, 4)]
CODED = pd.DataFrame({"origin": [1.0, 2.0, np.nan], "day": DAYS, "kg": [1.234, np.nan, 3], "name": ["Zoë", "b", "c"]})


@pytest.mark.parametrize("suffix", ["dta", "sav", "xpt"])
def test_statistics_packages_keep_labels_and_dates(tmp_path, suffix):
    path, labels = tmp_path / f"t.{suffix}", {"variable_value_labels": {"origin": {1: "home", 2: "abroad"}}}
    write = {"dta": pyreadstat.write_dta, "sav": pyreadstat.write_sav, "xpt": pyreadstat.write_xport}[suffix]
    write(CODED, str(path), **({} if suffix == "xpt" else labels))
    table = open_table(path).frame
    assert list(table["origin"][:2]) == ([1, 2] if suffix == "xpt" else ["home", "abroad"])
    assert pd.isna(table["origin"][2]) and list(table["day"].dt.date) == DAYS
    assert_frame_equal(table[["kg", "name"]], CODED[["kg", "name"]], check_dtype=False)


@pytest.mark.parametrize("suffix", ["dta", "sav", "sas7bdat", "xpt"])
def test_a_file_that_is_not_what_its_name_says(tmp_path, suffix):
    (tmp_path / f"t.{suffix}").write_text(TEXT)
    with pytest.raises(TableError, match="damaged"):
        open_table(tmp_path / f"t.{suffix}")


def spoiled(rng):
    """A small table with a few slips in it."""
    rows = [["id", "day", "kg"], *([str(n), f"0{n}/02/2024", f"{n}.5"] for n in range(1, 7))]
    for _ in range(rng.integers(1, 4)):
        row = rows[rng.integers(len(rows))]
        place = rng.integers(len(row))
        row[place : place + rng.integers(2)] = [rng.choice(["lost", "n.k.", "1,234", "5%", "7;8", "12"])]
    return "\n".join(map(rng.choice([",", ";"]).join, rows))


def test_following_each_fix_never_loops(read):
    def follow(text, options, messages):
        """The length of the longest way to a table or a final message."""
        try:
            read(text, **options)
            return 0
        except TableError as error:
            message, fixes = str(error), error.args[1:]
        assert message not in messages and len(messages) < 20, text
        ways = (follow(text, options | {fix.option: fix.value}, [*messages, message]) for fix in fixes)
        return 1 + max(ways, default=0)

    rng = np.random.default_rng(0)
    assert max(follow(spoiled(rng), {}, []) for _ in range(40)) > 2


def test_advice_keeps_the_rows_already_skipped(read):
    with pytest.raises(TableError, match=r"skip_rows=\[2, 4\]"):
        read("a,b\nlost,1\n1,2\n3,4,5\n6,7\n", skip_rows=[2])
