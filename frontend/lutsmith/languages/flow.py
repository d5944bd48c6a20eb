"""Traces the circuits of a .flow file."""

import functools
from collections import ChainMap
from collections.abc import Callable, MutableMapping, Sequence
from typing import Any

import numpy as np

from lutsmith.arrays.indexing import sequence_index
from lutsmith.base.numeric import exact_array
from lutsmith.errors import CompileError, Error
from lutsmith.ir.function import Function
from lutsmith.ir.trace import Trace, current, refuse
from lutsmith.languages import flow_library
from lutsmith.languages.flow_parser import Circuit, Definition, Program, Tree
from lutsmith.rewriting.language import logic, subscripts
from lutsmith.signatures.results import conform
from lutsmith.signatures.tracing import trace_function
from lutsmith.types import Type
from lutsmith.values import arithmetic
from lutsmith.values.operands import operand
from lutsmith.values.plain_arrays import is_encrypted, resolve

_CHAINS = ("bit_or", "bit_xor", "bit_and", "shift", "sum", "product", "power")


class _Scope:
    """Evaluates expressions. Each method is named after a rule of the grammar."""

    def __init__(self, program: Program, names: MutableMapping[str, Any]) -> None:
        self._program, self.names = program, names

    def define(self, definition: Definition) -> None:
        value, count = self.value(definition.value), len(definition.names)
        values = value if isinstance(value, tuple) else (value,)
        if len(values) != count:
            self._program.fail(definition.names[0], f"{len(values)} values are given {count} names")
        self.names.update(zip(definition.names, values, strict=True))

    def value(self, tree: Tree) -> Any:
        trace = current()
        outer, trace.location = trace.location, self._program.locate(tree)
        rule = self._chain if tree.data in _CHAINS else getattr(self, f"_{tree.data}")
        value = resolve(rule(*tree.children))
        trace.location = outer
        if isinstance(value, np.ndarray | np.generic):
            return exact_array(value) if value.ndim else value.item()
        return value

    def type(self, tree: Tree) -> Type:
        if not isinstance(found := self.value(tree), Type):
            self._program.fail(tree, "this is not a type", "write one such as uint8 or int4[2, 3]")
        return found

    def _later(self, tree: Tree) -> Callable[[], Any]:
        return functools.partial(self.value, tree)

    def _name(self, name: str) -> Any:
        return self.names[name]

    def _number(self, text: str) -> int | float:
        try:
            based = text[:2].lower() in ("0x", "0o", "0b")
            whole = based or text.replace("_", "").isdigit()
            return int(text, 0 if based else 10) if whole else float(text)
        except ValueError:
            refuse(f"syntax error: {text[:40]} is not a number")

    def _string(self, text: str) -> str:
        return text[1:-1]

    def _array(self, *items: Tree) -> Any:
        return operand(list(map(self.value, items)))

    def _slice(self, *ends: Tree | None) -> slice:
        return slice(*(end and self.value(end) for end in ends))

    def _subscript(self, container: Tree, *indices: Tree) -> Any:
        values = (sequence_index(self.value(index)) for index in indices)
        key = tuple(int(value) if isinstance(value, bool) else value for value in values)
        return subscripts.read(self.value(container), [key if len(key) > 1 else key[0]])

    def _call(self, function: Tree, *arguments: Any) -> Any:
        positional = [self.value(item) for item in arguments if item.data != "keyword"]
        keywords = [item.children for item in arguments if item.data == "keyword"]
        self._program.unique(name for name, _ in keywords)
        if not callable(found := self.value(function)):
            refuse("this is not a function or a circuit", "read a table or a tensor with [ ]")
        return found(*positional, **{str(name): self.value(value) for name, value in keywords})

    def _unary(self, symbol: str, value: Tree) -> Any:
        return flow_library.UNARY[symbol](self.value(value))

    def _chain(self, first: Tree, *rest: Any) -> Any:
        result = self.value(first)
        for symbol, value in zip(rest[::2], rest[1::2], strict=True):
            result = flow_library.exactly(flow_library.BINARY[symbol], result, self.value(value))
        return result

    def _comparison(self, first: Tree, *rest: Any) -> Any:
        def from_operand(left: Any, symbol: str, right: Tree, *more: Any) -> Any:
            holds = flow_library.BINARY[symbol](left, value := self.value(right))
            return self._both(holds, lambda: from_operand(value, *more)) if more else holds

        return from_operand(self.value(first), *rest)

    def _choice(self, test: Any, then: Callable[[], Any], otherwise: Callable[[], Any]) -> Any:
        """A scalar test guards the sides. A tensor chooses element by element."""
        if np.ndim(test):
            return arithmetic.where(test, then(), otherwise())
        return logic.conditional(test, then, otherwise)

    def _both(self, first: Any, second: Callable[[], Any]) -> Any:
        return self._choice(first, second, lambda: first)

    def _conditional(self, test: Tree, then: Tree, otherwise: Tree) -> Any:
        return self._choice(self.value(test), self._later(then), self._later(otherwise))

    def _conjunction(self, first: Tree, *rest: Tree) -> Any:
        return functools.reduce(self._both, map(self._later, rest), self.value(first))

    def _disjunction(self, first: Tree, *rest: Tree) -> Any:
        def either(a: Any, b: Callable[[], Any]) -> Any:
            return self._choice(a, lambda: a, b)

        return functools.reduce(either, map(self._later, rest), self.value(first))

    def _negation_of(self, tree: Tree) -> Any:
        value = self.value(tree)
        return np.logical_not(value) if np.ndim(value) else logic.negation(value)


