"""Contractions, norms, and what is built on factorisations."""

import math

import numpy as np
from algebra_cases import NORMS, batch, extent, in_doubles, stable_case, stacked, well_conditioned
from case import Case, listed, makes, wide


@makes("einsum")
def einsum(maker, _name, types):
    extents = {label: maker.one_of([1, 2, 3, 5, 12, 12]) for label in "ijkA"}
    extents["A"] *= not maker.chance(0.05)
    items = batch(maker)[:2] if maker.chance(0.3) else None
    terms, operands = [], []
    for code in types:
        labels = [maker.one_of("ijkA") for _ in range(maker.between(0, 3))]
        shape = [extents[label] if maker.chance(0.97) else maker.one_of([1, 4]) for label in labels]
        if items is not None:
            place = maker.between(0, len(labels))
            labels.insert(place, "...")
            shape[place:place] = maker.broadcastable(items)
        terms.append("".join(labels))
        operands.append(maker.operand(code, tuple(shape), "small"))
    text = ", ".join(terms)
    if maker.chance(0.7):
        kept = [label for label in "kAij" if label in text and maker.chance(0.6)]
        kept += ["..."] * (items is not None and maker.chance(0.95))
        text += (
            "->" + "".join(maker.rng.permutation(kept)) + maker.one_of([""] * 15 + ["z", "ii", "."])
        )
    return Case(
        operands, lambda: np.einsum(text, *(x.view for x in operands)), listed(text.encode())
    )


@makes("tensordot")
def tensordot(maker, _name, types):
    a = maker.operand(types[0], maker.shape(0, 4, large=0), "small")
    of_a = maker.axes(a.view.ndim)
    shape = [a.view.shape[axis] + maker.chance(0.05) for axis in of_a]
    shape += [extent(maker) for _ in range(maker.between(0, 2))]
    order = maker.rng.permutation(len(shape))
    b = maker.operand(types[1], tuple(shape[axis] for axis in order), "small")
    of_b = [int(axis) for axis in np.argsort(order)[: len(of_a)]]
    return Case(
        [a, b], lambda: np.tensordot(a.view, b.view, (of_a, of_b)), [*listed(of_a), *listed(of_b)]
    )


@makes("vecdot cross")
def of_vectors(maker, name, types):
    items, length = maker.shape(0, 3, large=0), 3 if name == "cross" else extent(maker)
    axis = -maker.between(1, len(items) + 1)

    def vectors(code, shape):
        shape = [*shape]
        shape.insert(len(shape) + 1 + axis, length + 2 * maker.chance(0.03))
        return maker.operand(code, tuple(shape), "small")

    a = vectors(types[0], items)
    b = vectors(types[1], [maker.one_of([n, n, 1]) for n in items])
    return Case([a, b], lambda: getattr(np.linalg, name)(a.view, b.view, axis=axis), [axis])


@makes("kron flat_outer")
def all_products(maker, name, types):
    a, b = (maker.operand(code, maker.shape(0, 3, large=0), "small") for code in types)
    return Case([a, b], lambda: (np.kron if name == "kron" else np.outer)(a.view, b.view))


@makes("trace diag")
def with_offset(maker, name, types):
    a, offset = maker.operand(types[0], maker.shape(1, 3, large=0)), maker.between(-3, 3)
    if name == "diag":
        return Case([a], lambda: np.diag(a.view, offset), [offset])
    return Case([a], lambda: np.linalg.trace(a.view, offset=offset), [offset])


@makes("matrix_power")
def matrix_power(maker, _name, types):
    shape = (*batch(maker), *[extent(maker)] * 2)
    if types[0][0] == "i":
        a, exponent = maker.operand(types[0], shape), maker.between(0, 11)
        return Case([a], lambda: np.linalg.matrix_power(a.view, exponent), [exponent])
    a, exponent = well_conditioned(maker, types[0], shape, False), maker.between(-3, 5)
    return stable_case([a], lambda x: np.linalg.matrix_power(x, exponent), types[0], [exponent])


@makes("cov")
def cov(maker, _name, types):
    shape = [maker.between(3, 40) for _ in range(maker.between(1, 2))]
    x, rowvar, ddof = (
        maker.operand(types[0], tuple(shape), "moderate"),
        maker.between(0, 1),
        maker.between(0, 2),
    )
    dtype = in_doubles(x.view).dtype
    return stable_case([x], lambda m: np.cov(m, rowvar=rowvar, ddof=ddof), dtype, [rowvar, ddof])


def order_of(halves):
    return halves * math.inf if abs(halves) == 99 else halves / 2


