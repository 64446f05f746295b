import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import qorc_helpers as qh
from qorc_helpers import readout

each_readout = pytest.mark.parametrize("kind", [qh.RidgeReadout, qh.MLPReadout])


@pytest.fixture
def table():
    return pd.DataFrame(np.random.default_rng(0).normal(size=(300, 3)), columns=list("abc"))


def test_ridge_equals_scikit_learns_in_any_number_of_blocks(monkeypatch):
    X, y = np.hsplit(np.random.default_rng(0).normal(3, 2, (100, 7)), [5])
    expected = make_pipeline(StandardScaler(), Ridge(3.0)).fit(X, y).predict(X)
    for rows in (1000, 7):
        monkeypatch.setattr(readout, "BLOCK_ROWS", rows)
        assert np.allclose(qh.RidgeReadout(3.0).fit(X, y).predict(X), expected, 0, 1e-12)


@each_readout
@pytest.mark.parametrize("sizes", [[1000, 1], [1e-200, 1e200]])
def test_targets_of_any_sizes_are_all_learnt(table, kind, sizes):
    y = np.column_stack([table["a"] - table["b"], table["c"]])
    predicted = kind().fit(table, y * sizes).predict(table) / sizes
    assert np.mean((predicted - y) ** 2, axis=0).max() < 1e-3


@each_readout
def test_a_constant_target_stays_constant(table, kind):
    y = np.column_stack([table["a"], np.full(300, 7.0)])
    assert np.allclose(kind().fit(table, y).predict(table)[:, 1], 7, 0, 1e-12)


def test_each_target_is_fitted_as_if_alone(table):
    y = np.column_stack([table["a"], np.random.default_rng(1).normal(size=300)])
    together = qh.RidgeReadout().fit(table, y)
    assert together.alpha_[0] < 1e-9 and together.alpha_[1] > 1
    for column in (0, 1):
        alone = qh.RidgeReadout().fit(table, y[:, column])
        assert np.allclose(together.predict(table)[:, column], alone.predict(table))


@each_readout
@pytest.mark.parametrize("names", [list("abc"), [0, 1, 2]])
def test_columns_in_another_order_are_refused(table, kind, names):
    table = table.set_axis(names, axis=1)
    fitted = kind().fit(table, table.sum(axis=1))
    with pytest.raises(ValueError, match="in that order"):
        fitted.predict(table[names[::-1]])


def test_validation_examples_must_match_the_training_ones(table):
    y = table[["a", "b"]]
    for X_val, y_val, message in [
        (table[list("cba")], y, "X_val.*in that order"),
        (table, y[["b", "a"]], "y_val.*in that order"),
        (table, y["a"].to_numpy(), "y_val has 1"),
        (table, y.iloc[1:], "one target per row"),
        (table, None, "both"),
    ]:
        with pytest.raises(ValueError, match=message):
            qh.RidgeReadout().fit(table, y, X_val, y_val)


def test_a_failed_fit_leaves_the_readout_as_it_was(table):
    ridge = qh.RidgeReadout().fit(table, table["a"])
    with pytest.raises(ValueError, match="alpha"):
        ridge.set_params(alpha=-1).fit(table + 5, table["b"])
    assert np.allclose(ridge.predict(table), table["a"])


def test_a_feature_that_is_all_noise_does_not_spoil_the_others(table):
    """As the probability of a very rare outcome does, next to its shot noise."""
    mixing = np.random.default_rng(1).normal(size=(4, 4))
    sizes = np.array([1, 1, 1, 1e-10])
    noise = 0.01 * mixing @ mixing.T * np.outer(sizes, sizes)
    X = np.column_stack([table, 1e-20 * table["a"] ** 2])
    y = table["a"] + 2 * table["c"]
    centred = (X - X.mean(axis=0)) / sizes
    expected = np.linalg.solve(centred.T @ centred + 3 * mixing @ mixing.T, centred.T @ y)
    ridge = qh.RidgeReadout(1e-12).fit(X, y, noise=noise)
    assert np.allclose(ridge.coef_[0] * sizes, expected, 1e-4)
