import re
from copy import deepcopy

import bench
import numpy as np
import perceval as pcvl
import pytest

import qorc_helpers as qh
from qorc_helpers import explorers
from qorc_helpers.explorers.lesson_13 import signals_of_five_circuits

says = pytest.mark.says
STEM = "13_feedback"


@says("Without feedback the pulse is gone one step later.", "the pulse echoes and dies away")
def test_the_pulse(lesson):
    plain, echo = (column / column[3] for _, column in lesson.echoes.items())
    assert plain.drop(3).max() < 1e-12 and echo.loc[4:8].min() > 0.2 and echo[24] < 0.02


@says("Random interferometers hide some patterns", "each mode's mean mainly follows its own phase")
def test_phase_contrast_shows_every_pattern(lesson):
    def slopes(circuit):
        counts = np.array(circuit.outcomes_)
        return lesson.resting_slopes(lambda phases: circuit.transform([phases])[0] @ counts, 7)

    ours = slopes(lesson.bare)
    assert np.abs(ours).argmax(axis=1).tolist() == list(range(7))
    others = [qh.PhotonicReservoir(8, 2, 1.0, seed).fit(np.eye(7)) for seed in range(9)]
    faintest = [np.linalg.norm(slopes(each), -2) for each in others]
    assert np.linalg.norm(ours, -2) > 10 * np.median(faintest)


@says(
    "With a weak input the distance is multiplied by the gain at each step, so the border is at 1.",
    "At 1.5 the runs part for good",
    "A strong input moves the border up: at 0.5 rad the runs meet even at a gain of 1.1.",
)
def test_the_gain_slider():
    found = bench.at_every_position(explorers.echo, lambda f: f.axes[1].lines[0].get_ydata())
    for gain in [0.5, 0.8, 0.9, 0.95, 1.0]:
        distance = found[gain, 0.002]
        assert (distance[30] / distance[0]) ** (1 / 30) == pytest.approx(gain, rel=0.02)
    assert found[1.1, 0.002][-30:].mean() > found[1.1, 0.002][0]
    assert all(distance[-30:].mean() > 0.05 for distance in found.loc[1.5:])
    assert found[1.1, 0.5][-1] < 1e-6


@says(
    "Without feedback it is 1",
    "With feedback it is about 11, whatever the gain",
    "a higher gain spreads the same memory over a longer past",
    "More photons give more features, but more memory takes more modes.",
)
def test_capacity(lesson):
    np.testing.assert_allclose(lesson.recall.sum(), [1, 11, 11, 11], rtol=0.05)
    assert lesson.recall.loc[11:].sum().iloc[1:].is_monotonic_increasing
    assert qh.memory_capacity(qh.FeedbackReservoir(6, 4)).sum() == pytest.approx(5, abs=0.2)


@says("off for the first ten steps or so", "the washout, which costs some precision")
def test_the_pipeline(lesson):
    truth = lesson.y[4000:]
    with_past, from_rest = ((each - truth) ** 2 for each in lesson.predictions.values())
    assert from_rest[:10].mean() > 10 * with_past[:10].mean()
    assert from_rest[15:].mean() < 1.1 * with_past[15:].mean()
    names = {"model": deepcopy(lesson.model), "u": lesson.u, "y": lesson.y}
    exec(re.search(r"```python (.*?) ```", bench.prose(STEM))[1], names)
    assert np.mean((names["model"].predict(lesson.u)[4000:] - truth) ** 2) < with_past.mean()


@says(
    "as many features as the loop, 300",
    "from about 0.7 to about 0.02, and both classical models come close",
    "exact probabilities and phases of 0.0002 rad",
    "Even with a million shots for each step, the NMSE is about 0.1.",
)
def test_narma10(lesson):
    loop, network, pairs, sampled, plain = lesson.nmse.values()
    assert 0.6 < plain < 0.8 and 0.01 < loop < 0.025 and max(network, pairs) < 2 * loop
    assert 0.08 < sampled < 0.13
    for candidates in lesson.contenders.values():
        assert deepcopy(candidates[0]).fit_transform(lesson.u[:5]).shape[1] == 300
    loops = lesson.contenders["loop, exact"]
    assert min(loops, key=lambda each: lesson.narma.errors(each)["validation"]).input_scale == 2e-4


