"""What is regular in one column: its growth, seasons and drift. The rest is left to a model."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.ndimage import uniform_filter1d

FADING = 0.75  # the weight of a season beside the one after it
JUMP = 3  # a change is a jump at this many times the size that nine in ten stay below
SPAN = 12  # rows over which a drift must show


@dataclass(frozen=True)
class Pattern:
    """``values, or their logarithms = seasons + drift * row + unit * remainder``."""

    logs: bool
    seasons: tuple[np.ndarray, ...]  # one cycle of each, from the first row
    drift: float = 0.0
    trust: float = 0.0  # from 0 to 1: how steady the drift has been
    unit: float = 1.0

    @classmethod
    def of(cls, values: np.ndarray, periods: tuple[int, ...]) -> Self:
        periods = tuple(sorted(period for period in periods if 2 * period <= len(values)))
        span = max(1, min(SPAN, len(values) // 3))
        logs = multiplies(values, periods[0] if periods else span)
        rest = _without_jumps(np.log(values) if logs else values, periods[0] if periods else 1)
        seasons = []
        for period in periods:
            seasons.append(_season(rest, period))
            rest = rest - np.resize(seasons[-1], len(rest))
        if len(rest) <= span:
            return cls(logs, ())
        slopes = (rest[span:] - rest[:-span]) / span
        trust = (slopes.mean() ** 2 / (np.mean(slopes**2) + 1e-300)) ** 0.25
        return cls(logs, tuple(seasons), slopes.mean(), trust, max(np.diff(rest).std(), 1e-9))

    def placed(self, values: np.ndarray, first_row: int | None) -> Self:
        """The pattern from `first_row` on or, if that is unknown, from where it fits `values`."""
        changes = np.diff(np.log(values) if self.logs else values) - self.drift
        seasons = []
        for season in self.seasons:
            steps = np.roll(season, -1) - season
            starts = np.arange(len(season)) if first_row is None else np.array([first_row])
            expected = steps[(starts[:, None] + np.arange(len(changes))) % len(season)]
            best = ((changes - expected) ** 2).sum(axis=1).argmin()
            seasons.append(np.roll(season, -starts[best]))
            changes = changes - expected[best]
        return replace(self, seasons=tuple(seasons))

    def remainder(self, values: np.ndarray) -> np.ndarray:
        """What the pattern leaves of `values`, without spikes and shifts of level."""
        rest = np.log(values) if self.logs else values
        rest = rest - self._seasonal(len(values)) - self.drift * np.arange(len(values))
        return _without_jumps(rest, 1) / self.unit

    def continued(self, remainder: np.ndarray, n_rows: int) -> np.ndarray:
        """The values that follow `n_rows` rows, from their remainder. An unsteady drift fades."""
        kept = self.trust * (1 - 0.1 * (1 - self.trust)) ** np.arange(len(remainder))
        line = self.drift * (n_rows - 1 + kept.cumsum())
        values = self.unit * remainder + line + self._seasonal(n_rows + len(remainder))[n_rows:]
        return np.exp(values.clip(max=100)) if self.logs else values

    def _seasonal(self, n_rows: int) -> np.ndarray:
        return sum((np.resize(season, n_rows) for season in self.seasons), np.zeros(n_rows))


def multiplies(values: np.ndarray, lag: int) -> bool:
    """Positive values are taken to change by factors, unless their differences are far steadier."""
    if values.min() <= 0 or len(values) <= lag:
        return False
    values = values / values.max()
    logs = np.log(values)
    by_factors = np.std(logs[lag:] - logs[:-lag]) * np.exp(logs.mean())
    return bool(np.std(values[lag:] - values[:-lag]) > 0.7 * by_factors)


def _cycles(values: np.ndarray, period: int) -> np.ndarray:
    """One season in each row, the last filled up with NaN."""
    return np.append(values, np.full(-len(values) % period, np.nan)).reshape(-1, period)


def _without_jumps(values: np.ndarray, period: int) -> np.ndarray:
    """Take out the changes that are far from usual for their season, and keep the latest level.

    That level is the median of three rows, so a jump in the very last row counts as a one-off.
    """
    changes = np.diff(values)
    if len(changes) < max(SPAN, 3 * period):
        return values
    usual = np.median(_cycles(changes, period)[: len(changes) // period], axis=0)
    surprises = changes - np.resize(usual, len(changes))
    limit = JUMP * np.quantile(np.abs(surprises), 0.9)
    jumped = np.append(0, np.cumsum(surprises * (np.abs(surprises) > limit)))
    return values - jumped + np.median(jumped[-3:])


def _season(values: np.ndarray, period: int) -> np.ndarray:
    """The mean cycle, in which recent ones count most, shrunk as far as it may be noise."""
    half = period // 2
    weights = np.ones(period) if period % 2 else np.convolve(np.ones(period), [0.5, 0.5])
    wave = values[half:-half] - np.convolve(values, weights / period, "valid")
    cycles = _cycles(np.append(np.full(half, np.nan), wave), period)
    shares = FADING ** np.arange(len(cycles), 0, -1)[:, None] * np.isfinite(cycles)
    shares /= shares.sum(axis=0)
    mean = np.nansum(shares * cycles, axis=0)
    scatter = np.nansum(shares * (cycles - mean) ** 2, axis=0)
    overlap = (shares**2).sum(axis=0)  # one over the number of cycles, in effect
    noise = overlap.mean() * scatter.sum() / max((1 - overlap).sum(), 1e-9)

    harmonics = np.fft.fft(mean - mean.mean())  # each is judged with its neighbours
    power = uniform_filter1d(np.abs(harmonics) ** 2 / period, min(period, 12), mode="wrap")
    return np.fft.ifft(harmonics * (1 - noise / power.clip(noise + 1e-300))).real
