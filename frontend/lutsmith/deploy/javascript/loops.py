"""Tensor arithmetic, as the two instructions that js/src/model/loops.js runs.

Every shape is known, so all that differs between a sum, a matrix product, a convolution and a pool
is the strides by which they walk their operands. NumPy works those out, on arrays without contents.

    apply  a function of each element of the operands; a sum or a maximum may fold the last axes
    take   the elements at given places, of several tensors end to end

For example, the product of `a` [m, k] and `b` [k, n] applies `Mul` over the shape [m, n, k], with
the strides [k, 0, 1] and [0, 1, n], and sums one axis. Each instruction fills the next slot, and
slot 0 is the row.
"""

import base64
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lutsmith.base.numeric import Array
from lutsmith.errors import Error

_TYPES = "float32", "float64", "bool", *(f"{u}int{n}" for u in ("", "u") for n in (8, 16, 32, 64))


@dataclass(frozen=True)
class Tensor:
    loops: "Loops"
    slot: int
    storage: Array
    """Stands for the slot. It is of bytes, so that strides and addresses count elements."""
    layout: Array
    """A view of it."""
    dtype: str

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.layout.shape)

    def viewed(self, view: Callable[[Array], Any]) -> "Tensor":
        """`view` must copy nothing."""
        return replace(self, layout=view(self.layout))

    def reshaped(self, *shape: int) -> "Tensor":
        """The result fills its slot, in order."""
        is_whole = self.layout.flags.c_contiguous and self.layout.size == self.storage.size
        return (self if is_whole else self("Identity")).viewed(lambda a: a.reshape(shape))

    def walk(self, shape: Sequence[int]) -> tuple[int, int, Sequence[int]]:
        """The slot, the offset and the strides, when it is broadcast to this shape."""
        offset = self.layout.ctypes.data - self.storage.ctypes.data
        return self.slot, offset, np.broadcast_to(self.layout, shape).strides

    def __getitem__(self, index: Any) -> "Tensor":
        return self.viewed(lambda layout: layout[index])

    def __call__(self, function: str, *others: Any, dtype: str | None = None) -> "Tensor":
        """The others may be numbers or arrays."""
        return self.loops.apply(function, [self, *others], dtype or self.dtype)

    def folded(self, fold: str, axes: Sequence[int]) -> "Tensor":
        """The axes stay, with one element each."""
        moved = self.viewed(lambda layout: np.moveaxis(layout, axes, range(-len(axes), 0)))
        found = self.loops.apply("Identity", [moved], self.dtype, fold, len(axes))
        return found.viewed(lambda layout: np.expand_dims(layout, tuple(axes)))

    def mean(self, axes: Sequence[int]) -> "Tensor":
        return self.folded("Add", axes)("Div", np.prod([self.shape[axis] for axis in axes]))

    def __add__(self, other: Any) -> "Tensor":
        return self("Add", other)

    def __sub__(self, other: Any) -> "Tensor":
        return self("Sub", other)

    def __mul__(self, other: Any) -> "Tensor":
        return self("Mul", other)

    def __truediv__(self, other: Any) -> "Tensor":
        return self("Div", other)


class Loops:
    def __init__(self, shape: Sequence[int], dtype: str) -> None:
        self.instructions: list[dict[str, Any]] = []
        self.row = self._latest(shape, dtype)

    def _latest(self, shape: Sequence[int], dtype: str) -> Tensor:
        if dtype not in _TYPES:
            raise Error(f"a tensor has the type {dtype}")
        storage = np.empty(shape, np.uint8)
        return Tensor(self, len(self.instructions), storage, storage, dtype)

    def tensor(self, value: Any) -> Tensor:
        if isinstance(value, Tensor):
            return value
        array = np.asarray(value)
        if array.dtype.kind not in "biuf":  # Such as int4, or text.
            raise Error(f"a constant has the type {array.dtype.name}")
        with np.errstate(over="ignore"):
            stored = "<f4" if np.array_equal(array.astype("<f4"), array) else "<f8"
        text = base64.b64encode(array.astype(stored).tobytes()).decode()
        self.instructions.append({"constant": text, "is_single": stored == "<f4"})
        return self._latest(array.shape, array.dtype.name)

    def apply(
        self, function: str, operands: Sequence[Any], dtype: str, fold: str = "Add", axes: int = 0
    ) -> Tensor:
        tensors = list(map(self.tensor, operands))
        shape = np.broadcast_shapes(*(own.shape for own in tensors))
        walks = [own.walk(shape) for own in tensors]
        folding = {"fold": fold, "folded_axes": axes}
        self.instructions.append(
            {"apply": function, "operands": walks, "shape": shape, "dtype": dtype, **folding}
        )
        return self._latest(shape[: len(shape) - axes], dtype)

    def take(self, sources: Sequence[Any], places: Any, dtype: str) -> Tensor:
        slots = [self.tensor(source).reshaped(-1).slot for source in sources]
        shape, slot = (chosen := self.tensor(places)).shape, chosen.reshaped(-1).slot
        self.instructions.append({"take": slots, "places": slot})
        return self._latest(shape, dtype)
