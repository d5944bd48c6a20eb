"""The size and the speed of the JavaScript client, beside the native one. Run `make js` first.

LUTSMITH_THREADS=1 python tests/benchmarks/javascript.py
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import lutsmith as ls

ROOT = Path(__file__).parents[2]
SCRIPT = """
import fs from "node:fs";
const { Client } = await import(process.argv[1]);
const least = async (count, work) => {
  let best = Infinity;
  for (let i = 0; i < count; ++i) {
    const start = performance.now();
    await work();
    best = Math.min(best, performance.now() - start);
  }
  return best;
};
let client;
const program = fs.readFileSync(process.argv[2]);
const keys = await least(5, () => (client = Client.load(program)).keygen());
console.log(JSON.stringify([keys, await least(20, () => client.encrypt(1000, 250))]));
"""


def withdraw(balance: ls.uint32, amount: ls.uint16) -> tuple[ls.uint32, ls.boolean]:
    if amount > balance:
        return balance, False
    return balance - amount, True


def least_milliseconds(count, work):
    times = []
    for _ in range(count):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return 1000 * min(times)


def main():
    circuit = ls.compile(withdraw)

    def make_keys():
        circuit.keygen(force=True)
        return circuit.client.evaluation_keys.serialize()

    native = (
        least_milliseconds(5, make_keys),
        least_milliseconds(20, lambda: circuit.encrypt(1000, 250)),
    )
    provision = [sys.executable, ROOT / "cmake" / "provision.py", "javascript"]
    node = Path(subprocess.check_output(provision, text=True).strip(), "bin", "node")
    with tempfile.TemporaryDirectory() as folder:
        circuit.save(program := Path(folder, "program"))
        words = ["--input-type=module", "--eval", SCRIPT, ROOT / "build/npm/src/index.js", program]
        found = json.loads(subprocess.check_output([node, *words]))
    (package,) = ROOT.glob("dist/lutsmith-*.tgz")
    print(f"package {package.stat().st_size / 1e3:.0f} kB, keys {len(make_keys()) / 1e6:.1f} MB")
    for name, own, other in zip(("keys", "encryption"), found, native, strict=True):
        print(f"{name}: {own:.2f} ms in Node, {other:.2f} ms natively, {own / other:.1f}x")


if __name__ == "__main__":
    main()
