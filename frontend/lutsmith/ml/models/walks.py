"""Takes many rows down many trees at once, in a few NumPy calls for each level."""

from collections.abc import Callable

import numpy as np

from lutsmith.base.numeric import Array

_WALKS_AT_ONCE = 2**15
"""Pairs of a row and a tree. So many keep the temporary arrays in the processor's cache."""
_ARRIVED_SHARE = 0.25
"""Setting finished walks aside costs about one level, so it waits until this share has finished."""


def reached_leaves(
    children: Array, roots: Array, cells: Array, goes_right: Callable[[Array, Array], Array]
) -> Array:
    """[trees, rows]: the node at which each row ends.

    `children` is [nodes, 2], and a leaf is its own child. `goes_right(nodes, starts)` decides for
    the rows that begin at `starts` in the flattened `cells`.
    """
    count, width = cells.shape
    reached = np.empty((count, len(roots)), np.min_scalar_type(len(children)))
    is_leaf, links = children[:, 0] == np.arange(len(children)), children.ravel()
    step = max(1, _WALKS_AT_ONCE // len(roots))
    for first in range(0, count, step):
        rows, ends = (
            np.arange(first, min(first + step, count)),
            reached[first : first + step].ravel(),
        )
        at, starts = np.tile(roots, len(rows)), np.repeat(rows * width, len(roots))
        places = np.arange(len(at))
        while len(at):
            at = links.take(2 * at + goes_right(at, starts))
            has_arrived = is_leaf.take(at)
            if np.count_nonzero(has_arrived) >= _ARRIVED_SHARE * len(at):
                ends[places] = at
                going = np.flatnonzero(~has_arrived)
                at, starts, places = at[going], starts[going], places[going]
    return np.ascontiguousarray(reached.T)


def sum_of_leaves(values: Array, reached: Array, bias: Array) -> Array:
    """[rows, outputs], from the `values` of all nodes."""
    total = np.tile(bias, (reached.shape[1], 1)).astype(np.result_type(values, bias))
    for nodes in reached:
        total += values.take(nodes, axis=0)
    return total
