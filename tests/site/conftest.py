from contextlib import ExitStack, contextmanager

import pytest
from playwright.sync_api import expect

from tests.site.visitor import PATIENCE_MS, Tab
from tools import chromium, server

expect.set_options(timeout=PATIENCE_MS)

HELD = pytest.StashKey()


def for_folder(request, start):
    """For a fixture of a module: the value of `start()`, a context that the whole folder shares.

    It cannot last for the session, since no other event loop runs while Playwright's does.
    """
    folder, name = request.node.parent, request.fixturename
    held = folder.stash.setdefault(HELD, {})
    if name not in held:
        stack = ExitStack()
        held[name] = stack.enter_context(start())
        stack.callback(held.pop, name)
        folder.addfinalizer(stack.close)
    return held[name]


@pytest.fixture(scope="module")
def home(request, built_site):
    return for_folder(request, lambda: server.serving(built_site.parent.parent)) + "a/b/"


@pytest.fixture(scope="module")
def browser(request):
    return for_folder(request, chromium.launch_for_tests)


@pytest.fixture(scope="module")
def shared_tab(request, browser, home):
    @contextmanager
    def opened():
        with browser.new_context() as context:
            yield Tab(context, home).open("")

    return for_folder(request, opened)


@pytest.fixture
def tab(shared_tab):
    """A tab whose Python is running already."""
    viewport = shared_tab.page.viewport_size
    yield shared_tab
    shared_tab.page.set_viewport_size(viewport)
    shared_tab.page.emulate_media(color_scheme="light")
    shared_tab.go("")
    errors, shared_tab.errors[:] = list(shared_tab.errors), []
    assert errors == []


@pytest.fixture
def new_tab(browser, home):
    """Makes blank tabs that share nothing."""
    contexts = []

    def make(home=home, **options):
        contexts.append(browser.new_context(**options))
        return Tab(contexts[-1], home)

    yield make
    for context in contexts:
        context.close()
