"""Refuses to read the clock or to draw a random number, since the answer would become a constant.

Every call of the circuit would get that one answer, and the server could read it. A generator that
the function seeds itself is fine: it gives Python the same numbers in every call, too.
`time.perf_counter` is left for timing the function's own steps.
"""

import os
import random
import secrets
import time
import uuid
from datetime import date
from typing import Any, NoReturn

import numpy as np

from lutsmith.base.extension import Function
from lutsmith.base.locations import is_users
from lutsmith.ir.trace import current, refuse

_ALWAYS_VARY = (
    *(time.time, time.time_ns, time.monotonic, time.monotonic_ns, time.clock_gettime),
    *(os.urandom, uuid.uuid1, uuid.uuid4, random.SystemRandom),
    *(secrets.randbelow, secrets.token_bytes, secrets.token_hex, secrets.token_urlsafe),
)
_VARY_WITHOUT_ARGUMENTS = (
    *(time.asctime, time.ctime, time.gmtime, time.localtime, np.random.SeedSequence),
    *(np.random.MT19937, np.random.PCG64, np.random.PCG64DXSM, np.random.Philox, np.random.SFC64),
)
_OF_NUMPYS_OWN_GENERATOR = (np.random.ranf, np.random.sample, np.random.seed)
_GENERATORS = (random.Random, np.random.Generator, np.random.RandomState)
_SEEDING = ("__init__", "seed", "set_state", "setstate")
_HARMLESS = ("get_state", "getstate")


def _refuse(name: str) -> NoReturn:
    refuse(
        f"{name} would be called only now, and every run would get that same answer",
        "make its answer an argument; if one constant is meant, compute it before compiling",
    )


def _owner_and_arguments(function: Any, args: tuple[Any, ...]) -> tuple[Any, tuple[Any, ...]]:
    """A method that is written in Python comes unbound."""
    if function in _OF_NUMPYS_OWN_GENERATOR:
        return np.random.rand.__self__, args  # type: ignore[attr-defined]
    if (owner := getattr(function, "__self__", None)) is not None:
        return owner, args
    is_method = args and (isinstance(args[0], _GENERATORS) or _is_class_of_dates(args[0]))
    return (args[0], args[1:]) if is_method else (None, args)


def _is_class_of_dates(value: Any) -> bool:
    return issubclass(type(value), type) and issubclass(value, date)


def call(run: Function, function: Any, /, *args: Any, **kwargs: Any) -> Any:
    """`run(function, ...)`, for a library's function."""
    name, (owner, own) = getattr(function, "__name__", "this"), _owner_and_arguments(function, args)
    has_arguments = any(value is not None for value in (*own, *kwargs.values()))
    if (
        function in _ALWAYS_VARY
        or (function in _VARY_WITHOUT_ARGUMENTS and not has_arguments)
        or (function is time.strftime and len(own) == 1)
        or (name in ("now", "today", "utcnow") and _is_class_of_dates(owner))
    ):
        _refuse(name)
    seeded = current().seeded_generators
    if isinstance(owner, _GENERATORS) and name not in _HARMLESS:
        if name in _SEEDING:
            seeded[id(owner)] = owner if has_arguments else None
        elif seeded.get(id(owner)) is None:
            _refuse(name)
    result = run(function, *args, **kwargs)
    if has_arguments or is_users(function):
        made = result if type(result) is list else [result]  # As from `spawn`.
        seeded.update({id(x): x for x in made if issubclass(type(x), _GENERATORS)})
    return result
