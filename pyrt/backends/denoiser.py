"""The denoiser as a WebAssembly module, which filters one window of a film at a time.

Its user copies a window's sums to `sums`, row by row with a border of zeros, and calls

    denoise(pixels, row_length, samples, divisor)    the sums over the divisor are the means

which leaves the colours at `result` in the same order: as three floats, or as RGBA bytes.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..codegen.kernel.ir import INT, Array, Kernel, Procedure, Value
from ..codegen.kernel.writer import Builder, Writer
from ..codegen.wasm.printer import WIDTH, print_module
from ..images import denoising
from ..images.denoising import LONGEST_STEP, REACH, STEPS, Guides, Layer
from ..images.display import Tone
from ..ir.graph import Function, Node, Rate
from ..ir.ops import BOOL, F32, I32, U32
from ..maths.vec import Vec3
from ..tracing.inputs import Layout, make_live
from ..tracing.tracer import lift
from ..tracing.tracer_trees import variables_like
from ..tracing.tree import leaves
from .engine import has_relaxed_simd, instance_for
from .executors import pool

BORDER = LONGEST_STEP + 1  # rows and columns of zeros, past which no step or last vector reads
_WIDEST, _TALLEST, _FLATTEST = 480, 240, 64  # of the part of a window that counts
_ROOM = (_WIDEST + 2 * (REACH + BORDER)) * (_TALLEST + 2 * (REACH + BORDER))
_PLANE = _ROOM + 80  # records. The spare ones put each plane in other cache sets.


class FilterGraphs:
    """The filter's three functions as graphs, for so many channels. A `tone` makes RGBA bytes."""

    def __init__(self, channels: int, tone: Tone | None) -> None:
        self.channels, self.layers = channels, denoising.count_layers(channels)
        sums, (samples, divisor) = variables_like((0,) * channels), variables_like((0, 0))
        guides = Guides.of([total * (1 / divisor) for total in sums])
        layers = denoising.separate(guides, samples, self.layers)
        self.separate = _function("separate", (samples, divisor, sums), layers)
        three = variables_like((Layer(),) * 3)
        self.blend = _function("blend", three, denoising.blend(*three))
        smooth = variables_like((Vec3(0.0, 0.0, 0.0),) * self.layers)
        color = denoising.combine(guides, layers, smooth)
        result = [lift(tone.packed(tuple(color)), U32)] if tone else map(lift, color)
        self.combine = Function("combine", _nodes((samples, divisor, sums, smooth)), list(result))


def _nodes(tree: object) -> list[Node]:
    return [lift(leaf, F32) for leaf in leaves(tree)]


def _function(name: str, params: object, result: object) -> Function:
    return Function(name, _nodes(params), _nodes(result))


class Addresses(NamedTuple):
    inputs: int
    sums: int
    result: int


class Module(NamedTuple):
    code: bytes
    addresses: Addresses
    layout: Layout  # of its inputs, which are a Tone's


