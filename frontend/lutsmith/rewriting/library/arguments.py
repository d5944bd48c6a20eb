"""The pure functions and the methods of containers that do more with an argument than read it.

Each argument has a role, which says how to prepare it: a callback is rewritten, an iterable is
stepped through by the tracer, and what is merely stored needs no check.
"""

import collections
import dataclasses
import functools
import itertools
import operator
import types
import typing
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from lutsmith.base.extension import Function
from lutsmith.control.effects import will_advance
from lutsmith.helpers import multivariate, univariate
from lutsmith.ir.trace import current
from lutsmith.rewriting.calling import calls, data, native_code, spreading
from lutsmith.rewriting.language.collecting import list_of
from lutsmith.rewriting.language.iteration import checked_items, has_own_steps, iterable
from lutsmith.values.choices import Choice
from lutsmith.values.items import is_variable
from lutsmith.values.text import Text
from lutsmith.variable.choosing import each_option

Role = Callable[[Any], Any]


def callback(function: Any) -> Any:
    """Resolves the function at each call, since the conditions open then decide what may run."""
    return (lambda *a, **k: calls.callee(function)(*a, **k)) if callable(function) else function


def stored(value: Any) -> Any:
    return value


def entries(value: Any) -> Any:
    """A mapping, or pairs."""
    return native_code.check(value) if hasattr(type(value), "keys") else checked_items(value)


def _advanced(generator: Any) -> Any:
    will_advance(generator)
    return generator


_KEYWORDS: dict[str, Role] = {
    **dict.fromkeys(("iterable", "data", "selectors"), checked_items),
    **dict.fromkeys(("key", "mycmp"), callback),
}


def changed(container: Any) -> Any:
    native_code.will_change(container)
    return container


def _spread(function: Function, role: Role, args: Any, place: int, kwargs: Any) -> Any:
    """Calls the function for each option or each length that one argument may have."""

    def call(value: Any) -> Any:
        return function(*args[:place], value, *args[place + 1 :], **kwargs)

    value = args[place]
    if role in (iterable, checked_items):
        value = value if type(value) is list else list_of(value)
        return spreading.each_length(value, call) if is_variable(value) else call(value)
    if type(value) is Choice:
        return each_option(value, call)
    if not spreading.is_spread(value):
        data.refuse_opaque(value)
    return spreading.each_length(value, call, in_place=role is changed)


def with_roles(native: Any, roles: Sequence[Role]) -> Function:
    """The last role is also that of any further arguments. If it is `stored`, so are keywords."""
    keywords = _KEYWORDS if roles[-1] not in (stored, entries) else {}
    other = native_code.check if keywords else stored

    def function(*args: Any, **kwargs: Any) -> Any:
        for at, value in enumerate(args if current().has_opaque or Text in map(type, args) else ()):
            role = roles[min(at, len(roles) - 1)]
            if (
                role not in (stored, callback)
                and has_own_steps(value)
                and (type(value) is not Text or role in (iterable, checked_items))
            ):
                return _spread(function, role, args, at, kwargs)
        values = [roles[min(at, len(roles) - 1)](value) for at, value in enumerate(args)]
        options = {name: keywords.get(name, other)(value) for name, value in kwargs.items()}
        return calls.refusing_type_errors(native_code.run_checked, native, values, options, args)

    return function


_it = itertools
_ROLES: dict[tuple[Role, ...], list[Any]] = {
    (iterable,): [
        *(list, tuple, zip, _it.chain, _it.cycle, _it.pairwise, _it.product, _it.zip_longest)
    ],
    (iterable, native_code.check): [
        *(enumerate, collections.deque, _it.islice, _it.tee, _it.permutations, _it.combinations),
        *(_it.combinations_with_replacement, getattr(_it, "batched", None)),
    ],
    (checked_items,): [set, frozenset, _it.compress],
    (entries,): [dict, collections.OrderedDict],
    (callback, iterable): [map],
    (callback, checked_items): [filter, _it.starmap, _it.takewhile, _it.dropwhile, _it.filterfalse],
    (callback, iterable, stored): [functools.reduce],
    (checked_items, callback): [_it.groupby],
    (callback,): [functools.cmp_to_key],
    (native_code.check, checked_items): [str.join, bytes.join],
    (stored, entries): [collections.defaultdict],
    (_advanced, stored): [vars(types.GeneratorType)[name] for name in ("send", "throw", "close")],
    (stored,): [
        *(callable, issubclass, property, classmethod, staticmethod, slice, types.SimpleNamespace),
        *(dataclasses.field, dataclasses.fields, dataclasses.is_dataclass, typing.cast),
        *(functools.partial, operator.methodcaller, _it.repeat, multivariate, univariate),
        *(np.errstate.__enter__, np.errstate.__exit__),
    ],
}

SUBSTITUTES: dict[Any, Function] = {
    native: with_roles(native, roles)
    for roles, natives in _ROLES.items()
    for native in filter(None, natives)
}
