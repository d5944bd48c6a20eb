"""Decides whether a function is self-contained, so that calling it for a table cannot show."""

import dis
import enum
import functools
from types import CellType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from lutsmith.control import effects
from lutsmith.ir.trace import current, is_third_party, unguarded
from lutsmith.rewriting.calling.purity import CACHED, is_pure
from lutsmith.rewriting.calling.reachable import instructions, is_users_class, reached
from lutsmith.types import Type
from lutsmith.values.number_types import WRAPPING
from lutsmith.values.stand_ins import StandIn
from lutsmith.values.wrapping import named_type, wraps

_IMPURE_BUILTINS = {
    *("print", "open", "input", "exec", "eval", "breakpoint", "exit", "quit", "__import__"),
    *("globals", "id", "hash"),
}
_PURE_MODULES = {
    *("base64", "binascii", "bisect", "cmath", "collections", "collections.abc", "colorsys"),
    *("copy", "dataclasses", "decimal", "enum", "fractions", "functools", "heapq", "itertools"),
    *("math", "numbers", "operator", "re", "statistics", "string", "struct", "typing"),
    *("unicodedata", "_bisect", "_functools", "_heapq", "_operator", "_struct"),
    *("difflib", "hashlib", "ipaddress", "json", "textwrap", "zlib", "_hashlib"),
}
# These are pure too, in code that names none of these members.
_IMPURE_MEMBERS = {
    "calendar": {"main", "prcal", "prmonth", "prweek", "pryear", "setfirstweekday"},
    "datetime": {"now", "today", "utcnow"},
}
_PURE_IN_NUMPY = {"e", "fft", "inf", "linalg", "nan", "newaxis", "pi"}


def _uses_numpy_purely(names: set[str]) -> bool:
    """Only where it cannot be traced, since NumPy would wrap an int64 and the tracer does not."""
    if current().settings.is_table_optional or names & {"getattr", "dump", "tofile"}:
        return False
    members = names.intersection(np.__all__) - _PURE_IN_NUMPY
    return all(is_pure(getattr(np, name)) for name in members)


def _is_pure_module(module: Any, names: set[str]) -> bool:
    if module in _IMPURE_MEMBERS:
        return names.isdisjoint({"getattr", *_IMPURE_MEMBERS[module]})
    return module in _PURE_MODULES


def _may_import(module: str, names: set[str]) -> bool:
    return _uses_numpy_purely(names) if module == "numpy" else _is_pure_module(module, names)


def _is_inert(value: Any, root: Any, names: set[str]) -> bool:
    """Whether all that `root`, with these names, can do to it or with it shows in a `State`."""
    kind = type(value)
    if kind is ModuleType:
        # `np.array` refers to its module, and is checked itself.
        return value is np.array.__self__ or _may_import(value.__name__, names)  # type: ignore[attr-defined]
    if kind is FunctionType and not is_third_party(value.__code__.co_filename):
        return True
    if value is FunctionType:  # It is reached as the class of a library's function.
        return True
    if kind is CACHED:  # Another function's cache may hold objects that no `State` sees.
        return value.__wrapped__ is root and "cache_info" not in names
    if issubclass(kind, StandIn) or effects.is_iterator(value):
        return False
    owner = value if callable(value) and kind not in (MethodType, functools.partial) else kind
    if isinstance(owner, type) and (is_users_class(owner) or issubclass(owner, enum.Enum)):
        return True
    is_own = issubclass(kind, Type) or kind in (CellType, MethodType, functools.partial, np.ndarray)
    return is_own or is_pure(owner) or _is_pure_module(getattr(owner, "__module__", None), names)


@unguarded
def is_self_contained(function: Any) -> bool:
    """Whether it can do nothing outside the objects that it reaches, such as print or draw."""
    steps = list(instructions(function))
    names = {step.argval for step in steps if step.opcode in dis.hasname}
    for step in steps:
        is_outside = step.opname.startswith("LOAD_GLOBAL") and step.argval in _IMPURE_BUILTINS
        imports = step.opname == "IMPORT_NAME" and not _may_import(step.argval, names)
        if is_outside or imports or step.opname in ("STORE_GLOBAL", "DELETE_GLOBAL"):
            return False
    return all(_is_inert(value, function, names) for value, _ in reached([function]))


@unguarded
def may_meet_dtypes(*roots: Any) -> bool:
    """Whether a function can tell an int from an np.int64, by what they do to a narrow dtype."""
    return any(
        value is np or wraps(value) or named_type(value) in WRAPPING
        for value, _ in reached([*roots])
    )
