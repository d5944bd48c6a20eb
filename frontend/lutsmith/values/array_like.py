"""Python's and NumPy's protocols, for the values that stand in for arrays during a trace."""

import copy
import math
import numbers
import operator
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

from lutsmith.base.extension import ExtensionPoint, Function
from lutsmith.base.locations import is_tracer

CALL = ExtensionPoint()
"""Applies a function of NumPy or of Python to stand-ins; see arrays/dispatch.py."""
ATTRIBUTE = ExtensionPoint()
"""Finds an attribute or a method of a stand-in; see arrays/methods.py."""
AS_NUMPY_GIVES, AS_OPERATOR_GIVES = ExtensionPoint(), ExtensionPoint()
"""Give an exact result the type that Python would have; see wrapping.py."""


def _is_tracer_calling() -> bool:
    """Its integers never wrap. Any other caller is a part of the program that is not rewritten."""
    return is_tracer(sys._getframe(2).f_code.co_filename)


def _unary(native: Function, function: np.ufunc | None = None) -> Function:
    def method(*operands: Any) -> Any:
        result = CALL.call(function or native, *operands)
        return result if _is_tracer_calling() else AS_OPERATOR_GIVES.call(result, native, *operands)

    return method


def _takes_over(other: Any) -> bool:
    """Whether NumPy would leave an operator to this operand. It takes all others as arrays."""
    kind = type(other)
    return getattr(kind, "__array_ufunc__", 0) is None or getattr(kind, "__array_priority__", 0) > 0


def _binary(native: Function, function: np.ufunc, reflected: bool = False) -> Function:
    is_equality = function in (np.equal, np.not_equal)

    def method(self: "ArrayLike", other: Any) -> Any:
        if not isinstance(other, _OPERANDS):
            self._check_operand(other, is_equality)
            # A number does not broadcast against a list: `[0] * n` repeats it.
            if not self.ndim or _takes_over(other):
                return NotImplemented
        operands = (other, self) if reflected else (self, other)
        result = CALL.call(function, *operands)
        return result if _is_tracer_calling() else AS_OPERATOR_GIVES.call(result, native, *operands)

    return method


def _arithmetic(native: Function, function: np.ufunc) -> tuple[Function, Function, Function]:
    def in_place(self: "ArrayLike", other: Any) -> Any:
        return CALL.call(function, self, other, out=self) if self.ndim else NotImplemented

    return _binary(native, function), _binary(native, function, reflected=True), in_place


def _call_numpy(function: Any, args: Any, kwargs: Any, is_exact: bool) -> Any:
    result = CALL.call(function, *args, **kwargs)
    return result if is_exact else AS_NUMPY_GIVES.call(result, function, *args, **kwargs)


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
        return ATTRIBUTE.call(self, name, is_exact=_is_tracer_calling())

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, /, *args: Any, **kwargs: Any) -> Any:
        function = ufunc if method == "__call__" else getattr(ufunc, method)
        return _call_numpy(function, args, kwargs, _is_tracer_calling())

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        return _call_numpy(function, args, kwargs, _is_tracer_calling())

    def __deepcopy__(self, memo: Any) -> Any:
        return CALL.call(copy.copy, self)

    def __copy__(self) -> Any:
        return CALL.call(copy.copy, self)

    def __getitem__(self, key: Any) -> Any:
        return CALL.call(operator.getitem, self, key)

    def __setitem__(self, key: Any, value: Any) -> None:
        CALL.call(operator.setitem, self, key, value)

    __neg__, __pos__ = _unary(operator.neg, np.negative), _unary(operator.pos, np.positive)
    __abs__, __invert__ = _unary(abs, np.absolute), _unary(operator.invert, np.invert)
    __round__, __trunc__ = _unary(round), _unary(math.trunc)
    __floor__, __ceil__ = _unary(math.floor), _unary(math.ceil)
    __lt__, __le__ = _binary(operator.lt, np.less), _binary(operator.le, np.less_equal)
    __gt__, __ge__ = _binary(operator.gt, np.greater), _binary(operator.ge, np.greater_equal)
    __eq__, __ne__ = _binary(operator.eq, np.equal), _binary(operator.ne, np.not_equal)
    __add__, __radd__, __iadd__ = _arithmetic(operator.add, np.add)
    __sub__, __rsub__, __isub__ = _arithmetic(operator.sub, np.subtract)
    __mul__, __rmul__, __imul__ = _arithmetic(operator.mul, np.multiply)
    __matmul__, __rmatmul__, __imatmul__ = _arithmetic(operator.matmul, np.matmul)
    __truediv__, __rtruediv__, __itruediv__ = _arithmetic(operator.truediv, np.true_divide)
    __floordiv__, __rfloordiv__, __ifloordiv__ = _arithmetic(operator.floordiv, np.floor_divide)
    __mod__, __rmod__, __imod__ = _arithmetic(operator.mod, np.remainder)
    __pow__, __rpow__, __ipow__ = _arithmetic(operator.pow, np.power)
    __lshift__, __rlshift__, __ilshift__ = _arithmetic(operator.lshift, np.left_shift)
    __rshift__, __rrshift__, __irshift__ = _arithmetic(operator.rshift, np.right_shift)
    __and__, __rand__, __iand__ = _arithmetic(operator.and_, np.bitwise_and)
    __or__, __ror__, __ior__ = _arithmetic(operator.or_, np.bitwise_or)
    __xor__, __rxor__, __ixor__ = _arithmetic(operator.xor, np.bitwise_xor)
    __divmod__, __rdivmod__ = _binary(divmod, np.divmod), _binary(divmod, np.divmod, reflected=True)


_OPERANDS = (int, ArrayLike, float, np.generic, np.ndarray, numbers.Number)
