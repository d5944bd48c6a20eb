"""Calls the functions that become tables: those of `ls.multivariate` and `np.vectorize`."""

import functools
from typing import Any

import numpy as np

from lutsmith.base.extension import Function
from lutsmith.helpers import multivariate
from lutsmith.ir.trace import current, refuse, unguarded
from lutsmith.rewriting.calling import data, native_code, purity, reachable
from lutsmith.values import checks
from lutsmith.values.number_types import WRAPPING, of_class, union
from lutsmith.values.plain_arrays import is_encrypted, resolve, track
from lutsmith.values.traced import Traced
from lutsmith.values.wrapping import wrapped, wraps


def _table_of(function: Function, args: tuple[Any, ...]) -> tuple[Any, dict[type, Any]]:
    """The function applied elementwise, and for each type of result, arguments that give it."""
    objects = [value for value in args if not data.is_data(value)]
    examples: dict[type, Any] = {}

    def through(watched: Function) -> Any:
        @functools.wraps(watched)
        def noting(*point: Any) -> Any:
            result = watched(*point)
            examples.setdefault(type(result), point)
            return result

        return native_code.run_checked(multivariate(noting), *args)

    if purity.is_pure(function):
        return through(function), examples
    return reachable.tabulating(function, through, *objects), examples


def _tabulate(tabulated: Any, /, *args: Any) -> Any:
    function = tabulated.__wrapped__
    if not is_encrypted(args) and (purity.is_pure(function) or not current().sides):
        return native_code.run(tabulated, *args)
    table, examples = _table_of(function, args)
    # On numbers, it gives the function's own results, whatever their type.
    is_number = type(table) is Traced and not table.ndim
    return table.typed(union(map(of_class, examples))) if is_number else table


@unguarded
def _check_fits(table: Any, dtype: type) -> None:
    ends = np.iinfo(dtype)
    error = OverflowError(f"Python integer out of bounds for {ends.dtype}")
    checks.RAISE_IF.call(np.any((table < ends.min) | (table > ends.max)), error)


def _vectorized(function: np.vectorize, /, *args: Any, **kwargs: Any) -> Any:
    if not is_encrypted((*args, *kwargs.values())):
        native_code.check([function.pyfunc, args, kwargs])
        return track(native_code.run_checked(function, *resolve(args), **kwargs), None)
    if kwargs or function.otypes or function.excluded or function.signature:
        refuse("np.vectorize takes no options on encrypted values", "use ls.multivariate")
    table, examples = _table_of(function.pyfunc, args)
    dtypes = {np.dtype(own).type for own in examples}
    if len(dtypes) > 1 and table.size > 1:
        refuse(
            "np.vectorize casts all results to the type of the first, and their types differ",
            "always return one type, such as int or float, or use ls.multivariate",
        )
    if examples and any(map(wraps, args)):  # That first call alone gets NumPy's own numbers.
        pairs = zip(args, next(iter(examples.values())), strict=True)
        with np.errstate(all="ignore"):
            first = function.pyfunc(*(x.dtype.type(n) if wraps(x) else n for x, n in pairs))
        dtypes = {np.asarray(first).dtype.type}
    types = union(map(of_class, dtypes))
    for dtype in WRAPPING & types:
        _check_fits(table, dtype)
    return wrapped(table, types).typed(types)


SUBSTITUTES: dict[Any, Function] = {
    multivariate(id).__code__: _tabulate,
    np.vectorize.__call__: _vectorized,
}
