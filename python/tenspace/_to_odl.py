"""Our operators and functionals as ODL's."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from math import nan
from typing import Any

from . import _core
from ._core import Element, Functional, Operator, TensorSpace
from ._odl_spaces import entries_of, odl_element, space_from_odl, space_to_odl

odl: Any = import_module("odl")


def counterpart(space: TensorSpace, given: Any, impl: str | None) -> Any:
    if given is None:
        return space_to_odl(space, impl)
    if space_from_odl(given) != space:
        raise _core.SpaceError(f"to_odl: got ODL's {space_from_odl(given)} for the {space}")
    return given


class Map(odl.Operator):
    """Runs `function(x, out)` on ODL's elements. Those of product spaces are copied."""

    def __init__(
        self, function: Callable[..., Element], domain: Any, range: Any, linear: bool = False
    ) -> None:
        super().__init__(domain, range, linear=linear)
        self.function = function

    def _call(self, x: Any, out: Any = None) -> Any:
        if out is None:
            return odl_element(self.function(entries_of(x)), self.range)
        if isinstance(self.range, odl.ProductSpace):
            out.assign(self._call(x))
        else:
            self.function(entries_of(x), out.data)
        return None


class OdlOperator(Map):
    def __init__(self, op: Operator, domain: Any, range: Any) -> None:
        super().__init__(op, domain, range, op.is_linear)
        self.op = op

    @property
    def adjoint(self) -> "OdlOperator":
        return OdlOperator(self.op.adjoint(), self.range, self.domain)

    @property
    def inverse(self) -> "OdlOperator":
        return OdlOperator(self.op.inverse(), self.range, self.domain)

    def derivative(self, point: Any) -> "OdlOperator":
        if self.is_linear:
            return self
        at = self.op.derivative(entries_of(self.domain.element(point)))
        return OdlOperator(at, self.domain, self.range)

    def norm(self, estimate: bool = False, **options: Any) -> Any:
        if estimate or self.op.known_norm() is not None:
            return _core.operator_norm(self.op)
        return super().norm(**options)

    def __repr__(self) -> str:
        return f"{self.op!r}.to_odl()"


class OdlFunctional(odl.functionals.Functional):
    def __init__(self, f: Functional, space: Any) -> None:
        super().__init__(space)
        self.f = f

    def _call(self, x: Any) -> float:
        return self.f(entries_of(x))

    @property
    def grad_lipschitz(self) -> float:
        known = self.f.lipschitz()
        return nan if known is None else known

    @property
    def gradient(self) -> Map:
        return Map(self.f.gradient, self.domain, self.domain)

    @property
    def proximal(self) -> Callable[[Any], Map]:
        if not self.f.has_prox:
            raise NotImplementedError(f"{self} has no proximal")
        return lambda step: Map(partial(self.f.prox, step), self.domain, self.domain)

    @property
    def convex_conj(self) -> "OdlFunctional":
        return OdlFunctional(self.f.conjugate(), self.domain)

    def __repr__(self) -> str:
        return f"{self.f!r}.to_odl()"


def operator_to_odl(
    op: Operator, impl: str | None = None, *, domain: Any = None, range: Any = None
) -> OdlOperator:
    return OdlOperator(op, counterpart(op.domain, domain, impl), counterpart(op.range, range, impl))


def functional_to_odl(
    f: Functional, impl: str | None = None, *, space: Any = None
) -> OdlFunctional:
    return OdlFunctional(f, counterpart(f.space, space, impl))
