"""p.curvature_at and p.occlusion_at, against closed forms."""

import pickle
from functools import cache

import numpy as np
import pytest
import trimesh
from documents import FACING, SQUARE, SQUARE_UV, Document
from scipy import stats

import pyrt
from pyrt import Camera, Emissive, Scene, Sphere, disk_cache
from pyrt.scene.models import scaled_survey, survey
from pyrt.scene.shapes.faces import Face
from pyrt.shading.definition import Definition, Parametric
from pyrt.shading.graph import MaterialGraph
from pyrt.shading.interaction import SurfaceInteraction
from pyrt.shading.underneath import Underneath

TURNED = trimesh.transformations.euler_matrix(0.3, 0.5, 0.7)[:3, :3]  # off every grid's axes
STRIP = SQUARE * np.float32([1, 0.15, 1])
WAVE, SLOPE = 0.125, 0.3


def spread_over(mesh, count=4000):
    rng, areas, facets = np.random.default_rng(0), mesh.model.areas, mesh.facets()
    faces = rng.choice(len(areas), count, p=areas / areas.sum()).astype(np.int32)
    b, c = np.float32(rng.dirichlet((1, 1, 1), count).T[:2])
    return SurfaceInteraction.on(Face(facets, faces), facets.position(faces, b, c))


def surveyed(mesh, name, scale):
    """At points spread over the mesh: (x, y, z, values)."""
    p = spread_over(mesh)
    worn = SurfaceInteraction.on(Underneath(p.surface, [mesh.model]), p.position)
    return (*map(np.asarray, p), np.asarray(getattr(worn, name)(scale)))


def ball():
    solid = trimesh.creation.icosphere(2)
    return pyrt.Mesh(solid.vertices, solid.faces, normals=solid.vertices)


def sheets(*quads):
    faces = np.arange(0, 4 * len(quads), 4)[:, None] + [0, 1, 2, 0, 2, 3]
    return pyrt.Mesh(np.reshape(quads, (-1, 3)), faces.reshape(-1, 3))


def corner(width):
    """A floor at y = 0, and a wall at x = 0, each 2 long."""
    floor = [(0, 0, 1), (width, 0, 1), (width, 0, -1), (0, 0, -1)]
    return sheets(floor, [(0, 0, 1), (0, 0, -1), (0, width, -1), (0, width, 1)])


def mapped(across, upward, sets, corners=STRIP, faces=(0, 1, 2, 0, 2, 3), more=None, **texture):
    """With a normal map of 8 bits, whose normals lean by these angles."""
    normals = np.dstack(np.broadcast_arrays(np.tan(across), np.tan(upward), 1.0))
    levels = np.rint(127.5 + 127.5 * normals / np.linalg.norm(normals, axis=-1, keepdims=True))
    doc = Document()
    doc.add("materials", normalTexture={"index": doc.texture(levels), **texture})
    rows = {f"TEXCOORD_{k}": np.float32(uv) for k, uv in enumerate(sets)}
    rows |= {"NORMAL": np.tile(FACING[0], (len(corners), 1)), **(more or {})}
    doc.mesh(corners, faces, rows, material=0).add("nodes", mesh=0)
    return doc.load()


def egg_crate(side=32):
    """One period of a height of −cos s − cos t / 2, where t runs down the image."""
    t, s = 2 * np.pi * np.mgrid[0.5:side, 0.5:side] / side
    return -SLOPE * np.sin(s), SLOPE / 2 * np.sin(t)


def crate_curvature(s, t, radius, wave=WAVE):
    k = 2 * np.pi / wave
    return -SLOPE * k / 2 * (np.cos(k * s) + np.cos(k * t) / 2) * np.exp(-((k * radius) ** 2) / 2)


@cache
def tiled():
    return mapped(*egg_crate(), [STRIP[:, :2] * (1, -1) / WAVE])


@pytest.mark.parametrize(("radius", "size"), [(0.06, 250), (0.5, 0.01)])
def test_a_ball_curves_by_one_over_its_radius_at_any_scale(radius, size):
    found = surveyed(ball().scaled(size), "curvature_at", radius)[3]
    np.testing.assert_allclose(found, 1 / size, rtol=0.02)


