import pytest

from pyrt.errors.notices import listening
from pyrt.rasters import cache


@pytest.fixture
def filled():
    """What each pass that runs from here on calls its work. The cache starts empty."""
    cache._recent.clear()
    cache._alive.clear()
    works = []
    with listening(lambda work, share: works.append(work) if share == 1 else None):
        yield works
