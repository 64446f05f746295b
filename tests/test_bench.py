"""The rules for lessons catch the faults that they are there for."""

import bench
import pytest
from claims import test_every_lesson as rules

FIGURE = "import matplotlib.pyplot as plt, numpy as np\nrng = np.random.default_rng(0)"


@pytest.fixture
def write(tmp_path, monkeypatch):
    def write(cells):
        script = tmp_path / "lesson.py"
        script.write_text("".join(f"# %%\n{cell}\n\n" for cell in cells))
        monkeypatch.setitem(bench.SCRIPTS, str(script), script)
        return str(script)

    return write


@pytest.mark.parametrize(
    "cells",
    [
        ["history = []", "history.append(1)"],
        ["rows = [1, 2, 3]", "len(rows)", "rows = rows[:2]"],
        [FIGURE, "_ = plt.plot(rng.normal(size=5))"],
    ],
)
def test_a_cell_that_differs_the_second_time_is_caught(write, cells):
    stem = write(cells)
    with pytest.raises(AssertionError, match="again"):
        rules.test_each_cell_can_be_run_again(stem, bench.Run(stem))


def test_a_name_with_two_meanings_is_caught_but_a_loop_variable_is_not(write):
    cells = ["train = 1", "def size():\n    return train", "train = 2"]
    cells += ["for row in [1]:\n    print(row)", "for row in [2]:\n    print(row)"]
    stem = write(cells)
    assert rules.shared_names(stem) == {"train", "print"}
    with pytest.raises(AssertionError):
        rules.test_a_name_that_cells_share_is_set_in_one_cell(stem)
