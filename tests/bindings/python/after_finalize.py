"""Plans that outlive MPI: one is used, one closed, one dropped, and one left to the interpreter's exit."""

import fleetfft
import pytest
from mpi4py import MPI

ranks = MPI.COMM_WORLD.size
used, closed, dropped, left = (fleetfft.Plan((6, 10, 8), "float32", MPI.COMM_WORLD) for _ in range(4))
field = used.make_field()
used.forward(field)
MPI.Finalize()

if ranks > 1:
    with pytest.raises(ValueError, match="after MPI_Finalize"):
        used.forward(field)
closed.close()
del dropped
with pytest.raises(ValueError, match="MPI is not running"):
    fleetfft.Plan((6, 10, 8), "float32", MPI.COMM_WORLD)
