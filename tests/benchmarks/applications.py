"""Whole programs at their real sizes, written as a Python programmer would."""

import runpy
from pathlib import Path

import numpy as np

import lutsmith as ls

EXAMPLES = Path(__file__).parents[2] / "examples"
SHA256, STORE = (runpy.run_path(EXAMPLES / name) for name in ("sha256.py", "key_value_store.py"))
P, Q = 0xB5AD4ECEDA1CE2A9, 0x278DDE6E5FD29F05
NONCE = [Q * Q >> i & 1 for i in range(128)]
TEXT = np.array(list(b"a compiler from ordinary Python to circuits on encrypted numbers"))
SENTENCE, LINE = "A Ring is in the other Ring", ls.text(32)


def add64(a, b):
    return (a + b) % 2**64


def mul64(a, b):
    return a * b % 2**64


def div32(a, b):
    return a // max(b, 1)


def transfer(sender, receiver, amount):
    if amount > sender:
        return sender, receiver
    return sender - amount, (receiver + amount) % 2**64


def contains(text, word):
    return any(np.all(text[i : i + len(word)] == word) for i in range(len(text) - len(word) + 1))


def kreyvium(key):
    """64 bits of key stream, after the warm-up.

    Canteaut et al., "Stream Ciphers: A Practical Solution for Efficient Homomorphic-Ciphertext
    Compression".
    """
    a, b, c = list(key[:93]), NONCE[:84], NONCE[84:] + [1] * 66 + [0]
    stream = []
    for i in range(1152 + 64):
        x, y, z = a[65] ^ a[92], b[68] ^ b[83], c[65] ^ c[110] ^ key[127 - i % 128]
        stream.append(x ^ y ^ z)
        into_a = z ^ c[108] & c[109] ^ a[68]
        into_b = x ^ a[90] & a[91] ^ b[77] ^ NONCE[127 - i % 128]
        into_c = y ^ b[81] & b[82] ^ c[86]
        a, b, c = [into_a, *a[:-1]], [into_b, *b[:-1]], [into_c, *c[:-1]]
    return np.array(stream[1152:])


def query(region, age, pay, wanted, youngest):
    return np.sum(pay, where=(region == wanted) & (age >= youngest))


def query_arguments():
    random = np.random.default_rng(0)
    return [random.integers(0, top, 1000) for top in (5, 100, 2**16)] + [1, 40]


def chi2(n0, n1, n2):
    alpha, x, y = 4 * n0 * n2 - n1 * n1, 2 * n0 + n1, 2 * n2 + n1
    return np.array([alpha * alpha, 2 * x * x, x * y, 2 * y * y]) % 2**16


def cardio(flags, age, hdl, weight, height, exercise, drinks):
    man = flags & 1
    risks = [age > (50 if man else 60), hdl < 40, weight > (height - 90) % 256, exercise < 30]
    return sum(risks) + (drinks > (3 if man else 2)) + (flags >> 1 & 7).bit_count()


def auction(bids):
    highest, winner = bids[0], 0
    for bidder in range(1, len(bids)):
        if bids[bidder] >= highest:
            highest, winner = bids[bidder], bidder
    return highest, winner


def hamming(a, b):
    return (a ^ b).bit_count()


APPLICATIONS = {
    "add64": lambda: (add64, [ls.uint64] * 2, [P, Q]),
    "mul64": lambda: (mul64, [ls.uint64] * 2, [P, Q]),
    "div32": lambda: (div32, [ls.uint32] * 2, [P >> 32, Q >> 48]),
    "transfer": lambda: (transfer, [ls.uint64] * 3, [P, 77, Q]),
    "contains": lambda: (contains, [ls.uint7[64], ls.uint7[8]], [TEXT, TEXT[35:43]]),
    "sha256": lambda: (SHA256["sha256"], [], [SHA256["padded"](b"abc")]),
    "kreyvium": lambda: (
        kreyvium,
        [ls.uint1[128]],
        [np.array([P * Q >> i & 1 for i in range(128)])],
    ),
    "store": lambda: (
        STORE["balance_of"],
        [],
        [np.arange(1024) * 4_000_037, int(STORE["ACCOUNTS"][700])],
    ),
    "query": lambda: (
        query,
        [ls.uint8[1000]] * 2 + [ls.uint16[1000]] + [ls.uint8] * 2,
        query_arguments(),
    ),
    "chi2": lambda: (chi2, [ls.uint16] * 3, [3, 11, 6]),
    "cardio": lambda: (cardio, [ls.uint8] * 7, [0b0101, 57, 38, 95, 178, 45, 3]),
    "auction": lambda: (auction, [ls.uint16[32]], [np.arange(32) ** 2 * 997 % 60_000]),
    "hamming": lambda: (hamming, [ls.uint64] * 2, [P, Q]),
    "text_equal": lambda: (lambda a, b: a == b, [LINE] * 2, [SENTENCE] * 2),
    "text_find": lambda: (
        lambda text, word: text.find(word),
        [LINE, ls.text(4)],
        [SENTENCE, "the"],
    ),
    "text_lower": lambda: (lambda text: text.lower(), [LINE], [SENTENCE]),
    "text_replace": lambda: (lambda text: text.replace("Ring", "Chain"), [LINE], [SENTENCE]),
}
