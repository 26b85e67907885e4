"""Mitsuba 3 with the settings that suit each job best. Needs LLVM (Debian's libllvm19)."""

from collections.abc import Callable
from typing import Any

import drjit as dr
import mitsuba as mi

DEPTH = 50
ROULETTE = 0.1  # the weight below which a path survives in proportion, as in pyrt
# On the marble and on the Cornell box, it reaches an error sooner than Mitsuba's other four do.
SAMPLER = {"type": "multijitter"}


def start() -> None:
    mi.set_variant("llvm_ad_rgb")
    dr.set_thread_count(1)


def sky_tracer(sky: Callable[[Any], Any]) -> Any:
    """A path tracer for matte scenes that a smooth sky lights, given as a function of direction.

    The stock one aims a shadow ray at the sky from every bounce, which finds nothing that the
    bounced ray does not. Dr.Jit compiles this one just as it does that.
    """

    needed, context = mi.RayFlags.Minimal | mi.RayFlags.ShadingFrame, mi.BSDFContext()

    class SkyTracer(mi.SamplingIntegrator):  # type: ignore[misc]
        def sample(self, scene: Any, sampler: Any, ray: Any, *rest: Any, **more: Any) -> Any:
            def bounce(sampler: Any, ray: Any, weight: Any, _: Any, depth: Any, alive: Any) -> Any:
                hit = scene.ray_intersect(ray, needed, depth == 0)  # a camera's rays are coherent
                light = dr.select(hit.is_valid(), 0, weight * sky(ray.d))
                # Roulette comes after the flight: the sky is cheap, and the next surface is dear.
                odds = dr.minimum(dr.max(weight) / ROULETTE, 1)
                alive = hit.is_valid() & (sampler.next_1d() < odds) & (depth < DEPTH)
                onward, color = hit.bsdf().sample(context, hit, 0, sampler.next_2d(), alive)
                ray = hit.spawn_ray(hit.to_world(onward.wo))
                return sampler, ray, weight * color / odds, light, depth + 1, alive

            path = mi.Ray3f(ray), mi.Color3f(1), mi.Color3f(0), mi.UInt32(0), mi.Bool(True)
            last = dr.while_loop((sampler, *path), lambda *state: state[-1], bounce)
            return last[3], mi.Bool(True), []

    return SkyTracer(mi.Properties())
