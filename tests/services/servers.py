"""Starts `lutsmith serve` on loopback, as a user would."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager

LUTSMITH = [sys.executable, "-m", "lutsmith"]
OWNERS_TOKEN = "sesame"


def command(*words, status=0):
    done = subprocess.run([*LUTSMITH, *map(str, words)], capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done.stderr if status else done.stdout.strip()


def start(program, *options, port=0, **settings):
    """Returns the process and its URL."""
    words = [*LUTSMITH, "serve", *map(str, (program, "--port", port, *options))]
    environment = {**os.environ, "LUTSMITH_TOKEN": OWNERS_TOKEN}
    process = subprocess.Popen(
        words, env=environment, stderr=subprocess.PIPE, text=True, **settings
    )
    line = process.stderr.readline()
    found = re.fullmatch(r"Serving on (https?://127.0.0.1:\d+)\n", line)
    assert found, line + process.communicate()[1]
    return process, found[1]


@contextmanager
def serving(program, *options, **settings):
    process, url = start(program, *options, **settings)
    with process:
        try:
            yield url
        finally:
            process.terminate()
        assert process.stderr.read() == ""
