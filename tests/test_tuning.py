import joblib
import numpy as np
import pandas as pd
import perceval as pcvl
import pytest

import qorc_helpers as qh
from qorc_helpers import fellner
from qorc_helpers.competition.flows import simulate


def test_tune_on_another_flow():
    rows, exponent = simulate("Halvorsen", 4000)
    train, val, test = qh.split(rows, 1400, 300)
    model = qh.tune(train, val)
    assert qh.valid_times(model, test, exponent).median() >= 18
    assert model.search_["error"].is_monotonic_increasing
    assert model.search_.loc[0, "window"] == model.window


def test_tune_meets_the_mackey_glass_target():
    train, val, _ = fellner.split("mackey_1000", 140)
    assert fellner.score(qh.tune(train, val), "mackey_1000", 140) < 1e-2 / 5


@pytest.mark.parametrize("n_columns, n_rows", [(1, 40), (4, 200), (7, 200), (10, 30), (12, 200)])
def test_tune_on_noise_is_about_as_good_as_the_mean(n_columns, n_rows):
    rows = np.random.default_rng(0).normal(size=(n_rows + 1000, n_columns))
    train, val, test = qh.split(rows, n_rows, n_rows // 3)
    mse = qh.errors(qh.tune(train, val).predict(test), test)["MSE"].mean()
    assert mse < (1.4 if n_rows > 100 else 2.5)


def test_processes_and_a_dask_cluster_give_the_serial_results(rough):
    distributed = pytest.importorskip("distributed")
    train, val = rough[0].iloc[:100], rough[1].iloc[:30]
    noisy = qh.Forecaster(qh.PhotonicReservoir(4, 2, shots=1e4, noise=pcvl.NoiseModel(g2=0.1)))

    grid = {"features__random_state": range(2), "features__noise": [None, pcvl.NoiseModel(g2=0.2)]}

    def tables(n_jobs):
        seeds = qh.search(noisy, grid, train, val, n_jobs=n_jobs)
        tuned = qh.tune(train, val, max_window=2, n_jobs=n_jobs)
        return seeds.search_.astype({"features__noise": str}), tuned.search_, tuned.rollout(val, 20)

    serial, processes = tables(None), tables(2)
    local = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with distributed.Client(n_workers=2, **local) as client, joblib.parallel_config("dask"):
        with distributed.get_task_stream(client) as stream:
            cluster = tables(-1)
        assert stream.data
    for one, two, three in zip(serial, processes, cluster, strict=True):
        pd.testing.assert_frame_equal(one, two, check_exact=True)
        pd.testing.assert_frame_equal(one, three, check_exact=True)


def test_search_scores_the_validation_mse_on_shared_rows(rough):
    train, val, _ = rough
    best = qh.search(qh.Forecaster("passthrough"), {"window": [1, 5]}, train, val, steps=3)
    one = qh.Forecaster("passthrough").fit(train, val)
    expected = (qh.errors(one.predict(val.iloc[4:], 3), val)["MSE"] / one.std_**2).mean()
    assert best.window == 5 and best.search_["error"].iloc[1] == pytest.approx(expected)


@pytest.mark.parametrize("steps", [None, 1])
def test_errors_at_different_distances_are_not_compared(rough, steps):
    with pytest.raises(ValueError, match="different rows.*steps=k"):
        qh.search(qh.Forecaster("passthrough"), {"horizon": [1, 2]}, *rough[:2], steps=steps)


def test_direct_and_iterated_models_are_compared_at_one_distance(rough):
    train, val, _ = rough
    model = qh.Forecaster(qh.PhotonicReservoir(6, 2))
    tried = qh.search(model, {"horizon": [1, 5]}, train, val, steps=5).search_
    for horizon, error in tried.set_index("horizon")["error"].items():
        fitted = model.set_params(horizon=horizon).fit(train, val)
        mse = qh.errors(fitted.predict(val, 5 // horizon), val)["MSE"] / fitted.std_**2
        assert error == pytest.approx(mse.mean())


def test_searches_take_arrays_beside_tables(rough):
    train, val = rough[0].iloc[:60], rough[1].iloc[:30]
    linear = qh.Forecaster("passthrough")
    for find in [
        lambda *parts: qh.search(linear, {"window": [1, 2]}, *parts),
        lambda *parts: qh.tune(*parts, max_window=1),
    ]:
        expected = find(train, val).search_
        for parts in [(train, val.to_numpy()), (train.to_numpy(), val)]:
            pd.testing.assert_frame_equal(find(*parts).search_, expected)


def test_a_refit_drops_the_record_of_the_search(rough):
    best = qh.search(qh.Forecaster("passthrough"), {"window": [1, 2]}, *rough[:2])
    assert len(best.search_) == 2
    assert not hasattr(best.fit(rough[2]), "search_")
