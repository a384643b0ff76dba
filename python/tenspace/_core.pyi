from collections.abc import Callable, Iterator, Mapping, Sequence
import os
from typing import Any, Literal, overload

import tenspace._arrays


class ShapeError(ValueError):
    """Shapes that do not fit together."""

class SpaceError(ValueError):
    """Spaces that do not fit together."""

class LinAlgError(ValueError):
    """A matrix that is singular."""

class DeviceError(RuntimeError):
    """Entries on another device, a missing GPU, or a failure of one."""

def _start() -> None: ...

def version() -> str:
    """The version of tenspace."""

def devices() -> dict[str, str]:
    """The devices of this build, each with a description."""

def synchronize() -> None:
    """Waits for the work that is queued on the GPU, as timing needs."""

def memory_usage(device: object = 'cpu') -> dict[str, int]:
    """The current_bytes, peak_bytes and cached_bytes of a device's pool."""

def set_memory_limit(bytes: int | None, device: object = 'cpu') -> None:
    """
    Caps a device's pool, beyond which an allocation raises MemoryError. None lifts the cap.
    """

def release_cached_memory() -> None:
    """
    Returns freed memory to the system, so that other libraries can have it.
    """

class _Claim:
    pass

class Array:
    """
    Entries without a space. `np.from_dlpack(a)`, `torch.from_dlpack(a)` and `cupy.from_dlpack(a)` share them.
    """

    @property
    def shape(self) -> tuple[int, ...]:
        """The extents."""

    @property
    def ndim(self) -> int:
        """The number of axes."""

    @property
    def size(self) -> int:
        """The number of entries."""

    @property
    def dtype(self) -> str:
        """NumPy's name of the entry type."""

    @property
    def device(self) -> str:
        """'cpu' or 'cuda'."""

    @property
    def is_writable(self) -> bool:
        """Whether it can be an output."""

    def __dlpack__(self, *, stream: Any = None, max_version: Any = None, dl_device: Any = None, copy: bool | None = None) -> Any: ...

    def __dlpack_device__(self) -> tuple[int, int]: ...

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        """Shares entries on the CPU with NumPy, and refuses those on a GPU."""

    def to(self, device: object) -> Array:
        """The entries on a device: shared if they are there, and else copied."""

    def __eq__(self, other: object | None) -> bool: ...

    def __bool__(self) -> bool: ...

    def __complex__(self) -> complex: ...

    def __float__(self) -> float: ...

    def __str__(self) -> str: ...

    def __repr__(self) -> str: ...

class TensorSpace:
    """
    The arrays of one shape, dtype and device, with weights w that give the inner product sum(w * x * conj(y)).
    """

    def __init__(self, shape: Sequence[int] | int, *, dtype: object = 'float64', device: object = 'cpu') -> None:
        """The Euclidean space: weight 1 and exponent 2."""

    def __copy__(self) -> TensorSpace: ...

    def __deepcopy__(self, memo: object) -> TensorSpace: ...

    __array_ufunc__: None = None

    def to_odl(self, impl: str | None = None) -> Any:
        """
        The equal ODL space. `impl` is 'numpy', by default on the CPU, or 'pytorch'.
        """

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of an element."""

    @property
    def ndim(self) -> int:
        """The number of axes."""

    @property
    def size(self) -> int:
        """The number of entries."""

    @property
    def dtype(self) -> str:
        """NumPy's name of the entry type."""

    @property
    def device(self) -> str:
        """'cpu' or 'cuda'."""

    @property
    def exponent(self) -> float:
        """The p of the norm."""

    @property
    def weight(self) -> float | None:
        """The weight of all entries, or None if it varies."""

    @property
    def has_custom_metric(self) -> bool:
        """Whether a function of yours stands for the weights."""

    @property
    def is_product(self) -> bool:
        """Whether it has parts."""

    @property
    def is_power(self) -> bool:
        """Whether it is a product of equal spaces."""

    @property
    def parts(self) -> list[TensorSpace]:
        """The components of a product."""

    @property
    def part_weights(self) -> list[float]:
        """The weights of the components of a product."""

    @property
    def is_grid(self) -> bool:
        """Whether its entries lie at nodes."""

    @property
    def lower(self) -> list[float]:
        """The corner of a grid's box at its first node."""

    @property
    def upper(self) -> list[float]:
        """The corner of a grid's box at its last node."""

    @property
    def nodes_on_boundary(self) -> list[tuple[bool, bool]]:
        """
        For each axis of a grid, whether its first and its last node lie on the boundary.
        """

    def __eq__(self, other: object | None) -> bool: ...

    def __hash__(self) -> int: ...

    def __contains__(self, x: object | None) -> bool: ...

    def __repr__(self) -> str: ...

    def part(self, index: int) -> TensorSpace:
        """One component of a product."""

    def weights(self) -> Array:
        """A new array with the weight of every entry."""

    def cell_side(self, axis: int) -> float:
        """The spacing of a grid along an axis."""

    def nodes(self, axis: int) -> Array:
        """The coordinates of a grid's nodes along an axis."""

    def coordinate(self, axis: int) -> Array:
        """The nodes along an axis, shaped to broadcast over the grid."""

    def with_weight(self, weight: float) -> TensorSpace:
        """
        This space with one weight for all entries, in place of the present ones.
        """

    def with_weights(self, weights: tenspace._arrays.ArrayLike) -> TensorSpace:
        """
        This space with a copy of a weight for each entry, or on a product for each part.
        """

    def with_axis_weights(self, weights: Sequence[Sequence[float] | float]) -> TensorSpace:
        """
        This space with the product of one factor for each axis: a number, or a list.
        """

    def with_exponent(self, p: float) -> TensorSpace:
        """This space with the p-norm."""

    def with_inner(self, inner: Callable[[Array, Array], complex]) -> TensorSpace:
        """
        This space with the inner product `inner(x, y)` in place of the weights.
        """

    def with_norm(self, norm: Callable[[Array], float]) -> TensorSpace:
        """This space with the norm `norm(x)` in place of the weights."""

    def with_dist(self, dist: Callable[[Array, Array], float]) -> TensorSpace:
        """This space with the distance `dist(x, y)` in place of the weights."""

    def astype(self, dtype: object) -> TensorSpace:
        """This space with another floating type."""

    def real_space(self) -> TensorSpace:
        """This space with real entries of its precision."""

    def complex_space(self) -> TensorSpace:
        """This space with complex entries of its precision."""

    def empty(self) -> Element:
        """A new element whose entries are not set."""

    def zero(self) -> Element:
        """A new element of 0s."""

    def one(self) -> Element:
        """A new element of 1s."""

    def normal(self, seed: int) -> Element:
        """
        A new element of standard normal entries, which are the same on every device.
        """

    def element(self, values: tenspace._arrays.ArrayLike, *, copy: bool | None = None) -> Element:
        """
        An element with these values: an array, a list of parts or a number.

        An array of the space's dtype and device is shared. Another is converted or uploaded, unless `copy` is False. Nothing is downloaded.
        """

@overload
def uniform_grid(shape: Sequence[int] | int, *, dtype: object = 'float64', device: object = 'cpu') -> TensorSpace:
    """The grid of unit cells from the origin: the pixels of an image."""

@overload
def uniform_grid(lower: Sequence[float] | tenspace._arrays.SupportsArray | float, upper: Sequence[float] | tenspace._arrays.SupportsArray | float, shape: Sequence[int] | int, *, nodes_on_boundary: bool | Sequence[bool | tuple[bool, bool]] = False, dtype: object = 'float64', device: object = 'cpu') -> TensorSpace:
    """
    Functions on the box between two corners. Each weight is its cell's volume, so sums are integrals.
    """

def power_space(space: TensorSpace, counts: Sequence[int] | int) -> TensorSpace:
    """A power of a space, with the indices of the components first."""

