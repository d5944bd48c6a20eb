// What an operation does and which keys it needs, before the parameters are
// known. The planner, the search, the report and the back ends all count this.
#pragma once

#include "runtime/ops/Rotation.h"

#include <bitset>
#include <string_view>

namespace lutsmith::ops {

/// What a calibration measures the speed of.
enum class Primitive {
  KeySwitch,
  Rotation,
  ExtendedRotation,
  /// Reading the key switch's and the rotation's keys from memory.
  KeyStream,
  /// Packing, and the making of selectors.
  Trace,
  Cmux,
  Linear,
};
inline constexpr std::array<std::string_view, 7> primitiveNames = {
    "key_switch", "rotation", "extended_rotation", "key_stream", "trace",
    "cmux",       "linear"};

/// How the steps of one operation are dealt out to threads.
enum class Spread {
  ByStep,
  /// One thread takes all the steps of a lane.
  ByLane,
  /// They are so quick that a few are not worth another thread.
  IfMany,
};

/// A kind of work other than a rotation. Each is one constant, and is known by
/// its address.
struct Step {
  Primitive primitive;
  Spread spread;
  model::Duration (*time)(const model::Parameters &);
};

/// Adding a multiple of one ciphertext to another.
inline constexpr Step linearTerm{
    Primitive::Linear, Spread::IfMany, [](const model::Parameters &parameters) {
      return model::linearTermCost(parameters.ring);
    }};

/// What some operations ask of the parameters.
struct Needs {
  bool trace = false, schemeSwitch = false, selectorGadget = false;
  /// The keys that make selectors, in either way.
  bool lifting = false;
  /// How the client sends selectors, which the parameters must agree with.
  bool wholeSelectors = false, packedSelectors = false;
  /// Room for model::reservedRounding.
  bool rounding = false;
  uint32_t minPolynomialSize = 0, maxLweDimension = UINT32_MAX;
  /// Of the fewest boxes that a packing fills, which makes it noisiest.
  uint32_t filledBoxesLog = 32;
  /// The small keys that make selectors, that rotate Ggsws, and that sanitise.
  std::bitset<model::maxSmallKeys> selectorKeys{}, ggswKeys{}, sanitizingKeys{};

  void add(const Needs &other) {
    trace |= other.trace;
    schemeSwitch |= other.schemeSwitch;
    selectorGadget |= other.selectorGadget;
    rounding |= other.rounding;
    lifting |= other.lifting;
    wholeSelectors |= other.wholeSelectors;
    packedSelectors |= other.packedSelectors;
    minPolynomialSize = std::max(minPolynomialSize, other.minPolynomialSize);
    maxLweDimension = std::min(maxLweDimension, other.maxLweDimension);
    filledBoxesLog = std::min(filledBoxesLog, other.filledBoxesLog);
    selectorKeys |= other.selectorKeys;
    ggswKeys |= other.ggswKeys;
    sanitizingKeys |= other.sanitizingKeys;
  }

  /// The scheme switch is one of the selectors' parameters.
  bool selectors() const { return selectorGadget || schemeSwitch; }
  bool fitIn(model::Ring ring) const {
    return ring.polynomialSize >= minPolynomialSize &&
           ring.lweDimension() <= maxLweDimension;
  }
  bool haveKeysIn(const model::Parameters &parameters) const {
    return (!trace || parameters.trace) &&
           (!selectors() || parameters.selectors) &&
           (!wholeSelectors || !parameters.selectors->packed) &&
           (!packedSelectors || parameters.selectors->packed) &&
           (!lifting || parameters.liftsSelectors()) &&
           (!schemeSwitch || parameters.switchesScheme());
  }
  bool operator==(const Needs &) const = default;
};

struct Steps {
  const Step *step = nullptr;
  /// In all the lanes together.
  uint64_t count = 0;
};

struct Work {
  uint32_t lanes = 0;
  /// The rotation that each lane takes, and how many encrypted tables share it.
  std::optional<RotationKind> rotation{};
  uint32_t sharedTables = 0;
  std::array<Steps, 2> steps{};
  Needs needs{};
};

/// Of one lane on one thread, without the passes over the keys.
model::Duration laneTime(const Work &work, const model::Parameters &parameters);

/// Of the sources that work with these needs can have.
SourceVariances sourceVariances(const Needs &needs,
                                const model::Parameters &parameters);

} // namespace lutsmith::ops
