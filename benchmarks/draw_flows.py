"""Simulate a seeded draw of flows from dysts (Gilpin) into build/flows/, for `benchmarks.flows`.

dysts needs an older pandas than the course, so run this file in an environment of its own:
``pip install dysts numba``, then ``python benchmarks/draw_flows.py``.
"""

from pathlib import Path

import numpy as np
from dysts import flows
from dysts.systems import get_attractor_list
from scipy.integrate import solve_ivp

FOLDER = Path(__file__).parents[1] / "build" / "flows"
ROWS_PER_PERIOD, TRANSIENT, SEEN = 50, 500, 1700


def exponent_per_row(flow):
    return flow.maximum_lyapunov_estimated * flow.period / ROWS_PER_PERIOD


def usable(flow):
    """Unforced, bounded, and with a Lyapunov time of at most 300 rows."""
    return (
        not flow.nonautonomous and not flow.unbounded_indices and exponent_per_row(flow) > 1 / 300
    )


def simulate(flow):
    n_rows = TRANSIENT + SEEN + max(1000, round(60 / exponent_per_row(flow)))
    times = np.arange(n_rows) * flow.period / ROWS_PER_PERIOD
    solution = solve_ivp(
        lambda t, state: flow.rhs(state, t),
        (0, times[-1]),
        flow.ic,
        method="DOP853",
        t_eval=times,
        rtol=1e-13,
        atol=1e-13,
    )
    return solution.y.T[TRANSIENT:]


if __name__ == "__main__":
    FOLDER.mkdir(parents=True, exist_ok=True)
    collection = [getattr(flows, name)() for name in get_attractor_list("continuous_no_delay")]
    collection = [flow for flow in collection if usable(flow)]
    order = np.random.default_rng(0).permutation(len(collection))
    for place, index in enumerate(order[:60]):
        flow = collection[index]
        path = FOLDER / f"{place:02}_{flow.name}.npz"
        if not path.exists():
            np.savez(path, rows=simulate(flow), exponent=exponent_per_row(flow))
            print(path.stem, flush=True)
