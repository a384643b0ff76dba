"""Products, systems, factorisations and Fourier transforms."""

import numpy as np
from arrays import Operand
from case import Case, listed, makes

NORMS = ["backward", "ortho", "forward"]  # in the order of ts::FftNorm


def in_doubles(x):
    return x.astype(np.result_type(x, "f8"))


def extent(maker):
    return maker.one_of([0, 45]) if maker.chance(0.1) else maker.between(1, 6)


def batch(maker):
    return tuple(maker.between(1, 5) for _ in range(maker.one_of([0, 1, 1, 2, 3])))


def stacked(maker, operand, shape):
    """Now and then repeated along its batch by a stride of 0."""
    if maker.chance(0.8):
        return operand
    return Operand(operand.base, np.broadcast_to(operand.view, shape + operand.view.shape[-2:]))


def written_to(out, values):
    """The base of `out` after `values` were stored in it, which is left as it was."""
    before = out.base.copy()
    out.view[...] = values
    after = out.base.copy()
    out.base[...] = before
    return after


@makes("matmul")
def matmul(maker, _name, types):
    items, (m, k, n) = batch(maker), (extent(maker) for _ in "mkn")
    inner = k + maker.chance(0.03)
    a = maker.operand(types[0], (*maker.broadcastable(items), m, k), "small")
    b = maker.operand(types[1], (*maker.broadcastable(items), inner, n), "small")
    a = maker.operand(types[0], (k,), "small") if maker.chance(0.15) else stacked(maker, a, items)
    b = maker.operand(types[1], (k,), "small") if maker.chance(0.15) else stacked(maker, b, items)
    if inner != k or maker.chance(0.5):
        return Case([a, b], lambda: a.view @ b.view)
    product = np.asarray(a.view @ b.view)
    out = maker.operand(product.dtype, product.shape)
    return Case([a, b, out], lambda: written_to(out, product))


@makes("matvec")
def matvec(maker, _name, types):
    items, op, m, n = batch(maker), maker.between(0, 2), extent(maker), extent(maker)
    a = maker.operand(types[0], (*maker.broadcastable(items), m, n), "small")
    x = maker.operand(types[1], (*maker.broadcastable(items), m if op else n), "small")
    return Case([a, x], lambda: np.matvec([a.view, a.view.mT, a.view.mT.conj()][op], x.view), [op])


def well_conditioned(maker, code, shape, is_hermitian):
    """Singular values lie between 1 and 3."""
    noise = maker.values(code, int(np.prod(shape)), "moderate").reshape(shape)
    q = np.linalg.qr(in_doubles(noise)).Q
    scaled = q * maker.rng.uniform(1, 3, shape[-1])
    return maker.holding((scaled @ q.mT.conj() if is_hermitian else scaled).astype(code))


def stable_case(operands, oracle, dtype, numbers=()):
    """For a result whose error grows with the size of the matrix and of the result."""

    def exact():
        return oracle(*(in_doubles(x.view) for x in operands))

    ulps = 8 * (2 + max(operands[0].view.shape[-2:]))
    return Case(
        operands,
        lambda: exact().astype(dtype),
        list(numbers),
        ulps,
        lambda: abs(exact()).max(initial=0),
    )


@makes("solve")
def solve(maker, _name, types):
    items, n = batch(maker), extent(maker)
    a = well_conditioned(maker, types[0], (*maker.broadcastable(items), n, n), False)
    shape = (n,) if maker.chance(0.2) else (*maker.broadcastable(items), n, extent(maker))
    b = maker.operand(types[1], shape, "moderate")
    return stable_case([stacked(maker, a, items), b], np.linalg.solve, np.result_type(*types))


@makes("inv cholesky eigvalsh")
def of_square_matrices(maker, name, types):
    items, n = batch(maker), extent(maker)
    a = well_conditioned(maker, types[0], (*maker.broadcastable(items), n, n), name != "inv")
    dtype = a.view.real.dtype if name == "eigvalsh" else a.view.dtype
    return stable_case([stacked(maker, a, items)], getattr(np.linalg, name), dtype)


@makes("svdvals qr")
def of_any_matrices(maker, name, types):
    a = maker.operand(types[0], (*batch(maker), extent(maker), extent(maker)), "moderate")
    if name == "qr":  # the driver multiplies the factors, whose signs are open
        return stable_case([a], lambda x: x, a.view.dtype, [maker.between(0, 1)])
    return stable_case([a], np.linalg.svdvals, a.view.real.dtype)


@makes("tril triu")
def triangle(maker, name, types):
    a, offset = maker.operand(types[0], maker.shape(2)), maker.between(-3, 3)
    return Case([a], lambda: getattr(np, name)(a.view, offset), [offset])


@makes("fftn ifftn rfftn irfftn")
def transform(maker, name, types):
    x = maker.operand(types[0], maker.shape(1), "moderate")
    axes, norm = maker.axes(x.view.ndim) or (-1,), maker.between(0, 2)
    lengths = [max(x.view.shape[axis] + maker.between(-2, 3), 1) for axis in axes]
    lengths = lengths if maker.chance(0.4) else []
    numbers = [*listed(lengths), *listed(axes), norm]

    def call(values):
        return getattr(np.fft, name)(values, lengths or None, axes, NORMS[norm])

    try:
        result = call(in_doubles(x.view)).astype(call(x.view).dtype)
    except ValueError:
        return Case([x], lambda: call(x.view), numbers)
    case = Case([x], lambda: (result, x.view), numbers, 16, lambda: abs(result).max(initial=0))
    if maker.chance(0.6):
        may_overlap = result.dtype == x.base.dtype and maker.chance(0.5)
        out = maker.operand(result.dtype, result.shape, "moderate")
        out = maker.overlapping(x, result.shape) if may_overlap else out
        case.operands.append(out)
        case.oracle = lambda: (written_to(out, result), *([] if may_overlap else [x.view]))
    return case
