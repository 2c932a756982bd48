"""The API reference, from the package's own signatures and docstrings."""

import inspect
import re
import sys
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import griffe

import potential_info
from website.pages import fenced

MODULES = (
    *("datasets", "tables", "history", "plots", "explorer", "playground"),
    *("studies", "experiments", "theory", "compression"),
)


def _ours(thing: Any) -> bool:
    return (inspect.isclass(thing) or inspect.isfunction(thing)) and thing.__module__.startswith("potential_info.")


def _signature(name: str, thing: Any) -> str:
    """A call with its defaults. The types are in the chapters."""
    if not callable(thing):
        return name
    parameters = [p.replace(annotation=p.empty) for p in inspect.signature(thing).parameters.values()]
    return f"{name}{inspect.Signature([p for p in parameters if p.name not in ('self', 'cls')])}"


def _item(item: Any) -> str:
    """A parameter, a returned value or an error."""
    name = f"`{item.name}`" if getattr(item, "name", "") else ""
    kind = f"*{item.annotation}*" if item.annotation else ""
    return f"- {' '.join(filter(None, [name, kind]))}: {' '.join(item.description.split())}".removesuffix(": ")


def _section(section: griffe.DocstringSection) -> str:
    """One section of a docstring in NumPy's style, as Markdown."""
    match section:
        case griffe.DocstringSectionText():
            return section.value
        case griffe.DocstringSectionAdmonition():
            return f"**{section.title}**\n\n{section.value.description}"
        case griffe.DocstringSectionExamples():
            parts = [text if kind.value == "text" else fenced(text, "python") for kind, text in section.value]
            return "\n\n".join(["**Examples**", *parts])
    return f"**{section.kind.value.capitalize()}**\n\n" + "\n".join(map(_item, section.value))


def _describe(name: str, thing: Any) -> str:
    sections = griffe.Docstring(inspect.getdoc(thing) or "").parse("numpy", warnings=False)
    return "\n\n".join([fenced(_signature(name, thing), "python"), *map(_section, sections)])


def _members(cls: type) -> dict[str, Any]:
    """The public methods and properties that the package defines for a class, inherited ones included."""
    members = {name: value for base in cls.__mro__[::-1] if _ours(base) for name, value in vars(base).items()}
    return {
        name: getattr(cls, name)
        for name, value in members.items()
        if not name.startswith("_") and (_ours(value) or isinstance(value, property | cached_property))
    }


def _entry(name: str, thing: Any) -> Iterator[str]:
    chapter = re.findall(r"nbs/([\w/]+\.ipynb)", inspect.getsource(sys.modules[thing.__module__]))[0]
    yield f"### `{name.rpartition('.')[2]}` {{#{name.replace('.', '-')}}}"
    yield f"{_describe(f'pi.{name}', thing)}\n\n[Read its chapter]({chapter})"
    for member, value in _members(thing).items() if inspect.isclass(thing) else ():
        anchor = f"{name.replace('.', '-')}-{member}"
        yield f"#### `{name.rpartition('.')[2]}.{member}` {{#{anchor} .method}}\n\n{_describe(f'.{member}', value)}"


def reference() -> str:
    """Markdown for the top-level names, then for what else each of `MODULES` offers."""
    estimators_first = sorted(dir(potential_info), key=lambda name: not name.startswith("Potential"))
    top = {name: getattr(potential_info, name) for name in estimators_first}
    top = {name: thing for name, thing in top.items() if _ours(thing)}
    sections = {"pi": top}
    for module in MODULES:
        source = getattr(potential_info, module)
        sections[f"pi.{module}"] = {
            f"{module}.{name}": getattr(source, name)
            for name in source.__all__
            if getattr(source, name) not in top.values()
        }
    blocks = []
    for title, things in sections.items():
        entries = [block for name, thing in things.items() if _ours(thing) for block in _entry(name, thing)]
        blocks += [f"## `{title}`", *entries] if entries else []
    return "\n\n".join(blocks) + "\n"
