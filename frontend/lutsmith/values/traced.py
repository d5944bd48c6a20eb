"""The symbolic value of an encrypted scalar or array."""

from collections.abc import Iterable
from types import NoneType
from typing import Any, TypeVar, cast

import numpy as np

from lutsmith.base.contents import lookup
from lutsmith.base.numeric import Array
from lutsmith.ir.graph import Node
from lutsmith.ir.trace import current, refuse, refuse_mistake, refusing
from lutsmith.types import Kind
from lutsmith.values.array_like import ArrayLike
from lutsmith.values.memory import Storage
from lutsmith.values.number_types import (
    OF_NUMPY,
    OF_PYTHON,
    UNKNOWN,
    WRAPPING,
    Types,
    held_as,
    of_class,
    union,
)
from lutsmith.values.stand_ins import StandIn

T = TypeVar("T")

_NO_SOURCE = (
    "use {}; the compiler cannot see into a library, a function without source, or one that leaves"
    " a try whose finally clause branches"
)

_VARIED = (np.ndarray, ArrayLike)
# The built-in number comes first. A choice between two kinds of number has the wider kind.
EXAMPLES: dict[str, list[Any]] = {
    "boolean": [False, np.False_],
    "integer": [0, np.int64(0), False],
    "fixed": [0.0, np.float64(0), 0, np.int64(0), False],
}


