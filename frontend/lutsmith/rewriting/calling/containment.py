"""Decides whether a function is self-contained, so that calling it for a table cannot show."""

import dis
import enum
import functools
from types import CellType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from lutsmith.control import effects
from lutsmith.ir.trace import is_third_party, unguarded
from lutsmith.rewriting.calling.purity import is_pure
from lutsmith.rewriting.calling.reachable import instructions, is_users_class, reached
from lutsmith.types import Type
from lutsmith.values.stand_ins import StandIn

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
_CACHED = type(functools.cache(id))


def _is_pure_module(module: Any, names: set[str]) -> bool:
    if module in _IMPURE_MEMBERS:
        return names.isdisjoint({"getattr", *_IMPURE_MEMBERS[module]})
    return module in _PURE_MODULES


def _is_inert(value: Any, root: Any, names: set[str]) -> bool:
    """Whether all that `root`, with these names, can do to it or with it shows in a `State`."""
    kind = type(value)
    if kind is ModuleType:
        return _is_pure_module(value.__name__, names)
    if kind is FunctionType and not is_third_party(value.__code__.co_filename):
        return True
    if value is FunctionType:  # It is reached as the class of a library's function.
        return True
    if kind is _CACHED:  # Another function's cache may hold objects that no `State` sees.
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
        imports = step.opname == "IMPORT_NAME" and not _is_pure_module(step.argval, names)
        if is_outside or imports or step.opname in ("STORE_GLOBAL", "DELETE_GLOBAL"):
            return False
    return all(_is_inert(value, function, names) for value, _ in reached([function]))
