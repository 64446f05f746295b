"""A reservoir whose features are counted on a device."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import TransformerMixin, clone

from ..data import batches
from ..support.checks import whole_number
from ..support.estimators import Estimator, all_or_nothing, check_part
from ..support.progress import progress
from ..tables.saving import unused
from .devices import as_function
from .logbook import UNUSABLE, Layout, Logbook, as_table, usable


class MeasuredReservoir(TransformerMixin, Estimator):
    """Features from a device: each outcome's share of a row's counts.

    A fit measures each of its rows once. If it fails or is interrupted, the next one carries on
    from there. Otherwise every fit and forecast takes fresh counts, because devices drift.

    A `Forecaster` makes no trial runs on a device. Unless its `lags` say otherwise, the circuit
    gets the newest rows of the window that it has room for.

    Parameters
    ----------
    reservoir : PhotonicReservoir
        The circuit, the input scale and the measurement. Its `shots` are asked of a Perceval
        computer for each row (10,000 if None), and count only runs with a detected photon.
    device : Perceval computer, function or None
        A function takes phases as (rows, phases), and returns counts as (rows, outcomes) in the
        order of `outcomes_`. With None, all rows must be in `counts`.
    counts : DataFrame, path or None
        Earlier counts, from `counts_table` or `save_counts`. A fit measures only what they lack.
    batch_size : int
        Rows per job. A job that fails loses no more than these.
    verbose : bool
        Whether a fit first prints how many rows it will measure.

    Attributes
    ----------
    outcomes_ : list of tuples
        The patterns that are counted. They are the reservoir's, except for "mode_means", which
        is computed from the counts of the "fock" patterns.

    Examples
    --------
    >>> import qorc_helpers as qh
    >>> chip = MeasuredReservoir(qh.PhotonicReservoir(2, 1), lambda phases: [[30, 10]])
    >>> chip.fit_transform([[0.5]])
    Rows to measure: 1 of 1. Jobs: 1.
    array([[0.75, 0.25]])
    """

    def __init__(
        self,
        reservoir: Any,
        device: Any = None,
        counts: Any = None,
        batch_size: int = 100,
        verbose: bool = True,
    ) -> None:
        self.reservoir = reservoir
        self.device = device
        self.counts = counts
        self.batch_size = batch_size
        self.verbose = verbose
        self.logbook = Logbook()

    def __sklearn_clone__(self) -> Self:
        """There is one device, and one logbook, however often a model is cloned."""
        twin = type(self)(**self.get_params(deep=False))
        twin.reservoir, twin.logbook = clone(self.reservoir, safe=False), self.logbook
        return twin

    @all_or_nothing
    def fit(self, X: Any, y: Any = None) -> Self:
        """Build the circuit for X's columns. Nothing is measured yet."""
        check_part(self.reservoir, "reservoir", "kept_fraction", "PhotonicReservoir(6, 3, 0.4)")
        self.batch_size_ = whole_number("batch_size", self.batch_size)
        self.reservoir_ = clone(self.reservoir).fit(X)
        chip = self.reservoir_.chip_
        self.outcomes_, self.layout_ = list(chip.measurement.results), Layout(chip)
        self.device_ = as_function(self.device, chip)
        self.stored_ = {} if self.counts is None else self.layout_.read(as_table(self.counts))
        self.remember_columns(X)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Return one row of features per row of X."""
        phases = self.checked(X).dot(self.reservoir_.scale_)
        if self.logbook.fitting or self.device_ is None:
            counts = self._each_row_once(phases)
        else:
            counts = self._measure(phases)
        shares = counts / counts.sum(axis=1, keepdims=True, dtype=float)
        return self.reservoir_.chip_.measurement.report(shares)

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        """`fit`, then `transform`, as one fit: this is what a `Pipeline` calls."""
        with self.one_fit():
            return self.fit(X).transform(X)

    @contextmanager
    def one_fit(self) -> Iterator[None]:
        """A block in which no row is measured twice. After an error, the next block resumes it."""
        book = self.logbook
        if book.fitting:  # a part of a larger fit
            yield
            return
        if book.unfinished:
            print(
                f"Resuming a fit that stopped after {len(book.unfinished):,} rows. "
                "For fresh counts, make a new MeasuredReservoir."
            )
        try:
            book.fitting = True
            yield
            book.unfinished, book.n_fits = {}, book.n_fits + 1
        finally:
            book.fitting = False

    def counts_table(self) -> pd.DataFrame:
        """The given counts, then all that this reservoir and its clones have measured.

        The columns are a fingerprint of the circuit, the number of the fit that took the row (0
        for a forecast), the phases in radians, and the count of each outcome.
        """
        given = [] if self.counts is None else [as_table(self.counts)]
        tables = given + self.logbook.tables()
        if not tables:
            raise ValueError("Nothing has been measured yet. Fit a model first.")
        return pd.concat(tables, ignore_index=True)

    def save_counts(self, path: str | Path) -> Path:
        """Write `counts_table` as CSV and return the path. A name that is taken gets a number."""
        path = unused(Path(path).expanduser())
        self.counts_table().to_csv(path, index=False, mode="x")
        return path

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        self.require_fitted()
        return self.reservoir_.get_feature_names_out()

    # A Forecaster asks for these two, to see how many inputs the circuit has room for.
    @property
    def n_modes(self) -> int:
        return self.reservoir.n_modes

    @property
    def input_scale(self) -> Any:
        return self.reservoir.input_scale

    def _each_row_once(self, phases: np.ndarray) -> np.ndarray:
        keys = self.layout_.keys(phases)
        known = self.stored_ | self.logbook.unfinished
        missing = {key: row for key, row in zip(keys, phases, strict=True) if key not in known}
        if missing:
            self._announce(len(missing), len(keys))
            known.update(zip(missing, self._measure(np.array([*missing.values()])), strict=True))
        return np.array([known[key] for key in keys])

    def _announce(self, n_missing: int, n_rows: int) -> None:
        if self.device_ is None:
            raise ValueError(
                f"{n_missing:,} of {n_rows:,} rows have no stored counts, and there is no device. "
                "Give one, or use the rows and the input scale that the counts were taken with. "
                "A free run always needs a device."
            )
        n_jobs = len(batches(n_missing, self.batch_size_))
        plan = f"Rows to measure: {n_missing:,} of {n_rows:,}. Jobs: {n_jobs:,}."
        if self.verbose:
            print(f"{plan}{getattr(self.device_, 'shots_note', '')}", flush=True)

    def _measure(self, phases: np.ndarray) -> np.ndarray:
        jobs = progress(batches(len(phases), self.batch_size_), "Measuring")
        return np.concatenate([self._run_job(phases[rows]) for rows in jobs])

    def _run_job(self, phases: np.ndarray) -> np.ndarray:
        answer = self.device_(phases.copy())
        shape = len(phases), len(self.outcomes_)
        counts = _as_counts(answer, shape)
        good = usable(counts)
        if good.any():  # they are paid for, whatever became of the others
            self.logbook.add(self.layout_, phases[good], counts[good])
        if not good.all():
            raise ValueError(
                f"The counts of {(~good).sum()} of a job's {len(good)} rows {UNUSABLE}"
            )
        return counts


def _as_counts(answer: Any, shape: tuple[int, int]) -> np.ndarray:
    try:
        counts = np.array(answer)
    except ValueError:
        found = "rows of different lengths"
    else:
        if counts.shape == shape and counts.dtype.kind in "iuf":
            return counts
        found = f"a {type(answer).__name__} of shape {counts.shape} and type {counts.dtype}"
    raise ValueError(
        f"The device returned {found}. It must return counts as numbers of shape {shape}: a row "
        "for each row of phases, and a column for each of outcomes_."
    )
