"""Code that would silently give a wrong picture gets a warning or a refusal, and no other does."""

import sys
import threading
import warnings

import numpy as np
import pytest

import pyrt
from pyrt.backends.audit import jobs
from pyrt.integrator import Job

perlin = pyrt.Perlin(3)
POINTS = np.random.default_rng(0).uniform(-3, 3, (500, 3)).astype(np.float32)
USES = {
    "render": lambda texture, **how: pyrt.render(texture, 24, 16, 1, **how),
    "bake": lambda texture, **how: pyrt.bake(texture, "color", 24, samples=1, **how),
    "normal": lambda texture, **how: pyrt.bake(texture, "normal", 24, strength=1, samples=1, **how),
    "export": pyrt.export,
    "jit": lambda texture: pyrt.jit(texture)(POINTS),
}


def notices(use, *args, **options):
    with warnings.catch_warnings(record=True, action="always") as caught:
        use(*args, **options)
    return [str(warning.message) for warning in caught]


def shadertoy_hash(cell):
    wave = np.sin(cell.x * 12.9898 + cell.z * 78.233)
    return pyrt.fract(wave * 43758.5453)


def sine_hash(p):
    return 0.5 + 0.01 * shadertoy_hash(np.floor(4 * p))


def sine_modulo(p):
    return 43758.5453 * np.sin(np.floor(9 * p.x)) % 1


def two_ways(p):
    grey = 0.5 + 0.4 * np.sin(p.x)
    if issubclass(type(p.x), np.ndarray):
        grey = grey * 0.5
    return grey


def drawn(p):
    phase = np.random.default_rng().uniform(0, 600, 3)
    return 0.5 + 0.15 * sum(np.sin(p.x + k) for k in phase)


@pytest.mark.parametrize("use", USES)
@pytest.mark.parametrize(
    ("texture", "line", "remedy"),
    [
        (sine_hash, "`return pyrt.fract(wave * 43758.5453)`", "noise.hash"),
        (sine_modulo, "`return 43758.5453 * np.sin(", "noise.hash"),
        (two_ways, "`if issubclass(type(p.x), np.ndarray):`", "stand-ins"),
        (drawn, "`phase = np.random", "draws a random number once"),
    ],
)
def test_where_the_graph_parts_from_numpy_the_line_and_remedy_are_named(use, texture, line, remedy):
    (notice,) = notices(USES[use], texture)
    assert notice.startswith("test_audit.py, line ")
    assert line in notice
    assert remedy in notice


def test_a_texture_is_audited_wherever_a_material_holds_it():
    def wrapped(p):
        return pyrt.Metal(0.5, roughness=lambda q: two_ways(q + p.y))

    for material in (pyrt.Coated(bump=two_ways), pyrt.Metal(roughness=two_ways), wrapped):
        (notice,) = notices(pyrt.render, pyrt.two_perlin_spheres(material), 24, 16, 1)
        assert "type(p.x)" in notice


def test_the_points_are_the_pictures_own_with_their_coordinates():
    def far_off(p):
        return pyrt.where(p.x > 400, two_ways(pyrt.Vec3(9 * p.uv.x, 0, 0)), 0.5)

    assert notices(USES["bake"], far_off) == []
    (notice,) = notices(USES["bake"], lambda p: far_off(p) * 1, offset=(500, 0, 0))
    assert "type(p.x)" in notice


def stacked(p):
    return np.stack([two_ways(p)] * 3, axis=-1) * (1, 0.5, 0.2)


@pytest.mark.parametrize(
    "use",
    [
        lambda: USES["render"](lambda p: stacked(p) * 1),
        lambda: USES["bake"](lambda p: pyrt.mix(pyrt.PBR("red"), pyrt.Metal(), two_ways(p))),
        lambda: pyrt.jit(lambda p: stacked(p) * 1)(POINTS.reshape(20, 25, 3).astype(float)),
        lambda: pyrt.jit(lambda uv: two_ways(pyrt.Vec2(uv[..., 0], 0)))(POINTS[:, :2]),
        lambda: pyrt.jit(lambda n, x: two_ways(pyrt.Vec2(n % 7 + x, 0)))(
            np.arange(9)[:, None] * 10**12, POINTS[:, 0]
        ),
    ],
)
def test_any_form_of_argument_and_result_is_audited(use):
    (notice,) = notices(use)
    assert "type(p.x)" in notice