class _Loops:
    """Each number of a layer has a plane. A blend reads one set of lights, and writes another."""

    def __init__(self, graphs: FilterGraphs, layout: Layout) -> None:
        self._graphs, self.kernel = graphs, Kernel(layout, WIDTH, has_relaxed_simd())
        self.sums = self.kernel.array(_ROOM, graphs.channels)
        self.result = self.kernel.array(_ROOM, len(graphs.combine.outputs))
        self._planes = self.kernel.array(_PLANE * (3 + 5 * graphs.layers + 4))
        # In planes: the normal, each layer's albedo and light, and one more light.
        self._albedos = [3 + 5 * layer for layer in range(graphs.layers)]
        self._spare = 3 + 5 * graphs.layers
        self._builder = Builder(self.kernel)
        self._builder.finish(self._denoise())

    def _denoise(self) -> Procedure:
        w = Writer(self._builder, "denoise", [INT] * 4)
        pixels, length, samples, divisor = w.params
        w.call(self._builder.setup)
        w.call(self._separate(), pixels, samples, divisor)
        rows = [Value(INT, 0)]
        for _ in range(LONGEST_STEP):
            rows.append(w.op("add", INT, rows[-1], length))
        first = w.op("add", INT, rows[-1], LONGEST_STEP)
        last, blend = w.op("sub", INT, w.op("sub", INT, pixels, first), WIDTH), self._blend()
        for albedo in self._albedos:
            source, target = albedo + 1, self._spare
            for dx, dy in STEPS:
                step = w.op("add" if dx > 0 else "sub", INT, rows[dy], abs(dx))
                w.call(blend, first, last, step, *(_PLANE * k for k in (albedo, source, target)))
                source, target = target, source
        w.call(self._combine(), pixels, samples, divisor)
        return w.finish()

    def _separate(self) -> Procedure:
        w = Writer(self._builder, "separate", [INT] * 3)
        for index, inputs in self._each_pixel(w):
            values = _apply(w, self._graphs.separate, inputs)
            layers = [x for at in range(0, len(values), 8) for x in values[at + 3 : at + 8]]
            self._store(w, index, [*values[:3], *layers])
        return w.finish()

    def _blend(self) -> Procedure:
        w = Writer(self._builder, "blend", [INT] * 6)
        first, last, step, albedos, source, target = w.params

        def layer(at: Value) -> list[Value]:
            albedo, light = w.op("add", INT, at, albedos), w.op("add", INT, at, source)
            return [*self._load(w, at, 3), *self._load(w, albedo, 1), *self._load(w, light, 4)]

        with w.count(first, last, WIDTH) as index:
            # What a pixel with no albedo holds is stale, but finite, and gets no weight.
            (albedo,) = self._load(w, w.op("add", INT, index, albedos), 1)
            with w.if_any(w.op("ne", BOOL, albedo, Value(F32, 0))):
                places = index, w.op("sub", INT, index, step), w.op("add", INT, index, step)
                light = _apply(w, self._graphs.blend, [x for at in places for x in layer(at)])
                self._store(w, w.op("add", INT, index, target), light)
        return w.finish()

    def _combine(self) -> Procedure:
        w = Writer(self._builder, "combine", [INT] * 3)
        for index, inputs in self._each_pixel(w):
            for albedo in self._albedos:
                inputs += self._load(w, index, 3, albedo + 1)
            w.emit("store", (), [index, *_apply(w, self._graphs.combine, inputs)], self.result)
        return w.finish()

    def _each_pixel(self, w: Writer) -> Iterator[tuple[Value, list[Value]]]:
        """Yields once, inside the loop: the index, and the samples, the divisor and the sums."""
        pixels, *counts = w.params
        inputs = [w.op("convert", F32, w.op("splat", I32, count)) for count in counts]
        with w.hoisting(Rate.UNIFORM), w.count(0, pixels, WIDTH) as index:
            for k in range(0, self.sums.stride, 4):
                quad = Array(self.sums.at + 4 * k, self.sums.stride, False)
                inputs += w.emit("load", [F32] * 4, [index], quad)
            yield index, inputs

    def _plane(self, number: int) -> Array:
        return Array(self._planes.at + 4 * _PLANE * number, 1, False)

    def _load(self, w: Writer, index: Value, count: int, first: int = 0) -> list[Value]:
        return [w.emit("load", [F32], [index], self._plane(first + k))[0] for k in range(count)]

    def _store(self, w: Writer, index: Value, values: Sequence[Value]) -> None:
        for k, value in enumerate(values):
            w.emit("store", (), [index, value], self._plane(k))


def _apply(w: Writer, function: Function, arguments: Sequence[Value]) -> list[Value]:
    w.values.update(zip(function.params, arguments, strict=True))
    return w.compute(function.outputs)


@cache
def module(channels: int, tonemap: str | None = None) -> Module:
    """It serves every scene. With a `tonemap`, its result is bytes."""
    tone = make_live(Tone(tonemap)) if tonemap else None
    loops = _Loops(FilterGraphs(channels, tone), layout := Layout(tone, ()))
    addresses = Addresses(loops.kernel.inputs.at, loops.sums.at, loops.result.at)
    return Module(print_module(loops.kernel).code, addresses, layout)


class Span(NamedTuple):
    """Along one axis: a window reads the pixels [first, last), to filter [start, stop)."""

    first: int
    start: int
    stop: int
    last: int


def windows(width: int, height: int, workers: int) -> list[tuple[Span, Span]]:
    """Columns and rows. The picture is the same however it is cut."""

    def spans(length: int, count: int) -> list[Span]:
        ends = [length * k // count for k in range(count + 1)]
        pairs = pairwise(ends)
        return [Span(max(a - REACH, 0), a, b, min(b + REACH, length)) for a, b in pairs]

    across = math.ceil(width / _WIDEST)
    shared = min(math.ceil(workers / across), height // _FLATTEST)
    down = max(math.ceil(height / _TALLEST), shared)
    return [(x, y) for y in spans(height, down) for x in spans(width, across)]


def denoise(
    image: NDArray[np.float32], samples: int, workers: int = 1, compiled: bool = True
) -> NDArray[np.float32]:
    """A film's filter, from the means of its guides to colours."""
    height, width, channels = image.shape
    result = np.empty((height, width, 3), np.float32)
    kernel = module(channels) if compiled else None

    def run(window: tuple[Span, Span]) -> None:
        x, y = window
        part = np.pad(image[y.first : y.last, x.first : x.last], [(BORDER,), (BORDER,), (0,)])
        if kernel:
            instance = instance_for(kernel.code)
            colors = np.empty((*part.shape[:2], 3), np.float32)
            instance.write(kernel.addresses.sums, part)
            instance.call("denoise", colors.size // 3, part.shape[1], samples, 1)
            instance.read(kernel.addresses.result, colors)
        else:
            colors = denoising.denoise(part, samples)
        inner = [slice(BORDER + s.start - s.first, BORDER + s.stop - s.first) for s in (y, x)]
        result[y.start : y.stop, x.start : x.stop] = colors[tuple(inner)]

    parts = windows(width, height, workers)
    with pool(min(workers, len(parts))) as threads:
        list(threads.map(run, parts))
    return result
