"""The command line, as its users meet it. It runs in this process, except where the process itself is on trial."""

import csv
import io
import json
import os
import re
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import openpyxl
import pandas as pd
import pooch
import pyarrow as pa
import pytest
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import potential_info as pi
from potential_info.cli import analyze as analysis
from potential_info.cli import predict as prediction
from potential_info.cli.arguments import main
from potential_info.cli.outputs import csv_rows
from potential_info.plots import report

rng = np.random.default_rng(0)
CLEAN = pd.DataFrame(
    {
        "income": np.where(rng.random(90) < 0.1, np.nan, rng.uniform(-500, 4000, 90).round(2)),
        "rate": rng.integers(0, 40, 90) / 100,
        "joined": pd.Timestamp("2023-01-01") + pd.to_timedelta(rng.integers(0, 700, 90), "D"),
        "cover": rng.choice(["Yes", "No", "None"], 90),
    }
)
SCORE = CLEAN["income"].fillna(0) / 1000 - (CLEAN["cover"] == "No") + rng.normal(0, 0.7, 90)
CLEAN["paid"] = np.where(SCORE > 1.2, "yes", "no")
SMALL = {"n_networks": 8, "steps": 8, "random_state": 0}


def spelled(frame=CLEAN, gap="", **spellings):
    """The header and the rows as text."""
    spellings = {"joined": "{:%Y-%m-%d}".format} | spellings
    columns = [[gap if pd.isna(v) else spellings.get(name, str)(v) for v in frame[name]] for name in frame]
    return [list(frame), *map(list, zip(*columns, strict=True))]


def write(rows, name="table.csv", encoding="utf-8", **dialect):
    with open(name, "w", encoding=encoding, newline="") as file:
        csv.writer(file, **dialect).writerows(spelled(rows) if isinstance(rows, pd.DataFrame) else rows)
    return name


def parsed(text, **dialect):
    return list(csv.reader(io.StringIO(text, newline=""), **dialect))


def european(number):
    return f"{number:,}".translate(str.maketrans(",.", ".,"))


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run(capsys):
    def run(*arguments, status=0):
        try:
            ended = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            ended = stop.code
        out, err = capsys.readouterr()
        assert ended == status, err
        return SimpleNamespace(out=out, err=err)

    return run


@pytest.fixture
def analyze(run):
    return lambda table, *more, **checks: run("analyze", write(table), "--target", "paid", *more, **checks)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """The clean file's model, and the path that it is saved at."""
    folder = tmp_path_factory.mktemp("trained")
    assert main(["analyze", str(write(CLEAN, folder / "t.csv")), "--target", "paid", "--save", str(folder / "m")]) == 0
    return SimpleNamespace(path=folder / "m", model=pi.load(folder / "m"))


# What analyze says


def test_it_prints_the_numbers_of_the_python_interface(analyze):
    out = analyze(CLEAN).out
    model = pi.PotentialClassifier(random_state=0).fit(CLEAN.drop(columns="paid"), CLEAN["paid"])
    assert out.startswith("Task: classification of paid (2 classes). Rows: 90. Columns: 4.")
    for name in ("networks", "logistic regression"):
        assert re.search(rf"^{name} +{model.scores_['accuracy'][name]:.3f} ", out, re.M)
    assert re.search(rf"^income +{model.explain().table['effect']['income']:.3f} ", out, re.M)
    assert "log-odds of paid = yes" in out and "Warning" not in out
    assert out == analyze(CLEAN).out != analyze(CLEAN, "--seed", 1).out


def test_wholesale_ranks_detergents_first(run, shared):
    lines = run("analyze", shared / "papers" / "wholesale.csv", "--target", "Channel").out.splitlines()
    assert lines[next(n for n, line in enumerate(lines) if "importance" in line) + 1].startswith("Detergents_Paper ")


@pytest.mark.parametrize(
    ("target", "options", "heading"),
    [
        (SCORE, [], "regression of paid (90 values)"),
        (SCORE > 1, [], "classification of paid (2 classes)"),
        (np.digitize(SCORE, [0.5, 2]), [], "classification of paid (3 classes)"),
        (np.digitize(SCORE, [0.5, 2]), ["--task", "regression"], "regression of paid (3 values)"),
        (np.digitize(SCORE, [0.5, 2]) / 2, ["--task", "classification"], "classification of paid (3 classes)"),
    ],
)
def test_the_task_is_chosen_and_named(analyze, target, options, heading):
    assert analyze(CLEAN.assign(paid=target), *options).out.startswith(f"Task: {heading}")


