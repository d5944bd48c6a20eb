"""Python's and NumPy's protocols, for the values that stand in for arrays during a trace."""

import copy
import math
import numbers
import operator
from collections.abc import Iterator
from typing import Any

import numpy as np

from lutsmith.base.extension import ExtensionPoint, Function

CALL = ExtensionPoint()
"""Applies a function of NumPy or of Python to stand-ins; see arrays/dispatch.py."""
ATTRIBUTE = ExtensionPoint()
"""Finds an attribute or a method of a stand-in; see arrays/methods.py."""


def _unary(function: Any) -> Function:
    return lambda self, *args: CALL.call(function, self, *args)


def _takes_over(other: Any) -> bool:
    """Whether NumPy would leave an operator to this operand. It takes all others as arrays."""
    kind = type(other)
    return getattr(kind, "__array_ufunc__", 0) is None or getattr(kind, "__array_priority__", 0) > 0


def _binary(function: np.ufunc, reflected: bool = False) -> Function:
    is_equality = function in (np.equal, np.not_equal)

    def method(self: "ArrayLike", other: Any) -> Any:
        if not isinstance(other, _OPERANDS):
            self._check_operand(other, is_equality)
            # A number does not broadcast against a list: `[0] * n` repeats it.
            if not self.ndim or _takes_over(other):
                return NotImplemented
        return CALL.call(function, other, self) if reflected else CALL.call(function, self, other)

    return method


def _arithmetic(function: np.ufunc) -> tuple[Function, Function, Function]:
    def in_place(self: "ArrayLike", other: Any) -> Any:
        return CALL.call(function, self, other, out=self) if self.ndim else NotImplemented

    return _binary(function), _binary(function, reflected=True), in_place


class ArrayLike:
    """Sends every operator, function and method to the dispatcher."""

    __slots__ = ()

    @property
    def shape(self) -> tuple[int, ...]:
        raise NotImplementedError

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def _check_operand(self, other: Any, is_equality: bool) -> None:
        """Comes before an operator whose other operand is neither a number nor an array."""

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("a scalar has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        return (self[row] for row in range(len(self)))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return ATTRIBUTE.call(self, name)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, /, *args: Any, **kwargs: Any) -> Any:
        function = ufunc if method == "__call__" else getattr(ufunc, method)
        return CALL.call(function, *args, **kwargs)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        return CALL.call(function, *args, **kwargs)

    def __deepcopy__(self, memo: Any) -> Any:
        return CALL.call(copy.copy, self)

    __copy__ = _unary(copy.copy)
    __getitem__ = _unary(operator.getitem)
    __setitem__ = _unary(operator.setitem)
    __neg__, __pos__ = _unary(np.negative), _unary(np.positive)
    __abs__, __invert__ = _unary(np.absolute), _unary(np.invert)
    __round__, __trunc__ = _unary(round), _unary(math.trunc)
    __floor__, __ceil__ = _unary(math.floor), _unary(math.ceil)
    __lt__, __le__ = _binary(np.less), _binary(np.less_equal)
    __gt__, __ge__ = _binary(np.greater), _binary(np.greater_equal)
    __eq__, __ne__ = _binary(np.equal), _binary(np.not_equal)
    __add__, __radd__, __iadd__ = _arithmetic(np.add)
    __sub__, __rsub__, __isub__ = _arithmetic(np.subtract)
    __mul__, __rmul__, __imul__ = _arithmetic(np.multiply)
    __matmul__, __rmatmul__, __imatmul__ = _arithmetic(np.matmul)
    __truediv__, __rtruediv__, __itruediv__ = _arithmetic(np.true_divide)
    __floordiv__, __rfloordiv__, __ifloordiv__ = _arithmetic(np.floor_divide)
    __mod__, __rmod__, __imod__ = _arithmetic(np.remainder)
    __pow__, __rpow__, __ipow__ = _arithmetic(np.power)
    __lshift__, __rlshift__, __ilshift__ = _arithmetic(np.left_shift)
    __rshift__, __rrshift__, __irshift__ = _arithmetic(np.right_shift)
    __and__, __rand__, __iand__ = _arithmetic(np.bitwise_and)
    __or__, __ror__, __ior__ = _arithmetic(np.bitwise_or)
    __xor__, __rxor__, __ixor__ = _arithmetic(np.bitwise_xor)
    __divmod__, __rdivmod__ = _binary(np.divmod), _binary(np.divmod, reflected=True)


_OPERANDS = (int, ArrayLike, float, np.generic, np.ndarray, numbers.Number)
