"""A file's maps from its own code on NumPy, with no graph: the truth to compare with."""

from pyrt.library.loading import load
from pyrt.shading.unlit import maps_at


def map_of(what, kind="color", values=None):
    """A function of some points, which gives a grey or a tuple of channels."""
    definition = load(what).definition(values or {})

    def read(p):
        if kind == "normal":  # as a material takes it: in tangent space, and without the bump
            return definition.read(p, lambda outputs: outputs.input("normal"))
        (parts,) = maps_at(definition, [kind], p)
        return parts if parts[1:] else parts[0]

    return read
