"""The problems of models.py as users of ODL, scikit-image and PyTorch would solve them.

Each function gives None where its package cannot do the problem in that way.
"""

from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from models import VIEWS, Look, Model, Solve, Steps, np


def odl_pieces(odl: Any, model: Model, balance: float) -> tuple[Any, Any, Any, Any]:
    half = model.side / 2
    U = odl.uniform_discr([-half] * 2, [half] * 2, (model.side,) * 2, dtype="float32")
    F = odl.functionals
    G = odl.Gradient(U, pad_mode="symmetric")
    variation = model.weight * F.GroupL1Norm(G.range)
    values = model.data.astype("float32")
    if model.name == "CT":
        tomo = import_module("odl.applications.tomo")
        step, bins = np.pi / VIEWS, values.shape[1]
        angles = odl.uniform_partition(-step / 2, np.pi - step / 2, VIEWS)
        geometry = tomo.Parallel2dGeometry(angles, odl.uniform_partition(-bins / 2, bins / 2, bins))
        R = tomo.RayTransform(U, geometry, impl="astra_cpu")
        # Its range has the weight 1, and its solver one sigma, so the operators are scaled.
        fit = 0.5 * F.L2NormSquared(R.range).translated(step**0.5 * values)
        variation = model.weight / balance**0.5 * F.GroupL1Norm(G.range)
        L = odl.BroadcastOperator(step**0.5 * R, balance**0.5 * G)
        return U.zero(), F.IndicatorNonnegativity(U), F.SeparableSum(fit, variation), L
    data = U.element(values)
    fit = 0.5 * F.L2NormSquared(U).translated(data)
    if model.name == "TV":
        return data.copy(), fit, variation, G

    # The entry above the diagonal stands for two, so it is scaled by √2.
    D = [odl.PartialDerivative(U, k, method="backward", pad_mode="symmetric") for k in (0, 1)]
    E = odl.ProductSpaceOperator([[D[0], 0], [0, D[1]], [0.5**0.5 * D[1], 0.5**0.5 * D[0]]])
    both = odl.ProductSpace(U, G.range)
    u, v = (odl.ComponentProjection(both, k) for k in (0, 1))
    return (
        both.element([data.copy(), G.range.zero()]),
        F.SeparableSum(fit, F.ZeroFunctional(G.range)),
        F.SeparableSum(variation, 2 * model.weight * F.GroupL1Norm(E.range)),
        odl.BroadcastOperator(G * u - v, E * v),
    )


def by_odl(model: Model, steps: Steps | None, device: str) -> Solve | None:
    # On a GPU, ODL 1.0 fails to estimate the norm of its own gradient.
    if not find_spec("odl") or device != "cpu" or (model.name == "CT" and not find_spec("astra")):
        return None
    odl = import_module("odl")

    def image_of(x: Any) -> Any:
        return (x[0] if model.name == "TGV" else x).data

    def solve(iterations: int, look: Look) -> Any:
        x, f, g, L = odl_pieces(odl, model, steps.balance if steps else 1)
        callback = (lambda iterate: look(image_of(iterate))) if look else None
        # ODL 1.0 fails on its own default steps, which are NumPy's floats.
        tau, sigma = (steps.tau, steps.sigma) if steps else map(float, odl.solvers.pdhg_stepsize(L))
        gamma = steps.convexity if steps and steps.convexity else None
        odl.solvers.pdhg(x, f, g, L, iterations, tau, sigma, gamma_primal=gamma, callback=callback)
        return image_of(x)

    return solve


def by_scikit_image(model: Model, steps: Steps | None, device: str) -> Solve | None:
    if not find_spec("skimage") or model.name != "TV" or steps or device != "cpu":
        return None
    denoise = import_module("skimage.restoration").denoise_tv_chambolle
    data = model.data.astype("float32")
    return lambda iterations, _: denoise(data, model.weight, eps=0, max_num_iter=iterations)


@cache
def compiled_step(name: str) -> Any:
    torch = import_module("torch")

    def padded(a: Any, axis: int, before: int, after: int) -> Any:
        return torch.nn.functional.pad(a, (0, 0) * (1 - axis) + (before, after))

    def difference(a: Any, axis: int, backward: int = 0) -> Any:
        return padded(a.diff(dim=axis), axis, backward, 1 - backward)

    def transposed(a: Any, axis: int, backward: int = 0) -> Any:
        return -padded(a.narrow(axis, backward, a.shape[axis] - 1), axis, 1, 1).diff(dim=axis)

    def projected(parts: list[Any], radius: float, weights: tuple[int, ...]) -> list[Any]:
        length = sum(w * part**2 for w, part in zip(weights, parts, strict=True)) ** 0.5
        return [part / (length / radius).clamp(min=1) for part in parts]

    def step(x: Any, bar: Any, y: Any, data: Any, weight: float, numbers: Any) -> Any:
        tau, sigma, theta = numbers
        slopes = [difference(bar[0], k) - (bar[1 + k] if name == "TGV" else 0) for k in (0, 1)]
        p = projected([y[k] + sigma * slopes[k] for k in (0, 1)], weight, (1, 1))
        new = [(x[0] + tau * (data - transposed(p[0], 0) - transposed(p[1], 1))) / (1 + tau)]
        if name == "TGV":
            shear = (difference(bar[1], 1, 1) + difference(bar[2], 0, 1)) / 2
            strain = difference(bar[1], 0, 1), difference(bar[2], 1, 1), shear
            q = projected([y[2 + k] + sigma * strain[k] for k in range(3)], 2 * weight, (1, 1, 2))
            forces = [transposed(q[k], k, 1) + transposed(q[2], 1 - k, 1) for k in (0, 1)]
            new += [x[1 + k] + tau * (p[k] - forces[k]) for k in (0, 1)]
            p += q
        return new, [a + theta * (a - b) for a, b in zip(new, x, strict=True)], p

    return torch.compile(step, dynamic=False)


def by_torch_compile(model: Model, steps: Steps | None, device: str) -> Solve | None:
    if not find_spec("torch") or model.name == "CT" or not steps:
        return None
    torch = import_module("torch")
    step = compiled_step(model.name)
    fields, duals = (2, 5) if model.name == "TGV" else (0, 2)

    def solve(iterations: int, look: Look) -> Any:
        tau, sigma, numbers = steps.tau, steps.sigma, []
        for _ in range(iterations):
            theta = (1 + 2 * steps.convexity * tau) ** -0.5
            numbers.append((tau, sigma, theta))
            tau, sigma = tau * theta, sigma / theta
        data = torch.tensor(model.data, dtype=torch.float32, device=device)
        x = [data.clone(), *(torch.zeros_like(data) for _ in range(fields))]
        bar, y = [a.clone() for a in x], [torch.zeros_like(data) for _ in range(duals)]
        for own in torch.tensor(numbers, dtype=torch.float32, device=device):
            x, bar, y = step(x, bar, y, data, model.weight, own)
            if look:
                look(x[0])
        return x[0]

    return solve
