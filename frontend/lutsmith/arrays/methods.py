"""The attributes and methods of arrays and of integers."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from lutsmith.arrays.assignment import writable, write_array
from lutsmith.arrays.dispatch import UNSUPPORTED_ADVICE, call, call_plain, call_traced
from lutsmith.arrays.functions import elementwise, shapes, sorting
from lutsmith.control.journal import MOVE_OUT_ADVICE
from lutsmith.ir.trace import active, refuse
from lutsmith.values.array_like import ATTRIBUTE
from lutsmith.values.plain_arrays import is_encrypted, resolve
from lutsmith.values.traced import Traced, builtin
from lutsmith.values.wrapping import as_numpy_gives

_MUTATING = ("sort", "fill", "put")
_GIVE_BUILTINS = ("bit_count", "bit_length", "item", "tolist")
_IRREVERSIBLE = ("dump", "resize", "setflags", "tofile", "__setstate__")
_LIKE_FUNCTIONS = (
    *("all", "any", "argmax", "argmin", "argsort", "choose", "clip", "cumprod", "cumsum"),
    *("diagonal", "dot", "max", "mean", "min", "prod", "put", "ravel", "repeat", "round"),
    *("searchsorted", "squeeze", "std", "sum", "swapaxes", "take", "trace", "var"),
)


def _moving(name: str) -> Callable[..., Any]:
    return lambda a, *args, **kwargs: a.arranged(getattr(a.ids, name)(*args, **kwargs))


def _item(a: Traced, *index: Any) -> Traced:
    return builtin(a.arranged(a.ids.item(*index)))


def _to_list(a: Traced) -> Any:
    return [_to_list(row) for row in a] if a.ndim else _item(a)


_METHODS: dict[str, Callable[..., Any]] = {
    **{name: functools.partial(call, getattr(np, name)) for name in _LIKE_FUNCTIONS},
    **{name: _moving(name) for name in ("copy", "flatten", "reshape", "transpose")},
    "astype": shapes.as_type,
    "bit_count": lambda a: builtin(elementwise.bit_count(a)),
    "bit_length": lambda a: builtin(elementwise.bit_length(a)),
    "fill": lambda a, value: write_array(a, ..., value),
    "item": _item,
    "sort": lambda a, *args, **kwargs: write_array(a, ..., sorting.sort(a, *args, **kwargs)),
    "tolist": _to_list,
}


def call_method(array: Any, name: str, /, *args: Any, **kwargs: Any) -> Any:
    """A method of a `Traced`, a `PlainArray` or a NumPy array."""
    if name in _IRREVERSIBLE and (trace := active()) and trace.sides:
        refuse(
            f"{name} is called under an encrypted condition, and it cannot be undone",
            MOVE_OUT_ADVICE,
        )
    if "out" in kwargs and name in _LIKE_FUNCTIONS:
        return _METHODS[name](array, *args, **kwargs)
    array = writable(array, *args) if name in _MUTATING else resolve(array)
    args, kwargs = resolve(args), {key: resolve(value) for key, value in kwargs.items()}
    if not is_encrypted((array, *args, *kwargs.values())):
        return call_plain(getattr(array, name), *args, **kwargs)
    if name not in _METHODS:
        refuse(f"the method {name} is not supported on encrypted values", UNSUPPORTED_ADVICE)
    return call_traced(name, _METHODS[name], (array, *args), kwargs)


def call_programs_method(array: Any, name: str, /, *args: Any, **kwargs: Any) -> Any:
    """As `call_method`, with the type of result that Python would have."""

    def on_plain(plain: Any, /, *args: Any, **kwargs: Any) -> Any:
        return getattr(np.asarray(plain), name)(*args, **kwargs)

    result = call_method(array, name, *args, **kwargs)
    if name in _GIVE_BUILTINS:
        return result
    return as_numpy_gives(result, on_plain, array, *args, **kwargs)


@ATTRIBUTE.implement
def attribute(owner: Any, name: str, is_exact: bool) -> Any:
    array = resolve(owner)
    if name in _METHODS or callable(getattr(np.ndarray, name, None)):
        return functools.partial(call_method if is_exact else call_programs_method, owner, name)
    if not isinstance(array, Traced):
        if name == "flat" and array.flags.c_contiguous:
            return owner.ravel()
        return call_plain(getattr, array, name)
    if name in ("T", "mT"):
        return array.arranged(getattr(array.ids, name))
    if name == "flat":
        flat = array.ravel().typed(array.types)
        flat.ids.flags.writeable &= flat.storage is array.storage
        return flat
    if hasattr(np.ndarray if array.ndim else array.dtype.type(0).item(), name):
        refuse(f"the attribute {name} is not supported on encrypted values", UNSUPPORTED_ADVICE)
    raise AttributeError(f"an encrypted value has no attribute {name!r}")
