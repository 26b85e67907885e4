"""The native back end: its bits, its cache, when `auto` takes it, and other processors."""

import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest
from emulator import run_on_arm

import pyrt
from pyrt.backends import machine_code, native
from pyrt.backends.cache import KERNELS
from pyrt.backends.desktop import WasmBackend
from pyrt.backends.program import Program
from pyrt.codegen.llvm.target import Family, Target
from pyrt.integrator import Job
from pyrt.ir.buffer import Buffer
from pyrt.ir.graph import Table
from pyrt.tracing.control import lookup, loop

PAINT = Buffer("paint", np.linspace(0.2, 0.9, 64).reshape(32, 2))
ARM = Target("aarch64-unknown-linux-gnu", "generic", "+neon")
X86 = {
    Family.AVX512_VBMI: ("skylake-avx512", "+avx512vbmi,+avx512dq,+avx512vl"),
    Family.AVX512: ("skylake-avx512", "+avx512f,+avx512dq,+avx512vl,+avx512bw,+avx2,+fma"),
    Family.AVX2: ("haswell", "+avx2,+fma"),
    Family.SSE: ("nehalem", "+sse4.1"),
}


def painted(p):
    red, green = lookup(PAINT, (40 * pyrt.noise.Worley(1)(p)).astype(np.int32))
    return red, green, 0.5 + 0.4 * np.sin(3 * pyrt.Perlin(1).noise(p))


SCENE = pyrt.two_perlin_spheres(painted)


def sums_of(backend):
    sums = np.zeros((23 * 13, backend.channels), np.float32)
    backend.add(sums, 0, range(2))
    return sums


@pytest.fixture(scope="module")
def sent():
    """The scene's back end as a worker receives it, and wasm's sums."""
    job = Job(SCENE, 23, 13)
    program = Program(job)
    return pickle.dumps(native.NativeBackend(program, job)), sums_of(WasmBackend(program, job))


@pytest.fixture
def fresh(monkeypatch, tmp_path):
    """As in a new process, with an empty cache. Calling it starts another such process."""

    def restart():
        native._loaded.clear(), native._spent.clear(), vars(native._thread).clear()

    monkeypatch.setenv("PYRT_CACHE_DIR", str(tmp_path))
    restart()
    yield restart
    restart()


@pytest.mark.parametrize("name", ["marble", "rings", "cobblestones"])
def test_it_gives_the_same_bits_as_wasm(name):
    ours, wasm = (pyrt.render(name, 47, 29, 3, backend=backend) for backend in ("native", "wasm"))
    assert ours.backend == "native"
    np.testing.assert_array_equal(ours.linear, wasm.linear)


@pytest.mark.parametrize("family", X86)
def test_a_worker_with_another_x86_compiles_its_own_code(sent, fresh, monkeypatch, family):
    host, target = machine_code.host(), Target("x86_64-unknown-linux-gnu", *X86[family])
    backend = pickle.loads(sent[0])
    assert target.family is family
    if set(target.features.split(",")) <= set(host.features.split(",")):
        target = target._replace(triple=host.triple)
        monkeypatch.setattr(machine_code, "host", lambda: target)
        assert np.quantile(abs(sums_of(backend) - sent[1]), 0.95) < 1e-4  # one has no FMA
    else:  # this processor cannot run it
        machine_code.llvm.initialize_all_targets(), machine_code.llvm.initialize_all_asmprinters()
        assert machine_code.compile_object(backend.module.printed(family).text, target)


