"""scikit-learn's conventions, and pickles from other versions."""

import pickle
from pathlib import Path

import pytest
from sklearn.utils.estimator_checks import check_estimator

import qorc_helpers as qh
from qorc_helpers.support import estimators

ONE_COLUMN = {"check_fit1d": "A 1-D array is documented to be one column."}
TOO_WIDE = dict.fromkeys(
    ["check_dtype_object", "check_fit2d_1sample"],
    "Their data has ten columns, and each needs a mode. They pass with eleven modes.",
)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize(
    "estimator, cannot_apply",
    [
        (qh.PhotonicReservoir(), ONE_COLUMN | TOO_WIDE),
        (qh.PhotonicReservoir(11, 2), ONE_COLUMN),
        (qh.RidgeReadout(), ONE_COLUMN),
        (qh.ShotNoiseReadout(), ONE_COLUMN),
        (qh.MLPReadout(), ONE_COLUMN),
    ],
    ids=str,
)
def test_check_estimator(estimator, cannot_apply):
    results = check_estimator(estimator, expected_failed_checks=cannot_apply)
    assert {each["check_name"] for each in results if each["status"] == "xfail"} == {*cannot_apply}


def test_a_pickle_from_another_version_is_refused(model, monkeypatch):
    stored = [pickle.dumps(each) for each in (model, model.features_, model.readout_)]
    monkeypatch.setattr(estimators, "__version__", "9.9")
    for each in stored:
        with pytest.raises(ValueError, match=f"from qorc_helpers {qh.__version__}.*Fit the model"):
            pickle.loads(each)


@pytest.mark.parametrize("name", ["forecaster", "linear", "reservoir", "ridge", "mlp"])
def test_a_pickle_from_the_first_release_is_never_misread(name):
    stored = (Path(__file__).parent / "release" / f"{name}.pickle").read_bytes()
    with pytest.raises((ValueError, ImportError), match="qorc_helpers"):
        pickle.loads(stored)
