"""The API reference: it has what the docs use, its entries are whole, and every example runs."""

import ast
import doctest
import functools
import importlib
import inspect
import pkgutil
import re

import ipywidgets
import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pandas as pd
import pytest
import torch

import potential_info as pi
from website import reference
from website.pages import NOTEBOOKS

ENTRIES = {entry.path: entry for page in reference.pages() for entry in page.entries}
CALLABLE = [entry for entry in ENTRIES.values() if entry.thing is not None and reference.is_ours(entry.thing)]
CLASSES = [entry for entry in CALLABLE if inspect.isclass(entry.thing)]
MANUAL = [NOTEBOOKS / "index.ipynb", *NOTEBOOKS.glob("guide/*.ipynb"), *NOTEBOOKS.glob("tutorials/*.ipynb")]
COMMAND = "cli.main"  # the guide to the command line runs it, and is its reference


def resolve(path):
    return pkgutil.resolve_name(f"potential_info.{path}")


@pytest.fixture(scope="module")
def given():
    """The names that every example starts from, made by the lines that the API page shows."""
    names = {}
    exec(re.search(r"```python\n(.*?)```", (NOTEBOOKS / "api.qmd").read_text(encoding="utf-8"), re.DOTALL)[1], names)
    return names


@pytest.fixture(scope="module")
def manual():
    """Each page's text: its prose and its visible code."""
    cells = {path.name: nbformat.read(path, as_version=4).cells for path in MANUAL}
    return {name: "\n".join(c.source for c in page if "#| hide" not in c.source) for name, page in cells.items()}


def test_every_top_level_name_has_an_entry():
    assert {name for name in pi.__all__ if not inspect.ismodule(getattr(pi, name))} <= set(ENTRIES)


def package_names(text):
    """The paths from the package that a page imports, or writes after `pi.`, down to the first that is no module."""
    paths = re.findall(r"\bpi\.(\w+(?:\.\w+)*)", text)
    for line in re.findall(r"^from potential_info\b.*", text, re.MULTILINE):
        node = ast.parse(line).body[0]
        paths += [f"{node.module}.{alias.name}".removeprefix("potential_info.") for alias in node.names]
    for path in paths:
        parts = path.split(".")
        heads = (".".join(parts[: end + 1]) for end in range(len(parts)))
        if name := next((head for head in heads if not inspect.ismodule(resolve(head))), None):
            yield name


def test_every_name_that_the_manual_takes_from_the_package_has_an_entry(manual):
    sample = "from potential_info.history import History\npi.datasets.load('a'), pi.theory, pi.CostControl.path"
    assert set(package_names(sample)) == {"history.History", "datasets.load", "CostControl"}
    used = {(page, path) for page, text in manual.items() for path in package_names(text)}
    assert {(page, path) for page, path in used if path not in (*ENTRIES, COMMAND)} == set()


def documented(thing):
    """The attributes of `thing` that have an entry, or are described as its class's parameters."""
    owners = [entry for entry in CLASSES if isinstance(thing, entry.thing)]
    members = {path.rpartition(".")[2] for path in ENTRIES if path.rpartition(".")[0] in [o.path for o in owners]}
    return members | {item.name for owner in owners for item in owner.items("parameters")}


@pytest.fixture(scope="module")
def objects(given, tmp_path_factory):
    """One of each kind, by the word that ends its variables' names in the manual."""
    (file := tmp_path_factory.mktemp("table") / "a.csv").write_text("a,b\n1,2\n")
    model, experiment = given["model"], pi.experiments.load("crabs")
    return {
        **{name: given[name] for name in ("model", "regressor", "why", "card")},
        "history": model.history_,
        "team": next(iter(model.teams_.values())),
        "experiment": experiment,
        "protocol": experiment.protocol,
        "trial": experiment.trial("logistic", runs=1),
        "editor": pi.edit(given["card"]),
        "new": pi.tables.open_table(file),
    }


def test_every_method_and_attribute_that_the_manual_uses_has_an_entry(manual, objects):
    """Where a variable's name does not tell its kind, any kind that has the attribute must describe it."""
    foreign = {name for kind in (pd.DataFrame, pd.Series, np.ndarray, torch.Tensor, dict, str) for name in dir(kind)}
    known = {kind: documented(thing) for kind, thing in objects.items()}
    has = {kind: {*dir(thing)} - {*dir(ipywidgets.VBox)} for kind, thing in objects.items()}
    meant = {kind: [kind] for kind in objects} | {"model": ["model", "regressor"]}
    missing, seen = set(), set()
    for page, text in manual.items():
        without_imports = re.sub(r"(?m)^(from|import) .*", "", text)
        for receiver, name in re.findall(r"(?=(?<![a-z])([a-z]+|\)|\])\.([a-z]\w*))", without_imports):
            kinds = meant.get(receiver, [] if name in foreign else objects)
            if kinds := [kind for kind in kinds if name in has[kind]]:
                seen.add(name)
                if not any(name in known[kind] for kind in kinds):
                    missing.add(f"{page}: {receiver}.{name}")
        fitted = set(re.findall(r"\b[a-z]\w*_\b", text)) & has["model"]
        missing |= {f"{page}: {name}" for name in fitted - known["model"]}
    assert {"contributions", "scores_", "table", "to_sql", "save"} <= seen
    assert missing == set()


