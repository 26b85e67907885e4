"""Which of a material's octaves may fade.

A noise fades to its mean before the texture's own code sees it. Behind a threshold that is not the
mean of the result: specks would vanish, and granite turn pale. So each octave is tried, and one
whose fading would change the material's mean stays as it is. A bump's octaves always fade.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ...ir.graph import Node, substitute, variable, walk
from ...ir.interpreter import evaluate
from ...ir.ops import F32, Array
from ...maths.vec import Vec3
from ...noise.fading import is_footprint
from ...shading.graph import MaterialGraph
from ...shading.interaction import scattered
from ...shading.unlit import maps_at
from ...tracing.recording import recording
from ...tracing.tracer import Tracer, lift
from ...tracing.tracer_trees import traced_nodes, with_traced

_POINTS = 1024
_KINDS = "color", "emission", "roughness", "metallic"
_FLOOR, _SHARE = 0.006, 0.06  # by how much a mean may change: so much, and this share of it
_FAR = 1e6  # a footprint


def steadied(graph: MaterialGraph) -> MaterialGraph:
    octaves = [node for node in walk(traced_nodes(graph.form.parameters)) if is_footprint(node)]
    if not octaves:
        return graph
    trial = _Trial(graph, octaves)
    # From the most harmless on, as many as can fade together.
    order = np.argsort(trial.harm(np.eye(len(octaves), dtype=bool)), kind="stable")
    together = np.argsort(order) <= np.arange(len(octaves))[:, None]
    count = int(np.argmax(np.append(trial.harm(together) > 1, True)))
    return _with(graph, {octaves[k]: lift(0.0) for k in order[count:]})


def _with(graph: MaterialGraph, footprints: dict[Node, Node]) -> MaterialGraph:
    parameters = graph.form.parameters
    nodes = substitute(traced_nodes(parameters), footprints)
    return graph.giving(graph.form._replace(parameters=with_traced(parameters, map(Tracer, nodes))))


class _Trial:
    @recording()
    def __init__(self, graph: MaterialGraph, octaves: Sequence[Node]) -> None:
        self._footprints = [variable(F32) for _ in octaves]
        position = [variable(F32) for _ in range(3)]
        free = _with(graph, dict(zip(octaves, self._footprints, strict=True)))
        maps = maps_at(free, _KINDS, Vec3(*map(Tracer, position)))
        self._roots = [lift(channel, F32) for channels in maps for channel in channels]
        self._bound: dict[Node, Array] = dict(zip(position, scattered(_POINTS, 1), strict=True))
        # What stands for a model's own maps gets numbers from 0 to 1.
        known = {*position, *self._footprints}
        rest = (x for x in walk(self._roots) if x.op == "var" and not x.loops and x not in known)
        for k, node in enumerate(rest):
            self._bound[node] = (np.arange(_POINTS) * np.sqrt(k + 2.1) % 1).astype(np.float32)

    def harm(self, faded: NDArray[np.bool]) -> NDArray[np.floating]:
        """For each row, which says which octaves fade: the change in the means. 1 is too much."""
        spans = np.vstack([np.zeros(faded.shape[1]), _FAR * faded]).astype(np.float32)
        given = {node: spans[:, [k]] for k, node in enumerate(self._footprints)}
        found = evaluate(self._roots, self._bound | given)
        shape = len(spans), _POINTS
        means = np.array([np.nan_to_num(np.broadcast_to(x, shape)).mean(axis=1) for x in found])
        changes = abs(means[:, 1:] - means[:, :1]) / (_FLOOR + _SHARE * abs(means[:, :1]))
        return np.asarray(changes.max(axis=0))
