"""Dicts and sets whose keys, or whose sizes, are encrypted.

Such a container holds its entries in the order that they were added, each with the condition that
it is there. A key is looked for by comparing it with every entry's, and at most one is equal.
"""

import collections
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from lutsmith.arrays import indexing
from lutsmith.base.contents import contents_of, lookup
from lutsmith.control import branching, journal, status
from lutsmith.control.branching import Condition, all_of, any_of, choose, negated
from lutsmith.ir.trace import current, unguarded
from lutsmith.rewriting.calling import calls, data, native_code
from lutsmith.rewriting.language import collecting, iteration, logic
from lutsmith.rewriting.language.comparisons import matches, relate
from lutsmith.rewriting.language.iteration import Step, Stepped
from lutsmith.rewriting.language.lists import refill
from lutsmith.rewriting.language.positions import position_among
from lutsmith.values import tabulating
from lutsmith.values.choices import Choice, is_constant
from lutsmith.values.items import Run, is_variable, items_in, runs_of
from lutsmith.values.stand_ins import StandIn
from lutsmith.values.text import Text
from lutsmith.values.traced import Traced, builtin
from lutsmith.variable import choosing, floats, sequences


def is_secret(key: Any) -> bool:
    kind = type(key)
    if kind in (int, str):
        return False
    return (
        kind in (Traced, Text, Choice)
        or (kind is not slice and data.holds_encrypted(key))
        or (kind is slice and data.holds_encrypted(key.start, key.stop, key.step))
    )


def _check_hashable(key: Any) -> None:
    is_mutable = not issubclass(type(key), StandIn) and type(key).__hash__ is None
    if is_mutable or (type(key) is Traced and key.ndim):
        raise TypeError(f"unhashable type: {type(key).__name__!r}")


def _entries(container: Any) -> list[sequences.Entry]:
    return list(sequences.entries_of(runs_of(container)))


def _match(is_there: Condition, known: Any, key: Any) -> Condition:
    if data.is_data(known, key) and Choice not in (type(known), type(key)):
        return all_of(is_there, logic.truth(matches(known, key)))
    return logic.truth(choose(is_there, lambda: logic.boolean(matches(known, key)), lambda: False))


def _matching(container: Any, key: Any) -> tuple[list[sequences.Entry], list[Condition]]:
    """The entries, and whether each is there and has the key."""
    _check_hashable(key)
    entries, is_dict = _entries(container), isinstance(container, dict)
    return entries, [_match(there, x[0] if is_dict else x, key) for there, x in entries]


def _find(mapping: Any, key: Any) -> tuple[Condition, Any]:
    """Whether it has the key, and a function that then gives the value."""
    if is_variable(mapping):
        entries, hits = _matching(mapping, key)
        found = [(hit, x[1]) for hit, (_, x) in zip(hits, entries, strict=True) if hit is not False]
        return any_of(*hits), lambda: sequences.at_end(found)
    contents = contents_of(mapping) if isinstance(mapping, dict) else dict(mapping)
    position = position_among(list(contents), key, matches)
    values = list(contents.values())

    def value() -> Any:
        if type(position) is int:
            return values[position]
        return unguarded(indexing.read_sequence)(values, [position])[0]

    return logic.truth(relate("__lt__", position, len(contents))), value


@unguarded
def _read_if_proven(mapping: Mapping[Any, Any], key: Any) -> Any:
    """Leaves it to the compiler to prove that the key is there; see values/checks.py."""
    places = {known: place for place, known in enumerate(mapping)}

    def find(*point: int) -> int:
        return places[point if isinstance(key, tuple) else point[0]]

    find.__name__ = "dict.__getitem__"
    position = tabulating.tabulate(find, key if isinstance(key, tuple) else [key])
    return indexing.read_sequence(list(mapping.values()), [position])[0]


def _missing_key(key: Any) -> KeyError:
    """A handler may read the key, and the message of a status cannot hold it."""
    return KeyError(key if status.would_catch(KeyError) else "no such key")


def read(mapping: Any, key: Any) -> Any:
    is_there, value = _find(mapping, key)
    if (
        isinstance(mapping, collections.defaultdict)
        and mapping.default_factory
        and lookup(type(mapping), "__missing__") is collections.defaultdict.__missing__
    ):
        return choose(is_there, value, lambda: _add_default(mapping, key))
    if isinstance(mapping, dict) and (missing := calls.special_method(mapping, "__missing__")):
        return choose(is_there, value, lambda: missing(key))
    parts = key if type(key) is tuple else (key,)
    is_table = all(type(part) is Traced and floats.is_integer(part) for part in parts)
    if is_there is not True and not current().checks and is_table and choosing.fits_table(parts):
        return _read_if_proven(contents_of(mapping) if isinstance(mapping, dict) else mapping, key)
    status.require(is_there, _missing_key(key))
    return value()


def has_key(mapping: Any, key: Any) -> Condition:
    return _find(mapping, key)[0]


def get(mapping: Any, key: Any, default: Any) -> Any:
    is_there, value = _find(mapping, key)
    if not is_variable(mapping) and not isinstance(is_there, bool):
        values = [*contents_of(mapping).values(), default]
        position = position_among(list(contents_of(mapping)), key, matches)
        return unguarded(indexing.read_sequence)(values, [position])[0]
    return choose(is_there, value, lambda: default)


def _append(container: Any, is_new: Condition, slot: Any) -> None:
    if is_new is not False:
        refill(container, [*runs_of(container), *sequences.runs_for([(is_new, slot)])])


