"""Looks at what a function can reach, for code that the tracer does not run step by step.

A function reaches its closure, its defaults and the globals that it names. From those it reaches
items and attributes, and other functions. What installed packages keep inside is left out.
"""

import array
import dis
import enum
import functools
import gc
import itertools
import operator
import random
import sys
import types
from collections.abc import Callable, Iterator
from types import BuiltinMethodType, CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any, NoReturn

import numpy as np

from lutsmith.base.contents import are_identical, attributes_of, base_of, contents_of, lookup
from lutsmith.base.locations import is_users
from lutsmith.base.numeric import NUMBERS
from lutsmith.control import effects, journal
from lutsmith.ir.trace import is_third_party, refuse, unguarded
from lutsmith.rewriting.syntax.functions import generated_name
from lutsmith.values.opaque import Opaque
from lutsmith.values.plain_arrays import PlainArray
from lutsmith.values.stand_ins import StandIn
from lutsmith.values.text import Text
from lutsmith.values.traced import Traced

_SCALAR_TYPES = frozenset({bool, int, float, complex, str, bytes, type(None)})
_TYPE_TESTS = {"type", "hasattr", "id"}
_CATCHING = {"PUSH_EXC_INFO", "SETUP_FINALLY", "SETUP_WITH"}
_REPEATED_CALLS = 64  # A random bit repeats itself this often with a chance of 2^-64.
_CHECK_SPACING = 3  # Checks thin out by this factor, so n entries take only log n of them.


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for inner in code.co_consts:
        yield from _codes(inner) if isinstance(inner, CodeType) else ()


def _named(function: FunctionType) -> list[Any]:
    """The globals that the function names, and the members of modules that it may name."""
    names = [*dict.fromkeys(name for code in _codes(function.__code__) for name in code.co_names)]
    found = [function.__globals__.get(name) for name in names]
    modules = [vars(value) for value in found if type(value) is ModuleType]
    members = (module.get(name) for module in modules for name in names)
    # A library may load more of itself at any time.
    return found + [m for m in members if type(m) in (BuiltinMethodType, MethodType) or is_users(m)]


def is_users_class(kind: type) -> bool:
    file = getattr(sys.modules.get(kind.__module__), "__file__", None)
    is_native = kind.__module__.partition(".")[0] in sys.stdlib_module_names
    return not (is_native or issubclass(kind, enum.Enum) or (file and is_third_party(file)))


