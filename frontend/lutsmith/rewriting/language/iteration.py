"""Iterates on the program's behalf.

Advancing an iterator cannot be undone. So under an encrypted condition only a new iterator may
advance, with one exception: a loop that an encrypted `break` may have ended runs on to its end,
and each further step is under a condition. Its iterator's position is then *uncertain*, and only
that loop may use it again.

A collection whose size is encrypted is walked in *steps*, each with the condition that its item is
there. An iterator gives such an item as a `Maybe`, which only the consumers of steps can take.
"""

import itertools
import operator
from collections.abc import Iterable, Iterator, Sequence
from types import GeneratorType
from typing import Any, NamedTuple, NoReturn

import numpy as np

from lutsmith.base import limits
from lutsmith.base.contents import lookup
from lutsmith.base.extension import ExtensionPoint
from lutsmith.control import effects, journal, status
from lutsmith.control.branching import Condition, all_of, any_of
from lutsmith.ir.trace import current, refuse, unguarded
from lutsmith.rewriting.calling import calls, native_code
from lutsmith.strings import layout, methods
from lutsmith.values.choices import Choice
from lutsmith.values.items import Items, Run, bounds_of, is_variable, items_in, runs_of
from lutsmith.values.opaque import Maybe, Opaque
from lutsmith.values.plain_arrays import PlainArray
from lutsmith.values.text import Text, text_kind, text_of
from lutsmith.values.traced import Traced
from lutsmith.variable import floats, sequences
from lutsmith.variable.choosing import each_option, holds

COLLECTIONS = frozenset(
    {list, tuple, range, str, bytes, dict, set, frozenset, np.ndarray, Traced, PlainArray, Text}
)
"""Iterating over one of these runs none of the program's code, and changes nothing."""


def _by_index(sequence: Any) -> Iterator[Any]:
    for index in itertools.count():
        try:
            with status.Handler(lambda: (IndexError, StopIteration)):
                item = calls.callee(lookup(type(sequence), "__getitem__"))(sequence, index)
        except (IndexError, StopIteration):
            return
        yield item


def iterator_of(value: Any) -> Any:
    """`iter(value)`."""
    if method := calls.own_method(value, "__iter__"):
        return method(value)
    if has_own_steps(value):
        return as_iterator(steps(value))
    if calls.own_method(value, "__getitem__") and not hasattr(type(value), "__iter__"):
        return journal.note_new(_by_index(value))
    return native_code.run_checked(iter, native_code.check_outermost(value))


def length_of(value: Any, /) -> Any:
    """`len(value)`."""
    kind = type(value)
    if kind is Text or kind is Choice:
        is_text = kind is Text or text_kind(value)
        return methods.call("__len__", value) if is_text else each_option(value, length_of)
    if issubclass(kind, Stepped):
        return value.length()
    if not (method := calls.own_method(value, "__len__")):
        if is_variable(value):
            return sequences.length_of(value)
        if kind in COLLECTIONS:
            return len(value)
        return int(native_code.run_checked(len, native_code.check_outermost(value)))
    if type(length := method(value)) is Traced:
        status.require(holds(length >= 0), ValueError("__len__() should return >= 0"))
        return length
    length = native_code.run(operator.index, length)
    if length < 0:
        raise ValueError("__len__() should return >= 0")
    return length


class CheckedIterator:
    """One consumer's handle on an iterator. Only a handle that is itself uncertain may go on."""

    __slots__ = ("_checks_items", "_is_native", "_is_own", "_source")

    def __init__(self, source: Any, checks_items: bool = False) -> None:
        self._source, self._checks_items = source, checks_items
        self._is_own = id(source) not in current().uncertain_iterators
        self._is_native = not calls.own_method(source, "__next__")

    def __iter__(self) -> "CheckedIterator":
        return self

    def __next__(self) -> Any:
        if type(item := self.next_or_maybe()) in (Maybe, Items):
            item.refuse()
        return native_code.check(item) if self._checks_items else item

    def next_or_maybe(self) -> Any:
        trace = current()
        if self._is_own and trace.sides and effects.is_only_older_than_remainder(self._source):
            self._is_own = False
            effects.make_position_uncertain(self)
        if not self._is_native:
            with status.Handler(lambda: StopIteration, counts=False):
                return self._run_method()
        uncertain = trace.uncertain_iterators
        if (trace.sides or uncertain) and id(self) not in uncertain:
            effects.will_advance(self._source)
        return next(self._source)

    def _run_method(self) -> Any:
        """Its attributes are journaled, until its position is uncertain and none may be read."""
        source, uncertain = self._source, current().uncertain_iterators
        method = calls.callee(lookup(type(source), "__next__"))
        if id(self) not in uncertain:
            effects.check_position_known(source)
            return method(source)
        uncertain.pop(id(source), None)
        try:
            return method(journal.note_new_instance(source))
        finally:
            uncertain[id(source)] = source


class _Iterable:
    def __init__(self, value: Any, checks_items: bool) -> None:
        self._value, self._checks_items = value, checks_items

    def __iter__(self) -> CheckedIterator:
        return CheckedIterator(iterator_of(self._value), self._checks_items)

    def __len__(self) -> int:
        """`list` and its like ask for this, and the program's own `__len__` may notice."""
        return operator.index(length_of(self._value))


def iterable(value: Any) -> Iterable[Any]:
    """What to iterate over in place of the value."""
    is_plain = type(value) in COLLECTIONS and not has_own_steps(value)
    return value if is_plain else _Iterable(value, False)


def checked_items(value: Any) -> Iterable[Any]:
    """As `iterable`, for compiled code that goes on to hash, compare or unpack the items."""
    if type(value) in COLLECTIONS and not has_own_steps(value):
        return native_code.check(value)  # type: ignore[no-any-return]
    return _Iterable(value, True)


