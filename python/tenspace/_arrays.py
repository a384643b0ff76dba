"""What is left to the library that owns an array. None is imported before it is needed."""

from collections.abc import Iterable, Sequence
from importlib import import_module
from types import EllipsisType, ModuleType
from typing import Any, Protocol, SupportsIndex, TypeAlias

from ._core import Array, DeviceError, Element


class SupportsDLPack(Protocol):
    def __dlpack_device__(self) -> Any: ...


class SupportsArray(Protocol):
    def __array__(self) -> Any: ...


ArrayLike: TypeAlias = SupportsDLPack | SupportsArray | Sequence[Any] | complex
Subscript: TypeAlias = SupportsIndex | slice | EllipsisType
Subscripts: TypeAlias = Subscript | tuple[Subscript, ...]

KINDS = ("bool", "int", "float", "complex")
REFLECTED = {
    "add": "__radd__",
    "subtract": "__rsub__",
    "multiply": "__rmul__",
    "divide": "__rtruediv__",
}


def namespace_for(device: str) -> ModuleType:
    """NumPy, or for a GPU CuPy."""
    return import_module("numpy" if device == "cpu" else "cupy")


def as_numpy(array: Array, dtype: Any = None, copy: bool | None = None) -> Any:
    if array.device != "cpu":
        raise DeviceError(
            "these entries are on the GPU: share them with cupy.from_dlpack or torch.from_dlpack,"
            " or copy them with to('cpu')"
        )
    numpy = namespace_for("cpu")
    return numpy.array(numpy.from_dlpack(array), dtype=dtype, copy=copy)


def apply_ufunc(x: Element, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
    numpy = namespace_for("cpu")
    reflected = REFLECTED.get(ufunc.__name__)
    if reflected and method == "__call__" and not options and numpy.isscalar(inputs[0]):
        return getattr(x, reflected)(inputs[0])

    def plain(values: Iterable[Any]) -> tuple[Any, ...]:
        return tuple(as_numpy(own) if isinstance(own, Array) else own for own in values)

    if "out" in options:
        options["out"] = plain(options["out"])
    return getattr(ufunc, method)(*plain(inputs), **options)


def kind_of(dtype: str) -> int:
    return next((k for k, kind in enumerate(KINDS) if kind in dtype), len(KINDS))


def converted(values: Any, dtype: str, call: str) -> Any:
    """A copy that DLPack can share, on the same device. An empty `dtype` keeps the type."""
    if hasattr(values, "tocsr") or hasattr(values, "matvec"):
        raise TypeError(f"{call}: wrap a {type(values).__name__} with from_scipy or csr_from_scipy")
    is_torch = hasattr(values, "requires_grad")
    if is_torch and values.requires_grad:
        raise ValueError(
            f"{call}: this tensor requires a gradient; detach() it, or use an operator's to_torch()"
        )
    if not is_torch and not hasattr(values, "__cuda_array_interface__"):
        values = namespace_for("cpu").asarray(values)

    own = str(values.dtype).removeprefix("torch.") if is_torch else values.dtype.name
    dtype = dtype or ("float32" if own.endswith("float16") else own)
    is_mask_for_indices = (own, dtype) == ("bool", "int64")
    loses_values = kind_of(own) > kind_of("complex" if dtype == "bool" else dtype)
    if (loses_values or is_mask_for_indices or kind_of(own) == len(KINDS)) and all(values.shape):
        raise TypeError(f"{call}: cannot convert {own} to {dtype}")
    if kind_of(own) == kind_of(dtype) == kind_of("int") and own != dtype and all(values.shape):
        limits = namespace_for("cpu").iinfo(dtype)
        if int(values.min()) < limits.min or int(values.max()) > limits.max:
            raise OverflowError(f"{call}: some of these integers do not fit {dtype}")

    if is_torch:
        return values.to(getattr(import_module("torch"), dtype), copy=True)
    return values.astype(dtype)