def mandelbrot(p):
    x = y = count = 0 * p.x
    for _ in range(20):
        x, y = np.clip(x * x - y * y + p.x / 2, -9, 9), np.clip(2 * x * y + p.z / 2, -9, 9)
        count = count + (x * x + y * y < 4)
    return count / 20


SOUND = [
    lambda p: (np.floor(10 * p.x) + np.floor(10 * p.y) + np.floor(10 * p.z)) % 2,
    lambda p: 1.0 * (np.sin(10 * p.x) * np.sin(10 * p.y) * np.sin(10 * p.z) > 0),
    lambda p: pyrt.fract(300 * np.sin(p.x) + np.exp(np.clip(p.z, -3, 3))),
    lambda p: abs(np.sin(p.x) ** 2 + np.cos(p.x) ** 2 - 1),
    lambda p: pyrt.loop(20, lambda i, t: t + np.sin(p.x * i) ** 2 / 20, 0 * p.x),
    mandelbrot,
]


@pytest.mark.parametrize("texture", SOUND)
def test_sound_code_gets_no_warning(texture):
    assert [notices(USES[use], texture) for use in ("render", "bake", "jit")] == [[]] * 3
    assert notices(USES["render"], texture, backend="numpy") == []


def test_points_that_all_lie_on_edges_get_no_warning():
    edges = np.arange(1, 400) / 10
    assert notices(pyrt.jit(lambda x: np.floor(np.log(np.exp(x)) * 10) % 2), edges) == []


def stars(p):
    cell = np.floor(40 * p).astype(np.int64)
    mixed = cell.x * 73856093 ^ cell.y * 19349663 ^ cell.z * 83492791
    chance = mixed * 0.6180339887 % 1
    return np.where(chance > 0.98, 1.0, 0.0)


@pytest.mark.parametrize("use", ["render", "bake", "export", "jit"])
def test_a_float_hash_that_loses_a_few_stars_is_named(use):
    assert 0.01 < stars(pyrt.Vec3(*POINTS.T)).mean() < 0.03
    (notice,) = notices(USES[use], stars)
    assert "`chance = mixed * 0.6180339887 % 1`" in notice
    assert "noise.hash" in notice


@pytest.mark.parametrize("use", ["render", "bake", "export", "jit"])
def test_an_audit_that_cannot_run_says_why(use):
    def shy(p):
        if issubclass(type(p.x), np.ndarray) and 600 < len(p.x) < 1024:
            raise RuntimeError("too many points")
        return 0.5 + 0.4 * np.sin(p.x)

    (notice,) = notices(USES[use], shy)
    assert '`raise RuntimeError("too many points")`: pyrt could not check' in notice
    assert "RuntimeError: too many points" in notice


def job_of(texture):
    return Job(pyrt.two_perlin_spheres(texture), 24, 16)


@pytest.mark.parametrize(("inner", "most"), [(mandelbrot, 2), (stars, 3), (two_ways, 3)])
def test_the_audit_calls_a_function_twice_or_three_times_to_explain_and_never_again(inner, most):
    calls = []

    def counted(p):
        calls.append(p)
        return inner(p)

    for _ in range(2):
        assert len(jobs.check_agreement(job_of(counted), inner)) == (0 if most == 2 else 1)
        assert len(calls) == most


def test_a_slider_does_not_repeat_the_audit(monkeypatch):
    def waves(p, scale=2.0):
        return 0.5 + 0.4 * np.sin(scale * p.x)

    audits, audit = [], jobs.disagreement
    monkeypatch.setattr(jobs, "disagreement", lambda *args: audits.append(audit(*args)))
    for scale in (2.0, 3.0):
        pyrt.render(waves, 8, 8, 1, params={"scale": scale})
    assert audits == [None]


