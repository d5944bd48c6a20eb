"""Answers questions about the type and the identity of a value that stands in for another.

Most types follow from the value's kind. But an element of an array may be Python's number or
NumPy's, and `1 if c else 2.5` is an int or a float. So unless a number is known to be a built-in
one, a question is put to an example of each type that it may have, and all must answer alike.
"""

import enum
import functools
import typing
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from lutsmith.arrays.methods import attribute
from lutsmith.base.contents import attributes_of
from lutsmith.base.extension import Function
from lutsmith.base.numeric import NUMBERS
from lutsmith.ir.trace import current, refuse, unguarded
from lutsmith.rewriting.calling import calls, data, native_code
from lutsmith.values.array_like import ArrayLike
from lutsmith.values.choices import Choice
from lutsmith.values.plain_arrays import PlainArray
from lutsmith.values.stand_ins import StandIn, refuse_unknown_type
from lutsmith.values.text import Text, text_kind
from lutsmith.values.traced import EXAMPLES, Traced, builtin
from lutsmith.values.wrapping import wraps
from lutsmith.variable.choosing import each_option, flag_of

_BASES = {"boolean": (), "integer": (int, np.integer), "fixed": (int, float, np.number)}
# Arrays have these too, elementwise.
_COUNTS = ("bit_count", "bit_length")


def stands_in(value: Any) -> bool:
    return issubclass(type(value), StandIn)


def ask(value: Any, question: Callable[[Any], Any]) -> Any:
    """`question(value)`, for a question that only the value's type decides."""
    if not stands_in(value):
        return question(value)
    current().type_tests += 1
    if type(value) is Choice:
        answers = {at: ask(option, question) for at, option in value.options.items()}
        if all(type(answer) is bool for answer in answers.values()):
            return flag_of(Choice(value.index, answers), bool)
        distinct = set(answers.values())
        return Choice(value.index, answers) if len(distinct) > 1 else distinct.pop()
    first, *others = map(question, value.examples())
    if any(other is not first for other in others):
        refuse_unknown_type()
    return first


def attribute_of(value: Any, name: str) -> Any:
    """The tracer's own attributes stay hidden. A number has both Python's and NumPy's."""
    if name == "__class__":
        return ask(value, type)
    if kind := text_kind(value):
        found = getattr(kind(), name)
        is_method = getattr(found, "__self__", None) is not None
        return functools.partial(getattr(kind, name), value) if is_method else found
    is_number = type(value) is Traced and not value.ndim
    if is_number and name in ("real", "numerator", "is_integer") and value.kind != "fixed":
        return (lambda: True) if name == "is_integer" else value
    if is_number and name == "to_bytes" and value.kind != "fixed" and not wraps(value):
        return functools.partial(int.to_bytes, value)
    examples = EXAMPLES[value.kind] if is_number else value.examples()
    if not any(hasattr(type(example), name) for example in examples) and name not in _COUNTS:
        raise AttributeError(f"{type(examples[0]).__name__!r} object has no attribute {name!r}")
    if name.startswith("__") and hasattr(int, name) and wraps(value):
        refuse(f"{name} is called by name on a number of a narrow dtype", "use the operator")
    try:
        if issubclass(type(value), ArrayLike) and not hasattr(type(value), name):
            return native_code.run(attribute, value, name, is_exact=False)
        return native_code.run(getattr, value, name)
    except AttributeError:
        refuse(
            f"the attribute {name} is not supported on encrypted values",
            "compute it from the operations in the language reference",
        )


def _classes(kinds: Any) -> Iterator[Any]:
    for part in kinds if isinstance(kinds, tuple) else typing.get_args(kinds):
        yield from _classes(part)
    yield from [kinds] if isinstance(kinds, type) else []


def _isinstance(value: Any, kinds: Any, /) -> Any:
    answer = ask(value, lambda example: native_code.run_checked(isinstance, example, kinds))
    # It may also be an np.uint8, or a member of an IntEnum.
    is_open = type(value) is Traced and len(value.examples()) > 1 and not answer
    if is_open and any(issubclass(kind, _BASES[value.kind]) for kind in _classes(kinds)):
        refuse_unknown_type()
    return answer


def _dispatch(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    """A function of `functools.singledispatch`."""
    if not args:
        return function(**kwargs)
    chosen = ask(args[0], unguarded(lambda example: function.dispatch(example.__class__)))
    return calls.callee(chosen)(*args, **kwargs)


def _is_chosen(value: Any) -> bool:
    """Whether it is a merged copy of objects, any one of which Python might have here."""
    if type(value) is Traced:
        return not value.ndim or value.storage.may_be_aliased
    if isinstance(value, tuple):
        return data.holds_encrypted(value)
    aliases = current().aliases
    return type(value) is Text or id(value) in aliases or id(attributes_of(value)) in aliases


def _sort_of(value: Any) -> type:
    """A class that is the same for any two values that might be one object in Python."""
    if type(value) is Text:
        return value.kind
    return (
        np.ndarray if stands_in(value) or isinstance(value, (*NUMBERS, np.ndarray)) else type(value)
    )


def identical(a: Any, b: Any) -> Any:
    """`a is b`."""
    a, b = (b, a) if type(b) is Choice or type(a) is bool else (a, b)
    if type(a) is Choice and a is not b:
        if b is None or isinstance(b, enum.Enum):
            return flag_of(a, lambda option: option is b)
        return each_option(a, lambda option: identical(option, b))
    if type(b) is bool and type(a) is Traced and a.is_builtin:
        return a.kind == "boolean" and builtin(a if b else ~a)
    if a is b or a is None or b is None:
        return a is b
    if type(a) is type(b) is PlainArray:
        return a.identity == b.identity
    if _sort_of(a) is _sort_of(b) and (_is_chosen(a) or _is_chosen(b)):
        refuse("`is` cannot tell whether encrypted values are the same object", "use ==")
    return False


def _id(value: Any, /) -> int:
    if _is_chosen(value) or type(value) is Choice:
        refuse("id cannot tell which object an encrypted value is", "use ==")
    return value.identity if type(value) is PlainArray else id(value)


_ANY_DISPATCHER: Any = functools.singledispatch(id)

SUBSTITUTES: dict[Any, Function] = {
    isinstance: _isinstance,
    id: _id,
    _ANY_DISPATCHER.__code__: _dispatch,
}
