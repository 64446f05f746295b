import pytest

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


@pytest.mark.parametrize("settings", [{}, {"shots": 100, "measurement": "clicks"}])
def test_what_cannot_be_trained_is_refused(lorenz, settings):
    with pytest.raises(ValueError, match="shots|fock"):
        qh.train_circuit(qh.PhotonicReservoir(**settings), lorenz[0])
