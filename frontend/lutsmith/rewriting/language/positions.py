"""Finds an encrypted key among plain ones."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from lutsmith.base.numeric import compact
from lutsmith.control import branching
from lutsmith.ir.trace import current, unguarded
from lutsmith.rewriting.language import logic
from lutsmith.strings import automata
from lutsmith.values import arithmetic
from lutsmith.values.choices import is_constant
from lutsmith.values.items import bounds_of
from lutsmith.values.text import Text
from lutsmith.values.traced import Traced, builtin
from lutsmith.variable import choosing, floats

# A wider key is searched for, since its table would be nearly empty.
_MOST_ENTRIES = 2**16


def _numbered(position: Any, keys: Sequence[Any], ids: Any) -> Any:
    """Lets `key in mapping` be a fact about the position that `mapping[key]` finds."""
    if type(position) is not Traced:
        return position
    graph = current().graph
    node = graph.binary("add", position.node(), graph.scalar(0))
    node.value_number = graph.value_number("position", tuple(keys), ids.tobytes())
    return builtin(Traced.of(node, ()))


def _among_integers(keys: Sequence[Any], places: dict[Any, int], key: Traced) -> Any:
    """At most one key is equal, so the compiler turns the sum into a search."""
    low, high = bounds_of(key)
    numbers = [
        k for k in places if type(k) in (int, bool, float) and low <= k <= high and k % 1 == 0
    ]
    if not numbers:
        return len(keys)
    weights = np.array([len(keys) - places[number] for number in numbers])
    found = np.sum((key == compact(np.array(list(map(int, numbers)), object))) * weights)
    return len(keys) - arithmetic.within(found, 0, len(keys))


@unguarded
def _among_constants(keys: Sequence[Any], key: Any) -> Any:
    places = {known: at for at, known in reversed(list(enumerate(keys)))}
    parts = key if type(key) is tuple else (key,)
    if choosing.entry_count(parts) <= _MOST_ENTRIES:
        whole = tuple if type(key) is tuple else lambda point: point[0]
        return choosing.tabled(lambda *point: places.get(whole(point), len(keys)), parts)
    if type(key) is Text:
        return _numbered(automata.position_among(key, keys), keys, key.values.ids)
    if floats.is_integer(key):
        return _numbered(_among_integers(keys, places, key), keys, key.ids)
    return None


def position_among(keys: Sequence[Any], key: Any, matches: Callable[[Any, Any], Any]) -> Any:
    """The place of the first that equals the key, or their number if none does."""
    if all(map(is_constant, keys)) and (found := _among_constants(keys, key)) is not None:
        return found
    position: Any = len(keys)
    for place in reversed(range(len(keys))):
        position = branching.select(logic.truth(matches(keys[place], key)), place, position)
    return position
