"""The patterns of `match` statements."""

import ast
import copy
from typing import Any

from lutsmith.rewriting.syntax.expressions import member
from lutsmith.rewriting.syntax.source import HOOKS

Bindings = list[tuple[str, ast.expr]]


def _sequence_test(parts: list[ast.pattern], subject: ast.expr, bound: Bindings) -> ast.expr | None:
    items = (
        ast.Subscript(copy.deepcopy(subject), ast.Constant(at), ast.Load())
        for at in range(len(parts))
    )
    tests = [test for pair in zip(parts, items, strict=True) if (test := as_test(*pair, bound))]
    has_items = ast.Call(member(HOOKS, "has_items"), [subject, ast.Constant(len(parts))], [])
    return ast.BoolOp(ast.And(), [has_items, *tests]) if 0 < len(tests) == len(parts) else None


def as_test(pattern: ast.pattern, subject: ast.expr, bound: Bindings) -> ast.expr | None:
    """For a pattern of values, names and sequences of those. Adds its names to `bound`."""
    if isinstance(pattern, ast.MatchValue):
        return ast.Compare(subject, [ast.Eq()], [pattern.value])
    if isinstance(pattern, ast.MatchSingleton):
        return ast.Compare(subject, [ast.Is()], [ast.Constant(pattern.value)])
    if isinstance(pattern, ast.MatchSequence):
        return _sequence_test(pattern.patterns, subject, bound)
    if isinstance(pattern, ast.MatchOr):
        names: Bindings = []
        tests = [test for part in pattern.patterns if (test := as_test(part, subject, names))]
        return (
            ast.BoolOp(ast.Or(), tests)
            if len(tests) == len(pattern.patterns) and not names
            else None
        )
    if not isinstance(pattern, ast.MatchAs):
        return None
    bound += [(pattern.name, copy.deepcopy(subject))] if pattern.name else []
    return as_test(pattern.pattern, subject, bound) if pattern.pattern else ast.Constant(True)


def as_if(case: ast.match_case, subject: ast.expr, rest: list[ast.stmt]) -> list[ast.stmt]:
    """The case as statements, with the later ones in its `else`. Empty if it has no such form."""
    bound: Bindings = []
    if not (test := as_test(case.pattern, subject, bound)):
        return []
    binding: list[ast.stmt] = [ast.Assign([ast.Name(x, ast.Store())], part) for x, part in bound]
    if case.guard:
        # Python binds the names if the pattern matches, even if the guard then fails.
        first: list[ast.stmt] = [ast.If(copy.deepcopy(test), binding, [])] * bool(bound)
        block = [*first, ast.If(ast.BoolOp(ast.And(), [test, case.guard]), case.body, rest)]
    else:
        block = [ast.If(test, binding + case.body, rest)]
    return [ast.fix_missing_locations(ast.copy_location(x, case.pattern)) for x in block]


class PatternRewriter(ast.NodeTransformer):
    """`int()` and `True` would never match a stand-in, so `RefusedIfStandIn()` is tried first."""

    def visit(self, node: Any) -> Any:
        self.generic_visit(node)
        is_flag = isinstance(node, ast.MatchSingleton) and node.value is not None
        if not (is_flag or isinstance(node, ast.MatchClass)):
            return node
        probe: Any = ast.MatchClass(member(HOOKS, "RefusedIfStandIn"), [], [], [])
        # Alternatives must bind the same names.
        names = {
            getattr(part, field, None) for part in ast.walk(node) for field in ("name", "rest")
        }
        for name in filter(None, names):
            probe = ast.MatchAs(probe, name)
        return ast.fix_missing_locations(ast.copy_location(ast.MatchOr([probe, node]), node))
