"""What each slider draws. Every explorer loads its own data, so none depends on another cell."""

import warnings
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.base import clone
from sklearn.kernel_approximation import RBFSampler
from sklearn.preprocessing import PolynomialFeatures

from . import plots
from .data import LORENZ_EXPONENT, load_dataset, split
from .forecaster import DivergenceWarning, Forecaster
from .metrics import errors, valid_times
from .readout import MLPReadout, RidgeReadout, ShotNoiseReadout
from .reservoir import PhotonicReservoir
from .widgets import Explorer, Slider

_data = cache(load_dataset)


def _lorenz() -> tuple[pd.DataFrame, ...]:
    return split(_data("lorenz"), 700, 150)


def _powers(low: int, high: int) -> list[float]:
    return [float(f"1e{exponent}") for exponent in range(low, high + 1)]


def _quietly(method: Any, *arguments: Any) -> pd.DataFrame:
    """Forecast without the warning; a figure reports divergence in its own way."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DivergenceWarning)
        return method(*arguments)


def _race(
    figure: Figure, models: dict, past: Any, future: Any, n_steps: int, n_starts: int = 20
) -> None:
    """Draw each model's rollout of the first column, and title it with median valid times."""
    paths, notes = {}, []
    for name, model in models.items():
        path = _quietly(model.rollout, past, n_steps)
        paths[name + (" (diverged)" if path.attrs["diverged"] else "")] = path
        time = valid_times(model, future, LORENZ_EXPONENT, n_starts).median()
        notes.append(f"{name} {time:.1f}" if len(models) > 1 else f"{time:.1f}")
    plots.series(future.iloc[:n_steps, :1], paths, axes=figure.subplots())
    figure.suptitle(f"Median valid time, {n_starts} starts: {', '.join(notes)} Lyapunov times")


def _draw_training_rows(figure: Figure, n_rows: int) -> None:
    train, val, test = split(_data("lorenz"), 2800, 150)
    model = Forecaster().fit(train.iloc[-n_rows:], val)
    _race(figure, {f"forecast from {n_rows} rows": model}, val, test, 1300)


def _draw_butterfly(figure: Figure, gap: float) -> None:
    def rates(state: np.ndarray) -> np.ndarray:
        x, y, z = state.tolist()
        return np.array([10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z])

    def path(state: np.ndarray, h: float = 0.02) -> pd.DataFrame:
        """Runge-Kutta with a fixed step: an adaptive solver would add a gap of its own."""
        rows = [state]
        for _ in range(2000):
            k2 = rates(state + h / 2 * (k1 := rates(state)))
            k4 = rates(state + h * (k3 := rates(state + h / 2 * k2)))
            rows.append(state := state + h / 6 * (k1 + 2 * (k2 + k3) + k4))
        return pd.DataFrame(rows, h * np.arange(len(rows)), list("xyz"))

    start = _data("lorenz").to_numpy()[0]
    first, twin = path(start), path(start + [gap, 0, 0])
    top, bottom = figure.subplots(2, sharex=True)
    plots.series(first[["x"]], {f"twin, started {gap:g} away": twin}, axes=top)
    distance = pd.Series(np.linalg.norm(first - twin, axis=1), first.index)
    plots.lines(distance, "time (a.u.)", "distance\n(a.u.)", "y", bottom)
    top.set_xlabel("")
    bottom.set(ylim=(1e-14, 1e3), yticks=[1e-12, 1e-6, 1])
    figure.subplots_adjust(left=0.12, top=0.9)


def _draw_phases(figure: Figure, px0: float, px1: float, px2: float) -> None:
    reservoir = PhotonicReservoir(3, 2, input_scale=1.0)
    p = reservoir.fit_transform([[px0, px1, px2], [0, 0, 0]])
    table = pd.DataFrame(p.T, reservoir.outcomes_, ["your phases", "all phases 0"])
    plots.bars(table, ax=figure.add_subplot(ylim=(0, 0.8)))


