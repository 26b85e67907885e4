from contextlib import contextmanager
from pathlib import Path

import pytest
from driver import SMALL, Playground, fragment

from tests.site.conftest import browser, for_folder, home

__all__ = ["browser", "home"]

REUSE = Path(__file__).with_name("reuse.js")
FORGET = "localStorage.clear(), sessionStorage.clear()"


def wants_new_pythons(request):
    return bool(request.node.get_closest_marker("new_pythons"))


@pytest.fixture(scope="module")
def shared_tab(request, browser, home):
    """Each module gets a new page, by way of the gallery, which keeps Python running."""

    @contextmanager
    def opened():
        with browser.new_context() as context:
            context.add_init_script(path=REUSE)
            tab = Playground(context, home).open("")
            yield tab, tab.page.viewport_size

    tab, viewport = for_folder(request, opened)
    tab.page.evaluate(FORGET)
    tab.go(f"playground/{SMALL}#{fragment({'code': '# blank'})}").editor.wait_for()
    yield tab
    tab.page.unroute_all()
    tab.page.emulate_media(color_scheme="light")
    tab.page.set_viewport_size(viewport)
    tab.page.evaluate("document.body.removeAttribute('style'), (window.newPythons = false)")
    tab.go("")


@pytest.fixture
def playground(request, shared_tab):
    """A tab that the tests share, since Python takes seconds to start. It has no drafts."""
    shared_tab.page.evaluate("(wanted) => (window.newPythons = wanted)", wants_new_pythons(request))
    shared_tab.page.keyboard.press("Escape")
    shared_tab.load("# blank")
    if wants_new_pythons(request) and shared_tab.page.evaluate("Boolean(window.reused)"):
        shared_tab.run("texture = 0.5")  # the page replaces only a Python that has run something
        shared_tab.load("# blank")
    shared_tab.page.evaluate(FORGET)
    shared_tab.tray.evaluate("(tray) => tray.replaceChildren()")
    yield shared_tab
    errors, shared_tab.errors[:] = list(shared_tab.errors), []
    assert errors == []


@pytest.fixture
def newcomer(request, browser, home):
    """A browser that has never seen the site."""
    with browser.new_context() as context:
        if not wants_new_pythons(request):
            context.add_init_script(path=REUSE)
        yield Playground(context, home)
