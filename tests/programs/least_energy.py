"""Brackets the least energy of tenspace-denoise for a grey PNG, without using tenspace.

It minimises ½ Σ (x - b)² + weight Σ |∇x| by Beck and Teboulle's fast gradient projection on the
dual. Each dual iterate gives a lower bound, and its image an upper one. Needs NumPy and Pillow:

    python3 tests/programs/least_energy.py data/camera.png
"""

import argparse

import numpy as np
from PIL import Image


def gradient(x):
    return np.stack([np.diff(x, axis=0, append=x[-1:]), np.diff(x, axis=1, append=x[:, -1:])])


def divergence(p):
    """Minus the adjoint of `gradient`, for fields that are 0 where that is."""
    return np.diff(p[0], axis=0, prepend=0) + np.diff(p[1], axis=1, prepend=0)


def length(p):
    return np.sqrt(p[0] ** 2 + p[1] ** 2)


def bounds(b, weight, gap):
    p = y = np.zeros((2, *b.shape))
    t = 1.0
    while True:
        for _ in range(500):
            ascent = y + gradient(b + divergence(y)) / 8
            previous, p = p, ascent / np.maximum(1, length(ascent) / weight)
            t, last_t = (1 + np.sqrt(1 + 4 * t * t)) / 2, t
            y = p + (last_t - 1) / t * (p - previous)
        x = b + divergence(p)
        lower = (np.sum(b**2) - np.sum(x**2)) / 2
        upper = np.sum((x - b) ** 2) / 2 + weight * np.sum(length(gradient(x)))
        if upper - lower <= gap:
            return lower, upper


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", help="of 8 bits")
    parser.add_argument("--weight", type=float, default=0.1)
    parser.add_argument("--gap", type=float, default=1e-4)
    options = parser.parse_args()
    picture = np.asarray(Image.open(options.picture), float) / 255
    lower, upper = bounds(picture, options.weight, options.gap)
    print(f"{lower:.5f} <= least energy <= {upper:.5f}")
