"""Runs Lutsmith and the faster peer on one thread, and holds each ratio against its target.

python tests/benchmarks/compare.py [--applications | WORKLOAD...]

Without names it runs the operations, but for those on which the peer needs minutes. The peers are
installed on first use under ~/.cache/lutsmith-peers; TFHE-rs and Parasol need cargo, and ten
minutes to build. The rows that it measures replace their like in docs/reference/performance.md,
and the plot is redrawn.
"""

import json
import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from applications import APPLICATIONS
from performance_page import Row, update_page

HERE = Path(__file__).resolve().parent
CACHE = Path.home() / ".cache" / "lutsmith-peers"
ONE_THREAD = os.environ | dict.fromkeys(
    ["LUTSMITH_THREADS", "RAYON_NUM_THREADS", "OMP_NUM_THREADS"], "1"
)
SLOW = {"lut16", "aes128", "trees"}


@cache
def cargo_built(name):
    """Cargo goes by dates, and the folder may hold another checkout's build. So copies are new."""
    folder = CACHE / name
    shutil.copytree(HERE / "peers" / name, folder, dirs_exist_ok=True, copy_function=shutil.copy)
    native = os.environ | {"RUSTFLAGS": "-C target-cpu=native"}
    subprocess.run(["cargo", "build", "--release", "--quiet"], cwd=folder, env=native, check=True)
    return folder / f"target/release/{name}-peer"


def tfhe_rs():
    return [cargo_built("tfhe-rs")]


def parasol():
    binary = cargo_built("parasol")
    metadata = ["cargo", "metadata", "--format-version=1"]
    packages = json.loads(subprocess.check_output(metadata, cwd=CACHE / "parasol"))["packages"]
    crate = next(package for package in packages if package["name"] == "parasol_cpu")
    return [binary, Path(crate["manifest_path"]).parent / "tests/test_data"]


def python_with(name, *installs):
    python = CACHE / name / "bin/python"
    if not (CACHE / name / "complete").exists():
        subprocess.run([sys.executable, "-m", "venv", CACHE / name], check=True)
        for arguments in installs:
            subprocess.run([python, "-m", "pip", "install", "-q", *arguments.split()], check=True)
        (CACHE / name / "complete").touch()
    return python


def concrete():
    needs = (
        "importlib-resources jsonpickle networkx numpy<2 scipy z3-solver==4.13.0.0 "
        "setuptools<76 typing_extensions"
    )
    python = python_with("concrete", needs, "--no-deps concrete-python==2.11.0")
    return [python, HERE / "peers/concrete_tables.py"]


def concrete_ml_python():
    return python_with("concrete-ml", "concrete-ml==1.9.0")


def concrete_ml():
    return [concrete_ml_python(), HERE / "peers/concrete_models.py"]


PEERS = {"TFHE-rs": tfhe_rs, "Parasol": parasol, "Concrete": concrete, "Concrete ML": concrete_ml}
TARGETS = {
    "TFHE-rs": {
        "lut2": 5.5, "lut4": 4.5, "lut4x64": 9, "lut6": 15, "lut8": 550, "add8": 11, "mul8": 22,
        "div8": 110, "max8": 12, "add32": 14, "mul32": 27, "lt32": 12, "max5": 15, "sort5": 25,
        "squares5": 30, "aes128": 80,
        "add64": 7, "mul64": 18, "div32": 18, "transfer": 10, "contains": 20, "sha256": 12,
        "kreyvium": 23, "store": 600, "query": 13,
        "text_equal": 10, "text_find": 10, "text_lower": 10, "text_replace": 10,
    },
    "Parasol": {"chi2": 27, "cardio": 130, "auction": 25, "hamming": 85},
    "Concrete": {"lut12": 140, "lut16": 380},
    "Concrete ML": {"trees": 150, "mlp": 16},
}  # fmt: skip
PEER_OF = {workload: peer for peer, targets in TARGETS.items() for workload in targets}


def figures(command, workload):
    output = subprocess.check_output([*command, workload], env=ONE_THREAD, text=True)
    return json.loads([line for line in output.splitlines() if line.startswith("{")][-1])


def main():
    short = []
    chosen = APPLICATIONS if sys.argv[1:] == ["--applications"] else sys.argv[1:]
    for workload in chosen or [name for name in PEER_OF if name not in {*SLOW, *APPLICATIONS}]:
        peer = PEER_OF[workload]
        ours = figures([sys.executable, HERE / "measure.py"], workload)
        theirs = figures(PEERS[peer](), workload)["seconds"]
        row = Row(workload, peer=peer, peer_seconds=theirs, target=TARGETS[peer][workload], **ours)
        print(row.markdown(), flush=True)
        update_page(row)
        if row.ratio < row.target:
            short.append(workload)
    sys.exit(f"short of target: {', '.join(short)}" if short else None)


if __name__ == "__main__":
    main()
