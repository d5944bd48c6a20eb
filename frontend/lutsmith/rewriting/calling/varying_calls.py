"""Refuses to read the clock or to draw a random number, since the answer would become a constant.

Every call of the circuit would get that one answer, and the server could read it. A generator that
the function seeds itself is fine: it gives Python the same numbers in every call, too.
"""

import os
import random
import secrets
import time
import uuid
from datetime import date, datetime
from typing import Any, NoReturn

import numpy as np

from lutsmith.ir.trace import current, refuse

_ALWAYS_VARY = (
    *(time.time, time.time_ns, time.monotonic, time.monotonic_ns),
    *(date.today, datetime.today, datetime.now, datetime.utcnow),
    *(os.urandom, uuid.uuid1, uuid.uuid4, random.SystemRandom),
    *(secrets.randbelow, secrets.token_bytes, secrets.token_hex, secrets.token_urlsafe),
)
_VARY_WITHOUT_ARGUMENTS = (
    *(time.asctime, time.ctime, time.gmtime, time.localtime),
    *(random.Random, np.random.default_rng, np.random.RandomState),
)
_GENERATORS = (random.Random, np.random.Generator, np.random.RandomState)
_SEEDING = ("__init__", "seed", "set_state", "setstate")


def _refuse(name: str) -> NoReturn:
    refuse(
        f"{name} would be called only now, and every run would get that same answer",
        "make its answer an argument; if one constant is meant, compute it before compiling",
    )


def check(function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
    """Comes before a call of a library's function."""
    owner = getattr(function, "__self__", None)
    if owner is None and args:  # A method that is written in Python comes unbound.
        owner = args[0] if isinstance(args[0], _GENERATORS) else None
        args = args[owner is not None :]
    has_arguments = any(value is not None for value in (*args, *kwargs.values()))
    name = getattr(function, "__name__", "this")
    if (
        function in _ALWAYS_VARY
        or (function in _VARY_WITHOUT_ARGUMENTS and not has_arguments)
        or (function is time.strftime and len(args) == 1)
    ):
        _refuse(name)
    if function is np.random.seed:
        owner = np.random.rand.__self__  # type: ignore[attr-defined]
    if not isinstance(owner, _GENERATORS):
        return
    if name in _SEEDING and has_arguments:
        note_seeded(owner)
    elif name in _SEEDING or id(owner) not in current().seeded_generators:
        _refuse(name)


def note_seeded(value: Any) -> Any:
    """Takes what a call has returned. `spawn` gives a list of generators."""
    for item in value if type(value) is list else [value]:
        if issubclass(type(item), _GENERATORS):
            current().seeded_generators[id(item)] = item
    return value
