"""Makes a table of a function that cannot be traced, by calling it on every value of its arguments.

A trace that is refused starts again, with the functions that it was inside marked. Each call of one
then comes here, and becomes a table if the function is pure and its arguments have few values.
"""

import copy
import ctypes
import dataclasses
import itertools
import math
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np

from lutsmith.base import limits
from lutsmith.base.contents import attributes_of
from lutsmith.base.extension import Function
from lutsmith.ir.intervals import LARGEST
from lutsmith.ir.trace import current, refuse, unguarded
from lutsmith.rewriting.calling import data, reachable
from lutsmith.rewriting.calling.containment import is_self_contained, may_meet_dtypes
from lutsmith.types import Kind
from lutsmith.values import operands
from lutsmith.values.choices import Choice, is_constant
from lutsmith.values.items import SIZED, bounds_of, runs_of
from lutsmith.values.number_types import OF_NUMPY, OF_PYTHON, UNKNOWN, Types
from lutsmith.values.text import Text
from lutsmith.values.traced import Traced, builtin
from lutsmith.values.wrapping import wraps
from lutsmith.variable import choosing
from lutsmith.variable.choosing import NO_ENTRY, Raised

# For a function that can also be traced.
_OPTIONAL_SECONDS = 3

_Point = tuple[int, ...]
_Builder = Callable[[_Point], Any]


class _NoTableError(Exception):
    """The arguments are not all small, or the point stands for no value."""


class _Arguments:
    """The encrypted numbers inside some values, and how to make those values from plain ones."""

    def __init__(self, keeps_types: bool, if_unknown: Mapping[Kind, Types]) -> None:
        self._if_unknown = if_unknown
        """The type to give a number that may be built in or NumPy's."""
        self.has_unknown_type = False
        self._keeps_types = keeps_types
        """Otherwise an np.int64 is given as an int, which never wraps."""
        self.has_changed_a_type = False
        self.axes: list[Traced] = []
        self._places: dict[int, int] = {}

    def size(self) -> int:
        return math.prod(high - low + 1 for low, high in map(bounds_of, self.axes))

    def _number(self, value: Any) -> _Builder:
        if type(value) is not Traced:
            return lambda point: value
        if not choosing.is_small(value):
            raise _NoTableError
        place = self._places.setdefault(value.node().value_number, len(self.axes))
        self.axes[place:] = self.axes[place:] or [value]
        if self.size() > limits.TABULATED_ENTRIES:
            raise _NoTableError
        is_kept = self._keeps_types or wraps(value) or value.may_be_bool or value.is_builtin
        self.has_changed_a_type |= not is_kept
        types = value.types if is_kept else OF_PYTHON[value.kind]
        if types == UNKNOWN[value.kind]:
            types, self.has_unknown_type = self._if_unknown[value.kind], True
        convert, *others = types
        if others:
            raise _NoTableError
        return lambda point: convert(point[place])

    def _text(self, text: Text) -> _Builder:
        slots = [self._number(builtin(value)) for value in text.values]
        offset = int(text.holds_codes)

        def build(point: _Point) -> Any:
            symbols = [slot(point) + offset for slot in slots]
            if not all(own >> s & 1 for own, s in zip(text.alphabets, symbols, strict=True)):
                raise _NoTableError
            return text.kind().join(map(text.character, symbols))

        return build

    def _choice(self, choice: Choice) -> _Builder:
        index = self._number(builtin(choice.index))
        options = {at: self.builder(option) for at, option in choice.options.items()}

        def build(point: _Point) -> Any:
            if index(point) not in options:
                raise _NoTableError
            return options[index(point)](point)

        return build

    def _container(self, container: Any) -> _Builder:
        runs = [
            ([*map(self.builder, run.slots)], self._number(builtin(run.length)))
            for run in runs_of(container)
        ]
        return lambda point: type(container)(
            slot(point) for slots, length in runs for slot in slots[: length(point)]
        )

    def builder(self, value: Any) -> _Builder:
        kind = type(value)
        if is_constant(value):
            return lambda point: value
        if kind is Traced and value.ndim:
            elements = [self._number(value[at]) for at in np.ndindex(value.shape)]
            return lambda point: np.array([each(point) for each in elements]).reshape(value.shape)
        if kind is Traced:
            return self._number(value)
        if kind is Text:
            return self._text(value)
        if kind is Choice:
            return self._choice(value)
        if kind in SIZED and kind not in (set, frozenset):
            return self._container(value)
        if issubclass(kind, tuple) and hasattr(kind, "_fields"):
            items = self._container(tuple(value))
            return lambda point: tuple.__new__(kind, items(point))
        if not dataclasses.is_dataclass(kind) or (attributes := attributes_of(value)) is None:
            raise _NoTableError
        fields = self._container(attributes)

        def record(point: _Point) -> Any:
            result = object.__new__(kind)
            vars(result).update(fields(point))
            return result

        return record


