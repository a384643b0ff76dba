import numpy as np
import pytest

import tenspace as ts
from support import assert_close, denoising, host, random, weighted_grid

odl = pytest.importorskip("odl")


@pytest.fixture(
    params=[("numpy", "cpu"), *(("pytorch", device) for device in ts.devices())], ids=str
)
def place(request):
    if request.param[0] == "pytorch":
        pytest.importorskip("torch")
    return request.param


def spaces_on(device):
    grid = ts.uniform_grid([0.1, -2], [0.7, 5], (4, 3), device=device)
    ends = ts.uniform_grid(
        [0, 0], [3, 2.5], (4, 3), nodes_on_boundary=[True, (True, False)], device=device
    )
    return [
        grid,
        ends,
        grid.with_weight(3),
        ends.with_weight(5),
        ends.with_weights(1 + abs(random((4, 3)))),
        weighted_grid((4, 3), "complex128", device),
        ts.TensorSpace(5, device=device).with_weights([1, 2, 3, 4, 5]),
        ts.power_space(grid, 2).with_weights([1, 2]),
        ts.product_space([ends, ts.power_space(grid, 2)]).with_weight(2),
    ]


def test_spaces_keep_their_inner_products(place):
    impl, device = place
    for X in spaces_on(device):
        x, y = X.normal(0), X.normal(1)
        theirs = x.to_odl(impl)
        assert theirs in X.to_odl(impl)
        assert complex(theirs.inner(y.to_odl(impl))) == pytest.approx(x.inner(y))
        assert ts.from_odl(theirs).inner(ts.from_odl(y.to_odl(impl))) == pytest.approx(x.inner(y))


@pytest.mark.parametrize(
    "space",
    [
        odl.uniform_discr([0.1, -20], [0.7, 20], (7, 3), dtype="float32"),
        odl.uniform_discr(0, 1, 5, nodes_on_bdry=True),
        odl.uniform_discr([0, 0], [4, 4], (4, 4)) ** 2,
        odl.uniform_discr(0, 4, 5, nodes_on_bdry=True),
        odl.rn(3, weighting=2.0, exponent=1),
        odl.cn((2, 3)),
    ],
    ids=repr,
)
def test_odls_spaces_come_back_equal(space):
    assert ts.from_odl(space).to_odl() == space
    assert ts.from_odl(space).one().norm() == pytest.approx(space.one().norm())


def test_our_spaces_come_back_equal():
    grid = ts.uniform_grid(0, 4, 5, nodes_on_boundary=True)
    for X in [grid, ts.uniform_grid(0, 1, 5).with_exponent(np.inf)]:
        assert ts.from_odl(X.to_odl()) == X
        assert X.one().to_odl().norm() == pytest.approx(X.one().norm())
    with pytest.raises(ValueError, match="maximum"):
        ts.from_odl(odl.rn(3, weighting=2.0, exponent=np.inf))
    assert ts.from_odl(odl.functionals.L2NormSquared(odl.cn(1)))([2j]) == 4


def test_elements_share_their_entries(place):
    impl, device = place
    x = ts.uniform_grid(3, device=device).one()
    ts.from_odl(x.to_odl(impl)).assign(4)
    assert_close(x, [4.0, 4, 4])


def test_odls_solvers_run_on_our_operators_and_functionals(place):
    impl, device = place
    x, f, g, G = denoising((12, 10), device=device)
    theirs = x.copy().to_odl(impl)
    odl.solvers.pdhg(theirs, f.to_odl(impl), g.to_odl(impl), G.to_odl(impl), 30, tau=0.3, sigma=0.3)
    ts.pdhg(x, f, g, G, tau=0.3, sigma=0.3, primal_convexity=0, max_iterations=30)
    assert_close(ts.from_odl(theirs), x, 1000)

    X = weighted_grid((4, 3), device=device)
    A = ts.gradient(X)
    truth, theirs = X.normal(0), X.to_odl(impl).zero()
    odl.solvers.conjugate_gradient_normal(A.to_odl(impl), theirs, A(truth).to_odl(impl), 25)
    assert_close(ts.from_odl(theirs), truth, 1e6)


def test_our_operators_mix_with_odls_own():
    space = odl.uniform_discr([-np.pi, 0], [np.e, 1], (6, 5))
    G = ts.gradient(ts.from_odl(space)).to_odl(domain=space, range=space**2)
    x = space.element(random((6, 5)))
    assert ((G - odl.Gradient(space))(x)).norm() < 1e-12
    assert (odl.functionals.L2NormSquared(G.range) * G).gradient(x).dist(2 * G.adjoint(G(x))) < 1e-9
    with pytest.raises(ts.SpaceError):
        ts.gradient(ts.uniform_grid((6, 5))).to_odl(domain=space)


def test_our_solvers_run_on_odls_operators_and_functionals(place):
    impl, device = place
    x, f, g, G = denoising((12, 10), device=device)
    space = x.space.to_odl(impl)
    gradient = odl.Gradient(space, pad_mode="symmetric")
    data = x.space.element(random((12, 10))).to_odl(impl)
    theirs = [
        0.5 * odl.functionals.L2NormSquared(space).translated(data),
        0.3 * odl.functionals.GroupL1Norm(gradient.range),
        gradient,
    ]
    y = x.copy()
    steps = {"tau": 0.3, "sigma": 0.3, "primal_convexity": 0, "max_iterations": 30}
    ts.pdhg(x, f, g, G, **steps)
    ts.pdhg(y, *map(ts.from_odl, theirs), **steps)
    assert_close(y, x, 1000)


def test_adjoints_and_derivatives_from_odl_hold_under_weights():
    space = odl.rn(4, weighting=np.array([1.0, 2, 3, 4]))
    A = ts.from_odl(odl.BroadcastOperator(odl.MultiplyOperator(space.element([1, -2, 3, 5])), 2))
    assert ts.check_adjoint(A)
    x = A.domain.normal(0)
    assert ts.check_derivative(ts.from_odl(odl.PowerOperator(space, 2)), x)
    f = ts.from_odl(odl.functionals.L2NormSquared(space))
    assert_close(f.gradient(x), 2 * host(x))
    with pytest.raises(TypeError, match="ODL"):
        ts.from_odl(np.zeros(3))
