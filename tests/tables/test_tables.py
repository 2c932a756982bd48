"""One table saved in many forms gives one frame, or a message that names the cause and its remedy."""

import csv
import io
import json
import pickle
import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from potential_info.tables import formats as grids
from potential_info.tables.errors import TableError, TableNote
from potential_info.tables.reader import open_table, read_table

pytestmark = pytest.mark.filterwarnings("ignore::potential_info.tables.errors.TableNote")
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=120)

CLEAN = pd.DataFrame(
    {
        "city": ["Oslo", "Lima, Peru", "Oslo", "Pune", "Pune"],
        "joined": pd.to_datetime(["2024-01-15", "2024-02-03", "2023-12-25", "2022-07-04", "2021-11-30"]).as_unit("us"),
        "income": [1234.5, np.nan, -310.25, 980.0, 1200000.1],
        "rate": [0.25, 0.5, 0.125, 0.07, 1.0],
        "visits": [3, 12, 1500, 7, 0],
        "cover": ["Yes", "None", "Yes", "No", "Yes"],
    }
)


def rows_of(frame=CLEAN, **spellings):
    """The header and the rows as text, with some columns spelled in their own way."""
    spellings = {"joined": lambda day: f"{day:%Y-%m-%d}"} | spellings
    columns = [["" if pd.isna(v) else spellings.get(name, str)(v) for v in frame[name]] for name in frame]
    return [list(frame), *map(list, zip(*columns, strict=True))]


