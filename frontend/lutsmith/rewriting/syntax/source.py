"""Finds the syntax tree of a function, and compiles a tree to stand in for it."""

import __future__

import ast
import dis
import functools
import linecache
import os
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from types import CodeType
from typing import Any

from lutsmith.base import limits
from lutsmith.base.locations import is_users
from lutsmith.errors import CompileError, Location

HOOKS = "__lutsmith__"
"""The free variable through which rewritten code reaches the hooks."""

_TEXT_ANNOTATIONS = __future__.annotations.compiler_flag
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_NAMED = {*dis.hasconst, *dis.hasname, *dis.haslocal, *dis.hasfree, *dis.hascompare}
_JUMPS = {*dis.hasjrel, *dis.hasjabs}
_PADDING = {"NOP", "EXTENDED_ARG", "PUSH_NULL", "COPY_FREE_VARS"}


def _copy(node: Any) -> Any:
    """`copy.deepcopy` recurses three times as deep."""
    if isinstance(node, list):
        return list(map(_copy, node))
    if not isinstance(node, ast.AST):
        return node
    return type(node)(**dict(zip(vars(node), map(_copy, vars(node).values()), strict=True)))


def _first_line(node: ast.FunctionDef | ast.Lambda) -> int:
    return min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))


@dataclass(frozen=True)
class Definition:
    node: ast.FunctionDef | ast.Lambda
    owner: str | None
    """The class around it, whose name goes into those of private attributes."""

    def function(self) -> ast.FunctionDef:
        """A copy of just the parameters and the body; defaults are evaluated already."""
        node = _copy(self.node)
        body = [ast.Return(node.body)] if isinstance(node, ast.Lambda) else node.body
        function: Any = ast.parse("def __function__(): pass").body[0]
        function.args, function.body = node.args, body
        node.args.defaults, node.args.kw_defaults = [], [None] * len(node.args.kwonlyargs)
        for parameter in ast.walk(node.args):
            if isinstance(parameter, ast.arg):
                parameter.annotation = None
        result: ast.FunctionDef = ast.copy_location(function, node)
        # Code is known by its first line, which is that of its first decorator.
        result.lineno = _first_line(node)
        return result

    def compile(self, function: ast.FunctionDef, like: CodeType) -> CodeType:
        """Compiles the function with the free variables of `like`, and the hooks."""
        scope: Any = ast.parse(f"def scope({', '.join((*like.co_freevars, HOOKS))}): pass")
        scope.body[0].body = [function]
        if self.owner:
            inner, scope = scope, ast.parse(f"class {self.owner}: pass")
            scope.body[0].body = inner.body
        flags = like.co_flags & _TEXT_ANNOTATIONS
        tree = ast.fix_missing_locations(scope)
        code: CodeType = compile(tree, like.co_filename, "exec", flags, dont_inherit=True)
        while code.co_name != function.name:
            code = next(value for value in code.co_consts if isinstance(value, CodeType))
        return code.replace(co_name=like.co_name)


@functools.lru_cache(maxsize=32)
def _definitions(text: str) -> dict[int, list[Definition]]:
    """The functions of a file, by their first line."""
    try:
        pending: list[tuple[ast.AST, str | None]] = [(ast.parse(text), None)]
    except (SyntaxError, ValueError):
        return {}
    found = defaultdict(list)
    for node, owner in pending:
        if isinstance(node, ast.FunctionDef | ast.Lambda):
            found[_first_line(node)].append(Definition(node, owner))
        owner = node.name if isinstance(node, ast.ClassDef) else owner
        pending += [(child, owner) for child in ast.iter_child_nodes(node)]
    return dict(found)


def _normalised_instruction(step: dis.Instruction) -> list[Any]:
    if isinstance(step.argval, CodeType):
        return _normalised(step.argval)
    if step.opcode in dis.hasconst:
        is_qualified_name = isinstance(step.argval, str) and "<locals>" in step.argval
        return [] if is_qualified_name else [(type(step.argval), step.argval)]
    if step.opcode in _NAMED:
        return list(step.argval) if isinstance(step.argval, tuple) else [step.argval]
    if step.opname in _PADDING:
        return []
    return [(step.opname.replace("CALL_METHOD", "CALL_FUNCTION"), step.arg)]


def _normalised(code: CodeType) -> list[Any]:
    """What the code computes, without what depends on the scope that it was compiled in."""
    found: list[Any] = [code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]]
    places, jumps = {}, []
    for step in dis.get_instructions(code):
        places[step.offset] = len(found)
        if step.opcode in _JUMPS:
            jumps.append(step.argval)
        found += [step.opname] if step.opcode in _JUMPS else _normalised_instruction(step)
    return [*found, *(places[target] for target in jumps)]


def _check_nesting(definition: Definition, file: str) -> None:
    level: list[ast.AST] = [definition.node]
    for _ in range(limits.SOURCE_NESTING):
        level = [child for node in level for child in ast.iter_child_nodes(node)]
    if level:
        raise CompileError(
            f"the function's source nests more than {limits.SOURCE_NESTING} deep",
            "split long expressions and chains of elif, or use a table",
            Location(file, definition.node.lineno),
        )


def find_definition(code: CodeType, namespace: dict[str, Any]) -> Definition | None:
    """Compares code, since lambdas share lines, and a file may have changed since its import."""
    is_frozen = code.co_filename.startswith("<frozen ")
    file = namespace.get("__file__", "") if is_frozen else code.co_filename
    linecache.checkcache(file)
    text = "".join(linecache.getlines(file, namespace))
    instrumented = any(name.startswith("@py_") for name in code.co_varnames)  # By pytest.
    for definition in _definitions(text).get(code.co_firstlineno, []):
        if getattr(definition.node, "name", "<lambda>") == code.co_name:
            _check_nesting(definition, code.co_filename)
            try:
                compiled = definition.compile(definition.function(), code)
            except SyntaxError:
                continue
            if instrumented or _normalised(compiled) == _normalised(code):
                return definition
    return None


def differs_from_its_file(function: Any) -> bool:
    has_file = is_users(function) and os.path.isfile(function.__code__.co_filename)
    return has_file and not find_definition(function.__code__, function.__globals__)


def evaluates_annotations(code: CodeType) -> bool:
    """Whether the definitions in this code evaluate their annotations as they run."""
    return sys.version_info < (3, 14) and not code.co_flags & _TEXT_ANNOTATIONS


def own_nodes(*nodes: ast.AST) -> Iterator[ast.AST]:
    """The nodes and what is inside them, but not inside nested functions and classes."""
    pending = list(nodes)
    while pending:
        yield (node := pending.pop())
        if not isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
            pending += ast.iter_child_nodes(node)
