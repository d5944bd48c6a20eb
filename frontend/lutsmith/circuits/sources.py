"""Turns each kind of source into a module in the fhe dialect."""

import functools
import linecache
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from lutsmith.circuits import tool
from lutsmith.circuits.arguments import name_of, trace
from lutsmith.circuits.classes.description import Description
from lutsmith.circuits.classes.fields import declared_class, location_of
from lutsmith.circuits.classes.methods import MethodTracer, public_methods
from lutsmith.circuits.ports import listed_rows
from lutsmith.errors import CompileError, Location
from lutsmith.ir.function import Function
from lutsmith.ir.trace import Settings
from lutsmith.ir.writer import write_module
from lutsmith.languages.assembler import trace_assembly
from lutsmith.languages.flow import trace_flow
from lutsmith.signatures.declared import Classes

_DEFAULTS = Settings()


@dataclass(frozen=True)
class Module:
    text: str
    functions: list[Function] = field(default_factory=list)
    entry: str | None = None
    """The function that the circuit runs unless another is chosen."""
    file: str | None = None
    """Where the text itself came from, if a user wrote it."""
    classes: Classes = field(default_factory=dict)
    """Those of the records and enums that its forms name."""
    service: Description | None = None
    """Set if it is a class's."""

    def locations(self) -> Iterator[Location]:
        for function in self.functions:
            yield function.location
            yield from (node.location for node in function.nodes)


def _read(path: Path) -> str:
    linecache.checkcache(str(path))
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise CompileError(f"cannot read {path}: {error.strerror}", "check its name") from None
    except UnicodeDecodeError:
        raise CompileError(f"{path} is not UTF-8 text", "save it as UTF-8") from None


def _from_file(path: Path, preferred: Collection[str]) -> Module:
    suffix = path.suffix.lower()
    if suffix == ".mlir":
        return Module(_read(path), file=str(path))
    if suffix not in (".flow", ".s8"):
        raise CompileError(
            f"{path} is not a .flow, .s8 or .mlir file", "give a Python function itself"
        )
    if suffix == ".s8":
        functions = [trace_assembly(_read(path), str(path), by_nibbles="tree" in preferred)]
        return Module(write_module(functions), functions)
    functions, entry = trace_flow(_read(path), str(path))
    return Module(write_module(functions), functions, entry)


def _proven(trace_with: Callable[[Settings], Function], settings: Settings) -> Function:
    """Without checks of divisors and indices, if the compiler proves that none could fail."""
    function = trace_with(settings)
    if function.needs_proof:
        try:
            tool.run_passes(write_module([function]), "--fhe-prepare", "--mlir-print-skip-regions")
        except CompileError:
            return trace_with(replace(settings, checks=True))
    return function


def _from_class(kind: type, settings: Settings) -> Module:
    classes: Classes = {}
    declared = declared_class(kind, classes)
    tracers = {n: MethodTracer(declared, n, f, classes) for n, f in public_methods(kind).items()}
    if not tracers:
        cause = f"{kind.__name__} has no public method"
        raise CompileError(cause, "give it one whose name starts with a letter", location_of(kind))
    functions = [_proven(tracer.trace, settings) for tracer in tracers.values()]
    fields = {name: field.stored for name, field in declared.fields.items()}
    methods = {name: tracer.method for name, tracer in tracers.items()}
    return Module(
        write_module(functions),
        functions,
        classes=classes,
        service=Description(kind.__name__, fields, methods),
    )


def to_module(
    source: Any,
    types: Sequence[Any],
    inputset: Iterable[Any] | None,
    preferred: Collection[str] = (),
    settings: Settings = _DEFAULTS,
) -> Module:
    if isinstance(source, Module):
        return source
    if isinstance(source, str | os.PathLike):
        if types or inputset is not None:
            raise CompileError(
                "a file declares its own types, so it takes no types or inputset", "leave them out"
            )
        return _from_file(Path(source), preferred)
    # With types, a class is a function that makes an instance, as `int` is.
    if isinstance(source, type) and not types and inputset is None:
        return _from_class(source, settings)
    named = source if isinstance(source, Mapping) else {name_of(source): source}
    if not named or not all(isinstance(name, str) and callable(f) for name, f in named.items()):
        raise CompileError(
            f"cannot compile {source!r}", "give a function, a dict of named functions, or a path"
        )
    samples = None if inputset is None else listed_rows(inputset)
    classes: Classes = {}
    settings = replace(settings, prefers_tables=settings.prefers_tables and not preferred)
    functions = [
        _proven(functools.partial(trace, name, function, types, samples, classes=classes), settings)
        for name, function in named.items()
    ]
    return Module(write_module(functions), functions, classes=classes)
