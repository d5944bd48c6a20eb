"""The functions of `math` and `statistics`, and the methods of plain arrays."""

import functools
import math
import statistics
from functools import partial
from typing import Any

import numpy as np

from lutsmith.arrays.dispatch import call_plain
from lutsmith.arrays.functions.roots import integer_root, square_root
from lutsmith.arrays.functions.statistics import norm
from lutsmith.arrays.methods import call_programs_method
from lutsmith.base.contents import lookup
from lutsmith.base.extension import Function
from lutsmith.helpers import multivariate
from lutsmith.ir.trace import refuse
from lutsmith.rewriting.calling import calls, purity, spreading
from lutsmith.rewriting.calling.native_code import run
from lutsmith.rewriting.language import operators
from lutsmith.rewriting.language.collecting import list_of
from lutsmith.rewriting.library import in_python
from lutsmith.values.choices import Choice
from lutsmith.values.items import bounds_of, is_variable
from lutsmith.values.operands import terms
from lutsmith.values.plain_arrays import is_encrypted
from lutsmith.values.traced import Traced, builtin, taken_from
from lutsmith.values.wrapping import wraps
from lutsmith.variable import choosing, floats


def _gcd(a: Any, b: Any) -> Any:
    """Each turn of Euclid's algorithm divides by at least the golden ratio, as Lamé showed."""
    smaller = min(max(map(abs, bounds_of(number))) for number in (a, b))
    turns = math.ceil(math.log(smaller + 1, (1 + math.sqrt(5)) / 2)) + 2
    return calls.callee(in_python.gcd)(a, b, turns)


def _lcm(a: Any, b: Any) -> Any:
    return calls.callee(in_python.lcm)(a, b, _gcd(a, b))


_OF_EUCLID: dict[Any, Function] = {math.gcd: _gcd, math.lcm: _lcm}
_OF_INTEGERS = (math.comb, math.factorial, math.gcd, math.isqrt, math.lcm, math.perm)


def _of_number(native: Function, traced: Function, /, *args: Any, **kwargs: Any) -> Any:
    if (
        native in _OF_EUCLID
        and all(map(floats.is_integer, args))
        and Traced in map(type, args)
        and not choosing.fits_table(args)
    ):
        return functools.reduce(_OF_EUCLID[native], args)
    if native not in _OF_INTEGERS and not kwargs and floats.are_pythons(*args):
        return floats.operate(native, *args)
    if is_encrypted((*args, *kwargs.values())) and Choice not in map(type, args):
        return builtin(run(multivariate(partial(native, **kwargs)) if kwargs else traced, *args))
    return calls.call_native(native, *args, **kwargs)


def _distance(p: Any, q: Any, /) -> Any:
    p, q = list_of(p), list_of(q)
    if is_variable(p) or is_variable(q) or len(p) != len(q) or not is_encrypted([p, q]):
        return calls.call_native(math.dist, p, q)
    p, q = ([calls.callee(int)(x) if wraps(x) else x for x in point] for point in (p, q))
    differences = [operators.operate("Sub", a, b) for a, b in zip(p, q, strict=True)]
    if any(type(x) is Traced and x.fraction_bits for x in differences):
        return builtin(run(norm, differences))
    return calls.callee(math.hypot)(*differences)


def _of_many(native: Function, traced: Function, /, data: Any, *args: Any, **kwargs: Any) -> Any:
    items = list_of(data)
    if is_variable(items):
        again = partial(_of_many, native, traced)
        return spreading.each_length(items, lambda known: again(known, *args, **kwargs))
    if not is_encrypted(items):
        return calls.call_native(native, items, *args, **kwargs)
    if args or kwargs:
        refuse(f"{native.__name__} takes only its data on encrypted values", "use NumPy's")
    values: Any = run(lambda numbers: np.stack(terms(*numbers)), items)
    if values.ndim != 1:
        refuse(f"{native.__name__} takes numbers, not rows of them", "use NumPy's")
    result = run(traced, values)
    return taken_from(result, items) if native in _PICK_AN_ITEM else result


def _array_method(method: Any, array: Any, /, *args: Any, **kwargs: Any) -> Any:
    if isinstance(array, np.ndarray) and lookup(type(array), method.__name__) is not method:
        return run(partial(call_plain, method), array, *args, **kwargs)  # From `super()`.
    return run(call_programs_method, array, method.__name__, *args, **kwargs)


_PICK_AN_ITEM = (statistics.median_low, statistics.median_high)
_OPERATORS = {math.floor, math.ceil, math.trunc, math.prod}
_TABLES = {entry for entry in vars(math).values() if type(entry) is type(math.exp)} - _OPERATORS
_REDUCTIONS: dict[Function, Function] = {
    math.fsum: lambda values: values.sum().astype(float),
    statistics.mean: np.mean,
    statistics.fmean: np.mean,
    statistics.median: np.median,
    statistics.median_low: partial(np.quantile, q=0.5, method="lower"),
    statistics.median_high: partial(np.quantile, q=0.5, method="higher"),
    statistics.pvariance: np.var,
    statistics.pstdev: np.std,
    statistics.variance: partial(np.var, ddof=1),
    statistics.stdev: partial(np.std, ddof=1),
}

SUBSTITUTES: dict[Any, Function] = {
    **{native: partial(_of_number, native, multivariate(native)) for native in _TABLES},
    math.dist: _distance,
    math.isqrt: partial(_of_number, math.isqrt, integer_root),
    math.sqrt: partial(_of_number, math.sqrt, square_root),
    **{
        method: partial(_array_method, method)
        for name, method in purity.methods_of(np.ndarray).items()
        if name not in ("__new__", "__class_getitem__")
    },
    **{native: partial(_of_many, native, traced) for native, traced in _REDUCTIONS.items()},
}
