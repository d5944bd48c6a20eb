"""Sums of products, which are one linear op when a side is constant."""

import math
from typing import Any

import numpy as np

from lutsmith.numeric import Array
from lutsmith.tracing.arithmetic import counting_kind, multiply
from lutsmith.tracing.graph import ZERO
from lutsmith.tracing.operands import check_size, constant
from lutsmith.tracing.state import current
from lutsmith.tracing.values import Traced


def _weights(value: Traced) -> Any:
    """The value's integers, if they are constants that a linear op can hold."""
    owner = current().graph.owner(int(value.ids.min()))
    if owner.name != "constant" or value.ids.max() >= owner.start + owner.size:
        return None
    values = owner.attributes["values"]
    return None if values.dtype == object else values[value.ids - owner.start]


def weighted_sum(value: Traced, weights: Array, axes: int, fraction_bits: int) -> Traced:
    """The sum of `value * weights` over the last `axes` axes."""
    graph, kind = current().graph, counting_kind(value)
    full = np.broadcast_shapes(value.shape, weights.shape)
    check_size(full)
    shape = full[: len(full) - axes]
    ids, weights = (
        np.broadcast_to(array, full).reshape(math.prod(shape), math.prod(full[len(shape) :]))
        for array in (value.ids, weights)
    )
    used = (weights != 0) & (ids != ZERO)
    if not used.any():
        return constant(np.zeros(shape, int), kind, fraction_bits)
    source, columns = graph.source(ids[used])
    terms = np.where(used, weights, 0)
    if max(int(terms.max()), -int(terms.min())) * terms.shape[1] >= 2**63:
        terms = terms.astype(object)
    gain, loss = (limit(terms, 0).sum(axis=1).astype(object) for limit in (np.maximum, np.minimum))
    low, high = source.interval
    interval = (gain * low + loss * high).min(), (gain * high + loss * low).max()
    matrix = {
        "starts": np.append(0, np.cumsum(used.sum(axis=1))),
        "columns": columns,
        "weights": weights[used],
    }
    node = graph.add("linear", [source], len(ids), interval, **matrix)
    return Traced.of(node, shape, kind, fraction_bits)


def total(value: Traced, axes: int) -> Traced:
    """The sum over the last `axes` axes."""
    return weighted_sum(value, np.array(1), axes, value.fraction_bits)


def contract(a: Traced, b: Traced, axes: int) -> Traced:
    """The sum of `a * b` over the last `axes` axes."""
    bits = a.fraction_bits + b.fraction_bits
    for value, other in ((a, b), (b, a)):
        if axes and other.size and (weights := _weights(other)) is not None:
            return weighted_sum(value, weights, axes, bits).retyped(counting_kind(a, b), bits)
    return total(multiply(a, b), axes) if axes else multiply(a, b)
