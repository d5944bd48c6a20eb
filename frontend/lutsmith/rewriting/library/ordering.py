"""`min`, `max` and `sorted`, for items or keys that may be encrypted."""

import functools
import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from lutsmith.arrays.functions.sorting import network
from lutsmith.base.extension import Function
from lutsmith.control import branching, journal, status
from lutsmith.control.branching import Condition, any_of, as_value, choose, only_if
from lutsmith.ir.trace import unguarded
from lutsmith.rewriting.calling import calls, data, native_code
from lutsmith.rewriting.language import comparisons, iteration, logic
from lutsmith.rewriting.language.collecting import list_of, runs_in
from lutsmith.rewriting.language.iteration import Step
from lutsmith.values import arithmetic
from lutsmith.values.choices import Choice
from lutsmith.values.items import bounds_of, is_variable
from lutsmith.values.operands import terms
from lutsmith.values.plain_arrays import PlainArray
from lutsmith.values.traced import Traced, taken_from
from lutsmith.variable import floats, sequences

_Key = Callable[[Any], Any] | None
_INTEGERS = frozenset(
    {int, bool, np.bool_, *(np.dtype(c).type for c in np.typecodes["AllInteger"])}
)
_CHANGES = (
    "comparing these items changes something, and how often Python compares them would depend on"
    " encrypted values",
    "sort by a key that is a number or a tuple of numbers",
)


def as_vector(value: Any) -> Traced | None:
    """The value, if it is an encrypted array of one dimension that is not empty."""
    array = value.value if type(value) is PlainArray else value
    return array if type(array) is Traced and array.ndim == 1 and array.size else None


def _is_scalar(item: Any) -> bool:
    """Whether it fits in an array of encrypted numbers. Infinity does not, but it does compare."""
    if type(item) is Traced:
        return not item.shape
    return type(item) in _INTEGERS or (type(item) in (float, np.float64) and abs(item) != math.inf)


def _extreme(native: Any, pairwise: Any, beats: str) -> Function:
    @unguarded
    def of_scalars(steps: list[Step]) -> Step:
        items, is_any = [step.item for step in steps], any_of(*(step.is_there for step in steps))
        if any(step.is_there is not True for step in steps):
            ends = [end for item in items for end in bounds_of(item)]
            loser = min(ends) if native is max else max(ends)
            items = [branching.select(is_there, item, loser) for is_there, item, _ in steps]
        if Traced not in map(type, items):
            return Step(is_any, (native(items),) * 2)
        return Step(is_any, (taken_from(functools.reduce(pairwise, items), items),) * 2)

    def better(best: Step, rival: Step) -> Step:
        def compared() -> Any:
            return logic.boolean(comparisons.relate(beats, rival.item[0], best.item[0]))

        wins = choose(rival.is_there, lambda: choose(best.is_there, compared, _true), _false)
        item = branching.select(logic.truth(wins), rival.item, best.item)
        return Step(True if rival.is_there is True else any_of(best.is_there, rival.is_there), item)

    def function(*args: Any, key: _Key = None, **default: Any) -> Any:
        values = args[0] if len(args) == 1 else args
        if key is None and (vector := as_vector(values)) is not None:
            return taken_from(native_code.run(getattr(vector, native.__name__)), [vector])
        if key is None and data.is_plain(values):
            return native(values, **default)
        steps, scalars = iteration.steps(values, in_any_order=key is None), []
        if key is None:  # The leading numbers need no choice between objects.
            for step in steps:
                if not (_is_scalar if step.is_there is True else floats.is_integer)(step.item):
                    steps = itertools.chain([step], steps)
                    break
                scalars.append(step)
        if any(s.is_there is not True for s in scalars) and not all(
            floats.is_integer(s.item) for s in scalars
        ):
            steps, scalars = itertools.chain(scalars, steps), []
        best = of_scalars(scalars) if scalars else None
        for step in steps:
            is_there, rank = _ranked(step, key)
            rival = Step(is_there, (rank, step.item))
            best = best if is_there is False else better(best, rival) if best else rival
        if not best:
            return native((), **default)
        if default:
            return branching.select(best.is_there, best.item[1], default["default"])
        status.require(best.is_there, ValueError(f"{native.__name__}() of an empty sequence"))
        return best.item[1]

    return function


def _true() -> bool:
    return True


def _false() -> bool:
    return False


def _ranked(step: Step, key: _Key) -> tuple[Condition, Any]:
    return step[:2] if key is None else only_if(step.is_there, lambda: calls.callee(key)(step.item))


def _precedes(a: tuple[Any, ...], b: tuple[Any, ...]) -> Any:
    """Orders (key, place) pairs, so that the sort is stable. As in Python, it uses only `<`."""
    return logic.conditional(
        comparisons.relate("__lt__", a[1], b[1]),
        lambda: logic.negation(comparisons.relate("__lt__", b[0], a[0])),
        lambda: logic.boolean(comparisons.relate("__lt__", a[0], b[0])),
    )


