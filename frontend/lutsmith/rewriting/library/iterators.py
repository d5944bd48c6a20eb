"""The builtins that make or advance an iterator, for items that may not be there."""

import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from lutsmith.base.extension import Function
from lutsmith.control import branching, effects, journal, status
from lutsmith.control.branching import all_of, any_of, as_value, choose, negated, only_if
from lutsmith.ir.trace import current, unguarded
from lutsmith.rewriting.calling import calls, data
from lutsmith.rewriting.calling.native_code import check_outermost, run, run_checked
from lutsmith.rewriting.language import collecting, iteration, logic, operators, subscripts
from lutsmith.rewriting.language.iteration import Step, as_iterator, may_vary, steps
from lutsmith.rewriting.library import arguments, in_python
from lutsmith.rewriting.library.arguments import callback
from lutsmith.rewriting.library.ranges import Range
from lutsmith.strings import layout
from lutsmith.values.items import is_variable, runs_of
from lutsmith.values.text import Text
from lutsmith.variable import sequences

_END = Step(False, None)
_add = functools.partial(operators.operate, "Add")


def _varying(native: Any, own: Function, first: int = 0, last: int | None = None) -> Function:
    """Python's own function, unless one of these arguments may give an item that is not there."""
    plain = arguments.SUBSTITUTES[native]

    def function(*args: Any, **kwargs: Any) -> Any:
        return (own if any(map(may_vary, args[first:last])) else plain)(*args, **kwargs)

    return function


def _enumerate(iterable: Any, start: Any = 0) -> Iterator[Any]:
    source = steps(iterable)

    def numbered() -> Iterator[Step]:
        count = start
        for turn, step in enumerate(source):
            place = _add(start, turn) if step.is_in_place else count
            yield step._replace(item=(place, step.item))
            count = _add(count, as_value(step.is_there))

    return as_iterator(numbered())


def _zipped(iterables: Sequence[Any], strict: bool) -> Iterator[Step]:
    """Python advances an iterator only if all before it had an item, and so must this."""
    is_shared = len(set(map(id, iterables))) < len(iterables)
    sources = [collecting.steps_in_place(items, is_shared) for items in iterables]
    have_effects = [effects.is_iterator(items) or not data.is_data(items) for items in iterables]

    def advance(place: int, goes_on: branching.Condition) -> Step:
        if goes_on is True or not have_effects[place]:
            return next(sources[place], _END)
        for source in sources:
            effects.make_position_uncertain(source)
        holds, step = only_if(goes_on, lambda: next(sources[place], _END))
        return step._replace(is_there=all_of(holds, step.is_there)) if step else _END

    def rows() -> Iterator[Step]:
        goes_on: branching.Condition = bool(sources)
        while goes_on is not False:
            row: list[Step] = []
            for place in range(len(sources)):
                earlier = [] if strict else [step.is_there for step in row]
                row.append(
                    advance(place, all_of(goes_on, *earlier) if have_effects[place] else True)
                )
                if row[-1].is_there is False and not strict:
                    return
            goes_on = all_of(*(step.is_there for step in row))
            if strict:
                is_any = any_of(*(step.is_there for step in row))
                error = ValueError("zip() arguments have different lengths")
                status.require(any_of(goes_on, negated(is_any)), error)
            yield Step(goes_on, tuple(step.item for step in row))

    return rows()


def _zip(*iterables: Any, strict: bool = False) -> Iterator[Any]:
    return as_iterator(_zipped(iterables, strict))


def _map(function: Any, *iterables: Any) -> Iterator[Any]:
    if len(iterables) == 1:
        source: Any = (step._replace(item=(step.item,)) for step in steps(iterables[0]))
    else:
        source = _zipped(iterables, strict=False)

    def applied(step: Step) -> Step:
        result = only_if(step.is_there, lambda: calls.callee(function)(*step.item))
        return Step(*result, step.is_in_place)

    return as_iterator(map(applied, source))


def _filter(function: Any, iterable: Any, /) -> Iterator[Any]:
    def tested(step: Step) -> Step:
        def test() -> Any:
            return logic.boolean(step.item if function is None else callback(function)(step.item))

        return Step(logic.truth(choose(step.is_there, test, lambda: False)), step.item, False)

    return as_iterator(map(tested, steps(iterable)))