def _draw_photons(figure: Figure, n_photons: int, measurement: str) -> None:
    scattered = np.random.default_rng(0).uniform(-np.pi, np.pi, (500, 3))
    reservoir = PhotonicReservoir(7, n_photons, 1.0, measurement=measurement)
    features = reservoir.fit_transform(scattered)
    strengths = np.linalg.svd(features - features.mean(axis=0), compute_uv=False)
    sweep = np.linspace(-np.pi, np.pi, 200)
    curves = pd.DataFrame(reservoir.transform(np.outer(sweep, [1, 0, 0])), sweep)
    left, right = figure.subplots(1, 2)
    curves /= curves.max()
    wiggliest = (curves.diff().diff().std() / curves.std()).round(9).nlargest(2).index
    plots.lines(curves[wiggliest], "first phase (rad)", "feature / its maximum", ax=left)
    left.get_legend().remove()
    relative = pd.Series(strengths / strengths[0], range(1, len(strengths) + 1)).clip(1e-17)
    plots.lines(relative, "direction (strongest first)", "strength (relative)", "y", right)
    right.set(ylim=(3e-18, 5), yticks=[1e-16, 1e-8, 1])
    figure.suptitle(f"{len(strengths)} features, {(relative > 1e-12).sum()} of them independent")


def _draw_hidden_size(figure: Figure, hidden_size: int) -> None:
    train, val, _ = split(_data("lorenz_1000"))
    reservoir = PhotonicReservoir(3, 2, 1.0, measurement="unbunched")
    model = Forecaster(reservoir, MLPReadout(hidden_size)).fit(train)
    miss = (model.predict(val) - val).abs().dropna()
    ax = figure.add_subplot(ylim=(1e-4, 10))
    plots.lines(miss, "time (a.u.)", "size of the one-step error (a.u.)", "y", ax)
    mse = [errors(model.predict(part), part)["MSE"].mean() for part in (train, val)]
    figure.suptitle("Mean MSE: {:.4f} on training rows, {:.4f} on validation rows".format(*mse))


def _draw_rollout(figure: Figure, n_photons: int, hidden_size: int) -> None:
    train, val, test = _lorenz()
    reservoir = PhotonicReservoir(5, n_photons)
    readouts = {"MLP": MLPReadout(hidden_size, max_iter=100), "ridge": RidgeReadout()}
    models = {name: Forecaster(reservoir, r).fit(train, val) for name, r in readouts.items()}
    _race(figure, models, val, test, 550)


def _draw_observation_noise(figure: Figure, level: float) -> None:
    train, val, test = _lorenz()
    rng = np.random.default_rng(0)
    noisy = [p + level * train.std().to_numpy() * rng.normal(size=p.shape) for p in (train, val)]
    maps = {
        "polynomials": PolynomialFeatures(5, include_bias=False),
        "random Fourier": RBFSampler(gamma=0.01, n_components=56, random_state=0),
        "identical photons": PhotonicReservoir(6, 3),
    }
    times = {
        name: valid_times(Forecaster(features).fit(*noisy), test, LORENZ_EXPONENT, 15)
        for name, features in maps.items()
    }
    plots.scores(times, ax=(ax := figure.subplots()))
    ax.set_xlim(0, 20)
    figure.subplots_adjust(left=0.2, right=0.92)
    figure.suptitle("About 56 features each; noisy training rows, clean starts")


def _draw_device(
    figure: Figure, shots: float = 1e6, measurement: str = "clicks", **noise: float
) -> None:
    from perceval import NoiseModel

    train, val, test = _lorenz()
    flaws = NoiseModel(**noise) if noise else None
    reservoir = PhotonicReservoir(6, 3, 0.4, 0, measurement, shots, flaws)
    model = Forecaster(reservoir, ShotNoiseReadout()).fit(train, val)
    name = "forecast"
    if measurement == "unbunched":
        kept = model.features_.kept_fraction((val - model.mean_).to_numpy() / model.std_).mean()
        name += f" (post-selection keeps 1 run in {1 / kept:,.0f})"
    n_starts = 10 if len(noise) > 1 else 40 if "g2" in noise else 100  # what a redraw can afford
    _race(figure, {name: model}, val, test, 120 if noise else 300, n_starts)


def _draw_equal_shots(figure: Figure, shots: float, **reservoirs: PhotonicReservoir) -> None:
    train, val, test = _lorenz()
    models = {
        name: Forecaster(clone(each).set_params(shots=shots), ShotNoiseReadout()).fit(train, val)
        for name, each in reservoirs.items()
    }
    _race(figure, models, val, test, 300, 100)


def _draw_window(figure: Figure, window: int) -> None:
    train, val, test = split(_data("lorenz")[["x"]], 1400, 300)
    model = Forecaster(PhotonicReservoir(7, 4, 1.0), window=window).fit(train, val)
    _race(figure, {"forecast from x alone": model}, val, test, 300, 50)


