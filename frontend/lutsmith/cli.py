"""The command line."""

import enum
import json
import runpy
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer
from rich.console import Console

import lutsmith as ls
from lutsmith.circuits.stored import write_file

app = typer.Typer(
    help="Compiles Python functions to circuits that run on encrypted values.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)

Source = Annotated[
    str, typer.Argument(help="FILE.py:FUNCTION, FILE.flow, FILE.flow:CIRCUIT or FILE.mlir.")
]
Composable = Annotated[bool, typer.Option("--composable", help="Let results be arguments.")]
Threads = Annotated[int, typer.Option(help="How many cores the plan should suit.")]
Prefer = Annotated[list[str] | None, typer.Option(help="Use this strategy where it applies.")]
Forbid = Annotated[list[str] | None, typer.Option(help="Never use this strategy.")]


class Stage(str, enum.Enum):
    fhe = "fhe"
    tfhe = "tfhe"


@contextmanager
def _doing(activity: str) -> Iterator[None]:
    """Shows progress, and keeps what the user's code prints out of the results."""
    with redirect_stdout(sys.stderr), Console(stderr=True).status(activity):
        yield


def _python_function(file: Path, name: str) -> Any:
    if not name:
        raise ls.ArgumentError(f"name the function to compile, as in {file}:main")
    sys.path.insert(0, str(file.parent))
    try:
        namespace = runpy.run_path(str(file), run_name=file.stem)
    except Exception as error:
        raise ls.ArgumentError(f"cannot run {file}: {type(error).__name__}: {error}") from None
    if name not in namespace:
        raise ls.ArgumentError(f"{file} defines no function {name}")
    return namespace[name]


def _compile(source: str, **options: Any) -> ls.Circuit:
    path, _, name = source.rpartition(":")
    file, name = (Path(path), name) if path and name.isidentifier() else (Path(source), "")
    with _doing("Compiling"):
        if file.suffix == ".py":
            return ls.compile(_python_function(file, name), **options)
        circuit = ls.compile(file, **options)
    try:
        return circuit[name] if name else circuit
    except KeyError as error:
        raise ls.ArgumentError(error.args[0]) from None


def _argument(text: str) -> Any:
    file = Path(text[1:])
    try:
        if not text.startswith("@"):
            return json.loads(text)
        if file.suffix.lower() == ".npy":
            return np.load(file)
        contents = file.read_text(encoding="utf-8-sig")
        if file.suffix.lower() != ".csv":
            return json.loads(contents)
        return np.loadtxt(
            contents.splitlines(), object, delimiter=",", quotechar='"', converters=_number
        )
    except (ValueError, EOFError, RecursionError) as error:
        wanted = "" if text.startswith("@") else " as JSON, such as 7, true or [1, 2]"
        raise ls.ArgumentError(f"cannot read the argument {text[:40]}{wanted}: {error}") from None


def _number(text: str) -> int | float:
    """Wide integers must not pass through floats."""
    return int(text) if text.strip().lstrip("+-").isdigit() else float(text)


@app.command("try", context_settings={"ignore_unknown_options": True})
def try_(
    source: Source,
    arguments: Annotated[
        list[str] | None, typer.Argument(help="JSON values, or @FILE (.json, .csv or .npy).")
    ] = None,
    composable: Composable = False,
    threads: Threads = 8,
    prefer: Prefer = None,
    forbid: Forbid = None,
) -> None:
    """Compile, encrypt, run and decrypt; print the result as JSON."""
    for text in arguments or []:
        if text.startswith("--"):  # Unknown options get this far so that -3 can.
            raise typer.BadParameter(f"no such option: {text}")
    values = list(map(_argument, arguments or []))
    circuit = _compile(source, composable=composable, threads=threads, prefer=prefer, forbid=forbid)
    with _doing("Running encrypted"):
        result = circuit.encrypt_run_decrypt(*values)
    print(json.dumps(result, default=np.ndarray.tolist))


@app.command("compile")
def compile_(
    source: Source,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The file to write.")
    ] = None,
    emit: Annotated[Stage | None, typer.Option(help="Write this dialect, not a program.")] = None,
    composable: Composable = False,
    threads: Threads = 8,
    prefer: Prefer = None,
    forbid: Forbid = None,
) -> None:
    """Write a program file, and print its plan."""
    if not (output or emit):
        raise typer.BadParameter("give -o PROGRAM")
    circuit = _compile(source, composable=composable, threads=threads, prefer=prefer, forbid=forbid)
    if emit and output:
        write_file(output, circuit._dialects[emit.value]().encode())
    elif emit:
        print(circuit._dialects[emit.value](), end="")
    elif output:
        circuit.save(output)
        print(circuit)


def main() -> None:
    try:
        app()
    except (ls.Error, ValueError, OSError, MemoryError) as error:
        sys.exit(f"error: {error}")