def as_csv(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


def european(number):
    return f"{number:,}".translate(str.maketrans(",.", ".,"))


def save_xlsx(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


ROWS = rows_of()
TEXT = as_csv(ROWS)
TYPED = [list(CLEAN), *CLEAN.astype(object).where(CLEAN.notna(), None).to_numpy().tolist()]


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")

    def write(content, name="table.csv"):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return folder / name

    return write


def one_column(cells):
    return as_csv([["id", "x"], *enumerate(cells)])


FORMS = {
    "plain": TEXT,
    **{f"delimiter {d!r}": as_csv(ROWS, delimiter=d) for d in ";\t|"},
    **{f"line end {end!r}": as_csv(ROWS, lineterminator=end) for end in "\n\r"},
    **{code: TEXT.encode(code) for code in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")},
    "mixed line ends": TEXT.replace("\r\n", "\n", 3),
    "no last line end": TEXT.rstrip(),
    "all quoted": as_csv(ROWS, quoting=csv.QUOTE_ALL),
    "space before quotes": "\n".join(", ".join(f'"{cell}"' for cell in row) for row in ROWS),
    "spaces round values": as_csv([[f" {cell}\u00a0" for cell in row] for row in ROWS]),
    "decimal commas": as_csv(rows_of(income=european, rate=european, visits=european), delimiter=";"),
    "thousands": as_csv(rows_of(income="{:,}".format, visits="{:,}".format)),
    "thin spaces": as_csv(rows_of(income=lambda v: f"{v:,}".replace(",", "\u202f"))),
    "dollars": as_csv(rows_of(income="${:,.2f}".format)),
    "euros": as_csv(rows_of(income=lambda v: european(v) + " €", rate=european), delimiter=";").encode("cp1252"),
    "brackets": as_csv(rows_of(income=lambda v: f"({-v})" if v < 0 else str(v))),
    "percent": as_csv(rows_of(rate="{:.1%}".format)),
    "exponents": as_csv(rows_of(income="{:.9E}".format, visits="{:.1f}".format)),
    **{
        f"dates {form}": as_csv(rows_of(joined=lambda day, form=form: day.strftime(form)))
        for form in ("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%Y/%m/%d", "%d-%b-%y", "%B %d, %Y", "%m/%d/%Y %I:%M %p")
    },
    **{f"missing {word}": TEXT.replace(",,", f",{word},") for word in ("?", "NA", " ", "#DIV/0!")},
    "yes with a space": TEXT.replace("1500,Yes", "1500,yes "),
    "title": "Clients, by city\n\nExported,2024-05-01\n" + TEXT,
    "padded title": "Clients,,,,,\n,,,,,\n" + TEXT,
    "separator line": "sep=;\n" + as_csv(ROWS, delimiter=";"),
    "codes above names": "X1,X2,X3,X4,X5,Y\n" + TEXT,
    "groups above names": "Who,,Money,,Use,\n" + TEXT,
    "empty rows": as_csv([[], *ROWS[:3], [], ["  "], [""] * 6, *ROWS[3:], [""] * 6, []]),
    "empty columns": as_csv([["", *row[:2], "", *row[2:], "", ""] for row in ROWS]),
    "delimiter after data rows": as_csv([ROWS[0], *([*row, ""] for row in ROWS[1:])]),
    "total and source": TEXT + "Total,,1201904.35,,1522,\n\nSource: survey\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_clean_frame(file, form):
    assert_frame_equal(read_table(file(FORMS[form])), CLEAN, check_exact=True)


def test_workbook_with_a_cover_sheet_and_a_title(tmp_path):
    rows = [["Clients"], [], *([None, *row] for row in TYPED)]
    assert_frame_equal(read_table(save_xlsx(tmp_path / "a.xlsx", cover=[["Read me"]], data=rows)), CLEAN)


def test_old_workbook(tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("data")
    for n, row in enumerate(TYPED):
        for place, cell in enumerate(row):
            sheet.write(n, place, cell, xlwt.easyxf(num_format_str="DD/MM/YY" if place == 1 else "General"))
    book.save(tmp_path / "a.xls")
    assert_frame_equal(read_table(tmp_path / "a.xls"), CLEAN)


def test_text_with_a_workbook_name(file):
    assert_frame_equal(read_table(file(as_csv(ROWS, delimiter="\t"), "export.xls")), CLEAN)


def test_parquet_keeps_its_types_and_cleans_its_text(tmp_path):
    clean = CLEAN.assign(size=pd.Categorical(list("SLSLM"), list("SML"), ordered=True), new=CLEAN["visits"] > 5)
    saved = clean.assign(rate=CLEAN["rate"].astype(str)).set_axis([5, 3, 9, 1, 0])
    saved.to_parquet(tmp_path / "a.parquet")
    assert_frame_equal(read_table(tmp_path / "a.parquet"), clean)


def test_parquet_ids_with_a_gap_are_not_rounded(tmp_path):
    pd.DataFrame({"id": pd.array([2**60 + 1, None])}).to_parquet(tmp_path / "a.parquet")
    assert read_table(tmp_path / "a.parquet")["id"][0] == str(2**60 + 1)


def test_two_tables_in_a_workbook_need_a_choice(tmp_path):
    path = save_xlsx(tmp_path / "a.xlsx", old=TYPED[:3], new=TYPED)
    with pytest.raises(TableError, match=r"'new', 'old'.*sheet="):
        read_table(path)
    with pytest.raises(TableError, match=r"no sheet 'New'.*'old', 'new'"):
        read_table(path, sheet="New")
    for sheet in ("new", 1, "1"):
        assert_frame_equal(read_table(path, sheet=sheet), CLEAN)


def test_numbers_stored_in_a_workbook_ignore_the_decimal_mark(tmp_path):
    path = save_xlsx(tmp_path / "a.xlsx", data=[["stored", "typed"], [1.234, "1,5"], [2.345, "2,5"]])
    assert read_table(path, decimal=",").to_numpy().tolist() == [[1.234, 1.5], [2.345, 2.5]]


WORDS = {
    "cp1252": ["café", "Zoë", "Köln", "°C", "£ sterling", "España", "août", "it’s", "m²", "Größe", "São João"],
    "cp932": ["東京", "男", "はい", "いいえ", "大阪", "売上", "ｱｲｳ", "円", "有", "カテゴリ", "株式会社", "高"],
    "cp1251": ["Москва", "Казань", "нет"],
    "gbk": ["北京", "上海", "没有"],
}


@pytest.mark.parametrize("encoding", WORDS)
def test_small_files_in_old_encodings_are_never_guessed_in_silence(file, encoding):
    rng = np.random.default_rng(0)
    for size in [1, 2, 3] * 12:
        words = rng.choice(WORDS[encoding], size).tolist() * rng.choice([1, 5])
        path = file(one_column(words).encode(encoding))
        assert list(read_table(path, encoding=encoding)["x"]) == words
        assert list(read_table(file(one_column(words), "utf8.csv"))["x"]) == words
        try:
            table = open_table(path)
            assert list(table.frame["x"]) == words or "encoding=" in str(table.notes[0])
        except TableError as error:
            assert "encoding=" in str(error)


@pytest.mark.parametrize("encoding", ["cp1252", "cp932"])
def test_a_guessed_encoding_is_reported(file, encoding):
    with pytest.warns(TableNote, match=f"read as {encoding}"):
        assert list(read_table(file(one_column(WORDS[encoding]).encode(encoding)))["x"]) == WORDS[encoding]


@pytest.mark.parametrize("word", ["€", "wééz", "±", "°C"])
def test_valid_utf8_is_never_taken_for_another_encoding(file, word):
    table = open_table(file(one_column([word])), text=["x"])
    assert list(table.frame["x"]) == [word] and not table.notes


def test_the_encoding_is_judged_on_the_whole_file(file):
    for encoding in ("utf-8", "cp1252"):
        path = file(one_column(["tea"] * 40_000 + ["café"]).encode(encoding))
        assert read_table(path)["x"].iloc[-1] == "café"


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["02134", "10001"], ["02134", "10001"]),
        (["12345678901234567891", "12345678901234567892"], ["12345678901234567891", "12345678901234567892"]),
        (["9007199254740993", "9007199254740992"], ["9007199254740993", "9007199254740992"]),
        (["5", "120", "07"], [5, 120, 7]),
        (["a|b|c", "d|e|f"] * 9, ["a|b|c", "d|e|f"] * 9),
        (["p; q; r", "s; t; u"] * 9, ["p; q; r", "s; t; u"] * 9),
        (["none", "some", "-"], ["none", "some", "-"]),
        (["0", "1", "2", "3+"] * 5, ["0", "1", "2", "3+"] * 5),
        (["1.234", "2.345"], [1.234, 2.345]),
        (["1,234,567", "2,345"], [1234567, 2345]),
        (["12,34,567", "1’200.5", "１２", "−3", "4-", "-$5"], [1234567, 1200.5, 12, -3, -4, -5]),
        (["inf", "-Infinity", "1"], [np.inf, -np.inf, 1]),
        (["TRUE", "false"], [True, False]),
        (["Zoe\u0308", "Zoë"], ["Zoë", "Zoë"]),
        (["two\nlines", '5" disk'], ["two\nlines", '5" disk']),
        (["2024-01-15T12:00:00+02:00", "2024年1月5日"], list(map(pd.Timestamp, ["2024-01-15 10:00", "2024-01-05"]))),
    ],
)
def test_values(file, cells, expected):
    assert list(read_table(file(one_column(cells)))["x"]) == expected


DAYS = list(pd.to_datetime(["2024-02-01", "2024-04-03"]))


@pytest.mark.parametrize(
    ("content", "cause", "option", "expected"),
    [
        (one_column(["1,234", "12"]), "'x'.*'1,234' in row 2", {"decimal": "."}, [1234, 12]),
        ("id;x\n1;12\n2;1.234\n", "'1.234' in row 3", {"decimal": ","}, [12, 1234]),
        (one_column(["01/02/2024", "03/04/2024"]), "'01/02/2024'", {"dayfirst": True}, DAYS),
        ("a,1.5\nb,2.5\n", "Row 1 looks like data", {"header": None}, [1.5, 2.5]),
        ("a,u\nb,v\na,v\nb,u\n", "Row 1 looks like data", {"header": None}, list("uvvu")),
        ("land,2020\na,1\nb,2\n", "Row 1 looks like data", {"header": 0}, [1, 2]),
        (one_column([1, "lost", 3]), "'x'.*'lost' in row 3", {"missing": ["lost"]}, [1, np.nan, 3]),
        (one_column(["None", 2, 3]), "'None' in row 2", {"text": ["x"]}, ["None", "2", "3"]),
        (one_column([1, "12¹", 3]), "'12¹' in row 3", {"skip_rows": [3]}, [1, 3]),
        (one_column([*range(20)] + ["-"] * 30), "'-' in row 22", {"missing": ["-"]}, [*range(20)] + [np.nan] * 30),
        (one_column(["2024-02-01", "2024-02-30", "2024-04-03"]), "dates.*row 3", {"skip_rows": [3]}, DAYS),
        (one_column(["1.5", "2,5"]), "mixes two ways", {"text": ["x"]}, ["1.5", "2,5"]),
        (one_column(["5%", "7"]), "mixes units", {"text": ["x"]}, ["5%", "7"]),
        (one_column(["$5", "€7"]), "mixes units", {"text": ["x"]}, ["$5", "€7"]),
        ("mass,x\nkg,kg\n1,2\n3,4\n", "'kg' in row 2", {"skip_rows": [2]}, [2, 4]),
        ("a,b,x\n1,2,3\n\n4,5\n6,7,8\n", "Row 4 has 2 cell", {"skip_rows": [4]}, [3, 8]),
        ("a,x\n1,2\n3,4,5\n6,7\n", "Row 3 has 3 cell", {"skip_rows": [3]}, [2, 7]),
        ("by,Ann\nname,x\na,2\nb,4\n", "'x' in row 2", {"header": 1}, [2, 4]),
        ("size, cm;x\nu?d=1,2;f|g\nu?d=1,2;a|b\n", "more than one way", {"delimiter": ";"}, ["f|g", "a|b"]),
    ],
)
def test_the_message_names_the_option_that_settles_it(file, content, cause, option, expected):
    ((name, value),) = option.items()
    with pytest.raises(TableError, match=cause) as caught:
        read_table(file(content))
    assert f"{name}={value!r}" in str(caught.value)
    assert f"--{name.replace('_', '-')}" in caught.value.for_command_line()
    settled = read_table(file(content), **option).iloc[:, -1]
    pd.testing.assert_series_equal(settled, pd.Series(expected), check_names=False, check_dtype=False)


def test_one_stray_word_far_down_a_long_column(file):
    with pytest.raises(TableError, match=r"'x'.*'oops' in row 4323"):
        read_table(file(one_column(["oops" if n == 4321 else n / 8 for n in range(9000)])))


def test_a_column_of_mostly_numbers_is_never_text_in_silence(file):
    with pytest.warns(TableNote, match="'x' was read as text"):
        read_table(file(one_column([*range(30), *"abcdefgh"])))


def test_a_year_of_two_digits_is_reported(file):
    with pytest.warns(TableNote, match="'24/01/15' in row 2 was read as the year"):
        assert read_table(file(one_column(["24/01/15"])))["x"][0] == pd.Timestamp("2015-01-24")


def test_padded_digits_are_reported_as_codes_and_can_be_numbers(file):
    path = file(one_column(["0125", "4000"]))
    with pytest.warns(TableNote, match=r"'0125' in row 2.*numbers=\['x'\]"):
        read_table(path)
    assert list(read_table(path, numbers=["x"])["x"]) == [125, 4000]


def test_text_keeps_every_spelling(file):
    cells = ["NA", "Aa", "AA", "aa"]
    assert list(read_table(file(one_column(cells)), text="x")["x"]) == cells


def test_a_number_can_mean_missing(file):
    table = read_table(file("a;b\n-200;-200,0\n1;2,5\n"), missing=[-200])
    assert table.isna().to_numpy().tolist() == [[True, True], [False, False]]


def test_a_level_called_total_is_kept(file):
    assert len(read_table(file("loss,paid\nPartial,5\nPartial,7\nTotal,90\n"))) == 3


SALES = [("North", 5), ("North", 7), ("South", 11), ("East", 0), ("East", 0), ("Total Care", 2), ("West", 4)]


@pytest.mark.parametrize(
    "totals",
    [
        {2: ["North Total,12"], 3: ["South Total,11"], 5: ["East Total,0"], 7: ["West Total,6", "Grand Total,29"]},
        {2: ["Subtotal,12"], 7: ["Subtotal,17"]},
        {2: ["小計,12"], 3: ["小計,11", "合計,23"], 5: ["小計,0"], 7: ["小計,6", "合計,6", "総計,29"]},
        {3: ["Zwischensumme,23"], 7: ["Gesamtergebnis,29"]},
        {7: ["Total,29"]},
    ],
)
def test_subtotals_are_left_out(file, totals):
    lines = [line for n, (shop, units) in enumerate(SALES, 1) for line in [f"{shop},{units}", *totals.get(n, [])]]
    table = open_table(file("\n".join(["shop,units", *lines])))
    assert list(table.frame.itertuples(index=False)) == SALES
    assert f"{len(lines) + 1}." in str(table.notes[-1])


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("share", [0.1, 0.5, 1])
def test_claims_for_a_total_loss_are_kept(file, seed, share):
    rng = np.random.default_rng(seed)
    kinds = [*rng.choice(["Total loss", "Partial"], 39, p=[share, 1 - share]), "Total loss"]
    claims = pd.DataFrame({"kind": kinds, "cars": 1, "year": np.sort(rng.integers(2020, 2023, 40))})
    claims = claims.assign(theft=rng.integers(2, size=40), paid=rng.integers(1, 9, 40), hurt=rng.poisson(0.3, 40))
    assert len(read_table(file(claims.to_csv(index=False)))) == 40


def test_unnamed_and_empty_columns(file):
    table = read_table(file(",a,b\n0,,x\n1,,y\n"))
    assert list(table) == ["Unnamed: 0", "a", "b"] and table["a"].isna().all()


def test_one_column_and_one_row(file):
    assert read_table(file("x\n1.5\n")).to_dict("list") == {"x": [1.5]}


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        ("", "a.csv", "empty"),
        ("", "a.xlsx", "empty"),
        ("\ufeff \n\n", "a.csv", "empty"),
        (",,\n,,\n", "a.csv", "no rows"),
        ("a,b\n", "a.csv", "no rows"),
        ('a,b\n1,"x\n2,y\n3,z\n', "a.csv", "quote in line 2"),
        ('a,b\n1,"x\n2,y\n3,"z"\n', "a.csv", "quote in line 2"),
        ("<html><table></table></html>", "a.xls", "HTML"),
        (bytes(range(256)) * 4, "a.csv", "not a workbook"),
        ("a,b\n1,2\n", "a.xlsx", "damaged"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "a.xls", "damaged"),
        (b"PAR1\x15 and no more", "a.parquet", "damaged"),
    ],
)
def test_bad_files_get_one_line(file, content, name, cause):
    with pytest.raises(TableError, match=cause) as caught:
        read_table(file(content, name))
    assert "\n" not in str(caught.value)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ({"header": False}, "header must be"),
        ({"header": 99}, "Row 100 is empty"),
        ({"decimal": ";"}, "decimal mark"),
        ({"dayfirst": "yes"}, "dayfirst"),
        ({"delimiter": "::"}, "delimiter"),
        ({"encoding": "klingon"}, "no text encoding"),
        ({"text": ["incme"]}, "nearest is 'income'"),
    ],
)
def test_bad_options(file, option, cause):
    with pytest.raises(TableError, match=cause):
        read_table(file(TEXT), **option)


