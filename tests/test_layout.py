"""The package's imports point one way, and modules use each other's public names."""

import ast
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import qorc_helpers as qh

PACKAGE = Path(qh.__file__).parent
TREES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts): ast.parse(path.read_bytes())
    for path in PACKAGE.rglob("*.py")
}
CORE = ["data", "reservoir", "readout", "dynamics", "forecaster", "metrics"]
TEACHING = {
    "baselines",
    "fellner",
    "plots",
    "widgets",
    "explorers",
    "exercises",
    "competition",
    "driven",
    "sensors",
}


def imports(module):
    """(module, name) for each of the package's names that a module imports."""
    for node in ast.walk(TREES[module]):
        if isinstance(node, ast.ImportFrom) and node.level:
            source = resolve_name("." * node.level + (node.module or ""), module.rpartition(".")[0])
            yield from ((source, alias.name) for alias in node.names)


def top(module):
    return f"{module}.".split(".")[1]


def test_imports_have_no_cycle_and_follow_the_cores_reading_order():
    graph = {module: {source for source, _ in imports(module)} for module in TREES}
    assert len(list(TopologicalSorter(graph).static_order())) >= len(TREES)  # a cycle raises
    for place, name in enumerate(CORE):
        assert not {top(source) for source in graph[f"qorc_helpers.{name}"]} & set(CORE[place:])


def test_nothing_that_computes_imports_a_teaching_aid():
    for module in TREES:
        if top(module) not in TEACHING:
            assert not {top(source) or name for source, name in imports(module)} & TEACHING, module


def is_private(name):
    return name.startswith("_") and not name.endswith("__")


def test_no_module_uses_anothers_private_names():
    of_libraries = {"_replace", "_make", "_asdict", "_repr_mimebundle_"}  # public, though marked
    for module, tree in TREES.items():
        assert not [name for _, name in imports(module) if is_private(name)], module
        for node in ast.walk(tree):
            if isinstance(node, ast.Attribute) and is_private(node.attr):
                assert ast.unparse(node.value) == "self" or node.attr in of_libraries, module
