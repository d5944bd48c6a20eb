"""SHA-256 of an encrypted block, written as in FIPS 180-4.

Nothing here is tuned for encryption. The compiler reads each round's rotations, logic and sums as
one function of bits, and runs it without a bootstrap in between.
"""

import hashlib
import math

import numpy as np

import lutsmith as ls

PRIMES = [p for p in range(2, 312) if all(p % d for d in range(2, p))]


def cube_root(n):
    root = 0
    for bit in reversed(range(40)):
        root += ((root + (1 << bit)) ** 3 <= n) << bit
    return root


START = [math.isqrt(p << 64) % 2**32 for p in PRIMES[:8]]
ROUND_CONSTANTS = [cube_root(p << 96) % 2**32 for p in PRIMES]


def turn(x, by):
    return (x >> by | x << 32 - by) & 0xFFFFFFFF


def sha256(block: ls.uint32[16]):
    w = list(block)
    for i in range(16, 64):
        low = turn(w[i - 15], 7) ^ turn(w[i - 15], 18) ^ w[i - 15] >> 3
        high = turn(w[i - 2], 17) ^ turn(w[i - 2], 19) ^ w[i - 2] >> 10
        w.append((w[i - 16] + low + w[i - 7] + high) % 2**32)
    a, b, c, d, e, f, g, h = START
    for word, constant in zip(w, ROUND_CONSTANTS, strict=True):
        first = h + (turn(e, 6) ^ turn(e, 11) ^ turn(e, 25)) + (e & f ^ ~e & g) + constant + word
        second = (turn(a, 2) ^ turn(a, 13) ^ turn(a, 22)) + (a & b ^ a & c ^ b & c)
        a, b, c, d, e, f, g, h = (first + second) % 2**32, a, b, c, (d + first) % 2**32, e, f, g
    state = a, b, c, d, e, f, g, h
    return np.array([(x + y) % 2**32 for x, y in zip(START, state, strict=True)])


def padded(message: bytes):
    """The one block of a message of up to 55 bytes."""
    block = (message + b"\x80").ljust(56, b"\0") + (8 * len(message)).to_bytes(8, "big")
    return np.frombuffer(block, ">u4").astype(np.int64)


def main() -> None:
    circuit = ls.compile(sha256)
    digest = circuit.encrypt_run_decrypt(padded(b"abc")).astype(">u4").tobytes()
    print(digest.hex(), "is right" if digest == hashlib.sha256(b"abc").digest() else "is wrong")


if __name__ == "__main__":
    main()
