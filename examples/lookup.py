"""Reads one of a server's 2^20 records without telling it which."""

import numpy as np

import lutsmith as ls

RECORDS = np.random.default_rng(seed=1).integers(256, size=2**20)


def lookup(index: ls.uint20) -> ls.uint8:
    return RECORDS[index]


def main() -> None:
    index = 271_828
    print(f"record {index} is {ls.compile(lookup).encrypt_run_decrypt(index)}")


if __name__ == "__main__":
    main()
