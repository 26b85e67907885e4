"""What an engine does to a model, which decides whether the model's own file will do."""

from typing import NamedTuple


class Importer(NamedTuple):
    deforms: bool = False  # whether it skins and morphs a vertex before the shader sees it
    needs_gltf: bool = False  # whether it gives other formats other axes or units


AS_IT_IS = Importer()
