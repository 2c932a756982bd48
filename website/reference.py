"""The API reference: the names in `reference.yml`, with their docstrings as griffe parses them.

Quarto's search sees only second-level headings, so each name, method and attribute gets one.
"""

import doctest
import inspect
import pkgutil
import re
import sys
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import griffe
import jinja2
import yaml

from website.pages import fenced

HERE = Path(__file__).parent


@dataclass
class Entry:
    """One name, method or attribute. `thing` is what can be called, and `kind` the type of what cannot."""

    path: str
    usage: str
    doc: str
    thing: Any = None
    kind: str = ""
    chapter: str = ""
    heading: str = ""

    @cached_property
    def sections(self) -> list[griffe.DocstringSection]:
        """The docstring's, with the signature's types where it states none."""
        sections = griffe.Docstring(self.doc).parse("numpy", warnings=False)
        for section in sections:
            for item in section.value if isinstance(section, griffe.DocstringSectionParameters) else ():
                if parameter := parameters_of(self.thing).get(item.name.lstrip("*")):
                    item.annotation = item.annotation or _type(parameter.annotation)
        return sections

    def items(self, kind: str) -> list[Any]:
        """Its `parameters`, `returns` or `attributes`."""
        return [item for section in self.sections if section.kind == kind for item in section.value]

    @property
    def example(self) -> str:
        """As code that can be copied: without prompts, and with what it prints in comments."""
        steps = doctest.DocTestParser().get_examples(self.doc)
        return "".join(step.source + textwrap.indent(step.want, "#> ") for step in steps)


@dataclass
class Page:
    title: str
    about: str
    entries: list[Entry] = field(default_factory=list)


def is_ours(thing: Any) -> bool:
    return str(thing.__module__).startswith("potential_info.")


def parameters_of(thing: Any) -> dict[str, inspect.Parameter]:
    if inspect.isclass(thing) and issubclass(thing, Exception):
        return {}
    return {name: each for name, each in inspect.signature(thing).parameters.items() if name != "self"}


def _type(annotation: Any) -> str:
    """An annotation, which the package keeps as text, in words."""
    text = "" if annotation is inspect.Parameter.empty else str(annotation)
    return re.sub(r"\b(np|pd|os)\.", "", text).replace(" | ", " or ")


def _call(name: str, thing: Any) -> str:
    """A call with its defaults. The types stand beside the parameters' descriptions."""
    bare = [each.replace(annotation=each.empty) for each in parameters_of(thing).values()]
    return f"{name}{inspect.Signature(bare)}"


def _chapter(thing: Any) -> str:
    return re.findall(r"nbs/([\w/]+\.ipynb)", inspect.getsource(sys.modules[thing.__module__]))[0]


def _member(cls: type, path: str, name: str) -> Entry:
    member, shown = getattr(cls, name), f"{cls.__name__}.{name}"
    if getter := getattr(member, "fget", None) or getattr(member, "func", None):
        kind = _type(inspect.signature(getter).return_annotation)
        return Entry(f"{path}.{name}", shown, inspect.getdoc(getter) or "", kind=kind)
    doc = inspect.getdoc(member) or ""
    if not is_ours(member):
        doc = f"{doc.splitlines()[0].replace('``', '`')} It is scikit-learn's, unchanged."
    return Entry(f"{path}.{name}", _call(shown, member), doc, member)


def _members(owner: Entry, names: list[str]) -> Iterator[Entry]:
    """Those that are listed, and the attributes that the class's docstring describes."""
    cls, described = owner.thing, {}
    for item in owner.items("attributes"):
        for name in item.name.split(", "):
            declared = [vars(base).get("__annotations__", {}).get(name) for base in cls.__mro__]
            kind = str(item.annotation or _type(next(filter(None, declared), "")))
            described[name] = Entry(f"{owner.path}.{name}", f"{cls.__name__}.{name}", item.description, kind=kind)
    yield from (_member(cls, owner.path, name) for name in names if name not in described)
    yield from described.values()


def _entries(title: str, path: str, listed: list[str] | str | None) -> Iterator[Entry]:
    """A name's entry, and those of its members. What the page's title says is left out of their headings."""
    thing, short = pkgutil.resolve_name(f"potential_info.{path}"), path.removeprefix(f"{title}.")
    if isinstance(listed, str):
        yield Entry(path, f"pi.{path}", listed, heading=short)
        return
    name = thing.__name__ if inspect.isclass(thing) else short if "." in path else f"pi.{path}"
    entry = Entry(path, f"pi.{path}", inspect.getdoc(thing) or "", thing, chapter=_chapter(thing), heading=name)
    if not inspect.isclass(thing) or entry.items("parameters") or not parameters_of(thing):
        entry.usage = _call(entry.usage, thing)
    yield entry
    for member in _members(entry, listed or []):
        member.heading = f"{name}.{member.path.rpartition('.')[2]}".removeprefix(f"{title}.")
        yield member


@cache
def pages() -> list[Page]:
    public = yaml.safe_load((HERE / "reference.yml").read_text(encoding="utf-8"))
    return [
        Page(title, page["about"], [entry for name in page["names"].items() for entry in _entries(title, *name)])
        for title, page in public.items()
    ]


def _typed(kind: Any) -> str:
    """A type as Markdown, with a link to the entry of each class in it."""
    homes = {e.heading: f"{page.title}.qmd#{e.heading}" for page in pages() for e in page.entries}
    escaped = re.sub(r'[][*_"\']|\.(?=\.)', r"\\\g<0>", str(kind or ""))
    return re.sub(
        r"\b[A-Z]\w+", lambda word: f"[{word[0]}]({homes[word[0]]})" if word[0] in homes else word[0], escaped
    )


def reference() -> dict[str, str]:
    """The text of each page, and of the list of pages that `api.qmd` includes, by its path in the site."""
    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(HERE), trim_blocks=True)
    templates.filters |= {"typed": _typed, "python": lambda code: fenced(code, "python")}
    template = templates.get_template("reference.md.jinja")
    texts = {f"api/{page.title}.qmd": template.render(page=page) for page in pages()}
    contents = [f"[{page.title}](api/{page.title}.qmd)\n:   {page.about}\n" for page in pages()]
    return texts | {"_reference.md": "\n".join(contents)}
