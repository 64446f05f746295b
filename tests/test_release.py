"""What students saved from the first release still runs: its lessons and its docs' examples."""

import doctest
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
RELEASE = "4c5056a"
LESSONS = """00_start 01_data 02_circuit 03_features 04_readout 05_rollout 06_baselines 07_hardware
08_training_the_circuit 09_memory 10_benchmark 11_your_data""".split()  # noqa: SIM905


def released(path):
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    shown = subprocess.run(["git", "show", f"{RELEASE}:{path}"], cwd=ROOT, capture_output=True)
    if shown.returncode:
        pytest.skip("This copy does not have the release in its git history")
    return shown.stdout


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_released_lesson_runs_with_its_asserts(lesson, tmp_path):
    (tmp_path / "lesson.py").write_bytes(released(f"notebooks/{lesson}.py"))
    env = os.environ | {"MPLBACKEND": "Agg", "PYTHONPATH": str(ROOT)}
    command = [sys.executable, "lesson.py"]
    done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]


@pytest.mark.parametrize("page", ["README.md", "docs/api.md"])
def test_the_released_examples_give_what_they_showed(page):
    examples = doctest.DocTestParser().get_doctest(released(page).decode(), {}, page, page, 0)
    result = doctest.DocTestRunner().run(examples)
    assert result.attempted and not result.failed
