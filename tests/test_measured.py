"""Features from a device. Every device here is a fake or a local simulator."""

import json
import pickle

import numpy as np
import pandas as pd
import perceval as pcvl
import pytest
from sklearn.base import clone
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, StandardScaler

import qorc_helpers as qh
from qorc_helpers.photonics.circuit_files import load_circuit, save_circuit

N_ROWS = 699 + 149  # the training and validation rows that have a next row


def design(**settings):
    return qh.PhotonicReservoir(6, 3, 0.4).set_params(**settings)


class Fake:
    """Counts from the simulator. It notes each job, and raises `error` in job `fails_at`."""

    def __init__(self, fails_at=None, error=RuntimeError, n_phases=3, shots=10**6):
        self.exact = design(input_scale=1.0).fit(np.zeros((1, n_phases)))
        self.fails_at, self.error, self.shots = fails_at, error, shots
        self.jobs, self.rng = [], np.random.default_rng(0)

    def __call__(self, phases):
        if len(self.jobs) == self.fails_at:
            self.fails_at = None
            raise self.error("The job was lost.")
        self.jobs.append(phases)
        p = self.exact.transform(phases)
        return self.rng.multinomial(self.shots, p) if self.shots else p

    @property
    def sizes(self):
        return [len(job) for job in self.jobs]


@pytest.fixture
def measured(lorenz):
    chip = qh.MeasuredReservoir(design(), Fake())
    return chip, qh.Forecaster(chip).fit(*lorenz[:2])


def test_exact_counts_give_the_simulators_forecast(lorenz):
    train, val, test = lorenz
    chip = qh.MeasuredReservoir(design(), Fake(shots=None))
    ours, simulated = (
        qh.Forecaster(each, qh.RidgeReadout(1e-8)).fit(train, val) for each in (chip, design())
    )
    np.testing.assert_allclose(ours.predict(test[:50]), simulated.predict(test[:50]), atol=1e-7)
    np.testing.assert_allclose(ours.rollout(val, 30), simulated.rollout(val, 30), atol=1e-6)


def test_a_fit_says_first_what_it_will_measure(lorenz, capsys):
    device, said = Fake(), []

    def listening(phases):
        said.append(capsys.readouterr().out)
        return device(phases)

    qh.Forecaster(qh.MeasuredReservoir(design(), listening, batch_size=600)).fit(*lorenz[:2])
    assert said == ["Rows to measure: 848 of 848. Jobs: 2.\n", ""]
    assert device.sizes == [600, 248]


@pytest.mark.parametrize(
    "wrap, settings, n_phases, n_rows",
    [
        (lambda chip: chip, {}, 3, N_ROWS),
        (lambda chip: chip, {"window": 4}, 3, N_ROWS - 6),
        (lambda chip: chip, {"window": 3, "lags": [0, 2]}, 5, N_ROWS - 4),
        (lambda chip: chip, {"horizon": 5}, 3, N_ROWS - 8),
        (lambda chip: chip, {"readout": qh.MLPReadout(4, max_iter=2)}, 3, 699),
        (lambda chip: make_pipeline(StandardScaler(), chip), {}, 3, N_ROWS),
        (lambda chip: make_pipeline(chip, StandardScaler()), {"window": 2}, 3, N_ROWS - 2),
        (lambda chip: make_union(chip, FunctionTransformer()), {}, 3, N_ROWS),
    ],
)
def test_a_fit_measures_each_row_once(lorenz, wrap, settings, n_phases, n_rows):
    device = Fake(n_phases=n_phases)
    qh.Forecaster(wrap(qh.MeasuredReservoir(design(), device)), **settings).fit(*lorenz[:2])
    rows = np.concatenate(device.jobs)
    assert len(rows) == len(np.unique(rows.round(7), axis=0)) == n_rows
    assert len(device.jobs) <= 9


def test_a_needless_window_does_not_ruin_the_forecast(lorenz):
    train, val, test = lorenz
    model = qh.Forecaster(qh.MeasuredReservoir(design(), Fake()), window=4).fit(train, val)
    assert qh.valid_times(model, test, qh.LORENZ_EXPONENT).median() > 0.8


