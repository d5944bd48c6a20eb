"""How an approximate neuron errs under encryption.

Its rotation reads the table at the sum plus the ciphertext's noise, which is Gaussian. The planner
keeps that noise under half an entry, but for the probability of failure, and spends nearly all of
that budget. So a sum that is near the edge of its entry is sometimes read in the next one.
"""

import numpy as np
from scipy import special

from lutsmith.base.numeric import Array

_DEFAULT_P_FAIL = 2.0**-128
_DRAWS = special.ndtri((np.arange(2**12) + 0.5) / 2**12)
"""Quantiles of the normal distribution. They end at 3.7, so no noise passes a spare entry."""


def deviation(p_fail: float = _DEFAULT_P_FAIL) -> float:
    """Of the noise, in entries."""
    return float(0.5 / np.fmax(-special.ndtri(p_fail / 2), _DRAWS[-1]))


def with_noise(sums: Array, deviation: float) -> Array:
    """A row's sums seed its noise, so it gets the same answer each time, and in any batch."""
    keys = np.random.default_rng(0).integers(2**64, size=(2, sums.shape[1]), dtype=np.uint64) | 1
    seeds = sums.astype(np.uint64) @ keys[0]
    draws = _DRAWS[(seeds[:, None] * keys[1] >> np.uint64(32)) * len(_DRAWS) >> np.uint64(32)]
    noisy: Array = sums + np.floor(deviation * draws).astype(np.int64)
    return noisy
