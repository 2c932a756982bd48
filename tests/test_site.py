"""The docs site, built by Quarto and opened in Chromium; and the README."""

import functools
import http.server
import inspect
import json
import re
import shutil
import threading
import uuid
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
import yaml
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from playwright.sync_api import expect
from screen import assert_steps

import potential_info as pi
from website import build, pages

PARTS = "papers engine tables features model interpretation scorecard explorer plots storage estimators studies cli"
OPENING, ON_ITS_OWN = "00_index.ipynb", "papers/01_theory.ipynb"


def bind_chapters(notebooks):
    """Move each part's chapters onto its opening page, links and all. Quarto takes a second for any page."""
    chapters = {path for path in notebooks.glob("*/[0-9]*.ipynb") if path.name != OPENING} - {notebooks / ON_ITS_OWN}
    books = {}
    for path in sorted(notebooks.rglob("*.ipynb")):
        notebook = nbformat.read(path, as_version=4)

        def relinked(link, folder=path.parent):
            return str(Path(link[0]).with_name(OPENING)) if (folder / link[0]).resolve() in chapters else link[0]

        for cell in notebook.cells:
            if cell.cell_type == "markdown":
                cell.source = re.sub(r"(?<=\]\()[\w./]+\.ipynb", relinked, cell.source)
        if path in chapters:
            pages.for_site(path)  # which refuses a chapter without a title
            books[path.with_name(OPENING)].cells += [cell | {"id": uuid.uuid4().hex} for cell in notebook.cells]
            path.unlink()
        else:
            books[path] = notebook
    for path, notebook in books.items():
        nbformat.write(nbformat.from_dict(notebook), path)
    return {path.relative_to(notebooks).as_posix() for path in chapters}


@pytest.fixture(scope="module")
def site(notebook, tmp_path_factory):
    """The project's site, with its chapters bound by part, and one more tutorial, whose history the tests know."""
    if not (quarto := build.find_quarto()):
        pytest.skip(build.NO_QUARTO)
    folder = tmp_path_factory.mktemp("site").resolve()
    shutil.copytree(pages.NOTEBOOKS, folder / "nbs", ignore=shutil.ignore_patterns(".*"))
    shutil.copy(notebook, folder / "nbs" / "tutorials")
    bound = bind_chapters(folder / "nbs")
    reference = re.sub(
        r"\w+/\w+\.ipynb",
        lambda link: Path(link[0]).with_name(OPENING).as_posix() if link[0] in bound else link[0],
        build.reference(),
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(build, "reference", lambda: reference)
        build.build(quarto, folder / "site", folder / "nbs")
    return folder / "site"


@pytest.fixture(scope="module")
def documents(site):
    return {path: BeautifulSoup(path.read_bytes(), "html.parser") for path in site.rglob("*.html")}


@pytest.fixture(scope="module")
def address(site):
    """The site under a prefix, as GitHub Pages serves it."""
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=site.parent)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/{site.name}/"
        server.shutdown()


def test_the_explorer_steps_in_the_site(page, address, history):
    page.goto(address + "tutorials/trial.html")
    assert_steps(page.locator(".explorer"), history)


def test_no_link_is_broken(documents):
    broken, anchors = [], {path: {tag["id"] for tag in page.find_all(id=True)} for path, page in documents.items()}
    for path, document in documents.items():
        for link in {urlsplit(tag[name]) for name in ("href", "src") for tag in document.find_all(attrs={name: True})}:
            if link.scheme:
                continue
            target = (path.parent / unquote(link.path)).resolve() if link.path else path
            anchored = not link.fragment or unquote(link.fragment) in anchors.get(target, ())
            if not (target.is_file() and anchored) or target.suffix in (".ipynb", ".qmd"):
                broken.append(f"{path.name} -> {link.geturl()}")
    assert not broken


def listed(contents):
    for entry in contents:
        yield from [entry] if isinstance(entry, str) else listed(entry.get("contents") or [entry["href"]])


def test_the_sidebar_is_drawn_with_every_page(site, documents):
    links = [a["href"].removeprefix("./") for a in documents[site / "index.html"].select("#quarto-sidebar a[href]")]
    assert sorted(links) == sorted(path.relative_to(site).as_posix() for path in documents)


def test_the_sidebar_lists_every_page_once_and_in_order():
    sidebar = yaml.safe_load((pages.ROOT / "_quarto.yml").read_bytes())["website"]["sidebar"]
    links = list(listed(build.expanded(sidebar["contents"], pages.NOTEBOOKS)))
    sources = [path.relative_to(pages.NOTEBOOKS) for path in pages.NOTEBOOKS.rglob("[!.]*.ipynb")]
    wanted = {path.as_posix() for path in sources if not path.parent.name.startswith(".")}
    assert sorted(links) == sorted({*wanted, "api.qmd"})
    kinds = [re.split("[./]", link)[0] for link in links]
    assert kinds == sorted(kinds, key=["index", "guide", "tutorials", *PARTS.split(), "api"].index)