def test_a_missing_file_or_a_folder(tmp_path):
    for path in (tmp_path / "absent.csv", tmp_path):
        with pytest.raises(FileNotFoundError, match="no file at"):
            read_table(path)


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet"])
def test_damaged_bytes_give_a_table_error_or_a_table(file, name):
    path = file(b"", name)
    save_xlsx(path, data=TYPED) if name == "a.xlsx" else CLEAN.to_parquet(path)
    whole, rng, refused = path.read_bytes(), np.random.default_rng(0), 0
    for start in rng.integers(len(whole), size=60):
        with pytest.raises(TableError):
            read_table(file(whole[:start], name))
        try:
            read_table(file(whole[:start] + rng.bytes(4) + whole[start + 4 :], name))
        except TableError:
            refused += 1
    assert refused > 5


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as sparse:
        sparse.truncate(grids.MAX_BYTES + 1)
    with pytest.raises(TableError, match="bytes, and the limit"):
        read_table(tmp_path / "huge.csv")


def test_too_many_columns(file):
    with pytest.raises(TableError, match="20,001 columns"):
        read_table(file("a," * 20_000 + "a\n" + "1," * 20_000 + "1\n"), delimiter=",")


def test_a_workbook_counts_at_its_unpacked_size(tmp_path, monkeypatch):
    monkeypatch.setattr(grids, "MAX_BYTES", 100_000)
    path = save_xlsx(tmp_path / "a.xlsx", data=TYPED)
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings2.xml", " " * 1_000_000)
    with pytest.raises(TableError, match="when unpacked"):
        read_table(path)


