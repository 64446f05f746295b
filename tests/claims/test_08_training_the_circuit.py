import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.base import clone

import qorc_helpers as qh
from qorc_helpers import explorers
from qorc_helpers.explorers.lesson_08 import fit_at

says = pytest.mark.says


def valid_time(lesson, model, n_starts):
    return qh.valid_times(model, lesson.test, 0.9056, n_starts).median()


@says("That is always unitary", "They go into an ordinary `PhotonicReservoir`")
def test_the_frozen_circuit_is_the_trained_one(lesson):
    with torch.no_grad():
        pair = lesson.unitaries(lesson.turn).numpy()
        p = lesson.probabilities(lesson.turn, lesson.scales).numpy()
    assert np.allclose(pair @ pair.conj().mT, np.eye(6))
    frozen = lesson.fitted(lesson.by_hand).features_.without_shots()
    assert np.allclose(frozen.transform(lesson.scaled[:-1]), p)


@says("lowered the loss about twelvefold, and gains little after 60 steps")
def test_adam_levels_off(lesson):
    losses = lesson.history
    assert losses[0] / losses[-1] == pytest.approx(12, abs=2) and losses[-1] > 0.9 * losses[60]


@says(
    "the one-step MSE falls tenfold or more, and further with mixtures",
    "The valid time grows by one to two Lyapunov times.",
    "worth ten times the shots or more",
    "still short of the 9 to 10",
)
def test_the_gain(lesson):
    random, by_hand, trained, mixed = lesson.mse.values()
    assert max(by_hand, trained) < random / 8 and mixed < min(by_hand, trained)
    before, *after = [times.median() for times in lesson.times.values()]
    assert before + 0.8 < min(after) and max(after) < before + 2.4
    assert valid_time(lesson, fit_at(1e7, lesson.start), 200) < min(after) + 0.2
    assert 8.5 < valid_time(lesson, lesson.exact, 200) < 10.5


@says("At lesson 7's larger 0.4, it reaches about 7.")
def test_the_exact_circuit_at_a_larger_scale(lesson):
    model = clone(lesson.exact).set_params(features__input_scale=0.4)
    assert 6 < valid_time(lesson, model.fit(lesson.train, lesson.val), 200) < 8


@says(
    "With fewer shots it stays ahead, though at 100 neither is of any use.",
    "With more, the lead shrinks, and by $10^{10}$ it is gone",
)
def test_the_shots_slider(lesson):
    def times(circuit):
        budgets = explorers.equal_shots.sliders["shots"].options
        return pd.Series({s: valid_time(lesson, fit_at(s, circuit), 100) for s in budgets})

    trained = times(lesson.trained)
    lead = trained - times(lesson.start)
    assert lead.loc[:1e6].min() > 0 and trained[100] < 0.5
    assert lead.loc[1e8:].max() < lead[1e6] and lead[1e10] < 0.3


@says("a tenfold gain in MSE adds about one Lyapunov time")
def test_the_rule_of_thumb(lesson):
    expected = lesson.time_gained(lesson.mse["random"], lesson.mse["train_circuit"])
    gained = lesson.times["train_circuit"].median() - lesson.times["random"].median()
    assert gained == pytest.approx(expected, abs=0.5)


@says(
    "Counts alone divide the MSE by four or five",
    "Adam divides it by about twelve within 60 steps",
    "your 300 steps would keep a perfect chip busy for about a day",
)
def test_the_lab(lesson):
    mine, adam = lesson.mine.to_numpy(), lesson.history
    assert mine[0] == pytest.approx(adam[0]) and len(mine) - 1 == 300
    assert 3.5 < mine[0] / mine[-1] < 6 and adam[0] / adam[60] == pytest.approx(12, abs=2)
    assert 20 < lesson.hours < 28
