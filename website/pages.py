"""A notebook as its readers see it: on the site, and for the home page as the README too. Nothing is run."""

import base64
import json
import re
import textwrap
from pathlib import Path

import nbformat
import yaml
from nbformat import NotebookNode
from nbformat.v4 import new_raw_cell

ROOT = Path(__file__).parents[1]
NOTEBOOKS = ROOT / "nbs"

HEADER = re.compile(r"# (?P<title>.+)\s*(?P<description>(?:^>.*\n?)*)", re.MULTILINE)
INCLUDE = re.compile(r"\{\{< include /(results/\S+) >\}\}")
RESULT_LINK = re.compile(r'(\]\(|href=")\.\./\.\./benchmarks/(?=results/)')  # the site has its own copy of these files
NBDEV_DIRECTIVE = re.compile(r"^#\| *(hide|export\w*|default_exp)\b.*\n?", re.MULTILINE)
QUARTO_DIRECTIVE = re.compile(r"^#\|.*\n?", re.MULTILINE)
IMPORTS = re.compile(r"(?:(?:from|import) [\w., ]+(?:\([^)]*\))?(?:\n+|$))+|from __future__.*", re.DOTALL)
FIG_ALT = re.compile(r"^#\| fig-alt:.*\n(?:#\|  .*\n)*", re.MULTILINE)
UNSEEN = re.compile(r"^#\| *(hide|echo: *false)\b", re.MULTILINE)
PYTHON_BLOCK = re.compile(r"^ *```(?:python|py)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
DOCSTRING_SECTIONS = re.compile(r'\n\n *(?:Parameters|Returns|Attributes|Examples)\n *---.*?(?=""")', re.DOTALL)
RELATIVE_LINK = re.compile(r"(?<=\]\()(?!#|\w+:)")
MERMAID = re.compile(r"^```mermaid$", re.MULTILINE)  # as GitHub and JupyterLab write it; Quarto wants braces
COMPACT = '%%{init: {"flowchart": {"nodeSpacing": 20, "rankSpacing": 35, "padding": 8}}}%%'  # to fit a phone
WIDGET = "application/vnd.jupyter.widget-view+json"
SCRIPT = "application/javascript"


def read(path: Path) -> NotebookNode:
    """The notebook without its hidden cells, nbdev's directives and live widgets, and with benchmarks included."""
    notebook = nbformat.read(path, as_version=4)
    notebook.metadata.pop("widgets", None)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.source = "" if "hide" in NBDEV_DIRECTIVE.findall(cell.source) else NBDEV_DIRECTIVE.sub("", cell.source)
            cell.outputs = [
                output
                for output in cell.outputs
                if output.get("data", {}).pop(WIDGET, None) is None or "text/html" in output.data
            ]
        else:
            cell.source = INCLUDE.sub(lambda m: (ROOT / "benchmarks" / m[1]).read_text(encoding="utf-8"), cell.source)
    notebook.cells = [cell for cell in notebook.cells if cell.source.strip()]
    return notebook


def shows_code(cell: NotebookNode) -> bool:
    return cell.cell_type == "code" and not UNSEEN.search(cell.source)


def alt_text(cell: NotebookNode) -> str:
    """What the cell's `#| fig-alt:` says of its figure, on one line."""
    if not (directive := FIG_ALT.search(cell.source)):
        return ""
    return " ".join(yaml.safe_load(re.sub(r"(?m)^#\| ", "", directive[0]))["fig-alt"].split())


def python_blocks(prose: str) -> list[str]:
    return [textwrap.dedent(block) for block in PYTHON_BLOCK.findall(prose)]


def fenced(text: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


def for_site(path: Path) -> NotebookNode:
    """The notebook for Quarto, with its heading as front matter."""
    notebook = read(path)
    first = notebook.cells[0]
    if not (header := HEADER.match(first.source)):
        raise ValueError(f"{path} must open with a `# Title`.")
    first.source = first.source[header.end() :]
    matter = {"title": header["title"], "description": re.sub(r"(?m)^> ?", "", header["description"]).strip()}
    for cell in notebook.cells:
        if cell.cell_type == "code" and IMPORTS.fullmatch(cell.source) and path.name[0].isdigit():
            cell.source = f"#| code-fold: true\n#| code-summary: Imports\n{cell.source}"
        if cell.cell_type == "code" and path.name[0].isdigit():  # they are in the reference, and would bury the code
            cell.source = DOCSTRING_SECTIONS.sub("", cell.source)
        if cell.cell_type == "code" and (alt := alt_text(cell)):  # Quarto garbles a folded block
            cell.source = f"#| fig-alt: {json.dumps(alt, ensure_ascii=False)}\n{FIG_ALT.sub('', cell.source)}"
        if cell.cell_type == "markdown":
            cell.source = MERMAID.sub("```{mermaid}\n" + COMPACT, cell.source)
            cell.source = RESULT_LINK.sub(r"\1../", cell.source)
        for output in cell.get("outputs", []):
            # Quarto loads libraries from a CDN for any HTML output, but leaves a raw block of Markdown alone.
            data = output.get("data", {})
            if html := f"<script>{data[SCRIPT]}</script>" if SCRIPT in data else data.get("text/html"):
                output.data = {"text/markdown": fenced(RESULT_LINK.sub(r"\1../", html), "{=html}")}
    notebook.cells.insert(0, new_raw_cell(f"---\n{yaml.safe_dump(matter, allow_unicode=True)}---"))
    return notebook


def readme(path: Path = NOTEBOOKS / "index.ipynb") -> tuple[str, dict[str, bytes]]:
    """The home page as Markdown for the repository's root, and the figures that it links to."""
    blocks = ["<!-- `make readme` writes this file from nbs/index.ipynb. -->"]
    figures: dict[str, bytes] = {}
    for cell in read(path).cells:
        if cell.cell_type == "markdown":
            blocks.append(RELATIVE_LINK.sub("nbs/", cell.source.strip()))
        elif shows_code(cell):
            blocks.append(fenced(QUARTO_DIRECTIVE.sub("", cell.source), "python"))
        for output in cell.get("outputs", []):
            data = output.get("data") or {"text/plain": output.text}
            if "image/png" in data:
                name = f"nbs/images/readme-{len(figures) + 1}.png"
                figures[name] = base64.b64decode(data["image/png"])
                blocks.append(f"![{alt_text(cell)}]({name})")
            elif SCRIPT not in data and "data-explorer" not in data.get("text/html", ""):
                blocks.append(data.get("text/markdown") or fenced(data["text/plain"], "text"))
    return "\n\n".join(blocks) + "\n", figures


if __name__ == "__main__":
    text, figures = readme()
    for name, content in {"README.md": text.encode(), **figures}.items():
        (ROOT / name).parent.mkdir(exist_ok=True)
        (ROOT / name).write_bytes(content)
