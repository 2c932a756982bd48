"""The package's shape. Its layers are checked by `make lint`, with the contracts in pyproject.toml."""

import ast
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "potential_info"
LINT_IMPORTS = "from importlinter.cli import lint_imports_command; lint_imports_command()"


@pytest.mark.parametrize(
    ("imports", "broken"),
    [
        ({"theory": "plots.style"}, "A part imports only from those listed below it"),
        ({"estimators.a": "storage.a", "storage.a": "estimators.a"}, "No imports run in a circle"),
        ({"tables.a": "tables.b", "tables.b": "tables.a"}, "No imports run in a circle"),
        ({"tables.a": "tables.b", "estimators.a": "storage.a"}, None),
    ],
)
def test_the_layering_check_sees_imports_inside_functions(imports, broken, tmp_path):
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    files = {path.relative_to(PACKAGE): "" for path in PACKAGE.rglob("*.py")}
    for importer, imported in imports.items():
        files.setdefault(Path(imported.replace(".", "/") + ".py"), "")
        files[Path(importer.replace(".", "/") + ".py")] = f"def f():\n    import potential_info.{imported}"
    for name, code in files.items():
        (tmp_path / PACKAGE.name / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / PACKAGE.name / name).write_text(code)
    done = subprocess.run([sys.executable, "-c", LINT_IMPORTS], cwd=tmp_path, capture_output=True, text=True)
    assert re.findall("(.*) BROKEN", done.stdout) == ([broken] if broken else [])
    assert done.returncode == bool(broken), done.stdout + done.stderr


def test_the_top_level_has_at_most_16_modules():
    assert 0 < len(list(PACKAGE.glob("[!_]*.py"))) <= 16


def test_no_exported_cell_is_over_60_lines():
    lengths = {
        f"{path.relative_to(ROOT)}, cell {number}": len(cell.source.splitlines()) - 1
        for path in ROOT.glob("nbs/*/*.ipynb")
        for number, cell in enumerate(nbformat.read(path, as_version=4).cells, 1)
        if re.match(r"#\| *export", cell.source)
    }
    assert lengths
    assert [place for place, lines in lengths.items() if lines > 60] == []


def foreign_names(code):
    """The dotted names that code imports, and the attributes that it takes from them."""
    nodes, names, bound = list(ast.walk(ast.parse(code))), set(), {}
    for node in nodes:
        for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
            prefix = f"{'.' * node.level}{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names.add(prefix + alias.name)
            bound[alias.asname or alias.name] = prefix + alias.name
    attributes = (ast.unparse(node).partition(".") for node in nodes if isinstance(node, ast.Attribute))
    return names | {f"{bound[head]}.{rest}" for head, _, rest in attributes if head in bound}


def test_no_private_name_comes_from_scikit_learn_joblib_or_functools():
    private = re.compile(r"(sklearn|joblib|functools)(\.\w+)*\._[^_]").match
    sample = "import functools as f\nfrom sklearn._loss import a\nfrom joblib import _b, c\nf._d, f.__name__"
    assert set(filter(private, foreign_names(sample))) == {"functools._d", "sklearn._loss.a", "joblib._b"}
    used = {(path.name, name) for path in PACKAGE.rglob("*.py") for name in foreign_names(path.read_bytes())}
    assert not {(file, name) for file, name in used if private(name)}


def test_fitting_loads_no_plotting_library():
    script = """
import sys, potential_info as pi
assert "torch" not in sys.modules
pi.PotentialClassifier(steps=2).fit(*pi.datasets.load("crabs")).explain()
assert not {"matplotlib", "seaborn", "ipywidgets"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