def product_space(spaces: Sequence[TensorSpace]) -> TensorSpace:
    """
    The Cartesian product. An element of unequal spaces is one vector, with its parts end to end.
    """

class Element(Array):
    """An array together with its space. `space.element(values)` makes one."""

    def __repr__(self) -> str: ...

    def to_odl(self, impl: str | None = None) -> Any:
        """The element of `space.to_odl(impl)` that shares these entries."""

    @property
    def space(self) -> TensorSpace:
        """The space that it belongs to."""

    @property
    def real(self) -> Element:
        """A view of the real parts."""

    @real.setter
    def real(self, arg: tenspace._arrays.ArrayLike, /) -> None: ...

    @property
    def imag(self) -> Element:
        """A view of the imaginary parts."""

    @imag.setter
    def imag(self, arg: tenspace._arrays.ArrayLike, /) -> None: ...

    def __len__(self) -> int: ...

    def __iter__(self) -> Iterator[Element]: ...

    def part(self, index: int) -> Element:
        """A view of one component, in a product."""

    def __getitem__(self, arg: tenspace._arrays.Subscripts, /) -> Any:
        """
        A number, or else a view in the space that has the weights and nodes of those entries.
        """

    def __setitem__(self, arg0: tenspace._arrays.Subscripts, arg1: tenspace._arrays.ArrayLike, /) -> None: ...

    def assign(self, values: tenspace._arrays.ArrayLike) -> None:
        """
        Sets the entries to values that broadcast. Those on the CPU are uploaded.
        """

    def copy(self) -> Element:
        """A new element with the same space and values."""

    def __copy__(self) -> Element: ...

    def __deepcopy__(self, memo: object) -> Element: ...

    def astype(self, dtype: object) -> Element:
        """A copy in another floating type."""

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        """
        NumPy's functions give its own arrays, but arithmetic with its scalars gives an element.
        """

    def __add__(self, arg: tenspace._arrays.ArrayLike, /) -> Element: ...

    def __iadd__(self, arg: tenspace._arrays.ArrayLike, /) -> Element: ...

    def __radd__(self, arg: tenspace._arrays.ArrayLike, /) -> Element: ...

    def __sub__(self, arg: tenspace._arrays.ArrayLike, /) -> Element: ...

    def __isub__(self, arg: tenspace._arrays.ArrayLike, /) -> Element: ...

    def __rsub__(self, arg: tenspace._arrays.ArrayLike, /) -> Element: ...

    def __mul__(self, arg: tenspace._arrays.ArrayLike, /) -> Element: ...

    def __imul__(self, arg: tenspace._arrays.ArrayLike, /) -> Element: ...

    def __rmul__(self, arg: tenspace._arrays.ArrayLike, /) -> Element: ...

    def __truediv__(self, arg: tenspace._arrays.ArrayLike, /) -> Element: ...

    def __itruediv__(self, arg: tenspace._arrays.ArrayLike, /) -> Element: ...

    def __rtruediv__(self, arg: tenspace._arrays.ArrayLike, /) -> Element: ...

    def __pow__(self, arg: tenspace._arrays.ArrayLike, /) -> Element: ...

    def __ipow__(self, arg: tenspace._arrays.ArrayLike, /) -> Element: ...

    def __pos__(self) -> Element: ...

    def __neg__(self) -> Element: ...

    def __abs__(self) -> Element: ...

    def conj(self) -> Element:
        """The complex conjugate, in a new element."""

    def norm(self) -> float:
        """The norm in the element's space."""

    def dist(self, y: tenspace._arrays.ArrayLike) -> float:
        """The norm of the difference, without a temporary."""

    def inner(self, y: tenspace._arrays.ArrayLike) -> Any:
        """The weighted inner product, in which y is conjugated."""

def norm(x: Element) -> float:
    """The norm in the element's space."""

def dist(x: Element, y: tenspace._arrays.ArrayLike) -> float:
    """The norm of the difference, without a temporary."""

def inner(x: Element, y: tenspace._arrays.ArrayLike) -> Any:
    """The weighted inner product, in which y is conjugated."""

def lincomb(a: complex, x: Element, b: complex, y: tenspace._arrays.ArrayLike, out: tenspace._arrays.ArrayLike | None = None) -> Element:
    """a x + b y in one pass. The three may overlap."""

class CsrMatrix:
    """
    A sparse matrix in compressed rows. The `csr_from_` functions make one.
    """

    @property
    def shape(self) -> tuple[int, ...]:
        """The rows and the columns."""

    @property
    def nnz(self) -> int:
        """The number of stored entries."""

    @property
    def dtype(self) -> str:
        """NumPy's name of the entry type."""

    @property
    def device(self) -> str:
        """'cpu' or 'cuda'."""

    @property
    def values(self) -> Array:
        """
        The stored entries, by row and then by column. Writing them changes the matrix.
        """

    @property
    def row_starts(self) -> Array:
        """A copy of where each row starts in `values`, and of their number."""

    @property
    def column_indices(self) -> Array:
        """A copy of the column of each stored entry."""

    def __repr__(self) -> str: ...

    def with_values(self, values: tenspace._arrays.ArrayLike) -> CsrMatrix:
        """A matrix with this pattern and a copy of other values."""

    def transpose(self) -> CsrMatrix:
        """The transpose, as a new matrix."""

    @property
    def T(self) -> CsrMatrix:
        """`transpose()`."""

    def rows(self, start: int | None, stop: int | None, step: int = 1) -> CsrMatrix:
        """A copy of a slice of the rows."""

    def diagonal(self, offset: int = 0) -> Array:
        """A copy of the diagonal that lies `offset` above the main one."""

    def to_dense(self) -> Array:
        """All entries, in a new array."""

    def to(self, device: object) -> CsrMatrix:
        """A copy on a device."""

    def to_scipy(self) -> Any:
        """A copy as SciPy's `csr_array`, or on a GPU as CuPy's `csr_matrix`."""

    __array_ufunc__: None = None

    def __add__(self, arg: CsrMatrix, /) -> CsrMatrix: ...

    def __sub__(self, arg: CsrMatrix, /) -> CsrMatrix: ...

    def __neg__(self) -> CsrMatrix: ...

    def __mul__(self, arg: complex, /) -> CsrMatrix: ...

    def __rmul__(self, arg: complex, /) -> CsrMatrix: ...

    def __truediv__(self, arg: complex, /) -> CsrMatrix: ...

    @overload
    def __matmul__(self, arg: CsrMatrix, /) -> CsrMatrix: ...

    @overload
    def __matmul__(self, arg: tenspace._arrays.ArrayLike, /) -> Array: ...

    def __rmatmul__(self, arg: tenspace._arrays.ArrayLike, /) -> Array: ...

def csr_from_triplets(shape: Sequence[int] | int, rows: tenspace._arrays.ArrayLike, columns: tenspace._arrays.ArrayLike, values: tenspace._arrays.ArrayLike, *, dtype: object | None = None, device: object | None = None) -> CsrMatrix:
    """
    The matrix with values[k] at (rows[k], columns[k]). Duplicates are summed.
    """

def csr_from_arrays(shape: Sequence[int] | int, row_starts: tenspace._arrays.ArrayLike, columns: tenspace._arrays.ArrayLike, values: tenspace._arrays.ArrayLike, *, dtype: object | None = None, device: object | None = None) -> CsrMatrix:
    """A copy of the three arrays of a CSR matrix."""

def csr_from_dense(dense: tenspace._arrays.ArrayLike, *, dtype: object | None = None, device: object | None = None) -> CsrMatrix:
    """A copy of the entries of a matrix that are not 0."""

def csr_from_diagonal(values: tenspace._arrays.ArrayLike, *, dtype: object | None = None, device: object | None = None) -> CsrMatrix:
    """The square matrix with a copy of a vector on its diagonal."""

def solve_triangular(a: CsrMatrix, b: tenspace._arrays.ArrayLike, *, lower: bool = False, unit_diagonal: bool = False, op: Literal['none', 'transpose', 'conj_transpose'] = 'none') -> Array:
    """
    Solves op(a) x = b by substitution, for one triangle of a sparse matrix.
    """

