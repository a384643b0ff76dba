"""Random arrays for the comparison: awkward values, in awkward layouts."""

from dataclasses import dataclass

import numpy as np


@dataclass
class Operand:
    """A view of a flat base. Operands with the same base overlap."""

    base: np.ndarray
    view: np.ndarray

    def offset(self):
        start = self.view.__array_interface__["data"][0] - self.base.__array_interface__["data"][0]
        return start // self.base.itemsize if self.view.size else 0


def special_reals(dtype, extreme):
    info = np.finfo(dtype)
    values = [0.0, -0.0, 1.0, -1.0, 0.5, 2.0, -2.5, np.inf, -np.inf, np.nan]
    if extreme:
        edge = np.log(info.max) + 0.2
        sizes = [info.max, info.max / 3, info.tiny, info.smallest_subnormal * 5, info.eps / 3]
        sizes += [
            np.sqrt(info.max) * 2,
            np.sqrt(info.tiny) / 2,
            1 + info.eps,
            1 - info.eps,
            edge,
            30,
        ]
        values += [sign * size for size in sizes for sign in (1, -1)]
    return np.array(values, dtype)


class Maker:
    """Values come in flavours.

    extreme   any at all
    special   moderate, infinite or NaN
    moderate  of about unit size
    rare      moderate, with now and then a special one
    small     a few whole numbers
    positive  the same above 0
    """

    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)

    def chance(self, probability):
        return self.rng.random() < probability

    def between(self, low, high):
        """Both included."""
        return int(self.rng.integers(low, high + 1))

    def one_of(self, choices):
        return choices[self.between(0, len(choices) - 1)]

    def values(self, dtype, count, flavour):
        dtype, rng = np.dtype(dtype), self.rng
        if dtype.kind == "c":
            values = np.empty(count, dtype)
            values.real, values.imag = (
                self.values(values.real.dtype, count, flavour) for _ in "ri"
            )
            return values
        if dtype.kind == "b":
            return rng.random(count) < self.one_of([0.02, 0.5, 0.5, 0.98])
        if flavour in ("small", "positive"):
            low = 1 if flavour == "positive" else 0 if dtype.kind == "u" else -3
            return rng.integers(low, 5, count).astype(dtype)
        if dtype.kind in "iu":
            info = np.iinfo(dtype)
            values = rng.integers(info.min, info.max, count, dtype, endpoint=True)
            specials = np.array(
                [info.min, info.max, *range(max(info.min, -3), 9), info.bits], dtype
            )
            return np.where(rng.random(count) < 0.6, rng.choice(specials, count), values)
        values = (rng.normal(size=count) * self.one_of([0.3, 1, 4])).astype(dtype)
        share = {"moderate": 0, "rare": self.one_of([0, 0, 2]) / max(count, 4)}.get(flavour, 0.5)
        specials = rng.choice(special_reals(dtype, flavour == "extreme"), count)
        return np.where(rng.random(count) < share, specials, values)

    def shape(self, least_rank=0, most_rank=8, large=0.15, empty=0.04):
        rank = min(max(self.one_of([0, 1, 1, 2, 2, 2, 3, 3, 4, 5, 7]), least_rank), most_rank)
        extents = [self.between(1, 6 if rank < 5 else 3) for _ in range(rank)]
        if 1 <= rank <= 3 and self.chance(large):  # past the warps, tiles, chunks and pieces
            room = self.one_of([3000, 150000])
            for axis in self.rng.permutation(rank):
                extents[axis] = self.one_of([room, room, min(room, self.between(1, 300))])
                extents[axis] = self.between((extents[axis] + 1) // 2, extents[axis])
                room = max(room // extents[axis], 1)
        elif rank > 0 and self.chance(empty):
            extents[self.between(0, rank - 1)] = 0
        elif 1 <= rank <= 2 and self.chance(0.5):
            extents[-1] = self.between(16, 200)
        return tuple(extents)

    def broadcastable(self, shape):
        """Mostly the shape itself, else one that broadcasts to it."""
        if self.chance(0.7):
            return shape
        return tuple(1 if self.chance(0.4) else n for n in shape[self.between(0, len(shape)) :])

    def layout(self, shape):
        """The size of a base, and a function that cuts a view of this shape from one."""
        rank, is_plain = len(shape), self.chance(0.3)
        order = (
            list(range(rank)) if is_plain or self.chance(0.4) else list(self.rng.permutation(rank))
        )
        steps = [1 if is_plain else self.one_of([1, 1, 1, -1, 2, -2]) for _ in shape]
        margins = [0 if is_plain else self.one_of([0, 0, 1]) for _ in shape]
        outer = [shape[k] * abs(steps[k]) + margins[k] for k in order]
        start, size = self.one_of([0, 0, 1, 4]), int(np.prod(outer))

        def cut(base):
            block = base[start : start + size].reshape(outer).transpose(np.argsort(order))
            stepped = block[(*(slice(None, None, step) for step in steps), ...)]
            return stepped[(*(slice(n) for n in shape), ...)]

        return start + size, cut

    def operand(self, dtype, shape, flavour="extreme"):
        size, cut = self.layout(shape)
        base = self.values(dtype, size, flavour)
        return Operand(base, cut(base))

    def holding(self, values):
        operand = self.operand(values.dtype, values.shape)
        operand.view[...] = values
        return operand

    def overlapping(self, other, shape):
        """A view of the same base, if one of this shape fits."""
        if other.view.shape == shape and self.chance(0.3):
            return other
        for _ in range(20):
            size, cut = self.layout(shape)
            if size <= other.base.size:
                return Operand(other.base, cut(other.base))
        return self.operand(other.base.dtype, shape, "moderate")

    def axis(self, rank):
        """Now and then one that is out of range."""
        return (
            self.one_of([rank, -rank - 1])
            if rank == 0 or self.chance(0.02)
            else self.between(-rank, rank - 1)
        )

    def axes(self, rank):
        chosen = self.rng.permutation(rank)[
            : self.between(0 if self.chance(0.1) else min(rank, 1), rank)
        ]
        return tuple(int(axis) - rank * self.between(0, 1) for axis in chosen)

    def indices(self, extent, shape, dtype="i8", wrong=0.03):
        low = 0 if np.dtype(dtype).kind == "u" else -extent
        high = min(extent, np.iinfo(dtype).max)
        values = np.array(self.rng.integers(low, max(high, low + 1), shape), dtype)
        if values.size and extent == high and self.chance(wrong):
            values.flat[self.between(0, values.size - 1)] = extent
        return self.holding(values)
