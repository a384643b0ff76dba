import copy

import numpy as np
import pytest

import tenspace as ts
from support import assert_close, host, needs_gpu, random, weighted_grid

torch = pytest.importorskip("torch")

SHAPE = (4, 3)


def tensor(shape, dtype, device, seed=0):
    return torch.tensor(random(shape, dtype, seed), device=device, requires_grad=True)


def rays(X):
    return ts.ray_transform(X, ts.ParallelBeam(ts.even_angles(3)))


def ragged(X):
    return ts.block_column([ts.gradient(X), ts.sampling(X, [1, 1])])


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
@pytest.mark.parametrize(
    "make", [ts.gradient, rays, ragged, ts.discrete_fourier_transform, ts.imag_part]
)
def test_linear_gradients_are_exact_under_weights(make, dtype, device):
    module = make(weighted_grid(SHAPE, dtype, device)).to_torch()
    x = tensor((2, *SHAPE), dtype, device)
    assert torch.autograd.gradcheck(module, x, check_forward_ad=True, nondet_tol=1e-12)
    assert torch.autograd.gradgradcheck(
        lambda v: module(v) ** 2, x, fast_mode=True, nondet_tol=1e-12
    )


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
@pytest.mark.parametrize(
    "make",
    [
        lambda X: ts.entrywise_operator(X, "sin") @ (ts.laplacian(X) / 50 + 1),
        ts.modulus,
        lambda X: ts.group_huber(ts.power_space(X, 2), 9) @ ts.gradient(X),
    ],
)
def test_nonlinear_gradients_are_exact_under_weights(make, dtype, device):
    module = make(weighted_grid(SHAPE, dtype, device)).to_torch()
    assert torch.autograd.gradcheck(module, tensor((2, *SHAPE), dtype, device))


@pytest.mark.parametrize("batch", [(), (1,), (2, 3), (0,)])
def test_any_axes_in_front_are_a_batch(batch, dtype, device):
    G = ts.gradient(weighted_grid(SHAPE, dtype, device))
    x = tensor((*batch, *SHAPE[::-1]), dtype, device).mT.conj()
    y = copy.deepcopy(G.to_torch())(x)
    assert (y.shape, y.dtype, y.device) == ((*batch, 2, *SHAPE), x.dtype, x.device)
    for at in np.ndindex(batch):
        assert_close(y[at].numpy(force=True), G(G.domain.element(x[at].numpy(force=True))))


def test_vmap_gives_the_matrix(device):
    module = ts.laplacian(ts.uniform_grid(4, device=device)).to_torch()
    jacobian = torch.func.jacrev(module)(torch.zeros(4, dtype=torch.float64, device=device))
    assert_close(jacobian.numpy(force=True), np.eye(4, k=1) + np.eye(4, k=-1) - 2 * np.eye(4))


def test_nonlinear_modules_have_first_derivatives_alone(device):
    X = ts.TensorSpace(3, device=device).with_weight(2)
    x = torch.arange(3.0, dtype=torch.float64, device=device)
    f, A = ts.l2_squared(X).to_torch(), ts.entrywise_operator(X, "square").to_torch()
    assert torch.equal(torch.func.grad(f)(x), 4 * x)
    assert torch.equal(torch.func.jacrev(A)(x), torch.diag(2 * x))
    for function in [f, lambda v: A(v).sum()]:
        with pytest.raises(NotImplementedError, match="second"):
            torch.autograd.functional.hessian(function, x)


def test_tensors_are_shared(device):
    t = torch.ones(3, device=device)
    x = ts.TensorSpace(3, dtype=t.dtype, device=t.device).element(t)
    x *= 2
    assert (t.tolist(), torch.from_dlpack(x).data_ptr()) == ([2, 2, 2], t.data_ptr())
    assert_close(x.space.element(t.to(torch.bfloat16)), [2.0, 2, 2])


def test_lazy_signs_are_resolved(device):
    t = torch.tensor([1 + 2j, 3j], device=device)
    X = ts.TensorSpace(2, dtype="complex64", device=device)
    assert_close(X.element(t.conj()), [1 - 2j, -3j])
    assert_close(X.real_space().element(t.conj().imag), [-2.0, -3])


def test_a_proximal_can_be_torch_code(device):
    X = ts.TensorSpace(3, device=device)
    f = ts.custom_functional(X, prox=lambda step, x: torch.from_dlpack(x).clamp(min=0))
    x = X.zero()
    ts.fista(x, f, ts.l2_squared(X).translated([1, -1, 2]))
    assert_close(x, [1.0, 0, 2])


def test_bad_tensors_are_named():
    X = ts.TensorSpace(3)
    module = ts.identity(X).to_torch()
    with pytest.raises(TypeError, match="float64"):
        module(torch.zeros(3))
    with pytest.raises(ts.ShapeError):
        module(torch.zeros(3, 2, dtype=torch.float64))
    total = torch.zeros(3, dtype=torch.float64)
    with pytest.raises(TypeError, match="from_dlpack"):
        total += X.one()
    with pytest.raises(ValueError, match="detach"):
        X.element(tensor(3, "float64", "cpu"))


@needs_gpu
def test_a_module_keeps_to_torchs_stream():
    X = ts.uniform_grid((4096, 4096), dtype="float32", device="cuda")
    module = ts.scaling(X, 0.5).to_torch()
    with torch.cuda.stream(torch.cuda.Stream()):
        x = torch.zeros((4, *X.shape), device="cuda")
        for _ in range(100):
            x += 1
        assert (module(x) == 50).all()
    with pytest.raises(ts.DeviceError):
        module(torch.zeros(X.shape))
    assert host(X.element(x[0])).min() == 100