class Operator:
    """
    A map between two spaces, linear or not. `A @ B` composes, and `A.H` is the adjoint.
    """

    def __copy__(self) -> Operator: ...

    def __deepcopy__(self, memo: object) -> Operator: ...

    __array_ufunc__: None = None

    @property
    def domain(self) -> TensorSpace:
        """The space of its arguments."""

    @property
    def range(self) -> TensorSpace:
        """The space of its values."""

    @property
    def is_linear(self) -> bool:
        """Whether it is linear over the real numbers."""

    @property
    def is_affine(self) -> bool:
        """Whether it is known to be linear up to a constant."""

    @property
    def H(self) -> Operator:
        """`adjoint()`."""

    def __repr__(self) -> str: ...

    def __call__(self, x: tenspace._arrays.ArrayLike, out: tenspace._arrays.ArrayLike | None = None, *, alpha: complex = 1, beta: complex = 0) -> Element:
        """
        alpha A(x) + beta out, in `out` or in a new element. `out` may overlap x.
        """

    def adjoint(self) -> Operator:
        """The adjoint in the weighted inner products of the two spaces."""

    def conj_transpose(self) -> Operator:
        """
        The conjugate transpose of its matrix. Unlike the adjoint, it ignores the weights.
        """

    def inverse(self) -> Operator:
        """The inverse. Raises ValueError where it has no closed form."""

    def derivative(self, x: tenspace._arrays.ArrayLike) -> Operator:
        """The derivative at x, a linear operator."""

    def known_norm(self) -> float | None:
        """The operator norm if it has a closed form, and else None."""

    def __mul__(self, arg: complex | Operator, /) -> Operator: ...

    @overload
    def __matmul__(self, arg: Operator, /) -> Operator:
        """The composition."""

    @overload
    def __matmul__(self, arg: tenspace._arrays.ArrayLike, /) -> Element:
        """A(x)."""

    @overload
    def __add__(self, arg: Operator, /) -> Operator: ...

    @overload
    def __add__(self, arg: tenspace._arrays.ArrayLike, /) -> Operator:
        """x -> A(x) + v."""

    @overload
    def __sub__(self, arg: Operator, /) -> Operator: ...

    @overload
    def __sub__(self, arg: tenspace._arrays.ArrayLike, /) -> Operator:
        """x -> A(x) - v."""

    def __radd__(self, arg: tenspace._arrays.ArrayLike, /) -> Operator: ...

    def __rsub__(self, arg: tenspace._arrays.ArrayLike, /) -> Operator: ...

    def __neg__(self) -> Operator: ...

    def __truediv__(self, arg: complex, /) -> Operator: ...

    def __rmul__(self, arg: tenspace._arrays.ArrayLike, /) -> Operator:
        """x -> v A(x), for a number or entry by entry."""

    def to_scipy(self) -> Any:
        """
        Its matrix on flat vectors, without the weights: SciPy's LinearOperator, or on a GPU CuPy's.
        """

    def to_odl(self, impl: str | None = None, *, domain: Any = None, range: Any = None) -> Any:
        """
        An odl.Operator between `domain.to_odl(impl)` and `range.to_odl(impl)`, or the equal ODL spaces that are given.
        """

    def to_torch(self) -> Any:
        """A torch.nn.Module, whose input may have batch axes in front."""

class CheckResult:
    """The outcome of a check, which is true if it passed."""

    @property
    def error(self) -> float:
        """The largest relative error of the trials."""

    @property
    def tolerance(self) -> float:
        """The most that passes."""

    def __bool__(self) -> bool: ...

    def __repr__(self) -> str: ...

def check_adjoint(op: Operator, *, trials: int = 3, tolerance: float | None = None, seed: int = 0) -> CheckResult:
    """
    The dot-product test: whether <A x, y> = <x, A.H y> for random x and y.
    """

@overload
def check_derivative(op: Operator, x: tenspace._arrays.ArrayLike, *, trials: int = 3, tolerance: float | None = None, seed: int = 0) -> CheckResult:
    """
    Whether an operator's derivative agrees with central differences around x.
    """

@overload
def check_derivative(f: Functional, x: tenspace._arrays.ArrayLike, *, trials: int = 3, tolerance: float | None = None, seed: int = 0) -> CheckResult:
    """
    Whether a functional's gradient agrees with central differences around x.
    """

def operator_norm(op: Operator, *, max_applications: int = 100, tolerance: float = 1e-05, seed: int = 0) -> float:
    """
    The operator norm: exact where it has a closed form, and else an estimate from below.
    """

def partial_derivative(space: TensorSpace, axis: int, *, method: Literal['forward', 'backward', 'central', 'staggered'] = 'forward', pad: Literal['constant', 'edge', 'symmetric', 'reflect', 'periodic', 'order0', 'order1', 'order2', 'order0_adjoint', 'order1_adjoint', 'order2_adjoint', 'symmetric_adjoint'] = 'constant', pad_value: float = 0, channel_weights: Sequence[float] | tenspace._arrays.SupportsArray | None = None) -> Operator:
    """The finite difference along an axis."""

def gradient(space: TensorSpace, range: TensorSpace | None = None, *, method: Literal['forward', 'backward', 'central', 'staggered'] = 'forward', pad: Literal['constant', 'edge', 'symmetric', 'reflect', 'periodic', 'order0', 'order1', 'order2', 'order0_adjoint', 'order1_adjoint', 'order2_adjoint', 'symmetric_adjoint'] = 'constant', pad_value: float = 0, channel_weights: Sequence[float] | tenspace._arrays.SupportsArray | None = None) -> Operator:
    """The finite differences along every axis, into a power space."""

def divergence(space: TensorSpace, range: TensorSpace | None = None, *, method: Literal['forward', 'backward', 'central', 'staggered'] = 'forward', pad: Literal['constant', 'edge', 'symmetric', 'reflect', 'periodic', 'order0', 'order1', 'order2', 'order0_adjoint', 'order1_adjoint', 'order2_adjoint', 'symmetric_adjoint'] = 'constant', pad_value: float = 0, channel_weights: Sequence[float] | tenspace._arrays.SupportsArray | None = None) -> Operator:
    """
    The sum of the differences of a vector field. For minus the adjoint of a gradient, take its `H`.
    """

def symmetrized_gradient(space: TensorSpace, *, method: Literal['forward', 'backward', 'central', 'staggered'] = 'forward', pad: Literal['constant', 'edge', 'symmetric', 'reflect', 'periodic', 'order0', 'order1', 'order2', 'order0_adjoint', 'order1_adjoint', 'order2_adjoint', 'symmetric_adjoint'] = 'constant', pad_value: float = 0, channel_weights: Sequence[float] | tenspace._arrays.SupportsArray | None = None) -> Operator:
    """
    The strain of a vector field: the diagonal, and then the entries above it.
    """

@overload
def laplacian(space: TensorSpace, *, pad: Literal['constant', 'edge', 'symmetric', 'reflect', 'periodic', 'order0', 'order1', 'order2', 'order0_adjoint', 'order1_adjoint', 'order2_adjoint', 'symmetric_adjoint'] = 'constant', pad_value: float = 0, boundary: Literal['padded', 'second_order', 'curvature'] = 'padded') -> Operator:
    """The sum of the second differences along the axes."""

@overload
def laplacian(space: TensorSpace, boundaries: BoundaryCondition | Sequence[BoundaryCondition | tuple[BoundaryCondition, BoundaryCondition]]) -> Operator:
    """`diffusion` with k = 1."""

