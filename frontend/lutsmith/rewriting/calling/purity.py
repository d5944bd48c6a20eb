"""The compiled and library functions that may run as they are under an encrypted condition.

Each is known by identity. Given harmless arguments (see native_code.py), it changes nothing that
existed before the call. A method is known by its descriptor, such as `str.upper`.
"""

import array
import builtins
import cmath
import collections
import copy
import dataclasses
import datetime
import decimal
import enum
import fractions
import functools
import itertools
import math
import operator
import statistics
import sys
import types
import typing
from collections.abc import Iterator
from typing import Any

import numpy as np

from lutsmith import helpers
from lutsmith.base.contents import CONTAINERS
from lutsmith.ir.trace import refuse

_DICTS: list[dict[Any, Any]] = [{}, collections.OrderedDict()]
VIEWS = (
    *(
        type(view)
        for entries in _DICTS
        for view in (entries.keys(), entries.values(), entries.items())
    ),
    types.MappingProxyType,
)
KEY_WRAPPER = type(functools.cmp_to_key(operator.sub))
CACHED = type(functools.cache(id))
IMMUTABLE: tuple[type, ...] = (
    *(int, bool, float, complex, str, bytes, tuple, frozenset, range, slice, *VIEWS),
    *(types.NoneType, types.EllipsisType, types.NotImplementedType),
    *(types.GenericAlias, types.UnionType, property, classmethod, staticmethod),
    *(operator.attrgetter, KEY_WRAPPER),
    *(fractions.Fraction, decimal.Decimal, datetime.date, datetime.time, datetime.timedelta),
)
"""The classes whose methods all leave their object as it is."""

MUTABLE: tuple[type, ...] = (
    *(*CONTAINERS, collections.defaultdict, bytearray, array.array, types.SimpleNamespace),
    *(e for e in vars(builtins).values() if isinstance(e, type) and issubclass(e, BaseException)),
)
"""The classes whose methods change nothing but their object."""

_READING_METHODS = """
    copy count decode endswith find fromhex fromkeys get hex index items keys rfind startswith
    tobytes tolist values difference intersection isdisjoint issubset issuperset
    symmetric_difference union __add__ __and__ __class_getitem__ __contains__ __eq__ __ge__
    __getitem__ __gt__ __iter__ __le__ __len__ __lt__ __mul__ __ne__ __new__ __or__ __rand__
    __repr__ __reversed__ __rmul__ __ror__ __rsub__ __rxor__ __str__ __sub__ __xor__
"""
_BUILTINS = """
    abs ascii bin callable chr divmod enumerate filter format hash hex issubclass iter len
    map memoryview object oct ord pow repr reversed round zip
"""
_FUNCTIONS: dict[Any, str] = {
    builtins: _BUILTINS,
    collections: "namedtuple",
    copy: "copy deepcopy",
    dataclasses: "asdict astuple field fields is_dataclass make_dataclass",
    helpers: "LookupTable",
    enum: "auto",
    enum.EnumMeta: "__call__ __getitem__",
    functools: "_lru_cache_wrapper cached_property cmp_to_key partial reduce singledispatch",
    object: """
        __eq__ __format__ __ge__ __gt__ __hash__ __init__ __init_subclass__ __le__ __lt__ __new__
        __repr__ __str__ __subclasshook__
    """,
    operator: "concat countOf index indexOf itemgetter length_hint methodcaller",
    sys: "exc_info exception" if sys.version_info >= (3, 11) else "exc_info",
    type: "__instancecheck__ __subclasscheck__ mro",
    types: "MethodType",
    types.FunctionType: "__get__",
    typing: "NamedTuple TypeVar cast get_args get_origin",
    np: """
        arange array asanyarray asarray ascontiguousarray asfortranarray asmatrix bartlett base_repr
        binary_repr blackman broadcast broadcast_shapes diag_indices dtype empty errstate eye finfo
        frombuffer fromfunction fromiter frompyfunc full hamming hanning identity iinfo indices
        isscalar issubdtype iterable kaiser mask_indices ndarray ndenumerate ndindex nditer ones
        poly1d promote_types require tri tril_indices triu_indices vectorize zeros
    """,
    np.lib.stride_tricks: "as_strided",
    np.ndarray: "__new__",
    np.ufunc: "accumulate at outer reduce reduceat",
}
# NumPy's ufuncs, and the functions that other kinds of array can override, compute on arrays.
# A change that one makes to an array is found afterwards; see effects.call_on_memory.
_ARRAY_FUNCTIONS = (np.ufunc, type(np.sum))
_WRITE_FILES = (np.save, np.savetxt, np.savez, np.savez_compressed)


def methods_of(kind: type) -> dict[str, Any]:
    """The methods that the class itself defines, as `calls.callee` meets them."""
    wrapped = (classmethod, staticmethod)
    entries = {k: v.__func__ if isinstance(v, wrapped) else v for k, v in vars(kind).items()}
    return {name: entry for name, entry in entries.items() if callable(entry)}


def _known() -> Iterator[Any]:
    for owner, names in _FUNCTIONS.items():
        entries = methods_of(owner) if isinstance(owner, type) else vars(owner)
        yield from (entries[name] for name in names.split())
    for module in (math, cmath, itertools, statistics):
        public = getattr(module, "__all__", None) or [n for n in vars(module) if n[0] != "_"]
        yield from (getattr(module, name) for name in public)
    scalars = {base for kind in np.sctypeDict.values() for base in kind.__mro__} - {object}
    for kind in (*IMMUTABLE, *scalars, np.dtype):
        yield from (kind, *(own for name, own in methods_of(kind).items() if name != "today"))
    for kind in MUTABLE:
        methods = methods_of(kind)
        yield from (kind, *(methods[name] for name in _READING_METHODS.split() if name in methods))


_PURE = {id(function): function for function in _known() if callable(function)}


def is_pure(function: Any) -> bool:
    if type(function) in _ARRAY_FUNCTIONS:
        return not any(function is writer for writer in _WRITE_FILES)
    return id(function) in _PURE


def refuse_impure(function: Any) -> typing.NoReturn:
    name = getattr(function, "__name__", type(function).__name__)
    refuse(
        f"{name} is called under an encrypted condition, and it may have effects that cannot be"
        " undone",
        "call it before the branch",
    )


def package_of(function: Any) -> str:
    """Where a function, or the class of a method, comes from. numpy.random counts apart."""
    owner = getattr(function, "__self__", None)
    if owner is not None and not isinstance(owner, types.ModuleType):
        function = owner if isinstance(owner, type) else type(owner)
    module = getattr(function, "__module__", None) or type(function).__module__
    return module if module.startswith("numpy.random") else module.partition(".")[0]