def test_without_validation_rows_and_in_a_plain_pipeline(lorenz, X):
    device = Fake(n_phases=5)
    model = qh.Forecaster(qh.MeasuredReservoir(design(), device), window=8).fit(lorenz[0]["x"])
    assert sum(device.sizes) == 692 and model.lags_ == [0, 1, 2, 3, 4]
    device = Fake()
    regression = make_pipeline(qh.MeasuredReservoir(design(), device), qh.RidgeReadout(1.0))
    regression.fit(np.vstack([X, X]), np.arange(12)).predict(X[:2])
    assert device.sizes == [6, 2]


@pytest.mark.parametrize("error", [RuntimeError, KeyboardInterrupt])
def test_counts_survive_a_failure_and_the_next_fit_resumes(lorenz, measured, capsys, error):
    chip = qh.MeasuredReservoir(design(), Fake(3, error))
    model = qh.Forecaster(chip)
    with pytest.raises(error):
        model.fit(*lorenz[:2])
    assert len(chip.counts_table()) == 300
    model.fit(*lorenz[:2])
    assert "after 300 rows" in (said := capsys.readouterr().out) and "548 of 848" in said
    assert sum(chip.device.sizes) == N_ROWS
    assert (model.readout_.coef_ == measured[1].readout_.coef_).all()


def test_a_failure_of_the_readout_costs_no_counts(lorenz):
    chip = qh.MeasuredReservoir(design(), Fake())
    with pytest.raises(ValueError, match="alpha"):
        qh.Forecaster(chip, qh.RidgeReadout(-1)).fit(*lorenz[:2])
    with pytest.raises(ValueError, match="ShotNoiseReadout needs"):
        qh.Forecaster(chip, qh.ShotNoiseReadout()).fit(*lorenz[:2])
    qh.Forecaster(chip).fit(*lorenz[:2])
    assert sum(chip.device.sizes) == N_ROWS


@pytest.mark.parametrize("change", [{"random_state": 1}, {"shots": 50}])
def test_another_circuit_does_not_resume(lorenz, change):
    chip = qh.MeasuredReservoir(design(), Fake(3))
    with pytest.raises(RuntimeError):
        qh.Forecaster(chip).fit(*lorenz[:2])
    chip.reservoir.set_params(**change)
    qh.Forecaster(chip).fit(*lorenz[:2])
    assert sum(chip.device.sizes) == 300 + N_ROWS


def test_forecasts_and_later_fits_take_fresh_counts(lorenz, measured):
    (train, val, _), (chip, model) = lorenz, measured
    assert not model.predict(train[:9]).equals(model.predict(train[:9]))
    model.rollout(val, 5)
    second = qh.Forecaster(chip).fit(train, val)
    model.predict(train[:9])
    table = chip.counts_table()
    assert table["fit"].value_counts().to_dict() == {0: 3 * 8 + 5, 1: N_ROWS, 2: N_ROWS}
    for rows, original in [(table, second), (table[table["fit"] < 2], model)]:
        again = qh.Forecaster(qh.MeasuredReservoir(design(), counts=rows)).fit(train, val)
        assert (again.readout_.coef_ == original.readout_.coef_).all()


def test_saved_counts_fit_without_a_device(lorenz, measured, tmp_path):
    (train, val, test), (chip, model) = lorenz, measured
    (taken := tmp_path / "counts.csv").write_text("mine")
    path = chip.save_counts(taken)
    assert taken.read_text() == "mine" and path.name == "counts-2.csv"
    assert (pd.read_csv(path).filter(like="|").sum(axis=1) == 10**6).all()
    for counts in (path, str(path), pd.read_csv(path).sample(frac=1, random_state=0)):
        later = qh.Forecaster(qh.MeasuredReservoir(design(), counts=counts)).fit(train, val)
        assert (later.readout_.coef_ == model.readout_.coef_).all()
    assert qh.errors(later.predict(val), val)["MSE"].max() < 0.01
    with pytest.raises(ValueError, match="9 of 9 rows have no stored counts.*no device"):
        later.predict(test[:10])


def test_stored_counts_with_a_device_serve_the_fit_only(lorenz, measured):
    train, val, _ = lorenz
    chip = qh.MeasuredReservoir(design(), Fake(), measured[0].counts_table()[:800])
    qh.Forecaster(chip).fit(train, val).predict(train[:4])
    assert chip.device.sizes == [48, 3] and len(chip.counts_table()) == N_ROWS + 3


