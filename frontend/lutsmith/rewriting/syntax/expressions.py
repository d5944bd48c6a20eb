"""Rewrites expressions into calls of the hooks."""

import ast
from typing import Any, TypeGuard

from lutsmith.rewriting.syntax.source import HOOKS, own_nodes

FRAME, OUTPUT = "__frame__", "__output__"
THUNK = "__thunk__"
"""The parameter that tells a rewritten operand from a lambda of the user's."""

_KEPT = "__kept__"

# What a filtered-out item counts as.
_NEUTRAL_ITEMS = {"sum": 0, "any": False, "all": True}
# The order of a set's items is not known, so only these may take a comprehension over one.
_IGNORE_ORDER, _IN_ANY_ORDER = (
    {*_NEUTRAL_ITEMS, "len", "max", "min", "set", "sorted"},
    "is_unordered",
)
_CHANGING_METHODS = {
    *("add", "append", "appendleft", "clear", "discard", "extend", "insert", "pop", "popleft"),
    *("remove", "reverse", "setdefault", "update"),
}


class UnsupportedSyntaxError(Exception):
    """The function is left as it is, and refuses encrypted conditions."""


def load(name: str) -> ast.Name:
    return ast.Name(name, ast.Load())


def member(variable: str, name: str) -> ast.Attribute:
    return ast.Attribute(load(variable), name, ast.Load())


def method(owner: ast.expr, name: str, *arguments: Any) -> ast.Call:
    values = [value if isinstance(value, ast.expr) else ast.Constant(value) for value in arguments]
    return ast.Call(ast.Attribute(owner, name, ast.Load()), values, [])


def hook(name: str, *arguments: Any) -> ast.Call:
    return method(load(HOOKS), name, *arguments)


def thunk(body: ast.expr) -> ast.Lambda:
    if any(isinstance(node, ast.Yield | ast.YieldFrom) for node in own_nodes(body)):
        raise UnsupportedSyntaxError
    return ast.Lambda(ast.arguments([], [], ast.arg(THUNK), [], [], None, []), body)


def cells(names: list[str]) -> ast.Lambda:
    """A lambda whose closure gives the hooks access to these variables."""
    return thunk(ast.Tuple([load(name) for name in names], ast.Load()))


def attribute_name(node: ast.Attribute) -> ast.expr:
    is_private = node.attr.startswith("__") and not node.attr.endswith("__")
    names = member(HOOKS, "NAME")
    return ast.Attribute(names, node.attr, ast.Load()) if is_private else ast.Constant(node.attr)


def shape_of(target: ast.expr) -> Any:
    """The `iteration.Shape` of a target that unpacks its value, and otherwise an empty string."""
    if not isinstance(target, ast.Tuple | ast.List):
        return ""
    return tuple("*" if isinstance(part, ast.Starred) else shape_of(part) for part in target.elts)