@makes("vector_norm")
def vector_norm(maker, _name, types):
    x = maker.operand(
        types[0], maker.shape(1, empty=0), maker.one_of(["moderate", "rare", "small"])
    )
    if types[0] == "f8":
        x.base *= maker.one_of([1, 1, 1e-300, 1e300])
    x.base[np.isnan(x.base)] = np.nan
    halves = maker.one_of([4, 4, 4, 2, 0, 3, 7, -2, -4, 99, -99])
    axes = maker.axes(x.view.ndim) or None

    def oracle():
        norms = np.linalg.vector_norm(wide(x.view), axis=axes, ord=order_of(halves))
        return norms.astype(x.view.real.dtype)

    ulps = 8 + 2 * math.sqrt(x.view.size) * (types[0] == "f8")
    return Case([x], oracle, [halves, *(listed(axes) if axes else [])], ulps)


@makes("matrix_norm")
def matrix_norm(maker, _name, types):
    a = maker.operand(
        types[0], (*batch(maker), maker.between(1, 9), maker.between(1, 9)), "moderate"
    )
    halves = maker.one_of([2, -2, 4, -4, 99, -99])
    orders = ["fro", "nuc", order_of(halves)]
    return Case(
        [a],
        lambda: [np.linalg.matrix_norm(a.view, ord=ord) for ord in orders],
        [halves],
        64,
        lambda: abs(a.view).max(),
    )


@makes("det slogdet")
def determinant(maker, name, types):
    n = extent(maker)
    a = well_conditioned(maker, types[0], (*batch(maker), n, n), False)
    if maker.chance(0.15):
        a.view[..., :1] = 0
    if name == "det":
        return stable_case([a], np.linalg.det, types[0])
    a.base *= maker.one_of([1, 1e-200, 1e200])
    return Case([a], lambda: np.linalg.slogdet(a.view), ulps=8 * (2 + n), scale=lambda: 1)


@makes("lu_solve cho_solve solve_triangular")
def factored(maker, name, types):
    items, n = batch(maker), extent(maker)
    a = well_conditioned(maker, types[0], (*maker.broadcastable(items), n, n), name != "lu_solve")
    shape = (n,) if maker.chance(0.2) else (*maker.broadcastable(items), n, extent(maker))
    operands = [stacked(maker, a, items), maker.operand(types[1], shape, "moderate")]
    if name != "solve_triangular":
        return stable_case(operands, np.linalg.solve, types[0])
    lower, unit, op = maker.between(0, 1), maker.between(0, 1), maker.between(0, 2)

    def oracle(matrix, b):
        triangle = np.tril(matrix, -unit) if lower else np.triu(matrix, unit)
        triangle = triangle + unit * np.eye(n)
        return np.linalg.solve([triangle, triangle.mT, triangle.mT.conj()][op], b)

    return stable_case(operands, oracle, types[0], [lower, unit, op])


def of_some_rank(maker, code, items):
    """Singular values are 0, or lie between 1 and 3."""
    m, n = maker.between(1, 9), maker.between(1, 9)
    u, _, vh = np.linalg.svd(
        maker.values(code, math.prod(items) * m * n, "moderate").reshape(*items, m, n), False
    )
    sizes = maker.rng.uniform(1, 3, min(m, n)) * (maker.rng.random(min(m, n)) < 0.8)
    return maker.holding((u * sizes @ vh).astype(code))


@makes("pinv")
def pinv(maker, _name, types):
    a = of_some_rank(maker, types[0], batch(maker))

    def oracle():
        inverse = np.linalg.pinv(in_doubles(a.view), rtol=1e-3).astype(types[0])
        return inverse, np.linalg.matrix_rank(a.view, rtol=1e-3)

    return Case([a], oracle, ulps=100, scale=lambda: 1)


@makes("lstsq")
def lstsq(maker, _name, types):
    a = of_some_rank(maker, types[0], ())
    shape = (len(a.view) + maker.chance(0.05), *maker.one_of([(), (3,)]))
    b = maker.operand(types[1], shape, "small")

    def oracle():
        x, _, rank, sizes = np.linalg.lstsq(a.view, b.view, 1e-3)
        return x, (abs(a.view @ x - b.view) ** 2).sum(0), np.int64(rank), sizes

    return Case([a, b], oracle, ulps=100, scale=lambda: 10)


@makes("hfft ihfft")
def hermitian_transform(maker, name, types):
    x = maker.operand(types[0], maker.shape(1, 3, large=0, empty=0), "moderate")
    n, axis, norm = maker.between(1, 20), maker.between(-x.view.ndim, -1), maker.between(0, 2)
    result = getattr(np.fft, name)(x.view, n, axis, NORMS[norm])
    return Case([x], lambda: result, [n, axis, norm], 16, lambda: abs(result).max())
