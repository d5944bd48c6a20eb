"""The verbs of the command line that take a server's state file."""

import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from lutsmith.circuits.state.database import Database
from lutsmith.deploy.tokens import Tokens

_State = Annotated[Path, typer.Option(help="The server's database.")]
_Name = Annotated[str, typer.Argument(help="The user's name, which methods see as the caller.")]

_token = typer.Typer(no_args_is_help=True, help="Manage the tokens of a server's users.")


@_token.command("add")
def _add(
    state: _State,
    name: _Name,
    role: Annotated[
        list[str] | None, typer.Option(help="One that ls.allow names, owner, or monitor.")
    ] = None,
) -> None:
    """Print a new token. It cannot be shown again."""
    if not state.exists():
        print(f"{state} did not exist, so it is made now", file=sys.stderr)
    with closing(Database(state)) as database:
        print(Tokens(database).add(name, role or []))


@_token.command("list")
def _list(state: _State) -> None:
    """Print each user's name, roles, and when the token was made, with tabs between."""
    with closing(Database(state, must_exist=True)) as database:
        for user, created in Tokens(database).users():
            print(user.name, ",".join(user.roles), created, sep="\t")


@_token.command("revoke")
def _revoke(state: _State, name: _Name) -> None:
    """Refuse a user's token from the next request on."""
    with closing(Database(state, must_exist=True)) as database:
        Tokens(database).revoke(name)


def _backup(
    state: _State,
    output: Annotated[Path, typer.Option("--output", "-o", help="The file to write.")],
    force: Annotated[bool, typer.Option("--force", help="Replace an earlier copy.")] = False,
) -> None:
    """Copy a server's database, even while it serves."""
    with closing(Database(state, must_exist=True)) as database:
        database.back_up(output, force)


def add_commands(app: typer.Typer) -> None:
    app.add_typer(_token, name="token")
    app.command("backup")(_backup)
