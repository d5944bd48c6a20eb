"""Runs executables and the command, as a user would."""

import os
import pty
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "examples"
LUTSMITH = [sys.executable, "-m", "lutsmith"]


def start(command, folder, environment):
    words = list(map(str, command))
    return subprocess.run(words, cwd=folder, env=environment, capture_output=True, text=True)


class Tool:
    """An executable in an empty environment, or the `lutsmith` command in ours."""

    def __init__(self, folder, executable=None):
        self.folder = folder
        self.command, self.environment = ([executable], {}) if executable else (LUTSMITH, None)

    def __call__(self, line, *more):
        done = start([*self.command, *line.split(), *more], self.folder, self.environment)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    def refusal(self, line, *more, status=1):
        done = start([*self.command, *line.split(), *more], self.folder, self.environment)
        assert (done.returncode, done.stdout) == (status, "")
        assert done.stderr.startswith("error: ")
        return done.stderr


def shown_on_a_terminal(command, until):
    """What the command writes to a terminal, up to where it is stopped for matching `until`."""
    ours, theirs = pty.openpty()
    shown = ""
    environment = {**os.environ, "TERM": "xterm", "LUTSMITH_THREADS": "1"}
    with subprocess.Popen(command, stderr=theirs, env=environment) as process:
        os.close(theirs)
        with suppress(OSError):  # The terminal closes when the command ends.
            while not until.search(shown):
                shown += os.read(ours, 4096).decode(errors="replace")
        process.kill()
    os.close(ours)
    return shown