def stencil_operator(space: TensorSpace, terms: Mapping[Sequence[int] | int, tenspace._arrays.ArrayLike], *, pad: Literal['constant', 'edge', 'symmetric', 'reflect', 'periodic', 'order0', 'order1', 'order2', 'order0_adjoint', 'order1_adjoint', 'order2_adjoint', 'symmetric_adjoint'] = 'constant') -> Operator:
    """
    x -> the sum of c[i] x[i + offset], as in `{(0, 1): c, (0, 0): -1}`. Each c is a number or an array.
    """

def identity(space: TensorSpace) -> Operator:
    """x -> x."""

def scaling(space: TensorSpace, factor: complex) -> Operator:
    """x -> factor x."""

def zero_operator(domain: TensorSpace, range: TensorSpace) -> Operator:
    """x -> 0."""

@overload
def multiplication(space: TensorSpace, factors: tenspace._arrays.ArrayLike) -> Operator:
    """
    x -> factors x. They broadcast, and are shared. With one more axis in front, the range is that power of the space.
    """

@overload
def multiplication(factors: Element) -> Operator:
    """x -> factors x, in the factors' own space."""

def real_part(space: TensorSpace) -> Operator:
    """z -> Re z."""

def imag_part(space: TensorSpace) -> Operator:
    """z -> Im z."""

def complex_embedding(space: TensorSpace) -> Operator:
    """x -> x + 0i."""

def pointwise_inner(field: Element, *, weights: Sequence[float] | tenspace._arrays.SupportsArray | None = None) -> Operator:
    """v -> the weighted sum of v_j conj(field_j) at each point."""

def pointwise_sum(space: TensorSpace, *, weights: Sequence[float] | tenspace._arrays.SupportsArray | None = None) -> Operator:
    """v -> the weighted sum of its components at each point."""

def block_operator(rows: Sequence[Sequence[Operator | None]], *, domain: TensorSpace | None = None, range: TensorSpace | None = None) -> Operator:
    """
    y_i = the sum of A_ij(x_j), where None stands for 0. By default the spaces are unweighted products.
    """

def block_column(operators: Sequence[Operator]) -> Operator:
    """x -> (A_0(x), A_1(x), ...)."""

def block_row(operators: Sequence[Operator]) -> Operator:
    """(x_0, x_1, ...) -> the sum of A_j(x_j)."""

def block_diagonal(operators: Sequence[Operator]) -> Operator:
    """(x_0, x_1, ...) -> (A_0(x_0), A_1(x_1), ...)."""

def component_projection(product: TensorSpace, index: int) -> Operator:
    """x -> one of its parts."""

def entrywise_product(a: Operator, b: Operator) -> Operator:
    """x -> A(x) B(x), entry by entry."""

def with_inverse(op: Operator, inverse: Operator) -> Operator:
    """A copy of an operator whose `inverse()` is that one."""

def matrix_operator(matrix: CsrMatrix | tenspace._arrays.ArrayLike, domain: TensorSpace, range: TensorSpace, *, axis: int | None = None) -> Operator:
    """
    x -> M x, on all entries as one vector or along an axis. The matrix is shared.
    """

def right_multiplication(matrix: tenspace._arrays.ArrayLike, domain: TensorSpace, range: TensorSpace | None = None) -> Operator:
    """X -> X A, on the last two axes."""

def sampling(domain: TensorSpace, positions: tenspace._arrays.ArrayLike, *, range: TensorSpace | None = None) -> Operator:
    """x -> its entries at these row-major positions, which may repeat."""

def indexed_multiplication(matrices: tenspace._arrays.ArrayLike, columns: tenspace._arrays.ArrayLike, domain: TensorSpace, range: TensorSpace | None = None) -> Operator:
    """
    x -> y, with y[j, i, m] = minus the sum over l of matrices[j, m, l] x[i, columns[j, l]].
    """

def linear_operator(domain: TensorSpace, range: TensorSpace, forward: Callable[[Element], tenspace._arrays.ArrayLike], conj_transpose: Callable[[Element], tenspace._arrays.ArrayLike] | None = None) -> Operator:
    """
    A linear operator from functions that return M x and the unweighted M^H y.

    The library applies the spaces' weights, which makes the adjoint exact.
    """

def nonlinear_operator(domain: TensorSpace, range: TensorSpace, forward: Callable[[Element], tenspace._arrays.ArrayLike], derivative: Callable[[Element], Operator] | None = None) -> Operator:
    """
    An operator from a function that returns A(x), and one that returns its derivative as a linear Operator.
    """

def convolution(space: TensorSpace, kernel: tenspace._arrays.ArrayLike, *, pad: Literal['constant', 'edge', 'symmetric', 'reflect', 'periodic', 'order0', 'order1', 'order2', 'order0_adjoint', 'order1_adjoint', 'order2_adjoint', 'symmetric_adjoint'] = 'constant', method: Literal['automatic', 'direct', 'fft'] = 'automatic') -> Operator:
    """
    The discrete convolution along the last axes, centred at half the kernel's shape. The kernel is copied.
    """

def separable_convolution(space: TensorSpace, kernels: Sequence[tenspace._arrays.ArrayLike], *, pad: Literal['constant', 'edge', 'symmetric', 'reflect', 'periodic', 'order0', 'order1', 'order2', 'order0_adjoint', 'order1_adjoint', 'order2_adjoint', 'symmetric_adjoint'] = 'constant', method: Literal['automatic', 'direct', 'fft'] = 'automatic') -> Operator:
    """
    The convolution with the outer product of one vector for each of the last axes.
    """

def resizing(domain: TensorSpace, range: TensorSpace | Sequence[int] | int, *, pad: Literal['constant', 'edge', 'symmetric', 'reflect', 'periodic', 'order0', 'order1', 'order2', 'order0_adjoint', 'order1_adjoint', 'order2_adjoint', 'symmetric_adjoint'] = 'constant', offset: Sequence[int] | int | None = None) -> Operator:
    """
    Pads or crops each axis to the extent that it has in `range`, which is a space or a shape.
    """

def discrete_fourier_transform(domain: TensorSpace, *, axes: Sequence[int] | int | None = None, sign: Literal['minus', 'plus'] = 'minus', half_complex: bool = False) -> Operator:
    """
    The unscaled DFT, as `numpy.fft.fftn` or, with `half_complex`, `rfftn`.
    """

def centred_fourier_transform(domain: TensorSpace, *, axes: Sequence[int] | int | None = None) -> Operator:
    """The centred, unitary DFT of MRI."""

def fourier_transform(domain: TensorSpace, *, axes: Sequence[int] | int | None = None, sign: Literal['minus', 'plus'] = 'minus', half_complex: bool | None = None, shifted: Sequence[bool] | bool = True) -> Operator:
    """
    The continuous, unitary Fourier transform on a grid, into the grid of the frequencies.
    """

@overload
def entrywise_operator(space: TensorSpace, function: str) -> Operator:
    """
    x -> function(x), for 'square', 'reciprocal', 'sqrt', 'exp', 'expm1', 'log', 'log1p', 'sin', 'cos' or 'tanh'.
    """

@overload
def entrywise_operator(space: TensorSpace, function: Callable[[Element], tenspace._arrays.ArrayLike], derivative: Callable[[Element], tenspace._arrays.ArrayLike]) -> Operator:
    """
    x -> function(x), for functions of whole arrays that act entry by entry, such as `np.cbrt`.
    """

def power_operator(space: TensorSpace, exponent: float) -> Operator:
    """x -> x ** exponent."""

def modulus(space: TensorSpace) -> Operator:
    """x -> abs(x). At 0 its derivative is taken as 0."""

def pointwise_norm(space: TensorSpace, *, exponent: float | None = None, weights: Sequence[float] | tenspace._arrays.SupportsArray | None = None) -> Operator:
    """v -> the weighted norm of its components at each point."""

class BoundaryCondition:
    """The condition on one face of a grid's box."""

    def __repr__(self) -> str: ...

def periodic() -> BoundaryCondition:
    """The face is joined to the opposite one."""

def dirichlet(value: tenspace._arrays.ArrayLike = 0) -> BoundaryCondition:
    """
    u = value on the face. An array has the face's shape, or broadcasts to the space's.
    """

