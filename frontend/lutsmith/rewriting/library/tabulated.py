"""Calls the functions that become tables: those of `ls.multivariate` and `np.vectorize`."""

import functools
from typing import Any

import numpy as np

from lutsmith.base.extension import Function
from lutsmith.helpers import multivariate
from lutsmith.ir.trace import current, refuse
from lutsmith.rewriting.calling import data, native_code, purity, reachable
from lutsmith.values.plain_arrays import is_encrypted, resolve, track
from lutsmith.values.traced import Traced, builtin_choice


def _tabulate(tabulated: Any, /, *args: Any) -> Any:
    function = tabulated.__wrapped__
    if purity.is_pure(function) or not (current().sides or is_encrypted(args)):
        return native_code.run(tabulated, *args)
    objects = [value for value in args if not data.is_data(value)]
    examples: dict[type, Any] = {}

    def through(watched: Function) -> Any:
        @functools.wraps(watched)
        def noting(*point: Any) -> Any:
            result = watched(*point)
            examples[type(result)] = result
            return result

        return multivariate(noting)(*args)

    table = reachable.tabulating(function, through, *objects)
    # On numbers, it gives the function's own results, whatever their type.
    is_number = type(table) is Traced and not table.ndim
    return builtin_choice(table, [*examples.values()]) if is_number else table


def _vectorized(function: np.vectorize, /, *args: Any, **kwargs: Any) -> Any:
    if not is_encrypted((*args, *kwargs.values())):
        native_code.check([function.pyfunc, args, kwargs])
        return track(native_code.run_checked(function, *resolve(args), **kwargs), None)
    if kwargs or function.otypes or function.excluded or function.signature:
        refuse("np.vectorize takes no options on encrypted values", "use ls.multivariate")
    kinds = set()

    @functools.wraps(function.pyfunc)
    def noting(*point: Any) -> Any:
        result = function.pyfunc(*point)
        kinds.add((isinstance(result, bool | np.bool_), isinstance(result, float | np.floating)))
        return result

    table = _tabulate(multivariate(noting), *args)
    if len(kinds) > 1 and table.size > 1:
        refuse(
            "np.vectorize casts all results to the type of the first, and their types differ",
            "always return one of bool, int and float, or use ls.multivariate",
        )
    return table


SUBSTITUTES: dict[Any, Function] = {
    multivariate(id).__code__: _tabulate,
    np.vectorize.__call__: _vectorized,
}