def test_a_sheet_with_far_corners_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(TableError, match="17,179,869,184 cells"):
        read_table(tmp_path / "a.xlsx")


def test_parquet_is_measured_before_it_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr(grids, "MAX_CELLS", 10)
    CLEAN.to_parquet(tmp_path / "a.parquet")
    with pytest.raises(TableError, match="30 cells"):
        read_table(tmp_path / "a.parquet")


TRAINING = "price;day;code;member\n2,5;31/01/2024;A1;Yes\n3,75;01/03/2024;B2;Yes\n"


@pytest.mark.parametrize(
    "later",
    [
        "price;day;code;member\n1,234;01/02/2024;7;yes\n",
        "Title\nmember;code;extra;day;price\nYES;7;1,000;01/02/2024;1,234\n",
        "price,day,code,member\n1.234,2024-02-01,7,Yes\n",
        "price;day;code;member\n1.234;02/01/2024;7;Yes\n0.5;12/31/2024;8;Yes\n",
    ],
)
def test_a_later_file_reads_as_the_first_did(file, later):
    like = json.loads(json.dumps(open_table(file(TRAINING)).reading))
    row = open_table(file(later), like=like).frame.iloc[0]
    assert list(row[["price", "day", "code", "member"]]) == [1.234, pd.Timestamp("2024-02-01"), "7", "Yes"]


