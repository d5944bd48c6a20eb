"""The package's modules import in one direction, wherever in a file the import stands."""

import ast
import graphlib
import importlib.util
from pathlib import Path

import pytest

FRONTEND = Path(__file__).parents[2] / "frontend"
LAYERS = [
    *(
        "_ranges",
        "errors",
        "base",
        "types",
        "ir",
        "values",
        "control",
        "arrays",
        "variable",
        "strings",
        "helpers",
    ),
    *(
        "rewriting",
        "signatures",
        "languages",
        "_runtime",
        "circuits",
        "exploration",
        "ml",
        "deploy",
        "__init__",
    ),
    *("cli", "__main__"),
]
REWRITING_LAYERS = ["__init__", "syntax", "calling", "language", "library", "hooks", "entry"]


def module_name(file):
    return ".".join(file.relative_to(FRONTEND).with_suffix("").parts).removesuffix(".__init__")


FILES = {module_name(file): file for file in FRONTEND.glob("lutsmith/**/*.py")}
MODULES = {*FILES, "lutsmith._ranges", "lutsmith._runtime"}


def named_in(node, package):
    """The dotted names that a node imports. Each is a module, or something in one."""
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    if isinstance(node, ast.ImportFrom):
        source = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
        return [f"{source}.{alias.name}" for alias in node.names]
    is_dynamic = isinstance(node, ast.Call) and ast.unparse(node.func).endswith("import_module")
    return [node.args[0].value] if is_dynamic and isinstance(node.args[0], ast.Constant) else []


def imported(source, package):
    """The package's own modules that the source imports."""
    names = (name for node in ast.walk(ast.parse(source)) for name in named_in(node, package))
    return {name if name in MODULES else name.rpartition(".")[0] for name in names} & MODULES


@pytest.fixture(scope="module")
def imports():
    return {
        module: imported(file.read_text(), module_name(file.with_name("__init__.py")))
        for module, file in FILES.items()
    }


@pytest.mark.parametrize(
    "source",
    [
        "import lutsmith.ir.graph as graph",
        "from lutsmith.ir import graph",
        "from lutsmith.ir.graph import Node",
        "from ..ir import graph",
        "def f():\n    from ..ir.graph import Node",
        "if TYPE_CHECKING:\n    import numpy, lutsmith.ir.graph",
        "importlib.import_module('lutsmith.ir.graph')",
    ],
)
def test_every_form_of_import_is_seen(source):
    assert imported(source, "lutsmith.values") == {"lutsmith.ir.graph"}


@pytest.mark.parametrize(
    ("package", "layers"), [("lutsmith", LAYERS), ("lutsmith.rewriting", REWRITING_LAYERS)]
)
def test_a_layer_imports_only_earlier_ones(imports, package, layers):
    def rank(module):
        return layers.index(module.removeprefix(package)[1:].partition(".")[0] or "__init__")

    inside = {module for module in MODULES if f"{module}.".startswith(f"{package}.")}
    edges = [(user, used) for user in inside & set(FILES) for used in imports[user] & inside]
    assert edges
    assert [(user, used) for user, used in edges if rank(used) > rank(user)] == []


def test_modules_form_no_cycle(imports):
    graphlib.TopologicalSorter(imports).prepare()
