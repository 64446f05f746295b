"""Write a series to a CSV file."""

from itertools import count
from pathlib import Path

import pandas as pd


def save_series(series: pd.DataFrame, path: str | Path) -> Path:
    """Write a CSV file and return its path. A name that is taken gets a number: a-2.csv."""
    wanted = path = Path(path)
    numbers = count(2)
    while path.exists():
        path = wanted.with_stem(f"{wanted.stem}-{next(numbers)}")
    series.to_csv(path, mode="x")
    return path
