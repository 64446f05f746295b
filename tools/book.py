"""Build the course as a book of web pages, from the outputs that the lessons store.

Sphinx works in a temporary folder, so a build that fails changes nothing. Any warning fails it.
"""

import argparse
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path
from urllib.parse import unquote

import nbformat
from book_sliders import replace_widgets
from lesson_files import ROOT, clear_answers, is_solution, lessons, read, why_not_ready
from nbformat import NotebookNode
from sphinx.cmd.build import build_main
from updating import Files, read_manifest, update

LINK = re.compile(r"\[(?P<text>[^\[\]]*)\]\((?P<path>[^)#:\s]*)(?P<anchor>#[^)\s]*)?\)")
FOLDED = {"code_prompt_show": "Show the solution", "code_prompt_hide": "Hide the solution"}


def relink(markdown: str, page: Path, root: Path, source: Path) -> str:
    """A page's text with links that Sphinx can follow. Linked files are copied to `source`."""

    def follow(link: re.Match) -> str:
        target = Path(os.path.normpath(page.parent / unquote(link["path"])))
        if link["path"] and target.is_dir():  # a book has no page for a folder
            return link["text"]
        if target.is_file() and target.is_relative_to(root):
            copy = source / target.relative_to(root)
            if target.suffix not in (".md", ".ipynb"):
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(target, copy)
        # JupyterLab's anchors keep a heading's capitals and punctuation, and Sphinx's do not.
        anchor = re.sub(r"[^#\w-]", "", unquote(link["anchor"] or "").lower())
        return f"[{link['text']}]({link['path']}{anchor})"

    return LINK.sub(follow, markdown)


def as_chapter(path: Path, root: Path, source: Path, site: Path) -> NotebookNode:
    """A lesson with its number in its title, folded solutions, and no need of a kernel."""
    lesson = read(path)
    lesson.metadata.language_info = {"name": "python"}
    title = lesson.cells[0]
    title.source = title.source.replace("# ", f"# {int(path.name[:2])}. ", 1)
    for cell in lesson.cells:
        if cell.cell_type == "markdown":
            cell.source = relink(cell.source, path, root, source)
        elif is_solution(cell):
            cell.source = re.sub(r"^# Solution.*\n", "", cell.source)
            cell.metadata = {"tags": ["solution", "hide-cell"], "mystnb": FOLDED}
    replace_widgets(lesson, path.stem, site)
    return lesson


def gather(root: Path, source: Path, site: Path) -> None:
    """Put the book's pages in `source`, laid out as in the course, so that their links hold."""
    for folder in ("docs", "notebooks"):
        (source / folder).mkdir(parents=True)
    pages = {path: path for path in [root / "README.md", root / "CHANGELOG.md"]}
    pages |= {path: path for path in root.glob("docs/*.md")}
    pages |= {root / path.name: path for path in root.glob("book/*.md")}
    for place, path in pages.items():
        markdown = relink(path.read_text(encoding="utf-8"), place, root, source)
        (source / place.relative_to(root)).write_text(markdown, encoding="utf-8")
    for path in lessons(root):
        nbformat.write(as_chapter(path, root, source, site), source / path.relative_to(root))


def build(root: Path) -> Files:
    """The book's files, by their paths inside it."""
    with tempfile.TemporaryDirectory() as name:
        work = Path(name).resolve()
        source, site = work / "source", work / "site"
        gather(root, source, site)
        options = ["--fail-on-warning", "--quiet", "--conf-dir", root / "book"]
        if build_main(list(map(str, [*options, "--doctree-dir", work / "trees", source, site]))):
            sys.exit("The book was not written. Mend what Sphinx names above, and build it again.")
        paths = [path for path in site.rglob("*") if path.is_file()]
        return {path.relative_to(site).as_posix(): path.read_bytes() for path in paths}


def check_ready(lesson: Path) -> None:
    """The book shows stored outputs, which must be those of this text with no exercise done."""
    advice = f"The book was not written. Run: python start.py refresh {lesson.name[:2]}"
    if reason := why_not_ready(lesson):
        sys.exit(f"{reason}\n{advice}")
    if answered := clear_answers(read(lesson)):
        sys.exit(f"{lesson.name} has an answer in {answered[0]}.\n{advice} --clear-answers")


def main(args: list[str] | None = None, root: Path = ROOT) -> None:
    parser = argparse.ArgumentParser(prog="python start.py html", description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="default: build/html")
    folder = parser.parse_args(args).folder or root / "build" / "html"
    if folder.resolve() == root.resolve():
        parser.error("that folder is the course itself; choose another")
    if folder.is_file():
        parser.error(f"{folder} is a file; choose a folder")
    if any(
        name.startswith("notebooks/") and name.endswith(".ipynb") for name in read_manifest(folder)
    ):
        parser.error(f"{folder} holds student copies, which the book would replace; choose another")
    if not lessons(root):
        parser.error(f"there are no lessons in {root / 'notebooks'}")
    for lesson in lessons(root):
        check_ready(lesson)
    print("Building the book. Drawing the sliders' pictures takes about a minute.", flush=True)
    files = build(root)
    try:
        notes = update(folder, files)
    except OSError as error:
        parser.error(f"could not write to {folder}: {error}")
    print(*notes, f"The book is ready. Open {folder / 'index.html'}", sep="\n")


if __name__ == "__main__":
    main()
