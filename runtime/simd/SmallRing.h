// Polynomials modulo X^16 + 1, for the key switch in the ring. A spectrum is
// the real parts of 8 values, then their imaginary parts.
#pragma once

#include <cstddef>
#include <cstdint>

namespace lutsmith::simd {

inline constexpr size_t smallRingSize = 16;
/// Polynomials of digits that go through the key together.
inline constexpr size_t tileRows = 4;

/// sums[c] += the sum over r of spectrum(digits of polynomial r) · key[c][r].
struct RingTile {
  /// Spectra, one for each column.
  double *sums;
  /// tileRows polynomials of phases, and the digit to take from each phase.
  const uint64_t *words;
  uint32_t baseLog, level;
  /// Spectra in fixed point, indexed [column][row].
  const int32_t *key;
  size_t columns;
  /// The spectrum of each power of X.
  const double *powers;
  /// One for each of the words. The kernel returns their sum, weighted by the
  /// digits.
  const uint32_t *bodies;
  /// A key of the same size, to fetch into the cache meanwhile.
  const int32_t *upcoming;
};

} // namespace lutsmith::simd
