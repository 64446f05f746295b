"""How many rows a series' seasons last."""

import numpy as np

from ..tables.clock import Clock

LONGEST, MOST_ROWS = 400, 3000  # the longest season looked for, and the latest rows looked at
USUAL = (4, 7, 12, 24, 52)


def find_periods(values: np.ndarray, clock: Clock) -> tuple[int, ...]:
    """Up to two seasons of (rows, columns), such as a week and a year; the clearer comes first.

    A season that the dates suggest needs little evidence, a usual one more, and any other much.
    """
    values = values[-MOST_ROWS:]
    needed = dict.fromkeys(range(2, min(len(values) // 3, LONGEST) + 1), 16.0)
    needed |= dict.fromkeys(USUAL, 4.0)
    if clock.kind == "dates":
        needed |= {round(days / clock.step): -4.0 for days in (1, 7, 365.25)}
    needed = {period: bar for period, bar in needed.items() if 2 <= period <= len(values) / 2}

    def margin(period: int, lag: int) -> float:
        return max(_evidence(column, period, lag) for column in columns) - needed[period]

    found: list[int] = []
    columns = [np.log(column) if column.min() > 0 else column for column in values.T]
    while needed and len(found) < 2:
        # A long, smooth season hardly shows from one row to the next, so a longer lag is tried.
        trials = [(period, lag) for period in needed for lag in {1, 1 + period // 8}]
        best, lag = max(trials, key=lambda trial: margin(*trial))
        if margin(best, lag) <= 0:
            break
        best = max((p for p in needed if best % p == 0), key=lambda p: margin(p, lag))
        found.append(best)
        columns = [_without(column, best) for column in columns]
        needed = {period: bar + 8 for period, bar in needed.items() if best % period}
    return tuple(found)


def _without(column: np.ndarray, period: int) -> np.ndarray:
    return column - np.append(0, _repeating(np.diff(column), period).cumsum())


def _repeating(column: np.ndarray, period: int) -> np.ndarray:
    """Each value replaced by the mean of those at the same point of the season."""
    phases = np.arange(len(column)) % period
    return (np.bincount(phases, column) / np.bincount(phases))[phases]


def _evidence(column: np.ndarray, period: int, lag: int) -> float:
    """How much of the column's changes the season explains, as a fall in Akaike's criterion."""
    changes = column[lag:] - column[:-lag]
    ordered = np.partition(changes, [1, -2])
    changes = changes.clip(ordered[1], ordered[-2])  # a single spike is no evidence
    if changes.std() <= 1e-9 * max(np.abs(column).max(), 1):
        return -np.inf
    left = (changes - _repeating(changes, period)).var() / changes.var()
    left *= (len(changes) - 1) / (len(changes) - period)  # any means explain a little by chance
    return -(len(changes) * np.log(left + 1e-9) + period - 1) / lag
