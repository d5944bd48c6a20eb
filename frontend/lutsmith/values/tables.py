"""Reads public and private tables."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from lutsmith.base import limits
from lutsmith.base.numeric import Array, compact, scaled
from lutsmith.ir.graph import Node
from lutsmith.ir.reals import floors, real_nodes
from lutsmith.ir.reals.bounds import Origin
from lutsmith.ir.reals.constants import Constants
from lutsmith.ir.reals.table_errors import EXACT, ErrorBound
from lutsmith.ir.trace import current, refuse
from lutsmith.values import arithmetic, checks
from lutsmith.values.operands import check_floats, common_type, is_held, operand
from lutsmith.values.traced import Traced


def check_entries(count: int, suggestion: str) -> None:
    if count > limits.TABLE_ENTRIES:
        entries = f"{count:,}" if count < 10**15 else f"about 2^{count.bit_length() - 1}"
        refuse(f"this table has {entries} entries; the limit is 2^24", suggestion)


def lookup(
    nodes: Sequence[Node],
    tables: Array,
    fraction_bits: int,
    origin: Origin,
    starts: list[int],
    error: ErrorBound,
    **attributes: Any,
) -> Node:
    """`starts` are the indices of the first entries. Floats are not rounded to the fraction."""
    attributes["origins"] = compact(np.array(starts, dtype=object))
    if tables.dtype.kind == "f" and not is_held(tables, fraction_bits):
        constants = Constants.read(tables, fraction_bits)
        return real_nodes.lookup(nodes, constants, origin, error, **attributes)
    floors.check_table_error(error.absolute)
    return current().graph.lookup(nodes, scaled(tables, fraction_bits, np.floor), **attributes)


def read_public(tables: Array, numbers: Array, indices: list[Traced]) -> Traced:
    """`tables[numbers, *indices]`, elementwise, where negative indices count from the end."""
    check_entries(math.prod(tables.shape[1:]), "split it into smaller tables")
    kind, bits = common_type([tables])
    if kind == "fixed":
        check_floats(tables, bits)

    def emit(*nodes: Node) -> Node:
        entries, origins = tables, []
        for axis, node in enumerate(nodes, 1):
            size = entries.shape[axis]
            origins.append(min(max(node.interval[0], -size), 0))
            if origins[-1]:
                end = min(max(node.interval[1] + 1, 0), size)
                check_entries(
                    entries[0].size // size * (end - origins[-1]), "use an unsigned index"
                )
                entries = entries.take(np.arange(origins[-1], end), axis)
        used, renumbered = np.unique(numbers.ravel(), return_inverse=True)
        if used.size < len(entries):
            entries = entries[used]
        numbering = renumbered if used.size > 1 else None
        return lookup(nodes, entries, bits, Origin.CONSTANT, origins, EXACT, numbers=numbering)

    return arithmetic.elementwise(emit, indices, kind, bits)


def position(index: Traced, size: int) -> Traced:
    """The index in [0, size), where a negative one counts from the end."""
    index = checks.index_into(index, size)
    low, high = index.node().interval
    if low >= 0 and high < size:
        return index
    return read_public(np.arange(size)[None], np.zeros(index.shape, int), [index])


def read_private(tables: Traced, numbers: Array, indices: list[Traced]) -> Traced:
    """As `read_public`, for encrypted tables."""
    sizes = tables.shape[1:]
    check_entries(math.prod(sizes), "split it into smaller tables")
    flat = indices[0]
    if len(indices) > 1 or flat.node().interval[0] < 0:
        flat = position(flat, sizes[0])
    for index, size in zip(indices[1:], sizes[1:], strict=True):
        flat = arithmetic.add(arithmetic.multiply(flat, size), position(index, size))
    used, rows = np.unique(numbers.ravel(), return_inverse=True)
    entries = tables.arranged(ids := tables.ids[used]).node()
    layout: Any = {"length": math.prod(sizes), "rows": rows if used.size > 1 else None}
    emit = functools.partial(current().graph.pick, entries, ids=ids, **layout)
    return arithmetic.elementwise(emit, [flat], tables.kind, tables.fraction_bits)


def read_among(options: Sequence[Any], index: Traced) -> Traced:
    """`options[index]`, of numbers or of arrays of one shape, for an index that is in range."""
    table = operand(list(options))
    shape = table.shape[1:]
    numbers = np.arange(math.prod(shape)).reshape(shape)
    indices = [index.arranged(np.full(shape, index.node().start)) if shape else index]
    if not isinstance(table, Traced):
        return read_public(table.reshape(len(options), -1).T, numbers, indices)
    return read_private(table.arranged(table.ids.reshape(len(options), -1).T), numbers, indices)
