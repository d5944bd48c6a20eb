"""Linear models whose scores are right to within a proven bound, on every row that they hold.

That takes about 22 bits of each feature and of each weight. Their products would have 44, too many
for one ciphertext to be taken apart, though only the top 22 matter. So the client sends each
feature as small digits, and each digit has its own weight, rounded to the result's unit:

    score = Σ round(weight · 4^place / unit) · digit

What those roundings lose is summed apart, in a finer unit, and shifted into the result. Each such
part costs about as many bootstraps as the result does, so there are as few as the bound allows.
"""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from lutsmith.base.numeric import Array
from lutsmith.errors import CompileError
from lutsmith.helpers import assume
from lutsmith.ml.models.networks import Affine, Network
from lutsmith.ml.quantisation.fidelity import Original
from lutsmith.ml.quantisation.integer_layers import split_weights, trace_sums
from lutsmith.ml.quantisation.linear_domains import (
    DIGIT_BITS,
    Domain,
    domain_of,
    largest_sum,
    least_digits,
)
from lutsmith.ml.quantisation.quantised import LARGEST_INTEGER, Quantised, in_batches
from lutsmith.ml.steps.sparse_encoding import SparseDigits

_WORD_BITS = 22
"""Past about 24 bits, the planner can no longer peel digits off a sum, and is ten times slower."""
_MOST_LEVEL_BITS = 46
"""Beyond this, the rounding of the doubles that compute a level would count too."""
_MOST_WEIGHTS = 2**23
"""Of all digits for all scores. More would take gigabytes to compile."""
_FEATURES_SHARE, _WEIGHTS_SHARE, _RESULT_SHARE = 1 / 4, 1 / 4, 1 / 2
"""Of the error that a score may have, what the rounding of each may cause."""
_TOP_DIGIT = 2**DIGIT_BITS - 1


def _trace_in_limbs(sums: Affine, row: Any) -> Any:
    """A sum too wide for one ciphertext is several, which the client adds after decrypting."""
    bits = max(_WORD_BITS - (sums.weights.shape[1] * _TOP_DIGIT).bit_length(), 1)
    total, place = 0, 0
    while abs(sums.weights).sum(axis=1).max() * _TOP_DIGIT >> _WORD_BITS:
        sums, low = split_weights(sums, bits)
        total, place = total + (trace_sums(low, row) << place), place + bits
    return total + (trace_sums(sums, row) << place)


@dataclass(frozen=True)
class IntegerLinear:
    parts: Sequence[Affine]
    """Of the weights, from the finest to the one in the result's unit."""
    shift: int
    """How many bits finer each part is than the next."""
    ends: Sequence[tuple[int, int]] | None = None
    """Of the total after each part, where the client's checks keep it narrower than its terms."""
    is_wide: bool = False
    """Whether it is one part, in so fine a unit that only the client reads its sum."""

    def evaluate(self, levels: Array | SparseDigits) -> Array:
        digits = levels.matrix if isinstance(levels, SparseDigits) else levels
        weights = np.hstack([part.weights.T.toarray() for part in self.parts])
        products = in_batches(lambda batch: batch @ weights, digits)
        total: Any = 0
        for part, sums in zip(self.parts, np.hsplit(products, len(self.parts)), strict=True):
            total = (total >> self.shift) + sums + part.bias
        return np.asarray(total)

    def trace(self, row: Any) -> Any:
        if self.is_wide:
            return _trace_in_limbs(self.parts[0], row)
        total: Any = 0
        for place, part in enumerate(self.parts):
            total = trace_sums(part, row) + (total >> self.shift)
            if self.ends:
                total = assume(total, *self.ends[place], check=False)
        return total


@dataclass(frozen=True)
class _Sums:
    """The scores in some unit, as sums over the digits."""

    weights: Array
    """[scores, features, digits]"""
    bias: Array
    nonzeros: int
    """In how many features a row can have a digit that is not zero."""

    def finer(self, bits: int) -> "_Sums":
        return _Sums(self.weights * 2.0**bits, self.bias * 2.0**bits, self.nonzeros)

    def rounded(self) -> Affine:
        weights = np.rint(self.weights).astype(np.int64).reshape(len(self.bias), -1)
        return Affine(sparse.csr_array(weights), np.rint(self.bias).astype(np.int64))

    def lost(self) -> "_Sums":
        """What `rounded` leaves out."""
        weights, bias = self.weights - np.rint(self.weights), self.bias - np.rint(self.bias)
        return _Sums(weights, bias, self.nonzeros)

    def ends(self) -> tuple[Array, Array]:
        """The least and the greatest of each sum, over all rows."""
        below, above = (
            largest_sum(np.maximum(sign * self.weights, 0).sum(axis=2), self.nonzeros) * _TOP_DIGIT
            for sign in (-1, 1)
        )
        return self.bias - below, self.bias + above

    def largest(self) -> Array:
        return np.asarray(np.abs(self.ends()).max(axis=0))


