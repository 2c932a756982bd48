"""Build the docs site, offline and without running a notebook: `python -m website.build`."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import nbformat
import yaml

from website.pages import NOTEBOOKS, ROOT, for_site
from website.reference import reference

NO_QUARTO = """Quarto was not found. Put `quarto` on PATH (https://quarto.org), or install conda-forge's with

    micromamba create -y -p .tools/quarto -c conda-forge quarto"""


def find_quarto(local: Path = ROOT / ".tools" / "quarto") -> list[str] | None:
    """The command that runs Quarto. conda-forge's build works only in its activated environment."""
    if shutil.which("quarto"):
        return ["quarto"]
    if local.is_dir() and shutil.which("micromamba"):
        return ["micromamba", "run", "-p", str(local), "quarto"]
    return None


def expanded(contents: list[Any], folder: Path) -> list[Any]:
    """A sidebar with each pattern replaced by its pages, and without empty sections."""
    entries = []
    for entry in contents:
        if isinstance(entry, str):
            pages = [page.relative_to(folder).as_posix() for page in sorted(folder.glob(entry))]
            entries += [page for page in pages if page not in entries]
        elif "contents" not in entry:
            entries.append(entry)
        elif inner := expanded(entry["contents"], folder):
            entries.append(entry | {"contents": inner})
    return entries


def stage(notebooks: Path, folder: Path) -> None:
    """Write the Quarto project into `folder`."""
    shutil.copytree(notebooks, folder, ignore=shutil.ignore_patterns(".*", "_*"))
    for path in folder.rglob("*.ipynb"):
        nbformat.write(for_site(path), path)
    shutil.copytree(ROOT / "website" / "fonts", folder / "fonts")
    shutil.copytree(ROOT / "benchmarks" / "results", folder / "results", ignore=shutil.ignore_patterns("*.md"))
    for name in ("theme.scss", "figures.js", "tables.js"):
        shutil.copy(ROOT / "website" / name, folder)
    (folder / "api").mkdir()
    for name, text in reference().items():
        (folder / name).write_text(text, encoding="utf-8")
    configure(folder)


def configure(folder: Path) -> None:
    """Write Quarto's settings, with a sidebar of the pages that are in `folder`."""
    config = yaml.safe_load((ROOT / "_quarto.yml").read_text(encoding="utf-8"))
    sidebar = config["website"]["sidebar"]
    sidebar["contents"] = expanded(sidebar["contents"], folder)
    (folder / "_quarto.yml").write_text(yaml.safe_dump(config), encoding="utf-8")


def build(quarto: list[str], site: Path) -> None:
    """Render the site, and only then replace the one in `site`."""
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch) / "project"
        stage(NOTEBOOKS, project)
        subprocess.run([*quarto, "render"], cwd=project, check=True)
        shutil.rmtree(site, ignore_errors=True)
        shutil.move(project / "_site", site)


if __name__ == "__main__":
    build(find_quarto() or sys.exit(NO_QUARTO), ROOT / "_docs")
    print("The site is in _docs. To read it: python -m http.server -b 127.0.0.1 -d _docs")