class _OutOfTimeError(BaseException):
    pass


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    """Interrupts this thread, since the function may never end for some argument."""
    thread, lock = ctypes.c_ulong(threading.get_ident()), threading.Lock()
    is_over: list[bool] = []
    interrupt = ctypes.pythonapi.PyThreadState_SetAsyncExc

    def expire() -> None:
        with lock:
            if not is_over:
                interrupt(thread, ctypes.py_object(_OutOfTimeError))

    timer = threading.Timer(seconds, expire)
    timer.start()
    try:
        yield
    finally:
        with lock:
            is_over.append(True)
            timer.cancel()


def _results(function: Function, arguments: _Arguments, build: _Builder, is_whole: bool) -> Any:
    """`is_whole` says that this is the compiled function, whose caller sees no arguments change."""
    name, values = getattr(function, "__name__", "the function"), None
    state = reachable.State(function)

    def entry(point: _Point) -> Any:
        nonlocal values
        try:
            values = build(point)
        except _NoTableError:
            return NO_ENTRY
        args, kwargs = values
        try:
            result = function(*args, **kwargs)
        except (RecursionError, MemoryError):
            raise _NoTableError from None
        except Exception as error:
            return Raised(error.with_traceback(None))
        is_kept = is_whole or is_constant(args) or repr(values) == repr(build(point))
        is_huge = (
            type(result) is int and abs(result) >= LARGEST and current().settings.is_table_optional
        )
        if not is_kept or is_huge or isinstance(result, Iterator):
            raise _NoTableError
        return result

    domains = (range(low, high + 1) for low, high in map(bounds_of, arguments.axes))
    is_optional = current().settings.is_table_optional
    seconds = _OPTIONAL_SECONDS if is_optional else limits.TABULATING_SECONDS
    try:
        with _time_limit(seconds), np.errstate(all="ignore"):
            entries = map(entry, itertools.product(*domains))
            results = [next(entries)]
            if is_optional and state.has_changed():
                raise _NoTableError
            results += entries
    except _OutOfTimeError:
        if is_optional:
            raise _NoTableError from None
        refuse(
            f"{name} cannot be traced, and a table of it took over {limits.TABULATING_SECONDS}"
            f" seconds, up to the arguments {values and values[0]!r:.200}",
            "give max_iterations, or narrower types that leave out arguments where it never ends",
        )
    if state.has_changed():
        refuse(
            f"{name} cannot be traced, and it changes something outside itself",
            "make it pure, so that it can become a table",
        )
    return results


@unguarded
def _tabulated(function: Function, args: Any, kwargs: Any) -> Any:
    keeps_types, is_whole = may_meet_dtypes(function, args, kwargs), not current().has_called
    arguments = _Arguments(keeps_types, OF_PYTHON)
    build = arguments.builder((tuple(args), kwargs))
    if not (arguments.axes and is_self_contained(function)):
        raise _NoTableError
    results = _results(function, arguments, build, is_whole)
    is_unsure = arguments.has_changed_a_type
    if arguments.has_unknown_type:
        other = _Arguments(keeps_types, OF_NUMPY)
        again = _results(function, other, other.builder((tuple(args), kwargs)), is_whole)
        is_unsure |= list(map(type, results)) != list(map(type, again))
        results = list(map(_agreed, results, again))
    if not _have_one_type([result for result in results if type(result) is np.ndarray]):
        raise _NoTableError
    results = [result if is_constant(result) else _own_copy(result) for result in results]
    result = choosing.from_table(arguments.axes, results)
    is_number = type(result) is Traced and result.is_builtin
    return result.typed(UNKNOWN[result.kind]) if is_unsure and is_number else result


def _agreed(a: Any, b: Any) -> Any:
    """The result for an int and for an np.int64, if that makes no difference but to its type."""
    if type(a) is type(b) is Raised and type(a.error) is type(b.error):
        return a
    if a is b or (is_constant(a) and np.array_equal(a, b)) or repr(a) == repr(b):
        return a
    raise _NoTableError


def _have_one_type(arrays: list[Any]) -> bool:
    are_numbers = current().fraction_bits or all(map(operands.is_whole, arrays))
    return bool(are_numbers) and len({array.shape for array in arrays}) <= 1


def _own_copy(result: Any) -> Any:
    return copy.deepcopy(result) if type(result) in SIZED and data.is_plain(result) else result


def call(function: Function, rewritten: Function, /, *args: Any, **kwargs: Any) -> Any:
    try:
        return _tabulated(function, args, kwargs)
    except _NoTableError:
        pass
    return rewritten(*args, **kwargs)
