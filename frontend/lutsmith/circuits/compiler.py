"""Compiles a source into a circuit."""

import functools
import json
import math
import numbers
import tempfile
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from lutsmith import _runtime
from lutsmith.circuits import devices, plan_cache, tool
from lutsmith.circuits.calibration import Calibration, factors_of
from lutsmith.circuits.circuit import Circuit
from lutsmith.circuits.origin import Origin, paths_of
from lutsmith.circuits.parameters import Parameters, fields_of
from lutsmith.circuits.sources import Module, to_module
from lutsmith.circuits.stored import PathLike
from lutsmith.errors import ArgumentError, CompileError, Location
from lutsmith.ir.trace import Settings
from lutsmith.types import width

_WIDEST_DIGIT = 6
_Names = str | Iterable[str] | None
DEFAULT_THREADS = 8


@functools.cache
def _strategies() -> tuple[str, ...]:
    return tuple(tool.run("--list-strategies").split())


def strategies() -> list[str]:
    """The names that `prefer` and `forbid` take."""
    return list(_strategies())


def listed(given: _Names) -> list[str]:
    return [given] if isinstance(given, str) else list(given or ())


def _names(option: str, given: _Names) -> list[str]:
    names = listed(given)
    for name in names:
        if name not in _strategies():
            suggestion = f"one of {', '.join(_strategies())}"
            raise CompileError(f"{option} names the unknown strategy {name!r}", suggestion)
    return names


def _positive(option: str, value: Any) -> int:
    number: Any = value if isinstance(value, numbers.Real) else 0
    if not 1 <= number < 2**63 or number != int(number):
        raise CompileError(f"{option} must be a positive integer, not {value!r}")
    return int(number)


def settings_of(max_iterations: Any = None, public_key: Any = False, **others: Any) -> Settings:
    """The options of `compile` that the tracer needs."""
    most = None if max_iterations is None else _positive("max_iterations", max_iterations)
    return Settings(max_iterations=most, distrusts_padding=bool(public_key))


def _returns_whole_digits(module: Module) -> bool:
    """If so, a service's keys can sanitise whatever a later version returns."""
    methods = module.service.methods if module.service else {}
    results = (r for f in module.functions for r in f.results[: methods[f.name].own_results])
    return any(width(*result.node.interval) > _WIDEST_DIGIT for result in results)


def _run(module: Module, *arguments: str, folder: str | None = None) -> str:
    try:
        return tool.run_passes(module.text, *arguments, folder=folder)
    except CompileError as error:
        if not (module.file and error.file == "<stdin>"):
            raise
        location = Location(module.file, error.line or 0, error.column or 0)
        raise CompileError(error.cause, error.suggestion, location) from None


def _lower(
    module: Module, options: dict[str, Any], partner: Circuit | None, folder: str, *flags: str
) -> str:
    """Prints the module in the tfhe dialect.

    The options name files relative to the folder, whose own path may not be valid in JSON.
    """
    if partner:
        Path(folder, "partner").write_bytes(partner._program.client.serialize())
        options = {**options, "compatible_with": "partner"}
    arguments = "--lutsmith-compile", f"--options={json.dumps(options)}", *flags
    return _run(module, *arguments, folder=folder)


def _tfhe(module: Module, options: dict[str, Any], partner: Circuit | None) -> str:
    with tempfile.TemporaryDirectory(prefix="lutsmith-") as folder:
        return _lower(module, options, partner, folder)


def _program(module: Module, options: dict[str, Any], partner: Circuit | None) -> _runtime.Program:
    def compile() -> bytes:
        with tempfile.TemporaryDirectory(prefix="lutsmith-") as folder:
            # The tool always prints its module, which would take as long as planning it.
            emitting = {**options, "output": "program", "progress": True}
            _lower(module, emitting, partner, folder, "--mlir-print-skip-regions")
            return Path(folder, "program").read_bytes()

    texts = [text.encode(errors="replace") for text in (module.text, json.dumps(options))]
    keys = partner._program.client.serialize() if partner else b""
    return plan_cache.cached([*texts, keys], compile)


def compile(
    source: Any,
    *types: Any,
    inputset: Iterable[Any] | None = None,
    max_iterations: int | None = None,
    p_fail: float = 2.0**-128,
    composable: bool = False,
    compact_values: bool = False,
    public_key: bool = False,
    sanitize: bool | None = None,
    compatible_with: Circuit | None = None,
    prefer: _Names = None,
    forbid: _Names = None,
    max_key_bytes: int = 2**30,
    max_input_bytes: int = 2**24,
    threads: int = DEFAULT_THREADS,
    device: str | None = None,
    calibration: Calibration | PathLike | None = None,
    parameters: Parameters | Mapping[str, Any] | None = None,
    allow_insecure: bool = False,
) -> Circuit:
    """Compiles a function, a dict of functions, a class, or a .flow, .s8 or .mlir file.

    The arguments' types come from `types`, else from annotations, else from the samples in
    `inputset`. The manual's page on options explains the others. Raises `CompileError` if the
    circuit could not give Python's answer within the limits that they set.
    """
    if not isinstance(p_fail, numbers.Real) or not 0 < p_fail < 1:
        raise CompileError(f"p_fail must be a probability above 0 and below 1, not {p_fail!r}")
    partner = compatible_with
    if partner is not None and not (
        isinstance(partner, Circuit) and partner._program.client.parameters.composable
    ):
        raise CompileError("compatible_with needs a circuit compiled with composable=True")
    options: dict[str, Any] = {  # As in schema/options.fbs.
        "log2_p_fail": math.log2(p_fail),
        "composable": bool(composable),
        "compact_values": bool(compact_values),
        "public_key": bool(public_key),
        "sanitize": None if sanitize is None else bool(sanitize),
        "prefer": _names("prefer", prefer),
        "forbid": _names("forbid", forbid),
        "max_key_bytes": _positive("max_key_bytes", max_key_bytes),
        "max_input_bytes": _positive("max_input_bytes", max_input_bytes),
        "threads": _positive("threads", threads),
        "calibration": factors_of(calibration),
        "parameters": None if parameters is None else fields_of(parameters),
        "allow_insecure": bool(allow_insecure),
    }
    options = devices.suited_to(device, options, has_keys=partner is not None)
    has_owners = public_key or (partner and partner._program.client.parameters.public_key)
    module = to_module(
        source, types, inputset, options["prefer"], settings_of(max_iterations, has_owners)
    )
    if module.service:
        # The state holds more than any one result tells, and later versions share these keys.
        sanitizes = sanitize is None or bool(sanitize)
        options |= {"compact_values": True, "sanitize": sanitizes}
        may_reserve = sanitizes and parameters is None
        options["reserves_sanitizing"] = may_reserve and not _returns_whole_digits(module)
    program = _program(module, options, partner)
    if module.service:
        program = program.with_client_data(module.service.serialize())
    text = Module(module.text, file=module.file)
    dialects: dict[str, Callable[[], str]] = {
        "fhe": functools.partial(_run, text, "--fhe-prepare"),
        "tfhe": functools.partial(_tfhe, text, options, partner),
    }
    keys = partner.client._keys if partner else {}
    origin = Origin(dialects, paths_of(module.locations()))
    circuit = Circuit._of(program, keys, origin, allow_insecure)
    circuit.server._device = device or ""
    raised = {k: v for f in module.functions for k, v in f.status.originals.items()}
    circuit.client._know(module.classes, raised)
    try:
        return circuit[module.entry] if module.entry else circuit
    except KeyError as error:
        raise ArgumentError(error.args[0]) from None