def test_the_reading_holds_no_rows(file):
    record = json.dumps(open_table(file(TRAINING)).reading)
    assert not any(cell in record for cell in ("A1", "B2", "3.75", "3,75", "2024"))


def test_a_later_file_cannot_turn_numbers_into_text(file):
    like = open_table(file(TRAINING)).reading
    with pytest.raises(TableError, match=r"'price' holds numbers.*'free' in row 2"):
        open_table(file("price;day;code;member\nfree;;A1;Yes\n"), like=like)
    blank = open_table(file("price;day;code;member\n;;;Yes\n"), like=like).frame
    assert [blank[name].dtype.kind for name in ("price", "day")] == ["f", "M"]


def test_a_later_file_inherits_the_options(file):
    like = open_table(file("1,lost\n2,5\n"), header=None, missing=["lost"]).reading
    assert open_table(file("3,lost\n"), like=like).frame.isna().to_numpy().tolist() == [[False, True]]


def test_cells_are_as_typed_and_line_up_with_the_frame(file):
    table = open_table(file("Title\n\nid,paid,member\n007,$1.50, yes\n\n008,?,Yes\n009,,Yes\n"))
    assert table.cells().to_numpy().tolist() == [["007", "$1.50", " yes"], ["008", "?", "Yes"], ["009", "", "Yes"]]
    assert table.cells().index.equals(table.frame.index) and list(table.cells()) == list(table.frame)