def neumann(flux: tenspace._arrays.ArrayLike = 0) -> BoundaryCondition:
    """k du/dn = flux on the face, along the outward normal."""

def robin(alpha: tenspace._arrays.ArrayLike, value: tenspace._arrays.ArrayLike = 0) -> BoundaryCondition:
    """k du/dn + alpha u = value on the face."""

def diffusion(space: TensorSpace, k: tenspace._arrays.ArrayLike, boundaries: BoundaryCondition | Sequence[BoundaryCondition | tuple[BoundaryCondition, BoundaryCondition]]) -> Operator:
    """
    u -> div(k grad u) by finite volumes.

    `boundaries` is one condition, or a list with one or a pair (lower, upper) for each axis.
    """

def fast_poisson(space: TensorSpace, boundaries: Literal['constant', 'edge', 'symmetric', 'reflect', 'periodic', 'order0', 'order1', 'order2', 'order0_adjoint', 'order1_adjoint', 'order2_adjoint', 'symmetric_adjoint'] | BoundaryCondition | Sequence[BoundaryCondition | tuple[BoundaryCondition, BoundaryCondition]], shift: complex = 0) -> Operator:
    """
    The inverse of shift - laplacian, by fast transforms, for boundary conditions or a pad mode.
    """

def csr_from_operator(op: Operator) -> CsrMatrix:
    """The sparse matrix of a local operator, without the weights."""

@overload
def jacobi(a: Operator | CsrMatrix) -> Operator:
    """Division by the diagonal of a sparse matrix or a local operator."""

@overload
def jacobi(a: tenspace._arrays.ArrayLike) -> Operator:
    """Division by the diagonal of a dense matrix."""

def ilu0(a: Operator | CsrMatrix) -> Operator:
    """The inverse of the incomplete LU factorisation without fill."""

def symmetric_gauss_seidel(a: Operator | CsrMatrix) -> Operator:
    """A forward and a backward Gauss-Seidel sweep from 0."""

class Functional:
    """
    A real-valued function on a space, with its proximal, gradient and conjugate.
    """

    def __copy__(self) -> Functional: ...

    def __deepcopy__(self, memo: object) -> Functional: ...

    __array_ufunc__: None = None

    @property
    def space(self) -> TensorSpace:
        """The space of its arguments."""

    @property
    def has_prox(self) -> bool:
        """Whether `prox` can be called."""

    @property
    def strong_convexity(self) -> float:
        """The largest modulus of strong convexity that is known."""

    def __repr__(self) -> str: ...

    def __call__(self, x: tenspace._arrays.ArrayLike) -> float:
        """The value, which may be infinite."""

    def prox(self, step: Sequence[float] | float, x: tenspace._arrays.ArrayLike, out: tenspace._arrays.ArrayLike | None = None) -> Element:
        """
        The z that minimises f(z) + norm(z - x) ** 2 / (2 step). A separable sum takes a step for each part.
        """

    def gradient(self, x: tenspace._arrays.ArrayLike, out: tenspace._arrays.ArrayLike | None = None) -> Element:
        """The gradient in the space's weighted inner product."""

    def lipschitz(self) -> float | None:
        """A Lipschitz constant of the gradient, or None."""

    def conjugate(self) -> Functional:
        """The convex conjugate."""

    def translated(self, shift: tenspace._arrays.ArrayLike) -> Functional:
        """x -> f(x - shift). The shift is shared."""

    def tilted(self, slope: tenspace._arrays.ArrayLike) -> Functional:
        """x -> f(x) + Re <x, slope>. The slope is shared."""

    def rescaled(self, scale: float) -> Functional:
        """x -> f(scale x)."""

    def plus_quadratic(self, factor: float) -> Functional:
        """x -> f(x) + factor norm(x) ** 2."""

    @overload
    def __add__(self, arg: Functional, /) -> Functional: ...

    @overload
    def __add__(self, arg: float, /) -> Functional: ...

    def __radd__(self, arg: float, /) -> Functional: ...

    def __sub__(self, arg: float, /) -> Functional: ...

    def __mul__(self, arg: float, /) -> Functional: ...

    def __rmul__(self, arg: float, /) -> Functional: ...

    def __truediv__(self, arg: float, /) -> Functional: ...

    def __matmul__(self, arg: Operator, /) -> Functional:
        """The composition x -> f(A(x))."""

    def to_odl(self, impl: str | None = None, *, space: Any = None) -> Any:
        """
        An ODL functional on `space.to_odl(impl)`, or on the equal ODL space that is given.
        """

    def to_torch(self) -> Any:
        """A torch.nn.Module that gives a value for each item of a batch."""

def custom_functional(space: TensorSpace, *, value: Callable[[Element], float] | None = None, partial_derivatives: Callable[[Element], tenspace._arrays.ArrayLike] | None = None, prox: Callable[[float, Element], tenspace._arrays.ArrayLike] | None = None, conjugate_value: Callable[[Element], float] | None = None, lipschitz: float | None = None, strong_convexity: float = 0) -> Functional:
    """
    A functional from your functions, of which any may be left out.

    `prox(step, x)` is in the space's own norm. The library divides `partial_derivatives(x)` by the weights.
    """

def zero_functional(space: TensorSpace) -> Functional:
    """x -> 0."""

def l1(space: TensorSpace) -> Functional:
    """The integral of abs(x)."""

def l2(space: TensorSpace) -> Functional:
    """The norm of the space."""

def l2_squared(space: TensorSpace) -> Functional:
    """The square of the norm, with no factor 1/2."""

def linf(space: TensorSpace) -> Functional:
    """The largest abs(x)."""

def group_l1(space: TensorSpace, *, exponent: float = 2, component_axes: int = 1) -> Functional:
    """
    The integral of the pointwise norm on a power space. Of a gradient, it is the total variation.
    """

def huber(space: TensorSpace, gamma: float) -> Functional:
    """The integral of the Huber function, which is quadratic up to gamma."""

def group_huber(space: TensorSpace, gamma: float) -> Functional:
    """`huber` of the pointwise norm on a power space."""

def nuclear_norm(space: TensorSpace, exponent: float = 1) -> Functional:
    """
    The integral of a Schatten norm (1, 2 or inf) of the matrices of `power_space(X, (n, m))`.
    """

def l1_ball(space: TensorSpace, radius: float = 1) -> Functional:
    """The indicator of l1(x) <= radius."""

def l2_ball(space: TensorSpace, radius: float = 1) -> Functional:
    """The indicator of l2(x) <= radius."""

def linf_ball(space: TensorSpace, radius: float = 1) -> Functional:
    """The indicator of linf(x) <= radius."""

def frobenius_ball(space: TensorSpace, radius: float = 1) -> Functional:
    """The indicator of a bound on the Frobenius norm at every point."""

def spectral_ball(space: TensorSpace, radius: float = 1) -> Functional:
    """The indicator of a bound on the spectral norm at every point."""

def nuclear_ball(space: TensorSpace, radius: float = 1) -> Functional:
    """The indicator of a bound on the nuclear norm at every point."""

def box(space: TensorSpace, lower: tenspace._arrays.ArrayLike, upper: tenspace._arrays.ArrayLike) -> Functional:
    """
    The indicator of lower <= x <= upper, for numbers or arrays, which are shared.
    """

def nonnegativity(space: TensorSpace) -> Functional:
    """The indicator of x >= 0."""

def simplex(space: TensorSpace, sum: float = 1) -> Functional:
    """The indicator of x >= 0 with this unweighted sum."""

def sum_constraint(space: TensorSpace, sum: float = 1) -> Functional:
    """The indicator of the x with this unweighted sum."""

def quadratic_epigraph(space: TensorSpace, curvature: float, *, radius: float | None = None) -> Functional:
    """
    The indicator of t >= curvature abs(x) ** 2 / 2 at each point of a power space whose last part is t.
    """

