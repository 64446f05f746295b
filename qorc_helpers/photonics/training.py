"""Train the circuit itself, with torch gradients through MerLin."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.base import clone
from threadpoolctl import threadpool_limits

from ..data import scaling
from ..reservoir import PhotonicReservoir
from ..support.checks import as_series, whole_number
from ..support.progress import progress
from .optics import n_occupations, occupations

MAX_PATHS = 11_000_000  # at about 130 bytes each, beside torch itself


def shot_noise_loss(p: Any, states: Any, changes: Any, shots: float) -> Any:
    """The expected one-step MSE of the best linear readout, given probabilities `p`.

    The readout is solved for, not descended on. At its optimum the loss does not change with
    the weights, so no gradient needs to flow through the solution.
    """
    import torch

    n_outcomes = p.shape[1]
    states, changes = states - states.mean(0), changes - changes.mean(0)
    arrays = (each.detach().numpy() for each in (p, states, changes))
    weights = torch.tensor(_best_weights(*arrays, shots=shots))
    values = weights[:n_outcomes]  # what one run with each outcome adds to the forecast
    expected, squares = (p @ torch.cat([values, values**2], dim=1)).chunk(2, dim=1)
    predicted = expected - expected.mean(0) + states @ weights[n_outcomes:]
    return ((predicted - changes) ** 2).mean() + (squares - expected**2).mean() / shots


def _best_weights(
    p: np.ndarray, states: np.ndarray, changes: np.ndarray, *, shots: float
) -> np.ndarray:
    """Least squares, with the shots' covariance added to the probabilities' own."""
    (n_rows, n_outcomes), mean = p.shape, p.mean(axis=0)
    design = np.hstack([p - mean, states])
    gram = design.T @ design
    of_p = gram[:n_outcomes, :n_outcomes]  # a view
    of_p += (n_rows * (np.diag(mean) - np.outer(mean, mean)) - of_p) / shots
    gram[np.diag_indices_from(gram)] += 1e-14 * n_rows  # the probabilities add up to 1
    return np.linalg.solve(gram, design.T @ changes)


def _minimise(loss: Callable, parameters: list, n_steps: int) -> list[float]:
    """Run L-BFGS on the logarithm of `loss`, and return each loss that it evaluated."""
    import torch

    optimiser = torch.optim.LBFGS(
        parameters, max_iter=n_steps, max_eval=n_steps, line_search_fn="strong_wolfe"
    )
    losses = []

    def closure() -> Any:
        optimiser.zero_grad()
        value = loss().log()
        value.backward()
        losses.append(value.exp().item())
        bar.update()
        return value

    one_thread = threadpool_limits(1, "blas")  # or NumPy's and torch's threads wait for each other
    with progress(label="Training the circuit", total=n_steps) as bar, one_thread:
        optimiser.step(closure)
    return losses


def _from_few_points(amplitudes: Callable, start: PhotonicReservoir, n_rows: int) -> Callable:
    """From phases to probabilities, asking for `amplitudes` at as few points as will do.

    Amplitudes are a short Fourier series in the phases, so a few fixed points determine them all.
    """
    import torch

    n_phases, state = start.scale_.shape[1], start.input_state_
    paths = np.array(occupations(min(n_phases + 1, len(state)), sum(state)), dtype=float)
    if 4 * len(paths) > n_rows:
        return lambda phases: torch.view_as_real(amplitudes(phases)).square().sum(dim=2)
    frequencies = torch.tensor(paths[:, :n_phases].T)
    points = np.random.default_rng(0).uniform(0, 2 * np.pi, (len(paths) * 3 // 2 + 2, n_phases))
    probes = torch.tensor(points)
    to_coefficients = torch.linalg.pinv(torch.exp(1j * (probes @ frequencies)))

    def probabilities(phases: Any) -> Any:
        c = to_coefficients @ amplitudes(probes)
        angles = phases @ frequencies
        waves = torch.cat([angles.cos(), angles.sin()], dim=1)
        real, imaginary = waves @ torch.cat([c.real, -c.imag]), waves @ torch.cat([c.imag, c.real])
        return torch.addcmul(real * real, imaginary, imaginary)

    return probabilities


def _check_size(reservoir: PhotonicReservoir, n_rows: int) -> None:
    """torch keeps every path of every row for the gradient, and the loss has a square matrix."""
    n_modes = whole_number("n_modes", reservoir.n_modes)
    n_photons = whole_number("n_photons", reservoir.n_photons)
    n_outcomes = n_occupations(n_modes, n_photons)
    paths_per_row = n_modes * (n_modes + n_occupations(n_modes + 1, n_photons - 1))
    most_rows = (MAX_PATHS - n_outcomes**2 // 6) // paths_per_row
    if n_rows > most_rows:
        fewer_rows = f", or at most {most_rows:,} rows" if most_rows >= 10 else ""
        raise ValueError(
            f"Training {n_outcomes:,} outcomes on {n_rows:,} rows is past the limit of 2 GB. "
            f"Use fewer modes or photons{fewer_rows}."
        )


def train_circuit(
    reservoir: PhotonicReservoir, train: Any, n_steps: int = 200
) -> PhotonicReservoir:
    """Return a reservoir whose interferometers and input scales resist its shot noise.

    The result is frozen: it is an ordinary `PhotonicReservoir` for a `Forecaster` with window 1.
    Its `loss_curve_` holds the expected one-step MSE, in z-scores, at each evaluation.

    Parameters
    ----------
    reservoir
        The starting point, with `shots` set. If its `input_scale` is a matrix, the whole
        matrix is trained; otherwise one scale per column.
    n_steps : int
        About this many evaluations of the loss and its gradient, at most.
    """
    if not isinstance(reservoir, PhotonicReservoir):
        raise ValueError("reservoir must be a PhotonicReservoir, such as a Forecaster's features_.")
    if reservoir.shots is None:
        raise ValueError("Training fights shot noise, so it needs a budget. Set shots=1e6, say.")
    if reservoir.noise is not None or reservoir.measurement != "fock":
        raise ValueError("Train with measurement='fock' and noise=None; set others afterwards.")
    n_steps = whole_number("n_steps", n_steps)
    train = as_series(train, "train", min_rows=10)
    _check_size(reservoir, len(train))
    mean, std = scaling(train)
    z = (train.to_numpy() - mean) / std
    start = clone(reservoir).fit(z)

    import merlin as ml
    import torch

    n_modes, is_matrix = len(start.input_state_), np.ndim(reservoir.input_scale) == 2
    graph = ml.build_slos_distribution_computegraph(
        n_modes,
        sum(start.input_state_),
        computation_space=ml.ComputationSpace.FOCK,
        dtype=torch.float64,
    )
    states, changes = torch.tensor(z[:-1]), torch.tensor(np.diff(z, axis=0))
    scale = torch.tensor(start.scale_ if is_matrix else start.scale_.diagonal().copy())
    turn = torch.zeros(2, n_modes, n_modes, dtype=torch.float64)

    def unitaries() -> Any:
        """The starting pair times the exponential of an anti-Hermitian matrix: always unitary."""
        generator = torch.complex(turn - turn.mT, turn + turn.mT) / 2
        return torch.tensor(start.unitaries_) @ torch.matrix_exp(generator)

    def amplitudes(phases: Any) -> Any:
        first, second = unitaries()
        shifts = torch.exp(1j * torch.nn.functional.pad(phases, (0, n_modes - phases.shape[1])))
        return graph.compute(second * shifts[:, None] @ first, start.input_state_)[1]

    probabilities = _from_few_points(amplitudes, start, len(states))

    def loss() -> Any:
        p = probabilities(states @ scale if is_matrix else states * scale)
        return shot_noise_loss(p, states, changes, start.shots)

    losses = _minimise(loss, [turn.requires_grad_(), scale.requires_grad_()], n_steps)
    trained = clone(reservoir).set_params(
        unitaries=unitaries().detach().numpy(), input_scale=scale.detach().numpy()
    )
    trained.fit(z).loss_curve_ = losses
    return trained
