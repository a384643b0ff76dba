"""To and from SciPy's sparse matrices and linear operators, or on a GPU CuPy's."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from . import _core
from ._arrays import namespace_for
from ._core import CsrMatrix, Element, Operator, TensorSpace


def sparse_module(device: str, suffix: str = "") -> Any:
    return import_module(("scipy" if device == "cpu" else "cupyx.scipy") + ".sparse" + suffix)


def device_of(given: Any) -> str:
    is_cupy = any(kind.__module__.startswith("cupy") for kind in type(given).__mro__)
    return "cuda" if is_cupy else "cpu"


def matrix_to_scipy(matrix: CsrMatrix) -> Any:
    arrays = namespace_for(matrix.device)
    sparse = sparse_module(matrix.device)
    parts = (matrix.values, matrix.column_indices, matrix.row_starts)
    kind = sparse.csr_array if matrix.device == "cpu" else sparse.csr_matrix
    return kind(tuple(arrays.from_dlpack(part).copy() for part in parts), shape=matrix.shape)


def csr_from_scipy(matrix: Any, *, dtype: object = None, device: object = None) -> CsrMatrix:
    """A copy of a sparse matrix of SciPy or CuPy, by default in its own type and on its device."""
    if not sparse_module(device_of(matrix)).issparse(matrix):
        raise TypeError(f"csr_from_scipy: expected a sparse matrix, got {type(matrix).__name__}")
    rows = matrix.tocsr()
    return _core.csr_from_arrays(
        rows.shape, rows.indptr, rows.indices, rows.data, dtype=dtype, device=device
    )


def operator_to_scipy(op: Operator) -> Any:
    if op.domain.dtype != op.range.dtype:
        raise TypeError(
            f"to_scipy: a map from {op.domain.dtype} to {op.range.dtype} has no matrix;"
            " make it on the domain's complex_space()"
        )
    if not op.is_linear:
        raise ValueError("to_scipy: this operator is not linear; take its derivative(x)")
    arrays = namespace_for(op.domain.device)

    def product_by(matrix: Operator) -> Callable[[Any], Any]:
        def product(x: Any) -> Any:
            if x.dtype.kind == "c" and matrix.domain.dtype.startswith("float"):
                return product(x.real) + 1j * product(x.imag)
            return arrays.from_dlpack(matrix(x.reshape(matrix.domain.shape))).ravel()

        return product

    return sparse_module(op.domain.device, ".linalg").LinearOperator(
        (op.range.size, op.domain.size),
        matvec=product_by(op),
        rmatvec=product_by(op.conj_transpose()),
        dtype=op.domain.dtype,
    )


def from_scipy(
    op: Any, domain: TensorSpace | None = None, range: TensorSpace | None = None
) -> Operator:
    """The operator of a LinearOperator or a sparse matrix of SciPy or CuPy.

    It acts on the flattened entries of the two spaces, which by default are Euclidean vectors.
    Its adjoint takes their weights into account.
    """
    device = device_of(op)
    is_matrix = sparse_module(device).issparse(op)
    if not is_matrix:
        op = sparse_module(device, ".linalg").aslinearoperator(op)
    rows, columns = op.shape
    if domain is None:
        dtype = op.dtype if op.dtype.kind in "fc" else "float64"
        domain = TensorSpace(columns, dtype=dtype, device=device)
    if range is None:
        is_square = rows == domain.size
        range = domain if is_square else TensorSpace(rows, dtype=domain.dtype, device=domain.device)
    if is_matrix:
        matrix = csr_from_scipy(op, dtype=domain.dtype, device=domain.device)
        return _core.matrix_operator(matrix, domain, range)

    if (range.size, domain.size) != (rows, columns):
        raise _core.ShapeError(
            f"from_scipy: an operator of shape {op.shape} cannot map {domain} to {range}"
        )
    if domain.device != device:
        raise _core.DeviceError(f"from_scipy: the operator is on {device}, but not the {domain}")
    arrays = namespace_for(device)

    def map_by(product: Callable[[Any], Any], to: TensorSpace) -> Callable[[Element], Any]:
        return lambda x: product(arrays.from_dlpack(x).ravel()).reshape(to.shape)

    return _core.linear_operator(
        domain, range, map_by(op.matvec, range), map_by(op.rmatvec, domain)
    )