def _add_default(mapping: Any, key: Any) -> Any:
    _append(mapping, True, (key, value := calls.callee(mapping.default_factory)()))
    return value


def object_at(mapping: Any, key: Any, *default: Any) -> Any:
    """The value itself, and no copy, so that it can be changed. A default is added if need be."""
    has_factory = getattr(mapping, "default_factory", None)
    is_there = any_of(*_matching(mapping, key)[1])
    if default:
        _append(mapping, negated(is_there), (key, default[0]))
    elif has_factory:
        branching.only_if(negated(is_there), lambda: _add_default(mapping, key))
    else:
        status.require(is_there, _missing_key(key))
    entries, hits = _matching(mapping, key)
    found = [(hit, x[1]) for hit, (_, x) in zip(hits, entries, strict=True) if hit is not False]
    if all(is_constant(value) or type(value) is Text for _, value in found) or len(found) == 1:
        return sequences.at_end(found)
    index = sequences.at_end([(hit, place) for place, (hit, _) in enumerate(found)])
    values = dict(enumerate(value for _, value in found))
    return values[index] if type(index) is int else Choice(index, values)


def write(mapping: Any, key: Any, value: Any) -> None:
    _check_hashable(key)
    runs, hits = [], []
    is_known = False if is_variable(mapping) else _find(mapping, key)[0]
    for run in runs_of(mapping):
        own = [_match(sequences.is_within(at, run), k, key) for at, (k, _) in enumerate(run.slots)]
        pairs = zip(own, run.slots, strict=True)
        slots = tuple((k, branching.select(hit, value, old)) for hit, (k, old) in pairs)
        runs.append(run if all(hit is False for hit in own) else Run(slots, run.length))
        hits += own
    is_new = False if is_known is True else negated(any_of(*hits))
    refill(mapping, [*runs, *sequences.runs_for([(is_new, (key, value))])])


def remove(container: Any, key: Any) -> Condition:
    """Returns whether it was there."""
    entries, hits = _matching(container, key)
    kept = [(all_of(there, negated(hit)), x) for (there, x), hit in zip(entries, hits, strict=True)]
    refill(container, sequences.runs_for(kept))
    return any_of(*hits)


def pop(mapping: Any, key: Any, /, *default: Any) -> Any:
    is_there, value = _find(mapping, key)
    if not default:
        status.require(is_there, _missing_key(key))
    result = choose(is_there, value, lambda: default[0]) if default else value()
    remove(mapping, key)
    return result


def add(members: set[Any], item: Any, is_there: Condition = True) -> None:
    if is_there is True and not (is_secret(item) or is_variable(members)):
        native_code.will_change(members)
        native_code.run_checked(set.add, members, native_code.check(item))
    else:
        _append(members, all_of(is_there, negated(any_of(*_matching(members, item)[1]))), item)


def set_of(items: Any = (), /) -> set[Any]:
    members: set[Any] = journal.note_new(set())
    for is_there, item, _ in iteration.steps(items, in_any_order=True):
        add(members, item, is_there)
    return members


def store(mapping: dict[Any, Any], key: Any, value: Any) -> None:
    """`dict.__setitem__`."""
    if is_secret(key) or is_variable(mapping):
        write(mapping, key, value)
    else:
        native_code.will_change(mapping)
        native = collections.OrderedDict if isinstance(mapping, collections.OrderedDict) else dict
        native_code.run_checked(native.__setitem__, mapping, native_code.check(key), value)


def update(mapping: dict[Any, Any], pairs: Any) -> None:
    def store_pair(pair: Any) -> None:
        key, value = collecting.unpacked(("", ""), pair)
        store(mapping, key, value)

    for is_there, pair, _ in iteration.steps(pairs):
        branching.only_if(is_there, lambda: store_pair(pair))  # noqa: B023


def dict_of(pairs: Any) -> dict[Any, Any]:
    mapping: dict[Any, Any] = journal.note_new({})
    update(mapping, pairs)
    return mapping


def pairs_of(mapping: Any) -> Any:
    """For `**mapping`."""
    if is_variable(mapping):
        return View(mapping, "items")
    return list(native_code.run_checked(lambda: {**native_code.check_outermost(mapping)}).items())


class View(Stepped):
    """What `keys`, `values` and `items` give for a dict whose size is encrypted."""

    __slots__ = ("_mapping", "_part")

    def __init__(self, mapping: Any, part: str) -> None:
        super().__init__()
        self._mapping, self._part = mapping, part

    def runs(self) -> Sequence[Run]:
        def part(pair: Any) -> Any:
            return pair if self._part == "items" else pair[self._part == "values"]

        return [Run(tuple(map(part, run.slots)), run.length) for run in runs_of(self._mapping)]

    def steps(self) -> Iterator[Step]:
        """A loop may give the dict other values, and later turns see them."""
        contents, runs = items_in(self._mapping), self.runs()
        slots = [slot for run in runs for slot in run.slots]
        places = ((run, at) for run in runs for at in range(len(run.slots)))
        for place, (run, at) in enumerate(places):
            if items_in(self._mapping) is not contents:
                contents = items_in(self._mapping)
                slots = [slot for later in self.runs() for slot in later.slots]
            if (is_there := sequences.is_within(at, run)) is not False:
                yield Step(is_there, slots[place], len(runs) == 1)

    def length(self) -> Any:
        return builtin(sequences.length_of(self._mapping))

    def describe(self) -> str:
        return f"the {self._part} of a dict whose size is encrypted"

    def advice(self) -> str:
        return "make a list or a set of them first"
