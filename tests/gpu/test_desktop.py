"""What is particular to the desktop's WebGPU. The tests of tests/core run on it too."""

import pickle
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest

import pyrt
from pyrt.backends import chooser, desktop, driver, gpu_desktop, native, trial, webgpu
from pyrt.backends.driver import Driver
from pyrt.backends.film import Film
from pyrt.cli import main
from pyrt.integrator import Job
from pyrt.library import loading, presets
from pyrt.library.texture_file import from_text
from pyrt.library.view import View

SCENE = pyrt.two_perlin_spheres(pyrt.NoiseTexture("marble"))


def render(backend, samples=24, **options):
    return pyrt.render(SCENE, 64, 36, samples, backend=backend, workers=1, **options)


def assert_is_the_picture(image):
    """A rounding may send a few paths elsewhere. A lost or repeated sample would move them all."""
    expected = render("wasm", image.samples).linear
    assert np.quantile(abs(image.linear - expected), 0.9) < 2e-4


class Clock(threading.local):
    """Each thread's time, which only its back ends' work moves."""

    now = 0.0


@pytest.fixture
def speeds(monkeypatch):
    """The paths a second that each back end seems to have, and the paths that it has taken."""
    speeds, clock = SimpleNamespace(wasm=1e6, webgpu=1e8, taken=Counter()), Clock()

    def timed(add):
        def run(backend, sums, first, samples, *gap):
            clock.now += len(sums) * len(samples) / getattr(speeds, backend.name)
            speeds.taken["trial" if gap else backend.name] += len(sums) * len(samples)
            return add(backend, sums, first, samples, *gap)

        return run

    for kind in (desktop.WasmBackend, gpu_desktop.WebGpuBackend):
        monkeypatch.setattr(kind, "add", timed(kind.add))
    for module in (driver, gpu_desktop):
        monkeypatch.setattr(module, "perf_counter", lambda: clock.now)
    monkeypatch.setattr(trial, "MOST_PATHS", 2**14)  # they are really drawn
    return speeds


@pytest.fixture
def gpu(monkeypatch, speeds):
    """The adapter, which `auto` now looks at without delay, and finds fast."""
    monkeypatch.setattr(gpu_desktop, "is_offered", lambda: True)
    monkeypatch.setitem(chooser.WORTH, "webgpu", 0)
    monkeypatch.setattr(native, "is_offered", lambda: False)
    gpu_desktop.forget_gpu()
    yield gpu_desktop.open_gpu()
    gpu_desktop.forget_gpu()


@pytest.mark.parametrize("name", presets.NAMES)
def test_every_preset_renders_as_on_the_cpu(name):
    scene = View(loading.load(name)).picture()
    gpu, cpu = (pyrt.render(scene, 32, 24, 2, backend=backend) for backend in ("webgpu", "wasm"))
    assert gpu.backend == "webgpu"
    assert np.quantile(abs(gpu.linear - cpu.linear), 0.9) < 2e-3


def wait_for_shader(*_):
    gpu_desktop.compiler.submit(int).result()


def test_auto_never_takes_a_software_adapter(gpu):
    gpu.software = True
    image = render("auto", progress=wait_for_shader)
    assert image.backend == "wasm"
    assert np.array_equal(image.linear, render("wasm").linear)


def test_auto_renders_on_the_cpu_until_the_shader_is_ready(gpu):
    gpu.software, released, names = False, threading.Event(), []
    gpu_desktop.compiler.submit(released.wait, 30)
    driver, film = Driver(Job(SCENE, 64, 36), "auto", workers=1), Film(64, 36)

    def progress(done, total):
        names.append(driver.backend.name)
        if len(names) == 2:
            released.set()
            wait_for_shader()

    driver.render(film, 400, progress)
    assert names[:3] == ["wasm", "wasm", "webgpu"]
    assert_is_the_picture(pyrt.Image(film.develop(), 400))


