"""The verbs of the command line that take a program file."""

import logging
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from lutsmith.circuits import executable
from lutsmith.circuits.server import Server
from lutsmith.deploy import serving
from lutsmith.deploy.settings import ArgumentText, Limits
from lutsmith.errors import ArgumentError

_RUNNER_VERBS = {
    "keygen": "Start a new key set for a program file.",
    "encrypt": "Encrypt a program's arguments.",
    "run": "Compute on encrypted arguments.",
    "decrypt": "Print encrypted values as JSON.",
    "describe": "List a program's functions and their arguments.",
}


def _hand_over(context: typer.Context) -> None:
    raise typer.Exit(executable.run(context.info_name or "", *context.args))


def _clear_arguments(settings: list[str]) -> dict[str, ArgumentText]:
    clear = {}
    for name, equals, given in (setting.partition("=") for setting in settings):
        if not equals:
            raise typer.BadParameter(f"--clear takes NAME=ARG, not {name}")
        if name in clear:
            raise ArgumentError(f"the argument {name} is given twice")
        clear[name] = ArgumentText(given)
    return clear


def _serve(
    program: Annotated[Path, typer.Argument(help="A program file.")],
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8000,
    clear: Annotated[
        list[str] | None, typer.Option(metavar="NAME=ARG", help="An argument of the server's.")
    ] = None,
    allow_clear: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="One that requests may give.")
    ] = None,
    allow_origin: Annotated[
        list[str] | None, typer.Option(metavar="URL", help="A site whose pages may call.")
    ] = None,
    state: Annotated[Path | None, typer.Option(help="Keeps keys, tokens and fields.")] = None,
    certificate: Annotated[Path | None, typer.Option(help="For TLS, in PEM.")] = None,
    private_key: Annotated[Path | None, typer.Option(help="The certificate's.")] = None,
    device: Annotated[str | None, typer.Option(help="cpu or cuda.")] = None,
    log: Annotated[bool, typer.Option("--log", help="Print a line for each request.")] = False,
    max_body_bytes: Annotated[int, typer.Option(help="Of one run.")] = Limits.max_body_bytes,
    max_queue: Annotated[int, typer.Option(help="A user's requests in hand.")] = Limits.max_queue,
    max_running: Annotated[int, typer.Option(help="A user's runs at once.")] = Limits.max_running,
    max_keys: Annotated[int, typer.Option(help="A user's key sets.")] = Limits.max_keys,
) -> None:
    """Run a program for clients, over HTTP. The owner's token is LUTSMITH_TOKEN, or printed."""
    if device:
        os.environ["LUTSMITH_DEVICE"] = device
    if log:
        logging.basicConfig(stream=sys.stdout, format="%(asctime)s %(message)s")
        logging.getLogger("lutsmith.server").setLevel(logging.INFO)
    serving.serve(
        Server.load(program),
        host=host,
        port=port,
        clear=_clear_arguments(clear or []),
        allow_clear=allow_clear or [],
        allow_origin=allow_origin or [],
        state=state,
        certificate=certificate,
        private_key=private_key,
        max_body_bytes=max_body_bytes,
        max_queue=max_queue,
        max_running=max_running,
        max_keys=max_keys,
    )


def _cmake_directory() -> None:
    """Print where CMake finds the C API, as lutsmith_DIR."""
    print(executable.CMAKE_DIRECTORY)


def add_commands(app: typer.Typer) -> None:
    untouched = {"allow_extra_args": True, "ignore_unknown_options": True}
    for verb, summary in _RUNNER_VERBS.items():
        command = app.command(verb, help=summary, context_settings=untouched, add_help_option=False)
        command(_hand_over)
    app.command("serve")(_serve)
    app.command("cmake-dir")(_cmake_directory)
