"""Bring an exported folder up to date without losing anything that was edited in it.

The folder's .exported.json maps the path of each file that an export wrote to the SHA-256 of its
bytes. Folders with that format are in use, and so are notebooks in the form of `unopened`.
"""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path

import nbformat

MANIFEST = ".exported.json"
KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
# What JupyterLab notes about a cell that was only run, folded or looked at.
VIEW_STATE = "collapsed", "editable", "execution", "jupyter", "scrolled", "trusted"

Files = dict[str, bytes]  # contents, by path inside the export


def unopened(text: str) -> bytes:
    """A notebook without the traces of having been opened and run."""
    notebook = nbformat.reads(text, as_version=4)
    for key in ("language_info", "widgets"):
        notebook.metadata.pop(key, None)
    notebook.metadata.kernelspec = KERNEL
    notebook.cells = [cell for cell in notebook.cells if cell.source.strip()]
    for cell in notebook.cells:
        for key, value in list(cell.metadata.items()):
            if key in VIEW_STATE or value in ([], {"slide_type": ""}):
                del cell.metadata[key]
        if cell.cell_type == "code":
            cell.update(outputs=[], execution_count=None)
    return (nbformat.writes(notebook) + "\n").encode()


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def holds(path: Path, checksum: str | None) -> bool:
    """Whether a file has this checksum, or had it before it was opened in Jupyter."""
    content = path.read_bytes()
    if digest(content) == checksum:
        return True
    try:
        return path.suffix == ".ipynb" and digest(unopened(content.decode())) == checksum
    except Exception:  # whatever makes it no notebook is an edit
        return False


def read_manifest(folder: Path) -> dict[str, str]:
    try:
        listed = dict(json.loads((folder / MANIFEST).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return {}  # so whatever is there counts as edited
    inside = [name for name in listed if (folder / name).resolve().is_relative_to(folder.resolve())]
    return {name: listed[name] for name in inside}


def places(name: str) -> Iterator[str]:
    """Where a file may go: a.ipynb, then a-new.ipynb, a-new-new.ipynb and so on."""
    path = Path(name)
    while True:
        yield path.as_posix()
        path = path.with_stem(f"{path.stem}-new")


def update(folder: Path, files: Files) -> list[str]:
    """Write the files, and remove those of earlier exports. Returns a note on each one kept."""
    before, now, notes = read_manifest(folder), {}, []
    for name, content in files.items():
        checksum = digest(content)
        for place in places(name):
            path, written = folder / place, before.pop(place, None)
            if path.exists() and holds(path, checksum):  # up to date, perhaps with outputs
                break
            if not path.exists() or holds(path, written):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
                break
            notes.append(f"Kept {path}, which was edited.")
            if written == checksum:  # it is an edit of this very version
                break
            if written:
                now[place] = written
        now[place] = checksum
        if place != name:
            notes.append(f"The new version is {path}.")

    for name, written in before.items():  # no longer part of the export
        path = folder / name
        if path.is_file() and holds(path, written):
            path.unlink()
        elif path.exists():
            notes.append(f"Kept {path}, which was edited. It is no longer exported.")
            now[name] = written
    (folder / MANIFEST).write_text(json.dumps(now, indent=1, sort_keys=True))
    return notes
