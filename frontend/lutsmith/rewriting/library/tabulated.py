"""Calls the functions that become tables: those of `ls.multivariate` and `np.vectorize`."""

import functools
from typing import Any

import numpy as np

from lutsmith.base.extension import Function
from lutsmith.helpers import multivariate
from lutsmith.ir.trace import current, refuse
from lutsmith.rewriting.calling import data, native_code, purity, reachable
from lutsmith.values.number_types import of_class, union
from lutsmith.values.plain_arrays import is_encrypted, resolve, track
from lutsmith.values.traced import Traced, taken_from
from lutsmith.values.wrapping import as_numpy_gives, wraps


def _table_of(function: Function, args: tuple[Any, ...]) -> tuple[Any, list[Any]]:
    """The function applied elementwise, and one of its results of each type."""
    objects = [value for value in args if not data.is_data(value)]
    examples: dict[type, Any] = {}

    def through(watched: Function) -> Any:
        @functools.wraps(watched)
        def noting(*point: Any) -> Any:
            result = watched(*point)
            examples[type(result)] = result
            return result

        return native_code.run_checked(multivariate(noting), *args)

    if purity.is_pure(function):
        return through(function), [*examples.values()]
    return reachable.tabulating(function, through, *objects), [*examples.values()]


def _tabulate(tabulated: Any, /, *args: Any) -> Any:
    function = tabulated.__wrapped__
    if not is_encrypted(args) and (purity.is_pure(function) or not current().sides):
        return native_code.run(tabulated, *args)
    table, examples = _table_of(function, args)
    # On numbers, it gives the function's own results, whatever their type.
    return taken_from(table, examples) if type(table) is Traced and not table.ndim else table


def _vectorized(function: np.vectorize, /, *args: Any, **kwargs: Any) -> Any:
    if not is_encrypted((*args, *kwargs.values())):
        native_code.check([function.pyfunc, args, kwargs])
        return track(native_code.run_checked(function, *resolve(args), **kwargs), None)
    if kwargs or function.otypes or function.excluded or function.signature:
        refuse("np.vectorize takes no options on encrypted values", "use ls.multivariate")
    table, examples = _table_of(function.pyfunc, args)
    dtypes = {np.dtype(type(x)).type for x in examples}
    if len(dtypes) > 1 and table.size > 1:
        refuse(
            "np.vectorize casts all results to the type of the first, and their types differ",
            "always return one type, such as int or float, or use ls.multivariate",
        )
    if any(map(wraps, args)):  # That first call alone gets NumPy's numbers, not built-in ones.
        return as_numpy_gives(table, function, *args)
    return table.typed(union(map(of_class, dtypes)))


SUBSTITUTES: dict[Any, Function] = {
    multivariate(id).__code__: _tabulate,
    np.vectorize.__call__: _vectorized,
}