def _global_scope(program: Program) -> _Scope:
    scope = _Scope(program, dict(flow_library.NAMES))
    for name, circuit in program.circuits.items():
        scope.names[name] = functools.partial(_call, program, scope, circuit)
    for table in program.tables:
        scope.define(table)
    return scope


def _as_declared(what: str, declared: Type, value: Any) -> Any:
    """A circuit must act alike for every caller, and `~` tells booleans from numbers."""
    conformed = conform(value, declared, what)
    if conformed.kind != declared.kind:
        refuse(f"{what} is a number, but is declared as {declared}", "compare it with 0")
    if is_encrypted(value) or declared.kind == "fixed":
        return conformed
    return value if declared.kind == "boolean" else value * 1


def _apply(
    program: Program, outer: _Scope, circuit: Circuit, arguments: tuple[Any, ...]
) -> list[Any]:
    scope = _Scope(program, ChainMap({}, outer.names))
    for (name, type), value in zip(circuit.inputs, arguments, strict=True):
        scope.names[name] = _as_declared(f"the argument {name}", outer.type(type), value)
    for definition in circuit.definitions:
        scope.define(definition)
    return [scope.names[name] for name, _ in circuit.outputs]


def _call(program: Program, outer: _Scope, circuit: Circuit, /, *args: Any, **keywords: Any) -> Any:
    """A call puts the circuit's definitions in place."""
    if keywords:
        refuse(
            f"{circuit.name} takes its arguments by position, not by name", "leave out the names"
        )
    if len(args) != len(circuit.inputs):
        refuse(
            f"{circuit.name} takes {len(circuit.inputs)} arguments, not {len(args)}",
            "give one for each of its inputs",
        )
    results = _apply(program, outer, circuit, args)
    for place, (name, type) in enumerate(circuit.outputs):
        if type:
            declared, value = outer.type(type), results[place]
            value = value != 0 if declared.kind == "boolean" else value
            results[place] = _as_declared(f"the result {name}", declared, value)
    return _packed(results)


def _packed(results: Sequence[Any]) -> Any:
    return tuple(results) if len(results) > 1 else results[0]


def _trace(program: Program, circuit: Circuit) -> Function:
    location = program.locate(circuit.name)
    scratch = Trace(location, 0)

    def declared() -> tuple[dict[str, Type], tuple[Type | None, ...]]:
        scope = _global_scope(program)
        inputs = {str(name): scope.type(type) for name, type in circuit.inputs}
        return inputs, tuple(scope.type(type) if type else None for _, type in circuit.outputs)

    try:
        inputs, outputs = scratch.run(declared)
    except CompileError:
        raise
    except (Error, ArithmeticError, LookupError, TypeError, ValueError) as error:
        raise CompileError(str(error), "", scratch.location) from None

    def body(*arguments: Any) -> Any:
        return _packed(_apply(program, _global_scope(program), circuit, arguments))

    return trace_function(str(circuit.name), body, inputs, _packed(outputs), location)


def trace_flow(text: str, file: str) -> tuple[list[Function], str | None]:
    """All the circuits, and the name of the one that no other calls, if there is just one."""
    program = Program(text, file, flow_library.NAMES)
    functions = [_trace(program, circuit) for circuit in program.circuits.values()]
    return functions, program.roots[0] if len(program.roots) == 1 else None
