"""Installs a group of conda-forge's packages into the user's cache, and prints its path."""

import asyncio
import fcntl
import hashlib
import os
import platform
import shutil
import sys
import traceback
from pathlib import Path
from typing import NoReturn

import rattler

TOOLCHAIN = [
    "benchmark 1.9.*",
    "ccache 4.*",
    "flatbuffers 25.12.*",
    "gtest 1.18.*",
    "libopenssl-static 3.6.*",
    "lld 21.1.*",
    "llvmdev 21.1.*",
    "mlir 21.1.*",
    "simde 0.8.*",
    "taskflow 4.0.*",
    "zlib 1.*",
    "zstd 1.*",
]
# macOS has Apple's compiler.
if sys.platform == "linux":
    PLATFORM = "linux-64" if platform.machine() == "x86_64" else f"linux-{platform.machine()}"
    TOOLCHAIN = sorted([*TOOLCHAIN, f"gxx_{PLATFORM} 14.*", f"sysroot_{PLATFORM} 2.28.*"])
GROUPS = {
    "toolchain": TOOLCHAIN,
    # Apart, so that a change here does not install the compiler again.
    "headers": ["cli11 2.7.*", "fast_float 8.*", "libboost-headers 1.91.*", "nlohmann_json 3.12.*"],
    "valgrind": ["valgrind 3.27.*"],
    "fuzzer": ["clangxx 21.1.*", "compiler-rt 21.1.*", "sysroot_linux-64 2.28.*"],
    "webassembly": ["emscripten 4.0.*"],
    "javascript": ["biome 2.4.*", "nodejs >=22", "typescript 5.9.*"],
    "arm": ["gxx_linux-aarch64 14.*", "qemu-execve-aarch64 10.*", "sysroot_linux-aarch64 2.28.*"],
    "cuda": ["cuda-cudart-static 12.9.*", "cuda-nvcc-impl 12.9.*"],
    # For one test. PyPI's build brings gigabytes of CUDA, and the default one here brings MKL.
    "pytorch": ["pytorch 2.13.* cpu_generic*", "python {}.{}.*".format(*sys.version_info)],
}


async def install(specs: list[str], prefix: Path) -> None:
    machine = rattler.VirtualPackage.detect()
    packages = await rattler.solve(["conda-forge"], specs, virtual_packages=machine)
    await rattler.install(packages, prefix, show_progress=False)


def main(group: str) -> None:
    specs = GROUPS[group]
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "lutsmith"
    cache.mkdir(parents=True, exist_ok=True)
    prefix = cache / f"{group}-{hashlib.sha256(str(specs).encode()).hexdigest()[:12]}"
    complete = prefix / ".complete"
    with open(cache / f"{group}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not complete.exists():
            print(f"Installing the {group} packages in {prefix}", file=sys.stderr)
            shutil.rmtree(prefix, ignore_errors=True)
            asyncio.run(install(specs, prefix))
            complete.touch()
    print(prefix)


def exit_without_finalizing(status: int) -> NoReturn:
    """The thread of rattler's that ends an `await` may still be inside Python afterwards.

    Nothing can join it, and it crashes the process if the interpreter is torn down meanwhile.
    """
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


if __name__ == "__main__":
    try:
        main(sys.argv[1])
    except Exception:
        traceback.print_exc()
        exit_without_finalizing(1)
    exit_without_finalizing(0)
