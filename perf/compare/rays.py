"""Joseph's parallel-beam projector and its adjoint on square images, for an array module `xp`.

Both are sums of gathers, which a compiler fuses into one kernel each.
"""

import math
from collections.abc import Callable
from importlib import import_module
from typing import Any

from .values import Array

VIEWS = 360
MARGIN = 2  # zeros, which the rays that miss read


def sinogram_shape(side: int) -> tuple[int, int]:
    return VIEWS, 2 * math.ceil(side / math.sqrt(2)) + 1


def interval_of(xp: Any, place: Array, extent: int) -> tuple[Array, Array]:
    """The padded entry before a place that counts from the middle, and the way from there."""
    padded = xp.clip(place + ((extent - 1) / 2 + MARGIN), 0, extent + MARGIN)
    left = xp.floor(padded)
    return xp.asarray(left, dtype=xp.int32), padded - left


def with_margins(xp: Any, x: Array) -> Array:
    """At both ends of each row, as one flat array."""
    zeros = xp.zeros_like(x[:, :MARGIN])
    return xp.concatenate([zeros, x, zeros], 1).reshape(-1)


class Rays:
    def __init__(self, xp: Any, upload: Callable[[Array], Array], side: int) -> None:
        numpy = import_module("numpy")
        self.xp, self.side, self.bins = xp, side, sinogram_shape(side)[1]

        def floats(values: Array) -> Array:
            return upload(values.astype("float32"))

        views = numpy.arange(VIEWS).reshape(-1, 1, 1)
        cos, sin = numpy.cos(math.pi * views / VIEWS), numpy.sin(math.pi * views / VIEWS)
        is_upright = abs(sin) >= abs(cos)
        major = numpy.where(is_upright, sin, cos)
        self.cos, self.sin, self.length = floats(cos), floats(sin), floats(1 / abs(major))
        self.slope = floats(numpy.where(is_upright, cos, sin) / major)
        self.pixels = floats(numpy.arange(side) - (side - 1) / 2)
        self.starts = floats((numpy.arange(self.bins) - (self.bins - 1) / 2) / major)
        rows = numpy.arange(side).reshape(-1, 1) + side * ~is_upright
        self.image_rows = upload((rows * (side + 2 * MARGIN)).astype("int32"))
        self.sinogram_rows = upload((views * (self.bins + 2 * MARGIN)).astype("int32"))

    def forward(self, x: Array) -> Array:
        both = with_margins(self.xp, self.xp.concatenate([x, x.T], 0))
        place = self.starts - self.slope * self.pixels[:, None]
        left, way = interval_of(self.xp, place, self.side)
        at = self.image_rows + left
        return ((1 - way) * both[at] + way * both[at + 1]).sum(1) * self.length[:, 0]

    def adjoint(self, y: Array) -> Array:
        rows = with_margins(self.xp, y * self.length[:, 0])
        place = self.cos * self.pixels[:, None] + self.sin * self.pixels
        left, way = interval_of(self.xp, place, self.bins)
        at = self.sinogram_rows + left
        near, far = (self.xp.clip(1 - gap * self.length, 0, None) for gap in (way, 1 - way))
        return (near * rows[at] + far * rows[at + 1]).sum(0) * (math.pi / VIEWS)