def _sort_by_network(keys: list[Any], items: list[Any]) -> list[Any]:
    rows = list(zip(keys, range(len(items)), items, strict=True))
    for lower, upper in network(len(rows)):
        for i, j in zip(lower, upper, strict=True):
            swaps = logic.truth(_precedes(rows[j], rows[i]))
            rows[i], rows[j] = branching.select(swaps, (rows[j], rows[i]), (rows[i], rows[j]))
    return [item for _, _, item in rows]


@unguarded
def _sort_scalars(items: list[Any]) -> list[Any]:
    ordered: Any = np.sort(np.stack(terms(*items)))
    return [taken_from(item, items) for item in ordered]


@unguarded
def _sort_integers(steps: list[Step], reverse: bool) -> list[Any]:
    """A missing item counts as the last value, so it lands past the length or by its equal."""
    items = [step.item for step in steps]
    last = (min if reverse else max)(end for item in items for end in bounds_of(item))
    return _sort_scalars([branching.select(there, x, last) for there, x, _ in steps])[
        :: -1 if reverse else 1
    ]


def _sort_entries(keys: list[tuple[Condition, Any]], items: list[Any], reverse: bool) -> list[Any]:
    """The missing ones go last. Equal ones keep their order, in either direction."""
    rows = [(key, place, as_value(there), items[place]) for place, (there, key) in enumerate(keys)]

    def precedes(a: tuple[Any, ...], b: tuple[Any, ...]) -> Any:
        x, y = ((b[0], a[1]), (a[0], b[1])) if reverse else (a, b)
        return logic.conditional(
            a[2], lambda: logic.conditional(b[2], lambda: _precedes(x, y), _true), _false
        )

    for lower, upper in network(len(rows)):
        for i, j in zip(lower, upper, strict=True):
            swaps = logic.truth(precedes(rows[j], rows[i]))
            rows[i], rows[j] = branching.select(swaps, (rows[j], rows[i]), (rows[i], rows[j]))
    return [row[-1] for row in rows]


def _sorted_variable(values: list[Any], key: _Key, reverse: bool) -> list[Any]:
    steps = list(iteration.steps(values))
    if key is None and steps and all(floats.is_integer(step.item) for step in steps):
        slots = _sort_integers(steps, reverse)
    elif key is None and steps and all(_is_character(step.item) for step in steps):
        codes = [step._replace(item=calls.callee(ord)(step.item)) for step in steps]
        slots = list(map(calls.callee(chr), _sort_integers(codes, reverse)))
    else:
        keys = [_ranked(step, key) for step in steps]
        sorting = functools.partial(_sort_entries, keys, [step.item for step in steps], reverse)
        slots = (
            sorting()
            if data.is_data(keys and [k for _, k in keys])
            else branching.without_changes(sorting, *_CHANGES)
        )
    return sequences.made([], [sequences.trimmed(slots, sequences.length_of(values))])  # type: ignore[no-any-return]


def _is_character(item: Any) -> bool:
    options = list(item.options.values()) if type(item) is Choice else [item]
    return all(type(option) is str and len(option) == 1 for option in options)


def sorted_list(values: Any, /, *, key: _Key = None, reverse: Any = False) -> list[Any]:
    if type(reverse) is Traced:
        both = (functools.partial(sorted_list, list_of(values), key=key, reverse=r) for r in (1, 0))
        return logic.conditional(reverse, *both)  # type: ignore[no-any-return]
    if iteration.may_vary(values):
        values = sequences.made([], runs_in(values, in_any_order=key is None))
        if is_variable(values) or (Choice in map(type, values) and all(map(_is_character, values))):
            return _sorted_variable(values, key, reverse)
    items = [*iteration.iterable(values)]
    keys = items if key is None else list(map(calls.callee(key), items))
    step = -1 if reverse else 1
    items, keys = items[::step], keys[::step]
    if not data.holds_encrypted(keys):
        by_key = native_code.check(keys).__getitem__
        items = [items[at] for at in native_code.run_checked(sorted, range(len(keys)), key=by_key)]
    elif key is None and all(map(_is_scalar, items)):
        items = _sort_scalars(items)
    elif data.is_data(keys):
        items = _sort_by_network(keys, items)
    else:
        sorting = functools.partial(_sort_by_network, keys, items)
        items = branching.without_changes(sorting, *_CHANGES)
    return journal.note_new(items[::step])


SUBSTITUTES: dict[Any, Function] = {
    min: _extreme(min, arithmetic.minimum, "__lt__"),
    max: _extreme(max, arithmetic.maximum, "__gt__"),
    sorted: sorted_list,
}
