"""Which functions may run as they are under an encrypted condition."""

import operator
from collections.abc import Hashable
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from lutsmith.numeric import NUMBERS
from lutsmith.tracing import journal
from lutsmith.tracing.state import refuse

_PURE_PACKAGES = {
    *("builtins", "math", "cmath", "operator", "_operator", "itertools", "functools", "_functools"),
    *("collections", "copy", "dataclasses", "fractions", "statistics", "typing", "lutsmith"),
}
_IN_PLACE = [
    name for name in dir(operator) if name[0] == "i" and hasattr(operator, f"__{name[1:]}__")
]
_IMPURE = {
    *(open, input, exec, eval, setattr, delattr, breakpoint),
    *(getattr(operator, name) for name in ("setitem", "delitem", "methodcaller", *_IN_PLACE)),
}
_IMMUTABLE = (*NUMBERS, str, bytes, tuple, frozenset, range, np.generic, np.dtype)


def package_of(function: Any) -> str:
    """Where a function, or the class of a method, comes from. numpy.random counts apart."""
    owner = getattr(function, "__self__", None)
    if owner is not None and not isinstance(owner, ModuleType):
        function = owner if isinstance(owner, type) else type(owner)
    module = getattr(function, "__module__", None) or type(function).__module__
    return module if module.startswith("numpy.random") else module.partition(".")[0]


def is_standard(function: Any) -> bool:
    """Whether it is known to leave its arguments as they are."""
    listed = isinstance(function, Hashable) and function in _IMPURE
    return package_of(function) in _PURE_PACKAGES and not listed


def takes_drafts(function: Any) -> bool:
    """Whether it reaches arrays through Python's protocols, and not through their memory."""
    inner = getattr(function, "__init__" if isinstance(function, type) else "__func__", function)
    is_generic = package_of(function) in _PURE_PACKAGES and function not in (bytes, memoryview)
    return is_generic or type(inner) is FunctionType


def _is_pure(function: Any) -> bool:
    owner, package = getattr(function, "__self__", None), package_of(function)
    if hasattr(function, "__objclass__"):
        return issubclass(function.__objclass__, _IMMUTABLE)
    if owner is None or isinstance(owner, ModuleType | type) or package == "lutsmith":
        return is_standard(function)
    return isinstance(owner, _IMMUTABLE) or journal.is_fresh(owner)


def check_pure(function: Any) -> None:
    if not _is_pure(function):
        name = getattr(function, "__name__", type(function).__name__)
        refuse(
            f"{name} is called under an encrypted condition, and it may have effects that cannot"
            " be undone",
            "call it before the branch",
        )