def test_a_thin_pipe_curves_half_as_much_and_the_other_way_inside():
    solid = trimesh.creation.annulus(0.09, 0.1, 2, sections=48)
    x, y, z, found = surveyed(pyrt.Mesh(solid.vertices, solid.faces), "curvature_at", 0.02)
    expected = np.where(np.hypot(x, y) > 0.095, 5, -1 / 0.18)
    np.testing.assert_allclose(found[abs(z) < 0.9], expected[abs(z) < 0.9], rtol=0.06)


@pytest.mark.parametrize("radius", [0.003, 0.02])
def test_a_crease_spreads_its_angle_as_a_gaussian_with_no_beads_along_it(radius):
    mesh = pyrt.Mesh(corner(6 * radius).vertices @ TURNED.T, corner(1).faces)
    *points, found = surveyed(mesh, "curvature_at", radius)
    (x, y, z), half = TURNED.T @ points, np.ptp(mesh.bounds, axis=0).max() / 2
    # Half a right angle over the area. The edge counts ¾, and the other face ½.
    near = stats.norm(scale=radius * half)
    area = near.cdf(x + y) + 0.25 * near.pdf(x + y) / near.pdf(0)
    expected, middle = -0.75 * np.pi / 4 * near.pdf(x + y) / area, abs(z) < 0.9
    # A bilinear blend of nodes 0.7 σ apart takes up to 6% off the peak, and the spline's shape 3%.
    np.testing.assert_allclose(found[middle], expected[middle], atol=0.12 * abs(expected).max())
    assert found[middle & (x + y < radius / 20)].std() < 0.03 * abs(expected).max()


@pytest.mark.parametrize("distance", [0.03, 0.15])
def test_a_wall_hides_the_part_of_the_sky_that_it_covers_within_the_distance(distance):
    x, y, z, found = surveyed(corner(1.5 * distance), "occlusion_at", distance)
    # By Nusselt's analogue, the hidden directions are a segment of the unit disc.
    a = np.minimum((x + y) / distance, 1)
    errors = (found - 1 + (np.arccos(a) - a * np.sqrt(1 - a * a)) / np.pi)[abs(z) < 0.8]
    assert np.sqrt(np.mean(errors**2)) < 0.025 and abs(errors).max() < 0.12
    assert found[a == 1].mean() > 0.998


def test_a_roof_occludes_only_within_the_distance_even_under_a_higher_one():
    mesh = sheets(*(SQUARE * (1, 0.4, 1) + np.array([0, 0, z]) for z in (0, 0.1, 0.9)))
    for distance, expected in ((0.09, 1), (0.2, 0.25)):  # the sine squared of the lowest open ray
        x, y, z, found = surveyed(mesh, "occlusion_at", distance)
        under = (z == 0) & (abs(x) < 0.8) & (abs(y) < 0.2)
        np.testing.assert_allclose(found[under], expected, atol=0.08)


def test_nothing_occludes_a_convex_model_a_two_sided_sheet_or_the_top_of_a_thin_plate():
    solid = trimesh.creation.icosphere(1)
    spindle = pyrt.Mesh(solid.vertices * (1, 0.2, 0.2), solid.faces)
    np.testing.assert_allclose(surveyed(spindle, "occlusion_at", 4)[3], 1, atol=1e-4)
    np.testing.assert_allclose(surveyed(sheets(STRIP, STRIP[::-1]), "occlusion_at", 1)[3], 1, 1e-4)
    for gap in (0.004, 0.015):
        x, y, z, found = surveyed(sheets(STRIP, STRIP + np.array([0, 0, gap])), "occlusion_at", 0.2)
        assert found[(z > 0.002) & (abs(x) < 0.96) & (abs(y) < 0.11)].min() > 0.97


def assert_waves(mesh, place, radius=0.006):
    x, y, _, found = surveyed(mesh, "curvature_at", radius)
    expected, inner = crate_curvature(*place(x, y), radius), (abs(x) < 0.97) & (abs(y) < 0.12)
    np.testing.assert_allclose(found[inner], expected[inner], atol=0.06 * expected.max())


@pytest.mark.parametrize("radius", [0.006, 0.012])
def test_a_tiling_normal_map_of_waves_has_their_curvature(radius):
    assert_waves(tiled(), lambda x, y: (x, -y), radius)


