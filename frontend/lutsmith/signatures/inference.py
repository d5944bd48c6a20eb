"""The smallest type that holds some sample values."""

import dataclasses
import enum
from typing import Any

import numpy as np

from lutsmith import types
from lutsmith.base import limits
from lutsmith.base.numeric import NUMBERS, exact_array
from lutsmith.errors import CompileError
from lutsmith.signatures.declared import RecordType, is_named_tuple


def tensor_type(name: str, samples: list[Any]) -> types.Type:
    try:
        values = exact_array([list(x) if isinstance(x, bytes) else x for x in samples])
    except (TypeError, ValueError) as error:
        cause = f"the inputset's values for {name} are not numbers of one shape: {error}"
        raise CompileError(cause, f"annotate {name} with its type") from None
    if not values.size:
        raise CompileError(f"the inputset's values for {name} are empty", "add a longer sample")
    if values.dtype.kind == "f":
        suggestion = f"annotate it, as in {name}: ls.fixed(8, 8)"
        raise CompileError(f"the inputset has floats for {name}", suggestion)
    low, high = int(values.min()), int(values.max())
    if (bits := types.width(low, high)) > limits.ARGUMENT_BITS:
        cause = f"the inputset needs {bits} bits for {name}; the limit is {limits.ARGUMENT_BITS}"
        raise CompileError(cause, "pass it as several narrower arguments")
    scalar = types.sint(bits) if low < 0 else types.uint(bits)
    return (types.boolean if values.dtype == bool else scalar)[values.shape[1:]]


def _of_sequences(name: str, samples: list[Any]) -> Any:
    kind, lengths = type(samples[0]), set(map(len, samples))
    capacity = max(*lengths, 1)
    if kind is str:
        return types.text(capacity)
    size = {"length" if lengths == {capacity} else "up_to": capacity}
    if kind is bytes:
        return types.bytes_of(**size)
    if kind is tuple and lengths == {capacity}:
        columns = enumerate(zip(*samples, strict=True))
        return tuple(type_of_samples(f"{name}[{at}]", [*column]) for at, column in columns)
    return types.list_of(type_of_samples(name, [x for items in samples for x in items]), **size)


def type_of_samples(name: str, samples: list[Any]) -> Any:
    """It has the same containers as they do."""
    kinds = set(map(type, samples))
    if len(kinds) > 1 and None.__class__ in kinds:
        return types.OptionalType(type_of_samples(name, [x for x in samples if x is not None]))
    kind = kinds.pop() if len(kinds) == 1 else np.ndarray
    if issubclass(kind, enum.Enum):
        return kind
    if kind in (list, tuple, str, bytes):
        return _of_sequences(name, samples)
    if kind is dict and all(list(x) == list(samples[0]) for x in samples):
        columns = {key: [x[key] for x in samples] for key in samples[0]}
    elif is_named_tuple(kind) or (dataclasses.is_dataclass(kind) and not issubclass(kind, NUMBERS)):
        names = getattr(kind, "_fields", None) or [f.name for f in dataclasses.fields(samples[0])]
        columns = {field: [getattr(x, field) for x in samples] for field in names}
    else:
        return tensor_type(name, samples)
    if not all(isinstance(key, str | int) for key in columns):
        raise CompileError(f"the keys of {name} must be strings or integers", "use a list of pairs")
    return RecordType(kind, {k: type_of_samples(f"{name}.{k}", v) for k, v in columns.items()})
