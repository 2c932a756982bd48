"""The pages of "Do the papers reproduce?": their map of the papers, their links, and the verdicts that they count."""

import re
from collections import Counter
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

from benchmarks.claims import judging, showing, summary

GUIDE = Path(__file__).parents[1] / "nbs" / "guide"
NUMBERED = {(2018, "figure"): 16, (2018, "table"): 2, (2022, "figure"): 8, (2022, "table"): 2}
ROW = re.compile(r"^\| (\d{4}), (figure|table)&nbsp;(\d+) \| (.+) \|$", re.MULTILINE)


def cells(path):
    return nbformat.read(path, as_version=4).cells


def sections(path):
    """The kinds of output under each heading of a notebook, by the heading's anchor."""
    found, anchor = {}, None
    for cell in cells(path):
        for heading in re.findall(r"(?m)^#+ (.+)", cell.source) if cell.cell_type == "markdown" else ():
            anchor = re.sub(r"[^\w .-]", "", heading.lower()).replace(" ", "-")
            found[anchor] = set()
        found[anchor].update(kind for output in cell.get("outputs", []) for kind in output.get("data", {}))
    return found


def shown_claims(name):
    """The rows of claims in a page's stored outputs."""
    outputs = [output for cell in cells(GUIDE / f"{name}.ipynb") for output in cell.get("outputs", [])]
    page = BeautifulSoup("".join(output.get("data", {}).get("text/html", "") for output in outputs), "html.parser")
    return page.select("tr:has(small)")


@pytest.fixture(scope="module")
def mapped():
    return ROW.findall("\n".join(cell.source for cell in cells(GUIDE / "reproduction.ipynb")))


@pytest.fixture(scope="module")
def claims():
    return summary.claims()


def test_the_map_lists_each_figure_and_table_once(mapped):
    wanted = [(year, kind, number + 1) for (year, kind), count in NUMBERED.items() for number in range(count)]
    assert [(int(year), kind, int(number)) for year, kind, number, *_ in mapped] == wanted


def test_the_map_leads_to_headings_with_a_picture_or_a_table_under_them(mapped):
    for year, kind, number, ours in mapped:
        links = re.findall(r"\]\((.+?)#(.+?)\)", ours)
        wanted = set() if ours.startswith("[Schematic") else {"image/png" if kind == "figure" else "text/html"}
        assert links, (year, kind, number)
        for page, anchor in links:
            assert sections(GUIDE / page)[anchor] >= wanted, (year, kind, number)


@pytest.mark.parametrize("year", [2018, 2022])
def test_the_summary_counts_the_claims_that_a_papers_page_shows(claims, year):
    def verdicts(rows):
        return Counter((row.td.text, row.select("td")[-1].text) for row in rows)

    counted = BeautifulSoup(
        showing.show_claims(claims.query("Paper == @year").drop(columns="Paper")).data, "html.parser"
    )
    assert verdicts(shown_claims(f"reproduction_{year}")) == verdicts(counted.select("tbody tr"))


@pytest.mark.parametrize("name", ["reproduction", "reproduction_2018", "reproduction_2022"])
def test_each_claim_links_to_its_tutorial_and_if_judged_to_its_runs(name):
    rows = shown_claims(name)
    assert rows
    for row in rows:
        tutorial, *runs = (GUIDE / link["href"] for link in row.select("a"))
        assert tutorial.parent.name == "tutorials" and all(path.is_file() for path in (tutorial, *runs)), row.text
        assert runs or row.select("td")[-1].text in (judging.NOT_TESTED, judging.NOT_PUBLIC), row.text


@pytest.mark.parametrize(
    ("side", "threshold", "verdict"),
    [
        ("above", 1, "holds"),
        ("above", 1.1, "within noise"),
        ("above", 5, "does not hold"),
        ("below", 5, "holds"),
        ("below", 4.9, "within noise"),
        ("below", 1, "does not hold"),
    ],
)
def test_a_verdict_follows_the_interval(side, threshold, verdict):
    values = pd.Series(np.arange(1.0, 6))  # 3 ± 2.776 × sqrt(2.5 / 5), which is 1.04 to 4.96
    assert judging.claim("", "crabs", "", values, side, threshold, test_share=0)["Verdict"] == verdict
