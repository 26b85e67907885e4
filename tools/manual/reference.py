"""Writes the reference, from the names and docstrings that the playground's editor also shows."""

from __future__ import annotations

import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from ..playground_api import ApiEntry, Scope, api
from . import examples, figures
from .markdown import fenced
from .topics import POINT, TOPICS, Topic

# Names that are another name's object, and so point at its entry.
ALIASES = {"pyrt.noise.Perlin": "pyrt.Perlin"}


def pages(folder: Path) -> dict[str, str]:
    """Each page's Markdown, by name. The pictures that they show are copied into `folder`."""
    for picture in figures.pictures().values():
        shutil.copy(picture, folder)
    scopes = api()
    return {"api": _overview(), **{topic.page: _page(topic, scopes) for topic in TOPICS}}


def _overview() -> str:
    parts = ["# Functions and classes", "Every public name in pyrt, by topic."]
    for topic in TOPICS:
        parts.append(f"## [{topic.title}]({topic.page}.md)")
        rows = (
            f"- {heading}: {', '.join(_link(name, topic) for name in topic.names(heading))}"
            for heading in topic.sections
        )
        parts.append("\n".join(rows))
    tree = "\n".join([":hidden:", "", *(topic.page for topic in TOPICS)])
    return "\n\n".join([*parts, fenced("{toctree}", tree)])


def _link(name: str, topic: Topic) -> str:
    return f"[`p`]({topic.page}.md#the-point)" if name == POINT else f"{{py:obj}}`~{name}`"


def _page(topic: Topic, scopes: Mapping[str, Scope]) -> str:
    parts = [f"# {topic.title}", topic.introduction]
    for heading in topic.sections:
        parts.append(f"## {heading}")
        for name in topic.names(heading):
            parts.append(_point(scopes) if name == POINT else _public(name, scopes))
    return "\n\n".join(parts)


def _point(scopes: Mapping[str, Scope]) -> str:
    own = {name: entry for name, entry in scopes["point"].items() if name not in scopes["Vec3"]}
    opening = (
        "A texture's `p` is a {py:obj}`~pyrt.Vec3` that holds the positions of many points at "
        "once. It also knows the surface that they lie on."
    )
    return "\n\n".join([opening, *(_member(f"p.{name}", entry) for name, entry in own.items())])


def _public(path: str, scopes: Mapping[str, Scope]) -> str:
    module, _, name = path.rpartition(".")
    entry = scopes[module][name]
    options, body = [f":module: {module}"], [_description(entry)]
    if path in ALIASES:
        options.append(f":canonical: {ALIASES[path]}")
        body.append(f"It is also `{ALIASES[path]}`.")
    if path in figures.FILES:
        picture = fenced(f"{{image}} {path}.webp", f":alt: What this example of {name} draws")
        example = picture + examples.with_links(fenced("python", figures.FILES[path]))
        body.append(fenced("{container} example no-search", example))
    if entry["kind"] == "class" and "scope" in entry:
        members = scopes[entry["scope"]].items()
        body += [_member(key, member) for key, member in members if _is_own(key, member)]
    directive = f"{{py:{entry['kind']}}} {_signature(name, entry)}"
    return fenced(directive, "\n\n".join(["\n".join(options), *body]))


def _is_own(name: str, member: ApiEntry) -> bool:
    """A plain field is described with its class, and a mapping's methods by Python's own docs."""
    is_field = member["kind"] == "property" and not member["doc"]
    is_mappings = member["kind"] == "method" and name in ("get", "items", "keys", "values")
    return not is_field and not is_mappings


def _member(name: str, entry: ApiEntry) -> str:
    kind = "method" if entry["kind"] == "method" else "attribute"
    body = f":no-contents-entry:\n\n{_description(entry)}"
    return fenced(f"{{py:{kind}}} {_signature(name, entry)}", body)


def _signature(name: str, entry: ApiEntry) -> str:
    if "params" not in entry:
        return name
    return f"{name}({', '.join(entry['params'])})".replace("…", "...")


def _description(entry: ApiEntry) -> str:
    """Each line is a paragraph. An indented table becomes a list, which a phone can wrap."""
    text = re.sub(r"\n {5,}", " ", entry["doc"])
    return re.sub(r"^ {4}(\w+) +", r"- `\1`: ", text, flags=re.MULTILINE).replace("\n", "\n\n")
