"""`range`, where a bound or the step may be encrypted."""

from collections.abc import Iterator
from typing import Any

from lutsmith.arrays.windows import difference
from lutsmith.base import limits
from lutsmith.base.extension import Function
from lutsmith.control import status
from lutsmith.control.branching import all_of
from lutsmith.ir.trace import current, refuse, unguarded
from lutsmith.rewriting.calling import native_code
from lutsmith.rewriting.language import recursion
from lutsmith.rewriting.language.iteration import Step, Stepped
from lutsmith.values import arithmetic
from lutsmith.values.choices import Choice
from lutsmith.values.items import bounds_of, check_capacity
from lutsmith.values.operands import traced
from lutsmith.values.traced import Traced, builtin
from lutsmith.variable import slices
from lutsmith.variable.choosing import each_option, holds


class Range(Stepped):
    __slots__ = ("start", "step", "stop")

    def __init__(self, start: Any, stop: Any, step: Any) -> None:
        super().__init__()
        self.start, self.stop, self.step = start, stop, step
        current().has_open_guards = True

    def examples(self) -> list[Any]:
        return [range(0)]

    def describe(self) -> str:
        return "a range with encrypted bounds"

    def advice(self) -> str:
        return "make a list of it first"

    @unguarded
    def _sign(self) -> int:
        low, high = bounds_of(self.step)
        if low < 0 < high:
            refuse("the step of this range may have either sign", "test its sign with if")
        return 1 if high > 0 else -1

    @unguarded
    def length(self) -> Any:
        sign = self._sign()
        distance = (self.stop - self.start) * sign
        if (width := difference(traced(self.stop).node(), traced(self.start).node())) is not None:
            distance = width * sign
        stride = slices.larger(self.step * sign, 1)
        count = (
            distance if type(stride) is int and stride == 1 else (distance + stride - 1) // stride
        )
        return slices.simplest(slices.larger(count, 0))

    @unguarded
    def _most_turns(self) -> int:
        """Past the limit on unbounded loops, `max_iterations` bounds it."""
        most, allowed = bounds_of(self.length())[1], current().settings.max_iterations
        if allowed is not None and most > max(allowed, limits.UNBOUNDED_ITERATIONS):
            status.require(holds(self.length() <= allowed), recursion.exceeded(allowed))
            return allowed
        check_capacity(most)
        return most

    def steps(self) -> Iterator[Step]:
        """If the start varies little, the loop is over plain numbers, which index for free."""
        most, sign = self._most_turns(), self._sign()
        first, last = bounds_of(self.start)[sign < 0], bounds_of(self.stop)[sign > 0]
        if (
            type(self.start) is Traced
            and type(self.step) is int
            and self.step == sign
            and len(numbers := range(first, last, sign)) <= most + most // 4
        ):
            return (self._at_number(number, sign) for number in numbers)
        least = bounds_of(self.length())[0]
        return (self._at_turn(turn, sign, least) for turn in range(most))

    @unguarded
    def _is_before_stop(self, number: Any, sign: int) -> Any:
        return holds(number < self.stop if sign > 0 else number > self.stop)

    @unguarded
    def _at_number(self, number: int, sign: int) -> Step:
        has_started = holds(self.start <= number if sign > 0 else self.start >= number)
        return Step(all_of(has_started, self._is_before_stop(number, sign)), number, False)

    @unguarded
    def _at_turn(self, turn: int, sign: int, least: int) -> Step:
        number = builtin(self.start + turn * self.step) if turn else self.start
        return Step(turn < least or self._is_before_stop(number, sign), number)

    @unguarded
    def reversed(self) -> "Range":
        sign = self._sign()
        is_unit = type(self.step) is int and self.step == sign
        last = self.stop - sign if is_unit else self.start + (self.length() - 1) * self.step
        return Range(builtin(last), builtin(self.start - sign), -self.step)

    @unguarded
    def contains(self, number: Any) -> Any:
        sign = self._sign()
        offset = (number - self.start) * sign
        is_inside = (offset >= 0) & ((self.stop - number) * sign > 0)
        stride = slices.larger(self.step * sign, 1)
        return builtin(is_inside & arithmetic.equal(offset % stride, 0))


def _range(*bounds: Any) -> Any:
    for place, bound in enumerate(bounds):
        if type(bound) is Choice:
            number = each_option(bound, slices.whole)
            return _range(*bounds[:place], number, *bounds[place + 1 :])
    if Traced not in map(type, bounds) or not 1 <= len(bounds) <= 3:
        return native_code.run(range, *bounds)
    start, stop, step = unguarded(_parts)(bounds)
    if Traced not in map(type, (start, stop, step)):
        return range(start, stop, step)
    status.require(holds(step != 0), ValueError("range() arg 3 must not be zero"))
    return Range(start, stop, step)


def _parts(bounds: tuple[Any, ...]) -> list[Any]:
    numbers = list(map(slices.whole, bounds))
    return [0, *numbers, 1] if len(numbers) == 1 else [*numbers, 1][:3]


SUBSTITUTES: dict[Any, Function] = {range: _range}
