"""Write student copies of the lessons, or the course as static web pages.

Both exports keep the repository's layout and bring along every file that the lessons link to,
so relative links go on working. Neither overwrites a file that was edited.
"""

import argparse
import hashlib
import json
import os
import re
import sys
from collections.abc import Callable, Iterator
from html import escape
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

import nbformat
from bs4 import BeautifulSoup, Tag
from nbconvert import HTMLExporter
from nbconvert.filters import markdown2html_mistune
from nbconvert.preprocessors import ClearOutputPreprocessor, TagRemovePreprocessor
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_notebook, new_output

ROOT = Path(__file__).resolve().parent.parent
MANIFEST = ".exported.json"
PAGES = (".ipynb", ".md")
WIDGET = "application/vnd.jupyter.widget-view+json"
WIDGET_NOTE = "The slider here needs a live notebook: open this lesson in JupyterLab."
STYLE = """
main { max-width: 62rem; margin: auto; }
nav, summary { margin: 0.5rem 1rem; font-family: sans-serif; cursor: pointer; }
nav a { color: var(--jp-content-link-color); }
"""

Files = dict[Path, bytes]  # contents, by path inside the export


def lessons(root: Path) -> list[Path]:
    """The course's notebooks, in order."""
    return sorted((root / "notebooks").glob("[0-9][0-9]_*.ipynb"))


def read_page(path: Path) -> NotebookNode:
    """A notebook, or a Markdown file as a notebook of one cell."""
    if path.suffix == ".ipynb":
        return nbformat.read(path, as_version=4)
    return text_page(path.read_text(encoding="utf-8"))


def text_page(markdown: str) -> NotebookNode:
    return new_notebook(cells=[new_markdown_cell(markdown, id="text")])


def prose(page: NotebookNode) -> BeautifulSoup:
    """A page's Markdown cells, rendered."""
    cells = [cell.source for cell in page.cells if cell.cell_type == "markdown"]
    return BeautifulSoup("".join(map(markdown2html_mistune, cells)), "html.parser")


def title(page: NotebookNode, default: str) -> str:
    heading = prose(page).h1
    return heading.get_text().rstrip("¶") if heading else default


def local_links(soup: BeautifulSoup, source: Path) -> Iterator[tuple[Tag, Path]]:
    """Each link or image that points at another local file, and that file."""
    for tag in soup.select("a[href], img[src]"):
        url = urlsplit(str(tag.get("href") or tag.get("src") or ""))
        if url.path and not url.scheme and not url.netloc:
            yield tag, Path(os.path.normpath(source.parent / unquote(url.path)))


def course_files(root: Path) -> list[Path]:
    """The lessons, and the files of the repository that their links lead to, however indirectly."""
    found = lessons(root)
    for source in found:  # grows as we go
        if source.suffix in PAGES:
            for _, target in local_links(prose(read_page(source)), source):
                if not (target.is_relative_to(root) and target.exists()):
                    print(f"Broken link in {source.name}: {target}", file=sys.stderr)
                elif target.is_file() and target not in found:
                    found.append(target)
    return found


def student_copy(notebook: NotebookNode) -> bytes:
    """A notebook without solutions, outputs or a paired script."""
    TagRemovePreprocessor(remove_cell_tags={"solution"}).preprocess(notebook, {})
    ClearOutputPreprocessor().preprocess(notebook, {})
    notebook.metadata.pop("widgets", None)
    notebook.metadata.pop("jupytext", None)
    return (nbformat.writes(notebook) + "\n").encode()


def student_files(root: Path) -> Files:
    scripts = {lesson.with_suffix(".py") for lesson in lessons(root)}  # they hold the solutions
    # The nearest settings win, so the copies stay unpaired wherever they are put.
    files = {Path("jupytext.toml"): b"# These notebooks are not paired with scripts.\n"}
    for path in course_files(root):
        if path.suffix == ".ipynb":
            files[path.relative_to(root)] = student_copy(read_page(path))
        elif path not in scripts:
            files[path.relative_to(root)] = path.read_bytes()
    return files


def replace_widgets(page: NotebookNode) -> None:
    """Put its picture or a note where a widget was, and nothing where a progress bar was."""
    page.metadata.pop("widgets", None)
    note = new_output("display_data", {"text/html": f"<p><em>{WIDGET_NOTE}</em></p>"})
    for cell in page.cells:
        if cell.cell_type == "code":
            outputs, cell.outputs = cell.outputs, []
            for output in outputs:
                if WIDGET not in output.get("data", {}):
                    cell.outputs.append(output)
                elif still := output.data.get("image/png"):
                    cell.outputs.append(new_output("display_data", {"image/png": still}))
                elif not re.search(r"%\||it/s\]", output.data.get("text/plain", "")):
                    cell.outputs.append(note)


