"""The Levenshtein distance of two words, whose letters and lengths both stay secret."""

import numpy as np

import lutsmith as ls

LETTERS = 8
Word = ls.uint7[LETTERS]


def distance(a: Word, b: Word):
    """The words are ASCII, and padded with zeros."""
    table = np.add.outer(np.arange(LETTERS + 1), np.arange(LETTERS + 1))
    for i, j in np.ndindex(LETTERS, LETTERS):
        replace = table[i, j] + (a[i] != b[j])
        table[i + 1, j + 1] = min(replace, table[i, j + 1] + 1, table[i + 1, j] + 1)
    return table[np.count_nonzero(a), np.count_nonzero(b)]


def padded(word: str) -> bytes:
    return word.encode().ljust(LETTERS, b"\0")


def main() -> None:
    print(ls.compile(distance).encrypt_run_decrypt(padded("kitten"), padded("sitting")))


if __name__ == "__main__":
    main()
