"""The patterns of `match` statements."""

import ast
from typing import Any

from lutsmith.rewriting.syntax.expressions import member
from lutsmith.rewriting.syntax.source import HOOKS


def as_test(pattern: ast.pattern, subject: ast.expr) -> ast.expr | None:
    """The test for a pattern that only compares values."""
    if isinstance(pattern, ast.MatchValue):
        return ast.Compare(subject, [ast.Eq()], [pattern.value])
    if isinstance(pattern, ast.MatchSingleton) and pattern.value is None:
        return ast.Compare(subject, [ast.Is()], [ast.Constant(None)])
    if isinstance(pattern, ast.MatchOr):
        tests = [test for part in pattern.patterns if (test := as_test(part, subject))]
        return ast.BoolOp(ast.Or(), tests) if len(tests) == len(pattern.patterns) else None
    wildcard = isinstance(pattern, ast.MatchAs) and not (pattern.pattern or pattern.name)
    return ast.Constant(True) if wildcard else None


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
