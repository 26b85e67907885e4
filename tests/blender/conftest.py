import pytest

from tests.blender.session import opened


@pytest.fixture(scope="session")
def _blender():
    with opened() as blender:
        yield blender


@pytest.fixture
def blender(_blender):
    """With an empty scene."""
    _blender.start()
    return _blender
