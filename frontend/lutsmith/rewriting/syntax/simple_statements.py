"""Rewrites the statements that need no frame: those without branches, and the bodies of classes."""

import ast
from typing import Any

from lutsmith.rewriting.syntax.expressions import (
    ExpressionRewriter,
    attribute_name,
    cells,
    hook,
    load,
    member,
    method,
    shape_of,
)
from lutsmith.rewriting.syntax.patterns import PatternRewriter
from lutsmith.rewriting.syntax.source import HOOKS, own_nodes


class SimpleStatementRewriter(ExpressionRewriter):
    def visit_Assign(self, node: ast.Assign) -> Any:
        shapes = list(map(shape_of, node.targets))
        self.generic_visit(node)
        if len(shapes) > 1 and any(shapes):  # Each target must get the value itself.
            node.value = hook("check", node.value)
        elif shapes[0]:
            node.value = hook("unpacked", shapes[0], node.value)
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        operator, target, value = type(node.op).__name__, node.target, self.visit(node.value)
        if isinstance(target, ast.Name):
            return ast.Assign(
                [target], hook("augment", operator, self.visit(load(target.id)), value)
            )
        if isinstance(target, ast.Attribute):
            owner = self.changed(target.value)
            update = hook("updating_attribute", owner, attribute_name(target), operator)
        else:
            key = ast.Subscript(member(HOOKS, "KEY"), self.visit(target.slice), ast.Load())
            update = method(self.place(target.value), "updating", key, operator)
        return ast.Expr(ast.Call(update, [value], []))

    def visit_AnnAssign(self, node: ast.AnnAssign) -> Any:
        """A function never evaluates the annotation of a variable."""
        return self.visit_Assign(ast.Assign([node.target], node.value)) if node.value else node

    def visit_Assert(self, node: ast.Assert) -> Any:
        """Only in the body of a class."""
        node.test = ast.copy_location(hook("check", self.visit(node.test)), node.test)
        node.msg = node.msg and self.visit(node.msg)
        return node

    def visit_Raise(self, node: ast.Raise) -> Any:
        self.generic_visit(node)
        if node.exc:
            node.exc = hook("raising", node.exc)
            return node
        return ast.Expr(hook("raise_again"))

    def visit_withitem(self, node: ast.withitem) -> Any:
        shape = node.optional_vars and shape_of(node.optional_vars)
        self.generic_visit(node)
        node.context_expr = ast.copy_location(
            hook("ContextManager", node.context_expr, shape), node.context_expr
        )
        return node

    def match_head(self, node: ast.Match) -> None:
        """Python itself matches the patterns."""
        node.subject = hook("matched", self.visit(node.subject))
        for case in node.cases:
            case.pattern = PatternRewriter().visit(case.pattern)
            case.guard = case.guard and hook("check", self.visit(case.guard))

    def _decorate(self, node: ast.FunctionDef | ast.ClassDef) -> None:
        calls = [ast.copy_location(hook("callee", self.visit(d)), d) for d in node.decorator_list]
        node.decorator_list = [*calls, ast.copy_location(member(HOOKS, "defined"), node)]

    def visit_FunctionDef(self, node: ast.FunctionDef) -> Any:
        """Its body is rewritten when it is called."""
        self._decorate(node)
        node.args, node.returns = self.visit(node.args), self.annotation(node.returns)
        return node

    visit_AsyncFunctionDef = visit_FunctionDef  # type: ignore[assignment]

    def visit_ClassDef(self, node: ast.ClassDef) -> Any:
        self._decorate(node)
        node.bases = [self.visit(base) for base in node.bases]
        node.keywords = [self.visit(keyword) for keyword in node.keywords]
        node.body = _ClassBodyRewriter(None, self.shadowed, self.evaluates_annotations).body(node)
        return node


class _ClassBodyRewriter(SimpleStatementRewriter):
    """Leaves branches to Python, which refuses an encrypted condition. All else takes the hooks.

    The hooks for branches take lambdas, and a lambda cannot see the names of a class.
    """

    def body(self, node: ast.ClassDef) -> list[ast.stmt]:
        names = {part.id for part in own_nodes(*node.body) if isinstance(part, ast.Name)}
        self.shadowed = self.shadowed | names
        return self._block(node.body)

    def _block(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        block = ast.Module(statements, [])
        self.generic_visit(block)
        return block.body

    def visit_Nonlocal(self, node: ast.Nonlocal) -> Any:
        return [node, ast.Expr(hook("rebinding", cells(node.names)))]

    def visit_Global(self, node: ast.Global) -> Any:
        return [node, *(ast.Expr(hook("storing_global", name, None)) for name in node.names)]

    def visit_AnnAssign(self, node: ast.AnnAssign) -> Any:
        node.target, node.value = self.visit(node.target), node.value and self.visit(node.value)
        node.annotation = self.annotation(node.annotation)
        return node

    def visit_If(self, node: ast.If | ast.While | ast.IfExp) -> Any:
        self.generic_visit(node)
        node.test = hook("check", node.test)
        return node

    visit_While = visit_IfExp = visit_If

    def visit_For(self, node: ast.For) -> Any:
        shape = shape_of(node.target)
        self.generic_visit(node)
        node.iter = hook("each_unpacked", shape, node.iter)
        return node

    def visit_Match(self, node: ast.Match) -> Any:
        self.match_head(node)
        for case in node.cases:
            case.body = self._block(case.body)
        return node

    def visit_BoolOp(self, node: ast.BoolOp) -> Any:
        node.values = [hook("check", self.visit(value)) for value in node.values]
        return node

    def visit_Compare(self, node: ast.Compare) -> Any:
        if len(node.ops) == 1:
            return super().visit_Compare(node)
        node.left = hook("check", self.visit(node.left))
        node.comparators = [hook("check", self.visit(value)) for value in node.comparators]
        return node

    def visit_NamedExpr(self, node: ast.NamedExpr) -> Any:
        return self.generic_visit(node)
