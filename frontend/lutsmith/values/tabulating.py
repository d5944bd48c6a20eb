"""Makes a Python function into a table, by calling it on every value of its arguments.

Each argument is an axis: `math.gcd(a, b)` on two nibbles has 16 by 16 entries. An argument that is
not rounded yet (see ir/reals) is counted in steps, and the error that this causes is bounded from
the slope of the entries. If that is too large, the table is filled again with finer steps.
"""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from lutsmith.base import limits
from lutsmith.base.numeric import NUMBERS, Array, exact_array
from lutsmith.errors import CompileError
from lutsmith.ir.graph import Node
from lutsmith.ir.intervals import LARGEST
from lutsmith.ir.reals import compositions, floors, real_nodes, table_errors
from lutsmith.ir.reals.bounds import Origin, power_of_two
from lutsmith.ir.reals.table_errors import ErrorBound
from lutsmith.ir.trace import current, refuse
from lutsmith.values import checks
from lutsmith.values.arithmetic import in_steps
from lutsmith.values.operands import (
    Operand,
    constant,
    is_real,
    kind_of,
    traced,
    use_fixed,
)
from lutsmith.values.tables import check_entries, lookup
from lutsmith.values.traced import Traced

# A table grows up to this size to tell real arguments apart, which takes seconds to fill.
_MOST_FINE_ENTRIES = 2**20
# Coarser than what a comparison resolves, so that a guard keeps an argument in a function's domain.
_FINEST_STEP = 4 * floors.RESOLUTION

# A table of a steep function may grow this many times further, to keep its error small.
_MOST_GROWTH = 4
# Steps are powers of two, so an axis needs spare room lest its ends round it to a coarser one.
_SPARE_ROOM = Fraction(3, 2)
# More messages than this, for one class of exception, are taken to quote the arguments.
_MOST_MESSAGES = 4


@dataclass(frozen=True)
class _Axis:
    """How one argument indexes the table."""

    index: Traced
    meaning: Callable[[int], Any]
    """The number that an index stands for."""
    is_rounded: bool = False

    def numbers(self) -> list[Any]:
        low, high = self.index.node().interval
        return list(map(self.meaning, range(low, high + 1)))


def _evaluate(function: Callable[..., Any], point: tuple[Any, ...]) -> Any:
    """The function's number at the point, or its exception, or why else there is none."""
    try:
        result = function(*point)
    except CompileError:
        raise
    except Exception as error:
        return error.with_traceback(None)
    if type(result) is not int:
        if isinstance(result, np.ndarray | np.generic) and not result.ndim:
            result = result.item()
        if isinstance(result, Traced):
            refuse(
                "a tabulated function uses an encrypted value that is not one of its arguments",
                "pass that value too, with ls.multivariate",
            )
        if not isinstance(result, NUMBERS):
            return f"returns a {type(result).__name__}, not a number"
    if abs(result) < LARGEST:
        return result
    return f"is {result}" if isinstance(result, float) else f"exceeds {limits.VALUE_BITS} bits"


def _span(value: Traced) -> int:
    low, high = value.node().interval
    return high - low + 1


def _real_axis(value: Traced, room: Fraction, finest: Fraction) -> _Axis:
    """The axis may be `room` times as long as the value's fraction would make it.

    If that allows, the tables for `f(x * 0.3 + 1)` and `f(1 + exp(x))` have one entry for each x,
    and nothing is rounded.
    """
    node, one, most = value.node(), 2**value.fraction_bits, _span(value) * room
    real, (source, factor, offset) = node.as_real(), real_nodes.as_affine(node)
    low, high, gap = (float(end / one) for end in (*real.bounds, real.gap))

    def guarded(number: float) -> float:
        """Keeps an entry's argument within the guards, outside which the function may fail."""
        return min(max(number or gap, low), high)

    index, step = Traced.of(source, value.shape, "fixed"), source.as_real().unit
    if is_rounded := not step or _span(index) / step > most:
        only = compositions.only_source(node)
        if only and _span(index := Traced.of(only, value.shape)) <= most:
            first, last = index.node().interval
            numbers = (compositions.values_at(node, range(first, last + 1)) / one).tolist()
            return _Axis(index, lambda integer: guarded(numbers[integer - first]))
        index, factor, offset = value, Fraction(1), Fraction(0)
        step = max(1 / power_of_two(room), finest)
    assert step
    (p, q), (r, s) = (step * factor / one).as_integer_ratio(), (offset / one).as_integer_ratio()
    index = in_steps(index, step, carries_error=True)
    return _Axis(index, lambda steps: guarded((steps * p * s + r * q) / (q * s)), is_rounded)