def test_every_class_gets_a_table_unless_one_is_chosen(analyze):
    table = CLEAN.assign(paid=np.digitize(SCORE, [0.5, 2]))
    assert re.findall(r"log-odds of paid = (\d)", analyze(table).out) == ["0", "1", "2"]
    out = analyze(table, "--label", 1, "--top", 2).out
    assert re.findall(r"log-odds of paid = (\d)", out) == ["1"] and "2 of 4 columns" in out


def test_what_was_set_aside_is_printed_and_reported(analyze, tmp_path):
    table = CLEAN.assign(
        paid=CLEAN["paid"].mask(CLEAN.index < 7), same=1, leak=CLEAN["paid"], memo=[*range(89), "n.k."]
    )
    out = analyze(table, "--drop", "memo", "--report", "r.html").out
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    for sentence in ("have no paid: 7 of 90", "left out on request: memo", "leak may give the target away"):
        assert sentence in out and sentence in page
    assert "same (constant)" in out


def test_copies_of_records_inflate_no_score(analyze):
    noise = CLEAN.assign(paid=rng.permutation(CLEAN["paid"]))
    once, often = (analyze(pd.concat([noise] * times)).out for times in (1, 6))
    assert "copies of another: 450" in often and "Warning" not in often
    assert re.findall("^networks .*", often, re.M) == re.findall("^networks .*", once, re.M) != []


def test_codes_kept_as_text_stay_categories(analyze):
    analyze(CLEAN.assign(zone=np.arange(90) % 15 + 100), "--text", "zone", "--save", "m")
    assert pi.load("m").explain().curve("zone")["value"].tolist() == [str(zone) for zone in range(100, 115)]


def test_a_running_number_in_a_sorted_file_is_left_out(analyze):
    out = analyze(CLEAN.sort_values("paid").assign(line=range(90))).out
    assert "Columns left out: line (an identifier" in out


# Files as people save them


def workbook(name):
    rows = [list(CLEAN), *CLEAN.astype(object).where(CLEAN.notna(), None).to_numpy().tolist()]
    if name.endswith("x"):
        book = openpyxl.Workbook()
        book.active.append(["Read me first"])
        list(map(book.create_sheet("Data").append, rows))
    else:
        book = xlwt.Workbook()
        sheet, day = book.add_sheet("Data"), xlwt.easyxf(num_format_str="yyyy-mm-dd")
        for (row, column), cell in np.ndenumerate(np.array(rows, object)):
            sheet.write(row, column, cell, *[day] * isinstance(cell, pd.Timestamp))
    book.save(name)
    return name


def titled(title):
    return [[title], [], *spelled()]


FORMS = {
    "tabs, UTF-16": lambda: write(CLEAN, "t.tsv", "utf-16", delimiter="\t"),
    "BOM, CR": lambda: write(CLEAN, encoding="utf-8-sig", lineterminator="\r"),
    "semicolons, decimal commas": lambda: write(spelled(income=european, rate=european), delimiter=";"),
    "thousands, currency, percent": lambda: write(spelled(income="${:,}".format, rate="{:.0%}".format)),
    "cp1252, a title": lambda: write(titled("Données des clients, réglées en été"), encoding="cp1252"),
    "Shift-JIS, a title": lambda: write(titled("顧客の支払いに関する調査の結果です"), encoding="cp932"),
    "empty rows and columns": lambda: write([row for cells in spelled() for row in (["", *cells, ""], [])]),
    "spaces, ?": lambda: write([[f" {cell} " for cell in row] for row in spelled(gap="?")], lineterminator="\n"),
    "NA, day first": lambda: write(spelled(gap="NA", joined="{:%d/%m/%Y}".format)),
    "months in words": lambda: write(spelled(joined="{:%B %d, %Y}".format)),
    "Yes and yes": lambda: write(
        CLEAN.assign(cover=CLEAN["cover"].mask(CLEAN.index < 9, CLEAN["cover"].str.lower() + " "))
    ),
    "xlsx, second sheet": lambda: workbook("t.xlsx"),
    "xls": lambda: workbook("t.xls"),
    "Parquet": lambda: CLEAN.to_parquet("t.parquet") or "t.parquet",
}


