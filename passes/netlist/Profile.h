// The choices that hold for a whole plan, rather than for one site.
#pragma once

#include "runtime/ops/GivenSelector.h"

#include <array>
#include <bitset>
#include <stdexcept>

namespace lutsmith::plan {

enum class Setting {
  /// Strategies keep the tables that they invent to 2^this entries.
  LookupBits,
  /// Of the digits of wide values, and of the composable boundary.
  DigitBits,
  /// Precision that a boundary digit has to spare, for carries and padding.
  Headroom,
  /// How many selectors one circuit bootstrap makes.
  SelectorBits,
  /// A SelectorSource.
  SelectorSource,
  /// log2 of how many coefficients a network may count on.
  SlotsLog,
  /// MVB takes the tables whose factor has a squared norm below 2^this.
  FactorLog,
  /// ManyLUT interleaves tables while precision + θ is at most this.
  InterleavedPrecision,
  /// A Carry: how carries are propagated where no site asked for it.
  Carry,
  /// A peel takes its sign as a digit too, from words of up to this many bits.
  /// That saves rotations, but amplifies their noise more.
  SignPeelingBits,
  /// A comparison joins digits, up to this many bits.
  ComparisonBits,
  /// Of the index of a table of products.
  ProductBits,
  /// The leaves of 2^this trees are summed bit by bit; with 0, all by digits.
  SummedTreesLog,
  /// A wire is refreshed when its noise passes 2^this times its size.
  GainLog,
  /// What a network gives at a finer precision than this is refreshed.
  ReadoutPrecision,
  /// Limbs of a result are merged into ciphertexts of up to this many bits, or
  /// so many are sanitised at a time.
  ResultBits,
  /// What comes straight from a plain bootstrap at the composable boundary: 1
  /// for every result, and 2 for every argument too, which also keeps
  /// long sums as quiet as can be.
  RefreshPorts,
  /// Lookups of at most this precision get a shorter key of their own, unless
  /// they refresh a result.
  NarrowPrecision,
  /// In place of those, lookups whose noise is amplified get quieter keys. They
  /// are sorted as if it were 2^this times greater still; with 0, not at all.
  QuietMarginLog,
  /// The small keys of all other lookups, of circuit bootstraps, and of the
  /// rotations that sanitise.
  LookupKey,
  SelectorKey,
  SanitizerKey,
};
inline constexpr unsigned settingCount = unsigned(Setting::SanitizerKey) + 1;

/// The most that the search tries for SelectorBits.
inline constexpr unsigned maxSelectorBits = 4;
/// A FactorLog so large that MVB takes any table.
inline constexpr unsigned anyFactorLog = 30;

enum class Carry {
  /// A table gives each digit and its carry.
  Tables,
  /// A sign gives each carry, with no padding bit; the digit is what is left.
  Signs,
  /// Carries come from a parallel prefix, in logarithmic depth.
  Prefix,
};

/// Where the selectors of an argument come from.
enum class SelectorSource {
  Bootstrapped,
  /// The client encrypts them.
  Direct,
  /// The client encrypts their gadget multiples, which are far smaller.
  Lifted,
  /// It packs those in polynomials, which are larger again but quicker to read.
  Packed,
};

/// Of a source that is the client.
inline ops::GivenSelector::Form formOf(SelectorSource source) {
  return source == SelectorSource::Direct   ? ops::GivenSelector::Whole
         : source == SelectorSource::Lifted ? ops::GivenSelector::Lifted
                                            : ops::GivenSelector::Packed;
}

/// Remembers which settings were read: changing any other cannot change the
/// plan.
class Profile {
public:
  unsigned operator[](Setting setting) const {
    read.set(unsigned(setting));
    return values[unsigned(setting)];
  }
  Profile unread() const {
    Profile result;
    result.values = values;
    return result;
  }
  Profile with(Setting setting, unsigned value) const {
    Profile result = unread();
    result.values[unsigned(setting)] = value;
    return result;
  }
  bool wasRead(Setting setting) const { return read[unsigned(setting)]; }
  const auto &all() const { return values; }

private:
  std::array<uint8_t, settingCount> values{};
  mutable std::bitset<settingCount> read;
};

/// Thrown where the choices of a trial plan do not go together.
struct Unsuitable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

} // namespace lutsmith::plan
