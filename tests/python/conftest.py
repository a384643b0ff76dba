import pytest

import tenspace as ts


@pytest.fixture(params=list(ts.devices()))
def device(request):
    return request.param


@pytest.fixture(params=["float32", "float64", "complex64", "complex128"])
def dtype(request):
    return request.param


@pytest.fixture(params=["float32", "float64"])
def real_dtype(request):
    return request.param