def _axis(value: Operand) -> _Axis:
    """Float constants are numbered, not rounded, since the function could magnify that."""
    if not isinstance(value, Traced) and kind_of(value) == "fixed":
        floats, numbers = np.unique(value, return_inverse=True)
        return _Axis(constant(numbers.reshape(value.shape)), floats.tolist().__getitem__)
    value = traced(value)
    if value.kind == "fixed":
        return _Axis(value, lambda index: math.ldexp(index, -value.fraction_bits))
    return _Axis(value, bool if value.kind == "boolean" else int)


def _entry_count(axes: Sequence[_Axis]) -> int:
    return math.prod(_span(axis.index) for axis in axes if axis.index.size)


def _axes(operands: Sequence[Operand], most_entries: int, finest: Fraction) -> list[_Axis]:
    axes = list(map(_axis, operands))
    real = [place for place, axis in enumerate(axes) if is_real(axis.index)]
    for done, place in enumerate(real):
        share = (most_entries / _entry_count(axes)) ** (1 / (len(real) - done))
        axes[place] = _real_axis(axes[place].index, Fraction(max(share, 1)), finest)
    return axes


def _index_errors(axis: _Axis, operand: Operand) -> Array:
    """For each index, by how many indices the argument may differ from the number it stands for."""
    errors = np.full(_span(axis.index), float(floors.COUNT_ERROR) * axis.is_rounded)
    if isinstance(operand, Traced) and errors.size > 1:
        inherited = operand.node().as_real().table_error
        if inherited.absolute:
            units = np.ldexp(axis.numbers(), operand.fraction_bits)
            spacing = np.abs(np.gradient(units))
            errors += inherited.at(units) / np.where(spacing > 0, spacing, np.inf)
    return errors


@dataclass(frozen=True)
class _Table:
    axes: list[_Axis]
    entries: Array
    fraction_bits: int
    error: ErrorBound
    attributes: dict[str, Any]
    raised: dict[int, Exception]
    """By the entry's place."""


def _fill(function: Callable[..., Any], operands: Sequence[Operand], axes: list[_Axis]) -> _Table:
    name = getattr(function, "__name__", "the function")
    check_entries(_entry_count(axes), f"narrow the arguments of {name}, as with ls.assume or >>")
    domains = [axis.numbers() for axis in axes]
    sizes = list(map(len, domains))
    with np.errstate(all="ignore"):
        results = [_evaluate(function, point) for point in itertools.product(*domains)]

    raised = {at: result for at, result in enumerate(results) if isinstance(result, Exception)}
    if current().checks:
        filler = next((result for result in results if isinstance(result, NUMBERS)), 0)
        results = [filler if at in raised else result for at, result in enumerate(results)]
    else:
        current().needs_proof |= bool(raised)
        for at, error in raised.items():
            results[at] = f"raises {type(error).__name__}: {error}"
        raised = {}
    undefined = [entry for entry, result in enumerate(results) if type(result) is str]
    attributes = {}
    if undefined:
        # Report the failure next to the defined entries: log(0) says more than log(-128).
        entry = undefined[-1] if undefined[0] == 0 else undefined[0]
        indices = np.unravel_index(entry, sizes)
        point = (domain[int(i)] for domain, i in zip(domains, indices, strict=True))
        reason = f"{name}({', '.join(map(str, point))}) {results[entry]}"
        attributes = {"undefined": np.array(undefined), "reason": reason}
        filler = next((result for result in results if type(result) is not str), 0)
        results = [filler if type(result) is str else result for result in results]

    values = exact_array(results)
    fractions = [value.fraction_bits for value in operands if isinstance(value, Traced)]
    bits = max(fractions, default=0) if kind_of(values) == "fixed" else 0
    if values.dtype.kind == "f" and not bits and np.any(values != np.floor(values)):
        advice = use_fixed(*(axis.index for axis in axes))
        refuse(f"{name} gives floats, but its arguments are integers", advice)

    errors, found = list(map(_index_errors, axes, operands)), table_errors.EXACT
    if any(map(np.any, errors)):
        units = np.ldexp(values.astype(float), bits)
        units[[*undefined, *raised]] = np.nan
        found = table_errors.of_table(units.reshape(sizes), errors)
    return _Table(axes, values.reshape(1, *sizes), bits, found, attributes, raised)


