"""Which files are lessons, and what was changed in one since `refresh` stored it."""

import hashlib
import json
import re
import sys
from copy import deepcopy
from pathlib import Path

import jupytext
from nbformat import NotebookNode

ROOT = Path(__file__).resolve().parent.parent
STAMP = "refreshed"  # in a notebook's metadata: the checksum of the text that was run
STUB = "def {name}{arguments}:\n    return None  # your answer here\n\n\nexercises.check({name})"
PASTE = "# Paste your functions here."


def lessons(root: Path) -> list[Path]:
    """The notebook of each lesson, even if only its script exists yet.

    A lesson is named like 05_rollout. JupyterLab's copies, like 05_rollout-Copy1, are not.
    """
    files = [*root.glob("notebooks/*.ipynb"), *root.glob("notebooks/*.py")]
    names = sorted({path.stem for path in files if re.fullmatch(r"\d\d_\w+", path.stem)})
    for name, following in zip(names, names[1:], strict=False):
        if name[:2] == following[:2]:
            sys.exit(f"{name} and {following} have one number. Rename the one that is no lesson.")
    return [root / "notebooks" / f"{name}.ipynb" for name in names]


def read(path: Path) -> NotebookNode:
    """A notebook or a script, without the empty cells that Shift+Enter leaves behind."""
    try:
        notebook = jupytext.read(path)
    except ValueError as error:
        sys.exit(f"{path.name} can't be read. Mend it, or restore it from git. {error}")
    notebook.cells = [cell for cell in notebook.cells if cell.source.strip()]
    return notebook


def is_solution(cell: NotebookNode) -> bool:
    return "solution" in cell.metadata.get("tags", [])


def content(notebook: NotebookNode) -> list[tuple]:
    """What a notebook and its script must agree on."""
    return [
        (cell.cell_type, cell.source, *map(cell.metadata.get, ("tags", "slideshow")))
        for cell in notebook.cells
    ]


def checksum(notebook: NotebookNode) -> str:
    """Of a lesson's content, whatever is typed into its exercises."""
    blank = deepcopy(notebook)
    clear_answers(blank)
    return hashlib.sha256(json.dumps(content(blank), sort_keys=True).encode()).hexdigest()[:16]


def why_not_ready(lesson: Path) -> str | None:
    """A lesson goes out only as `refresh` left it, give or take the answers that we can clear."""
    script = lesson.with_suffix(".py")
    if not lesson.exists():
        return f"{script.name} has no notebook yet."
    notebook = read(lesson)
    if script.exists() and content(read(script)) != content(notebook):
        return f"{script.name} differs from its notebook."
    if notebook.metadata.get(STAMP) not in (None, checksum(notebook)):
        return f"{lesson.name} was changed since it was last refreshed, perhaps in class."
    return None


def clear_answers(notebook: NotebookNode) -> list[str]:
    """Put back each exercise's stub, which its solution implies. Name those that had changed."""
    cleared = []
    above: list[NotebookNode] = []  # the code cells since the last solution
    for cell in notebook.cells:
        if cell.cell_type != "code":
            continue
        if is_solution(cell):
            cleared += restore_stub(cell, above)
            above = []
            continue
        above.append(cell)
        before, mark, pasted = cell.source.partition(PASTE)
        if pasted.strip():
            cell.source = before + mark
            cleared.append("the pasted functions")
    return cleared


def restore_stub(solution: NotebookNode, cells: list[NotebookNode]) -> list[str]:
    """Make a stub of those cells that define or check the solution's exercise."""
    verified = re.search(r"""exercises\.verify\(["'](\w+)""", solution.source)
    signature = re.search(r"def solution(\(.*?\)):", solution.source, re.DOTALL)
    if not verified or not signature:
        return []
    name = verified[1]
    stub = STUB.format(name=name, arguments=signature[1])
    restored = []
    for cell in cells:
        belongs = f"def {name}(" in cell.source or f"exercises.check({name})" in cell.source
        if belongs and without_layout(cell.source) != without_layout(stub):
            cell.source = stub
            restored.append(name)
    return restored


def without_layout(code: str) -> str:
    return re.sub(r"[\s,]", "", code)
