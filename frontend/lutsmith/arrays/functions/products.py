"""Matrix products and their relatives."""

import string
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from lutsmith.arrays.functions.linear import contract, total
from lutsmith.ir.trace import refuse
from lutsmith.values.arithmetic import multiply
from lutsmith.values.operands import factors, operand
from lutsmith.values.traced import Traced


def _check_lengths(a: Any, b: Any, x: Any, y: Any) -> None:
    if x != y:
        refuse(
            f"the shapes {a.shape} and {b.shape} do not fit together in a product: {x} != {y}",
            "transpose or reshape one of them",
        )


def _matmul(a: Any, b: Any) -> Any:
    a, b = factors(a, b)
    if not (a.ndim and b.ndim):
        refuse("@ needs arrays, not scalars", "use *")
    _check_lengths(a, b, a.shape[-1], b.shape[-min(b.ndim, 2)])
    if b.ndim == 1:
        return contract(a, b, 1)
    columns = b.swapaxes(-1, -2)
    if a.ndim == 1:
        return contract(a, columns, 1)
    return contract(a[..., None, :], columns[..., None, :, :], 1)


def _tensordot(a: Any, b: Any, axes: Any = 2) -> Any:
    a, b = factors(a, b)
    sides = (range(-axes, 0), range(axes)) if isinstance(axes, int | np.integer) else axes
    left, right = (np.atleast_1d(side).astype(int).tolist() for side in sides)
    _check_lengths(a, b, [a.shape[i] for i in left], [b.shape[i] for i in right])
    count = len(left)
    x, y = np.moveaxis(a, left, range(-count, 0)), np.moveaxis(b, right, range(-count, 0))
    return contract(x[(slice(None),) * (x.ndim - count) + (None,) * (y.ndim - count)], y, count)


def _dot(a: Any, b: Any) -> Any:
    if not (np.ndim(operand(a)) and (rank := np.ndim(operand(b)))):
        return multiply(a, b)
    return _tensordot(a, b, (-1, -min(rank, 2)))


def _inner(a: Any, b: Any) -> Any:
    scalar = not (operand(a).ndim and operand(b).ndim)
    return multiply(a, b) if scalar else _tensordot(a, b, (-1, -1))


def outer(function: Callable[[Any, Any], Any], a: Any, b: Any) -> Any:
    a, b = operand(a), operand(b)
    return function(a[(..., *[None] * b.ndim)], b)


def _labels(subscripts: str, ranks: list[int]) -> tuple[list[str], str]:
    """One letter for each axis of each operand and of the result."""
    inputs, arrow, output = subscripts.replace(" ", "").partition("->")
    terms = inputs.split(",")
    extra = [r - len(t) + 3 if "..." in t else 0 for t, r in zip(terms, ranks, strict=True)]
    batch = [letter for letter in string.ascii_letters if letter not in subscripts][: max(extra)]
    if not arrow:
        once = (letter for letter, count in Counter(inputs).items() if count == 1)
        output = "..." + "".join(sorted(filter(str.isalpha, once)))
    fills = ["".join(batch[len(batch) - count :]) for count in extra]
    terms = [term.replace("...", fill) for term, fill in zip(terms, fills, strict=True)]
    return terms, output.replace("...", "".join(batch))


def _spread(value: Traced, term: str, order: str) -> Traced:
    """The value with one axis for each letter of `order`, of length 1 where it has none."""
    own = "".join(letter for letter in order if letter in term)
    ids = np.einsum(f"{term}->{own}", value.ids)
    return value.arranged(np.expand_dims(ids, [i for i, c in enumerate(order) if c not in term]))


def _einsum(subscripts: Any, *operands: Any, optimize: Any = False) -> Any:
    if not isinstance(subscripts, str):
        refuse(
            "np.einsum needs its subscripts as a string on encrypted values",
            "write them as in 'ij,j->i'",
        )
    values = factors(*operands)
    np.einsum_path(subscripts, *(value.ids for value in values), optimize=False)  # Checks shapes.
    terms, output = _labels(subscripts, [value.ndim for value in values])
    result, held = values[0], terms[0]
    if len(values) == 1:
        summed = "".join(sorted(set(held) - set(output)))
        result = _spread(result, held, output + summed)
        return total(result, len(summed)) if summed else result
    for step in range(1, len(values)):
        present, later = set(held + terms[step]), "".join(terms[step + 1 :])
        kept = "".join(sorted(present & set(output + later))) if terms[step + 1 :] else output
        order = kept + "".join(sorted(present - set(kept)))
        a, b = _spread(result, held, order), _spread(values[step], terms[step], order)
        result, held = contract(a, b, len(order) - len(kept)), kept
    return result


def _convolve(a: Any, v: Any, mode: str = "full") -> Any:
    short, long = sorted(
        (value.reshape(len(value) if value.ndim else 1) for value in factors(a, v)), key=len
    )
    reach = len(short) - 1
    margins = {"full": (reach, reach), "same": (reach - reach // 2, reach // 2), "valid": (0, 0)}
    windows = sliding_window_view(np.pad(long.ids, margins[mode]), len(short))
    return contract(long.arranged(windows), short[::-1], 1)


def _correlate(a: Any, v: Any, mode: str = "valid") -> Any:
    a, v = operand(a), operand(v)
    return _convolve(a, v[::-1], mode) if len(a) >= len(v) else _correlate(v, a, mode)[::-1]


def _polyval(p: Any, x: Any) -> Any:
    p, x = operand(p), operand(x)
    result = p[0] + 0 * x
    for coefficient in p[1:]:
        result = result * x + coefficient
    return result


def _flat(value: Any) -> Any:
    return np.ravel(operand(value))


FUNCTIONS: dict[Any, Callable[..., Any]] = {
    np.matmul: _matmul,
    np.dot: _dot,
    np.inner: _inner,
    np.tensordot: _tensordot,
    np.vdot: lambda a, b: _matmul(_flat(a), _flat(b)),
    np.outer: lambda a, b: outer(multiply, _flat(a), _flat(b)),
    np.einsum: _einsum,
    np.convolve: _convolve,
    np.correlate: _correlate,
    np.polyval: _polyval,
}
