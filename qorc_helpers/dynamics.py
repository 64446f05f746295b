"""The fitted step and the free run, on arrays of z-scores. Units and times are not known here."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.utils.validation import has_fit_parameter

from .data import in_batches, last_fifth, sliding
from .selection.inputs import Inputs
from .selection.score import score
from .support.estimators import array_function, steps_of, unwrapped
from .support.progress import progress

BATCH_ROWS = 512
MIN_PAIRS = 5
MAX_TRAINING_VALUES = 500_000_000  # rows x features: 4 GB
ESCAPE = 100.0  # training standard deviations beyond its start at which a forecast has diverged


@dataclass(frozen=True)
class Dynamics:
    """``next = newest + readout(features(inputs(window)), window)``.

    A window is the latest rows of a series. Flat windows hold them side by side, oldest first.
    """

    features: Any  # a transformer, or None
    readout: Any
    inputs: Inputs
    horizon: int = 1
    predict_change: bool = True

    @property
    def window(self) -> int:
        return self.inputs.window

    def fitted(self, z: np.ndarray, z_val: np.ndarray | None = None) -> Self:
        """A copy whose parts have learnt from the rows `z`."""
        parts = clone({"features": self.features, "readout": self.readout}, safe=False)
        model = replace(self, **parts)
        with ExitStack() as stack:
            for part in measured_parts(model.features, model.readout):
                stack.enter_context(part.one_fit())
            model.learn(z, z_val)
        return model

    def learn(self, z: np.ndarray, z_val: np.ndarray | None) -> None:
        """Fit the parts in place."""
        windows, targets = self.pairs(z)
        _check_size(windows, windows[0].size)
        inputs = self.inputs.of(_flat(windows))
        if self.features is not None:
            unwrapped(self.features).fit(inputs, targets)

        training, extra = self, {}
        *leading, readout = steps_of(self.readout)  # a pipeline has steps before the readout
        if hasattr(readout, "prepare"):  # it has a say in what it is fitted on
            features, extra = readout.prepare(self, inputs)
            training = replace(self, features=features)
        validation = z_val if has_fit_parameter(readout, "X_val") else None
        measured = measured_parts(self.features, self.readout)
        if measured:  # ask for all rows together, so that the device's bill is known beforehand
            series = [z] if validation is None else [z, validation]
            self.design(_flat(np.concatenate([self.pairs(rows)[0] for rows in series])))
        X, y = training.examples(z)
        for step in leading:
            first_row, X = X[:1], step.fit_transform(X, y)
            step.transform(first_row)  # a step that needs its rows in time order refuses here
        if validation is not None:
            extra["X_val"], extra["y_val"] = training.examples(validation)
            for step in leading:
                extra["X_val"] = step.transform(extra["X_val"])
        runs_freely = self.horizon == 1 and not measured  # on a device, trial runs cost money
        if self.window > 1 and runs_freely and has_fit_parameter(readout, "judge"):
            # The rows of a window nearly determine each other. The readout has never seen them
            # disagree, so the weights that are best for one step can blow up a free run.
            unseen = z[last_fifth(len(y)) :] if z_val is None else z_val
            extra["judge"] = lambda candidate: score(
                replace(self, readout=make_pipeline(*leading, candidate)), unseen
            )
        readout.fit(X, y, **extra)

    def pairs(self, z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each window of `z`, and what the readout should make of it."""
        targets = z[self.window + self.horizon - 1 :]
        windows = sliding(z, self.window)[: len(targets)]
        if self.predict_change:
            targets = targets - windows[:, -1]
        return windows, targets if z.shape[1] > 1 else targets[:, 0]

    def examples(self, z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The readout's input and target for each window of `z`."""
        windows, targets = self.pairs(z)
        _check_size(windows, self.design(_flat(windows[:1])).size)
        return in_batches(lambda batch: self.design(_flat(batch)), windows, BATCH_ROWS), targets

    def design(self, flat: np.ndarray) -> np.ndarray:
        """What the readout sees of flat windows: their features, then the windows themselves."""
        if self.features is None:
            return flat
        return np.concatenate((self._transform(self.inputs.of(flat)), flat), axis=1)

    def step(self, flat: np.ndarray) -> np.ndarray:
        """From flat windows to the predicted rows. Nothing is checked, for speed."""
        output = self._predict(self.design(flat))
        if output.ndim == 1:
            output = output[:, None]
        return output + flat[:, -output.shape[1] :] if self.predict_change else output

    def starts(self, z: np.ndarray) -> np.ndarray:
        """What a forecast starts from after each row of `z`: the window that ends there."""
        return sliding(z, self.window)

    def predict(self, z: np.ndarray, steps: int = 1) -> np.ndarray:
        """Each row of `z` that has enough before it, from true rows and `steps` steps."""

        def last_step(windows: np.ndarray) -> np.ndarray:
            return self.step(_flat(windows)) if steps == 1 else self.run(windows, steps)[:, -1]

        windows = self.starts(z)[: 1 - self.horizon - steps]
        return in_batches(last_step, windows, BATCH_ROWS)

    def run(self, histories: np.ndarray, n_steps: int) -> np.ndarray:
        """Run freely from the end of each history: (starts, n_steps, columns), NaN if diverged."""
        if self.horizon != 1:
            raise ValueError("A model that jumps several rows cannot run freely. Use horizon=1.")
        windows = histories[:, -self.window :]
        return in_batches(lambda batch: self._run(batch, n_steps), windows, BATCH_ROWS)

    def _run(self, windows: np.ndarray, n_steps: int) -> np.ndarray:
        n_starts, length, width = windows.shape
        path = np.full((n_starts, (length + n_steps) * width), np.nan)
        path[:, : length * width] = _flat(windows)
        limit = (ESCAPE + np.abs(windows).max()) ** 2
        alive: Any = slice(None)
        ends = range(length * width, path.shape[1], width)
        with np.errstate(all="ignore"):
            for end in progress(ends, "Running freely") if n_steps > 10_000 else ends:
                rows = self.step(path[alive, end - length * width : end])
                if not np.vdot(rows, rows) < limit:  # one cheap test while all is well
                    bounded = (rows**2).max(axis=1) < limit
                    alive, rows = np.arange(n_starts)[alive][bounded], rows[bounded]
                    if not len(alive):
                        break
                path[alive, end : end + width] = rows
        return path.reshape(n_starts, -1, width)[:, length:]

    @cached_property
    def _transform(self) -> Callable:
        return array_function(unwrapped(self.features), "transform")

    @cached_property
    def _predict(self) -> Callable:
        return array_function(unwrapped(self.readout), "predict")

    def __getstate__(self) -> dict:
        return vars(replace(self))  # a fresh copy, without those two functions


def measured_parts(*parts: Any) -> list:
    """Those of the parts, at any depth, that pay for each row. They have a `one_fit` method."""
    nested = [each for part in parts if part is not None for each in part.get_params().values()]
    return [each for each in [*parts, *nested] if hasattr(each, "one_fit")]


def _flat(windows: np.ndarray) -> np.ndarray:
    return windows.reshape(len(windows), -1)


def _check_size(windows: np.ndarray, n_features: int) -> None:
    if len(windows) * n_features > MAX_TRAINING_VALUES:
        raise ValueError(
            f"{len(windows):,} rows of {n_features:,} features exceed the limit of "
            f"{MAX_TRAINING_VALUES:,} values. Train on fewer rows or features."
        )