@says("mode means are the same whether or not", "Interference adds no memory")
def test_the_memory_is_classical(lesson):
    def means(noise):
        loop = qh.FeedbackReservoir(6, input_scale=0.2, noise=noise)
        return loop.fit_transform(lesson.u[:50]) @ np.array(loop.outcomes_)

    unlike = pcvl.NoiseModel(indistinguishability=0)
    np.testing.assert_allclose(means(None), means(unlike), atol=1e-12)


@says("Memory is best from 0.03 to 0.1 rad, where there is hardly any cube.", "squares, then cubes")
def test_the_trade(lesson):
    memory, square, cube = (column for _, column in lesson.trade.items())
    assert set(memory.nlargest(2).index) == {0.03, 0.1} and cube.loc[:0.1].max() < 0.3
    assert max(memory[0.003], memory[1]) < memory.max() / 2
    assert cube[1] > 1 and square[0.3] > 2 * square[0.03]


@says(
    "under a tenth of the memristor's error",
    "it has 78 features",
    "A classical network of 78 does as well as our loop, and with three features our loop loses.",
    "the best gain is 0.45 to 0.6, and the best input about a hundred times stronger",
    "At 10,000 shots a step the loop loses to the memristor",
    "it takes over a million to beat a plain cubic",
)
def test_the_memristor_task(lesson):
    few, million, many, exact, network, cubic, three, memristor = lesson.ladder.values()
    assert network < 1.2 * exact and three > 3 * memristor
    assert exact < memristor / 10 and few > memristor > million > cubic > many
    sampled = lesson.winners.drop(columns="exact")
    assert sampled.loc["gain"].between(0.45, 0.6).all()
    ratios = sampled.loc["input_scale"] / lesson.winners.loc["input_scale", "exact"]
    assert ratios.between(50, 200).all() and len(lesson.sampled.fit([0]).outcomes_) == 78


@says(
    "about 22 usable features, and distinguishable ones 12",
    "At a million, both have nearly all 56.",
    "averaged over five such circuits",
)
def test_the_eigentask_sliders(lesson):
    found = bench.at_every_position(explorers.eigentasks, bench.title_numbers)
    assert found[100, 1] == pytest.approx([22, 12], abs=0.5) and min(found[1e6, 1]) > 55
    usable = found.str[0].unstack()
    assert usable.loc[100].is_monotonic_increasing and usable[1].is_monotonic_increasing
    np.testing.assert_allclose(signals_of_five_circuits(1.0)[0], lesson.a, atol=1e-10)


@says("The line recalls exactly seven inputs", "further back and less well", "about seven again")
def test_the_lab(lesson):
    plain, line, ring = (column for _, column in lesson.my_recall.items())
    assert plain[0] > 0.99 and plain[1:].max() < 0.02
    assert line[:7].min() > 0.99 and line[7:].max() < 0.02
    assert ring[:7].max() < 0.9 and ring[7:14].min() > 0.1 and 6.5 < ring.sum() < 7.5


@says("in `entry` from `0.01` to `1`", "gain from `0.9` to `1.5`")
def test_a_student_changes_numbers():
    edits = {
        "0.01 * np.eye": "1 * np.eye",
        "0.9 * np.roll": "1.5 * np.roll",
        "Reservoir(24,": "Reservoir(5,",
        "n_modes=12": "n_modes=4",
        "network(300": "network(30",
    }
    recall = bench.Run(STEM, edits).variables["my_recall"]
    assert recall["a line"][6] < recall["a line"][0] - 0.1
