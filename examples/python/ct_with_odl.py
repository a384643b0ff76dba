"""Sparse-view CT with total variation, by ODL's solver on our rays and by ours on ODL's gradient.

usage: ct_with_odl.py [ITERATIONS]
"""

import sys
from importlib import import_module

import tenspace as ts

odl = import_module("odl")

WEIGHT = 3e-5


def main(iterations: int) -> None:
    space = odl.uniform_discr([-1, -1], [1, 1], (64, 64), dtype="float32")
    images: ts.TensorSpace = ts.from_odl(space)
    rays = ts.ray_transform(images, ts.ParallelBeam(ts.even_angles(20)))
    truth = ts.from_odl(odl.phantom.shepp_logan(space, modified=True))
    data = rays(truth) + 0.005 * rays.range.normal(0)

    # In ODL's terms. Scaled by the pixel's size, the gradient has about the norm of the rays.
    pixel = images.cell_side(0)
    gradient = pixel * odl.Gradient(space)
    both = odl.BroadcastOperator(rays.to_odl(domain=space), gradient)
    fit = 0.5 * ts.l2_squared(rays.range).translated(data)
    terms = odl.functionals.SeparableSum(
        fit.to_odl(), WEIGHT / pixel * odl.functionals.GroupL1Norm(gradient.range)
    )
    step = 0.9 / ts.operator_norm(ts.from_odl(both))
    by_odl = space.zero()
    positive = odl.functionals.IndicatorNonnegativity(space)
    odl.solvers.pdhg(by_odl, positive, terms, both, iterations, tau=10 * step, sigma=step / 10)

    # In ours, which need no steps.
    own = images.zero()
    differences = ts.from_odl(odl.Gradient(space))
    variation = WEIGHT * ts.group_l1(differences.range)
    ts.pdhg(
        own,
        ts.nonnegativity(images),
        [(fit, rays), (variation, differences)],
        max_iterations=iterations,
    )

    fbp = ts.filtered_back_projection(rays, data)
    for name, result in [("FBP", fbp), ("ODL", ts.from_odl(by_odl)), ("tenspace", own)]:
        print(f"{name}: relative error {result.dist(truth) / truth.norm():.3f}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 300)
