"""Processor time of `read_series`. To compare two versions, run it with each on PYTHONPATH."""

import io
import time
import timeit
from functools import partial

import numpy as np
import pandas as pd

import qorc_helpers as qh


def file(rows, columns, dated=True, **options):
    index = pd.date_range("2020", periods=rows, freq="min") if dated else np.arange(rows) * 0.02
    values = np.random.default_rng(0).normal(size=(rows, columns))
    table = pd.DataFrame(values, index).add_prefix("x")
    return table.to_csv(index_label="time", **options).encode()


FILES = {
    "16 rows, 2 columns": partial(file, 16, 2),
    "1,000 rows, 3 columns": partial(file, 1000, 3),
    "100,000 rows, 10 columns": partial(file, 100_000, 10),
    "The same with decimal commas": partial(file, 100_000, 10, sep=";", decimal=","),
    "100,000 rows, 3 columns, time in seconds": partial(file, 100_000, 3, dated=False),
}

if __name__ == "__main__":
    for name, make in FILES.items():
        upload = io.BytesIO(make())
        rounds = 3 if upload.getbuffer().nbytes > 1e6 else 50
        read = partial(qh.read_series, upload)
        best = min(timeit.repeat(read, timer=time.process_time, number=1, repeat=rounds))
        print(f"| {name} | {1000 * best:.1f} ms |")