def test_the_frame_is_an_ordinary_one(file):
    table = read_table(file(TEXT))
    assert_frame_equal(pd.read_parquet(io.BytesIO(table.to_parquet())), CLEAN)
    table.loc[0, ["rate", "visits", "joined"]] = [0.5, 9, pd.Timestamp("2020-01-01")]
    assert table.loc[0, "rate"] == 0.5


@st.composite
def frames(draw):
    size = draw(st.integers(2, 8))

    def cells(values, **options):
        return draw(st.lists(values, min_size=size, max_size=size, **options))

    words = st.text("abcéñ東京,;|\"' \n", max_size=6).map(lambda inner: f"w{inner}z")
    columns = {
        "amount": [0.5, *(cents / 100 for cents in cells(st.integers(-(10**10), 10**10))[1:])],
        "count": cells(st.integers(-(10**9), 10**9)),
        "joined": pd.to_datetime(cells(st.dates(DAYS[0].date(), DAYS[0].date().replace(2060)))).as_unit("us"),
        "word": cells(words, unique_by=lambda word: "".join(word.split())),
    }
    return pd.DataFrame(columns)[draw(st.permutations(list(columns)))]


@seeded
@given(
    frame=frames(),
    number=st.sampled_from([str, "{:,}".format, european, lambda v: str(v).replace(".", ",")]),
    dates=st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y"]),
    delimiter=st.sampled_from(",;\t|"),
    end=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    title=st.sampled_from(["", "Report\n", "Report, final\n\n"]),
)
def test_round_trip_is_exact_or_asks_for_the_order_of_dates(
    file, frame, number, dates, delimiter, end, encoding, title
):
    rows = rows_of(frame, amount=number, count=number, joined=lambda day: day.strftime(dates))
    path = file((title + as_csv(rows, delimiter=delimiter, lineterminator=end)).encode(encoding))
    try:
        table = read_table(path)
    except TableError as error:
        assert "dayfirst=" in str(error) and frame["joined"].dt.day.max() <= 12
        table = read_table(path, dayfirst=dates.startswith("%d"))
    assert_frame_equal(table, frame, check_exact=True)


