"""The application, and the verbs that compile."""

import enum
import importlib.metadata
import sys
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from lutsmith.circuits import compiler, executable
from lutsmith.circuits.circuit import Circuit, load
from lutsmith.circuits.stored import is_stored, write_file
from lutsmith.cli import deployment, exploration, states
from lutsmith.cli.compiling import Options, Output, Source, resolve, show_activity, with_options
from lutsmith.errors import Error

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)


def _print_version(wanted: bool) -> None:
    if wanted:
        print("lutsmith", importlib.metadata.version("lutsmith"))
        raise typer.Exit


@app.callback()
def _common(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Compiles Python functions to circuits that run on encrypted values."""


class Stage(str, enum.Enum):
    fhe = "fhe"
    tfhe = "tfhe"


def _compile(source: str, options: Options) -> Circuit:
    with show_activity("Compiling"):
        return compiler.compile(resolve(source), **options)


def _is_program(source: str, options: Options) -> bool:
    if not (Path(source).is_file() and is_stored(source)):
        return False
    if options:
        raise typer.BadParameter(f"{source} is already compiled, so it takes no such option")
    return True


@app.command("try", context_settings={"ignore_unknown_options": True})
@with_options
def try_(
    options: Options,
    source: Source,
    arguments: Annotated[
        list[str] | None, typer.Argument(help="JSON values, or @FILE (.json, .csv or .npy).")
    ] = None,
) -> None:
    """Compile, encrypt, run and decrypt; print JSON. SOURCE may also be a program file."""
    words = arguments or []
    device = ["--device", options["device"]] if "device" in options else []
    if _is_program(source, {name: x for name, x in options.items() if name != "device"}):
        raise typer.Exit(executable.run("try", source, *device, *words))
    # Unknown options get this far so that -3 can.
    flags = {word.partition("=")[0] for word in words if word.startswith("--")}
    if unknown := flags - {"--function"}:
        raise typer.BadParameter(f"no such option: {min(unknown)}")
    circuit = _compile(source, options)
    circuit.server._refuse_service()
    if circuit.client._name and not flags:
        words = ["--function", circuit.client._name, *words]
    with tempfile.TemporaryDirectory(prefix="lutsmith-") as folder:
        circuit.save(program := Path(folder, "program"))
        status = executable.run("try", str(program), *device, *words)
    raise typer.Exit(status)


@app.command("compile")
@with_options
def compile_(
    options: Options,
    source: Source,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The file to write.")
    ] = None,
    emit: Annotated[Stage | None, typer.Option(help="Write this dialect, not a program.")] = None,
) -> None:
    """Write a program file, and print its plan."""
    if not (output or emit):
        raise typer.BadParameter("give -o PROGRAM")
    circuit = _compile(source, options)
    if emit and output:
        write_file(output, circuit._origin.dialects[emit.value]().encode())
    elif emit:
        print(circuit._origin.dialects[emit.value](), end="")
    elif output:
        circuit.save(output)
        print(circuit)


@app.command()
@with_options
def build(
    options: Options,
    source: Source,
    output: Output,
    client: Annotated[
        bool, typer.Option("--client", help="Leave out the tables and weights, and so `run`.")
    ] = False,
    target: Annotated[
        str | None, typer.Option(help="aarch64-linux, for ARM. By default, this machine.")
    ] = None,
) -> None:
    """Write an executable that needs only glibc. SOURCE may also be a program file."""
    circuit = load(source) if _is_program(source, options) else _compile(source, options)
    circuit.build(output, client, target)


exploration.add_commands(app)
deployment.add_commands(app)
states.add_commands(app)


def main() -> None:
    try:
        app()
    except (Error, ValueError, OSError, MemoryError) as error:
        sys.exit(f"error: {error}")
