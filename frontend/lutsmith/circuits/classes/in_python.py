"""The parts of a service that are rewritten as a user's code is, so that they can branch."""

from collections.abc import Callable
from typing import Any

import numpy as np

from lutsmith.ir.trace import refuse
from lutsmith.signatures.declared import Form
from lutsmith.values.choices import choice_of


class Rows:
    """What a method sees of a store."""

    def __init__(self, rows: list[Any], places_of: Callable[..., Any], blank: Any) -> None:
        self.rows, self.places_of, self.blank = rows, places_of, blank

    def __getitem__(self, key: Any) -> Any:
        places = self.places_of(key)
        if len(places) > 1 and isinstance(self.rows[-1], np.ndarray):
            return self._chosen_array(places)
        for is_here, place in places:
            if is_here:
                return self.rows[place]

    def _chosen_array(self, places: list[tuple[Any, int]]) -> Any:
        """A branch would merge arrays into a copy, which could not be changed in place."""
        index = len(places) - 1
        for at in reversed(range(index)):
            index = at if places[at][0] else index
        arrays = [self.rows[place] for _, place in places]
        return choice_of(index, arrays)

    def __setitem__(self, key: Any, value: Any) -> None:
        for is_here, place in self.places_of(key):
            if is_here:
                self.rows[place] = value
                return

    def __delitem__(self, key: Any) -> None:
        self[key] = self.blank()

    def get(self, key: Any, default: Any = None) -> Any:
        blank = self.blank()
        is_array = isinstance(blank, np.ndarray)
        if not (np.array_equal(default, blank) if is_array else default == blank):
            self._refuse_missing_key()
        return self[key]

    def _refuse_missing_key(self, *arguments: Any) -> None:
        refuse(
            "every key is in a store, since a missing one reads as zero",
            "keep a Store of T | None, and test the value",
        )

    def __iter__(self) -> None:
        refuse("a call sees only the rows that it names", "loop over a list of keys")

    __contains__ = pop = setdefault = _refuse_missing_key
    __len__ = clear = items = keys = values = __iter__


def put(form: Form, value: Any, at: tuple[int, ...], parts: Any) -> None:
    """Gives `parts` each tensor of the value. `at` is its place in the lists around it."""
    if isinstance(form, int):
        parts.numbers[form][at] = parts.checked(form, value, len(at))
    elif "text" in form or "bytes" in form:
        port = form.get("text", form.get("bytes"))
        _check_length(value, parts.capacity(port), form.get("fixed", False), parts)
        parts.numbers[port][at] = parts.symbols(form, value)
    elif "items" in form:
        _check_length(value, form["capacity"], "length" not in form, parts)
        for place, item in enumerate(value[: form["capacity"]]):
            put(form["items"], item, (*at, place), parts)
        if "length" in form:
            parts.numbers[form["length"]][at] = min(len(value), form["capacity"])
    elif "choice" in form:
        _put_choice(form, value, at, parts)
    else:
        for inner, part in parts_of(form, value):
            put(inner, part, at, parts)


def parts_of(form: Form, value: Any) -> list[tuple[Form, Any]]:
    """Of a tuple, a record or a dict."""
    if "tuple" in form:
        return list(zip(form["tuple"], value, strict=True))
    if "dict" in form:
        return [(inner, value[key]) for key, inner in form["dict"]]
    return [(inner, getattr(value, name)) for name, inner in form["record"]]


def _check_length(value: Any, capacity: int, is_exact: bool, parts: Any) -> None:
    if len(value) > capacity or (is_exact and len(value) != capacity):
        raise parts.overflow()


def _put_choice(form: Form, value: Any, at: tuple[int, ...], parts: Any) -> None:
    options = form["choice"]
    if options[0] == {"constant": None}:
        if value is not None:
            parts.numbers[form["index"]][at] = 1
            put(options[1], value, at, parts)
        return
    for index, option in enumerate(options):
        if value is parts.member(option):
            parts.numbers[form["index"]][at] = index
            return
    raise parts.overflow()