class Traced(ArrayLike, StandIn):
    """A view of a storage. Scalars are immutable, as Python's numbers are."""

    __slots__ = ("_ids", "storage", "types")

    def __init__(self, ids: Array, storage: Storage, types: Types | None = None) -> None:
        self._ids = ids
        self.storage = storage
        self.types = types or (OF_NUMPY if ids.ndim else UNKNOWN)[storage.kind]
        """Those that Python may have for it, or for its elements; see number_types.py."""

    @staticmethod
    def new(ids: Any, kind: Kind = "integer", fraction_bits: int = 0) -> "Traced":
        """Takes ownership of `ids`."""
        ids = np.asarray(ids)
        return Traced(ids, Storage(ids, kind, fraction_bits))

    @staticmethod
    def of(
        node: Node, shape: tuple[int, ...], kind: Kind = "integer", fraction_bits: int = 0
    ) -> "Traced":
        ids = np.arange(node.start, node.start + node.size).reshape(shape)
        return Traced.new(ids, kind, fraction_bits)

    @property
    def ids(self) -> Array:
        self.storage.read()
        return self._ids

    @property
    def shape(self) -> tuple[int, ...]:
        return self._ids.shape

    @property
    def kind(self) -> Kind:
        return self.storage.kind

    @property
    def fraction_bits(self) -> int:
        return self.storage.fraction_bits

    @property
    def dtype(self) -> np.dtype[Any]:
        is_narrow = len(self.types) == 1 and self.types <= WRAPPING
        return np.dtype(next(iter(self.types if is_narrow else OF_NUMPY[self.kind])))

    @property
    def is_builtin(self) -> bool:
        """Whether it is known that Python would have a `bool`, an `int` or a `float` here."""
        return self.types == OF_PYTHON[self.kind] and not self.shape

    @property
    def may_be_bool(self) -> bool:
        """Whether a condition chose it from numbers that include a boolean and a wider one."""
        return self.kind != "boolean" and not self.types.isdisjoint(UNKNOWN["boolean"])

    def typed(self, types: Types) -> "Traced":
        """The same numbers, where Python has one of these types."""
        if (types := held_as(types, self.kind)) == self.types:
            return self
        return Traced(self._ids, self.storage, types)

    def arranged(self, ids: Any) -> "Traced":
        """The value whose ids NumPy has made from these: a view if those are one, else a copy."""
        if not (self.ndim and np.ndim(ids)):
            ids = np.array(ids)
        elif np.may_share_memory(ids, self.storage.ids):
            return Traced(ids, self.storage, self.types)
        return Traced.new(ids, self.kind, self.fraction_bits)

    def retyped(self, kind: Kind, fraction_bits: int = 0) -> "Traced":
        """A copy of the same integers, read in another way."""
        return Traced.new(self.ids.copy("K"), kind, fraction_bits)

    def node(self, shape: tuple[int, ...] | None = None) -> Node:
        """The elements as one flat tensor, broadcast to `shape`."""
        trace, ids = current(), self.ids
        if ids.size != 1:
            return trace.graph.collect(ids if shape is None else np.broadcast_to(ids, shape))
        scalar = trace.facts.element(ids.item())
        return trace.graph.gather(scalar, np.zeros(shape, int).ravel()) if shape else scalar

    def gathered(self) -> "Traced":
        """A copy that several operations can take without gathering it again."""
        if not self.size:
            return self
        return Traced.of(self.node(), self.shape, self.kind, self.fraction_bits)

    def examples(self) -> list[Any]:
        if self.shape:
            return [np.zeros((1,) * self.ndim)]
        return EXAMPLES[self.kind][: 1 if self.is_builtin else None]

    def describe(self) -> str:
        return f"<encrypted {self.kind}{list(self.shape) if self.shape else ''}>"

    __bool__ = __contains__ = refusing(
        "Python cannot branch on an encrypted value here", _NO_SOURCE.format("np.where")
    )
    __index__ = refusing(
        "an encrypted value is used where Python needs a plain integer, such as a length",
        _NO_SOURCE.format("a loop over range(n) or, for a table, ls.LookupTable(values)[x]"),
    )
    __float__ = refusing(
        "an encrypted value is given to a function that needs a plain number",
        "tabulate the function with ls.univariate",
    )
    __array__ = refusing(
        "an encrypted value is used where NumPy needs a plain array",
        _NO_SOURCE.format("np.stack or ls.LookupTable(values)[x]"),
    )
    __hash__ = refusing(
        "an encrypted value is given to code that hashes it",
        "test it against a plain dict or set, as in x in set(values)",
    )

    def _check_operand(self, other: Any, is_equality: bool) -> None:
        """Python answers an unsupported `==` with False. Refuses where that might be wrong."""
        is_text = isinstance(other, str | bytes)
        if is_text and self.shape:
            refuse_mistake(
                "an encrypted array meets text or bytes",
                "annotate its parameter as bytes, or use an array of codes, as in list(b'text')",
            )
        if self.shape or not is_equality:
            return
        if is_text:
            refuse_mistake(
                f"an encrypted number is compared with {other!r}, which no number equals",
                "compare with a code, as in ord('a')",
            )
        kind = type(other)
        # One of NumPy's numbers would be compared with each item of a sequence.
        unequal = (NoneType, dict, set, frozenset, *(list, tuple, range) * self.is_builtin)
        by_identity = lookup(kind, "__eq__") is object.__eq__ and not hasattr(kind, "__len__")
        if not (kind in unequal or by_identity):
            refuse(
                f"an encrypted number cannot be compared with a {kind.__name__}",
                "compare it with a number or a NumPy array",
            )


def builtin(value: T) -> T:
    """Notes that Python's result here is a built-in number, if it is a number."""
    if isinstance(value, Traced) and not value.shape:
        return cast(T, value.typed(OF_PYTHON[value.kind]))
    return value


def is_array(value: Any) -> bool:
    return issubclass(type(value), np.ndarray | ArrayLike) and bool(value.ndim)


def types_of(value: Any) -> Types:
    """Those that Python may have for a number, or for an array's elements."""
    if type(value) is Traced:
        return value.types
    if not issubclass(type(value), np.ndarray | ArrayLike):
        return of_class(type(value))
    if type(value) is np.ndarray and value.dtype == object:
        return UNKNOWN["integer"].union(*map(of_class, set(map(type, value.flat))))
    return of_class(value.dtype.type)


def taken_from(result: Traced, sources: Iterable[Any]) -> Traced:
    """Notes that each of the new value's elements is one of the sources, or an element of one."""
    # There may be millions, so one plain number speaks for its class.
    distinct = {id(x) if isinstance(x, _VARIED) else type(x): x for x in sources}
    return result.typed(union(map(types_of, distinct.values())))
