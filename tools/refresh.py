"""Format lessons, fold their solutions, run them, and store their outputs."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from copy import deepcopy
from pathlib import Path

import jupytext
import nbformat
from jupytext.config import load_jupytext_config
from lesson_files import ROOT, STAMP, checksum, clear_answers, content, is_solution, lessons, read
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode

WIDGET = "application/vnd.jupyter.widget-view+json"


def chosen(words: list[str], root: Path) -> list[Path]:
    """The lessons meant by words like 5, 05, 05_rollout or notebooks/05_rollout.py."""
    known = lessons(root)
    found = []
    for word in words:
        name = Path(word).stem.zfill(2)
        matches = [lesson for lesson in known if name in (lesson.stem, lesson.stem[:2])]
        if not matches:
            names = ", ".join(lesson.stem for lesson in known)
            sys.exit(f"There is no lesson {word}. Give the number or the name of one: {names}")
        found += matches
    return found or known


def edited_file(target: Path) -> Path:
    """Of a notebook and its script, the one whose text holds every edit."""
    script = target.with_suffix(".py")
    if not script.exists():
        return target
    if not target.exists():
        return script
    in_notebook, in_script = read(target), read(script)
    if content(in_notebook) == content(in_script):
        return script
    for untouched, other in [(in_notebook, script), (in_script, target)]:
        if checksum(untouched) == in_notebook.metadata.get(STAMP) and not clear_answers(untouched):
            return other
    sys.exit(
        f"{target.name} and {script.name} differ, and each may hold edits, so both were left as "
        "they are. Add --from-script or --from-notebook to say which to keep."
    )


def tidy_script(notebook: NotebookNode, script: Path) -> str:
    """The script of a notebook, with its solutions folded and its code formatted by ruff."""
    for cell in filter(is_solution, notebook.cells):
        cell.metadata.setdefault("jupyter", {})["source_hidden"] = True
        cell.metadata = nbformat.from_dict(dict(sorted(cell.metadata.items())))  # as Jupyter saves
    text = jupytext.writes(notebook, "py:percent", config=load_jupytext_config(str(script)))
    command = [sys.executable, "-m", "ruff", "format", "--stdin-filename", str(script)]
    done = subprocess.run(command, input=text, capture_output=True, encoding="utf-8")
    if done.returncode:
        sys.exit(f"{script.stem} could not be formatted, so nothing was stored.\n{done.stderr}")
    return done.stdout


def run(notebook: NotebookNode) -> None:
    """Fill in a notebook's outputs, from a fresh kernel."""
    metadata = deepcopy(notebook.metadata)
    with tempfile.TemporaryDirectory() as folder:  # lessons may write files
        client = NotebookClient(notebook, record_timing=False, coalesce_streams=True)
        client.execute(cwd=folder, env=os.environ | {"TQDM_DISABLE": "1"})
    metadata.get("jupytext", {}).pop("text_representation", None)
    notebook.metadata = metadata  # as it was, so without the widgets' state
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
        for output in cell.get("outputs", []):
            output.get("data", {}).pop(WIDGET, None)  # a widget is dead without its kernel


def refresh(target: Path, keep: str | None = None, drop_answers: bool = False) -> None:
    """Store a notebook and its script. `keep` is the suffix of the one whose text counts."""
    script = target.with_suffix(".py")

    def on_disk() -> list[bytes]:
        return [path.read_bytes() for path in (target, script) if path.exists()]

    at_first = on_disk()
    source = target.with_suffix(keep) if keep else edited_file(target)
    if not source.exists():
        sys.exit(f"There is no {source.name}. Leave the --from option out.")
    notebook = read(source)
    answered = clear_answers(notebook)
    if answered and not drop_answers:
        sys.exit(
            f"{source.name} has something typed into {', '.join(answered)}, so nothing was "
            "stored. Add --clear-answers to put the empty exercises back."
        )
    text = tidy_script(notebook, script)
    notebook = jupytext.reads(text, "py:percent")
    try:
        run(notebook)
    except CellExecutionError as error:
        sys.exit(f"{error}\n{target.stem} stopped at this cell, so nothing was stored.")
    if on_disk() != at_first:
        sys.exit(f"{target.stem} was saved while it ran, so nothing was stored. Refresh it again.")
    notebook.metadata[STAMP] = checksum(notebook)
    nbformat.write(notebook, target)
    # The script comes last: jupytext refuses to open a notebook that is newer than its script.
    script.write_text(text, encoding="utf-8", newline="\n")


def main(args: list[str] | None = None, root: Path = ROOT) -> None:
    parser = argparse.ArgumentParser(prog="python start.py refresh", description=__doc__)
    parser.add_argument("lessons", nargs="*", help="numbers or names; all by default")
    either = parser.add_mutually_exclusive_group()
    for kind, suffix in [("script", ".py"), ("notebook", ".ipynb")]:
        purpose = f"if the two files differ, keep the {kind}'s text"
        either.add_argument(
            f"--from-{kind}", dest="keep", action="store_const", const=suffix, help=purpose
        )
    parser.add_argument("--clear-answers", action="store_true", help="empty the exercises")
    options = parser.parse_intermixed_args(args)
    for lesson in chosen(options.lessons, root):
        began = time.perf_counter()
        refresh(lesson, options.keep, options.clear_answers)
        print(f"{lesson.stem}: {time.perf_counter() - began:.0f} s")


if __name__ == "__main__":
    main()
