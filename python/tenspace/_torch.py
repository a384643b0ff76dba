"""Operators and functionals as PyTorch modules.

PyTorch's gradients are partial derivatives, so they come from conjugate transposes and are the same
under any weights.
"""

from collections.abc import Callable
from importlib import import_module
from math import prod
from typing import Any

from . import _core
from ._core import Element, Functional, Operator, TensorSpace
from ._weights import gram

torch: Any = import_module("torch")
Function: Any = torch.autograd.Function
Module: Any = torch.nn.Module
Tensor = Any


def batch_shape(x: Tensor, space: TensorSpace) -> tuple[int, ...]:
    if not torch.is_tensor(x) or x.dtype != getattr(torch, space.dtype):
        given = x.dtype if torch.is_tensor(x) else type(x).__name__
        raise TypeError(f"expected a tensor of {space.dtype}, got {given}")
    axes = x.ndim - space.ndim
    if axes < 0 or tuple(x.shape[axes:]) != space.shape:
        raise _core.ShapeError(
            f"expected a shape that ends with {space.shape}, got {tuple(x.shape)}"
        )
    if x.device.type != space.device:
        raise _core.DeviceError(f"expected a tensor on {space.device}, got one on {x.device}")
    return tuple(x.shape[:axes])


def items_of(x: Tensor, space: TensorSpace) -> list[Element]:
    """Shares a batch in one exchange, since each costs a synchronisation on a GPU."""
    count = prod(batch_shape(x, space))
    flat = x.detach().resolve_conj().resolve_neg().reshape(count, *space.shape)
    items = _core.power_space(space, count).element(flat, copy=False)
    return [items.part(k) for k in range(count)]


def for_each(
    work: Callable[..., object], to: TensorSpace, *inputs: tuple[Tensor, TensorSpace]
) -> Tensor:
    """Calls `work(*items, out)` for each item of the batch."""
    first, space = inputs[0]
    shape = (*batch_shape(first, space), *to.shape)
    out = first.new_empty(shape, dtype=getattr(torch, to.dtype))
    for arguments in zip(*(items_of(*given) for given in (*inputs, (out, to))), strict=True):
        work(*arguments)
    _core.synchronize()  # for PyTorch's stream, whichever that is
    return out


class Batched(Function):
    """A function of one tensor and one operator or functional."""

    @staticmethod
    def setup_context(context: Any, inputs: tuple[Tensor, Any], output: Tensor) -> None:
        x, context.own = inputs
        if not getattr(context.own, "is_linear", False):
            context.save_for_backward(x)

    @classmethod
    def vmap(cls, info: Any, axes: tuple[int, None], x: Tensor, own: Any) -> tuple[Tensor, int]:
        return cls.apply(x.movedim(axes[0], 0), own), 0


class Linear(Batched):
    @staticmethod
    def forward(x: Tensor, op: Operator) -> Tensor:
        return for_each(op, op.range, (x, op.domain))

    @staticmethod
    def backward(context: Any, y: Tensor) -> tuple[Tensor, None]:
        return Linear.apply(y, context.own.conj_transpose()), None

    @staticmethod
    def jvp(context: Any, step: Tensor, _: None) -> Tensor:
        return Linear.apply(step, context.own)


class FirstDerivative(Function):
    """Runs `work(*tensors)`. Without this, PyTorch would take its derivative for 0."""

    @staticmethod
    def forward(work: Callable[..., Tensor], *tensors: Tensor) -> Tensor:
        return work(*tensors)

    @staticmethod
    def setup_context(context: Any, inputs: Any, output: Tensor) -> None:
        pass

    @staticmethod
    def backward(context: Any, _: Tensor) -> None:
        raise NotImplementedError("only a linear operator has second derivatives")

    @classmethod
    def vmap(cls, info: Any, axes: Any, work: Any, *tensors: Tensor) -> tuple[Tensor, int]:
        batches = (
            x.expand(info.batch_size, *x.shape) if axis is None else x.movedim(axis, 0)
            for x, axis in zip(tensors, axes[1:], strict=True)
        )
        return cls.apply(work, *batches), 0


class Nonlinear(Batched):
    @staticmethod
    def forward(x: Tensor, op: Operator) -> Tensor:
        return for_each(op, op.range, (x, op.domain))

    @staticmethod
    def backward(context: Any, y: Tensor) -> tuple[Tensor, None]:
        op: Operator = context.own

        def pull_back(x: Element, given: Element, out: Element) -> None:
            op.derivative(x).conj_transpose()(given, out)

        def work(points: Tensor, vectors: Tensor) -> Tensor:
            return for_each(pull_back, op.domain, (points, op.domain), (vectors, op.range))

        return FirstDerivative.apply(work, *context.saved_tensors, y), None


class Value(Batched):
    @staticmethod
    def forward(x: Tensor, f: Functional) -> Tensor:
        values = [f(item) for item in items_of(x, f.space)]
        return x.real.new_tensor(values).reshape(batch_shape(x, f.space))

    @staticmethod
    def backward(context: Any, y: Tensor) -> tuple[Tensor, None]:
        f: Functional = context.own
        weigh = gram(f.space)

        def work(points: Tensor) -> Tensor:
            return for_each(lambda x, out: weigh(f.gradient(x), out), f.space, (points, f.space))

        partials = FirstDerivative.apply(work, *context.saved_tensors)
        return partials * y.reshape(y.shape + (1,) * f.space.ndim), None


class OperatorModule(Module):
    """Applies an operator to the last axes of a tensor."""

    def __init__(self, op: Operator) -> None:
        super().__init__()
        self.op = op

    def forward(self, x: Tensor) -> Tensor:
        return (Linear if self.op.is_linear else Nonlinear).apply(x, self.op)

    def extra_repr(self) -> str:
        return repr(self.op)


class FunctionalModule(Module):
    """Evaluates a functional on the last axes of a tensor."""

    def __init__(self, functional: Functional) -> None:
        super().__init__()
        self.functional = functional

    def forward(self, x: Tensor) -> Tensor:
        return Value.apply(x, self.functional)

    def extra_repr(self) -> str:
        return repr(self.functional)
