"""Substitutes for standard functions. A module's `SUBSTITUTES` maps each function to its own.

Compiled code would ask an encrypted value for its truth, or run a callback unrewritten. So
`max(items, key=f)` calls a substitute, which rewrites `f` and selects among the items.

arguments             functions that only need their iterables and callbacks prepared
builtins, ordering    `sum`, `any`, `int` and their like; `min`, `max` and `sorted`
iterators, ranges     `zip`, `map`, `next` and their like; `range`
texts                 `str`, `chr`, `format`, the methods of text, and `re`
variable_*            the methods of sequences, sets and dicts, where a size or a key is encrypted
special_cases         chooses between those and the general substitutes
in_python             functions that are written in Python here, and rewritten as the program is
containers, records   the methods of lists, dicts and sets; of dataclasses and named tuples
mathematics           `math`, `statistics`, and the methods of plain arrays
caches, tabulated     `functools.cache`; `ls.multivariate` and `np.vectorize`
"""