def piecewise_linear_epigraph(space: TensorSpace, slopes: tenspace._arrays.ArrayLike, offsets: tenspace._arrays.ArrayLike, *, pieces: tenspace._arrays.ArrayLike | None = None, max_steps: int = 100) -> Functional:
    """
    The indicator of t >= slopes[k] . x - offsets[..., k] for all k, at each point of a power space whose last part is t.
    """

def kullback_leibler(space: TensorSpace, data: tenspace._arrays.ArrayLike = 1) -> Functional:
    """
    The integral of x - g + g log(g / x): the data term for Poisson counts g.
    """

def kl_cross_entropy(space: TensorSpace, data: tenspace._arrays.ArrayLike = 1) -> Functional:
    """The integral of g - x + x log(x / g)."""

def separable_sum(parts: Sequence[Functional], *, space: TensorSpace | None = None) -> Functional:
    """
    x -> the sum of f_j(x_j), by default on the unweighted product of their spaces.
    """

def quadratic_form(op: Operator) -> Functional:
    """x -> Re <x, A x>, for a positive A."""

class Progress:
    """What a solver's callback gets with the iterate."""

    @property
    def iteration(self) -> int:
        """Counted from 1."""

    @property
    def max_iterations(self) -> int:
        """The limit of this call."""

    @property
    def residual(self) -> float:
        """At the latest check."""

    def __repr__(self) -> str: ...

class SolverCheck:
    """The result of one check for convergence."""

    @property
    def iteration(self) -> int:
        """Counted over all calls of a resumed run."""

    @property
    def residual(self) -> float:
        """What the tolerance is compared with."""

    @property
    def objective(self) -> float | None:
        """The objective, if it is known."""

    @property
    def gap(self) -> float | None:
        """The duality gap, if it is finite."""

    def __repr__(self) -> str: ...

class SolverReport:
    """
    The result of a solver. Failure to converge is reported here, and raises nothing.
    """

    @property
    def iterations(self) -> int:
        """Of this call."""

    @property
    def stop_reason(self) -> str:
        """'converged', 'iteration_limit', 'callback', or the name of a failure."""

    @property
    def converged(self) -> bool:
        """Whether the residual reached the tolerance."""

    @property
    def residual(self) -> float:
        """What the tolerance is compared with."""

    @property
    def fused(self) -> bool:
        """Whether all operators and proximals ran in fused kernels."""

    @property
    def objective(self) -> float | None:
        """The objective at the result, if it is known."""

    @property
    def gap(self) -> float | None:
        """The objective is at most this far above its minimum, if it is known."""

    @property
    def history(self) -> list[SolverCheck]:
        """The checks of this call."""

    def __repr__(self) -> str: ...

class SolverState:
    """
    Pass it as a solver's `state`: an empty one is filled, and a filled one is continued.
    """

    def __init__(self) -> None:
        """An empty state."""

    @property
    def is_empty(self) -> bool:
        """Whether the next call would start afresh."""

    @property
    def iterations(self) -> int:
        """Of all calls since the last start."""

    def __repr__(self) -> str: ...

    def reset(self) -> None:
        """Frees its arrays. The next call starts afresh."""

    def dual(self, range: TensorSpace, term: int = 0) -> Element:
        """A copy of the dual variable of a term, in the range of its operator."""

    def start_from(self, duals: Sequence[Element]) -> None:
        """
        Warm-starts the next call from copies of these dual variables, one for each term.
        """

    def save(self, path: str | os.PathLike) -> None:
        """
        Writes a checkpoint, which replaces an existing file only once it is complete.
        """

    def load(self, path: str | os.PathLike, x: tenspace._arrays.ArrayLike) -> None:
        """
        Reads a checkpoint of any device, and sets x as the solver had left it.
        """

def cg(x: tenspace._arrays.ArrayLike, op: Operator | CsrMatrix | tenspace._arrays.ArrayLike, b: tenspace._arrays.ArrayLike, preconditioner: Operator | CsrMatrix | tenspace._arrays.ArrayLike | None = None, *, max_iterations: int = 1000, tolerance: float = 0, state: SolverState | None = None, callback: Callable[[Element, Progress], object] | None = None, callback_every: int = 1, progress: bool = False) -> SolverReport:
    """
    Solves A x = b by conjugate gradients, for a positive, self-adjoint A.

    It starts from x and leaves the result there, also after Ctrl-C. It stops at `tolerance`, or when `callback(iterate, progress)` returns False. A `state` is resumed and saved, and `progress` shows a bar.
    """

def minres(x: tenspace._arrays.ArrayLike, op: Operator | CsrMatrix | tenspace._arrays.ArrayLike, b: tenspace._arrays.ArrayLike, preconditioner: Operator | CsrMatrix | tenspace._arrays.ArrayLike | None = None, *, max_iterations: int = 1000, tolerance: float = 0, state: SolverState | None = None, callback: Callable[[Element, Progress], object] | None = None, callback_every: int = 1, progress: bool = False) -> SolverReport:
    """
    Solves A x = b by MINRES, for a self-adjoint A.

    It starts from x and leaves the result there, also after Ctrl-C. It stops at `tolerance`, or when `callback(iterate, progress)` returns False. A `state` is resumed and saved, and `progress` shows a bar.
    """

def bicgstab(x: tenspace._arrays.ArrayLike, op: Operator | CsrMatrix | tenspace._arrays.ArrayLike, b: tenspace._arrays.ArrayLike, preconditioner: Operator | CsrMatrix | tenspace._arrays.ArrayLike | None = None, *, max_iterations: int = 1000, tolerance: float = 0, state: SolverState | None = None, callback: Callable[[Element, Progress], object] | None = None, callback_every: int = 1, progress: bool = False) -> SolverReport:
    """
    Solves A x = b by BiCGStab, for any square A.

    It starts from x and leaves the result there, also after Ctrl-C. It stops at `tolerance`, or when `callback(iterate, progress)` returns False. A `state` is resumed and saved, and `progress` shows a bar.
    """

def gmres(x: tenspace._arrays.ArrayLike, op: Operator | CsrMatrix | tenspace._arrays.ArrayLike, b: tenspace._arrays.ArrayLike, preconditioner: Operator | CsrMatrix | tenspace._arrays.ArrayLike | None = None, *, restart: int = 20, max_iterations: int = 1000, tolerance: float = 0, state: SolverState | None = None, callback: Callable[[Element, Progress], object] | None = None, callback_every: int = 1, progress: bool = False) -> SolverReport:
    """
    Solves A x = b by restarted GMRES, for any square A.

    It starts from x and leaves the result there, also after Ctrl-C. It stops at `tolerance`, or when `callback(iterate, progress)` returns False. A `state` is resumed and saved, and `progress` shows a bar.
    """

def cgn(x: tenspace._arrays.ArrayLike, op: Operator | CsrMatrix | tenspace._arrays.ArrayLike, b: tenspace._arrays.ArrayLike, *, max_iterations: int = 1000, tolerance: float = 0, state: SolverState | None = None, callback: Callable[[Element, Progress], object] | None = None, callback_every: int = 1, progress: bool = False) -> SolverReport:
    """
    Minimises norm(A x - b) by conjugate gradients on the normal equations.

    It starts from x and leaves the result there, also after Ctrl-C. It stops at `tolerance`, or when `callback(iterate, progress)` returns False. A `state` is resumed and saved, and `progress` shows a bar.
    """

def lsqr(x: tenspace._arrays.ArrayLike, op: Operator | CsrMatrix | tenspace._arrays.ArrayLike, b: tenspace._arrays.ArrayLike, *, damping: float = 0, max_iterations: int = 1000, tolerance: float = 0, state: SolverState | None = None, callback: Callable[[Element, Progress], object] | None = None, callback_every: int = 1, progress: bool = False) -> SolverReport:
    """
    Minimises norm(A x - b) ** 2 + (damping norm(x)) ** 2 by LSQR.

    It starts from x and leaves the result there, also after Ctrl-C. It stops at `tolerance`, or when `callback(iterate, progress)` returns False. A `state` is resumed and saved, and `progress` shows a bar.
    """