@pytest.mark.filterwarnings("ignore::potential_info.tables.errors.TableNote")
@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_each_form_gives_the_clean_files_explanation_and_predictions(form, run, trained):
    path = form()
    assert run("analyze", path, "--target", "paid").out.splitlines()[1:] == list(analysis.describe(trained.model))
    run("predict", trained.path, path, "--out", "out.csv")
    assert_allclose(pi.read_table("out.csv")["probability_yes"], trained.model.predict_proba(CLEAN)[:, 1], rtol=1e-12)


@pytest.mark.parametrize("number", range(7))
def test_real_files_are_analysed_as_they_were_saved(number, run, shared):
    entry = json.loads((shared / "as-saved" / "index.json").read_text(encoding="utf-8"))[number]
    command = ["analyze", shared / "as-saved" / entry["file"], "--target", entry["target"]]
    command += [word for name in entry["drop"] for word in ("--drop", name)]
    if "no header" in entry["odd"]:
        assert "--header none" in run(*command, status=1).err
        command += ["--header", "none"]
    out = run(*command).out
    assert out.startswith(f"Task: {'regression' if entry['task'] == 'regression' else 'classification'} of ")
    assert f"Rows: {entry['rows']:,}. Columns: {entry['columns'] - len(entry['drop']) - 1}." in out
    assert "collapsed:" not in out and "importance" in out


# Failing clearly

ROWS = spelled()
FAILURES = {
    "an empty file": ([], [], "The file is empty"),
    "only names": (ROWS[:1], [], "no rows of data"),
    "one class": (CLEAN.assign(paid="yes"), [], "only one class, 'yes'"),
    "a class with a single row": ([*ROWS, [*ROWS[1][:-1], "maybe"]], [], "class 'maybe' of 'paid' has a single row"),
    "too few rows": (ROWS[:6], [], "Too few rows: 5"),
    "no target at all": (CLEAN.assign(paid=None), [], "Too few rows: 0"),
    "an infinity": (CLEAN.assign(rate=[np.inf, *CLEAN["rate"][1:]]), [], "'rate' holds an infinity"),
    "an infinite target": (CLEAN.assign(paid=[-np.inf, *SCORE[1:]]), [], "'paid' holds an infinity"),
    "a stray word": ([*ROWS, ["unknown", *ROWS[1][1:]]], [], "--missing unknown"),
    "1,234": (CLEAN.assign(income="1,234", rate=1), [], "--decimal"),
    "day or month": (spelled(joined=lambda day: f"{day.month}/2/2024"), [], "--dayfirst"),
    "a mistyped target": (CLEAN, ["--target", "PAYD"], "The nearest is 'paid'"),
    "a mistyped drop": (CLEAN, ["--drop", "incme"], "The nearest is 'income'"),
    "a mistyped class": (CLEAN, ["--label", "Yes"], "The nearest is 'yes'"),
    "a dropped target": (CLEAN, ["--drop", "paid"], "cannot be dropped"),
    "nothing but the target": (CLEAN[["rate", "paid"]], ["--drop", "rate"], "no column besides"),
    "regression on text": (CLEAN, ["--task", "regression"], "needs numbers"),
    "a class in regression": (CLEAN.assign(paid=SCORE), ["--label", "1"], "a regression has none"),
    "dates as the target": (CLEAN, ["--target", "joined"], "holds dates"),
    "a missing GPU": (CLEAN, ["--device", "cuda:99"], "not available here. Leave --device out"),
}


