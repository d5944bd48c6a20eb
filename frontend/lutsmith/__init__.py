"""Lutsmith compiles Python functions to circuits that run on encrypted values.

Annotate a function's arguments with types such as `uint8` or `text(16)`, and give it to `compile`.
The `Circuit` that comes back has a `Client`, which encrypts and decrypts, and a `Server`, which
computes on values that it cannot read. `lutsmith.ml` does the same for trained models.
"""

import builtins as _builtins

from lutsmith import types as _types
from lutsmith._runtime import simd
from lutsmith.arrays.automata import automaton
from lutsmith.arrays.layers import conv, max_pool, sum_pool
from lutsmith.circuits.calibration import Calibration
from lutsmith.circuits.circuit import Circuit, load
from lutsmith.circuits.classes.declarations import Caller, Store, allow
from lutsmith.circuits.client import Client
from lutsmith.circuits.compiler import compile, strategies
from lutsmith.circuits.parameters import Parameters
from lutsmith.circuits.public import PublicKey
from lutsmith.circuits.server import Server
from lutsmith.circuits.state.state import State
from lutsmith.circuits.stats import Stats
from lutsmith.circuits.stored import EvaluationKeys, SecretKey, Value, stack
from lutsmith.deploy.remote import Job, RemoteServer
from lutsmith.deploy.serving import serve
from lutsmith.errors import (
    ArgumentError,
    CompileError,
    DeviceError,
    Error,
    FormatError,
    KeyMismatchError,
    ServerError,
    StateError,
)
from lutsmith.exploration.fitting import calibrate
from lutsmith.exploration.search import explore
from lutsmith.helpers import (
    LookupTable,
    approximate_shift,
    assume,
    bounded,
    multivariate,
    prefer,
    univariate,
)
from lutsmith.types import Type, boolean, clear, fixed, integer, sint, text, uint
from lutsmith.types import bytes_of as bytes  # noqa: F401
from lutsmith.types import list_of as list  # noqa: F401

# `list` and `bytes` are left out, so that `import *` hides no builtin.
__all__ = [
    "ArgumentError", "Calibration", "Caller", "Circuit", "Client", "CompileError",
    "DeviceError", "Error", "EvaluationKeys", "FormatError", "Job", "KeyMismatchError",
    "LookupTable", "Parameters", "PublicKey",
    "RemoteServer", "SecretKey", "Server", "ServerError", "State", "StateError",
    "Stats", "Store", "Type", "Value", "allow", "approximate_shift", "assume", "automaton",
    "boolean", "bounded", "calibrate", "clear", "compile", "conv", "explore", "fixed", "integer",
    "load", "max_pool", "multivariate", "prefer", "serve", "simd", "sint", "stack", "strategies",
    "sum_pool", "text", "uint", "univariate",
]  # fmt: skip


def __getattr__(name: str) -> Type:
    """`uint1` to `uint64`, and `int2` to `int64`."""
    if name not in _types.NAMED:
        raise AttributeError(f"module 'lutsmith' has no attribute {name!r}")
    return _types.NAMED[name]


def __dir__() -> _builtins.list[str]:
    return [*__all__, "bytes", "list", *_types.NAMED]