def test_every_equation_is_typeset(site, documents):
    assert len(documents[site / "papers/01_theory.html"].select("math[display=block]")) >= 5
    assert not [span.text for document in documents.values() for span in document.select("span.math")]


def test_every_page_loads_offline_and_fits_a_phone(page, site, address, documents):
    faults = []
    page.on("response", lambda response: response.status >= 400 and faults.append(response.url))
    page.set_viewport_size({"width": 375, "height": 800})
    for path in documents:
        page.goto(address + path.relative_to(site).as_posix())
        if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
            faults.append(f"{path.name} is too wide")
    assert not faults


@pytest.mark.parametrize("name", ["reproduction", "reproduction_2018", "reproduction_2022"])
def test_every_verdict_is_on_a_phones_screen(page, address, name):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(f"{address}guide/{name}.html")
    page.locator("main details").evaluate_all("all => all.forEach(folded => folded.open = true)")
    headings = page.locator("main th:text-is('Verdict')")
    boxes = headings.evaluate_all("all => all.map(th => th.getBoundingClientRect().toJSON())")
    assert boxes and all(0 <= box["left"] < box["right"] <= 390 for box in boxes)


@pytest.mark.slow
def test_every_diagram_is_drawn_and_legible_on_a_phone(page, site, address):
    notebooks = site.parent / "nbs"
    counts = {path: path.read_text(encoding="utf-8").count("```mermaid") for path in notebooks.glob("*/*.ipynb")}
    assert any(counts.values())
    page.set_viewport_size({"width": 375, "height": 800})
    for path in filter(counts.get, counts):
        page.goto(address + path.relative_to(notebooks).with_suffix(".html").as_posix())
        diagrams = page.locator("svg.mermaid-js:has(.node)")
        expect(diagrams).to_have_count(counts[path], timeout=30_000)
        scales = diagrams.evaluate_all("all => all.map(svg => svg.getScreenCTM().a)")
        assert min(scales) >= 0.6, f"The text in {path} is too small to read."
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), path


def test_the_api_page_has_every_top_level_name_and_inherited_methods(site, documents):
    api = documents[site / "api.html"]
    names = {name for name in pi.__all__ if not inspect.ismodule(getattr(pi, name))}
    assert names <= {heading.text for heading in api.select("h3")}
    assert ".explain(" in api.find(id="PotentialClassifier").text
    for anchor in ("PotentialClassifier-contributions", "datasets-load", "experiments-load", "tables-open_table"):
        assert api.find(id=anchor), anchor


def test_search_holds_prose_and_no_script(site):
    text = " ".join(entry["text"] for entry in json.loads((site / "search.json").read_bytes()))
    assert "potentiality" in text and "attachShadow" not in text


def test_without_quarto_none_is_found(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert build.find_quarto(local=tmp_path) is None


def test_a_page_shows_exported_code_and_benchmarks_but_nothing_hidden(tmp_path, monkeypatch):
    (tmp_path / "benchmarks" / "results").mkdir(parents=True)
    (tmp_path / "benchmarks" / "results" / "speed.md").write_text("| 3 ms |")
    monkeypatch.setattr(pages, "ROOT", tmp_path)
    code = [new_code_cell(source) for source in ("#| default_exp a", "#| hide\nb = 1", "#| export\nc = 2")]
    cells = [new_markdown_cell("# Why: speed\n\n> Very.\n\n{{< include /results/speed.md >}}"), *code]
    nbformat.write(new_notebook(cells=cells), tmp_path / "page.ipynb")
    sources = [cell.source.strip() for cell in pages.for_site(tmp_path / "page.ipynb").cells]
    assert sources == ["---\ndescription: Very.\ntitle: 'Why: speed'\n---", "| 3 ms |", "c = 2"]


def test_the_readme_links_from_the_root_and_keeps_figures(tmp_path):
    outputs = [new_output("stream", text="3\n"), new_output("display_data", {"image/png": "YWJj"})]
    cells = [
        new_markdown_cell("[a](guide/a.ipynb) [b](https://b.example) [c](#c)"),
        new_code_cell("#| fig-alt: >\n#|   A rising\n#|   curve.\nf()", outputs=outputs),
    ]
    nbformat.write(new_notebook(cells=cells), tmp_path / "index.ipynb")
    text, figures = pages.readme(tmp_path / "index.ipynb")
    assert "[a](nbs/guide/a.ipynb) [b](https://b.example) [c](#c)\n\n```python\nf()\n```\n\n```text\n3\n```" in text
    assert "![A rising curve.](nbs/images/readme-1.png)" in text and figures == {"nbs/images/readme-1.png": b"abc"}


def test_the_readme_is_current_and_its_links_work():
    text, _ = pages.readme()
    assert (pages.ROOT / "README.md").read_text(encoding="utf-8") == text, "Run `make readme`."
    assert not [link for link in re.findall(r"\]\((nbs/[^)#]*)", text) if not (pages.ROOT / link).exists()]