class Step(NamedTuple):
    is_there: Condition
    item: Any
    is_in_place: bool = True
    """Whether no gap is around it: all earlier items are there if it is, and else no later one."""


class Stepped(Opaque):
    """A stand-in for a collection that is no container, such as a range."""

    __slots__ = ()

    def steps(self) -> Iterator[Step]:
        raise NotImplementedError

    def length(self) -> Any:
        raise NotImplementedError


LISTED = ExtensionPoint()
"""`list(value)`; see collecting.py."""


def has_own_steps(value: Any) -> bool:
    """Whether Python itself could not iterate over it."""
    kind = type(value)
    if kind is Text:
        return value.kind is str or value.least < value.capacity
    return kind is Choice or issubclass(kind, Stepped) or is_variable(value)


def may_vary(value: Any) -> bool:
    """Whether it may give an item that is there only under a condition."""
    return has_own_steps(value) or type(value) is GeneratorType


def steps_of_runs(runs: Sequence[Run]) -> Iterator[Step]:
    for number, run in enumerate(runs):
        for is_there, item in sequences.entries_of([run]):
            yield Step(is_there, item, len(runs) == 1 or (not number and is_there is True))


def _refuse_change() -> NoReturn:
    refuse("this loop changes the list that it is over", "loop over a copy of it, or over indices")


def while_unchanged(container: Any, source: Iterable[Any]) -> Iterator[Any]:
    """For what was taken from the container beforehand, where Python would read it as it goes."""
    contents = items_in(container)
    for item in source:
        if items_in(container) is not contents:
            _refuse_change()
        yield item


def steps_of_list(items: list[Any], closes_gaps: bool = False) -> Iterator[Step]:
    """As Python does, it reads the list as that is at each step."""
    place = 0
    while True:
        while (contents := items_in(items)) is None:
            if place >= list.__len__(items):
                return
            yield Step(True, list.__getitem__(items, place))
            place += 1
        runs = (sequences.dense(items),) if place or closes_gaps else contents.runs
        for step in itertools.islice(steps_of_runs(runs), place, None):
            yield step
            place += 1
            if items_in(items) is not contents:
                break
        else:
            return
        if (len(runs) > 1 and not step.is_in_place) or place > limits.UNBOUNDED_ITERATIONS:
            _refuse_change()


def _steps_of_text(text: Text) -> Iterator[Step]:
    is_dense = len(layout.runs(text)) == 1
    return (Step(there, x, is_dense) for there, x in layout.entries_of(text) if there is not False)


def _steps_of_container(container: Any, in_any_order: bool) -> Iterator[Step]:
    runs = runs_of(container)
    if isinstance(container, dict):
        runs = tuple(Run(tuple(key for key, _ in run.slots), run.length) for run in runs)
    elif isinstance(container, set | frozenset) and not in_any_order:
        runs = _in_pythons_order(runs)
    return steps_of_runs(runs)


@unguarded
def _in_pythons_order(runs: tuple[Run, ...]) -> tuple[Run, ...]:
    """Text is hashed at random, so any order is Python's. Up to 7, integers come out rising."""
    entries = list(sequences.entries_of(runs))
    if all(text_kind(item) for _, item in entries):
        return runs
    are_integers = all(floats.is_integer(item) for _, item in entries)
    if not are_integers or any(end & ~7 for _, item in entries for end in bounds_of(item)):
        refuse(
            "the order of this set's items depends on how Python stores them",
            "loop over sorted(items), or use list(dict.fromkeys(items)) to drop repeats",
        )
    found = ([all_of(there, holds(item == n)) for there, item in entries] for n in range(8))
    return tuple(sequences.runs_for([(any_of(*flags), n) for n, flags in enumerate(found)]))


def steps_of_items(items: Iterable[Any]) -> Iterator[Step]:
    """Of what an iterator gives."""
    are_certain = are_in_place = True
    for item in items:
        if type(item) is Items:
            item.refuse()
        step = Step(*item.claim(), item.is_in_place) if type(item) is Maybe else Step(True, item)
        if step.is_there is False:
            continue
        are_in_place &= are_certain if step.is_there is True else step.is_in_place
        are_certain &= step.is_there is True
        yield step if are_certain else step._replace(is_in_place=are_in_place)


class _WithMaybes(CheckedIterator):
    __slots__ = ()
    __next__ = CheckedIterator.next_or_maybe


def steps_of_iterator(iterator: Any) -> Iterator[Step]:
    return steps_of_items(_WithMaybes(iterator))


def steps(value: Any, in_any_order: bool = False) -> Iterator[Step]:
    kind = type(value)
    if kind is range or (kind is tuple and not is_variable(value)):
        return (Step(True, item) for item in value)
    if kind is Choice:
        is_text = text_kind(value)
        return steps(unguarded(text_of)(value) if is_text else each_option(value, LISTED.call))
    if kind is Text:
        return _steps_of_text(value)
    if issubclass(kind, Stepped):
        return value.steps()  # type: ignore[no-any-return]
    if not calls.own_method(value, "__iter__"):
        if issubclass(kind, list):
            return steps_of_list(value)
        if is_variable(value):
            return _steps_of_container(value, in_any_order)
    return steps_of_iterator(iterator_of(value))


def as_item(step: Step) -> Any:
    return step.item if step.is_there is True else Maybe(*step)


def as_iterator(source: Iterator[Step]) -> Iterator[Any]:
    """One for the program itself to hold."""
    return journal.note_new(as_item(step) for step in source if step.is_there is not False)