def _finer_parts(lost: _Sums, allowed: Array) -> tuple[int, int]:
    """The fewest parts, and the least shift, that bring back all but `allowed` of what is lost."""
    excess = np.max(lost.largest() / allowed)
    if excess <= 1:
        return 0, 0
    low, high = lost.ends()
    room = max(_WORD_BITS - math.log2(np.max(high - low) + 1), 1)
    for bits in itertools.count(math.ceil(math.log2(excess))):
        count = math.ceil(bits / room)
        shift = math.ceil(bits / count)
        if np.all(lost.finer(count * shift).lost().largest() <= allowed * 2.0 ** (count * shift)):
            break
    return count, shift


def _whole_ends(low: Array, high: Array) -> tuple[int, int]:
    return math.floor(low.min()) - 1, math.ceil(high.max()) + 1


def _narrow(sums: _Sums, allowed: Array, reach: Array | None) -> IntegerLinear:
    """Each part rounds what the coarser ones left. No score is over `reach` from its bias."""
    # The half turns the shift's rounding down into rounding to the nearest.
    rests = [_Sums(sums.weights, sums.bias + 0.5, sums.nonzeros)]
    count, shift = _finer_parts(rests[0].lost(), allowed)
    for _ in range(count):
        rests.append(rests[-1].lost().finer(shift))
    parts = [rest.rounded() for rest in reversed(rests)]
    if reach is None:
        return IntegerLinear(parts, shift)
    ranges = [rest.ends() for rest in rests[:0:-1]] + [(sums.bias - reach, sums.bias + reach)]
    # A total misses its exact value by what the finest part loses.
    misses = [rests[-1].lost().largest() / 2.0 ** (shift * place) for place in range(count + 1)]
    ends = [_whole_ends(low - m, high + m) for (low, high), m in zip(ranges, misses, strict=True)]
    return IntegerLinear(parts, shift, ends)


def _digit_count(weights: Array, domain: Domain, errors: Array) -> int:
    """Enough that half a step of every feature moves no score by more than its share."""
    levels = np.max(domain.rounding(weights) / (_FEATURES_SHARE * errors))
    if levels > 2**_MOST_LEVEL_BITS:
        raise CompileError(
            "the scores of this linear model vary too little, against the range of its features",
            "calibrate without outliers, regularise the model, or give bits",
        )
    count = least_digits(levels)
    if weights.size * count > _MOST_WEIGHTS:
        raise CompileError(
            f"this linear model has {weights.size:,} weights on {weights.shape[1]:,} features,"
            f" and at most {_MOST_WEIGHTS // count:,} weights can be compiled",
            "use fewer features, as with max_features, n_features or SelectKBest",
        )
    return count


def _scales(errors: Array, largest: Array, classifies: bool) -> Array:
    """The greatest powers of two whose rounding takes no more than its share of the errors."""
    if classifies:
        errors, largest = np.full_like(errors, errors.min()), largest.max()
    units = np.maximum(2 * _RESULT_SHARE * errors, largest / LARGEST_INTEGER)
    return np.asarray(np.exp2(np.floor(np.log2(units))))


def precise_linear(network: Network, original: Original, clips: bool, narrows: bool) -> Quantised:
    """Unless it `narrows` the result, it is one sum in a finer unit, and takes no bootstrap."""
    domain = domain_of(original.features, network.channels, clips)
    weights = network.output.weights.toarray()
    weights = np.pad(weights, [(0, 0), (0, len(network.channels) - weights.shape[1])])
    possible = domain.possible(weights)

    def quantise(errors: Array) -> Quantised:
        count = _digit_count(weights, domain, errors)
        digits = domain.digits(count)
        bias = network.output(digits.origin[None])[0]
        # The most that rounding every weight and the bias can lose, in their unit.
        loss = (domain.nonzeros * count * _TOP_DIGIT + 1) / 2
        units = errors if narrows else errors * _WEIGHTS_SHARE / (2 * _RESULT_SHARE * loss)
        scales = _scales(units, np.abs(bias) + possible, original.classifies)
        on_levels = weights * digits.step / scales[:, None]
        sums = _Sums(on_levels[..., None] * digits.worths, bias / scales, domain.nonzeros)
        if narrows:
            # The weights also get what a unit that is a power of two leaves of the result's share.
            shares = (_WEIGHTS_SHARE + _RESULT_SHARE) * errors / scales
            allowed = np.maximum(shares - 0.5, _WEIGHTS_SHARE)
            reach = (possible / 2 + errors) / scales if domain.limits_rows else None
            model = _narrow(sums, allowed, reach)
        else:
            model = IntegerLinear([sums.rounded()], 0, is_wide=True)
        return Quantised(digits.encoding, DIGIT_BITS, model, scales)

    return original.keeping_answers(quantise, original.tolerances(possible, is_bounded=False))
