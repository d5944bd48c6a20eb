"""The functions of `math` and `statistics` that are not tables."""

import functools
import math
import statistics
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from lutsmith.arrays.roots import integer_root, square_root
from lutsmith.tracing.drafts import is_encrypted
from lutsmith.tracing.effects import consume
from lutsmith.tracing.operands import terms
from lutsmith.tracing.state import refuse

_Function = Callable[..., Any]


def _of_one(native: _Function, traced: _Function) -> _Function:
    return lambda x, /: traced(x) if is_encrypted(x) else native(x)


def _of_many(native: _Function, traced: _Function) -> _Function:
    def function(data: Iterable[Any], *args: Any, **kwargs: Any) -> Any:
        items = list(consume(data))
        if not is_encrypted(items):
            return native(items, *args, **kwargs)
        if args or kwargs:
            refuse(f"{native.__name__} takes only its data on encrypted values", "use NumPy's")
        values: Any = np.stack(terms(*items))
        if values.ndim != 1:
            refuse(f"{native.__name__} takes numbers, not rows of them", "use NumPy's")
        return traced(values)

    return function


_REDUCTIONS: dict[_Function, _Function] = {
    math.fsum: lambda values: values.sum().astype(float),
    statistics.mean: np.mean,
    statistics.fmean: np.mean,
    statistics.median: np.median,
    statistics.median_low: functools.partial(np.quantile, q=0.5, method="lower"),
    statistics.median_high: functools.partial(np.quantile, q=0.5, method="higher"),
    statistics.pvariance: np.var,
    statistics.pstdev: np.std,
    statistics.variance: functools.partial(np.var, ddof=1),
    statistics.stdev: functools.partial(np.std, ddof=1),
}

SUBSTITUTES: dict[Any, _Function] = {
    math.isqrt: _of_one(math.isqrt, integer_root),
    math.sqrt: _of_one(math.sqrt, square_root),
    **{native: _of_many(native, traced) for native, traced in _REDUCTIONS.items()},
}
