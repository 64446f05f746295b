"""Write a folder that a student can start by itself: the lessons without solutions or outputs."""

import argparse
import os
import re
import sys
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
from lesson_files import ROOT, STAMP, clear_answers, is_solution, lessons, read, why_not_ready
from markdown_it import MarkdownIt
from updating import Files, read_manifest, unopened, update

# What it takes to run the lessons. The checks in qorc_helpers/exercises need a right answer to
# compare with, so those go along, and the folder's README says so.
KIT = [
    "start.py",
    "requirements.txt",
    "pyproject.toml",
    "LICENSE",
    ".gitignore",
    ".jupyter/**/*.json",
    "binder/*",
    "qorc_helpers/**/*",
]
README = Path(__file__).with_name("student_readme.md")
GUIDE, CAPSTONE = "docs/teaching.md", "docs/capstone.md"
FOR_INSTRUCTORS = {GUIDE, "docs/competition.md", "docs/contributing.md", "docs/installing.md"}
GUIDE_LINK = re.compile(r"\[teaching\s+guide\](\([./\w]*)teaching\.md[^)]*\)")
SOLUTION_PROMISE = re.compile(r"\s+The\s+folded\s+cell\s[^.]*solution\.")


def student_copy(lesson: Path) -> bytes:
    """A notebook without answers, solutions, outputs or a paired script."""
    notebook = read(lesson)
    for name in clear_answers(notebook):
        print(f"Left out what was typed into {name} in {lesson.name}.")
    notebook.cells = [cell for cell in notebook.cells if not is_solution(cell)]
    for cell in notebook.cells:
        cell.source = SOLUTION_PROMISE.sub("", cell.source)
    for key in ("jupytext", STAMP):
        notebook.metadata.pop(key, None)
    return unopened(nbformat.writes(notebook))


def capstone(root: Path) -> Files:
    """The one section of the teaching guide that is for students, as a page of its own."""
    guide = (root / GUIDE).read_text(encoding="utf-8") if (root / GUIDE).exists() else ""
    section = re.search(r"^#(# Capstone.*?)(?=^## |\Z)", guide, re.MULTILINE | re.DOTALL)
    return {CAPSTONE: section[1].encode()} if section else {}


def local_links(markdown: str) -> list[str]:
    """The addresses of the links and images that point at other files."""
    addresses = re.findall(r'<[^>]* (?:href|src)="([^"]+)"', MarkdownIt().render(markdown))
    return [url for url in addresses if urlsplit(url).path and not re.match(r"\w+:|//", url)]


def is_for_students(name: str) -> bool:
    """Scripts and notebooks may hold solutions, so a link never brings one along."""
    return name not in FOR_INSTRUCTORS and not name.endswith((".py", ".ipynb"))


def follow_links(markdown: str, page: str, files: Files, root: Path) -> str:
    """Add what a text links to to `files`. Returns it with the other links as plain words."""
    if CAPSTONE in files:
        markdown = GUIDE_LINK.sub(r"[project page]\1capstone.md)", markdown)
    for url in local_links(markdown):
        name = Path(os.path.normpath(Path(page).parent / unquote(urlsplit(url).path))).as_posix()
        source = root / name
        if name in files:
            continue
        if source.is_file() and source.resolve().is_relative_to(root) and is_for_students(name):
            files[name] = source.read_bytes()
            continue
        if not source.exists():
            print(f"Broken link in {page}: {url}", file=sys.stderr)
        markdown = re.sub(rf"!?\[([^\[\]]*)\]\({re.escape(url)}\)", r"\1", markdown)
    return markdown


def student_files(root: Path) -> Files:
    files = {f"notebooks/{lesson.name}": student_copy(lesson) for lesson in lessons(root)}
    files |= {"README.md": README.read_bytes()} | capstone(root)
    # The nearest settings win, so the copies stay unpaired wherever they are put.
    files["jupytext.toml"] = b"# These notebooks are not paired with scripts.\n"
    for pattern in KIT:
        for path in root.glob(pattern):
            if path.is_file() and not {"__pycache__", ".ipynb_checkpoints"} & set(path.parts):
                files[path.relative_to(root).as_posix()] = path.read_bytes()

    done: set[str] = set()
    while waiting := sorted(files.keys() - done):  # links add files as we go
        for name in waiting:
            if name.endswith(".md"):
                files[name] = follow_links(files[name].decode(), name, files, root).encode()
            elif name.endswith(".ipynb"):
                notebook = nbformat.reads(files[name].decode(), as_version=4)
                for cell in notebook.cells:
                    if cell.cell_type == "markdown":
                        cell.source = follow_links(cell.source, name, files, root)
                files[name] = unopened(nbformat.writes(notebook))
        done.update(waiting)
    return files


def main(args: list[str] | None = None, root: Path = ROOT) -> None:
    parser = argparse.ArgumentParser(prog="python start.py student", description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="default: build/student")
    root = root.resolve()
    folder = parser.parse_args(args).folder or root / "build" / "student"
    if folder.resolve() == root or folder.resolve().is_relative_to(root / "qorc_helpers"):
        parser.error("that folder is the course itself; choose another")
    if folder.is_dir() and "index.html" in read_manifest(folder):
        parser.error(f"{folder} holds the book, which the copies would replace; choose another")
    if not lessons(root):
        parser.error(f"there are no lessons in {root / 'notebooks'}")

    reasons = {lesson.stem[:2]: why_not_ready(lesson) for lesson in lessons(root)}
    waiting = {number: reason for number, reason in reasons.items() if reason}
    if waiting:
        sys.exit(
            "\n".join(waiting.values())
            + "\nNothing was written. Undo the changes, or, if students should get them, run: "
            f"python start.py refresh {' '.join(waiting)}"
        )
    for path in sorted(set(root.glob("notebooks/*.ipynb")) - set(lessons(root))):
        print(f"Left out {path.name}, which is not named like a lesson.")
    try:
        notes = update(folder, student_files(root))
    except OSError as error:
        parser.error(f"could not write to {folder}: {error}")
    for note in notes:
        print(note)
    if notes:
        print("Edits may be answers. For a copy to hand out, name a new folder.")
    print(f"{folder} is ready. Students run `python start.py` in it.")


if __name__ == "__main__":
    main()