def _next(iterator: Any, /, *default: Any) -> Any:
    """The first item that is there. After a gap, nobody knows where the iterator stands."""
    if not effects.is_iterator(iterator):
        return next(iterator)
    source = iteration.steps_of_iterator(iterator)
    found: list[sequences.Entry] = []
    is_found: branching.Condition = False
    while is_found is not True:
        if found:
            effects.make_position_uncertain(source)
        goes_on, step = only_if(negated(is_found), lambda: next(source, None))
        if step is None:
            break
        found.append((all_of(goes_on, step.is_there), step.item))
        is_found = True if step.is_there is True else any_of(is_found, step.is_there)
        if step.is_in_place:
            break
    if not default:
        if not found:
            raise StopIteration
        status.require(is_found, StopIteration())
    return sequences.at_end([(True, default[0]), *found] if default else found)


def _iter(value: Any, /, *sentinel: Any) -> Any:
    if sentinel:
        return run(iter, callback(value), *sentinel)
    if iteration.has_own_steps(value) or (type(value) is list and current().has_opaque):
        return as_iterator(collecting.steps_in_place(value))
    return iteration.iterator_of(value)


def _cycle(iterable: Any, /) -> Iterator[Any]:
    items = collecting.list_of(iterable)
    length = sequences.length_of(items)
    is_any = logic.truth(length)

    def step(turn: int) -> Step:
        place = functools.partial(operators.operate, "Mod", turn, length)
        return Step(*only_if(is_any, lambda: subscripts.read(items, [place()])))

    return as_iterator(map(step, itertools.count() if is_any is not False else ()))


def _reversed(value: Any, /) -> Any:
    if method := calls.own_method(value, "__reversed__"):
        return method(value)
    if type(value) is Range:
        return iteration.iterator_of(value.reversed())
    if type(value) is Text:
        return iteration.iterator_of(unguarded(layout.reversed_text)(value))
    if not iteration.has_own_steps(value):
        return run_checked(reversed, check_outermost(value))
    items = (
        value
        if is_variable(value) and isinstance(value, list | tuple)
        else collecting.list_of(value)
    )
    source = iteration.steps_of_runs(sequences.reversed_runs(runs_of(items)))
    return as_iterator(iteration.while_unchanged(value, source))


def _accumulate(iterable: Any, func: Any = None, *, initial: Any = None) -> Iterator[Any]:
    if iteration.has_own_steps(iterable):
        return calls.callee(in_python.accumulate)(iterable, func or _add, initial)  # type: ignore[no-any-return]
    source = iteration.CheckedIterator(iteration.iterator_of(iterable))
    return journal.note_new(itertools.accumulate(source, callback(func or _add), initial=initial))


def _chained(kind: Any, iterables: Any, /) -> Iterator[Any]:
    if current().has_opaque or may_vary(iterables):
        return calls.callee(in_python.chain_from)(iterables)  # type: ignore[no-any-return]
    return journal.note_new(
        itertools.chain.from_iterable(map(iteration.iterable, iteration.iterable(iterables)))
    )


def _groupby(iterable: Any, key: Any = None) -> Any:
    if iteration.has_own_steps(iterable) or data.holds_encrypted(iterable):
        return calls.callee(in_python.groupby)(iterable, key)
    return arguments.SUBSTITUTES[itertools.groupby](iterable, key)


def _by_test(native: Any, own: Function, test: Any, items: Any, /) -> Any:
    is_encrypted = iteration.has_own_steps(items) or data.holds_encrypted(items)
    return (calls.callee(own) if is_encrypted else arguments.SUBSTITUTES[native])(test, items)


def _in_python(function: Callable[..., Any]) -> Function:
    return lambda *args, **kwargs: calls.callee(function)(*args, **kwargs)


SUBSTITUTES: dict[Any, Function] = {
    list: _varying(list, collecting.list_of),
    tuple: _varying(tuple, collecting.tuple_of),
    enumerate: _varying(enumerate, _enumerate, last=1),
    zip: _varying(zip, _zip),
    map: _varying(map, _map, first=1),
    filter: _filter,
    functools.reduce: _varying(functools.reduce, _in_python(in_python.reduce), 1, 2),
    itertools.chain: _varying(itertools.chain, _in_python(in_python.chain)),
    itertools.cycle: lambda items, /: (
        _cycle if iteration.has_own_steps(items) else arguments.SUBSTITUTES[itertools.cycle]
    )(items),
    itertools.takewhile: functools.partial(_by_test, itertools.takewhile, in_python.takewhile),
    itertools.dropwhile: functools.partial(_by_test, itertools.dropwhile, in_python.dropwhile),
    itertools.accumulate: _accumulate,
    itertools.groupby: _groupby,
    vars(itertools.chain)["from_iterable"]: _chained,
    iter: _iter,
    next: _next,
    reversed: _reversed,
}
