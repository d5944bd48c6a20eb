"""Writes the programs that `make gpu-check` times into a folder."""

import sys
from pathlib import Path

import lutsmith as ls

sys.path.insert(0, str(Path(__file__).parents[1]))
from applications import APPLICATIONS
from workloads import PROGRAMS, lookup

MAKERS = PROGRAMS | APPLICATIONS | {"lut4x4096": lambda: lookup(4, 4096)}

for name in "lut4", "lut4x4096", "lut8", "add64", "mul64", "sort5", "store", "aes128", "sha256":
    function, types, _ = MAKERS[name]()
    # Otherwise the client would send selectors, and a lookup would need no bootstrap.
    circuit = ls.compile(function, *types, composable=True, device="cuda")
    circuit.save(Path(sys.argv[1], f"{name}.program"))