def _finer_axes(table: _Table, operands: Sequence[Operand]) -> list[_Axis] | None:
    """Finer axes, if the table's error is too large and it may grow enough to mend that."""
    rounded = sum(axis.is_rounded for axis in table.axes)
    if not (rounded and floors.MOST_TABLE_ERROR < table.error.absolute < LARGEST):
        return None
    finer = 1 / power_of_two(floors.MOST_TABLE_ERROR / Fraction(table.error.absolute))
    before = _entry_count(table.axes)
    most = math.ceil(before * (finer * _SPARE_ROOM) ** rounded)
    allowed = min(max(_MOST_FINE_ENTRIES, _MOST_GROWTH * before), limits.TABLE_ENTRIES)
    fits = before * finer**rounded <= allowed
    return _axes(operands, most, _FINEST_STEP / finer) if fits else None


def raise_where(
    raised: dict[int, Exception], sizes: Sequence[int], nodes: Sequence[Node], starts: list[int]
) -> None:
    """Raises what a table's function did at the entry that is read. `starts` are its origins."""
    for kind in dict.fromkeys(map(type, raised.values())):
        errors = {at: error for at, error in raised.items() if type(error) is kind}
        messages = dict.fromkeys(repr(error.args) for error in errors.values())
        for message in messages if len(messages) <= _MOST_MESSAGES else [None]:
            places = [at for at, error in errors.items() if message in (None, repr(error.args))]
            table = np.zeros(math.prod(sizes), np.int64)
            table[places] = 1
            flags = lookup(
                nodes, table.reshape(1, *sizes), 0, Origin.FUNCTION, starts, table_errors.EXACT
            )
            error = errors[places[0]]
            error.args = error.args if message else ()
            checks.RAISE_IF.call(Traced.of(flags, (flags.size,), "boolean").any(), error)


def tabulate(function: Callable[..., Any], operands: Sequence[Operand]) -> Traced:
    """Applies a Python function of scalars, by calling it on every value they may have."""
    axes = _axes(operands, _MOST_FINE_ENTRIES, _FINEST_STEP)
    shape = np.broadcast_shapes(*(axis.index.shape for axis in axes))
    if not math.prod(shape):
        return axes[0].index.arranged(np.zeros(shape, np.int64))
    table = _fill(function, operands, axes)
    if finer := _finer_axes(table, operands):
        table = _fill(function, operands, finer)
    nodes = [axis.index.node(shape) for axis in table.axes]
    starts = [axis.index.node().interval[0] for axis in table.axes]
    bits = table.fraction_bits
    raise_where(table.raised, table.entries.shape[1:], nodes, starts)
    node = lookup(
        nodes, table.entries, bits, Origin.FUNCTION, starts, table.error, **table.attributes
    )
    return Traced.of(node, shape, kind_of(table.entries), bits)