def test_every_attribute_with_an_entry_exists(objects):
    absent = {(kind, name) for kind, thing in objects.items() for name in documented(thing) if name not in dir(thing)}
    assert absent == set()


def faults_of(entry):
    """What a callable's entry lacks. A class that only the package makes describes no parameters."""
    parameters, is_class = entry.items("parameters"), inspect.isclass(entry.thing)
    described, taken = {item.name.lstrip("*") for item in parameters}, set(reference.parameters_of(entry.thing))
    if described != taken and not (is_class and not described and entry.items("attributes")):
        yield f"parameters {sorted(described ^ taken)}"
    for item in [*parameters, *entry.items("returns")]:
        if str(item.annotation or "Any").startswith("Any"):
            yield f"the type of {item.name or 'the result'}"
        if not item.description:
            yield f"a description of {item.name or 'the result'}"
    if not is_class and inspect.signature(entry.thing).return_annotation != "None" and not entry.items("returns"):
        yield "Returns"
    if not entry.example:
        yield "an example"


def test_every_entry_has_its_parameters_their_types_what_it_returns_and_an_example():
    assert {entry.path: faults for entry in CALLABLE if (faults := list(faults_of(entry)))} == {}


def test_a_bare_docstring_is_found_wanting():
    def double(x: "int", y) -> "int":  # fmt: skip
        "Twice `x`."

    entry = reference.Entry("double", "", "Twice.\n\nParameters\n----------\ny\n    More.", double)
    assert list(faults_of(entry)) == ["parameters ['x']", "the type of y", "Returns", "an example"]


def test_every_entry_is_described_and_has_its_own_anchor():
    assert [path for path, entry in ENTRIES.items() if not entry.doc.strip() or entry.kind == "Any"] == []
    for page in reference.pages():
        assert len({entry.heading for entry in page.entries}) == len(page.entries), page.title


@pytest.mark.parametrize(
    ("path", "frame"),
    [
        ("Explanation.table", lambda why, **_: why.table),
        ("Explanation.interactions", lambda why, **_: why.interactions),
        ("Explanation.curve", lambda why, **_: why.curve("Income")),
        ("Explanation.calibration", lambda why, **_: why.calibration()),
        ("Explanation.thresholds", lambda why, **_: why.thresholds()),
        ("Scorecard.to_frame", lambda card, **_: card.to_frame()),
        ("PotentialClassifier.scores_", lambda model, **_: model.scores_),
        ("PotentialRegressor.scores_", lambda regressor, **_: regressor.scores_),
        ("studies.compare", lambda results, **_: results),
        ("studies.summarize", lambda results, **_: pi.studies.summarize(results)),
        ("studies.paired", lambda results, **_: pi.studies.paired(results, "plain", "logistic")),
    ],
)
def test_a_frames_entry_names_each_of_its_columns(given, path, frame):
    assert [column for column in frame(**given) if f"`{column}`" not in ENTRIES[path].doc] == []


@functools.cache
def examples():
    """Each docstring with an example, and what it may use besides `given`: for a helper, its module's names."""
    found = {entry.doc: (entry.path, {}) for entry in CALLABLE}
    for module in pkgutil.walk_packages(pi.__path__, "potential_info."):
        for test in doctest.DocTestFinder().find(importlib.import_module(module.name)):
            found.setdefault(inspect.cleandoc(test.docstring), (test.name, test.globs))
    return {name: (doc, names) for doc, (name, names) in found.items() if ">>>" in doc}


def test_every_example_runs(given, tmp_path, monkeypatch):
    failures = []
    for name, (doc, names) in examples().items():
        (tmp_path / name).mkdir()
        monkeypatch.chdir(tmp_path / name)
        test = doctest.DocTestParser().get_doctest(doc, names | given, name, None, None)
        doctest.DocTestRunner(verbose=False).run(test, out=failures.append)
        plt.close("all")
    assert len(examples()) > 100
    assert not failures, "".join(failures)
