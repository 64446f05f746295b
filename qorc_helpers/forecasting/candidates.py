"""The models that `forecast` chooses from, and the words for its choice."""

import numpy as np
import pandas as pd
from sklearn.base import clone

from ..data import scaling
from ..forecaster import Forecaster
from ..reservoir import PhotonicReservoir
from ..selection.tune import tune
from .fence import fence
from .repeat import RepeatForecaster
from .seasons import SeasonalForecaster, SteadyForecaster

SEASONAL = ("seasonal reservoir", "seasonal model without photons")
ORDINARY = ("reservoir", "linear model without photons")
FEWEST_ROWS, FEWEST_TUNED = 60, 200  # for an ordinary reservoir, and for tuning it
TUNED_ROWS = 850, 2400  # `tune` is slow, so past the first it gets a part, up to the second
ENOUGH_TRIALS = 30  # with fewer, the photons often win by a tenth even on pure noise


def candidates(known: pd.DataFrame, periods: tuple[int, ...]) -> dict[str, Forecaster]:
    """Each model by name, fitted on the rows `known`."""
    models: dict[str, Forecaster] = {
        SEASONAL[0]: SeasonalForecaster(periods=periods),
        SEASONAL[1]: SeasonalForecaster("passthrough", periods=periods),
        "last value repeated": RepeatForecaster(),
    }
    if periods:
        models["last season repeated"] = RepeatForecaster(periods[0])
    fitted = {name: model.fit(known) for name, model in models.items()}

    rows = known.tail(np.clip(len(known) * 3 // 4, *TUNED_ROWS))
    cut = len(rows) * 5 // 6
    train, val = rows.iloc[:cut], rows.iloc[cut:]
    if len(rows) < FEWEST_ROWS or not _varies(train):
        return fitted
    if len(train) >= FEWEST_TUNED:
        reservoir = tune(train, val)
    else:
        window = max(1, 4 // rows.shape[1])
        reservoir = Forecaster(PhotonicReservoir(6, 3, 0.3), window=window).fit(train, val)
    if not isinstance(reservoir, SteadyForecaster):
        linear = clone(reservoir).set_params(features="passthrough").fit(train, val)
        fitted[ORDINARY[0]], fitted[ORDINARY[1]] = fence(reservoir, known), fence(linear, known)
    return fitted


def _varies(rows: pd.DataFrame) -> bool:
    """Whether an ordinary `Forecaster` can scale every column."""
    try:
        scaling(rows)
    except ValueError:
        return False
    return True


def seasons_found(periods: tuple[int, ...]) -> str:
    if not periods:
        return " No season was found; one must repeat at least twice to show."
    return f" The series seems to repeat every {' and '.join(map(str, sorted(periods)))} rows."


def verdict(chosen: str, scores: pd.Series, n_origins: int, n_tested: int) -> str:
    """Which model was chosen, how it was judged, and what the photons added."""
    words = f"This forecast comes from the {chosen}. "
    trial = f"In {n_origins} trial forecasts of up to {n_tested} rows"
    if scores[chosen] > scores.min():
        words += f"{trial} the {scores.idxmin()} had a smaller error, but that lead may not last. "
    else:
        words += f"{trial} no model had a smaller error. "

    photons, twin = ORDINARY if chosen in ORDINARY else SEASONAL
    ratio = scores[photons] / scores[twin]
    if ratio < 0.9:
        gain = "over 99%" if ratio < 0.01 else f"{1 - ratio:.0%}"
        caution = ", but in so few trials that may be luck" if n_origins < ENOUGH_TRIALS else ""
        return words + f"The photons cut the error of the {twin} by {gain}{caution}."
    comparison = "better than" if ratio > 1.1 else "about as well as"
    return words + f"The photons added nothing clear: the {twin} did {comparison} the {photons}."
