"""Every rank runs every test, on the back end that FLEETFFT_TEST_BACKEND names."""

import contextlib
import os

import numpy
import pytest
from mpi4py import MPI

with contextlib.suppress(ImportError):
    import torch  # noqa: F401  # before fleetfft, so that the two use its NCCL

BACKEND = os.environ.get("FLEETFFT_TEST_BACKEND", "host")


class Arrays:
    """One array library on the back end."""

    def __init__(self, name):
        self.name = name
        self.module = pytest.importorskip(name)

    def of(self, array):
        if self.name == "torch":
            return self.module.tensor(numpy.ascontiguousarray(array), device="cpu" if BACKEND == "host" else "cuda")
        return self.module.array(array, order="C")

    def to_numpy(self, array):
        return {"numpy": lambda: array, "cupy": lambda: array.get(), "torch": lambda: array.cpu().numpy()}[self.name]()

    def expect_near(self, array, expected, tolerance=1e-12):
        found = self.to_numpy(array)
        assert found.shape == expected.shape
        assert numpy.linalg.norm(found - expected) <= tolerance * max(1, numpy.linalg.norm(expected))


def pytest_collection_modifyitems(items):
    for item in items:
        if item.get_closest_marker("gpu") and BACKEND != "cuda":
            item.add_marker(pytest.mark.skip(reason="needs a GPU"))
        if item.get_closest_marker("host") and BACKEND != "host":
            item.add_marker(pytest.mark.skip(reason="is for the host, as its kernels would take long to compile"))
        if item.get_closest_marker("serial") and MPI.COMM_WORLD.size > 1:
            item.add_marker(pytest.mark.skip(reason="is for one process"))


@pytest.fixture(params=["numpy" if BACKEND == "host" else "cupy", "torch"])
def xp(request):
    return Arrays(request.param)


@pytest.fixture
def comm():
    return MPI.COMM_WORLD


@pytest.fixture
def noise():
    """Gives the same random arrays on every rank."""
    generator = numpy.random.default_rng(7)

    def make(shape, dtype="float64"):
        values = generator.standard_normal(shape)
        if numpy.dtype(dtype).kind == "c":
            values = values + 1j * generator.standard_normal(shape)
        return values.astype(dtype)

    return make
