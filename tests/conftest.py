import gc
import json
import os
from pathlib import Path

import pytest
from filelock import FileLock

import pyrt

DATA = Path(__file__).parent / "data"
BACKENDS = ["numpy", "wasm", "native", "webgpu"]
collect_ignore = ["blender"]  # `python3 build.py blender` runs those

# Mesa's software GPU otherwise spends longer on its machine code than a small picture saves.
os.environ.setdefault("GALLIVM_PERF", "nopt")


@pytest.fixture(scope="session")
def run_folder(tmp_path_factory):
    """A new folder for each run, which all of its workers share."""
    own = tmp_path_factory.getbasetemp()
    # A run that a test starts inherits the variable, but has a folder of another name.
    return own.parent if own.name == f"popen-{os.environ.get('PYTEST_XDIST_WORKER')}" else own


@pytest.fixture(scope="session", autouse=True)
def _own_cache(run_folder):
    """Machine code is made afresh, and none is left in the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYRT_CACHE_DIR", str(run_folder / "cache"))
        yield


@pytest.fixture(scope="session")
def built_site(run_folder):
    """Two folders deep, so that every test also shows that a sub-path works. Tests only read it."""
    from tools import site

    folder = run_folder / "site" / "a" / "b"
    with FileLock(run_folder / "site.lock"):
        if not folder.exists():
            site.build(folder)
    return folder


@pytest.fixture(params=BACKENDS)
def backend(request):
    """A test that takes this runs on every back end."""
    return request.param


@pytest.fixture(scope="session")
def perlin():
    """The lattice of the reference values and images."""
    return pyrt.Perlin.from_tables(**json.loads((DATA / "tables.json").read_text()))


def pytest_collection_finish():
    """Tracing makes many objects, and each collection of garbage would walk all the tests too."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(50_000)
