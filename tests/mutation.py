"""Small wrong edits to a function's syntax tree."""

import ast
from copy import deepcopy
from itertools import combinations

OPERATORS = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Eq: [ast.NotEq, ast.GtE, ast.LtE],
}
METHODS = {
    "max": ["min", "mean"],
    "min": ["max"],
    "mean": ["sum", "max"],
    "sum": ["mean", "max"],
    "std": ["var"],
    "argmax": ["argmin", "sum"],
    "argmin": ["argmax"],
    "log": ["log10"],
    "ptp": ["max", "std"],
    "hstack": ["vstack"],
    "float64": ["float32"],
}


def changed(node, **fields):
    return type(node)(**dict(ast.iter_fields(node)) | fields)


def swaps(items):
    for i, j in combinations(range(len(items)), 2):
        swapped = list(items)
        swapped[i], swapped[j] = items[j], items[i]
        yield swapped


def wrapped(node, *templates):
    for template in templates:
        yield ast.parse(template.format(f"({ast.unparse(node)})"), mode="eval").body


def edits(node, arguments):
    """What might stand in a node's place."""
    match node:
        case ast.BinOp(left, op, right):
            yield from (left, right, changed(node, left=right, right=left))
            yield from (changed(node, op=other()) for other in OPERATORS.get(type(op), []))
            yield from wrapped(node, "abs({})")
        case ast.Compare(ops=[op]):
            yield from (changed(node, ops=[other()]) for other in OPERATORS.get(type(op), []))
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int() | float() | complex() as value):
            yield from (ast.Constant(value + 1), ast.Constant(value - 1))
        case ast.Name(name, ast.Load()) if name in arguments:
            yield from (ast.Name(other, ast.Load()) for other in arguments if other != name)
            yield from wrapped(node, "{} + 1", "{} - 1", "abs({})", "{}[::-1]", "{}.T", "1", "3")
        case ast.Call(function, positional, keywords):
            yield from positional[:1]  # drops an abs, a square root, ...
            if isinstance(function, ast.Attribute):
                yield function.value
            yield from (changed(node, args=swapped) for swapped in swaps(positional))
            for dropped in keywords:
                yield changed(node, keywords=[each for each in keywords if each is not dropped])
        case ast.Attribute(value, "T"):
            yield value
        case ast.Attribute(attr=name):
            yield from (changed(node, attr=other) for other in METHODS.get(name, []))
        case ast.Subscript(value, ctx=ast.Load()):
            yield value
        case ast.Slice(lower, upper):
            yield changed(node, lower=upper, upper=lower)
        case ast.Tuple(items) | ast.List(items):
            yield from (changed(node, elts=swapped) for swapped in swaps(items))
        case ast.Return(value) if value:
            templates = "{} + 1", "{} - 1", "-{}", "abs({})", "round({})", "{}[::-1]", "0"
            yield from map(ast.Return, wrapped(value, *templates))
        case ast.Expr() | ast.AugAssign() | ast.Assign():
            yield ast.Pass()


class Replace(ast.NodeTransformer):
    def __init__(self, old, new):
        self.old, self.new = old, new

    def visit(self, node):
        return self.new if node is self.old else self.generic_visit(node)


def mutants(function):
    """The source of every function that is one edit away."""
    arguments = [argument.arg for argument in function.args.args]
    found = set()
    for position, node in enumerate(ast.walk(function)):
        for edit in edits(node, arguments):
            copy = deepcopy(function)
            mutant = Replace(list(ast.walk(copy))[position], edit).visit(copy)
            found.add(ast.unparse(ast.fix_missing_locations(mutant)))
    return sorted(found - {ast.unparse(function)})
