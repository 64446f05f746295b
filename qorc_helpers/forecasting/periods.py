"""How many rows a series' seasons last."""

import numpy as np

from ..tables.clock import Clock

LONGEST, MOST_ROWS = 400, 3000  # the longest season looked for, and the latest rows looked at
USUAL = (4, 7, 12, 24, 52)


def find_periods(values: np.ndarray, clock: Clock) -> tuple[int, ...]:
    """Up to two seasons of (rows, columns), such as a week and a year; the clearer comes first.

    A season that the dates suggest needs little evidence, a usual one more, and any other much.
    """
    values = values[-MOST_ROWS:] / np.abs(values).max(axis=0).clip(1e-300)
    needed = dict.fromkeys(range(2, min(len(values) // 3, LONGEST) + 1), 16.0)
    needed |= dict.fromkeys(USUAL, 4.0)
    if clock.kind == "dates":
        needed |= {round(days / clock.step): -4.0 for days in (1, 7, 365.25)}
    needed = {period: bar for period, bar in needed.items() if 2 <= period <= len(values) / 2}

    found: list[int] = []
    columns = [np.log(column) if column.min() > 0 else column for column in values.T]
    for _ in range(2):
        period = _clearest(columns, needed)
        if period is None:
            break
        found.append(period)
        columns = [_without(column, period) for column in columns]
        needed = {other: bar + 12 for other, bar in needed.items() if period % other}
    return tuple(found)


def _clearest(columns: list[np.ndarray], needed: dict[int, float]) -> int | None:
    """The period whose evidence, in some column, most exceeds what it needs."""
    # A long, smooth season hardly shows from one row to the next, so a longer lag is tried too.
    trials = [(period, lag) for period in needed for lag in {1, 1 + period // 8}]
    lags = {lag for _, lag in trials}
    changes = {lag: [_changes(column, lag) for column in columns] for lag in lags}
    luck = 4 * np.log(len(columns))

    def margin(period: int, lag: int) -> float:
        return max(_evidence(each, period) for each in changes[lag]) / lag - needed[period] - luck

    margins = {trial: margin(*trial) for trial in trials}
    if max(margins.values(), default=0) <= 0:
        return None
    best, lag = max(margins, key=margins.__getitem__)
    divisors = [period for period in needed if best % period == 0]
    return min(period for period in divisors if margin(period, lag) >= 0.9 * margins[best, lag])


def _changes(column: np.ndarray, lag: int) -> np.ndarray:
    """The changes over `lag` rows, as z-scores. A single spike is cut down: it is no evidence."""
    changes = column[lag:] - column[:-lag]
    changes = changes.clip(*np.sort(changes)[[1, -2]])
    return (changes - changes.mean()) / max(changes.std(), 1e-12)  # less is rounding


def _evidence(changes: np.ndarray, period: int) -> float:
    """How much of the changes a season explains, as a fall in Akaike's criterion."""
    explained = _repeating(changes, period)
    left = max(1 - explained @ explained / len(changes), 1e-9)
    left *= (len(changes) - 1) / (len(changes) - period)  # any means explain a little by chance
    return -len(changes) * np.log(left) - (period - 1)


def _without(column: np.ndarray, period: int) -> np.ndarray:
    return column - np.append(0, _repeating(np.diff(column), period).cumsum())


def _repeating(values: np.ndarray, period: int) -> np.ndarray:
    """Each value replaced by the mean of those at the same point of the season."""
    phases = np.arange(len(values)) % period
    return (np.bincount(phases, values) / np.bincount(phases))[phases]
