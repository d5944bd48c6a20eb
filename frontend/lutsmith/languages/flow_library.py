"""The operators and the built-in names of .flow."""

import functools
import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from lutsmith import helpers, types
from lutsmith.arrays import layers
from lutsmith.arrays.dispatch import call
from lutsmith.base import limits
from lutsmith.ir.trace import refuse
from lutsmith.values.plain_arrays import is_encrypted


def exactly(function: Callable[..., Any], *operands: Any, **options: Any) -> Any:
    """Calls it so that constant tensors use Python's integers, which cannot wrap."""
    if not is_encrypted(operands):
        operands = tuple(o.astype(object) if isinstance(o, np.ndarray) else o for o in operands)
    return function(*operands, **options)


def _growing(function: Any, bits: Callable[[int, int], float]) -> Callable[[Any, Any], Any]:
    """Python would spend without limit on a constant such as 9 ** 9 ** 9."""

    def checked(a: Any, b: Any) -> Any:
        if not is_encrypted((a, b)) and bits(np.max(abs(a)), np.max(b)) > limits.VALUE_BITS:
            refuse(
                f"this constant has more than {limits.VALUE_BITS} bits",
                "split it into narrower parts",
            )
        return function(a, b)

    return checked


def _extreme(reduce: Any, pairwise: Any) -> Callable[..., Any]:
    """Of the elements of one tensor, or elementwise of several values."""

    def function(*values: Any, **options: Any) -> Any:
        if len(values) == 1:
            return reduce(*values, **options)
        return functools.reduce(functools.partial(pairwise, **options), values)

    return function


BINARY: dict[str, Callable[[Any, Any], Any]] = {
    **{"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv},
    **{"//": operator.floordiv, "%": operator.mod, "@": operator.matmul},
    **{"&": operator.and_, "|": operator.or_, "^": operator.xor, ">>": operator.rshift},
    **{"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge},
    **{"==": operator.eq, "!=": operator.ne},
    "<<": _growing(operator.lshift, lambda a, b: b),
    "**": _growing(operator.pow, lambda a, b: b * math.log2(max(a, 1))),
}

UNARY: dict[str, Callable[[Any], Any]] = {
    "-": functools.partial(exactly, operator.neg),
    "+": operator.pos,
    "~": lambda value: not value if isinstance(value, bool) else ~value,
}

_FROM_NUMPY = """
    sign clip where floor ceil round trunc sqrt exp exp2 log log2 sin cos tanh gcd
    mean any all argmin argmax sort argsort
    reshape ravel transpose concatenate stack pad roll flip tile repeat arange
"""
_ACCUMULATING = (np.sum, np.prod, np.cumsum, np.dot, np.matmul, np.einsum, np.outer)

NAMES: dict[str, Any] = {
    **types.NAMED,
    **{
        name: getattr(types, name)
        for name in ("boolean", "uint", "sint", "integer", "fixed", "clear")
    },
    **{name: functools.partial(call, getattr(np, name)) for name in _FROM_NUMPY.split()},
    **{f.__name__: functools.partial(exactly, functools.partial(call, f)) for f in _ACCUMULATING},
    **{name: getattr(layers, name) for name in ("conv", "max_pool", "sum_pool")},
    "assume": helpers.assume,
    "approximate_shift": helpers.approximate_shift,
    "min": _extreme(np.min, np.minimum),
    "max": _extreme(np.max, np.maximum),
    "len": len,
    "abs": functools.partial(exactly, abs),
    "divmod": lambda a, b: (exactly(operator.floordiv, a, b), exactly(operator.mod, a, b)),
    "true": True,
    "false": False,
}
