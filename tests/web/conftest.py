import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

import lutsmith as ls

ROOT = Path(__file__).parents[2]
PRELUDE = """
import assert from "node:assert/strict";
import fs from "node:fs";
import * as ls from "lutsmith";
const given = JSON.parse(fs.readFileSync(0, "utf8"));
const marked = (_, x) => (typeof x === "bigint" ? `${x}n` : x);
const show = (value) => console.log(JSON.stringify(value, marked));
"""


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """A folder with nothing but the package that `make js` packs, and the path of Node."""
    command = [sys.executable, ROOT / "cmake" / "provision.py", "javascript"]
    tools = Path(subprocess.check_output(command, text=True).strip()) / "bin"
    (package,) = ROOT.glob("dist/lutsmith-*.tgz")
    folder = tmp_path_factory.mktemp("npm")
    npm = [tools / "node", tools / "npm", "install", "--offline", "--silent", "--prefix", folder]
    subprocess.run([*npm, package], check=True)
    return folder, tools / "node"


@pytest.fixture
def node(installed):
    """Runs a script, whose `given` has the keywords. Returns what it passes to `show`."""
    folder, program = installed

    def run(script, **given):
        words = [program, "--input-type=module", "--eval", PRELUDE + script]
        text = json.dumps(given, default=str)
        done = subprocess.run(words, input=text, cwd=folder, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout or "null")

    return run


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        # Without the system's Chromium, it takes that of `playwright install chromium`.
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


def withdraw(balance: ls.uint32, amount: ls.uint16) -> tuple[ls.uint32, ls.boolean]:
    if amount == 0:
        raise ValueError("<b>nothing</b> to withdraw")
    if amount > balance:
        return balance, False
    return balance - amount, True


@pytest.fixture(scope="session")
def withdraw_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("withdraw") / "withdraw.program"
    ls.compile(withdraw).save(path)
    return path
