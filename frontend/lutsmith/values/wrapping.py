"""Gives the program's results the types that Python would, and wraps those of a narrow dtype.

The tracer computes with unbounded integers. So each operation of the program is done exactly, and
NumPy is then asked for its result's dtype, by doing the same on zeros. With a table of np.uint8,
`table[x] * 2` gives np.uint8 on zeros, so the exact product is cast to that.

Some numbers NumPy does not wrap: `table[x] + y` raises if y is 256. That is asked in the same way.
"""

import contextlib
import functools
import itertools
import operator
import warnings
from collections.abc import Callable, Iterator
from types import FunctionType
from typing import Any, cast

import numpy as np

from lutsmith.base.extension import Function
from lutsmith.ir.trace import current, refuse, refuse_mistake, unguarded
from lutsmith.values import array_like, casts, checks
from lutsmith.values.dry_runs import DryRun, leaves
from lutsmith.values.number_types import (
    OF_NUMPY,
    OF_PYTHON,
    UNKNOWN,
    WRAPPING,
    Types,
    are_objects,
    of_result,
    union,
)
from lutsmith.values.operands import traced
from lutsmith.values.plain_arrays import is_encrypted, resolve
from lutsmith.values.traced import Traced, is_array, types_of

_BITWISE_COUNT = getattr(np, "bitwise_count", None)  # Since NumPy 2.
_ADVICE = "convert first, with int(x) or .astype(int)"


def wraps(value: Any) -> bool:
    """Whether the number or the array may have a narrow dtype."""
    return not WRAPPING.isdisjoint(types_of(value))


def named_type(option: Any) -> type | None:
    """The type of elements that an option such as `dtype="uint8"` may stand for."""
    if issubclass(type(option), str | np.dtype) or option is object:
        with contextlib.suppress(TypeError, ValueError), warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Other options may look like outdated dtypes.
            return cast(type, np.dtype(option).type)
    return option if type(option) is type else None


def _ends(value: Traced) -> tuple[int, int]:
    low, high = value.node().interval if value.size else (0, 0)
    return low >> value.fraction_bits, high >> value.fraction_bits


def _fits(value: Traced, dtype: type) -> bool:
    low, high = _ends(value)
    return bool(np.iinfo(dtype).min <= low and high <= np.iinfo(dtype).max)


def wrapped(value: Traced, types: Types) -> Traced:
    """The numbers as NumPy would hold them, in one of these types."""
    passed = [dtype for dtype in WRAPPING & types if not _fits(value, dtype)]
    if passed and len(types) > 1:
        refuse(
            "a condition, an index or an array of objects leaves the type of a number open, and so"
            f" whether this is a {np.dtype(passed[0])}, which would wrap here",
            _ADVICE,
        )
    return casts.astype(value, passed[0]) if passed else value


def _scalars_by_role(call: DryRun) -> Iterator[list[Traced]]:
    """NumPy treats those alike that are in one argument, and have one type."""
    for argument in call.arguments:
        groups: dict[Types, list[Traced]] = {}
        for leaf in leaves(argument):
            if type(leaf) is Traced and not leaf.ndim:
                groups.setdefault(leaf.types, []).append(leaf)
        yield from groups.values()


def _check_edge(call: DryRun, scalars: list[Traced], dtype: type, edge: int) -> list[Any]:
    """`edge` is the first integer past one end of the dtype. Returns NumPy's outcomes there."""
    is_past = operator.ge if edge > 0 else operator.le
    past = [x for x in scalars if any(is_past(end, edge) for end in _ends(x))]
    outcomes = call.outcomes({id(x): edge for x in past}) if past else []
    raises = {isinstance(outcome, OverflowError) for outcome in outcomes}
    for scalar in past if raises == {True} else ():
        error = OverflowError(f"Python integer out of bounds for {np.dtype(dtype)}")
        checks.RAISE_IF.call(is_past(scalar, edge), error)
    return outcomes


def _check_overflow(call: DryRun, dtypes: Types) -> list[Any]:
    """Raises where NumPy would, for a scalar outside one of the dtypes.

    Returns NumPy's other results there, since NumPy 1 widens the dtype instead.
    """
    outcomes = []
    for scalars, dtype in itertools.product(_scalars_by_role(call), sorted(dtypes, key=str)):
        for edge in np.iinfo(dtype).min - 1, np.iinfo(dtype).max + 1:
            outcomes += _check_edge(call, scalars, dtype, edge)
    return [outcome for outcome in outcomes if not isinstance(outcome, Exception)]


