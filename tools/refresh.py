"""Run lessons and store their outputs: ``python start.py refresh [--from-script] [05 07 ...]``."""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path

import jupytext
import nbformat
from nbclient import NotebookClient

LESSONS = Path(__file__).parents[1] / "notebooks"
WIDGET = "application/vnd.jupyter.widget-view+json"


def content(path: Path) -> list[tuple]:
    """What a notebook and its script must agree on."""
    return [
        (cell.cell_type, cell.source, *map(cell.metadata.get, ("tags", "slideshow")))
        for cell in jupytext.read(path).cells
    ]


def refresh(script: Path, from_script: bool = False) -> None:
    target = script.with_suffix(".ipynb")
    if target.exists() and not from_script and content(target) != content(script):
        sys.exit(
            f"{target.name} and {script.name} differ, and neither was changed. To keep the script, "
            "add --from-script. To keep the notebook, run: jupytext --to py:percent "
            f"notebooks/{target.name}"
        )
    notebook = jupytext.read(script)
    metadata = nbformat.from_dict(notebook.metadata)
    with tempfile.TemporaryDirectory() as folder:  # lessons may write files
        client = NotebookClient(notebook, record_timing=False, coalesce_streams=True)
        client.execute(cwd=folder, env=os.environ | {"TQDM_DISABLE": "1"})
    metadata.get("jupytext", {}).pop("text_representation", None)
    notebook.metadata = metadata  # as it was, so without the widgets' state
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
        for output in cell.get("outputs", []):
            output.get("data", {}).pop(WIDGET, None)  # a widget is dead without its kernel
    nbformat.write(notebook, target)
    script.touch()  # jupytext refuses to open a notebook that is newer than its script


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lessons", nargs="*", help="beginnings of names; all by default")
    parser.add_argument("--from-script", action="store_true", help="discard the notebook's text")
    options = parser.parse_args()
    for start in options.lessons or [""]:
        for script in sorted(LESSONS.glob(f"{Path(start).stem}*.py")) or sys.exit(f"No {start}."):
            began = time.perf_counter()
            refresh(script, options.from_script)
            print(f"{script.stem}: {time.perf_counter() - began:.0f} s")
