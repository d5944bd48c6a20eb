"""Each folder of C++ includes only from those that it is meant to build on."""

import re
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
CORE, CUDA, STRATEGIES = "runtime/core/", "runtime/backends/cuda", "passes/strategies/"
BUILDS_ON = {
    "runtime/platform": "",
    "runtime/platform/openssl": "runtime/platform",
    "runtime/platform/portable": "runtime/platform",
    "runtime/platform/serial": "runtime/platform",
    "runtime/model": "runtime/platform",
    "runtime/simd": "runtime/platform",
    CORE + "random": "runtime/model runtime/platform",
    CORE + "entities": CORE + "random runtime/simd",
    CORE + "arithmetic": CORE + "entities",
    CORE + "encryption": CORE + "arithmetic",
    CORE + "switching": CORE + "arithmetic",
    CORE + "rotation": CORE + "switching",
    CORE + "keys": f"{CORE}encryption {CORE}switching",
    CORE + "leveled": CORE + "rotation",
    "runtime/format": "runtime/model runtime/platform schema schema/v1",
    "runtime/ops": "runtime/format",
    "runtime/loader": "runtime/ops",
    "runtime/client": CORE + "keys runtime/format",
    "runtime/executor": "runtime/client runtime/loader",
    "runtime/backends/host": "runtime/executor",
    "runtime/backends/simulation": "runtime/backends/host",
    "runtime/backends/cpu": CORE + "leveled runtime/backends/host",
    "runtime/backends/cpu/ops": "runtime/backends/cpu",
    CUDA + "/kernels": "",
    CUDA: f"{CUDA}/kernels {CORE}rotation runtime/executor",
    CUDA + "/ops": CUDA,
    "runtime/backends": f"runtime/backends/cpu {CUDA} runtime/backends/simulation",
    "runtime/hosts/web": "runtime/client runtime/hosts/common",
    "runtime/hosts/common": "runtime/format",
    "runtime/hosts/python": "runtime/backends runtime/hosts/common",
    "runtime/hosts/c": "runtime/backends runtime/hosts/common",
    "runtime/hosts/cli": "runtime/backends runtime/hosts/common",
    "dialects/fhe": "llvm mlir",
    "dialects/fhe/python": "dialects/fhe",
    "dialects/tfhe": "llvm mlir runtime/ops",
    "dialects/tfhe/noise": "dialects/tfhe",
    "dialects/tfhe/ops": "dialects/tfhe/noise",
    "passes/analysis/ranges": "dialects/fhe",
    "passes/optimise": "passes/analysis/ranges",
    "passes/calls": "dialects/fhe",
    "passes/parameters": "llvm runtime/ops",
    "passes/netlist": "dialects/fhe runtime/ops",
    "passes/values": "passes/netlist",
    "passes/graph": "passes/values",
    "passes/logic": "passes/graph",
    "passes/strategies": "passes/logic passes/parameters",
    STRATEGIES + "rotations": "passes/strategies",
    STRATEGIES + "arithmetic": "passes/strategies",
    STRATEGIES + "tables": "passes/strategies",
    STRATEGIES + "machines": f"{STRATEGIES}arithmetic {STRATEGIES}tables",
    STRATEGIES + "forests": STRATEGIES + "machines",
    "passes/pricing": "passes/strategies",
    "passes/plan": "passes/pricing",
    "passes": "dialects/tfhe passes/plan",  # The passes' declarations, and their options.
    "passes/analysis/noise": "dialects/fhe dialects/tfhe/noise passes/parameters",
    "passes/lower": "passes passes/analysis/noise passes/calls passes/optimise",
    "passes/emit": "passes passes/analysis/noise runtime/loader",
}
DIRECT = {user: set(used.split()) for user, used in BUILDS_ON.items()}
TOOL = ROOT / "passes" / "lutsmith-opt.cpp"
SOURCES = [
    file
    for top in ("runtime", "dialects", "passes")
    for file in sorted((ROOT / top).rglob("*"))
    if file.suffix in (".h", ".cpp") and file != TOOL
]


def within_reach(folder):
    return {folder}.union(*(within_reach(used) for used in DIRECT.get(folder, ())))


def headers_of(file):
    return re.findall(r'^#include ["<](\S+)[">]', file.read_text(), re.MULTILINE)


def included(file):
    """The folders of the project that the file includes from, and LLVM and MLIR."""
    for header in headers_of(file):
        top = header.partition("/")[0]
        if top in ("llvm", "mlir"):
            yield top
        elif top in ("runtime", "dialects", "passes", "schema"):
            yield header.rpartition("/")[0]


def files_in(*folders):
    return [file for file in SOURCES if any(file.is_relative_to(ROOT / f) for f in folders)]


def test_the_folders_form_no_cycle():
    order = list(TopologicalSorter(DIRECT).static_order())
    assert {str(file.parent.relative_to(ROOT)) for file in SOURCES} <= set(order)


@pytest.mark.parametrize("folder", BUILDS_ON)
def test_includes_point_one_way(folder):
    files = [file for file in SOURCES if file.parent == ROOT / folder]
    assert files
    allowed = within_reach(folder)
    assert {(f.name, used) for f in files for used in included(f) if used not in allowed} == set()


def test_the_planner_does_without_mlir():
    names = "parameters", "netlist", "values", "graph", "strategies", "pricing", "plan"
    files = files_in(*(f"passes/{name}" for name in names))
    assert [f.name for f in files if {"mlir", "dialects/tfhe"} & {*included(f)}] == []


def test_only_the_platform_and_the_hosts_meet_the_system():
    """Standard headers have no suffix, and the libraries named here are portable."""
    portable = "runtime/", "schema/", "boost/", "flatbuffers/", "nlohmann/"
    exempt = files_in("runtime/platform", "runtime/hosts")
    found = {
        (file.name, header)
        for file in files_in("runtime")
        for header in headers_of(file)
        if file not in exempt and "." in header and not header.startswith(portable)
    }
    assert found == {
        ("Avx2.cpp", "immintrin.h"),
        ("Avx512.cpp", "immintrin.h"),
        ("Neon.cpp", "arm_neon.h"),
        ("Cluster.h", "cuda_runtime.h"),
    }


def test_the_back_end_interface_knows_no_threads():
    files = files_in("runtime/executor", "runtime/ops")
    assert [f.name for f in files if re.search(r"ThreadTeam|<thread>", f.read_text())] == []
