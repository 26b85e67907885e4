"""Writes each page's HTML: index.html's shell, a template of web/templates, and a demo's words."""

from __future__ import annotations

import base64
import hashlib
import inspect
import re
import textwrap
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import jinja2
import pygments
from markupsafe import Markup
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from pyrt.browser.demo import image_params
from pyrt.browser.options import describe
from pyrt.library.demos import DEMOS, Demo

from . import playground
from .environment import ROOT

# The Python worker inherits this, and it is what confines a stranger's code: see docs/protocol.md.
POLICY = (
    "default-src 'none'; script-src 'self' 'wasm-unsafe-eval' {inline}; "
    "worker-src data:; connect-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data:; base-uri 'none'; form-action 'none'"
)
IN_REACH = 5  # controls that show before the rest are folded away
LINKED = 5  # demos that the navigation shows outside its menu: what fits a phone's line


class SitePage(NamedTuple):
    path: str  # of its folder, from the site's root
    kind: str  # names its template, and its script in web/main.js
    title: str
    summary: str
    context: Mapping[str, object]  # for its template


class Words(NamedTuple):
    title: str
    summary: str
    text: list[str]
    formula: list[str]


def all_pages(
    previews: Mapping[str, str],
    thumbnails: Mapping[str, str],
    head_starts: Mapping[str, Mapping[str, object]],
) -> list[SitePage]:
    """The gallery, and then the pages in the order of the site's navigation."""
    words = {name: _words(demo) for name, demo in DEMOS.items()}
    presets = playground.shelves()["presets"]
    gallery = {"shelves": _shelves(), "presets": presets, "previews": previews, "words": words}
    return [
        SitePage("", "gallery", "Gallery", "Every texture, side by side.", gallery),
        *(
            _demo_page(demo, previews[f"{name}-small"], head_starts[name])
            for name, demo in DEMOS.items()
        ),
        SitePage(
            "playground/",
            "playground",
            "Playground",
            "Write a texture in Python, and see it path-traced as you type.",
            playground.context(thumbnails),
        ),
    ]


def _unindented(template: Path) -> str:
    """A visitor need not fetch the spaces before its tags."""
    return re.sub(r"(?m)^ +(?=<)", "", template.read_text("utf-8"))


def render_pages(pages: list[SitePage], **shared: object) -> Iterator[tuple[str, str]]:
    """Each page's file name and HTML. `shared` names the build and its assets."""
    templates = jinja2.Environment(
        loader=jinja2.FunctionLoader(lambda name: _unindented(ROOT / "web/templates" / name)),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    # Without Jinja's `sort_keys`, presets keep the order in which they are declared.
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    shell = _unindented(ROOT / "index.html")
    scripts = re.findall(r"<script>(.*?)</script>", shell, re.DOTALL)
    scripts += str(shared["guard"]), str(shared["early"])
    hashes = (base64.b64encode(hashlib.sha256(text.encode()).digest()).decode() for text in scripts)
    policy = POLICY.format(inline=" ".join(f"'sha256-{hashed}'" for hashed in hashes))
    shared |= {"policy": policy, "navigation": _navigation(pages)}
    for page, following in zip(pages, [*pages[1:], pages[0]], strict=True):
        root = "../" * page.path.count("/") or "./"
        context = {**shared, **page.context, "page": page, "next": following, "root": root}
        html = shell
        for slot, name in (("head", "head"), ("page", page.kind)):
            filling = templates.get_template(f"{name}.html").render(context)
            html = html.replace(f"<!-- slot: {slot} -->", filling)
        yield f"{page.path}index.html", html


def _shelves() -> dict[str, list[Demo]]:
    shelves: dict[str, list[Demo]] = {}
    for demo in DEMOS.values():
        shelves.setdefault(demo.shelf, []).append(demo)
    return shelves


def _navigation(pages: list[SitePage]) -> dict[str, object]:
    """The first pages and the last have links of their own. The rest lie in a menu, by shelf."""
    first, rest = pages[1 : 1 + LINKED], {page.path: page for page in pages[1 + LINKED : -1]}
    shelves = {
        title: [rest[path] for demo in demos if (path := f"{demo.slug}/") in rest]
        for title, demos in _shelves().items()
    }
    return {"first": first, "shelves": shelves, "rest": list(rest.values()), "last": pages[-1]}


def _quoted(demo: Demo) -> str:
    """The functions that the file names, or its texture, or else all that follows its VIEW."""
    module = demo.module
    if hasattr(module, "QUOTED") or hasattr(module, "texture"):
        quoted = getattr(module, "QUOTED", None) or [module.texture]
        return "\n".join(textwrap.dedent(inspect.getsource(function)) for function in quoted)
    return re.split(r"^VIEW = .*\n+", demo.file.text, flags=re.MULTILINE)[-1]


def _highlighted(code: str) -> Markup:
    """Names, operators, brackets and spaces have no colour, and their tags are most of the HTML."""
    html = pygments.highlight(code, PythonLexer(), HtmlFormatter(nowrap=True))
    return Markup(re.sub(r'<span class="(?:n|bp|o|p|w)">([^<]*)</span>', r"\1", html))


def _words(demo: Demo) -> Words:
    """A demo's docstring opens with its title and a summary. What it indents is its formula."""
    opening, *paragraphs = str(inspect.getdoc(demo.module)).split("\n\n")
    title, _, summary = opening.partition(". ")
    text = [" ".join(block.split()) for block in paragraphs if not block.startswith(" ")]
    formula = [
        line.strip() for block in paragraphs if block[0] == " " for line in block.split("\n")
    ]
    return Words(title, summary, text, formula)


def _demo_page(demo: Demo, preview: str, head_start: Mapping[str, object]) -> SitePage:
    source, words = demo.file, _words(demo)
    steps = [param for param in source.params if param.name == "view"]
    own = [param for param in source.params if param not in steps]
    groups = {
        "steps": steps,
        "first": own[:IN_REACH],
        "more": own[IN_REACH:],
        "camera": demo.camera,
        "image": image_params(demo),
    }
    data = {
        "name": demo.name,
        "groups": {name: list(map(describe, params)) for name, params in groups.items() if params},
        "presets": dict(demo.settings),
        "place": demo.place,
        "headStart": head_start,
        "pages": {other.name: f"../{other.slug}/" for other in DEMOS.values()},
    }
    code = _quoted(demo)
    context = {
        "words": words,
        "lesson": demo.lesson(),
        "size": source.view.size,
        "exports": hasattr(demo.module, "texture"),
        "data": data,
        "source": _highlighted(code),
        "preview": preview,
    }
    return SitePage(f"{demo.slug}/", "demo", words.title, words.summary, context)