@pytest.mark.parametrize(
    "change, message",
    [
        ({"random_state": 1}, "no counts from this circuit"),
        ({"input_state": [0, 1, 1, 1, 0, 0]}, "no counts from this circuit"),
        ({"measurement": "unbunched"}, "no counts from this circuit"),
        ({"input_scale": 0.41}, "848 of 848 rows have no stored counts"),
    ],
)
def test_counts_are_not_served_for_another_circuit(lorenz, measured, change, message):
    chip = qh.MeasuredReservoir(design(**change), counts=measured[0].counts_table())
    with pytest.raises(ValueError, match=message):
        qh.Forecaster(chip).fit(*lorenz[:2])


def test_a_damaged_table_is_refused(measured, X):
    table = measured[0].counts_table()
    for damaged, message in [
        (table.iloc[:, :-1], "missing"),
        (table.assign(**{table.columns[-1]: -1}), "negative"),
        (table.drop(columns="circuit"), "counts_table"),
        (table.to_numpy(), "counts_table"),
    ]:
        with pytest.raises(ValueError, match=message):
            qh.MeasuredReservoir(design(), counts=damaged).fit(X)


@pytest.mark.parametrize(
    "answer, message",
    [
        (np.ones((6, 55)), r"\(6, 55\).*\(6, 56\)"),
        (np.ones((56, 6)), "shape"),
        (np.ones(56), "shape"),
        ([], "shape"),
        (None, "NoneType"),
        ([[1, 2], [3]], "different lengths"),
        (np.full((6, 56), "1"), "numbers"),
        (np.ones((6, 56), complex), "numbers"),
        (-np.ones((6, 56)), "negative"),
        (np.full((6, 56), np.nan), "not finite"),
        (np.zeros((6, 56)), "empty.*more shots"),
    ],
)
def test_bad_counts(X, answer, message):
    chip = qh.MeasuredReservoir(design(), lambda phases: answer)
    with pytest.raises(ValueError, match=message):
        chip.fit_transform(X)
    with pytest.raises(ValueError, match="Nothing has been measured"):
        chip.counts_table()


def test_one_empty_row_does_not_lose_its_job(X):
    device = Fake()

    def one_dark_row(phases):
        counts = device(phases)
        counts[2:3] = 0
        return counts

    chip = qh.MeasuredReservoir(design(), one_dark_row)
    with pytest.raises(ValueError, match="1 of a job's 6 rows"):
        chip.fit_transform(X)
    np.testing.assert_allclose(chip.fit_transform(X), design().fit_transform(X), atol=3e-3)
    assert device.sizes == [6, 1]


def test_a_device_may_reuse_its_arrays(X):
    exact, buffer = Fake(shots=None), np.empty((1, 56))

    def thrifty(phases):
        buffer[:] = exact(phases)
        phases[:] = 0
        return buffer

    chip = qh.MeasuredReservoir(design(), thrifty, batch_size=1)
    np.testing.assert_allclose(chip.fit_transform(X), design().fit_transform(X), atol=1e-14)
    np.testing.assert_allclose(chip.counts_table().filter(like="px"), 0.4 * X)


@pytest.mark.parametrize(
    "settings, message",
    [
        ({"device": "sim:slos"}, "Perceval computer"),
        ({"device": pcvl.Processor("SLOS", 6)}, "legacy"),
        ({"device": pcvl.SimulatedComputer}, "Perceval computer"),
        ({"reservoir": StandardScaler()}, "PhotonicReservoir"),
        ({"batch_size": 0}, "batch_size"),
        ({"reservoir": design(noise=pcvl.NoiseModel(g2=0.1))}, "device.noise"),
    ],
)
def test_bad_settings(lorenz, settings, message):
    chip = qh.MeasuredReservoir(design(), pcvl.SimulatedComputer("SLOS")).set_params(**settings)
    with pytest.raises(ValueError, match=message):
        qh.Forecaster(chip).fit(*lorenz[:2])


@pytest.mark.parametrize("backend, shots", [("SLOS", 10**8), ("CliffordClifford2017", 20_000)])
@pytest.mark.parametrize("measurement", ["fock", "unbunched", "clicks", "mode_means"])
def test_a_perceval_computer_agrees_with_the_simulator(X, backend, shots, measurement):
    pcvl.random_seed(0)
    computer = pcvl.SimulatedComputer(backend)
    computer.noise = pcvl.NoiseModel(indistinguishability=0.8)
    circuit = design(input_scale=[0.5, -1, 2], measurement=measurement)
    chip = qh.MeasuredReservoir(clone(circuit).set_params(shots=shots), computer)
    exact = circuit.set_params(noise=computer.noise).fit_transform(X[:2])
    np.testing.assert_allclose(chip.fit_transform(X[:2]), exact, atol=4 / shots**0.5)
    assert list(chip.get_feature_names_out()) == list(circuit.get_feature_names_out())


