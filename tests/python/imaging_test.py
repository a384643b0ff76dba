import numpy as np
import pytest

import tenspace as ts
from support import assert_close, host, random, skip_without

TURN = np.linspace(0, 2 * np.pi, 90, endpoint=False)


@pytest.mark.parametrize(
    "beam",
    [ts.ParallelBeam(ts.even_angles(90), bins=65), ts.FanBeam(TURN, 6, 3, bins=65, bin_width=0.06)],
)
def test_a_disc_is_projected_and_reconstructed(beam, dtype, device):
    U = ts.uniform_grid([-1, -1], [1, 1], (48, 48), dtype=dtype, device=device)
    R = ts.ray_transform(U, beam)
    sinogram = R(ts.ellipse_phantom(U, [(2, (0, 0), (0.6, 0.6), 0)], samples=4))
    np.testing.assert_allclose(host(sinogram)[:, 32], 2 * 1.2, rtol=0.02)
    image = ts.filtered_back_projection(R, sinogram, window="hann")
    np.testing.assert_allclose(host(image)[20:28, 20:28], 2, rtol=0.02)
    assert ts.check_adjoint(R)


def test_cone_beams(device):
    U = ts.uniform_grid([-1] * 3, [1] * 3, (16, 16, 16), dtype="float32", device=device)
    z, y, x = (host(U.coordinate(axis)) for axis in range(3))
    blob = np.exp(-(x**2 + y**2 + z**2) / 0.18)
    beam = ts.ConeBeam(TURN, 8, 4, rows=25, bins=25)
    R = ts.ray_transform(U, beam)
    views = R(U.element(blob))
    np.testing.assert_allclose(host(views)[:, 12, 12], np.sqrt(0.18 * np.pi), rtol=0.06)
    np.testing.assert_allclose(host(ts.filtered_back_projection(R, views)), blob, atol=0.12)

    step = 1.5 / 8
    poses = np.array([[[0, 0, -8], [0, 0, 4], [step, 0, 0], [0, step, 0]]])
    assert_close(ts.ray_transform(U, ts.PosedConeBeam(poses, 25, 25))(U.element(blob))[0], views[0])
    on_host = ts.uniform_grid([-1] * 3, [1] * 3, U.shape, dtype="float32")
    assert_close(ts.ray_transform(on_host, beam, streamed_bytes=2**17)(blob), views)


def test_a_scan_is_prepared(tmp_path):
    h5py = pytest.importorskip("h5py")
    U = ts.uniform_grid((64, 64))
    sinogram = (
        host(ts.ray_transform(U, ts.ParallelBeam(TURN, bins=91, shift=3))(ts.shepp_logan(U))) / 20
    )
    with h5py.File(tmp_path / "scan.h5", "w") as file:
        file["exchange/data"] = np.round(100 + 5e4 * np.exp(-sinogram[:, None])).astype("uint16")
        file["exchange/data_white"] = np.full((2, 1, 91), 50100, "uint16")
        file["exchange/data_dark"] = np.full((2, 1, 91), 100, "uint16")
        file["exchange/theta"] = np.degrees(TURN)
    scan = skip_without("HDF5", lambda: ts.open_scan(tmp_path / "scan.h5"))
    views = ts.attenuation(scan.projections.read(), scan.flats.read(), scan.darks.read())
    np.testing.assert_allclose(host(views)[:, 0], sinogram, atol=1e-4)
    assert ts.find_centre(views, np.radians(scan.angles)).bin == pytest.approx(42, abs=0.25)


def test_a_stripe_is_removed_in_place():
    views = np.ones((40, 1, 50))
    views[..., 20] += 0.5
    ts.remove_rings(views)
    np.testing.assert_allclose(views, 1, atol=0.02)


def test_wavelets(dtype, device):
    U = ts.uniform_grid((16, 8), dtype=dtype, device=device)
    a = random((16, 8), dtype)
    haar = ts.orthogonal_wavelet(U, "haar", levels=1, axes=0)
    assert_close(haar(U.element(a))[:8], (a[::2] + a[1::2]) / np.sqrt(2))
    planes = ts.undecimated_wavelet(U, scales=2)(U.element(a))
    assert len(planes) == 3
    assert_close(ts.wavelet_recomposition(U, scales=2)(planes), a)


def test_components_are_labelled():
    assert host(ts.connected_components(np.eye(2))).tolist() == [[0, -1], [-1, 3]]
    assert host(ts.connected_components(np.eye(2), "corners")).tolist() == [[0, -1], [-1, 0]]
