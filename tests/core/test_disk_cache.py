"""The cache on disk: what it keeps, and what it never gives back."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from pyrt import disk_cache
from pyrt.backends import engine
from pyrt.backends.cache import KERNELS
from pyrt.disk_cache import DiskCache

CACHE = DiskCache("things", most_files=4, most_bytes=2**22)


@pytest.fixture(autouse=True)
def _empty(tmp_path, monkeypatch):
    monkeypatch.setenv("PYRT_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(disk_cache, "WORTH_KEEPING", 0)


def is_kept(*key, size=1):
    made = []
    assert CACHE.plain(key, lambda: made.append(1) or "x" * size) == "x" * size
    return not made


def test_arrays_come_back_for_the_same_contents_and_the_same_code(monkeypatch):
    arrays = np.arange(6, dtype=np.float32).reshape(2, 3).T, np.zeros(0, np.int32), np.array(7)
    CACHE.arrays([np.arange(4), 0.5], lambda: arrays)
    for found, given in zip(CACHE.arrays([np.arange(4), 0.5], tuple), arrays, strict=True):
        np.testing.assert_array_equal(found, given, strict=True)
    for key in ([np.arange(4), 0.6], [np.arange(4)[::-1], 0.5], [np.arange(4).reshape(2, 2), 0.5]):
        assert CACHE.arrays(key, tuple) == ()
    CACHE.arrays(["a"], lambda: arrays)
    monkeypatch.setattr(disk_cache, "code_version", lambda: b"another")
    assert CACHE.arrays(["a"], tuple) == ()


def test_a_file_that_is_cut_short_or_misnamed_is_made_again():
    assert not is_kept("a") and not is_kept("b")
    one, other = CACHE.folder.iterdir()
    one.write_bytes(other.read_bytes())
    other.write_bytes(other.read_bytes()[:-1])
    assert [is_kept(key) for key in "abab"] == [False, False, True, True]


def test_nothing_is_unpickled():
    CACHE.arrays(["a"], tuple)
    (path,) = CACHE.folder.iterdir()
    with path.open("wb") as file:
        file.write(b"\1")
        np.save(file, np.array([print]), allow_pickle=True)
    CACHE.write(path, path.read_bytes())
    with pytest.raises(ValueError, match="allow_pickle"):
        CACHE.arrays(["a"], tuple)


def test_the_files_used_longest_ago_make_way_and_a_strangers_stays():
    for key in "abcd":
        is_kept(key)
    (CACHE.folder / "notes.txt").touch()
    for path in CACHE.folder.iterdir():
        os.utime(path, (1, 1))
    assert all(map(is_kept, "acd")) and not is_kept("e")
    assert all(map(is_kept, "acde")) and not is_kept("b")
    for key in "xyz":
        is_kept(key, size=3 * 2**19)
    assert not is_kept("large", size=2**22) and not is_kept("large", size=2**22)
    assert 2**21 < sum(path.stat().st_size for path in CACHE.folder.iterdir()) <= 2**22
    assert (CACHE.folder / "notes.txt").exists()


def test_a_reader_never_sees_half_of_what_writers_race_to_keep():
    content, path = os.urandom(2**20), CACHE.folder / ("0" * 64)

    def race(_):
        CACHE.write(path, content)
        return CACHE.read(path)

    with ThreadPoolExecutor(4) as threads:
        assert set(threads.map(race, range(24))) == {content}
    assert list(CACHE.folder.iterdir()) == [path]


def test_a_wasm_module_that_wasmtime_refuses_is_compiled_again(monkeypatch):
    monkeypatch.setattr(engine, "WORTH_KEEPING", 0)
    code = bytes.fromhex("0061736d01000000")
    engine._compile(code)
    (path,) = KERNELS.folder.iterdir()
    image = KERNELS.read(path)
    KERNELS.write(path, b"from another version")
    assert engine._compile(code).exports == [] and KERNELS.read(path) == image