def pdhg(x: tenspace._arrays.ArrayLike, f: Functional, g: Functional | Sequence[tuple[Functional, Operator] | tuple[Functional, Operator, Functional]], op: Operator | None = None, *, check_every: int | None = None, tau: float | None = None, sigma: Sequence[float] | float | None = None, theta: float = 1, primal_convexity: float | None = None, dual_convexity: float | None = None, max_iterations: int = 1000, tolerance: float = 0, state: SolverState | None = None, callback: Callable[[Element, Progress], object] | None = None, callback_every: int = 1, progress: bool = False) -> SolverReport:
    """
    Minimises f(x) + g(op(x)), or f(x) plus a list g of terms (g, op), by the primal-dual hybrid gradient method. Without `tau` and `sigma`, it chooses and adapts its steps.

    It starts from x and leaves the result there, also after Ctrl-C. It stops at `tolerance`, or when `callback(iterate, progress)` returns False. A `state` is resumed and saved, and `progress` shows a bar.
    """

def linearized_admm(x: tenspace._arrays.ArrayLike, f: Functional, g: Functional | Sequence[tuple[Functional, Operator] | tuple[Functional, Operator, Functional]], op: Operator | None = None, *, check_every: int | None = None, tau: float | None = None, sigma: Sequence[float] | float | None = None, max_iterations: int = 1000, tolerance: float = 0, state: SolverState | None = None, callback: Callable[[Element, Progress], object] | None = None, callback_every: int = 1, progress: bool = False) -> SolverReport:
    """
    Minimises f(x) + g(op(x)), or f(x) plus a list g of terms (g, op), by linearized ADMM. Without `tau` and `sigma`, it chooses and adapts its steps.

    It starts from x and leaves the result there, also after Ctrl-C. It stops at `tolerance`, or when `callback(iterate, progress)` returns False. A `state` is resumed and saved, and `progress` shows a bar.
    """

def douglas_rachford(x: tenspace._arrays.ArrayLike, f: Functional, g: Functional | Sequence[tuple[Functional, Operator] | tuple[Functional, Operator, Functional]], op: Operator | None = None, *, check_every: int | None = None, tau: float | None = None, sigma: Sequence[float] | float | None = None, relaxation: float = 1, max_iterations: int = 1000, tolerance: float = 0, state: SolverState | None = None, callback: Callable[[Element, Progress], object] | None = None, callback_every: int = 1, progress: bool = False) -> SolverReport:
    """
    Minimises f(x) + g(op(x)), or f(x) plus a list g of terms (g, op), by the primal-dual Douglas-Rachford method. Without `tau` and `sigma`, it chooses and adapts its steps.

    It starts from x and leaves the result there, also after Ctrl-C. It stops at `tolerance`, or when `callback(iterate, progress)` returns False. A `state` is resumed and saved, and `progress` shows a bar.
    """

def fista(x: tenspace._arrays.ArrayLike, f: Functional, smooth: Functional, *, check_every: int | None = None, step: float | None = None, momentum: bool = True, relaxation: float = 1, max_iterations: int = 1000, tolerance: float = 0, state: SolverState | None = None, callback: Callable[[Element, Progress], object] | None = None, callback_every: int = 1, progress: bool = False) -> SolverReport:
    """
    Minimises f(x) + smooth(x) by FISTA. f needs a proximal, and `smooth` a gradient.

    It starts from x and leaves the result there, also after Ctrl-C. It stops at `tolerance`, or when `callback(iterate, progress)` returns False. A `state` is resumed and saved, and `progress` shows a bar.
    """

def landweber(x: tenspace._arrays.ArrayLike, op: Operator, b: tenspace._arrays.ArrayLike, constraint: Functional | None = None, *, check_every: int | None = None, step: float | None = None, max_iterations: int = 1000, tolerance: float = 0, state: SolverState | None = None, callback: Callable[[Element, Progress], object] | None = None, callback_every: int = 1, progress: bool = False) -> SolverReport:
    """
    Minimises norm(A(x) - b) by gradient descent, and projects onto a constraint.

    It starts from x and leaves the result there, also after Ctrl-C. It stops at `tolerance`, or when `callback(iterate, progress)` returns False. A `state` is resumed and saved, and `progress` shows a bar.
    """

def lbfgs(x: tenspace._arrays.ArrayLike, f: Functional, first_inverse: Operator | None = None, *, memory: int = 10, step: float | None = None, max_iterations: int = 1000, tolerance: float = 0, state: SolverState | None = None, callback: Callable[[Element, Progress], object] | None = None, callback_every: int = 1, progress: bool = False) -> SolverReport:
    """
    Minimises a smooth f by limited-memory BFGS. `first_inverse` approximates the inverse Hessian.

    It starts from x and leaves the result there, also after Ctrl-C. It stops at `tolerance`, or when `callback(iterate, progress)` returns False. A `state` is resumed and saved, and `progress` shows a bar.
    """

def mlem(x: tenspace._arrays.ArrayLike, op: Operator | Sequence[tuple[Operator, tenspace._arrays.ArrayLike]], b: tenspace._arrays.ArrayLike | None = None, *, check_every: int | None = None, epsilon: float = 0, max_iterations: int = 1000, tolerance: float = 0, state: SolverState | None = None, callback: Callable[[Element, Progress], object] | None = None, callback_every: int = 1, progress: bool = False) -> SolverReport:
    """
    Maximises the likelihood of Poisson counts b with means op(x), or of a list of ordered subsets (op, b).

    It starts from x and leaves the result there, also after Ctrl-C. It stops at `tolerance`, or when `callback(iterate, progress)` returns False. A `state` is resumed and saved, and `progress` shows a bar.
    """

class StoredArray:
    """An array in a file, of which only the parts that are read take memory."""

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of all of it."""

    @property
    def dtype(self) -> str:
        """The type in which it is read by default."""

    @property
    def dataset(self) -> str:
        """The path of an HDF5 dataset, or else ''."""

    @property
    def channel_axis(self) -> int | None:
        """The axis of a TIFF's colour channels, if it has several."""

    def attribute(self, name: str) -> str:
        """An HDF5 attribute that is text, or else ''."""

    def swapped(self) -> StoredArray:
        """The same entries, with the first two axes exchanged."""

    def picked(self, indices: Sequence[int]) -> StoredArray:
        """The entries at some indices of the first axis."""

    def __repr__(self) -> str: ...

    def read(self, region: tenspace._arrays.Subscripts | None = None, *, dtype: object | None = None, device: object = 'cpu') -> Array:
        """
        Reads all of it, or some slices with a step of 1, such as `np.s_[2:3, :10]`.
        """

def open_array(path: str | os.PathLike, dataset: str = '') -> StoredArray:
    """
    Opens .npy, HDF5 or TIFF, also a folder of TIFFs or those that a name with * matches.
    """

def hdf5_datasets(path: str | os.PathLike) -> list[str]:
    """The paths of the datasets in an HDF5 file."""

def load_array(path: str | os.PathLike, dataset: str = '', *, dtype: object | None = None, device: object = 'cpu') -> Array:
    """Reads all of `open_array(path, dataset)`."""

def load_npz(path: str | os.PathLike, name: str, *, dtype: object = 'float64', device: object = 'cpu') -> Array:
    """Reads one array of a .npz archive."""

def npz_names(path: str | os.PathLike) -> list[str]:
    """The names of the arrays in a .npz archive."""

def load_png(path: str | os.PathLike, *, dtype: object = 'float64', device: object = 'cpu') -> Array:
    """Reads a PNG, scaled to [0, 1]. Colours are on the last axis."""

