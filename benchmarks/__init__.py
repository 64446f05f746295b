"""Scripts that print the tables in docs/. Run one as ``python -m benchmarks.speed``."""

import os

# One thread for every library, set before any of them loads.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
