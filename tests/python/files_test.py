import numpy as np
import pytest

import tenspace as ts
from support import assert_close, host, random, skip_without


def test_npy_is_numpys(dtype, device, tmp_path):
    a = random((3, 4), dtype)
    ts.save_array(
        tmp_path / "ours.npy", ts.TensorSpace((3, 4), dtype=dtype, device=device).element(a)[::-1]
    )
    assert (np.load(tmp_path / "ours.npy") == a[::-1]).all()
    np.save(tmp_path / "theirs.npy", np.asfortranarray(a))
    loaded = ts.load_array(tmp_path / "theirs.npy", device=device)
    assert (loaded.dtype, loaded.device) == (dtype, device)
    assert (host(loaded) == a).all()


def test_npz(tmp_path):
    np.savez(tmp_path / "a.npz", first=[1, 2], second=[3])
    assert skip_without("libzip", lambda: ts.npz_names(tmp_path / "a.npz")) == ["first", "second"]
    assert_close(ts.load_npz(tmp_path / "a.npz", "first"), [1.0, 2])


def test_tiff_is_written_and_read_in_slabs(tmp_path):
    tifffile = pytest.importorskip("tifffile")
    a = np.arange(120, dtype="uint16").reshape(4, 5, 6)
    skip_without("libtiff", lambda: ts.save_array(tmp_path / "a.tif", a[0]))
    with ts.ArrayWriter(tmp_path / "a.tif", a.shape, "uint16") as writer:
        writer.append(a[:1])
        writer.append(a[1:])
    assert (tifffile.imread(tmp_path / "a.tif") == a).all()
    stored = ts.open_array(tmp_path / "a.tif")
    assert (stored.shape, stored.dtype) == (a.shape, "uint16")
    assert_close(stored.picked([3, 1]).read(np.s_[:, 2:4], dtype=float), 1.0 * a[[3, 1], 2:4])


def test_hdf5(tmp_path):
    h5py = pytest.importorskip("h5py")
    skip_without("HDF5", lambda: ts.save_array(tmp_path / "a.h5", [[1.0, 2]], dataset="/scan/x"))
    assert ts.hdf5_datasets(tmp_path / "a.h5") == ["/scan/x"]
    with h5py.File(tmp_path / "a.h5") as file:
        assert file["scan/x"][:].tolist() == [[1, 2]]
        assert_close(ts.TensorSpace((1, 2)).element(file["scan/x"]), [[1.0, 2]])


def test_a_failed_writer_leaves_the_old_file(tmp_path):
    np.save(tmp_path / "a.npy", [7])
    with pytest.raises(TypeError), ts.ArrayWriter(tmp_path / "a.npy", (2,), "uint8") as writer:
        writer.append(np.array([0.5, 300]))
    assert [path.name for path in tmp_path.iterdir()] == ["a.npy"]
    assert np.load(tmp_path / "a.npy") == 7
    with pytest.raises(ValueError, match="closed"):
        writer.commit()


def test_integers_that_do_not_fit_are_refused(tmp_path):
    with pytest.raises(OverflowError, match="uint8"):
        ts.ArrayWriter(tmp_path / "a.npy", (2,), "uint8").append(np.array([1, 300]))


def test_png(device, tmp_path):
    assert ts.save_png(tmp_path / "a.png", [[0, 0.2, 1.5]]) == 1
    assert_close(ts.load_png(tmp_path / "a.png", device=device), [[0, 0.2, 1]])


def test_matrix_market(dtype, device, tmp_path):
    a = np.triu(random((3, 4), dtype))
    ts.save_matrix_market(tmp_path / "a.mtx", ts.csr_from_dense(a, device=device))
    loaded = ts.load_matrix_market(tmp_path / "a.mtx", dtype=dtype, device=device)
    assert (host(loaded.to_dense()) == a).all()


def test_errors_are_pythons(tmp_path):
    with pytest.raises(FileNotFoundError):
        ts.load_array(tmp_path / "missing.npy")
    with pytest.raises(OSError, match="PNG"):
        ts.load_png(__file__)
