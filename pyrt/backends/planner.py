"""How a render is cut up: into passes of samples, and each pass into tiles of pixels."""

from __future__ import annotations

import math
from typing import NamedTuple

GROWTH = 4  # of a picture's samples, from one pass to the next
REMAINDER = 1.5  # a last pass may be this many times the planned one, to save another
LARGE_TILE = 8192  # pixels. A smaller tile is mostly overhead.
FIRST_PICTURE_SECONDS = 0.045
WORTH_A_SKETCH = 1.5  # times that wait. Below it a second picture costs more than the first saves.
SHORTEST_TIMING = 0.02  # seconds. A briefer one is mostly overhead.
WAITING = 0.25  # of the time of a pass, the most that a back end's latency should take
FILTER_SPEED = 1e7  # a guess at the pixels a second that one worker denoises
BLIND_GROWTH = 16  # of a picture's samples, where the latency may have hidden what they cost


class Tile(NamedTuple):
    """A run of pixels, counted along the rows from the top left."""

    first: int
    pixels: int

    @property
    def stop(self) -> int:
        return self.first + self.pixels

    @property
    def rows(self) -> slice:
        """Its place among a film's sums."""
        return slice(self.first, self.stop)


class Tally:
    """How many samples a picture's pixels have.

    A pass goes from the top, so the pixels before `frontier` have all of `under_way`, and the
    rest have yet to begin it.
    """

    def __init__(self, pixels: int, samples: int = 0) -> None:
        self.pixels, self.under_way, self.frontier = pixels, range(samples, samples), 0

    @property
    def samples(self) -> int:
        """How many samples every pixel has."""
        return self.under_way.start

    @property
    def paths(self) -> int:
        """The samples of all the pixels together."""
        return self.samples * self.pixels + len(self.under_way) * self.frontier

    def count(self, tile: Tile, samples: range) -> None:
        """The next tile now has these samples."""
        if tile.stop < self.pixels:
            self.under_way, self.frontier = samples, tile.stop
        else:
            self.under_way, self.frontier = range(samples.stop, samples.stop), 0


class Tempo(NamedTuple):
    """How promptly a driver has to answer. Longer passes and larger tiles waste less."""

    first_samples: int
    least_seconds: float  # a pass is never planned shorter
    most_seconds: float  # nor longer, but for the next term
    seconds_per_pixel: float  # what showing a frame adds to that
    fewest_tiles: int  # for each worker, to even out the load
    most_tiles: int  # for each worker, where the fewest would be large
    most_growth: float = math.inf  # a pass takes at most this many times the samples before it
    fewest_samples: int = 1  # in a pass, however long they take

    def at_least(self, seconds: float) -> Tempo:
        """With passes no shorter than this, for frames that are dear."""
        least, most = (max(limit, seconds) for limit in (self.least_seconds, self.most_seconds))
        return self._replace(least_seconds=least, most_seconds=most)

    def waiting(self, latency: float) -> Tempo:
        """For a back end that answers so many seconds late, however little it has to do."""
        growth = BLIND_GROWTH if latency > SHORTEST_TIMING else self.most_growth
        return self.at_least(latency / WAITING)._replace(most_growth=growth)


# Ctrl-C waits for the tiles under way, and nothing is shown meanwhile.
BATCH = Tempo(4, 0.05, 0.3, 0.0, 4, 4)
# Each pass ends in a frame, which may cost a tenth of it. The second takes one screen refresh,
# because a drag cancels it, and a new request waits for the tiles under way.
INTERACTIVE = Tempo(1, 0.016, 0.15, 6e-8, 8, 32)


def revised(speed: float, paths: int, seconds: float, latency: float = 0.0) -> float:
    """The speed nearest to the one believed that a timing allows.

    The work took at most `seconds`, and at least what is left of them after the latency. So a
    brief timing may show that a back end is faster than thought, but never slower.
    """
    work = seconds - latency
    fastest = paths / work if work > SHORTEST_TIMING else math.inf
    return min(max(speed, paths / max(seconds, 1e-3)), fastest)


class Speed:
    """The best guess at one back end's paths a second."""

    _measured = 0.0

    def believed(self, guess: float) -> float:
        return self._measured or guess

    def note(self, guess: float, paths: int, seconds: float, latency: float = 0.0) -> None:
        believed = self.believed(guess)
        if (speed := revised(believed, paths, seconds, latency)) != believed:
            self._measured = speed


def next_pass(done: int, total: int, pixels: int, speed: float, tempo: Tempo) -> range:
    """The samples to take next, when the driver waits for `pixels` at `speed` paths a second."""
    samples_per_second = speed / pixels
    allowed_seconds = tempo.most_seconds + tempo.seconds_per_pixel * pixels
    affordable = int(allowed_seconds * samples_per_second)
    if done:
        worth_starting = int(tempo.least_seconds * samples_per_second)
        # One sample says too little about the speed to grow from.
        grown = (GROWTH - 1) * done if done > 1 else 0
        wanted = int(min(max(grown, worth_starting), tempo.most_growth * done))
    else:
        wanted = tempo.first_samples
    count = max(min(wanted, affordable), tempo.fewest_samples)
    finishes = total - done <= REMAINDER * count
    return range(done, total if finishes else done + count)


def tile_size(pixels: int, workers: int, sizes: range, tempo: Tempo) -> int:
    """The one of a back end's `sizes` that suits a picture."""
    share = pixels / workers
    balanced = share / tempo.fewest_tiles
    prompt = max(share / tempo.most_tiles, LARGE_TILE)
    wanted = min(balanced, prompt)
    return next((size for size in sizes if size >= wanted), sizes[-1])


def cut(pixels: int, size: int, first: int = 0) -> list[Tile]:
    """A picture's pixels from `first` on, as tiles of at most that size."""
    return [Tile(at, min(size, pixels - at)) for at in range(first, pixels, size)]


def sketch_size(width: int, height: int, speed: float) -> tuple[int, int] | None:
    """The size of a quick first picture, if one sample at full size would take too long."""
    excess = width * height / (speed * FIRST_PICTURE_SECONDS)
    if excess <= WORTH_A_SKETCH:
        return None
    shrink = math.ceil(math.sqrt(excess))
    return math.ceil(width / shrink), math.ceil(height / shrink)
