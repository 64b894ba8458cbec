"""Every source text that differs from a given one by one mechanical slip."""

import ast
from collections.abc import Iterator
from copy import deepcopy

# Names that hold the same kind of thing, and so can be mistaken for one another.
ALIKE = (
    {"board", "after", "later", "before", "final"},
    {"cell", "move", "following"},
    {"win", "draw", "loss"},
    {"alpha", "gamma"},
    {"target", "error"},
    {"min", "max"},
)
FLIPPED = {ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Div}
CONSTANTS = {"alpha": (0, 2.5), "gamma": (0, 1.5), "win": (0,), "loss": (0,), "draw": (1,)}


def mutants_of(source: str) -> list[str]:
    tree = ast.parse(source)
    texts = [
        ast.unparse(_replaced(tree, place, change))
        for place, node in enumerate(ast.walk(tree))
        for change in _changes(node)
    ]
    return list(dict.fromkeys(texts))


def _changes(node: ast.AST) -> Iterator[ast.AST]:
    """Yield what a slip could make of one node."""
    if isinstance(node, ast.BinOp):
        yield from (node.left, node.right)  # a term is dropped
        yield ast.BinOp(node.left, FLIPPED[type(node.op)](), node.right)
    elif isinstance(node, ast.Assign | ast.Expr):
        yield ast.Pass()
    elif isinstance(node, ast.If | ast.IfExp):
        yield type(node)(ast.UnaryOp(ast.Not(), node.test), node.body, node.orelse)
    elif isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("other", "reversed"):
        yield node.args[0]
    elif isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("reward", "best"):
        yield ast.UnaryOp(ast.USub(), node)
    elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
        yield from map(ast.Constant, CONSTANTS.get(node.id, ()))
        for names in (names for names in ALIKE if node.id in names):
            yield from (ast.Name(name, ast.Load()) for name in sorted(names - {node.id}))


def _replaced(tree: ast.AST, place: int, change: ast.AST) -> ast.AST:
    """Copy the tree, with `change` for the node that `ast.walk` meets at this place."""
    tree = deepcopy(tree)
    old = list(ast.walk(tree))[place]

    class Replacer(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> ast.AST:
            return change if node is old else self.generic_visit(node)

    return ast.fix_missing_locations(Replacer().visit(tree))
