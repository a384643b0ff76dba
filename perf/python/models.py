"""The problems of time_to_accuracy.py, and tenspace's way to solve them."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import tenspace as ts

np = import_module("numpy")

VIEWS = 60

# `solve(iterations, look)` returns the image. `look(image)`, if given, sees each iterate.
Look = Callable[[Any], None] | None
Solve = Callable[[int, Look], Any]


@dataclass(frozen=True)
class Model:
    """Minimises ½ ‖A u - data‖² + weight R(u), where R is TV or TGV, and A is rays or 1."""

    name: str
    side: int
    data: Any
    weight: float


@dataclass(frozen=True)
class Steps:
    tau: float
    sigma: float
    convexity: float = 0
    balance: float = 1  # the last term's sigma over the first's


def rays_on(U: ts.TensorSpace) -> ts.Operator:
    return ts.ray_transform(U, ts.ParallelBeam(ts.even_angles(VIEWS), bins=3 * U.shape[0] // 2))


def models(side: int) -> list[Model]:
    noise = np.random.default_rng(0).standard_normal
    picture = np.asarray(ts.load_png(Path(__file__).parents[2] / "data/camera.png"))
    noisy = np.tile(picture, (side // 512 + 1,) * 2)[:side, :side] + 0.1 * noise((side, side))
    U = ts.uniform_grid((side // 2, side // 2))
    sinogram = np.asarray(rays_on(U)(ts.shepp_logan(U)))
    return [
        Model("TV", side, noisy, 0.1),
        Model("TGV", side, noisy, 0.1),
        Model("CT", side // 2, sinogram + 0.5 * noise(sinogram.shape), 0.2),
    ]


def pieces(
    model: Model, dtype: str, device: str
) -> tuple[ts.Element, ts.Functional, list[tuple[ts.Functional, ts.Operator]]]:
    U = ts.uniform_grid((model.side,) * 2, dtype=dtype, device=device)
    G = ts.gradient(U, pad="symmetric")
    variation = model.weight * ts.group_l1(G.range)
    if model.name == "CT":
        R = rays_on(U)
        fit = 0.5 * ts.l2_squared(R.range).translated(model.data)
        return U.zero(), ts.nonnegativity(U), [(fit, R), (variation, G)]
    data = U.element(model.data)
    fit = 0.5 * ts.l2_squared(U).translated(data)
    if model.name == "TV":
        return data.copy(), fit, [(variation, G)]
    E = ts.symmetrized_gradient(G.range, method="backward", pad="symmetric")
    both = ts.product_space([U, G.range])
    u, v = (ts.component_projection(both, k) for k in (0, 1))
    return (
        both.element([data, 0]),
        ts.separable_sum([fit, ts.zero_functional(G.range)]),
        [(variation, G @ u - v), (2 * model.weight * ts.group_l1(E.range), E @ v)],
    )


def by_tenspace(model: Model, steps: Steps | None, device: str, dtype: str = "float32") -> Solve:
    def image_of(x: ts.Element) -> ts.Element:
        return x.part(0) if model.name == "TGV" else x

    def solve(iterations: int, look: Look) -> Any:
        x, f, terms = pieces(model, dtype, device)
        ts.pdhg(
            x,
            f,
            terms,
            tau=steps.tau if steps else None,
            sigma=[steps.sigma, steps.balance * steps.sigma][: len(terms)] if steps else None,
            primal_convexity=steps.convexity if steps else None,
            max_iterations=iterations,
            callback=(lambda iterate, _: look(image_of(iterate))) if look else None,
        )
        return image_of(x)

    return solve
