"""The state of the trace that is running in this thread."""

import functools
import itertools
import sys
import weakref
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from types import CodeType
from typing import Any, NoReturn, ParamSpec, TypeVar

from lutsmith.base import locations
from lutsmith.base.frame_guard import FrameGuard
from lutsmith.errors import CompileError, Location, Raisable
from lutsmith.ir.facts import Facts
from lutsmith.ir.graph import Graph, Node

P = ParamSpec("P")
T = TypeVar("T")

OUTSIDE_ITS_TRACE = "an encrypted value is used outside the compilation or the thread that made it"


@dataclass(eq=False)
class Side:
    """One side of a branch on an encrypted condition, while it runs."""

    condition: Node
    holds: bool
    opened: int
    location: Location
    saved: dict[int, tuple[Any, Any]] = field(default_factory=dict)
    """The older objects that it has changed, each with its state before."""
    remainder: Any = None
    """Its branch, if it is what remains of a `try` after a step that may raise."""


@dataclass(frozen=True)
class Settings:
    max_iterations: int | None = None
    distrusts_padding: bool = False
    """Whether someone other than the key holder may have encrypted the arguments."""
    has_numpy_samples: bool = False
    """Whether the inputset gave NumPy's numbers for an argument, which is traced as built in."""
    checks: bool = False
    """Whether to check divisors and indices, and not leave it to the compiler to prove them."""
    keeps_objects_at: frozenset[Location] = frozenset()
    """Where a choice among lists, dicts or records is not a copy, since one of them is changed."""
    tabulates: bool = True
    """Whether a function that cannot be traced may become a table."""
    prefers_tables: bool = True
    """Whether one that can be traced may, if its trace is long, and branches or varies in size."""
    is_table_optional: bool = False
    patience: int | None = None
    """After so many operations a table is tried, at the next branch."""
    tabulated: frozenset[tuple[str, int]] = frozenset()
    """The functions that become tables where their arguments are small, by file and line."""


@dataclass
class Status:
    """What the checks so far have found; see control/status.py."""

    numbers: dict[Raisable, int] = field(default_factory=dict)
    originals: dict[Raisable, BaseException] = field(default_factory=dict)
    value: Node | None = None
    is_set: Node | None = None


_DEFAULTS = Settings()


class Trace:
    def __init__(
        self, location: Location, fraction_bits: int, settings: Settings = _DEFAULTS
    ) -> None:
        self.settings = settings
        self.location = location
        """Where operations are when no Python code of the user's is running."""
        self.fraction_bits = fraction_bits
        """The most that an argument has. A float gets these if it meets no fixed-point number."""
        self._places: dict[tuple[int, int], tuple[CodeType, Location]] = {}
        """A cache for `locate`, which every operation calls."""
        self.graph = Graph(self.locate)
        self.facts = Facts(self.graph)
        self.sides: list[Side] = []
        self.trial: Any = None
        """While a loop's body is traced for rolling. Its side is the first, and is always taken."""
        self.guard = FrameGuard()
        self.status = Status()
        self.raises = 0
        """How many steps may have raised."""
        self.needs_proof = False
        """Whether a step may raise as far as the tracer can tell, and was not checked."""
        self.has_mistake = False
        """Whether it was refused for something that a table would only hide."""
        self.impatience: BaseException | None = None
        """What ended a trace that grew too long. The program's own code may catch or replace it."""
        self.has_branched = False
        self.has_open_guards = False
        """Whether a value may be out of its range, because Python would not have computed it."""
        self.has_opaque = False
        """Whether there is a value that code must not see unless it is rewritten."""
        self.resized: dict[int, tuple[Any, Any]] = {}
        """Each container whose size is encrypted, and what it held before that."""
        self.namespaces: dict[int, Any] = {}
        """The dicts that hold an object's attributes, whose keys must stay plain."""
        self.unclaimed: set[Any] = set()
        """The items that an iterator gave under a condition, until their consumer has seen it."""
        self.activations: dict[CodeType, Any] = {}
        """The latest call of each function, to bound recursion."""
        self.handlers: list[Any] = []
        """The open `try` and `with` statements; see control/status.py."""
        self.tries = 0
        """How many of those have been entered."""
        self.clock = itertools.count()
        self.created_at: dict[int, tuple[Any, int]] = {}
        """The containers and iterators that were made under the open conditions, and when."""
        self.plain_storages: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()
        self.aliases: dict[int, dict[int, Any]] = {}
        """For each container, the ones that a condition may have made the same object."""
        self.copied_at: dict[int, Location] = {}
        """Where each of those was made, if it is a merged copy."""
        self.must_keep_objects_at: set[Location] = set()
        self.uncertain_iterators: dict[int, Any] = {}
        """Those whose position depends on encrypted values."""
        self.finalized: list[Callable[[], Any]] = []
        """References to the objects that have a finalizer or are weakly referenced."""
        self.cleaning_up: weakref.WeakSet[Any] = weakref.WeakSet()
        """The generators that run code when they are closed."""
        self.must_finish: dict[Any, Location] = {}
        """Such generators that were open at a branch, with that branch's location."""
        self.caches: dict[int, Any] = {}
        """How each cached function has been called so far."""
        self.seeded_generators: dict[int, Any] = {}
        """The random generators that the function has made or seeded."""
        self.harmless_classes: dict[int, type] = {}
        """Classes whose instances have been found safe for compiled code under a condition."""
        self.subclassed: set[int] = set()
        """The classes that have got a subclass under a condition."""
        self.unmerged_variables: dict[str, CompileError] = {}
        """Why each variable that has no single value after a branch has none."""
        self.type_tests = 0
        """How often rewritten code has asked about the type of a stand-in."""
        self.is_printing = False
        self.is_gathering = False
        """Whether a list is being made of all that an iterator gives."""
        self.has_called = False
        """Whether the compiled function itself has begun."""
        self.loop_bound: int | None = None
        self.failure: CompileError | None = None
        """The first refusal. It stands even if the user's code catches it."""

    @property
    def is_conditional(self) -> bool:
        """Whether an encrypted condition decides if Python would run the code at hand."""
        return len(self.sides) > bool(self.trial) or self.has_open_guards

    @property
    def checks(self) -> bool:
        return self.settings.checks or self.has_open_guards

    def locate(self) -> Location:
        if not (frame := locations.users_frame(sys._getframe(1), Trace.run.__code__)):
            return self.location
        code, offset = frame.f_code, frame.f_lasti
        if (key := (id(code), offset)) not in self._places:
            self._places[key] = code, locations.locate(code, frame.f_lineno, offset)
        return self._places[key][1]

    def run(self, function: Callable[[], Any]) -> Any:
        token = _CURRENT.set(self)
        try:
            return function()
        finally:
            _CURRENT.reset(token)

    def knowing(self, facts: Facts) -> AbstractContextManager[None]:
        return setting(self, "facts", facts)


