"""ODL's operators and functionals as ours."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from . import _core
from ._core import Element, Functional, Operator, TensorSpace
from ._odl_spaces import entries_of, odl_element, space_from_odl
from ._weights import gram


def called(op: Any) -> Callable[[Element], Any]:
    return lambda x: entries_of(op(odl_element(x, op.domain)))


def if_implemented(owner: Any, name: str) -> Any:
    try:
        return getattr(owner, name)
    except NotImplementedError:
        return None


def operator_between(op: Any, domain: TensorSpace, range: TensorSpace) -> Operator:
    if not op.is_linear:
        return _core.nonlinear_operator(
            domain,
            range,
            called(op),
            lambda x: operator_between(op.derivative(odl_element(x, op.domain)), domain, range),
        )
    adjoint = if_implemented(op, "adjoint")
    if adjoint is None:
        return _core.linear_operator(domain, range, called(op))

    # With the weights taken out, our adjoint is ODL's.
    back = _core.linear_operator(range, domain, called(adjoint))
    return _core.linear_operator(
        domain, range, called(op), gram(domain) @ back @ gram(range).inverse()
    )


def functional_from_odl(f: Any) -> Functional:
    space = space_from_odl(f.domain)
    parts: dict[str, Any] = {"value": lambda x: complex(f(odl_element(x, f.domain))).real}
    if (proximal := if_implemented(f, "proximal")) is not None:
        parts["prox"] = lambda step, x: called(proximal(step))(x)
    if (gradient := if_implemented(f, "gradient")) is not None:
        parts["partial_derivatives"] = gram(space) @ _core.nonlinear_operator(
            space, space, called(gradient)
        )
    # Without a Lipschitz constant, solvers search for their step.
    return _core.custom_functional(space, **parts)


def from_odl(given: Any) -> Any:
    """Our counterpart of an ODL space, element, operator or functional.

    An element shares its entries, unless it is of a product space. An operator keeps ODL's
    adjoint, which `check_adjoint` can test.
    """
    odl = import_module("odl")
    if isinstance(given, odl.functionals.Functional):
        return functional_from_odl(given)
    if isinstance(given, odl.Operator):
        return operator_between(given, space_from_odl(given.domain), space_from_odl(given.range))
    if isinstance(given, odl.LinearSpace):
        return space_from_odl(given)
    if isinstance(getattr(given, "space", None), odl.LinearSpace):
        return space_from_odl(given.space).element(entries_of(given))
    raise TypeError(f"from_odl: expected an object of ODL, got {type(given).__name__}")