@seeded
@given(st.lists(st.floats(allow_nan=False), min_size=1, max_size=30))
def test_floats_come_back_to_the_bit(file, numbers):
    assert list(read_table(file(one_column(numbers)))["x"]) == numbers


@settings(seeded, max_examples=300)
@given(st.text('ab01,,;\t"\n\n\r .-é\0', max_size=40))
def test_any_text_gives_a_table_or_a_table_error(file, text):
    try:
        table = open_table(file(text))
    except TableError as error:
        assert "\n" not in str(error)
    else:
        assert table.frame.shape == table.cells().shape and table.frame.size


def test_files_as_people_saved_them(shared):
    for about in json.loads((shared / "as-saved" / "index.json").read_text("utf-8")):
        path = shared / "as-saved" / about["file"]
        if isinstance(about["target"], int):
            with pytest.raises(TableError, match="header=None"):
                read_table(path)
        table = read_table(path, header=None if isinstance(about["target"], int) else "auto")
        assert table.shape == (about["rows"], about["columns"]), path.name
        assert {str(name) for name in [about["target"], *about["drop"]]} <= set(table)
        if about["task"] == "regression":
            assert table[about["target"]].dtype.kind in "if"


def test_clean_tables_agree_with_pandas(shared):
    paths = sorted((shared / "tables").glob("*.csv"))
    assert paths
    for path in paths:
        expected = pd.read_csv(path, keep_default_na=False, na_values=["", " ", "NA", "?"])
        assert_frame_equal(read_table(path), expected, check_dtype=False, obj=path.name)


def test_reading_needs_neither_torch_nor_scikit_learn():
    code = "import sys, potential_info.tables.reader; assert not {'torch', 'sklearn'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
