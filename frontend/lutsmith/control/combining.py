"""Makes the one value that is any of several, given a way to choose among numbers.

Values of one form are joined part by part, into a copy: `(x, 1) if c else (y, 1)` is
`(select(c, x, y), 1)`. Containers of different sizes get an encrypted size. Values of different
forms, such as None and a number, become a `Choice`.
"""

import dataclasses
import enum
import itertools
import math
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from lutsmith.base.contents import attributes_of, base_of, contents_of, fill, lookup, slots_of
from lutsmith.base.locations import is_users
from lutsmith.base.numeric import NUMBERS
from lutsmith.control import journal
from lutsmith.ir.trace import current, refuse
from lutsmith.values import tables
from lutsmith.values.choices import Choice, are_characters, is_constant, key_of
from lutsmith.values.items import SIZED, Run, contents_for, is_variable, runs_of
from lutsmith.values.plain_arrays import PlainArray, memory_of
from lutsmith.values.text import Text, chosen_among, text_kind, text_of
from lutsmith.values.traced import Traced

Choose = Callable[[Sequence[Any]], Traced]
"""Picks among numbers, or among arrays of one shape."""

_NUMERIC = (*NUMBERS, Traced, np.ndarray)
_COMPARABLE = (*NUMBERS, str, bytes, range, frozenset)
# A choice among more strings than this, unless they are characters, is cheaper as text.
_MOST_STRINGS = 2**12


def has_own_operators(kind: type) -> bool:
    """Whether a subclass of a number or of text behaves in a way of its own."""
    return issubclass(kind, enum.Enum) or any(
        name.startswith("__") and name not in ("__new__", "__init__") and is_users(entry)
        for base in kind.__mro__
        for name, entry in vars(base).items()
    )


def _are_floats_encrypted(values: Sequence[Any]) -> bool:
    """Whether fixed point can hold those among the values. If not, they stay Python's floats."""
    floats = [value for value in values if type(value) is float]
    if not all(map(math.isfinite, floats)):
        return False
    has_fraction = any(type(value) is Traced and value.fraction_bits for value in values)
    return has_fraction or bool(current().fraction_bits) or all(map(float.is_integer, floats))


def are_numbers(values: Sequence[Any]) -> bool:
    """Whether one encrypted array can hold them."""
    kinds = set(map(type, values))
    return all(issubclass(k, (*NUMBERS, Traced)) and not has_own_operators(k) for k in kinds) and (
        float not in kinds or _are_floats_encrypted(values)
    )


def _is_record(value: Any) -> bool:
    """Whether it is a dataclass that compares by value. By identity, a copy would equal nothing."""
    kind = type(value)
    by_value = dataclasses.is_dataclass(kind) and lookup(kind, "__eq__") is not object.__eq__
    return by_value and attributes_of(value) is not None


def _form(value: Any) -> Any:
    """A key that is equal for values that can be joined, or None if this one cannot be."""
    kind = type(value)
    if kind in (Traced, int, bool, float):
        return "number", getattr(value, "shape", ())
    if issubclass(kind, _NUMERIC):
        return None if has_own_operators(kind) else ("number", getattr(value, "shape", ()))
    if kind in (Text, str, bytes):
        return "text", text_kind(value)
    if slots_of(value) and not kind.__module__.startswith("lutsmith."):
        return None
    if not issubclass(kind, SIZED):
        return (kind, frozenset(attributes_of(value) or ())) if _is_record(value) else None
    if attributes_of(value):
        return None  # Only its items would be joined, and not its attributes.
    if issubclass(kind, defaultdict):
        return kind, id(value.default_factory)
    return kind, value.maxlen if issubclass(kind, deque) else None


def parts(value: Any) -> Iterable[Any]:
    """The items or attributes that are joined when the value is."""
    if type(value) is Choice:
        return list(value.options.values())
    if issubclass(type(value), SIZED):
        return [slot for run in runs_of(value) for slot in run.slots]
    return [attributes_of(value)] if _is_record(value) else []


def is_same(a: Any, b: Any) -> bool:
    alike = type(a) is type(b) and issubclass(type(a), _COMPARABLE) and not is_variable(a)
    return a is b or (
        alike and not is_variable(b) and not is_users(lookup(type(a), "__eq__")) and bool(a == b)
    )