def check_stored(value: Any, types: Types, is_fancy: bool) -> None:
    """Comes before the value is assigned to an array whose elements have these types.

    At a mask or a list of indices, which `is_fancy` says, NumPy casts what it would else refuse.
    """
    if are_objects(types) and any(wraps(x) and not is_array(x) for x in leaves(value)):
        refuse("an array of objects cannot take a number of a narrow dtype", _ADVICE)
    for dtype in () if is_array(value) else WRAPPING & types:
        call = DryRun(functools.partial(_store, dtype, [0] if is_fancy else 0), (value,), {})
        for error in (x for x in call.outcomes({}) if isinstance(x, OverflowError)):
            checks.RAISE_IF.call(traced(True), error)
        _check_overflow(call, frozenset({dtype}))


def _store(dtype: type, key: Any, value: Any) -> None:
    np.zeros((1, *np.shape(value)), dtype)[key] = value


def _each_value(result: Any, examples: list[Any], give: Callable[[Traced, list[Any]], Any]) -> Any:
    """Applies `give` to each encrypted value in the result, with the same part of each example."""
    if type(result) in (list, tuple):
        parts = (x if type(x) in (list, tuple) else [x] * len(result) for x in examples)
        rows = zip(result, *parts, strict=True)
        return type(result)(_each_value(own, rest, give) for own, *rest in rows)
    if type(value := resolve(result)) is not Traced:
        return result
    given = give(value, examples)
    return result if given is value else given


def _like(value: Traced, examples: list[Any]) -> Traced:
    types = union(map(types_of, examples))
    return (value if value.kind == "boolean" else wrapped(value, types)).typed(types)


def _as_dry_run_gives(result: Any, call: DryRun, dtypes: Types) -> Any:
    examples = call.outcomes({})
    for error in (x for x in examples if isinstance(x, Exception)):
        refuse(f"NumPy does not take these dtypes here: {error}", _ADVICE)
    return _each_value(result, examples + _check_overflow(call, dtypes), _like)


@unguarded
def _as_call_gives(result: Any, call: DryRun) -> Any:
    given = [getattr(call.function, "__self__", None), *leaves(call.arguments)]
    if any(type(x) in (FunctionType, functools.partial) for x in given):
        return result  # The program's own functions must not run a second time.
    named = set(map(named_type, [call.function, *given]))
    dtypes = WRAPPING.intersection([*named, *union(map(types_of, given))])
    if dtypes or call.function is _BITWISE_COUNT:
        return _as_dry_run_gives(result, call, dtypes)
    elements = union(map(types_of, filter(is_array, given)))
    types = UNKNOWN if np.object_ in named or are_objects(elements) else OF_NUMPY
    types = OF_PYTHON if call.function is np.array_equal else types
    return _each_value(result, [], lambda value, _: value.typed(types[value.kind]))


@array_like.AS_NUMPY_GIVES.implement
def as_numpy_gives(result: Any, function: Function, /, *args: Any, **kwargs: Any) -> Any:
    """`result` is that of `function` on these arguments, in unbounded integers."""
    if not is_encrypted(result):
        return result
    return _as_call_gives(result, DryRun(function, args, kwargs))


def _inverted(flag: Traced, negation: Traced) -> Traced:
    """`~True` is -2, and `~np.True_` is False."""
    if len(flag.types) > 1 or (flag.is_builtin and current().settings.has_numpy_samples):
        refuse_mistake(
            "~ differs between Python's booleans and NumPy's, and this may be either",
            "use not, or ~int(x)",
        )
    return (negation - 2 if flag.is_builtin else negation).typed(flag.types)


@array_like.AS_OPERATOR_GIVES.implement
def as_operator_gives(result: Any, native: Function, *operands: Any) -> Any:
    """On numbers that do not wrap, the operands' types are all that the result's depend on."""
    if type(result) is not Traced and not (native is divmod and is_encrypted(result)):
        return result
    if native in (operator.invert, operator.inv) and result.kind == "boolean" and not result.ndim:
        return _inverted(operands[0], result)
    types = [*map(types_of, operands)]
    if any(map(is_array, operands)) or not all(map(WRAPPING.isdisjoint, types)):
        return as_numpy_gives(result, native, *operands)
    found = of_result(native, *types)
    return result.typed(found) if type(result) is Traced else tuple(x.typed(found) for x in result)