def web_page(page: NotebookNode, source: Path, root: Path, exporter: HTMLExporter) -> bytes:
    replace_widgets(page)
    page.metadata.title = title(page, source.stem)
    soup = BeautifulSoup(exporter.from_notebook_node(page)[0], "html.parser")
    assert soup.head and soup.main

    for script in soup.head.select("script"):  # nbconvert's other scripts only need a network
        if "mathjax" not in str(script).lower():
            script.decompose()
    soup.head.append(soup.new_tag("style", string=STYLE))
    for solution in soup.select(".celltag_solution"):
        solution.wrap(soup.new_tag("details")).insert(0, soup.new_tag("summary", string="Solution"))
    for heading in soup.select("h1, h2, h3, h4, h5, h6"):  # GitHub's anchors, beside Jupyter's
        anchor = re.sub(r"[^\w\- ]", "", heading.get_text().lower()).replace(" ", "-")
        if anchor != heading.get("id"):
            heading.insert(0, soup.new_tag("span", id=anchor))
    for link, target in local_links(soup, source):
        if target.is_dir():  # a static site has no page for a folder
            link.unwrap()
        elif target.suffix in PAGES:
            url = urlsplit(str(link["href"]))
            link["href"] = url._replace(
                path=url.path.removesuffix(target.suffix) + ".html"
            ).geturl()
    if source != root / "index.md":
        index = Path(os.path.relpath(root / "index.html", source.parent)).as_posix()
        soup.main.insert(
            0, BeautifulSoup(f'<nav><a href="{index}">Contents</a></nav>', "html.parser")
        )
    return str(soup).encode()


def html_files(root: Path) -> Files:
    exporter = HTMLExporter(exclude_input_prompt=True, exclude_output_prompt=True)
    exporter.log.setLevel("ERROR")  # or it warns of each plot's missing alternative text
    files = {}
    contents: dict[str, list[str]] = {"Lessons": [], "Reference": []}
    for path in course_files(root):
        name = path.relative_to(root)
        if path.suffix in PAGES:
            page = read_page(path)
            files[name.with_suffix(".html")] = web_page(page, path, root, exporter)
            entry = f'<li><a href="{quote(name.as_posix())}">{escape(page.metadata.title)}</a></li>'
            contents["Lessons" if path.suffix == ".ipynb" else "Reference"].append(entry)
        else:
            files[name] = path.read_bytes()
    sections = [
        f"## {part}\n\n<ul>{''.join(items)}</ul>" for part, items in contents.items() if items
    ]
    index = text_page("\n\n".join(["# Quantum optical reservoir computing", *sections]))
    files[Path("index.html")] = web_page(index, root / "index.md", root, exporter)
    return files


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def write(files: Files, folder: Path) -> list[Path]:
    """Write the files, but for those that differ from what an export left there; return those."""
    manifest = folder / MANIFEST
    try:
        exported = dict(json.loads(manifest.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        exported = {}  # so whatever is there counts as edited
    folder.mkdir(parents=True, exist_ok=True)
    kept = []
    for name, content in files.items():
        path, key = folder / name, name.as_posix()
        if path.exists() and digest(path.read_bytes()) not in (exported.get(key), digest(content)):
            kept.append(path)
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        exported[key] = digest(content)
    manifest.write_text(json.dumps(exported, indent=1, sort_keys=True))
    return kept


EXPORTS: dict[str, Callable[[Path], Files]] = {"student": student_files, "html": html_files}


def main(args: list[str] | None = None, root: Path = ROOT) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=EXPORTS)
    parser.add_argument("folder", nargs="?", type=Path, help="default: build/student or build/html")
    options = parser.parse_args(args)
    folder = options.folder or root / "build" / options.kind
    if folder.resolve() == root.resolve():
        parser.error("that folder is the course itself; choose another")
    if not lessons(root):
        parser.error(f"there are no lessons in {root / 'notebooks'}")
    files = EXPORTS[options.kind](root)
    try:
        kept = write(files, folder)
    except OSError as error:
        parser.error(f"could not write to {folder}: {error}")
    for path in kept:
        print(f"Kept {path}: it was edited. Delete it to get a fresh copy.")
    print(f"Wrote {len(files) - len(kept)} files to {folder}")


if __name__ == "__main__":
    main()
