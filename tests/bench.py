"""The lesson scripts as the tests see them: their words, their solutions, and a run."""

import ast
import io
import re
import symtable
import tempfile
from contextlib import chdir, redirect_stdout
from functools import cache
from pathlib import Path
from typing import NamedTuple

import joblib
import jupytext
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from lesson_files import lessons
from matplotlib.figure import Figure

ROOT = Path(__file__).parents[1]
SCRIPTS = {lesson.stem: lesson.with_suffix(".py") for lesson in lessons(ROOT)}


@cache
def cells(stem, kind="code"):
    return [cell for cell in jupytext.read(SCRIPTS[stem]).cells if cell.cell_type == kind]


def tagged(cell, tag):
    return tag in cell.metadata.get("tags", [])


def plain(text):
    """Text without line breaks and emphasis."""
    return " ".join(text.replace("*", "").split())


def prose(stem):
    return plain(" ".join(cell.source for cell in cells(stem, "markdown")))


@cache
def solutions(stem):
    """The syntax tree of each solution, under the name of its exercise."""
    found = {}
    for cell in cells(stem):
        if tagged(cell, "solution"):
            function = ast.parse(cell.source).body[0]
            function.name = re.search(r'exercises\.verify\("(\w+)"', cell.source)[1]
            found[function.name] = function
    return found


@cache
def imports(stem):
    """The names that a lesson imports: all that a solution may use, beside its arguments."""
    statements = [node for cell in cells(stem) for node in ast.parse(cell.source).body]
    wanted = [node for node in statements if isinstance(node, ast.Import | ast.ImportFrom)]
    names = {}
    exec(compile(ast.Module(wanted, []), stem, "exec"), names)
    return names


def names_in(source):
    """The global names that some code binds, and those that it reads."""
    module = symtable.symtable(source, "cell", "exec")
    tree = ast.parse(source)
    loops = [node.target for node in ast.walk(tree) if isinstance(node, ast.comprehension)]
    private = {id(node) for target in loops for node in ast.walk(target)}
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    stored = {n.id for n in names if isinstance(n.ctx, ast.Store) and id(n) not in private}
    looped = {n.id for n in names if id(n) in private} - stored  # a comprehension's own names
    symbols = [each for each in module.get_symbols() if each.get_name() not in looped]
    bound = {each.get_name() for each in symbols if each.is_assigned() or each.is_imported()}
    read = {each.get_name() for each in symbols if each.is_referenced()}
    scopes = module.get_children()
    for scope in scopes:  # grows as we go
        read |= {each.get_name() for each in scope.get_symbols() if each.is_global()}
        scopes += scope.get_children()
    return bound, read


def fingerprint(value):
    """Something that stays equal while a variable's numbers do."""
    if isinstance(value, dict):
        return {str(key): fingerprint(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [fingerprint(each) for each in value]
    if isinstance(value, pd.DataFrame | pd.Series):
        return [fingerprint(part.to_numpy()) for part in (value, *value.axes)]
    if isinstance(value, np.ndarray):
        return repr(value.tolist()) if value.dtype == object else joblib.hash(value.copy("C"))
    if isinstance(value, int | float | complex | str | np.generic):
        return repr(value)
    if type(value).__name__ in ("Tensor", "Parameter"):
        return fingerprint(value.detach().numpy())
    if hasattr(type(value), "named_parameters"):
        return fingerprint(dict(value.named_parameters()))
    return type(value).__name__


def at_every_position(explorer, read):
    """What ``read(figure)`` finds at each position of an explorer's sliders, as a Series."""
    positions = pd.MultiIndex.from_product([each.options for each in explorer.sliders.values()])
    found = []
    for position in positions:
        explorer.draw(figure := Figure(), **dict(zip(explorer.sliders, position, strict=True)))
        found.append(read(figure))
    return pd.Series(found, positions if positions.nlevels > 1 else positions.get_level_values(0))


def title_numbers(figure):
    return [float(text) for text in re.findall(r"\d[\d.]*(?:e-\d+)?", figure.get_suptitle())]


class Shown(NamedTuple):
    text: str
    figures: list[str]  # a hash of each picture that holds something


class Run:
    """Run All on a student's copy of a lesson, with every solution typed into its stub."""

    def __init__(self, stem, edits=None):
        """`edits` maps pieces of the lesson's code to what a student put in their place."""
        self.stem, self.edits = stem, edits or {}
        self.cells = [cell for cell in cells(stem) if not tagged(cell, "solution")]
        self.variables, self.style = {"__name__": "__main__"}, {}
        self.shown = [self.execute(cell) for cell in self.cells]

    def execute(self, cell):
        """Run a cell in an empty folder, so a file that it saves has the same name each time."""
        answers = solutions(self.stem)
        source = cell.source
        for old, new in self.edits.items():
            source = source.replace(old, new)
        body = [answers.get(getattr(node, "name", ""), node) for node in ast.parse(source).body]
        last = body.pop().value if isinstance(body[-1], ast.Expr) else ast.Constant(None)
        label = f"<{self.stem}: {cell.source.splitlines()[0]}>"
        plt.close("all")
        text = io.StringIO()
        with (
            tempfile.TemporaryDirectory() as folder,
            chdir(folder),
            redirect_stdout(text),
            plt.rc_context(self.style),
        ):
            exec(compile(ast.Module(body, []), label, "exec"), self.variables)
            expression = ast.fix_missing_locations(ast.Expression(last))
            print(repr(eval(compile(expression, label, "eval"), self.variables)))
            figures = [plt.figure(number) for number in plt.get_fignums()]
            pictures = [_picture(figure) for figure in figures if _has_data(figure)]
            self.style = plt.rcParams.copy()
        plt.close("all")
        return Shown(re.sub(r"0x[0-9a-fA-F]+", "", text.getvalue()), pictures)


def _has_data(figure):
    return any(axes.has_data() for axes in figure.axes)


def _picture(figure):
    figure.savefig(pixels := io.BytesIO(), format="raw", dpi=40)
    return joblib.hash(pixels.getvalue())
