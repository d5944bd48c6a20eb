"""What the syntax of a function says about its jumps and its variables."""

import ast
from typing import Any

from lutsmith.rewriting.syntax.source import own_nodes

_DISPLAYS = (ast.List, ast.Dict, ast.Set, ast.ListComp, ast.DictComp, ast.SetComp)
_DEEPEST_ROLLED = 4
_KEEP_NOTHING = {"len", "sum", "min", "max", "sorted", "tuple", "list"}


def may_jump(*statements: ast.AST) -> bool:
    """Whether control may leave one of the statements other than through its end."""
    for statement in statements:
        if isinstance(statement, ast.Return | ast.Break | ast.Continue):
            return True
        if isinstance(statement, ast.For | ast.While):
            returns = any(isinstance(node, ast.Return) for node in own_nodes(statement))
            if returns or may_jump(*statement.orelse):
                return True
        elif not isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            inside = (n for n in ast.iter_child_nodes(statement) if not isinstance(n, ast.expr))
            if may_jump(*inside):
                return True
    return False


def yields(*statements: ast.AST) -> bool:
    return any(isinstance(node, ast.Yield | ast.YieldFrom) for node in own_nodes(*statements))


def deleted_names(*statements: ast.AST) -> set[str]:
    nodes = list(own_nodes(*statements))
    names = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Del)}
    return names | {n.name for n in nodes if isinstance(n, ast.ExceptHandler) and n.name}


def _block_depth(node: ast.AST) -> int:
    inside = (n for n in ast.iter_child_nodes(node) if not isinstance(n, ast.expr))
    is_block = isinstance(node, ast.For | ast.While | ast.With | ast.Try)
    return is_block + max(map(_block_depth, inside), default=0)


def may_roll(loop: ast.For) -> bool:
    """Whether each turn runs to its end. Rolling nests one more block, and Python allows 20."""
    return (
        not (yields(*loop.body) or may_jump(*loop.body)) and _block_depth(loop) <= _DEEPEST_ROLLED
    )


def loaded_names(*statements: ast.AST) -> set[str]:
    """The names that the statements may read. `x += 1` reads x."""
    nodes = [node for statement in statements for node in ast.walk(statement)]
    updated = {id(node.target) for node in nodes if isinstance(node, ast.AugAssign)}
    names = (node for node in nodes if isinstance(node, ast.Name))
    return {n.id for n in names if not isinstance(n.ctx, ast.Store) or id(n) in updated}


def stored_names(*statements: ast.AST) -> set[str]:
    """The variables of the enclosing function that the statements assign or delete."""
    nodes = list(own_nodes(*statements))
    targets = (n.target for n in nodes if isinstance(n, ast.comprehension))
    inner = {id(part) for target in targets for part in ast.walk(target)}
    names = set()
    for part in nodes:
        if isinstance(part, ast.Name) and not isinstance(part.ctx, ast.Load):
            names |= set() if id(part) in inner else {part.id}
        elif isinstance(part, ast.alias):
            names.add(part.asname or part.name.partition(".")[0])
        elif isinstance(name := getattr(part, "name", None), str):
            names.add(name)
    return names


def declared_names(nodes: Any, kind: type[ast.Global | ast.Nonlocal]) -> set[str]:
    return {name for node in nodes if isinstance(node, kind) for name in node.names}


def captured_names(function: ast.FunctionDef) -> set[str]:
    """The names that occur in the function's nested functions."""
    own = {id(node) for node in own_nodes(*function.body)}
    return {n.id for n in ast.walk(function) if isinstance(n, ast.Name) and id(n) not in own}


def _runs_on_close(node: ast.AST) -> bool:
    caught = [handler.type for handler in getattr(node, "handlers", [])]
    names = {getattr(part, "id", None) for kind in caught if kind for part in ast.walk(kind)}
    catches = None in caught or bool(names & {"GeneratorExit", "BaseException"})
    return catches or isinstance(node, ast.With) or bool(getattr(node, "finalbody", None))


def cleans_up(function: ast.FunctionDef) -> bool:
    """Whether it yields inside a statement that runs code if the generator is closed there."""
    return yields(*filter(_runs_on_close, own_nodes(*function.body)))


def _harmless_uses(node: Any) -> list[ast.AST]:
    """The children that the node uses without keeping a reference to them."""
    if isinstance(node, ast.Assign) and isinstance(node.value, _DISPLAYS):
        return [*node.targets] if len(node.targets) == 1 else []
    if isinstance(node, ast.Expr):
        called = getattr(node.value, "func", None)
        return [called.value] if isinstance(called, ast.Attribute) else []
    if isinstance(node, ast.Call) and getattr(node.func, "id", None) in _KEEP_NOTHING:
        return [*node.args] if len(node.args) == 1 else []
    return [node.value] if isinstance(node, ast.Subscript) else []


def private_containers(function: ast.FunctionDef) -> set[str]:
    """The variables whose containers are made here, and reach nothing before the last return."""
    *body, last = function.body
    if any(isinstance(node, ast.Try) for node in own_nodes(*function.body)):
        return set()  # A handler may read them after the body has returned on other paths.
    body += [] if isinstance(last, ast.Return) else [last]
    own = list(own_nodes(*body))
    lazy = {id(part) for n in own if isinstance(n, ast.GeneratorExp) for part in ast.walk(n)}
    harmless = {id(use) for node in own for use in _harmless_uses(node)} - lazy
    uses = [n for statement in body for n in ast.walk(statement) if isinstance(n, ast.Name)]
    parameters = {node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)}
    assigned = {use.id for use in uses if isinstance(use.ctx, ast.Store)}
    return assigned - {u.id for u in uses if id(u) not in harmless} - parameters
