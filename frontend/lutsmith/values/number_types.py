"""The types that Python may have for an encrypted number, or for an encrypted array's elements.

They decide what wraps: `np.uint8(200) + y` wraps at 256 if y is an `int`, and not if it is an
`np.int64`. After `y = 100 if c else v[0]` it may be either, so each value has a set of types. One
that the tracer knows nothing about has both, and so has an element of an array of objects.
"""

import contextlib
import functools
import itertools
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

import numpy as np

from lutsmith.types import Kind

Types: TypeAlias = frozenset[type]

KINDS: tuple[Kind, ...] = ("boolean", "integer", "fixed")
"""Each holds the values of those before it."""
BUILTIN: dict[Kind, type] = {"boolean": bool, "integer": int, "fixed": float}
_NUMPY: dict[Kind, type] = {"boolean": np.bool_, "integer": np.int64, "fixed": np.float64}

OF_PYTHON = {kind: frozenset({BUILTIN[kind]}) for kind in KINDS}
OF_NUMPY = {kind: frozenset({_NUMPY[kind]}) for kind in KINDS}
UNKNOWN = {kind: OF_PYTHON[kind] | OF_NUMPY[kind] for kind in KINDS}

WRAPPING = frozenset(t.type for t in map(np.dtype, np.typecodes["AllInteger"]) if t != np.int64)
"""int64 stands for Python's unbounded integers."""
_OF_DTYPES = [np.dtype(code).type for code in "?" + np.typecodes["AllInteger"] + "efd"]
_KNOWN = {own: frozenset({own}) for own in (*BUILTIN.values(), *_OF_DTYPES)}


def _kind_of(number: type) -> Kind:
    is_integer = issubclass(number, int | np.integer)
    return "boolean" if number in (bool, np.bool_) else "integer" if is_integer else "fixed"


def are_objects(types: Types) -> bool:
    """Whether an array with such elements has the dtype `object`."""
    return not types.isdisjoint(BUILTIN.values())


def of_class(number: type) -> Types:
    """Nothing is known of how another class of numbers, such as an IntEnum, meets NumPy's."""
    return _KNOWN.get(number) or UNKNOWN[_kind_of(number)]


def union(sets: Iterable[Types]) -> Types:
    return frozenset(itertools.chain.from_iterable(sets))


@functools.cache
def held_as(types: Types, kind: Kind) -> Types:
    """The tracer's kind may not be Python's: it counts two of NumPy's booleans as 2."""
    if not types:
        return UNKNOWN[kind]
    if max(map(_kind_of, types), key=KINDS.index) == kind:
        return types
    return frozenset((_NUMPY if issubclass(own, np.generic) else BUILTIN)[kind] for own in types)


@functools.lru_cache(maxsize=1024)
def of_result(operator: Callable[..., Any], *operands: Types) -> Types:
    """What an operator gives for numbers of these types. `divmod` gives two of one type."""
    found: Types = frozenset()
    for types in itertools.product(*operands):
        with contextlib.suppress(TypeError):
            result = operator(*(own(1) for own in types))
            found |= of_class(type(result[0] if type(result) is tuple else result))
    return found
