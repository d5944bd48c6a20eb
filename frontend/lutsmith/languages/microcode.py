"""Instructions on two registers as Trama et al. compute them, from tables over two nibbles.

`prefer="tree"` takes these, since a tree over both bytes at once has hundreds of rotations.
"""

import operator
from collections.abc import Callable
from typing import Any, NamedTuple

from lutsmith.helpers import multivariate
from lutsmith.languages.instructions import UNSIGNED


class _Byte(NamedTuple):
    high: Any
    low: Any

    @staticmethod
    def of(value: Any) -> "_Byte":
        unsigned = UNSIGNED(value)
        return _Byte(unsigned >> 4, unsigned & 15)

    @property
    def value(self) -> Any:
        return (self.high << 4) + self.low


def _table(function: Callable[[int, int], Any], x: Any, y: Any) -> Any:
    """The low nibble of a function of two nibbles."""
    return multivariate(lambda i, j: int(function(i, j)) % 16)(x, y)


def _carry(function: Callable[[int, int], int], x: Any, y: Any) -> Any:
    """How many times 16 the function carries or borrows."""
    return _table(lambda i, j: abs(function(i, j) >> 4), x, y)


def _bitwise(function: Callable[[int, int], int]) -> Callable[[_Byte, _Byte], _Byte]:
    return lambda a, b: _Byte(_table(function, a.high, b.high), _table(function, a.low, b.low))


def _additive(function: Callable[[int, int], int]) -> Callable[[_Byte, _Byte], _Byte]:
    def with_carry(a: _Byte, b: _Byte) -> _Byte:
        high, low = _bitwise(function)(a, b)
        return _Byte(_table(function, high, _carry(function, a.low, b.low)), low)

    return with_carry


_add, _subtract = _additive(operator.add), _additive(operator.sub)


def _product(x: Any, y: Any) -> _Byte:
    return _Byte(_carry(operator.mul, x, y), _table(operator.mul, x, y))


def _multiply(a: _Byte, b: _Byte) -> _Byte:
    high, low = _product(a.low, b.low)
    for x, y in (a.low, b.high), (a.high, b.low):
        high = _table(operator.add, high, _table(operator.mul, x, y))
    return _Byte(high, low)


def _multiply_high(a: _Byte, b: _Byte) -> _Byte:
    """No sum overflows, since 15 * 15 + 15 + 15 is 255."""
    first = _add(_product(a.low, b.high), _Byte(0, _product(a.low, b.low).high))
    second = _add(_product(a.high, b.low), _Byte(0, first.low))
    return _add(_add(_product(a.high, b.high), _Byte(0, first.high)), _Byte(0, second.high))


def _compare(relation: Callable[[Any, Any], bool], a: _Byte, b: _Byte) -> Any:
    undecided = 2
    high = _table(lambda i, j: undecided if i == j else relation(i, j), a.high, b.high)
    return _table(lambda i, j: j if i == undecided else i, high, _table(relation, a.low, b.low))


def _keep(a: _Byte, condition: Any, wanted: bool = True) -> _Byte:
    return _Byte(*(_table(lambda c, i: i if c == wanted else 0, condition, x) for x in a))


def _select(condition: Any, a: _Byte, b: _Byte) -> _Byte:
    return _bitwise(operator.or_)(_keep(a, condition), _keep(b, condition, wanted=False))


def _division_step(rest: _Byte, b: _Byte, shift: int) -> tuple[Any, _Byte]:
    multiple = _Byte.of(b.value << shift)
    is_reached = _compare(operator.ge, rest, multiple)
    bit = _table(lambda high, reached: reached and high << shift < 16, b.high, is_reached)
    return bit, _subtract(rest, _keep(multiple, bit))


def _divide(a: _Byte, b: _Byte) -> tuple[_Byte, _Byte]:
    """Only a divisor below 16 gives the quotient a high nibble, which one table then finds."""
    narrow = _table(lambda high, low: 0 if high else low, *b)
    high = _table(lambda i, j: i // j if j else 0, a.high, narrow)
    rest, low = _Byte(_table(lambda i, j: i % j if j else i, a.high, narrow), a.low), 0
    for shift in 3, 2, 1, 0:
        bit, rest = _division_step(rest, b, shift)
        low = 2 * low + bit
    is_defined = _table(lambda i, j: i + j > 0, *b)
    return _Byte(high, _table(operator.mul, is_defined, low)), _keep(rest, is_defined)


def _on_bytes(function: Callable[[_Byte, _Byte], _Byte]) -> Callable[[Any, Any], Any]:
    return lambda a, b: function(_Byte.of(a), _Byte.of(b)).value


def _comparison(relation: Callable[[Any, Any], bool]) -> Callable[[Any, Any], Any]:
    def function(a: Any, b: Any) -> Any:
        # Flipping the sign bits puts signed bytes in the order of unsigned ones.
        flip = 128 if min(a.node().interval[0], b.node().interval[0]) < 0 else 0
        return _compare(relation, _Byte.of(a ^ flip), _Byte.of(b ^ flip))

    return function


def _choose(condition: Any, a: Any, b: Any) -> Any:
    return _select(condition, _Byte.of(a), _Byte.of(b)).value


_ANY_SIGN: dict[str, Callable[..., Any]] = {
    "ADD": _on_bytes(_add),
    "ADDZ": _on_bytes(_add),
    "SUB": _on_bytes(_subtract),
    "MUL": _on_bytes(_multiply),
    "AND": _on_bytes(_bitwise(operator.and_)),
    "OR": _on_bytes(_bitwise(operator.or_)),
    "XOR": _on_bytes(_bitwise(operator.xor)),
    "EQ": _comparison(operator.eq),
    "CDUP": lambda c, a: _keep(_Byte.of(a), c).value,
    "NCDUP": lambda c, a: _keep(_Byte.of(a), c, wanted=False).value,
    "CSEL": _choose,
}
_ORDERED = {
    "GT": _comparison(operator.gt),
    "GTE": _comparison(operator.ge),
    "LT": _comparison(operator.lt),
    "LTE": _comparison(operator.le),
    "MIN": lambda a, b: _choose(_comparison(operator.lt)(a, b), a, b),
    "MAX": lambda a, b: _choose(_comparison(operator.lt)(a, b), b, a),
}
_UNSIGNED = {
    "MULM": _on_bytes(_multiply_high),
    "DIV": _on_bytes(lambda a, b: _divide(a, b)[0]),
    "MOD": _on_bytes(lambda a, b: _divide(a, b)[1]),
}

MICROCODE: dict[str, Callable[..., Any]] = {
    **_ANY_SIGN,
    **{prefix + name: code for name, code in _ORDERED.items() for prefix in ("", "U", "S")},
    **{prefix + name: code for name, code in _UNSIGNED.items() for prefix in ("", "U")},
}
