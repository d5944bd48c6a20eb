"""Floats that are computed from encrypted integers, exactly as Python computes them.

Of small integers, such a float is a choice among all that it can be; see choosing.py. Of wide ones
there is no table, but a quotient or a square root can still be rounded or compared, in integers.
"""

import builtins
import math
import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, NoReturn

from lutsmith.arrays.functions.roots import integer_root
from lutsmith.base import limits
from lutsmith.control import status
from lutsmith.ir.trace import current, refuse, unguarded
from lutsmith.values import arithmetic, tables
from lutsmith.values.choices import Choice
from lutsmith.values.items import bounds_of
from lutsmith.values.opaque import Opaque
from lutsmith.values.operands import to_fixed
from lutsmith.values.traced import Traced, builtin
from lutsmith.variable import choosing

# Below this, rounding a quotient or a root to a float never carries it to an integer.
_EXACT = 2**52
_MOST_STEPS = 256
_LOGARITHMS = (math.log, math.log2, math.log10)
_LINEAR = (operator.add, operator.sub, operator.mul)


def _magnitude(number: Any) -> int:
    return max(map(abs, bounds_of(number)))


class WideFloat(Opaque):
    __slots__ = ("_location", "operands")

    def __init__(self, *operands: Any) -> None:
        super().__init__()
        self.operands, self._location = operands, current().locate()
        if max(map(_magnitude, operands)) >= _EXACT:
            self.refuse()

    def examples(self) -> list[Any]:
        return [0.0]

    def describe(self) -> str:
        return "a float that is computed from wide integers"

    def advice(self) -> str:
        return f"round it at once, as in int(a / b), or {to_fixed(*self.operands)}"

    def refuse_as_result(self) -> NoReturn:
        refuse(f"the function returns {self.describe()}", self.advice(), self._location)

    def floor(self) -> Any:
        raise NotImplementedError

    def is_whole(self) -> Any:
        raise NotImplementedError

    def nearest(self) -> Any:
        raise NotImplementedError

    @unguarded
    def rounded(self, name: str) -> Any:
        if name == "round":
            return builtin(self.nearest())
        floor = self.floor()
        if name == "floor":
            return builtin(floor)
        goes_up = ~self.is_whole()
        return builtin(floor + (goes_up if name == "ceil" else goes_up & (floor < 0)))

    @unguarded
    def relate(self, native: Callable[[Any, Any], Any], other: Any) -> Any:
        if type(other) is float and other.is_integer():
            other = int(other)
        if not is_integer(other):
            self.refuse()
        floor = self.floor()
        # Twice the floor, plus one if there is a fraction, has the same order among even numbers.
        return builtin(native(2 * floor + ~self.is_whole(), 2 * other))


class Quotient(WideFloat):
    def floor(self) -> Any:
        return self.operands[0] // self.operands[1]

    def is_whole(self) -> Any:
        return self.operands[0] % self.operands[1] == 0

    def nearest(self) -> Any:
        a, b = self.operands
        above, rest = divmod(2 * a + b, 2 * b)
        return above - ((rest == 0) & (above % 2 == 1))

    def relate(self, native: Callable[[Any, Any], Any], other: Any) -> Any:
        a, b = self.operands
        if type(other) is not float or other.is_integer() or not math.isfinite(other):
            return super().relate(native, other)
        # Of all quotients that can occur, only the nearest to the constant can round to it.
        nearest = Fraction(other).limit_denominator(max(_magnitude(b), 1))
        if _magnitude(b) ** 2 * math.ulp(other) >= 1:
            self.refuse()
        p, q = nearest.as_integer_ratio()
        excess = arithmetic.where(b < 0, p * b - q * a, q * a - p * b)
        tie = (p / q > other) - (p / q < other)
        return builtin(native(2 * excess + tie, 0))


class Root(WideFloat):
    def floor(self) -> Any:
        return integer_root(self.operands[0])

    def is_whole(self) -> Any:
        return self.floor() ** 2 == self.operands[0]

    def nearest(self) -> Any:
        # Beyond this, the root of r * r + r may round to a float that ends in .5.
        if _magnitude(self.operands[0]) > _EXACT // 8:
            self.refuse()
        root = self.floor()
        return root + (self.operands[0] > root * root + root)