def combine(options: Sequence[Any], choose: Choose) -> Any:
    first = options[0]
    if all(is_same(first, option) for option in options[1:]):
        return first
    options = [option.value if type(option) is PlainArray else option for option in options]
    groups = _groups(options)
    if len(set(groups.values())) > 1 or Choice in map(type, options):
        return _combine_choices(options, groups, choose)
    if text_kind(options[0]):
        return chosen_among(list(map(text_of, options)), choose)
    if not issubclass(type(options[0]), _NUMERIC):
        return _combine_containers(options, choose)
    chosen = choose(options)
    if chosen.ndim:
        for option in options:
            chosen.storage.may_alias(memory_of(option))
    return chosen


def _alternatives(option: Any) -> dict[int, Any]:
    return option.options if type(option) is Choice else {0: option}


def _groups(options: Sequence[Any]) -> dict[int, Any]:
    """For each value that an option may be, by its id, a key that those which join share."""
    values = [value for option in options for value in _alternatives(option).values()]
    strings = [value for value in values if type(value) in (str, bytes)]
    joins_text = Text in map(type, values) or (
        len(strings) > _MOST_STRINGS and not are_characters(strings)
    )
    has_float_choice = any(
        float in map(type, option.options.values()) for option in options if type(option) is Choice
    )
    joins_floats = _are_floats_encrypted(values) and not has_float_choice
    places = current().settings.keeps_objects_at
    keeps_objects = bool(places) and current().locate() in places

    def key(value: Any) -> Any:
        kind = type(value)
        stays = (kind in (str, bytes) and not joins_text) or (kind is float and not joins_floats)
        stays |= keeps_objects and (
            issubclass(kind, list | dict | set | deque) or _is_record(value)
        )
        if not stays and (form := _form(value)):
            return form
        return key_of(value) if is_constant(value) else id(value)

    return {id(value): key(value) for value in values}


def _renumbered(option: Any, numbers: dict[int, int]) -> Any:
    """The option's index, under the numbers that its values have in the new choice."""
    if len(set(numbers.values())) == 1:
        return next(iter(numbers.values()))
    index = option.index.retyped("integer")
    if all(old == new for old, new in numbers.items()):
        return index
    low, high = index.node().interval
    table = [numbers.get(at, min(numbers.values())) for at in range(low, high + 1)]
    return tables.read_public(np.array([table]), np.zeros((), int), [index - low if low else index])


def _combine_choices(options: Sequence[Any], groups: dict[int, Any], choose: Choose) -> Any:
    # Each group's value in each option that has one. A choice may have several of a group.
    members: dict[Any, dict[int, list[tuple[int, Any]]]] = {}
    for place, option in enumerate(options):
        for at, value in _alternatives(option).items():
            members.setdefault(groups[id(value)], {}).setdefault(place, []).append((at, value))
    examples = {key: next(iter(found.values()))[0][1] for key, found in members.items()}
    if are_characters(examples.values()) and Text not in map(type, _all_values(members)):
        numbers = {key: ord(value) + 1 if value else 0 for key, value in examples.items()}
    else:
        order = sorted(examples, key=lambda key: examples[key] is not None)
        numbers = {key: number for number, key in enumerate(order)}

    def joined(found: dict[int, list[tuple[int, Any]]]) -> Any:
        own = {place: _one_of(options[place], dict(pairs)) for place, pairs in found.items()}
        filler = next(iter(own.values()))
        if all(is_same(filler, value) for value in own.values()):
            return filler
        current().has_open_guards = True
        return combine([own.get(place, filler) for place in range(len(options))], choose)

    values = {numbers[key]: joined(found) for key, found in members.items()}
    if len(values) == 1:
        return next(iter(values.values()))
    indices = [
        _renumbered(option, {at: numbers[groups[id(v)]] for at, v in _alternatives(option).items()})
        for option in options
    ]
    is_shared = all(is_same(indices[0], index) for index in indices)
    return Choice(indices[0] if is_shared else choose(indices), dict(sorted(values.items())))


def _all_values(members: dict[Any, dict[int, list[tuple[int, Any]]]]) -> Iterable[Any]:
    return (value for found in members.values() for pairs in found.values() for _, value in pairs)