def _draw_settings(figure: Figure, input_scale: float, alpha: float) -> None:
    train, val, _ = split(_data("lorenz_1000"), 300, 300)
    model = Forecaster(PhotonicReservoir(7, 4, input_scale), RidgeReadout(alpha)).fit(train)
    parts = {"training": train, "validation": val}
    misses = {
        k: (((model.predict(p) - p) / model.std_) ** 2).mean(axis=1) for k, p in parts.items()
    }
    ax = figure.add_subplot(ylim=(1e-12, 1e2))
    plots.lines(misses, "time (a.u.)", "squared error (z-scores)", "y", ax)
    figure.suptitle("MSE: " + ", ".join(f"{k} {miss.mean():.0e}" for k, miss in misses.items()))


def _draw_steps_ahead(figure: Figure, steps: int, model: Forecaster, test: pd.DataFrame) -> None:
    end = max(int(test.iloc[:, 0].argmax()) + 60, 220)  # around the highest pulse
    predicted = _quietly(model.predict, test.iloc[end - 220 : end], steps).iloc[-150:]
    paths = {f"predicted, {steps} ahead": predicted}
    plots.series(test.iloc[end - 150 : end, :1], paths, time_unit="rows", axes=figure.subplots())
    figure.suptitle(f"{predicted.iloc[:, 0].isna().sum()} of these 150 forecasts diverged")


_PHASES = [step / 2 for step in range(14)]
_PHOTONS = Slider("photons", range(1, 6), 2)
_HIDDEN = Slider("hidden size", [2, 4, 8, 16, 32, 64], 16)
_SHOTS = Slider("shots", _powers(2, 12), 1e6)
_DETECTION = Slider("measurement", ["clicks", "unbunched"], "clicks")
_LOSS = Slider("transmittance", [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0], 0.5)
_OVERLAP = Slider("indistinguishability", [0.0, 0.25, 0.5, 0.75, 0.88, 0.95, 1.0], 0.88)
_G2 = Slider("g2", [0.0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.4], 0.02)

training_rows = Explorer(
    _draw_training_rows,
    n_rows=Slider("training rows", [25, 50, 100, 200, 400, 700, 1400, 2800], 100),
)
butterfly = Explorer(_draw_butterfly, gap=Slider("starting gap", _powers(-12, -1), 1e-3))
phases = Explorer(
    _draw_phases,
    **{f"px{i}": Slider(f"phase {i} (rad)", _PHASES, 0.0 if i else 1.0) for i in range(3)},
)
photons = Explorer(
    _draw_photons,
    n_photons=_PHOTONS,
    measurement=Slider("measurement", ["fock", "unbunched", "mode_means"], "fock"),
)
hidden_size = Explorer(
    _draw_hidden_size, hidden_size=_HIDDEN._replace(options=[*_HIDDEN.options, 128])
)
rollout = Explorer(_draw_rollout, n_photons=_PHOTONS, hidden_size=_HIDDEN)
observation_noise = Explorer(
    _draw_observation_noise, level=Slider("noise (z-scores)", [0.0, *_powers(-7, -1)], 1e-4)
)
shots = Explorer(
    _draw_device,
    shots=_SHOTS,
    measurement=Slider("measurement", ["fock", "clicks", "unbunched"], "fock"),
)
loss = Explorer(_draw_device, transmittance=_LOSS, measurement=_DETECTION)
distinguishability = Explorer(_draw_device, indistinguishability=_OVERLAP)
g2 = Explorer(_draw_device, g2=_G2)
device = Explorer(
    _draw_device,
    shots=Slider("shots", _powers(4, 9), 1e8),
    transmittance=_LOSS._replace(start=0.05),
    indistinguishability=_OVERLAP,
    g2=_G2,
)
equal_shots = Explorer(_draw_equal_shots, shots=Slider("shots", _powers(2, 10), 1e6))
window = Explorer(_draw_window, window=Slider("window (rows)", [1, 2, 3, 4, 6, 8], 2))
settings = Explorer(
    _draw_settings,
    input_scale=Slider("input scale", [0.03, 0.1, 0.3, 1.0, 3.0], 1.0),
    alpha=Slider("ridge strength", _powers(-12, 4)[::2], 1e-12),
)
steps_ahead = Explorer(_draw_steps_ahead, steps=Slider("rows ahead", [1, 2, 5, 10, 20, 40], 1))
