"""The package as a user gets it: built, installed outside the checkout, and with only its declared dependencies."""

import ast
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from potential_info.cli import main

ROOT = Path(__file__).parent.parent
DECLARED = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["dependencies"]
INSTALL = ["install", "--quiet", "--no-index", "--no-deps", "--no-build-isolation", "--no-compile"]


def call(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(folder): path.read_bytes() for path in files}


def installed_by(requirements):
    """The distributions that pip would install for these requirements."""
    seen, waiting = set(), [Requirement(text) for text in requirements]
    while waiting:
        wanted = waiting.pop()
        for extra in {"", *wanted.extras}:
            if (key := (canonicalize_name(wanted.name), extra)) not in seen:
                seen.add(key)
                needs = map(Requirement, metadata.requires(wanted.name) or [])
                waiting += [need for need in needs if not need.marker or need.marker.evaluate({"extra": extra})]
    return {name for name, _ in seen}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A copy to build from, so that no build leaves anything in the checkout."""
    folder = tmp_path_factory.mktemp("source")
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore", "settings.ini"):
        shutil.copy(ROOT / name, folder)
    caches = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "potential_info", folder / "potential_info", symlinks=True, ignore=caches)
    return folder


@pytest.fixture(scope="module")
def installed(source, tmp_path_factory):
    """A new environment with the wheel in it, and links to this one's copies of the dependencies."""
    folder = tmp_path_factory.mktemp("environment")
    venv.create(folder, symlinks=True)
    site = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
    call(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder / "dist", source)
    call(sys.executable, "-m", "pip", "--python", folder / "bin" / "python", *INSTALL, *folder.glob("dist/*.whl"))
    for distribution in map(metadata.distribution, installed_by(DECLARED)):
        for top in {file.parts[0] for file in distribution.files} - {"..", *os.listdir(site)}:
            (site / top).symlink_to(distribution.locate_file(top))
    return folder, site


def test_the_wheel_holds_every_file_of_the_package(source, installed):
    assert contents(installed[1] / "potential_info") == contents(source / "potential_info")


@pytest.mark.skipif(not shutil.which("git"), reason="needs git on PATH")
def test_a_git_url_installs_the_same_files(source, tmp_path):
    git = [
        "git",
        "-C",
        source,
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.org",
        "-c",
        "commit.gpgsign=false",
    ]
    for step in (["init"], ["add", "."], ["commit", "-m", "The package"]):
        call(*git, *step)
    call(sys.executable, "-m", "pip", *INSTALL, "--target", tmp_path, f"git+{source.as_uri()}")
    assert contents(tmp_path / "potential_info") == contents(source / "potential_info")
    assert (tmp_path / "bin" / "potential-info").is_file()


def test_a_type_checker_sees_the_installed_names(installed, tmp_path):
    known = {
        "PotentialClassifier()": "PotentialClassifier",
        "Conventional()": "Conventional",
        "plots.curves": "Explanation",
        "datasets.load": "name: str",
        "studies.compare": "Protocol",
        "read_table": "def (",
        "load": "def (",
        "explore": "Explorer",
        "__version__": "str",
    }
    lines = ["import potential_info as pi", *(f"reveal_type(pi.{name})" for name in known), "pi.misspelt"]
    (tmp_path / "use.py").write_text("\n".join(lines))
    # The dependencies' own types are not in question, and reading them takes a minute.
    (tmp_path / "mypy.ini").write_text(
        "[mypy]\nfollow_imports = skip\n[mypy-potential_info.*]\nfollow_imports = silent"
    )
    command = [sys.executable, "-m", "mypy", "--python-executable", installed[0] / "bin" / "python", "use.py"]
    out = subprocess.run(
        command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": ""}, capture_output=True, text=True
    ).stdout
    revealed = re.findall(r'Revealed type is "(.*)"', out)
    assert all(part in kind for part, kind in zip(known.values(), revealed, strict=True)), out
    assert 'has no attribute "misspelt"' in out and "Found 1 error" in out


@pytest.mark.slow
def test_the_installed_command_needs_no_development_tool_and_no_writable_cache(installed, tmp_path, capsys):
    folder, site = installed
    assert not {"nbdev", "fastcore", "jupyterlab", "pytest"} & set(os.listdir(site))
    # Permissions do not bind root. But nobody can make a folder where a file stands.
    for blocked in (site / "potential_info" / "__pycache__", folder / "home"):
        blocked.touch()
    kept = {name: value for name, value in os.environ.items() if name == "PATH" or name.endswith("_NUM_THREADS")}
    command = [folder / "bin" / "potential-info", "analyze", "--dataset", "credit", "--report", "r.html"]
    out = call(*command, cwd=tmp_path, env=kept | {"HOME": str(folder / "home")})

    assert main(["analyze", "--dataset", "credit"]) == 0
    assert out == capsys.readouterr().out and "logistic regression" in out
    assert os.listdir(tmp_path) == ["r.html"] and "Seniority" in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_each_tutorial_finds_its_experiments_outside_the_checkout(installed, tmp_path):
    notebooks = [json.loads(path.read_bytes()) for path in (ROOT / "nbs" / "tutorials").glob("*.ipynb")]
    code = "".join(line for notebook in notebooks for cell in notebook["cells"] for line in cell["source"])
    loads = re.findall(r'pi\.experiments\.load\("[^"]+"\)', code)
    script = "\n".join(["import potential_info as pi", *loads, "print(pi.experiments.DEFAULTS)"])
    out = call(installed[0] / "bin" / "python", "-I", "-c", script, cwd=tmp_path)
    shipped = Path(out.strip())
    assert len(loads) >= 7 and shipped.is_relative_to(installed[1]) and not shipped.is_symlink()
    assert shipped.read_bytes() == (ROOT / "settings.ini").read_bytes()


def test_every_import_is_a_declared_dependency():
    paths = (ROOT / "potential_info").rglob("*.py")
    nodes = [node for path in paths for node in ast.walk(ast.parse(path.read_bytes()))]
    modules = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    modules += [node.module for node in nodes if isinstance(node, ast.ImportFrom) and not node.level]
    foreign = {name.partition(".")[0] for name in modules} - {*sys.stdlib_module_names, "potential_info"}
    owners, declared = metadata.packages_distributions(), {canonicalize_name(Requirement(r).name) for r in DECLARED}
    assert "torch" in foreign
    assert {name for name in foreign if not declared & set(map(canonicalize_name, owners[name]))} == set()
