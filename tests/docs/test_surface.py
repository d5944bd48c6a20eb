"""What is public is here and in the manual. Nothing leaves these lists, and little joins them."""

import dataclasses
import inspect
import re

import pytest
import typer
from snippets import PAGES

import lutsmith as ls
from lutsmith import ml
from lutsmith.circuits.state.database import Database
from lutsmith.cli import app
from lutsmith.deploy.routes import Routes, make_app
from lutsmith.deploy.settings import Limits

FUNCTIONS = """
    Caller allow approximate_shift assume automaton boolean bounded calibrate clear compile conv
    explore fixed integer load max_pool multivariate prefer serve simd sint stack strategies
    sum_pool text uint univariate
"""
STORED = "deserialize load save serialize"
CLASSES = {
    "Calibration": "contention factors load save simd",
    "Circuit": """
        build client decrypt draw encrypt encrypt_run_decrypt keygen measure_noise mlir run
        run_many save server simulate simulated stats
    """,
    "Client": "decrypt encrypt evaluation_keys keygen load public_key save secret_key",
    "EvaluationKeys": STORED,
    "Job": "cancel result status",
    "LookupTable": "",
    "Parameters": "as_dict",
    "PublicKey": f"{STORED} encrypt",
    "RemoteServer": """
        close delete_keys download_client download_public_key job run run_many submit upload_keys
    """,
    "SecretKey": STORED,
    "Server": "load open run run_many save",
    "State": "close",
    "Store": "",
    "Stats": """
        blind_rotations cmuxes input_bytes key_bytes key_switches log2_p_fail log2_p_fail_total
        output_bytes peak_bytes parameters seconds security_bits strategies wall_seconds warning
    """,
    "Type": "clear fraction_bits high kind low shape size",
    "Value": f"{STORED} compact for_argument type",
    **dict.fromkeys(["Error", "ArgumentError", "CompileError", "FormatError"], ""),
    **dict.fromkeys(["DeviceError", "KeyMismatchError", "ServerError", "StateError"], ""),
}
OPTIONS = """
    allow_insecure calibration compact_values compatible_with composable device forbid
    max_input_bytes max_iterations max_key_bytes p_fail parameters prefer public_key sanitize
    threads
"""
COMPILING = OPTIONS.replace("_", "-")
COMMANDS = {
    "build": f"{COMPILING} client output target",
    "calibrate": "output",
    "check": "json norm",
    "cmake-dir": "",
    "compile": f"{COMPILING} emit output",
    "explore": f"{COMPILING} html json measure sweep",
    "serve": """
        allow-clear allow-origin certificate clear device host log max-body-bytes max-keys max-queue
        max-running port private-key state
    """,
    "token": "",
    "backup": "force output state",
    "try": COMPILING,
    **dict.fromkeys(["decrypt", "describe", "encrypt", "keygen", "run"], ""),  # The runner's.
}
ROUTES = {
    "GET": "/client /health /jobs/{job} /jobs/{job}/result /keys/{keys} /metrics /program"
    " /public-key",
    "POST": "/keys /keys/{keys}/run /run",
    "PUT": "/public-key",
    "PATCH": "/keys/{keys}",
    "DELETE": "/jobs/{job} /keys/{keys}",
}


def members(kind):
    fields = [f.name for f in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    ours = [base for base in kind.__mro__ if base.__module__.startswith("lutsmith")]
    names = {*fields, *(name for base in ours for name in vars(base))}
    # scikit-learn adds the set_..._request methods to every estimator.
    return {name for name in names if not re.fullmatch(r"_.*|set_\w+_request", name)}


def keywords(public):
    """The optional parameters of a function, or of the methods of a class."""
    is_class = inspect.isclass(public)
    found = [getattr(public, name, None) for name in members(public)] if is_class else [public]
    signatures = map(inspect.signature, filter(inspect.isfunction, found))
    return {p.name for s in signatures for p in s.parameters.values() if p.default is not p.empty}


def flags(command):
    return {flag[2:] for option in command.params for flag in option.opts if flag[:2] == "--"}


@pytest.fixture(scope="module")
def documented():
    """The words of the manual's code."""
    spans = (re.findall(r"```.*?```|`[^`]+`", page.read_text(), re.DOTALL) for page in PAGES)
    code = " ".join(span for page in spans for span in page)
    return {*re.findall(r"\w+", code), *re.findall(r"\w[\w-]*", code)}


def test_names():
    assert set(ls.__all__) == {*FUNCTIONS.split(), *CLASSES}
    assert callable(ls.list) and callable(ls.bytes)  # Unlisted, lest `import *` hide Python's own.
    assert set(ml.__all__) == {"Client", "Estimator", "Hybrid", "Report", "compile", "report"}
    for name, listed in CLASSES.items():
        assert members(getattr(ls, name)) == set(listed.split())
    others = {"source", "types", "inputset"}
    assert set(inspect.signature(ls.compile).parameters) == {*OPTIONS.split(), *others}


def test_commands():
    main = typer.main.get_command(app)
    assert flags(main) == {"version"}
    assert {name: flags(command) for name, command in main.commands.items()} == {
        name: set(listed.split()) for name, listed in COMMANDS.items()
    }


def test_routes():
    routes = Routes(ls.compile(lambda x: x, ls.uint1).server, {}, Database(None), "token", Limits())
    paths = make_app(routes).openapi()["paths"]
    assert {(method.upper(), path) for path in paths for method in paths[path]} == {
        (method, path) for method, listed in ROUTES.items() for path in listed.split()
    }


def test_all_of_it_is_documented(documented):
    exported = [getattr(module, name) for module in (ls, ml) for name in module.__all__]
    plans = ls.explore(lambda x: x, ls.uint1)
    noise = ls.compile(lambda x: x * x % 3, ls.uint2, composable=True).measure_noise(1, runs=1)
    returned = [type(value) for value in (plans, plans[0], plans.refusals[0], noise[0])]
    names = {*ls.__all__, *ml.__all__, *COMMANDS, *OPTIONS.split()}
    names.update(*map(members, filter(inspect.isclass, exported + returned)))
    names.update(*map(keywords, exported))
    names.update(set(" ".join(COMMANDS.values()).split()) - set(COMPILING.split()))
    assert names - documented == set()
