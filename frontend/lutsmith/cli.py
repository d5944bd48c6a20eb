"""The command line."""

import enum
import runpy
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console

import lutsmith as ls
from lutsmith.circuits.stored import write_file
from lutsmith.deploy import executable
from lutsmith.deploy.commands import add_commands

app = typer.Typer(
    help="Compiles Python functions to circuits that run on encrypted values.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)

Source = Annotated[
    str, typer.Argument(help="FILE.py:FUNCTION, FILE.flow[:CIRCUIT], FILE.s8 or FILE.mlir.")
]
Composable = Annotated[bool, typer.Option("--composable", help="Let results be arguments.")]
PublicKey = Annotated[bool, typer.Option("--public-key", help="Let anyone encrypt arguments.")]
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


def _is_program(source: str) -> bool:
    if not Path(source).is_file():
        return False
    with open(source, "rb") as file:
        return file.read(8) == b"LUTSMITH"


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
    circuit = _compile(source, composable=composable, threads=threads, prefer=prefer, forbid=forbid)
    with tempfile.TemporaryDirectory(prefix="lutsmith-") as folder:
        circuit.save(program := Path(folder, "program"))
        function = circuit.client._function.name
        status = executable.run("try", str(program), "--function", function, *(arguments or []))
    raise typer.Exit(status)


@app.command("compile")
def compile_(
    source: Source,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The file to write.")
    ] = None,
    emit: Annotated[Stage | None, typer.Option(help="Write this dialect, not a program.")] = None,
    composable: Composable = False,
    public_key: PublicKey = False,
    threads: Threads = 8,
    prefer: Prefer = None,
    forbid: Forbid = None,
) -> None:
    """Write a program file, and print its plan."""
    if not (output or emit):
        raise typer.BadParameter("give -o PROGRAM")
    options = {"threads": threads, "prefer": prefer, "forbid": forbid}
    circuit = _compile(source, composable=composable, public_key=public_key, **options)
    if emit and output:
        write_file(output, circuit._dialects[emit.value]().encode())
    elif emit:
        print(circuit._dialects[emit.value](), end="")
    elif output:
        circuit.save(output)
        print(circuit)


@app.command()
def build(
    source: Source,
    output: Annotated[Path, typer.Option("--output", "-o", help="The file to write.")],
    client: Annotated[
        bool, typer.Option("--client", help="Leave out the tables and weights, and so `run`.")
    ] = False,
    composable: Composable = False,
    public_key: PublicKey = False,
    threads: Threads = 8,
    prefer: Prefer = None,
    forbid: Forbid = None,
) -> None:
    """Write an executable that needs only glibc. SOURCE may also be a program file."""
    options = {"threads": threads, "prefer": prefer, "forbid": forbid}
    if _is_program(source):
        if composable or public_key or prefer or forbid:
            raise typer.BadParameter(f"{source} is already compiled, so it takes no such option")
        circuit = ls.load(source)
    else:
        circuit = _compile(source, composable=composable, public_key=public_key, **options)
    circuit.build(output, client)


add_commands(app)


def main() -> None:
    try:
        app()
    except (ls.Error, ValueError, OSError, MemoryError) as error:
        sys.exit(f"error: {error}")
