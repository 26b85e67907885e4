"""The denoiser as a WebAssembly module, which filters one window of a film at a time.

Its user copies a window's sums to `sums`, row by row with a border of zeros, and calls

    denoise(pixels, row_length, samples, divisor)    the sums over the divisor are the means

which leaves the colours at `result` in the same order: as three floats, or as RGBA bytes.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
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
from ..tracing.inputs import Layout, make_live
from ..tracing.tracer import lift
from ..tracing.tracer_trees import variables_like
from ..tracing.tree import leaves
from .engine import has_relaxed_simd, instance_for
from .executors import pool

BORDER = LONGEST_STEP + 1  # rows and columns of zeros, past which no step or last vector reads
# Of the part of a window that counts. Larger ones would overlap less, but fresh memory takes longer
# to touch than to filter, and a slider waits for the windows under way.
_WIDEST, _TALLEST, _FLATTEST = 480, 120, 64
_ROOM = (_WIDEST + 2 * (REACH + BORDER)) * (_TALLEST + 2 * (REACH + BORDER))
_PLANE = _ROOM + 80  # records. The spare ones put each plane in other cache sets.


class FilterGraphs:
    """The filter's three functions as graphs, for so many channels. A `tone` makes RGBA bytes."""

    def __init__(self, channels: int, tone: Tone | None) -> None:
        blanks = denoising.blank_layers(channels)
        self.channels, self.layers = channels, len(blanks)
        self.light_size = len(leaves(blanks[0].light))  # in numbers, after the four features
        sums, (samples, divisor) = variables_like((0,) * channels), variables_like((0, 0))
        guides = Guides.of([total * (1 / divisor) for total in sums])
        layers = denoising.separate(guides, samples, channels)
        self.separate = _function("separate", (samples, divisor, sums), layers)
        self._blank, self.has_moments = blanks[0], bool(blanks[0].light.moments)
        smooth = variables_like(tuple(blank.light for blank in blanks))
        color = denoising.combine(guides, samples, layers, smooth)
        result = [lift(tone.packed(tuple(color)), U32)] if tone else map(lift, color)
        self.combine = Function("combine", _nodes((samples, divisor, sums, smooth)), list(result))

    def blend(self) -> Function:
        three = variables_like((self._blank,) * 3)
        return _function("blend", three, denoising.blend(*three))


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

    def __init__(self, graphs: FilterGraphs, layout: Layout, relaxed: bool) -> None:
        self._graphs, self.kernel = graphs, Kernel(layout, WIDTH, relaxed)
        self.sums = self.kernel.array(_ROOM, graphs.channels)
        self.result = self.kernel.array(_ROOM, len(graphs.combine.outputs))
        # In planes: the normal, each layer's albedo and light, one more light, and two shares.
        *self._albedos, self._spare = (
            3 + (1 + graphs.light_size) * layer for layer in range(graphs.layers + 1)
        )
        self._shares = self._spare + graphs.light_size
        self._planes = self.kernel.array(_PLANE * (self._shares + 2))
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
        last = w.op("sub", INT, w.op("sub", INT, pixels, first), WIDTH)
        blend = [self._exchange(), *([self._carry()] if self._graphs.has_moments else [])]
        for albedo in self._albedos:
            source, target = albedo + 1, self._spare
            for dx, dy in STEPS:
                step = w.op("add" if dx > 0 else "sub", INT, rows[dy], abs(dx))
                planes = [_PLANE * k for k in (albedo, source, target)]
                for loop in blend:
                    w.call(loop, first, last, step, *planes)
                source, target = target, source
        w.call(self._combine(), pixels, samples, divisor)
        return w.finish()

    def _separate(self) -> Procedure:
        w = Writer(self._builder, "separate", [INT] * 3)
        for index, inputs in self._each_pixel(w):
            values = _apply(w, self._graphs.separate, inputs)
            size = 4 + self._graphs.light_size
            layers = [x for at in range(0, len(values), size) for x in values[at + 3 : at + size]]
            self._store(w, index, [*values[:3], *layers])
        return w.finish()

    def _exchange(self) -> Procedure:
        w = Writer(self._builder, "exchange", [INT] * 6)
        *_, step, albedos, source, target = w.params
        three = variables_like((Layer(),) * 3)
        graph = _function("exchange", three, denoising.exchange(*three))

        def layer(at: Value) -> list[Value]:
            albedo, light = w.op("add", INT, at, albedos), w.op("add", INT, at, source)
            return [*self._load(w, at, 3), *self._load(w, albedo, 1), *self._load(w, light, 4)]

        with self._each_surface(w) as index:
            found = _apply(w, graph, [x for at in _places(w, index, step) for x in layer(at)])
            self._store(w, w.op("add", INT, index, target), found[:4])
            if self._graphs.has_moments:
                self._store(w, index, found[4:], self._shares)
        return w.finish()

    def _carry(self) -> Procedure:
        """The moments have a loop of their own. Within the exchange's, they take thrice as long."""
        w = Writer(self._builder, "carry", [INT] * 6)
        _, _, step, _, source, target = w.params
        with self._each_surface(w) as index:
            shares = self._load(w, index, 2, self._shares)
            places = _places(w, w.op("add", INT, index, source), step)
            result = w.op("add", INT, index, target)
            for k in range(4, self._graphs.light_size):
                given = variables_like(((0, 0), 0, 0, 0))
                graph = _function("carry", given, denoising.carry(*given))
                three = [x for at in places for x in self._load(w, at, 1, k)]
                self._store(w, result, _apply(w, graph, shares + three), k)
        return w.finish()

    def _combine(self) -> Procedure:
        w = Writer(self._builder, "combine", [INT] * 3)
        for index, inputs in self._each_pixel(w):
            for albedo in self._albedos:
                inputs += self._load(w, index, self._graphs.light_size, albedo + 1)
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

    @contextmanager
    def _each_surface(self, w: Writer) -> Iterator[Value]:
        """Skips pixels with no albedo. What they hold is stale, but finite, and gets no weight."""
        first, last, _, albedos, *_ = w.params
        with w.count(first, last, WIDTH) as index:
            (albedo,) = self._load(w, w.op("add", INT, index, albedos), 1)
            with w.if_any(w.op("ne", BOOL, albedo, Value(F32, 0))):
                yield index

    def _plane(self, number: int) -> Array:
        return Array(self._planes.at + 4 * _PLANE * number, 1, False)

    def _load(self, w: Writer, index: Value, count: int, first: int = 0) -> list[Value]:
        return [w.emit("load", [F32], [index], self._plane(first + k))[0] for k in range(count)]

    def _store(self, w: Writer, index: Value, values: Sequence[Value], first: int = 0) -> None:
        for k, value in enumerate(values, first):
            w.emit("store", (), [index, value], self._plane(k))


def _places(w: Writer, index: Value, step: Value) -> tuple[Value, ...]:
    """A pixel's, and those of its two neighbours."""
    return index, w.op("sub", INT, index, step), w.op("add", INT, index, step)


def _apply(w: Writer, function: Function, arguments: Sequence[Value]) -> list[Value]:
    w.values.update(zip(function.params, arguments, strict=True))
    return w.compute(function.outputs)


@cache
def module(channels: int, relaxed: bool, tonemap: str | None = None) -> Module:
    """It serves every scene. With a `tonemap`, its result is bytes."""
    tone = make_live(Tone(tonemap)) if tonemap else None
    loops = _Loops(FilterGraphs(channels, tone), layout := Layout(tone, ()), relaxed)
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
    kernel = module(channels, has_relaxed_simd()) if compiled else None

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