def test_the_cache_tells_two_normal_maps_on_one_shape_apart(monkeypatch):
    monkeypatch.setattr(disk_cache, "WORTH_KEEPING", 0)
    (across, upward), uv = egg_crate(), [STRIP[:, :2] / WAVE]
    dome, dent = (mapped(sign * across, sign * upward, uv) for sign in (1, -1))
    found = [surveyed(mesh, "curvature_at", 0.02)[3] for mesh in (dome, dent)]
    assert np.corrcoef(found)[0, 1] < -0.99


def test_texels_wider_than_the_radius_do_not_show():
    mesh = mapped(*egg_crate(16), [STRIP[:, :2] * (1, -1) / 0.5])
    x, y, _, found = surveyed(mesh, "curvature_at", 0.006)
    expected, inner = crate_curvature(x, y, 0, 0.5), (abs(x) < 0.97) & (abs(y) < 0.12)
    np.testing.assert_allclose(found[inner], expected[inner], atol=0.1 * expected.max())


def test_relief_averages_away_at_a_large_radius_and_does_not_alias():
    x, _, _, found = surveyed(tiled(), "curvature_at", 0.1)
    assert abs(found[abs(x) < 0.6]).max() < 0.3  # of 11
    fine = mapped(*egg_crate(), [STRIP[:, :2] * (1, -1) / 0.0056])
    assert abs(surveyed(fine, "curvature_at", 0.008)[3]).max() < 1  # of 250


def test_a_mirrored_island_meets_its_neighbour_with_no_line():
    halves = np.vstack([STRIP * (0.5, 1, 1) + np.array([side, 0, 0]) for side in (-0.5, 0.5)])
    uv = halves[:, :2] * (1, -1) / WAVE
    uv[4:] = uv[4:] * (-1, 1) + (3, 5)
    faces = (0, 1, 2, 0, 2, 3, 4, 5, 6, 4, 6, 7)
    assert_waves(mapped(*egg_crate(), [uv], halves, faces), lambda x, y: (x, -y))


def test_a_second_set_of_uvs_and_a_transform_move_the_relief():
    moves = {"KHR_texture_transform": {"scale": [8, 8], "rotation": 0.6, "offset": [0.25, 0]}}
    mesh = mapped(*egg_crate(), [SQUARE_UV, STRIP[:, :2] * (1, -1)], texCoord=1, extensions=moves)
    cos, sin = np.cos(0.6), np.sin(0.6)
    assert_waves(mesh, lambda x, y: (cos * x - sin * y + WAVE / 4, -sin * x - cos * y))


def test_a_groove_in_a_normal_map_occludes_as_a_real_one_would_until_it_averages_away():
    x, narrow = np.linspace(-1, 1, 2048)[None], SQUARE * (1, 0.02, 1)
    mesh = mapped(np.where(abs(x) < 0.015, -np.sign(x) * np.pi / 4, 0), 0, [SQUARE_UV], narrow)
    x, _, _, found = surveyed(mesh, "occlusion_at", 0.024)
    assert 0.5 < found[abs(x) < 0.001].mean() < 0.62  # as at the foot of a wall, once it is blurred
    assert found[abs(x) > 0.03].min() > 0.999
    assert surveyed(mesh, "occlusion_at", 0.6)[3].min() > 0.99


def from_above(mesh, texture, backend, x=0.0, sun=None):
    """A row of 32 pixels, which spans one wave from x."""
    middle, fov = x + WAVE / 2, 2 * np.degrees(np.arctan(WAVE / 32 / 200))
    camera = Camera((middle, 0, 100), (middle, 0, 0), fov)
    scene = Scene([mesh.wearing(texture)], camera, sky=0, sun=sun, depth=2)
    return pyrt.render(scene, 32, 1, 4, backend=backend).linear[0, :, 0]


ROW = (np.arange(32) + 0.5) * WAVE / 32


def test_every_back_end_reads_the_same(backend):
    found = from_above(tiled(), lambda p: Emissive(20 + p.curvature_at(0.006)), backend)
    np.testing.assert_allclose(found - 20, crate_curvature(ROW, 0, 0.006), atol=0.7)


@pytest.mark.parametrize("backend", ["numpy", "wasm"])
def test_a_bump_has_its_slope(backend):
    def lit(height):
        sun = pyrt.Sun((1, 0, 1), shadows="off")
        return from_above(tiled(), lambda p: pyrt.Diffuse(0.01, bump=height(p)), backend, sun=sun)

    expected = lit(lambda p: 5e-4 * crate_curvature(p.x, p.y, 0.006).astype(np.float32))
    found = lit(lambda p: 5e-4 * p.curvature_at(0.006))
    np.testing.assert_allclose(found, expected, atol=0.12 * np.ptp(expected))


