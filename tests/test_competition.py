"""One real competition, used as an instructor and a class would."""

import csv
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient
from scipy.spatial import KDTree

import qorc_helpers as qh
from qorc_helpers import competition
from qorc_helpers.competition import LEVELS, files, flows, making, marking

ROOT = Path(__file__).parents[1]
SEED = "größer als π, 7 fish"


def command(*args, status=0):
    done = subprocess.run(
        [sys.executable, ROOT / "tools/competition.py", *args],
        env=os.environ | {"PYTHONPATH": str(ROOT), "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == status and "Traceback" not in done.stderr, done.stderr
    return done.stdout + done.stderr


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class") / "autumn term"
    command("make", folder, "--seed", SEED)
    return folder


@pytest.fixture(scope="module")
def futures(folder):
    return files.read(folder / "secret/futures.csv")


@pytest.fixture(scope="module")
def good(folder):
    """A submission's table, with a gap and an overflow in it."""
    table = pd.read_csv(folder / "secret/references/tune.csv")
    table.loc[400:499, ["x", "y", "z"]] = np.nan
    table.loc[999, "x"] = -np.inf
    return table


def marks(folder, inbox):
    return marking.marks_table(folder / "secret", inbox).set_index("name")


def test_follow_finds_the_known_exponents():
    def lorenz(x, y, z):
        return 10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z

    starts = np.random.default_rng(0).normal(size=(20, 3))
    chaos = flows.follow(lorenz, starts, 0.05, 1000)[1].mean() / 0.05
    assert chaos == pytest.approx(qh.LORENZ_EXPONENT, rel=0.03)
    circle = flows.follow(lambda x, y, z: (-y, x, -z), starts, 0.05, 100)[1]
    assert np.abs(circle).max() < 1e-6


@pytest.mark.parametrize(
    "tame", [lambda x, y, z: (-y, x, -z), lambda x, y, z: (1 + x * x, y, z)], ids=["loop", "escape"]
)
def test_a_system_without_chaos_is_drawn_again(monkeypatch, tame):
    calls = []

    def follow(rates, *rest):
        calls.append(rates)
        return flows.follow(tame if len(calls) == 1 else rates, *rest)

    monkeypatch.setattr(making, "follow", follow)
    making.chaotic_paths("Sprott B", np.random.default_rng(0))
    assert calls[-1] is not calls[0]


def test_the_seed_decides_the_series(folder):
    train = competition.load("clean", folder / "handout")[0].to_numpy()
    np.testing.assert_allclose(making.draw(SEED, "clean")[0], train, rtol=1e-9)
    other = making.draw(SEED + "!", "clean")[0]
    assert np.abs(other.std(axis=0) / train.std(axis=0) - 1).max() > 0.1


def test_the_default_seed_is_long_and_new(tmp_path, monkeypatch):
    from tools import competition as tool

    def record(handout, secret, seed):
        seeds.append(seed)
        raise KeyboardInterrupt

    seeds = []
    monkeypatch.setattr(making, "make", record)
    for _ in range(2):  # an interrupted run leaves nothing in the way of the next
        with pytest.raises(KeyboardInterrupt):
            tool.make(tmp_path, None)
    assert seeds[0] != seeds[1] and len(seeds[0]) >= 32 and not list(tmp_path.iterdir())


def test_the_handout_gives_nothing_away(folder, futures):
    handout = contents(folder / "handout")
    names = {f"{level}_{part}.csv" for level in LEVELS for part in ("train", "histories")}
    assert {path.name for path in handout} == names | {"starter.ipynb"}
    for word in [SEED, *flows.FLOWS]:
        assert not any(word.encode() in text for text in handout.values())
    assert (folder / "secret/seed.txt").read_text(encoding="utf-8") == SEED

    # No row on show is a row of any future. Noise would mask a leak, so look at the clean level.
    train, histories = competition.load("clean", folder / "handout")
    std = train.std().to_numpy()
    shown = KDTree(np.concatenate([train, *histories]) / std)
    assert shown.query(futures["clean"] / std)[0].min() > 1e-7


def test_nothing_is_overwritten(folder, futures, tmp_path):
    before = contents(folder)
    assert "Name a new folder" in command("make", folder, status=1)
    assert contents(folder) == before
    (tmp_path / "ann.csv").write_text("mine")
    assert competition.save(futures, tmp_path / "ann.csv").name == "ann-2.csv"
    assert (tmp_path / "ann.csv").read_text() == "mine"


def test_save_refuses_forecasts_of_the_wrong_shape(futures, tmp_path):
    clean = futures["clean"]
    unnamed = [pd.DataFrame(each, columns=list("abc")) for each in clean]
    for wrong in [clean[1:], clean[:, 1:], clean[:, :, 1:], unnamed, []]:
        with pytest.raises(ValueError, match="'clean' needs 40 forecasts of 750 rows"):
            competition.save(futures | {"clean": wrong}, tmp_path / "ann.csv")
    shuffled = [pd.DataFrame(each, columns=list("xyz"))[list("zxy")] for each in clean]
    path = competition.save(futures | {"clean": shuffled}, tmp_path / "ann.csv")
    np.testing.assert_array_equal(files.read(path)["clean"], clean)


def test_the_levels_rank_the_reference_models(folder, tmp_path):
    table = marks(folder, tmp_path)
    assert list(table.index[:2]) == ["tune", "Forecaster"]
    assert table.loc[["persistence", "linear"], list(LEVELS)].max(axis=None) < 1
    assert table.loc["tune", "clean"] > 2 * table.loc["tune", "noisy"] > 3
    assert table.loc["tune", "hidden"] > 2 * table.loc["Forecaster", "hidden"]


def test_the_score_is_the_courses_valid_time(lorenz):
    train, val, test = (part.to_numpy() for part in lorenz)
    model = qh.Forecaster(qh.PhotonicReservoir(6, 3, 0.3)).fit(train, val)
    course = qh.valid_times(model, test, competition.EXPONENT, n_starts=1)
    forecast = model.rollout(test[:1], 2000).to_numpy()
    ours = marking.valid_times(forecast[None], test[None, 1:2001], train.std(axis=0))
    assert ours == pytest.approx(course.to_numpy()) and ours > 0.2


def test_marks_follow_the_rule(folder, futures, tmp_path):
    competition.save(futures, tmp_path / "perfect.csv")
    for name, bad in [("nan", np.nan), ("inf", np.inf), ("huge", 1e300)]:
        broken = {level: values.copy() for level, values in futures.items()}
        broken["clean"][:, 50, 0] = broken["noisy"][:, 0] = broken["hidden"][:20, 0] = bad
        competition.save(broken, tmp_path / f"{name}.csv")
    table = marks(folder, tmp_path)
    assert table.loc["perfect.csv", ["mark", *LEVELS]].tolist() == [100, 30, 30, 30]
    best = table[table["kind"] == "reference"][list(LEVELS)].max()
    expected = (75 * 2 / best["clean"] + 0 + min(100, 75 * 15 / best["hidden"])) / 3
    for name in ("nan.csv", "inf.csv", "huge.csv"):
        assert table.loc[name, list(LEVELS)].tolist() == [2, 0, 15]
        assert table.loc[name, "mark"] == pytest.approx(expected, abs=0.1)


def test_files_as_students_save_them_score_the_same(folder, good, tmp_path):
    shuffled = good.sample(frac=1, random_state=0)[good.columns[::-1]]
    texts = {
        "plain.csv": good.to_csv(index=False),
        "german.csv": good.to_csv(index=False, sep=";", decimal=",", lineterminator="\r\n"),
        "bom.CSV": "\ufeff" + good.to_csv(index=False) + ",,,,,\n\n",
        "index.csv": good.to_csv(na_rep="NaN"),
        "shuffled.csv": shuffled.to_csv(index=False),
        "tabs.txt": good.rename(columns=str.title).to_csv(index=False, sep="\t"),
        "r.csv": good.to_csv(quoting=csv.QUOTE_NONNUMERIC, na_rep="NA"),
        "spaces.csv": good.to_csv(index=False).replace(",", ", "),
        "floats.csv": good.astype({"start": float, "step": float}).to_csv(index=False),
    }
    for name, text in texts.items():
        (tmp_path / name).write_bytes(text.encode())
    table = marks(folder, tmp_path).loc[list(texts)]
    assert table["problem"].isna().all(), table["problem"].dropna().to_dict()
    assert (table[["mark", *LEVELS]].nunique() == 1).all() and table["mark"].min() > 60


def test_a_bad_file_costs_only_its_own_row(folder, good, tmp_path):
    text = good.to_csv(index=False)
    cases = {
        "empty.csv": ("", "empty"),
        "binary.csv": (np.random.default_rng(0).bytes(999), "not UTF-8"),
        "zeros.csv": (bytes(999), "first line"),
        "huge.csv": (text * 8, "over 20 MB"),
        "long.csv": (text + "\n" * 200_000, "too many lines"),
        "columns.csv": (good.drop(columns="y").to_csv(), "first line"),
        "twice.csv": (good[[*good.columns, "x"]].to_csv(), "first line"),
        "quote.csv": ('"' + text, "do not form a table"),
        "header.csv": (text.partition("\n")[0], "has 0 rows of 90,000"),
        "short.csv": (good[:-1].to_csv(), "has 89,999 rows"),
        "repeat.csv": (good.iloc[[0, 1, 1]].to_csv(), "Line 4 repeats"),
        "from one.csv": (good.assign(step=good["step"] + 1).to_csv(), "Line 751 is not asked"),
        "no level.csv": (good.assign(level=None).to_csv(), "Line 2 is not asked"),
        "words.csv": (good.assign(y="high").to_csv(), "Line 2 has text in column y"),
        "commas.csv": (good.to_csv(decimal=","), "Line 2 has text in column x"),
        "ragged.csv": (text + "1,2,3,4,5,6,7\n", "line 90002"),
        "starter.ipynb": ('{"cells": []}', "Hand in the CSV"),
        "code.py": (f"open({str(tmp_path / 'ran')!r}, 'w')", "first line"),
    }
    for name, (data, _) in cases.items():
        (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    reasons = {name: reason for name, (_, reason) in cases.items()}
    with zipfile.ZipFile(tmp_path / "book.xlsx", "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/workbook.xml", text)
    (tmp_path / "folder.csv").mkdir()
    reasons |= {"book.xlsx": "workbook", "folder.csv": "not a plain file"}
    if os.name == "posix":
        (tmp_path / "link.csv").symlink_to(folder / "secret/futures.csv")
        reasons["link.csv"] = "not a plain file"
    (tmp_path / "good.csv").write_text(text)
    (tmp_path / ".DS_Store").touch()

    table = marks(folder, tmp_path).query("kind == 'student'")
    assert table["mark"].dropna().index.tolist() == ["good.csv"]
    assert len(table) == len(reasons) + 1 and not (tmp_path / "ran").exists()
    for name, reason in reasons.items():
        assert reason in table.loc[name, "problem"], name


def test_score_keeps_names_as_text_and_earlier_results(folder, tmp_path):
    shutil.copytree(folder / "secret", tmp_path / "secret")
    inbox = tmp_path / "inbox"
    inbox.mkdir()
    for name in ["=1+1.csv", "a$b_c_d$.csv", "Zoë.csv"]:
        shutil.copy(folder / "secret/references/linear.csv", inbox / name)
    (inbox / "@late.csv").touch()
    output = command("score", tmp_path, inbox)
    assert "@late.csv: The file is empty" in output and "Marked 3 of 4" in output
    sheet = pd.read_csv(tmp_path / "results/marks.csv").query("kind == 'student'")
    assert set(sheet["name"]) == {"'=1+1.csv", "a$b_c_d$.csv", "Zoë.csv", "'@late.csv"}

    first = contents(tmp_path / "results")
    command("score", tmp_path, inbox)
    assert contents(tmp_path / "results") == first
    assert (tmp_path / "results-2/leaderboard.png").read_bytes().startswith(b"\x89PNG")
    assert "Name the folder that you gave to make" in command("score", inbox, inbox, status=1)


def test_the_starter_notebook_writes_a_submission(folder, tmp_path):
    desk = shutil.copytree(folder / "handout", tmp_path / "desk")
    notebook = nbformat.read(desk / "starter.ipynb", as_version=4)
    assert notebook.metadata.kernelspec.name == "python3"
    NotebookClient(notebook).execute(cwd=desk, env=os.environ | {"PYTHONPATH": str(ROOT)})
    assert "your-name.csv has the right form" in nbformat.writes(notebook)
    assert "forecast diverged" not in nbformat.writes(notebook)  # it could come 120 times
    table = marks(folder, desk)["mark"]
    assert table["persistence"] < table["your-name.csv"] < table["tune"] - 20
