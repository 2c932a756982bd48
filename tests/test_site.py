"""The docs site, built by Quarto and opened in Chromium; and the README."""

import contextlib
import functools
import http.server
import json
import re
import subprocess
import threading
import uuid
from collections import defaultdict
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
import yaml
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from playwright.sync_api import expect
from screen import assert_steps, watched_tab

from website import build, pages, reference

PARTS = "papers engine tables features model interpretation scorecard explorer plots storage estimators studies cli"
OPENING, ON_ITS_OWN = "00_index.ipynb", "papers/01_theory.ipynb"
PHONE, SMALL_PHONE = {"width": 390, "height": 800}, {"width": 375, "height": 800}
SURVEY = Path(__file__).with_name("phone.js").read_text(encoding="utf-8")


def bind_chapters(project):
    """Move each part's chapters onto its opening page, links and all. Quarto takes a second for any page."""
    chapters = {path for path in project.glob("*/[0-9]*.ipynb") if path.name != OPENING} - {project / ON_ITS_OWN}
    for path in [*project.rglob("*.ipynb"), *project.rglob("*.qmd"), *project.glob("*.md")]:

        def relinked(link, folder=path.parent):
            return Path(link[0]).with_name(OPENING).as_posix() if (folder / link[0]).resolve() in chapters else link[0]

        text = re.sub(r"(?<=\]\()[\w./]+\.ipynb", relinked, path.read_text(encoding="utf-8"))
        path.write_text(text, encoding="utf-8")
    for opening in project.glob(f"*/{OPENING}"):
        book = nbformat.read(opening, as_version=4)
        for path in sorted(chapters.intersection(opening.parent.iterdir())):
            _front_matter, *cells = nbformat.read(path, as_version=4).cells
            book.cells += [
                new_markdown_cell(f"# {path.name[:2]}"),
                *(cell | {"id": uuid.uuid4().hex} for cell in cells),
            ]
            path.unlink()
        nbformat.write(nbformat.from_dict(book), opening)
    build.configure(project)


@pytest.fixture(scope="module")
def site(notebook, tmp_path_factory):
    """The project's site, with its chapters bound by part, and one more tutorial, whose history the tests know."""
    if not (quarto := build.find_quarto()):
        pytest.skip(build.NO_QUARTO)
    project = tmp_path_factory.mktemp("site").resolve() / "project"
    build.stage(pages.NOTEBOOKS, project)
    nbformat.write(pages.for_site(notebook), project / "tutorials" / notebook.name)
    bind_chapters(project)
    subprocess.run([*quarto, "render"], cwd=project, check=True)
    return project / "_site"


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


def test_each_figure_and_diagram_is_described():
    lacking = []
    for path in [pages.NOTEBOOKS / "index.ipynb", *pages.NOTEBOOKS.glob("[!.]*/*.ipynb")]:
        for cell in pages.read(path).cells:
            figures = sum("image/png" in output.get("data", {}) for output in cell.get("outputs", []))
            if figures > bool(pages.alt_text(cell)) or cell.source.count("```mermaid") > cell.source.count("accDescr"):
                lacking.append(f"{path.relative_to(pages.NOTEBOOKS)}: {cell.source[:60]!r}")
    assert not lacking, "A figure needs a cell of its own with `#| fig-alt:`, and a diagram `accDescr:`."


def test_the_descriptions_become_alt_text_and_are_not_shown(documents):
    images = [image for document in documents.values() for image in document.select("main img")]
    assert images and not [image["src"] for image in images if not image.get("alt")]
    assert not [path for path, document in documents.items() if "fig-alt" in document.main.text]


def test_every_equation_is_typeset(site, documents):
    assert len(documents[site / "papers/01_theory.html"].select("math[display=block]")) >= 5
    assert not [span.text for document in documents.values() for span in document.select("span.math")]


@pytest.fixture(scope="module")
def survey(browser, site, address, documents):
    """What `phone.js` finds on all the pages, each of which is opened once."""
    found = defaultdict(list)
    with contextlib.contextmanager(watched_tab)(browser, []) as page:
        page.on("response", lambda response: response.status >= 400 and found["missing"].append(response.url))
        for path in documents:
            name = path.relative_to(site).as_posix()
            page.set_viewport_size(SMALL_PHONE)
            page.goto(address + name)
            if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
                found["wide pages"].append(name)
            page.set_viewport_size(PHONE)
            for kind, things in page.evaluate(SURVEY).items():
                found[kind] += [f"{name}: {thing}" for thing in things]
    return found


