"""A search over window, circuit, input scale and readout that needs no grid."""

from collections.abc import Callable
from functools import partial
from typing import Any

from ..fitting.glitches import longest_clean_stretch
from ..fitting.noisy import looks_noisy
from ..forecaster import Forecaster
from ..forecasting.judging import steadier
from ..support.checks import Columns, as_series, whole_number
from .rounds import LARGE, PRECISE, SMALL, Rounds
from .score import typical_error

LONG = 200  # training rows from which on the other readouts are tried


def tune(
    train: Any, val: Any, max_window: int = 16, random_state: int = 0, n_jobs: int | None = None
) -> Forecaster:
    """Search window, circuit, input scale and readout; return the best fitted `Forecaster`.

    The score is that of `search`, so a model must also run freely. Where plain ridge regression
    falls short, it tries `FlowReadout` for fast flows, `GlitchReadout` for wrong rows and
    `FilterReadout` for noise. A short, trending or seasonal series gets the seasonal model of
    `forecast` instead. The result's `search_` is the table of the candidates that were scored.
    """
    shape = as_series(train, "train", min_rows=20).shape
    as_series(val, "val", min_rows=4)
    Columns.of(train).check(val, "val")
    max_window = whole_number("max_window", max_window)
    start = partial(
        Rounds, train, shape=shape, max_window=max_window, seed=random_state, n_jobs=n_jobs
    )
    rounds = start(val)
    rounds.try_newest_row()
    if rounds.lowest > PRECISE and shape[0] >= LONG:
        best = _look_further(rounds, start)
    else:
        if rounds.lowest > PRECISE:
            rounds.try_windows()
        rounds.try_circuits()
        best = rounds.fitted(rounds.best())
    chosen = steadier(best, train, val, max_window)
    chosen.search_ = best.search_
    return chosen


def _look_further(rounds: Rounds, start: Callable[[Any], Rounds]) -> Forecaster:
    """Find out what stands in the way: a fast flow, a hidden state, wrong rows or noise."""
    plain = rounds.lowest
    rounds.try_flow(SMALL, (0.003,))  # tiny scales make polynomials, which many equations are
    if rounds.lowest < plain / 10:
        rounds.try_flow(LARGE, (0.01, 0.04))
        if rounds.lowest < max(plain / 1000, PRECISE / 10):
            return rounds.fitted(rounds.best())

    rounds, rival = _past_glitches(rounds, start)
    z = rival.z_scores(rounds.val)[1]
    if looks_noisy(rival.dynamics_, z) and rounds.try_filter():
        filtering = rounds.fitted(rounds.best("filter"))
        if typical_error(filtering.dynamics_, z) < 0.7 * typical_error(rival.dynamics_, z):
            return filtering
    rounds.try_circuits()
    if rounds.lowest > PRECISE:
        rounds.try_flow(LARGE, (0.04, 0.8))
    return rounds.fitted(rounds.best())


def _past_glitches(rounds: Rounds, start: Callable[[Any], Rounds]) -> tuple[Rounds, Forecaster]:
    """Try the windows, and again if rows prove wrong. Return the rounds and their best model."""
    rounds.try_windows()
    probe = rounds.fitted(rounds.best("ridge")._replace(readout="glitch"))
    clean = longest_clean_stretch(probe.dynamics_, probe.z_scores(rounds.val)[1])
    readout = "glitch" if len(probe.readout_.skipped_) else "ridge"
    if clean != slice(None):
        rounds = start(rounds.val[clean])
    elif readout == "ridge":
        return rounds, probe
    rounds.try_newest_row(readout)
    if rounds.lowest > PRECISE:
        rounds.try_windows(readout)
    return rounds, rounds.fitted(rounds.best(readout))
