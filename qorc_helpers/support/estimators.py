"""The base class of the package's estimators, and how a model handles the parts it is given."""

from collections.abc import Callable
from functools import wraps
from inspect import signature, unwrap
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import Pipeline

from ..version import __version__
from .checks import Columns, as_matrix


class Estimator(BaseEstimator):
    """A scikit-learn estimator that knows its columns, and that only this version unpickles."""

    def remember_columns(self, X: Any) -> None:
        """For `fit`: later data must have the columns of X."""
        self._columns = Columns.of(X)
        self.n_features_in_ = self._columns.width

    def checked(self, X: Any, name: str = "X") -> np.ndarray:
        """X as finite floats, once it is known to suit the fitted estimator."""
        self.require_fitted()
        values = as_matrix(X, name)
        self.check_columns(X, name)
        return values

    def check_columns(self, X: Any, name: str) -> None:
        self._columns.check(X, name, type(self).__name__)

    def require_fitted(self) -> None:
        if not hasattr(self, "n_features_in_"):
            raise NotFittedError(f"This {type(self).__name__} is not fitted. Call its fit first.")

    def __getstate__(self) -> dict:
        return super().__getstate__() | {"_qorc_version": __version__}

    def __setstate__(self, state: dict) -> None:
        written_by = state.pop("_qorc_version", "0.1.0")
        if written_by != __version__:
            raise ValueError(
                f"This pickle is from qorc_helpers {written_by}, and this is {__version__}. "
                "Fit the model again from its settings and data."
            )
        super().__setstate__(state)


def all_or_nothing(fit: Callable) -> Callable:
    """Decorate `fit`, so that an error or an interrupt leaves the estimator as it was."""

    @wraps(fit)
    def guarded(self: Any, *arguments: Any, **keywords: Any) -> Any:
        before = dict(vars(self))
        try:
            return fit(self, *arguments, **keywords)
        except BaseException:
            self.__dict__ = before
            raise

    return guarded


def check_part(part: Any, name: str, method: str, examples: str) -> None:
    """Refuse a part that is not an estimator with `method`."""
    if isinstance(part, type):
        raise ValueError(f"{name} is a class. Make one with brackets: {part.__name__}().")
    if not all(hasattr(part, needed) for needed in ("fit", method, "get_params")):
        given = repr(part) if isinstance(part, str) else f"a {type(part).__name__}"
        raise ValueError(
            f"{name} is {given}, but must be a scikit-learn estimator with fit and {method}, "
            f"such as {examples}."
        )


def steps_of(part: Any) -> list:
    """The estimators that data passes through, in order, however pipelines nest them."""
    if not isinstance(part, Pipeline):
        return [part]
    steps = [step for _, step in part.steps if step not in (None, "passthrough")]
    return [inner for step in steps for inner in steps_of(step)]


def unwrapped(part: Any) -> Any:
    """The part itself, where it is alone in a pipeline."""
    steps = steps_of(part)
    return steps[0] if len(steps) == 1 else part


def array_function(part: Any, method: str) -> Callable:
    """A fitted part's method, from array to array, without input checks if it offers that."""
    if "trusted" in signature(getattr(part, method)).parameters:
        bare = unwrap(getattr(type(part), method))  # without scikit-learn's set_output around it
        return lambda X: bare(part, X, trusted=True)
    return lambda X: _dense(getattr(part, method)(X))


def _dense(result: Any) -> np.ndarray:
    return result.toarray() if issparse(result) else np.asarray(result)
