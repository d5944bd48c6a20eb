"""Installs the C++ toolchain from conda-forge into the user's cache, and prints its path."""

import asyncio
import fcntl
import hashlib
import os
import shutil
import sys
from pathlib import Path

import rattler

SPECS = [
    "benchmark 1.9.*",
    "ccache 4.*",
    "flatbuffers 25.12.*",
    "gtest 1.18.*",
    "gxx_linux-64 14.*",
    "libopenssl-static 3.6.*",
    "lld 21.1.*",
    "llvmdev 21.1.*",
    "mlir 21.1.*",
    "simde 0.8.*",
    "sysroot_linux-64 2.28.*",
    "taskflow 4.0.*",
    "zlib 1.*",
    "zstd 1.*",
]


async def install(prefix: Path) -> None:
    machine = rattler.VirtualPackage.detect()
    packages = await rattler.solve(["conda-forge"], SPECS, virtual_packages=machine)
    await rattler.install(packages, prefix, show_progress=False)


def main() -> None:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "lutsmith"
    cache.mkdir(parents=True, exist_ok=True)
    prefix = cache / f"toolchain-{hashlib.sha256(str(SPECS).encode()).hexdigest()[:12]}"
    complete = prefix / ".complete"
    with open(cache / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not complete.exists():
            print(f"Installing the C++ toolchain (about 2 GB) in {prefix}", file=sys.stderr)
            shutil.rmtree(prefix, ignore_errors=True)
            asyncio.run(install(prefix))
            complete.touch()
    print(prefix)


if __name__ == "__main__":
    main()