class ExpressionRewriter(ast.NodeTransformer):
    """Nested functions are left alone, and are rewritten when they are called."""

    def __init__(
        self, first_parameter: str | None, shadowed: set[str], evaluates_annotations: bool
    ) -> None:
        self.bound: set[str] = set()
        """The targets of `:=`."""
        self.may_be_unbound: set[str] = set()
        """The variables that some path to the code at hand may not have assigned."""
        self._first_parameter = first_parameter
        self.shadowed, self.evaluates_annotations = shadowed, evaluates_annotations

    def visit(self, node: Any) -> Any:
        result = super().visit(node)
        return (
            ast.copy_location(result, node) if isinstance(result, ast.expr | ast.stmt) else result
        )

    def lazily(self, node: ast.expr) -> ast.Lambda:
        return thunk(self.visit(node))

    def annotation(self, node: Any) -> Any:
        return self.visit(node) if node and self.evaluates_annotations else node

    def visit_Name(self, node: ast.Name) -> Any:
        is_read = isinstance(node.ctx, ast.Load) and node.id in self.may_be_unbound
        return hook("bound", node, node.id) if is_read else node

    def visit_arg(self, node: ast.arg) -> Any:
        node.annotation = self.annotation(node.annotation)
        return node

    def visit_Lambda(self, node: ast.Lambda) -> Any:
        node.args = self.visit(node.args)
        return hook("defined", node)

    def visit_IfExp(self, node: ast.IfExp) -> Any:
        return hook(
            "conditional", self.test(node.test), *map(self.lazily, (node.body, node.orelse))
        )

    def test(self, node: ast.expr) -> ast.expr:
        """Only the truth of a test matters, so its operands need not have one shape."""
        if isinstance(node, ast.BoolOp):
            operands = [ast.UnaryOp(ast.Not(), ast.UnaryOp(ast.Not(), v)) for v in node.values]
            for operand, value in zip(operands, node.values, strict=True):
                ast.copy_location(operand, value)
            node = ast.copy_location(ast.BoolOp(node.op, list(operands)), node)
        result: ast.expr = self.visit(node)
        return result

    def visit_BoolOp(self, node: ast.BoolOp) -> Any:
        name = "conjunction" if isinstance(node.op, ast.And) else "disjunction"
        return hook(name, self.visit(node.values[0]), *map(self.lazily, node.values[1:]))

    def visit_UnaryOp(self, node: ast.UnaryOp) -> Any:
        if not isinstance(node.op, ast.Not):
            return hook("unary", type(node.op).__name__, self.visit(node.operand))
        if isinstance(inner := node.operand, ast.UnaryOp) and isinstance(inner.op, ast.Not):
            return hook("boolean", self.test(inner.operand))
        return hook("negation", self.test(inner))

    def visit_BinOp(self, node: ast.BinOp) -> Any:
        return hook(
            "operate", type(node.op).__name__, self.visit(node.left), self.visit(node.right)
        )

    def visit_Compare(self, node: ast.Compare) -> Any:
        names = tuple(type(operator).__name__ for operator in node.ops)
        left, right = self.visit(node.left), self.visit(node.comparators[0])
        return hook("compare", names, left, right, *map(self.lazily, node.comparators[1:]))

    def visit_NamedExpr(self, node: ast.NamedExpr) -> Any:
        self.bound.add(node.target.id)
        return hook("bind", cells([node.target.id]), self.visit(node.value))

    def place(self, node: ast.expr, depth: int = 1) -> ast.expr:
        """What stands for `node` under `depth` subscripts, so that `a[i][j]` is one access."""
        if isinstance(node, ast.Subscript):
            inner = ast.Subscript(
                self.place(node.value, depth + 1), self.visit(node.slice), node.ctx
            )
            return ast.copy_location(inner, node)
        return hook("Subscripted", self.visit(node), depth)

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        return ast.Subscript(self.place(node.value), self.visit(node.slice), node.ctx)

    def changed(self, node: ast.expr) -> ast.expr:
        """For an object that is about to be changed, which must be no copy of an item."""
        if not isinstance(node, ast.Subscript):
            return self.visit(node)  # type: ignore[no-any-return]
        key = ast.Subscript(member(HOOKS, "KEY"), self.visit(node.slice), ast.Load())
        return ast.copy_location(hook("item_to_change", self.changed(node.value), key), node)

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        changes = not isinstance(node.ctx, ast.Load) or node.attr in _CHANGING_METHODS
        owner = (self.changed if changes else self.visit)(node.value)
        if isinstance(node.ctx, ast.Load):
            return hook("get_attribute", owner, attribute_name(node))
        return ast.Attribute(hook("Attributes", owner), node.attr, node.ctx)

    def visit_Call(self, node: ast.Call) -> Any:
        name = getattr(node.func, "id", None)
        if name == "super" and not node.args and self._first_parameter:
            node.args = [load("__class__"), load(self._first_parameter)]
        if name not in self.shadowed and len(node.args) == 1 and not node.keywords:
            self._prepare_items(node, name, node.args[0])
        self.generic_visit(node)
        node.func = hook("callee", node.func)
        return node

    def _prepare_items(self, call: ast.Call, name: str | None, items: ast.expr) -> None:
        """For a builtin whose only argument may be a comprehension."""
        if name in _IGNORE_ORDER and isinstance(items, ast.GeneratorExp | ast.ListComp):
            vars(items)[_IN_ANY_ORDER] = True
        if _is_filtered(items):
            counts = name == "len" and isinstance(items.elt, ast.Name | ast.Constant)
            if counts and isinstance(items, ast.ListComp) and "sum" not in self.shadowed:
                name, call.func, items.elt = "sum", load("sum"), ast.Constant(1)
            if name in _NEUTRAL_ITEMS:
                _keep_filtered(items, ast.Constant(_NEUTRAL_ITEMS[name]))

    def visit__Kept(self, node: "_Kept") -> Any:
        return hook("unless_false", self.test(node.test))

    def _comprehension(self, node: Any, element: ast.expr, in_any_order: bool) -> tuple[Any, Any]:
        """Its element and its clauses. Each clause passes on the condition that it is under.

        [x for x in v if x]     [item(b, x) for a, x in each(v) for b in passing(a, x)]
        """
        clauses: list[ast.comprehension] = []

        def add(items: ast.expr, *target: ast.expr) -> None:
            guard = ast.Name(f"__guard{len(clauses)}__", ast.Store())
            targets = ast.Tuple([guard, *target], ast.Store()) if target else guard
            clauses.append(ast.comprehension(targets, items, [], 0))

        def guard() -> ast.Name:
            return load(f"__guard{len(clauses) - 1}__")

        for clause in node.generators:
            how = shape_of(clause.target), in_any_order
            if clauses:
                items = hook("each_under", guard(), self.lazily(clause.iter), *how)
            else:
                items = hook("each", self.visit(clause.iter), *how)
            add(ast.copy_location(items, clause.iter), self.visit(clause.target))
            for test in clause.ifs:
                add(ast.copy_location(hook("passing", guard(), thunk(self.test(test))), test))
        item = ast.copy_location(hook("item_under", guard(), self.lazily(element)), element)
        return item, clauses

    def visit_GeneratorExp(self, node: ast.GeneratorExp) -> Any:
        parts = self._comprehension(node, node.elt, _IN_ANY_ORDER in vars(node))
        return hook("note_new", ast.copy_location(ast.GeneratorExp(*parts), node))

    def visit_ListComp(self, node: ast.ListComp) -> Any:
        parts = self._comprehension(node, node.elt, _IN_ANY_ORDER in vars(node))
        return hook("listed", ast.copy_location(ast.ListComp(*parts), node))

    def visit_SetComp(self, node: ast.SetComp) -> Any:
        parts = self._comprehension(node, node.elt, in_any_order=True)
        return hook("set_of", hook("note_new", ast.copy_location(ast.GeneratorExp(*parts), node)))

    def visit_DictComp(self, node: ast.DictComp) -> Any:
        pair = ast.copy_location(ast.Tuple([node.key, node.value], ast.Load()), node.key)
        parts = self._comprehension(node, pair, in_any_order=False)
        return hook("dict_of", hook("note_new", ast.copy_location(ast.GeneratorExp(*parts), node)))

    def visit_List(self, node: ast.List | ast.Tuple) -> Any:
        is_target = not isinstance(node.ctx, ast.Load)
        if not is_target and any(isinstance(item, ast.Starred) for item in node.elts):
            parts = [
                self.visit(item.value if isinstance(item, ast.Starred) else _alone(item))
                for item in node.elts
            ]
            return hook("concatenation", isinstance(node, ast.Tuple), *parts)
        self.generic_visit(node)
        return node if is_target or isinstance(node, ast.Tuple) else hook("note_new", node)

    visit_Tuple = visit_List

    def visit_Set(self, node: ast.Set) -> Any:
        if all(isinstance(item, ast.Constant) for item in node.elts):
            return hook("note_new", node)
        return hook("set_of", self.visit(ast.copy_location(ast.Tuple(node.elts, ast.Load()), node)))

    def visit_Dict(self, node: ast.Dict) -> Any:
        self.generic_visit(node)
        if all(isinstance(key, ast.Constant) for key in node.keys):
            return hook("note_new", node)
        parts = [
            _alone(ast.Tuple([key, value], ast.Load())) if key else hook("pairs_of", value)
            for key, value in zip(node.keys, node.values, strict=True)
        ]
        return hook("dict_of", hook("concatenation", True, *parts))

    def visit_Starred(self, node: ast.Starred) -> Any:
        self.generic_visit(node)
        if isinstance(node.ctx, ast.Load):
            node.value = hook("iterable", node.value)
        return node

    def visit_keyword(self, node: ast.keyword) -> Any:
        self.generic_visit(node)
        node.value = node.value if node.arg else hook("check_outermost", node.value)
        return node

    def visit_JoinedStr(self, node: ast.JoinedStr) -> Any:
        return hook("joined_text", *map(self.visit, node.values))

    def visit_FormattedValue(self, node: ast.FormattedValue) -> Any:
        conversion = chr(node.conversion) if node.conversion > 0 else ""
        specification = self.visit(node.format_spec) if node.format_spec else ""
        return hook("formatted", self.visit(node.value), specification, conversion)

    def visit_Yield(self, node: ast.Yield) -> Any:
        value = self.visit(node.value or ast.Constant(None))
        return ast.YieldFrom(method(load(OUTPUT), "yields", value))

    def visit_YieldFrom(self, node: ast.YieldFrom) -> Any:
        return ast.YieldFrom(method(load(OUTPUT), "delegates", self.visit(node.value)))


