"""Finds the alternatives to a plan, by asking the compiler for it under other options.

So each candidate is one that a user can ask for too.
"""

import functools
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

from lutsmith import _runtime
from lutsmith.circuits import compiler
from lutsmith.circuits.sources import Module, to_module
from lutsmith.circuits.stored import PathLike
from lutsmith.errors import CompileError
from lutsmith.exploration import sweeps, timing
from lutsmith.exploration.candidates import Candidate, Refusal, mark_front
from lutsmith.exploration.results import Exploration
from lutsmith.types import Type

_Outcome = Candidate | Refusal
_Attempt = Callable[[dict[str, Any]], _Outcome]
_BUDGET_STEPS = 4
"""How often a budget is tightened. Each time is one more compile."""
_BUDGET_DIVISORS = {"key_bytes": 1.25, "input_bytes": 4}
"""Keys shrink gradually with the parameters, but arguments by leaps, with their encoding."""
_MOST_COMPILERS = 8
"""At one time, which bounds their memory."""


def _candidate(
    source: Module | PathLike, common: dict[str, Any], added: dict[str, Any]
) -> Candidate:
    options = {name: value for name, value in (common | added).items() if name != "width"}
    # What an assembly file becomes depends on the strategy that is preferred.
    module = to_module(source, (), None, compiler.listed(options.get("prefer")))
    compile = functools.partial(compiler.compile, module, **options)
    circuit = compile()
    return Candidate(added, circuit.stats, circuit._plans(), compile)


def _attempt(source: Module | PathLike, common: dict[str, Any], added: dict[str, Any]) -> _Outcome:
    try:
        return _candidate(source, common, added)
    except CompileError as error:
        # The options name the strategy already.
        return Refusal(added, error.cause.rpartition("applies nowhere in this program: ")[2])


def _in_parallel(attempt: _Attempt, items: Iterable[dict[str, Any]]) -> list[_Outcome]:
    pool = ThreadPoolExecutor(min(_runtime.threads(), _MOST_COMPILERS))
    try:
        return list(pool.map(attempt, items))
    finally:
        pool.shutdown(cancel_futures=True)


def _shrunk(attempt: _Attempt, best: Candidate, size: str) -> Iterator[Candidate]:
    """The fastest plans under ever tighter budgets."""
    for _ in range(_BUDGET_STEPS):
        budget = int(float(f"{getattr(best.stats, size) / _BUDGET_DIVISORS[size]:.2g}"))
        tighter = attempt({f"max_{size}": budget})
        if isinstance(tighter, Refusal) or getattr(tighter.stats, size) > budget:
            return
        yield tighter
        best = tighter


def _alternatives(source: Module | PathLike, common: dict[str, Any]) -> list[_Outcome]:
    attempt = functools.partial(_attempt, source, common)
    best = _candidate(source, common, {})
    given = {name: compiler.listed(common.get(name)) for name in ("prefer", "forbid")}

    def adding(option: str, names: Iterable[str]) -> list[dict[str, Any]]:
        free = [name for name in names if name not in given["prefer"] + given["forbid"]]
        return [{option: [*given[option], name] if given[option] else name} for name in free]

    forced = _in_parallel(attempt, adding("prefer", compiler.strategies()))
    others = [
        *_in_parallel(attempt, adding("forbid", best.stats.strategies)),
        *_shrunk(attempt, best, "key_bytes"),
        *_shrunk(attempt, best, "input_bytes"),
    ]
    return _distinct([best, *forced], [other for other in others if isinstance(other, Candidate)])


def _distinct(forced: list[_Outcome], others: list[Candidate]) -> list[_Outcome]:
    """Drops repeats, and those of `others` that are only a renamed or worse form of a plan."""
    kept: list[Candidate] = []
    for outcome in forced:
        if isinstance(outcome, Candidate) and all(old.stats != outcome.stats for old in kept):
            kept.append(outcome)
    for other in others:
        names = other.stats.strategies
        is_renamed = any(replace(old.stats, strategies=names) == other.stats for old in kept)
        mark_front([*(old for old in kept if old.stats.strategies.keys() == names.keys()), other])
        if other.pareto and not is_renamed:
            kept.append(other)
    return [*kept, *(outcome for outcome in forced if isinstance(outcome, Refusal))]


def _reusable(source: Any, module: Module) -> Module | PathLike:
    """A function is traced only once."""
    return source if isinstance(source, str | os.PathLike) else module


def _swept(
    source: Any, module: Module, common: dict[str, Any], sweep: Mapping[str, Iterable[Any]]
) -> list[_Outcome]:
    points = sweeps.points(sweep)
    modules: dict[int | None, Module | PathLike | CompileError] = {None: _reusable(source, module)}
    for width in {point["width"] for point in points if "width" in point}:
        types = sweeps.resized(source, module, width)
        try:
            modules[width] = to_module(source, types, None, (), compiler.settings_of(**common))
        except CompileError as error:
            modules[width] = error

    def attempt(point: dict[str, Any]) -> _Outcome:
        traced = modules[point.get("width")]
        if isinstance(traced, CompileError):
            return Refusal(point, traced.cause)
        return _attempt(traced, common, point)

    return _in_parallel(attempt, points)


def explore(
    source: Any,
    *types: Type,
    inputset: Iterable[Any] | None = None,
    sweep: Mapping[str, Iterable[Any]] | None = None,
    measure: bool = False,
    **options: Any,
) -> Exploration:
    """Compiles a function in many ways, and lists the plans with their costs, fastest first.

    It takes what `compile` takes. `sweep` gives values for `p_fail`, `max_key_bytes`,
    `max_input_bytes`, `threads` or `width` (the bits of every encrypted integer argument); then the
    candidates are the best plan for each combination. `measure` also times each one encrypted, and
    makes `threads` default to the number that runs use.

    >>> from lutsmith import uint4
    >>> plans = explore(lambda x: x * x % 16, uint4)
    >>> plans[0].pareto, plans[0].compile().simulate(7)
    (True, 1)
    """
    if measure:
        options.setdefault("threads", _runtime.threads())
    module = to_module(source, types, inputset, (), compiler.settings_of(**options))
    outcomes = (
        _swept(source, module, options, sweep)
        if sweep
        else _alternatives(_reusable(source, module), options)
    )
    candidates = [outcome for outcome in outcomes if isinstance(outcome, Candidate)]
    refusals = [outcome for outcome in outcomes if isinstance(outcome, Refusal)]
    if not candidates:
        raise CompileError(f"no point of the sweep compiles: {refusals[0].reason}")
    candidates.sort(key=lambda candidate: candidate.stats.wall_seconds)
    mark_front(candidates)
    for candidate in candidates if measure else ():
        candidate.measured_seconds = timing.measured(candidate.compile())
    return Exploration(
        candidates,
        refusals,
        threads=options.get("threads", compiler.DEFAULT_THREADS),
        measured_threads=_runtime.threads() if measure else None,
        calibrated=options.get("calibration") is not None,
        swept=list(sweep or ()),
    )
