"""What must be spelled twice agrees with its one source."""

import inspect
import json
import math
import re
from pathlib import Path

import lutsmith as ls

ROOT = Path(__file__).parents[2]


def test_compile_takes_the_options_of_the_schema_with_their_defaults():
    table = (ROOT / "schema/options.fbs").read_text().partition("table Options")[2]
    fields = re.findall(r"^  (\w+): (\S+?)(?: = (\S+))?;", table, re.MULTILINE)
    expected = {
        name: json.loads(default) if default else False if kind == "bool" else None
        for name, kind, default in fields
    }
    parameters = inspect.signature(ls.compile).parameters.values()
    given = {p.name: p.default for p in parameters if p.kind == p.KEYWORD_ONLY}
    given["log2_p_fail"] = math.log2(given.pop("p_fail"))
    del given["inputset"], given["max_iterations"]  # Only the tracer reads these.
    del given["device"]  # It only changes the others.
    del expected["output"], expected["progress"]
    del expected["reserves_sanitizing"]  # It follows from a class's methods.
    assert given == expected


def test_pip_and_make_build_with_the_same_tools():
    by_pip = json.loads(re.search(r"requires = (.*)", (ROOT / "pyproject.toml").read_text())[1])
    by_make = (ROOT / "cmake/requirements.txt").read_text().splitlines()
    assert [tool for tool in by_pip if tool not in by_make] == ["scikit-build-core>=0.11"]
