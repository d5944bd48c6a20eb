// The noise of one ciphertext, as a linear form over the noises that went into
// it. So x + x has four times the variance of x, and x - x has none.
#pragma once

#include "runtime/ops/NoiseDomain.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

namespace lutsmith::noise {

using ops::Variance;

/// An op or an argument whose lanes have independent noise.
struct Origin {
  /// Of one coefficient.
  Variance unit;
  /// For a rotation, whose coefficients' correlation is known; else 0.
  uint32_t boxes = 0, key = 0;
};

class Form {
public:
  /// Coefficients of one lane of an origin, for a rotation.
  static Form ofTaps(uint32_t origin, llvm::ArrayRef<model::Tap> taps);
  /// For any other origin. Its outputs may be correlated in any way.
  static Form ofOutput(uint32_t origin, uint32_t output);
  /// Noise that any other lane or op may have as well.
  static Form ofUnknownOrigin(Variance variance);
  /// Composable arguments may be correlated in any way, with each other too.
  static Form ofBoundary();

  /// Adds weight · other, with other's lanes moved by `laneOffset`. Call
  /// normalise() after the last.
  void add(const Form &other, double weight, uint32_t laneOffset = 0);
  void normalise();
  /// Becomes a bound on a product by any factor up to this size.
  void scaleByUnknown(double size, llvm::ArrayRef<Origin> origins);
  /// Becomes a bound on either this or `other`, whichever is picked. It sums
  /// over the origins of both, so past `maxOrigins` it forgets those of `other`
  /// and takes the larger deviation.
  void either(const Form &other, uint32_t laneOffset,
              llvm::ArrayRef<Origin> origins,
              size_t maxOrigins = usualMaxOrigins);
  static constexpr size_t usualMaxOrigins = 24;

  size_t size() const { return entries.size(); }
  /// Moves the entries into `deviations`, to bound the memory that forms take.
  void forgetOrigins(llvm::ArrayRef<Origin> origins);
  Variance variance(llvm::ArrayRef<Origin> origins) const;

private:
  struct Entry {
    uint32_t origin, lane, box, slot;
    double weight;

    auto key() const { return std::tie(origin, lane, box, slot); }
  };
  /// The box of an entry that only bounds a deviation, and cancels nothing.
  static constexpr uint32_t loose = ~0u;

  template <class Visit> void forEachLane(Visit visit) const;
  /// The gain of entries that all come from one lane of one origin.
  static model::Gain gainOf(llvm::ArrayRef<Entry> entries,
                            const Origin &origin);
  void loosen(llvm::ArrayRef<Origin> origins);

  /// Sorted by key.
  llvm::SmallVector<Entry, 1> entries;
  double boundary = 0;
  /// Standard deviations of the noise whose origin is not tracked. It may be
  /// correlated with all the rest, so these add up, rather than their squares.
  std::shared_ptr<const Variance> deviations;
};

} // namespace lutsmith::noise
