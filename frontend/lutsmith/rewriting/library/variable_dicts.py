"""The methods of dicts and counters, where the keys are encrypted."""

import collections
import functools
from typing import Any

import numpy as np

from lutsmith.base.extension import Function
from lutsmith.control import journal
from lutsmith.control.branching import as_value, only_if
from lutsmith.ir.trace import current, unguarded
from lutsmith.rewriting.calling import calls, data
from lutsmith.rewriting.language import (
    iteration,
    keyed,
    operators,
    subscripts,
)
from lutsmith.rewriting.language.iteration import may_vary
from lutsmith.rewriting.language.lists import refill
from lutsmith.rewriting.library import in_python
from lutsmith.rewriting.library.special_cases import (
    Test,
    any_is_secret,
    comparing,
    has_secret_key,
    is_first_variable,
    rewritten,
    special_case,
    special_methods,
)
from lutsmith.values.choices import Choice, are_characters
from lutsmith.values.items import Run, is_variable, runs_of
from lutsmith.values.operands import traced
from lutsmith.values.text import text_of
from lutsmith.values.traced import builtin
from lutsmith.variable import floats, sequences
from lutsmith.variable.choosing import holds


def _pairs(source: Any) -> Any:
    return keyed.pairs_of(source) if hasattr(type(source), "keys") else source


def _update_dict(mapping: Any, source: Any = (), /, **named: Any) -> None:
    keyed.update(mapping, _pairs(source))
    keyed.update(mapping, list(named.items()))


def _new_dict(kind: type, source: Any = (), /, **named: Any) -> Any:
    _update_dict(mapping := journal.note_new(kind()), source, **named)
    return mapping


def _from_keys(kind: Any, keys: Any, value: Any = None, /) -> Any:
    mapping = calls.callee(kind)()
    for is_there, key, _ in iteration.steps(keys):
        only_if(is_there, functools.partial(keyed.store, mapping, key, value))
    return mapping


def _has_secret_keys(mapping: Any, source: Any = (), /, **named: Any) -> bool:
    if is_variable(mapping) or may_vary(source):
        return True
    is_pairs = type(source) in (list, tuple, zip) and current().has_opaque
    return is_pairs or (type(source) in (list, tuple, zip) and _may_hold_secret_keys(source))


def _may_hold_secret_keys(pairs: Any) -> bool:
    return type(pairs) is zip or data.holds_encrypted(pairs)


_METHODS: dict[str, tuple[Test, Function]] = {
    **{
        part: (is_first_variable, functools.partial(keyed.View, part=part))
        for part in ("keys", "values", "items")
    },
    "clear": (is_first_variable, lambda mapping, /: refill(mapping, [])),
    "copy": (is_first_variable, lambda mapping, /: sequences.made(mapping, runs_of(mapping))),
    "get": (
        has_secret_key,
        lambda mapping, key, default=None, /: keyed.get(mapping, key, default),
    ),
    "move_to_end": (has_secret_key, rewritten(in_python.move_to_end)),
    "popitem": (is_first_variable, rewritten(in_python.popitem)),
    "pop": (has_secret_key, keyed.pop),
    "setdefault": (has_secret_key, lambda d, key, default=None: keyed.object_at(d, key, default)),
    "update": (_has_secret_keys, _update_dict),
    "__contains__": (has_secret_key, lambda d, key, /: as_value(keyed.has_key(d, key))),
    "__getitem__": (has_secret_key, keyed.read),
    "__setitem__": (has_secret_key, keyed.write),
    "__len__": (is_first_variable, sequences.length_of),
    "__eq__": (data.holds_encrypted, comparing(in_python.are_equal_dicts, dict)),
    "__ne__": (data.holds_encrypted, comparing(in_python.are_equal_dicts, dict, negates=True)),
}


@unguarded
def _comparable_numbers(items: list[Any]) -> Any:
    """An array whose elements are equal where the items are, or None."""
    if all(map(floats.is_integer, items)):
        return traced(np.stack(items))
    options = [
        x for item in items for x in (item.options.values() if type(item) is Choice else [item])
    ]
    if not are_characters(options) or "" in options:
        return None
    return np.concatenate([text_of(item).symbols for item in items])


@unguarded
def _tallied(steps: list[iteration.Step], numbers: Any) -> list[Run]:
    """All pairs are compared at once. An item counts its equals, and the first of them stays."""
    is_there = traced(np.stack([as_value(step.is_there) for step in steps]))
    first, second = np.triu_indices(len(steps), 1)
    equal = traced(np.zeros((len(steps),) * 2, bool))
    equal.ids[first, second] = (
        (numbers[first] == numbers[second]) & is_there[first] & is_there[second]
    ).ids
    counts, is_first = np.sum(equal, axis=1) + 1, is_there & ~np.any(equal, axis=0)
    rows = zip(steps, counts, is_first, strict=True)
    return sequences.runs_for([(holds(new), (step.item, builtin(n))) for step, n, new in rows])


def _count_elements(counter: Any, items: Any, /) -> None:
    """The compiled loop of a Counter."""
    steps: Any = iteration.steps(items)
    is_new = type(counter) is collections.Counter and not (is_variable(counter) or counter)
    if is_new and type(items) in (*iteration.COLLECTIONS, Choice) and data.holds_encrypted(items):
        steps = list(steps)
        if len(steps) > 1 and (numbers := _comparable_numbers([s.item for s in steps])) is not None:
            return refill(counter, _tallied(steps, numbers))

    def count(item: Any) -> None:
        before = calls.callee(counter.get)(item, 0)
        subscripts.write(counter, [item], operators.operate("Add", before, 1))

    for is_there, item, _ in steps:
        only_if(is_there, functools.partial(count, item))
    return None


def _constructors(kind: type) -> dict[Any, Function]:
    new = functools.partial(_new_dict, kind)
    return special_case(kind, functools.partial(_has_secret_keys, {}), new) | special_case(
        vars(kind)["fromkeys"], lambda _, keys, *rest: any_is_secret(keys), _from_keys
    )


SUBSTITUTES: dict[Any, Function] = {
    **special_methods((dict, collections.OrderedDict, collections.defaultdict), _METHODS),
    **_constructors(dict),
    **_constructors(collections.OrderedDict),
    vars(collections)["_count_elements"]: _count_elements,
}