@pytest.mark.parametrize("backend", ["wasm", "numpy"])
def test_another_threads_prints_and_warnings_all_arrive(backend, capsys):
    def state():
        return sys.stdout, sys.stderr, sys.breakpointhook, sys.gettrace(), list(warnings.filters)

    def speak():
        print("out")
        print("err", file=sys.stderr)
        warnings.warn("from the side", stacklevel=1)

    def interrupted(p):
        states.append(state())
        thread = threading.Thread(target=speak)
        thread.start()
        thread.join()
        return two_ways(p)

    states = []
    with warnings.catch_warnings(record=True, action="always") as caught:
        before = state()
        pyrt.render(interrupted, 8, 8, 1, backend=backend, workers=1)
    assert len(states) >= 3
    assert states == [before] * len(states)
    assert [str(warning.message) for warning in caught].count("from the side") == len(states)
    assert capsys.readouterr() == ("out\n" * len(states), "err\n" * len(states))


def normalised(p):
    h = perlin.noise(2 * p)
    return (h - h.min()) / (h.max() - h.min())


def centred(p):
    h = perlin.noise(2 * p)
    middle = np.mean(h)
    return 0.5 + 0.3 * (h - middle)


@pytest.mark.parametrize(
    ("use", "backend"), [("bake", "numpy"), ("render", "auto"), ("normal", "webgpu")]
)
@pytest.mark.parametrize(
    ("texture", "line"),
    [
        (normalised, "return (h - h.min())"),
        (centred, "middle = np.mean(h)"),
        (lambda p: abs(np.roll(perlin.noise(p), 1)), "np.roll"),
        (lambda p: abs(np.gradient(perlin.noise(p))), "np.gradient"),
        (lambda p: 1.0 * (p.x > np.median(p.x)), "np.median"),
        (lambda p: p.uv.x / p.uv.x.max(), "p.uv.x.max()"),
        (lambda p: np.linspace(0, 1, len(p.x)), "np.linspace"),
    ],
)
def test_code_that_looks_across_points_is_refused(use, backend, texture, line):
    with pytest.raises(ValueError, match=r"looks across points.*pyrt.Raster") as caught:
        USES[use](texture, backend=backend)
    assert line in str(caught.value)


def test_jit_gives_the_whole_arrays_statistics():
    many = np.random.default_rng(1).uniform(-3, 3, (100_000, 3)).astype(np.float32)
    with pytest.warns(pyrt.RenderWarning, match="runs on NumPy"):
        values = pyrt.jit(normalised)(many)
    np.testing.assert_array_equal(values, normalised(pyrt.Vec3(*many.T)))


def shortcut(p):
    grey, far = np.full(p.x.shape, 0.2), p.x > 1
    if far.any():
        grey[far] = 0.9
    return grey


def test_a_shortcut_over_the_batch_and_grain_still_render_on_numpy():
    assert notices(USES["bake"], shortcut, backend="numpy") == []
    rng = np.random.default_rng(1)
    for texture in (
        lambda p: rng.random(p.x.shape),
        lambda p: np.random.default_rng(1).random(p.x.shape),
    ):
        (notice,) = notices(USES["bake"], texture, backend="numpy")
        assert "noise.hash" in notice


def test_a_wrap_of_another_size_on_a_ball_is_no_disagreement():
    def texture(p):
        return pyrt.fract(5 * p.wrap(2).x)

    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        pyrt.render(texture, 32, 24, 1, backend="wasm")
    assert [str(warning.message) for warning in said] == []


def test_a_march_that_stops_with_its_batch_is_pointed_to_a_loop():
    def march(p):
        t = 0 * p.x
        for _ in range(40):
            d = abs(p.length() + 1 - t)
            t = t + 0.5 * d
            if np.all(d < 0.05):
                break
        return t / 9

    with pytest.raises(ValueError, match=r"`if np\.all\(d < 0\.05\):`.*pyrt\.loop"):
        pyrt.bake(march, size=8)