class Monotonic(WideFloat):
    """A function of one integer that only rises or only falls, such as a logarithm.

    Once it is rounded or compared it has few steps, and bisection finds where they are.
    """

    __slots__ = ("function",)

    def __init__(self, operand: Any, function: Callable[[int], float]) -> None:
        Opaque.__init__(self)
        self.operands, self.function = (operand,), function

    def advice(self) -> str:
        return "round or compare it at once, or use integers, as in // or n.bit_length()"

    def _stepped(self, outer: Callable[[float], int]) -> Any:
        def value(number: int) -> int:
            return int(outer(self.function(number)))

        (operand,) = self.operands
        low, high = bounds_of(operand)
        steps: list[Any] = []
        pending = [(low, high)]
        for start, stop in pending:
            if len(steps) > _MOST_STEPS or len(pending) > _MOST_STEPS * limits.ARGUMENT_BITS:
                refuse(
                    f"{self.describe()} rounds to more than {_MOST_STEPS} different values",
                    "use integers, as in round(x * 119 / 100) for round(x * 1.19)",
                )
            if (change := value(stop) - value(start)) and stop - start == 1:
                steps.append(change * (operand >= stop))
            elif change:
                pending += [(start, middle := (start + stop) // 2), (middle, stop)]
        least, most = sorted((value(low), value(high)))
        total: Any = sum(steps, value(low))
        return builtin(arithmetic.within(total, least, most)) if steps else least

    @unguarded
    def rounded(self, name: str) -> Any:
        return self._stepped(getattr(math if hasattr(math, name) else builtins, name))

    @unguarded
    def relate(self, native: Callable[[Any, Any], Any], other: Any) -> Any:
        if type(other) not in (int, float) or other != other:
            self.refuse()
        return builtin(native(self._stepped(lambda x: (x > other) - (x < other)), 0))


@unguarded
def _monotonic(native: Callable[..., Any], operands: Sequence[Any]) -> Any:
    """None, unless one operand varies and the function only rises or only falls with it."""
    varying = [at for at, x in enumerate(operands) if type(x) not in (int, float)]
    if len(varying) != 1 or not all(math.isfinite(x) for x in operands if type(x) is float):
        return None
    (place,), value = varying, operands[varying[0]]
    if native in _LOGARITHMS and not place and is_integer(value):
        status.require(choosing.holds(value > 0), ValueError("math domain error"))
    elif native not in _LINEAR and not (native is operator.truediv and not place):
        return None
    if not (is_integer(value) or type(value) is Monotonic):
        return None
    inner, operand = (
        (value.function, value.operands[0]) if type(value) is Monotonic else (int, value)
    )

    def function(number: int) -> float:
        return native(*operands[:place], inner(number), *operands[place + 1 :])  # type: ignore[no-any-return]

    try:
        function(bounds_of(operand)[0])
    except (ArithmeticError, ValueError) as error:
        raise status.deliberate(error) from None
    return Monotonic(operand, function)


def is_integer(value: Any) -> bool:
    if type(value) is Traced:
        return value.kind != "fixed" and not value.shape
    return type(value) in (int, bool)


def are_pythons(*operands: Any) -> bool:
    """Whether a float of these is Python's own, as it is wherever there is no fixed point."""
    is_fixed = any(type(value) is Traced and value.kind == "fixed" for value in operands)
    return (Traced in map(type, operands) and not (is_fixed and current().fraction_bits)) and all(
        type(value) is float or (choosing.is_small(value) and type(value) in (Traced, int, bool))
        for value in operands
    )


def gives_float(native: Any, a: Any, b: Any) -> bool:
    """For an operator on numbers."""
    is_reciprocal = native is operator.pow and is_integer(b) and bounds_of(b)[0] < 0
    # The compiler may yet prove that an encrypted exponent is not negative.
    is_reciprocal &= type(b) is int or current().checks
    has_float = native is operator.truediv or is_reciprocal or float in (type(a), type(b))
    return has_float and are_pythons(a, b)


def _too_wide(*operands: Any) -> Any:
    refuse(
        "this gives a float, and its integers have too many values for a table",
        f"use //, math.isqrt or n.bit_length(), or {to_fixed(*operands)}",
    )


@unguarded
def square_root(value: Any) -> Any:
    status.require(choosing.holds(value >= 0), ValueError("math domain error"))
    return Root(value)


@unguarded
def operate(native: Callable[..., Any], *operands: Any) -> Any:
    if choosing.fits_table(operands):
        return choosing.tabled(native, operands)
    is_quotient = native is operator.truediv and all(map(is_integer, operands))
    if not is_quotient and (result := _monotonic(native, operands)) is not None:
        return result
    for value in operands:
        if issubclass(type(value), WideFloat):
            value.refuse()
    a, b = operands[0], operands[-1]
    if native is operator.truediv and is_integer(a) and is_integer(b):
        status.require(choosing.holds(b != 0), ZeroDivisionError("division by zero"))
        return Quotient(a, b)
    is_root = native is operator.pow and type(b) is float and b == 0.5 and bounds_of(a)[0] >= 0
    return square_root(a) if is_root or native is math.sqrt else _too_wide(*operands)


@unguarded
def as_fixed(value: Any) -> Any:
    """A choice among floats, as it takes part in arithmetic on fixed point."""
    if type(value) is not Choice or not value.is_among(float, int):
        return value
    options, (low, high) = value.options, bounds_of(value.index)
    if not (current().fraction_bits and all(map(math.isfinite, options.values()))):
        return value
    filler = next(iter(options.values()))
    column = [options.get(at, filler) for at in range(low, high + 1)]
    return tables.read_among(column, value.index - low)