@pytest.mark.parametrize("backend", ["SLOS", "CliffordClifford2017"])
def test_a_shot_is_a_run_with_a_detected_photon(X, backend, capsys):
    pcvl.random_seed(0)
    computer = pcvl.SimulatedComputer(backend)
    computer.noise = pcvl.NoiseModel(transmittance=0.3)
    chip = qh.MeasuredReservoir(design(), computer)
    chip.fit_transform(X)
    assert "Shots per row: 10,000." in capsys.readouterr().out
    kept = chip.counts_table().filter(like="|").sum(axis=1).mean()
    assert kept == pytest.approx(10_000 * 0.3**3 / (1 - 0.7**3), rel=0.1)


def test_a_forecast_on_a_noisy_perceval_computer(lorenz):
    pcvl.random_seed(0)
    train, val, test = lorenz
    computer = pcvl.SimulatedComputer("SLOS")
    computer.noise = pcvl.NoiseModel(indistinguishability=0.88, transmittance=0.5)
    chip = qh.MeasuredReservoir(design(measurement="clicks", shots=1e7), computer)
    model = qh.Forecaster(chip).fit(train, val)
    linear = qh.Forecaster("passthrough").fit(train, val)
    ours, theirs = (qh.errors(each.rollout(val, 10), test)["MSE"] for each in (model, linear))
    assert ours.mean() < theirs.mean() / 20


def test_a_remote_computer_needs_shots_and_its_failure_is_told(X):
    class Cancelled(pcvl.SimulatedComputer):
        is_remote = True

        def execute(self, computation, out, progress_callback):
            out["results"] = None

    with pytest.raises(ValueError, match="Set the reservoir's shots"):
        qh.MeasuredReservoir(design(), Cancelled("SLOS")).fit(X)
    with pytest.raises(RuntimeError, match="no counts"):
        qh.MeasuredReservoir(design(shots=10), Cancelled("SLOS")).fit_transform(X)


def test_a_fitted_model_ignores_later_settings_and_pickles(lorenz, measured):
    chip, model = measured
    twin = pickle.loads(pickle.dumps(model))
    chip.set_params(device=None, reservoir__input_scale=3.0)
    assert model.rollout(lorenz[1], 5).equals(twin.rollout(lorenz[1], 5))


@pytest.mark.parametrize(
    "settings",
    [
        {"random_state": None},
        {"input_scale": np.array([0.1, 1 / 3, 0.7]), "n_modes": np.int64(5)},
        {"input_scale": pd.DataFrame(np.eye(3, 2) / 3), "input_state": (0, 2, 0, 1, 0, 0)},
        {"measurement": "clicks", "noise": pcvl.NoiseModel(g2=0.02, transmittance=0.4)},
    ],
)
def test_a_circuit_comes_back_from_its_file(X, tmp_path, settings):
    reservoir = design(**settings).fit(X)
    (taken := tmp_path / "circuit.json").write_text("mine")
    path = save_circuit(reservoir, taken)
    assert taken.read_text() == "mine"
    assert (load_circuit(path).fit_transform(X) == reservoir.transform(X)).all()
    assert json.loads(path.read_text())["unitaries"]["imag"] == reservoir.unitaries_.imag.tolist()


def test_saved_counts_suit_the_saved_circuit(lorenz, measured, tmp_path):
    chip, model = measured
    circuit = load_circuit(save_circuit(model.features_.reservoir_, tmp_path / "circuit.json"))
    later = qh.Forecaster(qh.MeasuredReservoir(circuit, counts=chip.counts_table()))
    assert (later.fit(*lorenz[:2]).readout_.coef_ == model.readout_.coef_).all()


@pytest.mark.parametrize("text", ["a,b", "[]", "{}"])
def test_bad_circuit_files(tmp_path, text):
    (path := tmp_path / "other.json").write_text(text)
    with pytest.raises(ValueError, match="save_circuit wrote"):
        load_circuit(path)
    with pytest.raises(ValueError, match="fitted PhotonicReservoir"):
        save_circuit(design(), path)
