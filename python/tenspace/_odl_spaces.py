"""Spaces and elements, to and from ODL's."""

from functools import reduce
from importlib import import_module
from math import ceil, inf, isclose, log10, prod
from typing import Any

from . import _core
from ._arrays import namespace_for
from ._core import Array, Element, TensorSpace


def shared_with(impl: str, values: Array) -> Any:
    if impl == "pytorch":
        return import_module("torch").from_dlpack(values)
    return namespace_for("cpu").asarray(values)


def weight_in(space: Any) -> Any:
    """The number or the array that weights an ODL space."""
    if not hasattr(space.weighting, "weight"):
        raise ValueError(f"from_odl: {space} has a weighting that is not diagonal")
    return space.weighting.weight


def cell_fractions(grid: TensorSpace, impl: str) -> Any:
    """How much of each node's cell lies in the box."""
    ones = [shared_with(impl, grid.coordinate(axis)) * 0 + 1 for axis in range(grid.ndim)]
    for along, (first, last) in zip(ones, grid.nodes_on_boundary, strict=True):
        along.reshape(-1)[0] /= 1 + first
        along.reshape(-1)[-1] /= 1 + last
    return reduce(lambda a, b: a * b, ones)


def space_from_odl(space: Any) -> TensorSpace:
    odl = import_module("odl")
    if not hasattr(space, "weighting"):
        raise TypeError(f"from_odl: {space} is not a space of arrays")
    weight = weight_in(space)
    is_constant = not getattr(weight, "shape", ())
    if space.exponent == inf and not (is_constant and weight == 1):
        raise ValueError("from_odl: ODL weights a maximum norm, and tenspace does not")
    if isinstance(space, odl.ProductSpace):
        own = _core.product_space([space_from_odl(part) for part in space])
    elif isinstance(space, odl.DiscretizedSpace) and space.is_uniform:
        own = _core.uniform_grid(
            space.min_pt,
            space.max_pt,
            space.shape,
            nodes_on_boundary=[
                (bool(first), bool(last)) for first, last in space.partition.nodes_on_bdry_byaxis
            ],
            dtype=space.dtype_identifier,
            device=space.device,
        )
        volume = prod(space.cell_sides)
        extremes = (weight,) if is_constant else (float(weight.min()), float(weight.max()))
        # Both halve the cells of nodes on the boundary, but ODL not where the weight is exactly 1.
        if space.exponent != inf and space.is_uniformly_weighted and own.weight is None:
            weight, is_constant = weight / cell_fractions(own, space.impl), False
        elif space.exponent == inf or all(isclose(w, volume, rel_tol=1e-12) for w in extremes):
            return own.with_exponent(space.exponent)
    else:
        own = TensorSpace(space.shape, dtype=space.dtype_identifier, device=space.device)
    weighted = own.with_weight(weight) if is_constant else own.with_weights(weight)
    return weighted.with_exponent(space.exponent)


def rounded(corner: list[float], grid: TensorSpace) -> list[float]:
    """Without the last digits, so that a corner such as 0.1 is the one that ODL is given."""
    sizes = [max(abs(a), abs(b)) for a, b in zip(grid.lower, grid.upper, strict=True)]
    return [round(x, 14 - ceil(log10(size))) + 0.0 for x, size in zip(corner, sizes, strict=True)]


def space_to_odl(space: TensorSpace, impl: str | None = None) -> Any:
    odl = import_module("odl")
    impl = impl or ("numpy" if space.device == "cpu" else "pytorch")
    if impl == "numpy" and space.device != "cpu":
        raise _core.DeviceError("to_odl: a space on the GPU needs impl='pytorch'")
    if space.has_custom_metric:
        raise ValueError("to_odl: a space with your own metric has no counterpart")
    is_weighted = space.exponent != inf  # ODL would weight a maximum norm too
    if space.is_product:
        weights = space.part_weights if is_weighted else [1.0]
        return odl.ProductSpace(
            *(space_to_odl(part, impl) for part in space.parts),
            weighting=weights[0] if len(set(weights)) == 1 else weights,
            exponent=space.exponent,
        )

    _, index = space.empty().__dlpack_device__()
    device = "cpu" if space.device == "cpu" else f"cuda:{index}"
    options = {"dtype": space.dtype, "impl": impl, "device": device, "exponent": space.exponent}
    weight = (space.weight or shared_with(impl, space.weights())) if is_weighted else 1.0
    if not space.is_grid:
        return odl.tensor_space(space.shape, weighting=weight, **options)

    box = rounded(space.lower, space), rounded(space.upper, space), space.shape
    options["nodes_on_bdry"] = space.nodes_on_boundary
    usual = odl.uniform_discr(*box, **options)
    if not is_weighted or space_from_odl(usual) == space:
        return usual
    if any(any(ends) for ends in space.nodes_on_boundary):
        weight = weight / cell_fractions(space, impl)
    return odl.uniform_discr(*box, weighting=weight, **options)


def odl_element(x: Element, space: Any) -> Any:
    """The element of an ODL space that shares the entries of x."""
    if x.space.is_product:
        return space.element([odl_element(*pair) for pair in zip(x, space, strict=True)])
    return space.element(shared_with(space.impl, x))


def element_to_odl(x: Element, impl: str | None = None) -> Any:
    return odl_element(x, space_to_odl(x.space, impl))


def entries_of(x: Any) -> Any:
    """The array of an ODL element, or for a product a list of those."""
    return [entries_of(part) for part in x.parts] if hasattr(x, "parts") else x.data