def test_auto_gives_a_slow_gpu_no_sample(gpu, speeds):
    gpu.software, speeds.webgpu = False, speeds.wasm / 3
    image = render("auto", 200, progress=wait_for_shader)
    assert speeds.taken["trial"]
    assert not speeds.taken["webgpu"]
    assert np.array_equal(image.linear, render("wasm", 200).linear)


def test_auto_goes_back_when_the_gpu_falls_behind(gpu, speeds):
    def progress(*_):
        wait_for_shader()
        if speeds.taken["webgpu"]:
            speeds.webgpu = speeds.wasm / 3

    gpu.software, speeds.wasm, speeds.webgpu = False, 5e4, 2e5
    image = render("auto", 200, progress=progress)
    assert image.backend == "wasm"
    assert 0 < speeds.taken["webgpu"] < speeds.taken["wasm"]
    assert_is_the_picture(image)


def test_auto_gives_a_wrong_gpu_no_sample(gpu, monkeypatch):
    right, store = webgpu._print, "sums[row] = total;"
    wrong = f"total[0].g *= 0.98; {store}"
    monkeypatch.setattr(webgpu, "_print", lambda program: right(program).replace(store, wrong))
    gpu.software = False
    with pytest.warns(pyrt.RenderWarning, match="differently from the CPU"):
        image = render("auto", 200, progress=wait_for_shader)
    assert np.array_equal(image.linear, render("wasm", 200).linear)


def test_a_device_lost_mid_render_leaves_the_rest_to_wasm(gpu):
    with pytest.warns(pyrt.RenderWarning, match="goes on with wasm"):
        image = render("webgpu", progress=lambda *_: gpu.device.destroy())
    assert image.backend == "wasm"
    assert_is_the_picture(image)
    assert render("webgpu").backend == "webgpu"


def test_a_failed_compile_falls_back_to_wasm(monkeypatch):
    monkeypatch.setattr(webgpu, "_print", lambda program: "fn broken(")
    with pytest.warns(pyrt.RenderWarning, match="goes on with wasm"):
        image = render("webgpu")
    assert image.backend == "wasm"
    assert np.array_equal(image.linear, render("wasm").linear)


def test_without_the_extra_webgpu_says_what_to_install(gpu, monkeypatch):
    gpu_desktop.forget_gpu()
    monkeypatch.setattr(gpu_desktop, "find_spec", lambda name: None)
    with pytest.raises(ValueError, match="pip install wgpu"):
        render("webgpu")


def test_tiles_and_dispatches_do_not_change_a_bit(monkeypatch):
    whole = render("webgpu").linear
    monkeypatch.setattr(webgpu, "TILE", 1000)
    monkeypatch.setattr(webgpu.Pace, "note", lambda pace, *_: setattr(pace, "paths", 333))
    assert np.array_equal(render("webgpu").linear, whole)


def test_the_back_end_can_be_sent_to_another_process():
    backend = Driver(Job(SCENE, 8, 8), "webgpu").backend
    sums = np.zeros((2, 64, 4), np.float32)
    backend.add(sums[0], 0, range(2))
    pickle.loads(pickle.dumps(backend)).add(sums[1], 0, range(2))
    assert sums[0].any()
    assert np.array_equal(*sums)


@pytest.mark.parametrize("speed", [3e5, 1e7, 2e9])
def test_dispatches_settle_at_a_short_time_and_cover_each_sample_once(speed):
    pace, pixels = webgpu.Pace(), 100_003
    for _ in range(6):
        pace.note(pixels * 20, pixels * 20 / speed)
    taken = np.zeros((20, pixels), np.int8)
    for work in pace.split(0, pixels, range(20)):
        taken[work.sample : work.sample + work.samples, work.start : work.stop] += 1
        assert (work.stop - work.start) * work.samples / speed <= webgpu.DISPATCH_SECONDS
    assert (taken == 1).all()


def test_a_nan_is_still_reported_after_a_clip():
    scene = pyrt.two_perlin_spheres(lambda p: np.clip(np.sqrt(p.x), 0, 1))
    with pytest.warns(pyrt.RenderWarning, match="NaN"):
        assert np.isfinite(pyrt.render(scene, 16, 9, 1, backend="webgpu").linear).all()