def load_matrix_market(path: str | os.PathLike, *, dtype: object = 'float64', device: object = 'cpu', max_empty_rows: int = 16777216) -> CsrMatrix:
    """Reads a Matrix Market file of any format, field and symmetry."""

def save_array(path: str | os.PathLike, values: tenspace._arrays.ArrayLike, *, dataset: str = '/data', has_channels: bool = False) -> None:
    """
    Writes .npy, HDF5 or TIFF, by the extension. An existing file is replaced only once the new one is complete.
    """

def save_png(path: str | os.PathLike, values: tenspace._arrays.ArrayLike, *, bit_depth: int = 8) -> int:
    """Writes values in [0, 1] as a PNG, and returns how many were clipped."""

def save_matrix_market(path: str | os.PathLike, matrix: CsrMatrix) -> None:
    """Writes a Matrix Market file that is read back exactly."""

class ArrayWriter:
    """
    Writes an array in slabs along its first axis. A `with` block commits it, unless it raises.
    """

    def __init__(self, path: str | os.PathLike, shape: Sequence[int] | int, dtype: object, *, dataset: str = '/data', has_channels: bool = False) -> None:
        """Starts a file of the format that the extension names."""

    def append(self, slab: tenspace._arrays.ArrayLike) -> None:
        """Writes the next slab."""

    def commit(self) -> None:
        """Gives the file its name. Raises ShapeError if slabs are missing."""

    def __enter__(self) -> ArrayWriter: ...

    def __exit__(self, arg0: object | None, arg1: object | None, arg2: object | None, /) -> None: ...

def even_angles(count: int, span: float = 3.141592653589793) -> list[float]:
    """Evenly spaced angles from 0 up to, but not including, `span`."""

class ParallelBeam:
    """Parallel rays along (-sin a, cos a) for each angle a."""

    def __init__(self, angles: Sequence[float] | tenspace._arrays.SupportsArray, *, bins: int | None = None, bin_width: float | None = None, shift: float = 0) -> None:
        """
        By default the detector sees all of the grid at its resolution. Lengths are in the grid's units.
        """

    @property
    def angles(self) -> list[float]:
        """In radians."""

    def __repr__(self) -> str: ...

class FanBeam:
    """A point source and a flat detector that turn about the grid's centre."""

    def __init__(self, angles: Sequence[float] | tenspace._arrays.SupportsArray, source_distance: float, detector_distance: float, *, bins: int | None = None, bin_width: float | None = None, shift: float = 0) -> None:
        """
        By default the detector sees all of the grid at its resolution. Lengths are in the grid's units.
        """

    @property
    def angles(self) -> list[float]:
        """In radians."""

    def __repr__(self) -> str: ...

class ConeBeam:
    """
    A point source and a flat panel on a circle or a helix about the first axis.
    """

    def __init__(self, angles: Sequence[float] | tenspace._arrays.SupportsArray, source_distance: float, detector_distance: float, *, rows: int | None = None, bins: int | None = None, row_height: float | None = None, bin_width: float | None = None, shift: float = 0, lift: float = 0, roll: float = 0, tilt: float = 0, slant: float = 0, pitch: float = 0) -> None:
        """
        By default the detector sees all of the grid at its resolution. Lengths are in the grid's units.
        """

    @property
    def angles(self) -> list[float]:
        """In radians."""

    def __repr__(self) -> str: ...

class PosedConeBeam:
    """A cone beam on any trajectory."""

    def __init__(self, poses: Sequence[Sequence[Sequence[float]]], rows: int, bins: int) -> None:
        """
        Each pose is four vectors: the source, the detector's centre, and the steps to the next row and bin.
        """

    def __repr__(self) -> str: ...

class RayTransform(Operator):
    """The operator that `ray_transform` returns. It knows its geometry."""

def ray_transform(space: TensorSpace, beam: ParallelBeam | FanBeam | ConeBeam | PosedConeBeam, *, streamed_bytes: int | None = None) -> RayTransform:
    """
    The line integrals along a beam's rays, with a matched adjoint.

    With `streamed_bytes`, a volume on the CPU streams through about that much of the GPU's memory.
    """

def filtered_back_projection(transform: RayTransform, sinogram: tenspace._arrays.ArrayLike, *, window: Literal['ram_lak', 'shepp_logan', 'cosine', 'hann'] = 'ram_lak', cutoff: float = 1) -> Element:
    """
    The image whose ray transform approximates the sinogram: FBP, or for a cone FDK.
    """

class StoredScan:
    """
    A tomographic scan in a file. What the file does not say is None. Lengths are in millimetres.
    """

    @property
    def projections(self) -> StoredArray:
        """Frames of shape (views, rows, bins)."""

    @property
    def flats(self) -> StoredArray | None:
        """With the beam on and no sample."""

    @property
    def darks(self) -> StoredArray | None:
        """With the beam off."""

    @property
    def angles(self) -> list[float]:
        """As the file has them."""

    @property
    def angle_unit(self) -> str | None:
        """'degrees' or 'radians'."""

    @property
    def bin_width(self) -> float | None:
        """Of the detector."""

    @property
    def row_height(self) -> float | None:
        """Of the detector."""

    @property
    def source_distance(self) -> float | None:
        """From the sample."""

    @property
    def detector_distance(self) -> float | None:
        """From the sample."""

    @property
    def unitless(self) -> list[str]:
        """The datasets of lengths that have no known unit."""

    def __repr__(self) -> str: ...

def open_scan(path: str | os.PathLike, dataset: str = '') -> StoredScan:
    """
    Opens a scan in the layout of Data Exchange or NXtomo, or an array of projections.
    """

def attenuation(counts: tenspace._arrays.ArrayLike, flats: tenspace._arrays.ArrayLike, darks: tenspace._arrays.ArrayLike | None = None) -> Array:
    """
    The line integrals -log((counts - dark) / (flat - dark)). Dead pixels are interpolated.
    """

def remove_rings(views: tenspace._arrays.ArrayLike, *, width: int = 2) -> None:
    """Subtracts, in place, what a few adjacent bins add in all views."""

class Centre:
    """What `find_centre` has found."""

    @property
    def bin(self) -> float:
        """Onto which the axis projects, where 0 is the middle of the first."""

    @property
    def mismatch(self) -> float:
        """
        Of opposite rays: 0 if they are equal, and about 1 if they are unrelated.
        """

    def __repr__(self) -> str: ...

def find_centre(views: tenspace._arrays.ArrayLike, angles: Sequence[float] | tenspace._arrays.SupportsArray, *, source_to_detector: float | None = None) -> Centre:
    """
    The centre of rotation, from the line integrals of one row or a few. The angles are in radians.
    """

def orthogonal_wavelet(space: TensorSpace, name: str, *, levels: int | None = None, axes: Sequence[int] | int | None = None) -> Operator:
    """
    The discrete wavelet transform with periodic ends, for 'haar', 'db1' to 'db20' or 'sym2' to 'sym20'.
    """

def undecimated_wavelet(images: TensorSpace, *, scales: int = 4, skipped: int = 0, keep_coarse: bool = True) -> Operator:
    """The starlet transform, into planes of details from the finest on."""

def wavelet_recomposition(images: TensorSpace, *, scales: int = 4, skipped: int = 0, keep_coarse: bool = True) -> Operator:
    """The image from the planes of `undecimated_wavelet`."""

def ellipse_phantom(images: TensorSpace, ellipses: Sequence[tuple[float, Sequence[float], Sequence[float], float]], *, samples: int = 1) -> Element:
    """
    The sum of ellipses (value, centre, half_axes, angle), in coordinates from -1 to 1.
    """

def shepp_logan(images: TensorSpace, *, contrast: Literal['modified', 'original'] = 'modified', samples: int = 1) -> Element:
    """The Shepp-Logan head phantom."""

def connected_components(mask: tenspace._arrays.ArrayLike, connectivity: Literal['faces', 'corners'] = 'faces') -> Array:
    """
    Gives each true entry the least row-major position in its component, and the others -1.
    """
