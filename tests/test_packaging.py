"""qorc_helpers, installed outside the checkout, finds its data and forecasts. All offline."""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).resolve().parent.parent
OFFLINE = ["--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir"]
FORECAST = """
import numpy as np
import qorc_helpers as qh

s = qh.load_dataset("lorenz_1000")
train, val, test = qh.split(s)
forecast = qh.Forecaster().fit(train, val).rollout(val, n_steps=5)
assert forecast.shape == (5, 3), forecast
error = np.abs(forecast.to_numpy() - test.to_numpy()[:5]) / s.std().to_numpy()
assert error.max() < 0.2, error
print(qh.__file__)
"""


def run(*command, cwd, **env):
    # Without git's own variables, which a commit hook would point at the real repository.
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")} | env
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def wheel(source):
    run(sys.executable, "-m", "pip", "wheel", *OFFLINE, "-w", "dist", ".", cwd=source)
    return str(next(source.glob("dist/*.whl")))


def git_url(source):
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    author = ["-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    for command in (["init"], ["add", "."], [*author, "commit", "-m", "Copy"]):
        run("git", *command, cwd=source)
    return f"git+{source.as_uri()}"


def package_files(folder):
    files = (path for path in (folder / "qorc_helpers").rglob("*") if path.is_file())
    return {path.relative_to(folder) for path in files if path.suffix != ".pyc"}


@pytest.mark.parametrize("distribute", [wheel, git_url])
def test_installed_package_forecasts(tmp_path, distribute):
    source, target = tmp_path / "source", tmp_path / "target"
    junk = shutil.ignore_patterns("__pycache__", ".*")
    shutil.copytree(ROOT / "qorc_helpers", source / "qorc_helpers", ignore=junk)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, source)

    install = [sys.executable, "-m", "pip", "install", *OFFLINE, "--target", target]
    run(*install, distribute(source), cwd=tmp_path)
    assert package_files(target) == package_files(source)

    output = run(sys.executable, "-c", FORECAST, cwd=tmp_path, PYTHONPATH=str(target))
    assert Path(output.splitlines()[-1]).is_relative_to(target)


def pinned(file):
    lines = (line.split("#")[0].strip() for line in (ROOT / file).read_text().splitlines())
    return {Requirement(line).name for line in lines if line and not line.startswith("-")}


def test_students_get_no_test_tool_and_the_tests_get_them_all():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    tools = {Requirement(line).name for line in project["optional-dependencies"]["test"]}
    assert "-e .[course]" in (ROOT / "requirements.txt").read_text().splitlines()
    assert not tools & pinned("requirements.txt")
    assert tools <= pinned("requirements-test.txt") | pinned("requirements-edit.txt")
