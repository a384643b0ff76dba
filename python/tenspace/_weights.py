"""The Gram matrix of a space, which turns a gradient into partial derivatives."""

from . import _core
from ._core import Operator, TensorSpace


def gram(space: TensorSpace) -> Operator:
    """x -> w x, for the weights w of the space."""
    if space.weight is not None:
        return _core.scaling(space, space.weight)
    return _core.multiplication(space, space.weights())