def test_a_graph_reads_it_on_arrays_and_fixes_its_slider():
    def texture(p, radius=0.0, gain=0.0):
        return gain * p.curvature_at(2 * radius)

    values = {"radius": 0.003, "gain": 1.0}
    definition = Definition(Parametric(texture, tuple(values)), None, values, [tiled().model])
    graph = MaterialGraph(definition)
    assert graph.fixed == ["radius"]
    found = graph.read(spread_over(tiled()), lambda outputs: outputs.parameters.color[0])
    np.testing.assert_allclose(found, surveyed(tiled(), "curvature_at", 0.006)[3], atol=1e-3)


def test_a_gpu_instance_has_what_its_original_has():
    solid, doc = trimesh.creation.icosphere(1), Document()
    doc.mesh(solid.vertices, solid.faces, {"NORMAL": np.float32(solid.vertices)})
    places = {"TRANSLATION": doc.accessor(np.float32([(0, 0, 0), (4, 0, 0)]))}
    doc.using("EXT_mesh_gpu_instancing")
    doc.add("nodes", mesh=0, extensions={"EXT_mesh_gpu_instancing": {"attributes": places}})
    found = from_above(doc.load(), lambda p: Emissive(p.curvature_at(0.05)), "wasm", x=4)
    np.testing.assert_allclose(found, 1, rtol=0.03)


def test_each_is_measured_once_and_only_a_few_are_kept(monkeypatch):
    calls, measure = [], scaled_survey.curvature
    monkeypatch.setattr(survey, "curvature", lambda surface: calls.append("plain"))
    monkeypatch.setattr(scaled_survey, "curvature", lambda m, r: calls.append(r) or measure(m, r))
    mesh = corner(0.0123)
    for backend in ("wasm", "numpy"):
        pyrt.render(lambda p: p.curvature_at(0.1) < 0, 8, 8, 1, model=mesh, backend=backend)
    assert calls == [0.1]
    for k in range(scaled_survey.KEPT):
        surveyed(mesh, "curvature_at", 0.2 + k / 100)
    surveyed(mesh, "curvature_at", 0.1)
    assert calls.count(0.1) == 2


def test_a_worker_is_sent_what_was_measured(monkeypatch):
    mesh = corner(0.0124)
    found = surveyed(mesh, "occlusion_at", 0.3)
    monkeypatch.setattr(scaled_survey, "free_paths", None)
    np.testing.assert_array_equal(
        surveyed(pickle.loads(pickle.dumps(mesh)), "occlusion_at", 0.3), found
    )


def test_a_radius_that_is_too_fine_for_so_much_surface_is_widened_with_a_warning(monkeypatch):
    monkeypatch.setattr(scaled_survey, "MOST_CELLS", 10_000)
    with pytest.warns(pyrt.RenderWarning, match=r"curvature_at\(0.01\).* radius of 0.04"):
        found = surveyed(ball(), "curvature_at", 0.01)[3]
    np.testing.assert_allclose(found, 1, rtol=0.02)


def test_off_a_model_they_are_the_plain_ones_also_beside_one():
    def texture(p):
        return Emissive((p.occlusion_at(0.1), p.curvature_at(0.1), 0))

    shapes = [Sphere((0, 0, 0), 4, texture), corner(0.1).translated((50, 0, 0)).wearing(texture)]
    found = pyrt.render(Scene(shapes, Camera(fov=5)), 4, 4, 1).linear[0, 0]
    np.testing.assert_allclose(found, (1, 0.25, 0))


@pytest.mark.parametrize("backend", ["numpy", "wasm"])
@pytest.mark.parametrize(
    "given", [lambda p: 0, lambda p: 3, lambda p: "0.01", lambda p: np.nan, lambda p: p.x]
)
def test_a_bad_radius_is_refused_with_the_range(given, backend):
    with pytest.raises(
        Exception, match=r"curvature_at's radius must be a number from 0.002 to 0.5"
    ):
        pyrt.render(lambda p: p.curvature_at(given(p)), 4, 4, 1, backend=backend)