def _parts(value: Any) -> list[Any]:
    """The objects that this one refers to."""
    kind = type(value)
    if kind is list or kind is tuple:  # A table may have millions of rows.
        return list(value)
    if kind is FunctionType and not is_third_party(value.__code__.co_filename):
        defaults = *(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values()
        return [*(value.__closure__ or ()), *defaults, *vars(value).values(), *_named(value)]
    if kind is CellType:
        return [journal.snapshot(value)]
    if kind in (MethodType, BuiltinMethodType, functools.partial, np.ufunc, types.GeneratorType):
        return gc.get_referents(value)
    if issubclass(kind, type):
        entries = vars(value).items() if is_users_class(value) else ()
        return [e for name, e in entries if not name.startswith("__") or type(e) is FunctionType]
    if kind is ModuleType or issubclass(kind, Opaque | Text):
        return []
    contents, attributes = contents_of(value), attributes_of(value) or {}
    if not (is_users_class(kind) or kind.__module__ in ("types", "collections")):
        attributes = {"__wrapped__": attributes.get("__wrapped__")}
        contents = contents if base_of(value) or issubclass(kind, tuple) else []
    own = [
        v
        for name, v in attributes.items()
        if type(lookup(kind, name)) is not functools.cached_property
    ]
    items = [*contents, *contents.values()] if isinstance(contents, dict) else contents
    return [*items, *own, *kind.__mro__]


def _memory(value: Any) -> Any:
    """The state that an object holds outside its references: bytes, or an iterator's position."""
    kind = type(value)
    if kind is PlainArray:
        return _memory(value.memory.encrypted.ids if value.memory.encrypted else value.memory.root)
    if kind is Traced:
        return _memory(value.storage.ids)
    if issubclass(kind, np.ndarray | bytearray | array.array):
        return value.tobytes() if issubclass(kind, np.ndarray) else bytes(value)
    if issubclass(kind, random.Random):
        return random.Random.getstate(value)
    if effects.is_iterator(value) and not is_users_class(kind):
        return repr(value) if kind is itertools.count else operator.length_hint(value)
    return None


def reached(roots: list[Any]) -> Iterator[tuple[Any, list[Any]]]:
    """Each object, with its parts."""
    pending, seen = [roots], set()
    for values in pending:
        if not _SCALAR_TYPES.issuperset(map(type, values)):
            for value in values:
                if type(value) not in _SCALAR_TYPES and id(value) not in seen:
                    seen.add(id(value))
                    pending.append(_parts(value))
                    yield value, pending[-1]


def reaches_encrypted(*roots: Any) -> bool:
    return any(issubclass(type(value), StandIn) for value, _ in reached([*roots]))


@unguarded
def reaches_stand_in(function: Any) -> bool:
    """Whether its closure holds something encrypted."""
    closure = getattr(function, "__closure__", None) or ()
    return any(issubclass(type(x), Traced | Text | Opaque) for x, _ in reached([*closure]))


@unguarded
def reaches_opaque(*roots: Any) -> bool:
    return any(issubclass(type(value), Opaque) for value, _ in reached([*roots]))


@unguarded
def refuse_opaque(*roots: Any) -> None:
    for value, _ in reached([*roots]):
        if issubclass(type(value), Opaque):
            value.refuse()


def instructions(function: Any) -> Iterator[dis.Instruction]:
    for value in _users_functions(function):
        for code in _codes(value.__code__):
            yield from dis.get_instructions(code)


@unguarded
def may_catch(function: FunctionType) -> bool:
    return any(step.opname in _CATCHING for step in instructions(function))


class State:
    """A record of everything that some functions and values can reach."""

    @unguarded
    def __init__(self, *roots: Any) -> None:
        self._objects = [(value, parts, _memory(value)) for value, parts in reached([*roots])]

    @unguarded
    def has_changed(self) -> bool:
        return not all(
            _are_alike(parts, _parts(value)) and memory == _memory(value)
            for value, parts, memory in self._objects
        )


@unguarded
def tabulating(function: Any, tabulate: Callable[[Any], Any], *arguments: Any) -> Any:
    """`tabulate(function)`, which calls it on every possible value, as Python would not."""
    state, calls, next_check = State(function, *arguments), 0, 1

    def refuse_impure(fault: str) -> NoReturn:
        refuse(
            f"{getattr(function, '__name__', 'the function')} {fault}, but a table is made by"
            " calling it on every value that its arguments may have",
            "make it pure, and keep any results with functools.cache",
        )

    def check() -> None:
        if state.has_changed():
            refuse_impure("changes something")

    @functools.wraps(function)
    def watched(*point: Any) -> Any:
        """Checks along the way, since changes may cancel by the end."""
        nonlocal calls, next_check
        result, calls = function(*point), calls + 1
        if calls == next_check:
            next_check *= _CHECK_SPACING
            check()
        # A second call reveals state that is out of reach, such as a library's random generator.
        if calls <= _REPEATED_CALLS and _differ(result, function(*point)):
            check()
            refuse_impure("gives different answers for one argument")
        return result

    table = tabulate(watched)
    check()
    return table


def _differ(a: Any, b: Any) -> bool:
    return isinstance(a, NUMBERS) and bool(a == a and a != b)  # NaN differs from itself.


def _are_alike(before: list[Any], after: list[Any]) -> bool:
    return are_identical(before, after) or (
        len(before) == len(after)
        and all(
            a is b or (type(a) is type(b) and type(a) in _SCALAR_TYPES and a == b)
            for a, b in zip(before, after, strict=True)
        )
    )


def tests_a_type(code: CodeType) -> bool:
    """Whether it uses `type`, `hasattr`, `id` or `is True`, which a stand-in cannot intercept."""
    pairs = itertools.pairwise(dis.get_instructions(code))
    return not _TYPE_TESTS.isdisjoint(code.co_names) or any(
        step.opname == "IS_OP" and before.opcode in dis.hasconst and before.argval is not None
        for before, step in pairs
    )


def _users_functions(root: Any) -> Iterator[FunctionType]:
    for value, _ in reached([root]):
        is_own = is_users(value) and not is_third_party(value.__code__.co_filename)
        if is_own and not generated_name(value.__code__, str(value.__module__)):
            yield value


@unguarded
def check_tests_no_type(function: FunctionType) -> None:
    """Code that is not rewritten would see the tracer's types, and not those of the values."""
    for value in _users_functions(function):
        if any(map(tests_a_type, _codes(value.__code__))):
            refuse(
                f"{value.__name__} tests a type or an identity, which on encrypted values needs"
                f" the source of {function.__name__}",
                "define it in a file or a notebook",
            )


def hooks_may_test_a_type(function: Any) -> bool:
    """Whether it reaches a test of a type, and a special method that compiled code may call."""
    codes = [code for value in _users_functions(function) for code in _codes(value.__code__)]
    names = {code.co_name for code in codes} - {"__init__", "__post_init__"}
    return any(name.startswith("__") for name in names) and any(map(tests_a_type, codes))