def test_loops_that_the_adapter_cuts_short_never_reach_the_picture(recwarn):
    """Mesa's software adapter stops at 65,535 turns. Any other finishes them."""
    # NumPy takes seconds over so many turns, so it neither chooses the plane nor audits them.
    counting = from_text(
        "import pyrt\nVIEW = {'name': 'flat', 'plane': 'xz'}\ndef texture(p):\n"
        "    return pyrt.loop(70_000, lambda i, total: total + 1 + 1e-9 * p.x, 0 * p.x) / 70_000"
    )
    driver, film = Driver(Job(View(counting).picture(), 4, 4), "webgpu", audit=False), Film(4, 4)
    driver.render(film, 1)
    np.testing.assert_allclose(film.develop(), 1, atol=1e-3)
    said = [str(warning.message) for warning in recwarn]
    assert (driver.backend.name == "wasm") == any("loops short" in text for text in said)


def waves(p):
    """Differs from pixel to pixel, and costs a software GPU far less than noise does."""
    return 0.1 + 0.4 * (abs(3 * p.x % 2 - 1) + abs(5 * p.z % 2 - 1))


@pytest.mark.parametrize("backend", ["webgpu", "auto"])
def test_a_gpu_gets_the_whole_picture_however_many_cores_there_are(gpu, monkeypatch, backend):
    gpu.software, pixels, on_gpu = False, [], gpu_desktop.WebGpuBackend.add

    def noted(backend, sums, *work):
        pixels.append(len(sums))
        return on_gpu(backend, sums, *work)

    monkeypatch.setattr(gpu_desktop.WebGpuBackend, "add", noted)
    settings = {"view": "flat", "workers": 3, "progress": wait_for_shader}
    image = pyrt.render(waves, 320, 200, 130, backend=backend, **settings)
    assert pixels[-1] == 320 * 200
    expected = pyrt.render(waves, 320, 200, 130, backend="wasm", view="flat")
    np.testing.assert_allclose(image.linear, expected.linear, atol=1e-4)


def test_the_command_says_when_auto_takes_the_gpu(gpu, monkeypatch, tmp_path, capsys):
    def prepare(*args):
        preparing = begin(*args)
        preparing.result()
        return preparing

    gpu.software, begin = False, gpu_desktop.prepare
    monkeypatch.setattr(gpu_desktop, "prepare", prepare)
    words = ["bake", "smooth", "--size", "128", "--samples", "100", "-o", str(tmp_path)]
    assert main(words) == 0
    assert capsys.readouterr().err.count("Name a back end") == 1
    assert main([*words, "--backend", "webgpu"]) == 0
    assert not capsys.readouterr().err


def test_auto_with_an_executor_keeps_to_wasm_and_its_bits(gpu):
    gpu.software = False
    with ThreadPoolExecutor(2) as executor:
        image = render("auto", executor=executor, progress=wait_for_shader)
    assert image.backend == "wasm"
    assert np.array_equal(image.linear, render("wasm").linear)


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev"])
def test_worley_is_numpys(metric):
    def distances(p):
        return tuple(pyrt.noise.Worley(9, name, metric)(p) for name in ("f1", "f2", "edge"))

    settings = {"size": 48, "extent": 20, "samples": 1}
    gpu, cpu = (
        pyrt.bake(lambda p: pyrt.Vec3(*distances(p)) / 3, backend=backend, **settings).values
        for backend in ("webgpu", "numpy")
    )
    np.testing.assert_allclose(gpu, cpu, atol=1e-4)


def test_no_loops_counter_hides_a_type():
    """Names are numbered, and these loops put a counter at each number: i32 would not compile."""

    def loops(p, first=1):
        x = np.sin(p.x) ** 2 if first else p.x * p.x
        for _ in range(20):
            x = pyrt.loop(9, lambda i, y: 0.5 * y + 0.1, x)
        return x

    for first in (0, 1):
        code = pyrt.export(loops, "wgsl", {"first": first})
        gpu_desktop.open_gpu().device.create_shader_module(code=code)
        assert code.count("for (") == 20
