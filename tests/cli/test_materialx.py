"""A set for MaterialX, read back by the MaterialX library."""

import io

import MaterialX as mx
import numpy as np
import PIL.Image
import pytest
from MaterialX import PyMaterialXGenGlsl, PyMaterialXGenShader

import pyrt
from pyrt.errors.notices import collected
from pyrt.library.texture_file import from_text
from tests.cli.test_lobes_in_sets import close, halves

LIBRARY = mx.createDocument()
mx.loadLibraries(mx.getDefaultDataLibraryFolders(), mx.getDefaultDataSearchPath(), LIBRARY)


class Set:
    """Evaluates a valid document's nodes along the top row of its images."""

    def __init__(self, texture, **options):
        options = {"size": "2x1", "seamless": False} | options
        self.files = dict(
            pyrt.bake(texture, engine="materialx", backend="numpy", **options).files()
        )
        (text,) = (content for name, content in self.files.items() if name.endswith(".mtlx"))
        self.document = mx.createDocument()
        mx.readFromXmlString(self.document, text.decode())
        self.document.setDataLibrary(LIBRARY)
        assert self.document.validate() == (True, "")
        self.materials = self.document.getMaterialNodes()
        self.surface = self.materials[0].getConnectedNode("surfaceshader")

    def __getitem__(self, name):
        return self.input(self.surface, name).squeeze()

    def input(self, node, name):
        if source := node.getConnectedNode(name):
            return self.value(source)
        given = node.getInput(name) or node.getNodeDef().getActiveInput(name)
        return np.array([given.getValueString().split(",")], float)

    def value(self, node):
        kind = node.getCategory()
        if kind == "image":
            return self.image(node)
        if kind == "multiply":
            return self.input(node, "in1") * self.input(node, "in2")
        given = self.input(node, "in")
        if kind == "remap":
            low, high = self.input(node, "outlow"), self.input(node, "outhigh")
            return low + given * (high - low)
        return {"normalmap": 2 * given - 1, "convert": given * np.ones(3)}[kind]

    def image(self, node):
        file = node.getInput("file")
        levels = np.atleast_3d(PIL.Image.open(io.BytesIO(self.files[file.getValueString()])))[0]
        values = levels[:, : 1 if node.getType() == "float" else 3] / np.iinfo(levels.dtype).max
        if file.getColorSpace() != "srgb_texture":
            return values
        return np.where(values < 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)

    def glsl(self, material):
        generator = PyMaterialXGenGlsl.GlslShaderGenerator.create()
        colors = PyMaterialXGenShader.DefaultColorManagementSystem.create(generator.getTarget())
        colors.loadLibrary(LIBRARY)
        generator.setColorManagementSystem(colors)
        context = PyMaterialXGenShader.GenContext(generator)
        context.registerSourceCodeSearchPath(mx.getDefaultDataSearchPath())
        return generator.generate("shader", material, context).getSourceCode("pixel")


LEFT = {
    **{"color": (0.2, 0.4, 0.6, 1), "roughness": 0.5, "emission": (4, 1, 0), "ior": 1.3},
    **{"specular": 0.5, "specular_color": (1, 0.5, 0.25), "transmission": 0.75},
    **{"clearcoat": 1, "clearcoat_roughness": 0.2, "sheen": (0.4, 0.2, 0), "sheen_roughness": 0.5},
    **{"anisotropy": 0.6, "anisotropy_rotation": 0.5, "normal": (0.6, 0, 0.8)},
}
RIGHT = {"color": (0.9, 0.1, 0.1, 0.5), "roughness": 0.3, "metallic": 1, "ior": 2, "specular": 0}


@pytest.mark.parametrize("right", [RIGHT, LEFT], ids=["maps", "numbers"])
def test_every_input_arrives_in_standard_surfaces_terms(right):
    with collected() as notes:
        found = Set(halves(LEFT, right))
    assert not notes

    def left(name):
        return found.input(found.surface, name)[0]

    expected = {
        **{"base": 1, "base_color": (0.2, 0.4, 0.6), "metalness": 0, "opacity": (1, 1, 1)},
        **{"specular": 0.5, "specular_color": (1, 0.5, 0.25), "specular_IOR": 1.3},
        **{"transmission": 0.75, "transmission_color": (0.2, 0.4, 0.6)},
        **{"coat": 1, "coat_roughness": 0.2, "sheen_roughness": 0.25},
        **{"normal": (0.6, 0, 0.8), "tangent": (np.cos(0.5), np.sin(0.5), 0)},
    }
    for name, value in expected.items():
        assert left(name) == close(np.atleast_1d(value), 0.006), name
    assert left("emission") * left("emission_color") == close((4, 1, 0), 0.02)
    assert left("sheen") * left("sheen_color") == close((0.4, 0.2, 0))
    # The library's roughness_anisotropy, against KHR_materials_anisotropy's widths.
    aspect = np.sqrt(1 - left("specular_anisotropy"))
    widths = left("specular_roughness") ** 2 * aspect ** [-1, 1]
    assert widths == close([0.25 + 0.75 * 0.6**2, 0.25])
    code = found.glsl(found.materials[0])
    assert "srgb_texture_to_lin_rec709" in code
    assert "mx_normalmap" in code


def test_a_metal_keeps_its_white_rim_and_a_cut_out_its_opacity():
    found = Set(halves(LEFT, RIGHT))
    assert found["metalness"] == close([0, 1])
    assert found["specular"] == close([0.5, 1])
    assert found["specular_IOR"] == close([1.3, 2])
    assert found["opacity"][1] == close([0.5] * 3)


def test_a_plain_colour_is_matte():
    found = Set(lambda p: pyrt.Vec3(0.2, 0.4, 0.6))
    assert found["specular"] == found["coat"] == found["emission"] == found["transmission"] == 0
    assert not found.surface.getInput("normal")


def test_the_displacement_is_in_scene_units_and_awaits_its_connection():
    found = Set(lambda p: pyrt.PBR(bump=0.1 * p.x + 0.3), size="4x2", extent=2, samples=1)
    (shader,) = found.document.getNodes("displacement")
    assert found.input(shader, "displacement").ravel() == close([0.15, 0.25, 0.35, 0.45], 1e-4)
    assert not found.materials[0].getInput("displacementshader")
    assert found["normal"][1] == close(np.array([-0.1, 0, 1]) / np.hypot(0.1, 1))


@pytest.mark.parametrize(
    ("options", "modes"),
    [
        ({"seamless": True}, ("periodic", "periodic")),
        ({}, ("clamp", "clamp")),
        ({"projection": "equirectangular"}, ("periodic", "clamp")),
    ],
)
@pytest.mark.filterwarnings("ignore:.*edges are blended")
def test_maps_repeat_along_the_axes_on_which_they_tile(options, modes):
    found = Set(
        lambda p: pyrt.PBR(0.5 + p.x / 99 + p.y / 99, bump=0.1 * p.x**2), size="16x8", **options
    )
    images = found.surface.getConnectedNode("base_color").getParent().getNodes("image")
    assert {tuple(x.getInputValue(f"{k}addressmode") for k in "uv") for x in images} == {modes}


def test_a_files_name_and_its_own_maps_do_not_break_the_document():
    source = "def texture(p): return 0.25\nMAPS = {'specular': lambda p: 1.0}"
    found = Set(from_text(source, "2 \"木\" & 'a'.py"))
    assert found["base_color"] == close([[0.25] * 3] * 2)
    assert found["specular"] == 0
    assert "standard_surface" in found.glsl(found.materials[0])