@pytest.mark.parametrize(("table", "options", "message"), FAILURES.values(), ids=FAILURES)
def test_bad_input_gets_one_line_and_costs_no_output(table, options, message, analyze, tmp_path):
    for name in ("m", "r.html"):
        (tmp_path / name).write_text("old")
    (line,) = analyze(table, *options, "--save", "m", "--report", "r.html", status=1).err.splitlines()
    assert line.startswith("error: ") and message in line
    assert (tmp_path / "m").read_text() == (tmp_path / "r.html").read_text() == "old" and len(os.listdir()) == 3


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("", 2, "required"),
        ("analyse", 2, "invalid choice"),
        ("analyze t.csv", 2, "--target"),
        ("analyze t.csv --dataset crabs", 2, "neither"),
        ("analyze --dataset crabs --seed -1", 2, "whole number"),
        ("analyze --dataset crabs --task guess", 2, "invalid choice"),
        ("predict m t.csv --reasons many", 2, "whole number"),
        ("analyze t.csv --target y", 1, "no file at 't.csv'"),
        ("analyze --dataset iris", 1, "Choose from crabs"),
        ("predict m t.csv", 1, "no model file at 'm'"),
    ],
)
def test_bad_arguments_get_one_line(command, status, message, run):
    (line,) = run(*command.split(), status=status).err.splitlines()
    assert line.startswith("error: ") and message in line


def test_a_failed_download_gets_one_line(run, monkeypatch, tmp_path):
    def offline(*_):
        raise ConnectionError

    monkeypatch.setenv("POTENTIAL_INFO_DATA", str(tmp_path))
    monkeypatch.setattr(pooch.HTTPDownloader, "__call__", offline)
    (line,) = run("analyze", "--dataset", "wholesale", status=1).err.splitlines()
    assert line.startswith("error: Could not download")


def test_a_repeated_name_is_pointed_out(analyze):
    assert "also called 'rate'. It was read as 'rate.1'" in analyze([["rate", *ROWS[0][1:]], *ROWS[1:]]).err


def test_a_damaged_or_newer_model_gets_one_line(run, trained, tmp_path):
    whole = trained.path.read_bytes()
    newer = re.sub(rb'(format\\":)\d', rb"\g<1>9", whole)
    for data, message in ((whole[:-9], "damaged"), (newer, "newer release")):
        (tmp_path / "m").write_bytes(data)
        (line,) = run("predict", "m", write(CLEAN), status=1).err.splitlines()
        assert message in line


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--report", "./table.csv"], "would overwrite the table"),
        (["--save", "link"], "would overwrite the table"),
        (["--save", "same", "--report", "./same"], "would overwrite the output of --save"),
        (["--report", "nowhere/r.html"], "there is no folder"),
        (["--save", "."], "is a folder"),
    ],
)
def test_outputs_are_checked_before_the_fit(options, message, analyze, monkeypatch):
    monkeypatch.delattr(analysis, "fit")
    os.symlink("table.csv", "link")
    assert message in analyze(CLEAN, *options, status=1).err
    assert sorted(os.listdir()) == ["link", "table.csv"]


@pytest.mark.parametrize(("failure", "status"), [(KeyboardInterrupt, 130), (MemoryError, 1), (OSError("Disk full"), 1)])
def test_a_late_failure_leaves_the_old_report(failure, status, analyze, monkeypatch, tmp_path):
    def fail(*_):
        raise failure

    monkeypatch.setattr(report, "report_html", fail)
    (tmp_path / "r.html").write_text("old")
    assert len(analyze(CLEAN, "--report", "r.html", status=status).err.splitlines()) == 1
    assert (tmp_path / "r.html").read_text() == "old"


# predict


def test_predict_matches_names_and_keeps_rows_and_cells(run, trained):
    order = [5, 3, 3, 80, 0]
    new = CLEAN.loc[order, ["cover", "joined", "rate", "income"]].assign(code=["007", "1e3", "NA", " a\nb ", "1,5"])
    rows = spelled(new, gap="?", rate="{:.4f}".format)
    out = parsed(run("predict", trained.path, write(rows)).out)
    assert [row[:5] for row in out] == rows
    assert out[0][5:] == ["predicted_paid", "probability_no", "probability_yes"]
    assert [row[5] for row in out[1:]] == trained.model.predict(new).tolist()
    assert_array_equal(np.array([row[6:] for row in out[1:]], float), trained.model.predict_proba(new))


