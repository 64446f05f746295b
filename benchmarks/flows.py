"""`tune` on 60 flows of the dysts collection. Run `benchmarks/draw_flows.py` first."""

import sys
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import perceval  # noqa: F401  (loaded now, so that the first search is not charged for it)

import qorc_helpers as qh

from .common import quartiles, show

FOLDER = Path(__file__).parents[1] / "build" / "flows"
DRAWS = {"design": slice(0, 20), "second": slice(20, 40), "third": slice(40, 60)}


def measured(path):
    flow = np.load(path)
    train, val, test = qh.split(flow["rows"], 1400, 300)
    start = time.process_time()
    model = qh.tune(train, val)
    seconds = time.process_time() - start
    with warnings.catch_warnings(action="ignore"):  # lower bounds count as they are
        valid = qh.valid_times(model, test, float(flow["exponent"])).median()
    readout = type(model.readout_).__name__
    return {"Flow": path.stem[3:], "Valid time": valid, "Seconds": seconds, "Readout": readout}


if __name__ == "__main__":
    paths = sorted(FOLDER.glob("*.npz"))
    if len(paths) < 60:
        sys.exit("Run benchmarks/draw_flows.py first; its docstring says how.")
    for draw in sys.argv[1:] or DRAWS:
        table = pd.DataFrame(map(measured, paths[DRAWS[draw]]))
        show(f"The {draw} draw", table)
        print(f"\nValid time {quartiles(table['Valid time'])}; {quartiles(table['Seconds'])} s")
