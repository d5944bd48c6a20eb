"""What the commands that compile have in common: the source and the options."""

import functools
import inspect
import runpy
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console

from lutsmith.circuits.circuit import load
from lutsmith.circuits.parameters import read_json
from lutsmith.circuits.sources import to_module
from lutsmith.errors import ArgumentError

Source = Annotated[
    str,
    typer.Argument(help="FILE.py:FUNCTION or CLASS, FILE.flow[:CIRCUIT], FILE.s8 or FILE.mlir."),
]
Output = Annotated[Path, typer.Option("--output", "-o", help="The file to write.")]
Options = dict[str, Any]


def number(text: str) -> float:
    """
    >>> number("2^-2"), number("2**10"), number("5e7")
    (0.25, 1024.0, 50000000.0)
    """
    base, _, exponent = text.replace("**", "^").partition("^")
    try:
        return float(float(base) ** float(exponent or 1))
    except (ArithmeticError, TypeError, ValueError):
        raise typer.BadParameter(f"{text!r} is not a number such as 5e7 or 2^-40") from None


def _option(
    name: str, type: Any, help: str, is_switch: bool = False, **settings: Any
) -> inspect.Parameter:
    flag = "--" + name.replace("_", "-")
    flag += f"/--no-{name}" if is_switch else ""
    option = typer.Option(flag, help=help, rich_help_panel="Compiling", **settings)
    keyword = inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(name, keyword, default=None, annotation=Annotated[type | None, option])


_NUMBER: dict[str, Any] = {"parser": number, "metavar": "NUMBER"}
_OPTIONS = [
    _option("composable", bool, "Let results be arguments."),
    _option("compact_values", bool, "Let results that are arguments be stored small."),
    _option("compatible_with", Path, "A program file whose keys this one must accept."),
    _option("public_key", bool, "Let anyone encrypt arguments."),
    _option(
        "sanitize",
        bool,
        "Hide all but a result's value; by default with a public key or a clear argument.",
        is_switch=True,
    ),
    _option("threads", int, "How many cores the plan should suit; by default 8."),
    _option("device", str, "cpu or cuda: what the plan should suit, and where `try` runs it."),
    _option("max_iterations", int, "Bounds each loop and recursion that nothing else bounds."),
    _option("prefer", list[str], "Use this strategy where it applies."),
    _option("forbid", list[str], "Never use this strategy."),
    _option("p_fail", float, "The bound for each step; by default 2^-128.", **_NUMBER),
    _option("max_key_bytes", float, "Of the evaluation keys; by default 2^30.", **_NUMBER),
    _option("max_input_bytes", float, "Of the arguments; by default 2^24.", **_NUMBER),
    _option("calibration", Path, "A file from `lutsmith calibrate`."),
    _option("parameters", Path, "A JSON file of parameters to keep; the rest are searched."),
    _option("allow_insecure", bool, "Accept parameters below 128 bits of security."),
]


def _file_and_name(source: str) -> tuple[Path, str]:
    path, _, name = source.rpartition(":")
    return (Path(path), name) if path and name.isidentifier() else (Path(source), "")


def _refuse_to_overwrite_inputs(arguments: dict[str, Any]) -> None:
    output = arguments.get("output") or arguments.get("html")
    files = {name: arguments[name] for name in ("calibration", "parameters")}
    for name, file in (files | {"source": _file_and_name(arguments["source"])[0]}).items():
        if output and file and output.is_file() and file.is_file() and output.samefile(file):
            raise ArgumentError(f"{output} is the {name}, so the output needs another name")


def with_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options of `compile`. Those that are given arrive as the first argument."""

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        _refuse_to_overwrite_inputs(arguments)
        values = {option.name: arguments.pop(option.name) for option in _OPTIONS}
        given = {name: value for name, value in values.items() if value not in (None, [])}
        if "parameters" in given:
            given["parameters"] = read_json(given["parameters"])
        if "compatible_with" in given:
            given["compatible_with"] = load(given["compatible_with"])
        command(given, **arguments)

    _, *own = inspect.signature(command).parameters.values()
    vars(run)["__signature__"] = inspect.Signature([*own, *_OPTIONS])
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in own + _OPTIONS}
    return run


@contextmanager
def show_activity(activity: str) -> Iterator[None]:
    """Shows progress, and keeps what the user's code prints out of the results."""
    with redirect_stdout(sys.stderr), Console(stderr=True).status(activity):
        yield


def _python_function(file: Path, name: str) -> Any:
    if not name:
        raise ArgumentError(f"name the function to compile, as in {file}:main")
    sys.path.insert(0, str(file.parent))
    try:
        namespace = runpy.run_path(str(file), run_name=file.stem)
    except (Exception, SystemExit) as error:
        steps = traceback.extract_tb(error.__traceback__)
        places = [file, *(f"{file}:{s.lineno}" for s in steps if s.filename == str(file))]
        raise ArgumentError(f"cannot run {places[-1]}: {type(error).__name__}: {error}") from None
    if name not in namespace:
        raise ArgumentError(f"{file} defines no function {name}")
    return namespace[name]


def resolve(source: str) -> Any:
    """What `compile` takes."""
    file, name = _file_and_name(source)
    if file.suffix.lower() == ".py":
        return _python_function(file, name)
    return replace(to_module(file, (), None), entry=name) if name else file
