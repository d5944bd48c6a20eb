"""The symbolic value of an encrypted scalar or array."""

from typing import Any, NoReturn

import numpy as np

from lutsmith.numeric import Array
from lutsmith.tracing.graph import Node
from lutsmith.tracing.memory import Storage
from lutsmith.tracing.operators import ArrayLike
from lutsmith.tracing.state import current, refuse
from lutsmith.types import Kind

_NO_SOURCE = (
    "if this is not a plain function whose source is in a file or a notebook, use {} instead"
)


def refuse_text() -> NoReturn:
    refuse("an encrypted value has no text", "return it, and print the decrypted result")


class Traced(ArrayLike):
    """A view of a storage. Scalars are immutable, as Python's numbers are."""

    __slots__ = ("_ids", "storage")

    def __init__(self, ids: Array, storage: Storage) -> None:
        self._ids = ids
        self.storage = storage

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
        return np.dtype({"boolean": bool, "integer": np.int64, "fixed": float}[self.kind])

    def arranged(self, ids: Any) -> "Traced":
        """These numbers as NumPy has rearranged their ids: a view if it made one, else a copy."""
        if not (self.ndim and np.ndim(ids)):
            ids = np.array(ids)
        elif np.may_share_memory(ids, self.storage.ids):
            return Traced(ids, self.storage)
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

    def __repr__(self) -> str:
        return f"<encrypted {self.kind}{list(self.shape) if self.shape else ''}>"

    def __bool__(self) -> NoReturn:
        refuse("Python cannot branch on an encrypted value here", _NO_SOURCE.format("np.where"))

    def __index__(self) -> NoReturn:
        refuse(
            "an encrypted value is used where Python needs a plain integer, such as a length",
            "loop up to the largest value and test inside; for a table, "
            + _NO_SOURCE.format("ls.LookupTable(values)[x]"),
        )

    def __float__(self) -> NoReturn:
        refuse(
            "an encrypted value is given to a function that needs a plain number",
            "tabulate the function with ls.univariate",
        )

    def __array__(self, *args: Any, **kwargs: Any) -> NoReturn:
        refuse(
            "an encrypted value is used where NumPy needs a plain array",
            _NO_SOURCE.format("np.stack or ls.LookupTable(values)[x]"),
        )

    def __hash__(self) -> NoReturn:
        refuse("an encrypted value cannot be put in a set or be a new key", "use a list")

    def __str__(self) -> NoReturn:
        refuse_text()

    def __format__(self, specification: str) -> NoReturn:
        refuse_text()

    def __contains__(self, item: Any) -> NoReturn:
        self.__bool__()
