"""The baseline, the default model, and the contest of lesson 6 over ten seeds."""

import numpy as np

import qorc_helpers as qh
from qorc_helpers import baselines

from .common import LORENZ, quartiles, show, spread

train, val, test = LORENZ


def one_step():
    rough = qh.split(qh.load_dataset("lorenz_1000"))
    models = {
        "baseline": baselines.tutorial,
        "its circuit, `MLPReadout()`": lambda seed: baselines.tutorial(seed).set_params(
            readout=qh.MLPReadout(random_state=seed), predict_change=True
        ),
        "`Forecaster()`": lambda seed: qh.Forecaster(qh.PhotonicReservoir(random_state=seed)),
    }
    for name, make in models.items():
        fits = (make(seed).fit(*rough[:2]) for seed in range(5))
        mse = [qh.errors(model.predict(rough[2]), rough[2])["MSE"].mean() for model in fits]
        yield {"Model": name, "Median": np.median(mse), "Lowest": min(mse), "Highest": max(mse)}


def default_model():
    for seed in range(5):
        model = qh.Forecaster(qh.PhotonicReservoir(random_state=seed)).fit(train, val)
        spectrum = qh.lyapunov_spectrum(model, val, 100_000)
        yield {
            "Seed": seed,
            "Valid time (quartiles)": quartiles(qh.valid_times(model, test, qh.LORENZ_EXPONENT)),
            "Learnt spectrum": ", ".join(f"{value:.3f}" for value in spectrum),
        }


def windows():
    lorenz = qh.load_dataset("lorenz")
    for columns, sizes in [("xyz", (700, 150)), ("xz", (1400, 300)), ("x", (1400, 300))]:
        *parts, unseen = qh.split(lorenz[list(columns)], *sizes)
        row = {"Columns": ", ".join(columns)}
        for window in (1, 2, 3, 4, 8, 16):
            model = qh.Forecaster(window=window).fit(*parts)
            row[str(window)] = f"{qh.valid_times(model, unseen, qh.LORENZ_EXPONENT).median():.1f}"
        yield row


def with_noise(parts, level, seed):
    rng = np.random.default_rng(seed)
    return [part + level * train.std().to_numpy() * rng.normal(size=part.shape) for part in parts]


def fine_print(seed):
    """The default circuit, untuned, under shots and on noisy rows."""
    noisy = with_noise(LORENZ, 0.01, seed)
    counted = qh.Forecaster(qh.PhotonicReservoir(random_state=seed, shots=1e6)).fit(train, val)
    blurred = qh.Forecaster(qh.PhotonicReservoir(random_state=seed)).fit(*noisy[:2])
    runs = {
        "A million shots": (counted, test),
        "1% noise in training, clean starts": (blurred, test),
        "1% noise on every row": (blurred, noisy[2]),
    }
    return {name: qh.valid_times(*run, qh.LORENZ_EXPONENT).median() for name, run in runs.items()}


def contest(name, noise, seed):
    parts = with_noise((train, val), noise, seed)
    best = qh.search(*baselines.contenders(seed=seed)[name], *parts)
    return qh.valid_times(best, test, qh.LORENZ_EXPONENT).median()


if __name__ == "__main__":
    show("Mean test MSE on lorenz_1000, five seeds", one_step())
    show("Forecaster() on lorenz", default_model())
    show("Forecaster(window=w): median valid time", windows())
    limits = qh.sweep(fine_print, {"seed": range(10)}).drop(columns="seed")
    show("Forecaster(): median of ten seeds (lowest to highest)", [limits.apply(spread).to_dict()])
    names, levels = (
        list(baselines.contenders()),
        {"Clean": 0, "Noise 1e-4": 1e-4, "Noise 0.01": 1e-2},
    )
    runs = qh.sweep(contest, {"name": names, "noise": list(levels.values()), "seed": range(10)})
    times = runs.groupby(["name", "noise"])["result"].agg(spread)
    rows = [{"Features": n} | {k: times[n, noise] for k, noise in levels.items()} for n in names]
    show("Median valid time: median of ten seeds (lowest to highest)", rows)