def test_predict_reads_a_short_file_as_the_training_file_was_read(run):
    rows = spelled(gap="-1", income=european, rate=european, joined="{:%d/%m/%Y}".format)
    run("analyze", write(rows, delimiter=";"), "--target", "paid", "--missing", "-1", "--save", "m")
    new = write([["income", "rate", "joined", "cover"], ["1.400", "-1", "01/02/2024", "NO"]], "new.csv", delimiter=";")
    meant = pd.DataFrame({"income": [1400], "rate": np.nan, "joined": pd.Timestamp("2024-02-01"), "cover": "No"})
    chance = parsed(run("predict", "m", new).out, delimiter=";")[1][-1]
    assert chance == str(pi.load("m").predict_proba(meant)[0, 1]).replace(".", ",")


def test_the_saved_reading_holds_no_cells(analyze, tmp_path):
    rare = CLEAN.assign(town=["secret"] * 2 + [f"t{n % 14}" for n in range(88)], name=["secret", "hidden"] * 45)
    analyze(rare, "--drop", "name", "--save", "m")
    assert b"secret" not in (tmp_path / "m").read_bytes() and b"t13" in (tmp_path / "m").read_bytes()


def test_columns_without_names_must_keep_their_places(run):
    run("analyze", write(ROWS[1:]), "--header", "none", "--target", 4, "--drop", 3, "--save", "m")
    whole = parsed(run("predict", "m", write(ROWS[1:4])).out)
    assert [row[-1] for row in parsed(run("predict", "m", write([row[:-1] for row in ROWS[1:4]])).out)] == [
        row[-1] for row in whole
    ]
    assert "Keep every column" in run("predict", "m", write([[*row, 1] for row in ROWS[1:4]]), status=1).err


def test_predict_takes_a_model_fitted_in_python(run):
    X = CLEAN.drop(columns="paid").assign(cover=CLEAN["cover"].replace({"No": "yes"}), land=["NA", "NO", "SE"] * 30)
    X = X.assign(zone=pd.Categorical([1.0, 2.0] * 45), vip=SCORE > 2, same=0).rename(columns={"rate": 2024})
    model = pi.PotentialRegressor(**SMALL).fit(X, SCORE.rename("score"))
    model.save("m")
    result = run("predict", "m", write(spelled(X.drop(columns="same"), vip=lambda flag: str(flag).upper())))
    assert_array_equal([float(row[-1]) for row in parsed(result.out)[1:]], model.predict(X))
    assert "does not know" not in result.err


def test_predict_says_what_is_absent_or_new(run, trained):
    renamed = write(CLEAN.rename(columns={"income": "Income"}))
    assert "needs: 'income'. The nearest to 'income' is 'Income'" in run("predict", trained.path, renamed, status=1).err
    unlike = write(CLEAN.rename(columns={"income": "postal district"}))
    assert "nearest" not in run("predict", trained.path, unlike, status=1).err
    new = write(CLEAN.head(30).assign(cover=["Yes", "Gold", None] * 10))
    said = run("predict", trained.path, new, "--reasons", "2").err
    assert said.count("In column 'cover', 33% of the rows have a level that the model does not know") == 1


def test_predict_overwrites_no_column_and_no_input(run, trained):
    run("predict", trained.path, write(CLEAN), "--out", "first.csv")
    names = parsed(run("predict", trained.path, "first.csv").out)[0]
    assert len(set(names)) == len(names) == 11 and names[5::3] == ["predicted_paid", "predicted_paid_new"]
    for out, message in ((trained.path, "the model"), ("first.csv", "the table"), ("out.xlsx", "does not write .xlsx")):
        assert message in run("predict", trained.path, "first.csv", "--out", out, status=1).err


@pytest.mark.parametrize("label", [None, "no"])
def test_reasons_are_the_largest_contributions(label, run, trained):
    run("predict", trained.path, write(CLEAN), "--reasons", 2, "--out", "out.csv", *["--label", label] * bool(label))
    for number, row in pd.read_csv("out.csv").head(12).iterrows():
        parts = trained.model.contributions(CLEAN[number : number + 1], label or row["predicted_paid"]).iloc[0]
        parts = parts.drop("baseline").rename({"interactions": "(columns acting together)"})
        top = parts[parts.abs().nlargest(2).index]
        assert [row["reason_1"], row["reason_2"]] == list(top.index)
        assert_allclose([row["reason_1_contribution"], row["reason_2_contribution"]], top, atol=1e-9)


