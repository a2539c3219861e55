"""For f = cos(2x - 3y + z + 1/2), finds the mode (2, -3, 1) and solves Poisson's equation, on any number of ranks."""

import importlib
import math

import fleetfft
from mpi4py import MPI

comm = MPI.COMM_WORLD
shape = (48, 40, 36)
plan = fleetfft.Plan(shape, "float64", comm, norm="forward")
solve = plan.make_operator(fleetfft.steps.inverse_laplacian())
xp = importlib.import_module("cupy" if plan.description.backend == "cuda" else "numpy")

x, y, z = (2 * math.pi * index / length for index, length in zip(plan.field_layout.indices(), shape))
f = xp.cos(2 * x - 3 * y + z + 0.5)

modes = plan.forward(f)
u = solve(f)

kx, ky, kz = plan.spectrum_layout.wavenumbers()
mode = comm.allreduce(complex(modes[(kx == 2) & (ky == -3) & (kz == 1)].sum()))
mean = comm.allreduce(float((u * f).sum())) / plan.description.points
if comm.rank == 0:
    print(f"on {plan.summary()}\nmode {mode.real:.15f} {mode.imag:.15f}\nmean(u*f) {mean:.15f}")
solve.close()
plan.close()