def _one_of(option: Any, values: dict[int, Any]) -> Any:
    """The option, where it is one of these values of one form."""
    first = next(iter(values.values()))
    if all(is_same(first, value) for value in values.values()):
        return first
    if all(type(value) in (str, bytes) for value in values.values()):
        return text_of(Choice(option.index, values))
    low, high = option.index.node().interval
    index = option.index - low
    column = [values.get(at, first) for at in range(low, high + 1)]
    return combine(column, lambda numbers: tables.read_among(numbers, index))


def _aligned(runs: list[tuple[Run, ...]], is_dict: bool) -> list[list[Run]] | None:
    """With a run for each key, if all are plain, and the dicts agree on their order."""
    rows = []
    for own in runs:
        if not all(run.is_full or len(run.slots) == 1 for run in own):
            return None
        single = [
            Run((slot,), 1 if run.is_full else run.length) for run in own for slot in run.slots
        ]
        keys = [run.slots[0][0] if is_dict else run.slots[0] for run in single]
        if not all(map(is_constant, keys)) or len(set(keys)) < len(keys):
            return None
        rows.append(dict(zip(map(key_of, keys), single, strict=True)))
    order = list(dict.fromkeys(itertools.chain(*sorted(rows, key=len, reverse=True))))
    if is_dict and any([key for key in order if key in row] != list(row) for row in rows):
        return None
    return [[row.get(key, Run((), 0)) for key in order] for row in rows]


def _combine_runs(runs: Sequence[Run], choose: Choose) -> Run:
    if all(run is runs[0] for run in runs):
        return runs[0]
    longest = max(runs, key=lambda run: len(run.slots)).slots
    length = combine([run.length for run in runs], choose)
    current().has_open_guards |= type(length) is not int
    columns = zip(*(run.slots + longest[len(run.slots) :] for run in runs), strict=True)
    return Run(tuple(combine(column, choose) for column in columns), length)


def combine_contents(kind: type, containers: Sequence[Any], choose: Choose) -> Any:
    """As `contents_of` would give them. The containers may be such contents themselves."""
    runs: Any = list(map(runs_of, containers))
    has_keys, is_dict = issubclass(kind, dict | set | frozenset), issubclass(kind, dict)
    if has_keys and not any(map(is_variable, containers)):
        keys = [list(container) for container in map(_keys_of, containers)]
        if is_dict and all(_are_same_keys(keys[0], other) for other in keys):
            columns = zip(*([value for _, value in own[0].slots] for own in runs), strict=True)
            return dict(zip(keys[0], (combine(c, choose) for c in columns), strict=True))
        if not is_dict and all(set(other) == set(keys[0]) for other in keys):
            return keys[0]
    runs = (has_keys and _aligned(runs, is_dict)) or runs
    by_place = itertools.zip_longest(*runs, fillvalue=Run((), 0))
    size = max(len(_keys_of(container)) for container in containers)
    return contents_for(kind, [_combine_runs(column, choose) for column in by_place], size)


def _keys_of(container: Any) -> Any:
    return container if type(container) is frozenset else contents_of(container)


def _are_same_keys(a: list[Any], b: list[Any]) -> bool:
    return len(a) == len(b) and all(x is y or x == y for x, y in zip(a, b, strict=True))


def new_container(like: Any, contents: Any) -> Any:
    """Is made without its class's methods, since Python would run none here."""
    kind: Any = type(like)
    for immutable in (tuple, frozenset):
        if issubclass(kind, immutable):
            return immutable.__new__(kind, contents)
    result = base_of(like).__new__(kind)
    if isinstance(like, defaultdict):
        result.default_factory = like.default_factory
    if isinstance(like, deque):
        deque.__init__(result, (), like.maxlen)
    fill(result, contents)
    return journal.note_new(result)


def _combine_containers(options: Sequence[Any], choose: Choose) -> Any:
    first = options[0]
    if issubclass(type(first), SIZED):
        result = holder = new_container(first, combine_contents(type(first), options, choose))
        if isinstance(first, tuple | frozenset):
            return result
    else:
        result = object.__new__(type(first))
        holder, options = attributes_of(result), list(map(attributes_of, options))
        if holder is None:
            refuse(f"an encrypted value cannot choose a {type(first).__name__}", "use a dataclass")
        fill(holder, {key: combine([row[key] for row in options], choose) for key in options[0]})
    journal.may_alias(journal.note_new(holder), list(options))
    return result
