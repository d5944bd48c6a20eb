"""Writes the programs that `make gpu-check` times into a folder."""

import sys
from pathlib import Path

import lutsmith as ls

sys.path.insert(0, str(Path(__file__).parents[1]))
import workloads

for name, (function, types, _) in {
    "lut4": workloads.lookup(4),
    "lut4x4096": workloads.lookup(4, 4096),
    "aes128": workloads.PROGRAMS["aes128"](),
}.items():
    # Otherwise the client would send selectors, and a lookup would need no bootstrap.
    circuit = ls.compile(function, *types, composable=True, device="cuda")
    circuit.save(Path(sys.argv[1], f"{name}.program"))