def test_an_emulated_arm_renders_the_same_picture(sent):
    machine_code.llvm.initialize_all_targets(), machine_code.llvm.initialize_all_asmprinters()
    backend = pickle.loads(sent[0])
    printed, inputs = backend.module.printed(ARM.family), backend.inputs
    heap = -(-printed.size // 64) * 64
    memory = run_on_arm(
        machine_code.compile_object(printed.text, ARM),
        "render",
        [0, 23 * 13, 0, 2],
        data={
            printed.inputs: inputs.words,
            **{heap + at: buffer.records.tobytes() for (at, _), buffer in inputs.placed().items()},
        },
        pointers={printed.pointers + 8 * k: heap for k in range(len(inputs.buffers))},
    )
    sums = np.frombuffer(memory, np.float32, sent[1].size, printed.arrays[0])
    np.testing.assert_array_equal(sums, sent[1].ravel())


def test_jit_keeps_within_arrays_of_any_length():
    turn = pyrt.jit(lambda p: pyrt.Vec3(p.y, p.z, 2 * p.x), backend="native")
    for count in (1, 15, 16, 17, 2**18 + 5):
        points = np.arange(3 * count, dtype=np.float32).reshape(-1, 3)
        np.testing.assert_array_equal(turn(points), np.roll(points, -1, 1) * (1, 1, 2))


@pytest.mark.parametrize("rows", [4, 16, 17, 128, 129, 256, 257])
def test_every_read_of_a_short_table_finds_its_row(rows):
    rng = np.random.default_rng(rows)
    wide = Table("wide", rng.integers(-(2**31), 2**31, (rows, 3)))
    order = Table("order", rng.permutation(rows))

    def reads(i):
        apart = [lookup(wide, lookup(order, i)[0] + np.int32(k)) for k in range(-2, 4)]
        chained = lookup(wide, lookup(wide, apart[0][0] & 511)[1] & 511)
        return tuple(column for row in (*apart, chained) for column in row)

    index = np.arange(-3, rows + 3, dtype=np.int32)
    np.testing.assert_array_equal(pyrt.jit(reads, backend="native")(index), reads(index))


def test_graphs_that_differ_in_one_detail_do_not_share_code():
    low, high = Table("low", np.arange(20)), Table("high", np.arange(20) + 300)
    x = np.arange(8, dtype=np.int32)
    for function in (
        lambda x, a, b: x * a + b,
        lambda x, a, b: x * b + a,
        lambda x, a, b: lookup(low, x)[0] - lookup(high, x + x)[0],
        lambda x, a, b: lookup(high, x)[0] - lookup(low, x + x)[0],
        lambda x, a, b: loop(12, lambda i, s: (s[1] + x, s[0] + 1), (x, x))[0],
        lambda x, a, b: loop(12, lambda i, s: (s[0] + x, s[1] + 1), (x, x))[0],
    ):
        compiled = pyrt.jit(function, backend="native")
        np.testing.assert_array_equal(compiled(x, 2.0, 5.0), function(x, 2.0, 5.0))


def test_no_float_leads_a_read_out_of_its_table():
    wild = np.array([np.nan, np.inf, -np.inf, 3e9, -3e9, 1e30] * 8, np.float32)
    read = pyrt.jit(lambda x: lookup(PAINT, x.astype(np.int32))[0], backend="native")
    assert np.isin(read(wild), lookup(PAINT, np.array([0, 31]))[0]).all()


def test_the_cache_is_reused_and_a_damaged_or_foreign_file_is_not(fresh, monkeypatch):
    monkeypatch.setattr("pyrt.disk_cache.WORTH_KEEPING", np.inf)  # so only machine code is kept
    compiled, compile_object = [], machine_code.compile_object
    monkeypatch.setattr(
        machine_code, "compile_object", lambda *args: compiled.append(1) or compile_object(*args)
    )

    def compiles():
        fresh(), compiled.clear()
        assert pyrt.jit(lambda x: 3 * x, backend="native")(np.arange(4.0)).tolist() == [0, 3, 6, 9]
        return bool(compiled)

    assert compiles() and not compiles()
    (file,) = KERNELS.folder.iterdir()
    file.write_bytes(file.read_bytes()[:-1] + b"?")
    assert compiles() and not compiles()
    other = machine_code.host()._replace(features=machine_code.host().features + ",")
    monkeypatch.setattr(machine_code, "host", lambda: other)
    assert compiles()
    monkeypatch.setenv("PYRT_CACHE_DIR", str(file))  # no folder can be made there
    assert compiles() and compiles()


def test_a_short_job_never_loads_llvm():
    code = (
        "import sys, numpy, pyrt\n"
        "pyrt.render('marble', 32, 18, 2), pyrt.jit(pyrt.Perlin())(numpy.ones((99, 3)))\n"
        "sys.exit('llvmlite' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_auto_hands_over_midway_and_changes_no_bit(fresh, monkeypatch):
    passes = []
    monkeypatch.setattr(native, "break_even", lambda _, begun: 0.0 if begun else np.inf)

    def wait_for_llvm(done, total):
        passes.append(done)
        for thread in threading.enumerate():
            if thread.name.startswith("pyrt-llvm"):
                thread.join()

    image = pyrt.render("hash", 256, 128, 5, workers=1, progress=wait_for_llvm)
    assert image.backend == "native" and len(passes) > 2
    wasm = pyrt.render("hash", 256, 128, 5, backend="wasm")
    np.testing.assert_array_equal(image.linear, wasm.linear)


def test_auto_starts_a_plainly_long_job_on_machine_code(fresh):
    def stop(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as stopped:
        pyrt.render("hash", 64, 64, 2**20, workers=1, progress=stop)
    assert stopped.value.image.backend == "native"


def test_short_jobs_add_up_until_auto_starts_on_machine_code(fresh):
    assert pyrt.render(SCENE, 8, 8, 1).backend == "wasm"
    (digest,) = native._spent
    native._spent[digest] += 100
    assert pyrt.render(SCENE, 8, 8, 1).backend == "native"


def test_without_llvmlite_auto_uses_wasm_and_native_says_what_to_install(fresh, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyrt.backends.machine_code", None)
    monkeypatch.delattr(pyrt.backends, "machine_code")
    monkeypatch.setattr(native, "break_even", lambda _, begun: 0.0)
    assert pyrt.render("hash", 8, 8, 1).backend == "wasm"
    assert pyrt.jit(np.negative)(np.ones(4)).tolist() == [-1] * 4
    with pytest.raises(ValueError, match="pip install -U llvmlite"):
        pyrt.render("hash", 8, 8, 1, backend="native")


def _double(x):
    return pyrt.jit(lambda x: x + x, backend="native")(np.full(4, x))[0]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_forked_while_llvm_works_can_compile(fresh):
    job = Job(SCENE, 8, 8)
    compiling = native.prepare(Program(job), job, named=True)
    while not (native._loading.locked() or compiling.done()):
        time.sleep(0.001)
    with multiprocessing.get_context("fork").Pool(1) as child:
        assert child.apply_async(_double, [4.0]).get(timeout=60) == 8
    assert compiling.result().name == "native"


def test_ctrl_c_stops_it_and_other_threads_run_meanwhile(request):
    # A test run in the background ignores Ctrl-C, and would render for hours.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    pyrt.render("hash", 8, 8, 1, backend="native")
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        pyrt.render("hash", 512, 512, 2**20, backend="native", workers=1)
