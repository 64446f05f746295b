"""A course of two tiny lessons, and what JupyterLab does to a notebook that is used."""

import shutil

import jupytext
import nbformat
from jupytext import TextFileContentsManager
from lesson_files import ROOT, STAMP, checksum

HEADER = (ROOT / "notebooks/00_start.py").read_text(encoding="utf-8").split("# %%")[0]
LESSON = """\
# %% [markdown]
# {text}

# %%
from unittest.mock import Mock

exercises = Mock(**{{"check.return_value": None, "verify.return_value": None}})
print(6 * 7)


# %%
def double(x):
    return None  # your answer here


exercises.check(double)


# %% jupyter={{"source_hidden": true}} tags=["solution"]
# Solution (click to unfold)
def solution(x):
    return x + x  # secret


exercises.verify("double", solution)

# %%
# Paste your functions here.
"""
TO_DO = "return None  # your answer here"


def write_lesson(course, name, text="Some words."):
    """As refresh leaves it, without the wait."""
    script = HEADER + LESSON.format(text=text)
    notebook = jupytext.reads(script, "py:percent")
    notebook.metadata[STAMP] = checksum(notebook)
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
    notebook.cells[1].outputs = [nbformat.v4.new_output("stream", text="42\n")]
    nbformat.write(notebook, course / f"notebooks/{name}.ipynb")
    (course / f"notebooks/{name}.py").write_text(script, encoding="utf-8")


def make(course):
    for folder in ("notebooks", "docs"):
        (course / folder).mkdir(parents=True)
    for name in ("pyproject.toml", "notebooks/jupytext.toml"):
        shutil.copy(ROOT / name, course / name)
    for name in ("00_start", "01_data"):
        write_lesson(course, name)
    return course


def save_in_jupyter(path, old="", new="", change=None):
    """Open a notebook, run it, replace any `old` text, make any other change, and save."""
    jupyter = TextFileContentsManager(root_dir=str(path.parents[1]))
    jupyter.notary.db_file, jupyter.notary.secret = ":memory:", b"test"
    name = f"{path.parent.name}/{path.name}"
    model = jupyter.get(name)
    notebook = model["content"]
    notebook.metadata.language_info = {"name": "python", "file_extension": ".py"}
    for cell in notebook.cells:
        cell.source = cell.source.replace(old, new)
        if cell.cell_type == "code":
            cell.update(execution_count=9, outputs=[nbformat.v4.new_output("stream", text="ran")])
            cell.metadata.scrolled = True
    if change:
        change(notebook)
    jupyter.save(model, name)


def replace_in(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text, f"{path.name} has no {old!r}"
    path.write_text(text.replace(old, new, 1), encoding="utf-8")


def snapshot(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
