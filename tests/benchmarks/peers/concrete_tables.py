"""Times Concrete on a lookup: `concrete_tables.py lut12`. Prints a line of JSON."""

import json
import statistics
import sys
import time
from unittest import mock

sys.modules["torch"] = mock.Mock()  # Concrete imports it only for convolutions.
from concrete import fhe  # noqa: E402


def scrambled(x, bits):
    """As in workloads.py, which cannot be imported without Lutsmith."""
    h = (x + 1) * 0x9E3779B97F4A7C15 % 2**64
    return ((h ^ (h >> 32)) * 0xD6E8FEB86659FD93 % 2**64) >> (64 - bits)


def main(workload):
    bits = int(workload.removeprefix("lut"))
    table = fhe.LookupTable([scrambled(i, bits) for i in range(2**bits)])
    circuit = fhe.Compiler(lambda x: table[x], {"x": "encrypted"}).compile(
        list(range(2**bits)),
        p_error=2.0**-128,
        global_p_error=None,
        dump_artifacts_on_unexpected_failures=False,
    )
    circuit.keygen()
    encrypted = circuit.encrypt(2**bits - 3)
    times = []
    while len(times) < 2 or sum(times[1:]) < 2:  # The first run converts the keys.
        start = time.perf_counter()
        result = circuit.run(encrypted)
        times.append(time.perf_counter() - start)
    assert circuit.decrypt(result) == scrambled(2**bits - 3, bits), "wrong result"
    print(json.dumps({"seconds": statistics.median(times[1:])}))


if __name__ == "__main__":
    main(sys.argv[1])