def test_every_page_loads_offline_and_fits_a_phone(survey):
    assert not survey["missing"] + survey["wide pages"]


def test_no_equation_is_cut_on_a_phone(survey):
    assert not survey["cut equations"], "Break these into shorter lines:\n" + "\n".join(survey["cut equations"])


def test_every_verdict_is_on_a_phones_screen(survey):
    assert len(survey["verdicts"]) > 10 and not survey["verdicts off screen"]


def test_each_heading_in_a_table_is_aligned_as_its_cells_are(survey):
    assert not survey["misaligned"]


def test_numbers_stand_to_the_right_and_words_to_the_left(page, address):
    def side(selector):
        return page.locator(f"main table {selector}").first.evaluate("cell => getComputedStyle(cell).textAlign")

    page.goto(address + "guide/reproduction.html")  # a DataFrame
    assert [side("td:text-is('holds')"), side("th:text-is('2018 claims')")] == ["left", "right"]
    page.goto(address + "guide/model_files.html")  # Markdown
    assert [side("th:text-is('Table')"), side("th:text-is('Model')")] == ["left", "right"]


def test_a_tap_brings_a_figure_to_its_own_size_and_back(browser, address):
    with browser.new_context(viewport=PHONE, has_touch=True, is_mobile=True) as phone:
        page = phone.new_page()
        page.goto(address + "tutorials/crabs.html")
        figure = page.locator("main img").first
        fitted, own = figure.evaluate("img => [img.width, img.naturalWidth]")
        figure.tap()
        expect(figure).to_have_js_property("width", own)
        assert own > 2 * fitted and figure.evaluate("img => img.parentElement.scrollLeft") > 0
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
        page.get_by_role("button", name="Fit to the page").tap()
        expect(figure).to_have_js_property("width", fitted)


@pytest.mark.slow
def test_every_diagram_is_drawn_and_legible_on_a_phone(page, site, address):
    notebooks = site.parent
    counts = {path: path.read_text(encoding="utf-8").count("```{mermaid}") for path in notebooks.glob("*/*.ipynb")}
    assert any(counts.values())
    page.set_viewport_size(SMALL_PHONE)
    for path in filter(counts.get, counts):
        page.goto(address + path.relative_to(notebooks).with_suffix(".html").as_posix())
        diagrams = page.locator("svg.mermaid-js:has(.node)")
        expect(diagrams).to_have_count(counts[path], timeout=30_000)
        expect(diagrams.locator("> desc")).to_have_count(counts[path])
        scales = diagrams.evaluate_all("all => all.map(svg => svg.getScreenCTM().a)")
        assert min(scales) >= 0.6, f"The text in {path} is too small to read."
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), path


def test_every_entry_of_the_reference_has_its_anchor(site, documents):
    for page in reference.pages():
        sections = documents[site / "api" / f"{page.title}.html"].select("section.level2")
        assert [section["id"] for section in sections] == [entry.heading for entry in page.entries]


@pytest.mark.parametrize("name", ["contributions", "history_", "open_table", "Card.save"])
def test_a_search_for_a_name_finds_its_entry_first_and_lands_on_it(page, address, name):
    page.goto(address + "api.html")
    page.locator("#quarto-search button").click()
    page.locator(".aa-Input").fill(name)
    page.locator(".aa-Item a").first.click()
    page.wait_for_url(re.compile(rf"/api/\w+\.html.*#.*{name}$"))
    expect(heading := page.locator("section:target > h2")).to_be_in_viewport()
    bars = page.locator("#quarto-header").bounding_box()
    assert heading.bounding_box()["y"] >= bars["y"] + bars["height"]


def test_a_chapter_leaves_its_docstrings_sections_to_the_reference():
    code = "\n".join(cell.source for cell in pages.for_site(pages.NOTEBOOKS / ON_ITS_OWN).cells)
    assert '''(eq. 1 of both papers)."""\n    return w.abs()''' in code and ">>>" not in code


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
