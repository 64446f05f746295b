"""Train the circuit itself, with torch gradients through MerLin."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.base import clone

from ..data import scaling
from ..reservoir import PhotonicReservoir
from ..support.checks import as_series, whole_number
from ..support.progress import progress
from .optics import n_occupations

MAX_PATHS = 11_000_000  # at about 130 bytes each, beside torch itself


def shot_noise_loss(p: Any, states: Any, changes: Any, shots: float) -> Any:
    """The expected one-step MSE of the best linear readout, given probabilities `p`.

    The readout is solved for, not descended on. At its optimum the loss does not change with
    the weights, so no gradient needs to flow through the solution.
    """
    import torch

    design = torch.cat([p, states], dim=1)
    design, changes = design - design.mean(0), changes - changes.mean(0)
    with torch.no_grad():
        covariance = (torch.diag(p.sum(0)) - p.T @ p) / shots
        gram = design.T @ design + torch.block_diag(covariance, 0 * states.T @ states)
        gram += 1e-14 * len(p) * torch.eye(len(gram))  # the probabilities add up to 1
        weights = torch.linalg.solve(gram, design.T @ changes)
    values = weights[: p.shape[1]]  # what one run with each outcome adds to the forecast
    scatter = (p @ values**2 - (p @ values) ** 2).mean() / shots
    return ((design @ weights - changes) ** 2).mean() + scatter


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

    with progress(label="Training the circuit", total=n_steps) as bar:
        optimiser.step(closure)
    return losses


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

    def loss() -> Any:
        first, second = unitaries()
        phases = states @ scale if is_matrix else states * scale
        shifts = torch.exp(1j * torch.nn.functional.pad(phases, (0, n_modes - phases.shape[1])))
        amplitudes = graph.compute(second * shifts[:, None] @ first, start.input_state_)[1]
        p = amplitudes.real**2 + amplitudes.imag**2
        return shot_noise_loss(p, states, changes, start.shots)

    losses = _minimise(loss, [turn.requires_grad_(), scale.requires_grad_()], n_steps)
    trained = clone(reservoir).set_params(
        unitaries=unitaries().detach().numpy(), input_scale=scale.detach().numpy()
    )
    trained.fit(z).loss_curve_ = losses
    return trained