@contextmanager
def setting(owner: Trace | Graph, name: str, value: Any) -> Iterator[None]:
    """Gives an attribute a value for the length of a `with` statement."""
    outer = getattr(owner, name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, outer)


_CURRENT: ContextVar[Trace | None] = ContextVar("trace", default=None)


def active() -> Trace | None:
    return _CURRENT.get()


def current() -> Trace:
    return _CURRENT.get() or refuse_outside_trace()


def unguarded(function: Callable[P, T]) -> Callable[P, T]:
    """For the tracer's own work, which runs none of the program's code and needs no frame guard.

    Sides open and close only in such work, so its end is also where the guard is turned on.
    """

    @functools.wraps(function)
    def without_guard(*args: P.args, **kwargs: P.kwargs) -> T:
        trace = _CURRENT.get() or refuse_outside_trace()  # Each call costs while the guard is on.
        guard = trace.guard
        if guard.is_paused:
            return function(*args, **kwargs)
        guard.turn(False)
        guard.is_paused = True
        try:
            return function(*args, **kwargs)
        finally:
            guard.is_paused = False
            guard.turn(bool(trace.sides) or guard.stays_on)

    return without_guard


def is_third_party(file: str) -> bool:
    """Whether the file belongs to someone other than the author of the function being traced."""
    trace = _CURRENT.get()
    return not trace or locations.is_elsewhere(file, trace.location.file)


def refuse(cause: str, suggestion: str = "", at: Location | None = None) -> NoReturn:
    """Fails the compilation, by default at the user's line."""
    trace = active()
    error = CompileError(cause, suggestion, at or (trace.locate() if trace else locations.caller()))
    if trace and not trace.failure:
        trace.failure = error
    raise error


def refuse_mistake(cause: str, suggestion: str) -> NoReturn:
    """Refuses what Python would run, but nobody means."""
    current().has_mistake = True
    refuse(cause, suggestion)


def refusing(cause: str, suggestion: str = "") -> Callable[..., NoReturn]:
    """A special method that refuses, whatever its arguments."""
    return lambda *args, **kwargs: refuse(cause, suggestion)


def refuse_outside_trace() -> NoReturn:
    refuse(
        OUTSIDE_ITS_TRACE,
        "pass it as an argument instead of keeping it in a global or an object",
    )
