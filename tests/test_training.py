import pytest
from perceval import NoiseModel

import qorc_helpers as qh


def test_training_lowers_the_error_as_its_loss_says(lorenz):
    train, val, test = lorenz
    fixed = qh.PhotonicReservoir(6, 3, 0.6, shots=1e6)
    trained = qh.train_circuit(fixed, train)
    models = [qh.Forecaster(r, qh.ShotNoiseReadout()).fit(train, val) for r in (fixed, trained)]
    before, after = ((qh.errors(m.predict(test), test)["MSE"] / m.std_**2).mean() for m in models)
    assert after < before / 8
    assert trained.loss_curve_[0] == pytest.approx(before, rel=0.3)
    assert fixed.unitaries is None


@pytest.mark.parametrize(
    "settings, n_rows, cure",
    [
        ({}, 700, "Set shots=1e6"),
        ({"shots": 100, "measurement": "clicks"}, 700, "Train with measurement='fock'"),
        ({"shots": 100, "noise": NoiseModel(g2=0.1)}, 700, "noise=None"),
        ({"shots": 1e6, "n_modes": 12, "n_photons": 6}, 700, "2 GB. Use fewer modes or photons.$"),
        ({"shots": 1e6}, 9000, r"at most 7,\d+ rows"),
    ],
)
def test_what_cannot_be_trained_is_refused_with_its_cure(lorenz, settings, n_rows, cure):
    with pytest.raises(ValueError, match=cure):
        qh.train_circuit(qh.PhotonicReservoir(**settings), lorenz[2].iloc[:n_rows])


def test_a_refit_drops_the_loss_curve(lorenz):
    trained = qh.train_circuit(qh.PhotonicReservoir(4, 2, 0.5, shots=1e4), lorenz[0], n_steps=3)
    assert trained.loss_curve_
    assert not hasattr(trained.fit(lorenz[0]), "loss_curve_")
