"""Features that are all of one kind, with ends that they cannot pass, as pixels are.

Like every range that the client's file holds, this comes from the calibration rows alone.
"""

import numpy as np

from lutsmith.base.numeric import Array
from lutsmith.ml.quantisation.ranges import RARELY_VARYING

_COMMON_SHARE, _FEWEST_FEATURES = 0.25, 8
"""Measured quantities do not all reach the very same two ends by chance."""


def common_ends(features: Array) -> Array | None:
    """The least and the greatest value, if many features reach both and none passes them."""
    ends = np.c_[features.min(axis=0), features.max(axis=0)]
    kinds, counts = np.unique(ends, axis=0, return_counts=True)
    is_common = counts >= max(_COMMON_SHARE * len(ends), _FEWEST_FEATURES)
    found = kinds[is_common & np.all(kinds == [ends.min(), ends.max()], axis=1)]
    return found[0] if len(found) else None


def like_channels(features: Array, channels: Array) -> Array:
    """A pixel at the rim that was hardly ever lit joins the others, and so gets their range."""
    if len(np.unique(channels)) < len(channels) or (ends := common_ends(features)) is None:
        return channels
    is_rare = np.mean(features != np.median(features, axis=0), axis=0) < RARELY_VARYING
    is_alike = is_rare | (np.ptp(features, axis=0) == np.ptp(ends))
    return np.where(is_alike, channels[is_alike.argmax()], channels)
