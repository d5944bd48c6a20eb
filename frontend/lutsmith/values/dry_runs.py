"""Asks NumPy what a call would do, by making it with zeros in place of the encrypted values."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from lutsmith.values.number_types import WRAPPING, are_objects
from lutsmith.values.plain_arrays import resolve
from lutsmith.values.traced import Traced, types_of


def leaves(value: Any) -> Iterator[Any]:
    """All that nested lists and tuples hold, but one built-in number for a list of nothing else."""
    if type(value) not in (list, tuple):
        yield resolve(value)
    elif {int, float}.issuperset(map(type, value)):
        yield from value[:1]
    else:
        for item in value:
            yield from leaves(item)


def _weakness(number: type) -> int:
    """Built-in numbers yield to all of NumPy's, and a narrow one to a wider."""
    return np.dtype(number).itemsize * issubclass(number, np.generic)


def _example(value: Any, preferred: type | None, numbers: Mapping[int, int]) -> Any:
    if type(value) in (list, tuple):
        return type(value)(_example(item, preferred, numbers) for item in value)
    if type(value := resolve(value)) is not Traced:
        return value
    chosen: Any = min(value.types, key=lambda own: (own is not preferred, _weakness(own)))
    if value.ndim:
        holds_objects = are_objects(value.types) and chosen not in WRAPPING
        return np.zeros(value.shape, object if holds_objects else chosen)
    number = numbers.get(id(value), 0)
    return np.array(number).astype(chosen)[()] if issubclass(chosen, np.generic) else chosen(number)


@dataclass(frozen=True)
class DryRun:
    function: Callable[..., Any]
    args: tuple[Any, ...]
    kwargs: dict[str, Any]

    @property
    def arguments(self) -> list[Any]:
        return [*self.args, *self.kwargs.values()]

    def outcomes(self, numbers: Mapping[int, int]) -> list[Any]:
        """Results or exceptions. Where operands may have several types, each type gets a turn.

        `numbers` has what stands for some of the encrypted scalars, by their `id`, instead of 0.
        """
        choices = (types_of(x) for x in leaves(self.arguments) if type(x) is Traced)
        turns = {own for types in choices if len(types) > 1 for own in types}
        return [self._outcome(preferred, numbers) for preferred in turns or [None]]

    def _outcome(self, preferred: type | None, numbers: Mapping[int, int]) -> Any:
        options = {name: _example(x, preferred, numbers) for name, x in self.kwargs.items()}
        try:
            with np.errstate(all="ignore"):
                return self.function(*_example(self.args, preferred, numbers), **options)
        except ZeroDivisionError:  # Only built-in numbers raise this.
            return 0
        except Exception as error:
            return error