def _alone(item: ast.expr) -> ast.Tuple:
    return ast.copy_location(ast.Tuple([item], ast.Load()), item)


class _Kept(ast.expr):
    """The filter of a comprehension, as an iterable of its truth value or of nothing."""

    _fields = ("test",)

    def __init__(self, test: ast.expr) -> None:
        super().__init__()
        self.test = test


def _is_filtered(items: ast.expr) -> TypeGuard[ast.GeneratorExp | ast.ListComp]:
    if not isinstance(items, ast.GeneratorExp | ast.ListComp):
        return False
    parts = [part for test in items.generators[-1].ifs for part in ast.walk(test)]
    return bool(parts) and not any(isinstance(part, ast.NamedExpr) for part in parts)


def _keep_filtered(items: ast.GeneratorExp | ast.ListComp, neutral: ast.expr) -> None:
    """An item that an encrypted filter drops still takes its place, as the neutral one."""
    last = items.generators[-1]
    test = ast.copy_location(ast.BoolOp(ast.And(), last.ifs), last.ifs[0])
    kept, last.ifs = ast.copy_location(_Kept(test), test), []
    items.generators.append(ast.comprehension(ast.Name(_KEPT, ast.Store()), kept, [], 0))
    items.elt = ast.copy_location(ast.IfExp(load(_KEPT), items.elt, neutral), test)
