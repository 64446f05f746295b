"""Write the data sets that ship in ``qorc_helpers/datasets``.

The files are shipped because chaos magnifies the last bit: ``lorenz_1000`` comes out differently
on another machine.
"""

from decimal import Decimal, localcontext
from pathlib import Path

import numpy as np
import pandas as pd
from reservoirpy import datasets
from scipy.signal import lfilter

FOLDER = Path(__file__).parents[1] / "qorc_helpers" / "datasets"


def exact_lorenz(start: list, n_rows: int, order: int = 40, digits: int = 40) -> np.ndarray:
    """Follow the Lorenz equations in steps of 0.03, by Taylor series in decimal arithmetic.

    The state keeps all its digits from step to step; only the returned rows are rounded.
    """
    rows = []
    with localcontext(prec=digits):
        state, step, beta = [Decimal(value) for value in start], Decimal("0.03"), Decimal(8) / 3
        for _ in range(n_rows):
            rows.append([float(value) for value in state])
            x, y, z = ([value] for value in state)
            for k in range(order):
                xz = sum(a * b for a, b in zip(x, reversed(z), strict=True))
                xy = sum(a * b for a, b in zip(x, reversed(y), strict=True))
                rates = 10 * (y[k] - x[k]), 28 * x[k] - xz - y[k], xy - beta * z[k]
                for terms, rate in zip((x, y, z), rates, strict=True):
                    terms.append(rate * step / (k + 1))
            state = [sum(terms, Decimal(0)) for terms in (x, y, z)]
    return np.array(rows)


def mackey_glass(n_rows: int) -> np.ndarray:
    """Classic Runge-Kutta with step 1; the delayed value is held fixed within a step."""
    x = [*(1.2 + 0.2 * (np.random.default_rng(5555).random(17) - 0.5)), 1.2]
    for _ in range(n_rows - 1):
        drive = 0.2 * x[-18] / (1 + x[-18] ** 10)
        k1 = drive - 0.1 * x[-1]
        k2 = drive - 0.1 * (x[-1] + k1 / 2)
        k3 = drive - 0.1 * (x[-1] + k2 / 2)
        k4 = drive - 0.1 * (x[-1] + k3)
        x.append(x[-1] + (k1 + 2 * k2 + 2 * k3 + k4) / 6)
    return np.array(x[17:])


def weather(n_days: int) -> pd.DataFrame:
    """Simulated daily readings: a yearly wave plus linear, random swings. No chaos."""
    season = -np.cos(2 * np.pi * np.arange(n_days) / 365.25)
    swings = lfilter([1], [1, -0.75], np.random.default_rng(0).normal(size=(2, n_days)))
    readings = {
        "temperature": 11 + 8 * season + 1.8 * swings[0],
        "humidity": 70 - 7 * season - 2 * swings[0] + 2.5 * swings[1],
    }
    return pd.DataFrame(readings, pd.date_range("2021-01-01", periods=n_days, name="date")).round(1)


def write(name: str, values: np.ndarray, columns: str, step: float) -> None:
    table = pd.DataFrame(values, columns=list(columns))
    table.insert(0, "time", [f"{row * step:.10g}" for row in range(len(table))])
    table.to_csv(FOLDER / f"{name}.csv", float_format="%.17g", index=False)


if __name__ == "__main__":
    write("lorenz", exact_lorenz([1, 1, 1], 11_000)[1000:], "xyz", 0.03)
    write("lorenz_1000", datasets.lorenz(10_000)[500:1500], "xyz", 300 / 9999)
    write("henon_1000", datasets.henon_map(1000), "xy", 1)
    write("mackey_1000", mackey_glass(1000), "x", 1)
    weather(1461).to_csv(FOLDER / "weather.csv")