def test_an_interaction_is_named_as_the_reason():
    X = pd.DataFrame(rng.uniform(-1, 1, (600, 2)), columns=["a", "b"])
    model = pi.PotentialClassifier(n_networks=8, random_state=0).fit(X, X["a"] * X["b"] > 0)
    reasons = prediction.predictions(prediction.Source.of(model.fitted_), X, reasons=9).to_pandas()
    assert reasons["reason_1"].isin(["a × b", "(columns acting together)"]).mean() > 0.9
    assert (reasons[["reason_1", "reason_2"]] == "a × b").any(axis=1).mean() > 0.8
    assert any(re.fullmatch(r" *a +b +[\d.]+ +yes", line) for line in analysis.describe(model))


# Other people's text


def test_nothing_written_to_a_csv_can_run(run, tmp_path):
    table = CLEAN.rename(columns={"income": "=cmd()"}).assign(paid=np.where(SCORE > 1.2, "@yes()", "+no()"))
    table["-memo"] = ["=1+1", "\t=A1", " +A1", "-2+3", "＝売上"] * 18
    run("analyze", write(table), "--target", "paid", "--drop=-memo", "--save", "m")
    run("predict", "m", "table.csv", "--reasons", 4, "--out", "out.csv")
    data = (tmp_path / "out.csv").read_bytes()
    cells = [cell.strip() for row in parsed(data.decode("utf-8-sig")) for cell in row]
    signed = [cell for cell in cells if cell.startswith(tuple("=+-@＝"))]
    assert signed and all(float(cell) < 0 for cell in signed)
    assert {"'=cmd()", "'-memo", "'@yes()", "'＝売上"} <= set(cells) and cells.count("'=cmd()") > 1
    assert data.startswith(b"\xef\xbb\xbf")


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(st.text("=+-@ \t\r\n,;\"'A1(|", min_size=1, max_size=6), st.sampled_from(",;\t"), st.sampled_from(",;\t"))
def test_no_delimiter_splits_a_call_out_of_a_cell(cell, written, assumed):
    text = csv_rows(pa.table({"a": ["x"], "b": [cell]}), written).decode()
    assert parsed(text, delimiter=written)[0][1].replace("'", "") == cell.replace("'", "")
    assert not any(re.match(r"=|[-+@].*[(|]", part.strip()) for row in parsed(text, delimiter=assumed) for part in row)


def test_control_characters_do_not_reach_the_terminal(run, monkeypatch):
    name = "in\x1b[2J\x9b\u202e\x07come"
    table = CLEAN.rename(columns={"income": name}).assign(paid=CLEAN["paid"] + "\x1b[1m\nok", **{"\x08same": 1})
    results = [run("analyze", write(table), "--target", "paid", "--save", "m"), run("analyze", "--" + name, status=2)]
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    results.append(run("predict", "m", "table.csv", "--reasons", 1))
    for result in results:
        assert r"in\x1b[2J" in result.out + result.err
        assert (result.out + result.err).replace("\n", "").isprintable()


def test_a_terminal_that_cannot_spell_a_name_gets_escapes(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "ascii"))
    assert main(["analyze", write(CLEAN.rename(columns={"income": "売上"})), "--target", "paid"]) == 0
    assert rb"\u58f2\u4e0a" in sys.stdout.buffer.getvalue()


# The process


def python(code, *arguments, **options):
    command = [sys.executable, "-c", f"import sys; from potential_info.cli import main\n{code}", *arguments]
    return subprocess.run(command, stderr=subprocess.PIPE, text=True, **options)


def test_help_and_early_mistakes_load_nothing_heavy():
    code = """
try:
    main(["analyze", "--help"])
except SystemExit:
    assert not {"numpy", "pandas"} & set(sys.modules)
assert main(["analyze", sys.argv[1], "--target", "payd"]) == 1
assert not {"torch", "numba", "matplotlib"} & set(sys.modules)"""
    done = python(code, write(CLEAN), stdout=subprocess.PIPE)
    assert done.returncode == 0 and "--skip-rows" in done.stdout, done.stderr


def test_a_closed_pipe_ends_quietly(trained):
    reader, writer = os.pipe()
    os.close(reader)
    done = python("sys.exit(main())", "predict", trained.path, write(CLEAN.head(3)), stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, "")
